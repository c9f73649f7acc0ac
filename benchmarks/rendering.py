"""How large report.html is, and what share of a run rendering takes: `python -m benchmarks.rendering`."""

import tempfile
import time
from pathlib import Path

from tests.support import SHARED
from tieout.contracts.settings import Settings
from tieout.ingest.load import ingest
from tieout.render import html
from tieout.render.markdown import to_markdown
from tieout.run.driver import advance, start

QUESTIONS = (
    "What recurring problems have audits found in Medicaid personal care services?",
    "What have audits found about Medicaid drug rebates?",
    "What problems have audits found in Medicaid?",
)


def main() -> None:
    if not SHARED.is_dir():
        raise SystemExit("This benchmark needs ../shared/data.")
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(db=f"{scratch}/oig.duckdb", runs=Path(scratch) / "runs")
        ingest([SHARED / "corpora" / "hhs_oig.jsonl"], settings)
        print("reports  report.html  rendering (CPU)  share of the run    target: under 3 MB at 150 reports")
        for question in QUESTIONS:
            began = time.process_time()
            folder = start(question, settings)
            advance(folder, settings)
            whole = time.process_time() - began
            dossier = folder.dossier()
            html._template.cache_clear()  # A command compiles the template every time.
            began = time.process_time()
            size = len(html.to_html(dossier).encode("utf-8"))
            to_markdown(dossier)
            seconds = time.process_time() - began
            print(f"{len(dossier.scope.included):7,}  {size / 1e6:8.2f} MB  {seconds:13.2f} s  {seconds / whole:16.0%}")


if __name__ == "__main__":
    main()
