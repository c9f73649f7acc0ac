"""The geometry of a report's charts. Every mark is a table cell, and so leads to that cell's metric."""

import math
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

from tieout.contracts.query import Metric
from tieout.contracts.report import Cell, Table
from tieout.render.text import one_line

COLUMN_HEIGHT = 150
MOST_COLUMNS = 40
MOST_BARS = 25
SHADES = 5
LONGEST_HEAD = 22


@dataclass(frozen=True)
class Mark:
    cell_id: str | None
    label: str
    text: str
    share: float
    """Of the largest value in the chart."""

    @property
    def shade(self) -> int:
        return math.ceil(self.share * SHADES)


@dataclass(frozen=True)
class Series:
    """Columns or bars: the table's second column against its first."""

    kind: str
    measure: str
    marks: list[Mark]
    left_out: int = 0


@dataclass(frozen=True)
class Grid:
    columns: list[str]
    keys: list[str]
    """Letters that stand for the columns, where their names are too long to head them."""
    rows: list[tuple[list[str], list[Mark]]]
    """The lines of each row's label, and its marks."""
    kind: str = "grid"


def chart_of(table: Table, metrics: Mapping[str, Metric]) -> Series | Grid | None:
    """None where a chart would say nothing, or would mislead: one value, no figures, a negative one."""
    if table.chart is None or len(table.columns) < 2 or any(len(row) != len(table.columns) for row in table.rows):
        return None
    width = len(table.columns) if table.chart == "grid" else 2
    values = [[_value(cell, metrics) for cell in row[1:width]] for row in table.rows]
    figures = [value for row in values for value in row if value is not None]
    if len(figures) < 2 or min(figures) < 0 or max(figures) == 0:
        return None
    largest = max(figures)
    marks = [
        [
            Mark(cell.id, one_line(row[0].text), one_line(cell.text), (value or 0) / largest)
            for cell, value in zip(row[1:width], row_values, strict=True)
        ]
        for row, row_values in zip(table.rows, values, strict=True)
    ]
    if table.chart == "grid":
        rows = [(textwrap.wrap(row[0].label, 40, max_lines=3, placeholder="…") or [""], row) for row in marks]
        names = [one_line(column) for column in table.columns[1:]]
        keyed = max(map(len, names)) > LONGEST_HEAD
        return Grid(names, [_key(number) for number in range(len(names))] if keyed else [], rows)
    series = [row[0] for row in marks]
    if table.chart == "columns" and (columns := _every_year(series)):
        return Series("columns", table.columns[1], columns)
    return Series("bars", table.columns[1], series[:MOST_BARS], max(0, len(series) - MOST_BARS))


def _key(number: int) -> str:
    return (_key(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _every_year(marks: list[Mark]) -> list[Mark]:
    """Years with nothing keep their place on the axis. Empty where the marks do not suit columns."""
    years = {int(mark.label): mark for mark in marks if re.fullmatch("[12][0-9]{3}", mark.label)}
    others = [mark for mark in marks if not re.fullmatch("[12][0-9]{3}", mark.label)]
    if years and len(years) + len(others) == len(marks) and max(years) - min(years) < MOST_COLUMNS:
        return [years.get(year, Mark(None, str(year), "", 0)) for year in range(min(years), max(years) + 1)] + others
    return marks if len(marks) <= MOST_COLUMNS and all(len(mark.label) <= 7 for mark in marks) else []


def _value(cell: Cell, metrics: Mapping[str, Metric]) -> float | None:
    for metric_id in cell.metrics:
        value = metrics[metric_id].value if metric_id in metrics else None
        if isinstance(value, int | float) and math.isfinite(value):
            return value
    return None
