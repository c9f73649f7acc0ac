"""Who reads the reports in a run's scope."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from tieout.llm.model import Model
from tieout.register.store import Register

_MOST_CHARACTERS = 400_000
"""That one run has a model read. `tieout read --model` has no such limit."""


class Reader(Protocol):
    def read(self, register: Register, report_ids: Sequence[int], note: Callable[[str], None]) -> None:
        """The most relevant reports come first."""


class BuiltinReader:
    def read(self, register: Register, report_ids: Sequence[int], note: Callable[[str], None]) -> None:
        if count := register.read(report_ids):
            note(f"Reports read into the register: {count:,}.")


class ModelReader(NamedTuple):
    model: Model

    def read(self, register: Register, report_ids: Sequence[int], note: Callable[[str], None]) -> None:
        from tieout.register.by_model import read_with_model, unread_by_model

        sizes = {
            one.report_id: sum(len(text.text) for text in one.texts) for one in unread_by_model(register, report_ids)
        }
        chosen, room = [], _MOST_CHARACTERS
        for number in filter(sizes.__contains__, report_ids):
            if sizes[number] <= room:
                chosen.append(number)
                room -= sizes[number]
        done = len(chosen) - len(read_with_model(register, chosen, self.model))
        register.read(report_ids)  # or each of the chapters, which are researched side by side, would do so
        if done:
            note(f"Reports that the model read into the register: {done:,}.")
        if left := len(sizes) - done:
            note(f"Reports left to the built-in reader: {left:,}. `tieout read --model` has the model read them.")
