"""The built-in summary: the answer, the leading themes, the largest amounts and rates, and what to audit first."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice

from tieout.contracts.analysis import Excerpt, Theme
from tieout.contracts.report import Claim, Section
from tieout.evidence.citations import uncited
from tieout.register.groups import LOSSES
from tieout.roles.report_writer.composer import Composer, evidence_of
from tieout.roles.report_writer.material import Material
from tieout.text.templates import listed

_WORDS, _BRIEF_WORDS = 240, 130
_THEMES, _SUBJECTS, _EXAMPLES, _RATES = 4, 5, 3, 3
_MINOR = 0.02
"""A second amount below this share of the first is no news."""
_QUOTATION_WORDS = 42
_SURE_SHARE = 0.3
"""Of a theme's reports, for it to be named."""


def summary(written: Sequence[Section], composer: Composer) -> list[Claim]:
    material = composer.material
    if not any(chapter.part in ("findings", "list", "custom", "subjects") for chapter in material.outline.chapters):
        return [_covered("answer_count", composer)]
    recurring, themes = _leaders(material)
    if material.analysis.subjects:
        opening, points, closing = _overview(composer)
    else:
        opening = [_answer(themes[:1], composer)]
        points = [] if material.style == "brief" else _leading(themes, recurring, composer)
        closing = [_audit_first(theme, composer) for theme in material.priorities[:1]]
    spent = _quoted_twice(written)
    results = _largest(spent, composer) + _highest_rate(spent, composer)
    if not material.analysis.subjects and not (themes and (results or material.style == "brief")):
        examples = _main_results(spent | {name for claim in results for name in claim.evidence}, composer)
        points, results = (points, examples) if themes else ([*examples, *points], results)
    return _fitted(opening, points, results, closing, composer)


def _quoted_twice(written: Sequence[Section]) -> set[str]:
    claims = (one for section in written for one in section.claims)
    quoted = Counter(one.evidence[0] for one in claims if "“" in one.text and one.evidence)
    return {name for name, times in quoted.items() if times > 1}


def _fitted(
    opening: list[Claim], points: list[Claim], results: list[Claim], closing: list[Claim], composer: Composer
) -> list[Claim]:
    """Points and results go from the end, by turns, until it is short enough."""
    room = _BRIEF_WORDS if composer.material.style == "brief" else _WORDS
    while (points or len(results) > 1) and _length([*opening, *points, *results, *closing]) > room:
        (results if len(results) > max(len(points) - 1, 1) or not points else points).pop()
    if results and results[0].label == composer.say("largest") and all(one.label for one in results):
        results[0] = results[0].model_copy(update={"label": composer.say("largest_one")})
    return [*opening, *points, *results, *closing]


def _leaders(material: Material) -> tuple[list[Theme], list[Theme]]:
    """The themes that recur among the reports not in doubt, and those of them that are named as findings."""
    themes = material.analysis.themes
    recurring = [one for one in themes if len(material.sure(one)) >= max(2, _SURE_SHARE * len(one.excerpts))]
    return recurring, [one for one in recurring if one.nature == "condition"] or recurring[:1]


def _length(claims: Sequence[Claim]) -> int:
    return sum(len(f"{claim.label or ''} {uncited(claim.text)}".split()) for claim in claims)


def _examples(theme: Theme) -> list[str]:
    return evidence_of(*theme.excerpts[:2])


