"""A report is known by who published it, its number and its content, and never by its file's name."""

import hashlib
import json
import re
import shlex
import shutil
from pathlib import Path

import duckdb
import pytest

from tests.ingest.corpora import SETTINGS, counts, exported, load, report, rows, said
from tests.support import cli, write_jsonl
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.corpus.lookups import resolve
from tieout.corpus.reader import open_corpus
from tieout.ingest import documents, manage
from tieout.ingest.load import ingest
from tieout.run.check import check_file

FOUND = {
    "Ohio": "The department did not reconcile its fuel card statements in Ohio.",
    "Texas": "The department did not reconcile its fuel card statements in Texas.",
}
BODY = (
    "The office did not review fuel card statements for 14 of the 36 months.\n\n"
    "It kept no log of the vehicles that the cards were issued for.\n\n"
    "Cards of former employees stayed active for up to a year.\n\n"
)


def save(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def as_table(state, title, auditor):
    return save(f"{state}/findings.csv", f"Report No,Title,Auditor,Finding\n2021-01,{title},{auditor},{FOUND[state]}\n")


def as_lines(state, title, auditor):
    record = {"external_id": "2021-01", "title": title, "organization": auditor, "findings": [FOUND[state]]}
    return save(f"{state}/findings.jsonl", json.dumps(record))


def as_document(state, title, auditor):
    return save(f"{state}/report.md", f"# {title}\n\n{auditor}\n\nReport No. 2021-01\n\n{FOUND[state]}\n")


def unnumbered(name, paid="$48,210", title="Audit of Fuel Cards"):
    return save(name, f"# {title}\n\nMarch 3, 2021\n\n{BODY}It paid {paid} for fuel that no log supports.\n")


def ohio_and_texas():
    for state in FOUND:
        ingest([as_table(state, "Fuel Cards", f"{state} State Auditor")], SETTINGS)


@pytest.fixture
def readings(monkeypatch):
    """The names of the documents that are read."""
    names, read = [], documents.read_document

    def counted(name, *args, **options):
        names.append(name)
        return read(name, *args, **options)

    monkeypatch.setattr(documents, "read_document", counted)
    return names


@pytest.mark.parametrize("form", [as_table, as_lines, as_document])
@pytest.mark.parametrize(("together", "auditor"), [(True, ""), (False, ""), (False, "{} State Auditor")])
def test_two_offices_reports_with_one_number_title_and_file_name_are_two(form, together, auditor):
    files = [form(state, "Audit of Fuel Cards", auditor.format(state)) for state in FOUND]
    results = [ingest(batch, SETTINGS) for batch in ([files] if together else [files[:1], files[1:]])]
    assert "is also numbered 2021-01" in said(results[-1].warnings)
    assert [[state for state in FOUND if FOUND[state] in json.dumps(one)] for one in exported()] == [
        ["Ohio"],
        ["Texas"],
    ]
    assert counts(ingest(files[::-1], SETTINGS)) == (0, 0, 2, 0)


@pytest.mark.parametrize("form", [as_table, as_lines])
def test_a_changed_file_updates_its_own_report_of_the_two(form):
    files = [form(state, "Fuel Cards", "") for state in FOUND]
    ingest(files, SETTINGS)
    save(files[1], Path(files[1]).read_text(encoding="utf-8").replace(FOUND["Texas"], "Logs were missing."))
    assert counts(ingest(files[1:], SETTINGS)) == (0, 1, 0, 0)
    assert rows("SELECT report_id, text FROM findings ORDER BY 1") == [(1, FOUND["Ohio"]), (2, "Logs were missing.")]


def test_one_file_may_hold_both_and_an_export_gives_both_again():
    lines = [f"2021-01,Fuel Cards,{state} State Auditor,{found}\n" for state, found in FOUND.items()]
    assert counts(ingest([save("all.csv", "Report No,Title,Auditor,Finding\n" + "".join(lines))], SETTINGS))[0] == 2
    assert [one["external_id"] for one in exported()] == ["2021-01", "2021-01 (Texas State Auditor)"]
    ingest([write_jsonl(Path("all.jsonl"), exported())], Settings(db="copy.duckdb"))
    assert exported(Settings(db="copy.duckdb")) == exported()
    assert counts(load(report(1, state="Ohio"), report(1, state="TX"))) == (2, 0, 0, 0)


def test_findings_go_with_the_report_in_their_own_folder_or_are_refused():
    for state, found in FOUND.items():
        save(f"{state}/reports.csv", f"Report No,Title,State\n2021-01,Fuel Cards,{state}\n")
        save(f"{state}/findings.csv", f"Report No,Finding\n2021-01,{found}\n")
    assert counts(ingest(FOUND, SETTINGS)) == (2, 0, 0, 0)
    assert dict(rows("SELECT state, text FROM reports r JOIN findings ON report_id = r.id")) == FOUND
    refused = ingest([save("steps.csv", "Report No,Recommendation\n2021-01,Keep logs.\n")], SETTINGS).refusals
    assert re.search("Report 1 .* and Report 2 .* have its number", said(refused))


def test_a_number_that_two_reports_share_is_never_taken_for_one_of_them():
    ohio_and_texas()
    both = "2 reports are numbered 2021-01: Report 1, .*; Report 2, "
    with pytest.raises(UsageError, match=both):
        manage.hide(SETTINGS, "2021-01")
    with open_corpus(SETTINGS) as corpus:
        with pytest.raises(UsageError, match=both):
            resolve(corpus, ["2021-01"])
        assert list(resolve(corpus, ["Report 1", "2021-01 (texas state auditor)"]).values()) == [1, 2]
    claims = [{"id": name, "claim": FOUND["Texas"], "external_id": name} for name in ("2021-01", "Report 2")]
    shared, named = check_file(write_jsonl(Path("claims.jsonl"), claims), SETTINGS)
    assert re.search(both, shared.problems[0])
    assert named.supported


def test_a_copied_or_renamed_document_is_one_report_and_stays_hidden(readings):
    shutil.copy(unnumbered("a.md"), "copy.md")
    result = ingest(["a.md", "copy.md"], SETTINGS)
    assert (result.added, said(result.refusals)) == (1, "")
    manage.hide(SETTINGS, 1)
    Path("a.md").rename("renamed.md")
    assert counts(ingest(["renamed.md"], SETTINGS)) == (0, 0, 1, 0)
    assert readings == ["a.md"]
    assert counts(ingest(["renamed.md"], SETTINGS, again=True)) == (0, 0, 1, 0)
    assert (readings, rows("SELECT hidden FROM reports")) == (["a.md", "renamed.md"], [(True,)])
    digest = hashlib.sha256(Path("renamed.md").read_bytes()).hexdigest()
    assert rows("SELECT DISTINCT report_id, sha256 FROM tieout_files") == [(1, digest)]


def test_a_document_is_read_again_for_ocr_and_never_again_without(readings, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda name: name)
    for ocr in (False, True, False, True):
        ingest([unnumbered("a.md")], SETTINGS, ocr=ocr)
    assert (len(readings), len(exported())) == (2, 1)


def test_a_corrected_edition_of_the_same_file_replaces_it():
    ingest([unnumbered("a.md")], SETTINGS)
    before = exported()[0]["external_id"]
    assert counts(ingest([unnumbered("a.md", "$41,000")], SETTINGS)) == (0, 1, 0, 0)
    (after,) = exported()
    assert (after["external_id"], "$41,000" in json.dumps(after)) == (before, True)
    assert counts(ingest([unnumbered("a.md")], SETTINGS)) == (0, 1, 0, 0)


def test_an_edition_under_another_name_is_warned_of_with_the_command_that_settles_it():
    ingest([unnumbered("a.md")], SETTINGS)
    warned = said(ingest([unnumbered("a-final.md", "$41,000")], SETTINGS).warnings)
    command = re.search(r"a-final.md: it may be an edition of Report 1 \(from a.md\).*: `tieout (.*)`", warned)[1]
    assert cli(*shlex.split(command)).returncode == 0
    assert counts(ingest(["a.md", "a-final.md"], SETTINGS)) == (0, 0, 2, 0)
    assert [listed.report_id for listed in manage.listing(SETTINGS)] == [2]


def test_one_form_filled_in_for_two_auditees_is_no_pair_of_editions():
    names = [
        unnumbered(f"{city}.md", title=f"Review of Fuel Cards\n\nAuditee: City of {city}") for city in ("Elm", "Ash")
    ]
    assert "edition" not in said(ingest(names, SETTINGS).warnings)
    assert [one["auditee"] for one in exported()] == ["City of Elm", "City of Ash"]


def test_a_numbered_edition_replaces_the_first_which_does_not_come_back():
    for name, paid in (("in/a.md", "$48,210"), ("in/b.md", "$41,000")):
        result = ingest([unnumbered(name, paid, "Audit of Fuel Cards\n\nReport No. 21-025")], SETTINGS)
    assert "replaces Report 1 (from a.md), as a later edition" in said(result.warnings)
    assert "a.md: it is an earlier edition of Report 1" in said(ingest(["in"], SETTINGS).warnings)
    assert ["$41,000" in json.dumps(one) for one in exported()] == [True]


def test_a_corpus_of_the_first_layout_keeps_its_numbers():
    ingest([unnumbered("a.md"), as_table("Ohio", "Fuel Cards", "Ohio State Auditor")], SETTINGS)
    with duckdb.connect(SETTINGS.db) as connection:
        connection.execute("DROP TABLE tieout_files; ALTER TABLE findings DROP currency")
        connection.execute("DELETE FROM tieout_meta WHERE key = 'has_files'")
    with open_corpus(SETTINGS) as corpus:
        assert corpus.query("SELECT DISTINCT currency FROM findings").rows == [[None]]
    before = rows("SELECT id, external_id FROM reports ORDER BY id")
    Path("a.md").rename("b.md")
    files = ["b.md", as_table("Texas", "Fuel Cards", "Texas State Auditor"), "Ohio"]
    assert counts(ingest(files, SETTINGS)) == (1, 0, 2, 0)
    assert rows("SELECT id, external_id FROM reports ORDER BY id")[:2] == before


@pytest.mark.parametrize("of_run", [False, True])
def test_an_export_never_overwrites_a_corpus(of_run, sample_run):
    load(report(1))
    shutil.copy(SETTINGS.db, "other.jsonl")
    command = ("export", sample_run.path, "--to", "csv") if of_run else ("corpus", "export", "--db", SETTINGS.db)
    done = cli(*command, "--out", "other.jsonl")
    assert (done.returncode, "is a corpus" in done.stderr) == (2, True)
    assert Path("other.jsonl").read_bytes() == Path(SETTINGS.db).read_bytes()
