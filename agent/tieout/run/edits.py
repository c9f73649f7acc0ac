"""What an auditor's edit of a checkpoint's file comes to. A bad one raises BadFile, naming the field."""

import json
from datetime import date

from tieout.contracts import layout
from tieout.contracts.errors import BadEdit
from tieout.contracts.evidence import Evidence
from tieout.contracts.outline import Chapter, Outline
from tieout.contracts.question import Question
from tieout.contracts.run import Checkpoint
from tieout.contracts.scope import Scope, ScopeEntry
from tieout.corpus.lookups import resolve
from tieout.corpus.reader import Corpus
from tieout.domain.answers import answer_kinds
from tieout.roles.desk import Desk
from tieout.roles.planner.clarify import BY_PUBLICATION
from tieout.roles.planner.edited import settled
from tieout.roles.planner.frame_labels import Labels
from tieout.roles.planner.plan import check_outline
from tieout.roles.sql_agent.scope import reranked
from tieout.run.folder import BadFile, RunFolder

CHECKPOINT_FILES: dict[Checkpoint, str] = {
    "question": layout.QUESTION,
    "scope": layout.SCOPE,
    "outline": layout.OUTLINE,
    "evidence": layout.EVIDENCE,
}

ADDED = "Added by hand."
DROPPED = "Dropped by hand."
_NOUNS = {"programmes": "programs", "report_types": "types of report"}
_EVEN = 0.5


def by_number(report_id: object) -> str:
    """A name that can only mean the N of [Report N], even in a corpus whose own ids are plain numbers."""
    return f"Report {report_id}"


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


def accept_edit(folder: RunFolder, corpus: Corpus, checkpoint: Checkpoint) -> list[str]:
    proposed = layout.proposed(CHECKPOINT_FILES[checkpoint])
    if checkpoint == "question":
        before = folder.read(proposed, Question)
        try:
            after = edited_question(folder, corpus)
        except BadEdit as error:
            raise BadFile(f"{layout.QUESTION}: {error.field}: {error}") from None
        _require_known_parts(after, corpus)
        changes = _question_changes(before, after)
        folder.write(layout.QUESTION, after)
        return changes
    if checkpoint == "outline":
        outline = folder.read(layout.OUTLINE, Outline)
        require_plannable(outline)
        return outline_changes(folder.read(proposed, Outline), outline)
    if checkpoint == "evidence":
        return _evidence_changes(folder)
    scope = edited_scope(folder, corpus)
    folder.write(layout.SCOPE, scope)
    added = [entry.external_id for entry in scope.included if entry.reason == ADDED]
    dropped = [entry.external_id for entry in scope.near_misses if entry.reason == DROPPED]
    return [f"{verb} {', '.join(names)}" for verb, names in (("added", added), ("dropped", dropped)) if names]


def edited_question(folder: RunFolder, corpus: Corpus) -> Question:
    before, after = (folder.read(name, Question) for name in (layout.proposed(layout.QUESTION), layout.QUESTION))
    return settled(before, after, Labels(Desk(corpus, corpus.domain, date.today())))


def _require_known_parts(question: Question, corpus: Corpus) -> None:
    declared = answer_kinds(corpus.domain)
    for number, part in enumerate(question.parts):
        for field, names, known in (
            ("kind", [part.kind], declared.kinds),
            ("qualifiers", part.qualifiers, declared.qualifiers),
        ):
            if unknown := [name for name in names if name not in known]:
                raise BadFile(
                    f"{layout.QUESTION}: parts[{number}].{field}: {unknown[0]} is none of {', '.join(known)}."
                )


def _question_changes(before: Question, after: Question) -> list[str]:
    if before.text != after.text:
        raise BadFile(f"{layout.QUESTION}: text: the question itself cannot be changed. Change its frame, or ask anew.")
    if before.filters != after.filters:
        raise BadFile(f"{layout.QUESTION}: filters: these record the options. Change the frame, or later the scope.")
    old, new = (question.frame.model_dump() for question in (before, after))
    changes = [
        f"set {_NOUNS.get(name, name)} to {(', '.join(value) if isinstance(value, list) else value) or 'none'}"
        for name, value in new.items()
        if value != old[name]
    ]
    # An assumption that an edit of the frame has made stale goes by itself.
    added, dropped = (
        set(after.assumptions) - {BY_PUBLICATION, *before.assumptions},
        before.assumptions != after.assumptions,
    )
    changes += ["changed how its parts are read"] if before.parts != after.parts else []
    return changes + (["reworded the assumptions"] if added or (dropped and not changes) else [])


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


