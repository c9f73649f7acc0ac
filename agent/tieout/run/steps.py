"""What each kind of task does: it reads the files that the task names, calls its role, and hands back files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from tieout.contracts import layout
from tieout.contracts.analysis import Analysis
from tieout.contracts.base import Record
from tieout.contracts.corpus import Source, Sources
from tieout.contracts.errors import UsageError
from tieout.contracts.evaluation import REVIEWER, Evaluation
from tieout.contracts.evidence import Evidence, Research, Span
from tieout.contracts.outline import Chapter, Outline, Subsection
from tieout.contracts.question import Question
from tieout.contracts.report import Report
from tieout.contracts.run import Run
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Settings
from tieout.contracts.task import Kind, Task
from tieout.corpus.lookups import SOURCES_SQL, TAGS_SQL, sources_from
from tieout.roles.analyst import analyse
from tieout.roles.desk import Desk
from tieout.roles.evaluator import evaluate
from tieout.roles.planner.frame import refine
from tieout.roles.planner.outline import draw_outline
from tieout.roles.planner.plan import check_outline, plan, revision_tasks
from tieout.roles.report_writer import Material, write
from tieout.roles.sql_agent.research import research
from tieout.roles.sql_agent.scope import find_scope
from tieout.run.folder import BadFile, RunFolder

R = TypeVar("R", bound=Record)


class Inputs(NamedTuple):
    """The run folder as a role sees it: only what its task names."""

    folder: RunFolder
    task: Task

    def read(self, name: str, contract: type[R]) -> R:
        return self.folder.read(self._named(name), contract)

    def evidence(self) -> dict[str, Evidence]:
        self._named(layout.EVIDENCE)
        return self.folder.evidence()

    def question(self) -> Question:
        return self.read(layout.QUESTION, Question)

    def sources(self) -> list[Source]:
        return self.read(layout.SOURCES, Sources).sources

    def material(self) -> Material:
        sought = [self.read(name, Research) for name in self.task.inputs if name.startswith("research/")]
        return Material(
            run=self.read(layout.RUN, Run),
            question=self.question(),
            scope=self.read(layout.SCOPE, Scope),
            outline=self.read(layout.OUTLINE, Outline),
            sources={source.report_id: source for source in self.sources()},
            evidence=self.evidence(),
            analysis=self.read(layout.ANALYSIS, Analysis),
            research={found.chapter: found for found in sought},
        )

    def _named(self, name: str) -> str:
        if name not in self.task.inputs:
            raise BadFile(f"{layout.task(self.task.task_id)}: inputs must name {name}.")
        return name


class Job(NamedTuple):
    task: Task
    inputs: Inputs
    desk: Desk
    settings: Settings
    tasks: Sequence[Task]


@dataclass(frozen=True)
class Outcome:
    output: Record | None = None
    """The first of the task's outputs."""
    spans: list[Span] | None = None
    """For the gate."""
    tasks: list[Task] = field(default_factory=list)


def _question(job: Job) -> Outcome:
    run = job.inputs.read(layout.RUN, Run)
    return Outcome(refine(run.question, run.filters, job.desk))


def _scope(job: Job) -> Outcome:
    scope = find_scope(job.inputs.question(), job.desk)
    job.desk.note(f"Reports in scope: {len(scope.included)}. Near misses: {len(scope.near_misses)}.")
    return Outcome(scope)


def _details(job: Job) -> Outcome:
    scope = job.inputs.read(layout.SCOPE, Scope)
    reports = job.desk.query(SOURCES_SQL, "The details of the reports in scope")
    tags = job.desk.query(TAGS_SQL, "The states and programmes of the reports in scope")
    if reports.truncated or tags.truncated:
        raise UsageError(
            f"The scope of {len(scope.included):,} reports is too large for a limit of {job.settings.max_rows:,} rows."
            " Narrow the question, or raise the max_rows setting."
        )
    by_id = {source.report_id: source for source in sources_from(reports, tags)}
    sources = [by_id[entry.report_id] for entry in scope.included if entry.report_id in by_id]
    return Outcome(Sources(sources=sources, queries=[reports.id, tags.id]))


