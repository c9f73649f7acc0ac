import csv
import io
import json
import threading
from pathlib import Path

import pytest
from openpyxl import load_workbook

from tests.dossiers import HOSTILE
from tests.foreign import foreign_sqlite
from tieout.contracts import layout
from tieout.contracts.errors import UsageError
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Settings
from tieout.corpus.connect.setup import set_up
from tieout.ingest.load import ingest
from tieout.web import register


def audit(number, state, year, loss, response=None):
    finding = f"The agency did not keep timesheets for personal care services, and overpaid ${loss:,}."
    title = f"{state} Medicaid Personal Care Services {number}"
    report = {"external_id": f"A-{number}", "title": title, "state": state, "published": str(year)}
    return report | {"findings": [{"text": finding}], "auditee_response": response}


@pytest.fixture
def desk(visit):
    reports = [audit(n, "Ohio", 1990 + n, 1_000 * n) for n in range(1, 31)]
    reports += [audit(31, "Virginia", 2010, 2_000_000, "The agency disagreed with our findings.")]
    reports += [audit(32, "West Virginia", 2011, 900_000) | {"title": f"=1+1 {HOSTILE[0]}"}]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, reports)), encoding="utf-8")
    ingest(["a.jsonl"], settings := Settings(db="own.duckdb"))
    return visit(settings).get("/register").settled()


def listed(desk, query=""):
    links = desk.get(f"/register?{query}").page.xpath("//td/a[@class='title']/@href")
    return [int(link.removeprefix("/corpus/").partition("#")[0]) for link in links]


def test_findings_are_filtered_sorted_and_paged(desk):
    assert listed(desk, "state=Virginia") == [31] == listed(desk, "response=disagreed")
    assert listed(desk, "least=0.9+million&sort=amount") == [32, 31]
    assert listed(desk, "since=2010&until=2011&most=$25,000&program=Medicaid&deficiency=timesheets") == [21, 20]
    assert listed(desk, "q=a-32") == [32] and HOSTILE[0] in desk.text and not desk.page.xpath("//main//script")
    assert listed(desk, "follow_up=open") == listed(desk, "state=%27+OR+1=1--") == []
    assert listed(desk, "sort=-amount") + listed(desk, "sort=-amount&page=2") == [31, 32, *range(30, 0, -1)]


@pytest.mark.parametrize("query", ["since=recent", "least=lots", "least=5+or+so", "sort=words"])
def test_a_bad_filter_is_named_and_lists_nothing(desk, query):
    assert listed(desk, query) == [] and desk.status == 400
    assert query.partition("=")[2].replace("+", " ") in desk.page.xpath("string(//*[@role='alert'])")


def test_a_download_holds_the_whole_selection_as_text(desk):
    rows = list(
        csv.DictReader(io.StringIO(desk.client.get("/register/download/csv?state=Ohio").data.decode("utf-8-sig")))
    )
    assert [(row["states"], float(row["amount"])) for row in rows] == [("Ohio", 1_000 * n) for n in range(30, 0, -1)]
    sheet = load_workbook(io.BytesIO(desk.client.get("/register/download/xlsx?q=a-32").data))["Findings"]
    assert sheet.max_row == 2 and "f" not in {cell.data_type for cell in sheet[2]}


@pytest.mark.parametrize("question", ["Which had the largest amount?", "What have audits found about timesheets?"])
def test_a_question_keeps_to_the_selection(desk, question):
    desk.post("/register?least=10,000&most=20,000", {"question": question}).settled()
    assert desk.folder.read(layout.SCOPE, Scope).report_ids == set(range(10, 21))
    assert "at least $10,000; at most $20,000" in desk.text


def correct(desk, address, changes):
    [form] = desk.get(address).page.xpath("//main//form")
    data = {}
    for name, value in form.form_values():
        data.setdefault(name, []).append(value)
    return data | {"reviewer": "R. Viewer", "why": "See the letter."} | changes


def test_a_correction_shows_in_the_register_and_an_old_form_undoes_nothing(desk):
    stale = correct(desk, "/corpus/5/reading", {"period_start": "2004-07"})
    desk.post("/corpus/5/reading", correct(desk, "/corpus/5/reading", {"report.response": "disagreed"}))
    desk.post("/corpus/5/reading", stale | {"report.period_start": "2004-07"})
    assert "R. Viewer" in desk.text and "2004-07" in desk.text
    assert listed(desk.get("/register").settled(), "response=disagreed") == [31, 5]
    desk.post("/corpus/31/hide")
    assert listed(desk.get("/register").settled(), "response=disagreed") == [5]


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({}, "Nothing was changed"),
        ({"statement.element": "cause", "why": " "}, "who made it and why"),
        ({"statement.element": "cause", "sample.size": "10", "sample.failed": "11"}, "no more than that"),
        ({"statement.deficiencies": "unheard_of"}, "has no choice"),
        ({"statement.element": "cause", "about": "other words"}, "read again"),
    ],
)
def test_a_bad_correction_is_refused_whole(desk, changes, said):
    desk.post("/corpus/5/reading/0", correct(desk, "/corpus/5/reading/0", changes))
    assert desk.status == 400 and said in desk.text
    assert "Corrections to this report" not in desk.get("/corpus/5").text


def test_an_unread_corpus_shows_progress_and_a_failure_waits_to_be_tried_again(visitor, monkeypatch):
    go_on, make_listing = threading.Event(), register.make_listing

    def fail(store):
        go_on.wait(60)
        raise UsageError("The disk is full.")

    monkeypatch.setattr(register, "_PATIENCE", 0)
    monkeypatch.setattr(register, "make_listing", fail)
    assert visitor.get("/register").page.xpath("//*[@data-live]/progress")
    go_on.set()
    assert "The disk is full" in visitor.settled().text
    monkeypatch.setattr(register, "make_listing", make_listing)
    assert "The disk is full" in visitor.get("/register").text
    assert "findings in" in visitor.post("/register/read").settled().text


def test_a_connected_database_is_listed_searched_and_corrected_and_is_not_written_to(desk, visit):
    db = foreign_sqlite(Path("own.duckdb"), Path("office.db").resolve(), whole=True)
    set_up(db, Settings())
    before, office = Path(db).read_bytes(), visit(Settings(db=db))
    assert office.get("/").page.xpath("//form[@class='offers']/button")
    assert "timesheets" in office.get("/corpus?q=timesheet").page.xpath("//p[@class='teaser']/mark/text()")
    office.post("/corpus/5/reading", correct(office, "/corpus/5/reading", {"report.response": "agreed"}))
    assert "R. Viewer" in office.get("/corpus/5").text
    assert listed(office.get("/register").settled(), "response=agreed") == [5]
    assert Path(db).read_bytes() == before
