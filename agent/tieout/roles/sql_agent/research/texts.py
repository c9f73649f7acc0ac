"""The texts that a report has, and reading them through the guard."""

from collections.abc import Collection
from typing import Literal, NamedTuple

from tieout.contracts.query import Result
from tieout.corpus.lookups import texts_sql
from tieout.roles.desk import Desk

Kind = Literal["findings", "objectives", "recommendations", "auditee_response", "summary", "passages", "title"]

PLACES: dict[Kind, tuple[str, str]] = {
    "findings": ("findings", "text"),
    "objectives": ("objectives", "text"),
    "recommendations": ("recommendations", "text"),
    "auditee_response": ("reports", "auditee_response"),
    "summary": ("reports", "summary"),
    "passages": ("passages", "text"),
    "title": ("reports", "title"),
}
"""Table and column. Where a report has the same words twice, they are quoted from the earlier of these."""

_MOST_PAGES = 25


class Row(NamedTuple):
    kind: Kind
    row_id: int
    report_id: int
    text: str
    position: int
    result: Result
    """What returned it. It goes on the record only if the row is quoted."""


def among(column: str, ids: Collection[int]) -> str:
    return f"{column} IN ({', '.join(map(str, sorted(ids)))})"


def rows_of(kind: Kind, result: Result) -> list[Row]:
    rows = []
    for record in result.records():
        row_id, report_id, text, position = (record.get(name) for name in ("id", "report_id", "text", "position"))
        if isinstance(row_id, int) and isinstance(report_id, int) and isinstance(text, str) and text.strip():
            rows.append(Row(kind, row_id, report_id, text, position if isinstance(position, int) else 0, result))
    return rows


class Reader:
    """Runs no query twice, and pages past the row limit."""

    def __init__(self, desk: Desk) -> None:
        self.cut_short: list[Kind] = []
        """The kinds of text of which some rows went unread."""
        self._desk = desk
        self._results: dict[str, Result] = {}

    def has(self, kind: Kind) -> bool:
        """A connected database need not have every table and column."""
        table, column = PLACES[kind]
        tables = self._desk.corpus.catalog.tables
        return table in tables and column in tables[table].columns

    def has_run(self, sql: str) -> bool:
        return _plain(sql) in self._results

    def run(self, sql: str) -> Result:
        if not self.has_run(sql):
            self._results[_plain(sql)] = self._desk.peek(sql)
        return self._results[_plain(sql)]

    def read(self, kind: Kind, *conditions: str) -> list[Row]:
        rows: list[Row] = []
        after = ""
        for _ in range(_MOST_PAGES if self.has(kind) else 0):
            sql = texts_sql(self._desk.corpus, *PLACES[kind], *conditions, after)
            # Full texts are too large to hold on to.
            result = self._desk.peek(sql) if kind == "passages" else self.run(sql)
            rows += rows_of(kind, result)
            if not result.truncated:
                return rows
            after = f"id > {result.rows[-1][0]}"
        if rows and kind not in self.cut_short:
            self.cut_short.append(kind)
        return rows

    def with_full_text(self) -> set[int]:
        if not self.has("passages"):
            return set()
        result = self.run("SELECT DISTINCT report_id FROM passages")
        if result.truncated:
            return set(self._desk.scope or ())
        return {report_id for (report_id,) in result.rows if isinstance(report_id, int)}


def _plain(sql: str) -> str:
    return " ".join(sql.split()).rstrip("; ")
