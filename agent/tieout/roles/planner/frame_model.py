"""A model's reading of a question. Code holds its names to those that the corpus uses."""

from collections.abc import Callable
from datetime import date

from pydantic import BaseModel, Field, ValidationError

from tieout.contracts.base import explain
from tieout.contracts.question import Earlier, Frame, Question, QuestionPart
from tieout.corpus.search.terms import thesaurus
from tieout.domain.answers import SAME, SURVEY, answer_kinds
from tieout.domain.frame import frame_file
from tieout.domain.names import states_in
from tieout.llm.model import Model
from tieout.roles.planner.frame_labels import Labels
from tieout.roles.planner.frame_reading import read_frame
from tieout.roles.planner.frame_topic import ASKING, read_topic
from tieout.roles.planner.parts import completed, years_in
from tieout.roles.planner.wording import REPORT_NUMBER
from tieout.text.stems import STOP_WORDS
from tieout.text.words import words_of

_SHOWN = 12


class AskedPart(BaseModel):
    kind: str
    text: str
    subject: str = ""
    wanted: str = ""
    names: list[str] = []
    qualifiers: list[str] = []
    top: int | None = None
    states: list[str] = []
    whole: str = ""
    follows: bool = False


class QuestionFrame(BaseModel):
    topic: str
    programmes: list[str] = []
    states: list[str] = []
    auditors: list[str] = []
    report_types: list[str] = []
    since: str | None = None
    until: str | None = None
    exclusions: list[str] = []
    purpose: str | None = None
    parts: list[AskedPart] = []
    assumptions: list[str] = []


class AskedFacet(BaseModel):
    name: str
    words: str


class FacetedFrame(QuestionFrame):
    """For a domain that declares facets."""

    auditors: list[str] = Field(default=[], alias="publishers")
    facets: list[AskedFacet] = []


def read_by_model(model: Model, text: str, labels: Labels, today: date, earlier: Earlier | None) -> Question:
    known = {state.name for state in labels.domain.names.states}
    tells = thesaurus(labels.domain).tells
    subject = read_frame(text, labels, today)[0].topic
    doubted: list[str] = []

    def is_hollow(reply: QuestionFrame) -> bool:
        return not reply.parts and tells(subject) and not tells(_frame(reply, labels).topic)

    def check(reply: QuestionFrame) -> None:
        """Each doubt is sent back once, as the model may be right: "New England" does mean six states."""
        frame, doubts = _frame(reply, labels), {}
        _parts(reply, frame, labels, today, is_follow_up=earlier is not None)
        if unsaid := _unsaid(frame, text, labels):
            doubts["filters"] = f"The question does not name {', '.join(unsaid)}. Leave out what it does not mean."
        if is_hollow(reply):
            doubts["topic"] = f"topic: “{frame.topic}” fits any report, yet the question speaks of “{subject}”."
        if new := [part for part in doubts if part not in doubted]:
            doubted.extend(new)
            raise ValueError(" ".join(doubts.values()))

    reply = model.ask(
        "planner/question",
        FacetedFrame if frame_file(labels.domain).facets else QuestionFrame,
        check=check,
        framing=frame_file(labels.domain),
        question=text,
        earlier=earlier,
        declared=answer_kinds(labels.domain),
        today=today.isoformat(),
        programmes=[programme.name for programme in labels.domain.names.programmes],
        states=[state for state in labels.states if state not in known][:60],
        auditors=list(labels.auditors)[:_SHOWN],
        report_types=list(labels.report_types)[:_SHOWN],
    )
    frame = _frame(reply, labels)
    assumptions = [" ".join(line.split()) for line in reply.assumptions[:3] if line.strip()]
    if unsaid := _unsaid(frame, text, labels):
        assumptions.append(f"The question was taken to mean {', '.join(unsaid)}, though it does not say so.")
    if is_hollow(reply):
        assumptions.append(f"The words “{subject}” were taken not to narrow the study.")
    parts = _parts(reply, frame, labels, today, is_follow_up=earlier is not None)
    return completed(Question(text=text, frame=frame, parts=parts, assumptions=assumptions), labels.domain)


