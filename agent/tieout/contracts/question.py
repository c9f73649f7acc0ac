"""question.json: the question, refined into a frame."""

from typing import Annotated, Literal

from pydantic import Field

from tieout.contracts.base import Record

PartialDate = Annotated[str, Field(pattern=r"^\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?$")]
Shape = Literal["themes", "list", "count", "trend", "comparison"]
Dimension = Literal["year", "state", "auditor", "programme", "report_type"]


class Filters(Record):
    """What the auditor fixed beforehand. It overrides what the words of the question imply."""

    include: list[str] = []
    """Report numbers or external ids."""
    exclude: list[str] = []
    states: list[str] = []
    auditors: list[str] = []
    report_types: list[str] = []
    since: PartialDate | None = None
    until: PartialDate | None = None


class Frame(Record):
    topic: str = ""
    """The subject as a noun phrase, without programme, state or period: "personal care services". May be empty."""
    programmes: list[str] = []
    states: list[str] = []
    auditors: list[str] = []
    report_types: list[str] = []
    since: PartialDate | None = None
    """By publication date, inclusive, as is `until`."""
    until: PartialDate | None = None
    exclusions: list[str] = []
    purpose: str | None = None
    shape: Shape = "themes"
    by: Dimension | None = None
    """What a count, trend or comparison is broken down by."""


class Option(Record):
    label: str
    changes: dict[str, list[str] | str | None]
    """The fields of the frame that choosing this option sets."""


class Clarification(Record):
    """Something that the planner could not settle. The first option is the one assumed."""

    ask: str
    options: list[Option] = Field(min_length=2, max_length=3)
    assumption: str
    """What the report says when nobody answers."""


class Question(Record):
    text: str
    frame: Frame
    filters: Filters = Filters()
    assumptions: list[str] = []
    clarifications: list[Clarification] = Field(default=[], max_length=6)
    """Those still open."""
