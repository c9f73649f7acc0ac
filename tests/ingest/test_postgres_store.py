import json

import pytest

from tests.ingest.corpora import SETTINGS, counts, exported, found, load, report
from tests.postgres import PASSWORD, execute, postgres_url  # noqa: F401
from tests.support import cli
from tieout.contracts.errors import TieoutError, UsageError
from tieout.contracts.settings import Settings
from tieout.ingest import manage

REPORTS = (
    report(
        1, summary="A walrus\tin C:\\pool\r\n\\N 100% :x ’", findings=[{"text": "Kept.", "amount": 0.1}], keywords=["k"]
    ),
    report(2, summary="Another walrus.", text="Some text."),
)


@pytest.fixture
def team(postgres_url):  # noqa: F811
    return Settings(db=postgres_url)


def test_postgres_holds_the_same_corpus_as_duckdb_through_every_change(team):
    for settings in (SETTINGS, team):
        load(*REPORTS, settings=settings)
        assert counts(load(*REPORTS, settings=settings)) == (0, 0, 2, 0)
        load(REPORTS[0] | {"findings": ["New.", "Kept."], "keywords": []}, settings=settings)
        manage.hide(settings, 2)
        manage.correct(settings, 1, "state", "Ohio")
    assert exported(team) == exported()
    assert manage.summary(team).model_dump(exclude={"corpus"}) == manage.summary(SETTINGS).model_dump(
        exclude={"corpus"}
    )
    assert execute(team.db, "SELECT summary FROM reports WHERE id = 1") == [(REPORTS[0]["summary"],)]
    assert found("walrus", team) == [1]
    done = cli("sql", "SELECT id FROM findings ORDER BY position", "--db", team.db, "--json")
    assert json.loads(done.stdout)["rows"] == [[2], [1]]


def test_a_database_with_other_tables_is_never_written_to(team):
    execute(team.db, "CREATE TABLE users (id INT)")
    with pytest.raises(UsageError, match="nothing is written") as refusal:
        load(*REPORTS, settings=team)
    assert PASSWORD not in str(refusal.value)
    assert execute(team.db, "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == [(1,)]


def test_a_change_that_fails_half_way_leaves_the_corpus_as_it_was(team):
    load(*REPORTS, settings=team)
    before = exported(team)
    execute(team.db, "ALTER TABLE findings ADD CHECK (text <> 'Refused.')")
    with pytest.raises(TieoutError, match="is as it was"):
        load(report(1, findings=["Refused."]), settings=team)
    assert (exported(team), found("walrus", team)) == (before, [1, 2])


def test_a_wrong_password_is_named_and_not_shown(team):
    with pytest.raises(TieoutError, match="password authentication failed") as refusal:
        load(*REPORTS, settings=Settings(db=team.db.replace(PASSWORD, "wr@ng/guess")))
    assert "guess" not in str(refusal.value)
