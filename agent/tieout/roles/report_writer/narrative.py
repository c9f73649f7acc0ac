"""The model engine's wording. The model points at evidence and words sentences; code adds the citations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from tieout.contracts.analysis import Excerpt, Theme
from tieout.contracts.query import Metric
from tieout.contracts.report import Claim, ClaimKind
from tieout.evidence.titles import auditee, short_title
from tieout.llm.model import Model
from tieout.roles.report_writer.allot import Assignment
from tieout.roles.report_writer.pen import Pen

_SECTIONS_A_CALL = 7
_PROMPTED = ("summary", "theme", "procedure", "questions", "recommendations")
"""These are written from themes or groups; any other section only if it has evidence of its own."""


class Sentence(BaseModel):
    text: str
    kind: ClaimKind
    cites: list[str]
    layout: Literal["paragraph", "continue", "bullet"] = "continue"
    label: Literal["", "Objective", "Population", "Test", "Request", "What to audit first"] = ""


class WrittenSection(BaseModel):
    id: str
    sentences: list[Sentence]


class WrittenSections(BaseModel):
    sections: list[WrittenSection]


@dataclass(frozen=True)
class Line:
    """A piece of evidence as a prompt shows it."""

    id: str
    source: str
    text: str


@dataclass(frozen=True)
class Brief:
    id: str
    job: str
    title: str
    covers: str
    lines: list[Line]
    metrics: list[Metric]
    points: list[str]
    """Themes or groups of recommendations, each with the ids that bear it out."""


def narrate(assignments: Sequence[Assignment], pen: Pen, model: Model) -> list[list[Claim] | None]:
    """The claims of each section, or None where the model gave no usable text."""
    briefs = [_brief(assignment, pen) for assignment in assignments if _is_for_the_model(assignment)]

    def check(batch: Sequence[Brief], reply: WrittenSections) -> None:
        written = {section.id for section in reply.sections if section.sentences}
        if missing := [brief.id for brief in batch if brief.id not in written]:
            raise ValueError(f"No sentences for section {', '.join(missing)}. Write every section, under its own id.")

    # Sections of one job share their instructions, so they share a call.
    briefs.sort(key=lambda brief: {"theme": 0, "procedure": 2, "questions": 2}.get(brief.job, 1))
    bodies: dict[str, list[Claim] | None] = {}
    for batch, reply in model.ask_batches(
        "report_writer/sections",
        WrittenSections,
        briefs,
        most=_SECTIONS_A_CALL,
        check=check,
        question=pen.material.run.question,
        outline=[assignment.section.title for assignment in assignments if assignment.section.level == 1],
        style=pen.material.style,
        year=pen.material.run.started[:4],
    ):
        written = {section.id: section.sentences for section in reply.sections} if reply else {}
        for brief in batch:
            claims = [as_claim(one.text, one.kind, one.cites, pen, one) for one in written.get(brief.id, [])]
            if claims and claims[0].layout == "continue":
                claims[0] = claims[0].model_copy(update={"layout": "paragraph"})
            bodies[brief.id] = claims or None
    return [bodies.get(assignment.section.id, []) for assignment in assignments]


def as_claim(text: str, kind: ClaimKind, cites: Sequence[str], pen: Pen, sentence: Sentence | None = None) -> Claim:
    """An id that is neither evidence nor a metric is kept, for the evaluator to fault."""
    metrics = [name for name in cites if name in pen.material.metrics]
    layout = {"layout": sentence.layout, "label": sentence.label or None} if sentence else {}
    return pen.claim(_curled(text), kind, [name for name in cites if name not in metrics], metrics, **layout)


def _curled(text: str) -> str:
    """Only words in curly quotes are held to be verbatim, so straight ones must not slip by."""
    first, *rest = text.split('"')
    return first + "".join(("“" if number % 2 == 0 else "”") + part for number, part in enumerate(rest))


def _is_for_the_model(assignment: Assignment) -> bool:
    if assignment.job == "summary":
        return True
    if assignment.job in _PROMPTED:
        return bool(assignment.themes or assignment.groups)
    return assignment.job != "reading" and bool(assignment.excerpts)


def line(excerpt: Excerpt, pen: Pen, *, whole: bool = True) -> Line:
    piece, source = pen.material.evidence[excerpt.evidence], pen.material.sources[excerpt.report_id]
    about = [f"report {source.report_id}", auditee(source) or short_title(source.title), str(source.year or "")]
    if auditee(source) and not source.auditee and whole and (title := short_title(source.title)):
        about.append(f"titled {title}")  # a state alone does not say who was audited
    if source.report_id in pen.material.repeats:
        about.append("repeats or sums up other reports, and is not counted")
    if piece.table == "recommendations":
        about.append(f"a recommendation, {piece.status}" if piece.status else "a recommendation")
    if excerpt.item:
        about.append(f"on this theme: {excerpt.item}")
    return Line(piece.id, "; ".join(filter(None, about)), " ".join((piece.quote if whole else excerpt.quote).split()))


def _brief(assignment: Assignment, pen: Pen) -> Brief:
    material, job = pen.material, assignment.job
    shown = [line(excerpt, pen) for excerpt in assignment.excerpts if job != "procedure"]
    metrics: list[str | None] = []
    points = []
    for report_id in sorted(assignment.detailed):
        sample, amount = material.readings[report_id].sample, material.main_amount(report_id)
        shown += [line(material.whole(one.evidence), pen) for one in (sample, amount) if one]
    if job == "financial":
        points += [
            f"Single amount, {kind.replace('_', ' ')}: {one.evidence}"
            for kind, one in material.largest_amounts().items()
        ]
        points += [f"Write {one.metric} as the table does: {one.text}" for one in material.analysis.subtotals]
        metrics += [subtotal.metric for subtotal in material.analysis.subtotals]
        for amount in material.largest_amounts().values():  # its kind may be stated only where it comes up again
            again = (one for one in material.analysis.amounts if one.report_id == amount.report_id)
            shown += [line(material.whole(one.evidence), pen) for one in again if one.value == amount.value][:2]
    if job == "summary":
        totals = material.analysis.totals
        metrics += [metric.id for found in material.research.values() for metric in found.metrics[:12]]
        metrics += [totals.studied.reports, totals.studied.first_year, totals.studied.last_year]
        metrics += [totals.adverse, totals.clean] if material.evidence else []
    if job in ("summary", "procedure", "questions"):
        for theme in assignment.themes:
            examples = theme.excerpts[: 1 if job == "questions" else 2]
            shown += [line(excerpt, pen, whole=False) for excerpt in examples]
            points.append(_point(theme, examples, pen, counts=job == "summary"))
    for group, examples in assignment.groups:
        quoted = [one.evidence for one in examples]
        count = f"{group.reports} = {material.number(group.reports)} reports"
        points.append(f"{group.heading}: {', '.join([count, *quoted])}")
    return Brief(
        id=assignment.section.id,
        job=job,
        title=assignment.section.title,
        covers=assignment.covers if job == "custom" else "",
        lines=list({one.id: one for one in reversed(shown)}.values())[::-1],
        metrics=[material.metrics[name] for name in dict.fromkeys(metrics) if name],
        points=points,
    )


def _point(theme: Theme, examples: Sequence[Excerpt], pen: Pen, *, counts: bool) -> str:
    number, strength = pen.material.number, theme.strength
    facts = [f"{strength.reports} = {number(strength.reports)} reports"] if counts else []
    if counts and (states := pen.states(theme)):
        facts.append(f"{strength.states} = {states}")
    cause = " (a cause)" if theme.nature == "cause" else ""
    return f"{theme.heading}{cause}: {', '.join([*facts, *(excerpt.evidence for excerpt in examples)])}"
