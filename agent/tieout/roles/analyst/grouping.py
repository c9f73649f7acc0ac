"""Grouping statements into themes and recommendations: the judgment, and how the built-in engine makes it."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from tieout.contracts.analysis import Theme
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.contracts.question import Question
from tieout.domain.folder import Domain
from tieout.domain.report import report_wording
from tieout.register.deficiencies import deficiencies, denies
from tieout.register.groups import LOSSES
from tieout.register.kinds import LIKELY
from tieout.roles.analyst.audits import main_amounts
from tieout.roles.analyst.quotations import AWKWARD, awkwardness, best, excerpt, foremost, tells_failure
from tieout.roles.analyst.recurring import own_heading, recurring_failures
from tieout.roles.analyst.statements import Statement, StudiedReport
from tieout.roles.analyst.wording import remedies, remedies_in, signs, telling
from tieout.roles.subjects import by_subject
from tieout.text.stems import STOP_WORDS, stems
from tieout.text.templates import capitalized

_NOUNS = re.compile(r"\{([^{}]+)\}")
_OPTIONAL = re.compile(r"\[([^][]+)\]")
_PREPOSITION = re.compile(r" (?:for|to|in|on|at|by) ")
_MOST_THEMES, _ENOUGH_THEMES = 22, 15
_MOST_GROUPS = 8
_SAME_STATEMENTS = 0.75
_WORDS_A_KIND = 14
PLAIN = 0.75
"""The chance at which a statement shows its kind well enough to be quoted under the heading."""
_ALONE = 0.88
_FEW_WORDS = range(3, 8)


class Study(NamedTuple):
    question: Question
    topic: str
    reports: list[StudiedReport]
    """Those that count: no reissue or roll-up."""
    domain: Domain


class Group(NamedTuple):
    heading: str
    statements: list[Statement]
    requirement: str = ""
    kind: str | None = None
    cause: bool = False
    ordered: bool = False
    """The best examples come first already."""

    @property
    def reports(self) -> set[int]:
        return {statement.report_id for statement in self.statements}


class Grouping(NamedTuple):
    themes: list[Group]
    recommendations: list[Group]
    reports: list[StudiedReport]
    """The study's, with any correction."""
    limits: list[str]


class Grouper(Protocol):
    def group(self, study: Study) -> Grouping: ...

    def amend(
        self, theme: Theme, problems: Sequence[str], evidence: Mapping[str, Evidence], sources: Mapping[int, Source]
    ) -> Theme | None:
        """A theme whose heading was sent back. None withdraws it."""


class BuiltinGrouper:
    """By the kinds of deficiency that the register gives, and the domain's kinds of recommendation."""

    def group(self, study: Study) -> Grouping:
        themes = _chosen([group for group in _themes(study) if _can_be_shown(group, study)], study)
        return Grouping([*themes, *_in_own_words(themes, study)], _recommendations(study), study.reports, [])

    def amend(
        self, theme: Theme, problems: Sequence[str], evidence: Mapping[str, Evidence], sources: Mapping[int, Source]
    ) -> Theme | None:
        return None


def _can_be_shown(group: Group, study: Study) -> bool:
    """A long report says much in passing, so there some statement of it must be on the topic and fit to quote."""
    reports = group.reports
    return any(one.is_short for one in study.reports if one.id in reports) or any(
        shows(one, group, study.domain) and not (one.aside or excerpt(one, study.domain).awkward)
        for one in group.statements
    )


def shows(statement: Statement, group: Group, domain: Domain) -> bool:
    """A reader would see the heading in it: the register is very sure, or sure and they have words in common."""
    chance = 1.0 if group.ordered or not statement.adverse else statement.kinds.get(group.kind or "", _ALONE)
    own = telling(f"{group.heading} {group.requirement}", domain)
    return chance >= _ALONE or (chance >= PLAIN and bool(own & telling(statement.with_lead_in, domain)))


