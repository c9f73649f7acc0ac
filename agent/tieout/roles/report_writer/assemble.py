"""Keeping a report whole: its ids, and the sources, metrics and amounts that its statements cite."""

from collections.abc import Mapping, Sequence
from itertools import count

from tieout.contracts.corpus import Source
from tieout.contracts.report import Cell, Claim, Report, Section
from tieout.evidence.citations import cited
from tieout.roles.report_writer.composer import Composer
from tieout.roles.report_writer.notes import notes_of

WITHDRAWN = "(withdrawn)"


def numbered(sections: Sequence[Section], first: int = 1) -> list[Section]:
    """Gives an id to each claim that has none."""
    numbers = count(first)

    def named(claim: Claim) -> Claim:
        return claim if claim.id else claim.model_copy(update={"id": f"c{next(numbers)}"})

    return [section.model_copy(update={"claims": [named(claim) for claim in section.claims]}) for section in sections]


def completed(report: Report, composer: Composer) -> Report:
    material = composer.material
    statements = list(report.statements())
    metrics = {name for claim in statements for name in claim.metrics}
    evidence = {name for claim in statements for name in claim.evidence}
    report = report.model_copy(update={"sources": _cited(report, material.sources)})
    notes = notes_of(report, material, composer.domain)
    main = {(one.evidence, one.start): one for audit in material.audits.values() for one in audit.amounts}
    amounts = {(one.evidence, one.start): one for one in material.analysis.amounts} | main
    return report.model_copy(
        update={
            "sections": [one.model_copy(update={"notes": notes.get(one.id, [])}) for one in report.sections],
            "metrics": [metric for metric in material.metrics.values() if metric.id in metrics],
            "amounts": [amount for amount in amounts.values() if amount.evidence in evidence],
        }
    )


def _cited(report: Report, sources: Mapping[int, Source]) -> list[Source]:
    numbers = {report_id for claim in report.statements() for report_id in cited(claim.text)}
    return [sources[report_id] for report_id in sorted(numbers & sources.keys())]


def dependents(report: Report, ids: set[str]) -> set[str]:
    """The statements that cannot stand without these: those under a heading, and the subtotals of a table's amounts."""
    below = {
        claim.id for section in report.sections if section.id in ids and section.evidence for claim in section.claims
    }
    cells = [cell for table in report.tables for row in table.rows for cell in row if cell.id in ids]
    terms = {name for cell in cells if len(cell.evidence) == 1 for name in cell.evidence}
    sums = {metric.id for metric in report.metrics if metric.unit == "dollars" and terms.intersection(metric.evidence)}
    return (below | {claim.id for claim in report.statements() if sums.intersection(claim.metrics)}) - ids


def replace_statements(report: Report, changes: Mapping[str, Claim | None], sources: Mapping[int, Source]) -> Report:
    """Puts a new wording in the place of each claim named, or for None takes it out; a heading, its section."""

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

    sections = [
        section.model_copy(update={"claims": claims(section)})
        for section in report.sections
        if not (section.evidence and section.id in changes)
    ]
    tables = [
        table.model_copy(
            update={"rows": [[Cell(text=WITHDRAWN) if one.id in changes else one for one in row] for row in table.rows]}
        )
        for table in report.tables
    ]
    changed = report.model_copy(update={"sections": sections, "tables": tables})
    return changed.model_copy(update={"sources": _cited(changed, sources)})
