"""Totals and counts must agree with what the report still holds."""

import math
from collections.abc import Iterator, Mapping

from tieout.contracts.evaluation import Fault
from tieout.contracts.evidence import Evidence
from tieout.contracts.report import Cell, Report, Table
from tieout.text.figures import money_in


def totals(report: Report, evidence: Mapping[str, Evidence]) -> Iterator[Fault]:
    found = [*_withdrawn(report), *_counts(report, evidence)]
    found += [problem for table in report.tables for problem in _subtotals(table, report)]
    return (Fault(claim_id=claim_id, check="totals", message=message) for claim_id, message in found)


def _withdrawn(report: Report) -> Iterator[tuple[str, str]]:
    behind = {metric.id: metric.evidence for metric in report.metrics}
    for claim in report.statements() if report.withdrawn else ():
        rests = {*claim.evidence, *claim.metrics, *(name for one in claim.metrics for name in behind.get(one, []))}
        if gone := sorted(rests.intersection(report.withdrawn)):
            yield claim.id, f"It rests on {', '.join(gone[:5])}, which was withdrawn."


def _counts(report: Report, evidence: Mapping[str, Evidence]) -> Iterator[tuple[str, str]]:
    """The count that opens a theme is of the reports that its heading rests on."""
    metrics = {metric.id: metric for metric in report.metrics}
    for section in (one for one in report.sections if one.theme and one.evidence):
        reports = {evidence[name].report_id for name in section.evidence if name in evidence}
        for claim in (one for one in section.claims[:1] if one.metrics and not one.by_model):
            if (count := metrics.get(claim.metrics[0])) and count.value != len(reports):
                yield claim.id, f"It counts {count.value} reports, and its heading rests on {len(reports)}."


def _subtotals(table: Table, report: Report) -> Iterator[tuple[str, str]]:
    """Each term of a subtotal is a row of its table, of the same kind and basis, and those rows add up to it."""
    sums = {metric.id: metric for metric in report.metrics if metric.unit == "dollars" and metric.evidence}
    for row in table.rows:
        for column, cell in enumerate(row):
            for metric in (sums[name] for name in cell.metrics if name in sums):
                terms = _terms(table, row, column, metric.evidence)
                total = math.fsum(terms)
                if len(terms) != len(metric.evidence) or not math.isclose(total, float(metric.value or 0), abs_tol=1):
                    message = f"The subtotal is {metric.value}, and the {len(terms)} rows behind it add to {total:.0f}."
                    yield from ((one.id, message) for one in report.statements() if metric.id in one.metrics)


def _terms(table: Table, subtotal: list[Cell], column: int, evidence: list[str]) -> list[float]:
    """The amounts in the column that rest on this evidence, in rows labelled as the subtotal's row is."""
    labels = {one.text for one in subtotal[column + 1 :] if one.id is None and one.text}
    alike = (row[column] for row in table.rows if labels <= {one.text for one in row})
    return [figure.value for one in alike if set(one.evidence) & set(evidence) for figure in money_in(one.text)]
