"""The exact checks. They need no model, and `verify` runs the same ones."""

from tieout.evidence.checks.claim import check_claim
from tieout.evidence.checks.report import check_report

__all__ = ["check_claim", "check_report"]
