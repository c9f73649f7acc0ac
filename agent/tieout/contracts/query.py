"""queries/qNNN.json, and the metrics that rest on them."""

from tieout.contracts.base import Record, Value


class Result(Record):
    sql: str
    """As written."""
    executed_sql: str
    """As the guard rewrote it."""
    columns: list[str]
    rows: list[list[Value]]
    truncated: bool = False
    """The row limit cut it short."""
    readings: str | None = None
    """For a query of the register: a digest of the readings that it saw."""

    def records(self) -> list[dict[str, Value]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]


class Query(Result):
    id: str
    task_id: str
    purpose: str
    scoped: bool
    """False only for queries that ran before there was a scope."""
    without: list[int] = []
    """Reports in scope that it did not see, because their words were struck out or withdrawn."""


class Metric(Record):
    """A value, with the cell of the query result that yields it."""

    id: str
    label: str
    value: Value
    unit: str = ""
    """What is counted, in the plural ("reports", "states"), or "year", "dollars", "percent" or "name"."""
    query_id: str
    row: int = 0
    column: str
    evidence: list[str] = []
    """For a count of reports that rests on quotations: at least one quotation from each, and from no other."""
