"""Word files. They have no fixed pages, so nothing read from one has a page number."""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import docx
import lxml.etree
from docx.opc.exceptions import OpcError
from docx.oxml.exceptions import InvalidXmlError

from tieout.contracts.errors import TieoutError
from tieout.ingest.documents.blocks import NOTE_MARK, POWER, Block, Document, clean, flowing, name_headings, table
from tieout.ingest.documents.cues import Cues
from tieout.ingest.limits import MB, megabytes

MOST_EXPANDED = 1024 * MB
MOST_XML = 100 * MB

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SIGNS = {f"{_W}tab": " ", f"{_W}br": " ", f"{_W}cr": " ", f"{_W}noBreakHyphen": "-"}
_UNUSUAL = {
    b"purl.oclc.org/ooxml": "saved as Strict Open XML",
    b"macroEnabled.main": "a Word file with macros",
    b"template.main": "a Word template",
}
_DAMAGED = (zipfile.BadZipFile, zlib.error, lxml.etree.XMLSyntaxError, OpcError, InvalidXmlError, KeyError, EOFError)


def read_word(data: bytes, cues: Cues) -> Document:
    try:
        _check(zipfile.ZipFile(io.BytesIO(data)))
        file = docx.Document(io.BytesIO(data))
        parts: list[Any] = [link.target_part for link in file.part.rels.values() if not link.is_external]
        reader = _Reader(file.styles.element, _part(parts, "numbering"), cues)
        document = flowing(name_headings(list(reader.blocks(file.element.body)), cues))
        document.cover = [reader.as_typeset(block, position) for position, block in enumerate(document.cover)]
        for name in ("footnotes", "endnotes"):
            for notes in _part(parts, name):
                document.blocks += [Block(text, "aside") for text in map(_text, notes) if text]
        margins = [*_part(parts, "header"), *_part(parts, "footer")]
        document.furniture += [text for margin in margins for line in margin.iter(f"{_W}p") if (text := _text(line))]
        properties = file.core_properties
        document.title, document.author = clean(properties.title), clean(properties.author)
        document.created = properties.modified.strftime("%Y-%m") if properties.modified else None
    except (*_DAMAGED, ValueError, RuntimeError) as error:
        raise TieoutError(f"it is a damaged Word file ({str(error).strip(chr(34))})") from None
    return document


def _check(archive: zipfile.ZipFile) -> None:
    members = archive.infolist()
    if not any(member.filename.startswith("word/") for member in members):
        kinds = {"xl/": "an Excel workbook", "ppt/": "a PowerPoint file", "content.xml": "an OpenDocument file"}
        named = (kind for start, kind in kinds.items() if any(m.filename.startswith(start) for m in members))
        raise TieoutError(f"it is {next(named, 'a zip archive')}, whatever its name says")
    markup = sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels")))
    for size, limit in ((markup, MOST_XML), (sum(member.file_size for member in members), MOST_EXPANDED)):
        if size > limit:
            raise TieoutError(f"it expands to {megabytes(size)}, over the limit of {megabytes(limit)} for a Word file")
    kinds_of_parts = archive.read("[Content_Types].xml") + archive.read("_rels/.rels")
    for sign, kind in _UNUSUAL.items():
        if sign in kinds_of_parts:
            raise TieoutError(f"it is {kind}. Save it as an ordinary Word document or as PDF")


def _part(parts: list[Any], kind: str) -> list[Any]:
    parser = lxml.etree.XMLParser(resolve_entities=False)
    return [lxml.etree.fromstring(part.blob, parser) for part in parts if part.content_type.endswith(f".{kind}+xml")]


def _runs(paragraph: Any) -> Iterator[tuple[Any, str]]:
    """With tracked changes accepted, and without hidden text, footnote marks or the text boxes anchored in it."""
    before = ""
    for child in paragraph:
        if child.tag == f"{_W}r":
            text = "".join((part.text or "") if part.tag == f"{_W}t" else _SIGNS.get(part.tag, "") for part in child)
            if _is_raised(child) and NOTE_MARK.fullmatch(text.strip()):
                text = f"^{text}" if POWER.search(before[-5:]) else ""
            if text and not _is_on(child, "rPr/vanish"):
                yield child, text
                before = before[-5:] + text
        elif child.tag not in (f"{_W}del", f"{_W}moveFrom", f"{_W}pPr"):
            yield from _runs(child)


def _is_raised(run: Any) -> bool:
    """By its own format, or by the style that Word gives to the marks of notes."""
    style = (_value(run, "rPr/rStyle") or "").lower()
    return _value(run, "rPr/vertAlign") == "superscript" or style in ("footnotereference", "endnotereference")


def _text(paragraph: Any) -> str:
    return clean("".join(text for _, text in _runs(paragraph)))


def _value(element: Any, path: str) -> str | None:
    found = element.find("/".join(_W + step for step in path.split("/")))
    return None if found is None else str(found.get(f"{_W}val", "1"))


