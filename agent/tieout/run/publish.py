"""From the last draft and its evaluation to the report that is read."""

from collections import defaultdict
from collections.abc import Mapping

from tieout.contracts.corpus import Source
from tieout.contracts.evaluation import Evaluation
from tieout.contracts.report import Removed, Report
from tieout.roles.report_writer import dependents, replace_statements


def final_report(draft: Report, evaluation: Evaluation, sources: Mapping[int, Source]) -> Report:
    """A claim that still fails is taken out whole, and listed."""
    problems: dict[str | None, list[str]] = defaultdict(list)
    for fault in evaluation.faults:
        problems[fault.claim_id].append(fault.message)
    for name in dependents(draft, {name for name in problems if name}):
        problems[name].append("It rested on a statement that was taken out.")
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
    draft = _with_outcome(draft, evaluation)
    if not causes and not evaluation.faults:
        return draft.model_copy(update={"status": "passed"})
    report = replace_statements(draft, {one.id: None for one in removed}, sources)
    notice = " ".join(["This report FAILED its evaluation.", *causes])
    return report.model_copy(update={"status": "failed", "removed": removed, "notices": [notice, *draft.notices]})


def _with_outcome(draft: Report, evaluation: Evaluation) -> Report:
    """A part that the evaluator still finds missed is unanswered, whatever the draft says."""
    if not draft.parts:
        return draft.model_copy(update={"answered": "partly" if draft.gaps or draft.unwritten else "yes"})
    missed = {gap.chapter for gap in evaluation.gaps}
    parts = [part.model_copy(update={"answered": "no"}) if part.chapter in missed else part for part in draft.parts]
    outcomes = {part.answered for part in parts}
    answered = outcomes.pop() if len(outcomes) == 1 else "partly"
    notices = [f"The corpus does not answer this: {part.text}" for part in parts if part.answered == "no"]
    return draft.model_copy(update={"answered": answered, "parts": parts, "notices": [*notices, *draft.notices]})
