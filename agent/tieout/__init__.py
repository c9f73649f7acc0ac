"""Tieout: cited, verifiable research over a database of audit reports.

What `__all__` names is the public API. Every module below this one is private, and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# Loading the subpackage `ingest` binds its name here, so that must happen before the function takes the name.
import_module("tieout.ingest")

from tieout._api import Answer, ask, check, ingest, scope, trace, verify  # noqa: E402
from tieout.contracts.errors import TieoutError, UsageError  # noqa: E402

if TYPE_CHECKING:
    from tieout.contracts.corpus import Ingested
    from tieout.contracts.evaluation import CheckedClaim, Verification
    from tieout.contracts.scope import Scope
    from tieout.contracts.trace import Trace

__all__ = [
    "Answer",
    "CheckedClaim",
    "Ingested",
    "Scope",
    "TieoutError",
    "Trace",
    "UsageError",
    "Verification",
    "ask",
    "check",
    "ingest",
    "scope",
    "trace",
    "verify",
]

_MODELS = {
    "CheckedClaim": "evaluation",
    "Ingested": "corpus",
    "Scope": "scope",
    "Trace": "trace",
    "Verification": "evaluation",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """The models load on first use: pydantic alone takes longer to import than `tieout --help` may."""
        if name not in _MODELS:
            raise AttributeError(f"module 'tieout' has no attribute {name!r}")
        return getattr(import_module(f"tieout.contracts.{_MODELS[name]}"), name)
