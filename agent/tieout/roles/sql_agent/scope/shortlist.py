"""The reports that might be studied, each chosen or not and with its reason, before anyone has read them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from tieout.contracts.question import Frame
from tieout.contracts.scope import ScopeEntry, Search
from tieout.corpus.search.index import Card, SearchFilter
from tieout.corpus.search.terms import thesaurus
from tieout.corpus.search.topic import Term, Topic
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope import wording
from tieout.roles.sql_agent.scope.filters import FrameFilter
from tieout.text.stems import tokens

_MENTIONING = 300
_FEW_WORDS = 4
_NEED, _PLAIN_NEED = 0.3, 0.45
"""What a term must be needed to narrow the filters' reports, and what a plain word must."""


@dataclass(eq=False)
class Candidate:
    entry: ScopeEntry
    chosen: bool


@dataclass
class Shortlist:
    frame: Frame
    topic: Topic
    """Empty where the filters alone decide."""
    candidates: list[Candidate]
    """The likeliest first."""
    searches: list[Search] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)


def entry_of(card: Card, reason: str, *, probability: float | None = None, barred: bool = False) -> ScopeEntry:
    return ScopeEntry(
        report_id=card.report_id,
        external_id=card.external_id,
        title=card.title,
        reason=reason,
        probability=probability,
        barred=barred,
    )


def narrows(topic: Topic, frame: Frame, desk: Desk) -> bool:
    """Whether the topic asks for less than the filters do. "Head Start grants" and "Ohio, the big picture" do not."""
    known, index = thesaurus(desk.domain), desk.corpus.index
    within = SearchFilter(programmes=frame.programmes, states=frame.states)

    def names_something(term: Term) -> bool:
        is_name = term.parts and term.asked.istitle()
        if (
            known.is_ordinary(term.asked)
            and not is_name
            and (not term.is_subject or term.name in known.terms.incidental)
        ):
            usual = bool(frame.programmes) and index.count([term.wordings], within) > index.count([], within) / 3
            return not usual and term.need >= _PLAIN_NEED and index.count([term.wordings], within, ["title"]) > 0
        return term.need >= _NEED

    is_described = bool(frame.context) and len(topic.words) > _FEW_WORDS
    return is_described or not wording.terms(frame) or any(map(names_something, topic.terms))


def by_topic(
    topic: Topic, frame: Frame, desk: Desk, also: Collection[int] = (), ticks: Mapping[int, bool] | None = None
) -> Shortlist:
    """`also` are ranked whatever words they have. `ticks` are settled, and draw the reports like them along."""
    # These import numpy, which a command that ranks nothing should not wait for.
    from tieout.roles.sql_agent.scope import candidates, ranking, reasons

    index, ticks = desk.corpus.index, ticks or {}
    searches = [
        Search(text=_spelt_out(term), hits=index.count([term.sure_wordings], SearchFilter())) for term in topic.subject
    ]
    ranked = ranking.rank(topic, frame, desk, also) if topic else None
    if ranked is None:
        return Shortlist(frame, topic, [], searches)
    ranked = ranking.learning_from(ranked, ticks) if ticks else ranked
    least, listed = ranked.least, []
    for place in (-ranked.probabilities).argsort(kind="stable").tolist():
        card, probability, bar = ranked.found.cards[place], float(ranked.probabilities[place]), ranked.bars[place]
        probability *= 1 if bar or ranked.presence >= ranking.PRESENT else ranked.presence
        chosen = ticks.get(card.report_id, probability >= least and not bar)
        reason = reasons.reason(
            ranked.found, place, topic, frame, fits=chosen or probability >= min(least, 0.5), bar=bar
        )
        listed.append(
            Candidate(entry_of(card, reason, probability=max(round(probability, 3), 0.001), barred=bool(bar)), chosen)
        )
    searches.append(Search(text="the best matches for all of the words, and the reports like them", hits=len(listed)))
    limits = reasons.limits(ranked.found, topic, {one.entry.report_id for one in listed if one.chosen}, desk.domain)
    if (stated := candidates.stated(topic, frame, index)) > candidates.MOST:
        limits.append(f"{stated:,} reports name the subject, and only the best {candidates.MOST:,} were considered.")
    return Shortlist(frame, topic, listed, searches, limits)


def _spelt_out(term: Term) -> str:
    phrases = [f"“{one.text}”" for one in term.phrases if one.stems in term.wordings]
    return wording.listed(phrases[:8] + ([f"{len(phrases) - 8} more"] if phrases[9:] else phrases[8:]), "or")


def by_filters(frame: Frame, desk: Desk) -> Shortlist:
    filters, words = FrameFilter(frame, desk), wording.described(frame)
    query = desk.query(filters.sql(), "List the reports that meet the question's filters")
    usual = f"It is one of the reports {words}." if words else "Every report is studied."
    listed = []
    for number, external_id, title in query.rows:
        report_id = int(str(number))
        bar = filters.subject_left_out(report_id)
        entry = ScopeEntry(
            report_id=report_id,
            external_id=str(external_id or report_id),
            title=str(title or "Untitled"),
            reason=f"Meets the filters, but {bar}." if bar else usual,
            barred=bool(bar),
        )
        listed.append(Candidate(entry, chosen=not bar))
    taken = {one.entry.report_id for one in listed}
    for card in (card for card in _mentioning(frame, desk) if card.report_id not in taken):
        why = filters.bars(card) or f"it is not mainly about {wording.listed(frame.programmes or frame.states, 'or')}"
        listed.append(Candidate(entry_of(card, f"Has the words of the question, but {why}."), chosen=False))
    limits = []
    if query.truncated:
        limits.append(f"More reports meet the filters than max_rows allows: the newest {len(query.rows):,} were taken.")
    if frame.programmes or frame.states:
        limits.append("Where a source does not give the program or the state, it was read from the title and opening.")
    search = Search(text=f"reports {words}" if words else "every report", hits=len(query.rows), query_id=query.id)
    return Shortlist(frame, Topic(()), listed, [search], limits)


def _mentioning(frame: Frame, desk: Desk) -> list[Card]:
    """Reports of the right auditor, type and period that name the state and the programme without their tags."""
    if not frame.states:
        return []  # a programme alone is named in passing by too many reports for any to be a near miss
    every = [[tuple(tokens(name)) for name in names] for names in (frame.states, frame.programmes) if names]
    return desk.corpus.index.cards(every, [], replace(SearchFilter.of(frame), states=(), programmes=()), _MENTIONING)
