"""What a reader is given of one report, and what it makes of it."""

from typing import Literal, NamedTuple

from tieout.contracts.base import Record
from tieout.contracts.report import AmountKind, Basis

BUILTIN = "builtin"

Outcome = Literal["adverse", "clean", "unclear"]
Response = Literal["agreed", "partly_agreed", "disagreed", "none_recorded"]
Speaker = Literal["auditor", "auditee", "other"]
Element = Literal[
    "criteria",
    "condition",
    "cause",
    "effect",
    "clean",
    "recommendation",
    "response",
    "follow_up",
    "method",
    "background",
]
StudyElement = Literal["background", "method", "result", "conclusion", "limitation", "recommendation"]
Direction = Literal["increased", "decreased", "no_significant_difference"]
FollowUpStatus = Literal["implemented", "partly_implemented", "open", "repeated"]
Target = Literal["report", "finding", "statement", "amount", "sample", "follow_up", "study", "result"]


class SourceText(NamedTuple):
    """One stored cell of a report: its summary, a finding, a passage and so on."""

    table: str
    column: str
    row_id: int
    text: str
    page: int | None = None
    ref: str | None = None
    """A finding's own number. For a recommendation, that of the finding which it answers."""
    status: str | None = None
    """A recommendation's, in the source's words."""
    currency: str | None = None
    """Of the amount that is stored with a finding."""


class Document(NamedTuple):
    """One report, as a reader sees it."""

    report_id: int
    external_id: str
    title: str
    auditor: str | None
    auditee: str | None
    published: str | None
    texts: list[SourceText]
    """In this order: summary, objectives, findings, recommendations, the auditee's response, passages."""


class Statement(Record):
    """A sentence, or an item of a list. Words that a report has in two of its texts are one statement."""

    source: int
    """Its place in `Document.texts`. `start` and `end` are offsets into that text."""
    start: int
    end: int
    speaker: Speaker | Literal["author"] = "auditor"
    element: Element | StudyElement = "background"
    finding: int | None = None
    """Its place in `Reading.findings`."""
    lead_in: int | None = None
    """For an item of a list: the place in `Reading.statements` of the words that introduce it, and may negate it."""
    deficiencies: list[str] = []
    """The domain's names for the kinds of deficiency that it states."""
    chances: dict[str, float] = {}
    """How sure the built-in reader is of each of those kinds."""
    criteria: list[str] = []
    """The laws and regulations that it cites, verbatim."""
    confidence: float = 1.0


class FindingHead(Record):
    """What one of a report's findings is about. A short report has one, whose subject is its title."""

    subject: str
    programme: str | None = None
    ref: str | None = None
    response: Response = "none_recorded"
    severity: Literal["material_weakness", "significant_deficiency"] | None = None
    repeat: bool | None = None
    """Whether it repeats an earlier audit's finding, where the report says."""


class Sum(Record):
    """A figure of money."""

    statement: int
    """Its place in `Reading.statements`. `start` and `end` are offsets into that statement."""
    start: int
    end: int
    value: float
    currency: str = "USD"
    kind: AmountKind = "unclassified"
    basis: Basis = "total"
    headline: bool = False
    """One of this report's own main results. Only one mention of a sum is marked."""
    hedge: str | None = None
    share_of: float | None = None
    """For a Federal share: its total, where the report gives it."""
    refund: bool = False
    """The auditors asked for it to be repaid."""
    retold: bool = False
    """It is another audit's result."""
    confidence: float = 1.0


class Sample(Record):
    statement: int
    size: int
    failed: int
    unit: str | None = None
    """What was sampled, verbatim: "claims"."""
    main: bool = False


class FollowUp(Record):
    """What a report says became of earlier recommendations or findings."""

    statement: int
    status: FollowUpStatus
    how_many: int | None = None
    earlier: str | None = None
    """The earlier report's number or title, or the earlier finding's number, as this report gives it."""


class Study(Record):
    design: str | None = None
    """One of the domain's."""
    statement: int | None = None
    """The place of the statement that says who took part."""
    population: str | None = None
    """Verbatim from that statement."""
    size: int | None = None


class StudyResult(Record):
    """A clause that states a result."""

    statement: int
    """Its place in `Reading.statements`. `start` and `end` are offsets into that statement."""
    start: int
    end: int
    outcome: str | None = None
    direction: Direction | None = None
    significant: bool | None = None
    versus: str | None = None
    """What the direction is against, verbatim."""
    measure: str | None = None
    """What `effect` is: "odds ratio". `low` and `high` bound its interval."""
    effect: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: str | None = None
    """Verbatim."""
    main: bool = False


class Reading(Record):
    reader: str = BUILTIN
    """Or a model's name."""
    corrected: bool = False
    outcome: Outcome = "unclear"
    response: Response = "none_recorded"
    response_statement: int | None = None
    """The place of the statement that best shows the response."""
    period_start: str | None = None
    """Of the period audited: 2011, 2011-06 or 2011-06-03, as is `period_end`."""
    period_end: str | None = None
    confidence: float = 1.0
    """In the outcome."""
    findings: list[FindingHead] = []
    statements: list[Statement] = []
    amounts: list[Sum] = []
    samples: list[Sample] = []
    follow_ups: list[FollowUp] = []
    study: Study | None = None
    results: list[StudyResult] = []


class KeptReading(Record):
    """A model's reading, as it is stored and exported."""

    external_id: str
    content: str
    """A digest of the words that were read."""
    domain: str
    reading: Reading


class Correction(Record):
    """What a person changed in a reading."""

    report_id: int
    external_id: str
    content: str
    target: Target
    words: str | None = None
    """Of the statement that it is about. None: the whole report."""
    amount: float | None = None
    field: str
    value: str
    by: str
    why: str
    time: str


class Carried(Record):
    """The user's part of one report's register, as `corpus export` carries it."""

    readings: list[KeptReading] = []
    corrections: list[Correction] = []


def words(document: Document, statement: Statement) -> str:
    return document.texts[statement.source].text[statement.start : statement.end]
