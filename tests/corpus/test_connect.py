import json
import socket
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import tieout
from tests import postgres
from tests.foreign import SECRET, foreign_postgres, foreign_sqlite, random_store
from tests.support import cli
from tieout.contracts.errors import QueryRefused, Stopped, UsageError
from tieout.contracts.settings import Settings
from tieout.corpus.connect.opening import open_database
from tieout.corpus.connect.setup import set_up
from tieout.corpus.connect.url import engine_url, label_of
from tieout.corpus.reader import open_corpus
from tieout.ingest.load import ingest


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return random_store(tmp_path_factory.mktemp("connect"))


@pytest.fixture
def sqlite_db(store, tmp_path):
    (tmp_path / "theirs").mkdir()
    return foreign_sqlite(store, tmp_path / "theirs" / "office.db")


@pytest.fixture
def postgres_db(store):
    return foreign_postgres(store, postgres.shared_server().new_database())


@pytest.fixture(params=["sqlite_db", "postgres_db"])
def db(request):
    return request.getfixturevalue(request.param)


def change(db, *statements):
    if "://" in db:
        postgres.execute(db, *statements)
    else:
        with closing(sqlite3.connect(db)) as connection:
            connection.executescript(";".join(statements))


def rows(db, sql, **settings):
    with open_corpus(Settings(db=db, **settings)) as corpus:
        return corpus.query(sql).rows


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def test_the_draft_maps_an_offices_tables_and_both_of_its_rules(db, store):
    connected = set_up(db, Settings())
    assert connected.rows["reports"] == 32
    assert "Not mapped, and so out of reach of every query: users." in connected.notes
    for sql in (
        "SELECT id, title, auditor, state, summary, year, left(published, 7) FROM reports",
        "SELECT id, report_id, position, text, amount FROM findings",
        "SELECT id, report_id, text, finding_id FROM recommendations",
        "SELECT report_id, text FROM objectives",
        "SELECT report_id, text FROM keywords k JOIN report_keywords l ON l.keyword_id = k.id",
    ):
        assert rows(db, sql) == rows(str(store), sql) != []
    assert rows(db, "SELECT k.text, v.text FROM keyword_variants v JOIN keywords k ON k.id = v.keyword_id") == [
        ["Dental", "Orthodontic"]
    ]
    assert rows(db, "SELECT count(*) FROM passages") == [[0]]
    with open_corpus(Settings(db=db)) as corpus:
        assert corpus.index.search("timesheets", limit=5)
        assert not corpus.index.search(SECRET, limit=5)
        assert "users" not in corpus.describe()
        for sql in ("SELECT * FROM users", "SELECT status FROM reports", "SELECT * FROM keyword_mappings"):
            with pytest.raises(QueryRefused, match="There is no"):
                corpus.query(sql)


def test_a_change_renews_the_fingerprint_the_tags_and_the_index(db):
    set_up(db, Settings())

    def state():
        with open_corpus(Settings(db=db)) as corpus:
            tags = corpus.query("SELECT report_id FROM report_tags WHERE value = 'Oregon'").rows
            return corpus.fingerprint, tags, [hit.report_id for hit in corpus.index.search("lighthouse", limit=5)]

    before = state()
    change(db, "UPDATE users SET email = 'b'", "UPDATE reports SET report_title = 'x' WHERE id = 5")
    assert state() == before
    change(db, "UPDATE reports SET report_title = 'Lighthouses', state = 'OR' WHERE id = 3")
    assert before[1:] == ([], [])
    assert state()[1:] == ([[3]], [3])
    change(db, "UPDATE reports SET status = 'never seen before' WHERE id = 3")
    assert state()[1:] == ([], [])
    with open_corpus(Settings(db=db)) as corpus:
        assert len([each for each in corpus.index_folder.parent.iterdir() if each.is_dir()]) == 2


