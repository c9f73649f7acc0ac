"""Wording a section: the judgment that either engine makes for the writer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from tieout.contracts.analysis import Excerpt, RecommendationGroup, Subject, Theme
from tieout.contracts.evaluation import Fault
from tieout.contracts.report import Amount, Claim, Section
from tieout.roles.report_writer.composer import Composer


@dataclass
class Assignment:
    """A section that is still to be written."""

    section: Section
    job: str
    """A part of the outline, or "theme", "subject", "procedure" or "heading" (which has no prose of its own)."""
    covers: str = ""
    excerpts: list[Excerpt] = field(default_factory=list)
    """The examples that code would quote. They bind no model."""
    amounts: list[Amount] = field(default_factory=list)
    """Those to be named. `excerpts` has the words of the ones that no other section quotes."""
    themes: list[Theme] = field(default_factory=list)
    groups: list[RecommendationGroup] = field(default_factory=list)
    subject: Subject | None = None
    detailed: set[int] = field(default_factory=set)
    """The reports whose sample result and amount are stated here, and under no other theme."""
    gaps: list[str] = field(default_factory=list)
    """What the evaluator missed in it."""


class Faulty(NamedTuple):
    claim: Claim
    section: Section
    faults: list[Fault]


class Author(Protocol):
    @property
    def name(self) -> str: ...

    def write(
        self, assignments: Sequence[Assignment], written: Sequence[Section], composer: Composer
    ) -> Mapping[str, list[Claim] | None]:
        """The prose of each section, by its id, or None if none could be had. For a summary, the rest is `written`."""

    def mend(self, faulty: Sequence[Faulty], composer: Composer) -> Mapping[str, Claim | None]:
        """A new wording for each claim, by its id. None withdraws it."""
