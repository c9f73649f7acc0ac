"""The five scores. Code gives those that it can count, a model the rest, and what neither gave is "not assessed"."""

from collections.abc import Mapping
from typing import get_args

from pydantic import BaseModel

from tieout.contracts.corpus import Source
from tieout.contracts.errors import BadReply
from tieout.contracts.evaluation import Criterion, Fault, Gap, Score, Verdict
from tieout.contracts.question import Question
from tieout.contracts.report import Report
from tieout.evidence.citations import uncited
from tieout.evidence.titles import require_no_result
from tieout.llm.model import Model

_BY_MODEL: tuple[Criterion, ...] = ("question_coverage", "narrative_quality", "actionability", "residual_risk")
_MOST_READ = 9_000
"""Characters of the report that the model appraises."""
_OLD = 10
"""Years after which an audit may no longer describe the programme."""


class Mark(BaseModel):
    reason: str
    score: int


class Missing(BaseModel):
    missing: str
    look_for: list[str]
    material: bool
    chapter: str = ""


class Appraisal(BaseModel):
    question_coverage: Mark
    narrative_quality: Mark
    actionability: Mark
    residual_risk: Mark
    gaps: list[Missing] = []

    def material_gaps(self) -> list[Gap]:
        return [
            Gap(missing=gap.missing, look_for=gap.look_for, chapter=gap.chapter or None)
            for gap in self.gaps
            if gap.material and gap.missing
        ][:2]


