"""The page of an original, the register and a conversation, in a real browser."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, browser, page  # noqa: F401
from tests.web.desk import FAULT, FERRIES, ferry_pdf
from tests.web.test_checkpoints import served
from tests.web.test_whole_job import serving
from tieout.contracts.resources import resource
from tieout.contracts.settings import Settings
from tieout.ingest.load import ingest


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("desk"))
        patch.setenv("TIEOUT_YES", "1")
        Path("ferries.pdf").write_bytes(ferry_pdf())
        ingest(["ferries.pdf", resource("corpus") / "sample.jsonl"], Settings(db="own.duckdb"), ocr=False)
        with serving() as address:
            yield address


@pytest.fixture
def tab(page, url):  # noqa: F811
    page.context.set_default_timeout(90_000)
    expect.set_options(timeout=90_000)
    page.goto(url)
    return page


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).click()


def fits(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_sentence_shows_its_page_and_a_correction_from_there_holds_for_the_next_run(tab, url):
    tab.get_by_label("Question").first.fill(FERRIES)
    press(tab, "Ask")
    tab.get_by_role("link", name="Read and review").click()
    tab.locator(".claim", has_text="did not keep ferry logs").first.click()
    card = tab.locator("#panel .card", has=tab.locator("mark", has_text="did not keep ferry logs")).first
    image = card.get_by_alt_text("Page 2 of the original, with the quotation highlighted")
    expect(image).to_have_js_property("naturalHeight", 1600)
    whole = card.get_by_role("link", name="The whole PDF").get_attribute("href")
    assert whole.endswith("#page=2") and tab.request.get(url + whole[1:]).body() == ferry_pdf()
    ways = [card.get_by_role("link", name=name).get_attribute("href") for name in ("report's page", "Correct")]

    tab.goto(url + ways[0][1:])
    expect(tab.locator(".statement.condition:target")).to_have_text(FAULT)
    expect(tab.locator(".notice")).to_contain_text("Page 3 unread")
    tab.goto(url + ways[1][1:])
    tab.get_by_role("group", name="The amount $86,400").get_by_label("Kind").select_option("set_aside")
    tab.get_by_label("Your name").fill("R. Viewer")
    tab.get_by_label("Why").fill("It is unresolved.")
    press(tab, "Save the correction")
    expect(tab.get_by_role("status")).to_contain_text("Corrected")
    tab.get_by_label("Why").fill("More.")
    expect(tab.get_by_role("status")).to_have_count(0)
    expect(tab.get_by_label("Your name")).to_have_value("R. Viewer")

    tab.goto(url)
    tab.get_by_label("Question").first.fill("How much did the audit of ferry subsidies question?")
    press(tab, "Ask")
    expect(tab.locator(".answer")).to_contain_text(re.compile("set aside", re.IGNORECASE))


def test_the_register_is_filtered_downloaded_and_asked_and_a_search_shows_the_words(tab, url):
    tab.set_viewport_size(PHONE)
    tab.get_by_role("link", name="Register").click()
    tab.get_by_text("Filter and sort").click()
    tab.get_by_label("Amount at least").fill("1 million")
    tab.get_by_label("Sort by").select_option("-amount")
    press(tab, "Filter")
    tab.wait_for_url(re.compile("least"))
    largest = re.search(r"Report \d+", tab.locator("tbody tr small").first.inner_text())[0]
    assert fits(tab)
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download CSV").click()
    assert f"Report {download.value.path().read_text('utf-8').splitlines()[1].split(',')[0]}" == largest
    tab.get_by_label("Ask about these findings").fill("How many audits are there?")
    press(tab, "Ask")
    expect(tab.locator("main")).to_contain_text("at least $1,000,000")

    tab.goto(url + "corpus?q=invoice+comparing+ferries")
    expect(tab.locator(".teaser").first.locator("mark").first).to_be_visible()
    tab.get_by_role("link", name="Page 2").click()
    tab.locator("#page-2").get_by_role("link", name="See the page").click()
    expect(tab.get_by_alt_text("Page 2 of the original")).to_be_visible()
    assert fits(tab)


def test_answers_appear_in_place_and_a_dead_end_offers_ways_on(tab):
    tab.evaluate("window.samePage = true")
    tab.get_by_role("button", name="How many audits").click()
    tab.get_by_label("Ask a follow-up").fill("Which had the largest amount?")
    tab.keyboard.press("Enter")
    expect(tab.locator(".turn h2")).to_contain_text("How many audits")
    expect(tab.locator(".answer")).to_have_count(2)
    expect(tab.locator(".answer").last).to_contain_text("$")
    assert tab.evaluate("window.samePage")
    tab.get_by_label("Ask a follow-up").fill("???")
    press(tab, "Ask")
    expect(tab.locator(".alert")).to_contain_text("The question is empty")
    press(tab, "Write the full report")
    expect(tab.locator(".card")).to_contain_text("studied")

    tab.get_by_role("link", name="Ask", exact=True).click()
    tab.get_by_label("Question").first.fill("What have audits found about ferry subsidies since 2040?")
    press(tab, "Ask")
    expect(tab.get_by_label("Reword the question")).to_have_value(re.compile("since 2040"))
    press(tab, FERRIES)
    tab.get_by_role("link", name="Read and review").wait_for()


def test_a_near_miss_is_added_its_original_attached_and_its_page_put_in_the_zip(page, visit):  # noqa: F811
    report = {"external_id": "X-1", "title": "Ferry subsidies", "published": "2021", "summary": FAULT}
    Path("a.jsonl").write_text(json.dumps(report), encoding="utf-8")
    Path("ferries.pdf").write_bytes(ferry_pdf())
    ingest(["a.jsonl"], settings := Settings(db="own.duckdb", yes=True))
    page.set_default_timeout(90_000)
    with served(settings) as address:
        page.goto(address + visit(settings).ask("What have audits found about ferry subsidies since 2040?").url)
        dead_end = page.url
        page.get_by_role("link", name="Ferry subsidies", exact=True).click()
        page.get_by_text("Attach it").click()
        page.get_by_label("The original file").set_input_files("ferries.pdf")
        press(page, "Attach")
        page.get_by_role("link", name="ferries.pdf").wait_for()
        page.goto(dead_end)
        press(page, "Add Report 1 and ask again")
        with page.expect_download() as download:
            page.get_by_role("link", name="With the cited pages").click()
        assert any(name.endswith("report-1-page-2.png") for name in zipfile.ZipFile(download.value.path()).namelist())
