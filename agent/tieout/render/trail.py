"""What the panel of report.html shows: the way from each statement to its quotations, queries and rows.

Only what a statement cites is embedded. When even that would make the file too large to e-mail, the surroundings
shrink (context, other rows, long cells). Quotations and the rows that hold them are never left out.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from tieout.contracts.base import Value
from tieout.contracts.dossier import Dossier
from tieout.contracts.evidence import Evidence
from tieout.contracts.query import Metric, Query
from tieout.contracts.report import Claim
from tieout.render.assurance import CHECKS, assurance, standing
from tieout.render.layout import source_details
from tieout.render.text import shown_value, web_link

BUDGET = 2_000_000
"""Bytes, which leaves room for the report itself in a file of 3 MB."""


class _Room(NamedTuple):
    context: int
    """Characters on each side of a quotation."""
    cell: int
    """Characters of a value in a result. A cited row gets three times as many."""
    rows: int
    """Leading rows of a result, shown whether or not they are cited."""
    sql: int
    """Characters of the SQL as executed, which repeats the whole scope for every table."""


_ROOMS = (_Room(600, 240, 60, 20_000), _Room(300, 100, 20, 4_000), _Room(140, 40, 5, 1_000), _Room(60, 20, 0, 400))


def trail_json(dossier: Dossier) -> str:
    """Safe inside a script element."""
    statements = list(dossier.report.statements())
    metrics, evidence = _cited(statements, dossier)
    positions = rows_of(evidence, dossier.queries)

    cited_rows: dict[str, set[int | None]] = {}
    for item in evidence:
        cited_rows.setdefault(item.query_id, set()).add(positions.get(item.id))
    for metric in metrics:
        cited_rows.setdefault(metric.query_id, set()).add(metric.row)

    fixed = {
        "checks": CHECKS,
        "claims": _claims(statements, dossier),
        "reports": _reports({item.report_id for item in evidence}, dossier),
        "metrics": {
            metric.id: {
                "label": metric.label,
                "value": shown_value(metric.value, metric.unit),
                "query": metric.query_id,
                "at": metric.row,
                "column": metric.column,
                "evidence": metric.evidence,
            }
            for metric in metrics
        },
    }
    hopeful = [room for room in _ROOMS[:-1] if len(evidence) * room.context < BUDGET / 2]
    for room in (*hopeful, _ROOMS[-1]):
        text = script_json(
            fixed
            | {
                "evidence": {item.id: _evidence(item, positions.get(item.id), room) for item in evidence},
                "queries": {
                    query_id: _query(dossier.queries[query_id], rows, room)
                    for query_id, rows in cited_rows.items()
                    if query_id in dossier.queries
                },
            }
        )
        if len(text.encode("utf-8", "replace")) <= BUDGET:
            break
    return text


def _cited(statements: list[Claim], dossier: Dossier) -> tuple[list[Metric], list[Evidence]]:
    cited = {metric_id for claim in statements for metric_id in claim.metrics}
    metrics = [metric for metric in dossier.report.metrics if metric.id in cited]
    wanted = [item for claim in statements for item in claim.evidence]
    wanted += [item for metric in metrics for item in metric.evidence]
    return metrics, [dossier.evidence[item] for item in dict.fromkeys(wanted) if item in dossier.evidence]


def script_json(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    # JSON leaves these as they are, and cleaning the page would turn them into raw line breaks inside a string.
    for line_break in "\x85\u2028\u2029":
        text = text.replace(line_break, " ")
    return text


def rows_of(evidence: Iterable[Evidence], queries: dict[str, Query]) -> dict[str, int]:
    """For each piece of evidence, the position in its query's result of the row that it was copied from."""
    by_number: dict[str, dict[Value, list[int]]] = {}
    positions = {}
    for item in evidence:
        query = queries.get(item.query_id)
        if query is None:
            continue
        if query.id not in by_number:
            by_number[query.id] = {}
            for position, row in enumerate(query.rows):
                for value in row:
                    if type(value) is int:
                        by_number[query.id].setdefault(value, []).append(position)
        candidates = by_number[query.id].get(item.row_id, [])
        quoting = [at for at in candidates if any(isinstance(v, str) and item.quote in v for v in query.rows[at])]
        keys = [index for index, name in enumerate(query.columns) if name in ("id", "row_id")]
        keyed = [at for at in quoting or candidates if any(query.rows[at][key] == item.row_id for key in keys)]
        if found := keyed or quoting:
            positions[item.id] = found[0]
    return positions


def around(item: Evidence) -> tuple[str, str]:
    """The context before and after the quotation."""
    before, found, after = item.context.partition(item.quote) if item.quote else ("", "", "")
    return (before, after) if found else ("", "")


def _claims(statements: list[Claim], dossier: Dossier) -> dict[str, object]:
    verdicts = assurance(dossier).verdicts
    return {
        claim.id: {
            "kind": claim.kind,
            "evidence": claim.evidence,
            "metrics": claim.metrics,
            "standing": standing(verdicts.get(claim.id)),
            "checks": verdicts[claim.id].checks if claim.id in verdicts else [],
        }
        for claim in statements
    }


def _reports(report_ids: set[int], dossier: Dossier) -> dict[int, object]:
    """A count can rest on a report that no sentence cites. Only the scope knows such a report's title."""
    reports: dict[int, object] = {
        entry.report_id: {"title": entry.title, "details": entry.external_id}
        for entry in dossier.scope.included
        if entry.report_id in report_ids
    }
    for source in dossier.report.sources:
        details = " · ".join(source_details(source))
        reports[source.report_id] = {"title": source.title, "details": details, "link": web_link(source.url)}
    return reports


def _evidence(item: Evidence, position: int | None, room: _Room) -> dict[str, object]:
    before, after = around(item)
    if len(before) > room.context:
        before = before[-room.context :].partition(" ")[2]
    # The context may itself have been cut from the cell in the middle of a sentence.
    broken_off = len(after) > room.context or after.rstrip()[-1:] not in ("", ".", "?", "!", "”", '"', ")")
    if len(after) > room.context:
        after = after[: room.context].rpartition(" ")[0]
    return {
        "report": item.report_id,
        "page": item.page,
        "before": f"… {before}" if len(before) < item.start else before,
        "quote": item.quote,
        "after": f"{after} …" if broken_off else after,
        "cell": [item.table, item.column, item.row_id, item.start, item.end],
        "query": item.query_id,
        "at": position,
    }


def _query(query: Query, cited: set[int | None], room: _Room) -> dict[str, object]:
    positions = {at for at in (*cited, *range(room.rows)) if at is not None and 0 <= at < len(query.rows)}
    return {
        "purpose": query.purpose,
        "task": query.task_id,
        "sql": query.sql,
        "executed": _cut(query.executed_sql, room.sql),
        "columns": query.columns,
        "rows": [
            [at, [_cell(value, room.cell * (3 if at in cited else 1)) for value in query.rows[at]]]
            for at in sorted(positions)
        ],
        "total": len(query.rows),
        "truncated": query.truncated,
    }


def _cell(value: Value, limit: int) -> str | None:
    """As text: a browser would round a large integer, and JSON has no word for infinity."""
    return None if value is None else _cut(str(value), limit)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + " […]"
