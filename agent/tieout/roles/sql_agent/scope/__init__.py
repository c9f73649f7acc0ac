"""Which reports are studied, with a reason for each, and for each near miss."""

import re
from dataclasses import replace

from tieout.contracts.errors import UsageError
from tieout.contracts.question import Filters, Frame, Question
from tieout.contracts.scope import Scope, ScopeEntry, Search
from tieout.corpus.lookups import resolve
from tieout.corpus.search.concepts import concepts_of
from tieout.corpus.search.index import Card, Sieve
from tieout.corpus.search.terms import thesaurus
from tieout.corpus.search.writer import SHORT_FIELDS
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope import screening, wording
from tieout.roles.sql_agent.scope.filters import Gate
from tieout.roles.sql_agent.scope.ranking import rank
from tieout.roles.sql_agent.scope.unmatched import unknown_name, unmatched
from tieout.text.stems import stems, tokens

_REPORT_NUMBER = re.compile(r"\b[A-Za-z]+\d*(?:-[A-Za-z\d]+)*-\d[A-Za-z\d]*\b|\bReport \d+(?= *(?:[].,?]|[a-z]|$))")
_NEAR_MISSES = 20
_NEAR = 0.45
"""The score below which a report is no near miss."""


def find_scope(question: Question, desk: Desk) -> Scope:
    """An empty `included` means no evidence, and `unmatched` then says for which part of the question."""
    gate = Gate(question.frame, desk)
    if named := _named_reports(question, desk):
        scope = Scope(rule="The reports that the question names.", included=named)
    elif not question.frame.topic.strip():
        scope = _by_filters(question, gate, desk)
    elif _is_whole_programme(question.frame, desk):
        whole = question.model_copy(update={"frame": question.frame.model_copy(update={"topic": ""})})
        scope = _by_filters(whole, gate, desk)
        said = f"The words “{question.frame.topic}” fit most reports on the programme, so they do not narrow the scope."
        scope = scope.model_copy(update={"limits": [said, *scope.limits]})
    else:
        scope = _by_topic(question, gate, desk)
    return _as_directed(scope, question.filters, desk)


def _named_reports(question: Question, desk: Desk) -> list[ScopeEntry]:
    names = _REPORT_NUMBER.findall(question.text)
    ids = set(resolve(desk.corpus, names).values()) if names else set()
    cards = desk.corpus.index.cards([], [], Sieve(within=ids), len(ids)) if ids else []
    return [_entry(card, "The question names it.") for card in cards]


def _is_whole_programme(frame: Frame, desk: Desk) -> bool:
    """Whether the topic only says what the programme is, as in "Head Start grants" or "Medicaid payments"."""
    known, index = thesaurus(desk.domain), desk.corpus.index
    if not frame.programmes or not set(stems(frame.topic)) <= known.generic:
        return False
    sieve = Sieve(programmes=frame.programmes)
    concepts = concepts_of(frame.topic, index, desk.domain)
    if any(len(one.wordings[0]) > 1 for one in concepts):  # plain words can make a term: "improper payments"
        return False
    if len(concepts) > 2:  # so many plain words are a turn of phrase: "how agencies handle the money"
        return True
    every = [one.wordings for one in concepts]
    return index.count(every, sieve, SHORT_FIELDS) > index.count([], sieve) / 2


