"""A study names a thing in full once, and gives its results under the letters that it puts after that name."""

import re
from collections.abc import Iterable

from tieout.text.words import words_of

_DEFINED = re.compile(r"[(\[]([a-z]?[A-Z][A-Za-z-]{0,5}[A-Z0-9]|[A-Z]{2,6}-[A-Za-z]+)s?[)\]]")


def abbreviations(texts: Iterable[str]) -> dict[str, str]:
    """Each with its name in full, which starts with the same letter and has about a word for each."""
    found: dict[str, str] = {}
    for text in texts:
        for short in _DEFINED.finditer(text):
            before = words_of(text[max(0, short.start() - 120) : short.start()])[-len(short[1]) - 2 :]
            starts = [at for at, word in enumerate(before) if word[0].lower() == short[1][0].lower()]
            if starts:
                first = min(starts, key=lambda at: abs(len(before) - at - len(short[1])))
                found.setdefault(short[1], " ".join(before[first:]))
    return found


def spelled_out(text: str, known: dict[str, str]) -> str:
    return re.sub(r"\b([\w-]+?)s?\b(?!-)", lambda word: known.get(word[1], word[0]), text) if known else text
