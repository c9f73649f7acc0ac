"""The register as an Excel workbook or as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence

from tieout.contracts.base import Value
from tieout.render.evidence_csv import inert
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
    """With a byte-order mark, without which Excel misreads curly quotes."""
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(rows[0] if rows else columns)
    writer.writerows(map(inert, row.values()) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _heading(name: str) -> str:
    return _HEADINGS.get(name) or sentence_case(name.replace("_", " "))
