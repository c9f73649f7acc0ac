"""evidence.jsonl and rejected.jsonl, and the record of each chapter's research."""

from typing import Literal

from tieout.contracts.answers import PartAnswer
from tieout.contracts.base import Record
from tieout.contracts.query import Metric
from tieout.contracts.report import Table


class Span(Record):
    """Words that the SQL agent offers as evidence. `start` and `end` are offsets into the stored cell."""

    query_id: str
    table: str
    row_id: int
    column: str
    start: int
    end: int
    quote: str
    statement_id: int | None = None
    """Its row in register_statements."""
    speaker: str | None = None
    """As the register has it, and so is `element`."""
    element: str | None = None


class Evidence(Span):
    """A span that passed the gate: as a rule one sentence, or one recommendation."""

    id: str
    report_id: int
    page: int | None = None
    context: str
    """The quotation with the text around it, verbatim."""
    finding_id: int | None = None
    """For a recommendation: the finding that it answers, where the source says."""
    status: str | None = None
    """For a recommendation: its status, where the source says."""


class Rejection(Record):
    task_id: str
    span: Span
    reason: str


class Step(Record):
    tool: Literal["classify", "search", "query", "extract", "evaluate", "extend", "finish"]
    detail: str


class Research(Record):
    """research/CHAPTER.json: how one chapter's evidence or numbers were sought, and what came of it."""

    chapter: str
    steps: list[Step] = []
    reason: str
    """Why the loop ended."""
    limits: list[str] = []
    """Sentences for the reader: what was cut off, left unread, stale or not found."""
    evidence: list[str] = []
    """Filled in at the gate. Another chapter may have found the same evidence."""
    metrics: list[Metric] = []
    """The first is the answer to a question that asks for a number."""
    tables: list[Table] = []
    answers: list[PartAnswer] = []
    """For a direct answer: what was found for the chapter's part."""
