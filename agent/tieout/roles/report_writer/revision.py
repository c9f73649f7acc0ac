"""Mending the claims that were sent back, and no others."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from tieout.contracts import layout
from tieout.contracts.evaluation import REVIEWER, Fault, Gap
from tieout.contracts.query import Metric
from tieout.contracts.report import Claim, ClaimKind, Report, Revision, Section
from tieout.domain.folder import Domain
from tieout.evidence.citations import cited
from tieout.llm.model import Model
from tieout.roles.report_writer.allot import Assignment, bearing_on
from tieout.roles.report_writer.assemble import completed, numbered, replace_statements
from tieout.roles.report_writer.material import Material
from tieout.roles.report_writer.narrative import Line, as_claim, line, narrate
from tieout.roles.report_writer.pen import Pen

_NEIGHBOURS = 8
_GAP_EXAMPLES = 4


class Mended(BaseModel):
    id: str
    text: str
    kind: ClaimKind
    cites: list[str]


class MendedClaims(BaseModel):
    claims: list[Mended]


@dataclass(frozen=True)
class Faulty:
    claim: Claim
    heading: bool
    problems: list[str]
    lines: list[Line]
    metrics: list[Metric]


def revise(
    draft: Report,
    faults: Sequence[Fault],
    gaps: Sequence[Gap],
    cycle: int,
    material: Material,
    domain: Domain,
    model: Model | None,
) -> Report:
    pen = Pen(material, domain)
    found: dict[str | None, list[Fault]] = defaultdict(list)
    for fault in faults:
        found[fault.claim_id].append(fault)
    faulty = [claim for claim in draft.statements() if claim.id in found]
    # Tables are computed, so a cell has no other wording with either engine.
    cells = {cell.id for table in draft.tables for row in table.rows for cell in row}
    changes = {claim.id: None if claim.id in cells else _plainer(claim, found[claim.id], pen) for claim in faulty}
    further: list[Section] = []
    if model:
        prose = [_faulty(claim, draft, found[claim.id], pen) for claim in faulty if claim.id not in cells]
        work: list[Callable[[], None]] = [
            lambda: changes.update(_mend(prose, cycle, pen, model)),
            lambda: further.extend(_further(gaps, draft, pen, model)),
        ]
        model.each(lambda do: do(), work)
    report = replace_statements(draft, changes, material.sources)
    after = {claim.id: claim.text for claim in report.statements()}
    revisions = [
        Revision(
            cycle=cycle,
            claim_id=claim.id,
            before=claim.text,
            after=after.get(claim.id),
            problems=[fault.message for fault in found[claim.id]],
        )
        for claim in faulty
    ]
    used = [claim.id for section in draft.sections for claim in section.claims] + [
        one.claim_id for one in draft.revisions
    ]
    first = max((int(name[1:]) for name in used if name[1:].isdigit()), default=0) + 1
    sections = list(report.sections)
    at = next((n for n, section in enumerate(sections) if section.part == "reading"), len(sections))
    sections[at:at] = numbered(further, first)
    answered = {section.title for section in further}
    unanswered = [gap.missing for gap in gaps if gap.missing not in answered]
    changed = {"sections": sections, "revisions": draft.revisions + revisions, "gaps": draft.gaps + unanswered}
    return completed(report.model_copy(update=changed), material)


def _plainer(claim: Claim, faults: Sequence[Fault], pen: Pen) -> Claim | None:
    """The built-in engine has one plainer wording: the source's whole sentence. It cannot answer a reviewer."""
    if claim.kind != "fact" or len(cited(claim.text)) != 1 or any(fault.check == REVIEWER for fault in faults):
        return None
    if not claim.evidence or claim.evidence[0] not in pen.material.evidence:
        return None
    plainer = pen.plainest(claim.evidence[0])
    return plainer if plainer.text != claim.text else None


def _faulty(claim: Claim, draft: Report, faults: Sequence[Fault], pen: Pen) -> Faulty:
    """With the evidence of the sentences around it, since a common fault is a neighbour's id."""
    material = pen.material
    section = next(one for one in draft.sections if one.id == claim.id or claim in one.claims)
    around = [name for other in section.claims if other.label is None for name in other.evidence]
    names = [name for name in dict.fromkeys([*claim.evidence, *around]) if name in material.evidence]
    metrics = [name for other in (claim, *section.claims) for name in other.metrics if name in material.metrics]
    return Faulty(
        claim=claim,
        heading=section.id == claim.id,
        problems=[f"A reviewer's note: {one.message}" if one.check == REVIEWER else one.message for one in faults],
        lines=[line(material.whole(name), pen) for name in names[: max(_NEIGHBOURS, min(len(claim.evidence), 12))]],
        metrics=[material.metrics[name] for name in dict.fromkeys(metrics)] if claim.metrics else [],
    )


def _mend(faulty: Sequence[Faulty], cycle: int, pen: Pen, model: Model) -> dict[str, Claim | None]:
    """A claim for which no usable reply came stays as it was, and fails again."""

    def check(batch: Sequence[Faulty], reply: MendedClaims) -> None:
        if missing := sorted({one.claim.id for one in batch} - {claim.id for claim in reply.claims}):
            raise ValueError(f"No answer for {', '.join(missing)}. Mend each, or withdraw it with an empty text.")

    changes: dict[str, Claim | None] = {one.claim.id: one.claim for one in faulty}
    for batch, reply in model.ask_batches(
        "report_writer/revision", MendedClaims, faulty, most=12, check=check, cycle=cycle
    ):
        headings = {one.claim.id: one.heading for one in batch}
        for mended in reply.claims if reply else []:
            if mended.id in headings:
                cites = [] if headings[mended.id] else mended.cites
                changes[mended.id] = as_claim(mended.text, mended.kind, cites, pen) if mended.text.strip() else None
    return changes


def _further(gaps: Sequence[Gap], draft: Report, pen: Pen, model: Model) -> list[Section]:
    """A section for each gap on which one more retrieval found something that the report does not cite yet."""
    material = pen.material
    used = {name for claim in draft.statements() for name in claim.evidence}
    found = material.research.get(layout.GAP)
    pool = [name for name in found.evidence if name not in used] if found else []
    assignments = []
    for number, gap in enumerate(gaps, 1):
        if excerpts := bearing_on(gap.look_for or [gap.missing], pool, material, pen.domain)[:_GAP_EXAMPLES]:
            section = Section(id=f"{layout.GAP}.{number}", title=gap.missing, part="custom")
            assignments.append(Assignment(section, "custom", gap.missing, excerpts))
    written = zip(assignments, narrate(assignments, pen, model), strict=True)
    return [assignment.section.model_copy(update={"claims": claims}) for assignment, claims in written if claims]
