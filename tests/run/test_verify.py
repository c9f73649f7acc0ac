import json
import re

import pytest

import tieout
from tests.support import PBM, ROOT, cli, read_jsonl, write_jsonl
from tests.tampering import cover_tracks, replace
from tieout.contracts.settings import Settings
from tieout.ingest.manage import hide
from tieout.run.folder import RunFolder


def altered(folder):
    found = tieout.verify(folder.path)
    assert not found.ok and found.altered and not found.corpus_changed
    assert all(problem.startswith("The run was altered") for problem in found.problems)
    return " ".join(found.problems)


def an_amount(folder):
    quoted = " ".join(claim.text for claim in folder.dossier().report.sections[0].claims)
    old = re.search(r"\$\d[\d,.]*\d( million)?", quoted)[0]
    return old, f"${int(old[1]) % 9 + 1}{old[2:]}"


def a_quotation(folder):
    section = next(section for section in folder.dossier().report.sections if section.theme)
    words = re.search("“(.*?)”", section.claims[1].text)[1]
    old = max(re.findall("[a-z ]+", words), key=len).strip()
    return old, old.replace(" ", " never ", 1)


def test_an_untouched_run_verifies(sample_run):
    assert tieout.verify(sample_run.path) == tieout.Verification(ok=True)


def test_an_export_saved_in_the_run_folder_is_no_alteration(sample_run):
    (sample_run.path / "memo.docx").write_bytes(b"")
    assert tieout.verify(sample_run.path).ok


def test_a_careless_edit_shows_in_the_hashes(sample_run):
    replace(sample_run, "Started", "Begun", "events.jsonl")
    assert "events.jsonl does not match its hash" in altered(sample_run)


@pytest.mark.parametrize("edit", [an_amount, a_quotation])
@pytest.mark.parametrize(
    ("files", "told"),
    [
        (["report.md"], "report.md is not what report.json gives"),
        (["report.html"], "report.html is not what report.json gives"),
        (["report.json", "drafts/cycle_1.json", "report.md", "report.html"], "does not tie"),
        (["report.json", "drafts/cycle_1.json", "analysis.json", "evidence.jsonl"], "as query q0"),
        ([], "is not what the database gives"),
    ],
)
def test_an_edit_is_caught_however_far_back_it_is_carried(sample_run, edit, files, told):
    replace(sample_run, *edit(sample_run), *files)
    cover_tracks(sample_run)
    assert told in altered(sample_run)


def test_a_count_that_is_not_its_querys_is_caught(sample_run):
    for name in ("report.json", "drafts/cycle_1.json"):
        report = json.loads(sample_run.text(name))
        report["metrics"][0]["value"] += 1
        sample_run.write(name, json.dumps(report))
    cover_tracks(sample_run, pages=True)
    assert "and query q0" in altered(sample_run)


def test_an_edited_note_or_source_is_caught(sample_run):
    source = sample_run.dossier().report.sources[0]
    replace(sample_run, "Scope: Reports", "Scope: All reports", "report.json", "drafts/cycle_1.json")
    replace(sample_run, source.external_id, "X-1", "report.json", "drafts/cycle_1.json")
    cover_tracks(sample_run, pages=True)
    problems = altered(sample_run)
    assert "notes" in problems and f"details of Report {source.report_id}" in problems


@pytest.mark.parametrize(
    "name", ["report.json", "evidence.jsonl", "queries/q003.json", "drafts/cycle_1.json", "analysis.json"]
)
def test_a_missing_file_is_an_alteration_and_no_crash(sample_run, name):
    (sample_run.path / name).unlink()
    cover_tracks(sample_run)
    assert altered(sample_run)


def test_claiming_another_version_does_not_hide_an_edit(sample_run):
    sample_run.update(producer="older")
    found = tieout.verify(sample_run.path)
    assert found.ok and "Another version" in found.unchecked[0]
    replace(sample_run, *an_amount(sample_run), "report.md")
    replace(sample_run, "</main>", "It lost $900 million [Report 999].</main>", "report.html")
    cover_tracks(sample_run)
    problems = altered(sample_run)
    assert all(told in problems for told in ("is not in report.md", "html has $900", "html has [Report 999]"))


@pytest.mark.parametrize("old", ["What to audit first", "Financial impact", "Main amounts", "are fiction"])
def test_an_edited_label_title_or_notice_is_caught(sample_run, old):
    replace(sample_run, old, "Losses of $77 million", "report.json", "drafts/cycle_1.json")
    cover_tracks(sample_run, pages=True)
    assert altered(sample_run)


def test_a_changed_corpus_is_told_apart_from_an_altered_run(own_db):
    run = tieout.ask(PBM, db=own_db).run
    hide(Settings(db=str(own_db)), RunFolder(run).dossier().report.sources[0].external_id)
    done = cli("verify", run, "--json")
    found = json.loads(done.stdout)
    assert (done.returncode, found["ok"], found["altered"], found["corpus_changed"]) == (1, False, False, True)
    assert all(problem.startswith("The corpus has changed") for problem in found["problems"])


def test_a_corrected_reading_is_told_apart_from_an_altered_run(own_db):
    run = tieout.ask(PBM, db=own_db).run
    report = f"Report {RunFolder(run).dossier().report.sources[0].report_id}"
    assert cli("register", "correct", report, "outcome", "unclear", "--why", "A study.", "--db", own_db).returncode == 0
    found = tieout.verify(run)
    assert (found.ok, found.altered, found.corpus_changed, found.reading_changed) == (False, False, False, True)
    assert all(problem.startswith("The reading has changed") for problem in found.problems)


def test_a_corpus_that_only_grew_still_bears_the_report_out(own_db, tmp_path):
    run = tieout.ask(PBM, db=own_db).run
    another = read_jsonl(ROOT / "corpus" / "sample.jsonl")[0] | {"external_id": "NEW-1"}
    tieout.ingest(write_jsonl(tmp_path / "new.jsonl", [another]), db=own_db)
    found = tieout.verify(run)
    assert found.ok and found.corpus_changed and "refresh" in found.unchecked[0]


def test_a_zip_without_its_database_says_what_it_could_not_check_and_still_traces(own_db):
    run = tieout.ask(PBM, db=own_db).run
    assert cli("export", run, "--to", "zip", "--out", "sent.zip").returncode == 0
    own_db.unlink()
    found = tieout.verify("sent.zip")
    assert found.ok and "queries were not run again" in found.unchecked[0]
    assert tieout.trace("sent.zip", "c1").links
    unreached = tieout.verify(run)
    assert not unreached.ok and not unreached.altered and "out of reach" in unreached.problems[0]
    with pytest.raises(tieout.UsageError, match=r"own\.duckdb"):
        tieout.verify("sent.zip", db=own_db)


def test_a_run_of_a_newer_format_is_refused_by_name(sample_run):
    replace(sample_run, '"format_version": 1', '"format_version": 99, "new": 1', "run.json")
    with pytest.raises(tieout.UsageError, match="format 99"):
        tieout.verify(sample_run.path)
