"""Each candidate's probability of being on the topic, and where the scope ends."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from tieout.contracts.question import Frame
from tieout.corpus.search.index import Index
from tieout.corpus.search.topic import Topic
from tieout.domain.folder import Domain
from tieout.domain.trees import Column, Trees, logistic
from tieout.roles.sql_agent.scope.candidates import Candidates, read, search
from tieout.roles.sql_agent.scope.features import match_features, neighbor_features

_LEAST = 0.3
"""With no candidate as probable as this, the corpus more likely has nothing on the topic."""
_TICK = 6.0
"""The log-odds by which a report that was wrongly judged moves its very likeness."""


@dataclass
class Ranking:
    found: Candidates
    probabilities: Column
    """That each is on the topic, whether or not it meets the filters."""


def rank(topic: Topic, frame: Frame, index: Index, domain: Domain, also: Collection[int] = ()) -> Ranking | None:
    """None if no report has any of the terms. `also` are ranked too, whatever words they have."""
    if not (cards := search(topic, frame, index, also)):
        return None
    found = read(cards, topic, frame, index)
    columns = match_features(found, topic, frame)
    first = domain.weights("scope_match", Trees).probabilities(columns)
    second = domain.weights("scope_neighbors", Trees).probabilities(neighbor_features(found, topic, columns, first))
    return Ranking(found, second)


def cut(probabilities: Column) -> float:
    """The least probability to take: the one that gives the best expected F1. Infinite where none is worth taking."""
    falling = np.sort(probabilities)[::-1]
    if not len(falling) or falling[0] < _LEAST:
        return np.inf
    expected = np.cumsum(falling) / (np.arange(1, len(falling) + 1) + falling.sum())
    return float(falling[expected.argmax()])


def learning_from(ranking: Ranking, ticks: Mapping[int, bool]) -> Ranking:
    """With each report moved toward the verdicts on those like it, by as much as the ranker was wrong about them."""
    before = np.clip(ranking.probabilities, 0.005, 0.995)
    ticked = [place for place, card in enumerate(ranking.found.cards) if card.report_id in ticks]
    verdicts = np.array([ticks[ranking.found.cards[place].report_id] for place in ticked], dtype=float)
    likeness = np.mean([cosines[:, ticked] for cosines in ranking.found.likeness.values()], axis=0)
    shift = likeness @ (verdicts - before[ticked]) / np.maximum(likeness.sum(axis=1), 1)
    after = logistic(np.log(before / (1 - before)) + _TICK * shift)
    after[ticked] = verdicts
    return Ranking(ranking.found, after)
