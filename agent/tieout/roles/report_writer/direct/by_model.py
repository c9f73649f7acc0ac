"""A model words the opening sentence of each part whose evidence a model chose."""

from collections.abc import Mapping

from pydantic import BaseModel

from tieout.contracts.answers import PartAnswer
from tieout.contracts.errors import BadReply
from tieout.contracts.report import Claim
from tieout.evidence.citations import cite, uncited
from tieout.evidence.neighbors import Passage, passages
from tieout.llm.model import Model
from tieout.roles.report_writer.direct.material import AnswerMaterial

_CHOSEN_BY_MODEL = ("pointed", "computed")


class Opening(BaseModel):
    part: str
    sentence: str
    cites: list[str]


class Openings(BaseModel):
    openings: list[Opening]


def open_by_model(model: Model, material: AnswerMaterial) -> Mapping[str, Claim]:
    """A sentence that does not tie is sent back if a call is left, and then left out: the quotations answer."""
    parts = [
        answer
        for answer in material.answers.parts
        if (answer.answered != "no" and any(point.sentence in _CHOSEN_BY_MODEL for point in answer.points))
        or (not material.question.parts and _can_be_compared(answer))
    ]
    tries, may_send_back = 0, model.calls_left > 1

    def check(reply: Openings) -> None:
        nonlocal tries
        tries += 1
        problems = [f"{one.part}: {p}" for one in reply.openings for p in material.problems(_claim(one, material))]
        if problems and tries == 1 and may_send_back:
            raise ValueError(" ".join(problems))

    def shown(answer: PartAnswer) -> list[Passage]:
        """As the judge will see them."""
        quotes = (quote for point in answer.points if point.sentence != "identity" for quote in point.quotes)
        return passages((material.evidence[quote.evidence] for quote in quotes if quote.evidence), material.sources)

    try:
        variables = {"question": material.question.text, "parts": parts, "material": material, "shown": shown}
        reply = model.ask("report_writer/answer", Openings, check=check, **variables) if parts else None
    except BadReply:
        return {}
    chapters = {answer.chapter for answer in parts}
    claims = {one.part: _claim(one, material) for one in reply.openings if one.part in chapters} if reply else {}
    return {chapter: claim for chapter, claim in claims.items() if not material.problems(claim)}


def _can_be_compared(answer: PartAnswer) -> bool:
    """A section of a survey that opens with a count, and then quotes several reports."""
    quoted = {quote.report_id for point in answer.points if point.place == "bullet" for quote in point.quotes}
    return len(quoted) > 1 and answer.points[0].place == "lead"


def _claim(opening: Opening, material: AnswerMaterial) -> Claim:
    metrics = [name for name in opening.cites if name in material.metrics]
    evidence = [name for name in opening.cites if name not in metrics]
    citations = cite(material.evidence[name].report_id for name in evidence if name in material.evidence)
    text = " ".join(f"{uncited(opening.sentence).rstrip('. ')} {citations}".split())
    return Claim(id="", text=f"{text}.", kind="fact" if evidence else "computed", evidence=evidence, metrics=metrics)
