"""The cues of elements.toml in a sentence, which the fitted models weigh."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from tieout.contracts.analysis import Element
from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.domain.folder import Domain
from tieout.text.cues import ITEM, Cue, Cues, Words, words_of

# Plain English and no knowledge of auditing, so that an empty vocabulary still tells a failure from the rest.
_NEGATIONS = ["did|was|were|had|could not", "failed to", "lacked"]
_PURPOSE = 16
"""How many words a purpose may run to."""
_SUPPOSING = frozenset({"would", "could", "must", "shall", "requires", "may"})
_PAST = frozenset({"was", "were", "had", "did", "made", "paid", "found", "spent", "drew", "took", "led", "kept"})


class Elements(Record):
    """elements.toml."""

    words: dict[str, list[str]] = {}
    cues: dict[str, list[str]] = {}
    labels: dict[Element, list[str]] = {}
    lead_ins: list[str] = []
    """Format 1 had these, and nothing reads them."""


class Wording(NamedTuple):
    """A sentence's words, and the cues of elements.toml among them."""

    words: Words
    cues: list[Cue]
    faults: list[Cue]
    """Wording of a failure, other than what a clean result or a rule accounts for."""

    def has(self, *names: str) -> bool:
        return any(cue.name in names for cue in self.cues)


def listed(sentence: Wording, name: str) -> list[Cue]:
    """The items of the list that a cue of this name opens: "errors included a, b, and c"."""
    opening = min((cue.end for cue in sentence.cues if cue.name == name), default=None)
    if opening is None:
        return []
    words, items, start = sentence.words.words, [], opening
    for place in range(opening, len(words) + 1):
        if place == len(words) or words[place] in (",", ";", ":", ITEM, "because", "but"):
            start += start < place and words[start] in ("and", "or")
            items += [Cue(name, start, place)] if start < place else []
            start = place + 1
            if words[place : place + 1] in (["because"], ["but"]):
                break
    return items


def wording_of(sentence: str, domain: Domain) -> Wording:
    words, cues = _read(sentence, domain)
    excuses = [cue for cue in cues if cue.name in ("no_fault", "rule", "neutral")]
    faults = [cue for cue in cues if cue.name in ("fault", "fault_word") and not any(map(cue.overlaps, excuses))]
    if "if" in words.words and not _SUPPOSING.isdisjoint(words.words[: (supposed := words.words.index("if"))]):
        faults = [cue for cue in faults if cue.start < supposed]  # what follows never happened
    return Wording(words, cues, [cue for cue in faults if not _is_aimed_at(cue, faults, cues, words)])


def _is_aimed_at(fault: Cue, faults: list[Cue], cues: list[Cue], words: Words) -> bool:
    """In "it had edits to ensure that it did not pay twice", the failure is only what a control is meant to stop."""
    first = min(cue.start for cue in faults)
    return any(
        cue.name == "purpose"
        and cue.end <= first
        and words.follows(cue.end, fault.start, _PURPOSE)
        and {",", "we"}.isdisjoint(words.words[cue.end : fault.start])
        for cue in cues
    )


@lru_cache(maxsize=16_384)
def _read(sentence: str, domain: Domain) -> tuple[Words, list[Cue]]:
    """Reports of one series share many sentences."""
    words = words_of(sentence)
    return words, _cues(domain).find(words)


def is_past(words: Words) -> bool:
    """Findings tell what happened. Rules and descriptions are about what may or must be done."""
    return any(
        word in _PAST or (word.endswith("ed") and words.words[place - 1] != "be")
        for place, word in enumerate(words.words)
    )


def compile_cues(
    name: str, patterns: Mapping[str, Sequence[str]], classes: Mapping[str, Sequence[str]], domain: Domain
) -> Cues:
    """The patterns of one vocabulary file, with an error that names the file."""
    try:
        return Cues(patterns, classes)
    except ValueError as error:
        raise UsageError(f"{domain.path(name)}: {error}") from None


@cache
def _cues(domain: Domain) -> Cues:
    known = domain.load("elements", Elements)
    return compile_cues("elements", known.cues | {"fault": known.cues.get("fault") or _NEGATIONS}, known.words, domain)
