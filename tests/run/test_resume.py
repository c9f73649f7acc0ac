import errno
import random
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import tieout
from tests import assistant as replies
from tests.assistant import assistant
from tests.support import PBM, ROOT, cli, read_jsonl, write_jsonl
from tieout.contracts.settings import Settings
from tieout.ingest.locate import with_corpus
from tieout.ingest.manage import hide
from tieout.run.driver import advance, start
from tieout.run.folder import RunFolder, list_runs

COMPARED = ("report.json", "report.md", "report.html", "evidence.jsonl", "rejected.jsonl", "analysis.json")


class Killed(BaseException):
    """Nothing catches it, so nothing is tidied: as after kill -9."""


def fail_from(monkeypatch, number, error):
    """From that file on, each is left half written."""
    write, count = Path.write_bytes, [0]

    def failing(path, data):
        count[0] += 1
        if count[0] < number:
            return write(path, data)
        write(path.with_name(f".left{path.suffix}"), data[: len(data) // 2])
        raise error

    monkeypatch.setattr(Path, "write_bytes", failing)
    return count


@pytest.mark.usefixtures("sample_run")  # or the first run alone would also write to the cache folder
def test_a_run_cut_off_at_any_write_resumes_to_the_same_report(monkeypatch):
    settings = with_corpus(Settings())
    whole = start(PBM, settings)
    with monkeypatch.context() as patch:
        count = fail_from(patch, 10**6, Killed())
        advance(whole, settings)
    for number in [*random.Random(7).sample(range(1, count[0]), 9), count[0]]:
        folder = start(PBM, settings)
        with monkeypatch.context() as patch, pytest.raises(Killed):
            fail_from(patch, number, Killed())
            advance(folder, settings)
        with (folder.path / "events.jsonl").open("ab") as events:
            events.write(b'{"time": "20')
        assert advance(folder, settings).status == "passed"
        assert folder.files() == whole.files() and folder.events() and not list(folder.path.rglob("*.partial"))
        assert [folder.text(name) for name in COMPARED] == [whole.text(name) for name in COMPARED], number


def test_a_full_disk_stops_the_run_and_names_the_cause(monkeypatch, sample_run):
    settings = with_corpus(Settings())
    folder = start(PBM, settings)
    with monkeypatch.context() as patch:
        fail_from(patch, 40, OSError(errno.ENOSPC, "No space left on device"))
        run = advance(folder, settings)
    assert run.status == "stopped" and "No space left" in run.reason
    assert advance(folder, settings).status == "passed" and folder.text("report.md") == sample_run.text("report.md")


@pytest.mark.parametrize(("sent", "code", "status"), [(signal.SIGINT, 4, "stopped"), (signal.SIGKILL, -9, "running")])
def test_a_run_is_locked_while_it_works_and_resumes_after_a_signal(sent, code, status, tmp_path):
    reached, released = threading.Event(), threading.Event()

    def slow(request):
        reached.set()
        released.wait(120)
        return replies.themes(request)

    with assistant(Themes=slow) as server:
        process = subprocess.Popen(
            [sys.executable, "-m", "tieout", "ask", PBM, *server.options], stdin=subprocess.DEVNULL
        )
        assert reached.wait(120)
        (folder,) = list_runs(tmp_path / "runs")
        second = cli("resume", folder.path)
        process.send_signal(sent)
        assert (process.wait(60), folder.run().status) == (code, status)
        released.set()
        assert second.returncode == 2 and "Another process" in second.stderr
        assert cli("resume", folder.path).returncode == 0
    texts = [request.text for request in server.requests if request.name != "Themes"]
    assert len(texts) == len(set(texts)) and tieout.verify(folder.path).ok


def test_a_run_goes_on_over_a_corpus_that_grew_but_not_over_one_whose_rows_changed(own_db, tmp_path):
    for _ in range(2):
        cli("ask", PBM, "--db", own_db, "--stop-after", "evidence")
    first, second = list_runs(tmp_path / "runs")
    another = read_jsonl(ROOT / "corpus" / "sample.jsonl")[0] | {"external_id": "NEW-1"}
    tieout.ingest(write_jsonl(tmp_path / "new.jsonl", [another]), db=own_db)
    assert cli("resume", first.path).returncode == 0
    hide(Settings(db=str(own_db)), first.dossier().report.sources[0].external_id)
    refused = cli("resume", second.path)
    assert refused.returncode == 2 and "tieout refresh" in refused.stderr


def test_a_finished_run_never_changes(sample_run):
    before = sample_run.text("run.json")
    assert cli("resume", sample_run.path).returncode == 0
    assert RunFolder(sample_run.path).text("run.json") == before and sample_run.hashes() == sample_run.run().hashes


def test_a_run_killed_just_as_it_ends_with_no_evidence_ends_so_again():
    folder = RunFolder(tieout.ask("What have audits found about lunar mining permits?").run)
    folder.update(status="running")
    assert cli("runs").stdout.startswith("interrupted")
    with folder.locked():
        assert cli("runs").stdout.startswith("running")
    assert cli("resume", folder.path).returncode == 3


def test_a_run_that_has_read_nothing_yet_can_go_on_over_another_corpus(own_db, tmp_path):
    cli("ask", PBM, "--stop-after", "question")
    (folder,) = list_runs(tmp_path / "runs")
    assert cli("resume", folder.path, "--db", own_db).returncode == 0
    assert not folder.dossier().report.notices and tieout.verify(folder.path) == tieout.Verification(ok=True)
