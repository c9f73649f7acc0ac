"""SQLite and PostgreSQL, in an office's own shape, answer as Tieout's own store does."""

import pytest

from tests.foreign import foreign_postgres, foreign_sqlite, random_store
from tests.postgres import shared_server
from tests.same import PORTABLE, rows_of, run_of
from tieout.contracts.settings import Settings
from tieout.corpus.connect.setup import set_up
from tieout.corpus.reader import open_corpus


def copy_of(store, kind, folder):
    if kind == "sqlite":
        db = foreign_sqlite(store, folder / "office.db", whole=True)
    else:
        db = foreign_postgres(store, shared_server().new_database(), whole=True)
    set_up(db, Settings())
    return db


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return random_store(tmp_path_factory.mktemp("same"))


@pytest.fixture(scope="module")
def own(store):
    with open_corpus(Settings(db=str(store))) as corpus:
        yield corpus


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def other(request, store):
    with open_corpus(Settings(db=copy_of(store, request.param, store.parent))) as corpus:
        yield corpus


@pytest.mark.parametrize("sql", PORTABLE)
def test_a_query_gives_the_same_rows_in_the_same_order(own, other, sql):
    assert rows_of(other, sql) == rows_of(own, sql)


def test_a_scope_confines_every_table_alike(own, other):
    for table in own.catalog.tables:
        for scope in ((), (1, 2, 5, 10, 11)):
            assert rows_of(other, f"SELECT * FROM {table}", scope) == rows_of(own, f"SELECT * FROM {table}", scope)


@pytest.fixture(scope="module")
def own_run(oig_db, tmp_path_factory):
    return run_of(oig_db, tmp_path_factory.mktemp("runs"))


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_the_main_corpus_gives_the_same_scope_counts_and_claims(oig_db, own_run, kind, tmp_path):
    assert len(own_run["scope"]) > 10
    assert own_run["counts"]
    assert len(own_run["claims"]) > 10
    assert run_of(copy_of(oig_db, kind, tmp_path), tmp_path) == own_run
