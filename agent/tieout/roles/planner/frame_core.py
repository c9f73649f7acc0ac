"""The stretch of a question that says what it is about, as against its small talk, setting and side requests."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from tieout.contracts.base import Record
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.roles.planner.frame_topic import ASKING
from tieout.roles.planner.wording import shapes, spans_of
from tieout.text.stems import STOP_WORDS, stem

_DOUBT, _DOUBT_IF_LONG = 0.2, 0.3
"""A word with this chance of being in the core stays: to lose the subject costs more than to keep an aside."""
_LONG = 16
"""Words. A longer question has more asides."""
_MARK = re.compile(r"[.?!;:,(]|\s[-–—]|[–—]")
_ASIDE = re.compile(r",? (?:especially|particularly|and (?:I |we )?(?:want|need) to)\b")
_ENDS = ".?!;"
_JOINS = frozenset({"of", "for", "and", "or", "in", "at", "to", "the", "by", "s"})
_SPEAKER = frozenset({"i", "we", "my", "our", "me", "us"})
_CLASSES = ("YEAR", "NUMBER", "plain", "middling", "STATE", "PLACE", "ID", "PROGRAM", "unknown", "thing", "subject")
"""Of words, the likeliest to name a subject last."""


class SpanWeights(Record):
    """weights/scope_core.json, which benchmarks/fit_core.py writes."""

    weights: dict[str, tuple[float, float, float]]
    """For each feature of a word: what it adds to a stretch that has the word, starts with it, and ends with it."""


class Word(NamedTuple):
    start: int
    end: int
    features: list[str]


@lru_cache(maxsize=4)
def core_of(text: str, domain: Domain) -> tuple[int, int]:
    """Where it starts and ends."""
    known, words = domain.weights("scope_core", SpanWeights).weights, telling_words(text, domain)
    if not words:
        return 0, len(text)
    rows = ([(0.0, 0.0, 0.0), *(known[name] for name in word.features if name in known)] for word in words)
    inside, starts, ends = zip(*(map(sum, zip(*row, strict=True)) for row in rows), strict=True)
    sums = [0.0, *accumulate(inside)]
    stretches = [(first, last) for last in range(len(words)) for first in range(last + 1)]
    scores = [starts[first] + sums[last + 1] - sums[first] + ends[last] for first, last in stretches]
    top, steps = max(scores), [0.0] * (len(words) + 1)
    odds = [math.exp(score - top) for score in scores]
    for (first, last), odd in zip(stretches, odds, strict=True):
        steps[first] += odd
        steps[last + 1] -= odd
    shares = list(accumulate(steps))
    doubt = _DOUBT_IF_LONG if len(text.split()) > _LONG else _DOUBT
    least = min(doubt * sum(odds), max(shares))
    kept = [word for word, share in zip(words, shares, strict=False) if share >= least]
    aside = _ASIDE.search(text, kept[0].end, kept[-1].end)
    return kept[0].start, aside.start() if aside else kept[-1].end


def telling_words(text: str, domain: Domain) -> list[Word]:
    """Those that could be part of a topic, each with what the model sees of it."""
    spans, shaped = spans_of(text), shapes(text, domain)
    typed = [text[start:end] for start, end in spans]
    gaps = [text[before[1] : span[0]] for before, span in zip([(0, 0), *spans], spans, strict=False)]
    marks = [found[0].strip() if (found := _MARK.search(gap)) and " " in gap else "" for gap in gaps]
    classes = _classes(typed, shaped, domain)
    # A word that names a thing is seen by its class, so that what is learned of one subject holds for any.
    seen = [kind if kind in _CLASSES[-3:] else shape for shape, kind in zip(shaped, classes, strict=True)]
    clauses = list(accumulate(map(bool, marks)))
    runs = _runs(shaped, classes, marks)
    best = [max((classes[at] for at in run), key=_CLASSES.index) for run in runs]

    def before(at: int) -> list[str]:
        return ["^", "^", "^", *(one for n in range(max(0, at - 3), at) for one in (seen[n], marks[n + 1]) if one)][-3:]

    def after(at: int) -> list[str]:
        return [*(one for n in range(at + 1, min(at + 3, len(seen))) for one in (marks[n], seen[n]) if one), "$", "$"]

    def of_run(number: int) -> Iterator[str]:
        run, kind = runs[number], best[number]
        clause = [seen[at] for at in range(len(seen)) if clauses[at] == clauses[run[0]]]
        opens = clauses.index(clauses[run[0]])
        earlier, later = (sum(one in _CLASSES[-4:] for one in side) for side in (best[:number], best[number + 1 :]))
        yield from (f"run after {' '.join(before(run[0])[-n:])}" for n in (1, 2, 3))
        yield from (f"run before {' '.join(after(run[-1])[:n])}" for n in (1, 2))
        yield from (f"clause {marks[opens]} {' '.join(clause[:n])}" for n in (1, 2))
        yield from (f"clause has {one}" for one in set(clause[: run[0] - opens]) if one.islower())
        yield f"run of {kind}, {min(len(run), 4)} long"
        yield f"{kind} after {min(earlier, 2)} things, before {min(later, 1)}"
        yield f"clause {min(clauses[run[0]], 3)} after {min(earlier, 1)} things"
        yield f"sentence {min(sum(bool(mark) and mark in _ENDS for mark in marks[: run[0] + 1]), 2)}"
        yield f"speaker {bool(_SPEAKER & set(clause))}"

    def of_word(at: int, run: list[int]) -> Iterator[str]:
        word, kind, (*_, second, last), (following, then, *_) = stem(typed[at]), classes[at], before(at), after(at)
        yield from (f"={word}", kind, f"{last} _", f"{second} {last} _", f"_ {following}", f"_ {following} {then}")
        yield from (f"{last} ={word}", f"={word} {following}", f"{last} {kind}", f"{kind} {following}")
        yield f"{kind}, first {at == run[0]}, last {at == run[-1]}"
        yield f"{kind}, capital {bool(at) and not marks[at] and typed[at][0].isupper()}"
        yield f"{kind} beside {classes[at - 1] if at and not marks[at] else ''}"
        yield f"hyphen {gaps[at] == '-'} {gaps[at + 1 : at + 2] == ['-']}"

    shared = [list(of_run(number)) for number in range(len(runs))]
    return [Word(*spans[at], [*own, *of_word(at, run)]) for run, own in zip(runs, shared, strict=True) for at in run]


def _classes(typed: list[str], shaped: list[str], domain: Domain) -> list[str]:
    """Empty for a word that only asks or links."""
    known = thesaurus(domain)

    def class_of(shape: str) -> str:
        if shape.isupper() or shape in STOP_WORDS or shape in ASKING:
            return shape if shape in _CLASSES else ""
        chance = known.concreteness(shape)
        return "unknown" if chance is None else "plain" if chance < 0.3 else "middling" if chance < 0.6 else "thing"

    classes = list(map(class_of, shaped))
    for start, end, name in known.find(typed, asked=True):
        if name in known.terms.subjects:
            classes[start:end] = ["middling" if name in known.terms.incidental else "subject"] * (end - start)
    for at, (word, following) in enumerate(pairwise(typed)):
        if following == "work" and any(word.upper() in one.aliases for one in domain.names.auditors):
            classes[at : at + 2] = "", ""  # "GAO work on" only asks
    return classes


def _runs(shaped: list[str], classes: list[str], marks: list[str]) -> list[list[int]]:
    """The places of the telling words, in noun phrases or near enough."""
    breaks = accumulate(
        bool(mark) or not (kind or shape in _JOINS) for shape, kind, mark in zip(shaped, classes, marks, strict=True)
    )
    numbered = [(number, at) for at, number in enumerate(breaks) if classes[at]]
    return [[at for _, at in run] for _, run in groupby(numbered, key=lambda pair: pair[0])]
