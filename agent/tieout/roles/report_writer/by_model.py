"""The model engine's wording. The model chooses evidence and words sentences; code adds the citations."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import BaseModel

from tieout.contracts import layout
from tieout.contracts.analysis import Excerpt, Theme
from tieout.contracts.evaluation import REVIEWER
from tieout.contracts.query import Metric
from tieout.contracts.report import Claim, ClaimKind, Section
from tieout.evidence.citations import uncited
from tieout.evidence.neighbors import Passage, passages
from tieout.llm.model import Model, Reply
from tieout.roles.report_writer.author import Assignment, Faulty
from tieout.roles.report_writer.composer import Composer, evidence_of
from tieout.roles.report_writer.material import Material

_SECTIONS_A_CALL = 45
_MOST_OFFERED = 60
"""Pieces of evidence for a section that the outline added, or for a gap."""
_OFFERED = {"financial": 12, "background": 6, "causes": 12}
_EXAMPLES = 5
"""Of a theme: the analyst's first choices, and as many with the most at stake."""
_MENDED_A_CALL = 12
_FOR_CODE = ("heading", "list", "states", "reading", "numbers")


class Sentence(BaseModel):
    text: str
    kind: ClaimKind
    cites: list[str]
    layout: Literal["paragraph", "continue", "bullet"] = "continue"
    label: Literal["", "objective", "population", "test", "request", "audit_first_label"] = ""


class WrittenSection(BaseModel):
    id: str
    sentences: list[Sentence]


class WrittenSections(BaseModel):
    sections: list[WrittenSection]


class Mended(BaseModel):
    id: str
    text: str
    kind: ClaimKind
    cites: list[str]


class MendedClaims(BaseModel):
    claims: list[Mended]


class Offer(NamedTuple):
    """A section, or a claim to be mended, with all that it could rest on."""

    id: str
    job: str
    title: str
    points: list[str]
    evidence: list[str]
    metrics: list[Metric]


@dataclass(frozen=True)
class ModelAuthor:
    model: Model

    @property
    def name(self) -> str:
        return self.model.name

    def write(
        self, assignments: Sequence[Assignment], written: Sequence[Section], composer: Composer
    ) -> Mapping[str, list[Claim] | None]:
        material = composer.material
        offers = [_offer(one, written, material) for one in assignments if one.job not in _FOR_CODE or one.gaps]

        def check(batch: Sequence[Offer], reply: WrittenSections) -> None:
            given = {section.id for section in reply.sections if section.sentences}
            if missing := [one.id for one in batch if one.job in ("theme", "summary") and one.id not in given]:
                raise ValueError(f"No sentences for section {', '.join(missing)}. Write every theme, under its own id.")

        bodies: dict[str, list[Claim] | None] = {one.section.id: [] for one in assignments}
        offers = [offer for offer in offers if offer.evidence or offer.metrics]
        for batch, reply in self._ask("sections", WrittenSections, offers, _SECTIONS_A_CALL, check, material):
            sentences = {section.id: section.sentences for section in reply.sections} if reply else {}
            for offer in batch:
                claims = [_claim(one, composer) for one in sentences.get(offer.id, []) if one.text.strip()]
                claims[:1] = [
                    one.model_copy(update={"layout": "paragraph"}) if one.layout == "continue" else one
                    for one in claims[:1]
                ]
                bodies[offer.id] = claims if reply else None
        return bodies

    def mend(self, faulty: Sequence[Faulty], composer: Composer) -> Mapping[str, Claim | None]:
        """A claim for which no usable reply came stays as it was, and fails again."""

        def check(batch: Sequence[Offer], reply: MendedClaims) -> None:
            if missing := sorted({one.id for one in batch} - {claim.id for claim in reply.claims}):
                raise ValueError(f"No answer for {', '.join(missing)}. Mend each, or withdraw it with an empty text.")

        changes: dict[str, Claim | None] = {one.claim.id: one.claim for one in faulty}
        offers = [_to_mend(one, composer.material) for one in faulty]
        for batch, reply in self._ask("revision", MendedClaims, offers, _MENDED_A_CALL, check, composer.material):
            for one in (one for one in (reply.claims if reply else []) if one.id in {offer.id for offer in batch}):
                sentence = Sentence(text=one.text, kind=one.kind, cites=one.cites)
                changes[one.id] = _claim(sentence, composer) if one.text.strip() else None
        return changes

    def _ask(
        self,
        prompt: str,
        reply: type[Reply],
        offers: Sequence[Offer],
        most: int,
        check: Callable[[Sequence[Offer], Reply], None],
        material: Material,
    ) -> list[tuple[Sequence[Offer], Reply | None]]:
        def shown(batch: Sequence[Offer]) -> list[Passage]:
            """Evidence that several sections share is shown once."""
            return passages((material.evidence[name] for offer in batch for name in offer.evidence), material.sources)

        return self.model.ask_batches(
            f"report_writer/{prompt}",
            reply,
            offers,
            most=most,
            check=check,
            shown=shown,
            readings={key: _reading(key, material) for key in material.audits},
            question=material.run.question,
            style=material.style,
            year=int(material.run.started[:4]),
        )


