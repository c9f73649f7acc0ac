"""One cycle's evaluation."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from tieout.contracts.corpus import Source
from tieout.contracts.evaluation import Evaluation, Fault, Gap
from tieout.contracts.evidence import Evidence
from tieout.contracts.question import Question
from tieout.contracts.report import Claim, Report
from tieout.evidence.amounts import as_reported, registered
from tieout.evidence.checks import check_report
from tieout.roles.desk import Desk
from tieout.roles.evaluator.coverage import misses
from tieout.roles.evaluator.scores import Appraisal, scores


class Submission(NamedTuple):
    question: Question
    report: Report
    claims: Sequence[Claim]
    """The sentences and headings that passed the exact checks."""
    evidence: Mapping[str, Evidence]
    sources: Mapping[int, Source]
    previous: tuple[Report, Evaluation] | None


class Opinion(NamedTuple):
    read: Collection[str] = ()
    """The claims that were judged, for or against."""
    faults: Sequence[Fault] = ()
    gaps: Sequence[Gap] = ()
    unjudged: int | None = None
    """How many should have been judged and were not. None: none was to be."""
    appraisal: Appraisal | None = None


class Referee(Protocol):
    def __call__(self, submission: Submission) -> Opinion:
        """What reading for meaning adds to the exact checks."""


def exact_checks_only(submission: Submission) -> Opinion:
    return Opinion()


def evaluate(
    question: Question,
    report: Report,
    evidence: Mapping[str, Evidence],
    sources: Mapping[int, Source],
    desk: Desk,
    referee: Referee = exact_checks_only,
    *,
    cycle: int,
    previous: tuple[Report, Evaluation] | None = None,
) -> Evaluation:
    cited = {name: evidence[name] for claim in report.statements() for name in claim.evidence if name in evidence}
    read_as = registered(cited.values(), desk.register.readings({item.report_id for item in cited.values()}))
    read_as = as_reported(read_as, report.amounts)
    faults, verdicts = check_report(report, evidence, sources, desk.domain, read_as)
    cells = {cell.id for table in report.tables for row in table.rows for cell in row}
    tied = {verdict.claim_id for verdict in verdicts} - cells
    claims = [claim for claim in report.statements() if claim.id in tied]
    opinion = referee(Submission(question, report, claims, evidence, sources, previous))
    faults += opinion.faults
    at_fault = {fault.claim_id for fault in opinion.faults}
    verdicts = [
        v.model_copy(update={"judged": v.claim_id in opinion.read}) for v in verdicts if v.claim_id not in at_fault
    ]
    if opinion.unjudged:
        desk.note(f"The model gave no usable judgment of {opinion.unjudged} claims. They passed the exact checks only.")
    missed = misses(question, report, tied - at_fault, evidence, sources, desk.domain)
    gaps = list({gap.chapter or gap.missing: gap for gap in (*opinion.gaps, *missed)}.values())
    earlier = previous[1].scores if previous else []
    return Evaluation(
        cycle=cycle,
        passed=not faults,
        faults=faults,
        verdicts=verdicts,
        registered=read_as,
        scores=scores(report, faults, verdicts, sources, opinion.unjudged, opinion.appraisal, earlier, gaps),
        gaps=gaps,
    )
