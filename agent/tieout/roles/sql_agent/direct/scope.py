"""The scope of a narrow question: for each part, the audit that it describes or the reports on its topic."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Protocol

from tieout.contracts.question import Frame, Question, QuestionPart
from tieout.contracts.scope import Scope, ScopeEntry
from tieout.contracts.scope import Search as Tried
from tieout.corpus.lookups import resolve
from tieout.corpus.search.index import Card, SearchFilter
from tieout.corpus.search.topic import topic_of
from tieout.domain.answers import answer_kinds
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.direct.describe import Candidate, candidates
from tieout.roles.sql_agent.direct.terms import Term, share, terms_of
from tieout.roles.sql_agent.scope import as_directed, find_scope
from tieout.text.stems import tokens
from tieout.text.templates import listed

_FITS = 0.06
"""An audit less likely than this is no answer."""
_RIVAL = 0.08
"""Of the best fit: another that fits this well is read too, since its statements may show it to be the one meant."""
_IN_SERIES = 0.2
"""Of the best fit: another that fits this well is among those of which the latest or the first is asked for."""
_WHOLE = 0.9
"""A title with this much of a description has all that tells."""
_PICKS = {"latest", "first", "largest"}
_SURE = 0.7
_FEW = 4
_SEARCHED = 6
"""Reports in which passages are sought."""
_NEAR_MISSES = 5
_PLACED = 0.4
"""What the right state is worth in a near miss, beside the whole description in its title."""
NEXT_STEP = "Ask again without that condition, or add the report with `tieout ingest`."


Search = Callable[[str], list[Candidate]]


class AuditChooser(Protocol):
    def __call__(
        self, part: QuestionPart, frame: Frame, found: Sequence[Candidate], search: Search, *, is_fact: bool
    ) -> list[Candidate]:
        """Those that the part may be about, or that may state its fact, the likeliest first."""


def likeliest(
    part: QuestionPart, frame: Frame, found: Sequence[Candidate], search: Search, *, is_fact: bool
) -> list[Candidate]:
    fitting = [one for one in found if not one.lacks]
    is_series = bool(_PICKS & set(part.qualifiers))
    if is_fact and not is_series:
        return [one for one in fitting[:_SEARCHED] if one.fit >= fitting[0].fit * _RIVAL / 8]
    if not fitting or fitting[0].fit < _FITS:
        return []
    if fitting[0].is_dated:  # the question's year is its own, and only near the others'
        fitting = [one for one in fitting if one.is_dated]
    best, rival = fitting[0], _IN_SERIES if is_series else _RIVAL

    def is_alike(one: Candidate) -> bool:
        return best.titled > 0.5 and (one.words == best.words or (is_series and one.titled >= best.titled))

    return [one for one in fitting if one.fit >= best.fit * rival or is_alike(one)]


def scope_of_parts(question: Question, desk: Desk, choose: AuditChooser = likeliest) -> Scope:
    """A part that follows another has no reports of its own."""
    scopes: dict[str, Scope] = {}
    for number, part in enumerate(question.parts, 1):
        frame = question.frame_of(part)
        if part.follows and (number > 1 or question.about):
            named = _named(question.about, "The earlier answer names it.", desk) if number == 1 else None
            scopes |= {"1": named} if named else {}
        elif answer_kinds(desk.domain).kind(part.kind).reports != "topic":
            scopes[str(number)] = _described(part, frame, question, desk, choose)
        elif number == 1 or part.frame not in (None, question.frame.model_copy(update={"by": frame.by})):
            scopes[str(number)] = topic_scope(frame, question, desk)
            if answer_kinds(desk.domain).kind(part.kind).lookup in ("largest", "dated"):
                scopes[str(number)] = _without_doubts(scopes[str(number)], frame, desk)
        if part.among:
            scopes[f"{number}/whole"] = topic_scope(part.among, question, desk)
    scope = _joined(scopes)
    if wanted := [number for number, part in enumerate(question.parts, 1) if part.kind == "follow_up"]:
        scope = _with_later_reports(scope, wanted, desk)
    return as_directed(scope, question.filters, desk)


def inherited_scope(question: Question, desk: Desk) -> Scope:
    """The earlier question's reports that meet this one's filters."""
    within = question.within or {}
    search_filter = replace(SearchFilter.of(question.frame), programmes=(), within=list(within))
    cards = {card.report_id: card for card in desk.corpus.index.cards([], [], search_filter, len(within))}
    programmes, left_out = set(question.frame.programmes), set(question.frame.exclusions)
    kept = [
        _entry(card, "It was studied for the earlier question.", findings)
        for number, findings in within.items()
        if (card := cards.get(number))
        and not (programmes and card.programmes and not programmes & set(card.programmes))
        and not left_out & {*card.states, *card.programmes[:1]}
    ]
    missing = f"None of the {len(within):,} reports of the earlier question meets this one's terms."
    rule = "The reports of the earlier question that meet this one's terms."
    return as_directed(Scope(rule=rule, included=kept, unmatched=None if kept else missing), question.filters, desk)


def topic_scope(frame: Frame, question: Question, desk: Desk) -> Scope:
    """The ranker decides with either engine: a model's screening of a topic would cost more than the whole answer."""
    asked = question.model_copy(update={"frame": frame})
    if question.within is None:
        return find_scope(asked, desk)
    scope = inherited_scope(asked, desk)
    if question.narrowed and frame.topic:
        on_topic = find_scope(asked, desk)
        kept = [entry for entry in on_topic.included if entry.report_id in scope.report_ids]
        missing = None if kept else f"None of the earlier question's reports is about {frame.topic}."
        return on_topic.model_copy(update={"included": kept, "unmatched": missing})
    return scope


