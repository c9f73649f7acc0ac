"""The checkpoints and the review in a real browser, as a careless person uses them."""

import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from werkzeug.serving import make_server

from tests.assistant import assistant
from tests.browser import browser, page  # noqa: F401
from tests.scripted import Say
from tieout.contracts.question import Question
from tieout.ingest import manage
from tieout.run.folder import RunFolder, list_runs
from tieout.run.review import mark_claim
from tieout.web.app import create_app

RECENT = "What did recent audits find about personal care services?"


@contextmanager
def served(settings, token=None):
    server = make_server("127.0.0.1", 0, create_app(settings, token), threaded=True)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()


@pytest.fixture
def tab(page):  # noqa: F811
    page.set_default_timeout(90_000)
    expect.set_options(timeout=40_000)
    return page


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def test_slips_at_each_checkpoint_are_forgiven(tab, visitor):
    visitor.ask(RECENT, pause=["question", "scope", "outline", "evidence"])
    folder = visitor.folder
    with served(visitor.settings) as url:
        tab.goto(url + visitor.url)
        for field, typed, told in (
            ("Published since", "2011-02-31", "There is no date"),
            ("Programs", "medicade", "Did you mean Medica"),
        ):
            tab.get_by_label("Published since").fill("2001")
            tab.get_by_label(field).fill(typed)
            press(tab, "Save")
            expect(tab.get_by_role("alert")).to_contain_text(told)
            expect(tab.get_by_role("alert")).not_to_contain_text("question.json")
        tab.get_by_label("Programs").fill("medicad")
        press(tab, "Reject")
        expect(tab.get_by_label("Programs")).to_have_value("Medicaid")
        assert not any("Recent" in line for line in folder.read("question.json", Question).assumptions)
        press(tab, "Approve the question")

        hidden = int(tab.locator("[name=report]:checked").last.get_attribute("value"))
        manage.hide(visitor.settings, hidden)
        tab.get_by_label("Add other reports").fill(", ".join(f"Report {n}" for n in range(1, 4) if n != hidden))
        press(tab, "Approve the scope")

        tab.get_by_label("Words to look for").first.fill("timesheets, training")
        press(tab, "Save")
        expect(tab.get_by_text("Saved.", exact=True)).to_be_visible()
        tab.get_by_label("Title of the report").fill("Care at home")
        expect(tab.get_by_text("Saved.", exact=True)).to_have_count(0)
        press(tab, "Add a chapter")
        tab.wait_for_url("**/outline")
        assert tab.goto(tab.url).status == 200
        press(tab, "Approve the outline")

        strike = tab.locator("[name=strike]").first
        strike.check()
        press(tab, "Save")
        expect(tab.locator("h2")).to_contain_text("1 struck out")
        strike.uncheck()
        press(tab, "Approve the evidence")
        tab.get_by_role("link", name="Read and review").wait_for()
    dossier = folder.dossier()
    assert hidden not in dossier.scope.report_ids and "e1" in dossier.evidence
    assert '"timesheets",' in folder.text("outline.json")


def test_saved_is_said_only_of_what_is_saved_and_an_expired_sign_in_leads_back(tab, reader):
    with served(reader.settings, "open sesame") as url:
        tab.goto(f"{url}{reader.url}/report")
        tab.get_by_label("Access token").fill("open sesame")
        press(tab, "Sign in")
        claims, outcome, note = (
            tab.locator(".claim"),
            tab.locator("#review output"),
            tab.get_by_label("Reviewer's note"),
        )
        claims.nth(0).click()
        tab.get_by_label("Your name").fill("First")
        note.fill("<b>Wrong</b> year.")
        press(tab, "Challenge")
        expect(outcome).to_have_text("Saved.")
        tab.get_by_label("Your name").fill("Second")
        expect(tab.locator("#others")).to_contain_text("First challenged it")
        expect(tab.locator("#others")).to_contain_text("<b>Wrong</b>")
        note.fill("Fine.")
        expect(outcome).to_have_text("Note not saved yet.")

        held = []
        tab.route("**/review", lambda route: held.append(route), times=1)
        press(tab, "Accept")
        claims.nth(1).dispatch_event("click")
        with tab.expect_response("**/review"):
            held[0].continue_()
        expect(tab.locator("#tally")).to_contain_text("0 accepted, 1 challenged")
        expect(outcome).to_have_text("")

        tab.context.clear_cookies()
        press(tab, "Accept")
        expect(outcome).to_have_text("Not saved. Your sign-in has expired.")
        tab.goto(f"{url}{reader.url}/review")
        tab.get_by_label("Access token").fill("open sesame")
        press(tab, "Sign in")
        expect(tab.locator("main")).to_contain_text("Second")
        press(tab, "Sign out")
        expect(tab.locator("h1")).to_have_text("Sign in")


