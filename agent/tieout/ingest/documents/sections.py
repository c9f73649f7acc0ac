"""Which part of the report each paragraph is in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

from tieout.ingest.documents.blocks import FINDING_CODE, MARKER, Block, is_closed
from tieout.ingest.documents.cues import Cues, Label

_RUN_IN = -1.0
_SUMMARY_PAGES = 4


@dataclass(eq=False, slots=True)
class Section:
    role: str
    """A field of `cues.Headings`; "topic" under a heading that names one finding; "" where nothing says."""
    rank: float
    heading: Block | None = None
    number: str | None = None
    parent: "Section | None" = None

    def within(self, *roles: str) -> "Section | None":
        """The nearest section with one of these roles, starting with this one."""
        section: Section | None = self
        while section and section.role not in roles:
            section = section.parent
        return section


@dataclass(frozen=True, slots=True)
class Paragraph:
    block: Block
    section: Section
    label: str = ""
    """The words that opened it and named its section, which `block` no longer has."""

    @property
    def text(self) -> str:
        return self.block.text

    @property
    def page(self) -> int | None:
        return self.block.page


def outline(blocks: list[Block], title: str, cues: Cues) -> list[Paragraph]:
    reader = _Outline(title.lower(), cues)
    blocks = [block for block in blocks if block.kind != "aside"]
    for position, block in enumerate(blocks):
        code = FINDING_CODE.match(block.text)
        if code and _has_elements(blocks[position + 1 : position + 25], cues):
            reader.open(Label("numbered", code[1]), replace(block, text=block.text[code.end() :]), block.rank)
        else:
            reader.add(block)
    return reader.paragraphs


def _has_elements(following: list[Block], cues: Cues) -> bool:
    for block in takewhile(lambda block: not FINDING_CODE.match(block.text), following):
        label = opened[0] if (opened := cues.run_in(block.text)) else cues.label(block.text[:80])
        if label and label.role == "elements":
            return True
    return False


class _Outline:
    def __init__(self, title: str, cues: Cues) -> None:
        self.paragraphs: list[Paragraph] = []
        self._title, self._cues = title, cues
        self._root = self._section = Section("", float("inf"))
        self._advice: tuple[Section, int] | None = None
        """The last numbered recommendation."""

    def add(self, block: Block) -> None:
        opened = None if block.continues else self._cues.run_in(block.text)
        if block.kind == "heading" and not (opened and opened[1] and opened[0].role != "numbered"):
            self._head(block)
            return
        label = ""
        if opened:
            label = block.text[: len(block.text) - len(opened[1])]
            self.open(opened[0], None, 0 if opened[0].role == "numbered" else _RUN_IN)
            block = replace(block, text=opened[1], kind="body")
        marker = MARKER.match(block.text)
        if marker and (marker["number"] or "").isdigit():
            self._count(int(marker["number"]))
        if block.text:
            self.paragraphs.append(Paragraph(block, self._section, label))

    def _count(self, number: int) -> None:
        """A numbered list of recommendations goes on after the response to each."""
        if self._advice and self._section.role in ("response", "other"):
            section, last = self._advice
            if number == last + 1 and self._section.rank <= section.rank:
                self._section = section
        if self._section.role == "recommendations":
            self._advice = self._section, number

    def _head(self, block: Block) -> None:
        section, cues = self._section, self._cues
        label = cues.label(block.text)
        empty = not self.paragraphs or self.paragraphs[-1].section is not section
        if (
            empty
            and not label
            and section.heading
            and (not section.heading.text or cues.numbered.fullmatch(section.heading.text))
        ):
            section.heading = block  # "Finding 2" on one line, and what it is on the next
        elif len(block.text) > 15 and block.text.lower() in self._title and not label:
            self._section = self._root
        elif cues.bare(block.text):
            self.open(label, block, block.rank)

    def open(self, label: Label | None, heading: Block | None, rank: float) -> None:
        current = parent = self._section
        while parent.parent and (parent.rank <= rank or _ends(parent, label, heading)):
            parent = parent.parent
        if label:
            # The parts of a finding are often headed in the same type as the finding, or larger.
            finding = current.within("numbered")
            part = label.role in ("elements", "criteria", "recommendations", "response", "other")
            if (
                finding
                and part
                and not parent.within("numbered")
                and rank <= finding.rank + 2 * (label.role != "other")
            ):
                parent = finding
            role = label.role
            if role == "elements" and not parent.within("numbered", "topic", "findings"):
                role = "findings" if heading is None or heading.text.lower().endswith("condition") else parent.role
            self._section = Section(role, rank, heading, label.number, parent)
        elif heading:
            sibling = current.within("findings", "topic")
            beside = sibling is not None and sibling.rank == rank
            if finding := current.within("numbered"):
                # A line in the finding's own type, straight after its heading, is more of that heading.
                unsaid = current is finding and (not self.paragraphs or self.paragraphs[-1].section is not finding)
                parent, beside = (finding, False) if unsaid or rank < finding.rank else (parent, beside)
            stated = parent.role == "" and is_statement(heading.text, self._cues)
            topic = parent.role in ("findings", "topic") or beside or stated
            role = "topic" if topic else "elements" if parent.role == "numbered" else parent.role
            self._section = Section(role, rank, heading, parent=parent)


def is_statement(heading: str, cues: Cues) -> bool:
    return heading.count(" ") > 2 and heading[-1] != "?" and cues.statement.search(heading) is not None


def _ends(section: Section, label: Label | None, heading: Block | None) -> bool:
    """Whatever their type, no numbered finding is inside another, and a summary does not hold the whole report."""
    if label and label.role == "numbered" and section.within("numbered"):
        return True
    summary = section.within("summary")
    if not (summary and summary.heading and heading):
        return False
    return (heading.page or 0) > (summary.heading.page or 0) + _SUMMARY_PAGES or bool(
        label and label.role in ("findings", "appendix") and heading.rank >= summary.rank - 1
    )


def units(paragraphs: list[Paragraph]) -> Iterator[list[Paragraph]]:
    """Each paragraph with the list that it introduces, and each item of a free-standing list with its sub-items."""
    unit: list[Paragraph] = []
    for item in paragraphs:
        if unit and not (item.section is unit[0].section and (item.block.continues or _belongs(item, unit))):
            yield unit
            unit = []
        unit.append(item)
    if unit:
        yield unit


def _belongs(item: Paragraph, unit: list[Paragraph]) -> bool:
    marker, head = MARKER.match(item.text), MARKER.match(unit[0].text)
    if not marker:  # bullets that are drawn leave only their indent
        indented = item.block.indent > unit[0].block.indent + 8
        return not head and unit[0].text.endswith(":") and (indented or len(unit) == 1)
    if not head:
        return unit[-1].text.endswith(":") or not is_closed(unit[0].text) or len(unit) > 1
    deeper = item.block.indent > unit[0].block.indent + 8 and _style(marker) != "number"
    return deeper or _style(marker) != _style(head)


def _style(marker: re.Match[str]) -> str:
    return "number" if marker.lastgroup == "outline" else marker.lastgroup or "bullet"


def leading(paragraphs: list[Paragraph], most: int) -> list[Paragraph]:
    """The first few, up to about `most` characters, never stopping between a list and the words that introduce it."""
    size = 0
    for count, item in enumerate(paragraphs):
        if size > most and (not MARKER.match(item.text) or size > 3 * most):
            return paragraphs[:count]
        size += len(item.text)
    return paragraphs


def unmarked(text: str) -> str:
    marker = MARKER.match(text)
    return text[marker.end() :] if marker else text
