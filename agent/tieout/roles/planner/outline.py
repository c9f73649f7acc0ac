"""The outline: a chapter for each part of a narrow question, the domain's usual parts, or an overview by subject."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from pydantic import BaseModel, Field

from tieout.contracts.corpus import Source
from tieout.contracts.outline import Chapter, Outline, Part, Subsection
from tieout.contracts.question import Frame, Question
from tieout.contracts.settings import Style
from tieout.corpus.search.spelling import respelt
from tieout.corpus.search.topic import topic_of
from tieout.domain.answers import answer_kinds
from tieout.domain.folder import Domain
from tieout.domain.report import ReportWording, report_wording
from tieout.evidence.titles import require_no_result
from tieout.llm.model import Model
from tieout.roles.desk import Desk
from tieout.roles.planner.plan import check_outline
from tieout.roles.subjects import by_subject
from tieout.text.templates import capitalized, listed

_TITLES_SHOWN = 12
_BROAD, _BROAD_WITH_A_TOPIC = 150, 400
"""Beyond this many reports, themes give way to subjects."""
_MOST_SUBJECTS, _FEWEST_SUBJECTS = 15, 4
_FEWEST_ON_A_SUBJECT = 3
_NAMES_THE_SUBJECT = 0.4
"""The least `need` of a word in a title."""
_OPENS_A_CLAUSE = r"\b(?:how(?: well)?|whether)"
_IN_A_CLAUSE = re.compile(r"\b(?:its|their|they|is|are|was|were)\b|^\w{4,}ed$")
_FRAME = ("summary", "reading")


class Outliner(Protocol):
    def __call__(self, usual: Outline, question: Question, sources: Sequence[Source], desk: Desk) -> Outline:
        """The outline to follow, given the domain's usual one."""


def keep_outline(usual: Outline, question: Question, sources: Sequence[Source], desk: Desk) -> Outline:
    return usual


def draw_outline(
    question: Question, sources: Sequence[Source], style: Style, desk: Desk, outliner: Outliner
) -> Outline:
    say, frame = report_wording(desk.domain), question.frame
    topic = _topic(frame, desk)
    if (kinds := answer_kinds(desk.domain)).surveys:
        chapters = [kinds.chapter(name) for name in kinds.surveys.get(style, kinds.surveys["full"])]
        title = _title(frame, frame.topic, "full", say)
        return Outline(title=title, chapters=[*chapters, say.chapter("reading")], topic=topic)
    subjects = _subjects(frame, topic, sources, desk)
    form = "overview" if subjects else "program" if style == "programme" else style
    chapters = say.outline(form)
    if subjects:
        shown = subjects[: 3 if style == "brief" else None]
        chapters = [
            one.model_copy(update={"subsections": shown}) if one.part == "subjects" else one for one in chapters
        ]
    if _is_clause(topic, question.text):
        usual = Outline(title=_as_asked(question.text, desk), chapters=chapters)
    else:
        usual = Outline(title=_title(frame, topic, form, say), chapters=chapters, topic=topic)
    return outliner(usual, question, sources, desk)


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
    return Outline(title=question.text, chapters=[*chapters, report_wording(domain).chapter("reading")])


def _topic(frame: Frame, desk: Desk) -> str:
    """The question's own words, spelled right, from the first that names the subject to the last, or its noun."""
    topic = topic_of(frame.topic, desk.corpus.index, desk.domain)
    terms, paired = (
        topic.words,
        {term.parts[0] for term in topic.terms if term.parts and term.link == " " and term.reports > 2},
    )
    named = [
        place for place, term in enumerate(terms) if term.reports and (term.name or term.need >= _NAMES_THE_SUBJECT)
    ]
    if not named:
        return ""
    is_cut = len(named) == 1 and not terms[named[0]].name and len(terms) == 2 and terms[1].link == " "
    first, *rest = terms[named[0] : named[-1] + 1 + (named[-1] in paired or is_cut)]
    return first.asked + "".join(term.link + term.asked for term in rest if term.reports)


