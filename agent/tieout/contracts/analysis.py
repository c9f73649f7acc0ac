"""analysis.json: what the evidence comes to."""

from typing import Literal

from tieout.contracts.base import Record
from tieout.contracts.query import Metric
from tieout.contracts.register import FollowUpStatus, Outcome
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
    """The words in it that matter here, verbatim: the regulation that it cites."""
    lead_in: "Excerpt | None" = None
    """Where it cannot stand alone: the words that introduce its list, the sentence before, or its finding."""
    awkward: bool = False
    """It counts, but is long, leans on the sentence before, or is qualified by the next. Quote it last."""


class Strength(Record):
    """Ids of metrics. A metric is absent where the sources do not give the state or the year."""

    reports: str = ""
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
    """Its kind in the domain, which chooses the template of its audit procedure."""
    requirement: str
    """What should have been in place, as a noun phrase for that template. Empty under a source's own heading."""
    excerpts: list[Excerpt]
    """One for each report that is counted, best to quote first."""
    strength: Strength = Strength()
    causes: list[Excerpt] = []
    criteria: list[Excerpt] = []
    """Where its reports cite the laws and regulations that were broken."""
    subject: str | None = None
    """In an overview: the id of the subject within which it is counted."""


class Sample(Record):
    size: int
    failed: int
    unit: str | None = None


class Audit(Record):
    """What one report comes to, on the question asked."""

    report_id: int
    outcome: Outcome
    several: bool = False
    """It is long or has several findings, so its sample and amounts need not belong to the one that is quoted."""
    doubtful: bool = False
    """It may be on a neighboring subject, so it leads nothing."""
    headline: Excerpt | None = None
    """Its main result: with the main amount where there is one, or the clean result."""
    others: list[Excerpt] = []
    """Its next few results."""
    sample: Excerpt | None = None
    tested: Sample | None = None
    """What `sample` says."""
    amounts: list[Amount] = []
    """Its main amounts, losses first and then the largest: none twice, and no part beside its whole."""
    priced: list[Excerpt] = []
    """The words that give them."""
    response: Response | None = None
    response_evidence: str | None = None
    follow_up: Excerpt | None = None
    """What became of it, in a later report's words or its own."""
    follow_up_status: FollowUpStatus | None = None


class Overlap(Record):
    """A report that repeats others, and is therefore left out of counts and subtotals."""

    report_id: int
    kind: Literal["reissue", "roll_up"]
    repeats: list[int]
    evidence: list[str] = []


class Subtotal(Record):
    """Of one kind, basis and currency. `text` is rounded to the roughest term."""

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
    reports: str = ""
    """The id of the metric that counts them."""
    themes: list[str] = []


class Subject(Record):
    """A part of a question too broad for themes."""

    id: str
    name: str
    report_ids: list[int]
    strength: Strength = Strength()


class Totals(Record):
    """Ids of metrics over the whole scope."""

    studied: Strength = Strength()
    adverse: str = ""
    clean: str = ""
    unthemed: str = ""
    """Adverse reports that fit no theme."""


class Analysis(Record):
    readings: list[Audit]
    """One for each report in scope. In an overview, only for those that are quoted."""
    themes: list[Theme]
    """Most widespread first."""
    priorities: list[str] = []
    """Ids of themes, in the order in which they are worth auditing."""
    subjects: list[Subject] = []
    background: list[Excerpt] = []
    """What the sources say about the program itself, best first."""
    follow_ups: list[Excerpt] = []
    """What the reports say became of earlier recommendations."""
    relevant: dict[str, list[Excerpt]] = {}
    """For each section that the auditor added, by its id: what bears on it, best first."""
    amounts: list[Amount] = []
    """Every figure of money in the evidence."""
    subtotals: list[Subtotal] = []
    overlaps: list[Overlap] = []
    recommendations: list[RecommendationGroup] = []
    advice: list[Excerpt] = []
    """The leading recommendations of each report, grouped or not."""
    totals: Totals = Totals()
    metrics: list[Metric] = []
    withdrawn: list[str] = []
    """Evidence, themes and subtotals that a revision withdrew."""
    limits: list[str] = []
    """Sentences for the reader: what was sampled, corrected or left unread."""
    elements: dict[str, Element] = {}
    """Only in format 1, as is `tables`."""
    tables: list[Table] = []
