"""The model engine's part: it writes criteria, proposes searches and SQL, and screens the doubtful candidates."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from pydantic import BaseModel

from tieout.contracts.errors import QueryRefused
from tieout.contracts.question import Question
from tieout.contracts.scope import ScopeEntry, Search
from tieout.corpus.search.concepts import Concept
from tieout.corpus.search.index import Card, Sieve
from tieout.domain.names import programmes_in, states_in
from tieout.llm.model import Model
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope import wording
from tieout.roles.sql_agent.scope.candidates import STATED, Candidate, read_cards
from tieout.roles.sql_agent.scope.excerpts import Item, items_of, line
from tieout.roles.sql_agent.scope.filters import Gate
from tieout.roles.sql_agent.scope.ranking import Ranking
from tieout.text.stems import stems, tokens

_SCREENED = 120
"""Candidates that one scope puts before the model, as a rule."""
_MOST = 180
"""And at most, where so many of those that the ranking would take are in doubt."""
_LEFT_OUT = 50
"""Places that are kept for reports that the ranking would leave out."""
_BATCH = 30
_SEARCHES = 8
_HITS = 40
_DOUBTFUL = 0.4


class ScopePlan(BaseModel):
    include: str
    exclude: str
    searches: list[str] = []
    sql: str | None = None


class Ruling(BaseModel):
    id: int
    reason: str
    keep: bool


class Screening(BaseModel):
    reports: list[Ruling]


class Decision(NamedTuple):
    keep: bool
    reason: str


def screen_topic(
    model: Model, question: Question, concepts: Sequence[Concept], ranking: Ranking, gate: Gate, desk: Desk
) -> dict[int, Decision]:
    """Adds what the model's searches find to the ranking, with the searches and whatever went unscreened."""
    plan = _plan(model, question, concepts, ranking, desk)
    hits = _proposed(plan, ranking, gate, desk)
    known = {one.card.report_id for one in ranking.candidates}
    ranking.candidates += read_cards([c for c in hits if c.report_id not in known], concepts, desk.corpus.index)

    # Whether a report that names no programme belongs is for the model to say.
    open_ = [one for one in ranking.candidates if not gate.bars(one.card)]
    chosen = [one for one in open_ if one.fits and not one.barred]
    taken = {one.card.report_id for one in chosen}
    outside = _likeliest([one for one in open_ if one.card.report_id not in taken], hits, concepts)
    room = max(_LEFT_OUT, _SCREENED - len(chosen))
    outside, unread = outside[:room], outside[room:]
    # A high rank is no proof: a long series of look-alikes ranks highest of all.
    doubtful = [one for one in chosen if not _is_plain(one, question)]
    plain = [one for one in chosen if _is_plain(one, question)]
    inside = [*doubtful[::-1], *plain[::-1]][: max(_SCREENED - len(outside), min(len(doubtful), _MOST - len(outside)))]
    if sure := len(chosen) - len(inside):
        ranking.limits.append(
            f"The {sure:,} reports that match most plainly were taken on the search alone, unscreened."
        )
    if unread:
        ranking.limits.append(f"{len(unread):,} weaker matches were left out on the search alone, unscreened.")

    cues = [one.wordings for one in sorted(concepts, key=lambda one: one.reports) if one.needed]
    cues += [[tuple(tokens(search))] for search in plan.searches[:_SEARCHES]]
    items = items_of([one.card for one in (*inside, *outside)], cues, desk)
    ranking.searches.append(
        Search(text=f"screened against: {line(plan.include, 600)} Not: {line(plan.exclude, 600)}", hits=len(items))
    )
    return _screen(model, question, plan.include, plan.exclude, items, ranking.limits)


def _is_plain(one: Candidate, question: Question) -> bool:
    """Its title has every word of the topic, and it names the programme."""
    is_theirs = bool(one.card.programmes) or not question.frame.programmes
    return is_theirs and all(sign.place == "title" for sign in one.signs)


def _likeliest(left_out: list[Candidate], hits: list[Card], concepts: Sequence[Concept]) -> list[Candidate]:
    """Those that state the subject or have a finding on it, the model's hits and the next in rank, by turns."""
    by_id = {one.card.report_id: one for one in left_out}
    on_it = [one for one in left_out if one.match and (one.match >= STATED or one.has_finding_on(concepts))]
    proposed = [by_id[card.report_id] for card in hits if card.report_id in by_id]
    found_twice = [one for one in proposed if one.match]
    close = [one for one in left_out if one.score >= _DOUBTFUL]
    in_turn = (one for row in zip_longest(on_it, found_twice, proposed, close) for one in row if one)
    return list({one.card.report_id: one for one in in_turn}.values())