def _outline(job: Job) -> Outcome:
    outline = draw_outline(job.inputs.question(), job.inputs.sources(), job.settings.style, job.desk, check_outline)
    return Outcome(outline)


def _plan(job: Job) -> Outcome:
    return Outcome(tasks=plan(job.inputs.read(layout.OUTLINE, Outline), len(job.tasks), job.task.task_id))


def _chapter(job: Job) -> Chapter:
    if job.task.chapter == layout.GAP:
        gaps = job.inputs.read(job.task.inputs[-1], Evaluation).gaps
        subsections = [Subsection(title=gap.missing, look_for=gap.look_for) for gap in gaps]
        covers = " ".join(gap.missing for gap in gaps)
        return Chapter.model_construct(id=layout.GAP, title="Further evidence", covers=covers, subsections=subsections)
    for chapter in job.inputs.read(layout.OUTLINE, Outline).chapters:
        if chapter.id == job.task.chapter:
            return chapter
    raise BadFile(f"{layout.task(job.task.task_id)}: chapter {job.task.chapter} is not in {layout.OUTLINE}.")


def _retrieval(job: Job) -> Outcome:
    if job.task.chapter is None:
        return _details(job)
    found, spans = research(job.inputs.question(), _chapter(job), job.inputs.sources(), job.desk)
    return Outcome(found, spans)


def _metric(job: Job) -> Outcome:
    from tieout.roles.sql_agent.numbers import measure

    return Outcome(measure(job.inputs.question(), _chapter(job), job.inputs.sources(), job.desk))


def _analysis(job: Job) -> Outcome:
    inputs = job.inputs
    outline, evidence = inputs.read(layout.OUTLINE, Outline), list(inputs.evidence().values())
    return Outcome(analyse(inputs.question(), outline, inputs.sources(), evidence, job.desk))


def _report(job: Job) -> Outcome:
    return Outcome(write(job.inputs.material(), job.desk.domain, job.desk.model))


def _revision(job: Job) -> Outcome:
    from tieout.roles.report_writer.revision import revise

    cycle = job.task.cycle or 2
    draft = job.inputs.read(layout.draft(cycle - 1), Report)
    gaps = job.inputs.read(layout.evaluation(cycle - 1), Evaluation).gaps if cycle == 2 else []
    return Outcome(revise(draft, job.task.faults, gaps, cycle, job.inputs.material(), job.desk.domain, job.desk.model))


def _evaluation(job: Job) -> Outcome:
    inputs, cycle = job.inputs, job.task.cycle or 1
    previous = None
    if cycle > 1:
        previous = inputs.read(layout.draft(cycle - 1), Report), inputs.read(layout.evaluation(cycle - 1), Evaluation)
    sources = {source.report_id: source for source in inputs.sources()}
    draft = inputs.read(layout.draft(cycle), Report)
    evaluation = evaluate(
        inputs.question(), draft, inputs.evidence(), sources, job.desk, cycle=cycle, previous=previous
    )
    job.desk.note(f"Statements checked: {sum(1 for _ in draft.statements())}. Faults: {len(evaluation.faults)}.")
    # A reviewer's challenge starts the count of cycles afresh.
    challenged = [task.cycle or 1 for task in job.tasks if any(fault.check == REVIEWER for fault in task.faults)]
    last = cycle - max(challenged, default=1) + 1 >= job.settings.max_cycles
    gap = cycle == 1 and bool(evaluation.gaps)
    if last or not (evaluation.faults or gap):
        return Outcome(evaluation)
    return Outcome(evaluation, tasks=revision_tasks(job.tasks, evaluation.faults, gap=gap))


STEPS: dict[Kind, Callable[[Job], Outcome]] = {
    "question": _question,
    "corpus_scope": _scope,
    "outline": _outline,
    "plan": _plan,
    "evidence_retrieval": _retrieval,
    "metric": _metric,
    "analysis": _analysis,
    "report": _report,
    "report_revision": _revision,
    "evaluation": _evaluation,
}
