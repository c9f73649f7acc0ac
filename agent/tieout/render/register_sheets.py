"""The register as an Excel workbook or as CSV."""

from collections.abc import Mapping, Sequence

from tieout.contracts.base import Value
from tieout.render.csv_text import csv_text
from tieout.render.text import sentence_case

Rows = Sequence[Mapping[str, Value]]

_WIDE = {"title": 50, "subject": 44, "condition": 70, "auditor": 30, "auditee": 30, "deficiencies": 34, "why": 50}
_HEADINGS = {"report_id": "Report", "external_id": "Report number"}


def to_workbook(sheets: Mapping[str, Rows]) -> bytes:
    from tieout.render.sheets import add_sheet, new_book, saved

    book = new_book("Register")
    for title, rows in sheets.items():
        columns = {_heading(name): _WIDE.get(name, 16) for name in (rows[0] if rows else ["report_id"])}
        add_sheet(book, title, columns, (list(row.values()) for row in rows))
    return saved(book)


def to_csv(rows: Rows, columns: Sequence[str] = ("report_id",)) -> bytes:
    return csv_text(rows[0] if rows else columns, (row.values() for row in rows)).encode("utf-8")


def _heading(name: str) -> str:
    return _HEADINGS.get(name) or sentence_case(name)
