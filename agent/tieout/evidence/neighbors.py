"""Evidence as a model is shown it: in its report's order, with its speaker, between the sentences around it."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.text.sentences import split_sentences

_LONGEST = 150
"""Characters of the sentence after. The one before has half as many."""


class Line(NamedTuple):
    text: str
    evidence: Evidence | None = None
    """None for a neighbor, which cannot be cited."""


class Passage(NamedTuple):
    source: Source
    lines: list[Line]


def neighbors(piece: Evidence) -> tuple[str, str]:
    """The sentence before it and the sentence after, as far as its context has them."""
    return _neighbors(piece.quote, piece.context)


@lru_cache(maxsize=8192)
def _neighbors(quote: str, context: str) -> tuple[str, str]:
    before, _, after = (text.lstrip(" \n,;.").rstrip() for text in context.partition(quote))
    last, first = split_sentences(before)[-1:], split_sentences(after)[:1]
    return "".join(before[start:end] for start, end in last), "".join(after[start:end] for start, end in first)


def passages(evidence: Iterable[Evidence], sources: Mapping[int, Source]) -> list[Passage]:
    """One for each report. No words are shown twice."""
    found = []
    ordered = sorted({piece.id: piece for piece in evidence}.values(), key=_place)
    for report_id, group in groupby(ordered, lambda piece: piece.report_id):
        pieces, lines = list(group), []
        shown = " ".join(" ".join(piece.quote for piece in pieces).split())
        for piece in pieces:
            around = ("", "") if piece.table == "recommendations" else neighbors(piece)
            before, after = (" ".join(text.split()) for text in around)
            for line in (Line(_end(before)), Line(piece.quote, piece), Line(_start(after))):
                words = line.text.strip("… ")
                if line.evidence or (len(words) > 20 and not _repeats(words, shown)):
                    lines.append(line)
                    shown += f" {words}"
        found.append(Passage(sources[report_id], lines))
    return found


def _repeats(words: str, shown: str) -> bool:
    """The other items of a list are its neighbors, and may be evidence too."""
    return any(words[start : start + 30] in shown for start in range(0, max(len(words) - 30, 1), 15))


def _place(piece: Evidence) -> tuple[int, int, str, int, int]:
    return piece.report_id, piece.statement_id or 0, piece.table, piece.row_id, piece.start


def _start(text: str) -> str:
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST].rpartition(' ')[0]} …"


def _end(text: str) -> str:
    return text if len(text) <= _LONGEST // 2 else f"… {text[-_LONGEST // 2 :].partition(' ')[2]}"
