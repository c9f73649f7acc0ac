"""report.html from the disk, in a real browser."""

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.browser import PHONE, browser, page  # noqa: F401
from tests.dossiers import FINDINGS_SQL, HOSTILE, QUOTES, dossier
from tests.report.audits import ask
from tieout.render.html import to_html


@pytest.fixture
def opened(page, tmp_path):  # noqa: F811
    def visit(shown=None, anchor=""):
        file = tmp_path / "report.html"
        file.write_text(to_html(shown or dossier()), encoding="utf-8")
        page.goto(file.as_uri() + anchor)
        return page

    return visit


def test_one_click_reaches_the_words_and_two_the_sql_and_its_rows(opened):
    report = opened()
    panel = report.locator("#panel")
    report.locator("[data-claim=c3]").click()
    expect(panel.locator("mark")).to_have_text(QUOTES[3])
    expect(panel.locator("blockquote")).to_have_text(f"We reviewed one year. {QUOTES[3]} It agreed.")
    for words in ("Report 3, page 4", "Trips in Alder", "Tied and judged", "each figure is in the evidence"):
        expect(panel).to_contain_text(words)
    panel.get_by_text("Query and rows").click()
    expect(panel.locator("pre").first).to_have_text(FINDINGS_SQL)
    expect(panel.locator("tr.used")).to_contain_text(QUOTES[3])
    expect(panel.locator("tr.used")).to_be_in_viewport()
    expect(panel).to_contain_text("62 of 102 rows shown; the others are left out of this file.")


def test_a_mark_of_a_chart_a_heading_and_a_citation_each_open_their_own_source(opened):
    report = opened()
    panel = report.locator("#panel")
    report.locator("svg [data-claim='years.0.1'] rect").click()
    panel.locator(".metric summary").click()
    expect(panel.locator("td.used")).to_have_text("1")
    expect(panel.locator("mark")).to_have_text(QUOTES[3])
    report.locator("[data-claim=s3]").click()
    expect(panel.locator("mark")).to_have_text([QUOTES[3], QUOTES[7]])
    expect(report.locator("[data-claim=c3]")).to_be_visible()
    report.locator("[data-claim=c5] [data-report='7']").click()
    expect(panel.locator("mark")).to_have_text([QUOTES[7], QUOTES[3]])


def test_the_keyboard_opens_steps_and_closes(opened):
    report = opened()
    report.locator("[data-claim=c1]").focus()
    report.keyboard.press("Enter")
    expect(report.locator("#panel-title")).to_be_focused()
    report.keyboard.press("j")
    expect(report.locator("#panel-title")).to_have_text("Source of c2")
    report.keyboard.press("Escape")
    expect(report.locator("#panel")).to_be_hidden()
    expect(report.locator("[data-claim=c2]")).to_be_focused()


def test_a_brief_is_printed_on_one_page_with_its_sources(opened, tmp_path):
    printed = pypdfium2.PdfDocument(opened(ask(tmp_path, style="brief").dossier()).pdf(prefer_css_page_size=True))
    assert len(printed) == 1 and "AUD-001" in printed[0].get_textpage().get_text_bounded()


def test_a_folded_finding_is_printed_all_the_same(opened):
    report = opened()
    report.locator(".finding summary .number").click()
    expect(report.locator("[data-claim=c3]")).to_be_hidden()
    printed = report.pdf()

    text = " ".join(sheet.get_textpage().get_text_bounded() for sheet in pypdfium2.PdfDocument(printed))
    assert "12 of 40 sampled trips" in text
    assert "Ambulance fees" in text
    expect(report.locator("[data-claim=c3]")).to_be_hidden()


def test_on_a_phone_nothing_overflows_and_an_address_opens_a_claim(opened, page):  # noqa: F811
    page.set_viewport_size(PHONE)
    report = opened(dossier("Unbroken" * 12, url="https://audits.example/" + "x" * 200), "#claim-c4")
    expect(report.locator("#panel mark")).to_be_visible()
    assert report.evaluate("document.documentElement.scrollWidth") == PHONE["width"]


def test_hostile_text_is_shown_in_the_panel_and_never_runs(opened, page):  # noqa: F811
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    report = opened(dossier(" ".join(HOSTILE), url="javascript:window.pwned=1"), "#claim-c3")
    report.get_by_text("Query and rows").click()
    expect(report.locator("#panel mark")).to_contain_text(HOSTILE[1])
    expect(report.locator("#panel tr.used")).to_contain_text(HOSTILE[0])
    assert report.locator("img, #panel svg, #panel script, a[href^=javascript]").count() == 0
    assert report.evaluate("window.pwned") is None
    assert len(requests) == 1
