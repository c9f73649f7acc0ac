"""question.json: the question, read into a frame and parts."""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field, ValidationError

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError

PartialDate = Annotated[str, Field(pattern=r"^\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?$")]
Shape = Literal["themes", "list", "count", "trend", "comparison"]
Dimension = Literal["year", "state", "auditor", "programme", "report_type", "auditee"]
Answered = Literal["yes", "partly", "no"]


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


def period_fault(since: str | None, until: str | None) -> str | None:
    """What is wrong with a period that a person gave."""
    for given in filter(None, (since, until)):
        try:
            date.fromisoformat(f"{given}-01-01"[:10])
        except ValueError:
            return f"There is no date {given}."
    if since and until and since[: len(until)] > until:
        return f"The start of the period ({since}) is after its end ({until})."
    return None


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
    if fault := period_fault(filters.since, filters.until):
        raise UsageError(fault)
    return filters


class Frame(Record):
    topic: str = ""
    """The subject as a noun phrase, without programme, state or period: "personal care services". May be empty."""
    context: str = ""
    """The whole request from which the topic was cut, less its filters, where that says more than the topic does."""
    programmes: list[str] = []
    states: list[str] = []
    auditors: list[str] = []
    report_types: list[str] = []
    since: PartialDate | None = None
    """By publication date, inclusive, as is `until`."""
    until: PartialDate | None = None
    exclusions: list[str] = []
    purpose: str | None = None
    facets: dict[str, str] = {}
    """Those that the domain declares, in the question's words: population, intervention and so on."""
    shape: Shape = "themes"
    by: Dimension | None = None
    """What a count, trend or comparison is broken down by."""

    @property
    def subject(self) -> str:
        """Programme and topic as one phrase: "Medicaid personal care services". May be empty."""
        programmes = [name for name in self.programmes if name.casefold() not in self.topic.casefold()]
        return f"{' and '.join(programmes)} {self.topic}".strip()


class QuestionPart(Record):
    """One thing that a narrow question asks."""

    kind: str
    """One of the kinds in the domain's answers.toml."""
    text: str
    subject: str = ""
    """The words that describe the audit or the fact, without those that only ask."""
    wanted: str = ""
    """Words that the sentence which answers it is likely to have."""
    signs: list[str] = []
    """How it asks: its opening words, and the domain's classes of its words. They help to choose the sentence."""
    names: list[str] = []
    """Words of the subject that are names. A report that lacks one is about somebody else."""
    numbers: list[str] = []
    """Report numbers."""
    years: list[int] = []
    """Of the audit described: when it came out, or what it covered."""
    qualifiers: list[str] = []
    """From the domain's answers.toml: "clean", "latest", "rate"."""
    top: int | None = Field(default=None, ge=1)
    """How many rows of a ranking are asked for."""
    frame: Frame | None = None
    """Where it is about something other than the question's frame."""
    among: Frame | None = None
    """For a share: the reports that make up the whole."""
    follows: bool = False
    """It is about the audits that the answer before it names."""


class Earlier(Record):
    """What a follow-up inherits from the run before it."""

    question: str
    frame: Frame
    parts: list[QuestionPart] = []
    scope: dict[int, list[int]] | None = None
    """The reports on the topic, each with the findings that count (none: all). None after a question on one audit."""
    about: list[int] = []
    """The audits that its answer named."""
    found: bool = True
    """False: it found no evidence, so "it" and "they" point at nothing."""
    is_selection: bool = False
    """A person chose `scope`, and the question keeps to it whatever its subject."""


class Option(Record):
    label: str
    changes: dict[str, list[str] | dict[str, str] | str | None]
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
    parts: list[QuestionPart] = []
    """What a narrow question asks, in turn. A question with none gets a survey of its topic."""
    within: dict[int, list[int]] | None = None
    """For a follow-up: the scope that it inherits, as `Earlier.scope` has it."""
    is_confined: bool = False
    """No audit is sought outside them, even if none of them fits."""
    narrowed: bool = False
    """Of those, only the ones on the frame's topic count."""
    about: list[int] = []
    """For a follow-up whose first part `follows`: the audits that the earlier answer named."""

    def frame_of(self, part: QuestionPart) -> Frame:
        return part.frame or self.frame
