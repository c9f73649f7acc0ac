"""A model groups the evidence. It names themes and points at statements; code copies and counts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from pydantic import BaseModel

from tieout.contracts.analysis import Theme
from tieout.contracts.corpus import Source
from tieout.contracts.errors import BadReply
from tieout.contracts.evidence import Evidence
from tieout.contracts.register import Outcome
from tieout.contracts.report import Amount, Basis
from tieout.domain.report import report_wording
from tieout.evidence.neighbors import Passage, passages
from tieout.llm.model import Model
from tieout.register.deficiencies import deficiencies
from tieout.roles.analyst.audits import main_amounts
from tieout.roles.analyst.grouping import Group, Grouping, Study, known_themes
from tieout.roles.analyst.quotations import foremost
from tieout.roles.analyst.statements import Statement, StudiedReport
from tieout.text.figures import money_in
from tieout.text.templates import listed

_REPORTS_IN_A_BATCH = 60
_MOST_THEMES, _MOST_GROUPS, _MOST_KINDS = 20, 8, 25
_ADVICE = 4
_APART = ("recommendation", "response", "criteria")
_NO_HEADING_HAS = re.compile(r"[$£€%\[\]“”]|(?<![\w-])\d[\d,.]*(?![\w(-])")


class ProposedTheme(BaseModel):
    heading: str
    requirement: str
    kind: str | None = None
    cause: bool = False
    evidence: list[str]


class ProposedGroup(BaseModel):
    heading: str
    evidence: list[str]


class MainAmount(BaseModel):
    evidence: str
    figure: str
    kind: Literal["confirmed", "estimated", "set_aside", "at_risk", "savings"]
    basis: Basis


class Correction(BaseModel):
    report: int
    outcome: Outcome
    amounts: list[MainAmount]


class Themes(BaseModel):
    themes: list[ProposedTheme]
    recommendations: list[ProposedGroup] = []
    corrections: list[Correction] = []


class Merged(BaseModel):
    heading: str
    requirement: str
    members: list[int]


class MergedThemes(BaseModel):
    themes: list[Merged]


class AmendedTheme(BaseModel):
    heading: str
    without: list[str]


class Shown(NamedTuple):
    report: StudiedReport
    passage: Passage
    reading: str
    """Its outcome and main amounts, as the register has them."""
    is_cut: bool


@dataclass(frozen=True)
class ModelGrouper:
    model: Model

    def group(self, study: Study) -> Grouping:
        say, kinds = report_wording(study.domain), deficiencies(study.domain).kinds
        items = [_shown(report, self.model.room // 3) for report in study.reports if report.statements]
        if not items:
            return Grouping([], [], study.reports, [])
        hints = sorted((one.kind, one.requirement) for one in known_themes(study)[:_MOST_KINDS])
        answers = self.model.ask_batches(
            "analyst/themes",
            Themes,
            items,
            most=_REPORTS_IN_A_BATCH,
            check=_check,
            question=study.question.text,
            kinds=hints,
        )
        replies = [reply for _, reply in answers if reply]
        if not replies:
            raise BadReply(
                f"{self.model.name} gave no usable analysis of the evidence. The run's calls/ folder has its replies."
            )
        named = _by_evidence(study.reports)
        themes = [
            Group(
                _tidy(one.heading),
                _pointed(one, named),
                _tidy(one.requirement),
                one.kind if one.kind in kinds else None,
                one.cause,
                True,
            )
            for reply in replies
            for one in reply.themes
        ]
        groups = [
            Group(_tidy(one.heading), _pointed(one, named), ordered=True)
            for reply in replies
            for one in reply.recommendations
        ]
        limits: list[str] = []
        if len(replies) > 1:
            themes, groups = (self._merged(found, study, limits) for found in (themes, groups))
        corrections = {one.report: one for reply in replies for one in reply.corrections}
        themed = {statement for group in themes for statement in group.statements}
        reports = [_corrected(report, corrections.get(report.id), themed) for report in study.reports]
        changed = [
            new.source.external_id
            for old, new in zip(study.reports, reports, strict=True)
            if _reading(old) != _reading(new)
        ]
        unread = sum(len(batch) for batch, reply in answers if reply is None)
        limits += [say("model_corrected", reports=listed(changed))] if changed else []
        limits += [say("model_unread", count=unread)] if unread else []
        limits += [say("model_cut", count=cut)] if (cut := sum(item.is_cut for item in items)) else []
        limits += [say("themes_cut", count=len(themes), most=_MOST_THEMES)] if len(themes) > _MOST_THEMES else []
        return Grouping(
            _widest(themes, _MOST_THEMES), _widest(groups, _MOST_GROUPS), reports, list(dict.fromkeys(limits))
        )

    def _merged(self, groups: list[Group], study: Study, limits: list[str]) -> list[Group]:
        """Batches name the same thing in different words. Sorted by kind, like stays with like if this is split too."""
        numbered = list(enumerate(sorted(groups, key=lambda one: (one.kind or "~", one.heading)), 1))
        if len(numbered) < 2:
            return groups
        answers = self.model.ask_batches(
            "analyst/merge", MergedThemes, numbered, check=_check_merge, question=study.question.text
        )
        merged = []
        for batch, reply in answers:
            left = dict(batch)
            for one in reply.themes if reply else []:
                members = [left.pop(member) for member in one.members]
                statements = [statement for member in members for statement in member.statements]
                largest = _widest(members, 1)[0]
                merged.append(
                    largest._replace(
                        heading=_tidy(one.heading), requirement=_tidy(one.requirement), statements=statements
                    )
                )
            merged += left.values()
        if len(answers) > 1 or answers[0][1] is None:
            limits.append(report_wording(study.domain)("model_batches"))
        by_heading: dict[str, Group] = {}
        for group in merged:
            first = by_heading.get(group.heading.casefold())
            by_heading[group.heading.casefold()] = (
                first._replace(statements=first.statements + group.statements) if first else group
            )
        return list(by_heading.values())

    def amend(
        self, theme: Theme, problems: Sequence[str], evidence: Mapping[str, Evidence], sources: Mapping[int, Source]
    ) -> Theme | None:
        def check(reply: AmendedTheme) -> None:
            if reply.heading.strip() and (problem := _heading_problem(reply.heading)):
                raise ValueError(problem)

        quoted = [one for excerpt in theme.excerpts[:40] for one in (excerpt.lead_in, excerpt) if one]
        shown = passages((evidence[one.evidence] for one in quoted), sources)
        try:
            reply = self.model.ask(
                "analyst/amend", AmendedTheme, check=check, heading=theme.heading, problems=problems, passages=shown
            )
        except BadReply:
            return None
        excerpts = [one for one in theme.excerpts if one.evidence not in reply.without]
        return (
            theme.model_copy(update={"heading": _tidy(reply.heading), "excerpts": excerpts})
            if reply.heading.strip()
            else None
        )


def _shown(report: StudiedReport, room: int) -> Shown:
    """Its evidence, as far as it fits: results first, and then its leading recommendations."""
    advice = foremost(one for one in report.statements if one.is_advice)[:_ADVICE]
    wanted = [one for one in report.statements if one.element not in _APART or one.amounts or one in advice]
    kept = []
    for statement in sorted(
        wanted, key=lambda one: (not (one.adverse or one.amounts), one.element != "recommendation", one.in_full_text)
    ):
        if (room := room - len(statement.text) - 150) >= 0:
            kept += [one.evidence for one in (statement.lead_in, statement) if one]
    found = passages(kept, {report.id: report.source})
    return Shown(report, found[0] if found else Passage(report.source, []), _reading(report), room < 0)


def _reading(report: StudiedReport) -> str:
    amounts = (f"{one.text} {one.kind}, {one.basis}" for one in main_amounts(report.amounts))
    return "; ".join([report.outcome, *amounts])


def _by_evidence(reports: Iterable[StudiedReport]) -> dict[str, Statement]:
    return {one.evidence.id: one for report in reports for one in reversed(report.statements)}


def _pointed(proposed: ProposedTheme | ProposedGroup, named: Mapping[str, Statement]) -> list[Statement]:
    return [named[name] for name in dict.fromkeys(proposed.evidence)]


def _widest(groups: Iterable[Group], most: int) -> list[Group]:
    return sorted(groups, key=lambda group: -len(group.reports))[:most]


def _tidy(text: str) -> str:
    return " ".join(text.split()).rstrip(".")


def _corrected(report: StudiedReport, correction: Correction | None, themed: set[Statement]) -> StudiedReport:
    """To put a statement under a theme is to say that it is the auditor's finding, and its report adverse."""
    own = [one for one in report.statements if one in themed]
    for statement in (one for one in own if not one.adverse):
        statement.speaker, statement.element = "auditor", "condition"
    if correction is None:
        return replace(report, outcome="adverse") if own else report
    named = _by_evidence([report])
    amounts = [amount for one in correction.amounts if (amount := _amount(one, named[one.evidence]))]
    for amount in amounts:
        statement = named[amount.evidence]
        statement.amounts = [*(one for one in statement.amounts if one.start != amount.start), amount]
    return replace(report, outcome=correction.outcome, amounts=amounts)


