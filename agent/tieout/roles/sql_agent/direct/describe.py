"""Finding the one audit that a question describes. A fitted model says how well each candidate fits."""

import math
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from tieout.contracts.question import Frame, QuestionPart
from tieout.corpus.search.index import Card, Index, SearchFilter
from tieout.corpus.search.writer import days
from tieout.domain.answers import FACT
from tieout.domain.folder import Domain
from tieout.domain.names import state_name, states_in
from tieout.domain.weights import Ranker, softmax
from tieout.roles.sql_agent.direct.terms import Term, near_share, pair_share, prepared, share, terms_of, weight_of
from tieout.text.stems import stems, tokens

_CANDIDATES = 25
NONE_MEANT = {"none": 1.0}
"""The features of the choice that the corpus lacks the audit."""
_LACKING = 4
"""What a report that cannot be meant loses from its score."""
_RELATIVE = ("title", "gist", "wanted", "one sentence")
_ALIKE = ("title", "gist", "state titled", "year titled", "year published", "follow-up unasked", "follow-up asked")
_OPENING = 2_500
_KNOWN = 0.9
"""A report may not lack a known subject that weighs this much beside the description's heaviest word."""
_MOST_KNOWN = 0.45
"""Nor known subjects that are this share of its words."""
_MOST_ABSENT = 0.55
"""The share of the description's subject words that a report may lack."""
_LEAST_OPENED = 0.22
"""The share of all its words that must be in the title or opening, since a long report has most words somewhere."""


class Candidate(NamedTuple):
    card: Card
    fit: float
    """The probability that it is the one meant."""
    lacks: str | None
    """Something that the question names and the report is not about."""
    words: tuple[float, ...] = ()
    """How much of the description its title and its opening have. Two that have alike cannot be told apart."""
    is_dated: bool = False
    """It came out in a year that the question gives, or has that year in its title."""
    is_placed: bool = True
    """It is on a state that the question names, if that names any."""

    @property
    def titled(self) -> float:
        """The share of the description that its title has."""
        return self.words[0] if self.words else 0.0


def candidates(
    part: QuestionPart, frame: Frame, index: Index, domain: Domain, within: Collection[int] | None = None
) -> list[Candidate]:
    """The best first. Those that lack a state, a name or a year are there too, to be shown as the nearest."""
    model, rows = domain.weights("described_audit", Ranker), described(part, frame, index, domain, within)
    scores = [model.score(features) - _LACKING * bool(lacks) for _, features, lacks in rows]
    fits = softmax([*scores, model.score(NONE_MEANT)])[:-1]
    found = [
        Candidate(
            card,
            fit,
            lacks,
            tuple(round(features[name], 2) for name in _ALIKE),
            bool(features["year published"] or features["year titled"]),
            not features["state other"],
        )
        for (card, features, lacks), fit in zip(rows, fits, strict=True)
    ]
    return sorted(found, key=lambda one: (-one.fit, one.card.report_id))


def described(
    part: QuestionPart, frame: Frame, index: Index, domain: Domain, within: Collection[int] | None = None
) -> list[tuple[Card, dict[str, float], str | None]]:
    """Each candidate with its features, and what it lacks."""
    terms = terms_of(part.subject, index, domain, part.names)
    wanted = terms_of(part.wanted, index, domain, part.names)
    years = terms_of(" ".join(map(str, part.years)), index, domain)
    ranks = _searched([*terms, *years] if terms else terms, frame, index, within)
    if part.kind == "follow_up" and terms:
        later = terms_of("followup follow up", index, domain)
        ranks = _searched([*terms, *later], frame, index, within) | ranks
    cards = [card for card, _ in ranks.values()]
    among = SearchFilter(within=list(ranks))
    holders = {term.word: set(index.ids([term.wordings], among, ["body", "text"], len(ranks))) for term in terms}
    rows = []
    for card in cards:
        absent = [
            t
            for t in terms
            if card.report_id not in holders[t.word] and not t.within(prepared(f"{_head(card)} . {card.auditor}"))
        ]
        row = _words(card, terms, absent, index) | _labels(card, part, frame, domain)
        row |= {"wanted": share(wanted, card.gist), "one sentence": _in_one_sentence(wanted, card)}
        row["place"] = ranks[card.report_id][1] / _CANDIDATES
        rows.append((card, row, _lacks(row, part, frame, absent)))
    placed([row for _, row, lacks in rows if not lacks])
    return rows