def _themes(study: Study) -> list[Group]:
    known, say = known_themes(study), report_wording(study.domain)
    adverse = [report for report in study.reports if report.outcome == "adverse"]
    themed = {one for group in known for one in group.statements}
    unnamed = (
        one
        for report in adverse
        for one in report.statements
        if one.adverse and one not in themed and tells_failure(one, study.domain)
    )
    places = " ".join(state for report in adverse for state in report.source.states)
    own = [
        Group(
            say("recurring_heading", failure=one.words, always=one.qualified and say("always")),
            one.statements,
            say("recurring_requirement", failure=one.words.replace("their ", "the ")),
        )
        for one in recurring_failures(unnamed, telling(f"{study.topic} {places}", study.domain), study.domain)
    ]
    return known + own + ([] if study.topic else _losses_by_subject(study))


def _losses_by_subject(study: Study) -> list[Group]:
    """Where the money went wrong. The audits of a place or of a whole program share subjects more than deficiencies."""
    say, losses = report_wording(study.domain), {}
    for report in (one for one in study.reports if one.outcome == "adverse"):
        lost = {one.evidence for one in report.amounts if one.kind in LOSSES and not one.doubt}
        losses[report.id] = [one for one in report.statements if one.adverse and one.evidence.id in lost]
    subjects = by_subject((one.source for one in study.reports if losses.get(one.id)), study.domain)
    return [
        Group(
            say("losses_heading", subject=name),
            [statement for key in reports for statement in losses[key]],
            say("losses_requirement", subject=name),
        )
        for name, reports in subjects.items()
        if 1 < len(reports) <= len(study.reports) / 2
    ]


def known_themes(study: Study) -> list[Group]:
    """The most widespread first, without any that rests on much the same statements as one before it."""
    kinds, own = deficiencies(study.domain).kinds, study.domain.reworded
    stated = _stated([report for report in study.reports if report.outcome == "adverse"], study.topic, study.domain)
    groups = [
        Group(
            _heading(own(kinds[name].heading), found, study),
            found,
            kinds[name].requirement,
            name,
            kinds[name].cause,
        )
        for name, found in stated.items()
    ]
    kept: list[Group] = []
    for group in sorted(groups, key=lambda one: _rank(one, study.domain)):
        if not any(
            _repeats(group, other, study.domain) and other.kind not in kinds[group.kind or ""].instead_of
            for other in kept
        ):
            kept.append(group)
    narrower = [(kinds[one.kind or ""].instead_of, one.reports) for one in kept]
    return [one for one in kept if not any(one.kind in wider and one.reports <= reports for wider, reports in narrower)]


def _rank(group: Group, domain: Domain) -> tuple[float, float]:
    """Of two that are as widespread, the one whose statements use more of its own words."""
    kind = deficiencies(domain).kinds[group.kind or ""]
    own = telling(kind.heading, domain)
    echo = sum(len(own & telling(one.text, domain)) for one in group.statements)
    return -len(group.reports) * (0.6 if kind.broad else 1), -echo


def _stated(reports: Sequence[StudiedReport], topic: str, domain: Domain) -> dict[str, list[Statement]]:
    """By kind. A summary that is only likely to state it counts where other reports on the topic bear it out."""
    kinds, likely = deficiencies(domain).kinds, defaultdict(list)
    for statement in (one for report in reports for one in report.statements if one.adverse and one.kinds):
        for name in statement.kinds.keys() & kinds.keys() if tells_failure(statement, domain) else ():
            likely[name].append(statement)
    stated = {}
    for name, found in sorted(likely.items()):
        surest = {one.report_id: one.kinds[name] for one in sorted(found, key=lambda one: one.kinds[name])}
        is_borne_out = sum(surest.values()) >= 2 * PLAIN
        stated[name] = [one for one in found if one.kinds[name] >= PLAIN or (is_borne_out and not one.in_full_text)]
    stated = {name: found for name, found in stated.items() if any(one.kinds[name] >= PLAIN for one in found)}
    _add_wider(stated, topic, domain)
    _add_repeats(stated, reports, domain)
    _add_items(stated, reports, topic, domain)
    return stated