def _subjects(frame: Frame, topic: str, sources: Sequence[Source], desk: Desk) -> list[Subsection]:
    """Each with the narrower question to ask about it. None where the scope is narrow enough for themes."""
    if len(sources) <= (_BROAD_WITH_A_TOPIC if topic else _BROAD):
        return []
    say = report_wording(desk.domain)
    names = [
        name
        for name, reports in by_subject(sources, desk.domain).items()
        if _FEWEST_ON_A_SUBJECT <= len(reports) <= len(sources) / 2
    ]
    subjects = [
        Subsection(
            title=capitalized(name),
            covers=say("narrower_question", subject=_named(frame, name), states=listed(frame.states)),
            look_for=[name],
        )
        for name in names[:_MOST_SUBJECTS]
    ]
    return subjects if len(subjects) >= _FEWEST_SUBJECTS else []


def _is_clause(topic: str, asked: str) -> bool:
    """Whether the topic is a clause, such as "CDC keeps track of its property", and not the name of a subject."""
    after_opener = rf"{_OPENS_A_CLAUSE} (?:the )?{re.escape(topic)}"
    return bool(topic and (_IN_A_CLAUSE.search(topic) or re.search(after_opener, asked, re.IGNORECASE)))


def _as_asked(asked: str, desk: Desk) -> str:
    text = " ".join(respelt(asked, desk.corpus.index, desk.domain)[0].split())
    request = None if text.endswith("?") else re.search(_OPENS_A_CLAUSE, text, re.IGNORECASE)
    return capitalized(text[request.start() if request else 0 :].rstrip("."))


def _named(frame: Frame, topic: str) -> str:
    return frame.model_copy(update={"topic": topic}).subject


def _title(frame: Frame, topic: str, form: str, say: ReportWording) -> str:
    since, until = (frame.since or "")[:4], (frame.until or "")[:4]
    years = " to ".join(dict.fromkeys((since, until))) if since and until else ""
    limits = {"states": listed(frame.states), "exclusions": listed(frame.exclusions), "years": years}
    limits |= {"since": "" if years else since, "until": "" if years else until}
    aim = say(f"aim_{form}")
    subject = _named(frame, topic)
    if not subject and not any(limits.values()):
        return capitalized(aim)
    return capitalized(say("title", subject=subject or say("any_subject"), aim=aim, **limits))


class PlannedChapter(BaseModel):
    part: Part
    title: str = Field(description="Only for a custom chapter; else empty.")
    covers: str = Field(description="Only for a custom chapter; else empty.")
    look_for: list[str]


class PlannedOutline(BaseModel):
    title: str = Field(min_length=1, max_length=120)
    chapters: list[PlannedChapter] = Field(max_length=14)


@dataclass(frozen=True)
class ModelOutliner:
    model: Model

    def __call__(self, usual: Outline, question: Question, sources: Sequence[Source], desk: Desk) -> Outline:
        say, frame = report_wording(desk.domain), question.frame
        offered = {chapter.part: chapter for chapter in (*say.outline("full"), *usual.chapters)}

        def outline(reply: PlannedOutline) -> Outline:
            body = [
                _chapter(one, number, offered) for number, one in enumerate(reply.chapters, 2) if one.part not in _FRAME
            ]
            chapters = [say.chapter("summary"), *body, say.chapter("reading")]
            return usual.model_copy(update={"title": reply.title, "chapters": chapters})

        def check(reply: PlannedOutline) -> None:
            planned = outline(reply)
            for title in (planned.title, *(chapter.title for chapter in planned.chapters)):
                require_no_result(title, f"{question.text} {frame.since} {frame.until}")
            check_outline(planned)

        reply = self.model.ask(
            "planner/outline",
            PlannedOutline,
            check=check,
            question=question,
            usual=[chapter for chapter in usual.chapters if chapter.part not in _FRAME],
            others=[chapter for chapter in offered.values() if chapter not in usual.chapters],
            studied=len(sources),
            titles=[source.title for source in sources[:: max(1, len(sources) // _TITLES_SHOWN)][:_TITLES_SHOWN]],
        )
        return outline(reply)


def _chapter(planned: PlannedChapter, number: int, offered: dict[Part, Chapter]) -> Chapter:
    if planned.part == "custom":
        return Chapter(id=f"chapter-{number}", title=planned.title, covers=planned.covers, look_for=planned.look_for)
    if planned.part not in offered:
        raise ValueError(f"chapters: {planned.part} is not on offer for this question")
    return offered[planned.part].model_copy(update={"look_for": planned.look_for})