def appraise(question: Question, report: Report, studied: int, model: Model, *, gaps: bool) -> Appraisal | None:
    """None: the model gave no usable reply."""
    try:
        return model.ask(
            "evaluator/appraise",
            Appraisal,
            check=lambda appraisal: _check(appraisal, question.text),
            question=question,
            sections=_abridged(report, min(_MOST_READ, model.room * 3 // 4)),
            studied=studied,
            gaps=gaps,
        )
    except BadReply:
        return None


def _check(appraisal: Appraisal, question: str) -> None:
    for gap in appraisal.material_gaps():
        require_no_result(gap.missing, question)  # it becomes a heading
    for criterion in _BY_MODEL:
        mark = getattr(appraisal, criterion)
        if not 1 <= mark.score <= 5 or not mark.reason.strip():
            raise ValueError(f"{criterion} needs a score from 1 to 5 and a reason.")


def _abridged(report: Report, room: int) -> list[dict[str, object]]:
    """Every heading the whole summary and account of the limits, and as many sentences of each other section as fit."""
    tables = {table.id: f"{table.title} ({len(table.rows)} rows)" for table in report.tables}
    lines = [
        [f"{c.label}: {text}" if c.label else text for c in section.claims if (text := uncited(c.text))] + section.notes
        for section in report.sections
    ]
    shown: list[list[str]] = [[] for _ in lines]
    room -= sum(len(section.title) + 40 for section in report.sections)
    turns = sorted(
        (-1 if section.part in ("summary", "reading") else depth, place, depth)
        for place, section in enumerate(report.sections)
        for depth in range(len(lines[place]))
    )
    for _, place, depth in turns:
        if (room := room - len(lines[place][depth])) < 0:
            break
        shown[place].append(lines[place][depth])
    return [
        {
            "id": section.id,
            "title": section.title,
            "level": section.level,
            "lines": shown[place],
            "unshown": len(lines[place]) - len(shown[place]),
            "tables": [tables[name] for name in section.tables if name in tables],
        }
        for place, section in enumerate(report.sections)
    ]


def scores(
    report: Report,
    faults: list[Fault],
    verdicts: list[Verdict],
    sources: Mapping[int, Source],
    unjudged: int | None,
    appraisal: Appraisal | None,
    earlier: list[Score],
    gaps: list[Gap],
) -> list[Score]:
    """`unjudged` is None when there is no model."""
    given: dict[Criterion, tuple[int | None, str]] = {"grounding": _grounding(report, faults, verdicts, unjudged)}
    if report.parts:
        given |= {"question_coverage": _coverage(report, gaps)}
        return [Score(criterion=name, score=score, reason=reason) for name, (score, reason) in given.items()]
    if appraisal:
        marks = {criterion: getattr(appraisal, criterion) for criterion in _BY_MODEL}
        given |= {name: (mark.score, mark.reason.strip()) for name, mark in marks.items()}
    elif unjudged is not None and any(score.criterion == "narrative_quality" and score.score for score in earlier):
        given |= {score.criterion: (score.score, score.reason) for score in earlier if score.criterion in _BY_MODEL}
    else:
        cites = f"The report cites {len(report.sources)} of the {len(sources)} reports studied."
        why = "it takes a reader" if unjudged is None else "the model gave no usable reply"
        given |= {
            "question_coverage": (
                None,
                f"Not assessed: {why}. {cites}",
            ),
            "narrative_quality": (None, f"Not assessed: {why}."),
            "actionability": _actionability(report),
            "residual_risk": _residual_risk(report, sources),
        }
    return [Score(criterion=name, score=given[name][0], reason=given[name][1]) for name in get_args(Criterion)]


def _coverage(report: Report, gaps: list[Gap]) -> tuple[int | None, str]:
    missed = {gap.chapter for gap in gaps}
    outcomes = ["no" if part.chapter in missed else part.answered for part in report.parts]
    whole, some = outcomes.count("yes"), outcomes.count("partly")
    reason = f"Parts of the question: {len(outcomes)}. Answered: {whole}. Answered in part: {some}."
    return 1 + round(4 * (whole + some / 2) / len(outcomes)), reason


def _grounding(
    report: Report, faults: list[Fault], verdicts: list[Verdict], unjudged: int | None
) -> tuple[int | None, str]:
    total = sum(1 for _ in report.statements())
    if not total:
        return None, "Not assessed: the report makes no statement."
    reason = f"{len(verdicts)} of {total} statements passed."
    if unjudged is None:
        reason += " They are tied to their sources by exact checks; no model read them."
    else:
        reason += f" A model also read {sum(verdict.judged for verdict in verdicts)} of them against their evidence."
    if unjudged:
        reason += f" {unjudged} that it should have read went unjudged, and passed the exact checks only."
    if not faults:
        return 4 if unjudged else 5, reason
    failed = 1 - len(verdicts) / total
    return 3 if failed <= 0.05 else 2 if failed <= 0.2 else 1, reason


def _actionability(report: Report) -> tuple[int | None, str]:
    steps = [claim for claim in report.statements() if claim.kind == "suggestion"]
    themes = [section for section in report.sections if section.part == "findings" and section.theme][:5]
    if not steps or not themes:
        return None, "Not assessed: the report has no themes with steps to take."
    prompted = {name for claim in steps for name in claim.evidence}
    planned = {s.theme for s in report.sections if any(claim.kind == "suggestion" for claim in s.claims)}
    served = sum(theme.theme in planned or bool(prompted.intersection(theme.evidence)) for theme in themes)
    # Code can see that steps are there, but not that they are good ones, so it never gives a 5.
    return 1 + round(3 * served / len(themes)), (
        f"{served} of the {len(themes)} leading themes have a cited step to take. Their aptness was not assessed."
    )


def _residual_risk(report: Report, sources: Mapping[int, Source]) -> tuple[int | None, str]:
    risks = []
    if len(sources) < 5:
        risks.append(f"only {len(sources)} report{'s were' if len(sources) != 1 else ' was'} studied")
    today = int(report.date[:4]) if report.date[:4].isdigit() else None
    years = [source.year for source in sources.values() if source.year and today and source.year <= today]
    if today and years and today - max(years) > _OLD:
        risks.append(f"the newest report is from {max(years)}")
    if len(sources) > 1 and len({source.auditor for source in sources.values()}) == 1:
        risks.append("all the reports have one publisher")
    if report.removed:
        risks.append("statements that failed were taken out")
    found = f"{'; '.join(risks)}." if risks else "the evidence is neither thin nor old."
    return 5 - len(risks), f"{found[0].upper()}{found[1:]} Whether the sources were right was not assessed."
