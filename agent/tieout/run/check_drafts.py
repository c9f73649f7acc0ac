"""Reading a file of claims: a Markdown or Word draft, or JSON Lines."""

import json
import re
import zipfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from pydantic import ConfigDict, Field, StrictInt, ValidationError

from tieout.contracts.base import Record, explain
from tieout.contracts.errors import UsageError
from tieout.evidence.citations import CITATION, cite, uncited
from tieout.evidence.quotations import quotations_in
from tieout.text.sentences import split_sentences

_SOURCE_LIST = re.compile(r"(?:sources|references|bibliography)(?: cited)?:?", re.I)
_SEVERAL = re.compile(
    r"\[reports?\s+(\d{1,18}(?:(?:[,;]|,? and| &)\s*(?:report\s+)?\d{1,18})*)(?:, (?:pp?\.|pages?) ?[\d–-]+)?\]", re.I
)
_AFTER_THE_STOP = re.compile(rf"([.?!][”\"]?)((?:\s*{CITATION.pattern})+)(?=\s+[“\"A-Z0-9$]|\s*$)")
_LARGEST = 200_000_000
"""Bytes that a Word file may unpack to."""


class Written(Record):
    """A claim as its author gave it. Fields that are not named here, such as a label, are never read."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    id: str
    claim: str = Field(min_length=1)
    external_id: str | None = None
    finding_index: StrictInt | None = Field(default=None, ge=0)
    evidence: list[str] | str | None = None


class Unreadable(Record):
    id: str
    problem: str


def read_claims(path: Path) -> tuple[list[Written | Unreadable], bool]:
    """The claims in order, and whether they are the sentences of a draft."""
    if not path.is_file():
        raise UsageError(f"{path} is a folder, not a file." if path.is_dir() else f"{path} does not exist.")
    suffix, data = path.suffix.lower(), path.read_bytes()
    if suffix in (".jsonl", ".ndjson"):
        return list(_lines(_decoded(path, data))), False
    if suffix == ".docx":
        blocks = _word(path, data)
    elif suffix in (".md", ".markdown", ".txt"):
        blocks = _markdown(_decoded(path, data))
    else:
        raise UsageError(f"Cannot check {path.name}: give a .md, .txt, .docx or .jsonl file.")
    return [Written(id=f"s{n}", claim=text) for n, text in enumerate(_sentences(blocks), 1)], True


def _decoded(path: Path, data: bytes) -> str:
    for encoding in ("utf-16",) if data[:2] in (b"\xff\xfe", b"\xfe\xff") else ("utf-8-sig", "cp1252"):
        try:
            if "\x00" not in (text := data.decode(encoding)):
                return text
        except UnicodeDecodeError:
            continue
    raise UsageError(f"{path} is not text. Save it as UTF-8.")


def _lines(text: str) -> Iterator[Written | Unreadable]:
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        name = f"line {number}"
        try:
            record = json.loads(line)
            if not isinstance(record, dict):
                raise ValueError("it is not an object")
            name = name if record.get("id") is None else str(record["id"]).encode(errors="replace").decode()
            yield Written.model_validate({**record, "id": name})
        except ValidationError as error:
            yield Unreadable(id=name, problem=f"Line {number} cannot be read: {explain(error)}.")
        except (ValueError, RecursionError) as error:
            yield Unreadable(id=name, problem=f"Line {number} is not a JSON object: {getattr(error, 'msg', error)}.")


def _markdown(text: str) -> Iterator[tuple[str, str]]:
    """Each heading, paragraph and table row, as plain text."""
    from markdown_it import MarkdownIt

    tokens = MarkdownIt("commonmark").enable("table").parse(text)
    row: list[str] = []
    for opening, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "tr_close" and row:
            yield "row", "; ".join(filter(None, row))
            row = []
        elif token.type == "inline" and opening:
            marks = {"softbreak": " ", "hardbreak": " ", "link_open": "[", "link_close": "]", "html_inline": ""}
            plain = "".join(marks.get(child.type, child.content) for child in token.children or [])
            plain = re.sub(r"\[(\[Report \d+\])\]", r"\1", plain)
            if opening.type == "td_open":
                row.append(plain)
            elif opening.type != "th_open":
                yield "heading" if opening.type == "heading_open" else "paragraph", plain
        elif token.type == "html_block":
            yield "paragraph", re.sub(r"<!--.*?-->|<[^<>]*>", " ", token.content, flags=re.S)


def _word(path: Path, data: bytes) -> Iterator[tuple[str, str]]:
    """As it reads with tracked changes accepted."""
    import docx
    from docx.oxml.ns import qn
    from lxml.etree import XMLSyntaxError

    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _LARGEST:
                raise UsageError(f"{path} unpacks to more than {_LARGEST // 10**6} MB.")
        document = docx.Document(BytesIO(data))
    except (zipfile.BadZipFile, KeyError, ValueError, XMLSyntaxError):
        raise UsageError(f"{path} is not a Word document, or is damaged or protected by a password.") from None
    headings = {style.style_id for style in document.styles if (style.name or "").startswith(("Heading", "Title"))}
    texts = {qn("w:t"): None, qn("w:tab"): " ", qn("w:br"): " ", qn("w:noBreakHyphen"): "-"}
    for block in document.element.body.xpath(".//w:p[not(ancestor::w:tbl)] | .//w:tr[not(ancestor::w:tc)]"):
        is_row = block.tag == qn("w:tr")
        parts = block.iterchildren(qn("w:tc")) if is_row else [block]
        text = "; ".join("".join(texts[run.tag] or run.text or "" for run in part.iter(*texts)) for part in parts)
        yield "row" if is_row else "heading" if block.style in headings else "paragraph", text


def _sentences(blocks: Iterator[tuple[str, str]]) -> Iterator[str]:
    listing = False
    for kind, block in blocks:
        text = _SEVERAL.sub(lambda found: cite(map(int, re.findall(r"\d+", found[1]))), " ".join(block.split()))
        if kind == "heading" or _SOURCE_LIST.fullmatch(text):
            listing = bool(_SOURCE_LIST.fullmatch(text))
            if text == uncited(text):
                continue
        if listing or not text:
            continue
        if kind != "paragraph":
            yield text
            continue
        # A citation that follows the full stop belongs to the sentence before it.
        text = _AFTER_THE_STOP.sub(
            lambda m: f"{m[1][1:]} {m[2].strip()}{m[1][0]}" if m[1][1:] else f" {m[2].strip()}{m[1]}", text
        )
        quoted = [(q.start, q.end) for q in quotations_in(text, list) if text[q.end - 1] in '”"']
        start = None
        for first, last in split_sentences(text):
            start = first if start is None else start
            if not any(opening < last < closing for opening, closing in quoted):
                yield text[start:last]
                start = None
