"""Finding the names of states and programmes in text, in one pass over its words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import compress, count
from typing import Generic, Literal, NamedTuple, TypeVar

from tieout.contracts.vocabulary import Vocabulary

T = TypeVar("T")

Kind = Literal["state", "place", "programme", "sign", "address", "nothing"]

_WORD = re.compile(r"[^\W_]+")
_ONLY_WORDS = bytes(byte if byte < 128 and chr(byte).isalnum() else 32 for byte in range(256))


class Meaning(NamedTuple):
    kind: Kind
    name: str


class Mention(NamedTuple):
    """`start` and `end` count words."""

    start: int
    end: int
    kind: Kind
    name: str


def words_of(text: str) -> list[str]:
    """Runs of letters and digits, in their own case."""
    if not text.isascii():
        for mark in "’“”‘–—§•\xa0":
            text = text.replace(mark, " ")
    if text.isascii():  # five times as fast, and most text
        return text.encode("ascii").translate(_ONLY_WORDS).decode("ascii").split()
    return _WORD.findall(text)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where each of `words_of(text)` stands."""
    return [match.span() for match in _WORD.finditer(text)]


class Phrases(Generic[T]):
    """Finds the longest phrase at each place. One in capitals matches only in capitals, and the first given wins."""

    def __init__(self, phrases: Iterable[tuple[Sequence[str], T]]) -> None:
        self._meanings: dict[tuple[str, ...], T] = {}
        self._lengths: dict[str, list[int]] = {}
        self._pairs: set[tuple[str, ...]] = set()
        for words, meaning in phrases:
            if not words:
                continue
            first = words[0]
            self._pairs.add(tuple(map(str.lower, words[:2])))
            capitals = all(word == word.upper() for word in words)
            self._meanings.setdefault(tuple(words if capitals else map(str.lower, words)), meaning)
            for form in (first,) if capitals else (first, first.lower(), first.title(), first.upper()):
                lengths = self._lengths.setdefault(form, [])
                if len(words) not in lengths:
                    lengths.append(len(words))
                    lengths.sort(reverse=True)
        self._alone = {form: self._meaning((form,)) for form in self._lengths}

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, T]]:
        lengths, done = self._lengths, 0
        for start in compress(count(), map(lengths.__contains__, words)):
            if start < done:
                continue
            # Most first words are followed by nothing that makes a phrase of them.
            goes_on = start + 1 < len(words) and (words[start].lower(), words[start + 1].lower()) in self._pairs
            if not goes_on:
                if (meaning := self._alone[words[start]]) is not None:
                    yield start, start + 1, meaning
                continue
            for length in lengths[words[start]]:
                if (meaning := self._meaning(tuple(words[start : start + length]))) is not None:
                    done = min(start + length, len(words))
                    yield start, done, meaning
                    break

    def _meaning(self, phrase: tuple[str, ...]) -> T | None:
        return self._meanings.get(tuple(map(str.lower, phrase))) or self._meanings.get(phrase)


def mentions(words: Sequence[str], vocabulary: Vocabulary) -> list[Mention]:
    """Every name in order. A city just before a state (Kansas City, Kansas) gives way to the state."""
    found: list[Mention] = []
    for start, end, (kind, name) in _phrases(vocabulary).find(words):
        if kind == "state" and found and found[-1].kind == "place" and found[-1].end == start:
            start = found.pop().start
        if kind != "nothing":
            found.append(Mention(start, end, kind, name))
    return found


def states_in(text: str, vocabulary: Vocabulary) -> list[str]:
    """The states that the text names, or implies by a city: by full name, in order, once each."""
    return _named(text, vocabulary, ("state", "place"))


def programmes_in(text: str, vocabulary: Vocabulary) -> list[str]:
    return _named(text, vocabulary, ("programme", "sign"))


def state_name(spelling: str, vocabulary: Vocabulary) -> str | None:
    """The full name for a name, an alias or a postal code, in any case."""
    key = "".join(words_of(spelling)).lower()
    return _spellings(vocabulary).get(re.sub(r"^(?:the)?(?:state|commonwealth)of|state$", "", key))


def _named(text: str, vocabulary: Vocabulary, kinds: tuple[Kind, ...]) -> list[str]:
    return list(dict.fromkeys(found.name for found in mentions(words_of(text), vocabulary) if found.kind in kinds))


@cache
def _spellings(vocabulary: Vocabulary) -> dict[str, str]:
    return {
        "".join(words_of(spelling)).lower(): state.name
        for state in vocabulary.names.states
        for spelling in (state.name, state.code, *state.aliases, *state.short)
        if spelling
    }


@cache
def _phrases(vocabulary: Vocabulary) -> Phrases[Meaning]:
    names = vocabulary.names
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
