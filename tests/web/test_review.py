"""The review, and handing a run on."""

import io
import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docx
import openpyxl
import pytest

from tests.support import cli
from tieout.contracts import layout
from tieout.contracts.errors import UsageError
from tieout.ingest import manage
from tieout.render.formats import FORMATS
from tieout.run.bundle import export, save_export, to_zip
from tieout.run.folder import RunFolder, open_run
from tieout.run.review import mark_claim, read_review, review_path, sign_off


def facts(folder):
    claims = folder.dossier().report.statements()
    return [claim.id for claim in claims if claim.kind == "fact" and "“" in claim.text]


def contents(folder):
    return {path: path.read_bytes() for path in folder.path.rglob("*") if path.is_file()}


def test_a_challenge_makes_a_new_run_that_keeps_what_was_accepted_and_leaves_the_old_one_alone(reader):
    parent, run = reader.folder, reader.url
    before, (wrong, right, *_) = contents(parent), facts(parent)
    assert "No claim is challenged" in reader.post(f"{run}/revise").text
    reader.post(f"{run}/review", {"claim": right, "decision": "accepted"})
    reader.post(f"{run}/review", {"claim": wrong, "decision": "challenged", "note": "Another programme."})
    assert "2 of" in reader.text
    child = reader.post(f"{run}/revise").settled().folder
    assert "Another programme." in reader.text
    assert (child.run().parent, child.run().status) == (parent.name, "passed")
    revision = [task for task in child.tasks() if task.kind == "report_revision"][-1]
    assert [(fault.claim_id, fault.message) for fault in revision.faults] == [(wrong, "Another programme.")]
    (kept,) = read_review(child).marks
    assert (kept.text, kept.run) == (read_review(parent).marks[1].text, parent.name)
    assert contents(parent) == before


@pytest.mark.parametrize(
    ("claim", "decision", "note", "cause"),
    [
        ("c1", "challenged", " ", "needs a note"),
        ("c99999", "accepted", "", "no claim c99999"),
        ("c1", "liked", "", "accepted, challenged or cleared"),
        ("c1", "accepted", "x" * 2001, "the limit is 2,000"),
    ],
    ids=["no note", "no claim", "no decision", "long note"],
)
def test_a_bad_mark_is_refused_with_its_cause(finished_run, claim, decision, note, cause):
    with pytest.raises(UsageError, match=cause):
        mark_claim(finished_run, claim, decision, note)
    assert not review_path(finished_run).exists()


def test_marks_made_at_once_are_all_kept_and_one_can_be_cleared(reader):
    ids = facts(reader.folder)[:6]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda claim: mark_claim(reader.folder, claim, "accepted"), ids))
    assert [mark.claim_id for mark in mark_claim(reader.folder, ids[0], "cleared").marks] == ids[1:]


def test_a_mark_does_not_vouch_for_other_words_and_a_later_format_is_not_overwritten(reader):
    folder, path = reader.folder, review_path(reader.folder)
    stored = json.loads(mark_claim(folder, "c1", "accepted").model_dump_json())
    stored["marks"][0]["text"] = "What the claim used to say."
    path.write_text(json.dumps(stored), encoding="utf-8")
    assert read_review(folder).marks == []
    path.write_text('{"format_version": 2}', encoding="utf-8")
    with pytest.raises(UsageError, match="format 2"):
        mark_claim(folder, "c1", "accepted")
    assert path.read_text(encoding="utf-8") == '{"format_version": 2}'


def test_one_reviewers_accept_leaves_anothers_challenge_and_every_mark_stays_on_record(reader):
    folder = reader.folder
    mark_claim(folder, "c1", "challenged", "Wrong year.", "First")
    review = mark_claim(folder, "c1", "accepted", "", "Second")
    assert review.challenges == {"c1": "Wrong year."}
    with pytest.raises(UsageError, match="still challenged"):
        sign_off(folder, "Second")
    review = mark_claim(folder, "c1", "cleared", "", "First")
    assert review.decisions == {"c1": "accepted"}
    assert [(mark.reviewer, mark.decision) for mark in review.history] == [
        ("First", "challenged"),
        ("First", "cleared"),
    ]


