"""What the scope's ranker is fitted on: each labelled topic in many wordings, on large and small corpora."""

import json
import random
import re
from collections import defaultdict
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks import labels
from benchmarks.labels import DATA
from tieout.contracts.settings import Settings
from tieout.ingest.load import ingest

MAIN = "hhs_oig"
UNTITLED = (8, 20, 120, 300)
"""In the samples of these sizes, titles say nothing, as in a corpus of annual audits."""
SAMPLES = [
    *((MAIN, size) for size in (9, 10, 12, 14, 16, 18, 22, 30, 40, *UNTITLED)),
    (MAIN, 25),
    (MAIN, 60),
    (MAIN, 150),
    (MAIN, 400),
    (MAIN, 1200),
    ("gao_health_catalog", 200),
    *(("oregon_sos", size) for size in (8, 20, 35)),
    ("fac_single_audits", 40),
]
"""Small corpora, each drawn from a real one."""
BEFORE = [
    "Quick question: ",
    "hey, ",
    "My boss wants to know: ",
    "Sorry if this is vague, but ",
    "ok so ",
    "Need this by Friday. ",
    "Just curious - ",
    "Remind me, ",
    "Background for a kickoff: ",
    "",
    "",
    "",
]
AFTER = [
    " thanks!",
    " - the gist is fine",
    " and were the recommendations implemented?",
    " Who's the worst offender?",
    " What are the biggest takeaways?",
    " how much money are we talking",
    " Did the agency agree?",
    " which recs are still open",
    " Any smoking guns?",
    " What were the root causes, and what fixes were proposed?",
    " Is it getting better or worse?",
    " asap",
    " Keep it short.",
]

STATES = ["New York", "California", "Texas", "Pennsylvania", "Illinois", "Florida", "Ohio", "New Jersey"]
STRANGERS = ["{thing} in {topic}", "{topic} for {thing}"]
NOISE = [
    "{topic} shenanigans",
    "{topic}, yada yada",
    "{topic} snafus",
    "any kerfuffle over {topic}",
    "{topic} lmk",
    "{topic} boondoggles",
    "the lowdown on {topic}",
    "{topic} asdf",
    "egregious stuff in {topic}",
    "{topic} hijinks",
    "{topic} oopsies",
    "{topic} imho",
    "wtf happened with {topic}",
    "perennial headaches with {topic}",
]


class Case(NamedTuple):
    topic: str
    """Shared by the cases that have much the same right answer, so that they stay on one side of a split."""
    corpus: str
    question: str
    relevant: frozenset[str]
    borderline: frozenset[str] = frozenset()
    subject: tuple[str, ...] = ()
    """For a subject that the corpus lacks: the words that name it."""
    state: str | None = None
    """Only the relevant reports on this state are asked for."""
    sample: str | None = None
    """The small corpus that it is asked of, if not the whole."""


def ingested(name: str, folder: Path, reports: list[dict] | None = None) -> Settings:
    """The corpus of that name in the folder, ingested first unless it is there."""
    settings = Settings(db=str(folder / f"{name}.duckdb"))
    if not (folder / f"{name}.duckdb").exists():
        folder.mkdir(parents=True, exist_ok=True)
        lines = folder / f"{name}.jsonl"
        lines.write_text(
            "".join(json.dumps(one) + "\n" for one in reports or labels.reports(name).values()), encoding="utf-8"
        )
        ingest([lines], settings)
    return settings


def training_cases(folder: Path) -> list[Case]:
    """Ingests the small corpora into the folder."""
    topics, chance = _topics(), random.Random(0)
    cases = [case for wordings in topics for case in wordings]
    cases += [_careless(chance.choice(wordings), chance) for wordings in topics]
    for row in labels.rows(DATA / "scope_lacking.jsonl"):
        lacking = Case(row["question"], "", row["question"], frozenset(), subject=tuple(row["subject"]))
        cases += [lacking._replace(corpus=corpus) for corpus in row["corpora"]]
    cases += _beside_a_stranger(topics, chance)
    cases += _in_a_state(topics, chance)
    for corpus, size in SAMPLES:
        cases += _on_sample(corpus, size, [one for one in topics if one[0].corpus == corpus], folder)
    return cases


def _topics() -> list[list[Case]]:
    more = defaultdict(list, {row["id"]: row["wordings"] for row in labels.rows(DATA / "scope_wordings.jsonl")})
    rows = [
        row | {"corpus": MAIN, "wordings": [row["question"], *more[row["id"]]]}
        for name in ("tuned_questions", "held_out_questions")
        for row in labels.rows(DATA / f"{name}.jsonl")
    ]
    topics: list[list[Case]] = []
    for row in rows + labels.rows(DATA / "scope_topics.jsonl"):
        relevant, borderline = frozenset(row["relevant"]), frozenset(row["borderline"])
        twins = (one.topic for one, *_ in topics if len(one.relevant & relevant) > len(one.relevant | relevant) / 4)
        name = next(twins, f"{row['corpus']}/{row['id']}")
        topics.append([Case(name, row["corpus"], text, relevant, borderline) for text in row["wordings"]])
    return topics


