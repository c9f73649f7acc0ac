import csv
import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from tests.pdfs import flow, pdf, scan
from tests.support import cli
from tests.web.desk import FAULT, FERRIES, ferry_pdf
from tieout.contracts.settings import Settings
from tieout.ingest.attach import Attached, attach
from tieout.ingest.documents.pictures import pages_of
from tieout.ingest.documents.quotations import Piece, find_quotation, letters
from tieout.ingest.load import ingest
from tieout.ingest.originals import KeptFile
from tieout.web.originals import sighting

SAID = "The agency paid 42 providers twice for the same visits, at a cost of $1,250,000."
JSON = {"Accept": "application/json"}


def found(quotation, *pages, cited=1, before=""):
    return find_quotation(quotation, lambda page: letters(pages[page - 1]), len(pages), cited, before)


def test_a_quotation_is_found_past_hyphens_ligatures_and_footnote_marks():
    page = "Intro. The agency paid 42 pro-\nviders twice17 for the same visits, at a cost of $1,250,000. More."
    assert found(SAID, page) == [Piece(1, 5, 34), Piece(1, 36, 68)]
    assert found("Its final files", "Its ﬁnal ﬁles") == [Piece(1, 0, 13)]


def test_a_quotation_runs_on_over_footnotes_and_a_running_head():
    first, second = "The agency paid 42 providers twice for the 3 See the manual. Page 1", "Ferries 2021 " + SAID[43:]
    assert [piece.page for piece in found(SAID, first, second)] == [1, 2]


def test_the_cited_page_wins_then_the_words_before_and_a_finding_may_go_on_later():
    assert found(SAID, SAID, SAID, cited=2)[0].page == 2
    assert found(SAID, f"In Ohio. {SAID} In Utah. {SAID}", before="In Utah. ")[0].start > 60
    assert found(SAID, SAID, "Nothing.", "Nothing.", SAID, cited=2)[0].page == 4


@pytest.mark.parametrize("page", [SAID.replace("42", "57"), SAID[:50], "The agency paid 42 providers in time.", ""])
def test_other_words_or_another_figure_are_not_marked(page):
    assert found(SAID, page) == []


def yellow(picture):
    """The edges of what is marked, in points."""
    red, _, blue = Image.open(io.BytesIO(picture.png)).split()
    marked = Image.composite(blue.point(lambda value: 255 * (value < 150)), red.point(lambda _: 0), red)
    return [round(edge * 792 / picture.height) for edge in marked.point(lambda value: 255 * (value > 250)).getbbox()]


def test_the_mark_is_drawn_where_the_words_stand_even_on_a_turned_page():
    upright = pdf(flow("An opening paragraph.", SAID, top=500))
    with pages_of(upright) as pages:
        left, top, _, bottom = yellow(pages.picture(1, pages.locate(SAID, 1)[1]))
    assert 68 <= left <= 73 and 300 <= top <= 310 and 317 <= bottom <= 324  # its baseline is at 792 - 475
    with pages_of(upright.replace(b"/MediaBox[0 0 612 792]", b"/Rotate 180           ")) as pages:
        [box] = pages.locate(SAID, 1)[1]
    assert box.right == pytest.approx(1 - 72 / 612, abs=0.01) and box.top == pytest.approx(473 / 792, abs=0.01)


@pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not on PATH")
def test_a_quotation_is_marked_on_a_scan():
    with pages_of(pdf(scan(flow("An opening paragraph.", SAID, top=500)))) as pages:
        [box] = pages.locate(SAID, 1)[1]
    assert box.left == pytest.approx(72 / 612, abs=0.01) and box.bottom == pytest.approx(319 / 792, abs=0.01)


def test_each_document_is_kept_once_unless_the_user_opts_out():
    Path("in").mkdir()
    for name in ("in/a.pdf", "in/copy.pdf"):
        Path(name).write_bytes(ferry_pdf())
    assert cli("ingest", "in", "--no-originals").returncode == 0
    ingest(["in"], Settings(), dry_run=lambda item: None)
    assert not Path("tieout.duckdb.originals").exists()
    assert ingest(["."], Settings()).unchanged == 1
    assert [path.read_bytes() for path in Path("tieout.duckdb.originals").iterdir()] == [ferry_pdf()]
    again = ingest(["."], Settings())
    assert not [one for one in (*again.warnings, *again.refusals) if "originals" in one.where]


