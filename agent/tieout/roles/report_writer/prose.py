"""The built-in engine's wording: computed statements, attributed quotations, and procedures from templates."""

import re
from collections.abc import Callable

from tieout.contracts.analysis import Theme
from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.contracts.report import Claim
from tieout.evidence.citations import uncited
from tieout.roles.report_writer.allot import Assignment
from tieout.roles.report_writer.frames import MOST_CITED
from tieout.roles.report_writer.numbers import compared_states, numeric_answer
from tieout.roles.report_writer.pen import Pen, counted, listed, quoted

_SUMMARY_WORDS = 235
_ASKS_SUM = re.compile(r"\bhow much\b|\b(?:financial|dollar) impact\b|\btotal (?:amount|cost|dollars)", re.IGNORECASE)
_ASKS_LARGEST = re.compile(r"\b(?:largest|biggest) (?:\w+ )?(?:amount|overpayment|loss|sum|saving)\b", re.IGNORECASE)
_ASKS_ADVICE = re.compile(r"^\W*what\b.*\brecommend", re.IGNORECASE)
_SUBTOTALS = 3
_SUMMED = {
    "confirmed": "The confirmed amounts",
    "estimated": "The estimates",
    "set_aside": "The amounts set aside",
    "savings": "The possible savings",
}
_LARGEST = {
    "confirmed": "Largest confirmed amount",
    "estimated": "Largest estimate",
    "set_aside": "Largest amount set aside",
    "savings": "Largest possible saving",
}


class Procedure(Record):
    objective: str
    population: str
    tests: list[str]
    documents: list[str]
    question: str


class Procedures(Record):
    """procedures.toml."""

    default: Procedure | None = None
    kinds: dict[str, Procedure] = {}


def word(assignment: Assignment, pen: Pen) -> list[Claim]:
    return _WORDINGS.get(assignment.job, _examples)(assignment, pen)


def _summary(assignment: Assignment, pen: Pen) -> list[Claim]:
    material, themes = pen.material, assignment.themes
    opening = numeric_answer(pen)
    if not any(chapter.part in ("findings", "list", "custom") for chapter in material.outline.chapters):
        return opening
    opening = [_answer(themes[:1], pen), *(one.model_copy(update={"layout": "continue"}) for one in opening[:1])]
    if direct := _as_asked(pen):
        opening = [*direct, *(one.model_copy(update={"layout": "continue"}) for one in opening)]
    points = compared_states(pen)
    for theme in themes[1 : max(1, len(themes) - len(points))]:
        reach, metrics = pen.reach(theme)
        cause = theme.nature == "cause" and themes[0].nature != "cause"
        layout = {"layout": "bullet", "label": "Leading cause" if cause else None}
        points.append(pen.claim(f"{theme.heading} ({reach}).", "computed", _leading(theme), metrics, **layout))
    said = {name for claim in direct if claim.kind == "fact" for name in claim.evidence}
    shown = [excerpt for excerpt in assignment.excerpts if excerpt.evidence not in said]
    results = [pen.example(excerpt, detailed="$" not in excerpt.quote) for excerpt in shown]
    results[1:] = [result.model_copy(update={"layout": "continue"}) for result in results[1:]]
    if results and material.at_stake(shown[0].report_id):
        results[0] = results[0].model_copy(update={"label": "At stake"})
    first = [_audit_first(themes[0], pen)] if themes else []
    while len(results + points) > 1 and _length(opening + points + results + first) > _SUMMARY_WORDS:
        (results if len(results) > 1 or not points else points).pop()
    return opening + points + results + first


def _as_asked(pen: Pen) -> list[Claim]:
    """A question about money, or about what was recommended, has that for its first sentence."""
    material, claims = pen.material, []
    question, groups = material.run.question, material.analysis.recommendations
    if _ASKS_LARGEST.search(question) and (largest := next(iter(material.largest_amounts().values()), None)):
        claims = [pen.example(material.whole(largest.evidence), label=_LARGEST[largest.kind])]
    elif _ASKS_SUM.search(question):
        claims = _subtotals(pen, in_full=False)
    elif _ASKS_ADVICE.search(question) and groups:
        reach = counted(material.number(groups[0].reports), "report")
        text = f"The leading recommendation was to {pen.lowered(groups[0].heading)} ({reach})."
        claims = [pen.claim(text, "computed", [groups[0].excerpts[0].evidence], [groups[0].reports])]
    layouts = ["paragraph", *["continue"] * len(claims)]
    return [one.model_copy(update={"layout": how}) for one, how in zip(claims, layouts, strict=False) if pen.ties(one)]


def _length(claims: list[Claim]) -> int:
    return sum(len(f"{claim.label or ''} {claim.text}".split()) for claim in claims)


def _leading(theme: Theme, most: int = 2) -> list[str]:
    return [excerpt.evidence for excerpt in theme.excerpts[:most]]


def _answer(themes: list[Theme], pen: Pen) -> Claim:
    material, totals = pen.material, pen.material.analysis.totals
    studied, adverse, clean = (material.number(name) for name in (totals.studied.reports, totals.adverse, totals.clean))
    metrics: list[str | None] = [totals.studied.reports]
    whole = f"the {counted(studied, 'report')} studied"
    if adverse:
        text = f"Auditors reported problems in {whole if studied == 1 else f'{adverse:,} of {whole}'}"
        metrics.append(totals.adverse)
    elif clean:
        text = f"Auditors reported a clean result in {clean:,} of {whole}"
        metrics.append(totals.clean)
    else:
        text = f"No clear result, adverse or clean, could be read from {whole}"
    bare = pen.claim(f"{text}.", "computed", metrics=metrics)
    if not themes:
        return bare
    reach, more = pen.reach(themes[0])
    lead = "above all" if material.number(themes[0].strength.reports) > 1 else "among them"
    text = f"{text}; {lead}, {pen.lowered(themes[0].heading)} ({reach})."
    return pen.first_that_ties(pen.claim(text, "computed", _leading(themes[0]), metrics + more), bare)


