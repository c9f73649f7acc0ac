"""What each kind of task does: it reads the files that the task names, calls its role, and hands back files."""

from collections.abc import Sequence

from tieout.contracts import layout
from tieout.contracts.errors import UsageError
from tieout.contracts.evaluation import REVIEWER, Evaluation
from tieout.contracts.outline import Chapter, Outline, Subsection
from tieout.contracts.question import Question
from tieout.contracts.report import Report
from tieout.contracts.run import Run
from tieout.contracts.scope import Scope, Sources
from tieout.contracts.task import Task
from tieout.corpus.lookups import SOURCES_SQL, TAGS_SQL, sources_from
from tieout.domain.answers import answer_kinds
from tieout.roles.analyst import analyze
from tieout.roles.analyst.withdrawal import challenged, recount
from tieout.roles.desk import Desk
from tieout.roles.evaluator import evaluate
from tieout.roles.planner.frame import refine
from tieout.roles.planner.outline import direct_outline, draw_outline
from tieout.roles.planner.plan import plan, revision_tasks
from tieout.roles.report_writer import write
from tieout.roles.sql_agent.direct import look_up, part_of
from tieout.roles.sql_agent.direct.scope import scope_of_parts, topic_scope
from tieout.roles.sql_agent.direct.sheet import Sheet
from tieout.roles.sql_agent.research import research
from tieout.roles.sql_agent.research.retrieval import Retrieval
from tieout.roles.sql_agent.scope import find_scope
from tieout.roles.sql_agent.scope.registry import vetted
from tieout.run.engine import Engine
from tieout.run.job import Job, Outcome


def read_question(job: Job) -> Outcome:
    run = job.inputs.read(layout.RUN, Run)
    return Outcome(refine(run.question, run.filters, job.desk, job.engine.read_question, run.after))


def scope_for(question: Question, desk: Desk, engine: Engine) -> Scope:
    if question.parts:
        scope = scope_of_parts(question, desk, engine.choose_audit)
    elif question.within is None:
        scope = find_scope(question, desk, engine.screener)
    else:
        scope = topic_scope(question.frame, question, desk)
    return vetted(scope, question, desk)


def choose_scope(job: Job) -> Outcome:
    scope = scope_for(job.inputs.question(), job.desk, job.engine)
    job.desk.note(f"Reports in scope: {len(scope.included)}. Near misses: {len(scope.near_misses)}.")
    return Outcome(scope)


def retrieve_details(job: Job) -> Outcome:
    scope = job.inputs.read(layout.SCOPE, Scope)
    reports = job.desk.query(SOURCES_SQL, "The details of the reports in scope")
    tags = job.desk.query(TAGS_SQL, "The states and programs of the reports in scope")
    if reports.truncated or tags.truncated:
        raise UsageError(
            f"The scope of {len(scope.included):,} reports is too large for a limit of {job.settings.max_rows:,} rows."
            " Narrow the question, or raise the max_rows setting."
        )
    by_id = {source.report_id: source for source in sources_from(reports, tags, job.desk.domain)}
    sources = [by_id[entry.report_id] for entry in scope.included if entry.report_id in by_id]
    found = Sources(sources=sources, queries=[reports.id, tags.id])
    if scope.chosen:  # for a narrow question, a model reads only what bears on it
        return Outcome(found)
    job.engine.reader.read(job.desk.register, [source.report_id for source in sources], job.desk.note)
    # Only now, since a model's reading numbers the findings and statements afresh.
    mixed = [entry.report_id for entry in scope.included if entry.findings is not None or entry.screened]
    parts = job.engine.choose_parts(job.inputs.question(), mixed, job.desk) if mixed else {}
    named = set(job.inputs.question().filters.include)
    ranked = (one for one in scope.included if one.is_open and named.isdisjoint({one.external_id, str(one.report_id)}))
    chances = {one.report_id: one.probability for one in ranked}
    return Outcome(found.model_copy(update={"on_topic": parts, "chances": chances}))


def draft_outline(job: Job) -> Outcome:
    question = job.inputs.question()
    if question.parts:
        return Outcome(direct_outline(question, job.desk.domain))
    return Outcome(draw_outline(question, job.inputs.sources(), job.settings.style, job.desk, job.engine.outliner))


def write_tasks(job: Job) -> Outcome:
    outline, by_parts = job.inputs.read(layout.OUTLINE, Outline), bool(answer_kinds(job.desk.domain).surveys)
    return Outcome(tasks=plan(outline, len(job.tasks), job.task.task_id, by_parts=by_parts))


