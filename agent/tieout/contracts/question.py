"""question.json: the question, refined into a frame."""

from typing import Annotated, Literal

from pydantic import Field, ValidationError

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError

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


def make_filters(**given: object) -> Filters:
    """From options or cells as people give them: a year may be a number, and one name need not be a list."""
    values: dict[str, object] = {}
    for name, value in given.items():
        if isinstance(value, list | tuple):
            # A number is the N of [Report N], even where the corpus's own ids are plain numbers.
            values[name] = [f"Report {one}" if isinstance(one, int) else str(one) for one in value]
        elif value is not None:
            values[name] = str(value) if name in ("since", "until") else [str(value)]
    try:
        filters = Filters.model_validate(values)
    except ValidationError as error:
        field = error.errors()[0]["loc"][0]
        raise UsageError(f"{field}: write a date as 2011, 2011-06 or 2011-06-03, not {values[str(field)]!r}.") from None
    if filters.since and filters.until and filters.since[: len(filters.until)] > filters.until:
        raise UsageError(f"since ({filters.since}) is after until ({filters.until}).")
    return filters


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

    @property
    def subject(self) -> str:
        """Programme and topic as one phrase: "Medicaid personal care services". May be empty."""
        programmes = [name for name in self.programmes if name.casefold() not in self.topic.casefold()]
        return f"{' and '.join(programmes)} {self.topic}".strip()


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
