"""The Excel tie-out workbook: every statement against each of its sources."""

from collections.abc import Iterator

from tieout.contracts.dossier import Dossier
from tieout.contracts.review import Review
from tieout.render import assurance as checked
from tieout.render import reviewed
from tieout.render.layout import places, without_citations
from tieout.render.sheets import Row, add_sheet, new_book, saved
from tieout.render.text import sentence_case

# The columns of each sheet, with their widths.
_REPORT = {"Report": 9, "Report number": 17, "Title": 44}
_TIE_OUT = {
    "Claim": 12,
    "Section": 26,
    "Statement": 64,
    "Quotation or metric": 64,
    "Value": 14,
    **_REPORT,
    "Page": 8,
    "Source id": 11,
    "Stored at": 28,
    "Query": 9,
    "Kind": 12,
    "Standing": 15,
    "Checks passed": 34,
    "Review": 12,
    "Reviewer's note": 40,
    "Reviewer": 22,
}
_COUNTS = {"Metric": 9, "Counts": 48, "Value": 9, **_REPORT, "Page": 8, "Quotation": 80, "Evidence": 11}
_SCOPE = {"Decision": 12, **_REPORT, "Reason": 64, "Cited": 8}
_AMOUNTS = {
    **_REPORT,
    "As written": 17,
    "Dollars": 17,
    "Kind": 13,
    "Basis": 14,
    "Hedge": 15,
    "Federal share of": 18,
    "Page": 8,
    "Quotation": 80,
    "Evidence": 11,
}
_QUERIES = {"Query": 9, "Task": 11, "Purpose": 40, "Rows": 8, "Cut short": 11, "SQL as written": 80, "SQL as run": 80}
_REVIEW = {
    "Claim": 12,
    "Section": 26,
    "Statement": 70,
    "Decision": 12,
    "Note": 60,
    "Time (UTC)": 26,
    "Reviewer": 22,
    "Made in": 30,
    "Stands": 9,
}
_ABOUT = {"Item": 22, "Detail": 110}


def to_workbook(dossier: Dossier, review: Review) -> bytes:
    book = new_book(dossier.report.title)
    sections = places(dossier)
    add_sheet(book, "Tie-out", _TIE_OUT, _tie_out(dossier, review, sections))
    add_sheet(book, "Counts", _COUNTS, _counts(dossier))
    add_sheet(book, "Scope", _SCOPE, _scope(dossier))
    add_sheet(book, "Amounts", _AMOUNTS, _amounts(dossier))
    add_sheet(book, "Queries", _QUERIES, _queries(dossier))
    add_sheet(book, "Review", _REVIEW, _review(review, sections))
    add_sheet(book, "About", _ABOUT, _about(dossier, review))
    return saved(book)


def _tie_out(dossier: Dossier, review: Review, sections: dict[str, str]) -> Iterator[Row]:
    reports = _Reports(dossier)
    metrics = {metric.id: metric for metric in dossier.report.metrics}
    marks = {}
    for claim_id, decision in review.decisions.items():
        own = [mark for mark in review.marks if mark.claim_id == claim_id]
        marks[claim_id] = [decision, " ".join(m.note for m in own).strip() or None, "; ".join(m.by for m in own)]
    verdicts = checked.assurance(dossier).verdicts
    order = {claim_id: position for position, claim_id in enumerate(sections)}
    for claim in sorted(dossier.report.statements(), key=lambda claim: order.get(claim.id, len(order))):
        sources: list[Row] = []
        for item in (dossier.evidence[name] for name in claim.evidence if name in dossier.evidence):
            stored = f"{item.table}.{item.column}, id {item.row_id}, characters {item.start} to {item.end}"
            sources.append([item.quote, None, *reports[item.report_id], item.page, item.id, stored, item.query_id])
        for metric in (metrics[name] for name in claim.metrics if name in metrics):
            stored = f"column {metric.column}, row {metric.row + 1}"
            sources.append([metric.label, metric.value, None, None, None, None, metric.id, stored, metric.query_id])
        verdict = verdicts.get(claim.id)
        checks = ", ".join(verdict.checks).replace("_", " ") if verdict else None
        outcome = [claim.kind, checked.standing(verdict), checks, *marks.get(claim.id, ["unchecked", None, None])]
        text = f"{claim.label}: {claim.text}" if claim.label else claim.text
        for source in sources or [[None] * 9]:
            yield [claim.id, sections.get(claim.id), text, *source, *outcome]


