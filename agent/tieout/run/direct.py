"""What each kind of task does for a direct answer."""

from dataclasses import replace

from tieout.contracts import layout
from tieout.contracts.answers import Answers
from tieout.contracts.evaluation import REVIEWER, Evaluation
from tieout.contracts.evidence import Research, Span
from tieout.contracts.outline import Chapter, Outline
from tieout.contracts.report import Report
from tieout.contracts.run import Run
from tieout.contracts.scope import Scope
from tieout.domain.answers import FACT
from tieout.domain.folder import Domain
from tieout.evidence.amounts import registered
from tieout.roles.analyst.answers import weigh, with_every_part, withdraw
from tieout.roles.analyst.withdrawal import challenged
from tieout.roles.report_writer.direct import revise_answer, write_answer
from tieout.roles.report_writer.direct.material import AnswerMaterial
from tieout.roles.sql_agent.direct import look_up, sheet_for
from tieout.roles.sql_agent.direct.sheet import Sheet
from tieout.run.job import Inputs, Job, Outcome


def answer_part(job: Job) -> Outcome:
    if job.task.chapter == layout.GAP:
        return _seek_again(job)
    before = [number for found in _sought(job.inputs) for answer in found.answers for number in answer.about]
    sheet = _sheet(job, job.inputs.chapter(), before)
    return Outcome(*sheet.close(job.engine.answer_part(sheet)))


def _seek_again(job: Job) -> Outcome:
    """For each part that the evaluator found missed: the best passages of the same reports."""
    chapters = {chapter.id: chapter for chapter in job.inputs.read(layout.OUTLINE, Outline).chapters}
    found, spans = Research(chapter=layout.GAP, reason="The best passages for each part that was missed."), list[Span]()
    for gap in job.inputs.read(job.task.inputs[-1], Evaluation).gaps:
        if gap.chapter in chapters:
            sheet = _sheet(job, chapters[gap.chapter], [])
            sheet.part, sheet.reports = sheet.part.model_copy(update={"kind": FACT}), sheet.reports[:6]
            own, more = sheet.close(look_up(sheet))
            again = [answer.model_copy(update={"is_retry": True}) for answer in own.answers]
            changes = {"steps": own.steps, "answers": found.answers + again, "limits": found.limits + own.limits}
            found, spans = found.model_copy(update=changes), spans + more
    return Outcome(found, spans)


def _sheet(job: Job, chapter: Chapter, before: list[int]) -> Sheet:
    inputs = job.inputs
    return sheet_for(chapter, inputs.question(), inputs.read(layout.SCOPE, Scope), inputs.sources(), before, job.desk)


def _sought(inputs: Inputs) -> list[Research]:
    return [inputs.read(name, Research) for name in inputs.task.inputs if name.startswith("research/")]


def weigh_evidence(job: Job) -> Outcome:
    evidence = job.inputs.evidence().values()
    answers = with_every_part(weigh(_sought(job.inputs), evidence, job.desk), job.inputs.question())
    readings = job.desk.register.readings({piece.report_id for piece in evidence})
    readers = sorted({reading.reader for _, reading in readings.values()})
    return Outcome(answers.model_copy(update={"registered": registered(evidence, readings), "readers": readers}))


def material_of(inputs: Inputs, domain: Domain) -> AnswerMaterial:
    """With whatever one more retrieval found."""
    answers, evidence = inputs.read(layout.ANSWERS, Answers), inputs.evidence()
    again = weigh(_sought(inputs), evidence.values())
    return AnswerMaterial(
        run=inputs.read(layout.RUN, Run),
        question=inputs.question(),
        scope=inputs.read(layout.SCOPE, Scope),
        outline=inputs.read(layout.OUTLINE, Outline),
        sources={source.report_id: source for source in inputs.sources()},
        evidence=evidence,
        answers=answers.model_copy(
            update={"parts": answers.parts + again.parts, "limits": answers.limits + again.limits}
        ),
        domain=domain,
    )


def write(job: Job) -> Outcome:
    return Outcome(write_answer(material_of(job.inputs, job.desk.domain), job.engine.open_answer))


def revise(job: Job) -> Outcome:
    cycle = job.task.cycle or 2
    draft = job.inputs.read(layout.draft(cycle - 1), Report)
    material = material_of(job.inputs, job.desk.domain)
    doubted = challenged(draft, [fault for fault in job.task.faults if fault.check == REVIEWER])
    if gone := {*draft.withdrawn, *doubted.ids}:
        material = replace(material, answers=withdraw(material.answers, gone, job.desk))
    return Outcome(revise_answer(draft, job.task.faults, cycle, material))
