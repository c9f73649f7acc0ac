"""A figure of money in its sentence: what the sentence's form settles, and the words that a model weighs."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations, pairwise
from typing import NamedTuple

from pydantic import ConfigDict

from tieout.contracts.base import Record
from tieout.contracts.report import AmountKind
from tieout.domain.folder import Domain
from tieout.text.cues import ITEM, words_of
from tieout.text.figures import Figure, money_in
from tieout.text.phrases import any_of, flat
from tieout.text.stems import stem

Patterns = Mapping[str, re.Pattern[str]]

_KINDS = ("loss", "no_loss", "supposed", "allowable", "set_aside", "doubtful", "at_risk", "savings", "estimated")
_CLASSES = (*_KINDS, "examined", "rate", "repay", "federal_share", "federal_money", "earlier_work")
_LINKS = ("part", "further", "consequence", "net", "undecided")
_REACH = 45
"""Words on each side of a figure. A flattened table is one long sentence."""
_CLAUSE_ENDS = frozenset(
    {";", ITEM, "but", "however", "whereas", "while", "although", "because", "some", "disclos", "show", "reveal"}
)
_JOINTS = _CLAUSE_ENDS | {",", "and", "or"}
_FILLERS = r"(?: (?:the|a|it|total|of|approxim|about|near|almost|over))*"
_OF_THE = re.compile(
    rf"(?:^\^|[,;$]|\b(?:that|out|percent|portion|part|half|third|quarter|fifth|most|ani)) of{_FILLERS}$"
)
_FOR_THE = re.compile(rf"(?:^\^|,|\bthat) (?:for|from|among){_FILLERS}$")
_OF_ITS_WHOLE = re.compile(rf"(?:out )?of{_FILLERS} \$")
_BRACKETS = re.compile(r"\((?![ivx\d]{3}\))(?:[^()]|\(\w{1,5}\)){3,200}\)")
_SHARE_OPENS = re.compile(r"(?:[(\[]|, (?:of which|with|including|or|the)\b|, $)([^()]{0,50}(?:\(\w+\))?[^()]{0,12})$")
_SHARE_CLOSES = re.compile(r",?[^)\],;$£€]{0,50}")


class AmountWords(Record):
    """amounts.toml. Other keys, of which format 1 had many, are passed over."""

    model_config = ConfigDict(extra="ignore")

    loss: list[str] = []
    no_loss: list[str] = []
    supposed: list[str] = []
    allowable: list[str] = []
    set_aside: list[str] = []
    undecided: list[str] = []
    doubtful: list[str] = []
    at_risk: list[str] = []
    savings: list[str] = []
    estimated: list[str] = []
    examined: list[str] = []
    sample: list[str] = []
    rate: list[str] = []
    repay: list[str] = []
    repay_it: list[str] = []
    part: list[str] = []
    further: list[str] = []
    consequence: list[str] = []
    net: list[str] = []
    federal_share: list[str] = []
    federal_money: list[str] = []
    matched_programme: list[str] = []
    labelled_known: list[str] = []
    labelled_likely: list[str] = []
    likely_after: list[str] = []
    nothing_questioned: list[str] = []
    earlier_work: list[str] = []
    retelling_title: list[str] = []


class Mention(NamedTuple):
    figure: Figure
    features: frozenset[str]
    """A Federal share has its total's. Those that begin with @ are of classes of words, and not of single words."""
    share_of: Figure | None = None
    labelled: AmountKind | None = None
    """The kind that the source names outright: "Questioned costs: $500"."""

    @property
    def is_federal(self) -> bool:
        """Its own words call it the Federal share."""
        if {"@federal_share before, in its clause", "before was"} <= self.features:
            return True
        return not {"@federal_share just before", "@federal_share just after"}.isdisjoint(self.features)

    @property
    def is_estimate(self) -> bool:
        return "@estimated just before" in self.features

    @property
    def is_left_open(self) -> bool:
        """ "Work with the agency to resolve $5", or "either refund $5 or work with it to determine how much"."""
        if "@repay just before" in self.features and "@set_aside just before" not in self.features:
            return "@set_aside after, in its clause" in self.features and "near or" in self.features
        return "@set_aside before, in its clause" in self.features

    @property
    def is_undecided(self) -> bool:
        said = not {"@undecided before, in its clause", "@undecided just before a whole"}.isdisjoint(self.features)
        return said and not self.is_repaid

    @property
    def is_repaid(self) -> bool:
        """Its sentence speaks of paying it back: "refund $5 for this and $7 for that"."""
        has = self.features.__contains__
        if has("@repay just before") and not has("@set_aside just before"):
            return True
        elsewhere = (
            f"@{name} {side}, in its clause"
            for name in ("set_aside", "savings", "rate")
            for side in ("before", "after")
        )
        repaid = has("@repay before") or has("@repay after, in its clause")
        return repaid and not has("@whole") and not any(map(has, elsewhere))


