"""The tasks of a run: those that open it, those that follow from the outline, and those that follow a fault."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from tieout.contracts import layout
from tieout.contracts.evaluation import Fault
from tieout.contracts.outline import Chapter, Outline
from tieout.contracts.task import Kind, Task

_RESEARCHED = ("findings", "subjects", "list", "background", "causes", "financial", "recommendations", "custom")


class Planned(NamedTuple):
    """What the planner decides about a task. The rest follows from its kind, which run/kinds.py declares."""

    task_id: str
    kind: Kind
    title: str
    description: str
    depends_on: list[str]
    written_by: str | None
    inputs: Sequence[str] = ()
    """Beside those that every task of its kind has."""
    chapter: str | None = None
    cycle: int | None = None
    faults: Sequence[Fault] = ()
    direct: bool = False


class _Tasks(list[Planned]):
    """New tasks, numbered on from those that exist."""

    def __init__(self, existing: int, written_by: str | None, *, direct: bool = False) -> None:
        super().__init__()
        self._existing, self._written_by, self._direct = existing, written_by, direct

    def add(self, kind: Kind, title: str, description: str, after: Sequence[str], **fields: Any) -> str:
        task_id = f"task_{self._existing + len(self) + 1:03}"
        self.append(
            Planned(task_id, kind, title, description, list(after), self._written_by, direct=self._direct, **fields)
        )
        return task_id

    def add_evaluation(self, cycle: int, after: str) -> None:
        earlier = [layout.draft(cycle - 1), layout.evaluation(cycle - 1)] if cycle > 1 else []
        title, inputs = f"Evaluate draft {cycle}", [layout.draft(cycle), *earlier]
        self.add("evaluation", title, "Does every sentence tie to its source?", [after], inputs=inputs, cycle=cycle)


def opening_tasks(question: str) -> list[Planned]:
    tasks = _Tasks(0, None)
    steps: list[tuple[Kind, str]] = [
        ("question", "Refine the question"),
        ("corpus_scope", "Find the scope"),
        ("evidence_retrieval", "Retrieve the reports' details"),
        ("outline", "Outline the report"),
        ("plan", "Write the tasks"),
    ]
    for kind, title in steps:
        tasks.add(kind, title, question, [task.task_id for task in tasks[-1:]])
    return tasks


def check_outline(outline: Outline) -> None:
    """Raises ValueError, naming the field."""
    seen: set[str] = set()
    for number, chapter in enumerate(outline.chapters):
        if chapter.id in seen:
            raise ValueError(f"chapters[{number}].id: {chapter.id} is used twice")
        is_single = chapter.part != "custom" and chapter.answers is None
        if is_single and any(earlier.part == chapter.part for earlier in outline.chapters[:number]):
            raise ValueError(f"chapters[{number}].part: only one chapter can be {chapter.part}; make this one custom")
        seen.add(chapter.id)
    parts = {chapter.part for chapter in outline.chapters}
    if not parts & {"findings", "subjects", "list", "custom", "numbers", "answer"}:
        raise ValueError(
            "chapters: the plan retrieves nothing; keep a chapter of part findings, list, custom or numbers"
        )


def plan(outline: Outline, existing: int, written_by: str, *, by_parts: bool = False) -> list[Planned]:
    """`by_parts`: the chapters of a survey too are kinds of part."""
    if by_parts or any(chapter.answers is not None for chapter in outline.chapters):
        return _direct_plan(outline, existing, written_by)
    tasks = _Tasks(existing, written_by)
    # The gate credits words to the first chapter that finds them, and findings are their best source.
    for chapter in sorted(outline.chapters, key=lambda chapter: chapter.part != "findings"):
        if chapter.part == "numbers" or chapter.part in _RESEARCHED:
            _add_research(tasks, chapter, [], written_by)
    research = [layout.research(task.chapter) for task in tasks if task.chapter]
    analysis = tasks.add(
        "analysis",
        "Analyze the evidence",
        "What recurs, how widely, and at what cost?",
        [task.task_id for task in tasks],
    )
    report = tasks.add("report", "Write the report", outline.title, [analysis], inputs=research, cycle=1)
    tasks.add_evaluation(1, report)
    return tasks


def _direct_plan(outline: Outline, existing: int, written_by: str) -> list[Planned]:
    """The parts are taken in turn, since one may be about the audits that the answer before it names."""
    tasks = _Tasks(existing, written_by, direct=True)
    research: list[str] = []
    for chapter in outline.chapters:
        if chapter.part != "reading":
            _add_research(tasks, chapter, research[-1:], tasks[-1].task_id if tasks else written_by)
            research.append(layout.research(chapter.id))
    after = [task.task_id for task in tasks]
    analysis = tasks.add("analysis", "Weigh the evidence", "Which parts does it answer?", after, inputs=research)
    tasks.add_evaluation(1, tasks.add("report", "Write the answer", outline.title, [analysis], cycle=1))
    return tasks


def revision_tasks(
    existing: Sequence[Task], faults: list[Fault], *, gap: bool = False, recount: bool = False
) -> list[Planned]:
    """A revision and its evaluation, to follow the last evaluation; before them a search, or a count, again."""
    evaluated = [task for task in existing if task.kind == "evaluation"][-1]
    written = [task for task in existing if task.role == "report_writer"][-1]
    cycle = evaluated.cycle or 1
    tasks = _Tasks(len(existing), evaluated.task_id, direct=evaluated.direct)
    inputs = [name for name in written.inputs if not name.startswith(("drafts/", "evaluations/"))]
    inputs += [layout.draft(cycle), layout.evaluation(cycle)]
    if gap:
        chapter = Chapter.model_construct(id=layout.GAP, title="what the evaluator found missing")
        _add_research(tasks, chapter, [layout.evaluation(cycle)], evaluated.task_id)
        inputs.append(layout.research(layout.GAP))
    if recount and not evaluated.direct:
        counted = [*(name for name in inputs if name.startswith("analysis")), layout.draft(cycle)]
        title, about = "Count again", "What remains, without what was withdrawn?"
        tasks.add("analysis", title, about, [evaluated.task_id], inputs=counted, cycle=cycle + 1, faults=faults)
        inputs.append(layout.analysis(cycle + 1))
    revision = tasks.add(
        "report_revision",
        f"Revise draft {cycle}",
        f"Faults to mend: {len(faults)}.",
        [evaluated.task_id, *(task.task_id for task in tasks)],
        inputs=inputs,
        cycle=cycle + 1,
        faults=faults,
    )
    tasks.add_evaluation(cycle + 1, revision)
    return tasks


def _add_research(tasks: _Tasks, chapter: Chapter, inputs: list[str], after: str) -> None:
    numbers = chapter.part == "numbers"
    tasks.add(
        "metric" if numbers else "evidence_retrieval",
        f"Compute: {chapter.title}" if numbers else f"Retrieve evidence: {chapter.title}",
        chapter.covers or chapter.title,
        [after],
        inputs=inputs,
        chapter=chapter.id,
    )


def check_plan(tasks: Sequence[Task]) -> None:
    """Raises ValueError for a plan that cannot run to a report."""
    known = {task.task_id for task in tasks}
    for task in tasks:
        if unknown := sorted(set(task.depends_on) - known):
            raise ValueError(f"{task.task_id}.depends_on names {unknown[0]}, which is no task")
    try:
        TopologicalSorter({task.task_id: task.depends_on for task in tasks}).prepare()
    except CycleError as error:
        raise ValueError(f"depends_on forms a cycle: {' -> '.join(error.args[1])}") from None
    writes = any(task.kind == "report" for task in tasks)
    if writes and not any(task.chapter and task.kind in ("evidence_retrieval", "metric") for task in tasks):
        raise ValueError("it writes a report and retrieves nothing")
