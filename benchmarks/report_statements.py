"""How many statements of a topic report are wrong or misleading: `python -m benchmarks.report_statements [RUN ...]`.

With runs, it prints the statements to check, as lines to label: the whole summary, and others at random, 30 in all.
A reader who has the sources and has not seen the code sets `right` and `fault`. It is wrong for a wrong figure,
kind, auditee, response or count, or a quotation that is off the topic, is no finding or does not show its heading.
With none, it counts the last labels, which are model-labelled.
"""

import json
import random
import sys
from pathlib import Path

from benchmarks.labels import DATA, rows
from tieout.run.folder import RunFolder

CHECKED = 30


def drawn(folder):
    report = folder.dossier().report
    summary = [claim for section in report.sections if section.part == "summary" for claim in section.claims]
    others = [claim for claim in report.statements() if claim not in summary and (claim.evidence or claim.metrics)]
    for claim in summary + random.Random(1).sample(others, max(0, min(CHECKED - len(summary), len(others)))):
        text = f"{claim.label}: {claim.text}" if claim.label else claim.text
        yield {"question": report.question, "claim": claim.id, "text": text, "in_summary": claim in summary}


def main():
    for run in sys.argv[1:]:
        for row in drawn(RunFolder(Path(run))):
            print(json.dumps(row | {"right": None, "fault": None}))
    if not sys.argv[1:]:
        every = rows(DATA / "report_statements.jsonl")
        labels = [row for row in every if row["engine"] == "builtin"]
        groups = {
            "with a model": [row for row in every if row["engine"] == "model"],
            "built-in": labels,
            "summaries": [row for row in labels if row["in_summary"]],
        }
        groups |= {row["corpus"]: [one for one in labels if one["corpus"] == row["corpus"]] for row in labels}
        for name, group in groups.items():
            print(f"{name}: {sum(not row['right'] for row in group)} of {len(group)} wrong or misleading")


if __name__ == "__main__":
    main()
