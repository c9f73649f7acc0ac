"""A model's reading of a question. Code holds its names to those that the corpus uses."""

from datetime import date

from pydantic import BaseModel, ValidationError

from tieout.contracts.base import explain
from tieout.contracts.question import Dimension, Frame, Shape
from tieout.llm.model import Model
from tieout.roles.planner.frame_labels import Labels

_SHOWN = 12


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
    shape: Shape = "themes"
    by: Dimension | None = None
    assumptions: list[str] = []


def ask_model(model: Model, text: str, labels: Labels, today: date) -> tuple[Frame, list[str]]:
    known = {state.name for state in labels.vocabulary.names.states}

    def check(reply: QuestionFrame) -> None:
        _frame(reply, labels)

    reply = model.ask(
        "planner/question",
        QuestionFrame,
        check=check,
        question=text,
        today=today.isoformat(),
        programmes=[programme.name for programme in labels.vocabulary.names.programmes],
        states=[state for state in labels.states if state not in known][:60],
        auditors=list(labels.auditors)[:_SHOWN],
        report_types=list(labels.report_types)[:_SHOWN],
    )
    return _frame(reply, labels), [" ".join(line.split()) for line in reply.assumptions[:3] if line.strip()]


def _frame(reply: QuestionFrame, labels: Labels) -> Frame:
    """A state or an auditor that the corpus lacks is kept, so that the scope can name it as unmatched."""
    if unknown := [name for name in reply.programmes if not labels.programme(name)]:
        raise ValueError(f"programmes: “{unknown[0]}” is not on the list. Make it part of the topic.")
    if reply.since and reply.until and reply.since[: len(reply.until)] > reply.until:
        raise ValueError("since is later than until.")
    try:
        return Frame(
            topic=" ".join(reply.topic.split()).strip(".?"),
            programmes=_once([found for name in reply.programmes for found in labels.programme(name)]),
            states=_once([found for name in reply.states for found in labels.state(name) or [name]]),
            auditors=_once([found for name in reply.auditors for found in labels.auditor(name) or [name]]),
            report_types=_once([found for name in reply.report_types for found in labels.report_type(name) or [name]]),
            since=reply.since or None,
            until=reply.until or None,
            exclusions=_once(reply.exclusions),
            purpose=reply.purpose or None,
            shape=reply.shape,
            by=reply.by or ("year" if reply.shape == "trend" else None),
        )
    except ValidationError as error:
        raise ValueError(explain(error)) from None


def _once(names: list[str]) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in names if name.strip()))
