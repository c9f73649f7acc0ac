import pytest

from tests.scripted import Scripted
from tests.sql_agent.audits import desk_on, load
from tieout.contracts.outline import Chapter
from tieout.contracts.question import Frame, Question
from tieout.roles.sql_agent import numbers
from tieout.roles.sql_agent.numbers import measure

ADVICE = [{"text": "Keep records."}, {"text": "Train staff."}]
REPORTS = [
    {"title": "Fees", "state": "Ohio", "published": "2010", "organization": "North Office", "recommendations": ADVICE},
    {"title": "Fines", "state": "Ohio", "published": "2010-05", "organization": "North Office"},
    {"title": "Tolls in Texas and Utah", "published": "2013", "organization": "O'Hare Office"},
    {"title": "Rents", "state": "Texas", "findings": [{"text": "Rents of $1,200.50 were lost.", "amount": 1200.5}]},
    {"title": "Levies", "published": "2011", "organization": "North Office"},
    {"title": "Withdrawn", "state": "Ohio", "published": "2010", "hidden": True},
]


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    reports = [report | {"external_id": f"N-{number}"} for number, report in enumerate(REPORTS)]
    return load(tmp_path_factory.mktemp("numbers"), reports)


def run(db, text="How many audits?", *, model=None, scope=None, **frame):
    """Every metric is held to its query, and every cell to its metric."""
    question = Question(text=text, frame=Frame(**{"shape": "count"} | frame))
    with desk_on(db, model=model, scope=scope) as (desk, sources):
        found = measure(question, Chapter(id="numbers", part="numbers", title="The numbers"), sources, desk)
    queries = {query.id: query for query in desk.queries}
    assert [metric.id for metric in found.metrics] == [f"n{n}" for n in range(1, len(found.metrics) + 1)]
    for metric in found.metrics:
        assert queries[metric.query_id].records()[metric.row][metric.column] == metric.value
    for cell in (cell for table in found.tables for row in table.rows for cell in row):
        assert bool(cell.id) == bool(cell.metrics)
    return found


def rows(found):
    return [[cell.text for cell in row] for row in found.tables[0].rows]


def values(found, label):
    return [metric.value for metric in found.metrics if metric.label == label]


def test_a_trend_shows_empty_years_and_undated_reports(db):
    found = run(db, shape="trend")
    assert (found.metrics[0].label, found.metrics[0].value) == ("Reports", 5)
    assert values(found, "First year") + values(found, "Last year") + values(found, "Top year") == [2010, 2013, 2010]
    assert rows(found) == [["2010", "2"], ["2011", "1"], ["2012", "0"], ["2013", "1"], ["Undated", "1"]]
    assert found.tables[0].chart == "columns"


def test_a_ranking_names_every_state_that_ties_and_says_why_its_rows_exceed_the_total(db):
    found = run(db, "Which states were audited most?", by="state")
    assert [metric.value for metric in found.metrics[:3]] == ["Ohio", "Texas", 2]
    assert rows(found) == [["Ohio", "2"], ["Texas", "2"], ["Utah", "1"], ["No state named", "1"]]
    assert "more than one state" in found.limits[0]


def test_how_many_by_auditor_is_answered_by_the_total(db):
    found = run(db, by="auditor")
    assert found.metrics[0].value == 5
    assert rows(found) == [["North Office", "3"], ["O'Hare Office", "1"], ["No auditor named", "1"]]


def test_a_comparison_has_a_row_for_each_state_asked_about_and_no_other(db):
    found = run(db, scope={3, 4}, shape="comparison", states=["Texas", "Maine"])
    assert rows(found) == [["Texas", "2"], ["Maine", "0"]]


def test_a_long_ranking_is_not_cut_among_equals(db, monkeypatch):
    monkeypatch.setattr(numbers, "MOST_ROWS", 1)
    found = run(db, by="state")
    assert [row[0] for row in rows(found)] == ["Ohio", "Texas", "No state named"]
    assert "first 2 rows" in found.limits[-1]


@pytest.mark.parametrize("by", ["year", "programme", "report_type"])
def test_a_scope_that_lacks_the_dimension_still_has_its_total(db, by):
    found = run(db, scope={4}, by=by)
    assert found.metrics[0].value == 1
    assert [row[1] for row in rows(found)] == ["1"]


def test_recommendations_are_counted_when_they_are_what_is_asked(db):
    assert run(db, "How many recommendations were made?").metrics[0].value == 2
    assert run(db, "How many audits made recommendations?").metrics[0].unit == "reports"


MEASURES = {
    "answer_sql": "SELECT sum(amount) AS total FROM findings",
    "answer_columns": [{"name": "total", "label": "Amounts in findings", "unit": "dollars"}],
    "table_sql": "SELECT year, sum(amount) AS total FROM findings JOIN reports r ON r.id = report_id GROUP BY year",
    "table_title": "Amounts by year",
    "table_columns": [
        {"name": "year", "label": "Year", "unit": "year"},
        {"name": "total", "label": "Amount", "unit": "dollars"},
    ],
    "chart": "columns",
}


def test_a_model_writes_any_query_and_code_copies_the_figures(db):
    with Scripted(Measures=MEASURES) as server:
        found = run(db, "How much money?", model=server.connect())
    assert (found.metrics[0].value, found.metrics[0].unit) == (1200.5, "dollars")
    assert rows(found) == [["Not given", "$1,200.50"]]
    assert values(found, "Reports") == [5]
    assert "mixed kinds" in found.limits[0]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"answer_sql": "SELECT sum(amont) AS total FROM findings"}, "Did you mean"),
        ({"answer_sql": "SELECT 42 AS total"}, "from the tables"),
        ({"answer_sql": "SELECT count(*) AS n FROM findings"}, "which has n"),
        ({"answer_sql": "SELECT sum(amount) AS total FROM findings WHERE amount < 0"}, "NULL"),
        ({"table_sql": "SELECT year, 1 AS total FROM reports WHERE year = 1900"}, "no rows"),
        ({"table_title": "Losses rose 40 percent"}, "no figure"),
    ],
)
def test_a_model_sees_what_is_wrong_with_its_query_or_its_result(db, change, complaint):
    with Scripted(Measures=[MEASURES | change, MEASURES]) as server:
        assert run(db, model=server.connect()).metrics[0].value == 1200.5
    assert complaint in server.requests[1].complaint


def test_the_standard_count_never_stands_in_for_a_models_in_silence(db):
    with Scripted(Measures="I cannot.") as server:
        found = run(db, model=server.connect())
    assert found.metrics[0].value == 5
    assert "no usable query" in found.limits[0]


def test_the_fewest_the_number_of_states_and_a_share_are_what_is_answered(db):
    fewest = run(db, "Which state was audited least?", by="state")
    assert [metric.value for metric in fewest.metrics[:2]] == ["Utah", 1]
    assert run(db, "How many states were audited?", by="state").metrics[0].value == 3
    assert (
        "These are 40% of the 5 visible reports in the corpus." in run(db, "What share of audits?", scope=[1, 2]).limits
    )
