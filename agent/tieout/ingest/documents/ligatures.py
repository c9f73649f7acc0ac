"""Words in which a font does not say what one glyph is. It is nearly always a ligature, such as "fi"."""

import re
from collections.abc import Collection
from itertools import product

from tieout.ingest.documents.lines import Page

UNKNOWN = "\ufffd"
SHOWN_AS = "[?]"
COMMON = ("fi", "ff", "fl", "ffi", "ffl")
ALL = (*COMMON, "ti", "tt", "ft", "tf", "tti", "st", "ct", "th", "fj", "'", "-")

_WORD = re.compile(rf"(?:[^\W\d_]|{UNKNOWN})+")


def words_in(text: str) -> set[str]:
    lowered = text.lower().replace("’", "'")
    return {*_WORD.findall(lowered), *re.findall(r"\b[a-z]+['-][a-z]+", lowered)}


def broken_words(page: Page) -> set[str]:
    return {word for line in page.lines if UNKNOWN in line.text for word in words_in(line.text) if UNKNOWN in word}


def restore(page: Page, known: Collection[str], ligatures: tuple[str, ...]) -> None:
    """A word is restored only where one choice of letters, and no other, makes a known word of it."""

    def restored(match: re.Match[str]) -> str:
        word = match[0]
        if not 0 < word.count(UNKNOWN) < min(3, len(word)):
            return word
        pattern = word.replace(UNKNOWN, "{}")
        spelled = {pattern.format(*letters) for letters in product(ligatures, repeat=word.count(UNKNOWN))}
        fitting = [spelling for spelling in spelled if spelling.lower() in known]
        return fitting[0] if len(fitting) == 1 else word

    for line in page.lines:
        for piece in (line, *line.parts) if UNKNOWN in line.text else ():
            piece.text = _WORD.sub(restored, piece.text)


def mark_unknown(page: Page) -> None:
    for line in page.lines:
        for piece in (line, *line.parts):
            piece.text = piece.text.replace(UNKNOWN, SHOWN_AS)
