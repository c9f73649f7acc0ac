import threading

from tests.scripted import Http, Scripted
from tieout.contracts import layout
from tieout.contracts.outline import Outline
from tieout.contracts.question import Question
from tieout.contracts.scope import Scope
from tieout.run.driver import start


def test_a_question_that_is_sent_back_keeps_what_was_typed(visitor):
    visitor.ask("Why?", since="last May", style="brief")
    assert visitor.status == 400
    assert "write a date as 2011" in visitor.text
    assert {("question", "Why?"), ("since", "last May"), ("style", "brief")} <= set(visitor.page.forms[0].form_values())
    assert not visitor.settings.runs.exists()


def test_style_and_filters_reach_the_run(visitor):
    run = visitor.ask(style="brief", since="2019", pause="question").folder.run()
    assert (run.settings["style"], run.filters.since, run.waiting_at) == ("brief", "2019", "question")


def test_a_question_with_no_answer_lists_the_searches(visitor):
    visitor.ask("What have audits found about lunar mining permits?")
    assert "No report was written" in visitor.text
    assert "Searches tried" in visitor.text
    assert visitor.get(f"{visitor.url}/report").status == 400


def test_an_answer_and_an_edit_of_the_frame_both_hold(visitor):
    visitor.ask("What did recent audits find about managed care?", pause=["question", "scope"])
    asked = visitor.folder.read(layout.QUESTION, Question).clarifications[0]
    visitor.press("approve", {"answer-0": "1", "purpose": "planning"})
    frame = visitor.folder.read(layout.QUESTION, Question).frame
    assert {name: getattr(frame, name) for name in asked.options[1].changes} == asked.options[1].changes
    assert frame.purpose == "planning"
    assert [decision.action for decision in visitor.folder.run().decisions] == ["answered", "changed"]


def test_a_bad_change_of_scope_keeps_the_ticks_and_a_stale_form_approves_nothing(visitor):
    folder = visitor.ask(pause=["scope", "outline"]).folder
    dropped, *kept = visitor.page.xpath("//input[@name='report'][@checked]/@value")
    visitor.press("approve", {"report": kept, "add": "NO-SUCH"})
    assert "no visible report NO-SUCH" in visitor.text
    assert visitor.page.xpath("//input[@name='report'][@checked]/@value") == kept
    visitor.press("approve", {"add": "SAMPLE-CO-25-009"})
    included = folder.read(layout.SCOPE, Scope).included
    assert sorted(str(entry.report_id) for entry in included[:-1]) == sorted(kept)
    assert included[-1].external_id == "SAMPLE-CO-25-009"
    assert visitor.post(f"{visitor.url}/scope", {"action": "approve", "report": dropped}).status == 400
    assert folder.run().waiting_at == "outline"


def test_the_outline_is_rearranged_extended_and_checked(visitor):
    folder = visitor.ask(pause=["outline", "evidence"]).folder
    visitor.press("remove questions").press("up financial").press("add")
    added = visitor.page.xpath("//input[@name='chapter']/@value")[-2]
    assert "need a title" in visitor.press("save").text
    visitor.press(f"divide {added}", {f"{added}.title": "Training"})
    visitor.press("save", {f"{added}.title": ["Training", "Aides"], f"{added}.look_for": ["training; hours", ""]})
    assert "added the chapter 'Training'" in visitor.text
    chapters = folder.read(layout.OUTLINE, Outline).chapters
    ids = [chapter.id for chapter in chapters]
    assert "questions" not in ids
    assert ids.index("financial") < ids.index("causes")
    assert (chapters[-2].look_for, chapters[-2].subsections[0].title) == (["training", "hours"], "Aides")


def test_a_rejected_checkpoint_survives_a_restart_and_evidence_can_be_struck(visitor, visit):
    folder = visitor.ask(pause="evidence").folder
    assert "You rejected the evidence" in visitor.press("reject").text
    again = visit(visitor.settings).get(visitor.url)
    assert "Keep at least one" in again.press("approve", {"strike": list(folder.evidence())}).text
    assert "Read and review" in again.press("approve", {"strike": "e1"}).text
    assert "e1" not in folder.evidence()


def test_a_run_whose_server_was_killed_is_resumed(visitor):
    folder = start("What have audits found about drug rebates?", visitor.settings)
    with folder.locked():
        assert "Another process is working" in visitor.get(f"/runs/{folder.name}").text
    assert "Interrupted" in visitor.get("/runs").text
    assert "Read and review" in visitor.post(f"/runs/{folder.name}/resume").settled().text


def test_cancel_stops_a_run_that_is_waiting_for_a_model(settings, visit):
    called = threading.Event()

    def hang(request):
        called.set()
        return Http(500, delay=5)

    with Scripted(default=hang) as server:
        visitor = visit(server.settings(db=settings.db, runs=settings.runs))
        visitor.post("/", {"question": "What have audits found about drug rebates?"})
        assert called.wait(60)
        assert "Working" in visitor.get(visitor.url).text
        assert "Resume" in visitor.post(f"{visitor.url}/cancel").settled().text
    assert visitor.folder.run().status == "stopped"


def test_tasks_and_events_are_shown_and_verify_catches_an_edit(reader):
    run, folder = reader.url, reader.folder
    reader.get(f"{run}/tasks")
    assert all(task.task_id in reader.text for task in folder.tasks())
    assert len(reader.page.xpath("//tbody/tr")) == len(folder.events())
    assert "Verified: the report ties out" in reader.post(f"{run}/verify").text
    folder.write(layout.HTML, "<script>window.pwned=1</script>")
    assert "The run was altered" in reader.post(f"{run}/verify").text
    assert "pwned" not in reader.get(f"{run}/report").text


def test_a_damaged_run_is_named_and_the_others_are_still_listed(reader):
    (reader.settings.runs / "damaged").mkdir()
    (reader.settings.runs / "damaged" / layout.RUN).write_text("{", encoding="utf-8")
    assert reader.get("/runs").page.xpath("//span[contains(@class, 'status')]/text()") == ["Unreadable", "Passed"]
