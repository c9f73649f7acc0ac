"""A grid as a table: its headings found, and what is not data left out."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import Any, NamedTuple

from tieout.ingest.reading import File, Rejected, Warned
from tieout.ingest.records import storable
from tieout.ingest.tables.columns import Columns, has_all, key
from tieout.ingest.tables.grids import HEADINGS_WITHIN, Grid, Linked, Priced, Row

Cells = dict[str, Any]
"""By heading. An empty cell is left out."""
Rows = list[tuple[str, Cells]]
"""Each with where it is."""

_EDGES = re.compile(
    r"^[\s\ufeff\u200b-\u200f\u2060]+|(?<![\s\ufeff\u200b-\u200f\u2060])[\s\ufeff\u200b-\u200f\u2060]+$"
)
_SCALED = re.compile(r"(?i)\bin (thousands|millions|billions)\b|[$£€]\s?['’]?000s?\b")
_UNIT = re.compile(
    r"(?i)(in\s+)?([$£€]|usd|gbp|eur|dollars|pounds|euros|units?|%)?\s*(in\s+)?(['’]?000s?|thousands|millions|billions|[kmb])?"
)
_KEPT_AS_TEXT = re.compile(r'="(.*)"|\'([=+@-].*|[\d.,/-]+)', re.DOTALL)
"""How people stop a spreadsheet from reading a cell as a number or a formula."""


class Table(NamedTuple):
    file: File
    where: str
    form: str
    headings: list[str]
    rows: Rows
    delimiter: str | None = None


def clean(value: Any, columns: Columns) -> Any:
    """None for a cell with no value."""
    if isinstance(value, float) and not isinstance(value, Priced):
        return None if math.isnan(value) else int(value) if value.is_integer() and abs(value) < 1e15 else value
    if not isinstance(value, str):
        return value if value not in ([], {}) else None
    text = value.strip("\0").strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", _EDGES.sub("", text))
    if text[:1] in ("=", "'") and (match := _KEPT_AS_TEXT.fullmatch(text)):
        text = match[1] or match[2] or ""
    if not text or (len(text) < 12 and " ".join(text.lower().split()) in columns.blanks):
        return None
    text = storable(re.sub(r"\r+\n?|\x0b", "\n", text).replace("\xa0", " "))
    return Linked(text, value.target) if isinstance(value, Linked) else text


def from_objects(file: File, objects: Iterable[tuple[str, dict[str, Any]]], columns: Columns) -> Table:
    headings: dict[str, str] = {}
    rows = []
    for where, record in objects:
        for name in record:
            headings.setdefault(name, name.strip())
        cells = {headings[name]: cell for name, value in record.items() if (cell := clean(value, columns)) is not None}
        if cells:
            rows.append((where, cells))
    return Table(file, file.name, "JSON", list(dict.fromkeys(headings.values())), rows)


def from_grid(
    file: File, grid: Grid, columns: Columns, score: Callable[[list[Any]], int]
) -> Iterator[Table | Rejected | Warned]:
    rows = [row for row in grid.rows if row.fault or _filled(row.cells)]
    if not rows:
        return
    top = _headings_row([row.cells for row in rows[:HEADINGS_WITHIN]], columns, score)
    header, body = rows[top], rows[top + 1 :]
    names = _names(grid, header, body)
    keys = [key(name) for name in names if name]
    names, body = _with_units(names, body)
    headings = _distinct(names)
    yield from _above_headings(grid, rows[:top], len(keys))
    mostly_full = _is_mostly_full(body, len(names))
    kept = []
    for row in body:
        where, values = _where(grid, row), [clean(cell, columns) for cell in row.cells]
        cells = {name: value for name, value in zip(headings, values, strict=False) if value is not None}
        if row.fault:
            yield Rejected(where, row.fault)
        elif _is_filler(values, keys):
            continue
        elif any(value is not None for value in values[len(headings) :]):
            yield Rejected(
                where,
                f"it has {len(values)} cells, and the headings on {grid.unit} {header.number} have {len(headings)}. "
                f"A cell that holds {grid.delimiter!r} needs quotation marks around it",
            )
        else:
            if grid.delimiter and mostly_full and len(cells) > 1 and len(values) < len(keys):
                reason = f"it has {len(values)} cells of {len(keys)}. The last columns are taken to be empty"
                yield Warned(where, reason)
            kept.append((where, cells))
    form = f"{grid.form}, headings on {grid.unit} {header.number}"
    yield Table(file, grid.where, form, *_with_data(headings, names, kept), grid.delimiter)


def _is_mostly_full(body: list[Row], width: int) -> bool:
    """Some programs leave off every row's empty last cells, and then a short row is no sign of a fault."""
    return 2 * sum(len(row.cells) >= width for row in body) >= len(body)


