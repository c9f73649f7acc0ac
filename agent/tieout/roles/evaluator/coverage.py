"""Whether each part of a narrow question is answered by a claim of the right type, about the right subject."""

from collections.abc import Collection, Iterator, Mapping

from tieout.contracts.corpus import Source
from tieout.contracts.evaluation import Gap
from tieout.contracts.evidence import Evidence
from tieout.contracts.question import Frame, Question
from tieout.contracts.report import Claim, Report
from tieout.domain.answers import PartKind, answer_kinds
from tieout.domain.folder import Domain
from tieout.evidence.citations import uncited
from tieout.text.figures import figures


def misses(
    question: Question,
    report: Report,
    tied: Collection[str],
    evidence: Mapping[str, Evidence],
    sources: Mapping[int, Source],
    domain: Domain,
) -> Iterator[Gap]:
    """The parts that the report offers as answered, and does not answer. `tied` are the claims without a fault."""
    claims = {claim.id: claim for claim in report.statements() if claim.id in tied}
    covered = {part.chapter: part for part in report.parts}
    for number, part in enumerate(question.parts, 1):
        offered = covered.get(f"part-{number}")
        if offered and offered.answered == "no":
            continue
        kind, frame = answer_kinds(domain).kind(part.kind), question.frame_of(part)
        own = [claims[name] for name in offered.claims if name in claims] if offered else []
        is_lead = offered is not None and offered.answered == "partly"
        fitting = [claim for claim in own if is_lead or _is_of_type(claim, kind)]
        if not any(part.numbers or _is_about(claim, frame, evidence, sources) for claim in fitting):
            yield Gap(missing=part.text, look_for=part.wanted.split(), chapter=f"part-{number}")


def _is_of_type(claim: Claim, kind: PartKind) -> bool:
    if kind.needs == "figure":
        return any(one.kind in ("money", "percent", "count", "fraction") for one in figures(uncited(claim.text)))
    return bool(claim.metrics) if kind.needs == "metric" else bool(claim.evidence or claim.metrics)


def _is_about(claim: Claim, frame: Frame, evidence: Mapping[str, Evidence], sources: Mapping[int, Source]) -> bool:
    """A report that is known to be on another state, or from outside the period, is about another subject."""

    def fits(piece: Evidence) -> bool:
        source = sources[piece.report_id]
        said = f"{source.title} {piece.context}"
        is_placed = not (frame.states and source.states) or any(s in source.states or s in said for s in frame.states)
        date = source.published or ""
        is_early = bool(date and frame.since) and date < (frame.since or "")[: len(date)]
        is_late = bool(date and frame.until) and date[: len(frame.until or "")] > (frame.until or "")
        return is_placed and not (is_early or is_late)

    return not claim.evidence or any(fits(evidence[name]) for name in claim.evidence)