def _chapter(job: Job) -> Chapter:
    if job.task.chapter == layout.GAP:
        gaps = job.inputs.read(job.task.inputs[-1], Evaluation).gaps
        subsections = [Subsection(title=gap.missing, look_for=gap.look_for) for gap in gaps]
        covers = " ".join(gap.missing for gap in gaps)
        return Chapter.model_construct(id=layout.GAP, title="Further evidence", covers=covers, subsections=subsections)
    return job.inputs.chapter()


def retrieve_evidence(job: Job) -> Outcome:
    inputs = job.inputs
    retrieval = Retrieval(
        inputs.question(), _chapter(job), inputs.sources(), inputs.on_topic(), job.desk, job.instructed
    )
    return Outcome(*research(retrieval, job.engine.researcher))


def compute_metrics(job: Job) -> Outcome:
    """For a chapter of numbers in a survey: the reports in scope, counted."""
    question, sources = job.inputs.question(), {source.report_id: source for source in job.inputs.sources()}
    chapter = _chapter(job)
    sheet = Sheet(chapter.id, part_of(chapter, question), question.frame, list(sources), sources, job.desk)
    return Outcome(sheet.close(look_up(sheet))[0])


def analyze_evidence(job: Job) -> Outcome:
    inputs = job.inputs
    outline, evidence = inputs.read(layout.OUTLINE, Outline), list(inputs.evidence().values())
    scope = inputs.read(layout.SOURCES, Sources)
    return Outcome(analyze(inputs.question(), outline, scope, evidence, job.desk, job.engine.grouper))


def count_again(job: Job) -> Outcome:
    inputs = job.inputs
    faulted = challenged(inputs.read(layout.draft((job.task.cycle or 2) - 1), Report), job.task.faults)
    sources = {source.report_id: source for source in inputs.sources()}
    return Outcome(recount(inputs.analysis(), faulted, inputs.evidence(), sources, job.desk, job.engine.grouper))


def write_report(job: Job) -> Outcome:
    return Outcome(write(job.inputs.material(), job.desk.domain, job.engine.author))


def revise_report(job: Job) -> Outcome:
    from tieout.roles.report_writer.revision import revise

    cycle = job.task.cycle or 2
    draft = job.inputs.read(layout.draft(cycle - 1), Report)
    gaps = job.inputs.read(layout.evaluation(cycle - 1), Evaluation).gaps if cycle == 2 else []
    return Outcome(
        revise(draft, job.task.faults, gaps, cycle, job.inputs.material(), job.desk.domain, job.engine.author)
    )


def _needs_retrieval(draft: Report, evaluation: Evaluation, tasks: Sequence[Task]) -> bool:
    """There is one more at most. A part that is missed only because its claim is at fault is first revised."""
    if not draft.parts:
        return evaluation.cycle == 1 and bool(evaluation.gaps)
    faulty = {fault.claim_id for fault in evaluation.faults}
    mendable = {part.chapter for part in draft.parts if faulty.intersection(part.claims)}
    is_spent = any(task.chapter == layout.GAP for task in tasks)
    return not is_spent and any(gap.chapter not in mendable for gap in evaluation.gaps)


def evaluate_draft(job: Job) -> Outcome:
    inputs, cycle = job.inputs, job.task.cycle or 1
    previous = None
    if cycle > 1:
        previous = inputs.read(layout.draft(cycle - 1), Report), inputs.read(layout.evaluation(cycle - 1), Evaluation)
    sources = {source.report_id: source for source in inputs.sources()}
    draft = inputs.read(layout.draft(cycle), Report)
    evaluation = evaluate(
        inputs.question(),
        draft,
        inputs.evidence(),
        sources,
        job.desk,
        job.engine.referee,
        cycle=cycle,
        previous=previous,
    )
    job.desk.note(f"Statements checked: {sum(1 for _ in draft.statements())}. Faults: {len(evaluation.faults)}.")
    # A reviewer's challenge starts the count of cycles afresh.
    reviewed = [task.cycle or 1 for task in job.tasks if any(fault.check == REVIEWER for fault in task.faults)]
    last = cycle - max(reviewed, default=1) + 1 >= job.settings.max_cycles
    gap = _needs_retrieval(draft, evaluation, job.tasks)
    if last or not (evaluation.faults or gap):
        return Outcome(evaluation)
    return Outcome(
        evaluation,
        tasks=revision_tasks(job.tasks, evaluation.faults, gap=gap, recount=bool(challenged(draft, evaluation.faults))),
    )