def _claim(sentence: Sentence, composer: Composer) -> Claim:
    """An id that is neither evidence nor a metric is kept, for the evaluator to fault."""
    metrics = [name for name in sentence.cites if name in composer.material.metrics]
    evidence = [name for name in sentence.cites if name not in metrics]
    label = composer.say(sentence.label) if sentence.label else None
    return composer.claim(
        _curled(sentence.text), sentence.kind, evidence, metrics, layout=sentence.layout, label=label, by_model=True
    )


def _curled(text: str) -> str:
    """Only words in curly quotes are held to be verbatim, so straight ones must not slip by."""
    first, *rest = text.split('"')
    return first + "".join(("“" if number % 2 == 0 else "”") + part for number, part in enumerate(rest))


def _reading(report_id: int, material: Material) -> str:
    audit = material.audits[report_id]
    if audit not in material.counted:
        return "repeats or sums up other reports, and is not counted"
    return "; ".join(f"{one.text} in {one.evidence}: {one.kind}, {one.basis}" for one in audit.amounts[:2])


def _details(excerpts: Iterable[Excerpt], material: Material) -> Iterator[str]:
    for audit in (material.audits[one.report_id] for one in excerpts if one.report_id in material.audits):
        yield from evidence_of(*filter(None, [audit.sample]))
        yield from (one.evidence for one in audit.amounts[:1])


def _examples(theme: Theme, job: str, material: Material) -> list[Excerpt]:
    if job != "theme":
        return theme.excerpts[:2]
    costliest = sorted(theme.excerpts, key=lambda one: -material.at_stake(one.report_id))[:_EXAMPLES]
    return [one for place, one in enumerate(theme.excerpts) if place < _EXAMPLES or one in costliest]


def _theme_point(theme: Theme, examples: Sequence[Excerpt]) -> str:
    return f"{theme.heading}{' (a cause)' * (theme.nature == 'cause')}: {' '.join(evidence_of(*examples))}"


def _offer(assignment: Assignment, written: Sequence[Section], material: Material) -> Offer:
    if assignment.job == "summary":
        return _summary(assignment, written, material)
    job, section = "custom" if assignment.job in _FOR_CODE else assignment.job, assignment.section
    examples = [(theme, _examples(theme, job, material)) for theme in assignment.themes]
    points = [_theme_point(theme, found) for theme, found in examples]
    members = [one for _, found in examples for one in found]
    for group in assignment.groups:
        points.append(f"{group.heading} ({group.reports}): {' '.join(evidence_of(*group.excerpts[:2]))}")
        members += group.excerpts[:2]
    further = _further(assignment, material)
    points += [f"Covers: {assignment.covers}"] if job in ("custom", "others") and assignment.covers else []
    points += [f"The last draft missed this, so answer it here: {gap}" for gap in assignment.gaps]
    points += [f"To choose from: {' '.join(further)}"] if further else []
    details = _details(members or assignment.excerpts, material) if job in ("theme", "others") else ()
    counts = [one.reports for one in assignment.groups]
    counts += [one.strength.reports for one in assignment.themes if job == "subject"]
    metrics = [material.metrics[name] for name in counts]
    return Offer(section.id, job, section.title, points, [*evidence_of(*members), *details, *further], metrics)


