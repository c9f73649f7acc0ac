"""The cells of a delimited file or a workbook, before any meaning is given to them."""

import csv
import io
import re
import sys
import warnings
import zipfile
from collections.abc import Callable, Iterator
from datetime import date, datetime
from itertools import islice
from typing import Any, NamedTuple

from tieout.contracts.errors import TieoutError
from tieout.ingest.encodings import decode, doubt
from tieout.ingest.files import check_expansion
from tieout.ingest.limits import MB, TABLE_BYTES
from tieout.ingest.reading import File, Rejected, Warned
from tieout.text.figures import write_money
from tieout.text.money import currency_in

HEADINGS_WITHIN = 60
"""How many rows may stand above the headings."""

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_LINE = re.compile(r"[^\r\n]*(?:\r+\n|\r|\n)|[^\r\n]+")
_UNCALCULATED = re.compile(rb"(?:</f>|<f\b[^>]*/>)(?:<v\s*/>|<v></v>)?</c>")
_EMPTY_TEXT = re.compile(rb'<c\b[^>]*t="str"[^>]*>.*?</c>', re.DOTALL)
_LOADED_WHOLE = 30 * MB
"""Only a workbook that is loaded whole shows its merged cells and links."""


class Row(NamedTuple):
    number: int
    cells: list[Any]
    fault: str | None = None


class Grid(NamedTuple):
    where: str
    unit: str
    """What its rows are called: "line" or "row"."""
    form: str
    rows: list[Row]
    delimiter: str | None = None


def read_grids(
    file: File, encoding: str | None, score: Callable[[list[Any]], int]
) -> Iterator[Grid | Warned | Rejected]:
    """By what the file holds, whatever its suffix. `score` says how like headings a row is."""
    data = file.read()
    if data.startswith(b"PK\x03\x04"):
        yield from _workbook(file, data)
        return
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TieoutError("it is an old .xls workbook, or one locked with a password. Save it as .xlsx or CSV")
    if data.startswith(b"%PDF"):
        raise TieoutError("it is a PDF, not the table that its name says")
    text, used = decode(data, encoding)
    if not text.strip():
        raise TieoutError("it is empty")
    if re.match(r"(?i)\s*<(!doctype|html|\?xml|table)", text):
        raise TieoutError("it is a web page or XML, not the table that its name says")
    text = text.rstrip("\x1a\0")
    if file.suffix in (".xlsx", ".xlsm"):
        raise TieoutError("it is neither a workbook nor text. It may be damaged")
    if not encoding and (reason := doubt(text, used)):
        yield Warned(file.name, reason)
    delimiter = best_delimiter(text, score)
    yield Grid(file.name, "line", f"{used}, {_DELIMITERS[delimiter]}", list(delimited(text, delimiter)), delimiter)


def best_delimiter(text: str, score: Callable[[list[Any]], int]) -> str:
    def merit(delimiter: str) -> tuple[int, int]:
        rows = [row.cells for row in islice(delimited(text[:MB], delimiter), HEADINGS_WITHIN)]
        widths = [len(cells) for cells in rows if len(cells) > 1]
        return max(map(score, rows), default=0), max(map(widths.count, widths), default=0)

    return max(_DELIMITERS, key=merit)


