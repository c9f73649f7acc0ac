"""All that the writer is given."""

import re
from dataclasses import dataclass
from functools import cached_property

from tieout.contracts.analysis import Analysis, Audit, Excerpt, Theme
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence, Research
from tieout.contracts.outline import Outline
from tieout.contracts.query import Metric
from tieout.contracts.question import Question
from tieout.contracts.report import Amount
from tieout.contracts.run import Run
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Style
from tieout.evidence.titles import auditee

_MADE_UP = re.compile(r"-(?=\d*[a-f])[0-9a-f]{8}$")
"""How ingest ends the id of a file that gives no report number."""
_THIN = 3
_TELLING_SAMPLE = 20
"""A rate from fewer items than this is not ranked."""
_LARGEST_SAMPLE = 200
"""More items than this that all failed were picked for their fault, and have no rate."""


@dataclass(frozen=True)
class Material:
    run: Run
    question: Question
    scope: Scope
    outline: Outline
    sources: dict[int, Source]
    evidence: dict[str, Evidence]
    analysis: Analysis
    research: dict[str, Research]
    """By chapter."""
    partly_studied: list[int]
    """The reports of which only a part is on the topic."""

    @property
    def style(self) -> Style:
        """As report.json has always named it."""
        style = self.run.settings.get("style")
        return "brief" if style == "brief" else "programme" if style in ("program", "programme") else "full"

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        computed = [metric for found in self.research.values() for metric in found.metrics]
        return {metric.id: metric for metric in (*computed, *self.analysis.metrics)}

    @cached_property
    def audits(self) -> dict[int, Audit]:
        return {audit.report_id: audit for audit in self.analysis.readings}

    @cached_property
    def counted(self) -> list[Audit]:
        """Without reissues and roll-ups."""
        repeats = {overlap.report_id for overlap in self.analysis.overlaps}
        return [audit for audit in self.analysis.readings if audit.report_id not in repeats]

    @cached_property
    def amounts(self) -> list[Amount]:
        """The main amounts of the reports that are counted, the largest first."""
        return sorted((amount for audit in self.counted for amount in audit.amounts), key=lambda one: -one.value)

    @cached_property
    def sampled(self) -> list[Audit]:
        """The audits with a sample that is plain, and large enough to rank, the highest error rate first."""
        if self.analysis.subjects:  # an overview has only the samples that its quotations happen to give
            return []
        rates = {
            audit.report_id: audit.tested.failed / audit.tested.size
            for audit in self.counted
            if audit.sample and not (audit.sample.awkward or audit.doubtful)
            if audit.tested and audit.tested.size >= _TELLING_SAMPLE and audit.outcome == "adverse"
            if not _LARGEST_SAMPLE < audit.tested.size == audit.tested.failed
        }
        return [self.audits[key] for key in sorted(rates, key=lambda key: -rates[key])]

    @cached_property
    def priorities(self) -> list[Theme]:
        themes = {theme.id: theme for theme in self.analysis.themes}
        return [themes[name] for name in self.analysis.priorities] or [
            one
            for one in themes.values()
            if one.requirement and self.sure(one) and (one.nature == "condition" or one.excerpts[1:])
        ]

    @cached_property
    def doubtful(self) -> list[int]:
        return [audit.report_id for audit in self.analysis.readings if audit.doubtful]

    def sure(self, theme: Theme) -> list[Excerpt]:
        """Its quotations from the reports that are not in doubt."""
        return [one for one in theme.excerpts if one.report_id not in self.doubtful]

    @property
    def is_thin(self) -> bool:
        """Too few reports for anything to be called widespread."""
        return len(self.sources) < _THIN

    def name(self, report_id: int) -> str:
        """Its report number, or who was audited if it has none."""
        source = self.sources[report_id]
        return auditee(source) or source.title if _MADE_UP.search(source.external_id) else source.external_id

    def number(self, metric_id: str | None) -> int:
        value = self.metrics[metric_id].value if metric_id in self.metrics else None
        return int(value) if isinstance(value, int | float) else 0

    def whole(self, evidence_id: str) -> Excerpt:
        piece = self.evidence[evidence_id]
        return Excerpt(evidence=piece.id, report_id=piece.report_id, quote=piece.quote)

    def priced(self, amount: Amount) -> Excerpt:
        found = (one for one in self.audits[amount.report_id].priced if one.evidence == amount.evidence)
        return next((one for one in found if amount.text in one.quote), self.whole(amount.evidence))

    def behind(self, metric_id: str) -> list[Excerpt]:
        return [self.whole(name) for name in self.metrics[metric_id].evidence] if metric_id in self.metrics else []

    def main_amount(self, report_id: int) -> Amount | None:
        return next(iter(self.audits[report_id].amounts), None) if report_id in self.audits else None

    def at_stake(self, report_id: int) -> float:
        amount = self.main_amount(report_id)
        return amount.value if amount and amount.doubt != "aside" else 0