def _is_on(element: Any, path: str) -> bool:
    return _value(element, path) not in (None, "0", "false")


class _Reader:
    def __init__(self, styles: Any, numbering: list[Any], cues: Cues) -> None:
        self._cues = cues
        self._styles = {style.get(f"{_W}styleId"): style for style in styles.iter(f"{_W}style")}
        self._sizes: dict[str, float] = {}
        self._counts: Counter[tuple[str, int]] = Counter()
        self._levels: dict[tuple[str, int], Any] = {}
        for part in numbering:
            kinds = {kind.get(f"{_W}abstractNumId"): kind for kind in part.iter(f"{_W}abstractNum")}
            for use in part.iter(f"{_W}num"):
                if (kind := kinds.get(_value(use, "abstractNumId"))) is not None:
                    for depth, level in enumerate(kind.iter(f"{_W}lvl")):
                        self._levels[use.get(f"{_W}numId"), depth] = level

    def blocks(self, parent: Any) -> Iterator[Block]:
        for child in parent:
            if child.tag == f"{_W}p":
                yield from self._paragraph(child)
                for box in child.iter(f"{_W}txbxContent"):
                    if next(box.iterancestors(_FALLBACK, f"{_W}txbxContent"), None) is None:
                        yield from self.blocks(box)
            elif child.tag == f"{_W}tbl":
                rows = [
                    [list(self.blocks(cell)) for cell in row.findall(f"{_W}tc")] for row in child.findall(f"{_W}tr")
                ]
                yield from table(rows, self._cues)
            elif child.tag in (f"{_W}sdt", f"{_W}sdtContent", f"{_W}ins", f"{_W}customXml"):
                yield from self.blocks(child)

    def as_typeset(self, block: Block, position: int) -> Block:
        """As a line of a cover: under the one before, and sized against the usual 11 points."""
        return Block(block.text, block.kind, rank=self._sizes.get(block.text, 11) / 11, indent=-30.0 * position)

    def _inherited(self, paragraph: Any, path: str) -> str | None:
        holder, style = paragraph, _value(paragraph, "pPr/pStyle")
        for _ in range(10):
            if (value := _value(holder, path)) is not None or style not in self._styles:
                return value
            holder = self._styles[style]
            style = _value(holder, "basedOn")
        return None

    def _paragraph(self, paragraph: Any) -> Iterator[Block]:
        runs = list(_runs(paragraph))
        style = (self._inherited(paragraph, "name") or "").lower()
        if not (text := clean("".join(text for _, text in runs))) or style.startswith("toc"):
            return
        points, bold = self._font(paragraph, [run for run, words in runs if words.strip()])
        level = self._inherited(paragraph, "pPr/outlineLvl") or "9"
        marker, depth = self._marker(paragraph)
        # Every section has a heading in a heading style, so its size does not make it the title.
        self._sizes.setdefault(text, max(points, 33) if style == "title" else points if level == "9" else 12)
        if style == "title":
            yield Block(text, "heading", rank=100)
        elif level in "012345678" and len(text) < 400:
            named = marker if marker.endswith(": ") else ""  # "Finding 2: "
            yield Block(named + text, "heading", rank=points + 1 - int(level) / 10)
        elif (bold or points >= 14) and len(text) < 260 and text[-1] not in ".;," and not marker:
            yield Block(text, "heading", rank=points + 0.1 * text.isupper())
        else:
            yield Block(marker + text, "aside" if style == "caption" else "body", indent=20.0 * depth)

    def _font(self, paragraph: Any, runs: list[Any]) -> tuple[float, bool]:
        """Its size in points, and whether it is bold."""
        size = (_value(runs[0], "rPr/sz") if runs else None) or self._inherited(paragraph, "rPr/sz") or "22"
        bold = all(_is_on(run, "rPr/b") for run in runs) or self._inherited(paragraph, "rPr/b") in ("1", "true")
        return int(size) / 2 if size.isdecimal() else 11, bold

    def _marker(self, paragraph: Any) -> tuple[str, int]:
        """Word counts the items of a list as it shows them: their numbers are not in the text."""
        number, given = self._inherited(paragraph, "pPr/numPr/numId"), self._inherited(paragraph, "pPr/numPr/ilvl")
        depth = int(given) if given and given.isdecimal() else 0
        if number is None or (level := self._levels.get((number, depth))) is None:
            return "", 0
        self._counts[number, depth] += 1
        self._counts[number, depth + 1] = 0
        count, kind = self._counts[number, depth], _value(level, "numFmt")
        if kind == "decimal":
            words = re.match(r"[A-Za-z ]*", _value(level, "lvlText") or "")
            return (f"{words[0]}{count}: " if words and words[0].strip() else f"{count}. "), depth
        return (f"{chr(96 + count)}. " if kind == "lowerLetter" and count < 27 else "• "), depth
