"""How large each sample was, and how many of its items failed.

A report gives a size and then, often in the next sentence, those that failed or those that passed. So each pair of
nearby counts is a candidate, and a fitted model says which pairs are a test and what the second count is.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from tieout.contracts.base import Record
from tieout.contracts.register import Document, Sample, Statement, words
from tieout.domain.folder import Domain
from tieout.domain.weights import Classifier
from tieout.text.figures import Figure, figures
from tieout.text.phrases import any_of, flat
from tieout.text.stems import stems, tokens

_LIKELY, _SURE = 0.25, 0.5
"""How likely the main test must be, and any other."""
_NEARBY = 6
"""Counts. No size stands further from its result."""
_DIGITS = re.compile(r"\d+")
_ANY_COUNT = re.compile(
    r"(?<![\w$,.-])(?:(?!(?:19|20)\d\d\b)\d[\d,]*(?![.\d,]\d)"
    r"|one\b|t(?:wo|hree|hirt|en\b|we[ln])|f(?:our|ive|ift|orty)|six|seven|eight|nine|eleven)",
    re.I,
)
"""Spares most sentences the parser of figures."""
_OF = re.compile(r"(?: \([^()]*\)|,? or [\d.]+ percent,)?(?: [a-z-]+){0,3} of (?:(?!for |in )[\w'-]+ ){0,3}", re.I)
_OF_THE = re.compile(r"(?:^|, |that )(?:out of|of|for|from|in) (?:[a-z]+ ){0,5}$", re.I)
_TURN = re.compile(r";|\b(?:but|however|while|whereas|because)\b|, and\b")
_UNIT = re.compile(r" ((?:[A-Za-z][\w-]* ){0,4}?[a-z]{2,}[a-rt-z]s|children|people|staff)\b")
_NO_UNIT = re.compile(r"\b(?:of|the|that|which|we|were|was|had|did|in|for|and|to|with)\b")


class SampleWords(Record):
    """samples.toml."""

    sampled: list[str] = []
    failed: list[str] = []
    passed: list[str] = []
    population: list[str] = []
    not_counted: list[str] = []


class Count(NamedTuple):
    place: int
    """That of its statement in the reading."""
    figure: Figure
    sentence: str
    features: list[str]
    verdict: str | None
    """Whether the nearest words say that those it counts failed or passed."""
    quantifier: str | None
    """ "all" in "all 30 claims"."""
    nouns: frozenset[str]

    @property
    def is_sampled(self) -> bool:
        return any(name.startswith("@sampled just") for name in self.features)


class Pair(NamedTuple):
    """Where all of a sample failed or passed, its size is its part too."""

    size: Count
    part: Count
    features: set[str]

    def failed(self, label: str) -> int:
        return int(self.part.figure.value if label == "failed" else self.size.figure.value - self.part.figure.value)


def read_samples(document: Document, statements: Sequence[Statement], domain: Domain) -> list[Sample]:
    return choose(list(pairs_in(document, statements, domain)), statements, domain.weights("samples", Classifier))


def choose(pairs: list[Pair], statements: Sequence[Statement], model: Classifier) -> list[Sample]:
    """The likeliest results first. The 118 that failed are not a sample again, of which 48 failed twice."""
    chosen: list[Sample] = []
    taken: set[tuple[int | None, float]] = set()
    for support, failed, pair in sorted(_results(pairs, statements, model), key=lambda result: -result[0]):
        finding, size = statements[pair.size.place].finding, int(pair.size.figure.value)
        reused = any(each.statement == pair.part.place and each.failed == failed for each in chosen)
        if support >= (_SURE if chosen else _LIKELY) and (finding, size) not in taken and not reused:
            chosen.append(
                Sample(statement=pair.part.place, size=size, failed=failed, unit=_unit(pair), main=not chosen)
            )
            taken |= {(finding, count) for count in (size, failed, size - failed, pair.part.figure.value)}
    return sorted(chosen, key=lambda sample: sample.statement)


def _results(
    pairs: list[Pair], statements: Sequence[Statement], model: Classifier
) -> Iterator[tuple[float, int, Pair]]:
    """ "82 complied" and "118 did not" are one result of 200, and bear each other out."""
    signs: dict[tuple[int | None, float, int], list[tuple[float, Pair]]] = {}
    for pair in _without_exceptions(pairs, statements):
        odds = model.probabilities(pair.features)
        for label in ("failed", "passed"):
            if odds[label] > 0.05:
                key = statements[pair.size.place].finding, pair.size.figure.value, pair.failed(label)
                signs.setdefault(key, []).append((odds[label], pair))
    for (_, _, failed), found in signs.items():
        best = max(found, key=lambda sign: (sign[1].part.figure.value == failed, sign[0]))[1]
        yield sum(odds for odds, _ in found), failed, best


def _without_exceptions(pairs: list[Pair], statements: Sequence[Statement]) -> list[Pair]:
    """Where several items of a list count exceptions in one sample, none says how many failed. They may overlap."""

    def list_of(pair: Pair) -> tuple[int | None, float]:
        return statements[pair.part.place].lead_in, pair.size.figure.value

    items: dict[tuple[int | None, float], set[int]] = defaultdict(set)
    for pair in pairs:
        if list_of(pair)[0] is not None and pair.part.figure.value < pair.size.figure.value:
            items[list_of(pair)].add(pair.part.place)
    tallies = {list_of(pair) for pair in pairs if pair.part.verdict == "passed"}
    return [pair for pair in pairs if len(items[list_of(pair)]) < 2 or list_of(pair) in tallies]


def _unit(pair: Pair) -> str | None:
    named = (_UNIT.match(count.sentence, count.figure.end) for count in (pair.size, pair.part))
    return next((unit[1] for unit in named if unit and not _NO_UNIT.search(unit[1])), None)


@cache
def _patterns(domain: Domain) -> Mapping[str, re.Pattern[str]]:
    return {name: any_of(phrases) for name, phrases in domain.load("samples", SampleWords)}


def pairs_in(document: Document, statements: Sequence[Statement], domain: Domain) -> Iterator[Pair]:
    counts = [
        count
        for place, statement in enumerate(statements)
        if statement.speaker == "auditor" and statement.element not in ("recommendation", "response", "criteria")
        for count in _counts(place, flat(words(document, statement)), _patterns(domain))
    ]
    sampled: dict[int | None, float] = defaultdict(lambda: math.inf)
    for number, size in enumerate(counts):
        first, finding = max(number - 3, 0), statements[size.place].finding
        if size.is_sampled and size.figure.value > 9:
            sampled[finding] = min(sampled[finding], number)
        around = {
            position - number: other
            for position, other in enumerate(counts[first : number + _NEARBY + 1], first)
            if -2 <= other.place - size.place <= 6 and statements[other.place].finding == finding
        }
        for steps, other in around.items() if size.figure.value > 1 and size.figure.kind == "count" else ():
            part = other if other.figure.kind == "count" else _counted(other, size)
            if part and part.figure.value <= size.figure.value:
                names = {*_pair_features(size, part, steps), *_company(size, part, around.values())}
                element = statements[part.place].element
                names |= {f"@in {element}", f"@in {element}, {part.verdict}", f"@{other.figure.kind}"}
                yield Pair(size, part, names | {f"@{size.is_sampled}, after {sampled[finding] < number}"})


def _counted(percent: Count, size: Count) -> Count | None:
    """ "12 percent" of 50 is 6. Of 400 it may be any number from 46 to 50, which is no count to report."""
    one, whole = percent.figure.step * size.figure.value / 100, size.figure.value
    exact = percent.figure.value * whole / 100
    if one > 1 or abs(exact - round(exact)) > one / 2 or abs(percent.place - size.place) > 1:
        return None
    return percent._replace(figure=percent.figure._replace(value=round(exact)))


def _company(size: Count, part: Count, around: Collection[Count]) -> Iterator[str]:
    whole, some = size.figure.value, part.figure.value
    between = (other for other in around if some < other.figure.value < whole)
    yield f"@a smaller size is sampled {any(each.is_sampled for each in between)}"
    failed = (other.figure.value for other in around if other.verdict == "failed" and other is not size)
    yield f"@{part.verdict}, and more failed {any(some < count < whole for count in failed)}"
    yield f"@a larger count {any(other.figure.value > whole for other in around)}"
    yield f"@the rest is given {some < whole and any(other.figure.value == whole - some for other in around)}"


def _counts(place: int, sentence: str, patterns: Mapping[str, re.Pattern[str]]) -> Iterator[Count]:
    if not _ANY_COUNT.search(sentence):
        return
    found = [
        figure
        for figure in figures(sentence)
        if not figure.bound and _is_countable(figure, sentence)
        if not (
            patterns["not_counted"].match(sentence, figure.end + 1)
            or sentence.endswith(("-", "#"), 0, figure.start)
            or (sentence.startswith("-", figure.end) and not patterns["sampled"].search(sentence[figure.end :][:20]))
        )
    ]
    # "Two (2) files" is one count.
    found = found[:1] + [one for last, one in pairwise(found) if last.value != one.value or one.start - last.end >= 3]
    if len(found) > 12:  # a flattened table
        return
    for number, figure in enumerate(found):
        start = found[number - 1].end if number else 0
        end = found[number + 1].start if number + 1 < len(found) else len(sentence)
        before, after = sentence[max(start, figure.start - 200) : figure.start], sentence[figure.end : end][:200]
        lead = ["#" if number else "^", *tokens(_DIGITS.sub("", before))][::-1]
        tail = [*tokens(_DIGITS.sub("", after)), "#" if end < len(sentence) else "."]
        # What follows a conjunction belongs to the next count, and what precedes it to the last.
        earlier = _classes(_TURN.split(before)[-1], patterns, backwards=True)
        later = _classes(_TURN.split(after)[0], patterns)
        # In "did not use the correct rate for 9", the denial governs.
        said = [name for _, name in later] + sorted(name for _, name in earlier)
        verdict = next((name for name in said if name in ("failed", "passed")), None)
        features = [*_side("before", lead, earlier), *_side("after", tail, later)]
        quantifier = next((word for word in lead[:3] if word in ("all", "ani", "none", "each")), None)
        nouns = frozenset(stems(unit[1])) if (unit := _UNIT.match(after)) else frozenset()
        yield Count(place, figure, sentence, features, verdict, quantifier, nouns)


def _is_countable(figure: Figure, sentence: str) -> bool:
    """A percentage is, unless it only restates a count: "9 claims (18 percent)"."""
    if figure.kind == "percent":
        return not sentence.endswith(("(", ", or "), 0, figure.start)
    return figure.kind == "count" and figure.value % 1 == 0 and figure.value < 1e6


def _classes(text: str, patterns: Mapping[str, re.Pattern[str]], *, backwards: bool = False) -> list[tuple[int, str]]:
    """Each class of words in the text, with its distance from the count, the nearest first."""
    return sorted(
        (len(text) - found.end() if backwards else found.start(), name)
        for name in ("sampled", "failed", "passed", "population")
        for found in patterns[name].finditer(text)
    )


def _side(side: str, words: list[str], classes: list[tuple[int, str]]) -> Iterator[str]:
    yield from (f"{side} is {' '.join(words[:length])}" for length in (1, 2, 3))
    yield from (f"{side} {word}" for word in words[:5])
    yield from (f"@{name} {'just ' * (distance < 40)}{side}" for distance, name in classes)


def _pair_features(size: Count, part: Count, steps: int) -> Iterator[str]:
    whole, some = size.figure, part.figure
    yield f"digits {len(str(int(whole.value)))}"
    if size is part:
        yield "@alone"
        yield from (f"alone {name}" for name in size.features)
        yield f"@alone, {size.quantifier}, {size.verdict}" if size.quantifier else "@alone, of no whole"
        return
    yield from (f"size {name}" for name in size.features)
    yield from (f"part {name}" for name in part.features)
    link = f"{'later' if steps > 0 else 'earlier'}, {min(abs(part.place - size.place), 2)} sentences apart"
    verdict = part.verdict
    if steps == -1 and part.place == size.place and _OF.fullmatch(size.sentence, some.end, whole.start):
        # "35 of 100 claims were unallowable": what follows the size is said of the part.
        link, verdict = "of", verdict or size.verdict
        yield from (f"of, then {name}" for name in size.features if name.startswith("after"))
    elif (
        steps == 1
        and part.place == size.place
        and _OF_THE.search(size.sentence[max(whole.start - 80, 0) : whole.start])
    ):
        link = "of the whole"
    elif size.verdict:
        yield f"@size is said to have {size.verdict}"
    yield from (f"@{link}", f"@{steps} counts on", f"@{verdict}", f"@{link}, {verdict}")
    yield f"@equal {whole.value == some.value}, {bool(part.quantifier)}"
    yield f"@round size {whole.value % 10 == 0}"
    yield f"@one unit {bool(size.nouns & part.nouns)}" if size.nouns and part.nouns else "@no unit"