def _further(assignment: Assignment, material: Material) -> list[str]:
    """Beside the examples of its themes and groups: what the chapter's own research found, or a search for its gap."""
    job, name, analysis = assignment.job, assignment.section.id, material.analysis
    found = [] if job == "theme" else evidence_of(*assignment.excerpts, *analysis.relevant.get(name, []))
    research = material.research.get(name.partition(".")[0] if job == "causes" else name)
    if job == "financial":
        found = [one.evidence for one in material.amounts]
    elif research and job in ("background", "causes", "custom"):
        found += research.evidence
    themed = (one.evidence for theme in analysis.themes for one in theme.excerpts if job == "causes")
    usable = material.evidence.keys() - {*analysis.withdrawn, *themed}
    found = [one for one in dict.fromkeys(found) if one in usable][: _OFFERED.get(job, _MOST_OFFERED)]
    searched = material.research[layout.GAP].evidence if assignment.gaps else []
    return found + [one for one in searched if one in usable][:_MOST_OFFERED]


def _summary(assignment: Assignment, written: Sequence[Section], material: Material) -> Offer:
    """The finished sections' opening sentences with what each cites, and the evidence of what ranks first."""
    points, metrics = [], []
    for section in (one for one in written if one.part not in ("procedures", "questions", "background")):
        claims = [claim for claim in section.claims if uncited(claim.text)][: 2 if section.theme else 3]
        points += [f"## {section.title}"] if claims else []
        points += [f"{uncited(one.text)} ({' '.join([*one.evidence[:4], *one.metrics])})" for one in claims]
        metrics += [name for claim in claims for name in claim.metrics[:1] if not name.startswith("sum_")]
    totals, first = material.analysis.totals, material.priorities[:2]
    points += [
        f"Ranked for audit by recurrence, money, error rate, age and follow-up: {_theme_point(one, one.excerpts[:2])}"
        for one in first
    ]
    largest = [one.evidence for one in material.amounts if not one.doubt][:3]
    points += [f"The largest amounts, in order: {' '.join(largest)}"] if largest else []
    rates = evidence_of(*(one.sample for one in material.sampled[:1] if one.sample))
    evidence = [*largest, *rates, *(name for theme in first for name in evidence_of(*theme.excerpts[:2]))]
    metrics = [metric.id for found in material.research.values() for metric in found.metrics[:12]] + metrics
    metrics += [totals.studied.reports, totals.studied.last_year or "", totals.adverse, totals.clean]
    known = [material.metrics[name] for name in dict.fromkeys(metrics) if name in material.metrics]
    return Offer(assignment.section.id, "summary", assignment.section.title, points, evidence, known)


def _to_mend(faulty: Faulty, material: Material) -> Offer:
    """With the evidence of the sentences around it, since a common fault is a neighbor's id."""
    claim, around = faulty.claim, [one for one in faulty.section.claims if one.by_model]
    names = dict.fromkeys([*claim.evidence, *(name for one in around for name in one.evidence)])
    evidence = [name for name in names if name in material.evidence and name not in material.analysis.withdrawn]
    metrics = dict.fromkeys(
        name for one in (claim, *around) for name in one.metrics if claim.metrics and name in material.metrics
    )
    points = [f"Code prints this before it: {claim.label}:"] if claim.label else []
    points += [f"Cites: {' '.join([*claim.evidence, *claim.metrics]) or 'nothing'}"]
    points += [
        f"A reviewer's note: {one.message}" if one.check == REVIEWER else f"Fault: {one.message}"
        for one in faulty.faults
    ]
    return Offer(
        claim.id,
        claim.kind,
        claim.text,
        points,
        evidence[: max(8, len(claim.evidence))],
        [material.metrics[one] for one in metrics],
    )
