from datetime import date

import pytest

from tests.scripted import Scripted, error
from tests.sql_agent.audits import desk_on, load
from tieout.contracts.errors import QueryRefused, Stopped
from tieout.contracts.outline import Chapter, Subsection
from tieout.contracts.question import Frame, Question
from tieout.contracts.resources import resource
from tieout.corpus.lookups import cells
from tieout.evidence.gate import Returned, refusal
from tieout.roles.sql_agent.research import loop, research

QUESTION = Question(text="What is wrong with home care?", frame=Frame(topic="home care", programmes=["Medicaid"]))

TIMESHEETS = "The agency did not keep timesheets for 12 of 40 home care visits."
CAUSE = "These errors occurred because the agency did not monitor providers."
OVERPAID = "As a result, the agency overpaid $52,000."
DECEASED = "The agency improperly paid for visits to deceased clients."
BACKGROUND = "Home care provides help with bathing and meals."
EXCUSE = "Its officials said that the rule was not clear because it did not name providers."
LONG_RESULT = "We found that the office did not verify the licences of home care aides."
FILLER = "The office occupies two floors of a building near the river and opens on weekdays at eight. " * 14

REPORTS = [
    {
        "external_id": "A-1",
        "title": "Home care in Aldermere",
        "published": "2020",
        "objectives": ["Our objective was to determine whether home care claims were allowable."],
        "summary": f"{BACKGROUND} {TIMESHEETS} {OVERPAID}\n\nWe recommend that the agency refund $52,000 and train "
        f"staff. The agency disagreed with our findings. {EXCUSE}",
        "findings": [{"text": f"{TIMESHEETS} {CAUSE}"}, {"text": DECEASED}],
        "recommendations": [{"text": " Refund $52,000. Do so within a year. "}],
        "auditee_response": "The agency disagreed with our findings.",
    },
    {
        "external_id": "A-2",
        "title": "Home care in Brackwater",
        "published": "2021",
        "summary": "The county runs a small scheme. Its claims complied with State rules. We recommend that the county "
        "keep its records for longer.",
    },
    {"external_id": "A-3", "title": "Home care in Corrow", "summary": "The state paid providers that did not..."},
    {
        "external_id": "A-4",
        "title": "Statewide review",
        "published": "2019",
        "text": "\n\n".join(
            [
                "Table of Contents\nThe office did not verify home care aides ........................ 4",
                FILLER,
                "We found that the office did not inspect bridges on time.",
                FILLER,
                f"{LONG_RESULT} We conducted this audit of home care in accordance with generally accepted government "
                "auditing standards and did not find otherwise. If a home care aide is not licensed, claims would be "
                "unallowable.",
                "We recommend that the office:\n1. Check the licence of each home care aide every year.",
                FILLER,
            ]
        ),
    },
    {"external_id": "A-5", "title": "Out of scope", "findings": [{"text": "The port did not keep timesheets."}]},
]
SCOPE = {1, 2, 3, 4}
EVERY_FINDING = {"source": "findings", "sql": "SELECT id, report_id, text FROM findings"}


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return load(tmp_path_factory.mktemp("research"), REPORTS)


def run(db, part="findings", *, scope=SCOPE, options=None, **chapter):
    """Every span is held to the gate."""
    with desk_on(db, scope=scope, **(options or {})) as (desk, sources):
        found, spans = research(QUESTION, Chapter(id="one", part=part, title="The chapter", **chapter), sources, desk)
        returned = Returned(desk.queries)
        for span in spans:
            cell = cells(desk.corpus, span.table, span.column, [span.row_id]).get(span.row_id)
            assert refusal(span, cell, returned, desk.scope) is None
    assert found.steps[-1].tool == "finish"
    assert len({query.sql for query in desk.queries}) == len(desk.queries)
    return found, [span.quote for span in spans]


