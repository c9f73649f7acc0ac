"""The reports that may be on a topic, and where and how often each has its terms."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tieout.contracts.question import Frame
from tieout.corpus.search.index import Card, Index, SearchFilter
from tieout.corpus.search.topic import Phrase, Term, Topic
from tieout.corpus.search.writer import HEADS
from tieout.roles.sql_agent.scope.card_words import PLACES, CardWords, Table
from tieout.roles.sql_agent.scope.meanings import Meanings, Vectors, unit
from tieout.text.stems import stop_stems, tokens

MOST = 1_500
"""Candidates that are read for one topic."""
_BEYOND = 160
"""Candidates that are read beyond those which have the subject in their title or objective."""
_ELSEWHERE = 50
"""And outside the filters, so that the best report of one state or year is not taken for a good one."""
_SEEDS = 6
_ALIKE = 40
"""And for sharing the words of the best titles."""
_NEAR_WORDS, _BY_MEANING = 16, 60
"""And for having the words that are nearest to the question in meaning."""
_PASSAGE = 20
"""Words. Terms within two such stretches are taken to be in one statement."""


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
    likeness: dict[str, Vectors]
    """Of every two reports: the cosine of the TF-IDF vectors of their titles and bodies, and of their meanings."""
    meaning: dict[str, Table]
    """By report: how near its title, its body and both are to the topic, and to the whole question."""
    near: dict[str, Table]
    """By report and term: how near to the term its nearest word is, in the title and anywhere."""


def search(topic: Topic, frame: Frame, index: Index, known: Meanings, also: Collection[int] = ()) -> list[Card]:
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
    asked = known.of_topic(topic) + known.of_words(known.asked_words(frame.context))
    if near := [([(one,)], cosine) for one, cosine in known.nearest(asked, _NEAR_WORDS).items()]:
        found += index.best(near, search_filter, _BY_MEANING)
    if search_filter != SearchFilter():
        found += index.best(terms, SearchFilter(), _ELSEWHERE)
    return index.cards_of({*found, *also})


def stated(topic: Topic, frame: Frame, index: Index) -> int:
    """How many reports within the filters have the subject in their title, objective or keywords."""
    subject = [term for term in topic.subject if term.reports]
    return index.count([term.wordings for term in subject], SearchFilter.of(frame), PLACES[:3]) if subject else 0


def read(cards: list[Card], topic: Topic, frame: Frame, index: Index, known: Meanings) -> Candidates:
    words = CardWords(cards, [one for term in topic.terms for one in term.phrases], index, known)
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
    reports = words.meanings()
    likeness = words.likeness() | {"meaning": np.maximum(reports["both"] @ reports["both"].T, 0) ** 2}
    for cosines in likeness.values():
        np.fill_diagonal(cosines, 0)
    meaning = _nearness(words, reports, topic, frame, known)
    near = words.nearest(unit(np.array([known.of_term(term) for term in topic.terms])))
    return Candidates(
        cards, counts, in_findings, headed, own, first, passages, title_share, programme, said, likeness, meaning, near
    )


def _nearness(
    words: CardWords, reports: dict[str, Vectors], topic: Topic, frame: Frame, known: Meanings
) -> dict[str, Table]:
    asked = known.asked_words(" ".join([frame.context or frame.topic, *(term.name for term in topic.words)]))
    sought = {"topic": known.of_topic(topic), "question": known.of_words(asked)}
    cosines = {f"{what}_{place}": reports[place] @ one for what, one in sought.items() for place in reports}
    shares = {f"question_words_{place}": share for place, share in words.shares(asked).items()}
    return {name: values.astype(float) for name, values in cosines.items()} | shares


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
