"""Reading a file of claims: a Markdown or Word draft, or JSON Lines."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ConfigDict, Field, StrictInt, ValidationError

from tieout.contracts.base import Record, explain
from tieout.contracts.errors import TieoutError, UsageError
from tieout.evidence.citations import BY_NUMBER, CITATION, cite, uncited
from tieout.evidence.quotations import quotations_in
from tieout.ingest.encodings import decode
from tieout.text.figures import figures
from tieout.text.sentences import split_sentences

if TYPE_CHECKING:
    from tieout.ingest.documents.blocks import Block

_SOURCE_LIST = re.compile(r"(?:sources|references|bibliography)(?: cited)?:?", re.I)
_SEVERAL = re.compile(
    r"\[reports?\s+(\d{1,18}(?:(?:[,;]|,? and| &)\s*(?:report\s+)?\d{1,18})*)(?:, (?:pp?\.|pages?) ?[\d–-]+)?\]", re.I
)
_AFTER_THE_STOP = re.compile(
    rf"([.?!][”\"]?)((?:\s*(?:{CITATION.pattern}|{BY_NUMBER.pattern}))+)(?=\s+[“\"A-Z0-9$]|\s*$)"
)
_LINKED = re.compile(
    r"\[(\[Reports? [^\[\]]{1,200}\])\]\([^()]*\)|(\[Reports? [^\[\]]{1,200}\])\((?:#|https?:)[^()]*\)", re.I
)
_MARK = re.compile(r"^(?:•|\d+\.|[a-z]\.) ")


class Written(Record):
    """A claim as its author gave it. Fields that are not named here, such as a label, are never read."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    id: str
    claim: str = Field(min_length=1)
    external_id: str | None = None
    finding_index: StrictInt | None = Field(default=None, ge=0)
    evidence: list[str] | str | None = None


class BadEntry(Record):
    id: str
    problem: str


def read_claims(path: Path) -> tuple[list[Written | BadEntry], bool]:
    """The claims in order, and whether they are the sentences of a draft."""
    if not path.is_file():
        raise UsageError(f"{path} is a folder, not a file." if path.is_dir() else f"{path} does not exist.")
    suffix, data = path.suffix.lower(), path.read_bytes()
    if suffix not in (".jsonl", ".ndjson", ".docx", ".md", ".markdown", ".txt"):
        raise UsageError(f"Cannot check {path.name}: give a .md, .txt, .docx or .jsonl file.")
    try:
        if suffix in (".jsonl", ".ndjson"):
            return list(_lines(decode(data)[0])), False
        blocks = _blocks(suffix, data)
    except TieoutError as error:
        raise UsageError(f"Cannot check {path}: {error}.") from None
    return [Written(id=f"s{n}", claim=text) for n, text in enumerate(_sentences(blocks), 1)], True


def _lines(text: str) -> Iterator[Written | BadEntry]:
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
            yield BadEntry(id=name, problem=f"Line {number} cannot be read: {explain(error)}.")
        except (ValueError, RecursionError) as error:
            yield BadEntry(id=name, problem=f"Line {number} is not a JSON object: {getattr(error, 'msg', error)}.")


def _blocks(suffix: str, data: bytes) -> "list[Block]":
    """As ingest reads them, but with no vocabulary: nothing in a draft is boilerplate."""
    from tieout.ingest.documents.cues import Cues, Documents
    from tieout.ingest.documents.web import read_markdown
    from tieout.ingest.documents.word import read_word

    cues = Cues(Documents())
    if suffix != ".docx":
        return read_markdown(_LINKED.sub(r"\1\2", decode(data)[0]), cues).blocks
    if not data.startswith(b"PK"):
        raise TieoutError("it is not a Word document, or is protected by a password")
    return read_word(data, cues).blocks


def _is_row(block: "Block") -> bool:
    return block.kind == "aside" and " | " in block.text


def _sentences(blocks: "list[Block]") -> Iterator[str]:
    listing = False
    for above, block in zip([None, *blocks], blocks, strict=False):
        if _is_row(block) and not (above and _is_row(above)) and not re.search(r"\d", block.text):
            continue  # a table's headings
        kind, words = block.kind, _MARK.sub("", block.text)
        text = _SEVERAL.sub(lambda found: cite(map(int, re.findall(r"\d+", found[1]))), words)
        if kind == "heading" or _SOURCE_LIST.fullmatch(text):
            listing = bool(_SOURCE_LIST.fullmatch(text))
            # What is only set in bold is read as a heading too, and may be the draft's chief claim.
            if text == uncited(text) and not any(figure.kind in ("money", "percent") for figure in figures(text)):
                continue
        if listing or not text:
            continue
        if kind == "heading" or _is_row(block):
            yield text.replace(" | ", "; ")
        else:
            yield from _split(text)


def _split(text: str) -> Iterator[str]:
    """Into sentences, but never inside a quotation."""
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
