"""Prints six of the fictional sample reports as PDFs, for the tour: python -m tests.sample_pdfs FOLDER"""

import sys
from pathlib import Path

from tests.pdfs import flow, pdf
from tests.support import ROOT, read_jsonl
from tieout.text.dates import long_date

NUMBERS = ["NT-1706", "AL-2019-07", "BE-20-11", "CO-21-004", "GA-2022-S-18", "SO-2024-05"]


def write_pdfs(folder):
    folder.mkdir(parents=True, exist_ok=True)
    reports = {report["external_id"]: report for report in read_jsonl(ROOT / "corpus" / "sample.jsonl")}
    for number in NUMBERS:
        (folder / f"{number}.pdf").write_bytes(pdf(*_pages(number, reports[f"SAMPLE-{number}"])))


def _pages(number, report):
    cover = [f"## {report['organization']}", f"# {report['title']}", f"Report No. {number}"]
    cover += [f"Auditee: {report['auditee']}", long_date(report["published"]), "This is fiction."]
    yield flow(*cover, width=55)
    yield flow("# Background", report["summary"], "# Objectives", *report["objectives"])
    findings = [part for n, one in enumerate(report["findings"], 1) for part in (f"## Finding {n}", one["text"])]
    yield flow("# Findings", *findings)
    advice = [one["text"] for one in report["recommendations"]]
    yield flow("# Recommendations", *advice, "# Agency Response", report["auditee_response"])


if __name__ == "__main__":
    write_pdfs(Path(sys.argv[1]))