def _without_doubts(scope: Scope, frame: Frame, desk: Desk) -> Scope:
    """One stray report barely moves a count, and would be the whole answer to "which is the largest?"."""
    doubtful = [entry for entry in scope.included if (entry.probability or 1) < _SURE and not entry.findings]
    topic = topic_of(frame.topic, desk.corpus.index, desk.domain) if doubtful else None
    out = [entry for entry in doubtful if topic and topic.share(entry.title) < _SURE]
    if not out or 2 * len(out) > len(scope.included):
        return scope
    said = f"Not ranked, as only perhaps on the topic: {listed([entry.external_id for entry in out[:_NEAR_MISSES]])}"
    said += f", and {len(out) - _NEAR_MISSES} more." if out[_NEAR_MISSES:] else "."
    kept = [entry for entry in scope.included if entry not in out]
    changes = {"included": kept, "near_misses": [*out, *scope.near_misses], "limits": [*scope.limits, said]}
    return scope.model_copy(update=changes)


def _named(report_ids: Sequence[int], reason: str, desk: Desk) -> Scope:
    cards = {
        one.report_id: one for one in desk.corpus.index.cards([], [], SearchFilter(within=report_ids), len(report_ids))
    }
    entries = [_entry(cards[number], reason) for number in report_ids if number in cards]
    return Scope(rule="The reports that are named.", included=entries)


def _described(part: QuestionPart, frame: Frame, question: Question, desk: Desk, choose: AuditChooser) -> Scope:
    if numbered := _numbered(part, desk):
        return numbered
    index, is_fact = desk.corpus.index, answer_kinds(desk.domain).kind(part.kind).reports == "any"
    rule = "The reports whose words best match the question." if is_fact else "The report that the question describes."
    if not (part.subject or frame.states or frame.auditors or question.within or index.size == 1):
        unsaid = answer_kinds(desk.domain).phrase("undescribed")
        return Scope(rule=rule, included=[], unmatched=unsaid)

    def search(words: str) -> list[Candidate]:
        return candidates(part.model_copy(update={"subject": words, "names": []}), frame, index, desk.domain)

    chosen, found = [], []
    for within in dict.fromkeys([question.within and frozenset(question.within), None]):
        found = candidates(part, frame, index, desk.domain, within)
        chosen = choose(part, frame, found, search, is_fact=is_fact)
        if chosen or question.is_confined:
            break
    if not chosen and (added := resolve(desk.corpus, question.filters.include)):
        return _named(list(added.values()), "You asked for it to be included.", desk)
    if not is_fact and part.kind != "follow_up" and (tied := _tied(chosen, part, frame)):
        return _scope_of(tied, found, part, frame, desk, rule=rule, most=_SEARCHED)
    return _scope_of(chosen, found, part, frame, desk, rule=rule, most=_SEARCHED if is_fact else _FEW)


