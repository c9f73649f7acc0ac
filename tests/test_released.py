"""What each released format stored must open, whole, for ever. Add to tests/released/; never regenerate it."""

import json
import zipfile
from pathlib import Path

import pytest

import tieout
from tests.support import ROOT, cli, read_jsonl
from tieout.run.folder import RunFolder
from tieout.run.review import read_review

QUESTION = "What have audits found about personal care services?"


@pytest.fixture(params=sorted((ROOT / "tests" / "released").glob("*.zip")), ids=lambda path: path.stem, autouse=True)
def _unpacked(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)


def test_the_corpus_gives_back_all_that_it_was_given_and_takes_more():
    assert cli("corpus", "export", "--db", "corpus.duckdb", "--out", "back.jsonl").returncode == 0
    assert read_jsonl(Path("back.jsonl")) == read_jsonl(Path("reports.jsonl"))
    assert tieout.ask(QUESTION, db="corpus.duckdb").status == "passed"
    assert tieout.ingest("reports.jsonl", db="corpus.duckdb").added == 0
    assert tieout.ingest(ROOT / "corpus" / "sample.jsonl", db="corpus.duckdb").added > 0


@pytest.mark.parametrize("run", ["built-in", "model"])
def test_a_finished_run_verifies_traces_and_exports(run):
    found = tieout.verify(f"runs/{run}", db="corpus.duckdb")
    assert found.ok and not found.corpus_changed, found.problems
    assert tieout.trace(f"runs/{run}", "c1").links
    assert [cli("export", run, "--to", form).returncode for form in ("docx", "xlsx")] == [0, 0]


def test_a_review_opens():
    assert [mark.decision for mark in read_review(RunFolder(Path("runs/built-in"))).marks] == ["challenged"]


def test_a_stopped_run_resumes_and_then_verifies():
    assert cli("resume", "stopped", "--db", "corpus.duckdb").returncode == 0
    found = tieout.verify("runs/stopped", db="corpus.duckdb")
    assert found.ok, found.problems


def test_a_catalog_still_maps_its_database():
    done = cli("sql", "SELECT title FROM reports", "--db", "office.sqlite", "--catalog", "catalog.toml", "--json")
    assert json.loads(done.stdout)["rows"] == [["Shown"]]
