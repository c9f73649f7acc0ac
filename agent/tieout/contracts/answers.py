"""answers.json: what the evidence comes to, for each part of a narrow question."""

from typing import Literal

from tieout.contracts.base import Record, Value
from tieout.contracts.evaluation import Registered
from tieout.contracts.query import Metric
from tieout.contracts.question import Answered
from tieout.contracts.report import Table


class Quote(Record):
    report_id: int
    text: str
    evidence: str | None = None
    """Set by the analyst, once the gate has passed the words."""


class Point(Record):
    """What one sentence is to say."""

    sentence: str
    """The name of its wordings in the domain's answers.toml."""
    place: Literal["lead", "support", "bullet", "row", "cell"] = "support"
    """The leads of all the parts come first. A row stands in a table of audits."""
    heading: str | None = None
    """In a chapter of a survey: the subsection that it stands in, or a cell's column."""
    quotes: list[Quote] = []
    metrics: dict[str, str] = {}
    """Ids, by the slot that each fills."""
    words: dict[str, str] = {}
    """Other slots."""
    is_list: bool = False
    """It only names reports, and so stands without one of them."""


class Tally(Record):
    """How to work out a count or a total again, once words that it rests on are struck out or withdrawn."""

    metric: str
    sql: str
    names: list[Value] = []
    """The words in its row of the result, by which that row is known."""
    is_ranked: bool = False
    """Its sentence may speak of that row's place, as "the largest" does."""
    quotes: list[Quote] = []
    """Empty: it rests on the rows of the part's table."""
    without: list[int] = []
    """The reports that it already leaves out."""


class PartAnswer(Record):
    chapter: str
    kind: str
    text: str
    """The part, as it was asked."""
    answered: Answered
    points: list[Point] = []
    tallies: list[Tally] = []
    about: list[int] = []
    """The audits that the answer names."""
    notes: list[str] = []
    """For a chapter of a survey: what the reader should know about it."""
    is_retry: bool = False
    """It was sought again, after the evaluator found the part missed."""


class Answers(Record):
    parts: list[PartAnswer]
    metrics: list[Metric] = []
    tables: list[Table] = []
    readers: list[str] = []
    """Who read the reports that are quoted."""
    registered: dict[str, Registered] = {}
    """What the register says of each piece of evidence."""
    withdrawn: list[str] = []
    """Evidence and totals that a revision withdrew."""
    limits: list[str] = []
    """Sentences for the reader."""
