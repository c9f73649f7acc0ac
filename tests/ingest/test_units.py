"""A table's figures keep their currency, and their percent sign."""

import openpyxl
import pytest

from tests.ingest.corpora import SETTINGS, exported, load, load_file, report, rows
from tieout.ingest.load import ingest

AMOUNTS = "SELECT amount, currency FROM findings ORDER BY id"


@pytest.mark.parametrize(
    ("heading", "cells", "expected"),
    [
        ("Amount", ("£4.7m", "€500", "$3"), [(4_700_000, "GBP"), (500, "EUR"), (3, None)]),
        ("Amount", ("GBP 700", "800"), [(700, "GBP"), (800, "GBP")]),
        ("Amount (£000)", ("47",), [(47_000, "GBP")]),
        ("Amount €m", ("2",), [(2_000_000, "EUR")]),
        ("amount_eur", ("2",), [(2, "EUR")]),
        ("Amount (CAD)", ("$2",), [(2, "CAD")]),
        ("Currency,Amount", ("chf,5", "USD,6", "€,7"), [(5, "CHF"), (6, None), (7, "EUR")]),
    ],
)
def test_an_amount_keeps_its_currency(heading, cells, expected):
    lines = "".join(f"A-1,Roads,Finding {n},{cell}\n" for n, cell in enumerate(cells))
    load_file("a.csv", f"Report No,Title,Finding,{heading}\n{lines}")
    assert rows(AMOUNTS) == expected


def test_so_does_one_in_json_lines():
    load(report(1, findings=[{"text": "a", "amount": "£1,200"}, {"text": "b", "amount": 5, "currency": "eur"}]))
    assert rows(AMOUNTS) == [(1200, "GBP"), (5, "EUR")]


def test_a_workbook_is_read_as_its_formats_show_it():
    book = openpyxl.Workbook()
    book.active.append(["Report No", "Title", "Finding", "Amount", "Error rate", "Labeled", "Dollars paid"])
    book.active.append(["A-1", "Roads", "Overpaid.", 1.234, 0.075, 7.5, 9])
    for cell, form in (("D2", "[$£-809]#,##0.000"), ("E2", "0.0%"), ("F2", '0.0"%"'), ("G2", "[$$-409]#,##0")):
        book.active[cell].number_format = form
    book.save("a.xlsx")
    ingest(["a.xlsx"], SETTINGS)
    assert rows(AMOUNTS) == [(1.234, "GBP")]
    assert [exported()[0][name] for name in ("Error rate", "Labeled", "Dollars paid")] == ["7.5%", "7.5%", "9"]