def _by_topic(question: Question, gate: Gate, desk: Desk) -> Scope:
    frame, index = question.frame, desk.corpus.index
    concepts = concepts_of(frame.topic, index, desk.domain)
    if not concepts:
        return Scope(rule=wording.rule(frame), included=[], unmatched=f"“{frame.topic}” has no word to search for.")
    if not desk.model and (name := unknown_name(question, index, desk.domain)):
        searches = [Search(text=f"“{name}”, as a name", hits=0)]
        absent = f"No report in the corpus mentions “{name}”. If that is no name, ask again without its capitals."
        return Scope(rule=wording.rule(frame), included=[], searches=searches, unmatched=absent)
    ranking = rank(concepts, gate, index, desk.domain)
    verdicts: dict[int, screening.Decision] = {}
    if desk.model:
        verdicts = screening.screen_topic(desk.model, question, concepts, ranking, gate, desk)

    included: list[ScopeEntry] = []
    on_topic: list[ScopeEntry] = []
    others: list[ScopeEntry] = []
    for one in ranking.candidates:
        if verdict := verdicts.get(one.card.report_id):
            (included if verdict.keep else others).append(_entry(one.card, verdict.reason))
        elif one.fits and not one.barred:
            included.append(_entry(one.card, wording.why_in(one, concepts, frame)))
        elif one.fits or (one.score >= _NEAR and not one.barred):
            (on_topic if one.fits else others).append(_entry(one.card, wording.why_out(one, concepts)))
    others = others[: max(_NEAR_MISSES // 2, _NEAR_MISSES - len(on_topic))]
    missing = None
    if not included:
        missing = unmatched(frame, concepts, ranking.candidates, index)
        if any(one.fits and not one.barred for one in ranking.candidates):
            missing = f"The searches found reports, but on reading, none is {wording.described(frame)}."
    return Scope(
        rule=wording.rule(frame),
        included=included,
        near_misses=[*others, *on_topic][:_NEAR_MISSES],
        searches=ranking.searches,
        unmatched=missing,
        limits=ranking.limits,
    )


def _by_filters(question: Question, gate: Gate, desk: Desk) -> Scope:
    frame, index = question.frame, desk.corpus.index
    query = desk.query(gate.sql(), "List the reports that meet the question's filters")
    reason = f"It is one of the reports {words}." if (words := wording.described(frame)) else "Every report is studied."
    included: list[ScopeEntry] = []
    near_misses: list[ScopeEntry] = []
    limits = []
    for number, external_id, title in query.rows:
        report_id = int(str(number))
        why = gate.subject_left_out(report_id)
        entry = ScopeEntry(
            report_id=report_id,
            external_id=str(external_id or report_id),
            title=str(title or "Untitled"),
            reason=f"Meets the filters, but {why}." if why else reason,
        )
        (near_misses if why else included).append(entry)
    if query.truncated:
        limits.append(f"More reports meet the filters than max_rows allows: the newest {len(query.rows):,} were taken.")
    if frame.programmes or frame.states:
        limits.append(
            "Where a source does not give the programme or the audited state, it was read from the title and opening."
        )

    taken = {entry.report_id for entry in (*included, *near_misses)}
    mentioning = [card for card in _mentioning(frame, desk) if card.report_id not in taken]
    verdicts: dict[int, screening.Decision] = {}
    if desk.model:
        verdicts = screening.screen_filters(desk.model, question, included, mentioning, limits, desk)
    for card in mentioning:
        why = gate.bars(card) or f"it is not mainly about {wording.listed(frame.programmes or frame.states, 'or')}"
        near_misses.append(_entry(card, f"Has the words of the question, but {why}."))
    entries = [(entry, True) for entry in included] + [(entry, False) for entry in near_misses]
    included, near_misses = [], []
    for entry, keep in entries:
        if verdict := verdicts.get(entry.report_id):
            entry, keep = entry.model_copy(update={"reason": verdict.reason}), verdict.keep
        (included if keep else near_misses).append(entry)
    return Scope(
        rule=wording.rule(frame),
        included=included,
        near_misses=near_misses[:_NEAR_MISSES],
        searches=[
            Search(text=f"reports {words}" if words else "every report", hits=len(query.rows), query_id=query.id)
        ],
        unmatched=None if included else unmatched(frame, [], [], index),
        limits=limits,
    )


def _mentioning(frame: Frame, desk: Desk) -> list[Card]:
    """Reports of the right auditor, type and period that name the state and the programme without their tags."""
    every = [[tuple(tokens(name)) for name in names] for names in (frame.states, frame.programmes) if names]
    if not frame.states:
        return []  # a programme alone is named in passing by too many reports for any to be a near miss
    return desk.corpus.index.cards(every, [], replace(Sieve.of(frame), states=(), programmes=()), 300)


def _as_directed(scope: Scope, filters: Filters, desk: Desk) -> Scope:
    """With the reports that the auditor put in or took out."""
    if not (filters.include or filters.exclude):
        return scope
    ids = resolve(desk.corpus, [*filters.include, *filters.exclude])
    if gone := [name for name in filters.include if name not in ids]:
        raise UsageError(f"--include “{gone[0]}” is no report in the corpus, or a hidden one.")
    out = {ids[name] for name in filters.exclude if name in ids}
    new = {ids[name] for name in filters.include} - scope.report_ids - out
    added = [
        _entry(card, "Added by the auditor.") for card in desk.corpus.index.cards([], [], Sieve(within=new), len(new))
    ]
    dropped = [
        e.model_copy(update={"reason": "Left out by the auditor."}) for e in scope.included if e.report_id in out
    ]
    included = [entry for entry in scope.included if entry.report_id not in out] + added
    limits = scope.limits
    if scope.unmatched and added:
        limits = [*limits, f"{scope.unmatched} Only the reports that the auditor added are studied."]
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


def _entry(card: Card, reason: str) -> ScopeEntry:
    return ScopeEntry(report_id=card.report_id, external_id=card.external_id, title=card.title, reason=reason)
