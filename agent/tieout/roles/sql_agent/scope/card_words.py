"""Every word of the candidates' cards in one array, so that all of them are searched and compared at once."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from tieout.corpus.search.index import Card, Index
from tieout.corpus.search.topic import Phrase
from tieout.roles.sql_agent.scope.meanings import Meanings, Vectors, unit
from tieout.text.stems import stem, stop_stems, tokens
from tieout.text.words import words_of

PLACES = ("title", "aim", "keywords", "body", "text")
"""A card has all but the last."""
Table = NDArray[np.float64]
Places = NDArray[np.int64]


class CardWords:
    def __init__(self, cards: Sequence[Card], phrases: Sequence[Phrase], index: Index, known: Meanings) -> None:
        self._size = len(cards)
        parts = [
            [*words_of(text.lower()), ""]
            for card in cards
            for text in (f"{card.title} | {card.auditee or ''}", card.aim, " | ".join(card.keywords), card.gist)
        ]
        lengths = [len(part) for part in parts]
        self._every = every = list(chain.from_iterable(parts))
        self._spellings = {word: number for number, word in enumerate(dict.fromkeys(every))}
        self._stem_ids: dict[str, int] = {}
        stem_of = [self._stem_ids.setdefault(stem(word), len(self._stem_ids)) for word in self._spellings]
        self._words = np.fromiter(map(self._spellings.__getitem__, every), np.int64, len(every))
        self._stems = np.array(stem_of)[self._words]
        self.reports, self.places = np.divmod(np.repeat(np.arange(len(parts)), lengths), len(PLACES) - 1)
        self.offsets = np.arange(len(every)) - np.repeat([0, *accumulate(lengths[:-1])], lengths)
        self.is_finding = np.zeros(len(every), dtype=bool)
        for card, end, length in zip(cards, [*accumulate(lengths)][3::4], lengths[3::4], strict=True):
            spaces = card.gist.count(" ") + 1
            for span in card.findings:  # words are spread evenly enough over spaces
                first, last = (end - length + round((length - 1) * card.gist.count(" ", 0, at) / spaces) for at in span)
                self.is_finding[first : last + 1] = True
        # Two audits of one state are not on one subject for that.
        silent = {"", *stop_stems(), *tokens(" ".join({state for card in cards for state in card.states}))}
        self._rarity = np.array([0.0 if one in silent else _rarity(one, index) for one in self._stem_ids])
        self._title_weights = self._in_titles(np.arange(len(every)))
        self._vectors = known.of_stems(self._stem_ids) * (self._rarity > 0)[:, None]
        self._is_meant = np.ones(len(every), dtype=bool)
        for phrase in (one for one in phrases if one.forms and len(one.stems) == 1):
            self._is_meant[self._stems == self._stem_ids.get(phrase.stems[0], -1)] = False  # capital is not capitation
        for phrase in (one for one in phrases if len(one.stems) == 1):
            self._is_meant[self.find(phrase)] = True
        self._in_title, self._in_body = self._counts([0]), self._counts([2, 3])

    def find(self, phrase: Phrase) -> Places:
        """Where it starts."""
        wanted = [self._stem_ids.get(one, -1) for one in phrase.stems]
        starts = np.flatnonzero(self._stems[: len(self._stems) - len(wanted) + 1] == wanted[0])
        for step, number in enumerate(wanted[1:], 1):
            starts = starts[self._stems[starts + step] == number]
        if phrase.forms and len(starts):
            spelt = self._words[starts[:, None] + np.arange(len(wanted))]
            starts = starts[np.isin(spelt, [self._spellings.get(form, -1) for form in phrase.forms]).any(axis=1)]
        return starts

    def sayings(self, phrases: Sequence[Phrase], found: Sequence[Places]) -> dict[int, str]:
        """For each report, its words for the phrase that comes first in it, and of those the longest."""
        hits = [
            (at, -len(one.stems), one.text)
            for one, starts in zip(phrases, found, strict=True)
            for at in starts.tolist()
        ]
        first = {int(self.reports[hit[0]]): hit for hit in sorted(hits, reverse=True)}
        return {report: self._as_written(at, -length, text) for report, (at, length, text) in first.items()}

    def _as_written(self, start: int, length: int, phrase: str) -> str:
        """The phrase itself where the words are the same, since it has the capitals and hyphens."""
        words = self._every[start : start + length]
        return phrase if words == words_of(phrase.lower()) else " ".join(words)

    def share_of_title(self, places: Places) -> Table:
        return self._in_titles(places) / np.maximum(self._title_weights, 1e-9)

    def _in_titles(self, places: Places) -> Table:
        titled = places[self.places[places] == 0]
        return np.bincount(self.reports[titled], self._rarity[self._stems[titled]], self._size).astype(float)

    def _counts(self, places: Sequence[int]) -> Vectors:
        """By report and stem."""
        kept, width = np.isin(self.places, places) & self._is_meant, len(self._rarity)
        counts = np.bincount(self.reports[kept] * width + self._stems[kept], minlength=self._size * width)
        return counts.reshape(self._size, width).astype(np.float32)

    def meanings(self) -> dict[str, Vectors]:
        title, body = (unit(np.sqrt(counts) @ self._vectors) for counts in (self._in_title, self._in_body))
        return {"title": title, "body": body, "both": unit(title + body)}

    def shares(self, words: Mapping[str, float]) -> dict[str, Table]:
        """Of the weight of these stems, how much each report has. Those that none has are left out."""
        held = {self._stem_ids[one]: weight for one, weight in words.items() if one in self._stem_ids}
        weights = (np.linalg.norm(self._vectors[[*held]], axis=1) * [*held.values()]) ** 2
        title, body = self._in_title[:, [*held]], self._in_body[:, [*held]]
        tables = {"title": title, "both": title + body}
        return {place: (counts > 0) @ weights / (weights.sum() + 1e-9) for place, counts in tables.items()}

    def nearest(self, terms: Vectors) -> dict[str, Table]:
        """By report and term: the cosine of its nearest word."""
        cosines = (unit(self._vectors) @ terms.T)[self._stems] * self._is_meant[:, None]
        by_place = np.maximum.reduceat(cosines, np.flatnonzero(self.offsets == 0)).astype(float)
        return {"title": by_place[:: len(PLACES) - 1], "both": by_place.reshape(self._size, -1, len(terms)).max(axis=1)}

    def likeness(self) -> dict[str, Vectors]:
        """The cosines of every two reports' TF-IDF vectors."""
        return {"title": self._cosines(3 * self._in_title), "body": self._cosines(3 * self._in_title + self._in_body)}

    def _cosines(self, counts: Vectors) -> Vectors:
        vectors = np.log(counts, out=np.full_like(counts, -1), where=counts > 0) + 1
        shared = unit(vectors * self._rarity.astype(np.float32))[:, np.count_nonzero(counts, axis=0) > 1]
        return np.asarray(shared @ shared.T)


def _rarity(one: str, index: Index) -> float:
    if one[0].isdigit():
        return 0.0
    return math.log((index.size + 1) / (1 + min(index.size, max(index.frequency(one), index.frequency(one, "title")))))
