"""Make docs/screenshot.png: a report from the sample corpus, with its panel open."""

import tempfile
from pathlib import Path

from tests.browser import chromium, chromium_path
from tieout.contracts import layout
from tieout.contracts.settings import Settings
from tieout.ingest.locate import with_corpus
from tieout.run.driver import advance, start

QUESTION = "What recurring problems have audits found in Medicaid personal care services?"
PICTURE = Path(__file__).resolve().parent.parent / "docs" / "screenshot.png"


def main() -> None:
    if not chromium_path():
        raise SystemExit("Chromium is not on PATH.")
    with tempfile.TemporaryDirectory() as runs, chromium() as browser:
        settings = with_corpus(Settings(runs=Path(runs)), sample=True)
        folder = start(QUESTION, settings)
        if (run := advance(folder, settings)).status != "passed":
            raise SystemExit(f"The run ended as {run.status}: {run.reason}")
        fact = next(claim for claim in folder.dossier().report.statements() if claim.kind == "fact")
        page = browser.new_page(viewport={"width": 1280, "height": 860})
        page.goto((folder.path / layout.HTML).as_uri())
        page.locator(f"[data-claim='{fact.id}']").dispatch_event("click")
        page.get_by_text("Query and rows").first.click()
        page.locator("#panel pre").first.wait_for()
        page.evaluate("scrollTo(0, 0); document.getElementById('panel-body').scrollTop = 0")
        page.screenshot(path=PICTURE)
    print(f"{PICTURE.name}: {PICTURE.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
