"""Which kinds of deficiency a statement states. Cues and a model of wording propose, and a second model judges."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from tieout.contracts.base import Record
from tieout.domain.folder import Domain
from tieout.domain.weights import Classifier
from tieout.register.deficiencies import cued_kinds, deficiencies, denied_kinds, denies, in_title
from tieout.register.wording import is_past, wording_of
from tieout.text.cues import words_of
from tieout.text.stems import STOP_WORDS, stem

LIKELY = 0.6
PROPOSED = -3.5
"""The log-odds at which wording alone puts a kind before the judge."""
_KEPT = frozenset({"not", "no", "without", "after", "more", "before"})
_OPENING = 2
_USUAL_TERMS = 32
_PART = re.compile(r"[,;:] (?!\d)")
_FEW_PARTS = 2


class Fault(NamedTuple):
    """A statement of a failure, with what stands around it."""

    text: str
    lead_in: str
    title: str
    confidence: float
    in_full_text: bool


class KindWording(Record):
    """A logistic regression for each kind, over stems and pairs of stems."""

    bias: dict[str, float]
    weights: dict[str, dict[str, float]]

    @cached_property
    def _by_term(self) -> dict[str, list[tuple[str, float]]]:
        index = defaultdict(list)
        for kind, weights in self.weights.items():
            for term, weight in weights.items():
                index[term].append((kind, weight))
        return index

    def odds(self, fault: Fault) -> dict[str, float]:
        """The log-odds of each kind of which it has a term."""
        found, index = terms(fault), self._by_term
        odds, scale = dict[str, float](), weight_of(len(found))
        for term in sorted(found & index.keys()):
            for kind, weight in index[term]:
                odds[kind] = odds.get(kind, self.bias[kind]) + scale * weight
        return odds

    def odds_of_parts(self, fault: Fault) -> dict[str, float]:
        """For a sentence that lists several things: each kind's odds in the one that has most of it."""
        parts, odds = _PART.split(fault.text), dict[str, float]()
        for part in parts if len(parts) > _FEW_PARTS else ():
            for kind, odd in self.odds(fault._replace(text=part, lead_in=fault.text)).items():
                odds[kind] = max(odd, odds.get(kind, odd))
        return odds


def read_kinds(fault: Fault, domain: Domain) -> dict[str, float]:
    """With the chance of each, the likeliest first. The cues alone decide a kind that the models do not know."""
    wording, judge = domain.weights("kind_wording", KindWording), domain.weights("kinds", Classifier)
    chances = {
        kind: round(judge.probabilities(found)["stated"], 2) if kind in wording.bias else 1.0
        for kind, found in candidates(fault, wording, domain)
    }
    return {kind: chance for kind, chance in sorted(chances.items(), key=lambda one: -one[1]) if chance >= LIKELY}


def weight_of(count: int) -> float:
    """Of each of so many terms. A word tells more in an item of five words than in a sentence of fifty."""
    return math.sqrt(_USUAL_TERMS / min(max(count, _USUAL_TERMS / 4), 1.5 * _USUAL_TERMS))


def terms(fault: Fault) -> set[str]:
    """Under "did not ensure that", an item is read as denied."""
    stems = ["not"] * denies(fault.lead_in) + _stems(fault.text)
    return {*stems, *map(" ".join, pairwise(stems))}


def candidates(fault: Fault, wording: KindWording, domain: Domain) -> Iterator[tuple[str, dict[str, float]]]:
    """Each kind that is proposed, with the judge's features."""
    kinds, cued = deficiencies(domain).kinds, cued_kinds(fault.text, fault.lead_in, fault.title, domain)
    odds, parts = wording.odds(fault), wording.odds_of_parts(fault)
    worded = (kind for kind in odds if kind in kinds and max(odds[kind], parts.get(kind, PROPOSED) - 1) >= PROPOSED)
    denied = denied_kinds(fault.text, domain)
    proposed = list(dict.fromkeys([*cued, *(kind for kind in worded if kind not in denied)]))
    if not proposed:
        return
    manner, said = _manner(fault, domain), _stems(fault.text)
    for kind in proposed:
        how, odd = cued.get(kind, "wording"), max(odds.get(kind, 2 * PROPOSED), 2 * PROPOSED)
        own = _own_stems(kinds[kind].heading, kinds[kind].requirement)
        shared = own.intersection(said)
        near = any(one in own and other in own for one, other in pairwise(said))
        yield (
            kind,
            manner
            | {f"by {how}": 1, f"by {how} {kind}": 1, f"odds by {how}": odd / 2, f"kind {kind}": 1}
            | {f"echo {count} by {how}": 1 for count in range(1, min(len(shared), 4) + 1)}
            | {
                "echo": 3 * len(shared) / max(len(own), 1),
                "echo of a phrase": near,
                "all echo": 3 * len(shared) / max(len(said), 1),
                "in a part": max(parts.get(kind, odd) - odd, 0) / 2,
                "behind": (max([odd, *odds.values()]) - odd) / 3,
                "in the title": kind in in_title(fault.title, domain),
                "others cued": bool(cued.keys() - {kind}),
            },
        )


def _manner(fault: Fault, domain: Domain) -> dict[str, float]:
    """Whether it tells of a failure at all, or only fears, describes or denies one."""
    wording = wording_of(fault.text, domain)
    words = wording.words.words
    names = {f"cue {cue.name}" for cue in wording.cues if not cue.name.startswith("fault")}
    names |= {f"word {word}" for word in words if word in STOP_WORDS or word == "$"}
    names |= {f"opens {' '.join(words[1 : 1 + length])}" for length in range(1, _OPENING + 1)}
    names |= {f"stem {one}" for one in _stems(fault.text)}
    names |= {f"length {min(len(words) // 6, 6)}", f"past {is_past(wording.words)}", f"fault {bool(wording.faults)}"}
    names |= {f"item {bool(fault.lead_in)} {denies(fault.lead_in)}", f"full text {fault.in_full_text}"}
    return dict.fromkeys(names, 0.5) | {"confidence": 4 * (fault.confidence - 1)}


@lru_cache(maxsize=512)
def _stems(text: str) -> list[str]:
    words = words_of(text).words
    return [stem(word) for word in words if word.isalpha() and (word in _KEPT or word not in STOP_WORDS)]


@cache
def _own_stems(heading: str, requirement: str) -> frozenset[str]:
    return frozenset(_stems(f"{heading} {requirement}".replace("{topic}", ""))) - _KEPT
