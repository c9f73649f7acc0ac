"""New runs made from a finished one, which never changes: a challenge, a refresh and a replay."""

import shutil
import threading
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime

from tieout.contracts import layout
from tieout.contracts.analysis import Analysis
from tieout.contracts.changes import Changes, ThemeChange
from tieout.contracts.errors import UsageError
from tieout.contracts.evaluation import REVIEWER, Fault
from tieout.contracts.evidence import Evidence
from tieout.contracts.outline import Outline
from tieout.contracts.question import Question
from tieout.contracts.run import Checkpoint, Decision, Run
from tieout.contracts.scope import Scope, ScopeEntry
from tieout.contracts.settings import Settings
from tieout.corpus.reader import Corpus
from tieout.roles.analyst.withdrawal import challenged
from tieout.roles.planner.plan import revision_tasks
from tieout.run import edits, steering
from tieout.run.carried_review import challenges_revised
from tieout.run.driver import Tell, advance, create, start
from tieout.run.folder import RunFolder
from tieout.run.kinds import as_task
from tieout.run.producer import producer
from tieout.run.review import read_review
from tieout.run.stored_settings import domain_of

_NOT_INHERITED = (layout.REPORT, layout.MARKDOWN, layout.HTML, layout.ALL_SOURCES, layout.EVENTS)


def challenge(parent: RunFolder, notes: Mapping[str, str], settings: Settings) -> RunFolder:
    """A run that begins with a revision of the challenged claims, given by id with the reviewer's note."""
    claims = {claim.id for claim in parent.dossier().report.statements()}
    if not notes:
        raise UsageError("No claim is challenged.")
    if unknown := sorted(notes.keys() - claims):
        raise UsageError(f"The report has no claim {unknown[0]}.")
    faults = [
        Fault(claim_id=claim_id, check=REVIEWER, message=note.strip() or "A reviewer challenged this claim.")
        for claim_id, note in notes.items()
    ]
    run = parent.run()
    decision = Decision(checkpoint="review", action="challenged", detail=", ".join(notes), run=parent.name)
    # A revision of format 1 does not name the run of its challenge, which is its parent.
    earlier = [
        one.model_copy(update={"run": one.run or run.parent})
        if one is run.decisions[-1] and run.revised_claims
        else one
        for one in run.decisions
    ]
    fresh: dict[str, object] = {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "as_of": run.today,
        "status": "running",
        "reason": None,
        "answered": None,
        "usage": {},
        "hashes": {},
        "parent": parent.name,
        "repeats": None,
    }
    # The child goes on from drafts that the parent's version wrote, so it has a producer only if they are one.
    made_by = run.producer if run.producer == producer(domain_of(run, settings)) else "mixed"
    child = run.model_copy(update=fresh | {"producer": made_by, "decisions": [*earlier, decision]})

    def fill(folder: RunFolder) -> None:
        for name in parent.files():
            if name not in _NOT_INHERITED and not name.startswith(layout.CALLS):
                folder.write(name, parent.text(name))
        due = faults + parent.evaluations()[-1].faults
        for task in revision_tasks(parent.tasks(), due, recount=bool(challenged(parent.drafts()[-1], due))):
            folder.write(layout.task(task.task_id), as_task(task))

    return create(child, settings.runs, fill)


def repeat(parent: RunFolder, settings: Settings, corpus: Corpus, *, replay: bool = False) -> RunFolder:
    """A run of the same question. A replay also has the parent's date, and its model calls to answer from."""
    run = parent.run()
    if replay and not run.finished:
        raise UsageError(f"{parent.name} is {run.status}. Only a finished run can be replayed.")
    if replay and any(decision.checkpoint == "review" for decision in run.decisions):
        raise UsageError(f"{parent.name} only revised its parent. Replay that one: {run.parent}.")
    folder = start(
        run.question,
        settings,
        run.filters,
        pause_at=run.cleared,
        parent=parent.name,
        after=run.after,
        corpus=corpus,
        offline=replay,
    )
    if replay and (parent.path / layout.CALLS).is_dir():
        shutil.copytree(parent.path / layout.CALLS, folder.path / layout.CALLS)
    folder.update(**({"repeats": "replay", "started": run.started} if replay else {"repeats": "refresh"}))
    return folder


