from concurrent.futures import ThreadPoolExecutor
from datetime import date

import duckdb
import pytest
from sqlglot import exp

from tests.foreign import random_store
from tests.support import write_jsonl
from tieout.contracts.errors import QueryRefused, UsageError
from tieout.contracts.settings import Settings
from tieout.corpus import lookups
from tieout.corpus.connect.duckdb import DuckDatabase
from tieout.corpus.quoting import identifier, literal
from tieout.corpus.reader import open_corpus
from tieout.ingest.load import ingest


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return random_store(tmp_path_factory.mktemp("reader"))


@pytest.fixture
def corpus(store):
    with open_corpus(Settings(db=str(store))) as corpus:
        yield corpus


def add(db, *numbers):
    reports = [{"external_id": number, "title": f"Audit {number}"} for number in numbers]
    ingest([write_jsonl(db.with_suffix(".jsonl"), reports)], Settings(db=str(db)))
    return Settings(db=str(db))


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM reports",
        "CREATE TEMP TABLE t AS SELECT 1",
        "SELECT 1; SELECT 2",
        "COPY reports TO 'out.csv'",
        "SET enable_external_access = true",
        "SELECT * FROM read_text('note.txt')",
        "SELECT * FROM 'note.csv'",
        "SELECT * FROM glob('*')",
        "SELECT * FROM read_blob('{store}')",
    ],
)
def test_sql_that_skips_the_guard_still_changes_nothing_and_reads_no_file(store, tmp_path, sql):
    for name in ("note.txt", "note.csv"):
        (tmp_path / name).write_text("a,b\n1,2\n", encoding="utf-8")
    before = store.read_bytes()
    database = DuckDatabase(store)
    with pytest.raises(QueryRefused):
        database.rows(sql.format(store=store), 5)
    database.close()
    assert store.read_bytes() == before
    assert not (tmp_path / "out.csv").exists()


def test_an_endless_query_is_stopped_and_the_next_one_runs(store):
    tables = ", ".join(f"reports t{n}" for n in range(9))
    with open_corpus(Settings(db=str(store), query_seconds=0.5)) as corpus:
        with pytest.raises(QueryRefused, match=r"time limit of 0\.5 s"):
            corpus.query(f"SELECT max({' + '.join(f't{n}.id' for n in range(9))}) FROM {tables}")
        assert corpus.query("SELECT 1").rows == [[1]]


def test_after_an_ingest_a_new_corpus_sees_the_new_rows_and_an_old_one_the_old(tmp_path):
    settings = add(tmp_path / "c.duckdb", "A")
    with open_corpus(settings) as old:
        add(tmp_path / "c.duckdb", "B")
        with open_corpus(settings) as new:
            assert new.query("SELECT external_id FROM reports").rows == [["A"], ["B"]]
            assert old.query("SELECT external_id FROM reports").rows == [["A"]]
            assert old.fingerprint != new.fingerprint


def test_threads_share_a_corpus_and_each_keeps_its_own_scope(corpus):
    ids = [1, 2, 3, 4, 6, 7, 8, 9] * 4
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: corpus.query("SELECT id FROM reports", scope={n}).rows[0][0], ids)) == ids


@pytest.mark.parametrize(
    ("content", "words"),
    [(None, "There is no corpus at"), (b"", "empty file"), (b'{"title": "x"}\n' * 9, "not a DuckDB or SQLite")],
)
def test_a_file_that_is_no_database_is_named_and_left_alone(tmp_path, content, words):
    path = tmp_path / "c.duckdb"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(UsageError, match=words):
        open_corpus(Settings(db=str(path)))
    assert (path.read_bytes() if path.exists() else None) == content


def test_a_cut_off_file_is_a_clear_error(store, tmp_path):
    (tmp_path / "c.duckdb").write_bytes(store.read_bytes()[:20_000])
    with pytest.raises(UsageError, match="cannot be read"):
        open_corpus(Settings(db="c.duckdb"))


def test_somebody_elses_database_is_pointed_to_connect():
    with duckdb.connect("theirs.duckdb") as connection:
        connection.execute("CREATE TABLE reports (id INTEGER)")
    with pytest.raises(UsageError, match=r"tieout connect theirs\.duckdb"):
        open_corpus(Settings(db="theirs.duckdb"))


def test_a_store_in_a_newer_format_asks_for_an_upgrade(tmp_path):
    settings = add(tmp_path / "c.duckdb", "A")
    with duckdb.connect(settings.db) as connection:
        connection.execute("UPDATE tieout_meta SET value = '99' WHERE key = 'format_version'")
    with pytest.raises(UsageError, match=r"format 99.*Upgrade"):
        open_corpus(settings)


def test_sources_carry_their_states_and_programmes(corpus):
    ((number, state),) = corpus.query("SELECT id, state FROM reports WHERE state IS NOT NULL LIMIT 1").rows
    results = (corpus.query(sql, scope={number, 5}) for sql in (lookups.SOURCES_SQL, lookups.TAGS_SQL))
    (source,) = lookups.sources_from(*results)
    assert (source.report_id, source.states, source.programmes) == (number, [state], ["Medicaid"])


def test_cells_are_read_in_full_under_a_small_row_limit_and_only_in_scope(store, corpus):
    rows = corpus.query("SELECT id, report_id, text, status FROM recommendations", scope=range(20)).rows
    with open_corpus(Settings(db=str(store), max_rows=3)) as limited:
        cells = lookups.cells(limited, "recommendations", "text", range(500), scope=range(20))
    assert len(rows) > 3
    assert sorted([key, cell.report_id, cell.text, cell.status] for key, cell in cells.items()) == rows


@pytest.mark.parametrize(("table", "column"), [("users", "text"), ("findings", "amount"), ("findings", 'text" FROM x')])
def test_cells_of_anything_but_a_reports_text_are_refused(corpus, table, column):
    with pytest.raises(QueryRefused, match="not a text"):
        lookups.cells(corpus, table, column, [1])


def test_reports_are_found_by_either_number_but_never_when_hidden(corpus):
    names = ["A-02", " a-03", "4", "[Report 6]", "A-05", "5", "999", "9" * 30, "o'x", "²"]
    assert lookups.resolve(corpus, names) == {"A-02": 2, " a-03": 3, "4": 4, "[Report 6]": 6}


def test_the_publishers_number_wins_over_ours(tmp_path):
    with open_corpus(add(tmp_path / "c.duckdb", "2", "X")) as corpus:
        assert lookups.resolve(corpus, ["2"]) == {"2": 1}


@pytest.mark.parametrize("value", ["it's; -- \\' :a %s", "", -3, 2.5, True, None])
def test_a_literal_comes_back_as_it_went_in(corpus, value):
    assert corpus.query(f"SELECT {literal(value)} AS v").rows == [[value]]


@pytest.mark.parametrize("value", ["a'\\'\n\t\"’ $1 ?", "''", 10**20, 1e-07, 1e22, False, date(2017, 3, 3)])
def test_values_and_names_are_quoted_as_sqlglot_quotes_them(value):
    assert literal(value) == exp.convert(value).sql("duckdb")
    assert identifier(str(value)) == exp.to_identifier(str(value), quoted=True).sql("duckdb")
