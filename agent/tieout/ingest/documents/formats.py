"""What a file really is, whatever its name says, and the reader for it."""

import re

from tieout.contracts.errors import TieoutError
from tieout.ingest.documents.blocks import Document, clean
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.layout import lay_out
from tieout.ingest.documents.lines import plain_lines
from tieout.ingest.encodings import decode, encoding_of

_KINDS = {
    ".pdf": "a PDF",
    ".docx": "a Word file",
    ".html": "a web page",
    ".htm": "a web page",
    ".xhtml": "a web page",
    **dict.fromkeys((".asp", ".aspx", ".php", ".jsp", ".cfm", ".shtml"), "a web page"),
    ".md": "Markdown",
    ".markdown": "Markdown",
    ".txt": "text",
}
SUFFIXES = frozenset(_KINDS)

_OTHERS = {
    b"{\\rtf": "Rich Text (RTF). Save it as .docx or PDF",
    b"\x89PNG": "a PNG image",
    b"\xff\xd8\xff": "a JPEG image",
    b"II*\0": "a TIFF image",
    b"MM\0*": "a TIFF image",
    b"\x1f\x8b": "compressed with gzip",
    b"version https://git-lfs": "a Git LFS pointer to the real file",
}
_HTML = re.compile(rb"(?is)\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*){0,5}<(?:!doctype html|html|head|body)\b")
_ERROR_PAGE = re.compile(
    r"(?i)\b(?:(?:page|file) not found|access denied|service unavailable)\b"
    r"|^(?:(?:http )?error )?(?:40[134]|50[023])\b(?!\()|^(?:error|not found|forbidden)$"
)


def read(suffix: str, data: bytes, cues: Cues, ocr: bool) -> Document:
    if not data.strip():
        raise TieoutError("it is empty")
    head = data[:4096].removeprefix(b"\xef\xbb\xbf")
    if head.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in head[:1024]):
        from tieout.ingest.documents.pdf import read_pdf

        return read_pdf(data, cues, ocr)
    if head.startswith(b"PK\x03\x04"):
        from tieout.ingest.documents.word import read_word

        return read_word(data, cues)
    _refuse_others(suffix, data, head)
    marked_up = len(re.findall(rb"(?m)^#{2,4} \w", data[:100_000])) > 2
    if suffix == ".txt" and not _HTML.match(head) and not marked_up:
        sheets = decode(data)[0].split("\f")
        paged = len(sheets) > 1
        return lay_out(
            [plain_lines(text, number if paged else None, cues) for number, text in enumerate(sheets, 1)], cues
        )
    from tieout.ingest.documents.web import read_html, read_markdown

    if _KINDS.get(suffix) == "Markdown" or (suffix == ".txt" and not _HTML.match(head)):
        return read_markdown(decode(data)[0], cues)
    document = read_html(decode(data, markup=True)[0], cues)
    if _ERROR_PAGE.search(document.title) and len(document.title) < 60:
        raise TieoutError(f"it is a web site's error page (“{document.title}”). Download the report again")
    return document


def _refuse_others(suffix: str, data: bytes, head: bytes) -> None:
    claimed = _KINDS.get(suffix)
    if claimed is None:
        raise TieoutError(f"{suffix or 'a name with no suffix'} is not a kind of document that Tieout reads")
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise TieoutError("it is encrypted and needs a password. Save a copy without one")
        raise TieoutError("it is in an old Office format (.doc or .xls). Save it as .docx or PDF")
    for start, kind in _OTHERS.items():
        if head.startswith(start):
            raise TieoutError(f"it is not {claimed}: it is {kind}")
    if suffix in (".pdf", ".docx") and _HTML.match(head):
        named = re.search(r"(?is)<title[^>]*>([^<]{1,200})", decode(data[:200_000], markup=True)[0])
        title = clean(named[1]) if named else ""
        kind = "an HTML error page" if _ERROR_PAGE.search(title) else "an HTML web page"
        raise TieoutError(
            f"it is not {claimed}: it is {kind}{f' (“{title}”)' * bool(title)} saved as {suffix}. Download it again"
        )
    binary = encoding_of(head) is None
    if suffix in (".pdf", ".docx") or binary:
        raise TieoutError(
            f"it is not {claimed}: it holds {'binary data of an unknown kind' if binary else 'plain text'}"
        )
