"""Word, Excel and CSV."""

import csv
import io
import re
import zipfile
from dataclasses import replace

import docx
import pytest
from lxml import etree
from openpyxl import load_workbook

from tests.dossiers import FINDINGS_SQL, HOSTILE, QUOTES, dossier
from tieout.contracts.report import Cell, Section, Table
from tieout.contracts.review import Mark, Review
from tieout.render.evidence_csv import to_csv
from tieout.render.word import to_word
from tieout.render.workbook import to_workbook

W = {"w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main"}
FORMULAS = ["=HYPERLINK(A1)", "+1+1", "@SUM(1)", "\t-2+3", "\x00=1", " =1"]


def parts(file):
    with zipfile.ZipFile(io.BytesIO(file)) as package:
        return {name: package.read(name) for name in package.namelist()}


def footnotes(file):
    notes = etree.fromstring(parts(file)["word/footnotes.xml"]).xpath("w:footnote[not(@w:type)]", namespaces=W)
    return {note.get(f"{{{W['w']}}}id"): "".join(note.xpath(".//w:t/text()", namespaces=W)).strip() for note in notes}


def sheets(file):
    book = load_workbook(io.BytesIO(file))
    rows = {sheet.title: list(sheet.values) for sheet in book}
    return {title: [dict(zip(head, row, strict=True)) for row in body] for title, (head, *body) in rows.items()}


def review(note="Wrong year"):
    return Review(marks=[Mark(claim_id="c2", text="One paid", decision="challenged", note=note, time="2024-03-06")])


def test_word_has_real_headings_lists_and_tables():
    document = docx.Document(io.BytesIO(to_word(dossier())))
    styles = {paragraph.text.split("\u2002")[-1]: paragraph.style.name for paragraph in document.paragraphs}
    assert styles["Transport audits"] == "Title"
    assert styles["Key findings"] == styles["Sources"] == "Heading 1"
    assert styles["Trips were not logged"] == "Heading 2"
    assert styles[f"Birch: “{QUOTES[7]}” [Report 7]"] == "List Bullet"
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["Year", "Reports"],
        ["2019", "1"],
        ["2021", "4"],
    ]
    assert document.tables[3].rows[2].cells[0].text == f"“{QUOTES[3]}” (p. 4)"


def test_each_footnote_holds_a_quotation_and_its_page_and_a_repeat_points_back():
    file = to_word(dossier())
    notes, body = footnotes(file), etree.fromstring(parts(file)["word/document.xml"])
    assert list(notes.values()) == [
        "Computed by query q002.",
        f"Report 3 (TA-3): “{QUOTES[3]}” (p. 4)",
        f"Report 3 (TA-3): “{QUOTES[3]}” (p. 4)",
        f"Report 7 (TA-7): “{QUOTES[7]}”",
    ]
    assert body.xpath("//w:footnoteReference/@w:id", namespaces=W) == list(notes)
    assert body.xpath("//w:fldSimple//w:t/text()", namespaces=W) == ["3", "4"]
    targets = [field.split()[1] for field in body.xpath("//w:fldSimple/@w:instr", namespaces=W)]
    assert {*targets, *body.xpath("//@w:anchor", namespaces=W)} <= set(body.xpath("//@w:name", namespaces=W))
    assert b"footnotes+xml" in parts(file)["[Content_Types].xml"]


def test_a_table_too_wide_for_the_page_keeps_every_value():
    row = [Cell(text="Logs"), *(Cell(text=str(n) if n % 6 == 0 else "") for n in range(12))]
    wide = Table(id="t", title="Wide", columns=["Theme", *"ABCDEFGHIJKL"], rows=[row])
    file = to_word(dossier(tables=[wide], sections=[Section(id="s", title="S", part="findings", tables=["t"])]))
    assert [cell.text for cell in docx.Document(io.BytesIO(file)).tables[0].rows[1].cells] == ["Logs", "A: 0; G: 6"]


