import json
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.ingest.corpora import SETTINGS, counts, exported, found, load, load_file, report, rows, said
from tests.support import cli, write_jsonl
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.ingest import manage
from tieout.ingest.load import ingest
from tieout.ingest.locate import with_corpus

FULL = report(
    1,
    organization="State Auditor",
    jurisdiction="OH",
    state="OH",
    published="2021-03",
    summary="Medicaid paid twice for β-blockers.",
    text="The first page\nends here.\fThe second page.",
    objectives=["To test payments."],
    findings=[{"text": "Paid twice.", "amount": 1200.5, "ref": "F1", "severity": "high"}, {"text": "No logs."}],
    recommendations=[{"text": "Recover it.", "status": "open", "finding_ref": "F1", "owner": {"unit": 4}}],
    keywords=["pharmacy", "duplicates"],
    division=["Health"],
    reviewed=None,
)


def fingerprint():
    return manage.summary(SETTINGS).fingerprint


def test_a_report_becomes_rows_of_the_canonical_tables():
    load(FULL)
    assert rows("SELECT id, auditor, state, published, year, hidden FROM reports") == [
        (1, "State Auditor", "Ohio", "2021-03", 2021, False)
    ]
    assert rows("SELECT id, position, text, amount FROM findings") == [
        (1, 0, "Paid twice.", 1200.5),
        (2, 1, "No logs.", None),
    ]
    assert rows("SELECT finding_id, status FROM recommendations") == [(1, "open")]
    assert rows("SELECT page, text FROM passages") == [(1, "The first page ends here."), (2, "The second page.")]
    assert rows("SELECT value, derived FROM report_tags WHERE kind = 'state'") == [("Ohio", False)]
    assert found("blockers") == [1]


def test_export_gives_back_what_was_ingested_and_makes_the_same_corpus():
    load(FULL, report(2, hidden=True, summary="Line\u2028break"))
    assert exported() == [FULL, report(2, hidden=True, summary="Line\u2028break")]
    other = Settings(db="other.duckdb")
    load(*exported(), settings=other)
    assert manage.summary(other).fingerprint == fingerprint()


def test_the_same_file_twice_changes_nothing_whatever_the_order_of_its_keys():
    load(FULL)
    before = Path(SETTINGS.db).stat()
    assert counts(load(dict(reversed(FULL.items())))) == (0, 0, 1, 0)
    assert (Path(SETTINGS.db).stat().st_ino, Path(SETTINGS.db).stat().st_mtime_ns) == (
        before.st_ino,
        before.st_mtime_ns,
    )


def test_reports_and_unchanged_rows_keep_their_ids_and_none_is_used_again():
    load(report(1, findings=["kept", "dropped"], keywords=["old"]), report(2))
    first = fingerprint()
    assert counts(load(report(3), report(1, findings=["walrus", "kept"]))) == (1, 1, 0, 0)
    assert rows("SELECT id, external_id FROM reports ORDER BY id") == [(1, "A-1"), (2, "A-2"), (3, "A-3")]
    assert rows("SELECT id, text FROM findings ORDER BY position") == [(3, "walrus"), (1, "kept")]
    assert rows("SELECT * FROM keywords") == []
    assert (found("walrus"), found("dropped")) == ([1], [])
    load(report(1, findings=["kept", "dropped"], keywords=["old"]))
    assert rows("SELECT id FROM findings ORDER BY position") == [(1,), (4,)]
    assert fingerprint() != first


def test_bad_lines_are_reported_by_number_and_the_good_ones_load():
    lines = [
        report(1),
        "{oops",
        [1],
        {"title": "No id"},
        report(2, findings=[{"text": "x", "amount": "lots"}]),
        report(3),
    ]
    Path("in.jsonl").write_text("\n".join(x if isinstance(x, str) else json.dumps(x) for x in lines), encoding="utf-8")
    done = cli("ingest", "in.jsonl", "--json")
    assert (done.returncode, json.loads(done.stdout)) == (1, {"added": 2, "updated": 0, "unchanged": 0, "rejected": 4})
    for cause in (
        "line 2: not valid JSON",
        "line 3: it is not a JSON object",
        "line 4: it has no external_id",
        "line 5: findings",
    ):
        assert cause in done.stderr
    assert with_corpus(Settings()).db == "tieout.duckdb"