def test_a_file_that_was_scanned_once_is_scanned_again_when_it_changes(sqlite_db, monkeypatch):
    monkeypatch.setattr("tieout.corpus.connect.fingerprint._SETTLED_SECONDS", 0)
    set_up(sqlite_db, Settings())
    with open_corpus(Settings(db=sqlite_db)) as old, open_corpus(Settings(db=sqlite_db)) as new:
        before = old.fingerprint
        change(sqlite_db, "UPDATE findings SET financial_impact = 7")
        assert new.fingerprint != before


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM findings",
        "COMMIT; DELETE FROM findings",
        "WITH gone AS (DELETE FROM findings RETURNING id) SELECT * FROM gone",
        "CREATE TABLE extra (id INTEGER)",
        "VACUUM INTO 'copy.db'",
        "ATTACH 'copy.db' AS copy",
    ],
)
def test_sql_that_skips_the_guard_cannot_write(db, sql):
    with closing(open_database(db, 5)) as database:
        before = database.tables(), database.rows("SELECT count(*) FROM findings", 5)
        with pytest.raises(QueryRefused):
            database.rows(sql, 5)
        assert (database.tables(), database.rows("SELECT count(*) FROM findings", 5)) == before
    assert not Path("copy.db").exists()


def test_an_endless_query_is_stopped_and_the_next_one_runs(db):
    set_up(db, Settings())
    tables = ", ".join(f"reports t{n}" for n in range(8))
    with open_corpus(Settings(db=db, query_seconds=0.5)) as corpus:
        with pytest.raises(QueryRefused, match="time limit"):
            corpus.query(f"SELECT max({' + '.join(f't{n}.id' for n in range(8))}) FROM {tables}")
        assert corpus.query("SELECT 1").rows == [[1]]


def test_a_hidden_row_neither_causes_an_error_nor_is_quoted_in_one(db):
    set_up(db, Settings())
    trap = f"CAST(CASE WHEN text LIKE '%{SECRET}%' THEN text ELSE '1' END AS INTEGER) = 1"
    assert rows(db, f"SELECT id FROM findings WHERE {trap}") == rows(db, "SELECT id FROM findings")
    with pytest.raises(QueryRefused, match=r"convert|invalid input") as refusal:
        rows(db, "SELECT id FROM findings WHERE CAST(text AS INTEGER) = 1")
    assert SECRET not in str(refusal.value)


def test_after_connect_the_path_is_enough_from_any_folder_and_the_file_is_untouched(sqlite_db, tmp_path):
    before = Path(sqlite_db).read_bytes()
    connected = cli("connect", "sqlite:///theirs/office.db", "--catalog", "mine.toml")
    assert connected.returncode == 0, connected.stderr
    assert str(tmp_path / "mine.toml") in connected.stdout
    asked = cli("sql", "SELECT count(*) FROM report_tags", "--db", "office.db", "--json", cwd=tmp_path / "theirs")
    assert json.loads(asked.stdout)["rows"][0][0] > 32
    assert Path(sqlite_db).read_bytes() == before
    assert [path.name for path in (tmp_path / "theirs").iterdir()] == ["office.db"]


def test_edits_survive_connecting_again_and_a_named_catalog_overrides(sqlite_db, tmp_path):
    path = set_up(sqlite_db, Settings()).catalog
    (tmp_path / "first.toml").write_bytes(path.read_bytes())
    edit(path, 'visible = "', 'visible = "id < 3 OR 1 = 0 AND ')
    edit(path, 'id = "id"', 'id = "id"\nstage = { sql = "status", about = "how far it has got" }')
    assert not set_up(sqlite_db, Settings()).drafted
    with open_corpus(Settings(db=sqlite_db)) as corpus:
        assert corpus.query("SELECT id, stage FROM reports", scope={2, 3}).rows == [[2, "published"]]
    assert rows(sqlite_db, "SELECT count(*) FROM reports", catalog=tmp_path / "first.toml") == [[32]]
    edited = path.read_bytes()
    assert set_up(sqlite_db, Settings(), redraft=True).rows["reports"] == 32
    assert path.with_name(f"{path.name}.1.old").read_bytes() == edited


