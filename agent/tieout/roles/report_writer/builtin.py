"""The built-in engine's wording: computed statements, attributed quotations, and procedures from templates."""

from collections.abc import Callable, Mapping, Sequence

from tieout.contracts.analysis import Excerpt, Theme
from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.contracts.evaluation import REVIEWER
from tieout.contracts.report import Claim, Section
from tieout.evidence.citations import cited, uncited
from tieout.roles.report_writer.author import Assignment, Faulty
from tieout.roles.report_writer.composer import Composer, evidence_of
from tieout.roles.report_writer.frames import others
from tieout.roles.report_writer.summary import summary
from tieout.text.templates import capitalized, fill, listed, quoted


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


class BuiltinAuthor:
    name = "built-in"

    def write(
        self, assignments: Sequence[Assignment], written: Sequence[Section], composer: Composer
    ) -> Mapping[str, list[Claim] | None]:
        wordings = _WORDINGS | {"summary": lambda _, composer: summary(written, composer)}
        return {one.section.id: wordings[one.job](one, composer) if one.job in wordings else [] for one in assignments}

    def mend(self, faulty: Sequence[Faulty], composer: Composer) -> Mapping[str, Claim | None]:
        return {one.claim.id: _plainer(one, composer) for one in faulty}


def _plainer(faulty: Faulty, composer: Composer) -> Claim | None:
    """There is one plainer wording of a quotation: the source's whole sentence. It cannot answer a reviewer."""
    claim = faulty.claim
    if claim.kind != "fact" or len(cited(claim.text)) != 1 or any(fault.check == REVIEWER for fault in faulty.faults):
        return None
    piece = composer.material.evidence.get(claim.evidence[0]) if len(claim.evidence) == 1 else None
    if piece is None:
        return None
    year = composer.material.sources[piece.report_id].year
    who = composer.say("who", name=composer.say("unnamed"), year=year, subject="")
    plainer = composer.claim(f"{who}: {quoted(piece.quote)}.", "fact", [piece.id])
    return plainer if plainer.text != claim.text else None


def _examples(assignment: Assignment, composer: Composer) -> list[Claim]:
    claims, due = [], set(assignment.detailed)
    for excerpt in assignment.excerpts:
        claims += [
            composer.example(excerpt, layout="bullet"),
            *(composer.details(excerpt) if excerpt.report_id in due else []),
        ]
        due.discard(excerpt.report_id)
    return claims


def _background(assignment: Assignment, composer: Composer) -> list[Claim]:
    return [composer.claim(f"{quoted(one.quote)}.", "fact", [one.evidence]) for one in assignment.excerpts]


def _financial(assignment: Assignment, composer: Composer) -> list[Claim]:
    amounts = [one for one in composer.material.amounts if not one.doubt]
    leaders = {one.kind: one for one in reversed(amounts)}
    labels = {
        one.evidence: composer.say(f"largest_{kind}")
        for kind, one in leaders.items()
        if sum(other.kind == kind for other in amounts) > 1
    }
    fresh = {one.evidence for one in assignment.excerpts}
    claims = (
        composer.stated(one, quote=one.evidence in fresh, layout="bullet", label=labels.get(one.evidence))
        for one in assignment.amounts
    )
    return [one for one in claims if one.evidence[0] in fresh or "“" not in one.text]


def _subject(assignment: Assignment, composer: Composer) -> list[Claim]:
    claims: list[Claim] = []
    priced = {amount.evidence for amount in assignment.amounts}
    unused = [one for one in assignment.excerpts if one.evidence not in priced]
    for theme in assignment.themes:
        text = composer.say("theme_point", heading=theme.heading, count=len(theme.excerpts))
        examples = [one for one in unused if one in theme.excerpts][:1]
        count = composer.claim(
            text, "computed", evidence_of(*examples or theme.excerpts[:1]), [theme.strength.reports], layout="bullet"
        )
        claims += [count, *(composer.example(one, layout="continue") for one in examples)]
        unused = [one for one in unused if one not in examples]
    fresh, label = {one.evidence for one in assignment.excerpts}, composer.say("largest_one")
    return claims + [
        composer.stated(one, quote=one.evidence in fresh, layout="bullet", label=label) for one in assignment.amounts
    ]


