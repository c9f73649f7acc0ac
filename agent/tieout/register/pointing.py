"""A model's reply about some of a report's statements, and the reading that code makes of such replies."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from tieout.contracts.register import (
    Document,
    Element,
    FindingHead,
    FollowUp,
    FollowUpStatus,
    Outcome,
    Reading,
    Response,
    Sample,
    Speaker,
    Statement,
    Sum,
    words,
)
from tieout.contracts.report import AmountKind, Basis
from tieout.domain.folder import Domain
from tieout.register.deficiencies import deficiencies
from tieout.register.documents import currency_of
from tieout.text.dates import is_possible
from tieout.text.figures import Figure, figures, money_in

_NEARBY = 3
"""Statements. A sample's size is often given a little before its failures."""


class MarkedFinding(BaseModel):
    first: int
    last: int
    subject: str
    program: str | None = None
    response: Response = "none_recorded"
    severity: Literal["material_weakness", "significant_deficiency"] | None = None
    repeat: bool | None = None


class MarkedSpan(BaseModel):
    first: int
    last: int
    element: Element
    speaker: Speaker = "auditor"
    kinds: list[str] = []


class MarkedAmount(BaseModel):
    at: int
    figure: str
    kind: AmountKind
    basis: Basis = "total"
    share_of: str | None = None
    headline: bool = False
    refund: bool = False
    retold: bool = False


class MarkedSample(BaseModel):
    at: int
    size: int
    failed: int


class MarkedFollowUp(BaseModel):
    at: int
    status: FollowUpStatus
    how_many: int | None = None
    earlier: str | None = None


class MarkedPart(BaseModel):
    part: int
    outcome: Outcome
    response: Response
    response_at: int | None = None
    period_start: str | None = None
    period_end: str | None = None
    findings: list[MarkedFinding] = []
    spans: list[MarkedSpan] = []
    amounts: list[MarkedAmount] = []
    samples: list[MarkedSample] = []
    follow_ups: list[MarkedFollowUp] = []


class Part(NamedTuple):
    """Statements that a model reads together."""

    document: Document
    lines: list[tuple[int, str]]
    """Each with its place in the reading."""
    whole: bool


class MarkedParts(BaseModel):
    parts: list[MarkedPart]


class FindingMarking:
    """How a model marks up reports of findings."""

    prompt, reply, marked = "register/read", MarkedParts, MarkedPart

    def __init__(self, domain: Domain) -> None:
        self.lists = {"kinds": sorted(deficiencies(domain).kinds)}

    def faults(self, part: Part, marked: MarkedPart) -> Iterator[str]:
        return faults(part, marked)

    def reading(self, document: Document, cut: Reading, parts: Sequence[MarkedPart], reader: str) -> Reading:
        return reading_from(document, cut, parts, reader, set(self.lists["kinds"]))


def faults(part: Part, marked: MarkedPart) -> Iterator[str]:
    """Whatever the reply points at that is not in the text."""
    lines = dict(part.lines)
    ranges: list[MarkedFinding | MarkedSpan] = [*marked.findings, *marked.spans]
    points: list[MarkedAmount | MarkedSample | MarkedFollowUp] = [*marked.amounts, *marked.samples, *marked.follow_ups]
    named = {marked.response_at, *(one.at for one in points), *(n for one in ranges for n in (one.first, one.last))}
    if unknown := sorted(number for number in named if number is not None and number not in lines):
        yield f"it has no statement {unknown[0]}"
        return
    for amount in marked.amounts:
        if _figure(amount.figure, lines[amount.at]) is None:
            yield f"statement {amount.at} has no figure of money {amount.figure}"
    for sample in marked.samples:
        if not _is_stated(sample, lines):
            yield f"{sample.failed} of {sample.size} is not stated at or near statement {sample.at}"
    for follow_up in marked.follow_ups:
        if follow_up.earlier and not any(follow_up.earlier in text for text in (part.document.title, *lines.values())):
            yield f"{follow_up.earlier} is not in the text"


def _figure(written: str, text: str) -> Figure | None:
    values = [figure.value for figure in figures(written)]
    return next((figure for figure in money_in(text) if [figure.value] == values), None)