@cache
def amount_words(domain: Domain) -> Patterns:
    """A format 1 file lacks the newer classes, and has the shipped ones in their place."""
    own = domain.load("amounts", AmountWords)
    shipped = Domain().load("amounts", AmountWords) if own.model_fields_set else own
    classes = shipped.model_dump() | own.model_dump(exclude_unset=True)
    return {
        name: any_of(phrases, after="$") if name.startswith("labelled_") else any_of(phrases)
        for name, phrases in classes.items()
    }


def mentions_in(sentence: str, domain: Domain, opening: str = "") -> list[Mention]:
    """`opening` is the label or lead-in that the sentence continues."""
    if not (money := money_in(sentence)):
        return []
    patterns, shift = amount_words(domain), len(opening)
    text = flat(opening + sentence)
    shares = {
        share: total
        for total, share in pairwise(money)
        if share.value <= total.value and share.currency == total.currency
        if _is_share(text, total.end + shift, share.start + shift, share.end + shift, patterns)
    }
    totals = [figure for figure in money if figure not in shares]
    spans = [(figure.start + shift, figure.end + shift) for figure in totals]
    around = _Sentence(text, spans, patterns)
    read = {}
    for place, (figure, (start, end)) in enumerate(zip(totals, spans, strict=True)):
        features = {*around.features(start), *_size(figure, totals[max(place - 1, 0) : place + 2])}
        labelled = None if figure.bound == "below" else _labelled(text, start, end, patterns)
        read[figure] = Mention(figure, frozenset(features), None, labelled)
    for share, total in shares.items():
        read[share] = read[total]._replace(figure=share, share_of=total)
    return [read[figure] for figure in money]


def _is_share(text: str, total_end: int, start: int, end: int, patterns: Patterns) -> bool:
    """Whether a figure is the Federal share of the one before it: "$9 ($5 Federal share)"."""
    if start - total_end > 140:
        return False
    named = patterns["federal_share"].search(text, max(total_end, start - 30), start)
    if named and text[named.end() : start] == " of " and start - total_end < 50:
        return True  # "$9, and did not return the Federal share of $5"
    opens = _SHARE_OPENS.search(text, total_end, start)
    if not opens or not (closes := _SHARE_CLOSES.match(text, end)):
        return False
    if opens[0] == ", " and (start - total_end > 2 or "(" in closes[0]):
        return False
    following = closes[0].lstrip(", ") if opens[0][0] in "([" or closes[0][:1] != "," else ""
    named = patterns["federal_share"].search(f"{opens[1]} {following}")
    return bool(named or patterns["federal_money"].match(following.removeprefix("was ").removeprefix("in ")))


def _labelled(text: str, start: int, end: int, patterns: Patterns) -> AmountKind | None:
    before = text[max(start - 80, 0) : start]
    if patterns["labelled_likely"].search(before) or patterns["likely_after"].match(text, end + 1):
        return "estimated" if patterns["loss"].search(before) else None
    return "confirmed" if patterns["labelled_known"].search(before) else None


def _size(figure: Figure, neighbours: list[Figure]) -> Iterator[str]:
    yield f"billions {figure.value >= 1e9}"
    yield f"bound {figure.bound}"
    yield f"round {figure.value < 30 * figure.step}"
    for other in neighbours:
        if other != figure:
            side = "last" if other.start < figure.start else "next"
            yield f"{side} is {'larger' if other.value > figure.value else 'smaller'}"


