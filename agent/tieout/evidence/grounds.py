"""A claim beside all that it may rest on."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from tieout.contracts.corpus import Source
from tieout.contracts.evaluation import Registered
from tieout.contracts.evidence import Evidence
from tieout.contracts.query import Metric
from tieout.contracts.report import Claim
from tieout.domain.folder import Domain
from tieout.evidence.amounts import Money, source_money
from tieout.evidence.citations import CITATION
from tieout.evidence.quotations import Quotation, quotations_in
from tieout.evidence.titles import short_title
from tieout.evidence.wording import Lexicon, Word, lexicon, words_in
from tieout.text.dates import long_date
from tieout.text.phrases import flat

_CITATIONS = re.compile(rf"{CITATION.pattern}(?:[,;]? ?(?:and )?{CITATION.pattern})*")
_LEADS = re.compile(r"(?:^|[,;:]|\b(?:in|to|by|per|and|but|while|whereas|from))\s*$", re.I)


class Place(NamedTuple):
    """Where a statement stands, which can supply what its own words leave out."""

    question: str = ""
    heading: bool = False
    cited: bool = False
    """Its source is given apart from its text."""
    row: str | None = None
    """For a table cell: its column's name and the other cells of its row."""


@dataclass(frozen=True)
class Grounds:
    claim: Claim
    evidence: list[Evidence]
    metrics: list[Metric]
    pool: Mapping[str, Evidence]
    in_scope: Mapping[int, Source]
    domain: Domain
    local_states: frozenset[str]
    """States that only the sources know."""
    place: Place
    registered: Mapping[str, Registered]

    @cached_property
    def lexicon(self) -> Lexicon:
        return lexicon(self.domain)

    @cached_property
    def sources(self) -> list[Source]:
        return self.sources_of(self.evidence)

    def sources_of(self, evidence: Iterable[Evidence]) -> list[Source]:
        behind = dict.fromkeys(item.report_id for item in evidence)
        return [self.in_scope[report_id] for report_id in behind if report_id in self.in_scope]

    @cached_property
    def quotations(self) -> list[Quotation]:
        return quotations_in(self.claim.text, lambda: self.quotable(self.evidence))

    def quotable(self, evidence: list[Evidence]) -> list[str]:
        names = [metric.value for metric in self.metrics if isinstance(metric.value, str)]
        return [*(item.quote for item in evidence), *(source.title for source in self.sources_of(evidence)), *names]

    @cached_property
    def unquoted(self) -> str:
        """The claim with its quotations blanked, and the same offsets."""
        text = flat(self.claim.text)
        for quotation in self.quotations:
            text = _blank(text, quotation.start, quotation.end)
        return text

    @cached_property
    def citations(self) -> list[tuple[int, int, set[int]]]:
        """Each run of citations: where it starts and ends, and its reports."""
        return [
            (*run.span(), {int(number) for number in CITATION.findall(run[0])})
            for run in _CITATIONS.finditer(self.unquoted)
        ]

    @cached_property
    def own(self) -> str:
        """The writer's own words: no quotation, no citation, and no title or name copied from a source."""
        text = self.unquoted
        for start, end, _ in self.citations:
            text = _blank(text, start, end)
        if text.strip():
            for source in self.sources:
                dated = source.published and f"published {long_date(source.published)}"
                for copied in (source.title, short_title(source.title), source.auditor, dated):
                    if copied and " " in copied and (start := text.find(flat(copied))) >= 0:
                        text = _blank(text, start, start + len(copied))
        return text

    @cached_property
    def brief(self) -> str:
        """Its own words without the long blanks, which slow a search. The offsets are lost."""
        return re.sub(" {3,}", "  ", self.own)

    @cached_property
    def beside(self) -> str:
        """Its own words, with its label or its row."""
        return " ; ".join(filter(None, [self.brief, self.claim.label, self.place.row]))

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return words_in(self.own, self.lexicon)

    @cached_property
    def quoted(self) -> str:
        """All the cited evidence as one text."""
        return flat(" ".join(item.quote for item in self.evidence))

    @cached_property
    def about(self) -> str:
        """The evidence, with its reports' titles and auditees."""
        details = (detail for source in self.sources for detail in (source.title, source.auditee) if detail)
        return " ; ".join([self.quoted, *map(flat, details)])

    @cached_property
    def counted(self) -> list[Evidence]:
        """The evidence behind its metrics."""
        return [self.pool[name] for metric in self.metrics for name in metric.evidence if name in self.pool]

    def studied(self, label: str) -> bool:
        """Whether any of the evidence has this label. A step to take may name a form that its own source does not."""
        whole = re.compile(rf"(?<![\w-]){re.escape(label)}(?![\w-])")
        return any(whole.search(flat(item.quote)) for item in self.pool.values())

    def read(self, item: Evidence) -> tuple[Word, ...]:
        return words_in(item.quote, self.lexicon)

    def money(self, item: Evidence) -> tuple[Money, ...]:
        return source_money(item, self.registered.get(item.id), self.domain)

    def evidence_at(self, position: int) -> list[Evidence]:
        """The evidence of the reports that are cited for this part of the sentence."""
        if len(self.citations) < 2:
            return self.evidence
        earlier = [run for run in self.citations if run[0] <= position]
        later = [run for run in self.citations if run[0] > position]
        if not later:
            # What follows the last citation may sum up them all, unless each citation leads its clause.
            reports = earlier[-1][2] if self._leads(earlier[-1][0]) else {n for run in earlier for n in run[2]}
        elif earlier and self._leads(earlier[-1][0]):
            reports = earlier[-1][2] | (set() if self._leads(later[0][0]) else later[0][2])
        elif not earlier and ":" in self.unquoted[position : later[0][0]] and not self.quotations:
            return self.evidence
        else:
            reports = later[0][2]
        return [item for item in self.evidence if item.report_id in reports]

    def _leads(self, start: int) -> bool:
        """As in "[Report 3] found ..."."""
        return not any(abs(q.end - start) < 3 for q in self.quotations) and bool(_LEADS.search(self.unquoted[:start]))


def _blank(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]