def _careless(case: Case, chance: random.Random) -> Case:
    """With small talk around it, and sometimes two letters of a word swapped."""
    text = case.question
    if (long := re.findall(r"[a-z]{7,}", text)) and chance.random() < 0.3:
        word = chance.choice(long)
        at = chance.randrange(2, len(word) - 2)
        text = text.replace(word, word[:at] + word[at + 1] + word[at] + word[at + 2 :])
    text = f"{chance.choice(BEFORE)}{text}{'' if text.endswith(('?', '.')) else '?'}{chance.choice(AFTER)}"
    return case._replace(question=text.lower() if chance.random() < 0.3 else text)


def _beside_a_stranger(topics: list[list[Case]], chance: random.Random) -> list[Case]:
    """A topic, with a word that names something which the corpus lacks, or with one that is only noise."""
    lacking = labels.rows(DATA / "scope_lacking.jsonl")
    cases = []
    for wordings in topics:
        case = min(wordings, key=lambda one: len(one.question))
        things = [row["subject"] for row in lacking if len(row["subject"]) == 1 and case.corpus in row["corpora"]]
        if chance.random() < 0.3 and len(case.question.split()) < 5:
            (thing,) = chance.choice(things)
            text = chance.choice(STRANGERS).format(thing=thing, topic=case.question)
            cases.append(Case(case.topic, case.corpus, text, frozenset(), subject=(thing,)))
        elif chance.random() < 0.3:
            cases.append(case._replace(question=chance.choice(NOISE).format(topic=case.question)))
    return cases


def _in_a_state(topics: list[list[Case]], chance: random.Random) -> list[Case]:
    """Many a topic has no report in a given state, and the state's best match must not pass for one."""
    shortest = [min(wordings, key=lambda one: len(one.question)) for wordings in topics if wordings[0].corpus == MAIN]
    cases = [one._replace(state=chance.choice(STATES)) for one in shortest if not re.search(r"\d|,| in ", one.question)]
    return [one._replace(question=f"{one.question} in {one.state}") for one in cases[::2]]


def _untitled(report: dict, number: int) -> dict:
    """With nothing to give its subject away before its results."""
    text = (
        {"text": "The audit was planned and performed as the standards require. " * 60 + report["text"][3000:]}
        if "text" in report
        else {}
    )
    return report | text | {"title": f"Annual Audit {number}", "auditee": None, "objectives": [], "keywords": []}


def _passing_mentions(wordings: list[Case], reports: list[dict]) -> list[str]:
    """A few reports that have the topic's longest word and are not on it. Chance alone would draw too few."""
    case = min(wordings, key=lambda one: len(one.question))
    word = max(case.question.lower().replace("medica", " ").split(), key=len)
    having = (one["external_id"] for one in reports if word in one.get("summary", "").lower())
    return list(islice((name for name in having if name not in case.relevant and name not in case.borderline), 3))


def _on_sample(corpus: str, size: int, topics: list[list[Case]], folder: Path) -> list[Case]:
    """A few reports on each of some topics, none on some others, and the rest by chance."""
    chance, name = random.Random(size), f"{corpus}-{size}"
    drawn = chance.sample(topics, min(len(topics), size // 6 + 3, 60))
    lacking, held = drawn[: len(drawn) // 4], drawn[len(drawn) // 4 :]
    barred = {one for case, *_ in lacking for one in case.relevant | case.borderline}
    kept = {
        one
        for case, *_ in held
        for one in sorted(case.relevant)[:: chance.randint(1, 1 + 400 // size)][: 2 + size // 30]
    }
    reports = [report for report in labels.reports(corpus).values() if report["external_id"] not in barred]
    chance.shuffle(reports)
    kept |= {one for wordings in held for one in _passing_mentions(wordings, reports)}
    reports = sorted(reports, key=lambda report: report["external_id"] not in kept)[:size]
    if size in UNTITLED:
        reports = [_untitled(one, n) for n, one in enumerate(reports)]
    ingested(name, folder, reports)
    present = {report["external_id"] for report in reports}
    return [
        case._replace(sample=name)
        for wordings in drawn
        for case in chance.sample(wordings, min(len(wordings), 2 if size > 50 else 4))
        if case.relevant & present or not case.borderline & present
    ]
