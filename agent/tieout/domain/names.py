"""Finding the names of states and programmes in text, in one pass over its words."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from tieout.domain.folder import Domain
from tieout.text.words import Phrases, words_of

Kind = Literal["state", "place", "programme", "sign", "address", "nothing"]


class Meaning(NamedTuple):
    kind: Kind
    name: str


class Mention(NamedTuple):
    """`start` and `end` count words."""

    start: int
    end: int
    kind: Kind
    name: str


def mentions(words: Sequence[str], domain: Domain) -> list[Mention]:
    """Every name in order. A city just before a state (Kansas City, Kansas) gives way to the state."""
    found: list[Mention] = []
    for start, end, (kind, name) in _phrases(domain).find(words):
        if kind == "state" and found and found[-1].kind == "place" and found[-1].end == start:
            start = found.pop().start
        if kind != "nothing":
            found.append(Mention(start, end, kind, name))
    return found


def states_in(text: str, domain: Domain) -> list[str]:
    """The states that the text names, or implies by a city: by full name, in order, once each."""
    return _named(text, domain, ("state", "place"))


def programmes_in(text: str, domain: Domain) -> list[str]:
    return _named(text, domain, ("programme", "sign"))


def state_name(spelling: str, domain: Domain) -> str | None:
    """The full name for a name, an alias or a postal code, in any case."""
    key = "".join(words_of(spelling)).lower()
    return _spellings(domain).get(re.sub(r"^(?:the)?(?:state|commonwealth)of|state$", "", key))


def _named(text: str, domain: Domain, kinds: tuple[Kind, ...]) -> list[str]:
    return list(dict.fromkeys(found.name for found in mentions(words_of(text), domain) if found.kind in kinds))


@cache
def _spellings(domain: Domain) -> dict[str, str]:
    return {
        "".join(words_of(spelling)).lower(): state.name
        for state in domain.names.states
        for spelling in (state.name, state.code, *state.aliases, *state.short)
        if spelling
    }


@cache
def _phrases(domain: Domain) -> Phrases[Meaning]:
    names = domain.names
    phrases: list[tuple[str, Meaning]] = []
    for state in names.states:
        phrases += [(phrase, Meaning("state", state.name)) for phrase in (state.name, *state.aliases)]
        phrases += [(phrase, Meaning("place", state.name)) for phrase in state.places]
    for programme in names.programmes:
        phrases += [(phrase, Meaning("programme", programme.name)) for phrase in (programme.name, *programme.aliases)]
        phrases += [(phrase, Meaning("sign", programme.name)) for phrase in programme.signs]
    phrases += [(phrase, Meaning("address", "")) for phrase in names.address_cues]
    for phrase in (*names.not_states, *names.not_programmes):
        fillings = [state.name for state in names.states] if "{state}" in phrase else [""]
        phrases += [(phrase.replace("{state}", filling), Meaning("nothing", "")) for filling in fillings]
    return Phrases((words_of(phrase), meaning) for phrase, meaning in phrases)
