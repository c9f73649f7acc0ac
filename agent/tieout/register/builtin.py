"""The built-in reader: a report's structure first, then small fitted models."""

from tieout.contracts.register import Document, Reading, Statement, Sum
from tieout.domain.folder import Domain
from tieout.register import studies
from tieout.register.amounts import read_amounts
from tieout.register.findings import group_findings, in_findings, read_heads
from tieout.register.follow_ups import read_follow_ups
from tieout.register.groups import LOSSES
from tieout.register.outcomes import read_outcome
from tieout.register.periods import read_period
from tieout.register.responses import read_response
from tieout.register.samples import read_samples
from tieout.register.statements import read_statements


def read(document: Document, domain: Domain) -> Reading:
    return studies.read(document, domain) if domain.manifest.reader == "studies" else _findings(document, domain)


def _findings(document: Document, domain: Domain) -> Reading:
    said = read_statements(document, domain)
    groups = group_findings(said)
    statements = in_findings(said, groups)
    amounts = read_amounts(document, statements, domain, [each.section for each in said])
    statements = _with_losses_as_effects(statements, amounts)
    outcome, confidence = read_outcome(said, amounts, document, domain)
    response, shown = read_response(said, domain)
    start, end = read_period(said, document.title, domain)
    findings = read_heads(groups, document, domain)
    samples = read_samples(document, statements, domain)
    if outcome == "clean":  # "all 40 of the claims reviewed" were then in order
        samples = [one.model_copy(update={"failed": 0}) if one.failed == one.size else one for one in samples]
    return Reading(
        outcome=outcome,
        confidence=confidence,
        response=response,
        response_statement=said.index(shown) if shown else None,
        period_start=start,
        period_end=end,
        findings=findings,
        statements=statements,
        amounts=amounts,
        samples=samples,
        follow_ups=read_follow_ups(document, statements, findings, domain),
    )


def _with_losses_as_effects(statements: list[Statement], amounts: list[Sum]) -> list[Statement]:
    """A sentence that gives a main loss states a result, though it may open with what was reviewed."""
    losses = {one.statement for one in amounts if one.headline and one.kind in LOSSES and not one.retold}
    return [
        one.model_copy(update={"element": "effect"})
        if place in losses and one.speaker == "auditor" and one.element in ("background", "method")
        else one
        for place, one in enumerate(statements)
    ]
