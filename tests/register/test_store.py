import csv
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import openpyxl
import pytest

import tieout
from tests.assistant import marked_parts
from tests.scripted import Scripted
from tests.support import cli, write_jsonl
from tieout.contracts.errors import QueryRefused, Stopped, UsageError
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.domain.folder import _FOR_ANSWERING, load_domain
from tieout.ingest import manage
from tieout.ingest.locate import with_corpus
from tieout.register import builtin
from tieout.register.by_model import read_with_model
from tieout.register.corrections import holds, make_correction
from tieout.register.documents import documents
from tieout.register.store import Register

FOUND = (
    "The Harbor Authority did not inspect its ferries. Of the 100 sampled invoices, 40 were unallowable. "
    "As a result, it improperly claimed $310,400. We recommend that the Authority refund $310,400. "
    "The Authority disagreed with our findings."
)
REPORTS = [
    {"external_id": "H-1", "title": "Ferry Inspections", "summary": FOUND},
    {"external_id": "H-2", "title": "=Dredging Contracts", "summary": "The Port did not bid out $9,000 of dredging."},
]
SETTINGS = Settings(db="c.duckdb")
AMOUNTS = "SELECT value, kind FROM register_amounts WHERE headline AND report_id = 1"


def load(reports=REPORTS, db="c.duckdb"):
    tieout.ingest(write_jsonl(Path("reports.jsonl"), reports), db=db)


def rows(sql, db="c.duckdb", **options):
    with open_corpus(Settings(db=db)) as corpus:
        return Register(corpus).query(sql, **options).rows


def read(*ids):
    with open_corpus(SETTINGS) as corpus:
        return Register(corpus).read(ids)


def correct(field, value, **where):
    with open_corpus(SETTINGS) as corpus:
        register = Register(corpus)
        made = make_correction(*register.readings([1])[1], field, value, by="Reviewer", why="See page 2.", **where)
        register.kept.add(corrections=[made])


def by_model(server, ids=(1, 2), **settings):
    with open_corpus(SETTINGS) as corpus, server.connect(**settings) as model:
        return read_with_model(Register(corpus), ids, model)


def test_a_report_is_read_when_a_query_first_needs_it_and_again_only_when_it_changes():
    load()
    assert rows("SELECT report_id, outcome, response, reader FROM register_reports", scope=[1]) == [
        [1, "adverse", "disagreed", "builtin"]
    ]
    assert (read(1), read(1, 2), read(1, 2)) == (0, 1, 0)
    load([REPORTS[0], REPORTS[1] | {"summary": "The Port did not bid out its dredging."}])
    assert (read(1), read(2)) == (0, 1)


def test_only_the_files_that_a_reader_opens_make_it_read_again(tmp_path):
    def domain(name, files):
        (tmp_path / name / "weights").mkdir(parents=True)
        for file, text in files.items():
            (tmp_path / name / file).write_text(text, encoding="utf-8")
        return load_domain(tmp_path / name)

    shipped = load_domain()
    names = [path.relative_to(shipped.folders[0]) for path in shipped.folders[0].rglob("*.*")]
    broken = domain("broken", {name: "[" for name in names if name.name.startswith(_FOR_ANSWERING)})
    assert broken.reading_digest == shipped.reading_digest and broken.digest != shipped.digest
    assert domain("other", {"samples.toml": "extend = true"}).reading_digest != shipped.reading_digest
    with open_corpus(with_corpus(Settings(), sample=True)) as corpus:
        for document in documents(corpus, Register(corpus).visible()):
            assert builtin.read(document, broken) == builtin.read(document, shipped)


def test_statements_are_the_stored_words_and_join_the_corpus():
    load()
    found = rows(
        "SELECT s.text, substring(r.summary, s.start_at + 1, s.end_at - s.start_at)"
        " FROM register_statements s JOIN reports r ON r.id = s.source_id"
    )
    assert len(found) == 6 and all(text == stored for text, stored in found)


