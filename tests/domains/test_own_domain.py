"""A third domain, made from a folder alone."""

import re

import tieout
from tests.support import write_jsonl

FILES = {
    "domain.toml": """
description = "Inspections of care homes"
[words]
audit = "inspection"
audits = "inspections"
audited = "inspected"
auditor = "inspector"
auditors = "inspectors"
auditee = "care home"
auditees = "care homes"
""",
    "names.toml": 'states = [{ name = "Kent" }, { name = "Devon" }, { name = "Cumbria" }]',
    "terms.toml": '[subjects]\n"residents\' money" = ["personal allowances"]',
    "report.toml": 'extend = true\nchapters.financial.title = "Money owed to residents"',
}


def inspection(number, county, pounds):
    return {
        "external_id": f"CH-{number}",
        "title": f"Personal allowances at a care home in {county}",
        "organization": "Care Inspectorate",
        "published": "2024",
        "findings": [{"text": f"The home did not keep receipts, and overcharged residents £{pounds:,}."}],
        "recommendations": [{"text": f"We recommend that the home refund £{pounds:,}."}],
    }


def test_a_folder_alone_gives_a_report_in_its_words_and_currency(tmp_path):
    folder = tmp_path / "care-homes"
    folder.mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    reports = [inspection(1, "Kent", 12_400), inspection(2, "Devon", 8_300), inspection(3, "Cumbria", 5_100)]
    tieout.ingest(write_jsonl(tmp_path / "homes.jsonl", reports), domain=folder)

    answer = tieout.ask("What is known about residents' money?")

    text = answer.report.read_text(encoding="utf-8")
    assert answer.status == "passed"
    for words in ("what inspections have found", "Inspectors", "## Money owed to residents", "£12,400", "Devon"):
        assert words in text
    assert re.findall(r"\w*audit\w*|\$", text, re.IGNORECASE) == []
    assert tieout.verify(answer.run).ok
