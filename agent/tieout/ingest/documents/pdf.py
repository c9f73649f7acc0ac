"""A PDF's lines, with their place and type. Asking pdfium about every character would cost ten times the reading."""

import ctypes
import re
import threading
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tieout.contracts.errors import TieoutError
from tieout.ingest.documents.blocks import Document, clean
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.layout import lay_out
from tieout.ingest.documents.lines import Line, Page, plain_lines
from tieout.ingest.documents.ocr import Scanner

MOST_PAGES = 10_000

_ONE_AT_A_TIME = threading.Lock()  # pdfium is not thread-safe
_BROKEN = "\ufffe"  # what pdfium puts for a hyphen that ends a line
_LINE = re.compile(r"\S[^\r\n\ufffe]*\ufffe?")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_DIGIT = re.compile(r"[0-9]")
_get_box = raw.FPDFText_GetLooseCharBox
_NOTE_MARK = re.compile(
    r"^\d{1,3}(?=[A-Z“])|\d(?:(?<=[A-Za-z.,;:)”\"’%]\d)|(?<=[a-z.,;)”] \d))\d{0,2}(?:, ?\d{1,3})*(?![\w.%])"
)
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|[-,]bd")
_STAMP = 150
"""A scanned page may carry this many characters of real text: a stamp, or a page number."""


def read_pdf(data: bytes, cues: Cues, ocr: bool) -> Document:
    with _ONE_AT_A_TIME:
        pdf = _open(data)
        try:
            return _read(pdf, cues, ocr)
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
                lines = _Text(page, cues).lines()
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
    document = lay_out(pages, cues)
    document.unread = unread | failed
    document.title, document.author = _property(pdf, "Title"), _property(pdf, "Author")
    if created := re.match(r"(?:D:)?(\d{4})(\d\d)", _property(pdf, "CreationDate")):
        document.created = f"{created[1]}-{created[2]}"
    return document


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


class _Text:
    """The text of one page."""

    def __init__(self, page: Any, cues: Cues) -> None:
        self._cues = cues
        self._page = page.get_textpage()
        self._handle = self._page.raw
        self._text: str = self._page.get_text_range(errors="replace")
        self._aligned = len(self._text) == self._page.count_chars()
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._font = ctypes.create_string_buffer(128)
        self._turned = self._direction() if page.get_rotation() else 0
        _, self._bottom, self._width, self._top = page.get_bbox()

    def lines(self) -> list[Line]:
        lines: list[Line] = []
        for match in _LINE.finditer(self._text):
            self._add(lines, match[0].rstrip(), match.start())
        return lines

    def _add(self, lines: list[Line], written: str, start: int) -> None:
        """A line's type is that of its last word, since a label in other type may open it."""
        handle, box, index = self._handle, self._box, self._index
        opening = _LETTERS.search(written)
        closing = _LETTERS.search(written[::-1]) if opening else None
        first = index(start + (opening.start() if opening else 0))
        last = index(start + len(written) - 1 - closing.start()) if closing else first
        size = self._size(last)
        bold = self._is_bold(last) and self._is_bold(first)
        in_margin = opening and self._size(first) > 1.15 * size
        if (in_margin or (bold and self._cues.label(written.partition(" ")[0]))) and (cut := self._gap(written, start)):
            self._add(lines, written[:cut].rstrip(), start)
            self._add(lines, written[cut:], start + cut)
            return
        _get_box(handle, index(start), box)
        left, across = box.left, box.top
        _get_box(handle, index(start + len(written) - 1), box)
        right, y = box.right, box.bottom
        if not written[-1].isalpha():  # it may be a raised footnote mark
            _get_box(handle, last, box)
            y = box.bottom
        if self._turned == 90:
            y, left, right = self._top - left * (self._top - self._bottom) / self._width, across - size, box.top
        elif self._turned == 270:
            y, left, right = left * (self._top - self._bottom) / self._width, -across, -box.bottom
        if _DIGIT.search(written):
            for mark in reversed(list(_NOTE_MARK.finditer(written))):
                if self._size(index(start + mark.start())) < size * 0.8:
                    written = written[: mark.start()].rstrip() + written[mark.end() :]
        if text := clean(written[:-1] + "-" if written[-1:] == _BROKEN else written):
            _append(lines, Line(text, left, right, y, size, bold))

    def _direction(self) -> int:
        """On a rotated page, the angle at which the text runs in the page's own co-ordinates."""
        letter = _LETTERS.search(self._text, len(self._text) // 2)
        raw.FPDFText_GetMatrix(self._handle, self._index(letter.start() if letter else 0), self._matrix)
        return 0 if abs(self._matrix.a) >= abs(self._matrix.b) else 90 if self._matrix.b > 0 else 270

    def _gap(self, written: str, start: int) -> int | None:
        """Where a heading in the margin or over a column ends, and the next words on its level begin."""
        for space in re.finditer(r"(?<=\S) +(?=\S)", written[:80]):
            _get_box(self._handle, self._index(start + space.start() - 1), self._box)
            right = self._box.right
            _get_box(self._handle, self._index(start + space.end()), self._box)
            if self._box.left - right > 16:
                return space.end()
        return None

    def _index(self, position: int) -> int:
        return position if self._aligned else int(raw.FPDFText_GetCharIndexFromTextIndex(self._handle, position))

    def _size(self, index: int) -> float:
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        return float(round(abs(raw.FPDFText_GetFontSize(self._handle, index) * (matrix.d or matrix.c)) * 2) / 2) or 1.0

    def _is_bold(self, index: int) -> bool:
        self._font[0] = b"\0"
        raw.FPDFText_GetFontInfo(self._handle, index, self._font, 128, None)
        return _BOLD.search(self._font.value) is not None or raw.FPDFText_GetFontWeight(self._handle, index) >= 600


def _append(lines: list[Line], line: Line) -> None:
    """pdfium breaks a line at a raised footnote mark, and often after a bullet."""
    last = lines[-1] if lines else None
    if last and abs(last.y - line.y) < 0.7 * max(last.size, line.size) and line.left > last.left:
        gap = line.left - last.right
        if line.text.replace(",", "").replace(" ", "").isdigit() and line.size < 0.8 * last.size and gap < last.size:
            last.right = line.right
            return
        if len(last.text) < 4 and gap < 4 * line.size:
            mark = last.text.isdigit() and last.size < 0.85 * line.size
            line.text, line.left = line.text if mark else f"{last.text} {line.text}", last.left
            lines[-1] = line
            return
        if -line.size < gap < (1.5 * line.size if last.size < 1.15 * line.size else 12):
            last.text += line.text if line.text[0] in ".,;:)" else f" {line.text}"
            last.right, last.bold = line.right, last.bold and line.bold
            return
    lines.append(line)