def test_the_register_keeps_to_visibility_and_scope_and_is_read_only():
    load()
    assert rows("SELECT DISTINCT report_id FROM register_statements") == [[1], [2]]
    assert rows("SELECT count(*) FROM register_amounts", scope=[]) == [[0]]
    manage.hide(SETTINGS, 1)
    assert rows("SELECT DISTINCT report_id FROM register_amounts", scope=[1, 2]) == [[2]]
    for sql in ("DELETE FROM register_reports", "SELECT secret FROM register_reports"):
        with pytest.raises(QueryRefused):
            rows(sql)


def test_an_open_corpus_gives_each_query_the_rows_of_its_own_scope_and_moment():
    load()
    outcomes = "SELECT report_id, outcome FROM register_reports"
    with open_corpus(SETTINGS) as corpus:
        query = partial(Register(corpus).query, own=True)
        for scope in ([1, 2], [2], [1], [], [1, 2]):
            assert [row[0] for row in query(outcomes, scope=scope).rows] == scope
        with pytest.raises(QueryRefused):
            query("SELECT CAST(outcome AS INTEGER) FROM register_reports")
        assert query(outcomes, scope=[1]).rows == [[1, "adverse"]]
        correct("outcome", "clean")
        assert query(outcomes, scope=[1]).rows == [[1, "clean"]]


def test_a_damaged_cache_is_made_again_and_several_readers_fill_it_side_by_side():
    load()
    read(1)
    (cache,) = Path("c.duckdb.index").glob("register-*")
    cache.write_bytes(b"spoilt" * 1000)
    assert rows(AMOUNTS) == [[310400, "confirmed"]]
    cache.unlink()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(rows, [AMOUNTS] * 4)) == [[[310400, "confirmed"]]] * 4


def test_nothing_is_written_to_or_beside_a_connected_database(tmp_path):
    (theirs := tmp_path / "theirs").mkdir()
    with closing(sqlite3.connect(theirs / "a.db")) as file, file:
        file.execute("CREATE TABLE reports (id INTEGER PRIMARY KEY, external_id TEXT, title TEXT, summary TEXT)")
        file.execute("CREATE TABLE findings (id INTEGER PRIMARY KEY, report_id INTEGER, text TEXT)")
        file.execute("INSERT INTO reports VALUES (1, 'H-1', 'Ferry Inspections', ?)", [FOUND])
    before, db = (theirs / "a.db").read_bytes(), str(theirs / "a.db")
    assert cli("connect", db).returncode == 0
    done = cli("register", "correct", "H-1", "kind", "at_risk", "--amount", "$310,400", "--why", "Unsure.", "--db", db)
    assert done.returncode == 0, done.stderr
    assert rows(AMOUNTS, db) == [[310400, "at_risk"]]
    assert [path.read_bytes() for path in theirs.iterdir()] == [before]


def test_a_correction_outlasts_a_new_edition_an_export_and_a_models_reading():
    load()
    correct("kind", "estimated", amount="$310,400")
    correct("response", "agreed")
    correct("response", "partly_agreed")
    load([REPORTS[0] | {"summary": f"We reviewed the ferry program. {FOUND}"}])
    assert rows(AMOUNTS) == [[310400, "estimated"]]
    with Scripted(MarkedParts=marked_parts) as server:
        by_model(server)
    Path("out.jsonl").write_text("".join(manage.export(SETTINGS)), encoding="utf-8")
    tieout.ingest("out.jsonl", db="copy.duckdb")
    for db in ("c.duckdb", "copy.duckdb"):
        assert rows("SELECT response, reader, corrected FROM register_reports ORDER BY report_id", db) == [
            ["partly_agreed", "scripted", True],
            ["none_recorded", "scripted", False],
        ]


def test_a_correction_whose_words_are_gone_lapses_and_is_kept():
    load()
    correct("element", "background", statement=0)
    load([REPORTS[0] | {"summary": "The Authority kept no log of repairs."}])
    with open_corpus(SETTINGS) as corpus:
        document, reading = Register(corpus).readings([1])[1]
        (kept,) = Register(corpus).corrections(document)
    assert not reading.corrected and not holds(document, reading, kept)


