"""Which kinds of deficiency a statement states. Cues and a model of wording propose, and a second model judges."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from tieout.contracts.base import Record
from tieout.domain.folder import Domain
from tieout.domain.weights import Classifier
from tieout.register.deficiencies import cued_kinds, deficiencies, denies, in_title
from tieout.register.wording import is_past, wording_of
from tieout.text.cues import words_of
from tieout.text.stems import STOP_WORDS, stem

LIKELY = 0.6
PROPOSED = -3.5
"""The log-odds at which wording alone puts a kind before the judge."""
_KEPT = frozenset({"not", "no", "without", "after", "more", "before"})
_OPENING = 2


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


def read_kinds(fault: Fault, domain: Domain) -> dict[str, float]:
    """With the chance of each, the likeliest first. The cues alone decide a kind that the models do not know."""
    known, judge = domain.weights("kind_wording", KindWording).bias, domain.weights("kinds", Classifier)
    cued = cued_kinds(fault.text, fault.lead_in, fault.title, domain)
    chances = {
        kind: round(judge.probabilities(found)["stated"], 2) if kind in known else 1.0
        for kind, found in candidates(fault, cued, _odds(terms(fault), domain), domain)
    }
    return {kind: chance for kind, chance in sorted(chances.items(), key=lambda one: -one[1]) if chance >= LIKELY}


def terms(fault: Fault) -> set[str]:
    """Under "did not ensure that", an item is read as denied."""
    stems = ["not"] * denies(fault.lead_in) + _stems(fault.text)
    return {*stems, *map(" ".join, pairwise(stems))}


def candidates(
    fault: Fault, cued: dict[str, str], odds: dict[str, float], domain: Domain
) -> Iterator[tuple[str, dict[str, float]]]:
    """Each kind that is proposed, with the judge's features."""
    kinds = deficiencies(domain).kinds
    proposed = [*cued, *(kind for kind, odd in odds.items() if odd >= PROPOSED and kind not in cued and kind in kinds)]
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


def _odds(found: set[str], domain: Domain) -> dict[str, float]:
    bias, index = domain.weights("kind_wording", KindWording).bias, _by_term(domain)
    odds: dict[str, float] = {}
    for term in sorted(found & index.keys()):
        for kind, weight in index[term]:
            odds[kind] = odds.get(kind, bias[kind]) + weight
    return odds


@cache
def _by_term(domain: Domain) -> dict[str, list[tuple[str, float]]]:
    index = defaultdict(list)
    for kind, weights in domain.weights("kind_wording", KindWording).weights.items():
        for term, weight in weights.items():
            index[term].append((kind, weight))
    return index


@lru_cache(maxsize=512)
def _stems(text: str) -> list[str]:
    words = words_of(text).words
    return [stem(word) for word in words if word.isalpha() and (word in _KEPT or word not in STOP_WORDS)]


@cache
def _own_stems(heading: str, requirement: str) -> frozenset[str]:
    return frozenset(_stems(f"{heading} {requirement}".replace("{topic}", ""))) - _KEPT