def _audit_first(theme: Theme, pen: Pen) -> Claim:
    rivals = [len(other.excerpts) for other in pen.material.analysis.themes]
    if len(theme.excerpts) == 1:
        why = "though the evidence for this is a single report"
    elif len(theme.excerpts) == max(rivals):
        why = "because no other failure recurs in more of these reports"
    else:
        why = "because this failure recurs, and can be tested directly"
    return pen.claim(
        f"Start with {theme.requirement}, {why}.", "suggestion", _leading(theme), label="What to audit first"
    )


def _examples(assignment: Assignment, pen: Pen) -> list[Claim]:
    first = {excerpt.report_id: excerpt for excerpt in reversed(assignment.excerpts)}
    detailed = [first[report_id] for report_id in assignment.detailed & first.keys()]
    return [pen.example(excerpt, detailed=excerpt in detailed, layout="bullet") for excerpt in assignment.excerpts]


def _background(assignment: Assignment, pen: Pen) -> list[Claim]:
    return [pen.claim(f"{quoted(excerpt.quote)}.", "fact", [excerpt.evidence]) for excerpt in assignment.excerpts]


def _financial(assignment: Assignment, pen: Pen) -> list[Claim]:
    kinds = {amount.evidence: kind for kind, amount in reversed(pen.material.largest_amounts().items())}
    largest = [pen.example(one, layout="bullet", label=_LARGEST[kinds[one.evidence]]) for one in assignment.excerpts]
    return _subtotals(pen) + largest


def _subtotals(pen: Pen, *, in_full: bool = True) -> list[Claim]:
    """The largest few. The table below lists the terms of each."""
    subtotals = [one for one in pen.material.analysis.subtotals if one.kind in _SUMMED]
    claims: list[Claim] = []
    for subtotal in sorted(subtotals, key=lambda one: -sum(term.value for term in one.terms))[:_SUBTOTALS]:
        basis = "stated as a Federal share" if subtotal.basis == "federal_share" else "stated as a total"
        basis = f" {basis}" if any(one.basis == "federal_share" for one in subtotals) else ""
        text = f"{_SUMMED[subtotal.kind]}{basis} come to {subtotal.text}."
        terms = [term.evidence for term in subtotal.terms if len(subtotal.terms) <= MOST_CITED]
        if not in_full:  # a summary has room for the largest terms alone
            terms = [term.evidence for term in sorted(subtotal.terms, key=lambda term: -term.value)[:2]]
        claim = pen.claim(text, "computed", terms, [subtotal.metric], layout="bullet")
        claims += [claim] if pen.ties(claim) else []
    return claims


def _recommendations(assignment: Assignment, pen: Pen) -> list[Claim]:
    material, claims = pen.material, []
    for group, examples in assignment.groups:
        text = f"{group.heading} ({counted(material.number(group.reports), 'report')})."
        behind = [] if examples else [group.excerpts[0].evidence]
        # A heading made from the auditors' own words may hold a name that only a quotation bears out.
        wordings = (behind, [excerpt.evidence for excerpt in (examples or group.excerpts[:1])])
        counts = [pen.claim(text, "computed", evidence, [group.reports], layout="bullet") for evidence in wordings]
        claims.append(pen.first_that_ties(*counts))
        for excerpt in examples:
            status = material.evidence[excerpt.evidence].status
            details = [(f"status: {status}", [excerpt.evidence])] if status else []
            with_status = pen.attributed(excerpt, details, layout="continue")
            claims.append(pen.first_that_ties(with_status, pen.example(excerpt, layout="continue")))
    return claims


def _template(theme: Theme, pen: Pen) -> Procedure | None:
    templates = pen.domain.load("procedures", Procedures)
    return templates.kinds.get(theme.deficiency or "", templates.default)


def _suggest(template: str, theme: Theme, pen: Pen, label: str | None = None) -> Claim:
    frame = pen.material.question.frame
    wordings = []
    for programme in dict.fromkeys(filter(None, [frame.subject, " and ".join(frame.programmes), "the programme"])):
        try:
            text = template.format(requirement=theme.requirement, programme=programme)
        except (KeyError, IndexError, ValueError, AttributeError):
            path = pen.domain.path("procedures")
            raise UsageError(f"{path}: only {{requirement}} and {{programme}} can be filled in: {template}") from None
        wordings.append(
            pen.claim(text[:1].upper() + text[1:], "suggestion", _leading(theme, 1), layout="bullet", label=label)
        )
    return pen.first_that_ties(*wordings)


def _procedure(assignment: Assignment, pen: Pen) -> list[Claim]:
    theme = assignment.themes[0]
    template = _template(theme, pen)
    if template is None:
        return []
    steps = [("Objective", template.objective), ("Population", template.population)]
    steps += [("Test", test) for test in template.tests]
    steps += [("Request", f"{listed(template.documents)}.")] if template.documents else []
    return [_suggest(text, theme, pen, label) for label, text in steps]


def _questions(assignment: Assignment, pen: Pen) -> list[Claim]:
    templates = [(theme, _template(theme, pen)) for theme in assignment.themes]
    claims = [_suggest(template.question, theme, pen) for theme, template in templates if template]
    return list({uncited(claim.text): claim for claim in claims}.values())


_WORDINGS: dict[str, Callable[[Assignment, Pen], list[Claim]]] = {
    "summary": _summary,
    "background": _background,
    "financial": _financial,
    "recommendations": _recommendations,
    "procedure": _procedure,
    "questions": _questions,
}
