"""Which part of the report each paragraph is in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from tieout.ingest.documents.blocks import FINDING_CODE, MARKER, Block, is_closed
from tieout.ingest.documents.cues import Cues, Label

_RUN_IN = -1.0
_LETTER = 1000.0
"""No heading inside a reprinted letter ends it."""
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
    blocks = [
        block
        for block, after in pairwise([*blocks, None])
        if block
        and (
            block.kind != "aside"
            or (after and after.kind == "body" and after.page == block.page and _cites(block, cues))
        )
    ]
    for position, block in enumerate(blocks):
        following = blocks[position + 1 : position + 25]
        code = FINDING_CODE.match(block.text)
        if code and (_has_elements(following, cues) or (block.kind == "heading" and block.text.count(" ") > 3)):
            reader.open(Label("numbered", code[1]), replace(block, text=block.text[code.end() :]), block.rank)
        else:
            # An auditor's own letter of transmittal speaks of responses too, but comes early.
            if position > len(blocks) / 3 and _opens_reply(block, following, cues):
                reader.open_letter()
            reader.add(block, following)
    return reader.paragraphs


def _cites(block: Block, cues: Cues) -> bool:
    """It names a law or a rule, and says nothing of it."""
    text = block.text
    if len(text) > 130 or not cues.citation.match(text):
        return False
    return not is_statement(text, cues) and not (is_closed(text) and block.kind == "aside")


def is_lead(text: str, cues: Cues) -> bool:
    """Whether it ends by introducing a list of recommendations."""
    return cues.lead.search(text, max(len(text) - 160, 0)) is not None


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
        self._outside: Section | None = None
        """While a table of findings is being read, the section that it stands in."""
        self._detailed = False
        """Findings have been told in full."""
        self._topic_rank: float | None = None

    def add(self, block: Block, following: list[Block]) -> None:
        cues = self._cues
        if block.column:
            self._add_cell(block)
            return
        self._section, self._outside = self._outside or self._section, None
        if _cites(block, cues) and self._section.within("findings", "topic", "numbered"):
            self.open(Label("criteria"), None, _RUN_IN)
            return
        opened = None if block.continues else cues.run_in(block.text)
        if block.kind == "heading" and not (opened and opened[1] and opened[0].role != "numbered"):
            if self._is_advice(block):
                self.paragraphs.append(Paragraph(block, self._section))
            elif not self._names_addressee(block, _first(following)):
                self._head(block, following)
            return
        label = ""
        if opened:
            label = block.text[: len(block.text) - len(opened[1])]
            rank = 0 if opened[0].role == "numbered" else _RUN_IN
            self.open(self._settled(opened[0], opened[1] or _first(following)), None, rank)
            block = replace(block, text=opened[1], kind="body")
        elif self._section.rank == _RUN_IN:
            self._resume(block, _first(following))
        marker = MARKER.match(block.text)
        if marker and (marker["number"] or "").isdigit():
            self._count(int(marker["number"]))
        if block.text:
            self.paragraphs.append(Paragraph(block, self._section, label))

    def open_letter(self) -> None:
        if self._detailed:
            self._section, self._outside = Section("response", _LETTER, parent=self._root), None

    def _add_cell(self, block: Block) -> None:
        outside = self._outside = self._outside or self._section
        role = self._settled(self._cues.label(block.column) or Label("other"), block.text).role
        last = self.paragraphs[-1] if self.paragraphs else None
        listed = last and last.block.column == block.column and (block.continues or MARKER.match(block.text))
        if not listed or self._section is outside:
            self._section = Section("findings" if role == "elements" else role, _RUN_IN, parent=outside)
        self.paragraphs.append(Paragraph(block, self._section))

    def _settled(self, label: Label, text: str) -> Label:
        """A corrective action is the auditor's if it says what must be done, and the auditee's if it promises."""
        if label.role != "actions":
            return label
        promised = self._section.role == "response" or self._cues.promises.search(text[:300])
        return label._replace(
            role="response" if promised and not self._cues.advises.search(text) else "recommendations"
        )

    def _is_advice(self, heading: Block) -> bool:
        """Among recommendations, a heading may be one itself: "The Board should…", or what follows "should:"."""
        section, cues = self._section, self._cues
        if section.role != "recommendations" or cues.label(heading.text) or cues.division.match(heading.text):
            return False
        said = list(takewhile(lambda item: item.section is section, reversed(self.paragraphs[-40:])))
        if not said:
            return bool(cues.advises.search(heading.text) or cues.recommends.match(heading.text) or section.number)
        if is_lead(said[0].text, cues) and heading.text.count(" ") > 2:
            return True
        alike = any(item.block.kind == "heading" and item.block.rank == heading.rank for item in said)
        advises = cues.advises.search(heading.text) is not None
        return (alike or advises) and heading.rank < section.rank and not section.number and " " in heading.text

    def _names_addressee(self, heading: Block, after: str) -> bool:
        """Recommendations may be set out by whom they are to, under headings as large as their own."""
        cues, text = self._cues, heading.text
        is_name = text.count(" ") < 6 and not (cues.label(text) or cues.bare(text) != text or is_statement(text, cues))
        is_beside = self._section.role == "recommendations" and heading.rank == self._section.rank
        return is_beside and is_name and bool(cues.urges.match(unmarked(after)) or cues.recommends.match(after))

    def _resume(self, block: Block, after: str) -> None:
        """Nothing marks the end of what a label opens: the words of a later paragraph must show it."""
        section = self._section
        if section.role == "criteria" and section.parent and self._cues.found.search(block.text[:120]):
            self._section = section.parent
        elif section.role in ("response", "other") and len(block.text) < 120 and is_lead(block.text, self._cues):
            self._section = section.within("recommendations") or section
        elif section.parent and section.parent.role == "findings" and MARKER.match(block.text):
            # The next of a list of findings, each with its own recommendation.
            opened = self._cues.run_in(after)
            if section.role in ("response", "other") and opened and opened[0].role == "recommendations":
                self._section = section.parent

    def _count(self, number: int) -> None:
        """A numbered list of recommendations goes on after the response to each."""
        if self._advice and self._section.role in ("response", "other"):
            section, last = self._advice
            if number == last + 1 and self._section.rank <= section.rank:
                self._section = section
        if self._section.role == "recommendations":
            self._advice = self._section, number

    def _head(self, block: Block, following: list[Block]) -> None:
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
        elif empty and not label and section.role in ("elements", "findings") and _ends_in_colon(section):
            section.heading = block  # likewise after "Condition:"
        elif not label and (
            cues.title_label.match(block.text) or (len(block.text) > 15 and block.text.lower() in self._title)
        ):
            self._section = self._root
        elif cues.bare(block.text):
            self.open(label and self._settled(label, _first(following)), block, block.rank)

    def open(self, label: Label | None, heading: Block | None, rank: float) -> None:
        parent = self._section
        if not label and parent.role == "recommendations" and parent.number and rank == self._topic_rank:
            parent = parent.parent or parent  # the next finding, though "RECOMMENDATION 1" was in larger type
        while parent.parent and (parent.rank <= rank or _ends(parent, label, heading)):
            parent = parent.parent
        if label:
            self._section = self._known(label, heading, rank, parent)
        elif heading:
            self._section = self._unknown(heading, rank, parent)
            self._topic_rank = rank if self._section.role == "topic" else None
        told = self._section.role in ("findings", "topic", "numbered") and not self._section.within("summary")
        self._detailed = self._detailed or told

    def _known(self, label: Label, heading: Block | None, rank: float, parent: Section) -> Section:
        finding, role = self._section.within("numbered"), label.role
        part = role in ("elements", "criteria", "recommendations", "response", "other")
        # The parts of a finding are often headed in the same type as the finding, or larger.
        if finding and part and not parent.within("numbered") and rank <= finding.rank + 2 * (role != "other"):
            parent = finding
        if role == "elements" and not parent.within("numbered", "topic", "findings"):
            role = "findings" if heading is None or heading.text.lower().endswith("condition") else parent.role
        return Section(role, rank, heading, label.number, parent)

    def _unknown(self, heading: Block, rank: float, parent: Section) -> Section:
        """A heading in the report's own words has its role from where it stands."""
        sibling = self._section.within("findings", "topic")
        beside = sibling is not None and sibling.rank == rank
        if finding := self._section.within("numbered"):
            # A line in the finding's own type, straight after its heading, is more of that heading.
            empty = self._section is finding and (not self.paragraphs or self.paragraphs[-1].section is not finding)
            parent, beside = (finding, False) if empty or rank < finding.rank else (parent, beside)
        stated = parent.role == "" and is_statement(heading.text, self._cues)
        topic = parent.role in ("findings", "topic") or beside or stated
        role = "topic" if topic else "elements" if parent.role == "numbered" else parent.role
        return Section(role, rank, heading, parent=parent)