def delimited(text: str, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(min(sys.maxsize, TABLE_BYTES))
    lines = _LINE.findall(text)
    at = 0
    while at < len(lines):
        start = at
        rest = (lines[number] for number in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=True)
        try:
            for cells in reader:
                yield Row(at + 1, cells)
                at = start + reader.line_num
        except csv.Error:
            cells, used = _loosely("".join(lines[at : at + 1000]), delimiter)
            fault = None if used else "a quotation mark opens a cell and is not closed where the cell ends"
            yield Row(at + 1, cells, fault)
            at += used or 1


def _loosely(text: str, delimiter: str) -> tuple[list[str], int]:
    """A row that bends the rules in a way that leaves no doubt, and the lines that it takes: none if there is doubt."""
    mark = re.escape(delimiter)
    cell = re.compile(
        rf' *(?:"(?P<quoted>(?:[^"]++|"")*+)" *'
        rf'|"(?P<undoubled>(?:[^"\r\n]*+"[^"\r\n{mark}]*+")++[^"\r\n]*+)"'
        rf'|(?P<bare>(?:"[^"\r\n{mark}]*"|(?!"))[^\r\n{mark}]*+))(?P<end>{mark}|[\r\n]|$)'
    )
    cells, at = [], 0
    while match := cell.match(text, at):
        cells.append(
            match["quoted"].replace('""', '"') if match["quoted"] else match["undoubled"] or match["bare"] or ""
        )
        at = match.end()
        if match["end"] != delimiter:
            return cells, len(_LINE.findall(text[:at]))
    return [], 0


def _workbook(file: File, data: bytes) -> Iterator[Grid | Warned]:
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile:
        raise TieoutError("the workbook is damaged or cut short") from None
    size = check_expansion(archive, len(data), TABLE_BYTES)
    if not any(name.endswith("workbook.xml") for name in archive.namelist()):
        raise TieoutError("it is not an Excel .xlsx workbook. Save it as .xlsx or CSV")
    try:
        sheets = [archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/sheet")]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of styles and extensions, which are not read
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            needed = size <= _LOADED_WHOLE and any(b"mergeCell" in xml or b"hyperlink" in xml for xml in sheets)
            whole = load_workbook(io.BytesIO(data), data_only=True, keep_links=False) if needed else None
            grids = [
                Grid(
                    f"{file.name}, sheet {sheet.title}", "row", "workbook", _sheet(sheet, whole and whole[sheet.title])
                )
                for sheet in book.worksheets
                if sheet.sheet_state == "visible"
            ]
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise TieoutError(f"the workbook is damaged ({error})") from None
    yield from _unread(file, book, sheets)
    yield from grids


def _unread(file: File, book: Any, sheets: list[bytes]) -> Iterator[Warned]:
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible" and (sheet.max_row or 2) > 1:
            yield Warned(f"{file.name}, sheet {sheet.title}", "it is hidden, so it was not read")
    if any(b"<f" in xml and _UNCALCULATED.search(_EMPTY_TEXT.sub(b"", xml)) for xml in sheets):
        yield Warned(file.name, "some formulas have no saved result, and read as empty. Open it in Excel and save it")


def _sheet(streamed: Any, whole: Any) -> list[Row]:
    """Streamed, because in a loaded sheet one stray cell in a far corner makes iter_rows create billions."""
    streamed.reset_dimensions()  # which some programs write wrongly
    rows: dict[int, dict[int, Any]] = {}
    for cell in (cell for row in streamed.iter_rows() for cell in row if cell.value is not None):
        link = whole.cell(cell.row, cell.column).hyperlink if whole else None
        rows.setdefault(cell.row, {})[cell.column] = _value(cell, link and link.target)
    for merged in whole.merged_cells.ranges if whole else ():
        if (value := rows.get(merged.min_row, {}).get(merged.min_col)) is not None:
            for number in rows.keys() & range(merged.min_row + 1, merged.max_row + 1):
                rows[number][merged.min_col] = value
    return [Row(number, [row.get(at) for at in range(1, max(row) + 1)]) for number, row in sorted(rows.items())]


def _value(cell: Any, link: str | None) -> Any:
    """As the sheet shows it, where that says more than the value: a month, leading zeros, a percent, a currency."""
    value = cell.value
    if isinstance(value, str):
        text = re.sub(r"_x(00[01][0-9A-F])_", lambda code: chr(int(code[1], 16)), value)
        return Linked(text, link) if link else text
    if isinstance(value, datetime | date):
        shown = re.sub(r'\[[^]]*\]|"[^"]*"', "", cell.number_format).lower()
        return value.isoformat()[: 10 if "d" in shown or value.day != 1 else 7 if "m" in shown else 4]
    return _number(value, cell.number_format) if isinstance(value, int | float) else str(value)


def _number(value: float, form: str) -> Any:
    if form == "General" or isinstance(value, bool):
        return value
    if isinstance(value, int) and re.fullmatch("00+", form):
        return str(value).zfill(len(form))
    if "%" in form:
        # A percent sign that is quoted or escaped is only a label, and does not multiply.
        scale = 100 if "%" in re.sub(r'"[^"]*"|\\.', "", form) else 1
        return f"{value * scale:.6f}".rstrip("0").rstrip(".") + "%"
    currency = currency_in(form.replace("[$", "["))
    return Priced(value, currency) if currency and currency != "USD" else value


class Priced(float):
    """A number that its cell's format shows in another currency than US dollars."""

    currency: str

    def __new__(cls, value: float, currency: str) -> "Priced":
        priced = super().__new__(cls, value)
        priced.currency = currency
        return priced

    def __str__(self) -> str:
        return write_money(self, self.currency)


class Linked(str):
    """The text of a cell that is also a link."""

    target: str

    def __new__(cls, text: str, target: str) -> "Linked":
        linked = super().__new__(cls, text)
        linked.target = target
        return linked
