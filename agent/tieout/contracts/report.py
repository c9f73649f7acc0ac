"""report.json, and each draft of it."""

from collections.abc import Iterator
from typing import Literal

from tieout.contracts.base import Record
from tieout.contracts.corpus import Source
from tieout.contracts.outline import Part
from tieout.contracts.query import Metric
from tieout.contracts.question import Answered
from tieout.contracts.settings import Style

ClaimKind = Literal["fact", "computed", "inference", "suggestion"]
AmountKind = Literal["confirmed", "estimated", "set_aside", "at_risk", "savings", "volume", "unclassified"]
Basis = Literal["total", "federal_share"]


class Claim(Record):
    """One sentence. Words in curly double quotes are verbatim; each report behind it appears as [Report N]."""

    id: str
    text: str
    kind: ClaimKind
    evidence: list[str] = []
    metrics: list[str] = []
    layout: Literal["paragraph", "continue", "bullet"] = "paragraph"
    """`continue` joins the paragraph or bullet before it."""
    label: str | None = None
    """A fixed lead-in such as "Objective" or "Also in"."""
    by_model: bool = False
    """A model worded it, so the judge reads it whatever its kind."""


class Cell(Record):
    """Checked as a claim is, when it has an id. One without an id is blank or a fixed label."""

    id: str | None = None
    text: str
    evidence: list[str] = []
    metrics: list[str] = []


class Table(Record):
    id: str
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    chart: Literal["columns", "bars", "grid"] | None = None
    """How it can be drawn: the second column against the first, or every column as a heat grid."""


class Amount(Record):
    """A dollar figure in a piece of evidence."""

    evidence: str
    report_id: int
    text: str
    """As the source has it: "$26.2 million"."""
    start: int
    """Offset of `text` in the quotation."""
    value: float
    kind: AmountKind
    basis: Basis
    hedge: str | None = None
    """The source's own: "at least", "approximately"."""
    federal_share_of: str | None = None
    """The text of the total that this figure is part of."""
    settled_by: list[str] = []
    """For a report's main amount: other evidence that names the same sum, and gives its kind or basis."""
    currency: str = "USD"
    doubt: Literal["unsure", "retold", "aside"] | None = None
    """Why it is in no subtotal: the reader was unsure, another report gives it too, or it may be off the topic."""


class Section(Record):
    id: str
    title: str
    part: Part
    level: Literal[1, 2] = 1
    theme: str | None = None
    evidence: list[str] = []
    """What the title rests on, when it states a finding. It is then checked as a claim with the section's id."""
    claims: list[Claim] = []
    tables: list[str] = []
    notes: list[str] = []
    """Statements about the run, not about the audits, which code writes from the run's own files."""


class Removed(Record):
    """A claim that still failed after the last cycle."""

    id: str
    text: str
    problems: list[str]


class Revision(Record):
    cycle: int
    claim_id: str
    before: str
    after: str | None
    """None: the writer withdrew it."""
    problems: list[str]
    recounted: bool = False
    """It was not at fault itself, but rested on something that was."""


class Coverage(Record):
    """How one part of a narrow question fared."""

    chapter: str
    text: str
    answered: Answered
    claims: list[str] = []
    """Those that answer it, or say that the corpus does not."""
    about: list[int] = []
    """The audits that the answer names, which "they" means in the next question."""


class Report(Record):
    title: str
    question: str
    date: str
    engine: str
    """The name of the model, or "built-in"."""
    style: Style = "full"
    status: Literal["draft", "passed", "failed"] = "draft"
    answered: Answered | None = None
    """None in a draft."""
    parts: list[Coverage] = []
    notices: list[str] = []
    """Shown above everything else: the corpus is the fictional sample, the evaluation failed."""
    sections: list[Section]
    tables: list[Table] = []
    metrics: list[Metric] = []
    amounts: list[Amount] = []
    sources: list[Source] = []
    """Exactly the reports that the body cites."""
    revisions: list[Revision] = []
    removed: list[Removed] = []
    gaps: list[str] = []
    """What the question asks and the evidence does not answer, even after one more retrieval."""
    unwritten: list[str] = []
    """Titles of the sections for which the model gave no usable text."""
    withdrawn: list[str] = []
    """Evidence, themes and subtotals that a revision withdrew. Nothing may rest on them."""

    def statements(self) -> Iterator[Claim]:
        """All that is held to the checks: headings that state a finding, claims, and table cells."""
        for section in self.sections:
            if section.evidence:
                yield Claim(id=section.id, text=section.title, kind="inference", evidence=section.evidence)
            yield from section.claims
        for table in self.tables:
            for cell in (cell for row in table.rows for cell in row):
                if cell.id is not None:
                    kind: ClaimKind = "computed" if cell.metrics else "fact"
                    yield Claim(id=cell.id, text=cell.text, kind=kind, evidence=cell.evidence, metrics=cell.metrics)