def _ends_in_colon(section: Section) -> bool:
    return section.heading is None or (section.role == "elements" and section.heading.text.endswith(":"))


def _first(blocks: list[Block]) -> str:
    return blocks[0].text if blocks else ""


def _opens_reply(block: Block, following: list[Block], cues: Cues) -> bool:
    """The auditee's letter is often reprinted with no heading over it."""
    greets = block.text.startswith("Dear ") or cues.title_label.match(block.text)
    return bool(greets) and any(cues.replies.search(other.text[:400]) for other in (block, *following[:3]))


def is_statement(heading: str, cues: Cues) -> bool:
    return heading.count(" ") > 2 and heading[-1] != "?" and cues.statement.search(heading) is not None


def _ends(section: Section, label: Label | None, heading: Block | None) -> bool:
    """Whatever their type, no numbered finding is inside another, and a summary does not hold the whole report."""
    if label and label.role == "numbered" and section.within("numbered"):
        return True
    if section.rank == _LETTER:
        return label is not None and label.role in ("appendix", "objectives")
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
        return unit[0].text.endswith(":") and (indented or (len(unit) == 1 and not head))
    if not head:
        return unit[-1].text.endswith(":") or not is_closed(unit[0].text) or len(unit) > 1
    deeper = item.block.indent > unit[0].block.indent + 8
    if _style(marker) == _style(head) == "number":  # the next item may be indented by chance
        inner = [other for other in (*unit[1:4], item) if not other.block.continues]
        return (deeper and inner[0].text.startswith(("1.", "1)"))) or item.text.startswith(f"{head['number']}.")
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
