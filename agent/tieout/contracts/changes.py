"""What `refresh` finds between a run and its repetition."""

from tieout.contracts.base import Record
from tieout.contracts.scope import ScopeEntry


class ThemeChange(Record):
    heading: str
    before: int
    """How many reports it was found in."""
    after: int


class Changes(Record):
    new: list[ScopeEntry]
    gone: list[ScopeEntry]
    changed: list[ScopeEntry]
    """In scope both times, with other evidence."""
    themes: list[ThemeChange]
