"""The public-health domain, through the same roles, store and checks."""

import json
import re
from datetime import date

import pytest
from lxml import html

import tieout
from tests.assistant import assistant
from tests.domains.studies import STUDIES
from tests.support import ROOT, write_jsonl
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.contracts.question import Filters
from tieout.contracts.register import Document, SourceText
from tieout.contracts.report import Claim
from tieout.contracts.run import CHECKPOINTS
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.domain.folder import load_domain
from tieout.evidence.checks import check_claim
from tieout.register.corrections import corrected, make_correction
from tieout.register.store import Register
from tieout.register.studies import read
from tieout.register.studies.results import read_results
from tieout.roles.desk import Desk
from tieout.roles.planner.clarify import answer
from tieout.roles.planner.frame import refine
from tieout.roles.sql_agent.direct.studies.direction import direction_for
from tieout.roles.sql_agent.direct.terms import terms_of
from tieout.run import steering
from tieout.run.derive import challenge
from tieout.run.driver import advance, start
from tieout.run.folder import RunFolder
from tieout.web.app import create_app

SURVEY = "What works for smoking cessation?"
AUDIT_WORDS = re.compile(r".{0,30}(?:audit|deficienc|overpay|federal share|questioned cost).{0,30}", re.IGNORECASE)


def ingested(folder):
    tieout.ingest(write_jsonl(folder / "studies.jsonl", STUDIES), db=folder / "h.duckdb", domain="public-health")
    return folder / "h.duckdb"


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return ingested(tmp_path_factory.mktemp("health"))


@pytest.fixture(scope="module")
def survey(db):
    return tieout.ask(SURVEY, db=db, runs=db.parent / "runs")


@pytest.fixture
def corpus(db):
    with open_corpus(Settings(db=str(db))) as opened:
        yield opened


def rows(corpus, sql):
    return Register(corpus).query(sql).rows


def shown(page):
    """What a reader sees of a page."""
    tree = html.fromstring(page)
    return " ".join(tree.xpath("//text()[not(ancestor::script or ancestor::style)] | //@placeholder | //@title"))


def test_the_register_holds_design_participants_results_and_limitations(corpus):
    assert rows(
        corpus, "SELECT design, size, population FROM register_studies WHERE report_id IN (1, 4) ORDER BY 2"
    ) == [
        ["randomized trial", 420, "420 adult smokers"],
        ["cohort study", 1800, "1,800 adolescents"],
    ]
    columns = "outcome, direction, measure, effect, low, high, p_value"
    assert rows(corpus, f"SELECT {columns} FROM register_results WHERE report_id = 1 AND p_value > '' ORDER BY 1") == [
        ["body weight", "no_significant_difference", None, None, None, None, "p = 0.61"],
        ["smoking abstinence", "increased", "odds ratio", 2.1, 1.3, 3.4, "p = 0.002"],
    ]
    assert rows(corpus, "SELECT count(*) FROM register_results WHERE report_id = 5") == [[0]]
    elements = [
        one for (one,) in rows(corpus, "SELECT element FROM register_statements WHERE report_id = 7 ORDER BY id")
    ]
    assert elements == ["background", "method", "result", "limitation", "limitation", "limitation"]


def test_a_person_corrects_a_design_and_a_direction(corpus):
    document, reading = Register(corpus).readings([2])[2]
    place = reading.results[0].statement
    changes = [
        make_correction(document, reading, "design", "cohort study", by="Ann", why="Not random."),
        make_correction(document, reading, "direction", "increased", by="Ann", why="See the table.", statement=place),
    ]
    changed = corrected(document, reading, changes)
    assert (changed.study.design, changed.results[0].direction) == ("cohort study", "increased")


def test_each_source_is_typed(corpus):
    types = [one for (one,) in rows(corpus, "SELECT report_type FROM reports ORDER BY id")]
    assert types[:7] == ["trial", "trial", "trial", "journal article", "trial protocol", None, "surveillance report"]


