"""The outline follows the question: a narrow one gets a chapter for each of its parts, and a broad one a survey."""

from collections.abc import Sequence
from typing import Protocol

from pydantic import BaseModel, Field

from tieout.contracts.corpus import Source
from tieout.contracts.outline import Chapter, Outline, Part
from tieout.contracts.question import Frame, Question
from tieout.contracts.settings import Style
from tieout.domain.answers import answer_kinds
from tieout.domain.folder import Domain
from tieout.evidence.titles import require_no_result
from tieout.llm.model import Model
from tieout.roles.planner.plan import check_outline

_TITLES_SHOWN = 12

_CHAPTERS: dict[Part, tuple[str, str]] = {
    "summary": ("Summary", "The answer, what matters most, and what to audit first"),
    "numbers": ("The numbers", "The count that the question asks for, and how it breaks down"),
    "list": ("The audits", "Each report that answers the question, and what it found"),
    "background": ("Background", "What the sources say about the programme"),
    "findings": ("Key findings", "What auditors found, by theme, most widespread first"),
    "causes": ("Why it happens", "The causes that auditors stated"),
    "financial": ("Financial impact", "The amounts, by report and kind"),
    "recommendations": ("What auditors recommended", "Recommendations, and how auditees responded"),
    "procedures": ("Suggested audit procedures", "How to test for each main theme"),
    "questions": ("Questions for the agency", "What each main finding prompts an auditor to ask"),
    "reading": ("How to read this", "The scope, the coverage and the limits of the evidence"),
}
_SURVEY: tuple[Part, ...] = (
    "background", "findings", "causes", "financial", "recommendations", "procedures", "questions",
)  # fmt: skip
_BY_STYLE: dict[Style, tuple[Part, ...]] = {
    "brief": ("findings",),
    "programme": ("findings", "procedures", "questions"),
}


class PlannedChapter(BaseModel):
    part: Part
    title: str = Field(description="Only for a custom chapter; else empty.")
    covers: str = Field(description="Only for a custom chapter; else empty.")
    look_for: list[str]


class PlannedOutline(BaseModel):
    title: str = Field(min_length=1, max_length=120)
    chapters: list[PlannedChapter] = Field(max_length=14)


class Outliner(Protocol):
    def __call__(self, question: Question, sources: Sequence[Source], style: Style) -> Outline:
        """The outline of a survey."""


def direct_outline(question: Question, domain: Domain) -> Outline:
    kinds = answer_kinds(domain)
    chapters = [
        Chapter(
            id=f"part-{number}",
            part="numbers" if kinds.kind(part.kind).needs == "metric" else "answer",
            title=part.text,
            covers=kinds.kind(part.kind).about,
        )
        for number, part in enumerate(question.parts, 1)
    ]
    return Outline(title=question.text, chapters=[*chapters, _chapter("reading")])


def usual_outline(question: Question, sources: Sequence[Source], style: Style) -> Outline:
    body = _BY_STYLE.get(style, _SURVEY)
    chapters = [_chapter(part) for part in ("summary", *body, "reading")]
    return Outline(title=_title(question.frame, style), chapters=chapters)


def outline_by_model(model: Model, question: Question, sources: Sequence[Source], style: Style) -> Outline:
    frame, body = question.frame, _BY_STYLE.get(style, _SURVEY)

    def acceptable(reply: PlannedOutline) -> None:
        outline = _outline(reply)
        for title in (outline.title, *(chapter.title for chapter in outline.chapters)):
            require_no_result(title, f"{question.text} {frame.since} {frame.until}")
        check_outline(outline)

    planned = model.ask(
        "planner/outline",
        PlannedOutline,
        check=acceptable,
        question=question,
        style=style,
        usual=[_chapter(part) for part in body],
        others=[_chapter(part) for part in _CHAPTERS if part not in ("summary", *body, "reading")],
        studied=len(sources),
        titles=[source.title for source in sources[:: max(1, len(sources) // _TITLES_SHOWN)][:_TITLES_SHOWN]],
    )
    return _outline(planned)


def _chapter(part: Part, look_for: Sequence[str] = ()) -> Chapter:
    title, covers = _CHAPTERS[part]
    return Chapter(id=part, part=part, title=title, covers=covers, look_for=list(look_for))


def _outline(planned: PlannedOutline) -> Outline:
    """The summary and the account of the scope are not the model's to leave out."""
    body = [
        Chapter(id=f"chapter-{number}", title=chapter.title, covers=chapter.covers, look_for=chapter.look_for)
        if chapter.part == "custom"
        else _chapter(chapter.part, chapter.look_for)
        for number, chapter in enumerate(planned.chapters, 2)
        if chapter.part not in ("answer", "summary", "reading")
    ]
    return Outline(title=planned.title, chapters=[_chapter("summary"), *body, _chapter("reading")])


def _title(frame: Frame, style: Style) -> str:
    title = frame.subject
    if frame.states:
        title = f"{title or 'Audits'} in {' and '.join(frame.states)}"
    if frame.exclusions:
        title = f"{title or 'Audits'} outside {' and '.join(frame.exclusions)}"
    if frame.since and frame.until:
        years = dict.fromkeys((frame.since[:4], frame.until[:4]))
        title = f"{title or 'Audits'}, {' to '.join(years)}"
    elif frame.since or frame.until:
        title = f"{title or 'Audits'} {'since' if frame.since else 'up to'} {(frame.since or frame.until or '')[:4]}"
    aim = "an audit program" if style == "programme" else "what audits have found"
    title = f"{title}: {aim}" if title else aim
    return title[0].upper() + title[1:]
