"""A text as words, and finding known phrases among them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, count
from typing import Generic, TypeVar

T = TypeVar("T")

_WORD = re.compile(r"[^\W_]+")
_ONLY_WORDS = bytes(byte if byte < 128 and chr(byte).isalnum() else 32 for byte in range(256))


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
        self._lengths: dict[str, tuple[int, ...]] = {}
        self._pairs: set[tuple[str, ...]] = set()
        for words, meaning in phrases:
            if not words:
                continue
            first = words[0]
            self._pairs.add(tuple(map(str.lower, words[:2])))
            capitals = all(word == word.upper() for word in words)
            self._meanings.setdefault(tuple(words if capitals else map(str.lower, words)), meaning)
            for form in (first,) if capitals else (first, first.lower(), first.title(), first.upper()):
                if len(words) not in (lengths := self._lengths.get(form, ())):
                    self._lengths[form] = tuple(sorted((*lengths, len(words)), reverse=True))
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
