"""What code writes around the prose, with either engine: counts, subtotals, full lists of reports, coverage."""

from collections.abc import Callable, Iterable, Sequence

from tieout.contracts.analysis import Excerpt
from tieout.contracts.report import Claim
from tieout.evidence.citations import cited
from tieout.roles.report_writer.author import Assignment
from tieout.roles.report_writer.composer import Composer

MOST_CITED = 60
"""Citations in a row. A longer list is left to the count, which names each report behind it."""
_FOLLOW_UPS, _SUBTOTALS = 5, 4


def framed(assignment: Assignment, body: list[Claim], composer: Composer) -> list[Claim]:
    frame = _FRAMES.get(assignment.job)
    return frame(assignment, body, composer) if frame else body


def others(
    excerpts: Iterable[Excerpt], body: Sequence[Claim], label: str, composer: Composer, **layout: str
) -> list[Claim]:
    """The reports that are counted and that the prose does not cite."""
    shown = {report_id for claim in body for report_id in cited(claim.text)}
    rest = [excerpt for excerpt in excerpts if excerpt.report_id not in shown]
    if composer.material.style == "brief":
        return []
    label = composer.say("among_others", label=label) if len(rest) > MOST_CITED else label
    return composer.citations(rest[:MOST_CITED], label, **layout)


def _theme(assignment: Assignment, body: list[Claim], composer: Composer) -> list[Claim]:
    material, theme = composer.material, assignment.themes[0]
    studied = material.analysis.totals.studied
    if material.number(studied.reports) == 1:
        return body
    spread, counts = composer.spread(theme)
    years, dates = composer.years(theme.strength)
    is_old = "old" in theme.strength.labels and "old" not in studied.labels
    wording = "found_once" if spread["count"] == 1 else "found"
    text = composer.say(
        wording, studied=material.number(studied.reports), years=years, old=is_old and composer.say("old"), **spread
    )
    count = composer.claim(text, "computed", metrics=[*counts[:1], studied.reports, *counts[1:], *dates])
    return [count, *body, *others(theme.excerpts, body, composer.say("also_in"), composer)]


def _subject(assignment: Assignment, body: list[Claim], composer: Composer) -> list[Claim]:
    assert assignment.subject
    strength = assignment.subject.strength
    years, dates = composer.years(strength)
    text = composer.say("subject_count", count=composer.material.number(strength.reports), years=years)
    return [composer.claim(text, "computed", metrics=[strength.reports, *dates]), *body]


def _procedure(assignment: Assignment, body: list[Claim], composer: Composer) -> list[Claim]:
    say = composer.say
    criteria = [
        composer.claim(f"{one.item}.", "fact", [one.evidence], layout="bullet", label=say("criteria"))
        for one in assignment.themes[0].criteria
    ]
    advice = [composer.example(one, layout="bullet", label=say("recommended")) for one in assignment.excerpts]
    return [*body[:1], *filter(composer.ties, criteria), *body[1:], *advice] if body else []


def _financial(assignment: Assignment, body: list[Claim], composer: Composer) -> list[Claim]:
    material, say = composer.material, composer.say
    claims = []
    for subtotal in material.analysis.subtotals[:_SUBTOTALS]:
        alike = [one for one in material.amounts if one.kind == subtotal.kind]
        split = any(one.basis == "federal_share" for one in alike)
        left_out = [say(f"leaves_out_{one.basis}") for one in alike if one.basis != subtotal.basis][:1]
        left_out += [say("leaves_out_doubtful") for one in alike if one.doubt in ("unsure", "retold")][:1]
        left_out += [say("leaves_out_aside") for one in alike if one.doubt == "aside"][:1]
        text = say(
            "subtotal",
            amounts=say(f"sum_{subtotal.kind}"),
            basis=split and say(f"stated_as_{subtotal.basis}"),
            total=subtotal.text,
            left_out=", ".join(left_out),
        )
        terms = [term.evidence for term in subtotal.terms[:MOST_CITED]]
        claims.append(composer.claim(text, "computed", terms, [subtotal.metric]))
    return body + list(filter(composer.ties, claims))


def _recommendations(assignment: Assignment, body: list[Claim], composer: Composer) -> list[Claim]:
    material, claims = composer.material, list(body)
    for response in ("agreed", "partly_agreed", "disagreed"):
        if count := material.number(name := f"{response}_reports"):
            said = [one.evidence for one in material.behind(name)[:MOST_CITED]]
            claims.append(composer.claim(composer.say(response, count=count), "computed", said, [name]))
    label = composer.say("follow_up")
    follow_ups = [one for one in material.analysis.follow_ups if not one.awkward][:_FOLLOW_UPS]
    return claims + [composer.example(one, layout="bullet", label=label) for one in follow_ups]


def _coverage(assignment: Assignment, body: list[Claim], composer: Composer) -> list[Claim]:
    material, totals, say = composer.material, composer.material.analysis.totals, composer.say
    years, dates = composer.years(totals.studied)
    text = say("coverage", count=material.number(totals.studied.reports), years=years)
    claims = [composer.claim(text, "computed", metrics=[totals.studied.reports, *dates])]
    if material.style == "brief":
        return claims
    if material.analysis.themes and not material.is_thin and (unthemed := material.number(totals.unthemed)):
        claims.append(
            composer.claim(say("unthemed", count=unthemed), "computed", metrics=[totals.unthemed], layout="continue")
        )
        claims += others(material.behind(totals.unthemed), [], say("see"), composer, layout="continue")
    if clean := material.number(totals.clean):
        examples = [composer.example(excerpt, layout="bullet") for excerpt in assignment.excerpts]
        claims += [composer.claim(say("clean", count=clean), "computed", metrics=[totals.clean]), *examples]
        claims += others(material.behind(totals.clean), examples, say("also_clean" if examples else "see"), composer)
    return claims


_FRAMES: dict[str, Callable[[Assignment, list[Claim], Composer], list[Claim]]] = {
    "theme": _theme,
    "subject": _subject,
    "procedure": _procedure,
    "financial": _financial,
    "recommendations": _recommendations,
    "reading": _coverage,
}
