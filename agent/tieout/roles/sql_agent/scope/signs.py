"""Plain signs that a subject is in the corpus, or is not, which overrule the fitted models.

The models learn mostly from large corpora, and go by the best match however little of the question it has.
"""

import numpy as np
from numpy.typing import NDArray

from tieout.contracts.question import Frame
from tieout.corpus.search.topic import ASIDE, SHORT, Topic
from tieout.roles.sql_agent.scope.candidates import Candidates, Table

Flags = NDArray[np.bool_]

_NEEDED = 0.5
_DWELLS = 10
"""Mentions in a full text."""


def titled(found: Candidates, topic: Topic, frame: Frame) -> Flags:
    """The reports on the question's programme whose titles have every telling word."""
    telling, wanted = _telling(topic), set(frame.programmes)
    is_wanted = [bool(telling) and (not wanted or not wanted.isdisjoint(card.programmes)) for card in found.cards]
    return np.array(found.counts["title"][:, telling].all(axis=1) & np.array(is_wanted, dtype=bool), dtype=bool)


def in_passing(found: Candidates, topic: Topic) -> Flags:
    """The reports that have no telling word more than once, and none in their title, objective or keywords."""
    mentions = found.counts["body"] + found.counts["text"] + 3 * _heading(found)
    return np.array(mentions[:, _telling(topic)].max(axis=1, initial=0) == 1)


def taking_up(found: Candidates, topic: Topic) -> Flags:
    """For a subject of one term: the reports that have a finding on it, or whose text dwells on it."""
    if len(topic.words) > 1 or topic.words[0].is_plain:
        return np.zeros(len(found.cards), dtype=bool)
    return np.array((found.in_findings[:, 0] > 0) | (found.counts["text"][:, 0] >= _DWELLS))


def is_scattered(found: Candidates, topic: Topic, is_open: Flags) -> bool:
    """Whether a short topic's words are only found apart, as "water" and "quality" may be in a corpus on neither."""
    if not 1 < len(topic.words) <= SHORT or any(term.paraphrase for term in topic.words):
        return False
    alone = [group[0] for group in topic.choices if len(group) == 1]
    needed = [place for place in alone if topic.words[place].reports and topic.words[place].need >= _NEEDED]
    anywhere = _heading(found) + found.counts["body"] + found.counts["text"]
    if len(needed) > 1 and not anywhere[is_open][:, needed].all(axis=1).any():
        return True
    known = [place for place, term in enumerate(topic.words) if term.reports]
    in_passage = found.passages[is_open][:, :, known].all(axis=2).any()
    in_heading = _heading(found)[is_open][:, known].all(axis=1).any()
    return _is_strange_compound(topic) and not (in_passage or in_heading)


def _is_strange_compound(topic: Topic) -> bool:
    """It is one compound noun, no term of which is a known subject, and no two of which any report has in a row."""
    is_compound = all(term.link == " " for term in topic.words[1:])
    return is_compound and not any(term.is_subject or (term.parts and term.reports) for term in topic.terms)


def _telling(topic: Topic) -> list[int]:
    return [place for place, term in enumerate(topic.words) if not term.is_plain or term.need > ASIDE]


def _heading(found: Candidates) -> Table:
    return found.counts["title"] + found.counts["aim"] + found.counts["keywords"]
