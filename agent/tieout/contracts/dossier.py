"""A finished run, read whole: all that rendering, tracing and verifying need."""

from dataclasses import dataclass

from tieout.contracts.evaluation import Evaluation
from tieout.contracts.evidence import Evidence
from tieout.contracts.query import Query
from tieout.contracts.report import Report
from tieout.contracts.scope import Scope


@dataclass(frozen=True)
class Dossier:
    report: Report
    scope: Scope
    evidence: dict[str, Evidence]
    queries: dict[str, Query]
    evaluations: list[Evaluation]
    """One for each cycle."""
