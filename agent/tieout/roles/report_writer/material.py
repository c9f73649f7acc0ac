"""All that the writer is given."""

from dataclasses import dataclass
from functools import cached_property

from tieout.contracts.analysis import Analysis, Excerpt, Reading
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence, Research
from tieout.contracts.outline import Outline
from tieout.contracts.query import Metric
from tieout.contracts.question import Question
from tieout.contracts.report import Amount, AmountKind, Table
from tieout.contracts.run import Run
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Style

_NO_RESULT = ("volume", "unclassified")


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

    @property
    def style(self) -> Style:
        style = self.run.settings.get("style")
        return "brief" if style == "brief" else "programme" if style == "programme" else "full"

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        computed = [metric for found in self.research.values() for metric in found.metrics]
        return {metric.id: metric for metric in (*computed, *self.analysis.metrics)}

    @cached_property
    def tables(self) -> dict[str, Table]:
        computed = [table for found in self.research.values() for table in found.tables]
        return {table.id: table for table in (*computed, *self.analysis.tables)}

    @cached_property
    def readings(self) -> dict[int, Reading]:
        return {reading.report_id: reading for reading in self.analysis.readings}

    @cached_property
    def repeats(self) -> frozenset[int]:
        return frozenset(overlap.report_id for overlap in self.analysis.overlaps)

    def number(self, metric_id: str | None) -> int:
        value = self.metrics[metric_id].value if metric_id else None
        return int(value) if isinstance(value, int | float) else 0

    def whole(self, evidence_id: str) -> Excerpt:
        piece = self.evidence[evidence_id]
        return Excerpt(evidence=piece.id, report_id=piece.report_id, quote=piece.quote)

    def main_amount(self, report_id: int) -> Amount | None:
        """What the audit as a whole questioned, set aside or saw a way to save."""
        reading = self.readings.get(report_id)
        amounts = reading.amounts if reading and reading.outcome != "clean" else []
        return next((amount for amount in amounts if amount.kind not in _NO_RESULT), None)

    def largest_amounts(self) -> dict[AmountKind, Amount]:
        """Of each kind that is no mere volume, among the reports that are counted; largest first."""
        readings = [
            one for one in self.analysis.readings if one.outcome != "clean" and one.report_id not in self.repeats
        ]
        largest: dict[AmountKind, Amount] = {}
        for amount in sorted((amount for one in readings for amount in one.amounts), key=lambda amount: -amount.value):
            if amount.kind not in _NO_RESULT:
                largest.setdefault(amount.kind, amount)
        return largest

    def size(self, excerpt: Excerpt) -> float:
        """What is at stake in its report, or failing that the largest figure in its own words that is no volume."""
        return self.at_stake(excerpt.report_id) or self._largest_figures.get(excerpt.evidence, 0)

    @cached_property
    def _largest_figures(self) -> dict[str, float]:
        ranked = sorted(self.analysis.amounts, key=lambda amount: amount.value)
        return {amount.evidence: amount.value for amount in ranked if amount.kind != "volume"}

    def at_stake(self, report_id: int) -> float:
        amount = self.main_amount(report_id)
        return amount.value if amount else 0
