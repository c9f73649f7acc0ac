"""frame.toml: the facets that a domain's questions have, beside topic, place and period, and their purposes."""

import re
from functools import cache
from typing import Self

from pydantic import model_validator

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.domain.folder import Domain
from tieout.text.cues import Cues


class Facet(Record):
    about: str
    ask: str = ""
    """What to ask when a broad question leaves it open, and the corpus has reports on several of `choices`."""
    choices: list[str] = []
    narrowed: str = "{topic} and {choice}"
    """The topic, once one is chosen."""
    assumption: str = ""
    purposes: list[str] = []
    """Those for which it is worth asking. Empty: all."""


class Purpose(Record):
    cues: list[str] = []
    fresh_years: int | None = None
    """Evidence older than this is flagged as out of date."""


class FrameFile(Record):
    asking: list[str] = []
    """Words that only ask, and are no part of a topic."""
    relating: list[str] = []
    """Verbs that relate two things. "Exercise reduce depression" is the topic "exercise and depression"."""
    patterns: list[re.Pattern[str]] = []
    """A named group gives the facet of that name, unless an earlier pattern has."""
    fresh_years: int | None = None
    """For a question with no purpose."""
    facets: dict[str, Facet] = {}
    purposes: dict[str, Purpose] = {}

    @model_validator(mode="after")
    def _groups_are_facets(self) -> Self:
        if unknown := {name for pattern in self.patterns for name in pattern.groupindex} - self.facets.keys():
            raise ValueError(f"patterns: {min(unknown)} is not one of the facets")
        return self

    def freshness(self, purpose: str | None) -> int | None:
        return self.purposes.get(purpose or "", Purpose()).fresh_years or self.fresh_years


def frame_file(domain: Domain) -> FrameFile:
    return domain.load("frame", FrameFile)


@cache
def purpose_cues(domain: Domain) -> Cues:
    try:
        return Cues({name: purpose.cues for name, purpose in frame_file(domain).purposes.items()}, {})
    except ValueError as error:
        raise UsageError(f"{domain.path('frame')}: {error}") from None