@pytest.mark.parametrize(
    ("field", "value", "where", "told"),
    [
        ("outcome", "bad", {}, "'adverse', 'clean' or 'unclear'"),
        ("outcom", "clean", {}, "Did you mean outcome"),
        ("kind", "volume", {"amount": "$7"}, "no such amount. Its amounts: 310,400"),
        ("element", "cause", {}, "Name one of Report 1's statements"),
    ],
)
def test_a_correction_that_cannot_hold_is_refused_and_not_kept(field, value, where, told):
    load()
    with pytest.raises(UsageError, match=told):
        correct(field, value, **where)
    assert not Path("c.duckdb.register").exists()


def marked(**first):
    def reply(request):
        parts = marked_parts(request)["parts"]
        return {"parts": [parts[0] | first, *parts[1:]]}

    return reply


def test_short_reports_share_a_call_and_none_is_paid_for_twice():
    load()
    amount = {"at": 2, "figure": "$310,400", "kind": "set_aside", "headline": True}
    with Scripted(MarkedParts=marked(amounts=[amount], samples=[{"at": 1, "size": 100, "failed": 60}])) as server:
        assert by_model(server) == []
        load([REPORTS[0] | {"title": "Ferries"}])
        by_model(server)
        assert len(server.requests) == 1
    assert rows("SELECT kind, headline FROM register_amounts WHERE report_id = 1 ORDER BY statement_id") == [
        ["set_aside", True],
        ["set_aside", False],
    ]
    assert rows("SELECT size, failed, main FROM register_samples") == [[100, 60, True]]


@pytest.mark.parametrize(
    ("invented", "told"),
    [
        ({"amounts": [{"at": 2, "figure": "$310,000", "kind": "confirmed"}]}, "no figure of money $310,000"),
        ({"spans": [{"first": 0, "last": 9, "element": "cause"}]}, "no statement 9"),
        ({"samples": [{"at": 1, "size": 100, "failed": 41}]}, "41 of 100 is not stated"),
    ],
)
def test_what_is_not_in_the_text_is_sent_back_and_never_kept(invented, told):
    load()
    with Scripted(MarkedParts=marked(**invented)) as server:
        assert by_model(server, [1]) == [1]
        assert told in server.requests[-1].complaint
    assert rows("SELECT DISTINCT reader FROM register_reports") == [["builtin"]]


def test_a_long_report_stopped_by_the_budget_goes_on_from_where_it_was():
    text = " ".join(f"The Port did not inspect crane number {n} of the east terminal." for n in range(900))
    load([{"external_id": "L-1", "title": "Cranes", "summary": text}])

    def reply(request):
        return {"parts": [{"part": 1, "outcome": "adverse", "response": "agreed"}]}

    with Scripted(MarkedParts=reply) as server:
        with pytest.raises(Stopped):
            by_model(server, [1], max_tokens=16_000, reply_tokens=500, parallel_calls=1)
        assert server.requests
        assert by_model(server, [1]) == []
        sent = [request.user for request in server.requests]
    assert len(sent) == len(set(sent)) == 4
    assert rows("SELECT reader, response FROM register_reports") == [["scripted", "agreed"]]


def test_the_commands_read_print_and_write_the_register():
    load()
    assert json.loads(cli("read", "--db", "c.duckdb", "--json").stdout) == {"read": 2, "unchanged": 0, "failed": 0}
    printed = cli("register", "ferry inspections", "--db", "c.duckdb").stdout
    assert "40 of 100" in printed and "$310,400 confirmed" in printed and "Dredging" not in printed
    for name in ("r.xlsx", "r.csv"):
        assert cli("register", "--db", "c.duckdb", "--out", name).returncode == 0
    book = openpyxl.load_workbook("r.xlsx")
    assert book.sheetnames == ["Audits", "Findings"] and book["Audits"]["C3"].data_type == "s"
    assert "did not inspect" in book["Findings"]["H2"].value
    audits = list(csv.DictReader(Path("r.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["title"] for row in audits] == ["Ferry Inspections", "'=Dredging Contracts"]
    assert "1000001  auditor, condition: Of the 100" in cli("register", "show", "H-1", "--db", "c.duckdb").stdout