@pytest.mark.parametrize("date", ["2102-05-01", "2021-02-30", "soon"])
def test_an_impossible_date_is_warned_of_and_kept_but_not_used(date):
    assert date in said(load(report(1, published=date)).warnings)
    assert rows("SELECT published, year FROM reports") == [(None, None)]
    assert exported()[0]["published"] == date


def test_other_dates_in_a_file_settle_one_that_reads_two_ways():
    assert "--dates" in said(load(report(1, published="03/04/2021")).refusals)
    load(report(1, published="03/04/2021"), report(2, published="25/04/2021"))
    assert rows("SELECT published FROM reports ORDER BY id") == [("2021-04-03",), ("2021-04-25",)]


def test_characters_that_no_database_takes_are_replaced_with_a_warning():
    assert "NUL" in said(load(report(1, summary="a\0b\ud800")).warnings)
    assert rows("SELECT summary FROM reports") == [("a\ufffdb\ufffd",)]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(FULL).encode("utf-16"),
        json.dumps(FULL).encode("utf-8-sig") + b"\r\n\r\n",
        json.dumps([FULL], indent=2).encode(),
        json.dumps({"count": 1, "results": [FULL]}, indent=2).encode(),
    ],
    ids=["utf-16", "bom", "list", "wrapped"],
)
def test_json_is_read_however_it_was_saved(content):
    assert counts(load_file("in.jsonl", content)) == (1, 0, 0, 0)
    assert exported() == [FULL]


def test_a_line_larger_than_duckdbs_own_limit_loads():
    load(report(1, attachment="x" * 40_000_000))
    assert len(exported()[0]["attachment"]) == 40_000_000


def test_a_newer_format_and_a_foreign_database_are_refused_untouched():
    load(report(1))
    with duckdb.connect(SETTINGS.db) as connection:
        connection.execute("UPDATE tieout_meta SET value = '99' WHERE key = 'format_version'")
    with pytest.raises(UsageError, match=r"format 99.*Upgrade"):
        load(report(2))
    with duckdb.connect("theirs.duckdb") as connection:
        connection.execute("CREATE TABLE reports (id INT)")
    before = Path("theirs.duckdb").read_bytes()
    with pytest.raises(UsageError, match="nothing is written"):
        load(report(1), settings=Settings(db="theirs.duckdb"))
    assert Path("theirs.duckdb").read_bytes() == before
    assert not Path("theirs.duckdb.index").exists()


def test_a_corpus_may_lie_in_a_folder_of_any_name():
    settings = Settings(db="it's [year=2021] *é/c.duckdb")
    load(report(1, published="1999"), settings=settings)
    assert manage.summary(settings).first_year == 1999


def test_a_lost_index_is_built_again_by_the_next_ingest():
    load(report(1, summary="walrus"))
    shutil.rmtree("corpus.duckdb.index")
    load(report(2, summary="walrus"))
    assert found("walrus") == [1, 2]


def test_tags_follow_a_new_vocabulary():
    load(report(1, summary="Atlantis overpaid."))
    Path("words").mkdir()
    Path("words/names.toml").write_text('[[states]]\nname = "Atlantis"\n', encoding="utf-8")
    assert counts(ingest(["reports.jsonl"], Settings(db=SETTINGS.db, vocabulary=Path("words").resolve()))) == (
        0,
        0,
        1,
        0,
    )
    assert rows("SELECT value FROM report_tags WHERE kind = 'state'") == [("Atlantis",)]


def test_the_sample_is_built_once_by_two_processes_and_said_to_be_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    command = [sys.executable, "-m", "tieout", "corpus", "--json"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") for _ in "12"]
    (one, told), (other, _) = (process.communicate(timeout=120) for process in both)
    assert one == other
    assert json.loads(one)["sample"]
    assert "sample corpus" in told
    Path("words").mkdir()
    Path("words/names.toml").write_text("", encoding="utf-8")
    assert with_corpus(Settings(vocabulary=Path("words").resolve())).db != json.loads(one)["corpus"]


def test_a_dry_run_counts_and_writes_nothing():
    load(report(1), report(2))
    before = fingerprint()
    write_jsonl(Path("next.jsonl"), [report(1), report(2, summary="new"), report(3)])
    done = cli("ingest", "next.jsonl", "--db", SETTINGS.db, "--dry-run")
    assert "A-3: Audit 3" in done.stdout
    assert "1 added, 1 updated, 1 unchanged" in done.stdout
    assert fingerprint() == before
