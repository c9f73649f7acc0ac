"""The limits on time and memory hold inside one value too, where a database does not look."""

import os
import signal
import threading

import psutil
import pytest

from tests.foreign import foreign_sqlite
from tests.support import write_jsonl
from tieout.contracts.errors import QueryRefused
from tieout.contracts.settings import Settings
from tieout.corpus.connect.setup import set_up
from tieout.corpus.reader import open_corpus
from tieout.ingest.load import ingest

ENDLESS = "SELECT count(*) FROM findings WHERE text LIKE '%e%e%e%e%e%e%e%e%e%_#'"
EVERYTHING = "(SELECT string_agg(text, ' ') AS s FROM findings)"
HUGE = f"SELECT length(replace(s, 'e', substring(s, 1, 5000))) FROM {EVERYTHING}"


def load(folder, *titles):
    reports = [
        {"external_id": title, "title": title, "findings": ["These fees were never seen. " * 800]} for title in titles
    ]
    settings = Settings(db=str(folder / "corpus.duckdb"))
    ingest([write_jsonl(folder / f"{titles[0]}.jsonl", reports)], settings)
    return settings.db


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    return load(tmp_path_factory.mktemp("limits"), *(f"Audit {number}" for number in range(50)))


@pytest.fixture(autouse=True)
def _no_process_is_left():
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    "sql", [ENDLESS, "SELECT count(*) FROM findings WHERE text NOT ILIKE replace('xexexexexexexexex_#', 'x', '%')"]
)
def test_a_pattern_that_backtracks_is_stopped_and_the_next_query_runs(db, sql):
    with open_corpus(Settings(db=db, query_seconds=1)) as corpus:
        with pytest.raises(QueryRefused, match="time limit of 1 s"):
            corpus.query(sql)
        assert corpus.query("SELECT count(*) FROM findings WHERE text LIKE '%f_es%seen%'").rows == [[50]]


@pytest.mark.parametrize("kind", ["duckdb", "sqlite"])
def test_a_huge_text_is_refused(db, kind, tmp_path, monkeypatch):
    monkeypatch.setattr("tieout.corpus.connect.workers._MOST_BYTES", 250_000_000)  # The real limit is slow to reach.
    if kind == "sqlite":
        db = foreign_sqlite(db, tmp_path / "office.db", whole=True)
        set_up(db, Settings())
    with open_corpus(Settings(db=db)) as corpus, pytest.raises(QueryRefused, match=r"too much memory|too big"):
        corpus.query(HUGE)


def test_ctrl_c_ends_the_query(db):
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with open_corpus(Settings(db=db)) as corpus:
        corpus.query("SELECT 'a' || 'b'")
        threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
        with pytest.raises(KeyboardInterrupt):
            corpus.query(ENDLESS)
    signal.signal(signal.SIGINT, handler)


def test_a_costly_query_sees_the_corpus_as_it_was_opened(tmp_path):
    with open_corpus(Settings(db=load(tmp_path, "A"))) as corpus:
        load(tmp_path, "B")
        assert corpus.query("SELECT string_agg(title) FROM reports").rows == [["A"]]
