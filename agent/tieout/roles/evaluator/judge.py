"""A model reads claims against their evidence."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from tieout.contracts.corpus import Source
from tieout.contracts.evaluation import Fault
from tieout.contracts.evidence import Evidence
from tieout.contracts.query import Metric
from tieout.contracts.report import Claim, Coverage
from tieout.evidence.citations import uncited
from tieout.evidence.neighbors import Passage, passages
from tieout.llm.model import Model
from tieout.text.figures import figures

_BATCH = 90
_QUOTATIONS = 5
"""A heading can rest on hundreds of quotations. The model reads this many, and is told that there are more."""


class Ruling(BaseModel):
    id: str
    supported: bool
    problem: str = ""


class Rulings(BaseModel):
    rulings: list[Ruling]
    unanswered: list[str] = []


class Judgment(NamedTuple):
    read: set[str]
    """The claims that the model ruled on, for or against."""
    faults: list[Fault]
    unanswered: Collection[str] = ()
    """The chapters of the parts whose claims, true or not, are no answer."""


class Case(NamedTuple):
    claim: Claim
    evidence: list[Evidence]
    unshown: int
    metrics: list[Metric]


def needs_judging(claim: Claim) -> bool:
    """Whatever a model worded, under any kind, but a step with no figure. Of code's own work, what it quotes."""
    if claim.kind == "suggestion" and claim.layout == "bullet" and not figures(uncited(claim.text)):
        return False
    is_quoted = claim.kind in ("fact", "inference") and bool(claim.evidence)
    return (claim.by_model or is_quoted) and any(map(str.isalpha, uncited(claim.text)))


def judge(
    claims: Sequence[Claim],
    evidence: Mapping[str, Evidence],
    metrics: Mapping[str, Metric],
    sources: Mapping[int, Source],
    model: Model,
    parts: Sequence[Coverage] = (),
) -> Judgment:
    """For claims that passed the exact checks. One in a batch that got no usable reply is not in `read`."""
    judgment = Judgment(set(), [])
    if not claims:
        return judgment
    cases = [_case(claim, evidence, metrics) for claim in claims]

    def shown(batch: Sequence[Case]) -> list[Passage]:
        return passages((piece for case in batch for piece in case.evidence), sources)

    even = math.ceil(len(cases) / math.ceil(len(cases) / _BATCH))
    batches = model.ask_batches("evaluator/judge", Rulings, cases, most=even, check=_complete, shown=shown, parts=parts)
    for _, reply in batches:
        for ruling in reply.rulings if reply else []:
            judgment.read.add(ruling.id)
            if not ruling.supported:
                judgment.faults.append(Fault(claim_id=ruling.id, check="judgment", message=ruling.problem.strip()))
    return judgment._replace(unanswered={name for _, reply in batches if reply for name in reply.unanswered})


def _case(claim: Claim, evidence: Mapping[str, Evidence], metrics: Mapping[str, Metric]) -> Case:
    cited = [evidence[name] for name in claim.evidence]
    # A fact may rest on any one of its quotations, so it is shown them all.
    shown = cited if claim.kind == "fact" or claim.text != uncited(claim.text) else cited[:_QUOTATIONS]
    return Case(claim, shown, len(cited) - len(shown), [metrics[name] for name in claim.metrics])


def _complete(cases: Sequence[Case], reply: Rulings) -> None:
    asked, ruled = [case.claim.id for case in cases], [ruling.id for ruling in reply.rulings]
    if sorted(asked) != sorted(ruled):
        raise ValueError(f"Give exactly one ruling for each of these ids, and no other: {', '.join(asked)}.")
    if silent := [ruling.id for ruling in reply.rulings if not ruling.supported and not ruling.problem.strip()]:
        raise ValueError(f"Say what the problem is with {', '.join(silent)}.")
