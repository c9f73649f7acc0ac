"""What the scope's ranker is fitted on: each labelled topic in many wordings, on large and small corpora."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks import labels
from benchmarks.labels import DATA, SHARED
from benchmarks.scope_askings import STATES, asking
from tieout.contracts.settings import Settings
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import load_domain
from tieout.ingest.load import ingest

MAIN = "hhs_oig"
ONE_TOPIC = "one-topic"
HEALTH = ("trials", "cdc")
UNTITLED = (3, 5, 8, 13, 20, 27, 120, 300)
"""In the samples of these sizes, titles say nothing, as in a corpus of annual audits."""
SAMPLES = [
    *((MAIN, size) for size in (*range(3, 25), 27, 30, 33, 40, 120, 300)),
    (MAIN, 25),
    (MAIN, 60),
    (MAIN, 150),
    (MAIN, 400),
    (MAIN, 1200),
    ("gao_health_catalog", 200),
    *(("oregon_sos", size) for size in (8, 20, 35)),
    *(("fac_single_audits", size) for size in (2, 3, 4, 5, 6, 8, 10, 14, 20, 40)),
    *(("gao_health_catalog", size) for size in (7, 15, 30)),
]
"""Small corpora, each drawn from a real one."""
STRANGERS = ["{thing} in {topic}", "{topic} for {thing}", "{thing} {topic}", "What was found about {topic} in {thing}?"]
NAMING = ["Relief", "Access", "Recovery", "Quality", "Community", "Security", "Support", "Innovation", "Health"]
STYLES = ("plain", "careless", "long")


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
    name: str = ""
    """The topic's shortest wording."""
    style: str = "written"
    """Or which of STYLES it was put together in, or its kind in scope_requests.jsonl."""
    core: tuple[int, int] | None = None
    """Where the stretch that says what it is about starts and ends, if that is labelled."""

    @property
    def ranks(self) -> bool:
        """A corpus of one topic shows that it is present, and nothing of how to tell its reports from others."""
        return not (self.sample or "").startswith(ONE_TOPIC)


def ingested(name: str, folder: Path, reports: list[dict] | None = None) -> Settings:
    """The corpus of that name in the folder, ingested first unless it is there."""
    settings = Settings(db=str(folder / f"{name}.duckdb"), domain="public-health" if name in HEALTH else None)
    if not (folder / f"{name}.duckdb").exists():
        folder.mkdir(parents=True, exist_ok=True)
        lines = folder / f"{name}.jsonl"
        reports = reports or (
            labels.rows(SHARED / "health" / lines.name) if name in HEALTH else labels.reports(name).values()
        )
        lines.write_text("".join(json.dumps(one) + "\n" for one in reports), encoding="utf-8")
        ingest([lines], settings)
    return settings


def training_cases(folder: Path) -> list[Case]:
    """Ingests the small corpora into the folder."""
    topics, chance = labelled_topics(), random.Random(0)
    things = list(thesaurus(load_domain()).terms.subjects)
    topics = [[*wordings, *_reworded(wordings, [chance.choice(STYLES)], things, chance)] for wordings in topics]
    cases = [case for wordings in topics for case in wordings]
    for row in labels.rows(DATA / "scope_lacking.jsonl"):
        lacking = [
            Case(row["question"], "", row["question"], frozenset(), subject=tuple(row["subject"]), name=row["question"])
        ]
        lacking += _reworded(lacking, [chance.choice(STYLES)], things, chance)
        cases += [one._replace(corpus=corpus) for one in lacking for corpus in row["corpora"]]
    cases += _beside_a_stranger(topics, chance)
    cases += _in_a_state(topics, chance)
    cases += _with_made_up_words(topics, random.Random(1))
    cases += _on_one_topic(topics, folder)
    for corpus, size in SAMPLES:
        cases += _on_sample(corpus, size, [one for one in topics if one[0].corpus == corpus], folder)
    return cases


def labelled_topics() -> list[list[Case]]:
    more = defaultdict(list, {row["id"]: row["wordings"] for row in labels.rows(DATA / "scope_wordings.jsonl")})
    rows = [
        row | {"corpus": MAIN, "wordings": [row["question"], *more[row["id"]]]}
        for name in ("tuned_questions", "held_out_questions")
        for row in labels.rows(DATA / f"{name}.jsonl")
    ]
    requests = {row["topic"]: row["requests"] for row in labels.rows(DATA / "scope_requests.jsonl")}
    topics: list[list[Case]] = []
    for row in rows + labels.rows(DATA / "scope_topics.jsonl"):
        relevant, borderline = frozenset(row["relevant"]), frozenset(row["borderline"])
        twins = (one.topic for one, *_ in topics if len(one.relevant & relevant) > len(one.relevant | relevant) / 4)
        name = next(twins, f"{row['corpus']}/{row['id']}")
        cases = [Case(name, row["corpus"], text, relevant, borderline) for text in row["wordings"]]
        shortest = _shortest(cases).question
        for style, marked in requests.get(f"{row['corpus']}/{row['id']}", {}).items():
            text, core = re.sub(r"[][]", "", marked), (marked.index("["), marked.index("]") - 1)
            cases.append(cases[0]._replace(question=text, style=style, core=core))
        topics.append([case._replace(name=shortest) for case in cases])
    return topics