MISTAKES = [
    ('title = "report_title"', 'title = "report_titel"', "no column report_titel. Did you mean report_title?"),
    ('title = "report_title"', "title = '\"report_titel\"'", "no column report_titel"),
    ('title = "report_title"', "", "tables.reports.columns.title is missing"),
    ('summary = "', 'sumary = "', "Did you mean summary?"),
    ('from = "findings"', 'from = "finding"', "Did you mean findings?"),
    ('visible = "', 'visibel = "', "tables.reports.visibel"),
    ('visible = "', 'visible = "hiden AND ', "Did you mean hidden?"),
    ('visible = "', 'visible = "1 = 1 -- ', "no comment"),
    ('visible = "', 'visible = "1 = 1) OR (', "not one SQL expression"),
    ('title = "report_title"', 'title = "nothing(report_title)"', "tables.reports.columns.title"),
    ('id = "id"', 'id = "report_title"', "must be a whole number"),
    ('id = "id"', 'id = "id % 2"', "must be unique"),
    ("[tables.objectives]", '[tables.users]\nfrom = "users"\ncolumns = {}\n[tables.objectives]', "not one of Tieout's"),
    ("format_version = 1", "format_version = 2", "Upgrade Tieout"),
    ("format_version = 1", "format_version = ", "not valid TOML"),
]


def test_each_mistake_in_a_catalog_is_named(db):
    path = set_up(db, Settings()).catalog
    good = path.read_bytes()
    for old, new, words in MISTAKES:
        path.write_bytes(good)
        edit(path, old, new)
        with pytest.raises(UsageError) as error:
            set_up(db, Settings())
        assert words in str(error.value)
        assert str(path) in str(error.value)


def test_other_names_and_untidy_values_are_read(db):
    change(
        db,
        *(f"DROP TABLE {name}" for name in ("reports", "findings", "keywords", "report_keywords_association")),
        'CREATE TABLE "Audits" ("AuditID" INTEGER, "Name" TEXT, "Year" TEXT, "Month" TEXT, '
        "is_public TEXT, deleted_at TEXT)",
        "INSERT INTO \"Audits\" VALUES (1, 'a', '2019', 'June', 'Yes', NULL), (2, 'b', 'n/a', '7', 'true', NULL), "
        "(3, 'c', '2019', '11', 'false', NULL), (4, 'd', '2019', NULL, 'true', '2020'), "
        "(5, 'e', '2020', '?', '1', NULL)",
        "CREATE TABLE observations (id INTEGER, audit_id INTEGER, body TEXT, amount TEXT, deleted BOOLEAN)",
        "INSERT INTO observations VALUES (1, 1, 'x', '$1,234.50', NULL), (2, 1, 'y', 'unknown', FALSE), "
        "(3, 1, 'z', '1', TRUE), (4, 3, 'hidden', '1', FALSE)",
    )
    set_up(db, Settings())
    assert rows(db, "SELECT external_id, title, year, published FROM reports") == [
        ["1", "a", 2019, "2019-06"],
        ["2", "b", None, None],
        ["5", "e", 2020, "2020"],
    ]
    assert rows(db, "SELECT text, amount FROM findings") == [["x", 1234.5], ["y", None]]


def test_somebody_elses_duckdb_file_can_be_connected():
    with duckdb.connect("theirs.duckdb") as connection:
        connection.execute("CREATE TABLE reports AS SELECT 1 AS id, 'Medicaid' AS title, DATE '2020-03-04' AS date")
    set_up("theirs.duckdb", Settings())
    sql = "SELECT published, year, value FROM reports JOIN report_tags ON report_id = id AND kind = 'programme'"
    assert rows("theirs.duckdb", sql) == [["2020-03-04", 2020, "Medicaid"]]


def test_a_database_with_no_reports_leaves_a_draft_to_fill_in(tmp_path):
    change("shop.db", "CREATE TABLE orders (id INTEGER)")
    with pytest.raises(UsageError, match="No table of reports"):
        set_up("shop.db", Settings(catalog=tmp_path / "shop.toml"))
    assert tomllib.loads((tmp_path / "shop.toml").read_text(encoding="utf-8"))["tables"]["reports"]["from"] == ""


