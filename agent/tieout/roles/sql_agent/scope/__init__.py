"""Which reports are studied, with a reason for each, and for each near miss."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol

from tieout.contracts.errors import UsageError
from tieout.contracts.question import Filters, Frame, Question
from tieout.contracts.scope import Scope, ScopeEntry
from tieout.corpus.lookups import resolve
from tieout.corpus.search.spelling import remarks_on, respelt
from tieout.corpus.search.topic import topic_of
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope import wording
from tieout.roles.sql_agent.scope.findings import narrowed
from tieout.roles.sql_agent.scope.shortlist import Shortlist, by_filters, by_topic, entry_of, narrows
from tieout.roles.sql_agent.scope.unmatched import unmatched

_REPORT_NUMBER = re.compile(r"\b[A-Za-z]+\d*(?:-[A-Za-z\d]+)*-\d[A-Za-z\d]*\b|\bReport \d+(?= *(?:[].,?]|[a-z]|$))")
_NEAR_MISSES = 20
_NEAR = 0.03
"""The probability below which a report is no near miss."""


class Screener(Protocol):
    def screen(self, question: Question, shortlist: Shortlist, desk: Desk) -> Shortlist:
        """With a ruling on each report that it reads, and with whatever more it finds."""


class BuiltinScreener:
    def screen(self, question: Question, shortlist: Shortlist, desk: Desk) -> Shortlist:
        """The ranking stands."""
        return shortlist


def find_scope(question: Question, desk: Desk, screener: Screener | None = None) -> Scope:
    """An empty `included` means no evidence, and `unmatched` then says for which part of the question."""
    if named := _named_reports(question, desk):
        scope = Scope(rule="The reports that the question names.", included=named)
    else:
        shortlist = _shortlist(question, desk)
        scope = _scope((screener or BuiltinScreener()).screen(question, shortlist, desk), desk)
    return as_directed(scope, question.filters, desk)


def reranked(question: Question, scope: Scope, ticks: Mapping[int, bool], desk: Desk) -> Scope:
    """The same reports in scope, with every probability and the near misses as they are once `ticks` are known."""
    topic = topic_of(question.frame.topic, desk.corpus.index, desk.domain)
    if scope.probably_missed is None or not (ticks and topic):
        return scope
    entries = {entry.report_id: entry for entry in (*scope.near_misses, *scope.included)}
    included = scope.report_ids
    ruled = {number: number in included for number, one in entries.items() if one.screened or one.probability is None}
    shortlist = by_topic(topic, question.frame, desk, also=entries.keys() | ticks.keys(), ticks=ruled | dict(ticks))
    for one in shortlist.candidates:
        number, fits = one.entry.report_id, one.chosen
        one.chosen = number in included
        if number in ruled or number in ticks:
            one.entry = entries[number]
        elif one.chosen and not fits:
            one.entry = one.entry.model_copy(update={"reason": "It is like the reports dropped by hand."})
    ranked = _scope(shortlist, desk)
    fresh = {entry.report_id: entry for entry in ranked.included}
    dropped = [entries[number] for number, is_in in ticks.items() if not is_in]
    return scope.model_copy(
        update={
            "included": [fresh.get(entry.report_id, entry) for entry in scope.included],
            "near_misses": [*dropped, *(entry for entry in ranked.near_misses if entry not in dropped)],
            "probably_missed": ranked.probably_missed,
        }
    )


def _named_reports(question: Question, desk: Desk) -> list[ScopeEntry]:
    names = _REPORT_NUMBER.findall(question.text)
    ids = set(resolve(desk.corpus, names).values()) if names else set()
    return [entry_of(card, "The question names it.") for card in desk.corpus.index.cards_of(ids)]


def _shortlist(question: Question, desk: Desk) -> Shortlist:
    frame, index = question.frame, desk.corpus.index
    topic = topic_of(frame.topic, index, desk.domain)
    shortlist = by_topic(topic, frame, desk) if frame.topic.strip() and narrows(topic, frame, desk) else None
    if shortlist is None or _is_small_talk(shortlist):
        shortlist = _without_topic(frame.model_copy(update={"topic": ""}), desk)
        if frame.topic.strip():
            shortlist.limits.insert(0, f"The words “{frame.topic}” name no subject, so they do not narrow the scope.")
    read = wording.described(shortlist.frame).lower()
    corrections = {
        word: meant for word, meant in respelt(question.text, index, desk.domain)[1].items() if meant.lower() in read
    }
    shortlist.limits[:0] = remarks_on(corrections | topic.corrections)
    return shortlist


def _is_small_talk(shortlist: Shortlist) -> bool:
    """Beside a filter, plain words that no report is about are only a way of asking: "Ohio, a quick rundown"."""
    is_plain = all(term.is_plain for term in shortlist.topic.words)
    return is_plain and bool(wording.terms(shortlist.frame)) and not any(one.chosen for one in shortlist.candidates)


def _without_topic(frame: Frame, desk: Desk) -> Shortlist:
    """A programme's tag comes from a report's opening, and full texts may have findings on it further in."""
    tagged, index = by_filters(frame, desk), desk.corpus.index
    if not (frame.programmes and index.is_full_text):
        return tagged
    known = {one.entry.report_id: one for one in tagged.candidates if one.chosen or one.entry.barred}
    ranked = by_topic(topic_of(" or ".join(frame.programmes), index, desk.domain), frame, desk)
    candidates = [*known.values(), *(one for one in ranked.candidates if one.entry.report_id not in known)]
    return replace(ranked, candidates=candidates, searches=tagged.searches + ranked.searches, limits=tagged.limits)


def _scope(shortlist: Shortlist, desk: Desk) -> Scope:
    candidates = narrowed(shortlist, desk)
    included = [one.entry for one in candidates if one.chosen]
    left_out = [one for one in candidates if not one.chosen]
    near = [one for one in left_out if one.entry.screened or (one.entry.probability or 1) >= _NEAR]
    barred = [one.entry for one in near if one.entry.barred]
    others = [one.entry for one in near if not one.entry.barred][: max(_NEAR_MISSES // 2, _NEAR_MISSES - len(barred))]
    missed = sum(one.entry.probability or 0 for one in left_out if not (one.entry.barred or one.entry.screened))
    return Scope(
        rule=wording.rule(shortlist.frame),
        included=included,
        near_misses=[*others, *barred][:_NEAR_MISSES],
        searches=shortlist.searches,
        unmatched=None if included else unmatched(shortlist, desk),
        limits=shortlist.limits,
        probably_missed=round(missed, 1) if shortlist.topic else None,
    )


def as_directed(scope: Scope, filters: Filters, desk: Desk) -> Scope:
    """With the reports that the auditor put in or took out."""
    if not (filters.include or filters.exclude):
        return scope
    ids = resolve(desk.corpus, [*filters.include, *filters.exclude])
    if gone := [name for name in filters.include if name not in ids]:
        raise UsageError(f"--include “{gone[0]}” is no report in the corpus, or a hidden one.")
    out = {ids[name] for name in filters.exclude if name in ids}
    new = {ids[name] for name in filters.include} - scope.report_ids - out
    added = [entry_of(card, "Added by hand.") for card in desk.corpus.index.cards_of(new)]
    dropped = [
        e.model_copy(update={"reason": "Left out by hand.", "probability": None})
        for e in scope.included
        if e.report_id in out
    ]
    included = [entry for entry in scope.included if entry.report_id not in out] + added
    limits = scope.limits
    if scope.unmatched and added:
        limits = [*limits, f"{scope.unmatched} Only the reports added by hand are studied."]
    return scope.model_copy(
        update={
            "included": included,
            "near_misses": dropped + [entry for entry in scope.near_misses if entry.report_id not in new],
            "unmatched": None
            if included
            else scope.unmatched or "Every report that matched was left out by --exclude.",
            "limits": limits,
        }
    )
