"""Each candidate's probability of being on the topic, and where the scope ends."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from tieout.contracts.question import Frame
from tieout.corpus.search.terms import Thesaurus, thesaurus
from tieout.corpus.search.topic import Topic
from tieout.domain.trees import Column, Trees, logistic
from tieout.domain.weights import Classifier
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope import signs
from tieout.roles.sql_agent.scope.candidates import Candidates, read, search
from tieout.roles.sql_agent.scope.features import match_features, neighbor_features, presence_features
from tieout.roles.sql_agent.scope.filters import FrameFilter

PRESENT = 0.6
"""Below this chance that any report is on the topic, none is taken."""
_LEAST = 0.1
"""A report less probable than this is not taken, though there is no better."""
_TITLED = 0.8
"""What a report with the whole subject in its title is worth. Where the ranker finds none so good, titles decide."""
_IN_PASSING = 3
"""In another domain, a report that has a part of the subject fewer times than this is doubted."""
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
    if not (cards := search(topic, frame, index, also)):
        return None
    found = read(cards, topic, frame, index)
    columns = match_features(found, topic, frame)
    first = domain.weights("scope_match", Trees).probabilities(columns)
    second = domain.weights("scope_neighbors", Trees).probabilities(neighbor_features(found, topic, columns, first))
    bars = list(map(FrameFilter(frame, desk).bars, cards))
    row = presence_features(found, topic, columns, second * [not bar for bar in bars], thesaurus(domain))
    presence = 0.0 if all(bars) else domain.weights("scope_presence", Classifier).probabilities(row)["present"]
    ranking = Ranking(found, second, bars, presence)
    if not domain.has_fitted("scope_match"):
        ranking = _in_another_domain(ranking, topic, thesaurus(domain))
    return _by_plain_signs(ranking, topic, frame)


def _by_plain_signs(ranking: Ranking, topic: Topic, frame: Frame) -> Ranking:
    found, chances, presence = ranking.found, ranking.probabilities, ranking.presence
    is_open = np.array([not bar for bar in ranking.bars])
    titled = signs.titled(found, topic, frame)
    if (titled & is_open).any():
        chances = np.where(signs.in_passing(found, topic), chances / 2, chances)
        if chances[is_open].max() < _TITLED:
            chances = chances + (1 - chances) * PRESENT * titled
    if ((titled | signs.taking_up(found, topic)) & is_open).any():
        presence = max(presence, PRESENT)
    if topic.lacking or signs.is_scattered(found, topic, is_open):
        presence = min(presence, _LEAST)
    return replace(ranking, probabilities=chances, presence=presence)


def _in_another_domain(ranking: Ranking, topic: Topic, known: Thesaurus) -> Ranking:
    """Where the ranker was fitted on other reports, titles and keywords count for more than it does."""
    subject = [place for place, term in enumerate(topic.words) if term.reports and known.tells(term.asked)]
    if not subject:
        return ranking
    counts, chances = ranking.found.counts, ranking.probabilities
    titled = np.sign((counts["title"] + counts["keywords"])[:, subject].min(axis=1))
    mentions = 3 * (counts["title"] + counts["keywords"] + counts["aim"]) + counts["body"]
    is_passing = (mentions + counts["text"] / 3)[:, subject].min(axis=1) < _IN_PASSING
    return replace(
        ranking,
        probabilities=np.maximum(np.where(is_passing, chances / 3, chances), _TITLED * titled),
        presence=max(ranking.presence, _TITLED * float(titled[[not bar for bar in ranking.bars]].any())),
    )


def cut(probabilities: Column) -> float:
    """The least probability to take: the one that gives the best expected F1."""
    falling = np.sort(probabilities)[::-1]
    if not len(falling):
        return np.inf
    expected = np.cumsum(falling) / (np.arange(1, len(falling) + 1) + falling.sum())
    return max(float(falling[expected.argmax()]), _LEAST)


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