def test_findings_are_taken_whole_with_the_results_that_only_the_summary_has(db):
    found, quotes = run(db, scope={1})
    assert quotes == [TIMESHEETS, CAUSE, DECEASED, REPORTS[0]["objectives"][0], OVERPAID]
    assert list(dict.fromkeys(step.tool for step in found.steps)) == [
        *("classify", "search", "query", "extract", "evaluate", "finish")
    ]
    assert found.limits == []


def test_a_report_with_no_findings_is_read_from_its_summary(db):
    assert "Its claims complied with State rules." in run(db, scope={2})[1]


def test_a_teaser_that_breaks_off_is_not_quoted_and_the_reader_is_told(db):
    found, quotes = run(db, scope={1, 3})
    assert quotes[-1] == "Home care in Corrow"
    assert "A-3" in found.limits[0]


def test_a_full_text_gives_its_results_on_the_topic_and_no_contents_or_boilerplate(db):
    found, quotes = run(db, scope={4})
    assert quotes == [LONG_RESULT]
    assert "at most 12 sentences" in found.limits[0]


def test_what_stands_under_a_reports_highlights_is_a_result_however_gently_it_is_put(tmp_path):
    gentle = "Families wait a long time for a first visit from an aide."
    text = f"What We Found\n\n{gentle}\n\nWhat We Recommend\n\n{FILLER}"
    _, quotes = run(load(tmp_path, [{"external_id": "L", "title": "Home care", "text": text}]), scope={1})
    assert quotes == [gentle]


@pytest.mark.parametrize("heading", ["Notes to the Financial Statements", "Summaries of Related Audit Reports"])
def test_the_auditees_notes_and_reprints_of_other_audits_give_no_findings(tmp_path, heading):
    note = "The home care fund did not record depreciation and does not have a policy on credit risk."
    parts = [heading, FILLER, FILLER, note, FILLER, FILLER, "Audit Results", LONG_RESULT]
    _, quotes = run(load(tmp_path, [{"external_id": "L", "title": "Home care", "text": "\n\n".join(parts)}]), scope={1})
    assert quotes == [LONG_RESULT]


def test_a_full_text_is_capped(tmp_path):
    text = "\n\n".join(f"We found that district {n} did not monitor home care visits. {FILLER}" for n in range(30))
    _, quotes = run(load(tmp_path, [{"external_id": "L", "title": "Home care", "text": text}]), scope={1})
    assert len(quotes) == 12
    assert "district 0 " in quotes[0]


@pytest.mark.parametrize(
    ("part", "expected"),
    [
        ("background", [BACKGROUND]),
        ("causes", [CAUSE]),
        ("financial", ["Refund $52,000. Do so within a year.", OVERPAID]),
    ],
)
def test_a_chapter_takes_only_what_it_needs(db, part, expected):
    assert run(db, part, scope={1})[1] == expected


def test_recommendations_come_whole_and_from_a_summary_or_full_text_only_where_none_is_cut_out(db):
    assert run(db, "recommendations")[1] == [
        "Refund $52,000. Do so within a year.",
        "The agency disagreed with our findings.",
        "We recommend that the county keep its records for longer.",
        "Check the licence of each home care aide every year.",
    ]


def test_a_custom_chapter_takes_only_what_bears_on_it_and_names_what_it_missed(db):
    found, quotes = run(db, "custom", look_for=["timesheet", "100% o'clock \\ rule"])
    assert quotes == [TIMESHEETS]
    assert found.limits == ["Nothing on “100% o'clock \\ rule” was found in the reports studied."]


def test_a_custom_chapter_with_only_a_sub_question_is_searched_by_its_own_words(db):
    _, quotes = run(db, "custom", covers="Were the licences of home care aides verified?")
    assert quotes == [LONG_RESULT, "Check the licence of each home care aide every year."]


