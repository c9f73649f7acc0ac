"""analysis.json: what the evidence comes to."""

from typing import Literal

from tieout.contracts.base import Record
from tieout.contracts.query import Metric
from tieout.contracts.report import Amount, AmountKind, Basis, Table

Element = Literal[
    "condition", "cause", "effect", "criteria", "clean", "background", "objective", "recommendation", "response"
]
Response = Literal["agreed", "partly agreed", "disagreed"]


class Excerpt(Record):
    """A whole thought, verbatim from one piece of evidence, with its hedge and negation."""

    evidence: str
    report_id: int
    quote: str
    item: str | None = None
    """Where the quotation lists several deficiencies: the one that belongs to this theme, verbatim."""


class Strength(Record):
    """Ids of metrics. A metric is absent where the sources do not give the state or the year."""

    reports: str
    states: str | None = None
    first_year: str | None = None
    last_year: str | None = None
    labels: list[Literal["single_report", "single_state", "old"]] = []


class Theme(Record):
    id: str
    heading: str
    """A finding in plain words, naming the requirement or control that failed. No figures."""
    nature: Literal["condition", "cause"] = "condition"
    deficiency: str | None = None
    """Its kind in the vocabulary, which chooses the template of its audit procedure."""
    requirement: str
    """What should have been in place, as a noun phrase that can fill that template."""
    excerpts: list[Excerpt]
    """One for each report that is counted, best to quote first."""
    strength: Strength
    causes: list[Excerpt] = []


class Reading(Record):
    """What one report comes to."""

    report_id: int
    outcome: Literal["adverse", "clean", "unclear"]
    headline: Excerpt | None = None
    """Its main result on the question asked: with the main amount where there is one, or the clean result."""
    others: list[Excerpt] = []
    """Its next few results, for a report with little else to go on."""
    sample: Excerpt | None = None
    """How many sampled items failed."""
    amounts: list[Amount] = []
    """Its main amounts on the question asked, most telling first: none twice, and no part beside its whole."""
    response: Response | None = None
    response_evidence: str | None = None


class Overlap(Record):
    """A report that repeats others, and is therefore left out of counts and subtotals."""

    report_id: int
    kind: Literal["reissue", "roll_up"]
    repeats: list[int]
    evidence: list[str] = []


class Subtotal(Record):
    """Of one kind and one basis. `text` is rounded to the roughest term."""

    kind: AmountKind
    basis: Basis
    terms: list[Amount]
    metric: str
    text: str


class RecommendationGroup(Record):
    id: str
    heading: str
    """In the imperative: "Refund the Federal share"."""
    excerpts: list[Excerpt]
    """One for each report that is counted, best to quote first."""
    reports: str
    """The id of the metric that counts them."""
    themes: list[str] = []


class Totals(Record):
    """Ids of metrics over the whole scope."""

    studied: Strength
    adverse: str
    clean: str
    unthemed: str
    """Adverse reports that fit no theme."""


class Analysis(Record):
    elements: dict[str, Element]
    """By evidence id."""
    readings: list[Reading]
    """One for each report in scope."""
    themes: list[Theme]
    """Most widespread first."""
    background: list[Excerpt] = []
    """What the sources say about the programme itself, best first."""
    amounts: list[Amount] = []
    """Every dollar figure in the evidence."""
    subtotals: list[Subtotal] = []
    overlaps: list[Overlap] = []
    recommendations: list[RecommendationGroup] = []
    totals: Totals
    metrics: list[Metric]
    tables: list[Table] = []
    """Computed: `reports-by-year`, `themes-by-state` and `amounts-by-kind`, where each has something to show."""
    limits: list[str] = []
    """Sentences for the reader: what was sampled or left unread."""
