"""Correcting the reading of a report, or of one of its statements."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Literal, NamedTuple, get_args, get_origin

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.contracts.register import (
    Correction,
    Document,
    Element,
    Reading,
    Sample,
    Speaker,
    Study,
    StudyElement,
    Target,
    words,
)
from tieout.corpus.reader import Corpus
from tieout.domain.folder import Domain
from tieout.register.corrections import FIELDS, STORED_AS, corrected, holds, make_correction
from tieout.register.kept import digest
from tieout.register.listing import path_of
from tieout.register.store import Register
from tieout.text.dates import is_possible
from tieout.web.access import reviewer
from tieout.web.labels import deficiency_headings, term
from tieout.web.originals import original_of, sighting
from tieout.web.register import begin_listing
from tieout.web.site import site

corrections = Blueprint("corrections", __name__)

_LABELS = {
    "speaker": "Who says it",
    "element": "What it states",
    "deficiencies": "Kinds of deficiency",
    "headline": "A main result",
    "refund": "Its refund is sought",
    "retold": "Another report's result",
    "size": "Items tested",
    "failed": "Items that failed",
    "main": "The main sample",
    "earlier": "The earlier report",
    "repeat": "Repeats an earlier finding",
    "period_start": "Period covered, from",
    "period_end": "Period covered, to",
}
_AROUND = 300
"""Characters shown on each side of a statement."""


class Field(NamedTuple):
    name: str
    """In the form."""
    field: str
    label: str
    value: str
    options: dict[str, str]
    """For each value that it can have, its label. None are listed for free text."""


class Group(NamedTuple):
    """The fields of one item of a reading."""

    target: Target
    title: str
    fields: list[Field]
    amount: str | None = None
    finding: int | None = None


@corrections.route("/corpus/<int:number>/reading", methods=["GET", "POST"], defaults={"place": None})
@corrections.route("/corpus/<int:number>/reading/<int:place>", methods=["GET", "POST"])
def edit(number: int, place: int | None) -> ResponseReturnValue:
    with site().corpus() as corpus:
        register = Register(corpus)
        document, reading = register.readings([number]).get(number) or abort(
            404, f"Report {number} is hidden or unknown."
        )
        if place is not None and place >= len(reading.statements):
            abort(404, f"The reading of Report {number} has no such statement.")
        if request.method == "GET":
            return _page(corpus, document, reading, place)
        was_listed = path_of(register).is_file()
        try:
            register.kept.add(corrections=_corrections(corpus, document, reading, place))
        except UsageError as error:
            return _page(corpus, document, reading, place, str(error)), 400
        if was_listed:
            begin_listing(path_of(register))
    again = url_for("corrections.edit", number=number, place=place, run=request.args.get("run"), saved=1)
    return redirect(again, 303)


def _page(corpus: Corpus, document: Document, reading: Reading, place: int | None, problem: str | None = None) -> str:
    quoted, seen, page = None, None, None
    if place is not None:
        one = reading.statements[place]
        source = document.texts[one.source]
        before, said, after = source.text[: one.start], words(document, one), source.text[one.end :]
        quoted, page = (_tail(before), said, _head(after)), source.page
        seen = sighting(original_of(corpus, document.report_id), said, page, before)
    history = Register(corpus).corrections(document)
    return render_template(
        "correction.html",
        document=document,
        place=place,
        page=page,
        quoted=quoted,
        seen=seen,
        about=_about(document, reading, place),
        groups=list(_groups(document, reading, place, corpus.domain)),
        history=history,
        lapsed=[one for one in history if not holds(document, reading, one)],
        reviewer=reviewer(),
        problem=problem,
    )


def _head(text: str) -> str:
    return text if len(text) <= _AROUND else f"{text[:_AROUND].rpartition(' ')[0]} …"


def _tail(text: str) -> str:
    return text if len(text) <= _AROUND else f"… {text[-_AROUND:].partition(' ')[2]}"


def _about(document: Document, reading: Reading, place: int | None) -> str:
    """A digest of the words that a form is about, since positions shift when a report is read again."""
    return digest(document.external_id, None if place is None else words(document, reading.statements[place]))


def _groups(document: Document, reading: Reading, place: int | None, domain: Domain) -> Iterator[Group]:
    if reading.study:
        yield from _groups_of_study(reading, reading.study, place)
        return
    if place is None:
        yield Group("report", "The report", _fields("report", reading))
        return
    statement = reading.statements[place]
    options = {"speaker": _options(Speaker), "element": _options(Element), "deficiencies": deficiency_headings(domain)}
    own = [one._replace(options=options[one.field]) for one in _fields("statement", statement)]
    yield Group("statement", "The statement", own)
    amounts = {one.value: one for one in reversed(reading.amounts) if one.statement == place}
    for one in reversed(amounts.values()):
        figure = words(document, statement)[one.start : one.end]
        yield Group("amount", f"The amount {figure}", _fields("amount", one, f"-{one.start}"), amount=figure)
    if sample := next((one for one in reading.samples if one.statement == place), None):
        yield Group("sample", "The sample", _fields("sample", sample))
    elif statement.speaker == "auditor":
        blank = [one._replace(value="") for one in _fields("sample", Sample(statement=place, size=0, failed=0))]
        yield Group("sample", "A sample that was missed", [one for one in blank if not one.options])
    if follow_up := next((one for one in reading.follow_ups if one.statement == place), None):
        yield Group("follow_up", "The follow-up", _fields("follow_up", follow_up))
    if statement.finding is not None:
        fields = _fields("finding", reading.findings[statement.finding])
        yield Group("finding", "The finding that it belongs to", fields, finding=statement.finding)


def _groups_of_study(reading: Reading, study: Study, place: int | None) -> Iterator[Group]:
    if place is None:
        yield Group("study", "The study", _fields("study", study))
        return
    own = [one for one in _fields("statement", reading.statements[place]) if one.field == "element"]
    yield Group("statement", "The statement", [one._replace(options=_options(StudyElement)) for one in own])
    if result := next((one for one in reading.results if one.statement == place), None):
        yield Group("result", "Its result", _fields("result", result))


def _fields(target: Target, item: Record, suffix: str = "") -> list[Field]:
    return [
        Field(
            f"{target}{suffix}.{name}",
            name,
            _LABELS.get(name) or term(name),
            _written(getattr(item, STORED_AS.get(name, name))),
            _options(type(item).model_fields[STORED_AS.get(name, name)].annotation),
        )
        for name in FIELDS[target]
    ]


def _written(value: object) -> str:
    if isinstance(value, list):
        return ",".join(sorted(value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else " ".join(str(value).split())


def _options(annotation: object) -> dict[str, str]:
    if annotation is bool:
        return {"true": "Yes", "false": "No"}
    if get_origin(annotation) is Literal:
        return {value: term(value) for value in get_args(annotation)}
    known = {value: label for kind in get_args(annotation) for value, label in _options(kind).items()}
    return {"": "Not stated", **known} if known else {}


def _changes(groups: Iterable[Group]) -> Iterator[tuple[Group, Field, str]]:
    """The fields that differ from what the form showed, so that an old form undoes nobody else's correction."""
    for group in groups:
        for field in group.fields:
            value = ",".join(sorted(filter(None, map(_written, request.form.getlist(field.name)))))
            if field.name in request.form and value != request.form.get(f"was.{field.name}", field.value):
                yield group, field, value


