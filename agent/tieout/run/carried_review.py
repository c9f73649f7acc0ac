"""Taking a review from one run into the next, whose statements may have other ids or be gone."""

from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from pathlib import Path

from tieout.contracts import layout
from tieout.contracts.evaluation import REVIEWER
from tieout.contracts.evidence import Evidence
from tieout.contracts.report import Claim, Report
from tieout.contracts.review import Mark, Review
from tieout.run.folder import RunFolder, list_runs
from tieout.run.review import changing_review, read_review

_ALIKE = 0.6
"""How much of its wording a statement must keep, to be the same one with other counts."""


def carry_review(child: RunFolder, runs: Path) -> None:
    """Into a revision or a refresh. Each mark goes to the statement that says the same, or else into the history."""
    run = child.run()
    revised = run.revised_claims
    if not (revised or run.repeats == "refresh") or not child.has(layout.REPORT):
        return
    parent = next((one for one in list_runs(runs) if one.name == run.parent), None)
    if parent is None or not parent.has(layout.REPORT) or (old := read_review(parent)) == Review():
        return
    marks, history = _sorted_marks(old, parent, child, revised)
    with changing_review(child) as review:
        review.marks.extend(mark for mark in marks if mark not in review.marks)
        review.history.extend(mark for mark in history if mark not in review.history)


def _sorted_marks(
    old: Review, parent: RunFolder, child: RunFolder, revised: Collection[str]
) -> tuple[list[Mark], list[Mark]]:
    """Those that hold for the child, and those that are history."""
    claims, evidence = {one.id: one for one in parent.read(layout.REPORT, Report).statements()}, parent.evidence()
    statements = _Statements(child)
    marks, history = [], [_from(parent, mark) for mark in old.history]
    for mark in (_from(parent, mark) for mark in old.marks):
        same = None if mark.claim_id in revised else statements.like(claims[mark.claim_id], evidence)
        # A challenge outlasts a change of wording. An acceptance was of the very words.
        if same and (mark.decision == "challenged" or same.text == mark.text):
            marks.append(mark.model_copy(update={"claim_id": same.id, "text": same.text}))
        else:
            history.append(mark)
    return marks, history


def challenges_revised(parent: RunFolder, refreshed: RunFolder) -> dict[str, str]:
    """The statements that a refresh has brought back, after a revision had dealt with them, each with its note."""
    if not refreshed.has(layout.REPORT):
        return {}
    statements, evidence, found = _Statements(refreshed), parent.evidence(), {}
    for task in parent.tasks():
        notes = {fault.claim_id: fault.message for fault in task.faults if fault.check == REVIEWER}
        if notes and task.cycle:
            for claim in parent.read(layout.draft(task.cycle - 1), Report).statements():
                if claim.id in notes and (same := statements.like(claim, evidence)):
                    found[same.id] = notes[claim.id]
    return found


def _from(parent: RunFolder, mark: Mark) -> Mark:
    return mark.model_copy(update={"run": mark.run or parent.name})


def _quotations(claim: Claim, evidence: Mapping[str, Evidence]) -> frozenset[tuple[int, str]]:
    return frozenset((evidence[name].report_id, evidence[name].quote) for name in claim.evidence if name in evidence)


class _Statements:
    def __init__(self, folder: RunFolder) -> None:
        evidence = folder.evidence()
        self._all = [(one, _quotations(one, evidence)) for one in folder.read(layout.REPORT, Report).statements()]

    def like(self, claim: Claim, evidence: Mapping[str, Evidence]) -> Claim | None:
        """The one most like it in wording, of those that share a quotation with it or, like it, have none."""
        quoted = _quotations(claim, evidence)
        if same := [one for one, its in self._all if (one.id, one.text, its) == (claim.id, claim.text, quoted)]:
            return same[0]
        ranked = [
            (
                SequenceMatcher(None, claim.text, one.text, autojunk=False).ratio(),
                its == quoted,
                one.id == claim.id,
                place,
            )
            for place, (one, its) in enumerate(self._all)
            if one.kind == claim.kind and (its & quoted or (not quoted and one.text == claim.text))
        ]
        return self._all[max(ranked)[-1]][0] if ranked and max(ranked)[0] >= _ALIKE else None
