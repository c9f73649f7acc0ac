"""Rows as CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from typing import Any

from tieout.render.text import printable, reads_as_formula


def csv_text(headings: Iterable[str], rows: Iterable[Iterable[object]], **dialect: Any) -> str:
    """With a byte-order mark, without which Excel misreads curly quotes. `dialect` is for `csv.writer`."""
    text = io.StringIO(newline="")
    writer = csv.writer(text, **dialect)
    writer.writerow(headings)
    writer.writerows(map(_inert, row) for row in rows)
    return "\ufeff" + text.getvalue()


def _inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if reads_as_formula(text) else text