def test_what_is_missing_is_sought_again_in_the_vocabularys_words(db):
    found, quotes = run(db, "custom", subsections=[Subsection(title="Deaths", look_for=["dead"])])
    assert quotes == [DECEASED]
    assert [step.tool for step in found.steps].count("extend") == 1
    assert found.limits == []


def test_old_evidence_is_called_old(db):
    found, _ = run(db, scope={1, 2}, options={"today": date(2031, 1, 1)})
    assert found.limits == [
        "The newest evidence was published in 2021, 10 years ago; rules and practice may have changed since."
    ]


def test_a_custom_chapter_is_called_old_only_when_the_scope_has_newer_reports(db):
    options = {"today": date(2031, 1, 1)}
    assert run(db, "custom", look_for=["timesheet"], scope={1}, options=options)[0].limits == []
    assert "in 2020" in run(db, "custom", look_for=["timesheet"], scope={1, 2}, options=options)[0].limits[0]


def test_the_row_limit_loses_nothing(db):
    assert run(db, options={"max_rows": 1})[1] == run(db)[1]


def test_rows_past_the_last_page_are_not_left_out_in_silence(tmp_path):
    findings = [{"text": f"Office {n} did not keep records."} for n in range(30)]
    db = load(tmp_path, [{"external_id": "M", "title": "Many", "findings": findings}])
    found, quotes = run(db, scope={1}, options={"max_rows": 1})
    assert len(quotes) < 30
    assert "max_rows" in found.limits[-1]


def test_when_time_is_up_the_unread_reports_are_named(db, monkeypatch):
    monkeypatch.setattr(loop, "MOST_SECONDS", -1)
    found, quotes = run(db)
    assert TIMESHEETS in quotes
    assert "seconds" in found.reason
    assert "Time ran out" in found.limits[0]
    assert "A-4" in found.limits[0]


def test_a_refused_query_ends_the_loop_with_what_it_has(db):
    with desk_on(db, scope={1}) as (desk, sources):
        peek = desk.peek

        def failing(sql):
            if "objectives" in sql:
                raise QueryRefused("The time limit was reached.")
            return peek(sql)

        desk.peek = failing
        found, spans = research(QUESTION, Chapter(id="one", part="findings", title="Findings"), sources, desk)
    assert len(spans) == 3
    assert "time limit" in found.reason
    assert "unfinished" in found.limits[0]


@pytest.mark.parametrize("part", ["findings", "background", "causes", "financial", "recommendations"])
def test_research_works_with_an_empty_vocabulary(db, tmp_path, part):
    for path in (resource("schema") / "domains" / "audit").glob("*.toml"):
        (tmp_path / path.name).write_text("", encoding="utf-8")
    _, quotes = run(db, part, options={"vocabulary": tmp_path})
    assert quotes or part == "causes"


def test_a_model_sees_the_catalog_and_its_refusal_and_tries_again(db):
    wrong = {"source": "findings", "sql": "SELECT id, report_id, txt FROM findings"}
    with Scripted(Retrievals=[{"queries": [wrong]}, {"queries": [EVERY_FINDING]}]) as server:
        found, quotes = run(db, scope={1}, options={"model": server.connect()})
    first, second = server.requests
    assert "recommendations(" in first.system
    assert "<data>\nQuestion: What is wrong" in first.user
    assert "Did you mean" in second.complaint
    assert quotes == run(db, scope={1})[1]
    assert any(EVERY_FINDING["sql"] in step.detail for step in found.steps)


@pytest.mark.parametrize(
    ("sql", "complaint"),
    [
        ("SELECT id, report_id, 'The agency stole $9 million.' AS text FROM findings", "unchanged"),
        ("SELECT id, report_id, left(text, 70) AS text FROM findings ORDER BY id DESC", "unchanged"),
        ("SELECT text FROM findings", "no column named id"),
        ("DELETE FROM findings", "queries[0]"),
    ],
)
def test_a_model_cannot_supply_the_words_and_its_failure_is_disclosed(db, sql, complaint):
    with Scripted(Retrievals={"queries": [{"source": "findings", "sql": sql}]}) as server:
        found, quotes = run(db, scope={1}, options={"model": server.connect()})
    assert len(server.requests) == 3
    assert complaint in server.requests[1].complaint
    assert quotes == run(db, scope={1})[1]
    assert "standard queries" in found.limits[0]


