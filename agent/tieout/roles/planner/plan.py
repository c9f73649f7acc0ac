"""The tasks of a run: those that open it, those that follow from the outline, and those that follow a fault."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from tieout.contracts import layout
from tieout.contracts.evaluation import Fault
from tieout.contracts.outline import Chapter, Outline
from tieout.contracts.task import Kind, Role, Task

_RESEARCHED = ("findings", "list", "background", "causes", "financial", "recommendations", "custom")
_ROLES: dict[Kind, Role] = {
    "question": "planner",
    "corpus_scope": "sql_agent",
    "outline": "planner",
    "plan": "planner",
    "evidence_retrieval": "sql_agent",
    "metric": "sql_agent",
    "analysis": "analyst",
    "report": "report_writer",
    "evaluation": "evaluator",
    "report_revision": "report_writer",
}
_INSTRUCTIONS: dict[Kind, str] = {
    "question": "Refine the question into a frame. Ask only what the words and the corpus cannot settle.",
    "corpus_scope": "Choose the reports to study, with a reason for each, and list the near misses.",
    "outline": "Fix the parts of the report, each with its sub-question and what to look for.",
    "plan": "Write a task for each sub-question of the outline, then for analysis, writing and evaluation.",
    "evidence_retrieval": "Use guarded, read-only SQL within the scope. Offer only verbatim spans of returned rows.",
    "metric": "Answer with guarded, read-only SQL within the scope. Each number is a cell of a recorded query.",
    "analysis": "Group the evidence into themes and classify its amounts. Each count is a metric with its SQL.",
    "report": "Write one claim to a sentence, each citing the evidence or metrics behind it.",
    "evaluation": "Check every claim, heading and table cell against what it cites.",
    "report_revision": "Mend or withdraw the claims at fault. Leave the others, the evidence and the analysis alone.",
}
_FRAMED = [layout.QUESTION, layout.SOURCES, layout.OUTLINE]


class _Tasks(list[Task]):
    """New tasks, numbered on from those that exist."""

    def __init__(self, existing: int, written_by: str | None) -> None:
        super().__init__()
        self._existing, self._written_by = existing, written_by

    def add(self, kind: Kind, title: str, description: str, after: Sequence[str], **fields: Any) -> str:
        task_id = f"task_{self._existing + len(self) + 1:03}"
        self.append(
            Task(
                task_id=task_id,
                kind=kind,
                role=_ROLES[kind],
                title=title,
                description=description,
                instructions=_INSTRUCTIONS[kind],
                depends_on=list(after),
                written_by=self._written_by,
                **fields,
            )
        )
        return task_id

    def add_evaluation(self, cycle: int, after: str) -> None:
        drafts = [layout.draft(cycle), *([layout.draft(cycle - 1), layout.evaluation(cycle - 1)] if cycle > 1 else [])]
        self.add(
            "evaluation",
            f"Evaluate draft {cycle}",
            "Does every sentence tie to its source?",
            [after],
            inputs=[layout.QUESTION, layout.SOURCES, layout.EVIDENCE, *drafts],
            outputs=[layout.evaluation(cycle)],
            cycle=cycle,
        )


def opening_tasks(question: str) -> list[Task]:
    tasks = _Tasks(0, None)
    steps: list[tuple[Kind, str, list[str], list[str]]] = [
        ("question", "Refine the question", [layout.RUN], [layout.QUESTION]),
        ("corpus_scope", "Find the scope", [layout.QUESTION], [layout.SCOPE]),
        ("evidence_retrieval", "Retrieve the reports' details", [layout.SCOPE], [layout.SOURCES]),
        ("outline", "Outline the report", [layout.QUESTION, layout.SOURCES], [layout.OUTLINE]),
        ("plan", "Write the tasks", [layout.OUTLINE], []),
    ]
    for kind, title, inputs, outputs in steps:
        tasks.add(kind, title, question, [task.task_id for task in tasks[-1:]], inputs=inputs, outputs=outputs)
    return tasks


def check_outline(outline: Outline) -> None:
    """Raises ValueError, naming the field."""
    seen: set[str] = set()
    for number, chapter in enumerate(outline.chapters):
        if chapter.id in seen:
            raise ValueError(f"chapters[{number}].id: {chapter.id} is used twice")
        if chapter.part != "custom" and any(earlier.part == chapter.part for earlier in outline.chapters[:number]):
            raise ValueError(f"chapters[{number}].part: only one chapter can be {chapter.part}; make this one custom")
        seen.add(chapter.id)
    parts = {chapter.part for chapter in outline.chapters}
    if not parts & {"findings", "list", "custom", "numbers"}:
        raise ValueError(
            "chapters: the plan retrieves nothing; keep a chapter of part findings, list, custom or numbers"
        )


def plan(outline: Outline, existing: int, written_by: str) -> list[Task]:
    tasks = _Tasks(existing, written_by)
    # The gate credits words to the first chapter that finds them, and findings are their best source.
    for chapter in sorted(outline.chapters, key=lambda chapter: chapter.part not in ("findings", "list")):
        if chapter.part == "numbers" or chapter.part in _RESEARCHED:
            _add_research(tasks, chapter, _FRAMED, written_by)
    research = [layout.research(task.chapter) for task in tasks if task.chapter]
    analysis = tasks.add(
        "analysis",
        "Analyse the evidence",
        "What recurs, how widely, and at what cost?",
        [task.task_id for task in tasks],
        inputs=[*_FRAMED, layout.EVIDENCE],
        outputs=[layout.ANALYSIS],
    )
    inputs = [layout.RUN, layout.SCOPE, *_FRAMED, layout.EVIDENCE, layout.ANALYSIS, *research]
    report = tasks.add(
        "report", "Write the report", outline.title, [analysis], inputs=inputs, outputs=[layout.draft(1)], cycle=1
    )
    tasks.add_evaluation(1, report)
    return tasks


def revision_tasks(existing: Sequence[Task], faults: list[Fault], *, gap: bool = False) -> list[Task]:
    """A revision and its evaluation, to follow the last evaluation; before them one more retrieval, for a gap."""
    evaluated = [task for task in existing if task.kind == "evaluation"][-1]
    written = [task for task in existing if task.role == "report_writer"][-1]
    cycle = evaluated.cycle or 1
    tasks = _Tasks(len(existing), evaluated.task_id)
    inputs = [name for name in written.inputs if not name.startswith(("drafts/", "evaluations/"))]
    inputs += [layout.draft(cycle), layout.evaluation(cycle)]
    if gap:
        chapter = Chapter.model_construct(id=layout.GAP, title="what the evaluator found missing")
        _add_research(tasks, chapter, [*_FRAMED, layout.evaluation(cycle)], evaluated.task_id)
        inputs.append(layout.research(layout.GAP))
    revision = tasks.add(
        "report_revision",
        f"Revise draft {cycle}",
        f"Faults to mend: {len(faults)}.",
        [evaluated.task_id, *(task.task_id for task in tasks)],
        inputs=inputs,
        outputs=[layout.draft(cycle + 1)],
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
        outputs=[layout.research(chapter.id), *([] if numbers else [layout.EVIDENCE, layout.REJECTED])],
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
