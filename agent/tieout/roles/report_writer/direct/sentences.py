"""A point, worded from the domain's templates. Code copies the quotations and adds the citations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tieout.contracts.answers import Point, Quote
from tieout.contracts.corpus import Source
from tieout.contracts.query import Metric
from tieout.contracts.question import Frame, QuestionPart
from tieout.contracts.report import Claim
from tieout.domain.answers import AnswerKinds, answer_kinds
from tieout.evidence.citations import cite, cited
from tieout.evidence.metrics import shown
from tieout.evidence.titles import auditee, named_auditee, short_title
from tieout.roles.report_writer.direct.material import AnswerMaterial
from tieout.text.dates import long_date
from tieout.text.figures import write_money
from tieout.text.templates import capitalized, fill, listed, quoted

_LONG = 80
"""Words, beyond which the citation stands before a quotation and not after it."""
_OPTIONAL = re.compile(r"\[[^][]*\]")
_SLOT = re.compile(r"\{(\w+)")


def sentence(
    point: Point,
    part: QuestionPart,
    material: AnswerMaterial,
    *,
    named: int | None = None,
    said: str = "",
    row: str | None = None,
) -> Claim | None:
    """The first wording that ties, or else the last.

    `named` is the report that the sentence before it names, and `said` the answer so far.
    """
    slots = _slots(point, part, material, named)
    title = short_title(material.sources[point.quotes[0].report_id].title) if point.quotes else ""
    slots["new_title"] = "" if title and title[1:] in said else slots.get("title", "")
    declared = answer_kinds(material.domain).sentences
    templates = declared.get(point.sentence, [])
    if row is None and any(one.text != material.sources[one.report_id].title for one in point.quotes):
        templates = [*templates, *declared["cited"]]
    claim = None
    for template in templates:
        needed = _SLOT.findall(_OPTIONAL.sub("", template))
        if all(slots.get(name, "") != "" for name in needed):
            claim = _claim(template, slots, point, material, is_cell=row is not None)
            if not material.problems(claim, row):
                break
    return claim


def _claim(
    template: str, slots: Mapping[str, object], point: Point, material: AnswerMaterial, *, is_cell: bool
) -> Claim:
    used = set(_SLOT.findall(template))
    text = capitalized(" ".join(fill(template, **{name: slots.get(name, "") for name in used}).split()))
    if missing := cite(quote.report_id for quote in point.quotes if quote.report_id not in cited(text)):
        opening, colon, words = text.partition(": “")
        is_long = bool(colon) and len(text.split()) > _LONG
        text = text if is_cell else f"{opening} {missing}{colon}{words}" if is_long else f"{text} {missing}"
    used |= {"first_year", "last_year"} if "years" in used else set()
    used.add("read")  # what was read, of a report that says nothing
    metrics = [name for slot, name in point.metrics.items() if slot.partition(".")[0] in used or "figures" in used]
    return Claim(
        id="",
        text=text if is_cell else f"{text}.",
        kind="computed" if metrics and (not point.quotes or "read" in point.metrics) else "fact",
        evidence=list(dict.fromkeys(quote.evidence for quote in point.quotes if quote.evidence)),
        metrics=metrics,
        label=point.words.get("label"),
    )


def _slots(point: Point, part: QuestionPart, material: AnswerMaterial, named: int | None) -> dict[str, object]:
    declared, frame = answer_kinds(material.domain), material.question.frame_of(part)
    metrics = {slot: material.metrics[name] for slot, name in point.metrics.items()}
    slots: dict[str, object] = {"subject": subject_of(frame), "topic": frame.subject, **point.words}
    slots |= {slot: _value(metric, point.words.get("currency", "USD")) for slot, metric in metrics.items()}
    slots |= {"years": _years(metrics), **dict(_series(metrics))}
    slots["figures"] = "; ".join(f"{metric.label}: {shown(metric)}" for metric in metrics.values())
    if part.among:
        slots |= {"whole": subject_of(part.among), "beyond": _beyond(frame, part.among)}
    if point.quotes:
        source = material.sources[point.quotes[0].report_id]
        slots |= _of_source(source, declared, is_named=named == source.report_id)
        quoted_reports = list(dict.fromkeys(quote.report_id for quote in point.quotes))
        slots["citation"] = cite(quoted_reports)
        slots["titles"] = "; ".join(f"{quoted(material.sources[one].title)} {cite([one])}" for one in quoted_reports)
        slots["quote"] = _quotation(point.quotes)
        slots.setdefault("names", "")
        slots["names"] = slots["names"] or _names([material.sources[quote.report_id] for quote in point.quotes])
    if figure := point.words.get("figure"):
        slots["estimate"] = declared.phrase("estimate", figure=figure)
        kinds = [phrase for name in ("kind", "basis") if (phrase := declared.phrase(point.words.get(name, "")))]
        kinds = [phrase for phrase in kinds if phrase not in figure and phrase != declared.phrase("total")]
        slots["amount"] = f"{figure} ({'; '.join(kinds)})" if kinds else figure
    return slots


class _Count(int):
    def __str__(self) -> str:
        return f"{self:,}"


def _value(metric: Metric, currency: str) -> object:
    value = metric.value
    if metric.unit == "dollars" and isinstance(value, int | float):
        # A total is no more exact than its roughest term.
        return write_money(float(f"{value:.2g}") if metric.column == "total" else value, currency, rounded=True)
    return _Count(value) if isinstance(value, int) and metric.unit not in ("year", "name", "percent") else shown(metric)


def _years(metrics: Mapping[str, Metric]) -> str:
    years = list(dict.fromkeys(shown(metrics[name]) for name in ("first_year", "last_year") if name in metrics))
    return f"{'from' if years[1:] else 'in'} {' to '.join(years)}" if years else ""


def _series(metrics: Mapping[str, Metric]) -> Iterator[tuple[str, str]]:
    """The slots "x.0" and "x.1" make the list x, and "x.0.count" stands in brackets after "x.0"."""
    items: dict[str, list[str]] = defaultdict(list)
    for slot, metric in metrics.items():
        if slot.count(".") == 1:
            count = metrics.get(f"{slot}.count")
            items[slot.partition(".")[0]].append(f"{shown(metric)} ({shown(count)})" if count else shown(metric))
    yield from ((name, listed(some)) for name, some in items.items())


def subject_of(frame: Frame) -> str:
    places = listed(frame.states, "or")
    return f"{frame.subject} in {places}" if frame.subject and places else frame.subject or places


def _beyond(frame: Frame, whole: Frame) -> str:
    """What sets the part of a share apart from its whole."""
    said = [f"on {frame.subject}"] if frame.subject != whole.subject else []
    said += [f"in {listed(frame.states, 'or')}"] if frame.states != whole.states else []
    said += [f"by {listed(frame.auditors, 'or')}"] if frame.auditors != whole.auditors else []
    if (frame.since, frame.until) != (whole.since, whole.until):
        ends = [f"{word} {end[:4]}" for word, end in (("from", frame.since), ("up to", frame.until)) if end]
        said += [f"from {frame.since}"] if frame.since == frame.until else ends
    return " ".join(said)


def _of_source(source: Source, declared: AnswerKinds, *, is_named: bool) -> dict[str, object]:
    """A state stands for the auditee only where the title names it: else it is only where the auditee is."""
    who, year, short = auditee(source), source.year or "", short_title(source.title)
    plain = declared.phrase("audit_unplaced", year=year)
    if named_auditee(source) and who:
        audit = plain = declared.phrase("audit_of", year=year, who=who)
    elif who and who in source.title and len(source.states) == 1:
        audit = plain = declared.phrase("audit_in", year=year, who=who)
    else:
        audit = declared.phrase("audit_titled", year=year, title=quoted(short), who=who) if short else plain
        plain = declared.phrase("audit_in", year=year, who=who) if who else plain
    return {
        "audit": declared.phrase("audit_again") if is_named else audit,
        "plain_audit": plain,
        "who": who,
        "auditor": source.auditor or "",
        "title": quoted(source.title),
        "number": source.external_id,
        "date": long_date(source.published) if source.published else "",
        "year": year,
    }


def _quotation(quotes: Sequence[Quote]) -> str:
    first, *items = (quoted(quote.text) for quote in quotes)
    return f"{first} {'; '.join(items)}" if items else first


def _names(sources: Sequence[Source]) -> str:
    """Each auditee once, with its reports."""
    reports: dict[str, list[Source]] = defaultdict(list)
    for source in sources:
        who = auditee(source)
        is_auditee = who and (named_auditee(source) or who in source.title or len(sources) > 5)
        reports[who if is_auditee else quoted(short_title(source.title) or source.title)].append(source)
    return "; ".join(f"{name} {cite(one.report_id for one in some)}" for name, some in reports.items())
