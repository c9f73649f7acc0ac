"""Fits the model that finds the one audit that a question describes.

python -m benchmarks.fit_described CORPORA    # a folder of NAME.duckdb, one for each corpus that the questions name
"""

import random
import re
import sys
from datetime import date
from pathlib import Path

from benchmarks.direct import by_number
from benchmarks.fitting import Choices, write_ranker
from benchmarks.labels import DATA, rows
from tieout.contracts.question import Filters
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.domain.answers import answer_kinds
from tieout.domain.folder import load_domain
from tieout.roles.desk import Desk
from tieout.roles.planner.frame import refine
from tieout.roles.sql_agent.direct.describe import NONE_MEANT, described, placed
from tieout.text.stems import stems
from tieout.text.words import words_of

DOMAIN = load_domain()
KINDS = answer_kinds(DOMAIN)
WITHOUT = 0.15
"""The weight of a question asked of a corpus that lacks its audit."""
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


def questions(corpora):
    """The tuned ones that stand alone."""
    found = [row for row in rows(DATA / "tuned_direct.jsonl") if "question" in row]
    return [by_number(row, corpora) if row["corpus"] == "pdfs" else row for row in found]


def cases(corpora):
    """Each question's candidates, and then the same without the audit meant: how it looks when the corpus lacks it."""
    asked = questions(corpora)
    for name in sorted({row["corpus"] for row in asked}):
        with open_corpus(Settings(db=str(corpora / f"{name}.duckdb"))) as corpus:
            for row in [*(row for row in asked if row["corpus"] == name), *from_titles(corpus, MADE_UP.get(name, 0))]:
                question = refine(row["question"], Filters(), Desk(corpus, DOMAIN, date.today()))
                part = question.parts[0] if question.parts else None
                if not (part and row["sources"]) or part.numbers or KINDS.kind(part.kind).reports == "topic":
                    continue
                found = [one for one in described(part, question.frame, corpus.index, DOMAIN) if not one[2]]
                is_meant = [card.external_id in row["sources"] for card, _, _ in found]
                yield row["sources"][0], 1, [*(one[1] for one in found), NONE_MEANT], [*is_meant, False]
                others = placed([dict(one[1]) for one, meant in zip(found, is_meant, strict=True) if not meant])
                yield row["sources"][0], WITHOUT, [*others, NONE_MEANT], [*(False for _ in others), True]


def main():
    choices = Choices()
    added = [(choices.add(*case), case) for case in cases(Path(sys.argv[1]))]
    ranker, unseen = choices.fit(lambda name: 0.5)
    right = [bool(case[3][1:]) and case[3][unseen[own][:-1].argmax()] for own, case in added if case[1] == 1]
    print(f"The audit meant comes first for {sum(right)} of {len(right)} questions on reports not seen.")
    write_ranker(ranker, DOMAIN.weights_path("described_audit"))


if __name__ == "__main__":
    main()
