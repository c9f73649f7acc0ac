"""studies.toml: how studies name their parts, designs and outcomes, and how they word a result."""

import re
from functools import cache
from typing import Literal

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.contracts.register import StudyElement
from tieout.domain.folder import Domain
from tieout.text.cues import Cue, Cues, words_of

Table = Literal["cues", "designs", "outcomes"]


class StudyWords(Record):
    experiments: list[str] = []
    """The designs that can show a cause. Any other shows an association."""
    without_results: list[str] = []
    """The designs of papers that report no results of their own."""
    loosely_named: list[str] = []
    """The designs whose words a study also uses of its sources. Outside a title, one counts only if it is alone."""
    needs_design: list[str] = []
    """The types of source that a survey shows only for a study whose design was read."""
    always_measured: list[str] = []
    """The outcomes that a trial reports without having named them."""
    interventions: list[re.Pattern[str]] = []
    """In a title, the first of these to match gives what is tested, as the group `intervention`."""
    no_intervention: list[str] = []
    """Words that two titles may share without testing the same thing."""
    sections: dict[StudyElement, list[str]] = {}
    """Words of the labels of an abstract's sections."""
    classes: dict[str, list[str]] = {}
    cues: dict[str, list[str]] = {}
    designs: dict[str, list[str]] = {}
    """The first that fits is the study's."""
    outcomes: dict[str, list[str]] = {}
    """The first that fits is the result's."""


def study_words(domain: Domain) -> StudyWords:
    return domain.load("studies", StudyWords)


def study_cues(text: str, domain: Domain, table: Table = "cues") -> list[Cue]:
    """In the table's order."""
    return _compiled(domain, table).find(words_of(text))


def signs(text: str, domain: Domain) -> set[str]:
    return {cue.name for cue in study_cues(text, domain)}


@cache
def _compiled(domain: Domain, table: Table) -> Cues:
    known = study_words(domain)
    try:
        return Cues(getattr(known, table), known.classes)
    except ValueError as error:
        raise UsageError(f"{domain.path('studies')}: {error}") from None
