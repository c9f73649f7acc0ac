"""The model engine's screener: it writes criteria, searches, rules on the doubtful reports, and may search again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from pydantic import BaseModel

from tieout.contracts.errors import QueryRefused
from tieout.contracts.question import Question
from tieout.contracts.scope import Search
from tieout.corpus.search.index import SearchFilter
from tieout.domain.names import programmes_in, states_in
from tieout.llm.model import Model
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope import wording
from tieout.roles.sql_agent.scope.excerpts import Cues, Item, items_of, line
from tieout.roles.sql_agent.scope.shortlist import Candidate, Shortlist, by_topic
from tieout.text.stems import stems, tokens

_DOUBTFUL = 120
"""Of the ranked reports, so many of the most doubtful are put before the model."""
_FOUND = 60
"""And so many more of those that a round of its own searches finds."""
_UNLIKELY = 0.02
_BATCH = 30
_SEARCHES = 8
_HITS = 40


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
    searches: list[str] = []


@dataclass(frozen=True)
class ModelScreener:
    model: Model

    def screen(self, question: Question, shortlist: Shortlist, desk: Desk) -> Shortlist:
        if shortlist.topic:
            return self._by_topic(question, shortlist, desk)
        return self._by_filters(question, shortlist, desk)

    def _by_topic(self, question: Question, shortlist: Shortlist, desk: Desk) -> Shortlist:
        plan = _plan(self.model, question, shortlist, desk)
        open_ = [one for one in shortlist.candidates if not one.entry.barred and (one.chosen or _doubt(one) > 0)]
        doubtful = sorted(open_, key=_doubt, reverse=True)[:_DOUBTFUL]
        searches = _fresh(plan.searches, [])
        hits = [*_searched(searches, shortlist, desk), *_queried(plan.sql, shortlist, desk)]
        found = _added(hits, doubtful, shortlist, desk)
        more = self._rule(question, plan, [*doubtful, *found], _cues(shortlist, searches), shortlist, desk)
        if again := _fresh(more, searches):
            found = _added(_searched(again, shortlist, desk), [*doubtful, *found], shortlist, desk)
            self._rule(question, plan, found, _cues(shortlist, again), shortlist, desk)
        criteria = f"screened against: {line(plan.include, 600)} Not: {line(plan.exclude, 600)}"
        shortlist.searches.append(Search(text=criteria, hits=sum(one.entry.screened for one in shortlist.candidates)))
        if sure := sum(one.chosen and not one.entry.screened for one in open_ if one not in doubtful):
            shortlist.limits.append(f"The {sure:,} reports that match most plainly were taken on the ranking alone.")
        return shortlist

    def _by_filters(self, question: Question, shortlist: Shortlist, desk: Desk) -> Shortlist:
        """With no topic, the doubtful reports are those whose title does not show the state and the programme."""
        frame, domain = shortlist.frame, desk.domain

        def is_plain(title: str) -> bool:
            in_state = not frame.states or any(s in title or s in states_in(title, domain) for s in frame.states)
            return in_state and (not frame.programmes or bool({*frame.programmes} & {*programmes_in(title, domain)}))

        open_ = [one for one in shortlist.candidates if not one.entry.barred]
        doubtful = [one for one in open_ if not (one.chosen and is_plain(one.entry.title))]
        if sum(one.chosen for one in doubtful) > _DOUBTFUL:
            shortlist.limits.append(
                "Too many reports meet the filters to screen: they were taken on the filters alone."
            )
        else:
            cues = [[tuple(tokens(name)) for name in names] for names in (frame.states, frame.programmes) if names]
            self._rule(question, ScopePlan(include="", exclude=""), doubtful[:_DOUBTFUL], cues, shortlist, desk)
        return shortlist

    def _rule(
        self, question: Question, plan: ScopePlan, some: list[Candidate], cues: Cues, shortlist: Shortlist, desk: Desk
    ) -> list[str]:
        """Puts the model's rulings on the candidates, and returns the searches that they suggested to it."""
        by_id = {one.entry.report_id: one for one in some}
        items = items_of(desk.corpus.index.cards_of(by_id), cues, desk)  # in order of id, which gives no hint
        if not items:
            return []
        batches = -(-len(items) // _BATCH)
        replies = self.model.ask_batches(
            "sql_agent/scope_screen",
            Screening,
            items,
            most=-(-len(items) // batches),
            check=_check,
            question=question.text,
            wanted=wording.described(shortlist.frame),
            include=plan.include,
            exclude=plan.exclude,
        )
        if unread := sum(len(batch) for batch, reply in replies if reply is None):
            shortlist.limits.append(
                f"The model gave no usable ruling on {unread:,} candidates: the ranking decided those."
            )
        given = [reply for _, reply in replies if reply]
        for ruling in (ruling for reply in given for ruling in reply.reports):
            one, reason = by_id[ruling.id], wording.sentence(line(ruling.reason, 240).rstrip("."))
            one.chosen, one.entry = ruling.keep, one.entry.model_copy(update={"reason": reason, "screened": True})
        return [search for reply in given for search in reply.searches]


def _doubt(one: Candidate) -> float:
    probability = one.entry.probability or 0.0
    return min(probability - _UNLIKELY, 1 - probability)


def _check(batch: Sequence[Item], reply: Screening) -> None:
    given, ruled = [item.id for item in batch], [ruling.id for ruling in reply.reports]
    if sorted(given) != sorted(ruled):
        raise ValueError(f"Give one ruling for each of these ids, and no other: {', '.join(map(str, given))}.")
    if silent := [ruling.id for ruling in reply.reports if not ruling.reason.strip()]:
        raise ValueError(f"The ruling on {silent[0]} has no reason.")


def _cues(shortlist: Shortlist, searches: Iterable[str]) -> Cues:
    return [*(term.wordings for term in shortlist.topic.subject), *([tuple(tokens(search))] for search in searches)]


def _plan(model: Model, question: Question, shortlist: Shortlist, desk: Desk) -> ScopePlan:
    refused: list[str] = []

    def check(plan: ScopePlan) -> None:
        """SQL is sent back once. The searches do not depend on it."""
        if not plan.include.strip():
            raise ValueError("include is empty: say what a report must be about.")
        if plan.sql and not refused:
            try:
                if desk.try_out(plan.sql).columns[0] not in ("id", "report_id"):
                    raise QueryRefused("Its first column must be reports.id or a report_id.")
            except QueryRefused as error:
                refused.append(plan.sql)
                raise ValueError(f"sql: {error}") from None

    open_ = [one for one in shortlist.candidates if not one.entry.barred]
    return model.ask(
        "sql_agent/scope_plan",
        ScopePlan,
        check=check,
        question=question.text,
        wanted=wording.described(question.frame),
        tried=[", ".join(phrase.text for phrase in term.phrases) for term in shortlist.topic.subject],
        best=_titles([one for one in open_ if one.chosen], 18),
        next_best=_titles([one for one in open_ if not one.chosen and _doubt(one) > 0], 8),
    )


def _titles(candidates: list[Candidate], most: int) -> list[str]:
    """Spread over the ranking, so that one series does not fill the list."""
    return [line(one.entry.title, 170) for one in candidates[:: max(1, -(-len(candidates) // most))]]


def _fresh(searches: Iterable[str], tried: Sequence[str]) -> list[str]:
    return [search for search in dict.fromkeys(searches) if search not in tried and stems(search)][:_SEARCHES]


def _within(shortlist: Shortlist) -> SearchFilter:
    """The filters hold whatever the model wrote."""
    return replace(SearchFilter.of(shortlist.frame), or_no_programme=True)


def _searched(searches: Sequence[str], shortlist: Shortlist, desk: Desk) -> list[list[int]]:
    """The hits of each search, best first."""
    index, search_filter, hits = desk.corpus.index, _within(shortlist), []
    for search in searches:
        words = [[(stem,)] for stem in stems(search)[:8]]
        hits.append([card.report_id for card in index.cards(words, [[tuple(tokens(search))]], search_filter, _HITS)])
        shortlist.searches.append(
            Search(text=f"all of the words: {line(search, 120)}", hits=index.count(words, search_filter))
        )
    return hits


def _queried(sql: str | None, shortlist: Shortlist, desk: Desk) -> list[list[int]]:
    if not sql:
        return []
    try:
        query = desk.record(desk.try_out(sql), "Find more candidates for the scope")
    except QueryRefused as error:
        shortlist.limits.append(f"A query that the model proposed for the scope was refused: {error}")
        return []
    is_ids = query.columns[0] in ("id", "report_id")
    ids = {row[0] for row in query.rows if is_ids and isinstance(row[0], int) and abs(row[0]) < 2**63}
    shortlist.searches.append(Search(text=line(sql, 2_000), hits=len(ids), query_id=query.id))
    within, words = replace(_within(shortlist), within=ids), [term.wordings for term in shortlist.topic.words]
    return [[card.report_id for some in (words, []) for card in desk.corpus.index.cards([], some, within, _HITS)]]


def _added(
    hits: Sequence[Sequence[int]], seen: Sequence[Candidate], shortlist: Shortlist, desk: Desk
) -> list[Candidate]:
    """The best hits of each search in turn, less those already seen or taken. New ones join the shortlist."""
    in_turn = dict.fromkeys(hit for row in zip_longest(*hits) for hit in row if hit is not None)
    listed = {one.entry.report_id: one for one in shortlist.candidates}
    if new := in_turn.keys() - listed.keys():
        for one in by_topic(shortlist.topic, shortlist.frame, desk, also=new).candidates:
            if one.entry.report_id in new:
                listed[one.entry.report_id] = replace(one, chosen=False)
        shortlist.candidates = list(listed.values())
    found = [
        listed[hit] for hit in in_turn if not (listed[hit].entry.barred or listed[hit].chosen or listed[hit] in seen)
    ]
    if unread := len(found[_FOUND:]):
        shortlist.limits.append(f"{unread:,} weaker hits of the model's searches were left out unread.")
    return found[:_FOUND]