def _is_stated(sample: MarkedSample, lines: dict[int, str]) -> bool:
    """The failures may be stated as those that passed, as a percentage, or as all or none."""
    anywhere = {figure.value for text in lines.values() for figure in figures(text)}
    nearby = [lines.get(sample.at + step, "") for step in range(-_NEARBY, _NEARBY + 1)]
    near = {figure.value for text in nearby for figure in figures(text)}
    ways = {sample.failed, sample.size - sample.failed, round(100 * sample.failed / max(sample.size, 1))}
    stated = sample.failed in (0, sample.size) or not ways.isdisjoint(near)
    return stated and 0 <= sample.failed <= sample.size and sample.size in anywhere


def reading_from(
    document: Document, cut: Reading, parts: Sequence[MarkedPart], reader: str, kinds: set[str]
) -> Reading:
    """`cut` is the built-in reading. Its statements were the ones shown, and none of its judgments is kept."""
    marked = [finding for part in parts for finding in part.findings]
    response, shown = _response(parts)
    heads = [
        FindingHead(**one.model_dump(exclude={"first", "last", "program"}), programme=one.program) for one in marked
    ]
    statements = list(_statements(cut.statements, parts, marked, kinds))
    outcomes = {part.outcome for part in parts}
    samples = [sample for part in parts for sample in part.samples]
    return Reading(
        reader=reader,
        outcome="adverse" if "adverse" in outcomes else "clean" if "clean" in outcomes else "unclear",
        response=response,
        response_statement=shown,
        period_start=_stated_date([part.period_start for part in parts], document),
        period_end=_stated_date([part.period_end for part in parts], document),
        findings=heads or [FindingHead(subject=document.title, response=response)],
        statements=statements,
        amounts=list(_amounts([amount for part in parts for amount in part.amounts], statements, document)),
        samples=[
            Sample(statement=one.at, size=one.size, failed=one.failed, main=place == 0)
            for place, one in enumerate(samples)
        ],
        follow_ups=[
            FollowUp(statement=one.at, **one.model_dump(exclude={"at"})) for part in parts for one in part.follow_ups
        ],
    )


def _response(parts: Sequence[MarkedPart]) -> tuple[Response, int | None]:
    taken = [part for part in parts if part.response != "none_recorded"]
    if not taken:
        return "none_recorded", None
    shown = next((part for part in taken if part.response != "agreed"), taken[0])
    return shown.response if len({part.response for part in taken}) == 1 else "partly_agreed", shown.response_at


def _stated_date(dates: list[str | None], document: Document) -> str | None:
    """A fiscal year begins in the year before the one that names it."""
    years = {int(year) for text in document.texts for year in re.findall(r"\b\d{4}\b", text.text)}
    return next(
        (date for date in dates if date and is_possible(date) and years & {int(date[:4]), int(date[:4]) + 1}), None
    )


def _statements(
    cut: list[Statement], parts: Sequence[MarkedPart], findings: list[MarkedFinding], kinds: set[str]
) -> Iterator[Statement]:
    spans = {place: span for part in parts for span in part.spans for place in range(span.first, span.last + 1)}
    within = {place: number for number, one in enumerate(findings) for place in range(one.first, one.last + 1)}
    for place, statement in enumerate(cut):
        span = spans.get(place) or MarkedSpan(first=place, last=place, element="background")
        judged = {"speaker": span.speaker, "element": span.element, "finding": within.get(place) if findings else 0}
        yield statement.model_copy(
            update=judged
            | {"deficiencies": [kind for kind in span.kinds if kind in kinds], "chances": {}, "confidence": 1.0}
        )


def _amounts(marked: list[MarkedAmount], statements: Sequence[Statement], document: Document) -> Iterator[Sum]:
    """Every figure has a row. A mention that the model passed over is read as the same sum is elsewhere."""
    texts = [words(document, one) for one in statements]
    judged: dict[float, tuple[int, MarkedAmount]] = {}
    for one in sorted(marked, key=lambda one: not one.headline):
        if figure := _figure(one.figure, texts[one.at]):
            judged.setdefault(figure.value, (figure.start, one))
    for place, text in enumerate(texts):
        for figure in money_in(text):
            found = Sum(
                statement=place,
                start=figure.start,
                end=figure.end,
                value=figure.value,
                currency=currency_of(figure, document, statements[place]),
                hedge=figure.hedge,
            )
            if figure.value in judged:
                start, one = judged[figure.value]
                totals = [total.value for total in figures(one.share_of or "")]
                stated = any(total.value in totals for line in texts for total in money_in(line))
                found = found.model_copy(
                    update=one.model_dump(include={"kind", "basis", "refund", "retold"})
                    | {"headline": one.headline and not one.retold and (one.at, start) == (place, figure.start)}
                    | {"share_of": totals[0] if stated else None}
                )
            yield found