def screen_filters(
    model: Model,
    question: Question,
    included: Sequence[ScopeEntry],
    near: Sequence[Card],
    limits: list[str],
    desk: Desk,
) -> dict[int, Decision]:
    """With no topic, the doubtful reports are those whose title does not show the state and the programme."""
    frame, domain = question.frame, desk.domain

    def is_plain(title: str) -> bool:
        in_state = not frame.states or any(s in title or s in states_in(title, domain) for s in frame.states)
        return in_state and (not frame.programmes or bool(set(frame.programmes) & set(programmes_in(title, domain))))

    doubtful = [entry.report_id for entry in included if not is_plain(entry.title)]
    if len(doubtful) > _SCREENED:
        limits.append("Too many reports meet the filters to screen: they were taken on the filters alone.")
        return {}
    cards = [*desk.corpus.index.cards([], [], Sieve(within=doubtful), len(doubtful)), *near][:_SCREENED]
    cues = [[tuple(tokens(name)) for name in names] for names in (frame.states, frame.programmes) if names]
    return _screen(model, question, "", "", items_of(cards, cues, desk), limits)


def _plan(model: Model, question: Question, concepts: Sequence[Concept], ranking: Ranking, desk: Desk) -> ScopePlan:
    refused: list[str] = []

    def check(plan: ScopePlan) -> None:
        """SQL is sent back once. The searches do not depend on it."""
        if not plan.include.strip():
            raise ValueError("include is empty: say what a report must be about.")
        if plan.sql and not refused:
            try:
                if desk.peek(plan.sql).columns[0] not in ("id", "report_id"):
                    raise QueryRefused("Its first column must be reports.id or a report_id.")
            except QueryRefused as error:
                refused.append(plan.sql)
                raise ValueError(f"sql: {error}") from None

    open_ = [one for one in ranking.candidates if not one.barred]
    return model.ask(
        "sql_agent/scope_plan",
        ScopePlan,
        check=check,
        question=question.text,
        wanted=wording.described(question.frame),
        tried=[", ".join(one.phrases.values()) for one in concepts if one.needed],
        best=_titles([one for one in open_ if one.fits], 18),
        next_best=_titles([one for one in open_ if not one.fits and one.score >= _DOUBTFUL], 8),
    )


def _titles(candidates: list[Candidate], most: int) -> list[str]:
    """Spread over the ranking, so that one series does not fill the list."""
    return [line(one.card.title, 170) for one in candidates[:: max(1, -(-len(candidates) // most))]]


def _proposed(plan: ScopePlan, ranking: Ranking, gate: Gate, desk: Desk) -> list[Card]:
    """The hits of each search in turn, best first, within the filters whatever the model wrote."""
    index, sieve = desk.corpus.index, replace(Sieve.of(gate.frame), or_no_programme=True)
    programme = [[tuple(tokens(name)) for name in gate.frame.programmes]] if gate.frame.programmes else []
    lists = []
    for search in list(dict.fromkeys(plan.searches))[:_SEARCHES]:
        if words := [[(stem,)] for stem in stems(search)[:8]]:
            cards = index.cards(words, [[tuple(tokens(search))], *programme], sieve, _HITS)
            lists.append(cards)
            ranking.searches.append(
                Search(text=f"all of the words: {line(search, 120)}", hits=index.count(words, sieve))
            )
    if plan.sql:
        try:
            query = desk.query(plan.sql, "Find more candidates for the scope")
        except QueryRefused as error:
            ranking.limits.append(f"A query that the model proposed for the scope was refused: {error}")
        else:
            is_ids = query.columns[0] in ("id", "report_id")
            ids = {row[0] for row in query.rows if is_ids and isinstance(row[0], int) and abs(row[0]) < 2**63}
            topic = [[(stem,)] for stem in stems(gate.frame.topic)]
            within = replace(sieve, within=ids)
            lists.append(index.cards([], topic, within, _HITS) + index.cards([], [], within, _HITS))
            ranking.searches.append(Search(text=line(plan.sql, 2_000), hits=len(ids), query_id=query.id))
    passed = [[card for card in cards if not gate.bars(card)] for cards in lists]
    return list({card.report_id: card for row in zip_longest(*passed) for card in row if card}.values())


def _screen(
    model: Model, question: Question, include: str, exclude: str, items: list[Item], limits: list[str]
) -> dict[int, Decision]:
    def check(batch: Sequence[Item], reply: Screening) -> None:
        given, ruled = [item.id for item in batch], [ruling.id for ruling in reply.reports]
        if sorted(given) != sorted(ruled):
            raise ValueError(f"Give one ruling for each of these ids, and no other: {', '.join(map(str, given))}.")
        if silent := [ruling.id for ruling in reply.reports if not ruling.reason.strip()]:
            raise ValueError(f"The ruling on {silent[0]} has no reason.")

    if not items:
        return {}
    batches = -(-len(items) // _BATCH)
    replies = model.ask_batches(
        "sql_agent/scope_screen",
        Screening,
        sorted(items, key=lambda item: item.id),  # so that their order gives no hint
        most=-(-len(items) // batches),
        check=check,
        question=question.text,
        wanted=wording.described(question.frame),
        include=include,
        exclude=exclude,
    )
    if unread := sum(len(batch) for batch, reply in replies if reply is None):
        limits.append(f"The model gave no usable ruling on {unread:,} candidates: the search alone decided those.")
    return {
        ruling.id: Decision(ruling.keep, wording.sentence(line(ruling.reason, 240).rstrip(".")))
        for _, reply in replies
        if reply
        for ruling in reply.reports
    }
