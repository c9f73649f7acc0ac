import csv
import io
import json
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from tests.ingest.corpora import SETTINGS, counts, exported, load, load_file, report, rows, said
from tests.support import cli
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.ingest.load import ingest

HEADINGS = ["Report No.", "Title", "State", "Date Issued", "Finding", "Amount ($)", "Recommendation", "Status"]
ROWS = [
    ["A-1", "Café grants", "New York", "2021-03-04", "Paid twice, “in error”.", "1234.5", "Recover it.", "Open"],
    ["A-1", "Café grants", "New York", "2021-03-04", "No logs.", "-500", "Keep logs.", "Closed"],
    ["A-2", "Ferries", "Texas", "2022-11-23", "Fares lapsed.", "1200000", "", ""],
]
EXPECTED = [
    {
        **{"external_id": "A-1", "title": "Café grants", "state": "New York", "published": "2021-03-04"},
        "findings": [
            {"text": "Paid twice, “in error”.", "amount": 1234.5, "ref": "1"},
            {"text": "No logs.", "amount": -500, "ref": "2"},
        ],
        "recommendations": [
            {"text": "Recover it.", "status": "Open", "finding_ref": "1"},
            {"text": "Keep logs.", "status": "Closed", "finding_ref": "2"},
        ],
    },
    {
        **{"external_id": "A-2", "title": "Ferries", "state": "Texas", "published": "2022-11-23"},
        "findings": [{"text": "Fares lapsed.", "amount": 1_200_000}],
    },
]