def _counts(dossier: Dossier) -> Iterator[Row]:
    """The quotation through which each report counts toward a figure."""
    reports = _Reports(dossier)
    cited = {name for claim in dossier.report.statements() for name in claim.metrics}
    for metric in (metric for metric in dossier.report.metrics if metric.id in cited):
        for item in (dossier.evidence[name] for name in metric.evidence if name in dossier.evidence):
            yield [metric.id, metric.label, metric.value, *reports[item.report_id], item.page, item.quote, item.id]


def _scope(dossier: Dossier) -> Iterator[Row]:
    cited = {source.report_id for source in dossier.report.sources}
    for decision, entries in (("Studied", dossier.scope.included), ("Near miss", dossier.scope.near_misses)):
        for entry in entries:
            yield [decision, entry.report_id, entry.external_id, entry.title, entry.reason, entry.report_id in cited]


def _amounts(dossier: Dossier) -> Iterator[Row]:
    reports = _Reports(dossier)
    for amount in dossier.report.amounts:
        item = dossier.evidence.get(amount.evidence)
        figure: Row = [amount.text, amount.value, sentence_case(amount.kind), sentence_case(amount.basis)]
        source: Row = [item.page if item else None, item.quote if item else None, amount.evidence]
        yield [*reports[amount.report_id], *figure, amount.hedge, amount.federal_share_of, *source]


def _queries(dossier: Dossier) -> Iterator[Row]:
    for query in dossier.queries.values():
        yield [query.id, query.task_id, query.purpose, len(query.rows), query.truncated, query.sql, query.executed_sql]


def _review(review: Review, sections: dict[str, str]) -> Iterator[Row]:
    for stands, marks in ((True, review.marks), (False, review.history)):
        for one in marks:
            section = sections.get(one.claim_id) if stands else None
            yield [one.claim_id, section, one.text, one.decision, one.note, one.time, one.by, one.run, stands]


def _about(dossier: Dossier, review: Review) -> Iterator[Row]:
    report, found = dossier.report, checked.assurance(dossier)
    yield from (("Title", report.title), ("Question", report.question))
    yield from (("Notice", notice) for notice in report.notices)
    yield from checked.particulars(dossier)
    yield from (("Scope rule", dossier.scope.rule), ("Checks", found.summary))
    yield from (("Review", sentence) for sentence in reviewed.standing(dossier, review))
    yield from (("Caveat", caveat) for caveat in reviewed.caveats(dossier))
    yield from (("Withdrawn", f"{text} Why: {why}") for text, why in reviewed.withdrawn(dossier))
    yield from (("Unresolved", fault) for fault in found.faults)
    yield from (
        (word, f"{meaning} It does not mean that the source was right.") for word, meaning in checked.MEANINGS.items()
    )
    yield from ((criterion, f"{score}. {reason}") for criterion, score, reason in found.scores)
    yield "Amounts", "Do not add up that sheet: it holds unlike kinds, parts beside their totals, and repeats."
    yield from (("Taken out", without_citations(" ".join([claim.text, *claim.problems]))) for claim in report.removed)


class _Reports(dict[int, Row]):
    """The three cells that name a report."""

    def __init__(self, dossier: Dossier) -> None:
        for entries in (dossier.scope.included, dossier.report.sources):
            self.update({entry.report_id: [entry.report_id, entry.external_id, entry.title] for entry in entries})

    def __missing__(self, report_id: int) -> Row:
        return [report_id, None, None]