def edited_scope(folder: RunFolder, corpus: Corpus) -> Scope:
    """Only `included` is read, and an entry needs no more than its report_id or its external_id."""
    listed, gone = _included(folder), _hidden_since(folder, corpus)
    entries = [one for one in listed if not _ids_in([one]) & gone]
    named = [_names_in(entry, number) for number, entry in enumerate(entries)]
    # An entry that has both may have a number that two reports share, which its report_id settles.
    stored = corpus.query("SELECT id, external_id FROM reports", scope=_ids_in(entries), whole=True).rows
    settled = {(by_number(int(str(row[0]))), str(row[1])) for row in stored}
    named = [fields[:1] if tuple(value for _, value in fields) in settled else fields for fields in named]
    ids = resolve(corpus, [value for fields in named for _, value in fields])
    for number, fields in enumerate(named):
        for name, value in fields:
            if value not in ids:
                raise BadFile(f"{layout.SCOPE}: included[{number}].{name}: the corpus has no visible report {value!r}.")
        if len({ids[value] for _, value in fields}) > 1:
            raise BadFile(f"{layout.SCOPE}: included[{number}]: report_id and external_id name different reports.")
    return scope_with(folder, corpus, [ids[fields[0][1]] for fields in named])


def _included(folder: RunFolder) -> list[object]:
    try:
        document = json.loads(folder.text(layout.SCOPE))
    except ValueError as error:
        raise BadFile(f"{layout.SCOPE} is not valid JSON: {error}") from None
    entries = document.get("included") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        raise BadFile(f"{layout.SCOPE}: included: must be a list of reports.")
    if unknown := sorted(set(document) - set(Scope.model_fields)):
        raise BadFile(f"{layout.SCOPE}: {unknown[0]}: there is no such field.")
    return entries


def _names_in(entry: object, number: int) -> list[tuple[str, str]]:
    """Each field by which an entry names its report, with the name as `resolve` takes it."""
    given = entry if isinstance(entry, dict) else {}
    fields = [
        (name, by_number(given[name]) if name == "report_id" else str(given[name]))
        for name in ("report_id", "external_id")
        if name in given
    ]
    if not fields:
        raise BadFile(f"{layout.SCOPE}: included[{number}]: needs a report_id or an external_id.")
    return fields


def _hidden_since(folder: RunFolder, corpus: Corpus) -> set[int]:
    """The proposed reports that the corpus no longer shows."""
    proposed = folder.read(layout.proposed(layout.SCOPE), Scope)
    ids = {entry.report_id for entry in (*proposed.included, *proposed.near_misses)}
    return ids - {row["id"] for row in corpus.records("SELECT id FROM reports", ids)}


def _ids_in(entries: list[object]) -> set[int]:
    given = (entry.get("report_id") for entry in entries if isinstance(entry, dict))
    return {number for number in given if type(number) is int and 0 <= number < 10**18}


def scope_with(folder: RunFolder, corpus: Corpus, report_ids: list[int]) -> Scope:
    """The proposed scope with these reports in it, and the auditor named as the reason for each difference.

    The other reports are ranked again by their likeness to those, but none moves in or out.
    """
    if not report_ids:
        raise BadFile(f"{layout.SCOPE}: included: no report is left.")
    proposed = folder.read(layout.proposed(layout.SCOPE), Scope)
    gone = _hidden_since(folder, corpus)
    if hidden := len(gone & proposed.report_ids):
        proposed = proposed.model_copy(
            update={
                "limits": [
                    *proposed.limits,
                    f"Reports left out because they were hidden after the scope was proposed: {hidden}.",
                ]
            }
        )
    shown = {
        side: [one for one in getattr(proposed, side) if one.report_id not in gone]
        for side in ("included", "near_misses")
    }
    proposed = proposed.model_copy(update=shown)
    entries = {entry.report_id: entry for entry in proposed.included}
    wanted = dict.fromkeys(report_ids)
    if new := set(wanted) - set(entries):
        for row in corpus.query("SELECT id AS report_id, external_id, title FROM reports", scope=new).records():
            entry = ScopeEntry.model_validate(row | {"reason": ADDED})
            entries[entry.report_id] = entry
    dropped = [
        entry.model_copy(update={"reason": DROPPED, "probability": None})
        for entry in proposed.included
        if entry.report_id not in wanted
    ]
    near_misses = dropped + [entry for entry in proposed.near_misses if entry.report_id not in wanted]
    scope = proposed.model_copy(update={"included": [entries[key] for key in wanted], "near_misses": near_misses})
    ticks = {key: key in wanted for key in sorted(proposed.report_ids ^ set(wanted))}
    return reranked(folder.read(layout.QUESTION, Question), scope, ticks, Desk(corpus, corpus.domain, date.today()))


def scope_suggestions(folder: RunFolder) -> tuple[list[ScopeEntry], list[ScopeEntry]]:
    """The reports that the auditor's changes have ranked in, and those that they have ranked out."""
    proposed, scope = (folder.read(name, Scope) for name in (layout.proposed(layout.SCOPE), layout.SCOPE))
    if scope.report_ids == proposed.report_ids:
        return [], []
    least = min([_EVEN, *(entry.probability for entry in proposed.included if entry.probability)])
    add = [one for one in scope.near_misses if one.is_open and (one.probability or 0) >= _EVEN]
    return add, [one for one in scope.included if one.is_open and (one.probability or 0) < least]


def require_plannable(outline: Outline) -> None:
    try:
        check_outline(outline)
    except ValueError as error:
        raise BadFile(f"{layout.OUTLINE}: {error}.") from None