def _answer(themes: Sequence[Theme], composer: Composer) -> Claim:
    material, totals = composer.material, composer.material.analysis.totals
    outcome = (
        totals.adverse if material.number(totals.adverse) else totals.clean if material.number(totals.clean) else None
    )
    wording = "answer_unclear" if not outcome else "answer_adverse" if outcome == totals.adverse else "answer_clean"
    studied, count = material.number(totals.studied.reports), material.number(outcome)
    years, dates = composer.years(totals.studied)
    uncounted = material.analysis.overlaps or any(audit.outcome == "unclear" for audit in material.counted)
    floor = bool(uncounted) and composer.say("floor")
    share = "the_one" if studied == 1 else "all_of" if count in (0, studied) else "some_of"
    share = composer.say(
        "both" if (share, studied) == ("all_of", 2) else share, count=count, studied=studied, floor=floor
    )
    text, metrics = composer.say(wording, reports=share, years=years), [outcome, totals.studied.reports, *dates]
    bare = composer.claim(f"{text}.", "computed", metrics=metrics)
    if not themes:
        return bare
    spread, counts = composer.spread(themes[0])
    rivals = [theme for theme in material.analysis.themes if len(theme.excerpts) >= len(themes[0].excerpts)]
    leads = "leading_theme" if len(rivals) == 1 else "one_theme"
    leads = leads if themes[0].nature == "condition" else "leading_is_cause"
    text = composer.say(leads, answer=text, heading=composer.lowered(themes[0].heading), **spread)
    return composer.first_that_ties(composer.claim(text, "computed", _examples(themes[0]), metrics + counts), bare)


def _leading(themes: Sequence[Theme], recurring: Sequence[Theme], composer: Composer) -> list[Claim]:
    """After the first, which the answer names. The commonest cause is among them."""
    commonest = [one for one in recurring if one.nature != "condition"][:1]
    causes = [one for one in commonest if one not in themes]
    claims = []
    for theme in sorted([*themes[1:_THEMES], *causes], key=lambda one: -len(one.excerpts)):
        spread, counts = composer.spread(theme)
        text = composer.say("leading_point", heading=theme.heading, **spread)
        label = composer.say("leading_cause") if theme in causes else None
        claims.append(composer.claim(text, "computed", _examples(theme), counts, layout="bullet", label=label))
    return claims


def _largest(spent: Collection[str], composer: Composer) -> list[Claim]:
    """The two largest losses, and any larger amount of another kind."""
    amounts = [one for one in composer.material.amounts if not one.doubt]
    losses = list({one.report_id: one for one in reversed(amounts) if one.kind in LOSSES}.values())
    losses.sort(key=lambda one: -one.value)
    other = [one for one in amounts[:1] if one.kind not in LOSSES]
    chosen = [*losses[:1], *other, *(one for one in losses[1:2] if one.value >= _MINOR * losses[0].value)]
    claims = [
        composer.stated(
            one, quote=name not in spent and len(composer.material.priced(one).quote.split()) <= _QUOTATION_WORDS
        )
        for name, one in {one.evidence: one for one in chosen}.items()
    ]
    unranked = [one for audit in composer.material.audits.values() for one in audit.amounts if one not in amounts]
    is_sure = not any(one.doubt != "retold" and one.value > least.value for one in unranked for least in chosen[-1:])
    label = "at_stake" if not is_sure else "largest" if len(claims) > 1 else "largest_one"
    layouts = [
        {"label": composer.say(label)},
        *[{"layout": "continue"}] * len(claims),
    ]
    return [claim.model_copy(update=layout) for claim, layout in zip(claims, layouts, strict=False)]


def _highest_rate(spent: Collection[str], composer: Composer) -> list[Claim]:
    """Only in the source's words, which say what was tested and for what."""
    sampled = composer.material.sampled
    label = composer.say("highest_rate" if len(sampled) > _RATES else "only_rate")
    said = (audit.sample for audit in sampled[:_RATES] if audit.sample and audit.sample.evidence not in spent)
    quotations = (composer.example(one, label=label) for one in said)
    return list(islice((one for one in quotations if _length([one]) <= _QUOTATION_WORDS + 10), 1))


def _main_results(spent: Collection[str], composer: Composer) -> list[Claim]:
    """Where counts and amounts tell too little: examples, one from each report unless reports are few."""
    material = composer.material
    fit = [
        one
        for one in _candidates(material)
        if not one.awkward and one.evidence not in spent and len(one.quote.split()) <= _QUOTATION_WORDS
        if one.report_id not in material.doubtful
    ]
    firsts = {one.report_id: one for one in reversed(fit)}.values()
    chosen = [one for one in fit if one in firsts] + [one for one in fit if one not in firsts and material.is_thin]
    return [composer.example(one, layout="bullet") for one in chosen[:_EXAMPLES]]


