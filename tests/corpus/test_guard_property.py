"""A guarded query gives what the same SQL gives on a copy from which the other reports were really deleted."""

import random
from collections import Counter

import duckdb
import pytest

from tests.foreign import random_store
from tieout.contracts.settings import Settings
from tieout.corpus.catalog import own_catalog
from tieout.corpus.reader import open_corpus

TABLES = {
    "reports": ("id", "title"),
    "findings": ("report_id", "text"),
    "recommendations": ("report_id", "text"),
    "objectives": ("report_id", "text"),
    "passages": ("report_id", "text"),
    "keywords": ("id", "text"),
    "report_keywords": ("keyword_id", "CAST(report_id AS TEXT)"),
    "report_tags": ("report_id", "value"),
}


class Queries:
    """Every query yields (k, v). Aliases and CTEs borrow the names of real tables, in any letter case."""

    def __init__(self, dice):
        self.dice = dice

    def spelt(self, name):
        return self.dice.choice([name, name.upper(), name.title(), f'"{name}"', f'"{name.title()}"'])

    def table(self, ctes):
        name = self.dice.choice([*TABLES, *ctes, *ctes])
        if name in ctes and not (name in TABLES and self.dice.random() < 0.3):
            return f"SELECT k, v FROM {self.spelt(name)}"
        key, value = TABLES[name]
        schema = "main." if name in ctes or self.dice.random() < 0.1 else ""
        alias = self.dice.choice(["", f" AS {self.spelt(self.dice.choice(list(TABLES)))}"])
        return f"SELECT {key} AS k, {value} AS v FROM {schema}{self.spelt(name)}{alias}"

    def query(self, depth, ctes=()):
        if depth == 0:
            return self.table(ctes)
        dice = self.dice
        one, other = self.query(depth - 1, ctes), self.query(dice.randrange(depth), ctes)
        a, b = dice.sample(list(TABLES), 2)
        if dice.random() < 0.3:
            second = self.query(0, (*ctes, a))
            body = self.query(depth - 1, (*ctes, a, b))
            return f"WITH {self.spelt(a)} AS ({one}), {self.spelt(b)} AS ({second}) SELECT * FROM ({body}) AS body"
        join = dice.choice(["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"])
        negated = dice.choice(["", "NOT "])
        return dice.choice(
            [
                f"SELECT {a}.k, {b}.v FROM ({one}) AS {a} {join} ({other}) AS {b} ON {a}.k = {b}.k",
                f"SELECT k, {a}.v FROM ({one}) AS {a} {join} ({other}) AS {b} USING (k)",
                f"({one}) {dice.choice(['UNION', 'UNION ALL', 'EXCEPT', 'INTERSECT'])} ({other})",
                f"SELECT * FROM ({one}) AS {a} WHERE k {negated}IN (SELECT k FROM ({other}) AS {b}) OR 1 = 0",
                f"SELECT * FROM ({one}) AS {a} WHERE {negated}EXISTS "
                f"(SELECT 1 FROM ({other}) AS {b} WHERE {b}.k = {a}.k)",
                f"SELECT (SELECT count(*) FROM ({other}) AS {b}) AS k, v FROM ({one}) AS {a}",
                f"SELECT count(*) AS k, max(v) AS v FROM ({one}) AS {a} GROUP BY {a}.k % 3 HAVING count(*) > 1",
                f"SELECT rank() OVER (ORDER BY {a}.k) AS k, v FROM ({one}) AS {a}",
                f"SELECT * FROM ({one}) AS {a} ORDER BY k DESC, v LIMIT 7",
            ]
        )


def filtered_copy(store, scope):
    copy = duckdb.connect(":memory:")
    copy.execute(f"ATTACH '{store}' AS store (READ_ONLY)")
    for name in own_catalog().tables:
        copy.execute(f"CREATE TABLE {name} AS SELECT * FROM store.{name}")
    copy.execute("DETACH store; DELETE FROM reports WHERE hidden")
    if scope is not None:
        copy.execute(f"DELETE FROM reports WHERE NOT list_contains({[0, *scope]}, id)")
    for name in TABLES.keys() - {"reports", "keywords"}:
        copy.execute(f"DELETE FROM {name} WHERE report_id NOT IN (SELECT id FROM reports)")
    copy.execute("DELETE FROM keywords WHERE id NOT IN (SELECT keyword_id FROM report_keywords)")
    return copy


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return random_store(tmp_path_factory.mktemp("property"))


@pytest.mark.parametrize(
    ("seed", "size", "large"), [(1, None, False), (2, 0, False), (3, 4, False), (4, 25, False), (5, 25, True)]
)
def test_guarded_results_equal_those_of_a_physically_filtered_database(store, seed, size, large, monkeypatch):
    if large:
        monkeypatch.setattr("tieout.corpus.connect.opening.LARGE", 0)
    dice = random.Random(seed)
    scope = None if size is None else dice.sample(range(1, 45), size)
    answered = 0
    with filtered_copy(store, scope) as copy, open_corpus(Settings(db=str(store))) as corpus:
        for _ in range(40):
            sql = Queries(dice).query(dice.randint(0, 3))
            expected = Counter(copy.execute(sql).fetchall())
            assert Counter(map(tuple, corpus.query(sql, scope=scope).rows)) == expected, sql
            answered += bool(expected)
    assert answered >= 15 or size == 0


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id, text FROM findings WHERE id IN ({ids})",
        "SELECT id, text FROM findings WHERE id NOT IN ({ids})",
        "SELECT id, text FROM findings WHERE id IN ({ids}) OR report_id = 2",
        "SELECT r.id, f.id FROM reports r LEFT JOIN findings f ON f.report_id = r.id AND r.id IN ({ids}) AND f.id = 3",
        "SELECT r.id, f.id FROM reports r FULL JOIN findings f ON f.report_id = r.id AND f.id IN ({ids})",
        "SELECT r.id, f.id FROM findings f RIGHT JOIN reports r ON f.report_id = r.id WHERE f.report_id IN ({ids})",
    ],
)
def test_skipping_rows_in_a_large_store_changes_no_result(store, sql, monkeypatch):
    monkeypatch.setattr("tieout.corpus.connect.opening.LARGE", 0)
    sql = sql.format(ids=", ".join(map(str, range(1, 60, 2))))
    with filtered_copy(store, None) as copy, open_corpus(Settings(db=str(store))) as corpus:
        assert Counter(map(tuple, corpus.query(sql).rows)) == Counter(copy.execute(sql).fetchall()) != Counter()
