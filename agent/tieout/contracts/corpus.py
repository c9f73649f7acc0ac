"""An audit report on its way into a corpus, and as a source on its way out."""

from pydantic import ConfigDict, Field

from tieout.contracts.base import Record


class _Open(Record):
    """Keeps the fields that it does not know, as metadata."""

    model_config = ConfigDict(extra="allow")


class Finding(_Open):
    text: str
    amount: float | None = None
    ref: str | None = None
    page: int | None = None


class Recommendation(_Open):
    text: str
    status: str | None = None
    finding_ref: str | None = None
    page: int | None = None


class Passage(Record):
    text: str
    page: int | None = None


class AuditReport(_Open):
    """One line of JSON Lines. Every reader of files yields these."""

    external_id: str = Field(min_length=1)
    title: str = Field(min_length=1)
    organization: str | None = None
    """Who audited."""
    jurisdiction: str | None = None
    """The auditor's: US, or a state code."""
    auditee: str | None = None
    state: str | None = None
    """The audited state, where the source gives it."""
    report_type: str | None = None
    published: str | None = None
    """2011, 2011-06 or 2011-06-03."""
    url: str | None = None
    summary: str | None = None
    text: str | None = None
    """The full text, to be cut into passages. A reader that knows the pages gives `passages` instead."""
    passages: list[Passage] = []
    objectives: list[str] = []
    findings: list[Finding] = []
    recommendations: list[Recommendation] = []
    keywords: list[str] = []
    auditee_response: str | None = None
    hidden: bool = False


class Refusal(Record):
    """A file, line or page that was not read, and the cause."""

    where: str
    reason: str


class Ingested(Record):
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: int = 0
    refusals: list[Refusal] = []
    warnings: list[Refusal] = []
    """Loaded, but not all of it was understood: an unread page, an impossible date."""


class Source(Record):
    """A report as it is cited. `report_id` is the N of [Report N]."""

    report_id: int
    external_id: str
    title: str
    auditor: str | None = None
    auditee: str | None = None
    states: list[str] = []
    """Audited states, given or derived."""
    programmes: list[str] = []
    report_type: str | None = None
    published: str | None = None
    year: int | None = None
    url: str | None = None
    identifier: str | None = None
    """Where the domain has a way to name it: "PMID 15566594"."""
