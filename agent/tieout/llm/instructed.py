"""A model as one task has it: told the task's instructions in every prompt, and held to its allowance of calls."""

from collections.abc import Callable, Sequence
from typing import Any

from tieout.llm.budget import Allowance
from tieout.llm.model import Item, Model, Out, Reply


class Instructed:
    def __init__(self, model: Model, instructions: str, allowance: Allowance) -> None:
        self.name, self.room = model.name, model.room
        self._model = model
        self._allowance = allowance
        self._given: dict[str, Any] = {"task_instructions": instructions.strip(), "allowance": allowance}

    @property
    def calls_left(self) -> float:
        return self._allowance.left

    def ask(self, prompt: str, reply: type[Reply], **variables: Any) -> Reply:
        return self._model.ask(prompt, reply, **variables | self._given)

    def ask_batches(
        self, prompt: str, reply: type[Reply], items: Sequence[Item], **variables: Any
    ) -> list[tuple[Sequence[Item], Reply | None]]:
        return self._model.ask_batches(prompt, reply, items, **variables | self._given)

    def each(self, work: Callable[[Item], Out], items: Sequence[Item]) -> list[Out]:
        return self._model.each(work, items)
