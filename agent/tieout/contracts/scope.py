"""scope.json: which reports are studied, and why."""

from tieout.contracts.base import Record


class ScopeEntry(Record):
    report_id: int
    external_id: str
    title: str
    reason: str
    probability: float | None = None
    """That it is on the topic. None where nothing was ranked, as for a question with no topic."""
    findings: list[int] | None = None
    """Those of its findings that are on the topic, by their `finding` in the register. None: the whole report."""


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

    @property
    def report_ids(self) -> frozenset[int]:
        return frozenset(entry.report_id for entry in self.included)
