"""Finding a claim's quotations, and where each stands in the source."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tieout.text.phrases import flat

_ELLIPSIS = re.compile(r" ?\[?(?:…|\. ?\. ?\.)\]? ?")
_MARKS = str.maketrans('“”"–—', "'''--")


class Quotation(NamedTuple):
    """`start` and `end` take in the quotation marks."""

    text: str
    start: int
    end: int


def quotations_in(text: str, sources: Callable[[], Sequence[str]]) -> list[Quotation]:
    """A source may hold quotation marks of its own, even unpaired, so the longest verbatim reading wins."""
    found, position = [], 0
    while opening := re.compile('[“"]').search(text, position):
        start = opening.start()
        closer = "”" if opening[0] == "“" else '"'
        ends = [mark.end() for mark in re.compile(closer).finditer(text, start + 1)]
        if not ends:
            if closer == '"':
                break
            ends = [len(text) + 1]
        end = ends[0]
        if len(ends) > 1:
            verbatim = (e for e in reversed(ends[:8]) if any(locate(text[start + 1 : e - 1], s) for s in sources()))
            paired = (e for e in ends if text.count("“", start, e) == text.count("”", start, e))
            end = next(verbatim, None) or next(paired, ends[0])
        found.append(Quotation(text[start + 1 : end - 1], start, min(end, len(text))))
        position = end
    return found


@lru_cache(maxsize=8192)
def comparable(text: str) -> str:
    """Line breaks and the shape of quotation marks and dashes are no part of the words."""
    return " ".join(flat(text).translate(_MARKS).split())


def locate(quotation: str, source: str) -> list[tuple[int, int]]:
    """Where the quotation's parts, between any ellipses, stand in `comparable(source)`. Empty: it is not there."""
    text, whole = comparable(source), comparable(quotation)
    for parts in ([whole], _ELLIPSIS.split(whole)):
        spans: list[tuple[int, int]] = []
        for part in filter(None, (part.strip().rstrip(".,;:") for part in parts)):
            start = _find(part, text, spans[-1][1] if spans else 0)
            if start < 0:
                break
            spans.append((start, start + len(part)))
        else:
            return spans
    return []


def _find(part: str, text: str, position: int) -> int:
    """As whole words and whole figures: "allowable" is not in "unallowable", nor "$5" in "$5,170"."""
    for spelling in (part, part[0].swapcase() + part[1:]):
        start = text.find(spelling, position)
        while start >= 0:
            end = start + len(part)
            opens = part[0].isalnum() and re.search(r"(?:\w|\d[.,]|\bnon-)$", text[max(0, start - 5) : start])
            closes = part[-1].isalnum() and re.match(r"\w|'t\b", text[end : end + 3])
            number = part[-1].isdigit() and re.match(r"[.,]\d| (?:m|b|tr)illion", text[end : end + 9])
            if not (opens or closes or number):
                return start
            start = text.find(spelling, start + 1)
    return -1
