"""The geometry of a report's charts. Every mark is a table cell, and so leads to that cell's metric."""

import math
import re
import textwrap
from collections.abc import Mapping
from typing import NamedTuple

from tieout.contracts.query import Metric
from tieout.contracts.report import Cell, Table
from tieout.render.layout import CITATION
from tieout.render.text import one_line

COLUMN_HEIGHT = 150
MOST_COLUMNS = 40
MOST_BARS = 25
SHADES = 5
LONGEST_HEAD = 22
_YEAR = re.compile("[12][0-9]{3}")


class Mark(NamedTuple):
    cell_id: str | None
    label: str
    text: str
    share: float
    """Of the largest value in the chart."""

    @property
    def shade(self) -> int:
        return math.ceil(self.share * SHADES)


class Series(NamedTuple):
    """Columns or bars."""

    kind: str
    note: str
    marks: list[Mark]
    whole: bool = True
    """Every row of the table is drawn."""


class Grid(NamedTuple):
    columns: list[str]
    keys: list[str]
    """Letters that stand for the columns, where their names are too long to head them."""
    rows: list[tuple[list[str], list[Mark]]]
    """The lines of each row's label, and its marks."""
    kind: str = "grid"
    whole: bool = True


def chart_of(table: Table, metrics: Mapping[str, Metric]) -> Series | Grid | None:
    """None where a chart would say nothing, or would mislead: one value, no figures, a negative one."""
    if len(table.columns) < 2 or any(len(row) != len(table.columns) for row in table.rows):
        return None
    if table.chart is None:
        return _subtotals(table, metrics)
    if not (marks := _marks(table, metrics)):
        return None
    if table.chart == "grid":
        return _grid(table.columns[1:], marks)
    series = [row[0] for row in marks]
    return (table.chart == "columns" and _columns(series)) or _bars(table.columns[1], series)


def _marks(table: Table, metrics: Mapping[str, Metric]) -> list[list[Mark]] | None:
    """A mark for each cell that is drawn, row by row. None if the figures cannot be charted."""
    width = len(table.columns) if table.chart == "grid" else 2
    values = [[_value(cell, metrics) for cell in row[1:width]] for row in table.rows]
    figures = [value for row in values for value in row if value is not None]
    if len(figures) < 2 or min(figures) < 0 or max(figures) == 0:
        return None
    largest = max(figures)
    if table.chart == "grid" and all(isinstance(figure, int) for figure in figures):
        largest = max(largest, SHADES)  # A count of one is never drawn dark.
    return [
        [
            Mark(cell.id, one_line(row[0].text), one_line(cell.text), (value or 0) / largest)
            for cell, value in zip(row[1:width], row_values, strict=True)
        ]
        for row, row_values in zip(table.rows, values, strict=True)
    ]


def _grid(columns: list[str], marks: list[list[Mark]]) -> Grid:
    rows = [(textwrap.wrap(row[0].label, 40, max_lines=3, placeholder="…") or [""], row) for row in marks]
    names = [one_line(column) for column in columns]
    keyed = max(map(len, names)) > LONGEST_HEAD
    return Grid(names, [_key(number) for number in range(len(names))] if keyed else [], rows)


def _columns(marks: list[Mark]) -> Series | None:
    """None where the labels do not suit an axis."""
    years = {int(mark.label): mark for mark in marks if _YEAR.fullmatch(mark.label)}
    others = [mark for mark in marks if not _YEAR.fullmatch(mark.label)]
    if len(years) > 1 and len(years) + len(others) == len(marks) and max(years) - min(years) < MOST_COLUMNS:
        # A year with nothing keeps its place. A row that is no year would pass for the next one.
        axis = [years.get(year, Mark(None, str(year), "", 0)) for year in range(min(years), max(years) + 1)]
        note = "; ".join(f"{mark.label}: {mark.text}" for mark in others)
        return Series("columns", note and f"Not drawn. {note}", _rescaled(axis), whole=not others)
    if len(marks) <= MOST_COLUMNS and all(len(mark.label) <= 7 for mark in marks):
        return Series("columns", "", marks)
    return None


def _bars(measure: str, marks: list[Mark]) -> Series:
    if len(marks) <= MOST_BARS:
        return Series("bars", measure, marks)
    return Series("bars", f"{measure} (the first {MOST_BARS} rows)", _rescaled(marks[:MOST_BARS]), whole=False)


def _rescaled(marks: list[Mark]) -> list[Mark]:
    largest = max(mark.share for mark in marks) or 1
    return [mark._replace(share=mark.share / largest) for mark in marks]


def _subtotals(table: Table, metrics: Mapping[str, Metric]) -> Series | None:
    """A table of amounts has no one column to draw, but its subtotals compare the kinds."""
    found = []
    for first, *cells in table.rows:
        figures = [(cell, value) for cell in cells if (value := _value(cell, metrics)) is not None]
        if first.text == "Subtotal" and len(figures) == 1:
            words = [cell.text for cell in cells if cell.text and cell is not figures[0][0]]
            found.append((", ".join(word for word in words if not CITATION.search(word)), *figures[0]))
    values = [value for _, _, value in found]
    if len(values) < 2 or min(values) <= 0:
        return None
    marks = [Mark(cell.id, one_line(label), one_line(cell.text), value / max(values)) for label, cell, value in found]
    return Series("bars", "Subtotals by kind, which are not to be added together", marks, whole=False)


def _key(number: int) -> str:
    return (_key(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def _value(cell: Cell, metrics: Mapping[str, Metric]) -> float | None:
    for metric_id in cell.metrics:
        value = metrics[metric_id].value if metric_id in metrics else None
        if isinstance(value, int | float) and math.isfinite(value):
            return value
    return None
