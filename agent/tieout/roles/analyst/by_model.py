"""The analyst's judgments, made by a model. It names themes and points at sentences; code copies and counts."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from tieout.contracts.analysis import Excerpt, Reading
from tieout.contracts.errors import BadReply
from tieout.contracts.question import Question
from tieout.domain.folder import Domain
from tieout.llm.model import Model
from tieout.register.deficiencies import deficiencies, stated_kinds
from tieout.roles.analyst.audits import LOSSES, Audit, Statement
from tieout.roles.analyst.candidates import Candidate, Mention
from tieout.roles.analyst.excerpts import is_prose, keeps_sense
from tieout.roles.analyst.judgment import Judgment
from tieout.roles.analyst.main_amounts import settled
from tieout.roles.analyst.readings import read, reading_of

_REPORTS_IN_A_BATCH = 60
_CHARACTERS_OF_A_REPORT = 6_000
_CHARACTERS_OF_A_SCOPE = 64_000
"""Long reports share this between them, but none is cut below `_FEWEST_CHARACTERS`."""
_FEWEST_CHARACTERS = 1_400
_MOST_THEMES = 20
_MOST_KINDS = 30


class Part(BaseModel):
    evidence: str
    words: str


class Proposed(BaseModel):
    heading: str
    requirement: str
    kind: str | None = None
    cause: bool = False
    evidence: list[str]
    parts: list[Part] = []


class Correction(BaseModel):
    report: int
    outcome: Literal["adverse", "clean", "unclear"]
    headline: str | None = None
    amount: str | None = None


class Themes(BaseModel):
    themes: list[Proposed]
    corrections: list[Correction] = []


class Merged(BaseModel):
    heading: str
    requirement: str
    members: list[int]


class MergedThemes(BaseModel):
    themes: list[Merged]


@dataclass(frozen=True, slots=True)
class Brief:
    """A report as the model is shown it."""

    audit: Audit
    reading: Reading
    statements: list[Statement]
    shortened: bool


def judge_by_model(
    question: Question, audits: list[Audit], repeated: Collection[int], domain: Domain, model: Model
) -> Judgment:
    readings = {audit.id: read(audit, domain) for audit in audits}
    room = max(_CHARACTERS_OF_A_SCOPE // max(len(audits), 1), _FEWEST_CHARACTERS)
    room = min(room, _CHARACTERS_OF_A_REPORT, model.room // 2)
    briefs = [_brief(audit, readings[audit.id], room) for audit in audits if audit.id not in repeated]
    briefs = [brief for brief in briefs if brief.statements]
    if not briefs:
        return Judgment(list(readings.values()), [], [])
    kinds = _likely_kinds(briefs, domain)
    answers = model.ask_batches(
        "analyst/themes",
        Themes,
        briefs,
        most=_REPORTS_IN_A_BATCH,
        check=_check_themes,
        question=question.text,
        kinds=kinds,
    )
    if all(reply is None for _, reply in answers):
        raise BadReply(
            f"{model.name} gave no usable analysis of the evidence. The run's calls/ folder has its replies."
        )
    themes: list[Candidate] = []
    unread: list[int] = []
    for batch, reply in answers:
        if reply is None:
            unread += [brief.audit.id for brief in batch]
            continue
        shown = _shown(batch)
        themes += [_candidate(theme, shown, deficiencies(domain).kinds) for theme in reply.themes]
        readings |= _corrected(batch, reply, domain)
    readings |= {report: Reading(report_id=report, outcome="unclear") for report in unread}
    limits = _limits(unread, [brief.audit.id for brief in briefs if brief.shortened])
    themes = _same_headings(themes)
    if sum(reply is not None for _, reply in answers) > 1 and len(themes) > 1:
        themes = _merge(question, themes, model, limits)
    themes.sort(key=lambda theme: -len(theme.mentions))
    if len(themes) > _MOST_THEMES:
        limits.append(f"Of {len(themes)} themes, the {_MOST_THEMES} most widespread are reported.")
    return Judgment(list(readings.values()), themes[:_MOST_THEMES], limits)


def _brief(audit: Audit, reading: Reading, room: int) -> Brief:
    """Results first. Objectives, recommendations, responses and what describes the method are left out."""
    relevant = {statement.evidence.id for statement in audit.relevant}
    headline = reading.headline.evidence if reading.headline else None

    def rank(statement: Statement) -> int:
        if statement.evidence.id == headline:
            return 0
        if statement.adverse or statement.element == "clean":
            return 1 + statement.in_full_text + 2 * (statement.evidence.id not in relevant)
        stated = statement.evidence.table == "findings" or statement.parsed.has("finding")
        if statement.element in ("background", "criteria") and not statement.parsed.has("method", "earlier_work"):
            return 5 if stated and not statement.parsed.has("describes") else 6 if headline is None else 7
        return 7

    kept, shortened = set(), False
    for statement in sorted(filter(is_prose, audit.statements), key=rank):
        if rank(statement) < 7 and len(statement.text) <= room:
            kept.add(statement.evidence.id)
            room -= len(statement.text)
        else:
            shortened = shortened or rank(statement) <= 2
    return Brief(audit, reading, [s for s in audit.statements if s.evidence.id in kept], shortened)


def _likely_kinds(briefs: Sequence[Brief], domain: Domain) -> list[tuple[str, str]]:
    """Those for which the scope has any cue. The whole list would cost tokens, and invite a poor fit."""
    adverse = [(s.parsed, brief.audit.source.title) for brief in briefs for s in brief.statements if s.adverse]
    found = Counter(cue.name for statement, title in adverse for cue in stated_kinds(statement, title, domain))
    kinds = deficiencies(domain).kinds
    return sorted((name, kinds[name].requirement) for name, _ in found.most_common(_MOST_KINDS))


def _shown(batch: Sequence[Brief]) -> dict[str, Statement]:
    return {statement.evidence.id: statement for brief in batch for statement in brief.statements}


def _check_themes(batch: Sequence[Brief], reply: Themes) -> None:
    if problems := list(dict.fromkeys(_problems(batch, reply))):
        raise ValueError(" ".join(problems[:8]))


def _problems(batch: Sequence[Brief], reply: Themes) -> Iterator[str]:
    shown = _shown(batch)
    reports = {brief.audit.id for brief in batch}
    not_adverse = {correction.report for correction in reply.corrections if correction.outcome != "adverse"}
    for theme in reply.themes:
        yield from _heading_problems(theme.heading, theme.requirement)
        pointed = [*theme.evidence, *(part.evidence for part in theme.parts)]
        if not pointed:
            yield f'The theme "{theme.heading}" cites no sentence.'
        for name in pointed:
            if name not in shown:
                yield f"There is no sentence {name}: use only the ids shown."
            elif (report := shown[name].evidence.report_id) in not_adverse:
                yield f"Report {report} is under a theme, so its outcome must be adverse."
        for part in theme.parts:
            if part.evidence in shown and (quote := _verbatim(part.words, shown[part.evidence].text)) is None:
                yield f"The words given for {part.evidence} are not in that sentence: copy them exactly."
            elif part.evidence in shown and quote and not keeps_sense(quote, shown[part.evidence].text):
                yield f"The words given for {part.evidence} drop a negation or a hedge, or are no whole thought."
    for correction in reply.corrections:
        headline = shown.get(correction.headline or "")
        if correction.report not in reports:
            yield f"There is no report {correction.report} here."
        elif correction.headline is None and correction.outcome != "unclear":
            yield f"Give the id of the sentence that shows report {correction.report} to be {correction.outcome}."
        elif correction.headline and (headline is None or headline.evidence.report_id != correction.report):
            yield f"{correction.headline} is not a sentence of report {correction.report}."
        elif correction.amount and not (headline and any(one.text == correction.amount for one in headline.amounts)):
            yield f"The amount for report {correction.report} must be a dollar figure as its headline writes it."


def _heading_problems(heading: str, requirement: str) -> Iterator[str]:
    if not 3 <= len(heading.split()) <= 24 or not requirement.strip():
        yield f'"{heading[:80]}" must be a finding of 3 to 24 words, with a requirement.'
    if re.search(r"[$%\[\]“”]|(?<![\w-])\d[\d,.]*(?![\w(-])", heading + " " + requirement):
        yield f'"{heading[:80]}" and its requirement may hold no figure, quotation or citation.'


def _verbatim(words: str, sentence: str) -> str | None:
    """The source's own characters. The prompt shows each sentence on one line, so white space may differ."""
    found = re.search(r"(?<!\w)" + r"\s+".join(map(re.escape, words.rstrip(". ").split())) + r"(?!\w)", sentence)
    return found[0] if found and found[0] else None


