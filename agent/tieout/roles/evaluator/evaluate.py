"""One cycle's evaluation."""

from collections.abc import Callable, Mapping

from tieout.contracts.corpus import Source
from tieout.contracts.evaluation import Evaluation, Fault
from tieout.contracts.evidence import Evidence
from tieout.contracts.question import Question
from tieout.contracts.report import Claim, Report
from tieout.evidence.amounts import registered
from tieout.evidence.checks import check_report
from tieout.roles.desk import Desk
from tieout.roles.evaluator.judge import Judgment, judge, needs_judging
from tieout.roles.evaluator.scores import Appraisal, appraise, scores


def evaluate(
    question: Question,
    report: Report,
    evidence: Mapping[str, Evidence],
    sources: Mapping[int, Source],
    desk: Desk,
    *,
    cycle: int,
    previous: tuple[Report, Evaluation] | None = None,
) -> Evaluation:
    statements = list(report.statements())
    cited = {name: evidence[name] for claim in statements for name in claim.evidence if name in evidence}.values()
    read_as = registered(cited, desk.register.readings({item.report_id for item in cited}))
    faults, verdicts = check_report(report, evidence, sources, desk.domain, read_as)
    appraisal, unjudged = None, None
    if model := desk.model:
        tied = {verdict.claim_id for verdict in verdicts}
        cells = {cell.id for table in report.tables for row in table.rows for cell in row}
        due = [claim for claim in statements if claim.id in tied and claim.id not in cells and needs_judging(claim)]
        kept = _carried_over(due, previous)
        fresh = [claim for claim in due if claim.id not in kept.read]
        metrics = {metric.id: metric for metric in report.metrics}
        # A revision changes a few sentences, so the whole is appraised again only if that failed before.
        appraised = previous is not None and any(
            score.criterion == "narrative_quality" and score.score for score in previous[1].scores
        )
        jobs: list[Callable[[], Judgment | Appraisal | None]] = [
            lambda: judge(fresh, evidence, metrics, sources, model),
            lambda: None if appraised else appraise(question, report, len(sources), model, gaps=previous is None),
        ]
        judgment, second = model.each(lambda job: job(), jobs)
        assert isinstance(judgment, Judgment)
        appraisal = second if isinstance(second, Appraisal) else None
        added = [*kept.faults, *judgment.faults]
        read, at_fault = kept.read | judgment.read, {fault.claim_id for fault in added}
        faults += added
        verdicts = [v.model_copy(update={"judged": v.claim_id in read}) for v in verdicts if v.claim_id not in at_fault]
        if unjudged := len(due) - len(read):
            desk.note(f"The model gave no usable judgment of {unjudged} claims. They passed the exact checks only.")
    return Evaluation(
        cycle=cycle,
        passed=not faults,
        faults=faults,
        verdicts=verdicts,
        registered=read_as,
        scores=scores(report, faults, verdicts, sources, unjudged, appraisal, previous[1].scores if previous else []),
        gaps=appraisal.material_gaps() if appraisal and previous is None else [],
    )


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
