"""Extraction by a model, which points at numbered paragraphs. Code copies the words."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from pydantic import BaseModel

from tieout.contracts.corpus import Finding, Recommendation
from tieout.ingest.documents.blocks import MARKER, Block, Document, clean, pieces
from tieout.ingest.documents.contents import Contents
from tieout.ingest.documents.recommendations import distinct
from tieout.llm.model import Model
from tieout.text.dates import is_possible, read_date

_COVER_CHARACTERS = 5000


class Numbered(NamedTuple):
    number: int
    text: str
    page: int | None
    heading: bool


class Cover(BaseModel):
    title: str | None
    auditor: str | None
    auditee: str | None
    report_number: str | None
    date: str | None


class Part(BaseModel):
    kind: Literal["summary", "objective", "finding", "recommendation", "response"]
    first: int
    last: int
    finding: int | None = None


class Parts(BaseModel):
    parts: list[Part]


@dataclass
class Pointed:
    contents: Contents = field(default_factory=Contents)
    unread: list[Sequence[Numbered]] = field(default_factory=list)
    """Runs of paragraphs for which the model gave no usable reply."""


def read_cover(document: Document, model: Model) -> Cover:
    """Every value is words of the opening lines, as the document spells them. The date comes back as ISO."""
    lines = [*(block.text for block in document.cover), *document.furniture[:10], document.title]
    room = min(_COVER_CHARACTERS, model.room)
    tail = "\n".join(lines[len(document.cover) :])[: room // 4]
    shown = "\n".join(lines[: len(document.cover)])[: room - len(tail)] + "\n" + tail
    flat = clean(shown)

    def copied(value: str | None) -> str | None:
        """Two slashes join words that stand apart on the cover."""
        found = []
        for part in filter(None, map(clean, (value or "").split(" // "))):
            start = (
                flat.find(part) if part in flat or len(flat.lower()) != len(flat) else flat.lower().find(part.lower())
            )
            if start < 0:
                raise ValueError(f'"{part}" is not in the text. Copy the words exactly, or give null.')
            found.append(flat[start : start + len(part)])
        return ", ".join(found) or None

    def dated(value: str | None) -> str | None:
        day = read_date(words, "mdy") if (words := copied(value)) else None
        if day and not is_possible(day) and words:
            day = read_date(words, "dmy")
        if words and not (day and is_possible(day)):
            raise ValueError(f'"{words}" is not a date. Copy the date alone, or give null.')
        return day

    def copy(reply: Cover) -> Cover:
        return Cover(**{name: (dated if name == "date" else copied)(value) for name, value in reply})

    def check(reply: Cover) -> None:
        copy(reply)

    return copy(model.ask("ingest/cover", Cover, check=check, text=shown))


def read_contents(blocks: list[Block], model: Model) -> Pointed:
    texts = [(piece, block) for block in blocks if block.kind != "aside" for piece in pieces(block.text)]
    items = [
        Numbered(number, text, block.page, block.kind == "heading") for number, (text, block) in enumerate(texts, 1)
    ]
    pointed, parts = Pointed(), []
    for batch, reply in model.ask_batches("ingest/parts", Parts, items, check=_check):
        if reply is None:
            pointed.unread.append(batch)
        else:
            parts += reply.parts
    parts = sorted({(part.kind, part.first): part for part in parts}.values(), key=lambda part: part.first)
    refs = {part.first: str(count) for count, part in enumerate((p for p in parts if p.kind == "finding"), 1)}
    contents = pointed.contents
    for part in parts:
        for page, group in groupby(items[part.first - 1 : part.last], key=lambda item: item.page):
            text = "\n\n".join(item.text for item in group)
            text = text[marker.end() :] if (marker := MARKER.match(text)) else text
            if part.kind == "finding":
                contents.findings.append(Finding(text=text, page=page, ref=refs[part.first]))
            elif part.kind == "recommendation":
                contents.recommendations.append(
                    Recommendation(text=text, page=page, finding_ref=refs.get(part.finding or 0))
                )
            elif part.kind == "objective":
                contents.objectives.append((text, page))
            elif part.kind == "summary":
                contents.summary = "\n\n".join(filter(None, (contents.summary, text)))
            else:
                contents.response = "\n\n".join(filter(None, (contents.response, text)))
    contents.recommendations = distinct(contents.recommendations, 0)
    return pointed


def _check(batch: Sequence[Numbered], reply: Parts) -> None:
    low, high = batch[0].number, batch[-1].number
    findings = {part.first for part in reply.parts if part.kind == "finding"}
    for part in reply.parts:
        if not low <= part.first <= part.last <= high:
            raise ValueError(f"{part.first} to {part.last} is not a range within paragraphs {low} to {high}.")
        if part.finding is not None and part.finding not in findings:
            raise ValueError(
                f"`finding` is {part.finding}, but none of your findings starts there. Give one's `first`, or null."
            )