def test_with_an_empty_vocabulary_only_our_own_names_are_recognised(tmp_path):
    (tmp_path / "databases.toml").touch()
    change("a.db", "CREATE TABLE reports (id, title, hidden)", "INSERT INTO reports VALUES (1, 'a', 0), (2, 'b', 1)")
    assert set_up("a.db", Settings(vocabulary=tmp_path)).rows["reports"] == 1


@pytest.mark.parametrize("password", ["plain", "p@ss/w#rd?x", "a:b@c?d=e"])
def test_a_label_holds_no_part_of_a_password(password):
    url = f"postgresql://ann:{password}@db.example:5433/audits?sslmode=require"
    assert label_of(url) == "postgresql://ann@db.example:5433/audits?sslmode=require"
    assert engine_url(url).password == password
    assert label_of("trino://ann@h:8080/a/b?access_token=abc&password=p@ss") == "trino://ann@h:8080/a/b"


def test_no_password_is_shown_or_stored_and_the_label_opens_with_one_from_the_environment(postgres_db, monkeypatch):
    connected = cli("connect", postgres_db, "--json")
    answer = json.loads(connected.stdout)
    assert postgres.PASSWORD not in connected.stdout + connected.stderr
    assert postgres.PASSWORD not in Path(answer["catalog"]).read_text(encoding="utf-8")
    with pytest.raises(UsageError, match="TIEOUT_DB_PASSWORD") as error:
        rows(postgres_db.replace(postgres.PASSWORD, "wrong-one"), "SELECT 1")
    assert "wrong-one" not in str(error.value)
    with pytest.raises(UsageError, match="TIEOUT_DB_PASSWORD"):
        rows(answer["db"], "SELECT 1")
    monkeypatch.setenv("TIEOUT_DB_PASSWORD", postgres.PASSWORD)
    assert rows(answer["db"], "SELECT count(*) FROM reports") == [[32]]


def test_a_run_folder_holds_no_password(postgres_db, tmp_path):
    set_up(postgres_db, Settings())
    answer = tieout.ask("Which audits are about timesheets?", db=postgres_db, runs=tmp_path / "runs")
    stored = b"".join(path.read_bytes() for path in answer.run.rglob("*") if path.is_file())
    assert label_of(postgres_db).encode() in stored
    assert postgres.PASSWORD.encode() not in stored


def test_our_own_store_in_postgres_needs_no_catalog(store):
    url = postgres.shared_server().new_database()
    ingest([store.with_suffix(".jsonl")], Settings(db=url))
    assert set_up(url, Settings()).catalog is None
    for table in ("reports", "findings", "keywords", "report_tags"):
        assert rows(url, f"SELECT * FROM {table}") == rows(str(store), f"SELECT * FROM {table}")


@pytest.mark.parametrize("scheme", ["postgresql", "trino"])
def test_a_server_that_is_not_there_is_one_clear_error(scheme):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # Held and not listening, so that the port is nobody else's.
        place = f"127.0.0.1:{ours.getsockname()[1]}/audits"
        with pytest.raises(UsageError, match=f"{scheme}://ann@{place}") as error:
            rows(f"{scheme}://ann:hunter2@{place}", "SELECT 1")
    assert "hunter2" not in str(error.value)


def test_a_dropped_connection_is_made_again_and_a_lost_database_stops_the_run(postgres_db):
    set_up(postgres_db, Settings())
    name, admin = postgres_db.rpartition("/")[2], postgres.shared_server().url("postgres")
    with open_corpus(Settings(db=postgres_db)) as corpus:
        postgres.execute(
            admin, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
        )
        assert corpus.query("SELECT 1").rows == [[1]]
        postgres.execute(admin, f"DROP DATABASE {name} WITH (FORCE)")
        with pytest.raises(Stopped, match="Cannot connect"):
            corpus.query("SELECT 1")


def test_a_database_of_another_kind_is_named_without_its_password():
    with pytest.raises(UsageError, match="cannot read mysql://") as error:
        rows("mysql://ann:hunter2@host/db", "SELECT 1")
    assert "hunter2" not in str(error.value)