def _amount(given: MainAmount, statement: Statement) -> Amount | None:
    piece = statement.evidence
    for figure in money_in(piece.quote):
        if figure.text.split() == given.figure.split():
            return Amount(
                evidence=piece.id,
                report_id=piece.report_id,
                text=piece.quote[figure.start : figure.end],
                start=figure.start,
                value=figure.value,
                currency=figure.currency or "USD",
                hedge=figure.hedge,
                kind=given.kind,
                basis=given.basis,
            )
    return None


def _check(batch: Sequence[Shown], reply: Themes) -> None:
    if problems := list(dict.fromkeys(_problems(batch, reply))):
        raise ValueError(" ".join(problems[:8]))


def _problems(batch: Sequence[Shown], reply: Themes) -> Iterator[str]:
    named = _by_evidence(item.report for item in batch)
    not_adverse = {one.report for one in reply.corrections if one.outcome != "adverse"}
    proposals: list[ProposedTheme | ProposedGroup] = [*reply.themes, *reply.recommendations]
    for proposed in proposals:
        yield from filter(None, [_heading_problem(proposed.heading)])
        if not proposed.evidence:
            yield f'"{proposed.heading[:80]}" cites no evidence.'
        yield from (
            f"There is no evidence {name}: use only the ids shown." for name in proposed.evidence if name not in named
        )
    for theme in reply.themes:
        if not theme.requirement.strip() or _NO_HEADING_HAS.search(theme.requirement):
            yield f'"{theme.heading[:80]}" needs a requirement, with no figure, quotation or citation.'
        for report in {named[name].report_id for name in theme.evidence if name in named} & not_adverse:
            yield f"Report {report} is under a theme, so its outcome must be adverse."
    for correction in reply.corrections:
        if correction.report not in {item.report.id for item in batch}:
            yield f"There is no report {correction.report} here."
        for one in correction.amounts:
            if one.evidence not in named or named[one.evidence].report_id != correction.report:
                yield f"{one.evidence} is not evidence from report {correction.report}."
            elif not _amount(one, named[one.evidence]):
                written = listed([figure.text for figure in money_in(named[one.evidence].evidence.quote)]) or "none"
                yield f"{one.figure} is not a figure as {one.evidence} writes it. It has {written}."


def _heading_problem(heading: str) -> str | None:
    if not 3 <= len(heading.split()) <= 24 or _NO_HEADING_HAS.search(heading):
        return f'"{heading[:80]}" must have 3 to 24 words, and no figure, quotation or citation.'
    return None


def _check_merge(batch: Sequence[tuple[int, Group]], reply: MergedThemes) -> None:
    free = {number for number, _ in batch}
    for theme in reply.themes:
        if problem := _heading_problem(theme.heading):
            raise ValueError(problem)
        if not theme.members or len(set(theme.members)) < len(theme.members) or not free.issuperset(theme.members):
            raise ValueError(f'The members of "{theme.heading}" must be in the list, and each used once.')
        free -= set(theme.members)
