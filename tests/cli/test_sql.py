import json

import pytest

from tests.foreign import random_store
from tests.support import ROOT, cli


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return random_store(tmp_path_factory.mktemp("sql"))


def test_json_holds_columns_rows_and_whether_they_were_cut(store):
    done = cli("sql", "SELECT id FROM reports", "--db", store, "--max-rows", 2, "--json")
    assert json.loads(done.stdout) == {"columns": ["id"], "rows": [[1], [2]], "truncated": True}
    assert (done.returncode, "cut at the limit of 2 rows" in done.stderr) == (0, True)


def test_a_query_from_standard_input_gives_a_table(store):
    done = cli("sql", "-", "--db", store, stdin=None, input="SELECT external_id, id FROM reports WHERE id = 12")
    assert done.stdout == "external_id  id\n-----------  --\nA-12         12\n(1 row)\n"


def test_a_refusal_exits_1_with_one_message(store):
    done = cli("sql", "SELECT titel FROM reports", "--db", store)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert "Did you mean title?" in done.stderr


@pytest.mark.parametrize(
    ("sql", "dialect", "code"),
    [
        ("SELECT TO_CHAR(Placed, 'YYYY') FROM shop.orders", "postgres", 0),
        ("SELECT `placed` FROM orders", "mysql", 0),
        ("SELECT id FROM reports", "postgres", 1),
        ("SELECT 1", "klingon", 2),
    ],
)
def test_check_needs_no_database_and_takes_any_schema_and_dialect(tmp_path, sql, dialect, code):
    (tmp_path / "shop.json").write_text(json.dumps({"shop.orders": {"placed": "timestamp"}}), encoding="utf-8")
    done = cli("sql", sql, "--check", "--catalog", "shop.json", "--dialect", dialect, "--db", "absent.duckdb")
    assert done.returncode == code
    assert "Traceback" not in done.stderr


def test_check_takes_our_own_catalog_file():
    done = cli(
        "sql",
        "-- titles\nSELECT title FROM reports",
        "--check",
        "--catalog",
        ROOT / "schema" / "catalog.toml",
        "--json",
    )
    assert json.loads(done.stdout) == {"ok": True, "columns": ["title"], "rows": []}
