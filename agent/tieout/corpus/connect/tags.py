"""report_tags for a database that we may not write to: the tags travel in the query."""

from collections.abc import Collection, Iterable

from tieout.corpus.guard.views import Wanted
from tieout.corpus.quoting import literal

# One row for each tag, with its reports in a list: a small part of the size of one row for each report and tag.
_SOURCES = {
    "duckdb": "SELECT unnest(ids) AS report_id, kind, value, derived FROM (VALUES {}) AS t(kind, value, derived, ids)",
    "postgres": (
        "SELECT report_id, kind, value, derived FROM (VALUES {}) AS t(kind, value, derived, ids) "
        "CROSS JOIN unnest(CAST(string_to_array(ids, ',') AS BIGINT[])) AS u(report_id)"
    ),
    "trino": (
        "SELECT CAST(id AS BIGINT) AS report_id, kind, value, derived FROM (VALUES {}) AS t(kind, value, derived, ids) "
        "CROSS JOIN UNNEST(split(ids, ',')) AS u(id)"
    ),
    # The LIMIT has SQLite read the lists once, and not again for each row of a join.
    "sqlite": (
        "SELECT u.value AS report_id, column1 AS kind, column2 AS value, column3 AS derived "
        "FROM (VALUES {}) CROSS JOIN json_each(column4) AS u LIMIT -1"
    ),
}
_LISTS = {"duckdb": "[{}]", "sqlite": "'[{}]'"}
_NO_REPORT = -(2**62)


def tags_as_sql(
    tags: Iterable[tuple[int, str, str, bool]], dialect: str, scope: Collection[int] | None, wanted: Wanted
) -> str:
    kinds, values = wanted.get("kind"), wanted.get("value")
    reports: dict[tuple[str, str, bool], list[int]] = {}
    for report_id, kind, value, derived in tags:
        if (scope is None or report_id in scope) and (not kinds or kind in kinds) and (not values or value in values):
            reports.setdefault((kind, value, derived), []).append(report_id)
    rows = []
    # VALUES cannot be empty. The row that stands in belongs to no report, and so is not visible.
    for (kind, value, derived), ids in sorted(reports.items()) or [(("", "", False), [_NO_REPORT])]:
        listed = _LISTS.get(dialect, "'{}'").format(",".join(map(str, ids)))
        rows.append(f"({literal(kind)}, {literal(value)}, {literal(derived)}, {listed})")
    return f"({_SOURCES[dialect].format(', '.join(rows))}) AS tags"