def test_after_a_studied_report_is_hidden_a_refresh_keeps_the_challenge_and_its_revision_is_signed_off(tab, visitor):
    reader = visitor.ask("What have audits found about pharmacy benefit managers?")
    dossier = reader.folder.dossier()
    claim = next(one for one in dossier.report.statements() if one.kind == "fact" and "“" in one.text)
    mark_claim(reader.folder, claim.id, "challenged", "Out of date.", "First")
    hidden = max(dossier.scope.report_ids - {dossier.evidence[name].report_id for name in claim.evidence})
    with served(reader.settings) as url:
        tab.goto(f"{url}/corpus/{hidden}")
        press(tab, "Hide this report")
        expect(tab.locator(".notice")).to_contain_text("This report is hidden")
        tab.goto(url + reader.url)
        press(tab, "Refresh")
        tab.get_by_role("link", name=reader.folder.name).wait_for()
        tab.get_by_role("link", name="Review", exact=True).click()
        expect(tab.locator(".remark.challenged")).to_have_text("Out of date.")
        press(tab, "Revise in a new run")
        expect(tab.locator("del").first).to_have_text(claim.text)
        tab.get_by_role("link", name="Review", exact=True).click()
        tab.get_by_label("Your name").fill("Second")
        press(tab, "Sign off")
        expect(tab.locator("main")).to_contain_text("Signed off by Second")
        revision = RunFolder(reader.settings.runs / tab.url.split("/")[4])
    assert hidden not in revision.dossier().scope.report_ids


@pytest.mark.parametrize("elsewhere", ["//example.org", "https://example.org", "/\\example.org"])
def test_signing_in_leads_only_to_a_page_of_ours(settings, elsewhere):
    client = create_app(settings, "open sesame").test_client()
    assert client.post("/sign-in", data={"token": "open sesame", "next": elsewhere}).location == "/"


def test_with_a_model_a_run_is_cancelled_resumed_steered_and_revised(tab, settings, visit):
    with assistant() as model:
        usual = model.replies["Appraisal"]
        gap = usual | {
            "gaps": [{"missing": "What the managers were paid.", "look_for": ["pharmacy benefit"], "material": True}]
        }
        model.replies["Appraisal"] = [Say(gap, delay=600), gap, usual]
        settings = model.settings(db=settings.db, runs=settings.runs)
        visitor = visit(settings).ask("What have audits found about pharmacy benefit managers?", pause=["evidence"])
        struck = next(iter(visitor.folder.evidence().values()))
        with served(settings) as url:
            tab.goto(url + visitor.url)
            tab.locator(f"[name=strike][value={struck.id}]").evaluate("box => box.checked = true")
            press(tab, "Approve the evidence")
            while not model.asked("Appraisal"):
                tab.wait_for_timeout(100)
            press(tab, "Cancel")
            press(tab, "Resume")
            tab.get_by_role("link", name="Read and review").click()
            tab.locator(".claim", has_text="“").first.click()
            tab.get_by_label("Your name").fill("First")
            tab.get_by_label("Reviewer's note").fill("Too strong.")
            press(tab, "Challenge")
            tab.get_by_role("link", name="1 challenged").click()
            press(tab, "Revise in a new run")
            tab.get_by_text("What the revision changed").wait_for()
    for folder in list_runs(settings.runs):
        assert folder.run().status == "passed" and folder.has("research/_gap.json")
        assert struck.quote not in [piece.quote for piece in folder.evidence().values()]
