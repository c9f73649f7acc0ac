import io
import json
import tempfile
from pathlib import Path

import pytest

from tests.dossiers import HOSTILE
from tieout.contracts.settings import Settings
from tieout.web.uploads import safe_name


def file(name, *reports):
    return io.BytesIO("".join(json.dumps(report) + "\n" for report in reports).encode()), name


def results(visitor, query):
    return visitor.get(f"/corpus?{query}").page.xpath("//a[@class='title']/@href")


def test_a_report_is_found_read_hidden_and_brought_back(visitor):
    first = results(visitor, "q=personal+care+timesheets")[0]
    assert "Findings" in visitor.get(first).text
    assert "This report is hidden" in visitor.post(f"{first}/hide").text
    assert first not in results(visitor, "q=personal+care+timesheets")
    assert first in results(visitor, "hidden=1")
    visitor.post(f"{first}/unhide")
    assert results(visitor, "q=personal+care+timesheets")[0] == first


def test_pages_of_results_do_not_overlap_and_a_report_number_comes_first(visitor):
    pages = [results(visitor, f"page={page}") for page in (1, 2, 3)]
    assert len({*pages[0], *pages[1], *pages[2]}) == sum(map(len, pages)) > 50
    assert "SAMPLE-CO-19-012" in visitor.get(results(visitor, "q=SAMPLE-CO-19-012")[0]).text
    assert results(visitor, "q=%27%22%29%00%2A") == []
    assert visitor.status == 200
    assert visitor.get("/corpus/" + "9" * 30).status == 404


def test_the_first_upload_replaces_the_sample_which_is_never_changed(visit):
    visitor = visit(Settings())
    assert "the sample corpus, which is fiction" in visitor.get("/").text
    assert visitor.post("/corpus/1/hide").status == 400
    visitor.post("/corpus/uploads", {"files": file("a.jsonl", {"external_id": "A", "title": "Tolls"})}).settled()
    assert "1 report in the corpus" in visitor.get("/").text
    assert "fiction" not in visitor.text


def test_an_upload_loads_what_it_can_names_the_rest_and_leaves_no_file_anywhere(visitor, tmp_path, monkeypatch):
    scratch = tmp_path / "a" / "b" / "temporary"
    scratch.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    files = [
        file("../../../escape.jsonl", {"external_id": "A", "title": "Tolls"}),
        file(str(tmp_path / "escape.jsonl"), {"external_id": "B", "title": "Ferries"}),
        (io.BytesIO(b"not a PDF"), "broken.pdf"),
    ]
    visitor.post("/corpus/uploads", {"files": files}).settled()
    assert "2 added, 0 updated, 0 unchanged, 1 rejected" in visitor.text
    assert visitor.page.xpath("//li/b/text()") == ["broken.pdf"]
    assert [*tmp_path.rglob("escape*"), *scratch.iterdir()] == []


def test_two_uploads_of_one_name_and_number_are_two_reports(visitor):
    for finding in ("Ohio kept no logs.", "Texas paid twice."):
        table = io.BytesIO(f"Report No,Title,Finding\n2021-01,Fuel Cards,{finding}\n".encode()), "findings.csv"
        assert "1 added" in visitor.post("/corpus/uploads", {"files": table}).settled().text
    assert "is also numbered 2021-01" in visitor.text
    assert all("Fuel Cards" in visitor.get(link).text for link in results(visitor, "q=2021-01")[:2])


def test_a_spreadsheet_is_read_with_the_options_given(visitor):
    table = io.BytesIO(b"Ref,Thing,published\nT-1,Tolls,03/04/2021\n"), "audits.csv"
    options = {"columns": "Ref=external_id\nThing=title", "dates": "dmy"}
    assert "1 added" in visitor.post("/corpus/uploads", {"files": table, **options}).settled().text
    assert "April 3, 2021" in visitor.get(results(visitor, "q=T-1")[0]).text


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("C:\\Users\\x\\audit.pdf", "audit.pdf"),
        ("..", "unnamed"),
        ("a\x00b\n.txt", "ab .txt"),
        ("NUL.txt", "_NUL.txt"),
        ("Prüfung 2021.pdf", "Prüfung 2021.pdf"),
        ("é" * 400 + ".pdf", "é" * 100 + ".pdf"),
    ],
    ids=range(6),
)
def test_an_uploaded_name_is_only_ever_a_name(given, kept):
    assert safe_name(given) == kept == Path(kept).name


def test_hostile_text_in_a_report_or_question_stays_text_on_every_page(visitor):
    taint = " ".join(HOSTILE[:4])
    finding = {"text": f"The agency did not keep ferry logs {taint} for 12 of 40 trips."}
    report = {"external_id": taint, "title": f"Ferry logs {taint}", "url": "javascript:alert(1)", "findings": [finding]}
    visitor.post("/corpus/uploads", {"files": file("a.jsonl", report)}).settled()
    pages = [visitor.get(results(visitor, "q=ferry")[0]).page, visitor.get("/corpus?q=ferry " + HOSTILE[2]).page]
    pages.append(
        visitor.ask(f"What about ferry logs {HOSTILE[0]}?", pause=["question", "scope", "outline", "evidence"]).page
    )
    for changes in ({"topic": "ferry logs"}, {}, {"title": taint}, {}):
        pages.append(visitor.press("approve", changes).page)
    run = visitor.url
    pages += [visitor.get(url).page for url in (f"{run}/tasks", f"{run}/review", "/runs", "/")]
    for page in pages:
        assert HOSTILE[0] in page.text_content()
        assert page.xpath("//script[not(@src)] | //img | //svg | //a[starts-with(@href, 'javascript')]") == []
