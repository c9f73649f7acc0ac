"""What a task is given, and what it hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from tieout.contracts import layout
from tieout.contracts.analysis import Analysis
from tieout.contracts.base import Record
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence, Research, Span
from tieout.contracts.outline import Chapter, Outline
from tieout.contracts.question import Question
from tieout.contracts.run import Run
from tieout.contracts.scope import OnTopic, Scope, Sources
from tieout.contracts.settings import Settings
from tieout.contracts.task import Task
from tieout.llm.budget import Allowance
from tieout.roles.desk import Desk
from tieout.roles.planner.plan import Planned
from tieout.roles.report_writer import Material
from tieout.run.engine import Engine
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

    def on_topic(self) -> dict[int, OnTopic]:
        return self.read(layout.SOURCES, Sources).on_topic

    def chapter(self) -> Chapter:
        for chapter in self.read(layout.OUTLINE, Outline).chapters:
            if chapter.id == self.task.chapter:
                return chapter
        raise BadFile(f"{layout.task(self.task.task_id)}: chapter {self.task.chapter} is not in {layout.OUTLINE}.")

    def analysis(self) -> Analysis:
        """The latest that the task names."""
        named = [name for name in self.task.inputs if name.startswith("analysis")]
        return self.read(named[-1] if named else layout.ANALYSIS, Analysis)

    def material(self) -> Material:
        sought = [self.read(name, Research) for name in self.task.inputs if name.startswith("research/")]
        return Material(
            run=self.read(layout.RUN, Run),
            question=self.question(),
            scope=self.read(layout.SCOPE, Scope),
            outline=self.read(layout.OUTLINE, Outline),
            sources={source.report_id: source for source in self.sources()},
            evidence=self.evidence(),
            analysis=self.analysis(),
            research={found.chapter: found for found in sought},
            partly_studied=list(self.on_topic()),
        )

    def _named(self, name: str) -> str:
        if name not in self.task.inputs:
            raise BadFile(f"{layout.task(self.task.task_id)}: inputs must name {name}.")
        return name


class Job(NamedTuple):
    task: Task
    inputs: Inputs
    desk: Desk
    engine: Engine
    settings: Settings
    tasks: Sequence[Task]
    allowance: Allowance
    instructed: bool = False
    """A person has changed the task's instructions."""


@dataclass(frozen=True)
class Outcome:
    output: Record | None = None
    """The first of the task's outputs."""
    spans: list[Span] | None = None
    """For the gate."""
    tasks: list[Planned] = field(default_factory=list)
