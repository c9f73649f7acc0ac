"""Cutting rows into quotations. Whoever chose the row, code copies the words."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tieout.roles.sql_agent.research.needs import Brief, element
from tieout.roles.sql_agent.research.texts import PLACES, Row
from tieout.text.sentences import split_sentences

_LONGEST_RECOMMENDATION = 700
_CUT_OFF = re.compile(r"(?:\.\.\.|…)$")
_ORDER = {kind: rank for rank, kind in enumerate(PLACES)}


class Sentence(NamedTuple):
    row: Row
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.row.text[self.start : self.end]

    @property
    def key(self) -> tuple[int, str]:
        """The same words in one report are one piece of evidence."""
        return self.row.report_id, " ".join(self.text.casefold().split()).strip(".;, ")


def sentences_of(row: Row) -> Iterator[Sentence]:
    text = row.text
    if row.kind == "title" or (row.kind == "recommendations" and len(text) <= _LONGEST_RECOMMENDATION):
        yield Sentence(row, len(text) - len(text.lstrip()), len(text.rstrip()))
        return
    for start, end in split_sentences(text):
        # A teaser that breaks off may have lost its hedge or its negation.
        if not (row.kind == "summary" and end == len(text.rstrip()) and _CUT_OFF.search(text, start, end)):
            yield Sentence(row, start, end)


def _second_hand(sentence: Sentence, brief: Brief, has_better: bool) -> bool:
    """Whether a sentence of a summary repeats the recommendations, or gives the auditee's view for the auditor's."""
    if has_better and element(sentence.text, brief.domain) == "recommendation":
        return True
    if brief.need.name in ("recommendations", "custom"):
        return False
    text = sentence.row.text
    paragraph = text.rfind("\n\n", 0, sentence.start)
    before = (text[start:end] for start, end in split_sentences(text) if paragraph < start <= sentence.start)
    return any(element(earlier, brief.domain) == "response" for earlier in before)


class Haul:
    """The sentences taken for a chapter."""

    def __init__(self) -> None:
        self._taken: dict[tuple[int, str], Sentence] = {}
        self.from_full_text: Counter[int] = Counter()
        self.capped: set[int] = set()
        """Reports whose full text had more to give."""

    def __len__(self) -> int:
        return len(self._taken)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self._taken.values())

    def __contains__(self, sentence: Sentence) -> bool:
        return sentence.key in self._taken

    def add(self, sentence: Sentence) -> None:
        key = sentence.key
        held = self._taken.get(key)
        if held is None or _ORDER[sentence.row.kind] < _ORDER[held.row.kind]:
            self._taken[key] = sentence
        if held is None and sentence.row.kind == "passages":
            self.from_full_text[sentence.row.report_id] += 1

    def take_all(self, rows: Iterable[Row]) -> None:
        for row in rows:
            for sentence in sentences_of(row):
                self.add(sentence)

    def sift(self, rows: Iterable[Row], brief: Brief, *, wanted_only: bool = False) -> None:
        # A summary repeats the recommendations in one long sentence, which is of use only for want of better.
        better = {s.row.report_id for s in self if s.row.kind == "recommendations"}
        for row in rows:
            for sentence in sentences_of(row):
                text = sentence.text
                fits = sentence in self or brief.is_wanted(text) or (not wanted_only and brief.meets_need(text))
                if fits and not (row.kind == "summary" and _second_hand(sentence, brief, row.report_id in better)):
                    self.add(sentence)

    def reports(self) -> set[int]:
        return {report_id for report_id, _ in self._taken}

    def in_order(self, report_ids: Sequence[int]) -> list[Sentence]:
        rank = {report_id: number for number, report_id in enumerate(report_ids)}
        return sorted(
            (sentence for sentence in self if sentence.row.report_id in rank),
            key=lambda s: (rank[s.row.report_id], _ORDER[s.row.kind], s.row.position, s.row.row_id, s.start),
        )
