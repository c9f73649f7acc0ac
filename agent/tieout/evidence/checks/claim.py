"""Which checks a claim is held to."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from tieout.contracts.corpus import Source
from tieout.contracts.evaluation import Fault, Registered
from tieout.contracts.evidence import Evidence
from tieout.contracts.query import Metric
from tieout.contracts.report import Claim
from tieout.domain.folder import Domain
from tieout.evidence.checks import counts, names, sourcing
from tieout.evidence.checks.done import done
from tieout.evidence.checks.hedges import hedges
from tieout.evidence.checks.outcome import outcome
from tieout.evidence.checks.periods import periods
from tieout.evidence.checks.reach import reach
from tieout.evidence.checks.responses import response
from tieout.evidence.checks.statistics import same_result, same_statistics
from tieout.evidence.checks.support import support
from tieout.evidence.checks.tying import tie_figures
from tieout.evidence.grounds import Grounds, Place
from tieout.text.figures import figures
from tieout.text.statistics import statistics

Check = Callable[[Grounds], Iterable[str]]


def check_claim(
    claim: Claim,
    evidence: Mapping[str, Evidence],
    metrics: Mapping[str, Metric],
    sources: Mapping[int, Source],
    domain: Domain,
    *,
    place: Place | None = None,
    states: frozenset[str] | None = None,
    registered: Mapping[str, Registered] | None = None,
) -> tuple[list[Fault], list[str]]:
    """The faults, and the names of the checks that applied and passed. `states` saves finding `local_states` again."""
    grounds = Grounds(
        claim,
        [evidence[name] for name in dict.fromkeys(claim.evidence) if name in evidence],
        [metrics[name] for name in claim.metrics if name in metrics],
        evidence,
        sources,
        domain,
        local_states(sources.values(), domain) if states is None else states,
        place or Place(),
        registered or {},
    )
    problems = [("citations", f"There is no evidence {name}.") for name in claim.evidence if name not in evidence]
    problems += [("metrics", f"There is no metric {name}.") for name in claim.metrics if name not in metrics]
    applied, found = _run_checks(grounds)
    problems += found
    failed = {name for name, _ in problems}
    faults = [Fault(claim_id=claim.id, check=name, message=message) for name, message in dict.fromkeys(problems)]
    return faults, [name for name in dict.fromkeys(applied) if name not in failed]


def local_states(sources: Iterable[Source], domain: Domain) -> frozenset[str]:
    """The audited states that the vocabulary does not know."""
    known = {state.name for state in domain.names.states}
    return frozenset(state for source in sources for state in source.states if state not in known)


def _run_checks(grounds: Grounds) -> tuple[list[str], list[tuple[str, str]]]:
    """The names of the checks that apply, and each problem with the name of its check."""
    applied, problems = [], []
    for name, check in _checks(grounds):
        if name not in grounds.domain.manifest.without_checks:
            applied.append(name)
            problems += [(name, message) for message in check(grounds)]
    if (grounds.evidence or grounds.metrics) and figures(grounds.own):
        applied += ["figures", *(["roles", "hedges"] if grounds.evidence else [])]
        problems += tie_figures(grounds)
    return applied, problems


def _checks(grounds: Grounds) -> Iterator[tuple[str, Check]]:
    kind = grounds.claim.kind
    yield "citations", sourcing.citations
    yield "citations", sourcing.sourced
    if not grounds.evidence and not grounds.metrics:
        return
    if grounds.metrics:
        yield "metrics", counts.backed
    if grounds.quotations:
        yield "quotations", sourcing.quotations
    if not any(character.isalpha() for character in grounds.own):
        return
    yield "wording", sourcing.machinery
    yield "names", names.states_and_programmes
    yield "names", names.other_names
    if kind != "suggestion":
        yield "reach", reach
    if kind in ("fact", "inference") and grounds.evidence:
        yield "outcome", outcome
        yield "recommendation", done
        yield "outcome", response
        if statistics(grounds.own):
            yield "statistics", same_statistics
        if grounds.domain.has("studies"):
            yield "result", same_result
    if kind == "fact" and grounds.evidence:
        yield "hedges", hedges
        yield "periods", periods
        yield "names", names.listed_states
        if not grounds.metrics:
            yield "support", support