def is_name(wording: str) -> bool:
    """Whether it is a noun phrase, with no question or remark in it."""
    return not re.search(
        r"[?.,/$@:]| - |\b(?:wh\w+|how\w*|any\w*|did|is|are|stuff|pls|issues|probs?|findings)\b", wording, re.I
    )


def _reworded(wordings: list[Case], styles: Sequence[str], things: list[str], chance: random.Random) -> list[Case]:
    """Only a topic that has a name is put in other words."""
    wordings = [case for case in wordings if case.style == "written"]
    if not is_name(name := next((case.question for case in wordings if is_name(case.question)), "?")):
        return []
    questions = [case.question for case in wordings if re.fullmatch(r"[A-Z][^.?,]*\?", case.question)] or [
        f"What is known of {name}?"
    ]
    slots = {"X": things, "one": ["anyone", "our office"]}  # to name an auditor would change the answer
    texts = {style: asking(style, name, chance.choice(questions), slots, chance)[0] for style in styles}
    return [wordings[0]._replace(question=text, style=style) for style, text in texts.items()]


def _beside_a_stranger(topics: list[list[Case]], chance: random.Random) -> list[Case]:
    """A topic, with a word that names something which the corpus lacks."""
    lacking = labels.rows(DATA / "scope_lacking.jsonl")
    cases = []
    for wordings in topics:
        case = _shortest(wordings)
        things = [row["subject"] for row in lacking if len(row["subject"]) == 1 and case.corpus in row["corpora"]]
        if chance.random() < 0.7 and len(case.question.split()) < 5:
            (thing,) = chance.choice(things)
            text = chance.choice(STRANGERS).format(thing=thing, topic=case.question)
            cases.append(Case(case.topic, case.corpus, text, frozenset(), subject=(thing,)))
    return cases


def _with_made_up_words(topics: list[list[Case]], chance: random.Random) -> list[Case]:
    """A topic with slang after it that no list could hold, and a name that only has the words of a title."""
    cases = []
    for case in (one for one in map(_shortest, topics) if is_name(one.question)):
        slang = "".join(chance.choice("bdfgkmpwz") + chance.choice("aeiou") for _ in range(chance.randint(2, 4)))
        words = [word.title() for word in case.question.split() if word.isalpha() and len(word) > 3]
        if chance.random() < 0.25:
            cases.append(case._replace(question=f"{case.question} {slang}"))
        elif len(words) > 1 and not case.question.startswith("Medica") and chance.random() < 0.5:
            name = f"{words[-1]} {chance.choice(NAMING)} {chance.choice(['Fund', 'Initiative', 'Act', 'Project'])}"
            cases.append(
                Case(case.topic, case.corpus, f"What have audits found about the {name}?", frozenset(), subject=(name,))
            )
    return cases


def _in_a_state(topics: list[list[Case]], chance: random.Random) -> list[Case]:
    """Many a topic has no report in a given state, and the state's best match must not pass for one."""
    shortest = [_shortest(wordings) for wordings in topics if wordings[0].corpus == MAIN]
    cases = [one._replace(state=chance.choice(STATES)) for one in shortest if not re.search(r"\d|,| in ", one.question)]
    return [one._replace(question=f"{one.question} in {one.state}") for one in cases[::2]]


def _shortest(wordings: list[Case]) -> Case:
    return min(wordings, key=lambda one: (one.style != "written", not is_name(one.question), len(one.question)))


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
    case = _shortest(wordings)
    word = max(case.question.lower().replace("medica", " ").split(), key=len)
    having = (one["external_id"] for one in reports if word in one.get("summary", "").lower())
    return list(islice((name for name in having if name not in case.relevant and name not in case.borderline), 3))


def _on_one_topic(topics: list[list[Case]], folder: Path) -> list[Case]:
    """An office may keep a corpus of one subject, whose words then tell no report from another."""
    large = [
        one for one in topics if len(one[0].relevant) > 20 and one[0].corpus not in HEALTH and is_name(one[0].name)
    ]
    cases = []
    for number, wordings in enumerate(large[::3]):
        reports = [labels.reports(wordings[0].corpus)[name] for name in sorted(wordings[0].relevant)]
        bare = [{key: one[key] for key in ("external_id", "title")} for one in reports]
        ingested(f"{ONE_TOPIC}-{number}", folder, bare if number % 2 else reports)
        cases += [case._replace(sample=f"{ONE_TOPIC}-{number}") for case in wordings]
    return cases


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
    if size in UNTITLED and corpus != "fac_single_audits":
        reports = [_untitled(one, n) for n, one in enumerate(reports)]
    ingested(name, folder, reports)
    present = {report["external_id"] for report in reports}
    cases = [
        case
        for wordings in drawn
        for case in chance.sample(wordings, min(len(wordings), 2 if size > 50 else 4))
        if case.relevant & present or not case.borderline & present
    ]
    if size <= 60:
        cases += _beside_a_stranger(held, chance) + _crossed(held, chance)
    return [case._replace(sample=name) for case in cases]


def _crossed(topics: list[list[Case]], chance: random.Random) -> list[Case]:
    """Two subjects that a small corpus has, asked for as one, which it has not."""
    names = [_shortest(one) for one in topics if is_name(one[0].name) and len(one[0].name.split()) < 4]
    return [
        Case(one.topic, one.corpus, chance.choice(STRANGERS).format(topic=one.name, thing=other.name), frozenset())
        for one, other in pairwise(names)
        if not (one.relevant | one.borderline) & (other.relevant | other.borderline)
    ]
