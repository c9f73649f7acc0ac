"""evaluations/cycle_N.json, and what `verify` and `check` find."""

from typing import Literal

from tieout.contracts.base import Record
from tieout.contracts.register import Response, Sum

Criterion = Literal["question_coverage", "grounding", "narrative_quality", "actionability", "residual_risk"]

REVIEWER = "reviewer"
"""The `check` of a fault that a person raised."""


class Fault(Record):
    claim_id: str | None
    """A claim, a table cell or a section's heading. None: the report as a whole."""
    check: str
    """The name of the check that failed."""
    message: str
    """What is wrong, in words from which a writer can mend it."""


class Verdict(Record):
    claim_id: str
    checks: list[str]
    """The exact checks that applied to it and passed."""
    judged: bool = False
    """A model also read it against its evidence."""


class Score(Record):
    criterion: Criterion
    score: int | None
    """1 to 5, where 5 is best. None: not assessed."""
    reason: str


class Gap(Record):
    """Something that the question asks and the evidence does not cover."""

    missing: str
    look_for: list[str] = []
    chapter: str | None = None
    """For a direct answer: the chapter of the part that was missed."""


class Registered(Record):
    """What the register says of a piece of evidence, and of its report."""

    sums: list[Sum] = []
    """Their offsets are into the quotation."""
    response: Response = "none_recorded"
    response_words: str | None = None
    finding_response: Response = "none_recorded"
    """To the finding in which the evidence stands."""


class Evaluation(Record):
    cycle: int
    passed: bool
    faults: list[Fault] = []
    verdicts: list[Verdict] = []
    scores: list[Score] = []
    gaps: list[Gap] = []
    registered: dict[str, Registered] = {}
    """The reading against which the claims were checked, for each piece of evidence that they cite."""


class Verification(Record):
    ok: bool
    problems: list[str] = []
    altered: bool = False
    """The run's files were changed after it finished."""
    corpus_changed: bool = False
    reading_changed: bool = False
    """The reports are as they were, but the register now reads some of them differently."""
    unchecked: list[str] = []
    """The checks that could not be made, and why."""


class CheckedClaim(Record):
    """A sentence that someone else wrote."""

    id: str
    supported: bool
    problems: list[str] = []
    claim: str = ""
    passage: str | None = None
    """The passage that supports it best."""
    report_id: int | None = None
    page: int | None = None
    judged: bool = False
    """A model also read it against its evidence."""