def _corrections(corpus: Corpus, document: Document, reading: Reading, place: int | None) -> list[Correction]:
    """All or none. Raises UsageError."""
    if corpus.is_sample:
        raise UsageError("The sample corpus cannot be changed. Add your own reports first.")
    if request.form.get("about") != _about(document, reading, place):
        raise UsageError("The report has been read again since this form was opened. Check the words, and save again.")
    made, why = [], request.form.get("why", "")
    for group, field, value in list(_changes(_groups(document, reading, place, corpus.domain))):
        _check(field, value)
        correct = partial(make_correction, document, reading, field.field, value, by=reviewer(), why=why)
        made.append(correct(statement=place, amount=group.amount, finding=group.finding))
        reading = corrected(document, reading, made[-1:])
    if not made:
        raise UsageError("Nothing was changed.")
    samples = [one for one in reading.samples if one.statement == place]
    if any(one.target == "sample" for one in made) and any(one.failed > one.size for one in samples):
        raise UsageError("A sample needs the number of items tested, and no more than that can have failed.")
    return made


def _check(field: Field, value: str) -> None:
    if field.options and not set(value.split(",")) <= {"", *field.options}:
        raise UsageError(f"“{field.label}” has no choice “{value}”.")
    is_count = field.field in ("size", "failed") or (field.field == "how_many" and value)
    if is_count and not (value.isdecimal() and len(value) < 13):
        raise UsageError(f"“{field.label}” takes a whole number, such as 100.")
    if field.field.startswith("period_") and value and not is_possible(value):
        raise UsageError(f"“{field.label}” takes a date such as 2011, 2011-06 or 2011-06-03.")
    if field.field == "subject" and not value:
        raise UsageError("A finding needs a subject.")