def _candidates(material: Material) -> list[Excerpt]:
    """Those of the leading themes, then the reports' main results, adverse first, then those of the other themes."""
    audits = sorted((one for one in material.counted if one.outcome != "unclear"), key=lambda one: one.outcome)
    themes = [one for one in (*material.priorities, *material.analysis.themes) if one.nature != "cause"]
    leading = [one.excerpts[0] for one in themes if one.excerpts[1:] or one is themes[0]]
    found = (*leading, *(audit.headline for audit in audits), *(one.excerpts[0] for one in themes))
    return list({one.evidence: one for one in found if one}.values())


def _audit_first(theme: Theme, composer: Composer) -> Claim:
    """With each reason that holds: recurrence, money, error rate, age, and whether it was fixed."""
    material, say = composer.material, composer.say
    reports = {one.report_id: one for one in theme.excerpts}
    rivals = [len(one.excerpts) for one in material.analysis.themes if one is not theme]
    count = len(reports)
    recurs = "why_most" if count > max(rivals, default=0) else "why_recurs"
    reasons, evidence, metrics = [say(recurs, count=count)], [], [theme.strength.reports]
    if count == 1:
        text = say("audit_first_single", requirement=theme.requirement)
        return composer.claim(text, "suggestion", _examples(theme), label=say("audit_first_label"))
    for reason, ranked in _rankings(material).items():
        if len(set(ranked)) > 1 and ranked[0] in reports:
            reasons.append(say(reason))
            evidence += evidence_of(reports[ranked[0]])
    last = material.number(theme.strength.last_year)
    if last and theme.strength.last_year and last >= material.number(material.analysis.totals.studied.last_year) - 2:
        reasons.append(say("why_recent", year=last))
        metrics.append(theme.strength.last_year)
    statuses = {material.audits[key].follow_up_status for key in reports if key in material.audits}
    if statuses & {"open", "repeated"}:  # no status is no reason: a report may tell of a fix in passing
        reasons.append(say("why_open"))
    wordings = (
        composer.claim(
            say("audit_first", requirement=theme.requirement, reasons=listed(given)),
            "suggestion",
            evidence or _examples(theme),
            metrics,
            label=say("audit_first_label"),
        )
        for given in (reasons, reasons[:1])
    )
    return composer.first_that_ties(*wordings)


def _rankings(material: Material) -> dict[str, list[int]]:
    """Reports, by amount and by error rate. Among few samples no rate is high."""
    losses = (one for one in material.amounts if one.kind in LOSSES and one.doubt in (None, "unsure"))
    rated = material.sampled if len(material.sampled) > _RATES else []
    return {"why_amount": [one.report_id for one in losses], "why_rate": [one.report_id for one in rated]}


def _overview(composer: Composer) -> tuple[list[Claim], list[Claim], list[Claim]]:
    material, say = composer.material, composer.say
    points = []
    for subject in material.analysis.subjects[:_SUBJECTS]:
        count, counts = material.number(subject.strength.reports), [subject.strength.reports]
        bare = composer.claim(
            say("subject_point", name=subject.name, count=count, heading="", found=0), "computed", [], counts
        )
        wordings = [
            composer.claim(
                say(
                    "subject_point",
                    name=subject.name,
                    count=count,
                    heading=composer.lowered(one.heading),
                    found=len(one.excerpts),
                ),
                "computed",
                evidence_of(one.excerpts[0]),
                [*counts, one.strength.reports],
            )
            for one in material.analysis.themes
            if one.subject == subject.id
        ]
        points.append(composer.first_that_ties(*wordings[:1], bare).model_copy(update={"layout": "bullet"}))
    return [_covered("answer_overview", composer)], points, []


def _covered(wording: str, composer: Composer) -> Claim:
    studied = composer.material.analysis.totals.studied
    years, dates = composer.years(studied)
    text = composer.say(wording, count=composer.material.number(studied.reports), years=years)
    return composer.claim(text, "computed", metrics=[studied.reports, *dates])