def _filled(cells: list[Any]) -> list[str]:
    return [text for cell in cells if cell is not None and (text := str(cell)).strip()]


def _where(grid: Grid, row: Row) -> str:
    return f"{grid.where}, {grid.unit} {row.number}"


def _names(grid: Grid, header: Row, body: list[Row]) -> list[str]:
    """Each column's heading as written, which may be empty."""
    names = [" ".join(_EDGES.sub("", str(cell)).split()) if cell is not None else "" for cell in header.cells]
    if grid.delimiter is None:
        return names + [""] * (max((len(row.cells) for row in body), default=0) - len(names))
    # R writes row numbers without a heading.
    numbered = all(len(row.cells) == len(names) + 1 and row.cells[0] == str(n) for n, row in enumerate(body, 1))
    return ["", *names] if numbered and len(body) > 1 else names


def _above_headings(grid: Grid, rows: list[Row], width: int) -> Iterator[Warned]:
    for row in rows:
        if said := _SCALED.search(" ".join(map(str, row.cells))):
            reason = f"it says “{said[0]}”, and amounts are multiplied only if their own heading says so"
            yield Warned(_where(grid, row), reason)
    if full := [row for row in rows if row.fault is None and sum(map(bool, row.cells)) >= max(3, width)]:
        yield Warned(_where(grid, full[0]), "it stands above the headings, and is left out")


def _is_filler(values: list[Any], keys: list[str]) -> bool:
    """An empty row, the headings again, or a ruled line."""
    filled = [str(value) for value in values if value is not None]
    if not filled or (len(filled) == len(keys) and all(key(a) == b for a, b in zip(filled, keys, strict=True))):
        return True
    return len(filled) == 1 and bool(re.fullmatch(r"[-=_*+|\s]+", filled[0]))


def _headings_row(rows: list[list[Any]], columns: Columns, score: Callable[[list[Any]], int]) -> int:
    """The row with the most known names. One alone may be chance, and then the first row of full width is taken."""
    filled = [_filled(cells) for cells in rows]
    for at, cells in enumerate(filled):
        if any(has_all(cells, names) for names in columns.dictionaries):
            return at
    scores = [score(cells) for cells in rows]
    widest = max(map(len, filled))
    if max(scores) > 1 or widest == 1:
        return scores.index(max(scores))
    return next((at for at, cells in enumerate(filled) if len(cells) > 1 and len(cells) >= widest - 1), 0)


def _with_units(names: list[str], body: list[Row]) -> tuple[list[str], list[Row]]:
    """A first row that gives only the columns' units is part of the headings."""
    units = [str(cell).strip(" ()[]") if cell else "" for row in body[:1] for cell in row.cells]
    if not any(units) or not all(_UNIT.fullmatch(unit) for unit in units if unit):
        return names, body
    return [f"{name} ({unit})" if unit else name for name, unit in zip_longest(names, units, fillvalue="")], body[1:]


def _distinct(names: list[str]) -> list[str]:
    headings: list[str] = []
    for number, name in enumerate(names, 1):
        heading = name or f"column {number}"
        headings.append(f"{heading} {names[:number].count(name)}" if heading in headings else heading)
    return headings


def _with_data(headings: list[str], names: list[str], rows: Rows) -> tuple[list[str], Rows]:
    used = [heading for heading, name in zip(headings, names, strict=True) if _holds_data(heading, name, rows)]
    for _, cells in rows:
        for heading in cells.keys() - used:
            del cells[heading]
    return used, [(where, cells) for where, cells in rows if cells]


def _holds_data(heading: str, name: str, rows: Rows) -> bool:
    """A column with no name that is empty, or only counts the rows, does not."""
    if name and not name.startswith("Unnamed: "):
        return True
    values = [str(cells[heading]) for _, cells in rows if heading in cells]
    return not any(values == [str(n) for n in range(first, first + len(values))] for first in (0, 1))
