"""A PDF, page by page: from its own text where it has any, and otherwise by OCR."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tieout.contracts.errors import TieoutError
from tieout.ingest.documents import ligatures
from tieout.ingest.documents.blocks import Document, clean
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.layout import lay_out
from tieout.ingest.documents.lines import Line, Page, plain_lines
from tieout.ingest.documents.ocr import Scanner
from tieout.ingest.documents.typeset import read_lines

MOST_PAGES = 10_000

_ONE_AT_A_TIME = threading.Lock()  # pdfium is not thread-safe
_STAMP = 150
"""A scanned page may carry this many characters of real text: a stamp, or a page number."""


def read_pdf(data: bytes, cues: Cues, ocr: bool) -> Document:
    with opened(data) as pdf:
        return _read(pdf, cues, ocr)


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    with _ONE_AT_A_TIME:
        pdf = _open(data)
        try:
            yield pdf
        finally:
            pdf.close()


def _open(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            raise TieoutError("it is encrypted and needs a password. Save a copy without one") from None
        if error.err_code == raw.FPDF_ERR_SECURITY:
            raise TieoutError("it is encrypted by a rights-management scheme. Save an unprotected copy") from None
        if b"%%EOF" not in data[-2048:]:
            raise TieoutError("it is a damaged PDF: its end is missing, as when a download is cut short") from None
        raise TieoutError("it is a damaged PDF, or has no pages") from None


def _read(pdf: Any, cues: Cues, ocr: bool) -> Document:
    if len(pdf) > MOST_PAGES:
        raise TieoutError(f"it has {len(pdf):,} pages, over the limit of {MOST_PAGES:,}")
    pages: list[Page] = []
    unread: dict[int, str] = {}
    with Scanner(ocr) as scanner:
        for number in range(1, len(pdf) + 1):
            try:
                page = pdf[number - 1]
                lines = read_lines(page, cues)
            except pdfium.PdfiumError:
                unread[number] = "damaged"
                continue
            if number == 1:
                _refuse_placeholder(pdf, lines)
            text = " ".join(line.text for line in lines[:30])
            if _is_garbled(text):
                scanner.add(number, page, "set in a font that does not say which letters it shows")
                lines = []
            elif len(text) < (_STAMP if number > 1 else 30) and _is_picture(page, text):
                scanner.add(number, page, "a scan or a picture")
            _, bottom, _, top = page.get_bbox()
            pages.append(Page(number, lines, bottom, top))
            page.close()
        scanned, failed = scanner.results()
    # pdfium gives a page whose contents are damaged as an empty one. A report may have a blank page, but seldom two.
    blank = {page.number for page in pages if page.number and not page.lines} - {*scanned, *failed}
    unread |= {number: "blank, or damaged" for number in blank if blank & {number - 1, number + 1}}
    pages = [plain_lines(scanned[page.number], page.number, cues) if page.number in scanned else page for page in pages]
    misspelled = _restore_ligatures(pdf, pages, ocr)
    document = lay_out(pages, cues)
    document.misspelled = misspelled
    document.unread = unread | failed
    document.title, document.author = _property(pdf, "Title"), _property(pdf, "Author")
    if created := re.match(r"(?:D:)?(\d{4})(\d\d)", _property(pdf, "CreationDate")):
        document.created = f"{created[1]}-{created[2]}"
    return document


def _restore_ligatures(pdf: Any, pages: list[Page], ocr: bool) -> list[int]:
    """By the document's other words, then by OCR, which lends only its spelling. Returns the pages still in doubt."""
    broken = [page for page in pages if ligatures.broken_words(page)]
    if not broken:
        return []
    known = ligatures.words_in(" ".join(line.text for page in pages for line in page.lines))
    sought: set[str] = set()
    with Scanner(ocr) as scanner:
        for page in broken:
            ligatures.restore(page, known, ligatures.COMMON)
            if page.number and (words := {word for word in ligatures.broken_words(page) if len(word) > 1} - sought):
                sought |= words
                scanner.add(page.number, pdf[page.number - 1], "")
        seen = ligatures.words_in(" ".join(scanner.results()[0].values()))
    doubtful = []
    for page in broken:
        ligatures.restore(page, seen, ligatures.COMMON)
        ligatures.restore(page, seen, ligatures.ALL)
        if page.number and ligatures.broken_words(page):
            ligatures.mark_unknown(page)
            doubtful.append(page.number)
    return doubtful


def _property(pdf: Any, key: str) -> str:
    try:
        return clean(pdf.get_metadata_value(key))
    except UnicodeError:
        return ""


def _refuse_placeholder(pdf: Any, lines: list[Line]) -> None:
    """A portfolio, or a form that only Acrobat can draw, has one page that says so."""
    if len(pdf) > 1 or sum(len(line.text) for line in lines) > 1000:
        return
    names = [clean(pdf.get_attachment(index).get_name()) for index in range(pdf.count_attachments())]
    if names and re.search(r"(?i)portfolio|package|acrobat|^$", " ".join(line.text for line in lines)):
        raise TieoutError(
            f"it is a PDF portfolio: its only page is a placeholder, and the documents are attached to it "
            f"({', '.join(names[:10])}). Save them from a PDF reader and ingest those"
        )
    if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
        raise TieoutError("it is an XFA form, whose only page is a placeholder. Print it to PDF from Acrobat")


def _is_garbled(text: str) -> bool:
    if len(text) < 200:
        return False
    sample = text[:600]
    if sum(map(sample.count, "eatoinEATOIN0123456789._-… ")) > len(sample) * 0.3:
        return False
    return sum(character.isalpha() and character > "\u036f" for character in sample) < len(sample) * 0.3


def _is_picture(page: Any, text: str) -> bool:
    """Images cover much of it (a scan may come in strips), or its letters are drawn as outlines."""
    width, height = page.get_size()
    area, shapes = 0.0, 0
    for item in page.get_objects(max_depth=1):
        shapes += item.type == raw.FPDF_PAGEOBJ_PATH
        if item.type == raw.FPDF_PAGEOBJ_IMAGE or (item.type == raw.FPDF_PAGEOBJ_FORM and _holds_image(item)):
            left, bottom, right, top = item.get_bounds()
            area += (right - left) * (top - bottom)
        if area > 0.3 * width * height or (shapes > 200 and not text):
            return True
    return False


def _holds_image(form: Any) -> bool:
    parts = (raw.FPDFFormObj_GetObject(form, index) for index in range(raw.FPDFFormObj_CountObjects(form)))
    return any(raw.FPDFPageObj_GetType(part) in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_FORM) for part in parts)
