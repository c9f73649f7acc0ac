"""Narrow questions and follow-ups, scored on the first 120 words of the answer.

python -m benchmarks.direct CORPORA FILE... [--show] [--model NAME --base-url URL]

CORPORA is a folder of NAME.duckdb, one for each corpus that the rows name. An answer is right when those words cite
one of the row's `sources` and hold a string from each group of `must`. A row with no sources is right when declined.
"""

import argparse
import json
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import NamedTuple

import duckdb

from tieout.contracts import layout
from tieout.contracts.report import Report
from tieout.contracts.run import Run
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.run.driver import advance, start
from tieout.run.folder import RunFolder

WORDS = 120


class Scored(NamedTuple):
    row: dict
    run: Run
    folder: RunFolder
    opening: str
    right: bool


def asked(row, settings, corpus):
    folder = None
    then = row.get("then", [])
    for question in [row.get("question") or row["first"], *([then] if isinstance(then, str) else then)]:
        folder = start(question, settings, corpus=corpus, after=folder)
        run = advance(folder, settings, corpus=corpus)
    report = folder.read(layout.REPORT, Report) if folder.has(layout.REPORT) else None
    opening = " ".join(" ".join(claim.text for claim in report.sections[0].claims).split()[:WORDS]) if report else ""
    if row.get("kind") == "unanswerable" or not row["sources"]:
        return Scored(row, run, folder, opening, run.answered == "no")
    named = {one.external_id for one in report.sources if f"[Report {one.report_id}]" in opening} if report else set()
    holds = all(any(plain(one) in plain(opening) for one in group) for group in row["must"])
    return Scored(row, run, folder, opening, holds and bool(named & set(row["sources"])) and run.answered != "no")


def by_number(row, corpora):
    """The sources of a question on the PDFs are files, which the corpus knows by their reports' numbers."""
    return row | {"sources": [numbers(corpora / "pdfs.duckdb")[name] for name in row["sources"]]}


@cache
def numbers(db):
    with duckdb.connect(db, read_only=True) as store:
        files = store.sql("SELECT path, external_id FROM tieout_files JOIN reports ON id = report_id").fetchall()
    return {Path(path).name: number for path, number in files}


def plain(text):
    return " ".join(text.lower().replace("’", "'").split())


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpora", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--show", action="store_true", help="print each wrong answer")
    parser.add_argument("--every", type=int, default=1, help="take one row in this many")
    parser.add_argument("--runs", type=Path, help="keep the runs here")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    given = parser.parse_args()
    with ExitStack() as stack:
        runs, corpora = given.runs or Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        for file in given.files:
            rows = [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()][:: given.every]
            rows = [by_number(row, given.corpora) if row["corpus"] == "pdfs" else row for row in rows]
            for name in {row["corpus"] for row in rows} - corpora.keys():
                options = {"runs": runs, "model": given.model, "base_url": given.base_url, "call_seconds": 900}
                settings = Settings(db=str(given.corpora / f"{name}.duckdb"), **options)
                corpora[name] = settings, stack.enter_context(open_corpus(settings))
            with ThreadPoolExecutor(len(rows) if given.model else 1) as pool:
                summarize(file, list(pool.map(lambda row: asked(row, *corpora[row["corpus"]]), rows)), given.show)


def summarize(file, scored, show):
    for one in (one for one in scored if show and not one.right):
        row = one.row
        print(f"\n{row['id']} {row.get('question') or (row['first'], row['then'])} {row['sources']} {row['must']}")
        print(f"  {one.run.status}, answered {one.run.answered}: {one.opening or one.run.reason}")
    offered = [one for one in scored if one.run.answered == "yes"]
    print(f"\n{file.name}: {sum(one.right for one in scored)} of {len(scored)} right.", end=" ")
    print(f"Offered with answered: yes, and wrong: {sum(not one.right for one in offered)} of {len(offered)}.")
    for field in ("corpus", "kind"):
        rows, right = (Counter(one.row.get(field) for one in scored if one.right or every) for every in (True, False))
        print("  " + ", ".join(f"{name} {right[name]}/{count}" for name, count in rows.items() if name))
    if usage := [list(one.run.usage.values()) for one in scored if one.run.usage]:
        calls = [sum(role.calls for role in roles) for roles in usage]
        tokens = [sum(role.input_tokens + role.output_tokens for role in roles) for roles in usage]
        print(f"  Most calls: {max(calls)}. Most tokens: {max(tokens):,}. Mean: {sum(tokens) // len(tokens):,}.")


if __name__ == "__main__":
    main()