def _tied(chosen: Sequence[Candidate], part: QuestionPart, frame: Frame) -> list[Candidate]:
    """Those whose titles each have the whole description, if there are several. Each is as much meant as any."""
    tied = [one for one in chosen if one.words == chosen[0].words and one.titled >= _WHOLE]
    is_slight = not (frame.states or " " in part.subject or part.subject.isupper())
    if not tied[1:] or tied[0].fit == 1 or is_slight or _PICKS & set(part.qualifiers):  # a model's choice fits by 1
        return []
    return [one._replace(fit=min(sum(one.fit for one in tied), 0.99)) for one in tied]


def _scope_of(
    chosen: list[Candidate],
    found: list[Candidate],
    part: QuestionPart,
    frame: Frame,
    desk: Desk,
    *,
    rule: str,
    most: int,
) -> Scope:
    """The best of the `chosen` are included, and the rest of those `found` are the near misses."""
    ordered = _picked(chosen, part, desk)
    kept = ordered[:most]
    fits = {one.card.report_id: round(one.fit, 3) for one in kept}
    if ordered != chosen:  # the question picks it out from all that fit
        fits = dict.fromkeys(fits, round(min(sum(one.fit for one in chosen), 1), 3))
    alike = [one for one in ordered if one.fit > ordered[0].fit / 2]
    said = f"{len(alike)} reports fit the description about equally, and only the best {len(kept)} were read."
    others = [one for one in found if one.card.report_id not in fits]
    if not kept:  # the same subject in the same state is nearer than the same year
        others.sort(key=lambda one: -one.titled - _PLACED * one.is_placed)
    return Scope(
        rule=rule,
        included=[_entry(one.card, "It fits the question's description.", fit=one.fit) for one in kept],
        near_misses=[_entry(one.card, _why_not(one), fit=one.fit) for one in others[:_NEAR_MISSES]],
        searches=[Tried(text=" ".join([*frame.states, part.subject, *map(str, part.years)]), hits=len(found))],
        unmatched=None if kept else _unmatched(part, frame),
        limits=[said] if alike[len(kept) :] else [],
        fits={"1": fits},
    )


def _numbered(part: QuestionPart, desk: Desk) -> Scope | None:
    """A number may be the end of the corpus's own: 2023-25 for OR-SOS-2023-25. Other codes are only words."""
    ids = list(resolve(desk.corpus, part.numbers).values()) if part.numbers else []
    if part.numbers and not ids:
        rows = desk.corpus.query("SELECT id, external_id FROM reports", whole=True).rows
        ends = tuple(f"-{number.lower()}" for number in part.numbers)
        ids = [int(str(number)) for number, name in rows if str(name).lower().endswith(ends)]
    if ids:
        return _named(ids[:_FEW], "The question gives its number.", desk)
    if unknown := [number for number in part.numbers if number.count("-") > 1 or not part.subject]:
        missing = f"The corpus has no report numbered {listed(unknown, 'or')}. Describe it in words instead."
        return Scope(rule="The reports that are named.", included=[], unmatched=missing)
    return None


def _picked(chosen: list[Candidate], part: QuestionPart, desk: Desk) -> list[Candidate]:
    """Of several that fit, the one that the question picks out."""
    dated = sorted((one for one in chosen if one.card.published), key=lambda one: one.card.published or "")
    if dated and {"latest", "first"} & set(part.qualifiers):
        return dated[-1:] if "latest" in part.qualifiers else dated[:1]
    if chosen and "largest" in part.qualifiers:
        sql = "SELECT report_id FROM register_amounts WHERE headline ORDER BY value DESC, report_id LIMIT 1"
        rows = desk.register.query(sql, scope=[one.card.report_id for one in chosen], own=True).rows
        return [one for one in chosen if [one.card.report_id] in rows] or chosen
    return chosen


