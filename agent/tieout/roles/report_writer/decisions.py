"""What the person who asked decided, which every report discloses."""

from collections.abc import Iterator

from tieout.contracts.run import Run
from tieout.domain.report import ReportWording
from tieout.text.templates import listed


def decisions(run: Run, say: ReportWording) -> Iterator[str]:
    given = {name: [value] if isinstance(value, str) else value for name, value in run.filters if value}
    if chosen := [say(f"filter_{name}", values=listed(values)) for name, values in given.items()]:
        yield say("note_filters", choices="; ".join(chosen))
    for one in (one for one in run.decisions if one.action != "approved"):
        wording = f"note_{one.action}" if one.action in ("answered", "challenged") else "note_decision"
        yield say(
            wording,
            action=one.action,
            checkpoint=one.checkpoint,
            detail=(one.detail or "").rstrip("."),
            parent=run.parent,
        )
    if approved := [f"the {one.checkpoint}" for one in run.decisions if one.action == "approved"]:
        yield say("note_approved", checkpoints=listed(approved))
