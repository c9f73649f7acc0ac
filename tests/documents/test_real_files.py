"""The files in ../shared/data/files. The expected values are model-labelled, from reading the pages."""

import json
import unicodedata
from functools import cache

import pypdfium2
import pytest

import tieout
from tests.support import SHARED, read_jsonl
from tieout.contracts.errors import TieoutError
from tieout.contracts.settings import Settings
from tieout.domain.folder import load_domain
from tieout.ingest.documents import read_document
from tieout.ingest.documents.blocks import sentences
from tieout.ingest.load import ingest

pytestmark = pytest.mark.usefixtures("shared_data")

FILES = SHARED / "files"
CITY, GAO = "City of New York, Office of the Comptroller", "Government Accountability Office"
HHS = "Health and Human Services, Office of Inspector General"
# The last words of the title, the auditor, the date, the page and words of one finding, and how many recommendations.
PDFS = {
    "19-025": ("Services Commission", "Texas State Auditor's Office", "2019-01", 7, "had not started", (8,)),
    "CMP-03_Medicaid": ("Medicaid Program", HHS, "2011-03-31", 8, "$1.4 billion", (15,)),
    "FM01_195A": ("Bellevue, Inc.", CITY, "2002-04-17", 11, "$194,234", (3,)),
    "MD02_152F": ("Maintenance Organizations", CITY, "2003-06-17", 6, "has improved its billing", (4,)),
    "MG07_111A": ("Island Hospital", CITY, "2009-06-25", 4, "$3.75 million", (4,)),
    "MG21_059A": ("Care Facilities", CITY, "2022-06-29", 12, "not segregated", (4,)),
    "SI17_079A": ("Hospital Center", CITY, "2018-01-31", 9, "Helpdesk Delayed", (1,)),
    "ed-oig_A07C0001": (
        "Enterprise Architecture",
        "Education, Office of Inspector General",
        "2002-09",
        13,
        "Not Integrated",
        (4,),
    ),
    "gao-06-282": ("WIC Name", GAO, "2006-02-08", 11, "fell short", (1,)),
    "gao-07-283": ("Oil Production", GAO, "2007-02", 2, "2040", (3, 4)),
    "gao-08-587t": ("GAO Reforms", GAO, "2008-03-13", 7, "respondents", (0,)),
    "portfolio-12-12-01": ("for Improvement", HHS, "2012-11", 4, "unsupported by documentation", (5, 6)),
    "va-oig_08-02516-178": (
        "Bluff, Missouri",
        "Veterans Affairs, Office of Inspector General",
        "2009-07-29",
        4,
        "psychiatrist",
        (0,),
    ),
}


@cache
def read(path):
    return read_document(path.name, path.read_bytes(), load_domain(), ocr=False)[0]


def letters(text):
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKC", text))).lower()


@cache
def pages(name):
    return [
        letters(page.get_textpage().get_text_range()) for page in pypdfium2.PdfDocument(FILES / "pdf" / f"{name}.pdf")
    ]


def is_on(text, name, page):
    """All of it, or the greater part of a sentence that runs over a break."""
    words, printed = letters(text.rpartition("… ")[2]), pages(name)[page - 1]
    half = int(len(words) * 0.45)
    return words[:half] in printed or words[-half:] in printed


@pytest.mark.parametrize("name", PDFS)
def test_a_pdf_gives_its_title_auditor_date_findings_and_recommendations(name):
    title, auditor, published, page, found, advised = PDFS[name]
    report = read(FILES / "pdf" / f"{name}.pdf")
    assert report.title.endswith(title) and report.organization.endswith(auditor) and report.published == published
    assert any(found in finding.text and finding.page == page for finding in report.findings)
    assert len(report.recommendations) in advised


@pytest.mark.parametrize("name", PDFS)
def test_every_sentence_of_a_finding_or_recommendation_is_on_its_page(name):
    report = read(FILES / "pdf" / f"{name}.pdf")
    said = [(text, item.page) for item in (*report.findings, *report.recommendations) for text in sentences(item.text)]
    assert said and [(text, page) for text, page in said if not is_on(text, name, page)] == []


def test_a_question_over_the_pdfs_cites_the_right_pages(tmp_path):
    db = str(tmp_path / "pdfs.duckdb")
    assert ingest([FILES / "pdf"], Settings(db=db), ocr=False).added == 13
    names = {read(FILES / "pdf" / f"{name}.pdf").external_id: name for name in PDFS}
    answer = tieout.ask("What problems have audits found in Medicaid?", db=db, runs=tmp_path / "runs")
    assert answer.status == "passed"
    report = json.loads((answer.run / "report.json").read_text(encoding="utf-8"))
    files = {source["report_id"]: names[source["external_id"]] for source in report["sources"]}
    evidence = {item["id"]: item for item in read_jsonl(answer.run / "evidence.jsonl")}
    cited = [evidence[id] for section in report["sections"] for claim in section["claims"] for id in claim["evidence"]]
    paged = [item for item in cited if item["table"] != "reports"]
    assert len(paged) > 20
    assert [item["quote"] for item in paged if not is_on(item["quote"], files[item["report_id"]], item["page"])] == []
    assert sum(is_on(item["quote"], files[item["report_id"]], item["page"] - 1) for item in paged) < len(paged) / 5
    assert f"[Report {paged[0]['report_id']}] (p. {paged[0]['page']})" in answer.report.read_text(encoding="utf-8")


def test_every_web_page_and_text_gives_its_number_auditor_date_and_findings():
    paths = sorted([*(FILES / "html").iterdir(), *(FILES / "text").iterdir()])
    assert len(paths) == 15
    for path in paths:
        report = read(path)
        assert "".join(filter(str.isdigit, path.stem)) in "".join(filter(str.isdigit, report.external_id))
        assert report.jurisdiction and report.published and report.findings and report.external_id not in report.title
        assert not any(word in passage.text for passage in report.passages for word in ("Tweet", "\ufffd", "â€"))


@pytest.mark.parametrize(("pattern", "cause"), [("gao*", "HTML error page"), ("01_*", "PDF portfolio")])
def test_the_awkward_files_are_refused_with_the_true_cause(pattern, cause):
    with pytest.raises(TieoutError, match=cause):
        read(next((FILES / "awkward").glob(pattern)))