def _add_wider(stated: dict[str, list[Statement]], topic: str, domain: Domain) -> None:
    """A statement of a wider kind counts, if it or the topic has the words that set the narrower heading apart."""
    kinds = deficiencies(domain).kinds
    for name, found in stated.items():
        for wide in (wide for wide in kinds[name].instead_of if wide in stated):
            if marks := telling(kinds[name].heading, domain) - telling(kinds[wide].heading, domain):
                found += [
                    one for one in stated[wide] if one not in found and marks <= telling(f"{topic} {one.text}", domain)
                ]


def _add_repeats(stated: dict[str, list[Statement]], reports: Sequence[StudiedReport], domain: Domain) -> None:
    """A failure told in all the telling words of a short, plain statement of a kind is of that kind too."""
    faults = [one for report in reports for one in report.statements if one.adverse]
    for name, found in stated.items():
        plain = {frozenset(telling(one.text, domain)) for one in found if one.kinds.get(name, 0) >= _ALONE}
        counted = {one.report_id for one in found}
        for words in (words for words in plain if len(words) in _FEW_WORDS):
            for one in (one for one in faults if one.report_id not in counted and words <= telling(one.text, domain)):
                if name not in one.kinds and tells_failure(one, domain):
                    one.kinds[name] = LIKELY
                    found.append(one)


def _add_items(
    stated: dict[str, list[Statement]], reports: Sequence[StudiedReport], topic: str, domain: Domain
) -> None:
    """An item in a list of what was not done is too short to tell by itself. It counts, unquoted, under the one theme
    that has a word of it both in its heading and in the statements of two other reports."""
    kinds, marks = deficiencies(domain).kinds, {}
    for name, found in stated.items():
        own = telling(kinds[name].heading, domain) - telling(topic, domain)
        uses = {(word, one.report_id) for one in found for word in own & telling(one.text, domain)}
        used = Counter(word for word, _ in uses)
        marks[name] = {word for word, times in used.items() if times > 1 and word in _rare_words(domain)}
    for item in (one for report in reports for one in report.statements if one.adverse and not one.kinds):
        if item.lead_in and denies(item.lead_in.text) and len(item.text.split()) < _WORDS_A_KIND:
            names = [name for name, words in marks.items() if words & telling(item.text, domain)]
            if len(names) == 1 and not item.in_full_text:
                item.kinds[names[0]] = LIKELY
                stated[names[0]].append(item)


@cache
def _rare_words(domain: Domain) -> set[str]:
    """Those that only one kind has in its heading."""
    used = Counter(word for kind in deficiencies(domain).kinds.values() for word in telling(kind.heading, domain))
    return {word for word, times in used.items() if times == 1}


def _repeats(group: Group, other: Group, domain: Domain) -> bool:
    """One sentence can list several deficiencies. Under like headings it tells only one, and so does a short one."""
    theirs = set(other.statements)
    mine, its = (deficiencies(domain).kinds[one.kind or ""] for one in (group, other))
    is_alike = group.kind in its.instead_of or bool(telling(mine.heading, domain) & telling(its.heading, domain))
    shared = {
        one.report_id
        for one in group.statements
        if one in theirs and (is_alike or len(one.text.split()) < _WORDS_A_KIND)
    }
    return len(shared) >= _SAME_STATEMENTS * len(group.reports)


def _chosen(groups: Sequence[Group], study: Study) -> list[Group]:
    """What recurs, and then what speaks for reports that have no theme yet, the costliest first."""
    at_stake = {one.id: max((amount.value for amount in main_amounts(one.amounts)), default=0) for one in study.reports}
    recurring = [group for group in groups if len(group.reports) > 1]
    chosen = [group for group in recurring if group.kind][:_ENOUGH_THEMES]
    rest = [group for group in groups if group not in chosen and (group in recurring or _is_firm(group, study))]
    while rest and len(chosen) < _MOST_THEMES:
        covered = {report for group in chosen for report in group.reports}
        most = max(rest, key=lambda one: (len(one.reports - covered), max(at_stake[key] for key in one.reports)))
        is_told = any(len(one.reports) == 1 and set(most.statements) <= set(one.statements) for one in chosen)
        if most.reports - covered or (most.kind and not (is_told or most.cause) and len(chosen) < _ENOUGH_THEMES):
            chosen.append(most)
        rest.remove(most)
    return chosen


