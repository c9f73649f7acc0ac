"""Each kind of task, declared once: its role, its function, the files that it reads and writes, its instructions."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tieout.contracts import layout
from tieout.contracts.run import Checkpoint
from tieout.contracts.task import Kind, Role, Task
from tieout.roles.planner.plan import Planned
from tieout.run import direct, steps
from tieout.run.job import Job, Outcome


class TaskKind(NamedTuple):
    role: Role
    do: Callable[[Job], Outcome]
    inputs: Sequence[str]
    outputs: Sequence[str]
    """{chapter} and {cycle} stand for the task's own."""
    instructions: str
    checkpoint: Checkpoint | None = None
    """The checkpoint that is due before it."""


_FRAMED = [layout.QUESTION, layout.SOURCES, layout.OUTLINE]
_MATERIAL = [layout.RUN, layout.SCOPE, *_FRAMED, layout.EVIDENCE, layout.ANALYSIS]
_RESEARCH, _DRAFT = layout.research("{chapter}"), layout.draft("{cycle}")

_KINDS: dict[Kind, TaskKind] = {
    "question": TaskKind(
        "planner",
        steps.read_question,
        [layout.RUN],
        [layout.QUESTION],
        "Refine the question into a frame. Ask only what the words and the corpus cannot settle.",
    ),
    "corpus_scope": TaskKind(
        "sql_agent",
        steps.choose_scope,
        [layout.QUESTION],
        [layout.SCOPE],
        "Choose the reports to study, with a reason for each, and list the near misses.",
        checkpoint="question",
    ),
    "outline": TaskKind(
        "planner",
        steps.draft_outline,
        [layout.QUESTION, layout.SOURCES],
        [layout.OUTLINE],
        "Fix the parts of the report, each with its sub-question and what to look for.",
    ),
    "plan": TaskKind(
        "planner",
        steps.write_tasks,
        [layout.OUTLINE],
        [],
        "Write a task for each sub-question of the outline, then for analysis, writing and evaluation.",
        checkpoint="outline",
    ),
    "evidence_retrieval": TaskKind(
        "sql_agent",
        steps.retrieve_evidence,
        _FRAMED,
        [_RESEARCH, layout.EVIDENCE, layout.REJECTED],
        "Find the statements that bear on the chapter, with guarded, read-only SQL within the scope.",
    ),
    "metric": TaskKind(
        "sql_agent",
        steps.compute_metrics,
        _FRAMED,
        [_RESEARCH],
        "Answer with guarded, read-only SQL within the scope. Each number is a cell of a recorded query.",
    ),
    "analysis": TaskKind(
        "analyst",
        steps.analyze_evidence,
        [*_FRAMED, layout.EVIDENCE],
        [layout.ANALYSIS],
        "Group the evidence into themes that answer the question.",
        checkpoint="evidence",
    ),
    "report": TaskKind(
        "report_writer",
        steps.write_report,
        _MATERIAL,
        [_DRAFT],
        "Write one claim to a sentence, each citing the evidence or metrics behind it.",
    ),
    "evaluation": TaskKind(
        "evaluator",
        steps.evaluate_draft,
        [layout.QUESTION, layout.SOURCES, layout.EVIDENCE],
        [layout.evaluation("{cycle}")],
        "Check every claim, heading and table cell against what it cites.",
    ),
    "report_revision": TaskKind(
        "report_writer",
        steps.revise_report,
        _MATERIAL,
        [_DRAFT],
        "Mend or withdraw the claims that are at fault. Write afresh any section whose evidence has changed.",
    ),
}
_DETAILS = TaskKind(
    "sql_agent",
    steps.retrieve_details,
    [layout.QUESTION, layout.SCOPE],
    [layout.SOURCES],
    "Retrieve the details of each report in scope, and have the register read those that it has not.",
    checkpoint="scope",
)
"""The retrieval that serves no chapter."""
_RECOUNT = TaskKind(
    "analyst",
    steps.count_again,
    [layout.SOURCES, layout.EVIDENCE],
    [layout.analysis("{cycle}")],
    "Take out what was withdrawn, mend the headings at fault, and work out every count and subtotal again.",
)
"""The analysis that comes before a revision."""

_LOOKUP = _KINDS["evidence_retrieval"]._replace(do=direct.answer_part, inputs=[layout.SCOPE, *_FRAMED])
_ANSWERS = [layout.RUN, layout.SCOPE, *_FRAMED, layout.EVIDENCE, layout.ANSWERS]
_DIRECT: dict[Kind, TaskKind] = {
    "evidence_retrieval": _LOOKUP,
    "metric": _LOOKUP._replace(instructions=_KINDS["metric"].instructions),
    "analysis": _KINDS["analysis"]._replace(
        do=direct.weigh_evidence,
        outputs=[layout.ANSWERS],
        instructions="Tie each point to evidence that passed the gate, and say how far each part is answered.",
    ),
    "report": _KINDS["report"]._replace(do=direct.write, inputs=_ANSWERS),
    "report_revision": _KINDS["report_revision"]._replace(do=direct.revise, inputs=_ANSWERS),
}
"""How the same kinds differ for a direct answer."""


def kind_of(task: Task | Planned) -> TaskKind:
    if task.direct and task.kind in _DIRECT:
        return _DIRECT[task.kind]
    if task.kind == "analysis" and task.cycle:
        return _RECOUNT
    return _DETAILS if task.kind == "evidence_retrieval" and task.chapter is None else _KINDS[task.kind]


def as_task(planned: Planned) -> Task:
    kind = kind_of(planned)
    inputs = list(dict.fromkeys([*kind.inputs, *planned.inputs]))
    outputs = [name.format(chapter=planned.chapter, cycle=planned.cycle) for name in kind.outputs]
    declared = {"role": kind.role, "instructions": kind.instructions, "inputs": inputs, "outputs": outputs}
    return Task.model_validate(planned._asdict() | declared)


def check_role(task: Task) -> None:
    """Raises ValueError."""
    if task.role != (role := kind_of(task).role):
        raise ValueError(f"{task.task_id}.role is {task.role}, but a task of the kind {task.kind} is for the {role}")
