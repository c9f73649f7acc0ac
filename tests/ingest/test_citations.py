from pathlib import Path

import pytest

import tieout
from tests.support import cli
from tieout.contracts.settings import Settings
from tieout.ingest import manage

XML = """<?xml version="1.0"?><PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>101</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2019 Nov-Dec</MedlineDate></PubDate></JournalIssue>
<Title>Journal of Ferries</Title></Journal><ArticleTitle>Ginger and <i>mal de mer</i></ArticleTitle>
<Abstract><AbstractText Label="METHODS">We gave 10<sup>3</sup> mg.</AbstractText>
<AbstractText Label="RESULTS">Nausea fell (p &lt; 0.01).</AbstractText></Abstract>
<PublicationTypeList><PublicationType>Randomized Controlled Trial</PublicationType></PublicationTypeList></Article>
</MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.1234/ginger</ArticleId></ArticleIdList>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.9999/other</ArticleId></ArticleIdList></Reference>
</ReferenceList></PubmedData></PubmedArticle></PubmedArticleSet>"""
MEDLINE = """PMID- 101
DP  - 2019 Nov-Dec
TI  - Ginger and mal de
      mer
LID - 10.1234/ginger [doi]
AB  - METHODS: We gave 10^3 mg. RESULTS: Nausea
      fell (p < 0.01).
PT  - Randomized Controlled Trial
JT  - Journal of Ferries
"""
RIS = """TY  - JOUR
TI  - Ginger and mal de mer
T2  - Journal of Ferries
DA  - 2019/11//
AB  - METHODS: We gave 10^3 mg. RESULTS: Nausea fell (p < 0.01).
M3  - Randomized Controlled Trial
DO  - https://doi.org/10.1234/ginger
UR  - https://pubmed.ncbi.nlm.nih.gov/101/
ER  -
"""
CSV = """PMID,Title,Authors,Citation,Journal/Book,Publication Year,DOI
"101","Ginger and mal de mer","Ash B, Elm C.","J Ferr. 2019 Nov 3;4:1.","J Ferr","2019","10.1234/ginger"
"""


def load(**files):
    paths = [Path(name.replace("_", ".")) for name in files]
    for path, text in zip(paths, files.values(), strict=True):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return tieout.ingest(*paths, db="c.duckdb")


def paper():
    report = manage.show(Settings(db="c.duckdb"), "101").report
    return report.title, report.organization, report.published, report.summary, report.report_type, report.doi


WHOLE = (
    "Ginger and mal de mer",
    "Journal of Ferries",
    "2019-11",
    "METHODS: We gave 10^3 mg.\nRESULTS: Nausea fell (p < 0.01).",
    "Randomized Controlled Trial",
    "10.1234/ginger",
)


@pytest.mark.parametrize(
    "file",
    [{"a_xml": XML}, {"a_nbib": MEDLINE}, {"a_txt": MEDLINE.replace("\n", "\r\n").encode("utf-16")}, {"a_ris": RIS}],
    ids=["xml", "nbib", "txt", "ris"],
)
def test_each_format_gives_the_same_paper(file):
    assert load(**file).added == 1
    assert paper() == WHOLE


@pytest.mark.parametrize(
    "text",
    [RIS.replace("\n", "\r\r\n"), RIS.replace("JOUR\n", "JOUR\nSaved search\n")],
    ids=["double-spaced", "remark"],
)
def test_a_line_with_no_tag_may_follow_the_start_of_any_ris_record(text):
    other = text.replace("101", "102").replace("ginger", "mint").replace("Ginger", "Mint")
    assert load(a_ris=other.replace("ER  -", "LA  - English\nER  -") + text).added == 2
    assert paper() == WHOLE


def test_a_paper_in_several_exports_is_one_report_and_a_short_form_takes_nothing_from_it():
    assert load(a_csv=CSV, b_ris=RIS.replace("UR  - ", "N1  - "), c_xml=XML).added == 1
    assert load(a_csv=CSV).unchanged == 1
    assert paper() == WHOLE


@pytest.mark.parametrize(
    ("file", "told"),
    [({"a_xml": XML[:-40]}, "cut short"), ({"a_ris": RIS + RIS[:60]}, "cut short"), ({"a_xml": "<a/>"}, "not PubMed")],
)
def test_a_broken_export_is_refused_with_its_cause(file, told):
    assert told in load(**file).refusals[0].reason


def test_real_exports_load_whole(shared_data):
    result = tieout.ingest(shared_data / "health" / "exports", db="c.duckdb")
    assert not result.refusals
    report = manage.show(Settings(db="c.duckdb"), "36448670").report
    assert (report.published, report.doi) == ("2022-11-30", "10.7554/eLife.80092")


def test_a_runs_sources_export_as_ris_that_reads_back(sample_run):
    assert cli("export", sample_run.path, "--to", "ris", "--out", "s.ris").returncode == 0
    assert Path("s.ris").read_text(encoding="utf-8").startswith("TY  - RPRT")
    assert tieout.ingest("s.ris", db="c.duckdb").added == len(sample_run.dossier().report.sources)
