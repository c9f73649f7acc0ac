"""The real command and a real browser, from an empty folder to a challenge."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.browser import browser, page  # noqa: F401
from tieout.contracts.resources import resource

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@contextmanager
def serving():
    command = [sys.executable, "-m", "tieout", "serve", "--port", "0", "--db", "own.duckdb"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            url = server.stdout.readline().strip()
            assert url, server.stderr.read()
            yield url
        finally:
            server.terminate()
        assert "Traceback" not in server.communicate(timeout=60)[1]
        assert server.returncode == 0


def test_from_upload_through_the_checkpoints_and_a_restart_to_sql_rows_and_a_challenge(page):  # noqa: F811
    page.set_default_timeout(90_000)

    def button(name):
        return page.get_by_role("button", name=name, exact=True)

    with serving() as url:
        page.goto(url + "corpus")
        page.evaluate(DROP, ["audits.jsonl", (resource("corpus") / "sample.jsonl").read_text(encoding="utf-8")])
        page.get_by_role("link", name="Ask a question").click()
        page.locator("textarea").fill("What did recent audits find about personal care services?")
        button("Ask").click()
        page.locator("[name=answer-0]").last.check()
        button("Approve the question").click()
        first = page.locator(".ticks label").first
        dropped = first.locator("small").inner_text().split(" · ")[0]
        first.uncheck()
        button("Approve the scope").click()
        button("Approve the outline").wait_for()

    with serving() as url:
        page.goto(url + "runs")
        page.get_by_role("link", name="personal care").click()
        page.get_by_label("Title of the report").fill("Care at home")
        button("Approve the outline").click()
        button("Approve the evidence").click()
        page.get_by_role("link", name="Read and review").click()
        expect(page.locator("h1")).to_have_text("Care at home")
        expect(page.locator("#sources")).not_to_contain_text(dropped)

        page.locator(".finding li .claim").first.click()
        card = page.locator("#panel .card").first
        quotation = card.locator("mark").inner_text()
        card.get_by_text("Query and rows").click()
        expect(card.locator("pre").first).to_contain_text("SELECT")
        expect(card.locator("tr.used")).to_contain_text(quotation)

        page.get_by_label("Your name").fill("First reviewer")
        button("Challenge").click()
        page.get_by_text("A challenge needs a note").wait_for()
        page.get_by_label("Reviewer's note").fill("Just one county, I think.")
        button("Challenge").click()
        page.get_by_role("link", name="0 accepted, 1 challenged").click()
        review = page.url
        button("Revise in a new run").click()
        page.get_by_text("What the revision changed").wait_for()
        expect(page.locator("main")).to_contain_text("Just one county, I think.")

        page.goto(review.removesuffix("/review"))
        with page.expect_download() as download:
            page.get_by_role("link", name="Excel").click()
        download.value.save_as("tie-out.xlsx")
    assert load_workbook("tie-out.xlsx")["Review"]["E2"].value == "Just one county, I think."
    assert len(list(Path("runs").glob("*/report.html"))) == 2