def _with_later_reports(scope: Scope, parts: Collection[int], desk: Desk) -> Scope:
    """What became of an audit is told by a later one, on the same auditee and subject."""
    index, known = desk.corpus.index, {entry.report_id: entry for entry in scope.included}
    audits = [one for number in parts for one in scope.chosen.get(str(number), scope.chosen.get("1", []))[:_FEW]]
    for audit in index.cards([], [], SearchFilter(within=audits), len(audits)):
        terms = terms_of(audit.title, index, desk.domain)
        search_filter = SearchFilter(states=audit.states, since=(audit.published or "")[:4] or None)
        some = [*(term.wordings for term in terms), [tuple(tokens("follow-up"))]]
        alike = index.cards([], some, search_filter, _SEARCHED)
        for card in alike:
            if card.report_id not in known and card.auditee == audit.auditee and _retells(card, audit, terms):
                known[card.report_id] = _entry(card, f"It may say what became of {audit.external_id}.")
    near_misses = [entry for entry in scope.near_misses if entry.report_id not in known]
    return scope.model_copy(update={"included": list(known.values()), "near_misses": near_misses})


def _retells(later: Card, audit: Card, terms: Sequence[Term]) -> bool:
    number = "-".join(audit.external_id.split("-")[-2:])
    return number in later.gist or (share(terms, later.title) > 0.6 and set(later.states) == set(audit.states))


def _joined(scopes: dict[str, Scope]) -> Scope:
    entries: dict[int, ScopeEntry] = {}
    for entry in (entry for scope in scopes.values() for entry in scope.included):
        entries.setdefault(entry.report_id, entry)
    first = next(iter(scopes.values()))
    missing = [scope.unmatched for scope in scopes.values() if scope.unmatched]
    return first.model_copy(
        update={
            "included": list(entries.values()),
            "near_misses": [entry for entry in first.near_misses if entry.report_id not in entries],
            "searches": [search for scope in scopes.values() for search in scope.searches],
            "unmatched": None if entries else _with_next_step(missing[0] if missing else "No report fits.", first),
            "limits": list(dict.fromkeys([*(one for scope in scopes.values() for one in scope.limits), *missing])),
            "chosen": {name: [entry.report_id for entry in scope.included] for name, scope in scopes.items()},
            "fits": {name: scope.fits["1"] for name, scope in scopes.items() if scope.fits},
        }
    )


def _with_next_step(missing: str, scope: Scope) -> str:
    if not scope.near_misses:
        return missing if missing.count(". ") else f"{missing} {NEXT_STEP}"
    nearest = scope.near_misses[0]
    return f"{missing} The nearest, which is no answer, is {nearest.external_id}, “{nearest.title}”. {NEXT_STEP}"


def _unmatched(part: QuestionPart, frame: Frame) -> str:
    about = f" on “{part.subject}”" if part.subject else ""
    where = f" in {listed(frame.states, 'or')}" if frame.states and frame.states[0] not in about else ""
    where += f" for {listed([str(year) for year in part.years], 'or')}" if part.years else ""
    by = f" by {listed(frame.auditors, 'or')}" if frame.auditors else ""
    return f"The corpus has no report{by}{about}{where}."


def _why_not(one: Candidate) -> str:
    return f"It is not about {one.lacks}." if one.lacks else "It fits the description less well."


def _entry(card: Card, reason: str, findings: Sequence[int] = (), fit: float | None = None) -> ScopeEntry:
    return ScopeEntry(
        report_id=card.report_id,
        external_id=card.external_id,
        title=card.title,
        reason=reason,
        findings=list(findings) or None,
        probability=fit and round(fit, 3),
    )
