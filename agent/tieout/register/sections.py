"""How the domain's reports are laid out: sections.toml, compiled."""

import re
from functools import cache
from typing import Literal

from tieout.contracts.base import Record
from tieout.domain.folder import Domain
from tieout.register.wording import Elements
from tieout.text.phrases import any_of

_BEFORE_LABEL = (
    r"(?:(?<![^\n])[ \t#*]*|(?<=[.)] ) *|(?<=\w ) *(?P<inline>)(?-i:(?=[A-Z][\w ()]{3,40}:)))(?-i:(?=[A-Z]))"
)
_AFTER_LABEL = (
    r"(?:\(s\)| \([^()\n]{3,70}\)| #[\d-]+)?"
    r"(?:[ \t*]*(?::\**|[-–—?](?=\s)|(?=\r?\n|\Z))|\t| {3}|(?P<bare>)(?= (?-i:[A-Z][a-z]* [a-z]|The |None)))\s*"
)


class SectionsFile(Record):
    """sections.toml, which says what each key is for."""

    headings: dict[str, list[str]] = {}
    numbered: list[str] = []
    finding_number: list[str] = []
    salutation: list[str] = []
    reply: list[str] = []
    verdicts: list[str] = []
    nothing: list[str] = []
    lists: list[str] = []
    repeated: list[str] = []
    programme: list[str] = []
    not_subjects: list[str] = []
    citations: list[str] = []
    period: list[str] = []
    fieldwork: list[str] = []
    severity: dict[Literal["material_weakness", "significant_deficiency"], list[str]] = {}


class Sections:
    def __init__(self, known: SectionsFile) -> None:
        self._headings = {name: any_of(listed, after="") for name, listed in known.headings.items()}
        headings = (each for listed in known.headings.values() for each in listed)
        self.label = any_of(headings, before=_BEFORE_LABEL + "(?P<name>", after=")" + _AFTER_LABEL)
        self.numbered = [any_of([each]) for each in known.numbered]
        self.numbered += [any_of([f"(?P<ref>{each})"]) for each in known.finding_number]
        self.salutation = any_of(known.salutation, after="")
        self.reply = any_of(known.reply)
        self.verdict = any_of(known.verdicts)
        self.nothing = any_of(known.nothing)
        self.opens_list = any_of(known.lists, after=r"(?=\s)")
        self.repeated = any_of(known.repeated)
        self.programme = [any_of([each], after="") for each in known.programme]
        self.not_subject = any_of(known.not_subjects, before="", after="")
        self.citation = any_of(known.citations)
        self.period = [any_of([each]) for each in known.period]
        self.fieldwork = any_of(known.fieldwork)
        self.severity = {name: any_of(listed) for name, listed in known.severity.items()}

    def named(self, heading: str) -> str:
        """The section that a label opens."""
        return next((name for name, pattern in self._headings.items() if pattern.fullmatch(heading)), "")

    def number(self, line: str) -> re.Match[str] | None:
        """The number of the finding that this line opens, as the group `ref`."""
        return next(filter(None, (pattern.match(line) for pattern in self.numbered)), None)


@cache
def sections_of(domain: Domain) -> Sections:
    known = domain.load("sections", SectionsFile)
    headings = {name: list(listed) for name, listed in known.headings.items()}
    named = any_of(each for listed in headings.values() for each in listed)
    for element, labels in domain.load("elements", Elements).labels.items():  # where a folder of format 1 has them
        headings.setdefault(element, []).extend(re.escape(label) for label in labels if not named.fullmatch(label))
    return Sections(known.model_copy(update={"headings": headings}))