def test_a_file_is_attached_to_the_report_that_has_its_words_and_to_no_other(visit):
    reports = [{"external_id": "X-1", "title": "Boats", "summary": FAULT}, {"external_id": "X-2", "title": "Tolls"}]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, reports)), encoding="utf-8")
    Path("ferries.pdf").write_bytes(ferry_pdf())
    Path("other.pdf").write_bytes(pdf(flow("# Bridges", SAID)))
    ingest(["a.jsonl"], settings := Settings(db="own.duckdb"))
    corpus = Path("own.duckdb").read_bytes()
    done = cli("corpus", "attach", "ferries.pdf", "other.pdf", "--db", "own.duckdb", "--json")
    assert (done.returncode, json.loads(done.stdout)) == (1, {"attached": {"ferries.pdf": 1}, "rejected": 1})
    assert "Name the report with --report" in done.stderr
    assert list(attach([Path("other.pdf")], settings, "X-2")) == [Attached("other.pdf", 2)]
    sent = {"file": (io.BytesIO(b"<html>Not found</html>"), "ferries.pdf")}
    assert "was not attached" in visit(settings).post("/corpus/1/original", sent).text
    assert visit(settings).client.get("/corpus/1/original").data == ferry_pdf()
    assert Path("own.duckdb").read_bytes() == corpus


def test_an_uploaded_page_is_only_ever_a_download(visitor):
    page = f"<html><title>Ferry logs</title><script>alert(1)</script><h1>Ferry logs</h1><p>{FAULT}</p></html>".encode()
    visitor.post("/corpus/uploads", {"files": (io.BytesIO(page), "ferries.html")}).settled()
    report = visitor.get("/corpus?q=ferry+logs").page.xpath("//a[@class='title']/@href")[0]
    sent = visitor.client.get(f"{report}/original")
    assert (sent.data, sent.mimetype) == (page, "application/octet-stream")
    assert "attachment" in sent.headers["Content-Disposition"] and "sandbox" in sent.headers["Content-Security-Policy"]
    assert visitor.get(f"{report}/pages/1").status == 404


@pytest.fixture
def ferries(visit):
    visitor = visit(Settings(db="own.duckdb"))
    visitor.post("/corpus/uploads", {"files": (io.BytesIO(ferry_pdf()), "ferries.pdf")}).settled()
    return visitor.ask(FERRIES)


def index_of(visitor, run):
    bundle = zipfile.ZipFile(io.BytesIO(visitor.client.get(f"{run}/download/zip?pages=1").data))
    pages = {name.rpartition("/")[2]: bundle.read(name) for name in bundle.namelist() if ".pages/" in name}
    return list(csv.DictReader(pages.pop("index.csv").decode("utf-8-sig").splitlines())), pages


def test_the_zip_holds_the_cited_pages_and_still_verifies(ferries):
    rows, pages = index_of(ferries, ferries.url)
    assert {row["result"] for row in rows} == {"marked"} and {row["picture"] for row in rows} == pages.keys()
    assert "report-1-page-2.png" in pages and "report-1-page-3.png" not in pages
    assert cli("export", ferries.folder.name, "--to", "zip", "--pages", "--out", "run.zip").returncode == 0
    assert any(name.endswith(".png") for name in zipfile.ZipFile("run.zip").namelist())
    assert cli("verify", "run.zip").returncode == 0


def test_nothing_of_a_hidden_reports_file_is_served(ferries):
    run, name = ferries.url, next(iter(ferries.folder.evidence()))
    addresses = ["/corpus/1/original", "/corpus/1/pages/2", "/corpus/1/reading/3", f"{run}/evidence/{name}"]
    assert {ferries.client.get(address).status_code for address in addresses} == {200}
    ferries.post("/corpus/1/hide")
    assert {ferries.client.get(address).status_code for address in addresses} == {404}
    rows, pages = index_of(ferries, run)
    assert not pages and all("hidden" in row["result"] for row in rows)


def test_what_cannot_be_marked_shows_its_page_and_says_so_and_a_changed_copy_is_refused(ferries):
    [kept] = Path("own.duckdb.originals").iterdir()
    seen = sighting(KeptFile(kept, "ferries.pdf"), SAID, 2, "")
    assert [(one.page, one.boxes) for one in seen.pictures] == [(2, [])] and "could not be marked" in seen.note
    kept.write_bytes(pdf(flow(SAID)))
    reply = ferries.client.get(f"{ferries.url}/evidence/{next(iter(ferries.folder.evidence()))}", headers=JSON).json
    assert not reply["pictures"] and "has changed" in reply["note"]
