"""batch.json: the questions of a batch, and what has come of each."""

from typing import Literal

from tieout.contracts.base import Record
from tieout.contracts.question import Answered, Filters
from tieout.contracts.run import Status
from tieout.contracts.settings import Style

BATCH_FORMAT = 1


class Item(Record):
    question: str
    filters: Filters = Filters()
    style: Style | None = None
    problem: str | None = None
    """Why its row cannot be run."""


class Entry(Record):
    item: Item
    run: str | None = None
    """The name of its latest run folder."""
    status: Status | Literal["pending"] = "pending"
    reason: str | None = None
    answered: Answered | None = None
    has_report: bool = False
    scope: int = 0
    probably_missed: int = 0
    """Relevant reports that its scope probably left out, where they are many."""
    checked: int = 0
    """Statements that passed their checks."""
    removed: int = 0
    tokens: int = 0
    cost: float | None = None
    fingerprint: str | None = None
    """Of the corpus on which the run was last seen to be current."""
    matches: list[int] | None = None
    """The built-in engine's scope at that time: a way to notice new evidence that costs no model call."""


class Batch(Record):
    format_version: int = BATCH_FORMAT
    entries: list[Entry]
