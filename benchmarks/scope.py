"""How well the scope agrees with labelled questions, beside BM25's top 20. Borderline reports count neither way.

python -m benchmarks.scope                 # the twelve shared questions
python -m benchmarks.scope --set held-out  # 24 model-labelled questions that were not looked at while tuning
python -m benchmarks.scope --set tuned     # 144 more, model-labelled, whose faults were studied and mended
python -m benchmarks.scope --set gao       # GAO's subject terms, withheld from the index
python -m benchmarks.scope --model NAME --base-url URL --only "managed care" --only dead --only "New Jersey"
"""

import argparse
import json
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from datetime import date
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import bm25s
import Stemmer

from tieout.contracts.question import Filters
from tieout.contracts.settings import Settings, load_settings
from tieout.corpus.reader import open_corpus
from tieout.ingest.load import ingest
from tieout.llm.client import connect
from tieout.roles.desk import Desk
from tieout.roles.planner.frame import refine
from tieout.roles.sql_agent.scope import find_scope

HERE = Path(__file__).resolve().parent
SHARED = HERE.parent.parent / "shared" / "data"
QUESTIONS = {
    "shared": SHARED / "checks" / "scope_questions.jsonl",
    "tuned": HERE / "data" / "tuned_questions.jsonl",
    "held-out": HERE / "data" / "held_out_questions.jsonl",
}
TARGETS = {"built-in": (0.82, 0.85, 0.55), "model": (0.90, 0.90, 0.0)}
"""Mean F1, mean recall and worst F1 on the shared questions. Others may lose 0.10."""
TERM_SIZES = range(20, 201)
"""A subject term on this many reports is about the size of a scope."""


class Score(NamedTuple):
    f1: float
    precision: float
    recall: float


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def score(found: list[str], question: dict) -> Score:
    taken, relevant = set(found) - set(question.get("borderline", ())), set(question["relevant"])
    right = len(taken & relevant)
    return Score(2 * right / (len(taken) + len(relevant)), right / (len(taken) or 1), right / len(relevant))


def bm25_top(reports: list[dict], questions: list[dict]) -> list[list[str]]:
    """Stemmed, with the title three times. A borderline report takes up none of the 20 places."""
    options = {"stopwords": "en_plus", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    texts = [" ".join([r["title"]] * 3 + [r.get("summary", ""), *r.get("keywords", [])]) for r in reports]
    ranker = bm25s.BM25()
    ranker.index(bm25s.tokenize(texts, **options), show_progress=False)
    asked = bm25s.tokenize([question.get("term", question["question"]) for question in questions], **options)
    rows, _ = ranker.retrieve(asked, k=100, show_progress=False)
    ranked = [[reports[place]["external_id"] for place in row] for row in rows]
    return [[n for n in row if n not in q.get("borderline", ())][:20] for row, q in zip(ranked, questions, strict=True)]


def gao_terms() -> tuple[list[dict], list[dict]]:
    """The catalog without its subject terms, and a question for each term."""
    reports, holders = read_lines(SHARED / "corpora" / "gao_health_catalog.jsonl"), defaultdict(set)
    for report in reports:
        for term in report.pop("keywords", []):
            holders[term].add(report["external_id"])
    return reports, [
        {"term": term, "question": f"What have audits found about {term}?", "relevant": ids}
        for term, ids in sorted(holders.items())
        if len(ids) in TERM_SIZES
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--set", choices=[*QUESTIONS, "gao"], default="shared")
    parser.add_argument("--only", action="append", default=[], help="a question's id, or words from it")
    parser.add_argument("--db", help="the main corpus, already ingested")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--calls", type=Path, help="a folder that keeps the model's calls, and answers repeated ones")
    parser.add_argument("--errors", action="store_true", help="list the reports wrongly taken or missed")
    options = parser.parse_args()

    if options.set == "gao":
        reports, questions = gao_terms()
    else:
        reports, questions = read_lines(SHARED / "corpora" / "hhs_oig.jsonl"), read_lines(QUESTIONS[options.set])
    if options.only:
        wanted = [words.lower() for words in options.only]
        questions = [q for q in questions if any(w in f"{q.get('id')} {q['question']}".lower() for w in wanted)]
    if not questions or (options.db and options.set == "gao"):
        parser.error("--only matches no question" if not questions else "--set gao builds its own corpus")
    baselines = [score(found, q) for found, q in zip(bm25_top(reports, questions), questions, strict=True)]
    titles = {report["external_id"]: report["title"] for report in reports}

    scores = []
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        db = options.db or str(Path(folder) / "corpus.duckdb")
        if not options.db:
            lines = Path(folder) / "reports.jsonl"
            lines.write_text("".join(json.dumps(report) + "\n" for report in reports), encoding="utf-8")
            ingest([lines], Settings(db=db))
        settings = load_settings(db=db, model=options.model, base_url=options.base_url)
        corpus = stack.enter_context(open_corpus(settings))
        print("BM25 F1    F1  precision  recall  size  seconds")
        for number, (question, baseline) in enumerate(zip(questions, baselines, strict=True)):
            calls = options.calls and options.calls / str(question.get("id", number))
            model = stack.enter_context(connect(settings, calls)) if options.model else None
            desk, started = Desk(corpus, corpus.domain, date(2026, 1, 1), model), time.perf_counter()
            found = [e.external_id for e in find_scope(refine(question["question"], Filters(), desk), desk).included]
            scores.append(own := score(found, question))
            if options.set != "gao" or options.only:
                figures = f"{baseline.f1:7.2f} {own.f1:5.2f} {own.precision:10.2f} {own.recall:7.2f} {len(found):5}"
                print(f"{figures} {time.perf_counter() - started:8.2f}  {question['question'][:90]}")
            for role, usage in model.usage().items() if model else ():
                print(f"{'':47}{role}: {usage}")
            if options.errors:
                for name in sorted(set(found) ^ set(question["relevant"])):
                    if name not in question.get("borderline", ()):
                        print(f"    {'taken ' if name in found else 'missed'} {name} {titles[name][:110]}")
    return summarise(baselines, scores, "model" if options.model else "built-in", options.set)


def summarise(baselines: list[Score], scores: list[Score], engine: str, questions: str) -> int:
    print(f"\n{len(scores):3} questions  mean F1  precision  recall  worst F1")
    for name, rows in (("BM25 top 20", baselines), (engine, scores)):
        f1, precision, recall = (mean(column) for column in zip(*rows, strict=True))
        print(f"{name:13} {f1:8.2f} {precision:10.2f} {recall:7.2f} {min(row.f1 for row in rows):9.2f}")
    if questions == "gao":
        return 0
    targets = [max(0.0, target - (0.10 if questions != "shared" else 0.0)) for target in TARGETS[engine]]
    print(f"{'at least':13} {targets[0]:8.2f} {'':10} {targets[1]:7.2f} {targets[2]:9.2f}")
    reached = (f1, recall, min(row.f1 for row in scores))
    return int(any(round(value, 2) < round(target, 2) for value, target in zip(reached, targets, strict=True)))


if __name__ == "__main__":
    sys.exit(main())
