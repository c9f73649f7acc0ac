"""documents.toml, compiled: what a heading is called, and what marks a sentence."""

import re
from functools import cache, lru_cache
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from tieout.contracts.base import Record
from tieout.domain.folder import Domain


def _valid(pattern: str) -> str:
    try:
        re.compile(f"(?:{pattern})")
    except re.error as error:
        raise ValueError(f"{pattern} is not a regular expression ({error.msg})") from None
    return pattern


Patterns = list[Annotated[str, AfterValidator(_valid)]]


class Headings(Record):
    summary: Patterns = []
    objectives: Patterns = []
    results: Patterns = []
    findings: Patterns = []
    elements: Patterns = []
    criteria: Patterns = []
    recommendations: Patterns = []
    actions: Patterns = []
    response: Patterns = []
    other: Patterns = []
    appendix: Patterns = []
    numbered: Patterns = []
    divisions: Patterns = []


class Sentences(Record):
    objective: Patterns = []
    found: Patterns = []
    fault: Patterns = []
    statement: Patterns = []
    recommends: Patterns = []
    advises: Patterns = []
    urges: Patterns = []
    leads: Patterns = []
    subordinates: Patterns = []
    promises: Patterns = []
    replies: Patterns = []
    citations: Patterns = []
    nothing_found: Patterns = []
    tallies: Patterns = []
    rules: Patterns = []
    contrasts: Patterns = []
    method: Patterns = []
    no_recommendation: Patterns = []
    announces: Patterns = []
    responds: Patterns = []
    boilerplate: Patterns = []


class Cover(Record):
    offices: Patterns = []
    officers: Patterns = []
    posts: Patterns = []
    national: Patterns = []
    departmental: Patterns = []
    kinds: Patterns = []
    not_titles: Patterns = []
    number_labels: Patterns = []
    title_labels: Patterns = []
    date_labels: Patterns = []
    auditee_labels: Patterns = []
    periods: Patterns = []
    events: Patterns = []
    auditing: Patterns = []
    not_bodies: Patterns = []
    bodies: Patterns = []
    acts: Patterns = []


class Documents(Record):
    """documents.toml."""

    headings: Headings = Headings()
    cues: Sentences = Sentences()
    cover: Cover = Cover()
    departments: dict[str, str] = {}
    series: dict[Annotated[str, AfterValidator(_valid)], str] = {}


class Label(NamedTuple):
    """What a heading says that its section is: a field of `Headings`, and the number that it gives."""

    role: str
    number: str | None = None


# "other" comes before "response", whose patterns would take the auditor's own reply.
_ROLES: tuple[str, ...] = "appendix", "summary", "objectives", "results", "findings", "elements", "criteria"
_ROLES += ("recommendations", "actions", "other", "response")
_COLUMNS = ("findings", "elements", "recommendations", "actions")
_NUMBER = (
    r"(?:(?:no\.?|number|#) ?)?"
    r"(?P<number>\d+(?:[-.]\d+)*(?:-?[A-Za-z]\b)?|(?-i:[A-H][-.]?\d+(?:\.[a-z])?|[IVX]+|[A-H])\b)"
)
_OUTLINE = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*[.)]?|[IVX]{1,4}[.)]|[A-H][.)]) +")
_TRAILING = re.compile(rf" {_NUMBER}$", re.I)
_REMARK = re.compile(r"(?<=\d) \([^()]{2,40}\)$")
_RUN_IN = re.compile(r"([A-Z][^:.]{2,60}(?:\. ?\d[\d.-]*)?): *|([A-Z][\w’' #-]{2,40}?)(?: [-–—]|[–—]|\.) +(?=[A-Z])")


def either(patterns: list[str]) -> str:
    return "(?:" + ("|".join(f"(?:{pattern})" for pattern in patterns) or "(?!)") + ")"


def _words(patterns: list[str]) -> re.Pattern[str]:
    return re.compile(rf"\b{either(patterns)}(?!\w)", re.I)


