"""Which part of the report each paragraph is in."""

from dataclasses import dataclass, replace

from tieout.ingest.documents.blocks import MARKER, Block
from tieout.ingest.documents.cues import Cues, Label

_RUN_IN = -1.0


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


def outline(blocks: list[Block], title: str, cues: Cues) -> list[Paragraph]:
    root = section = Section("", float("inf"))
    paragraphs: list[Paragraph] = []
    finding: Section | None = None
    advice: tuple[Section, int] | None = None
    for block in blocks:
        if block.kind == "aside":
            continue
        opened = cues.run_in(block.text) if not block.continues else None
        if block.kind == "heading" and not (opened and opened[1] and opened[0].role == "recommendations"):
            if (
                paragraphs
                and section.role == "numbered"
                and paragraphs[-1].section is not section
                and _is_bare(section, cues)
            ):
                section.heading = block  # "Finding 2" on one line, and what it is on the next
            elif not cues.bare(block.text):
                continue
            elif len(block.text) > 15 and block.text.lower() in title.lower():
                section = root
            else:
                section = _open(section, cues.label(block.text), block, block.rank, finding, cues)
        else:
            label = ""
            if opened:
                label = block.text[: len(block.text) - len(opened[1])]
                section = _open(section, opened[0], None, 0 if opened[0].role == "numbered" else _RUN_IN, finding, cues)
                block = replace(block, text=opened[1], kind="body")
            marker = MARKER.match(block.text)
            number = int(marker["number"]) if marker and (marker["number"] or "").isdigit() else None
            # A numbered list of recommendations goes on after the response to each.
            if (
                advice
                and number == advice[1] + 1
                and section.role in ("response", "other")
                and section.rank <= advice[0].rank
            ):
                section = advice[0]
            if number and section.role == "recommendations":
                advice = section, number
            if block.text:
                paragraphs.append(Paragraph(block, section, label))
        if section.role == "numbered":
            finding = section
        elif finding and not section.within("numbered"):
            finding = None
    return paragraphs


def _is_bare(section: Section, cues: Cues) -> bool:
    return section.heading is not None and cues.numbered.fullmatch(section.heading.text) is not None


def _open(
    current: Section, label: Label | None, heading: Block | None, rank: float, finding: Section | None, cues: Cues
) -> Section:
    parent = current
    while parent.parent and (parent.rank <= rank or _ends(parent, label)):
        parent = parent.parent
    if label:
        # The parts of a finding are often headed in the same type as the finding.
        part = label.role in ("elements", "recommendations", "response", "other")
        if finding and part and rank <= finding.rank and not parent.within("numbered"):
            parent = finding
        role = label.role
        if role == "elements" and not parent.within("numbered", "topic", "findings"):
            role = "findings" if heading is None else parent.role
        return Section(role, rank, heading, label.number, parent)
    assert heading is not None
    sibling = current.within("findings", "topic")
    states = cues.statement.search(heading.text) and heading.text.count(" ") > 2 and heading.text[-1] != "?"
    if parent.role in ("findings", "topic") or (parent.role == "" and states) or (sibling and sibling.rank == rank):
        return Section("topic", rank, heading, parent=parent)
    return Section("elements" if parent.role == "numbered" else parent.role, rank, heading, parent=parent)


def _ends(section: Section, label: Label | None) -> bool:
    """Whatever their type, one numbered finding is never inside another, nor inside a response."""
    return label is not None and label.role == "numbered" and section.within("numbered") is not None