def test_hostile_text_leaves_word_whole_and_adds_no_link():
    file = to_word(dossier(" ".join(HOSTILE), url="javascript:alert(1)"))
    assert docx.Document(io.BytesIO(file)).paragraphs[0].text.startswith(HOSTILE[0])
    assert HOSTILE[1] in footnotes(file)["2"]
    assert b"External" not in parts(file)["word/_rels/document.xml.rels"]


def test_the_workbook_has_a_row_for_each_claim_and_source():
    book = sheets(to_workbook(dossier(), review()))
    assert list(book) == ["Tie-out", "Counts", "Scope", "Amounts", "Queries", "Review", "About"]
    rows = {(row["Claim"], row["Source id"]): row for row in book["Tie-out"]}
    assert set(rows) == {(c.id, source) for c in dossier().report.statements() for source in c.evidence + c.metrics}
    wanted = ("Quotation or metric", "Report", "Report number", "Page", "Query", "Standing", "Review")
    assert [rows["c2", "e3"][name] for name in wanted] == [QUOTES[3], 3, "TA-3", 4, "q001", "Tied", "challenged"]
    assert rows["years.1.1", "m2"]["Value"] == 4
    assert [(row["Metric"], row["Quotation"]) for row in book["Counts"]] == [("m1", QUOTES[3])]
    assert [row["Decision"] for row in book["Scope"]] == ["Studied", "Studied", "Near miss"]
    assert [(row["Dollars"], row["Kind"]) for row in book["Amounts"]] == [(41200, "Confirmed")]
    assert book["Queries"][0]["SQL as written"] == FINDINGS_SQL
    assert [(row["Section"], row["Note"]) for row in book["Review"]] == [("Summary", "Wrong year")]


@pytest.mark.parametrize("taint", [*FORMULAS, "#N/A", HOSTILE[-1]])
def test_no_cell_of_the_workbook_is_a_formula_or_an_error(taint):
    file = to_workbook(dossier(taint), review(taint))
    cells = [cell for sheet in load_workbook(io.BytesIO(file)) for row in sheet for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert all(cell.quotePrefix for cell in cells if str(cell.value).lstrip()[0] in "=+-@")
    assert not any(b"<f>" in part for part in parts(file).values())


def test_text_that_excel_would_decode_or_refuse_is_kept_as_text():
    whole = dossier("_x0007_")
    long = whole.queries["q001"].model_copy(update={"executed_sql": "😀" * 20_000})
    file = to_workbook(replace(whole, queries={"q001": long}), Review())
    assert not any(
        re.search(b"(?<!_x005F)_x0007_", part) for name, part in parts(file).items() if name.startswith("xl/")
    )
    cut = sheets(file)["Queries"][0]["SQL as run"]
    assert len(cut.encode("utf-16-le")) // 2 <= 32_767
    assert "cut at Excel's limit" in cut


def test_the_csv_has_each_piece_of_evidence_and_what_cites_it():
    rows = list(csv.DictReader(io.StringIO(to_csv(dossier()).decode("utf-8-sig"))))
    assert [(row["id"], row["external_id"], row["page"], row["quote"]) for row in rows] == [
        ("e3", "TA-3", "4", QUOTES[3]),
        ("e7", "TA-7", "", QUOTES[7]),
    ]
    assert rows[1]["cited_by"] == "s3 c4 c5"
    assert rows[0]["cited_by"].startswith("c1 c2")


@pytest.mark.parametrize("taint", FORMULAS)
def test_no_field_of_the_csv_is_a_formula(taint):
    rows = list(csv.reader(io.StringIO(to_csv(dossier(taint)).decode("utf-8-sig"))))
    assert rows[1][3] == f"'{taint.replace(chr(0), '')} Trips in Alder"
    assert not any(field.lstrip().startswith(tuple("=+-@")) for row in rows for field in row)
