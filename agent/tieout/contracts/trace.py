"""What `trace` gives: a claim, and the chain from it to the database."""

from tieout.contracts.base import Record, Value
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.contracts.query import Metric
from tieout.contracts.report import Claim
from tieout.contracts.task import Task


class Link(Record):
    """One thing that a claim rests on: a quotation, or a metric."""

    evidence: Evidence | None = None
    source: Source | None = None
    metric: Metric | None = None
    counted: list[Evidence] = []
    """The quotations behind a count of reports."""
    row: dict[str, Value]
    query_id: str
    sql: str
    executed_sql: str
    task: Task


class Trace(Record):
    claim: Claim
    section: str
    checks: list[str]
    """The exact checks that it passed."""
    judged: bool
    links: list[Link]