def test_a_revision_has_its_own_start_and_its_exports_say_who_checked_what_and_what_was_withdrawn(reader):
    parent, run = reader.folder, reader.url
    parent.update(started="2020-01-02T03:04:05+00:00", as_of=parent.run().today)
    wrong, right, *_ = facts(parent)
    mark_claim(parent, right, "accepted", "", "First")
    mark_claim(parent, wrong, "challenged", "Another program.", "Second")
    child = reader.post(f"{run}/revise").settled().folder
    assert child.run().started > "2021" and child.run().decisions[-1].run == parent.name
    assert "Signed off by Third" in reader.post(f"{reader.url}/sign-off", {"reviewer": "Third"}).text
    assert reader.get(run).page.xpath(f"//a[@href='/runs/{child.name}']")
    word = " ".join(docx.Document(io.BytesIO(export(child, "docx"))).element.itertext())
    book = openpyxl.load_workbook(io.BytesIO(export(child, "xlsx")))
    excel = " ".join(str(cell) for row in book["About"].values for cell in row)
    for text in (word, excel):
        for told in ("Signed off by Third", "First accepted 1", "Unchecked by a person", "Another program."):
            assert told in text
        assert child.dossier().scope.rule in text


def test_a_challenge_is_carried_through_a_refresh_when_a_studied_report_is_hidden(visitor):
    reader = visitor.ask()
    parent, run = reader.folder, reader.url
    dossier = parent.dossier()
    claim = next(one for one in dossier.report.statements() if one.id == facts(parent)[0])
    quoted = dossier.evidence[claim.evidence[0]]
    mark_claim(parent, claim.id, "challenged", "Out of date.", "First")
    manage.hide(reader.settings, max(dossier.scope.report_ids - {quoted.report_id}))
    refreshed = reader.post(f"{run}/revise").settled().folder
    assert list(read_review(refreshed).challenges.values()) == ["Out of date."]
    (link,) = reader.page.xpath("//h2[contains(., 'Later runs')]/following-sibling::ul[1]//a/@href")
    revision = reader.get(link).settled().folder
    assert revision.run().status == "passed"
    assert claim.text not in [one.text for one in revision.dossier().report.statements()]
    assert [(mark.reviewer, mark.run) for mark in read_review(revision).history] == [("First", parent.name)]
    # A second refresh would bring the statement back, and so it is revised again.
    done = json.loads(cli("refresh", revision.path, "--json").stdout)
    assert claim.text not in [one.text for one in RunFolder(Path(done["run"])).dossier().report.statements()]


def test_every_format_downloads_as_an_attachment(reader):
    downloads = {to: reader.client.get(f"{reader.url}/download/{to}") for to in FORMATS}
    for to, response in downloads.items():
        assert response.headers["Content-Disposition"] == f"attachment; filename={reader.folder.name}.{to}"
    assert downloads["md"].text == reader.folder.text(layout.MARKDOWN)
    assert downloads["html"].text == reader.folder.text(layout.HTML)
    assert "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(downloads["xlsx"].data)).namelist()


def test_a_colleague_traces_a_zip_and_reads_its_review_without_the_database(visitor, tmp_path):
    folder = visitor.ask().folder
    claim = facts(folder)[0]
    mark_claim(folder, claim, "accepted", "Agreed to source.")
    assert cli("export", folder.name, "--to", "zip", "--out", "sent.zip").stdout == "sent.zip\n"
    quote = next(folder.evidence()[c.evidence[0]].quote for c in folder.dossier().report.statements() if c.id == claim)
    shutil.rmtree(tmp_path / "corpus")
    shutil.rmtree(tmp_path / "runs")
    assert quote in json.dumps(json.loads(cli("trace", "sent.zip", claim, "--json").stdout), ensure_ascii=False)
    assert json.loads(cli("verify", "sent.zip", "--json").stdout)["unchecked"]
    with open_run(tmp_path / "sent.zip", tmp_path) as received:
        assert read_review(received).marks[0].note == "Agreed to source."


@pytest.mark.parametrize("name", ["report.md", "run.json", "queries/new.csv"])
def test_an_export_never_changes_the_run(reader, name):
    before = contents(reader.folder)
    with pytest.raises(UsageError, match="the run's own record"):
        save_export(reader.folder, "csv", reader.folder.path / name)
    assert contents(reader.folder) == before


def test_a_zip_holds_no_file_from_outside_the_run(reader, tmp_path):
    (tmp_path / "private.txt").write_text("private", encoding="utf-8")
    (reader.folder.path / "queries" / "link.sql").symlink_to(tmp_path / "private.txt")
    with pytest.raises(UsageError, match="outside the run"):
        to_zip(reader.folder)
