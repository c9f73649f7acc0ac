import json
import sys

import pexpect
import pytest

import tieout
from tests.support import PBM, cli, read_jsonl, write_jsonl
from tieout.run.folder import RunFolder


def stopped_after(checkpoint, tmp_path):
    done = cli("ask", PBM, "--stop-after", checkpoint, "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (4, "stopped")
    return RunFolder(tmp_path / json.loads(done.stdout)["run"])


def edit(folder, name, change):
    path = folder.path / name
    document = read_jsonl(path) if name.endswith("l") else json.loads(folder.text(name))
    change(document)
    write_jsonl(path, document if name.endswith("l") else [document])


def finished(folder):
    done = cli("resume", folder.path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert tieout.verify(folder.path).ok
    return folder.dossier()


def notes(dossier):
    return " ".join(note for section in dossier.report.sections for note in section.notes)


def test_an_edited_question_steers_the_scope(tmp_path):
    folder = stopped_after("question", tmp_path)
    edit(folder, "question.json", lambda question: question["frame"].update(since="2020"))
    dossier = finished(folder)
    assert min(source.year for source in dossier.report.sources) >= 2020
    assert "The auditor changed the question: set since to 2020." in notes(dossier)


def test_an_edited_scope_is_what_is_studied(tmp_path):
    folder = stopped_after("scope", tmp_path)
    dropped = json.loads(folder.text("scope.json"))["included"][0]
    added = tieout.scope("What have audits found about personal care services?").included[0]
    edit(
        folder,
        "scope.json",
        lambda scope: scope.update(included=[*scope["included"][1:], {"external_id": added.external_id}]),
    )
    dossier = finished(folder)
    studied = {piece.report_id for piece in dossier.evidence.values()}
    assert added.report_id in studied and dropped["report_id"] not in studied
    assert f"added {added.external_id}; dropped {dropped['external_id']}" in notes(dossier)


def test_a_chapter_added_to_the_outline_is_researched_and_one_with_no_evidence_says_so(tmp_path):
    folder = stopped_after("outline", tmp_path)
    added = [
        {"id": "spread", "title": "Spread pricing", "look_for": ["spread"]},
        {"id": "moon", "title": "Lunar permits", "look_for": ["lunar"]},
    ]
    edit(folder, "outline.json", lambda outline: outline.update(chapters=[*outline["chapters"][:3], *added]))
    dossier = finished(folder)
    sections = {section.id: section for section in dossier.report.sections}
    assert sections["spread"].claims and all("spread" in claim.text.lower() for claim in sections["spread"].claims)
    assert not sections["moon"].claims and "Nothing on this was found" in sections["moon"].notes[0]
    assert "added the chapter 'Spread pricing'" in notes(dossier) and "financial" not in sections


def test_evidence_that_is_struck_out_is_not_used(tmp_path, sample_run):
    struck = sample_run.dossier().report.sections[0].claims[0].evidence[0]
    folder = stopped_after("evidence", tmp_path)
    edit(folder, "evidence.jsonl", lambda lines: lines.remove(next(line for line in lines if line["id"] == struck)))
    dossier = finished(folder)
    assert struck not in dossier.evidence and "struck out 1 of" in notes(dossier)


@pytest.mark.parametrize(
    ("checkpoint", "name", "change", "field"),
    [
        ("question", "question.json", lambda it: it["frame"].update(since="soon"), "frame.since"),
        ("question", "question.json", lambda it: it["frame"].update(topik="x"), "frame.topik"),
        (
            "scope",
            "scope.json",
            lambda it: it["included"].insert(0, {"external_id": "NO-1"}),
            "included[0].external_id",
        ),
        ("question", "question.json", lambda it: it["frame"].update(states=["Narnia"]), "frame.states"),
        ("question", "question.json", lambda it: it["filters"].update(include=["NO-1"]), "filters"),
        ("scope", "scope.json", lambda it: it["included"].clear(), "included"),
        ("outline", "outline.json", lambda it: it["chapters"][1].update(part="poems"), "chapters[1].part"),
        ("outline", "outline.json", lambda it: it.update(chapters=it["chapters"][:1]), "retrieves nothing"),
        ("evidence", "evidence.jsonl", lambda it: it[0].update(quote="They stole it."), "e1: quote"),
    ],
)
def test_a_bad_edit_names_the_field_and_the_run_goes_on_waiting(checkpoint, name, change, field, tmp_path):
    folder = stopped_after(checkpoint, tmp_path)
    edit(folder, name, change)
    edited = folder.text(name)
    done = cli("resume", folder.path)
    assert done.returncode == 2 and name in done.stderr and field in done.stderr
    assert folder.run().waiting_at == checkpoint and folder.text(name) == edited


def test_approving_a_scope_keeps_its_reports_where_external_ids_are_plain_numbers(tmp_path):
    subjects = {"3": "Dental claims", "4": "Dental claims again", "1": "Bridge inspections", "2": "School lunches"}
    findings = [{"text": "The agency did not keep records."}]
    reports = [{"external_id": name, "title": title, "findings": findings} for name, title in subjects.items()]
    tieout.ingest(write_jsonl(tmp_path / "r.jsonl", reports))
    done = cli("ask", "What have audits found about dental claims?", "--stop-after", "scope", "--json")
    dossier = finished(RunFolder(tmp_path / json.loads(done.stdout)["run"]))
    assert sorted(entry.external_id for entry in dossier.scope.included) == ["3", "4"]


def test_a_run_cannot_go_back_to_a_checkpoint_or_change_its_engine(tmp_path):
    folder = stopped_after("outline", tmp_path)
    assert "already" in cli("resume", folder.path, "--stop-after", "scope").stderr
    assert "tieout refresh" in cli("resume", folder.path, "--model", "m").stderr
    program = terminal("resume", folder.path)
    converse(program, ("Approve the outline?", ""), ("Approve the evidence?", ""))
    assert ending(program, tmp_path)[0] == 0


def terminal(*arguments):
    return pexpect.spawn(sys.executable, ["-m", "tieout", *map(str, arguments)], encoding="utf-8", timeout=60)


def converse(program, *turns):
    for prompt, answer in turns:
        program.expect_exact(prompt)
        program.sendline(answer)


def ending(program, tmp_path):
    program.expect(pexpect.EOF)
    program.close()
    (run,) = (tmp_path / "runs").iterdir()
    return program.exitstatus, RunFolder(run)


def test_at_a_terminal_the_auditor_changes_each_checkpoint(tmp_path):
    first = tieout.scope(PBM, since=2015).included[0]
    program = terminal("ask", PBM)
    converse(program, ("Approve the question?", "c"), ("Which field?", "since"), ("New since", "soon"))
    program.expect_exact("Write a date as 2011")
    converse(program, ("Approve the question?", "change"), ("Which field?", "since"), ("New since", "2015"))
    converse(program, ("Approve the question?", ""), ("Approve the scope?", "c"), ("Add which", ""))
    converse(program, ("Drop which", str(first.report_id)), ("Approve the scope?", "a"), ("Approve the outline?", "c"))
    converse(program, ("[d]rop one", "d"), ("Which chapter?", "2"))
    program.expect_exact("Approve the outline?")
    assert "dropped the chapter 'Background'" in program.before and "Key findings" not in program.before
    program.sendline("a")
    converse(program, ("Approve the evidence?", "c"), ("of which report?", ""), ("Strike out", "e1"))
    converse(program, ("Approve the evidence?", "yes"))
    code, folder = ending(program, tmp_path)
    assert code == 0 and first.report_id not in folder.dossier().scope.report_ids
    assert [one.action for one in folder.run().decisions] == ["changed"] * 4
    assert notes(folder.dossier()).count("The auditor changed") == 4


def test_at_a_terminal_what_cannot_be_settled_is_asked_with_options_from_the_corpus(tmp_path):
    reports = [
        {
            "external_id": f"{programme}-{n}",
            "title": f"{programme} hospice claims, audit {n}",
            "findings": [{"text": f"The hospice did not document the {programme} claims."}],
        }
        for programme in ("Medicare", "Medicaid")
        for n in range(6)
    ]
    tieout.ingest(write_jsonl(tmp_path / "hospice.jsonl", reports))
    program = terminal("ask", "What have audits found about hospice claims?")
    program.expect(r"(\d)\. [^\r]*Medicare[^\r]*only|(\d)\. (?:Only )?Medicare")
    converse(program, ("Choose", program.match[1] or program.match[2]), *[("Approve the", "")] * 4)
    code, folder = ending(program, tmp_path)
    assert code == 0 and {entry.external_id[:8] for entry in folder.dossier().scope.included} == {"Medicare"}
    assert "The auditor was asked, and answered" in notes(folder.dossier())


def test_a_rejection_stops_the_run_and_resume_carries_on(tmp_path):
    program = terminal("ask", PBM)
    converse(program, ("Approve the question?", "a"), ("Approve the scope?", "r"), ("Why?", "too narrow"))
    code, folder = ending(program, tmp_path)
    assert (code, folder.run().status) == (4, "stopped")
    assert "The auditor rejected the scope: too narrow." in notes(finished(folder))


def test_yes_asks_nothing_at_a_terminal(tmp_path):
    code, folder = ending(terminal("ask", PBM, "--yes"), tmp_path)
    assert code == 0 and not folder.run().decisions
