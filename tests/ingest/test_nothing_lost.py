import io
import json
import resource
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.ingest.corpora import SETTINGS, counts, exported, found, load, load_file, report, said
from tests.support import cli, write_jsonl
from tieout.corpus.reader import open_corpus
from tieout.ingest import limits, manage
from tieout.ingest.load import ingest

# Ends the process, with no cleaning up, at the moment that a file or folder would take its place.
KILLED_AT = """
import os, sys
def die(event, arguments):
    if event == "os.rename" and os.path.basename(arguments[0]) == sys.argv[1]:
        os.kill(os.getpid(), 9)
sys.addaudithook(die)
from tieout.contracts.settings import Settings
from tieout.ingest.load import ingest
ingest(["next.jsonl"], Settings(db="corpus.duckdb"))
"""


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize("moment", ["index", "corpus.duckdb"])
def test_a_killed_ingest_leaves_rows_and_index_as_they_were(moment):
    load(report(1, summary="walrus"))
    write_jsonl(Path("next.jsonl"), [report(1, summary="narwhal"), report(2, summary="narwhal")])
    assert subprocess.run([sys.executable, "-c", KILLED_AT, moment], check=False).returncode == -9
    assert (exported(), found("walrus"), found("narwhal")) == ([report(1, summary="walrus")], [1], [])
    assert counts(ingest(["next.jsonl"], SETTINGS)) == (1, 1, 0, 0)
    assert found("narwhal") == [1, 2]
    assert not Path("corpus.duckdb.index/.ingest").exists()


@pytest.mark.parametrize("fills", ["staging", "copying", "loading"])
def test_a_full_disk_leaves_the_corpus_as_it_was(fills):
    load(report(1, summary="walrus"))
    before = Path(SETTINGS.db).read_bytes()
    room = {"staging": 20_000, "copying": len(before) - 1, "loading": len(before) + 1}[fills]
    write_jsonl(Path("next.jsonl"), [report(n, summary=f"narwhal {n} " * 100) for n in range(300)])

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = cli("ingest", "next.jsonl", "--db", SETTINGS.db, preexec_fn=limit)
    assert done.returncode == 1
    assert "File too large" in done.stderr
    assert "Traceback" not in done.stderr
    assert (Path(SETTINGS.db).read_bytes(), found("walrus"), found("narwhal")) == (before, [1], [])


def test_a_reader_keeps_its_corpus_while_an_ingest_changes_it():
    load(report(1, summary="walrus"))
    with open_corpus(SETTINGS) as reader:
        load(report(2, summary="walrus"))
        assert [list(row) for row in reader.query("SELECT count(*) FROM reports").rows] == [[1]]
        assert [hit.report_id for hit in reader.index.search("walrus", limit=9)] == [1]
        assert found("walrus") == [1, 2]


def test_ingests_at_once_all_land():
    commands = []
    for part in range(3):
        path = write_jsonl(Path(f"{part}.jsonl"), [report(f"{part}-{n}", summary="walrus") for n in range(20)])
        commands.append([sys.executable, "-m", "tieout", "ingest", path, "--db", SETTINGS.db])
    running = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) for command in commands]
    assert [process.wait(120) for process in running] == [0, 0, 0]
    assert found("walrus") == list(range(1, 61))


def test_folders_and_archives_load_around_a_bad_file():
    Path("in/deep").mkdir(parents=True)
    write_jsonl(Path("in/deep/a.jsonl"), [report(1)])
    inner = zipped({"../../c.csv": "Report No,Title\nA-3,Audit 3\n"})
    Path("in/b.zip").write_bytes(zipped({"b.jsonl": json.dumps(report(2)), "inner.zip": inner, "__MACOSX/._b": "x"}))
    Path("in/bad.zip").write_bytes(b"not an archive")
    Path("in/.DS_Store").write_bytes(b"\0")
    Path("in/deep/loop").symlink_to("..")
    result = ingest(["in"], SETTINGS)
    assert counts(result) == (3, 0, 0, 1)
    assert "bad.zip: the archive is damaged" in said(result.refusals)
    assert not list(Path().rglob("c.csv"))


def test_an_archive_that_expands_too_far_is_refused_unread():
    result = load_file("big.zip", zipped({"a.jsonl": b" " * (limits.ARCHIVE_SMALL + 1)}))
    assert "over the limit of 200 times its size" in said(result.refusals)
    nested = json.dumps(report(1))
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        nested = zipped({"a.zip": nested})
    assert "nested more than" in said(load_file("deep.zip", nested).refusals)
    assert not Path(SETTINGS.db).exists()


@pytest.mark.parametrize(("name", "limit"), [("a.pdf", limits.DOCUMENT_BYTES), ("a.csv", limits.TABLE_BYTES)])
def test_a_file_over_its_limit_is_refused(name, limit):
    with Path(name).open("wb") as file:
        file.truncate(limit + 1)
    assert "over the limit" in said(ingest([name], SETTINGS).refusals)


def test_a_file_given_twice_or_copied_loads_once_and_says_so():
    Path("in").mkdir()
    for name in ("in/a.jsonl", "in/copy.jsonl"):
        write_jsonl(Path(name), [report(1)])
    result = ingest(["in", "in/a.jsonl"], SETTINGS)
    assert counts(result) == (1, 0, 0, 0)
    assert "given twice" in said(result.warnings)
    assert "repeats in/a.jsonl" in said(result.warnings)


def test_two_different_reports_with_one_id_are_named_and_the_first_stands():
    for expected in ((1, 0, 0, 1), (0, 0, 1, 1)):
        result = load(report(1), report(1, title="Another"))
        assert counts(result) == expected
        assert "line 2: a different report at reports.jsonl, line 1" in said(result.refusals)


def test_one_report_in_two_files_gets_the_fields_of_both():
    files = [
        write_jsonl(Path("a.jsonl"), [report(1, text="All of it.", summary="Old")]),
        write_jsonl(Path("b.jsonl"), [report(1, summary="New")]),
    ]
    assert "gives way in: summary" in said(ingest(files, SETTINGS).warnings)
    assert exported() == [report(1, text="All of it.", summary="New")]
    assert counts(ingest(files, SETTINGS)) == (0, 0, 1, 0)


def test_replacing_another_files_report_says_what_goes():
    load(report(1, text="All of it."), report(2))
    warned = said(load(report(1), report(2, title="Another"), name="other.jsonl").warnings)
    assert "replaces Report 1 (from reports.jsonl), whose text it lacks" in warned
    assert "Report 2 (from reports.jsonl) is also numbered A-2, so this is kept as A-2 (" in warned


def test_two_documents_with_one_number_are_both_kept_in_any_order():
    for folder, subject in (("a", "Harbour Dredging"), ("b", "School Meals")):
        Path(folder).mkdir()
        text = f"# Audit of {subject}\n\nReport No. 21-025\n\nThe office did not monitor its {subject} contracts.\n"
        Path(folder, "report.md").write_text(text, encoding="utf-8")
    ingest(["a"], SETTINGS)
    assert "also numbered" in said(ingest(["b"], SETTINGS).warnings)
    assert counts(ingest(["b", "a"], SETTINGS)) == (0, 0, 2, 0)
    assert [listed.title for listed in manage.listing(SETTINGS)] == [
        "Audit of Harbour Dredging",
        "Audit of School Meals",
    ]