def test_no_report_goes_unread_because_a_models_sql_was_narrow(db):
    narrow = {"source": "findings", "sql": "SELECT id, report_id, text FROM findings LIMIT 1"}
    with Scripted(Retrievals={"queries": [narrow]}) as server:
        found, quotes = run(db, options={"model": server.connect()})
    assert quotes == run(db)[1]
    assert any("had left out" in step.detail for step in found.steps)


def test_a_models_own_words_find_what_the_vocabulary_cannot(db):
    passages = {"source": "passages", "sql": "SELECT id, report_id, text FROM passages WHERE text ILIKE '%licence%'"}
    step = {"tool": "query", "queries": [passages], "phrases": ["verify licences"]}
    repeat = {"tool": "query", "queries": [EVERY_FINDING]}
    with Scripted(Retrievals={"queries": [EVERY_FINDING]}, NextStep=[repeat, step]) as server:
        found, quotes = run(db, "custom", look_for=["vetting of carers"], options={"model": server.connect()})
    asked, again = server.asked("NextStep")
    assert "-> 2 rows" in asked.user
    assert "not found: vetting of carers" in asked.user
    assert "run already" in again.complaint
    assert quotes == [LONG_RESULT]
    assert found.reason == "The evidence covers the chapter."


def test_what_a_model_finds_at_once_in_other_words_is_not_reported_missing(db):
    first = {"queries": [EVERY_FINDING], "phrases": ["timesheets"]}
    with Scripted(Retrievals=first) as server:
        found, quotes = run(db, "custom", look_for=["proof of attendance"], options={"model": server.connect()})
    assert quotes == [TIMESHEETS]
    assert found.limits == []


def test_a_model_that_never_finishes_meets_the_cap_on_steps(db):
    def search(request):
        return {"tool": "search", "phrases": [f"zeppelin {len(server.requests)}"]}

    with Scripted(Retrievals={"queries": [EVERY_FINDING]}, NextStep=search) as server:
        found, quotes = run(db, "custom", look_for=["airships"], options={"model": server.connect()})
    assert len(server.asked("NextStep")) == loop.MOST_EXTENSIONS
    assert quotes == []
    assert "limit" in found.reason


def test_a_model_that_wrote_no_usable_query_is_not_asked_again(db):
    with Scripted(Retrievals="No.") as server:
        found, quotes = run(db, "custom", look_for=["dead"], options={"model": server.connect()})
    assert quotes == [DECEASED]
    assert len(server.requests) == 3
    assert "standard queries" in found.limits[0]


def test_a_model_may_finish(db):
    with Scripted(Retrievals={"queries": [EVERY_FINDING]}, NextStep={"tool": "finish"}) as server:
        found, _ = run(db, "custom", look_for=["airships"], options={"model": server.connect()})
    assert "judged" in found.reason
    assert "“airships”" in found.limits[0]


def test_an_outage_stops_the_run(db):
    with Scripted(error(401, "No.")) as server, pytest.raises(Stopped):
        run(db, options={"model": server.connect()})


def test_every_report_of_a_very_large_scope_gives_evidence(oig_db):
    with desk_on(oig_db, scope=set(range(1, 1401)), max_rows=500) as (desk, sources):
        found, spans = research(QUESTION, Chapter(id="one", part="findings", title="Findings"), sources, desk)
    owners = {(query.id, row[0]): row[1] for query in desk.queries for row in query.rows}
    assert {owners[span.query_id, span.row_id] for span in spans} == desk.scope
    assert not any("max_rows" in limit for limit in found.limits)
