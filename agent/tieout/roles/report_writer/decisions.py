"""What the auditor decided, which every report discloses."""

from collections.abc import Iterator

from tieout.contracts.run import Run
from tieout.text.templates import listed


def decisions(run: Run) -> Iterator[str]:
    filters = run.filters
    fixed = {
        "included": filters.include,
        "excluded": filters.exclude,
        "limited the states to": filters.states,
        "limited the auditors to": filters.auditors,
        "limited the types of report to": filters.report_types,
        "took reports published since": [filters.since] if filters.since else [],
        "took reports published until": [filters.until] if filters.until else [],
    }
    if chosen := [f"{verb} {listed(values)}" for verb, values in fixed.items() if values]:
        yield f"The auditor {'; '.join(chosen)}."
    approved = [f"the {one.checkpoint}" for one in run.decisions if one.action == "approved"]
    for decision in run.decisions:
        detail = f": {decision.detail.rstrip('.')}." if decision.detail else "."
        if decision.action == "answered":
            yield f"The auditor was asked, and answered{detail}"
        elif decision.action == "challenged":
            yield f"This is a revision of the run {run.parent}, in which a reviewer challenged{detail}"
        elif decision.action != "approved":
            yield f"The auditor {decision.action} the {decision.checkpoint}{detail}"
    if approved:
        yield f"The auditor approved {listed(approved)}."