def test_the_frame_has_the_domains_facets_and_asks_only_what_is_open(corpus):
    desk = Desk(corpus, corpus.domain, date(2026, 1, 1))
    frame = refine("Does hypnosis increase abstinence compared with relaxation among adults?", Filters(), desk).frame
    named = {"intervention": "hypnosis", "outcome": "abstinence", "comparator": "relaxation", "population": "adults"}
    assert (frame.facets, frame.purpose) == (named, "effectiveness")
    broad = refine(SURVEY, Filters(), desk)
    (point,) = broad.clarifications
    assert {option.label for option in point.options} == {"All of them", "Adults", "Adolescents"}
    assert answer(broad, point, point.options[1]).frame.facets["population"] == point.options[1].label.lower()
    assert not refine("What works for smoking cessation in adolescents?", Filters(), desk).clarifications


@pytest.mark.parametrize(
    ("arms", "outcome", "says", "quotes"),
    [
        (("text messages", "usual care"), "abstinence", "an increase", "(odds ratio 2.10, 95% CI 1.30 to 3.40"),
        (("vouchers", "leaflets"), "craving", "a decrease", "higher with leaflets than with vouchers"),
        (("hypnosis", "relaxation"), "abstinence", "no significant difference", "(14% vs 12%, p = 0.70)"),
    ],
)
def test_a_direct_question_gets_the_result_sentence_and_its_direction(db, arms, outcome, says, quotes):
    run = tieout.ask(f"What is the effect of {arms[0]} on {outcome}, compared with {arms[1]}?", db=db)
    first = RunFolder(run.run).dossier().report.sections[0].claims[0].text
    assert (run.status, run.answered) == ("passed", "yes")
    assert f"reports {says}" in first
    assert quotes in first
    assert not AUDIT_WORDS.findall(run.report.read_text(encoding="utf-8"))


def test_whether_something_works_gets_every_study_and_not_one(corpus):
    desk = Desk(corpus, corpus.domain, date(2026, 1, 1))
    assert not refine("Does hypnosis help with smoking cessation?", Filters(), desk).parts
    assert refine("Does hypnosis reduce craving?", Filters(), desk).frame.topic == "hypnosis and craving"


def test_a_survey_has_its_table_outcomes_disagreement_gaps_and_references(survey):
    report, text = RunFolder(survey.run).dossier().report, survey.report.read_text(encoding="utf-8")
    sections = {section.title: section for section in report.sections if section.level == 1}
    assert survey.status == "passed"
    assert not report.revisions
    assert {"Summary", "Evidence table", "Findings by outcome", "Where studies disagree"} <= sections.keys()
    assert [row[4].text for row in report.tables[0].rows] == ["1,800", "96", "420", "210", "300"]
    assert report.tables[0].rows[-1][-1].text.startswith("“CA did not differ")
    assert "trials of text messages whose tests could be read differ: a significant difference in 1 study; no" in text
    assert {"Smoking abstinence: text messages", "Smoking abstinence: other studies"} <= set(
        re.findall("### (.*)", text)
    )
    assert "Among women" not in text
    assert "no results of their own, account for 1 study [Report 5]" in text
    assert "past the freshness limit" in sections["Gaps in the evidence"].claims[0].text
    assert "outside the registry of allowed sources: 9006 (Wellness Weekly)" in text
    assert "with magnets" not in text
    assert "PMID 9001" in text
    assert tieout.verify(survey.run).problems == []


@pytest.mark.parametrize("how", ["challenge", "strike"])
def test_a_survey_is_counted_again_without_a_result_that_is_taken_out(db, survey, how):
    settings = Settings(db=str(db), runs=db.parent / how)
    if how == "challenge":
        parent = RunFolder(survey.run)
        claim = next(one for one in parent.dossier().report.statements() if "14% vs 12%" in one.text)
        folder = challenge(parent, {claim.id: "Another outcome."}, settings)
    else:
        advance(folder := start(SURVEY, settings, pause_at=["evidence"]), settings)
        steering.drop_evidence(folder, [one.id for one in folder.evidence().values() if "14% vs 12%" in one.quote])
        with open_corpus(settings) as corpus:
            steering.approve(folder, corpus)
    assert advance(folder, settings).status == "passed"
    assert "a result was read from 5 of them" in survey.report.read_text(encoding="utf-8")
    said = " ".join(one.text for one in folder.dossier().report.statements())
    assert "a result was read from 4 of them" in said and "14% vs 12%" not in said
    assert tieout.verify(folder.path).problems == []