def follow(
    folder: RunFolder,
    parent: RunFolder,
    settings: Settings,
    corpus: Corpus,
    tell: Tell = lambda message: None,
    cancel: threading.Event | None = None,
) -> Run:
    """Advance a repeated run, making at each checkpoint the changes that the auditor made in its parent."""
    replay = folder.run().repeats == "replay"
    while True:
        run = advance(folder, settings, tell=tell, corpus=corpus, cancel=cancel, offline=replay)
        if run.waiting_at is None:
            return run
        decisions = [one for one in parent.run().decisions if one.checkpoint == run.waiting_at]
        if not replay:
            # An approval was of what the auditor saw then. Only the changes carry over.
            decisions = [one for one in decisions if one.action in ("answered", "changed")]
        if decisions:
            _carry_over(run.waiting_at, parent, folder, corpus)
        steering.approve(folder, corpus, decisions)


def revise_again(
    refreshed: RunFolder, parent: RunFolder, settings: Settings, *, open_ones: bool = False
) -> RunFolder | None:
    """A revision of what the refresh has brought back, if anything. `open_ones`: of the standing challenges too."""
    notes = challenges_revised(parent, refreshed) | (read_review(refreshed).challenges if open_ones else {})
    return challenge(refreshed, notes, settings) if notes and refreshed.run().finished else None


def _carry_over(checkpoint: Checkpoint, parent: RunFolder, folder: RunFolder, corpus: Corpus) -> None:
    if checkpoint == "question":
        folder.write(layout.QUESTION, parent.read(layout.QUESTION, Question))
    elif checkpoint == "outline":
        steering.change_outline(folder, parent.read(layout.OUTLINE, Outline))
    elif checkpoint == "scope":
        scope = parent.read(layout.SCOPE, Scope)
        add = [entry.report_id for entry in scope.included if entry.reason == edits.ADDED]
        drop = [entry.report_id for entry in scope.near_misses if entry.reason == edits.DROPPED]
        visible = {row[0] for row in corpus.query("SELECT id FROM reports", scope=add + drop).rows}
        steering.change_scope(
            folder, corpus, add=[one for one in add if one in visible], drop=[one for one in drop if one in visible]
        )
    else:
        kept = parent.evidence()
        proposed = parent.read_lines(layout.proposed(layout.EVIDENCE), Evidence)
        struck = {(piece.report_id, piece.quote) for piece in proposed if piece.id not in kept}
        steering.drop_evidence(
            folder, [piece.id for piece in folder.evidence().values() if (piece.report_id, piece.quote) in struck]
        )


def compare(before: RunFolder, after: RunFolder) -> Changes:
    old, new = _studied(before), _studied(after)
    old_words, new_words = _quotations(before), _quotations(after)
    old_themes, new_themes = _themes(before), _themes(after)
    return Changes(
        new=[entry for report_id, entry in new.items() if report_id not in old],
        gone=[entry for report_id, entry in old.items() if report_id not in new],
        changed=[
            entry
            for report_id, entry in new.items()
            if report_id in old
            and (old_words[report_id] != new_words[report_id] or old[report_id].title != entry.title)
        ],
        themes=[
            ThemeChange(heading=heading, before=old_themes.get(heading, 0), after=new_themes.get(heading, 0))
            for heading in dict.fromkeys([*new_themes, *old_themes])
            if old_themes.get(heading) != new_themes.get(heading)
        ],
    )


def _studied(folder: RunFolder) -> dict[int, ScopeEntry]:
    included = folder.read(layout.SCOPE, Scope).included if folder.has(layout.SCOPE) else []
    return {entry.report_id: entry for entry in included}


def _quotations(folder: RunFolder) -> dict[int, set[tuple[str, str | None]]]:
    found = defaultdict(set)
    for piece in folder.evidence().values():
        found[piece.report_id].add((piece.quote, piece.status))
    return found


def _themes(folder: RunFolder) -> dict[str, int]:
    if not (folder.has(layout.REPORT) and folder.has(layout.ANALYSIS)):
        return {}
    return {theme.heading: len(theme.excerpts) for theme in folder.read(layout.ANALYSIS, Analysis).themes}
