"""Runs the tasks whose dependencies are settled, until none is left or a checkpoint is due."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace

from tieout.contracts import layout
from tieout.contracts.errors import BadReply, QueryRefused, Stopped, UsageError
from tieout.contracts.evidence import Research
from tieout.contracts.question import Question
from tieout.contracts.run import Checkpoint
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Settings
from tieout.contracts.task import Task
from tieout.llm.budget import INTERRUPTED, Allowance, Budget
from tieout.llm.instructed import Instructed
from tieout.roles.desk import Desk
from tieout.roles.planner.plan import check_plan
from tieout.run.allowance import calls_for
from tieout.run.engine import builtin_engine, model_engine
from tieout.run.job import Inputs, Job, Outcome
from tieout.run.kinds import check_role, kind_of
from tieout.run.ledger import SETTLED, Ledger
from tieout.text.templates import ended


class NoEvidence(Exception):
    """Nothing in the corpus answers the question. The message names what matched nothing."""


class TaskFailed(Exception):
    """A task without which there can be no report."""


@dataclass
class Scheduler:
    ledger: Ledger
    settings: Settings
    desk: Desk
    """Each task gets a copy."""
    pause_at: set[Checkpoint]
    pause_narrow_at: set[Checkpoint]
    """For a narrow question, in place of `pause_at`."""
    tell: Callable[[str], None]
    cancel: threading.Event
    budget: Budget

    def work(self) -> Checkpoint | None:
        while wave := self._next_wave():
            scope = self._scope(wave[0])
            if (checkpoint := kind_of(wave[0]).checkpoint) and self._pauses_at(checkpoint):
                return checkpoint
            if self.cancel.is_set():
                raise Stopped(INTERRUPTED)
            self.budget.check_time()
            jobs = [self._begin(task, scope) for task in wave]
            model = self.desk.model
            results = model.each(_do, jobs) if model and len(jobs) > 1 else map(_do, jobs)
            for job, (outcome, failure) in zip(jobs, results, strict=True):
                task = job.task.model_copy(update={"calls": job.allowance.spent})
                self.ledger.commit(task, job.desk, outcome, failure)
                self.ledger.folder.log("failed" if failure else "done", failure or job.task.title, job.task.task_id)
        return None

    def _pauses_at(self, checkpoint: Checkpoint) -> bool:
        return checkpoint in self.pause_at and (checkpoint in self.pause_narrow_at or not self._is_narrow())

    def _is_narrow(self) -> bool:
        return bool(self.ledger.folder.read(layout.QUESTION, Question).parts)

    def _next_wave(self) -> list[Task]:
        """The first task that is ready and, if it is a chapter's retrieval, all the others that are."""
        tasks = self.ledger.tasks
        try:
            check_plan(list(tasks.values()))
            for task in tasks.values():
                check_role(task)
        except ValueError as error:
            raise UsageError(f"The plan in {self.ledger.folder.path / 'tasks'} cannot run: {error}.") from None
        for task in tasks.values():
            if task.status == "failed" and task.chapter is None:
                raise TaskFailed(f"{task.title} ({task.task_id}) failed. {task.outcome}")
        ready = [
            task
            for task in tasks.values()
            if task.status not in SETTLED and all(tasks[other].status in SETTLED for other in task.depends_on)
        ]
        retrievals = [task for task in ready if task.kind == "evidence_retrieval" and task.chapter]
        return retrievals if ready and ready[0] in retrievals else ready[:1]

    def _scope(self, task: Task) -> frozenset[int] | None:
        if task.kind in ("question", "corpus_scope"):
            return None
        scope = self.ledger.folder.read(layout.SCOPE, Scope)
        if not scope.included:
            raise NoEvidence(scope.unmatched or "No report in the corpus matches the question.")
        if task.kind == "analysis" and not self.ledger.pool.evidence:
            sought = [other for other in self.ledger.tasks.values() if other.chapter]
            if not any(other.status == "done" and self._computed(other) for other in sought):
                if failed := [other for other in sought if other.status == "failed"]:
                    raise TaskFailed(f"{failed[0].title} ({failed[0].task_id}) failed. {failed[0].outcome}")
                nearest = scope.included[0]
                raise NoEvidence(
                    f"The reports in scope ({len(scope.included)}) hold no text that answers the question."
                    f" The nearest is {nearest.external_id}, “{nearest.title}”."
                    " Ask in other words, or add reports with `tieout ingest`."
                )
        return scope.report_ids

    def _computed(self, task: Task) -> bool:
        return bool(self.ledger.folder.read(task.outputs[0], Research).metrics)

    def _begin(self, task: Task, scope: frozenset[int] | None) -> Job:
        folder = self.ledger.folder

        def note(message: str) -> None:
            folder.log("note", message, task.task_id)
            self.tell(f"  {message}")

        self.ledger.mark(task, "running")
        folder.log("started", task.title, task.task_id)
        self.tell(f"{task.role.replace('_', ' ')}: {task.title}")
        first = len(self.ledger.queries) + 1
        tasks = list(self.ledger.tasks.values())
        is_limited = self.desk.model and task.kind != "question" and self._is_narrow()
        allowance = Allowance(calls_for(task, tasks)) if is_limited else Allowance()
        model = self.desk.model and Instructed(self.desk.model, task.instructions, allowance)
        desk = replace(
            self.desk, model=model, scope=scope, task_id=task.task_id, first_query=first, note=note, queries=[]
        )
        engine = model_engine(model) if model else builtin_engine()
        return Job(
            task,
            Inputs(folder, task),
            desk,
            engine,
            self.settings,
            tasks,
            allowance,
            task.instructions != kind_of(task).instructions,
        )


def _do(job: Job) -> tuple[Outcome, str | None]:
    try:
        return kind_of(job.task).do(job), None
    except (BadReply, QueryRefused) as error:
        if job.task.chapter is None:
            return Outcome(), str(error)
        # One chapter's failure does not stop the rest, and the reader is told.
        limit = f"One step failed, and what it was to find is missing from this report. {ended(job.task.title)}"
        return Outcome(Research(chapter=job.task.chapter, reason=str(error), limits=[limit])), str(error)
