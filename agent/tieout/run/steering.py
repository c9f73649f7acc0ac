"""The auditor's decisions at checkpoints.

The terminal, the web app and an editor all steer alike: they change the checkpoint's file, and `approve` checks it,
compares it with what was proposed and records the difference.
"""

import json
from collections.abc import Collection, Sequence

from pydantic import ValidationError

from tieout.contracts import layout
from tieout.contracts.base import explain
from tieout.contracts.errors import UsageError
from tieout.contracts.evidence import Evidence
from tieout.contracts.outline import Chapter, Outline
from tieout.contracts.question import Question
from tieout.contracts.run import Checkpoint, Decision, Run
from tieout.contracts.scope import Scope, ScopeEntry
from tieout.corpus.lookups import resolve
from tieout.corpus.reader import Corpus
from tieout.roles.planner import clarify
from tieout.roles.planner.plan import check_outline
from tieout.run.folder import BadFile, RunFolder

CHECKPOINT_FILES: dict[Checkpoint, str] = {
    "question": layout.QUESTION,
    "scope": layout.SCOPE,
    "outline": layout.OUTLINE,
    "evidence": layout.EVIDENCE,
}

ADDED = "Added by the auditor."
DROPPED = "Dropped by the auditor."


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
            raise UsageError(explain(error)) from None
        folder.write(layout.QUESTION, question)
        return question


def change_scope(folder: RunFolder, corpus: Corpus, *, add: Sequence[str] = (), drop: Sequence[str] = ()) -> Scope:
    """Reports are named by number or external id."""
    with folder.locked():
        _waiting(folder, "scope")
        ids = resolve(corpus, [*add, *drop])
        if unknown := [name for name in (*add, *drop) if name not in ids]:
            raise UsageError(f"The corpus has no visible report {unknown[0]}.")
        kept = [entry.report_id for entry in _edited_scope(folder, corpus).included] + [ids[name] for name in add]
        dropped = {ids[name] for name in drop}
        scope = _scope_of(folder, corpus, [report_id for report_id in kept if report_id not in dropped])
        folder.write(layout.SCOPE, scope)
        return scope


def change_outline(folder: RunFolder, outline: Outline) -> None:
    with folder.locked():
        _waiting(folder, "outline")
        _check_outline(outline)
        folder.write(layout.OUTLINE, outline)


def drop_evidence(folder: RunFolder, ids: Collection[str]) -> None:
    with folder.locked():
        _waiting(folder, "evidence")
        evidence = folder.evidence()
        if unknown := [name for name in ids if name not in evidence]:
            raise UsageError(f"There is no evidence {unknown[0]}.")
        folder.write_lines(layout.EVIDENCE, (piece for piece in evidence.values() if piece.id not in ids))


def approve(folder: RunFolder, corpus: Corpus, decisions: Sequence[Decision] | None = None) -> Run:
    """Accept the checkpoint's file as it now stands. `decisions` stand in for the record when a run is repeated."""
    with folder.locked():
        run = _waiting(folder)
        assert run.waiting_at
        changes = _changes(folder, corpus, run.waiting_at)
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
        return _record(folder, run, decision, reason=f"The auditor rejected the {run.waiting_at}.")


def outline_changes(before: Outline, after: Outline) -> list[str]:
    old, new = ({chapter.id: chapter for chapter in outline.chapters} for outline in (before, after))
    changes = [f"retitled the report '{after.title}'"] if before.title != after.title else []
    changes += [f"dropped the chapter '{chapter.title}'" for key, chapter in old.items() if key not in new]
    for key, chapter in new.items():
        changes += _chapter_changes(old[key], chapter) if key in old else [f"added the chapter '{chapter.title}'"]
    if [key for key in old if key in new] != [key for key in new if key in old]:
        changes.append("reordered the chapters")
    return changes


def _chapter_changes(old: Chapter, new: Chapter) -> list[str]:
    changes = [f"renamed '{old.title}' to '{new.title}'"] if old.title != new.title else []
    if old.part != new.part:
        changes.append(f"made '{new.title}' a chapter of part {new.part}")
    if old.covers != new.covers:
        changes.append(f"set '{new.title}' to cover: {new.covers}")
    if old.look_for != new.look_for:
        changes.append(f"set '{new.title}' to look for: {', '.join(new.look_for) or 'nothing in particular'}")
    before, after = ({part.title: part for part in chapter.subsections} for chapter in (old, new))
    changes += [f"dropped the subsection '{title}'" for title in before if title not in after]
    changes += [
        f"{'changed' if title in before else 'added'} the subsection '{title}'"
        for title, part in after.items()
        if before.get(title) != part
    ]
    return changes


def _changes(folder: RunFolder, corpus: Corpus, checkpoint: Checkpoint) -> list[str]:
    proposed = layout.proposed(CHECKPOINT_FILES[checkpoint])
    if checkpoint == "question":
        return _question_changes(folder.read(proposed, Question), folder.read(layout.QUESTION, Question))
    if checkpoint == "outline":
        outline = folder.read(layout.OUTLINE, Outline)
        _check_outline(outline)
        return outline_changes(folder.read(proposed, Outline), outline)
    if checkpoint == "evidence":
        return _evidence_changes(folder)
    scope = _edited_scope(folder, corpus)
    folder.write(layout.SCOPE, scope)
    added = [entry.external_id for entry in scope.included if entry.reason == ADDED]
    dropped = [entry.external_id for entry in scope.near_misses if entry.reason == DROPPED]
    return [f"{verb} {', '.join(names)}" for verb, names in (("added", added), ("dropped", dropped)) if names]


