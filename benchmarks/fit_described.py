"""Fits the model that finds the one audit that a question describes.

python -m benchmarks.fit_described CORPORA    # a folder of NAME.duckdb, one for each corpus that the questions name
"""

import json
import random
import re
import sys
from datetime import date
from pathlib import Path

from benchmarks.fitting import fit, write
from tieout.contracts.question import Filters
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.domain.answers import answer_kinds
from tieout.domain.folder import load_domain
from tieout.roles.desk import Desk
from tieout.roles.planner.frame import refine
from tieout.roles.sql_agent.direct.describe import described
from tieout.text.stems import stems
from tieout.text.words import words_of

DOMAIN = load_domain()
FOLDS = 5
MADE_UP = {"hhs_oig": 70, "oregon_sos": 30, "fac_single_audits": 10}


def from_titles(corpus, count):
    """Questions made of a few words of a title, which show what a state and a year are worth."""
    dice = random.Random(0)
    ids = [row[0] for row in corpus.query("SELECT id FROM reports WHERE year IS NOT NULL ORDER BY id").rows]
    for card in corpus.index.cards_of(dice.sample(ids, count)):
        words = [word for word in words_of(card.title) if word.isalpha() and stems(word)]
        words = [word for word in words if word not in " ".join(card.states)]
        rare = sorted(words, key=lambda word: corpus.index.frequency(stems(word)[0], "title"))[:5]
        kept = dice.sample(rare, min(len(rare), 3))
        year = dice.choice(["", "", card.published[:4], *re.findall(r"\b(?:19|20)\d\d\b", card.title)[-1:]])
        subject = " ".join([*card.states[:1], *(word.lower() for word in words if word in kept)])
        yield {"question": f"Summarize the {year} {subject} audit", "sources": [card.external_id]}


def cases(corpora):
    """Each question's candidates, and then the same without the audit meant: how it looks when the corpus lacks it."""
    lines = (Path(__file__).parent / "data" / "tuned_direct.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if "question" in row and row["sources"]]
    for name in sorted({row["corpus"] for row in rows}):
        with open_corpus(Settings(db=str(corpora / f"{name}.duckdb"))) as corpus:
            every = {external: number for number, external in corpus.query("SELECT id, external_id FROM reports").rows}
            for row in [*(row for row in rows if row["corpus"] == name), *from_titles(corpus, MADE_UP.get(name, 0))]:
                question = refine(row["question"], Filters(), Desk(corpus, DOMAIN, date.today()))
                part = question.parts[0] if question.parts else None
                if part is None or part.numbers or answer_kinds(DOMAIN).kind(part.kind).reports == "topic":
                    continue
                others = [number for external, number in every.items() if external not in row["sources"]]
                for within in (None, others):
                    found = described(part, question.frame, corpus.index, DOMAIN, within)
                    labelled = [(one, card.external_id in row["sources"]) for card, one, lacks in found if not lacks]
                    yield row["sources"][0], within is None, labelled


def fitted(some):
    rows = [(group, whole, *pair) for group, whole, labelled in some for pair in labelled]
    features = [{name: float(value) for name, value in row[2].items()} for row in rows]
    labels = ["meant" if row[3] else "another" for row in rows]
    return fit(
        features, labels, [row[0] for row in rows], strength=1, row_weights=[1 if row[1] else 0.3 for row in rows]
    )


if __name__ == "__main__":
    CASES = list(cases(Path(sys.argv[1])))
    REPORTS = sorted({case[0] for case in CASES})
    right = asked = 0
    for fold in range(FOLDS):
        held = set(REPORTS[fold::FOLDS])
        model = fitted([case for case in CASES if case[0] not in held])
        for _, _, labelled in (case for case in CASES if case[0] in held and case[1]):
            asked += 1
            right += max(labelled, key=lambda pair: model.probabilities(pair[0])["meant"], default=(0, False))[1]
    print(f"The audit meant comes first for {right} of {asked} questions on reports that the fit had not seen.")
    write(fitted(CASES), DOMAIN.path("answers").parent / "weights" / "described_audit.json")
