"""scope.json and sources.json: which reports are studied, and why."""

from tieout.contracts.base import Record
from tieout.contracts.corpus import Source
from tieout.contracts.register import Outcome, Response

_MANY, _MANY_SHARE = 3, 0.25
_LIKELY = 0.6
_DOUBTFUL = 0.35
"""How far from even odds a report is still in doubt."""


class ScopeEntry(Record):
    report_id: int
    external_id: str
    title: str
    reason: str
    probability: float | None = None
    """That it is on the topic. None where nothing was ranked, as for a question with no topic."""
    findings: list[int] | None = None
    """Those of its findings that speak of the topic, by their `finding` in the register. None: the whole report."""
    barred: bool = False
    """It fails one of the question's filters, whatever its subject."""
    screened: bool = False
    """A model read it, and gave the reason."""

    @property
    def is_open(self) -> bool:
        """Whether only the ranking has judged it."""
        return self.probability is not None and not (self.barred or self.screened)


class Search(Record):
    """A search or a query that was tried."""

    text: str
    hits: int
    query_id: str | None = None


class Scope(Record):
    rule: str
    """One sentence for the reader: what a report had to be about."""
    included: list[ScopeEntry]
    """Most relevant first."""
    near_misses: list[ScopeEntry] = []
    searches: list[Search] = []
    unmatched: str | None = None
    """When nothing is included: a sentence naming the part of the question that matched nothing."""
    limits: list[str] = []
    """Sentences for the reader on whatever was left unscreened or cut off."""
    probably_missed: float | None = None
    """How many relevant reports were probably left out: the sum of the probabilities of the candidates not taken."""
    chosen: dict[str, list[int]] = {}
    """For a narrow question: the reports of each part, best first, by its number. "1/whole" is the whole of a share."""
    fits: dict[str, dict[int, float]] = {}
    """For a part that describes its audit: how likely each of its reports is to be the one meant."""

    @property
    def report_ids(self) -> frozenset[int]:
        return frozenset(entry.report_id for entry in self.included)

    @property
    def many_missed(self) -> int:
        """`probably_missed`, where that is enough to change what a reader makes of the counts. Otherwise 0."""
        missed = self.probably_missed or 0.0
        return round(missed) if self.included and missed >= max(_MANY, _MANY_SHARE * len(self.included)) else 0

    @property
    def caution(self) -> str | None:
        """For the reader, where no report is likely to be on the subject, or many were probably left out."""
        if self.included and all(one.is_open and (one.probability or 0) < _LIKELY for one in self.included):
            return "No report matches the question closely, so some of those studied may be on another subject."
        if not (missed := self.many_missed):
            return None
        return f"The scope probably leaves out about {missed:,} relevant reports, so counts and totals may be low."

    @property
    def doubtful(self) -> list[ScopeEntry]:
        """The reports, in or out, that are most worth a person's look. The most doubtful first."""
        ranked = [one for one in (*self.included, *self.near_misses) if one.is_open]
        doubt = [(abs((one.probability or 0) - 0.5), place) for place, one in enumerate(ranked)]
        return [ranked[place] for distance, place in sorted(doubt) if distance < _DOUBTFUL]


class OnTopic(Record):
    """What is studied of a report that has other subjects too, and what that part comes to."""

    findings: list[int] = []
    """Those that are about the topic, by their `finding` in the register."""
    statements: list[int] = []
    """Results elsewhere that name the topic, by their ids in the register."""
    touched: list[int] = []
    """The findings that hold any of these."""
    outcome: Outcome = "unclear"
    response: Response = "none_recorded"
    response_statement: int | None = None


class Sources(Record):
    """sources.json: every report in scope."""

    sources: list[Source]
    queries: list[str]
    """The queries that they were read from."""
    on_topic: dict[int, OnTopic] = {}
    """By report. One that is not here is studied whole."""
    chances: dict[int, float] = {}
    """That each is on the topic, where only the ranking has judged it."""
