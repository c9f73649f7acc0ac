"""A report's texts, with its reading marked on them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from tieout.contracts.evidence import Span
from tieout.contracts.register import Document, Reading, SourceText, words

_DISTINCT = 30
"""Characters. Shorter words may stand in two places by chance."""


class Stretch(NamedTuple):
    text: str
    place: int | None = None
    """Of the statement that it is."""
    is_main: bool = False
    """Of all the places where the statement's words stand, the one that links lead to."""


def marked_texts(document: Document, reading: Reading) -> list[tuple[SourceText, list[Stretch]]]:
    """Words that stand both in the full text and in a part cut out of it are one statement, and are marked in both."""
    spans: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for place, one in enumerate(reading.statements):
        spans[one.source].append((one.start, one.end, place))
    main = {place: one.source for place, one in enumerate(reading.statements)}
    for source, start, end, place in _copies(document, reading):
        if not any(start < other_end and other_start < end for other_start, other_end, _ in spans[source]):
            spans[source].append((start, end, place))
            if document.texts[source].table == "passages" != document.texts[main[place]].table:
                main[place] = source
    return [
        (text, list(_stretches(text.text, sorted(spans[source]), source, main)))
        for source, text in enumerate(document.texts)
    ]


def statement_at(document: Document, reading: Reading, span: Span) -> int | None:
    """The place of the statement that a quotation is from."""

    def nearness(place: int) -> tuple[bool, int]:
        one = reading.statements[place]
        text = document.texts[one.source]
        return text[:3] != (span.table, span.column, span.row_id), abs(one.start - span.start)

    said = enumerate(words(document, one) for one in reading.statements)
    holding = [place for place, text in said if span.quote in text or (len(text) > _DISTINCT and text in span.quote)]
    return min(holding, key=nearness, default=None)


def _copies(document: Document, reading: Reading) -> Iterator[tuple[int, int, int, int]]:
    """The text, start, end and statement of each. A passage is sought only in the parts, which come first."""
    whole = "\0".join(text.text for text in document.texts)
    starts = [0, *accumulate(len(text.text) + 1 for text in document.texts)]
    parts_end = starts[sum(text.table != "passages" for text in document.texts)]
    for place, one in enumerate(reading.statements):
        said, end = words(document, one), parts_end if document.texts[one.source].table == "passages" else len(whole)
        at = whole.find(said, 0, end) if len(said) > _DISTINCT else -1
        while at >= 0:
            if (source := bisect_right(starts, at) - 1) != one.source:
                yield source, at - starts[source], at - starts[source] + len(said), place
            at = whole.find(said, starts[source + 1], end)


def _stretches(text: str, spans: list[tuple[int, int, int]], source: int, main: dict[int, int]) -> Iterator[Stretch]:
    done = 0
    for start, end, place in spans:
        if start > done:
            yield Stretch(text[done:start])
        yield Stretch(text[max(start, done) : end], place, main[place] == source)
        done = max(done, end)
    if done < len(text):
        yield Stretch(text[done:])
