"""deficiencies.toml, and the kinds whose cues a statement has."""

import re
from functools import cache, lru_cache
from itertools import takewhile

from tieout.contracts.base import Record
from tieout.domain.folder import Domain
from tieout.register.wording import Wording, compile_cues, listed, wording_of
from tieout.text.cues import ITEM, Cue, Cues, words_of


class Deficiency(Record):
    heading: str
    """Nouns in braces give way to a topic that ends in one of them. "[ for {topic}]" is kept where it fits."""
    requirement: str
    cues: list[str]
    unless: list[str] = []
    """Wording near a cue that makes it something else."""
    needs: list[str] = []
    """Wording of which the sentence or the report's title must have some."""
    instead_of: list[str] = []
    """Wider kinds, which give way to this one where they would count no other report."""
    broad: bool = False
    """True of so many audits that a more telling theme goes first."""
    titled: bool = False
    """An audit may be about nothing else, so that its title names the deficiency behind any improper payment."""
    cause: bool = False
    """It explains other findings, however the auditors word it."""


class Deficiencies(Record):
    """deficiencies.toml."""

    supposed: list[str] = []
    """Wording after which a deficiency is only feared or guarded against."""
    names: list[str] = []
    """Parts of the names of agencies, whose words start no cue."""
    unexplained: list[str] = []
    """Wording of a result that says only that something was wrongly paid. The report's title may say what."""
    words: dict[str, list[str]] = {}
    kinds: dict[str, Deficiency] = {}
    general: list[str] = []
    """Format 1's, and no longer read, as are the next three."""
    paid_for: list[str] = []
    actors: dict[str, list[str]] = {}
    same_verbs: list[list[str]] = []


_SUPPOSED = "?"
_UNLESS = "!"
_NEEDS = "+"
_NAME = "="
_UNEXPLAINED = "~"
_OPENS_CLAUSE = frozenset({"^", ",", ";", ":", "that", "and", "or", "but", "because", ITEM})
_NEAR = 3
_LONGEST_ITEM = 12
_DENIAL = re.compile(r"\b(?:not|failed|lack\w*|without|inadequate|insufficient)\b")
_VERB = re.compile(r"\b(?:was|were|is|are)\b|\b(?=\w+ed\b|met\b)")
_VERBS = 3


def deficiencies(domain: Domain) -> Deficiencies:
    return domain.load("deficiencies", Deficiencies)


def cued_kinds(text: str, lead_in: str, title: str, domain: Domain) -> dict[str, str]:
    """Each with how it was found: by a cue, by a cue once the lead-in denies the item, or by the report's title."""
    wording = wording_of(text, domain)
    if cues := _stated_kinds(wording, title, domain):
        return {cue.name: "cue" for cue in cues}
    denials = _denials(text) if denies(lead_in) else []
    if cues := [cue for one in denials for cue in _stated_kinds(wording_of(one, domain), title, domain)]:
        return {cue.name: "denial" for cue in cues}
    return {cue.name: "title" for cue in _titled_kinds(wording, title, domain)}


def denies(lead_in: str) -> bool:
    return bool(_DENIAL.search(lead_in))


def _denials(item: str) -> list[str]:
    """Under "did not ensure that", the item "drivers were licensed" says that they were not."""
    places = [verb.end() for verb in _VERB.finditer(item)][:_VERBS]
    return [
        f"did not {item}",
        *(f"{item[:place]} not {item[place:]}".replace("not met ", "not meet ") for place in places),
    ]


def denied_kinds(text: str, domain: Domain) -> set[str]:
    """Those that it names only to deny them, to fear them or to give the rule."""
    sentence, kinds = wording_of(text, domain), deficiencies(domain).kinds
    cues = _cues_of(text, domain)
    named = [cue for cue in cues if cue.name in kinds]
    return {cue.name for cue in named} - {cue.name for cue in named if not _is_denied(cue, cues, sentence)}