@pytest.mark.parametrize(
    ("title", "methods", "design", "size"),
    [
        ("Yoga and sleep", "In all, 80 adults were randomized to yoga or rest.", "randomized trial", 80),
        ("Diet and sleep", "We used baseline data from a randomized trial that enrolled 80 adults.", None, 80),
        ("Views of yoga: a qualitative study", "A randomized trial included 80 adults.", "qualitative study", 80),
        (
            "Yoga: a randomized trial",
            "We enrolled 80 adults. We analyzed 41 adults in the yoga group.",
            "randomized trial",
            80,
        ),
        ("Lessons from a randomized trial of yoga", "We interviewed 12 nurses.", None, 12),
        ("Yoga and sleep", "We followed 550 adults. Of these, 110 adults were allocated to a visit.", None, None),
    ],
)
def test_a_design_and_a_size_are_the_studys_own(title, methods, design, size):
    text = SourceText("reports", "summary", 0, f"METHODS: {methods}\nRESULTS: The yoga group slept longer (p = 0.01).")
    study = read(Document(0, "", title, None, None, None, [text]), load_domain(source="public-health")).study
    assert (study.design, study.size) == (design, size)


@pytest.mark.parametrize(
    ("text", "direction"),
    [
        ("Pain was seen in 18% of the controls and in 12% of the yoga group (P = 0.01).", "decreased"),
        ("Pain was seen in 18% of the controls and in 12% of the yoga group.", None),
        ("The intervention group had higher mood and lower pain (P < 0.05).", "decreased"),
        ("The intervention group had more pain and lower mood (P < 0.05).", "increased"),
    ],
)
def test_a_direction_is_read_from_two_figures_or_from_the_nearest_word(corpus, text, direction):
    results = [one.model_dump() | {"statement_id": 1, "text": text} for one in read_results(0, text, {}, corpus.domain)]
    terms = [terms_of(words, corpus.index, corpus.domain) for words in ("pain", "yoga", "usual care")]
    assert direction_for(1, results, *terms, corpus.domain) == direction


def test_no_audit_word_is_in_a_report_or_a_page(db, survey):
    client = create_app(Settings(db=str(db), runs=db.parent / "runs")).test_client()
    run = f"/runs/{survey.run.name}"
    urls = ["/", "/corpus", "/corpus/1", "/corpus/1/reading", "/corpus/1/reading/3", "/register"]
    pages = [client.get(url) for url in (*urls, run, f"{run}/report", f"{run}/tasks", f"{run}/review", f"{run}/verify")]
    settings = Settings(db=str(db), runs=db.parent / "runs")
    folder = start(SURVEY, settings, pause_at=CHECKPOINTS)
    with open_corpus(settings) as corpus:
        for _ in CHECKPOINTS:
            advance(folder, settings)
            pages.append(client.get(f"/runs/{folder.name}"))
            steering.approve(folder, corpus)
    assert {page.status_code for page in pages} == {200}
    assert "420 adult smokers" in pages[5].text
    texts = [survey.report.read_text(encoding="utf-8"), *(shown(page.text) for page in pages)]
    assert AUDIT_WORDS.findall(" ".join(texts)) == []


def marked_studies(request):
    """A sentence on abstinence is the main result."""
    parts = []
    for number, part in enumerate(re.split(r"^Part \d+: .*$", request.user, flags=re.MULTILINE)[1:], 1):
        found = re.findall(r"^(\d+) .*bstinence.*\d", part, re.MULTILINE)
        results = [{"at": int(at), "outcome": "staying off tobacco", "main": True} for at in found]
        parts.append({"part": number, "design": "randomized trial", "results": results})
    return {"parts": parts}