class _Sentence:
    """Its stems, with "$" for each figure, and at each word the classes of amounts.toml that begin there."""

    def __init__(self, text: str, spans: list[tuple[int, int]], patterns: Patterns) -> None:
        words = words_of(_masked(text, spans))
        self._starts = words.starts
        self._words = [stem(word) if word.isalpha() else word for word in words.words]
        self._classes: list[list[str]] = [[] for _ in self._words]
        shown = _masked(text, spans, keep_figures=True)
        for name in (*_CLASSES, *_LINKS):
            for found in patterns[name].finditer(shown):
                self._classes[min(bisect_left(self._starts, found.start(), 1), len(self._words) - 1)].append(name)

    def features(self, start: int) -> Iterator[str]:
        at = bisect_right(self._starts, start) - 1
        is_whole = bool(_OF_THE.search(" ".join(self._words[max(at - 6, 0) : at])))
        # "For the $9 in claims reviewed, the State claimed $5" opens as "Of the $9" does.
        is_whole |= bool(_FOR_THE.search(" ".join(self._words[max(at - 4, 0) : at]))) and any(
            "examined" in names for names in self._classes[at : at + 6]
        )
        # In "$5 of the $9 claimed was unallowable", what follows the whole is said of the part.
        its_whole = _OF_ITS_WHOLE.match(" ".join(self._words[at + 1 : at + 7]))
        resumes = at + 1 + (len(its_whole[0].split()) if its_whole else 0)
        sides = {
            "before": range(at - 1, max(at - _REACH, -1), -1),
            "after": range(resumes, min(resumes + _REACH, len(self._words))),
        }
        nearest, in_clause = [], set()
        for side, places in sides.items():
            words = [self._words[place] for place in places]
            classes = [self._classes[place] for place in places]
            own = 0 if is_whole else _own(words)
            clause = next((count for count, word in enumerate(words[:own]) if word in _CLAUSE_ENDS), own)
            yield from _wording(side, words, own)
            yield from _classes(side, classes, own, clause)
            yield from (f"whole {side} {word}" for word in words[:4] if is_whole)
            yield from (f"@{name} just {side} a whole" for names in classes[:7] for name in names if is_whole)
            named = [name for names in classes[:clause] for name in names if name not in _LINKS]
            in_clause.update(named)
            nearest.append(named[0] if named else "nothing")
            yield f"{side} nearest {nearest[-1]}"
        yield from (f"opens {word}" for word in self._words[1:6])
        yield f"@between {nearest[0]} and {nearest[1]}"
        yield from (f"@both {one} and {other}" for one, other in combinations(sorted(in_clause), 2))
        yield "@whole" if is_whole else "@described" if in_clause - {"federal_share"} else "@bare"


def _own(words: list[str]) -> int:
    """How many of the words that run away from a figure speak of it, and not of the next figure."""
    if "$" not in words:
        return len(words)
    between = words[: words.index("$")]
    joints = [count for count, word in enumerate(between) if word in _JOINTS]
    # In "the $9 claimed exceeded the limit by $2", the verb speaks of the $2.
    return joints[-1] + 1 if joints else 0 if "by" in between[-2:] and len(between) > 2 else len(between)


def _masked(text: str, spans: list[tuple[int, int]], *, keep_figures: bool = False) -> str:
    """With the same offsets. Brackets that hold one of the figures are opened, and a share's are blanked."""
    letters, starts = list(text), [start for start, _ in spans]
    for brackets in _BRACKETS.finditer(text):
        first, last = brackets.span()
        if bisect_left(starts, first) < bisect_left(starts, last):
            letters[first], letters[last - 1] = ":", ","
        elif money_in(brackets[0]):
            letters[first:last] = " " * (last - first)
        elif bisect_right(starts, first) and first - spans[bisect_right(starts, first) - 1][1] < 2:
            letters[first] = letters[last - 1] = " "  # "$5 (Federal share)"
    for start, end in () if keep_figures else spans:
        letters[start:end] = "$1".ljust(end - start)
    return "".join(letters)


def _wording(side: str, words: list[str], own: int) -> Iterator[str]:
    """`words` run away from the figure, and the first `own` of them lie before the next figure."""
    for length in (1, 2, 3):
        yield f"{side} is {' '.join([*words, '.'][:length])}"
    yield from (f"{side} {word}" for word in words[: min(own, 5)])
    yield from (f"near {word}" for word in words[: min(own, 14)])
    yield from (f"{side} {one} {other}" for one, other in pairwise(words[: min(own, 10)]))
    yield from (f"sentence {word}" for word in words[:own])


def _classes(side: str, classes: list[list[str]], own: int, clause: int) -> Iterator[str]:
    for count, names in enumerate(classes):
        for name in names:
            yield f"@{name}"
            yield f"@{name} {side}"
            if count < own:
                yield f"@{name} {side}, {'in' if count < clause else 'past'} its clause"
            if count < min(clause, 5):
                yield f"@{name} just {side}"
