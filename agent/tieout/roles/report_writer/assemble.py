"""Keeping a report whole: its ids, and the sources, metrics and amounts that its statements cite."""

from collections.abc import Mapping, Sequence
from itertools import count

from tieout.contracts.corpus import Source
from tieout.contracts.report import Cell, Claim, Report, Section
from tieout.evidence.citations import cited
from tieout.roles.report_writer.material import Material
from tieout.roles.report_writer.notes import notes_of

WITHDRAWN = "(withdrawn)"
_ALL_AMOUNTS = 1_000
"""Up to this many, the report lists every amount in the evidence, and beyond it only those that it cites."""


def numbered(sections: Sequence[Section], first: int = 1) -> list[Section]:
    """Gives an id to each claim that has none."""
    numbers = count(first)

    def named(claim: Claim) -> Claim:
        return claim if claim.id else claim.model_copy(update={"id": f"c{next(numbers)}"})

    return [section.model_copy(update={"claims": [named(claim) for claim in section.claims]}) for section in sections]


def completed(report: Report, material: Material) -> Report:
    statements = list(report.statements())
    metrics = {name for claim in statements for name in claim.metrics}
    evidence = {name for claim in statements for name in claim.evidence}
    notes, amounts = notes_of(report, material), material.analysis.amounts
    return report.model_copy(
        update={
            "sections": [one.model_copy(update={"notes": notes.get(one.id, [])}) for one in report.sections],
            "metrics": [metric for metric in material.metrics.values() if metric.id in metrics],
            "amounts": [amount for amount in amounts if len(amounts) <= _ALL_AMOUNTS or amount.evidence in evidence],
            "sources": _cited(report, material.sources),
        }
    )


def _cited(report: Report, sources: Mapping[int, Source]) -> list[Source]:
    numbers = {report_id for claim in report.statements() for report_id in cited(claim.text)}
    return [sources[report_id] for report_id in sorted(numbers & sources.keys())]


def replace_statements(report: Report, changes: Mapping[str, Claim | None], sources: Mapping[int, Source]) -> Report:
    """Puts a new wording in the place of each statement named, or for None takes it out."""

    def heading(section: Section) -> dict[str, object]:
        if section.id not in changes or not section.evidence:
            return {}
        new = changes[section.id]
        return (
            {"title": new.text.rstrip(".")}
            if new
            else {"title": "A finding whose heading was withdrawn", "evidence": []}
        )

    def claims(section: Section) -> list[Claim]:
        kept, opening = [], None
        for old in section.claims:
            new = changes.get(old.id, old)
            if new is None:
                opening = opening if old.layout == "continue" else old.layout
                continue
            # What continued a withdrawn claim opens the paragraph or bullet in its place.
            layout = opening if opening and old.layout == "continue" else old.layout
            kept.append(new.model_copy(update={"id": old.id, "layout": layout, "label": old.label}))
            opening = None
        return kept

    def cell(old: Cell) -> Cell:
        if old.id is None or old.id not in changes:
            return old
        new = changes[old.id]
        return (
            Cell(id=old.id, text=new.text, evidence=new.evidence, metrics=new.metrics) if new else Cell(text=WITHDRAWN)
        )

    sections = [
        section.model_copy(update={"claims": claims(section), **heading(section)}) for section in report.sections
    ]
    tables = [
        table.model_copy(update={"rows": [[cell(old) for old in row] for row in table.rows]}) for table in report.tables
    ]
    changed = report.model_copy(update={"sections": sections, "tables": tables})
    return changed.model_copy(update={"sources": _cited(changed, sources)})
