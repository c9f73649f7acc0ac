"""From a claim to its quotations, rows, SQL and tasks, with nothing but the run folder."""

from tieout.contracts import layout
from tieout.contracts.base import Value
from tieout.contracts.errors import TieoutError, UsageError
from tieout.contracts.evidence import Evidence
from tieout.contracts.query import Query
from tieout.contracts.report import Claim, Report
from tieout.contracts.task import Task
from tieout.contracts.trace import Link, Trace
from tieout.run.folder import BadFile, RunFolder

_PLAIN = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "\\": None, "*": None})
_LISTED = 8


def trace(folder: RunFolder, wanted: str) -> Trace:
    """`wanted` is a claim's id, or words from it."""
    dossier = folder.dossier()
    report = dossier.report
    claim = _find(report, wanted)
    sources = {source.report_id: source for source in report.sources}
    metrics = {metric.id: metric for metric in report.metrics}

    def link(query: Query, row: dict[str, Value], **what: object) -> Link:
        task = folder.read(layout.task(query.task_id), Task)
        chain = {"row": row, "query_id": query.id, "sql": query.sql, "executed_sql": query.executed_sql, "task": task}
        return Link.model_validate(chain | what)

    links = []
    try:
        for piece in (dossier.evidence[name] for name in claim.evidence):
            query = dossier.queries[piece.query_id]
            links.append(link(query, _row(query, piece), evidence=piece, source=sources.get(piece.report_id)))
        for metric in (metrics[name] for name in claim.metrics):
            query, counted = dossier.queries[metric.query_id], [dossier.evidence[name] for name in metric.evidence]
            links.append(link(query, query.records()[metric.row], metric=metric, counted=counted))
    except (KeyError, IndexError) as error:
        raise BadFile(f"The chain from {claim.id} breaks at {error}. `tieout verify` says what was altered.") from None
    verdict = next((one for one in dossier.evaluations[-1].verdicts if one.claim_id == claim.id), None)
    return Trace(
        claim=claim,
        section=_place(report, claim.id),
        checks=verdict.checks if verdict else [],
        judged=bool(verdict and verdict.judged),
        links=links,
    )


def _find(report: Report, wanted: str) -> Claim:
    def plain(text: str) -> str:
        return " ".join(text.translate(_PLAIN).casefold().split())

    claims, words = list(report.statements()), plain(wanted)
    for removed in report.removed:
        if removed.id == wanted:
            raise TieoutError(f"{wanted} was taken out of the report: {' '.join(removed.problems)}")
    found = (
        [claim for claim in claims if claim.id.casefold() == words]
        or [claim for claim in claims if plain(claim.text) == words]
        or [claim for claim in claims if words in plain(claim.text)]
        or [claim for claim in claims if set(words.split()) <= set(plain(claim.text).split())]
    )
    if not found or not words:
        raise UsageError(f"No claim has the id or the words {wanted!r}.")
    if len({(claim.text, *claim.evidence) for claim in found}) > 1:
        listed = "".join(f"\n  {claim.id}  {claim.text[:110]}" for claim in found[:_LISTED])
        raise UsageError(f"{len(found)} claims hold those words. Give more words, or an id:{listed}")
    return found[0]


def _row(query: Query, piece: Evidence) -> dict[str, Value]:
    for row in query.records():
        values = list(row.values())
        if piece.row_id in values and any(isinstance(value, str) and piece.quote in value for value in values):
            return row
    raise KeyError(f"{piece.id}, which is in no row of {query.id}")


def _place(report: Report, claim_id: str) -> str:
    for section in report.sections:
        if claim_id == section.id or any(claim.id == claim_id for claim in section.claims):
            return section.title
    return next(
        table.title for table in report.tables if any(cell.id == claim_id for row in table.rows for cell in row)
    )
