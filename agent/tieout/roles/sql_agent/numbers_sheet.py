"""The metrics and tables of a chapter of numbers, as they are built up."""

from dataclasses import dataclass, field

from tieout.contracts.evidence import Research, Step
from tieout.contracts.outline import Chapter
from tieout.contracts.query import Metric, Query
from tieout.contracts.report import Cell, Table

MOST_ROWS = 60


@dataclass
class Sheet:
    metrics: list[Metric] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)

    def ran(self, query: Query) -> Query:
        self.steps.append(Step(tool="query", detail=f"{query.purpose}: {query.sql}"))
        return query

    def metric(self, query: Query, row: int, column: str, label: str, unit: str) -> Metric:
        value = query.rows[row][query.columns.index(column)]
        number = f"n{len(self.metrics) + 1}"
        metric = Metric(id=number, label=label, value=value, unit=unit, query_id=query.id, row=row, column=column)
        self.metrics.append(metric)
        return metric

    def cell(self, table_id: str, row: int, column: int, metric: Metric) -> Cell:
        return Cell(id=f"{table_id}.{row + 1}.{column + 1}", text=shown(metric), metrics=[metric.id])

    def research(self, chapter: Chapter, reason: str) -> Research:
        steps = [*self.steps, Step(tool="finish", detail=reason)]
        return Research(
            chapter=chapter.id, steps=steps, reason=reason, limits=self.limits, metrics=self.metrics, tables=self.tables
        )


def shown(metric: Metric) -> str:
    value = metric.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return " ".join(str(value).split())
    if metric.unit in ("year", "name"):
        return str(int(value) if value == int(value) else value)
    number = f"{abs(value):,.0f}" if value == int(value) else f"{abs(value):,.2f}"
    if metric.unit != "dollars" and "." in number:
        number = number.removesuffix("0")
    return "-" * (value < 0) + {"dollars": f"${number}", "percent": f"{number}%"}.get(metric.unit, number)
