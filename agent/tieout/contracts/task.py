"""tasks/task_NNN.json: one piece of work for one role."""

from typing import Literal

from tieout.contracts.base import Record
from tieout.contracts.evaluation import Fault

Role = Literal["planner", "sql_agent", "analyst", "report_writer", "evaluator"]
Kind = Literal[
    "question",
    "corpus_scope",
    "outline",
    "plan",
    "evidence_retrieval",
    "metric",
    "analysis",
    "report",
    "evaluation",
    "report_revision",
]


class Task(Record):
    task_id: str
    kind: Kind
    role: Role
    title: str
    description: str
    instructions: str
    depends_on: list[str] = []
    inputs: list[str] = []
    """The files of the run folder that the role may read."""
    outputs: list[str] = []
    status: Literal["pending", "running", "done", "failed", "skipped"] = "pending"
    written_by: str | None = None
    """The task that wrote this one."""
    chapter: str | None = None
    """The chapter of the outline that a retrieval or metric task serves."""
    direct: bool = False
    """It serves a direct answer, and not a survey."""
    cycle: int | None = None
    faults: list[Fault] = []
    """What a revision is to mend."""
    outcome: str | None = None
    """Why it failed or was skipped."""
    calls: int = 0
    """How many replies a model gave it."""