def _recommendations(assignment: Assignment, composer: Composer) -> list[Claim]:
    material = composer.material
    claims: list[Claim] = []
    for group in assignment.groups:
        examples = [one for one in group.excerpts if one in assignment.excerpts and one.evidence not in _cited(claims)][
            :1
        ]
        text = composer.say("theme_point", heading=group.heading, count=material.number(group.reports))
        claims.append(composer.claim(text, "computed", metrics=[group.reports], layout="bullet"))
        said = [claim for one in examples for claim in _advice(one, "continue", composer)]
        claims += said + others(
            group.excerpts, said, composer.say("also_in" if said else "see"), composer, layout="continue"
        )
    rest = [one for one in assignment.excerpts if one.evidence not in _cited(claims)]
    return claims + [claim for one in rest for claim in _advice(one, "bullet", composer)]


def _advice(excerpt: Excerpt, layout: str, composer: Composer) -> list[Claim]:
    """A recommendation, with its status where the source records one."""
    status = composer.material.evidence[excerpt.evidence].status
    said = [composer.claim(composer.say("status", status=status), "fact", [excerpt.evidence], layout="continue")]
    return [composer.example(excerpt, layout=layout), *filter(composer.ties, said if status else [])]


def _cited(claims: Sequence[Claim]) -> set[str]:
    return {name for claim in claims if uncited(claim.text).strip() for name in claim.evidence}


def _template(theme: Theme, composer: Composer) -> Procedure | None:
    templates = composer.domain.load("procedures", Procedures)
    return templates.kinds.get(theme.deficiency or "", templates.default)


def _suggest(template: str, theme: Theme, composer: Composer, label: str | None = None) -> Claim:
    frame = composer.material.question.frame.model_copy(update={"topic": composer.material.outline.topic})
    wordings = []
    for name in dict.fromkeys(
        filter(None, [frame.subject, " and ".join(frame.programmes), composer.say("the_program")])
    ):
        try:
            text = fill(composer.domain.reworded(template), requirement=theme.requirement, program=name, programme=name)
        except (KeyError, ValueError):
            path = composer.domain.path("procedures")
            raise UsageError(f"{path}: only {{requirement}} and {{program}} can be filled in: {template}") from None
        wordings.append(
            composer.claim(capitalized(text), "suggestion", [theme.excerpts[0].evidence], layout="bullet", label=label)
        )
        if "{program" not in template:
            break
    return composer.first_that_ties(*wordings)


def _procedure(assignment: Assignment, composer: Composer) -> list[Claim]:
    theme = assignment.themes[0]
    template = _template(theme, composer)
    if template is None:
        return []
    steps = [("objective", template.objective), ("population", template.population)]
    steps += [("test", test) for test in template.tests]
    steps += [("request", f"{listed(template.documents)}.")] if template.documents else []
    return [_suggest(text, theme, composer, composer.say(label)) for label, text in steps]


def _questions(assignment: Assignment, composer: Composer) -> list[Claim]:
    templates = [(theme, _template(theme, composer)) for theme in assignment.themes]
    claims = [_suggest(template.question, theme, composer) for theme, template in templates if template]
    return list({uncited(claim.text): claim for claim in claims}.values())


_WORDINGS: dict[str, Callable[[Assignment, Composer], list[Claim]]] = {
    **dict.fromkeys(("theme", "others", "list", "causes", "custom"), _examples),
    "background": _background,
    "financial": _financial,
    "subject": _subject,
    "recommendations": _recommendations,
    "procedure": _procedure,
    "questions": _questions,
}