def _is_denied(cue: Cue, cues: list[Cue], sentence: Wording) -> bool:
    denials = (one for one in sentence.cues if one.name in ("no_fault", "neutral", "rule"))
    if any(denial.start <= cue.start < denial.end for denial in denials) or _said_of_none(cue, sentence.words.words):
        return True
    plain = any(fault.name == "fault" and fault.overlaps(cue) for fault in sentence.faults)
    reach = _NEAR if plain else 3 * _NEAR
    return any(one.name == _SUPPOSED and sentence.words.follows(one.end, cue.start, reach) for one in cues)


def _stated_kinds(sentence: Wording, title: str, domain: Domain) -> list[Cue]:
    cues = _cues_of(sentence.words.text, domain)
    kinds = deficiencies(domain).kinds
    present = {cue.name for cue in cues}

    def stated(cue: Cue) -> bool:
        if kinds[cue.name].needs and _NEEDS + cue.name not in present | in_title(title, domain):
            return False
        around = _around(cue, sentence.words.words)
        if any(other.name == _UNLESS + cue.name and other.overlaps(around) for other in cues):
            return False
        return not _is_denied(cue, cues, sentence)

    found = [cue for cue in cues if cue.name in kinds and stated(cue)]
    # An item of "weaknesses included training, supervision and..." is a failure, though it does not say so itself.
    for item in listed(sentence, "faults_listed") or listed(sentence, "rules_listed"):
        if item.end - item.start <= _LONGEST_ITEM and not any(map(item.overlaps, found)):
            lacking = words_of(f"no {' '.join(sentence.words.words[item.start : item.end])}")
            names = dict.fromkeys(cue.name for cue in _deficiency_cues(domain).find(lacking) if cue.start == 1)
            found += filter(stated, (item._replace(name=name) for name in names if name in kinds))
    return found


def _titled_kinds(sentence: Wording, title: str, domain: Domain) -> list[Cue]:
    """An audit of claims for the dead that finds improper claims has found them for the dead."""
    if not any(cue.name == _UNEXPLAINED for cue in _cues_of(sentence.words.text, domain)):
        return []
    kinds = deficiencies(domain).kinds
    cues = _cues_of(f"improper payments were claimed for {title}", domain)
    cancelled = {cue.name[1:] for cue in cues if cue.name.startswith(_UNLESS)}
    return [cue for cue in cues if cue.name in kinds.keys() - cancelled and kinds[cue.name].titled]


@lru_cache(maxsize=64)
def _cues_of(text: str, domain: Domain) -> list[Cue]:
    cues = _deficiency_cues(domain).find(words_of(text))
    named = {place for cue in cues if cue.name == _NAME for place in range(cue.start, cue.end)}
    return [cue for cue in cues if cue.start not in named]


def _said_of_none(cue: Cue, words: list[str]) -> bool:
    """ "No hospital payments exceeded the limit" states no failure."""
    subject = list(takewhile(lambda word: word not in _OPENS_CLAUSE, reversed(words[: cue.start])))
    return (
        0 < len(subject) <= 2 * _NEAR
        and subject[-1] in ("no", "none")
        and _OPENS_CLAUSE.isdisjoint(words[cue.start : cue.end])
    )


def _around(cue: Cue, words: list[str]) -> Cue:
    """With a few words on either side, but not those of the next item in a list."""
    start, end = cue.start, cue.end
    while start > max(cue.start - _NEAR, 0) and words[start - 1] not in (",", ";", ITEM):
        start -= 1
    while end < min(cue.end + _NEAR, len(words)) and words[end] not in (",", ";", ITEM):
        end += 1
    return Cue(cue.name, start, end)


@lru_cache(maxsize=64)
def in_title(title: str, domain: Domain) -> set[str]:
    return {cue.name for cue in _cues_of(title, domain)}


@cache
def _deficiency_cues(domain: Domain) -> Cues:
    known = deficiencies(domain)
    patterns = {name: kind.cues for name, kind in known.kinds.items()}
    patterns |= {_UNLESS + name: kind.unless for name, kind in known.kinds.items()}
    patterns |= {_NEEDS + name: kind.needs for name, kind in known.kinds.items()}
    return compile_cues(
        "deficiencies",
        patterns | {_UNEXPLAINED: known.unexplained, _SUPPOSED: known.supposed, _NAME: known.names},
        known.words,
        domain,
    )
