"""A model reads the claims that passed the exact checks, and the report as a whole."""

from collections.abc import Callable

from tieout.contracts.evaluation import Evaluation, Fault, Gap
from tieout.contracts.report import Claim, Coverage, Report
from tieout.llm.model import Model
from tieout.roles.evaluator.evaluate import Opinion, Submission
from tieout.roles.evaluator.judge import Judgment, judge, needs_judging
from tieout.roles.evaluator.scores import Appraisal, appraise

_ONE_CALL = 30


def referee_by_model(model: Model, submission: Submission) -> Opinion:
    """A direct answer is not appraised: the same call that judges its claims says which parts they leave unanswered."""
    report, previous = submission.report, submission.previous
    due = [claim for claim in submission.claims if needs_judging(claim)]
    kept = _carried_over(due, previous)
    fresh = [claim for claim in due if claim.id not in kept.read]
    metrics = {metric.id: metric for metric in report.metrics}
    parts = _parts_to_rule_on(report, fresh) if previous is None and len(due) <= _ONE_CALL else []
    appraised = previous is not None and _appraisal_stands(previous[1])
    studied, is_first = len(submission.sources), previous is None
    jobs: list[Callable[[], Judgment | Appraisal | None]] = [
        lambda: judge(fresh, submission.evidence, metrics, submission.sources, model, parts),
        lambda: (
            None if appraised or report.parts else appraise(submission.question, report, studied, model, gaps=is_first)
        ),
    ]
    judgment, second = model.each(lambda job: job(), jobs)
    assert isinstance(judgment, Judgment)
    appraisal, read = second if isinstance(second, Appraisal) else None, kept.read | judgment.read
    gaps = [Gap(missing=part.text, chapter=part.chapter) for part in parts if part.chapter in judgment.unanswered]
    gaps += appraisal.material_gaps() if appraisal and is_first else []
    return Opinion(read, [*kept.faults, *judgment.faults], gaps, len(due) - len(read), appraisal)


def _parts_to_rule_on(report: Report, claims: list[Claim]) -> list[Coverage]:
    """Those offered as answered, all of whose claims the judge will see."""
    seen = {claim.id for claim in claims}
    return [part for part in report.parts if part.answered == "yes" and seen.issuperset(part.claims)]


def _appraisal_stands(last: Evaluation) -> bool:
    """A revision changes a few sentences, so the whole is appraised again only after a gap, or if that failed."""
    return not last.gaps and any(one.criterion == "narrative_quality" and one.score for one in last.scores)


def _carried_over(claims: list[Claim], previous: tuple[Report, Evaluation] | None) -> Judgment:
    """What the model said last cycle of the claims that have not changed since, for or against."""
    if previous is None:
        return Judgment(set(), [])
    report, evaluation = previous
    before = {_substance(claim): claim.id for claim in report.statements()}
    passed = {verdict.claim_id for verdict in evaluation.verdicts if verdict.judged}
    failed = {fault.claim_id: fault.message for fault in evaluation.faults if fault.check == "judgment"}
    old = {claim.id: before.get(_substance(claim), "") for claim in claims}
    return Judgment(
        {name for name, was in old.items() if was in passed or was in failed},
        [Fault(claim_id=name, check="judgment", message=failed[was]) for name, was in old.items() if was in failed],
    )


def _substance(claim: Claim) -> tuple[object, ...]:
    return claim.text, claim.kind, tuple(claim.evidence), tuple(claim.metrics)