def test_a_model_reads_and_writes_in_the_domains_words(tmp_path):
    def openings(request):
        part, first = re.search(r"^Part (by_outcome\.2): (?:.*\n)*?(e\d+)", request.user, re.MULTILINE).groups()
        return {"openings": [{"part": part, "sentence": "Cycling caused higher abstinence.", "cites": [first]}]}

    frame = {"topic": "smoking cessation", "facets": [{"name": "outcome", "words": "quitting"}]}
    plan = {"include": "Studies of quitting.", "exclude": "Any other."}
    with assistant(FacetedFrame=frame, ScopePlan=plan, MarkedStudies=marked_studies, Openings=openings) as server:
        run = tieout.ask(SURVEY, db=ingested(tmp_path), model="scripted", base_url=server.url)
    text = run.report.read_text(encoding="utf-8")
    assert run.status == "passed"
    assert "### Staying off tobacco" in text
    assert "Cycling caused" not in text
    assert AUDIT_WORDS.findall(json.dumps([request.body for request in server.requests])) == []


def test_a_model_answers_a_direct_question_in_the_domains_words(db):
    def pointing(request):
        return {"answered": "yes", "statements": [int(re.search(r"^(\d+)\. There was no", request.user, re.M)[1])]}

    part = {"kind": "fact", "text": "Does hypnosis help?", "subject": "hypnosis abstinence"}
    replies = {"FacetedFrame": {"topic": "hypnosis", "parts": [part]}, "Choice": {"reports": [2]}}
    with assistant(**replies, Pointing=pointing, Openings={"openings": []}) as server:
        run = tieout.ask("Does hypnosis help?", db=db, model="scripted", base_url=server.url)
    assert "(14% vs 12%, p = 0.70)" in run.report.read_text(encoding="utf-8")
    assert AUDIT_WORDS.findall(json.dumps([request.body for request in server.requests])) == []


TWO_RATIOS = (
    "Cycling was associated with higher abstinence (OR 1.42, 95% CI 1.10-1.80, p = 0.004) and with lower weight"
    " (OR 0.70, 95% CI 0.50-0.90), at 12.5 per 100,000."
)
NULL = "There was no significant difference in abstinence with cycling (p = 0.70)."


@pytest.mark.parametrize(
    ("source", "claim", "fault"),
    [
        (TWO_RATIOS, "Cycling was associated with higher abstinence (odds ratio 1.42, 95% CI 1.10 to 1.80)", None),
        (TWO_RATIOS, "Cycling was associated with higher abstinence (OR 1.4)", "statistics"),
        (TWO_RATIOS, "Cycling was associated with higher abstinence (hazard ratio 1.42)", "statistics"),
        (TWO_RATIOS, "Cycling was associated with higher abstinence (OR 1.42, 95% CI 0.50-0.90)", "statistics"),
        (TWO_RATIOS, "Cycling was associated with higher abstinence (p > 0.004)", "statistics"),
        (TWO_RATIOS, "Cycling was associated with abstinence, at 12.5 per 1,000", "statistics"),
        (TWO_RATIOS, "Cycling led to higher abstinence", "result"),
        (NULL, "Abstinence did not differ significantly with cycling", None),
        (NULL, "Cycling had no effect on abstinence", "result"),
        (NULL, "Abstinence was significantly different with cycling", "result"),
    ],
)
def test_statistics_and_results_are_held_to_the_source(source, claim, fault):
    place = {"table": "reports", "column": "summary", "row_id": 1, "start": 0, "end": len(source), "query_id": "q001"}
    evidence = {"e1": Evidence.model_construct(id="e1", report_id=1, quote=source, context=source, **place)}
    sources = {1: Source(report_id=1, external_id="1", title="Cycling and smoking")}
    stated = Claim(id="c1", text=f"{claim} [Report 1].", kind="fact", evidence=["e1"])
    faults, _ = check_claim(stated, evidence, {}, sources, load_domain(source="public-health"))
    checks = [one.check for one in faults]
    assert (fault in checks) if fault else not checks, faults


def test_no_module_knows_a_domain_by_name():
    naming = re.compile(r"public[-_]health|domains/audit|domain(?:\.name)? *==? *[\"']")
    assert [path for path in (ROOT / "agent").rglob("*.py") if naming.search(path.read_text(encoding="utf-8"))] == []
