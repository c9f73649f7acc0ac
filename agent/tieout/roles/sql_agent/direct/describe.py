"""Finding the one audit that a question describes. A fitted model says how well each candidate fits."""

import math
import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from tieout.contracts.question import Frame, QuestionPart
from tieout.corpus.search.index import Card, Index, Sieve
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
    among = Sieve(within=list(ranks))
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
    loose = replace(Sieve.of(frame), states=(), programmes=(), within=within)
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
    head, names = _head(card), [term for term in terms if term.is_name]
    front = f"{head} . {card.aim} . {' . '.join(card.keywords)}"
    titled = [term for term in terms if term.within(prepared(head))]
    opened = [term for term in terms if term in titled or term.within(prepared(f"{front} . {card.gist}"))]
    subjects = [term for term in terms if term.is_subject]
    whole, heaviest = weight_of(terms) or 1.0, max((term.weight for term in terms), default=1.0)
    rarities = {one: math.log((index.size + 2) / (index.frequency(one, "title") + 1)) for one in stems(card.title)}
    asked = {one for term in terms for wording in term.wordings for one in wording} | set(stems(" ".join(card.states)))
    opening, titles = prepared(f"{front} . {card.gist}"), prepared(head)
    missed = {term.word: term.weight * (1 - term.likeness(opening)) for term in absent}
    return {
        "title near": near_share(terms, head),
        "gist near": near_share(terms, f"{front} . {card.gist}"),
        "title exact": weight_of(term for term in titled if term.likeness(titles) == 1) / whole,
        "name pairs": pair_share(names, head),
        "name pairs opened": pair_share(names, f"{front} . {card.gist}"),
        "rarest titled": max((term.weight for term in titled if term.likeness(titles) == 1), default=0.0),
        "gist weight": min(weight_of(opened), 4) / 2,
        "title": weight_of(titled) / whole,
        "head": weight_of(term for term in terms if term in titled or term.within(prepared(front))) / whole,
        "gist": weight_of(opened) / whole,
        "anywhere": 1 - weight_of(absent) / whole,
        "subjects absent": sum(missed[t.word] for t in absent if t.is_subject) / (weight_of(subjects) or 1.0),
        "title weight": min(weight_of(titled), 2.5),
        "heaviest absent": max((term.weight for term in absent), default=0.0) / heaviest,
        "known absent": max((term.weight for term in absent if term.is_known), default=0.0) / heaviest,
        "known share absent": weight_of(term for term in absent if term.is_known) / whole,
        "heaviest buried": max((term.weight for term in terms if term not in opened), default=0.0) / heaviest,
        "names untitled": sum(term not in titled for term in names) / len(names) if names else 0.0,
        "title asked": sum(rarity for one, rarity in rarities.items() if one in asked) / (sum(rarities.values()) or 1),
        "title pairs": pair_share(terms, card.title),
        "pairs": pair_share(terms, f"{card.title} . {card.gist}"),
        "no words": not terms,
    }


def _labels(card: Card, part: QuestionPart, frame: Frame, domain: Domain) -> dict[str, float]:
    states, year = set(frame.states), (days(card.published) or [0])[0] // 10_000
    is_titled = _names_one(card.title, states, domain)
    is_placed = is_titled or bool(states & set(card.states))
    is_in_a_name = not card.states and any(f"of {state}" in card.title for state in states)
    is_mentioned = not is_placed and (is_in_a_name or _names_one(f"{card.auditor} . {card.gist}", states, domain))
    programmes = set(frame.programmes)
    is_follow_up = bool(re.search(r"follow-? ?up", card.title, re.IGNORECASE))
    in_title = any(str(one) in card.title for one in part.years)
    in_gist = any(str(one) in card.gist for one in part.years)
    is_near = any(0 <= year - one <= 4 for one in part.years)
    return {
        "state titled": is_titled,
        "state mentioned": is_mentioned,
        "state other": bool(states) and not (is_placed or is_mentioned),
        "state unasked": not states and bool(states_in(card.title, domain)),
        "program other": bool(programmes and card.programmes) and not programmes & set(card.programmes),
        "year published": year in part.years,
        "year titled": in_title,
        "year near": bool(part.years) and not (year in part.years or in_title) and (in_gist or is_near),
        "year other": bool(part.years) and not (in_title or in_gist or is_near),
        "follow-up asked": is_follow_up and part.kind == "follow_up",
        "follow-up unasked": is_follow_up and part.kind != "follow_up",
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