def _parts(
    reply: QuestionFrame, frame: Frame, labels: Labels, today: date, *, is_follow_up: bool
) -> list[QuestionPart]:
    declared, parts = answer_kinds(labels.domain), list[QuestionPart]()
    for asked in (asked for asked in reply.parts if asked.kind != SURVEY):
        if asked.kind not in declared.kinds and not (is_follow_up and asked.kind == SAME):
            raise ValueError(f"parts: “{asked.kind}” is not one of the kinds.")
        if unknown := [name for name in asked.qualifiers if name not in declared.qualifiers]:
            raise ValueError(f"parts: “{unknown[0]}” is not one of the qualifiers.")
        states = _as_known(asked.states, labels.state)
        parts.append(
            QuestionPart(
                **asked.model_dump(include={"kind", "subject", "wanted", "names", "qualifiers"}),
                text=asked.text.strip() or asked.kind,
                numbers=REPORT_NUMBER.findall(asked.text),
                years=years_in(asked.subject),
                top=asked.top if asked.top and asked.top > 0 else None,
                frame=frame.model_copy(update={"states": states}) if states and states != frame.states else None,
                among=read_frame(asked.whole, labels, today)[0] if asked.kind == "share" else None,
                follows=asked.follows and bool(parts or is_follow_up),
            )
        )
    return parts


def _unsaid(frame: Frame, text: str, labels: Labels) -> list[str]:
    """The frame's filters for which the question has no word."""
    words = {word for word in words_of(text.lower()) if word not in STOP_WORDS and word not in ASKING}
    states = states_in(text, labels.domain) + [s for w in words_of(text) if w.isupper() for s in labels.state(w)]
    return [
        *(state for state in frame.states if state not in states and state.lower() not in text.lower()),
        *(auditor for auditor in frame.auditors if not words & labels.words_for(auditor)),
        *(kind for kind in frame.report_types if not {w.removesuffix("s") for w in words} & {*words_of(kind.lower())}),
    ]


def _frame(reply: QuestionFrame, labels: Labels) -> Frame:
    programmes = _once(reply.programmes)
    if unknown := [name for name in programmes if not labels.programme(name)]:
        raise ValueError(f"programmes: “{unknown[0]}” is not on the list. Make it part of the topic.")
    if reply.since and reply.until and reply.since[: len(reply.until)] > reply.until:
        raise ValueError("since is later than until.")
    try:
        return Frame(
            topic=_topic(reply.topic, programmes, labels),
            programmes=_as_known(programmes, labels.programme),
            states=_as_known(_once(reply.states), labels.state),
            auditors=_as_known(_once(reply.auditors), labels.auditor),
            report_types=_as_known(_once(reply.report_types), labels.report_type),
            since=reply.since or None,
            until=reply.until or None,
            exclusions=_once(reply.exclusions),
            purpose=reply.purpose or None,
            facets=_facets(reply.facets, labels) if isinstance(reply, FacetedFrame) else {},
        )
    except ValidationError as error:
        raise ValueError(explain(error)) from None


def _topic(given: str, programmes: list[str], labels: Labels) -> str:
    """Less a programme that opens it, unless the two are one term."""
    topic = " ".join(given.split()).strip(".?")
    if not any(start == 0 and end > 1 for start, end, _ in thesaurus(labels.domain).find(words_of(topic))):
        for name in programmes:
            topic = topic.removeprefix(f"{name} ")
    if topic and not read_topic(topic, labels.domain):
        raise ValueError(f"topic: “{topic}” is no subject. Give the subject of the reports, or an empty string.")
    return topic


def _facets(asked: list[AskedFacet], labels: Labels) -> dict[str, str]:
    if unknown := [one.name for one in asked if one.name not in frame_file(labels.domain).facets]:
        raise ValueError(f"facets: “{unknown[0]}” is not one of the facets.")
    return {one.name: one.words.strip() for one in asked if one.words.strip()}


def _as_known(names: list[str], known_as: Callable[[str], list[str]]) -> list[str]:
    """A name that the corpus lacks is kept, so that the scope can report it as unmatched."""
    return _once([found for name in names for found in known_as(name) or [name]])


def _once(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in names if name.strip()))