def _question_changes(before: Question, after: Question) -> list[str]:
    if before.text != after.text:
        raise BadFile(f"{layout.QUESTION}: text: the question itself cannot be changed. Change its frame, or ask anew.")
    if after.frame.since and after.frame.until and after.frame.since > after.frame.until + "~":
        raise BadFile(f"{layout.QUESTION}: frame.since: {after.frame.since} is after frame.until.")
    old, new = (question.frame.model_dump() for question in (before, after))
    old |= {f"filters.{name}": value for name, value in before.filters}
    new |= {f"filters.{name}": value for name, value in after.filters}
    changes = [
        f"set {name} to {(', '.join(value) if isinstance(value, list) else value) or 'none'}"
        for name, value in new.items()
        if value != old[name]
    ]
    return changes + (["reworded the assumptions"] if before.assumptions != after.assumptions else [])


def _evidence_changes(folder: RunFolder) -> list[str]:
    proposed = {piece.id: piece for piece in folder.read_lines(layout.proposed(layout.EVIDENCE), Evidence)}
    kept = folder.evidence()
    for piece in kept.values():
        original = proposed.get(piece.id)
        field = (
            "id" if original is None else next((name for name, value in piece if getattr(original, name) != value), "")
        )
        if field:
            raise BadFile(f"{layout.EVIDENCE}, {piece.id}: {field}: evidence can be deleted, but not changed or added.")
    if proposed and not kept:
        raise BadFile(f"{layout.EVIDENCE}: no evidence is left.")
    dropped = [name for name in proposed if name not in kept]
    return [f"struck out {len(dropped)} of the {len(proposed)} quotations"] if dropped else []


def _edited_scope(folder: RunFolder, corpus: Corpus) -> Scope:
    """Only `included` is read, and an entry needs no more than its report_id or its external_id."""
    try:
        document = json.loads(folder.text(layout.SCOPE))
    except ValueError as error:
        raise BadFile(f"{layout.SCOPE} is not valid JSON: {error}") from None
    entries = document.get("included") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        raise BadFile(f"{layout.SCOPE}: included: must be a list of reports.")
    if unknown := sorted(set(document) - set(Scope.model_fields)):
        raise BadFile(f"{layout.SCOPE}: {unknown[0]}: there is no such field.")
    named = []
    for number, entry in enumerate(entries):
        given = entry if isinstance(entry, dict) else {}
        fields = [(name, str(given[name])) for name in ("report_id", "external_id") if name in given]
        if not fields:
            raise BadFile(f"{layout.SCOPE}: included[{number}]: needs a report_id or an external_id.")
        named.append(fields)
    ids = resolve(corpus, [value for fields in named for _, value in fields])
    for number, fields in enumerate(named):
        for name, value in fields:
            if value not in ids:
                raise BadFile(f"{layout.SCOPE}: included[{number}].{name}: the corpus has no visible report {value}.")
        if len({ids[value] for _, value in fields}) > 1 and not fields[1][1].isdigit():
            raise BadFile(f"{layout.SCOPE}: included[{number}]: report_id and external_id name different reports.")
    return _scope_of(folder, corpus, [ids[fields[0][1]] for fields in named])


def _scope_of(folder: RunFolder, corpus: Corpus, report_ids: list[int]) -> Scope:
    """The proposed scope with these reports in it, and the auditor named as the reason for each difference."""
    if not report_ids:
        raise BadFile(f"{layout.SCOPE}: included: no report is left.")
    proposed = folder.read(layout.proposed(layout.SCOPE), Scope)
    entries = {entry.report_id: entry for entry in proposed.included}
    wanted = dict.fromkeys(report_ids)
    if new := set(wanted) - set(entries):
        for row in corpus.query("SELECT id AS report_id, external_id, title FROM reports", scope=new).records():
            entry = ScopeEntry.model_validate(row | {"reason": ADDED})
            entries[entry.report_id] = entry
    dropped = [
        entry.model_copy(update={"reason": DROPPED}) for entry in proposed.included if entry.report_id not in wanted
    ]
    near_misses = dropped + [entry for entry in proposed.near_misses if entry.report_id not in wanted]
    return proposed.model_copy(update={"included": [entries[key] for key in wanted], "near_misses": near_misses})


def _check_outline(outline: Outline) -> None:
    try:
        check_outline(outline)
    except ValueError as error:
        raise BadFile(f"{layout.OUTLINE}: {error}.") from None


def _waiting(folder: RunFolder, checkpoint: Checkpoint | None = None) -> Run:
    run = folder.run()
    if run.waiting_at is None or checkpoint not in (None, run.waiting_at):
        raise UsageError(f"{folder.name} is not waiting at {f'the {checkpoint}' if checkpoint else 'a'} checkpoint.")
    return run


def _record(folder: RunFolder, run: Run, *decisions: Decision, **changes: object) -> Run:
    for decision in decisions:
        folder.log("decision", f"The auditor {decision.action} the {decision.checkpoint}. {decision.detail}".strip())
    return folder.update(decisions=[*run.decisions, *decisions], **changes)
