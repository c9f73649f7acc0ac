"""The model engine's part: it writes criteria, proposes searches and SQL, and screens the doubtful candidates."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

from pydantic import BaseModel

from tieout.contracts.errors import QueryRefused
from tieout.contracts.names import programmes_in, states_in
from tieout.contracts.question import Question
from tieout.contracts.scope import ScopeEntry, Search
from tieout.corpus.search import Card, Sieve
from tieout.corpus.search_concepts import Concept
from tieout.corpus.search_terms import stems, tokens
from tieout.llm.model import Model
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope import wording
from tieout.roles.sql_agent.scope.candidates import Candidate, read_cards
from tieout.roles.sql_agent.scope.filters import Gate
from tieout.roles.sql_agent.scope.ranking import Ranking

_SCREENED = 100
"""Candidates that one scope may put before the model."""
_LEFT_OUT = 40
"""Of those, how many are kept for reports that the ranking would leave out."""
_BATCH = 25
_SEARCHES = 8
_HITS = 40
_DOUBTFUL = 0.4
_EXCERPT = 330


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


class _Item(NamedTuple):
    id: int
    title: str
    about: str
    excerpt: str


def screen_topic(
    model: Model, question: Question, concepts: Sequence[Concept], ranking: Ranking, gate: Gate, desk: Desk
) -> dict[int, Decision]:
    """Adds what the model's searches find to the ranking, with the searches and whatever went unscreened."""
    plan = _plan(model, question, ranking, desk)
    hits = _proposed(plan, ranking, gate, desk)
    known = {one.card.report_id for one in ranking.candidates}
    ranking.candidates += read_cards([c for c in hits if c.report_id not in known], concepts, desk.corpus.index)
    by_id = {one.card.report_id: one for one in ranking.candidates}

    # Whether a report that names no programme belongs is for the model to say.
    open_ = [one for one in ranking.candidates if not gate.bars(one.card)]
    chosen = [one for one in open_ if one.fits and not one.barred]
    taken = {one.card.report_id for one in chosen}
    close = [one for one in open_ if one.card.report_id not in taken and one.score >= _DOUBTFUL]
    proposed = [by_id[card.report_id] for card in hits if card.report_id not in taken]
    in_turn = (one for pair in zip_longest(close, proposed) for one in pair if one)
    outside = list({one.card.report_id: one for one in in_turn}.values())
    room = max(_LEFT_OUT, _SCREENED - len(chosen))
    outside, unread = outside[:room], outside[room:]
    sure = max(0, len(chosen) + len(outside) - _SCREENED)
    if sure:
        ranking.limits.append(f"The {sure:,} reports that rank highest were taken on the search alone, unscreened.")
    if unread:
        ranking.limits.append(f"{len(unread):,} weaker matches were left out on the search alone, unscreened.")

    cues = [wording for one in concepts if one.needed for wording in one.wordings]
    cues += [tuple(tokens(search)) for search in plan.searches]
    items = [_item(one.card, cues) for one in (*chosen[sure:], *outside)]
    ranking.searches.append(
        Search(text=f"screened against: {_line(plan.include, 600)} Not: {_line(plan.exclude, 600)}", hits=len(items))
    )
    return _screen(model, question, plan.include, plan.exclude, items, ranking.limits)


def screen_filters(
    model: Model,
    question: Question,
    included: Sequence[ScopeEntry],
    near: Sequence[Card],
    limits: list[str],
    desk: Desk,
) -> dict[int, Decision]:
    """With no topic, the doubtful reports are those whose title does not show the state and the programme."""
    frame, vocabulary = question.frame, desk.vocabulary

    def is_plain(title: str) -> bool:
        in_state = not frame.states or any(s in title or s in states_in(title, vocabulary) for s in frame.states)
        return in_state and (
            not frame.programmes or bool(set(frame.programmes) & set(programmes_in(title, vocabulary)))
        )

    doubtful = [entry.report_id for entry in included if not is_plain(entry.title)]
    if len(doubtful) > _SCREENED:
        limits.append("Too many reports meet the filters to screen: they were taken on the filters alone.")
        return {}
    cards = [*desk.corpus.index.cards([], [], Sieve(within=doubtful), len(doubtful)), *near][:_SCREENED]
    cues = [tuple(tokens(name)) for name in frame.states or frame.programmes]
    return _screen(model, question, "", "", [_item(card, cues) for card in cards], limits)


def _plan(model: Model, question: Question, ranking: Ranking, desk: Desk) -> ScopePlan:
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
        tried=[search.text for search in ranking.searches if search.text.startswith("“")],
        best=_titles([one for one in open_ if one.fits], 18),
        next_best=_titles([one for one in open_ if not one.fits and one.score >= _DOUBTFUL], 8),
    )


def _titles(candidates: list[Candidate], most: int) -> list[str]:
    """Spread over the ranking, so that one series does not fill the list."""
    return [_line(one.card.title, 170) for one in candidates[:: max(1, -(-len(candidates) // most))]]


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
                Search(text=f"all of the words: {_line(search, 120)}", hits=index.count(words, sieve))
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
            ranking.searches.append(Search(text=_line(plan.sql, 2_000), hits=len(ids), query_id=query.id))
    passed = [[card for card in cards if not gate.bars(card)] for cards in lists]
    return list({card.report_id: card for row in zip_longest(*passed) for card in row if card}.values())


def _screen(
    model: Model, question: Question, include: str, exclude: str, items: list[_Item], limits: list[str]
) -> dict[int, Decision]:
    def check(batch: Sequence[_Item], reply: Screening) -> None:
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
        ruling.id: Decision(ruling.keep, wording.sentence(_line(ruling.reason, 240).rstrip(".")))
        for _, reply in replies
        if reply
        for ruling in reply.reports
    }


def _item(card: Card, cues: Sequence[tuple[str, ...]]) -> _Item:
    """Its opening, and if that does not show why it was found, the first sentence that does."""
    padded = [f" {' '.join(cue)} " for cue in cues if cue]

    def shows(text: str) -> bool:
        stemmed = f" {' '.join(tokens(text))} "
        return any(cue in stemmed for cue in padded)

    opening = _line(card.aim or card.gist, _EXCERPT * 2 // 3)
    excerpt = _line(card.aim or card.gist, _EXCERPT)
    if not shows(f"{card.title} {excerpt}"):
        for sentence in re.split(r"(?<=[.?])\s+", card.gist):
            if shows(sentence):
                words = sentence.split()
                end = next((n for n in range(8, len(words), 8) if shows(" ".join(words[:n]))), len(words))
                excerpt = f"{opening} … {_line(' '.join(words[max(0, end - 24) :]), _EXCERPT * 2 // 3)}"
                break
    about = "; ".join(filter(None, [(card.published or "")[:4], ", ".join(card.programmes[:2] + card.states[:3])]))
    return _Item(card.report_id, _line(card.title, 240), about, excerpt)


def _line(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[:most].rpartition(' ')[0] or line[:most]}…"