class Cues:
    def __init__(self, known: Documents) -> None:
        headings, cues, cover = known.headings, known.cues, known.cover
        self.departments, self.series = known.departments, known.series
        self._roles = re.compile("|".join(f"(?P<{role}>{either(getattr(headings, role))})" for role in _ROLES), re.I)
        self.numbered = re.compile(
            rf"{either(headings.numbered)} {_NUMBER}"
            r"(?: *[-–—:.)] *|$| (?=(?-i:[A-Z])))",
            re.I,
        )
        self.usual_numbered = _words(headings.numbered[:1])
        self.division = re.compile(rf"{either(headings.divisions)} {_NUMBER}(?: *[-–—:.|] *| +|$)", re.I)
        self.objective, self.found, self.fault = _words(cues.objective), _words(cues.found), _words(cues.fault)
        self.statement, self.responds = _words(cues.statement), _words(cues.responds)
        self.recommends, self.advises = _words(cues.recommends), _words(cues.advises)
        self.no_recommendation, self.announces = _words(cues.no_recommendation), _words(cues.announces)
        self.boilerplate, self.urges = _words(cues.boilerplate), _words(cues.urges)
        self.lead = re.compile(rf"\b{either(cues.leads)}$", re.I)
        self.subordinate = re.compile(rf"\b{either(cues.subordinates)}(?: the following(?: \w+)?)?[:,]?$", re.I)
        self.promises, self.replies = _words(cues.promises), _words(cues.replies)
        self.citation, self.nothing_found = re.compile(either(cues.citations), re.I), _words(cues.nothing_found)
        self.method, self.tallies = _words(cues.method), _words(cues.tallies)
        self.rule, self.contrast = _words(cues.rules), _words(cues.contrasts)
        self.not_finding = _words(
            [*cues.recommends, *cues.responds, *cues.announces, *cues.objective, *cues.boilerplate]
        )
        self.offices = [_words([office]) for office in (*cover.offices, *cover.officers)]
        self.entity = re.compile(rf"{either(cover.bodies)} of |.*\b{either(cover.bodies)}$", re.I)
        self.officer, self.post = _words(cover.officers), _words(cover.posts)
        self.national, self.departmental = _words(cover.national), _words(cover.departmental)
        self.kind, self.not_title = _words(cover.kinds), re.compile(either(cover.not_titles), re.I)
        self.number_label = re.compile(rf"\b{either(cover.number_labels)} ?[:#(]? ?$", re.I)
        self.title_label = re.compile(rf"{either(cover.title_labels)}: *", re.I)
        self.auditee_label = re.compile(rf"{either(cover.auditee_labels)}: *", re.I)
        self.date_label = re.compile(rf"\b{either(cover.date_labels)}(?: on)?:? *$", re.I)
        self.period = re.compile(rf"\b{either(cover.periods)}:? *$", re.I)
        self.event = _words(cover.events)
        self.auditing = re.compile(rf"(?: \([\w ]{{2,20}}\))?,? {either(cover.auditing)}\b")
        self.not_body = re.compile(
            rf"(?:\w+ ){{0,2}}{either(cover.not_bodies)} of |.*\b{either(cover.not_bodies)}$", re.I
        )
        self.body, self.acts = _words(cover.bodies), re.compile(rf" {either(cover.acts)}\b")
        self.label = lru_cache(maxsize=4096)(self._label)

    def unnumbered(self, text: str) -> str:
        """Without an opening "Finding 2:"."""
        return text[number.end() :] if (number := self.numbered.match(text)) else text

    def bare(self, heading: str) -> str:
        """A heading without the number that places it in the outline."""
        start = self.division.match(heading) or _OUTLINE.match(heading)
        return heading[start.end() :] if start else heading

    def _label(self, heading: str) -> Label | None:
        heading = self.bare(heading).rstrip(":. ")
        if not heading[:1].isupper():
            return None
        if numbered := self.numbered.match(heading):
            return Label("numbered", numbered["number"])
        heading = _REMARK.sub("", heading)
        number = _TRAILING.search(heading)
        for name in (heading[: number.start()], heading) if number else (heading,):
            if len(name) < 160 and (match := self._roles.fullmatch(name)):
                role = next(role for role in _ROLES if match[role] is not None)
                return Label(role, number[1] if number and name is not heading else None)
        return None

    def names_column(self, name: str) -> bool:
        """Whether a table with this in its header sets out findings or recommendations."""
        label = self.label(name)
        return label is not None and not label.number and label.role in _COLUMNS

    def run_in(self, paragraph: str) -> tuple[Label, str] | None:
        """The label that opens a paragraph ("Cause: Staff were..."), and the rest."""
        if not paragraph[:1].isupper():
            return None
        if numbered := self.numbered.match(paragraph):
            return Label("numbered", numbered["number"]), paragraph[numbered.end() :]
        name, colon, _ = paragraph[:160].partition(":")
        if (
            colon and " for " in name and (label := self.label(name)) and label.role == "actions"
        ):  # it names its finding
            return label, paragraph[len(name) + 1 :].lstrip()
        if not (match := _RUN_IN.match(paragraph)):
            return None
        name = match[1] or match[2]
        label = self.label(name) if name.count(" ") < 6 else None
        # "Appendix B: ..." in running text is a pointer, and "Background checks were late." a sentence.
        if not label or label.role == "appendix" or (match[2] and label.role == "other" and " " in name):
            return None
        return label, paragraph[match.end() :]


@cache
def cues_of(domain: Domain) -> Cues:
    return Cues(domain.load("documents", Documents))