def _candidate(theme: Proposed, shown: Mapping[str, Statement], kinds: Collection[str]) -> Candidate:
    kind = theme.kind if theme.kind in kinds else None
    candidate = Candidate(_tidy(theme.heading), _tidy(theme.requirement), kind, explains=theme.cause)
    parts = {part.evidence: _verbatim(part.words, shown[part.evidence].text) for part in theme.parts}
    for name in dict.fromkeys([*parts, *theme.evidence]):
        statement, quote = shown[name], parts.get(name)
        chosen = Excerpt(evidence=name, report_id=statement.evidence.report_id, quote=quote) if quote else None
        candidate.add(Mention(statement, chosen=chosen))
    return candidate


def _tidy(text: str) -> str:
    return " ".join(text.split()).rstrip(".")


def _corrected(batch: Sequence[Brief], reply: Themes, domain: Domain) -> dict[int, Reading]:
    shown, briefs = _shown(batch), {brief.audit.id: brief for brief in batch}
    readings = {}
    # To put a report under a theme is to say that it is adverse.
    for theme in reply.themes:
        for name in [*theme.evidence, *(part.evidence for part in theme.parts)]:
            brief = briefs[shown[name].evidence.report_id]
            if brief.reading.outcome != "adverse" and brief.audit.id not in readings:
                readings[brief.audit.id] = reading_of(brief.audit, "adverse", shown[name], domain)
    for correction in reply.corrections:
        headline = shown.get(correction.headline or "")
        audit = briefs[correction.report].audit
        reading = reading_of(audit, correction.outcome, headline, domain)
        # The model says which figure is at stake. Its kind stays code's to say, so one that is no loss is not shown.
        named = [one for one in (headline.amounts if headline else []) if one.text == correction.amount][:1]
        named = [one for one in named if one.kind in LOSSES and correction.outcome == "adverse"]
        amounts = [settled(one, audit, domain) for one in named]
        readings[correction.report] = reading.model_copy(update={"amounts": amounts})
    return readings


