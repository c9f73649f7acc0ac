"""Choosing among possible themes, and the quotation through which each report counts."""

from collections.abc import Mapping, Set
from functools import partial
from typing import Literal, NamedTuple

from tieout.contracts.analysis import Excerpt
from tieout.corpus.search.index import stems
from tieout.domain.folder import Domain
from tieout.register.deficiencies import general_stems
from tieout.roles.analyst.audits import Audit, Statement
from tieout.roles.analyst.candidates import Candidate, Mention
from tieout.roles.analyst.excerpts import awkwardness, excerpt, is_prose

_LEADING = 4
"""How many excerpts of a theme a reader is likely to be shown."""
_MOST = 18
_COSTLIEST = 6
_MODEST, _CLOSE = 55, 7
"""Words."""
_ENOUGH = 8
"""With fewer specific themes than this, a report has room for those that one audit alone found."""


class Drafted(NamedTuple):
    """A theme that is not yet counted."""

    id: str
    candidate: Candidate
    nature: Literal["condition", "cause"]
    excerpts: list[Excerpt]
    causes: list[Excerpt]


def choose(
    known: list[Candidate], recurring: list[Candidate], losses: Mapping[int, float], wide: Set[int]
) -> list[Candidate]:
    """`losses` has each adverse report's main amount, or nothing. `wide` are the reports on no single auditee."""
    most = min(9 + len(losses) // 25, _MOST)
    distinct = _distinct(known, recurring)
    chosen = [candidate for candidate in distinct if len(candidate.mentions) > 1 and not _last_resort(candidate)][:most]
    covered = {report for candidate in chosen for report in candidate.mentions}
    rest = [candidate for candidate in distinct if not any(candidate is other for other in chosen)]
    priced = sorted((report for report in losses if losses[report]), key=lambda report: -losses[report])
    largest = set(priced[: min(max(len(priced) // 3, 3), 10)])

    def matters(candidate: Candidate) -> bool:
        """One report alone matters if its amount is large, if it surveys many auditees, or if it is one of few."""
        new = candidate.mentions.keys() - covered
        if len(new) > 1 or not _is_firm(candidate):
            return len(new) > 1
        if not candidate.deficiency and not any(mention.statement.amounts for mention in _all(candidate)):
            return False  # one report's own words make a poor heading, and are quoted under other findings
        telling = bool(candidate.deficiency) and not candidate.broad
        return bool(
            (new & largest and (telling or not candidate.deficiency))
            or (telling and len(chosen) < most and candidate.mentions.keys() & wide)
            or (telling and not candidate.explains and _is_plain(candidate) and _testable(chosen) < _ENOUGH)
            or ((telling or new) and len(chosen) < (8 if len(losses) <= 12 else 5))
        )

    def gain(candidate: Candidate) -> tuple[int, float, bool, bool]:
        new = candidate.mentions.keys() - covered
        at_stake = sum(losses[report] for report in new & largest)
        return len(new), at_stake, not candidate.broad, bool(candidate.deficiency)

    # A reader looks for the largest sums, however many other themes there are.
    for report in priced[:_COSTLIEST]:
        own = [one for one in distinct if report in one.mentions and one.deficiency and not one.broad and _is_firm(one)]
        main = min(own, key=partial(_prominence, report), default=None)
        if any(main is candidate for candidate in rest) and main:
            chosen.append(main)
            rest = [candidate for candidate in rest if candidate is not main]
            covered |= main.mentions.keys()
    # Then whatever speaks for the most reports that have no theme yet.
    while len(chosen) < most + most // 3 and (best := max(filter(matters, rest), key=gain, default=None)):
        rest = [candidate for candidate in rest if candidate is not best]
        chosen.append(best)
        covered |= best.mentions.keys()
    return chosen


def _testable(themes: list[Candidate]) -> int:
    return sum(not theme.broad and not theme.explains for theme in themes)


def _is_plain(candidate: Candidate) -> bool:
    """With no second report to bear it out, a match must be a close one, in a finding of modest length."""
    return any(
        said.element != "cause"
        and said.evidence.table == "findings"
        and len(said.parsed.words.words) <= _MODEST
        and (cue is None or cue.end - cue.start <= _CLOSE)
        for said, cue, _ in _all(candidate)
    )


def _last_resort(candidate: Candidate) -> bool:
    return candidate.broad and candidate.deficiency is None


def _all(candidate: Candidate) -> list[Mention]:
    return [mention for mentions in candidate.mentions.values() for mention in mentions]


def _prominence(report: int, candidate: Candidate) -> tuple[bool, bool, bool, int, int]:
    """A report's main deficiency is the one that it puts a sum on, or else the first that it states."""
    return min(
        (said.in_full_text, said.element == "cause", not said.amounts, said.evidence.row_id, said.evidence.start)
        for said in (mention.statement for mention in candidate.mentions[report])
    )


def _is_firm(candidate: Candidate) -> bool:
    """One sentence somewhere in a long text is too little to head a section, unless it is given as a finding."""
    said = [mention.statement for mention in _all(candidate)]
    return len({s.evidence.id for s in said}) > 1 or any(not s.in_full_text or s.parsed.has("finding") for s in said)


def _distinct(known: list[Candidate], recurring: list[Candidate]) -> list[Candidate]:
    """Strongest first, without any that rests mostly on the same words as a stronger one."""
    for own in recurring:
        kin = max(known, key=own.repeated_in, default=None)
        if kin and own.repeated_in(kin) >= 0.7 * len(own.mentions):
            own.deficiency = kin.deficiency
            own.broad = own.broad or not kin.broad
            own.explains = kin.explains
    telling = {id(kind) for kind in known if not kind.broad and len(kind.mentions) > 1}
    kept: list[Candidate] = []
    for candidate in sorted([*known, *recurring], key=_weight, reverse=True):
        repeats = (
            candidate.repeated_in(other, to_the_end={id(candidate), id(other)} <= telling)
            for other in kept
            if candidate.broad or not other.broad
        )
        namesake = candidate.explains and any(other.deficiency == candidate.deficiency for other in kept)
        if any(candidate is own for own in recurring) and any(_echoes(candidate, other) for other in kept):
            continue
        if not namesake and all(repeated < 0.6 * len(candidate.mentions) for repeated in repeats):
            kept.append(candidate)
    return kept


def _echoes(candidate: Candidate, other: Candidate) -> bool:
    """Other sentences of much the same reports, under much the same heading."""
    mine, theirs = (set(stems(one.heading)) for one in (candidate, other))
    alike = len(mine & theirs) >= max(3, 0.5 * min(len(mine), len(theirs)))
    return alike and (not other.deficiency or len(candidate.mentions.keys() - other.mentions.keys()) <= 1)


def _weight(candidate: Candidate) -> float:
    return len(candidate.mentions) * (0.5 if candidate.broad else 1.0)


def draft(chosen: list[Candidate], audits: Mapping[int, Audit], domain: Domain) -> list[Drafted]:
    """Most widespread first. A sentence that leads one theme is not used to lead the next."""
    shown: set[str] = set()
    quoted = []
    for candidate in sorted(chosen, key=lambda candidate: -len(candidate.mentions)):
        picks = _quotations(candidate, audits, shown, domain)
        shown |= {quotation.evidence for quotation, _ in picks[:_LEADING]}
        quoted.append((candidate, picks))
    drafted = []
    for number, (candidate, picks) in enumerate(quoted, 1):
        statements = [statement for _, statement in picks]
        stated_as_cause = sum(statement.element == "cause" for statement in statements) > 0.66 * len(statements)
        stated_as_cause = (stated_as_cause or candidate.explains) and len(quoted) > 2
        causes = [] if stated_as_cause else _causes(statements, audits, shown, domain)
        shown |= {cause.evidence for cause in causes[:2]}
        nature: Literal["condition", "cause"] = "cause" if stated_as_cause else "condition"
        drafted.append(Drafted(f"t{number}", candidate, nature, [quotation for quotation, _ in picks], causes))
    return drafted


def _quotations(
    candidate: Candidate, audits: Mapping[int, Audit], shown: set[str], domain: Domain
) -> list[tuple[Excerpt, Statement]]:
    heading = set(stems(candidate.heading))

    def scored(mention: Mention) -> tuple[float, Excerpt, Statement]:
        statement = mention.statement
        quotation = mention.chosen or excerpt(statement, domain, mention.cue)
        echo = len(heading & set(stems(quotation.quote))) / max(len(heading), 1)
        cost = (
            awkwardness(quotation.quote)
            + 2.5 * (quotation.evidence in shown and not quotation.item)
            + statement.in_full_text
            - 2 * echo
        )
        return cost - 0.5 * bool(audits[quotation.report_id].source.states), quotation, statement

    best = [min(map(scored, mentions), key=lambda pick: pick[0]) for mentions in candidate.mentions.values()]
    best.sort(key=lambda pick: (pick[0], -(audits[pick[1].report_id].source.year or 0), pick[1].report_id))
    leading: list[tuple[float, Excerpt, Statement]] = []

    def sameness(pick: tuple[float, Excerpt, Statement]) -> float:
        states, words = audits[pick[1].report_id].source.states, set(pick[1].quote.split())
        return pick[0] + sum(
            2.0 * (states == audits[other.report_id].source.states)
            + 1.5 * (len(words & set(other.quote.split())) > 0.75 * len(words))
            for _, other, _ in leading
        )

    while best and len(leading) < _LEADING + 2:
        leading.append(best.pop(min(range(min(len(best), 60)), key=lambda place: sameness(best[place]))))
    return [(quotation, statement) for _, quotation, statement in leading + best]


def _causes(statements: list[Statement], audits: Mapping[int, Audit], shown: set[str], domain: Domain) -> list[Excerpt]:
    """A cause belongs to a condition that it directly follows, or whose own words it takes up."""
    general = general_stems(domain)
    found = []
    for statement in statements[:40]:
        audit = audits[statement.evidence.report_id]
        words = set(stems(statement.text)) - general - set(stems(audit.source.title))
        for cause in audit.relevant:
            if cause.element != "cause" or cause is statement or not is_prose(cause):
                continue
            if cause.comes_after(statement) or (not cause.in_full_text and len(words & set(stems(cause.text))) >= 2):
                found.append(excerpt(cause, domain))
                break
    return sorted(found, key=lambda cause: awkwardness(cause.quote) + 3 * (cause.evidence in shown))
