"""Which element of an audit a sentence states: a condition, its cause, the criteria, a clean result and so on."""

import re
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from tieout.contracts.analysis import Element
from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.domain.folder import Domain
from tieout.text.cues import ITEM, Cue, Cues, Words, words_of

ADVERSE: frozenset[Element] = frozenset({"condition", "cause", "effect"})

# Plain English and no knowledge of auditing, so that an empty vocabulary still tells a failure from the rest.
_NEGATIONS = ["did|was|were|had|could not", "failed to", "lacked"]
_PURPOSE = 16
"""How many words a purpose may run to."""
_PAST = frozenset({"was", "were", "had", "did", "made", "paid", "found", "spent", "drew", "took", "led", "kept"})


class Elements(Record):
    """elements.toml."""

    words: dict[str, list[str]] = {}
    cues: dict[str, list[str]] = {}
    labels: dict[Element, list[str]] = {}
    lead_ins: list[str] = []


class Wording(NamedTuple):
    """A sentence's words, and the cues of elements.toml among them."""

    words: Words
    cues: list[Cue]
    faults: list[Cue]
    """Wording of a failure, other than what a clean result or a rule accounts for."""

    def has(self, *names: str) -> bool:
        return any(cue.name in names for cue in self.cues)


class Parsed(NamedTuple):
    words: Words
    cues: list[Cue]
    element: Element
    faults: list[Cue]
    """Wording of a failure, other than what a clean result or a rule accounts for."""

    def has(self, *names: str) -> bool:
        return any(cue.name in names for cue in self.cues)


def listed(sentence: Parsed | Wording, name: str) -> list[Cue]:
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


def element_of(sentence: str, domain: Domain) -> Element:
    return parse(sentence, domain).element


def parse(sentence: str, domain: Domain, before: str = "") -> Parsed:
    """`before` is the text that leads up to the sentence, where a label such as "Criteria:" may stand."""
    words, cues, faults = wording_of(sentence, domain)
    # A negative that comes after "if" or "requires" is a case that a rule provides for.
    first = min((cue.start for cue in faults), default=0)
    said = {cue.name for cue in cues if cue.name != "condition_if" or cue.start <= first}
    element = _element(words, said, {cue.name for cue in faults})
    label = _label(before, sentence, domain)
    # Under "Condition:" auditors also say what they tested, so that label proves no failure.
    if label is not None and (label not in ADVERSE or element in ADVERSE or label == "cause"):
        element = element if label == "condition" else label
    return Parsed(words, cues, element, faults)


def wording_of(sentence: str, domain: Domain) -> Wording:
    words, cues = _read(sentence, domain)
    excuses = [cue for cue in cues if cue.name in ("no_fault", "rule", "neutral")]
    faults = [cue for cue in cues if cue.name in ("fault", "fault_word") and not any(map(cue.overlaps, excuses))]
    if "if" in words.words and not {"would", "could"}.isdisjoint(words.words[: (supposed := words.words.index("if"))]):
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
    """Retrieval and analysis both read each sentence."""
    words = words_of(sentence)
    return words, _cues(domain).find(words)


def _element(words: Words, said: set[str], faults: set[str]) -> Element:
    if "recommendation" in said:
        return "recommendation"
    if "response" in said:
        return "response"
    if "objective" in said:
        return "objective"
    if "earlier_work" in said and "roll_up" not in said:
        return "background"
    if "caveat" in said and {"but", "however"}.isdisjoint(words.words):
        return "background"
    if words.words[1:2] in (["if"], ["unless"]) and "finding" not in said:
        return "criteria" if "criteria" in said else "background"
    past = is_past(words)
    rule = not said.isdisjoint({"criteria", "rule"}) and "finding" not in said
    if "cause" in said and not rule and (faults or "no_fault" not in said):
        return "cause"
    if ("fault" in faults and not (rule and "condition_if" in said)) or (
        faults and not rule and ("finding" in said or (past and "method" not in said))
    ):
        return "effect" if "effect" in said else "condition"
    if rule:
        return "criteria"
    if not said.isdisjoint({"clean", "no_fault"}) and "method" not in said:
        return "clean"
    return "effect" if "effect" in said and "saving" in said else "background"


def is_past(words: Words) -> bool:
    """Findings tell what happened. Rules and descriptions are about what may or must be done."""
    return any(
        word in _PAST or (word.endswith("ed") and words.words[place - 1] != "be")
        for place, word in enumerate(words.words)
    )


def _label(before: str, sentence: str, domain: Domain) -> Element | None:
    pattern, elements = label_pattern(domain)
    if pattern is None:
        return None
    found = pattern.match(sentence) or next(reversed(list(pattern.finditer(before))), None)
    return elements.get(" ".join(found["label"].lower().split())) if found else None


@cache
def label_pattern(domain: Domain) -> tuple[re.Pattern[str] | None, dict[str, Element]]:
    """Labels such as "Cause:", which stand before a colon or a dash, or on a line of their own."""
    labels = domain.load("elements", Elements).labels
    elements = {label.lower(): element for element, listed in labels.items() for label in listed}
    if not elements:
        return None, {}
    names = "|".join(re.escape(label).replace(r"\ ", r"\s+") for label in sorted(elements, key=len, reverse=True))
    pattern = rf"(?:^|(?<=\. ))[ \t]*(?=[A-Z])(?P<label>(?i:{names}))(?: #?[\d-]+)?[ \t]*(?::|[-–—?]\s|\r?$)\s*"
    return re.compile(pattern, re.MULTILINE), elements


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