def placed(rows: list[dict[str, float]]) -> list[dict[str, float]]:
    """Adds how each stands among the others."""
    places = sorted(row["place"] for row in rows)
    best = {name: max((row[name] for row in rows), default=0.0) for name in _RELATIVE}
    for row in rows:
        rank = 1 + bisect_left(places, row["place"])
        row |= {"rank": 1 / rank, "log rank": math.log(rank), "place": rank / _CANDIDATES}
        row |= {f"{name} behind": best[name] - row[name] for name in _RELATIVE}
    return rows


def _searched(
    terms: Sequence[Term], frame: Frame, index: Index, within: Collection[int] | None
) -> dict[int, tuple[Card, int]]:
    """With its place in the search. A report's state may be only in its words, or only among its labels."""
    some = [term.wordings for term in terms]
    some += [(one.wordings[0] + other.wordings[0],) for one, other in pairwise(terms) if one.is_name and other.is_name]
    loose = replace(SearchFilter.of(frame), states=(), programmes=(), within=within)
    named = [[tuple(tokens(state)) for state in frame.states]] if frame.states else []
    cards = index.cards([], some + named, loose, _CANDIDATES)
    ranks = {card.report_id: (card, place) for place, card in enumerate(cards)}
    more = index.cards([], some, replace(loose, states=frame.states), _CANDIDATES // 2) if frame.states else []
    if names := [term.wordings for term in terms if term.is_name]:
        more += index.cards(names, some, loose, _CANDIDATES // 2)
    return {card.report_id: (card, _CANDIDATES + place) for place, card in reversed(list(enumerate(more)))} | ranks


def _head(card: Card) -> str:
    """An auditee may be filed as "Revenue, Department of", and goes by the initials of the other order."""
    auditee = card.auditee or ""
    return f"{card.title} . {' '.join(reversed(auditee.split(', ', 1)))} . {' '.join(card.states)} {auditee}"


def _in_one_sentence(terms: Sequence[Term], card: Card) -> float:
    """The most of the question that a sentence of its opening has, with its title."""
    titled = [term.likeness(prepared(card.title)) for term in terms]
    pairs, sentences = list(zip(terms, titled, strict=True)), map(prepared, card.gist[:_OPENING].split(". "))
    held = (sum(term.weight * max(term.likeness(one), had) for term, had in pairs) for one in sentences)
    return max(held) / (weight_of(terms) or 1.0)


def _words(card: Card, terms: Sequence[Term], absent: Sequence[Term], index: Index) -> dict[str, float]:
    """Features of where the report has the description's words: in its title, in its opening, or nowhere."""
    head = _head(card)
    front = f"{head} . {card.aim} . {' . '.join(card.keywords)}"
    opening = f"{front} . {card.gist}"
    titled = [term for term in terms if term.within(prepared(head))]
    return {
        **_in_title(card, head, terms, titled, index),
        **_in_opening(card, front, opening, terms, titled),
        **_nowhere(opening, terms, absent),
        "no words": not terms,
    }


def _in_title(card: Card, head: str, terms: Sequence[Term], titled: Sequence[Term], index: Index) -> dict[str, float]:
    whole, names = weight_of(terms) or 1.0, [term for term in terms if term.is_name]
    exact = [term for term in titled if term.likeness(prepared(head)) == 1]
    rarities = {one: math.log((index.size + 2) / (index.frequency(one, "title") + 1)) for one in stems(card.title)}
    asked = {one for term in terms for wording in term.wordings for one in wording} | set(stems(" ".join(card.states)))
    return {
        "title": weight_of(titled) / whole,
        "title near": near_share(terms, head),
        "title exact": weight_of(exact) / whole,
        "title weight": min(weight_of(titled), 2.5),
        "title asked": sum(rarity for one, rarity in rarities.items() if one in asked) / (sum(rarities.values()) or 1),
        "title pairs": pair_share(terms, card.title),
        "rarest titled": _heaviest(exact),
        "name pairs": pair_share(names, head),
        "names untitled": sum(term not in titled for term in names) / len(names) if names else 0.0,
    }


def _in_opening(
    card: Card, front: str, opening: str, terms: Sequence[Term], titled: Sequence[Term]
) -> dict[str, float]:
    whole = weight_of(terms) or 1.0
    opened = [term for term in terms if term in titled or term.within(prepared(opening))]
    return {
        "head": weight_of(term for term in terms if term in titled or term.within(prepared(front))) / whole,
        "gist": weight_of(opened) / whole,
        "gist near": near_share(terms, opening),
        "gist weight": min(weight_of(opened), 4) / 2,
        "heaviest buried": _heaviest(term for term in terms if term not in opened) / (_heaviest(terms) or 1.0),
        "name pairs opened": pair_share([term for term in terms if term.is_name], opening),
        "pairs": pair_share(terms, f"{card.title} . {card.gist}"),
    }


def _nowhere(opening: str, terms: Sequence[Term], absent: Sequence[Term]) -> dict[str, float]:
    whole, heaviest = weight_of(terms) or 1.0, _heaviest(terms) or 1.0
    missed = sum(term.weight * (1 - term.likeness(prepared(opening))) for term in absent if term.is_subject)
    known = [term for term in absent if term.is_known]
    return {
        "anywhere": 1 - weight_of(absent) / whole,
        "subjects absent": missed / (weight_of(term for term in terms if term.is_subject) or 1.0),
        "heaviest absent": _heaviest(absent) / heaviest,
        "known absent": _heaviest(known) / heaviest,
        "known share absent": weight_of(known) / whole,
    }


def _heaviest(terms: Iterable[Term]) -> float:
    return max((term.weight for term in terms), default=0.0)


def _labels(card: Card, part: QuestionPart, frame: Frame, domain: Domain) -> dict[str, float]:
    programmes = set(frame.programmes)
    is_follow_up = bool(re.search(r"follow-? ?up", card.title, re.IGNORECASE))
    return {
        **_of_states(card, set(frame.states), domain),
        "program other": bool(programmes and card.programmes) and not programmes & set(card.programmes),
        **_of_years(card, part.years),
        "follow-up asked": is_follow_up and part.kind == "follow_up",
        "follow-up unasked": is_follow_up and part.kind != "follow_up",
    }


def _of_states(card: Card, states: set[str], domain: Domain) -> dict[str, float]:
    is_titled = _names_one(card.title, states, domain)
    is_placed = is_titled or bool(states & set(card.states))
    is_in_a_name = not card.states and any(f"of {state}" in card.title for state in states)
    is_mentioned = not is_placed and (is_in_a_name or _names_one(f"{card.auditor} . {card.gist}", states, domain))
    return {
        "state titled": is_titled,
        "state mentioned": is_mentioned,
        "state other": bool(states) and not (is_placed or is_mentioned),
        "state unasked": not states and bool(states_in(card.title, domain)),
    }


def _of_years(card: Card, years: Sequence[int]) -> dict[str, float]:
    published = (days(card.published) or [0])[0] // 10_000
    in_title = any(str(year) in card.title for year in years)
    is_near = any(str(year) in card.gist or 0 <= published - year <= 4 for year in years)
    return {
        "year published": published in years,
        "year titled": in_title,
        "year near": is_near and not (published in years or in_title),
        "year other": bool(years) and not (in_title or is_near),
    }


def _names_one(text: str, states: Collection[str], domain: Domain) -> bool:
    """West Virginia is not Virginia. A corpus may have states of its own, which only their spelling shows."""
    spelt = [state for state in states if state in text]
    return any(not state_name(state, domain) or state in states_in(text, domain) for state in spelt)


def _lacks(row: dict[str, float], part: QuestionPart, frame: Frame, absent: Sequence[Term]) -> str | None:
    if row["state other"]:
        return " or ".join(frame.states)
    names = [term for term in absent if term.is_name and (term.word[2:] or not part.names[1:])]
    if names and 2 * len(names) >= len(part.names):
        return f"“{' '.join(term.word for term in names)}”"
    if row["known absent"] > _KNOWN or row["known share absent"] > _MOST_KNOWN:
        return f"“{part.subject}”"
    if row["year other"]:
        return " or ".join(map(str, part.years))
    opened = row["anywhere" if part.kind == FACT else "gist near"]
    is_apart = row["subjects absent"] > _MOST_ABSENT or opened < _LEAST_OPENED
    return f"“{part.subject}”" if is_apart and not row["no words"] else None