def _same_headings(themes: Sequence[Candidate]) -> list[Candidate]:
    by_heading: dict[str, list[Candidate]] = {}
    for theme in themes:
        by_heading.setdefault(theme.heading.casefold(), []).append(theme)
    return [_joined(same[0].heading, same[0].requirement, same) for same in by_heading.values()]


def _joined(heading: str, requirement: str, members: Sequence[Candidate]) -> Candidate:
    largest = max(members, key=lambda member: len(member.mentions))
    joined = Candidate(_tidy(heading), _tidy(requirement), largest.deficiency, explains=largest.explains)
    for member in members:
        for mentions in member.mentions.values():
            for mention in mentions:
                joined.add(mention)
    return joined


def _merge(question: Question, themes: list[Candidate], model: Model, limits: list[str]) -> list[Candidate]:
    """Batches name the same theme in different words. Sorted by kind, like stays with like if this is split too."""
    numbered = list(enumerate(sorted(themes, key=lambda theme: (theme.deficiency or "~", theme.heading)), 1))
    answers = model.ask_batches("analyst/merge", MergedThemes, numbered, check=_check_merge, question=question.text)
    merged = []
    for batch, reply in answers:
        left = dict(batch)
        for theme in reply.themes if reply else []:
            merged.append(_joined(theme.heading, theme.requirement, [left.pop(member) for member in theme.members]))
        merged += left.values()
    if len(answers) > 1 or answers[0][1] is None:
        limits.append("The reports were read in batches whose themes could not all be compared, so some may overlap.")
    return _same_headings(merged)


def _check_merge(batch: Sequence[tuple[int, Candidate]], reply: MergedThemes) -> None:
    free = {number for number, _ in batch}
    for theme in reply.themes:
        if problem := next(_heading_problems(theme.heading, theme.requirement), None):
            raise ValueError(problem)
        if not theme.members:
            raise ValueError(f'"{theme.heading}" has no members.')
        for member in theme.members:
            if member not in free:
                raise ValueError(f"Theme {member} is not in the list, or is used twice.")
            free.remove(member)


def _limits(unread: list[int], shortened: list[int]) -> list[str]:
    limits = []
    if unread:
        limits.append(
            f"The model gave no usable reading of {_reports(unread)}, left out of themes, outcomes and amounts."
        )
    if shortened:
        limits.append(f"In {_reports(shortened)}, only the leading findings were read for themes.")
    return limits


def _reports(reports: Collection[int]) -> str:
    return f"{len(reports):,} {'report' if len(reports) == 1 else 'reports'}"
