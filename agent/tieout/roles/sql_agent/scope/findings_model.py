"""The model's choice among the findings of the reports that have several subjects."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from tieout.contracts.question import Question
from tieout.contracts.register import Document, Reading, words
from tieout.contracts.scope import OnTopic
from tieout.llm.model import Model
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.scope.excerpts import line
from tieout.roles.sql_agent.scope.findings import mixed_readings, of_findings, parts_on

_CONDITIONS = 2


class KeptFindings(BaseModel):
    keep: list[int]


class _Finding(NamedTuple):
    id: int
    report_id: int
    finding: int
    title: str
    subject: str
    found: str


def parts_by_model(model: Model, question: Question, report_ids: Collection[int], desk: Desk) -> dict[int, OnTopic]:
    """Where it keeps no finding of a report, or gives no usable reply, the topic's words decide."""
    readings = mixed_readings(question.frame, report_ids, desk)
    by_words = parts_on(question, readings.keys(), desk)
    items = list(_findings(readings))
    replies = model.ask_batches("sql_agent/findings", KeptFindings, items, check=_check, question=question.text)
    kept = [item for batch, reply in replies if reply for item in batch if item.id in reply.keep]
    ruled = {item.report_id for batch, reply in replies if reply for item in batch}
    parts = {}
    for number, (document, reading) in readings.items():
        findings, part = [item.finding for item in kept if item.report_id == number], by_words.get(number)
        if 0 < len(findings) < len(reading.findings):
            parts[number] = of_findings(findings, document, reading, desk.domain)
        elif not findings and part and (part.findings or part.statements or number in ruled):
            parts[number] = part
    return parts


def _findings(readings: Mapping[int, tuple[Document, Reading]]) -> Iterator[_Finding]:
    several = [
        (document, reading, finding)
        for _, (document, reading) in sorted(readings.items())
        for finding in range(len(reading.findings))
        if len(reading.findings) > 1
    ]
    for place, (document, reading, finding) in enumerate(several, 1):
        head = reading.findings[finding]
        results = [
            one for one in reading.statements if one.finding == finding and one.element in ("condition", "clean")
        ]
        found = " ".join(words(document, one) for one in results[:_CONDITIONS])
        subject = "; ".join(filter(None, [head.subject, head.programme]))
        yield _Finding(
            place, document.report_id, finding, line(document.title, 60), line(subject, 200), line(found, 300)
        )


def _check(batch: Sequence[_Finding], reply: KeptFindings) -> None:
    if unknown := set(reply.keep) - {item.id for item in batch}:
        raise ValueError(f"keep: there is no finding {min(unknown)}.")