def text_of(table, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(table)
    return out.getvalue()


def retyped(column, *values):
    return [HEADINGS, *([*row[:column], value, *row[column + 1 :]] for row, value in zip(ROWS, values, strict=True))]


def workbook(change=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, table in sheets.items():
        sheet = book.create_sheet(name)
        for row in table:
            sheet.append(row)
    if change:
        change(book)
    book.save(out := io.BytesIO())
    return out.getvalue()


CLEAN = text_of([HEADINGS, *ROWS])
SAVED = {
    "clean.csv": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "windows.csv": CLEAN.encode("cp1252"),
    "mac.csv": CLEAN.replace("\r\n", "\r"),
    "unicode.txt": text_of([HEADINGS, *ROWS], "\t").encode("utf-16"),
    "titled.csv": text_of([["Audit findings"], ["Date:", "today"], [], HEADINGS, ROWS[0], [""] * 8, *ROWS[1:]]),
    "totalled.csv": text_of(
        [HEADINGS, ROWS[0], HEADINGS, *ROWS[1:], ["Total", "", "", "", "", "1200734.5"], ["Source: us"]]
    ),
    "semicolons.csv": "sep=;\n" + text_of(retyped(5, "1.234,50", "-500", "1.200.000"), ";"),
    "accounting.csv": text_of(retyped(5, " $1,234.50 ", "(500)", "1.2M")),
    "units.csv": text_of([HEADINGS, [""] * 5 + ["$ thousands"], *retyped(5, "1.2345", "-0.5", "1200")[1:]]),
    "us-dates.csv": text_of(retyped(3, "3/4/2021", "3/4/21", "11/23/2022")),
    "day-first.csv": text_of(retyped(3, "04/03/2021", "4 March 2021", "23/11/2022")),
    "states.csv": text_of(retyped(2, "NY", "N.Y.", "texas")),
    "indexed.csv": text_of([["", *HEADINGS], *([n, *row] for n, row in enumerate(ROWS))]),
    "continued.csv": text_of([HEADINGS, ROWS[0], ["", "", "", "", *ROWS[1][4:]], ROWS[2]]),
    "objects.json": json.dumps([dict(zip(HEADINGS, row, strict=True)) for row in ROWS]),
    "lines.jsonl": "\n".join(json.dumps(dict(zip(HEADINGS, row, strict=True))) for row in ROWS),
    "book.xlsx": workbook(
        Notes=[["Kept by the audit office"]],
        Audits=[
            ["Findings"],
            [],
            HEADINGS,
            *([*r[:3], date.fromisoformat(r[3]), r[4], float(r[5]), *r[6:]] for r in ROWS),
        ],
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_people_save_it_gives_the_same_corpus_as_a_clean_one(name):
    assert counts(load_file(name, SAVED[name])) == (2, 0, 0, 0)
    assert exported() == EXPECTED
    assert counts(ingest([name], SETTINGS)) == (0, 0, 2, 0)


def test_ambiguous_dates_and_amounts_stop_the_file_and_name_the_option():
    dates = text_of(retyped(3, "03/04/2021", "03/04/2021", "05/06/2022"))
    assert "at line 2, the date 03/04/2021" in said(load_file("a.csv", dates).refusals)
    amounts = text_of(retyped(5, "1.234", "500", "2.000"), ";")
    assert "--decimal comma" in said(load_file("b.csv", amounts).refusals)
    assert not Path(SETTINGS.db).exists()
    assert cli("ingest", "a.csv", "--dates", "dmy", "--db", SETTINGS.db).returncode == 0
    assert rows("SELECT published FROM reports ORDER BY id") == [("2021-04-03",), ("2022-06-05",)]
    load_file("b.csv", amounts, decimal="comma")
    assert rows("SELECT amount FROM findings ORDER BY 1") == [(500,), (1234,), (2000,)]


def test_map_settles_columns_that_have_no_usual_name():
    table = "Nummer,Bezeichnung,Art,Mangel\n7,Häfen,audit,Keine Akten\n"
    assert '--map "COLUMN=title"' in said(load_file("a.csv", table).refusals)
    done = cli(
        "ingest",
        "a.csv",
        "--map",
        "Nummer=external_id",
        "--map",
        "title=Bezeichnung",
        "--map",
        "Mangel=finding",
        "--dry-run",
    )
    assert "Mangel      -> findings" in done.stdout
    assert "7: Häfen" in done.stdout
    assert not list(Path().glob("tieout.*"))
    with pytest.raises(UsageError, match="no table has a column called Titel"):
        load_file("a.csv", table, columns={"Titel": "title"})
    with pytest.raises(UsageError, match="Did you mean title"):
        load_file("a.csv", table, columns={"Bezeichnung": "titel"})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('A-2,"Ferries,Fares lapsed', "quotation mark"),
        ("A-2,Ferries, boats,Fares lapsed", "it has 4 cells"),
        ("A-1,Other matters,Fares", "different title"),
    ],
)
def test_a_broken_row_is_named_and_the_rows_after_it_load(line, cause):
    result = load_file("a.csv", f'Report No,Title,Finding\nA-1,Grants,Late\n{line}\nA-3,"Roads, east",Cracked\n')
    assert [(refusal.where, cause in refusal.reason) for refusal in result.refusals] == [("a.csv, line 3", True)]
    assert rows("SELECT title FROM reports ORDER BY id") == [("Grants",), ("Roads, east",)]


def test_a_cell_that_is_no_amount_is_kept_and_warned_of():
    assert "“TBD”" in said(load_file("a.csv", "Report No,Title,Finding,Amount\nA-1,Grants,Late,TBD\n").warnings)
    assert "TBD" in json.dumps(exported())


def test_other_columns_are_metadata_of_the_report_or_of_the_row():
    load_file("a.csv", "Title,Region,Finding,Risk\nGrants,East,Late,High\nGrants,East,Lost,Low\n")
    (loaded,) = exported()
    assert (loaded["Region"], loaded["findings"]) == (
        "East",
        [{"text": "Late", "Risk": "High"}, {"text": "Lost", "Risk": "Low"}],
    )


def test_an_id_that_numbers_the_rows_does_not_split_a_report():
    load_file("a.csv", "ID,Title,Finding\n1,Grants,Late\n2,Grants,Lost\n3,Roads,Cracked\n")
    assert rows("SELECT report_id, text FROM findings ORDER BY id") == [(1, "Late"), (1, "Lost"), (2, "Cracked")]


def test_a_description_beside_a_findings_title_is_the_finding():
    load_file(
        "a.csv", "Report No,Title,Finding Title,Description\nA-1,Grants,Late,It was late.\nA-1,Grants,Lost,Gone.\n"
    )
    assert rows("SELECT text FROM findings ORDER BY id") == [("It was late.",), ("Gone.",)]


def test_a_list_in_one_cell_gives_an_item_each():
    load_file("a.csv", """Title,Findings,Recommendations\nGrants,"['Late', 'Lost']","1. Hurry.\n2. Look."\n""")
    assert rows("SELECT text FROM findings ORDER BY id") == [("Late",), ("Lost",)]
    assert rows("SELECT text FROM recommendations ORDER BY id") == [("Hurry.",), ("Look.",)]


def test_findings_side_by_side_keep_their_own_amounts():
    load_file("a.csv", "Title,Finding 1,Amount 1,Finding 2,Amount 2 ($000)\nGrants,Late,5,Lost,7\n")
    assert rows("SELECT text, amount FROM findings ORDER BY id") == [("Late", 5), ("Lost", 7000)]


def test_a_databases_tables_are_joined_by_their_ids():
    book = workbook(
        recommendations=[["id", "report_id", "recommendation_text", "related_finding_id"], [1, 10, "Find it", 71]],
        findings=[["id", "report_id", "finding_text"], [70, 10, "Late"], [71, 10, "Lost"]],
        reports=[
            ["id", "report_number", "report_title", "publication_year", "publication_month"],
            [10, "A-1", "Grants", 2021, 3],
        ],
    )
    assert counts(load_file("a.xlsx", book)) == (1, 0, 0, 0)
    assert rows("SELECT external_id, published FROM reports") == [("A-1", "2021-03")]
    assert rows("SELECT f.text FROM recommendations r JOIN findings f ON f.id = r.finding_id") == [("Lost",)]


def test_merged_cells_and_formats_are_read_as_the_sheet_shows_them():
    def dress(book):
        sheet = book["Audits"]
        sheet.merge_cells("D2:D3")
        sheet["A2"].number_format, sheet["C2"].number_format = "0000", "mmm-yy"

    table = [
        ["No", "Title", "Date", "Finding", "Recommendation"],
        [7, "Grants", date(2021, 3, 1), "Late", "Hurry"],
        [None] * 4 + ["Plan"],
    ]
    load_file("a.xlsx", workbook(dress, Audits=table))
    assert rows("SELECT external_id, published FROM reports") == [("0007", "2021-03")]
    assert rows("SELECT finding_id FROM recommendations") == [(1,), (1,)]


def test_a_formula_with_no_saved_result_is_warned_of():
    book = workbook(Audits=[["Title", "Finding", "Amount"], ["Grants", "Late", "=1+1"]])
    assert "no saved result" in said(load_file("a.xlsx", book).warnings)


def test_a_table_adds_to_a_report_and_leaves_the_fields_that_it_has_no_column_for():
    load(report(1, summary="Kept."))
    load_file("steps.csv", "Report No,Recommendation\nA-1,Hurry\n")
    assert exported() == [report(1, summary="Kept.", recommendations=[{"text": "Hurry"}])]
    assert counts(ingest(["reports.jsonl", "steps.csv"], SETTINGS)) == (0, 0, 1, 0)


def test_two_sheets_that_both_count_from_one_do_not_overwrite_each_other():
    load_file("a.csv", "ID,Title\n1,Grants\n")
    assert "also numbered 1" in said(load_file("b.csv", "ID,Title\n1,Roads\n").warnings)
    assert rows("SELECT title FROM reports ORDER BY id") == [("Grants",), ("Roads",)]


def test_gaos_export_needs_no_mapping():
    load_file(
        "gao.csv",
        '"Title: Download" ,,,\n'
        ',,,\n"Publication Name","Publication  Number","Date Publication Issued",Agency,Recommendation,Status\n'
        'Ports,GAO-30-1,"Sep 8, 2021",Ports &amp; Harbors,Dredge.,Open\n'
        'Ports,GAO-30-1,"Sep 8, 2021",Navy,Survey.,Open\n',
    )
    assert rows("SELECT auditor, auditee FROM reports") == [
        ("U.S. Government Accountability Office", "Ports & Harbors; Navy")
    ]
    assert rows("SELECT text FROM recommendations") == [("Dredge.",), ("Survey.",)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "Title,Finding\n", "no rows"),
        ("a.csv", "<!DOCTYPE html><p>Sign in", "web page"),
        ("a.csv", "field,description,data_type\nreport_id,The id,TEXT\n", "dictionary"),
        ("a.csv", "A-1,Grants,audit,2020\nA-2,Roads,audit,2021\n", "looks like data"),
        ("a.xls", b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        ("a.xlsx", SAVED["book.xlsx"][:900], "cut short"),
        ("a.json", '[{"title": "Grants"', "not valid JSON"),
    ],
    ids=["empty", "headings", "page", "dictionary", "headless", "xls", "cut", "json"],
)
def test_a_file_that_is_no_table_of_reports_is_refused_with_the_cause(name, content, cause):
    assert cause in said(load_file(name, content).refusals)


def test_the_fields_own_names_serve_when_the_vocabulary_is_empty():
    Path("words").mkdir()
    for name in ("columns", "clearinghouse"):
        Path("words", f"{name}.toml").touch()
    Path("a.csv").write_text("external_id,title,findings\nA-1,Audit 1,Late\n", encoding="utf-8")
    ingest(["a.csv"], Settings(db=SETTINGS.db, vocabulary=Path("words")))
    assert exported() == [report(1, findings=[{"text": "Late"}])]
