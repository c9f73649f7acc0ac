import csv
import json
from pathlib import Path

import openpyxl
import pytest

import tieout
from tests.support import PBM, ROOT, cli, read_jsonl, write_jsonl
from tieout.contracts.batch import Item
from tieout.contracts.question import Filters
from tieout.contracts.settings import Settings
from tieout.ingest.locate import with_corpus
from tieout.run.batch import run_batch
from tieout.run.batch_questions import read_questions

CARE = "What have audits found about personal care services?"


def batch(*arguments):
    done = cli("batch", *arguments, "--json")
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def questions(*lines):
    Path("q.txt").write_text("\n".join(lines), encoding="utf-8")
    return "q.txt"


def test_any_question_gets_a_safe_distinct_folder_and_one_failure_stops_no_other(tmp_path):
    lines = [PBM, PBM, "?", "../../<script>lunar</script>", "=lunar " + "mining " * 60, "# a comment", ""]
    code, result = batch(questions(*lines))
    assert code == 1
    assert [run["status"] for run in result["runs"]] == ["passed", "passed", "failed", "no_evidence", "no_evidence"]
    folders = {Path(run["run"]) for run in result["runs"] if run["run"]}
    assert len(folders) == 4 and {folder.parent for folder in folders} == {Path(result["index"]).parent}
    page = Path(result["index"]).read_text(encoding="utf-8")
    assert "<script>" not in page and page.count("/report.html") == 2 and "The question is empty" in page
    rows = list(csv.DictReader(Path(result["csv"]).read_text(encoding="utf-8-sig").splitlines()))
    assert int(rows[0]["scope"]) > 5 and int(rows[0]["checks_passed"]) > 50 and rows[4]["question"].startswith("'=")
    assert len(json.loads(cli("runs", "--json").stdout)) == 4


def test_running_again_does_only_what_is_unfinished_or_has_new_evidence(own_db, tmp_path):
    arguments = [questions(PBM, CARE), "--db", own_db, "--workers", "1"]
    code, stopped = batch(*arguments, "--max-seconds", "0")
    assert code == 4 and {run["status"] for run in stopped["runs"]} == {"stopped"}
    code, first = batch(*arguments)
    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("runs/*/*/run.json")}
    assert code == 0 and batch(*arguments) == (0, first)
    about_care = tieout.scope(CARE, db=own_db).included[0].external_id
    new = next(one for one in read_jsonl(ROOT / "corpus" / "sample.jsonl") if one["external_id"] == about_care)
    tieout.ingest(write_jsonl(tmp_path / "new.jsonl", [new | {"external_id": "NEW-1"}]), db=own_db)
    _, second = batch(*arguments)
    assert second["runs"][0] == first["runs"][0] and second["runs"][1]["run"] != first["runs"][1]["run"]
    assert written == {path: path.stat().st_mtime_ns for path in written}


def test_a_batch_that_lost_its_manifest_finds_its_runs_again(tmp_path):
    _, first = batch(questions(PBM))
    Path(first["index"]).with_name("batch.json").unlink()
    assert batch("q.txt") == (0, first) and len(list(tmp_path.glob("runs/*/*/run.json"))) == 1


def test_topics_are_proposed_from_the_corpus():
    proposed = cli("batch", "--from-keywords", "3", "--dry-run").stdout.splitlines()
    assert len(proposed) == 3 and any("managed care" in line for line in proposed)


ROWS = [
    ["Topics for 2027"],
    [],
    ["Question", "State", "Since", "Style", "Owner"],
    [PBM, "Aldermere; Corvane", 2015, "Brief", "x"],
    [],
    [CARE],
]


@pytest.mark.parametrize("form", ["xlsx", "csv", "utf-16"])
def test_a_sheet_gives_each_question_its_options(form, tmp_path):
    path = tmp_path / ("q.xlsx" if form == "xlsx" else "q.csv")
    if form == "xlsx":
        book = openpyxl.Workbook()
        for row in ROWS:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding="utf-8-sig" if form == "csv" else form, newline="") as file:
            csv.writer(file, delimiter=";" if form == "csv" else "\t").writerows(ROWS)
    items, warnings = read_questions(path)
    filters = Filters(states=["Aldermere", "Corvane"], since="2015")
    assert items == [Item(question=PBM, filters=filters, style="brief"), Item(question=CARE)]
    assert "Owner" in warnings[0]


def test_a_bad_row_is_accounted_for_by_its_line(tmp_path):
    path = tmp_path / "q.csv"
    path.write_text("question,since\nWhy?,soon\n,2015\nWhat, then?,2015\nHow?,\n", encoding="utf-8")
    problems = [item.problem for item in read_questions(path)[0]]
    assert "line 2: since" in problems[0] and "no question" in problems[1] and "in quotes" in problems[2]
    assert problems[3] is None
    path.write_text("topic\nWhy?\n", encoding="utf-8")
    with pytest.raises(tieout.UsageError, match="headed Question"):
        read_questions(path)


def test_an_interrupted_batch_counts_what_it_did_not_reach_as_stopped(tmp_path):
    def interrupt(message):
        raise KeyboardInterrupt

    items, settings = [Item(question=PBM), Item(question=CARE)], with_corpus(Settings())
    run_batch(items, tmp_path / "b", settings, 1, print)
    entries = run_batch(items, tmp_path / "b", settings.model_copy(update={"style": "brief"}), 1, interrupt).entries
    assert [entry.status for entry in entries] == ["passed", "stopped"]
    assert cli("verify", entries[0].run, "--runs", tmp_path, "--yes").returncode == 0


def test_a_wrong_endpoint_is_wrong_usage_and_not_a_failure_of_every_row():
    assert cli("batch", questions(PBM), "--model", "m", "--base-url", "nonsense").returncode == 2


def test_a_sheet_takes_the_dates_that_ingest_reads():
    Path("q.csv").write_text(
        "Question,Since,Until\nA?,03/04/2015,25/12/2016\nB?,March 2015,FY 2016\n", encoding="utf-8"
    )
    periods = [(item.filters.since, item.filters.until) for item in read_questions(Path("q.csv"))[0]]
    assert periods == [("2015-04-03", "2016-12-25"), ("2015-03", "2016")]
    Path("q.csv").write_text("Question,Since\nA?,03/04/2015\n", encoding="utf-8")
    assert "month or the day first" in read_questions(Path("q.csv"))[0][0].problem
