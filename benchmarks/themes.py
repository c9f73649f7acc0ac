"""Themes and key facts in built-in reports: python -m benchmarks.themes [--set tuned|held-out].

Whether a heading names a labelled theme is a matter of reading. data/theme_matches.jsonl holds that reading
(model-labelled): for each label, by its place in the question's list, the headings that name it; no heading
serves two labels. A heading that has changed counts as no match until it is read again.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import tieout
from benchmarks.labels import DATA
from tieout.contracts.analysis import Analysis
from tieout.contracts.report import Report
from tieout.text.figures import figures

HERE = Path(__file__).resolve().parent
SHARED = HERE.parent.parent / "shared" / "data"
SETS = {
    "shared": SHARED / "checks" / "scope_questions.jsonl",
    "tuned": DATA / "tuned_questions.jsonl",
    "held-out": DATA / "held_out_questions.jsonl",
}
ESTIMATE = re.compile(r"\bestimat", re.IGNORECASE)


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def states_fact(report: Report, external_id: str, quote: str) -> bool:
    """Whether one sentence, outside the tables, cites the report and gives the fact with its hedge.

    The fact is its first amount, failing that its first figure, and failing that most of its words.
    """
    number = next((source.report_id for source in report.sources if source.external_id == external_id), None)
    found = [figure for figure in figures(quote) if figure.kind in ("money", "percent", "count", "fraction")]
    key = next((figure for figure in found if figure.kind == "money"), next(iter(found), None))
    words = set(re.findall(r"\w+", quote.lower()))
    for section in report.sections:
        for claim in section.claims:
            if f"[Report {number}]" not in claim.text:
                continue
            text = re.sub(r"\[Report \d+\]", "", claim.text)
            if ESTIMATE.search(quote) and not ESTIMATE.search(text):
                continue
            if key is None:
                if len(words & set(re.findall(r"\w+", text.lower()))) >= 0.8 * len(words):
                    return True
            elif any(
                (said.kind, said.value) == (key.kind, key.value) and key.bound in (None, said.bound)
                for said in figures(text)
            ):
                return True
    return False


def measure(row: dict, run: Path, matches: dict[tuple[str, int], list[str]]) -> Counter[str]:
    tally = Counter(facts=len(row["key_facts"]), labels=len(row["themes"]))
    if (run / "answers.json").is_file():
        print("  a direct answer, which has no themes: not scored")
        return Counter()
    if not (run / "report.json").is_file():
        print("  no report")
        return tally
    analysis = Analysis.model_validate_json((run / "analysis.json").read_bytes())
    report = Report.model_validate_json((run / "report.json").read_bytes())
    values = {metric.id: metric.value for metric in analysis.metrics}
    tally.update(adverse=values.get(analysis.totals.adverse, 0), unthemed=values.get(analysis.totals.unthemed, 0))
    print(f"  {tally['unthemed']} of {tally['adverse']} adverse reports fit no theme")
    headings = [section.title for section in report.sections if section.theme]
    for heading in headings:
        print(f"  heading  {heading}")
    for place, label in enumerate(row["themes"]):
        named = [heading for heading in matches.get((row["id"], place), []) if heading in headings]
        tally["found"] += bool(named)
        print(f"  {'found ' if named else 'MISSED'}   {place}. {label}" + "".join(f"  <- {name}" for name in named[:1]))
    for fact in row["key_facts"]:
        stated = states_fact(report, fact["external_id"], fact["quote"])
        tally["stated"] += stated
        print(f"  {'stated' if stated else 'ABSENT'}   {fact['external_id']}: {fact['quote'][:110]}")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", type=Path, help="the main corpus, already ingested")
    parser.add_argument("--runs", type=Path, help="keep the runs here")
    parser.add_argument("--set", choices=SETS, default="shared")
    parser.add_argument("--every", type=int, default=1, help="take every Nth question")
    options = parser.parse_args()
    matches = {(m["question"], m["label"]): m["headings"] for m in read_lines(HERE / "data" / "theme_matches.jsonl")}
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        db = options.db or Path(scratch) / "oig.duckdb"
        if options.db is None:
            tieout.ingest(SHARED / "corpora" / "hhs_oig.jsonl", db=db)
        for row in [row for row in read_lines(SETS[options.set]) if row.get("themes")][
            options.every - 1 :: options.every
        ]:
            answer = tieout.ask(row["question"], db=db, runs=options.runs or Path(scratch) / "runs")
            print(f"\n{row['id']}: {row['question']} ({answer.status})")
            total.update(measure(row, answer.run, matches))
    print()
    for name, part, whole, target in [
        ("adverse reports that fit no theme", "unthemed", "adverse", "at most 12%"),
        ("key facts stated outside tables", "stated", "facts", "at least 80%"),
        ("labelled themes found in the headings alone", "found", "labels", "at least 75%"),
    ]:
        print(f"{name:46}{total[part] / max(total[whole], 1):5.0%}  ({total[part]} of {total[whole]}; target {target})")


if __name__ == "__main__":
    main()
