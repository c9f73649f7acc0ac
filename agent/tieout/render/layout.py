"""A report arranged for reading: the one structure from which Markdown, HTML and Word are written."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from tieout.contracts.corpus import Source
from tieout.contracts.dossier import Dossier
from tieout.contracts.evidence import Evidence
from tieout.contracts.report import Cell, Section, Table
from tieout.render.text import one_line
from tieout.text.dates import long_date

CITATION = re.compile(r"\[Report (\d{1,18})\]")
_FIGURE = re.compile(r"(?:[a-z]+ ){0,3}[-−]?\$?\d[\d,.]*(?: ?(?:%|percent|thousand|million|billion))?", re.IGNORECASE)
_SHORT = 16


class Citation(NamedTuple):
    report_id: int
    evidence: list[Evidence]
    """What the statement takes from that report."""

    @property
    def pages(self) -> str:
        """ "p. 4", "pp. 4, 7", or nothing where the source has no pages."""
        pages = sorted({item.page for item in self.evidence if item.page is not None})
        return f"{'pp.' if pages[1:] else 'p.'} {', '.join(map(str, pages))}" if pages else ""


class Line(NamedTuple):
    """A claim, heading, cell or note. It has an id if it is held to the checks."""

    id: str | None
    pieces: list[str | Citation]
    label: str | None = None


class Block(NamedTuple):
    """One paragraph, or a list whose every bullet is one."""

    bullets: bool
    paragraphs: list[list[Line]]

    @property
    def labelled(self) -> bool:
        """Every bullet has a lead-in, which can then stand in for the bullet."""
        return self.bullets and all(lines[0].label for lines in self.paragraphs)


class Exhibit(NamedTuple):
    number: int
    table: Table
    rows: list[list[Line]]
    numeric: list[bool]
    """For each column: whether it holds figures, and is therefore set flush right."""
    short: list[bool]
    """For each column: whether its cells are too short to be worth wrapping."""


@dataclass(frozen=True)
class Division:
    section: Section
    number: str
    heading: Line
    blocks: list[Block]
    exhibits: list[Exhibit]
    notes: list[Line]
    children: list["Division"] = field(default_factory=list)


def arrange(dossier: Dossier) -> list[Division]:
    """The top-level sections, each holding its subsections. A table is shown once, where it is first named."""
    unshown = {table.id: table for table in dossier.report.tables}
    total = len(unshown)
    divisions: list[Division] = []
    for section in dossier.report.sections:
        exhibits = []
        for table_id in section.tables:
            if table := unshown.pop(table_id, None):
                exhibits.append(_exhibit(total - len(unshown), table, dossier))
        nested = section.level == 2 and bool(divisions)
        siblings = divisions[-1].children if nested else divisions
        siblings.append(
            Division(
                section=section,
                number=f"{divisions[-1].number}.{len(siblings) + 1}" if nested else str(len(siblings) + 1),
                heading=_line(section.id if section.evidence else None, section.title, section.evidence, dossier),
                blocks=_blocks(section, dossier),
                exhibits=exhibits,
                notes=[_line(None, note, [], dossier) for note in section.notes],
            )
        )
    return divisions


def places(dossier: Dossier) -> dict[str, str]:
    """For each statement that is shown, in reading order, the title of the section that it stands in."""
    found: dict[str, str] = {}
    for top in arrange(dossier):
        for division in (top, *top.children):
            lines = [division.heading]
            lines += [line for block in division.blocks for paragraph in block.paragraphs for line in paragraph]
            lines += [line for exhibit in division.exhibits for row in exhibit.rows for line in row]
            found |= {line.id: division.section.title for line in lines if line.id}
    return found


def cell_places(dossier: Dossier) -> dict[str, str]:
    """For each cell that is a statement: its column, and the report of its row where that has only one."""
    found: dict[str, str] = {}
    for table in dossier.report.tables:
        for row in table.rows:
            reports = {one[0] for cell in row for one in CITATION.finditer(cell.text)}
            of = f" {min(reports)}" if len(reports) == 1 else ""
            found |= {cell.id: column + of for column, cell in zip(table.columns, row, strict=False) if cell.id}
    return found


def is_total(row: list[Line]) -> bool:
    return bool(row) and row[0].pieces in (["Subtotal"], ["Total"])


def _numbers(source: Source) -> list[str | None]:
    is_same = (source.identifier or "").lower().endswith(f" {source.external_id.lower()}")
    return [source.identifier] if is_same else [source.external_id, source.identifier]


def source_details(source: Source) -> list[str]:
    """What follows the title in the list of sources."""
    details = [source.auditor, *_numbers(source), long_date(source.published) if source.published else "undated"]
    return [one_line(detail) for detail in details if detail]


def without_citations(text: str) -> str:
    """For words that were taken out of the report: what they cited must not pass for a citation."""
    return CITATION.sub(r"(report \1)", text)


def _blocks(section: Section, dossier: Dossier) -> list[Block]:
    blocks: list[Block] = []
    for claim in section.claims:
        line = _line(claim.id, claim.text, claim.evidence, dossier, claim.label)
        if claim.layout == "continue" and blocks:
            blocks[-1].paragraphs[-1].append(line)
        elif claim.layout == "bullet" and blocks and blocks[-1].bullets:
            blocks[-1].paragraphs.append([line])
        else:
            blocks.append(Block(bullets=claim.layout == "bullet", paragraphs=[[line]]))
    return blocks


def _exhibit(number: int, table: Table, dossier: Dossier) -> Exhibit:
    padded = [row + [Cell(text="")] * (len(table.columns) - len(row)) for row in table.rows]
    rows = []
    for row in padded:
        # One cell may carry the citation for the whole row.
        evidence = [evidence_id for cell in row for evidence_id in cell.evidence]
        rows.append([_line(cell.id, cell.text, evidence, dossier) for cell in row])
    numeric = [index > 0 and _figures(row[index].text for row in padded) for index in range(len(table.columns))]
    short = [all(len(row[index].text) <= _SHORT for row in padded) for index in range(len(table.columns))]
    return Exhibit(number, table, rows, numeric, short)


def _figures(texts: Iterable[str]) -> bool:
    filled = [text for text in texts if text.strip(" -–—")]
    return bool(filled) and all(_FIGURE.fullmatch(text) for text in filled)


def _line(line_id: str | None, text: str, evidence_ids: list[str], dossier: Dossier, label: str | None = None) -> Line:
    by_report: dict[int, list[Evidence]] = {}
    for evidence_id in dict.fromkeys(evidence_ids):
        if item := dossier.evidence.get(evidence_id):
            by_report.setdefault(item.report_id, []).append(item)
    pieces: list[str | Citation] = []
    for index, piece in enumerate(CITATION.split(one_line(text))):
        if index % 2:
            pieces.append(Citation(int(piece), by_report.get(int(piece), [])))
        elif piece:
            pieces.append(piece)
    return Line(line_id, pieces, one_line(label) if label else None)
