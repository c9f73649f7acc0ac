"""answers.toml: the kinds of part that a question can have, what each needs, and how its answer is worded."""

from collections.abc import Mapping
from functools import cache
from typing import Literal, Self

from pydantic import model_validator

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.contracts.outline import Chapter, Part
from tieout.contracts.question import Dimension, Shape
from tieout.domain.folder import Domain
from tieout.text.cues import Cues
from tieout.text.templates import fill

SURVEY = "survey"
SAME = "same"
"""A follow-up that only changes the state, the period or the topic."""
FACT = "fact"
"""The kind that any other falls back on."""

Lookup = Literal[
    "statements", "digest", "amount", "sample", "response", "follow_up", "whether", "details", "passages",
    "largest", "dated", "total", "typical", "count", "share", "comparison", "list", "query",
    "result", "overview", "evidence_table", "by_outcome", "disagreement", "limitations", "gaps",
]  # fmt: skip


class PartKind(Record):
    about: str
    """What it asks for, to follow "The question was read as asking for"."""
    reports: Literal["audit", "topic", "any"]
    """The one audit that it describes, every report on its topic, or whichever have its words."""
    lookup: Lookup
    """How the SQL agent finds the answer."""
    needs: Literal["quotation", "figure", "metric"] = "quotation"
    """What a claim must have, for the evaluator to count the part as answered."""
    elements: list[str] = []
    """Those of the register's statements that can answer it."""
    asked_by: list[str] = []
    """The `classes` whose words, in a question of this kind, are no part of its subject."""
    hints: list[str] = []
    """Words, in lower case, that a statement which answers it often has, whatever its element."""
    requires: str | None = None
    """One of the `patterns`, without which a question is not of this kind."""
    qualifiers: list[str] = []
    """Those that it always has."""
    shape: Shape = "themes"
    by: Dimension | None = None
    cues: list[str] = []
    """Wordings that are of this kind whatever the fitted model says. A new kind needs these, or a refit."""
    chapter: Part | None = None
    """For one that is a chapter of a survey, and no question asks for: what it is among a report's parts."""
    title: str = ""


class Qualifier(Record):
    about: str
    cues: list[str]
    lookups: list[Lookup]
    """Those that heed it."""
    is_told: bool = True
    """The reader is told that the question was read so."""
    keeps_words: bool = False
    """The words that show it are also part of the subject."""
    by: Dimension | None = None
    reports: str | None = None
    """For one that selects reports: SQL for the `report_id`, and any `finding` or `statement_id`, of each."""
    is_of_findings: bool = False
    """Its rows are findings."""
    is_dated: bool = False
    """What it selects was so when each report came out, and may be so no longer."""
    silent: str | None = None
    """A condition on `register_reports` for those that do not say either way, of which `says_silent` is said."""
    says_silent: str = ""
    says: str = ""
    """What is said of such reports: "were clean"."""
    amounts: str | None = None
    """For one that selects amounts: a condition on `register_amounts a`."""
    stated: list[str] = []
    """For one that names a kind of sum: how a sentence states such a sum. Each begins or ends with its `$`."""


class AnswerKinds(Record):
    kinds: dict[str, PartKind]
    qualifiers: dict[str, Qualifier] = {}
    classes: dict[str, list[str]] = {}
    """Classes of words, for the cues."""
    patterns: dict[str, list[str]] = {}
    sums: dict[str, list[str]] = {}
    """Cues in the sentence of a sum: that it is the audit's `own` result, or that it is `government_wide`."""
    sentences: dict[str, list[str]]
    """For each, its wordings. The first is used whose slots can all be filled and that ties to its evidence."""
    phrases: dict[str, str] = {}
    only: list[str] | None = None
    """Of the kinds and qualifiers, inherited or not, those that the domain has. Its cues are tried in this order."""
    surveys: dict[str, list[str]] = {}
    """By style, the kinds that make up a survey. Without it, a survey groups findings into themes."""
    survey_cues: list[str] = []
    otherwise: str | None = None
    """The kind of a question that no cue fits. None: the fitted model decides."""

    @model_validator(mode="after")
    def _can_fall_back(self) -> Self:
        if FACT not in self.kinds:
            raise ValueError(f"kinds: there must be one called {FACT}")
        named = [name for names in self.surveys.values() for name in names]
        if unknown := [name for name in named if name not in self.kinds or not self.kinds[name].chapter]:
            raise ValueError(f"surveys: {unknown[0]} is no kind with a chapter")
        if self.surveys and "full" not in self.surveys:
            raise ValueError("surveys: there must be one called full")
        return self

    def chapter(self, name: str) -> Chapter:
        kind = self.kinds[name]
        return Chapter(id=name, part=kind.chapter or "custom", title=kind.title or name, covers=kind.about)

    def kind(self, name: str) -> PartKind:
        if name not in self.kinds:
            raise UsageError(f"“{name}” is no kind of part. The kinds are {', '.join(self.kinds)}.")
        return self.kinds[name]

    def phrase(self, name: str, **slots: object) -> str:
        return fill(self.phrases.get(name, ""), **slots)


@cache
def answer_kinds(domain: Domain) -> AnswerKinds:
    declared, own = domain.load("answers", AnswerKinds), domain.reworded

    def kept(every: Mapping[str, PartKind | Qualifier]) -> dict[str, Record]:
        names = (
            every
            if declared.only is None
            else [name for name in dict.fromkeys([*declared.only, FACT]) if name in every]
        )
        return {name: every[name].model_copy(update={"about": own(every[name].about)}) for name in names}

    return declared.model_copy(
        update={
            "kinds": kept(declared.kinds),
            "qualifiers": kept(declared.qualifiers),
            "sentences": {name: list(map(own, wordings)) for name, wordings in declared.sentences.items()},
            "phrases": {name: own(phrase) for name, phrase in declared.phrases.items()},
        }
    )


@cache
def sum_cues(domain: Domain) -> Cues:
    """For a report's sentences. Named as in `sums`, or for their qualifier."""
    declared = answer_kinds(domain)
    return Cues(declared.sums | {name: one.stated for name, one in declared.qualifiers.items()}, declared.classes)


@cache
def question_cues(domain: Domain) -> Cues:
    """Named for their qualifier, or "kind:" and their kind."""
    declared = answer_kinds(domain)
    patterns = {name: qualifier.cues for name, qualifier in declared.qualifiers.items()}
    patterns[f"kind:{SURVEY}"] = declared.survey_cues
    patterns |= {f"kind:{name}": kind.cues for name, kind in declared.kinds.items()}
    try:
        return Cues(patterns, declared.classes)
    except ValueError as error:
        raise UsageError(f"{domain.path('answers')}: {error}") from None


@cache
def class_cues(domain: Domain) -> Cues:
    declared = answer_kinds(domain)
    return Cues({name: [f"@{name}"] for name in declared.classes} | declared.patterns, declared.classes)
