"""The auditor's decisions at checkpoints.

The terminal, the web app and an editor all steer alike: they change the checkpoint's file, and `approve` checks it,
compares it with what was proposed and records the difference.
"""

from collections.abc import Collection, Sequence

from pydantic import ValidationError

from tieout.contracts import layout
from tieout.contracts.base import explain
from tieout.contracts.errors import UsageError
from tieout.contracts.outline import Outline
from tieout.contracts.question import Question
from tieout.contracts.run import Checkpoint, Decision, Run
from tieout.contracts.scope import Scope
from tieout.corpus.lookups import resolve
from tieout.corpus.reader import Corpus
from tieout.roles.planner import clarify
from tieout.run.edits import (
    accept_edit,
    by_number,
    edited_question,
    edited_scope,
    require_plannable,
    scope_suggestions,
    scope_with,
)
from tieout.run.folder import RunFolder
from tieout.run.kinds import kind_of


def answer(folder: RunFolder, clarification: int, option: int) -> Question:
    """Settle one of the open clarifications. Both numbers count from zero; the later ones move up."""
    with folder.locked():
        run = _waiting(folder, "question")
        question = folder.read(layout.QUESTION, Question)
        if not 0 <= clarification < len(question.clarifications):
            raise UsageError("That clarification is no longer open.")
        asked = question.clarifications[clarification]
        if not 0 <= option < len(asked.options):
            raise UsageError(f"Choose one of the {len(asked.options)} options.")
        chosen = asked.options[option]
        # Both files move, so that `approve` does not also record the answer as a change.
        proposed = folder.read(layout.proposed(layout.QUESTION), Question)
        folder.write(layout.proposed(layout.QUESTION), clarify.answer(proposed, asked, chosen))
        question = clarify.answer(question, asked, chosen)
        folder.write(layout.QUESTION, question)
        decision = Decision(checkpoint="question", action="answered", detail=f"{asked.ask} {chosen.label}")
        _record(folder, run, decision)
        return question


def change_frame(folder: RunFolder, **fields: object) -> Question:
    with folder.locked():
        _waiting(folder, "question")
        values = folder.read(layout.QUESTION, Question).model_dump()
        try:
            question = Question.model_validate(values | {"frame": values["frame"] | fields})
        except ValidationError as error:
            dated = error.errors()[0]["loc"][-1] in ("since", "until")
            raise UsageError("Write a date as 2011, 2011-06 or 2011-06-03." if dated else explain(error)) from None
        folder.write(layout.QUESTION, question)
        return question


def settle_question(folder: RunFolder, corpus: Corpus) -> None:
    """Show at once what `approve` will make of an edited frame. Raises BadEdit."""
    with folder.locked():
        _waiting(folder, "question")
        folder.write(layout.QUESTION, edited_question(folder, corpus))


def change_scope(
    folder: RunFolder, corpus: Corpus, *, add: Sequence[int | str] = (), drop: Sequence[int | str] = ()
) -> Scope:
    """An int is the N of [Report N], and a string is a report's id or number as a person types it."""
    with folder.locked():
        _waiting(folder, "scope")
        names = {one: by_number(one) if isinstance(one, int) else one for one in (*add, *drop)}
        found = resolve(corpus, list(names.values()))
        if unknown := [one for one, name in names.items() if name not in found]:
            raise UsageError(f"The corpus has no visible report {unknown[0]}.")
        ids = {one: found[name] for one, name in names.items()}
        kept = [entry.report_id for entry in edited_scope(folder, corpus).included] + [ids[name] for name in add]
        dropped = {ids[name] for name in drop}
        scope = scope_with(folder, corpus, [report_id for report_id in kept if report_id not in dropped])
        folder.write(layout.SCOPE, scope)
        return scope


def follow_ranking(folder: RunFolder, corpus: Corpus) -> Scope:
    """Add and drop the reports that the auditor's changes so far have ranked in and out."""
    add, drop = ([entry.report_id for entry in entries] for entries in scope_suggestions(folder))
    return change_scope(folder, corpus, add=add, drop=drop)


def change_outline(folder: RunFolder, outline: Outline) -> None:
    with folder.locked():
        _waiting(folder, "outline")
        require_plannable(outline)
        folder.write(layout.OUTLINE, outline)


def drop_evidence(folder: RunFolder, ids: Collection[str]) -> None:
    with folder.locked():
        _waiting(folder, "evidence")
        evidence = folder.evidence()
        if unknown := [name for name in ids if name not in evidence]:
            raise UsageError(f"There is no evidence {unknown[0]}.")
        folder.write_lines(layout.EVIDENCE, (piece for piece in evidence.values() if piece.id not in ids))


def restore_evidence(folder: RunFolder) -> None:
    """Undo every strike."""
    with folder.locked():
        _waiting(folder, "evidence")
        folder.write(layout.EVIDENCE, folder.text(layout.proposed(layout.EVIDENCE)))


def approve(folder: RunFolder, corpus: Corpus, decisions: Sequence[Decision] | None = None) -> Run:
    """Accept the checkpoint's file as it now stands. `decisions` stand in for the record when a run is repeated."""
    with folder.locked():
        run = _waiting(folder)
        assert run.waiting_at
        changes = accept_edit(folder, corpus, run.waiting_at)
        made = Decision(
            checkpoint=run.waiting_at, action="changed" if changes else "approved", detail="; ".join(changes)
        )
        cleared = [*run.cleared, run.waiting_at]
        return _record(folder, run, *([made] if decisions is None else decisions), waiting_at=None, cleared=cleared)


def reject(folder: RunFolder, note: str = "") -> Run:
    """The run stays stopped at its checkpoint, where it can still be changed and approved."""
    with folder.locked():
        run = _waiting(folder)
        assert run.waiting_at
        decision = Decision(checkpoint=run.waiting_at, action="rejected", detail=note)
        return _record(folder, run, decision, reason=f"The {run.waiting_at} was rejected.")


def require_ahead(folder: RunFolder, checkpoint: Checkpoint) -> None:
    run = folder.run()
    begun = [kind_of(task).checkpoint for task in folder.tasks() if task.status == "done"]
    if checkpoint in (*begun, *run.cleared, run.waiting_at):
        raise UsageError(f"The run has reached the {checkpoint} already, so it cannot stop there.")


def _waiting(folder: RunFolder, checkpoint: Checkpoint | None = None) -> Run:
    run = folder.run()
    if run.waiting_at is None or checkpoint not in (None, run.waiting_at):
        raise UsageError(f"{folder.name} is not waiting at {f'the {checkpoint}' if checkpoint else 'a'} checkpoint.")
    return run


def _record(folder: RunFolder, run: Run, *decisions: Decision, **changes: object) -> Run:
    for decision in decisions:
        folder.log("decision", f"{decision.action.capitalize()} the {decision.checkpoint}. {decision.detail}".strip())
    return folder.update(decisions=[*run.decisions, *decisions], **changes)
