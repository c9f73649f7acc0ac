"""A question in words, read into a frame and parts."""

from datetime import date
from typing import Protocol

from tieout.contracts.errors import UsageError
from tieout.contracts.question import Earlier, Filters, Frame, Question
from tieout.domain.answers import answer_kinds
from tieout.roles.desk import Desk
from tieout.roles.planner.clarify import BY_PUBLICATION, open_points
from tieout.roles.planner.follow_up import following
from tieout.roles.planner.frame_labels import Labels, checked
from tieout.roles.planner.parts import read_question
from tieout.text.words import words_of

_LONGEST = 4_000


class QuestionReader(Protocol):
    def __call__(self, text: str, labels: Labels, today: date, earlier: Earlier | None) -> Question:
        """What the words themselves say. `earlier` is the question that they follow, from which nothing is copied."""


def refine(
    text: str, filters: Filters, desk: Desk, read: QuestionReader = read_question, earlier: Earlier | None = None
) -> Question:
    """Raises UsageError for an empty question, or a filter that names nothing in the corpus."""
    if not words_of(text):
        raise UsageError("The question is empty. Ask, for example: What is known about drug rebates?")
    if len(text) > _LONGEST:
        raise UsageError(f"The question has {len(text):,} characters, and may have {_LONGEST:,} at most.")
    labels = Labels(desk)
    filters = checked(filters, labels, desk)
    question = read(text, labels, desk.today, earlier)
    if earlier:
        question = following(question, earlier, desk)
    frame, overruled = _overridden(question.frame, filters)
    parts = [
        part.model_copy(update={name: _overridden(own, filters)[0] for name, own in part if isinstance(own, Frame)})
        for part in question.parts
    ]
    if parts:
        frame = frame.model_copy(update={"shape": answer_kinds(desk.domain).kind(parts[0].kind).shape})
    frame, clarifications = (frame, []) if parts or earlier else open_points(text, frame, filters, desk)
    period = [BY_PUBLICATION] if frame.since or frame.until else []
    assumptions = [*period, *question.assumptions, *overruled, *(point.assumption for point in clarifications)]
    settled = {"frame": frame, "parts": parts, "assumptions": assumptions, "clarifications": clarifications}
    return question.model_copy(update={"filters": filters, **settled})


def _overridden(frame: Frame, filters: Filters) -> tuple[Frame, list[str]]:
    nouns = {
        "states": "states",
        "auditors": "auditors",
        "report_types": "types of report",
        "since": "start of the period",
        "until": "end of the period",
    }
    given = {field: value for field in nouns if (value := getattr(filters, field))}
    said = [
        f"The options given set the {nouns[field]}, in place of what the question says."
        for field, value in given.items()
        if getattr(frame, field) not in (None, [], value)
    ]
    exclusions = [exclusion for exclusion in frame.exclusions if exclusion not in filters.states]
    frame = frame.model_copy(update={**given, "exclusions": exclusions})
    if frame.since and frame.until and frame.since[: len(frame.until)] > frame.until:
        raise UsageError(f"The period starts in {frame.since}, after it ends in {frame.until}.")
    return frame, said
