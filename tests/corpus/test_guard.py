import json
import re
from datetime import date
from pathlib import Path

import duckdb
import pytest

from benchmarks.guard import refused_of
from tests.foreign import SECRET, random_store
from tieout.contracts.errors import QueryRefused
from tieout.contracts.settings import Settings
from tieout.corpus.catalog import examples, full_catalog, own_catalog
from tieout.corpus.guard.rewrite import Guard
from tieout.corpus.reader import open_corpus
from tieout.corpus.store_layout import TABLES

CASES = Path(__file__).parent / "guard_cases"
REFUSED = [case.strip().split("\n") for case in (CASES / "refused.txt").read_text(encoding="utf-8").split("\n\n")[1:]]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return random_store(tmp_path_factory.mktemp("guard"))


@pytest.fixture(scope="module")
def corpus(store):
    with open_corpus(Settings(db=str(store))) as corpus:
        yield corpus


@pytest.mark.parametrize(("sql", "words"), REFUSED)
def test_a_refusal_names_its_cause(sql, words):
    with pytest.raises(QueryRefused, match=re.escape(words)):
        Guard(own_catalog()).check(sql)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT " + "(" * 3000 + "1" + ")" * 3000,
        "SELECT 'a\x00b'",
        "SELECT '\udcff'",
        "SELECT 1 AS a0, " + ", ".join(f"a{n} + a{n} AS a{n + 1}" for n in range(40)),
        "SELECT " + "replace(" * 6 + "'a'" + ", 'a', 'aaaaaaaaaa')" * 6,
        "WITH t0 AS (SELECT 'a' AS x)"
        + "".join(f", t{n + 1} AS (SELECT x || x AS x FROM t{n})" for n in range(16))
        + " SELECT x FROM t16",
    ],
    ids=["deep", "nul", "surrogate", "doubling aliases", "growing text", "doubling text"],
)
def test_a_monstrous_query_is_refused_and_is_no_crash(corpus, sql):
    with pytest.raises(QueryRefused):
        corpus.query(sql)


def test_a_long_chain_of_conditions_is_accepted(corpus):
    sql = "SELECT id FROM reports WHERE " + " OR ".join(f"(id = {n} AND id > 0)" for n in range(3, 900, 3))
    assert corpus.query(sql, scope={1, 3, 6}).rows == [[3], [6]]


def test_the_catalog_lists_the_columns_that_the_store_has():
    assert {name: list(table.columns) for name, table in own_catalog().tables.items()} == {
        name: list(columns) for name, columns in TABLES.items() if not name.startswith("tieout_")
    }


def test_every_listed_function_is_accepted():
    for call in full_catalog().calls:
        assert Guard(own_catalog()).check(f"SELECT {call} AS a FROM (SELECT 1 AS x, 2 AS y, 3 AS z) AS v") == ["a"]


def test_the_examples_run_and_are_in_the_description(corpus):
    for example in examples():
        assert "register_" in example.sql or corpus.query(example.sql, today=date(2020, 1, 1)).rows
        assert example.question in corpus.describe()


@pytest.mark.parametrize("table", own_catalog().tables)
def test_no_table_shows_a_hidden_report_even_one_in_scope(corpus, store, table):
    for scope in (None, range(1, 41)):
        rows = corpus.query(f"SELECT * FROM {table}", scope=scope).rows
        assert rows
        assert SECRET not in json.dumps(rows).lower()
    assert corpus.query(f"SELECT * FROM {table}", scope={5, 10}).rows == []
    assert corpus.query(f"SELECT * FROM {table}", scope=()).rows == []


def test_a_hidden_row_neither_causes_an_error_nor_is_quoted_in_one(corpus):
    trap = f"CAST(CASE WHEN text LIKE '%{SECRET}%' THEN text ELSE '1' END AS INTEGER) = 1"
    everything = corpus.query("SELECT id FROM findings").rows
    assert corpus.query(f"SELECT id FROM findings WHERE {trap}").rows == everything
    with pytest.raises(QueryRefused, match="Conversion Error") as refusal:
        corpus.query("SELECT id FROM findings WHERE text = 5")
    assert SECRET not in str(refusal.value)


def test_the_clock_stands_at_the_runs_date(corpus):
    sql = "SELECT CURRENT_DATE, today(), now(), CURRENT_TIMESTAMP, localtimestamp, CURRENT_TIME, age(DATE '2001-02-01')"
    midnight = "2001-02-03 00:00:00"
    assert corpus.query(sql, today=date(2001, 2, 3)).rows == [
        ["2001-02-03", "2001-02-03", midnight, midnight, midnight, "00:00:00", "2 days"]
    ]


def test_a_result_cut_by_the_row_limit_says_so(store):
    with open_corpus(Settings(db=str(store), max_rows=3)) as corpus:
        cut = corpus.query("SELECT id FROM reports LIMIT 1000")
        assert (cut.rows, cut.truncated) == ([[1], [2], [3]], True)
        assert not corpus.query("SELECT id FROM reports LIMIT 3").truncated
        assert not corpus.query("SELECT id FROM reports WHERE id < 4").truncated


def test_headings_are_as_written_and_distinct(corpus):
    sql = "SELECT r.id, f.id, count(*), max(f.amount) AS Largest FROM reports r, findings f GROUP BY ALL"
    assert corpus.query(sql).columns == ["id", "id_2", "count(*)", "Largest"]


def test_values_are_what_json_can_hold(corpus):
    sql = "SELECT 1 / 0, 0 / 0, 1.50, sum(10), DATE '2020-01-02', [1, NULL], CAST(0.1 AS DOUBLE) + 0.2, 123456789012.25"
    assert corpus.query(sql).rows == [[None, None, 1.5, 10, "2020-01-02", "[1, NULL]", 0.3, 123456789012.25]]


def test_ties_are_broken_without_disturbing_the_order_asked_for(corpus):
    rows = corpus.query("SELECT title, year FROM reports WHERE year > 0 ORDER BY year DESC").rows
    assert rows == sorted(rows, key=lambda row: (-row[1], row[0]))


def test_the_executed_sql_gives_the_result_by_itself(corpus, store):
    result = corpus.query("SELECT report_id, count(*) FROM findings GROUP BY 1", scope=range(20))
    with duckdb.connect(":memory:") as plain:
        plain.execute(f"ATTACH '{store}' AS s (READ_ONLY); USE s")
        assert [list(row) for row in plain.execute(result.executed_sql).fetchall()] == result.rows != []


def test_at_least_97_percent_of_good_queries_are_accepted(shared_data):
    refused, total = refused_of(shared_data / "checks" / "defog_queries.jsonl")
    assert total > 300
    assert len(refused) <= 0.03 * total
