"""Excel sheets in which text stays text."""

import io
import math
import re
from collections.abc import Iterable, Sequence

from openpyxl import Workbook
from openpyxl.cell.cell import Cell
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter

from tieout.contracts.base import Value
from tieout.render.text import printable, reads_as_formula

Row = Sequence[Value]

_STYLES = {"Dollars": "Tieout dollars", "Amount": "Tieout amount", "Refund sought": "Tieout amount"}
_LONGEST_CELL = 32_767
_CUT = " […] (cut at Excel's limit; the run folder has the rest)"
_CHARACTER_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def new_book(title: str) -> Workbook:
    book = Workbook()
    book.remove(book.worksheets[0])
    book.properties.creator = "Tieout"
    book.properties.title = printable(title)[:255]
    _add_styles(book)
    return book


def saved(book: Workbook) -> bytes:
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _add_styles(book: Workbook) -> None:
    top = Alignment(vertical="top", wrap_text=True)
    left = Alignment(vertical="top", horizontal="left")
    rule = Border(bottom=Side("thin", color="D8DDE3"))
    font, white = Font(name="Calibri", size=10), Font(name="Calibri", size=10, bold=True, color="FFFFFF")
    for style in (
        NamedStyle("Tieout head", white, PatternFill("solid", fgColor="17375E"), alignment=top),
        NamedStyle("Tieout text", font, border=rule, alignment=top),
        NamedStyle("Tieout number", font, border=rule, alignment=left),
        NamedStyle("Tieout amount", font, border=rule, alignment=top, number_format="#,##0"),
        NamedStyle("Tieout dollars", font, border=rule, alignment=top, number_format='"$"#,##0'),
    ):
        book.add_named_style(style)


def add_sheet(book: Workbook, title: str, columns: dict[str, int], rows: Iterable[Row]) -> None:
    sheet = book.create_sheet(title)
    for number, (name, width) in enumerate(columns.items(), 1):
        sheet.cell(1, number, name).style = "Tieout head"
        sheet.column_dimensions[get_column_letter(number)].width = width
    for line, row in enumerate(rows, 2):
        for number, (name, value) in enumerate(zip(columns, row, strict=True), 1):
            _fill(sheet.cell(line, number), value, name)
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = sheet.dimensions
    sheet.print_title_rows = "1:1"
    sheet.page_setup.orientation = "landscape"
    sheet.page_setup.fitToHeight = 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True


def _fill(cell: Cell, value: Value, column: str) -> None:
    if isinstance(value, bool):
        value = "Yes" if value else "No"
    if isinstance(value, int | float) and math.isfinite(value):
        cell.style = _STYLES.get(column, "Tieout number")
        cell.value = value
        return
    cell.style = "Tieout text"
    if value is None:
        return
    # Excel would turn "_x0007_" into the control character that it names.
    text = _CHARACTER_ESCAPE.sub("_x005F_", printable(str(value)))
    if len(text.encode("utf-16-le")) > 2 * _LONGEST_CELL:
        text = text.encode("utf-16-le")[: 2 * (_LONGEST_CELL - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    cell.value = text
    cell.data_type = "s"  # openpyxl takes "=…" for a formula and "#N/A" for an error
    if reads_as_formula(text):
        cell.quotePrefix = True  # so that it stays text when someone edits the cell
