"""From the last draft and its evaluation to the report that is read."""

from collections import defaultdict
from collections.abc import Mapping

from tieout.contracts.corpus import Source
from tieout.contracts.evaluation import Evaluation
from tieout.contracts.report import Removed, Report
from tieout.roles.report_writer import replace_statements


def final_report(draft: Report, evaluation: Evaluation, sources: Mapping[int, Source]) -> Report:
    """A claim that still fails is taken out whole, and listed."""
    problems: dict[str | None, list[str]] = defaultdict(list)
    for fault in evaluation.faults:
        problems[fault.claim_id].append(fault.message)
    removed = [
        Removed(id=claim.id, text=claim.text, problems=problems[claim.id])
        for claim in draft.statements()
        if claim.id in problems
    ]
    causes = list(problems.get(None, []))
    if removed:
        count = "One statement" if len(removed) == 1 else f"{len(removed)} statements"
        causes.append(f"{count} could not be tied to a source. See what was taken out, at the end.")
    if draft.unwritten:
        causes.append(f"The model gave no usable text for: {'; '.join(draft.unwritten)}.")
    if not causes and not evaluation.faults:
        return draft.model_copy(update={"status": "passed"})
    report = replace_statements(draft, {one.id: None for one in removed}, sources)
    notice = " ".join(["This report FAILED its evaluation.", *causes])
    return report.model_copy(update={"status": "failed", "removed": removed, "notices": [notice, *draft.notices]})
