"""A question in words, refined into a frame."""

from tieout.contracts.errors import UsageError
from tieout.contracts.question import Filters, Frame, Question
from tieout.corpus.search.spelling import remarks_on, respelt
from tieout.roles.desk import Desk
from tieout.roles.planner.clarify import BY_PUBLICATION, open_points
from tieout.roles.planner.frame_labels import Labels, checked
from tieout.roles.planner.frame_reading import read_question
from tieout.text.words import words_of

_LONGEST = 4_000


def refine(text: str, filters: Filters, desk: Desk) -> Question:
    """Raises UsageError for an empty question, or a filter that names nothing in the corpus."""
    if not words_of(text):
        raise UsageError("The question is empty. Ask, for example: What have audits found about drug rebates?")
    if len(text) > _LONGEST:
        raise UsageError(f"The question has {len(text):,} characters, and may have {_LONGEST:,} at most.")
    labels = Labels(desk)
    filters = checked(filters, labels, desk)
    if desk.model:
        from tieout.roles.planner.frame_model import ask_model

        frame, assumptions = ask_model(desk.model, text, labels, desk.today)
    else:
        mended, corrections = respelt(text, desk.corpus.index, desk.domain)
        frame, assumptions = read_question(mended, labels, desk.today)
        assumptions += remarks_on(corrections)
    frame, overruled = _overridden(frame, filters)
    frame, clarifications = open_points(text, frame, filters, desk)
    if frame.since or frame.until:
        assumptions.insert(0, BY_PUBLICATION)
    return Question(
        text=text,
        frame=frame,
        filters=filters,
        assumptions=[*assumptions, *overruled, *(point.assumption for point in clarifications)],
        clarifications=clarifications,
    )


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
