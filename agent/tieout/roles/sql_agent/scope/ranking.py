"""Each candidate's probability of being on the topic, and where the scope ends."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from tieout.contracts.question import Frame
from tieout.corpus.search.terms import thesaurus
from tieout.corpus.search.topic import Topic
from tieout.domain.network import Network
from tieout.domain.trees import Column, Trees, logistic
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope.candidates import Candidates, read, search
from tieout.roles.sql_agent.scope.features import match_features, neighbor_features
from tieout.roles.sql_agent.scope.filters import FrameFilter
from tieout.roles.sql_agent.scope.meanings import meanings
from tieout.roles.sql_agent.scope.presence import headed_by, presence_features, settled

PRESENT = 0.7
"""Below this chance that any report is on the topic, none is taken."""
_WITH_ITS_WORDS = 0.35
"""The same, where the corpus has the topic's words. A subject that it lacks mostly brings a word that it lacks."""
_ENOUGH, _ENOUGH_AMONG_MANY = 0.45, 0.25
"""Of the greatest probability. F1 is highest at about half of itself, and a large topic's reports are underrated."""
_MANY = 10
_TICK = 6.0
"""The log-odds by which a report that was wrongly judged moves its very likeness."""


@dataclass
class Ranking:
    found: Candidates
    probabilities: Column
    """That each is on the topic if any is, whether or not it meets the filters."""
    bars: list[str | None]
    """The filter that each fails."""
    presence: float
    """The chance that any report within the filters is on the topic."""

    @property
    def least(self) -> float:
        """The least probability that is taken."""
        return cut(self.probabilities[[not bar for bar in self.bars]]) if self.presence >= PRESENT else np.inf


def rank(topic: Topic, frame: Frame, desk: Desk, also: Collection[int] = ()) -> Ranking | None:
    """None if no report has any of the terms. `also` are ranked too, whatever words they have."""
    index, domain = desk.corpus.index, desk.domain
    if not (cards := search(topic, frame, index, meanings(domain), also)):
        return None
    found = read(cards, topic, frame, index, meanings(domain))
    columns = match_features(found, topic, frame)
    first = domain.weights("scope_match", Network).probabilities(columns)
    columns = neighbor_features(found, topic, columns, first)
    # The network is right more often, and the trees are steadier on a corpus unlike any that they have seen.
    models = domain.weights("scope_neighbors", Network), domain.weights("scope_neighbor_trees", Trees)
    second = np.mean([model.probabilities(columns) for model in models], axis=0)
    bars = list(map(FrameFilter(frame, desk).bars, cards))
    if all(bars):
        return Ranking(found, second, bars, 0.0)
    is_open = np.array([not bar for bar in bars])
    row = presence_features(found, topic, columns, second, is_open, thesaurus(domain))
    presence = float(domain.weights("scope_presence", Trees).probabilities(row)[0])
    if presence >= _WITH_ITS_WORDS and row["together"][0]:
        presence = max(presence, PRESENT)
    second = np.maximum(second, _ENOUGH * headed_by(found, topic))
    return Ranking(found, second, bars, settled(presence, found, topic, is_open))


def cut(probabilities: Column) -> float:
    """The least probability to take. It is lower where even the best is doubtful, and where many are probable."""
    share = _ENOUGH_AMONG_MANY + (_ENOUGH - _ENOUGH_AMONG_MANY) / (1 + probabilities.sum() / _MANY)
    return float(share * probabilities.max()) if len(probabilities) else _ENOUGH


def learning_from(ranking: Ranking, ticks: Mapping[int, bool]) -> Ranking:
    """With each report moved toward the verdicts on those like it, by as much as the ranker was wrong about them."""
    before = np.clip(ranking.probabilities, 0.005, 0.995)
    ticked = [place for place, card in enumerate(ranking.found.cards) if card.report_id in ticks]
    verdicts = np.array([ticks[ranking.found.cards[place].report_id] for place in ticked], dtype=float)
    likeness = np.mean([cosines[:, ticked] for cosines in ranking.found.likeness.values()], axis=0)
    shift = likeness @ (verdicts - before[ticked]) / np.maximum(likeness.sum(axis=1), 1)
    after = logistic(np.log(before / (1 - before)) + _TICK * shift)
    after[ticked] = verdicts
    return replace(ranking, probabilities=after, presence=max([ranking.presence, *verdicts]))