def _is_firm(group: Group, study: Study) -> bool:
    """With no second report to bear it out, a theme needs a statement that is sure to show it, and is fit to quote.

    A long report says many things in passing, so there it must be said twice, or in the heading's own words.
    """
    domain, own = study.domain, telling(f"{group.heading} {group.requirement}", study.domain)
    sure = [one for one in group.statements if one.kinds.get(group.kind or "", 1) >= _ALONE]
    is_enough = len(sure) > 1 or any(one.is_short for one in study.reports if one.id in group.reports)
    return any(
        awkwardness(one, domain) < AWKWARD and (is_enough or len(own & telling(one.text, domain)) > 1) for one in sure
    )


def _in_own_words(themes: Sequence[Group], study: Study) -> list[Group]:
    """For a report under no theme, its own plainest result as a heading. No procedure follows from one of these."""
    covered, usual = {key for theme in themes for key in theme.reports}, telling(study.topic, study.domain)
    headed = defaultdict(list)
    for report in (one for one in study.reports if one.outcome == "adverse" and one.id not in covered):
        told = (one for one in report.statements if one.adverse and (report.is_short or not one.aside))
        for statement in best(foremost(told), study.domain):
            if heading := own_heading(statement, usual, study.domain):
                headed[heading].append(statement)
                break
    return [Group(heading, found) for heading, found in headed.items()][: max(_MOST_THEMES - len(themes), 0)]


def _heading(template: str, statements: Sequence[Statement], study: Study) -> str:
    """Put the topic in a heading.

    "{Services} were not..." becomes "Dental services were not...", and "Interest[ on {topic}] was not..." keeps the
    part in brackets if the topic is a plain name and the statements, or their reports' titles, speak of it.
    """
    # Of "claims for dental services", the last part is the name.
    *before, topic = _PREPOSITION.split(study.topic)
    words = topic.split()
    plain = (
        1 <= len(words) <= 5
        and not telling(" ".join(before), study.domain)
        and "judges" not in signs(topic, study.domain)
    )
    titles = {one.id: one.source.title for one in study.reports}
    wanted = set(stems(topic))
    speaking = {
        one.report_id
        for one in statements
        if len(wanted & set(stems(f"{one.text} {titles[one.report_id]}"))) > len(wanted) / 2
    }
    fits = plain and len(speaking) >= 0.6 * len({one.report_id for one in statements})
    is_thing = not topic.isupper() and STOP_WORDS.intersection(words) <= {"and", "of"}  # no agency, and no clause
    is_new = fits and is_thing and len(speaking) > 1 and not wanted & set(stems(_NOUNS.sub("", template)))

    def noun(choices: re.Match[str]) -> str:
        nouns = choices[1].split("|")
        return topic if nouns == ["topic"] or (fits and words[-1].lower() in map(str.lower, nouns)) else nouns[0]

    return capitalized(_NOUNS.sub(noun, _OPTIONAL.sub(lambda part: part[1] if is_new else "", template)))


def _recommendations(study: Study) -> list[Group]:
    asked = defaultdict(list)
    for report in study.reports:
        for statement in report.statements:
            if statement.is_advice and not statement.aside:
                for name in remedies_in(statement.text, study.domain):
                    asked[name].append(statement)
    groups = [
        Group(kind.heading, asked[name], kind=name) for name, kind in remedies(study.domain).items() if name in asked
    ]
    recurring = [group for group in groups if len(group.reports) > 1]
    return sorted(recurring, key=lambda group: -len(group.reports))[:_MOST_GROUPS]
