"""A person's corrections to a reading. Each names words and not places, so that it outlasts a new reading."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from pydantic import ValidationError

from tieout.contracts.base import Record, explain
from tieout.contracts.errors import UsageError
from tieout.contracts.register import Correction, Document, Reading, Sample, Target, words
from tieout.corpus.catalog import suggestion
from tieout.register.kept import content_of
from tieout.text.figures import figures

R = TypeVar("R", bound=Record)

FIELDS: dict[Target, tuple[str, ...]] = {
    "report": ("outcome", "response", "period_start", "period_end"),
    "finding": ("subject", "programme", "response", "severity", "repeat"),
    "statement": ("speaker", "element", "deficiencies"),
    "amount": ("kind", "basis", "headline", "refund", "retold"),
    "sample": ("size", "failed", "main"),
    "follow_up": ("status", "how_many", "earlier"),
    "study": ("design", "participants"),
    "result": ("direction", "significant", "measured"),
}
_LISTS = {
    "finding": "findings",
    "statement": "statements",
    "amount": "amounts",
    "sample": "samples",
    "follow_up": "follow_ups",
    "result": "results",
}
STORED_AS = {"participants": "size", "measured": "outcome"}
"""Fields whose own names belong to another target."""


def make_correction(
    document: Document,
    reading: Reading,
    field: str,
    value: str,
    *,
    by: str,
    why: str,
    statement: int | None = None,
    amount: str | None = None,
    finding: int | None = None,
) -> Correction:
    """`statement` and `finding` are places in the reading. Raises UsageError for one that could not be applied."""
    if not by.strip() or not why.strip():
        raise UsageError("A correction needs who made it and why.")
    field = {"program": "programme"}.get(field, field).replace("-", "_")
    target = _target(field, finding)
    correction = Correction(
        report_id=document.report_id,
        external_id=document.external_id,
        content=content_of(document),
        target=target,
        words=_anchor(document, reading, target, statement, finding),
        amount=_value_of(amount) if target == "amount" else None,
        field=field,
        value=value.strip(),
        by=by.strip(),
        why=why.strip(),
        time=datetime.now(UTC).isoformat(),
    )
    try:
        changed = _applied(document, reading, correction)
    except ValidationError as error:
        raise UsageError(f"That is no value for {field}. {explain(error)}.") from None
    if changed is None:
        known = sorted({one.value for one in reading.amounts}, reverse=True)[:12]
        listed = f" Its amounts: {'; '.join(f'{one:,.2f}' for one in known) or 'none'}." if target == "amount" else ""
        raise UsageError(f"The reading of Report {document.report_id} has no such {target.replace('_', '-')}.{listed}")
    return correction


def corrected(document: Document, reading: Reading, corrections: Iterable[Correction]) -> Reading:
    """A later correction outranks an earlier one."""
    for correction in corrections:
        if changed := _applied(document, reading, correction):
            reading = _with_one_response(changed, correction)
    return reading


def _with_one_response(reading: Reading, correction: Correction) -> Reading:
    """Where a report has one finding, the response to either is the response to both."""
    if correction.field != "response" or len(reading.findings) != 1:
        return reading
    finding = _changed(reading.findings[0], correction)
    return reading.model_copy(update={"response": finding.response, "findings": [finding]})


def holds(document: Document, reading: Reading, correction: Correction) -> bool:
    """Whether the report still has the words that were corrected."""
    return _applied(document, reading, correction) is not None


def _target(field: str, finding: int | None) -> Target:
    if finding is not None and field in FIELDS["finding"]:
        return "finding"
    for target, fields in FIELDS.items():
        if field in fields:
            return target
    known = list(dict.fromkeys(name for fields in FIELDS.values() for name in fields))
    raise UsageError(
        f"There is no field {field}.{suggestion(field, known)} These can be corrected: {', '.join(known)}."
    )


def _anchor(
    document: Document, reading: Reading, target: Target, statement: int | None, finding: int | None
) -> str | None:
    if target == "finding":
        places = [place for place, one in enumerate(reading.statements) if one.finding == (finding or 0)]
        if not places or (finding is None and len(reading.findings) > 1):
            raise UsageError(
                f"Name one of Report {document.report_id}'s findings, from 0 to {len(reading.findings) - 1}."
            )
        statement = max(places, key=lambda place: len(words(document, reading.statements[place])))
    if target in ("report", "study") or (statement is None and target != "statement"):
        return None
    if statement is None or not 0 <= statement < len(reading.statements):
        raise UsageError(f"Name one of Report {document.report_id}'s statements by its id in register_statements.")
    return _plain(words(document, reading.statements[statement]))


def _value_of(amount: str | None) -> float:
    found = figures(amount or "")
    if len(found) != 1:
        raise UsageError('Name the amount as the report writes it, such as "$20 million".')
    return found[0].value


def _plain(text: str) -> str:
    return " ".join(text.split())


def _applied(document: Document, reading: Reading, correction: Correction) -> Reading | None:
    """None if the reading has nothing that the correction names."""
    if correction.target == "report":
        return _changed(reading.model_copy(update={"corrected": True}), correction)
    if correction.target == "study":
        study = reading.study and _changed(reading.study, correction)
        return reading.model_copy(update={"study": study, "corrected": True}) if study else None
    places = _statements(document, reading, correction.words)
    items = list(getattr(reading, _LISTS[correction.target]))
    if correction.target == "sample" and correction.words and places and not _named(reading, correction, places):
        items.append(Sample(statement=min(places), size=0, failed=0, main=not items))  # one that the reader missed
        reading = reading.model_copy(update={"samples": items})
    if not (named := _named(reading, correction, places)):
        return None
    for place in named:
        items[place] = _changed(items[place], correction)
    _keep_one_mark(items, named, correction)
    return reading.model_copy(update={_LISTS[correction.target]: items, "corrected": True})


def _statements(document: Document, reading: Reading, anchor: str | None) -> set[int]:
    """A later reader may cut the same words into more statements, or fewer."""
    texts = [_plain(words(document, one)) for one in reading.statements]
    if anchor is None:
        return set(range(len(texts)))
    same = {place for place, text in enumerate(texts) if text == anchor}
    return same or {place for place, text in enumerate(texts) if anchor in text or (len(text) > 30 and text in anchor)}


def _named(reading: Reading, correction: Correction, places: set[int]) -> list[int]:
    """The places, in their own list, of the items that a correction is about."""
    match correction.target:
        case "finding":
            return sorted({number for place in places if (number := reading.statements[place].finding) is not None})
        case "amount":
            amounts = enumerate(reading.amounts)
            return [n for n, one in amounts if one.statement in places and one.value == correction.amount]
        case "sample":
            samples = enumerate(reading.samples)
            return [n for n, one in samples if one.statement in places and (correction.words or one.main)]
        case "follow_up":
            return [n for n, one in enumerate(reading.follow_ups) if one.statement in places]
        case "result":
            return [n for n, one in enumerate(reading.results) if one.statement in places]
    return sorted(places)


def _changed(item: R, correction: Correction) -> R:
    value: object = correction.value or None
    sure: dict[str, object] = {"confidence": 1.0} if "confidence" in type(item).model_fields else {}
    if correction.field == "deficiencies":
        value, sure["chances"] = [kind.strip() for kind in correction.value.split(",") if kind.strip()], {}
    return type(item).model_validate(dict(item) | {STORED_AS.get(correction.field, correction.field): value} | sure)


def _keep_one_mark(items: list[Record], named: Sequence[int], correction: Correction) -> None:
    """A report has one main sample, and one mention of a sum is its headline, so that no total counts it twice."""
    field, first = correction.field, items[named[0]]
    if field in ("main", "headline") and getattr(first, field):
        for place, item in enumerate(items):
            if place != named[0] and getattr(item, "value", None) == getattr(first, "value", None):
                items[place] = item.model_copy(update={field: False})
