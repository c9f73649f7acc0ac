"""The reports that may be on a topic, and where and how often each has its terms."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain

import numpy as np
from numpy.typing import NDArray

from tieout.contracts.question import Frame
from tieout.corpus.search.index import Card, Index, SearchFilter
from tieout.corpus.search.topic import Phrase, Term, Topic
from tieout.corpus.search.writer import HEADS
from tieout.text.stems import stem, stop_stems, tokens
from tieout.text.words import words_of

MOST = 1_500
"""Candidates that are read for one topic."""
_BEYOND = 160
"""Candidates that are read beyond those which have the subject in their title or objective."""
_ELSEWHERE = 50
"""And outside the filters, so that the best report of one state or year is not taken for a good one."""
_SEEDS = 6
_ALIKE = 40
"""And for sharing the words of the best titles."""
_PASSAGE = 20
"""Words. Terms within two such stretches are taken to be in one statement."""

PLACES = ("title", "aim", "keywords", "body", "text")
Table = NDArray[np.float64]
Places = NDArray[np.int64]


@dataclass
class Candidates:
    cards: list[Card]
    counts: dict[str, Table]
    """For each of PLACES: by report and term, how often it is there. In a long text this is an estimate."""
    in_findings: Table
    """By report and term: whether a finding has it, and not only the background."""
    headed: Table
    """By report and term: whether the head of a numbered finding in its full text has it."""
    own: Table
    """By report and term: whether it is there in the question's own words."""
    first: Table
    """By report and term: the words before it in the body."""
    passages: NDArray[np.bool_]
    """By report, stretch of the body, and term: whether it is there."""
    title_share: Table
    """By report and term: how much of the title it makes up, with rare words counting more."""
    programme: Table
    """By report: how often it names a programme of the question's."""
    said: list[dict[int, str]]
    """For each term, by the report's place in `cards`: its own words for it."""
    likeness: dict[str, NDArray[np.float32]]
    """Of every two reports' titles, and of their bodies: the cosine of their TF-IDF vectors."""


def search(topic: Topic, frame: Frame, index: Index, also: Collection[int] = ()) -> list[Card]:
    """No term is required: the candidates are the best by all of them together, and the reports like those."""
    search_filter = SearchFilter.of(frame)
    if frame.programmes:  # a full text may have findings on a programme that its opening does not name
        search_filter = (
            replace(search_filter, programmes=())
            if index.is_full_text
            else replace(search_filter, or_no_programme=True)
        )
    terms = [(term.wordings, term.need**2) for term in topic.terms if term.reports]
    terms += [([tuple(tokens(name))], 0.5) for name in frame.programmes if terms and index.is_full_text]
    found = index.best(terms, search_filter, min(MOST, stated(topic, frame, index) + _BEYOND))
    titles = [set(tokens(card.title)) - stop_stems() for card in index.cards_of(found[:_SEEDS])]
    shared = {one: count for one in set().union(*titles) if (count := sum(one in title for title in titles)) > 1}
    telling = sorted(shared, key=lambda one: (index.frequency(one, "title") / shared[one] ** 2, one))[:8]
    found += index.ids([[(one,) for one in telling]], search_filter, ["title"], _ALIKE) if telling else []
    if search_filter != SearchFilter():
        found += index.best(terms, SearchFilter(), _ELSEWHERE)
    return index.cards_of({*found, *also})


def stated(topic: Topic, frame: Frame, index: Index) -> int:
    """How many reports within the filters have the subject in their title, objective or keywords."""
    subject = [term for term in topic.subject if term.reports]
    return index.count([term.wordings for term in subject], SearchFilter.of(frame), PLACES[:3]) if subject else 0


def read(cards: list[Card], topic: Topic, frame: Frame, index: Index) -> Candidates:
    words = _Words(cards, index)
    shape = (len(cards), len(topic.terms))
    counts = {place: np.zeros(shape) for place in PLACES}
    own, title_share, in_findings, headed = (np.zeros(shape) for _ in range(4))
    first = np.full(shape, 1_000.0)
    passages = np.zeros((len(cards), int(words.offsets.max()) // _PASSAGE + 2, shape[1]), dtype=bool)
    said: list[dict[int, str]] = []
    for column, term in enumerate(topic.terms):
        found = [words.find(phrase) for phrase in term.phrases]
        own[words.reports[found[0]], column] = 1
        said.append(words.sayings(term.phrases, found))
        covered = np.unique(
            np.concatenate([at + n for at, one in zip(found, term.phrases, strict=True) for n in range(len(one.stems))])
        )
        title_share[:, column] = words.share_of_title(covered)
        starts = covered[np.diff(covered, prepend=-2) > 1]  # "drug rebates" is one mention, though "rebate" is a name
        for number, place in enumerate(PLACES[:-1]):
            counts[place][:, column] = np.bincount(
                words.reports[starts[words.places[starts] == number]], None, len(cards)
            )
        in_body = starts[words.places[starts] == PLACES.index("body")]
        in_findings[words.reports[in_body[words.is_finding[in_body]]], column] = 1
        if long := [card.report_id for card in cards if card.text_length]:
            heads = set(index.ids([term.sure_wordings], SearchFilter(within=long), [HEADS], len(long)))
            headed[:, column] = [card.report_id in heads for card in cards]
        np.minimum.at(first[:, column], words.reports[in_body], words.offsets[in_body])
        passages[words.reports[in_body], words.offsets[in_body] // _PASSAGE, column] = True
        for place in ("body", "text"):
            counts[place][:, column] = np.maximum(counts[place][:, column], _beyond_card(term, place, cards, index))
    passages[:, :-1] |= passages[:, 1:]
    programme = np.zeros(len(cards))
    for name in frame.programmes:
        term = Term(name, (Phrase(name, tuple(tokens(name))),))
        programme += np.bincount(words.reports[words.find(term.phrases[0])], None, len(cards))
        programme = np.maximum(programme, _beyond_card(term, "text", cards, index))
    likeness = {"title": words.likeness([3, 0, 0, 0]), "body": words.likeness([3, 0, 1, 1])}
    return Candidates(cards, counts, in_findings, headed, own, first, passages, title_share, programme, said, likeness)


def _beyond_card(term: Term, place: str, cards: Sequence[Card], index: Index) -> Table:
    """A card holds only the start of a long report. The rest is counted by the index."""
    if place == "text":
        lengths = {card.report_id: card.text_length for card in cards if card.text_length}
        mean = sum(lengths.values()) / max(len(lengths), 1) * max(index.texts, 1) / index.size
    else:
        lengths = {card.report_id: card.body_length for card in cards if card.body_length > len(card.gist)}
        mean = sum(card.body_length for card in cards) / len(cards)
    relative = {report_id: length / mean for report_id, length in lengths.items()}
    counts = np.zeros(len(cards))
    for wording in term.sure_wordings if lengths else ():
        found = index.occurrences(wording, place, relative)
        counts = np.maximum(counts, [found.get(card.report_id, 0.0) for card in cards])
    return counts


class _Words:
    """Every word on the cards in one array, so that a phrase is found in all of them at once."""

    def __init__(self, cards: Sequence[Card], index: Index) -> None:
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
            for span in card.findings:  # words are spread evenly enough over characters
                first, last = (end - length + min(length, length * at // len(card.gist)) for at in span)
                self.is_finding[first:last] = True
        # Two audits of one state are not on one subject for that.
        silent = {"", *stop_stems(), *tokens(" ".join({state for card in cards for state in card.states}))}
        self._rarity = np.array([0.0 if one in silent else _rarity(one, index) for one in self._stem_ids])
        self._title_weights = self._in_titles(np.arange(len(every)))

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

    def likeness(self, weights: Sequence[int]) -> NDArray[np.float32]:
        """`weights` says how many times a word counts in each place."""
        times = np.array(weights)[self.places] * (self._rarity[self._stems] > 0)
        kept, width = times > 0, len(self._rarity)
        cells, among = np.unique(self.reports[kept] * width + self._stems[kept], return_inverse=True)
        rows, columns = np.divmod(cells, width)
        values = (1 + np.log(np.bincount(among, times[kept]))) * self._rarity[columns]
        values /= np.sqrt(np.bincount(rows, values**2))[rows]
        shared = np.bincount(columns)[columns] > 1
        used, columns = np.unique(columns[shared], return_inverse=True)
        vectors = np.zeros((self._size, len(used)), dtype=np.float32)
        vectors[rows[shared], columns] = values[shared]
        cosines = vectors @ vectors.T
        np.fill_diagonal(cosines, 0)
        return cosines


def _rarity(one: str, index: Index) -> float:
    if one[0].isdigit():
        return 0.0
    return math.log((index.size + 1) / (1 + min(index.size, max(index.frequency(one), index.frequency(one, "title")))))
