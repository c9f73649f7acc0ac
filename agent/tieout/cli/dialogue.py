"""The checkpoints at a terminal. All of it goes to standard error, which leaves standard output to the result."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable

import click

from tieout.cli.shell import plain, tell
from tieout.contracts import layout
from tieout.contracts.errors import UsageError
from tieout.contracts.outline import Chapter, Outline, Subsection
from tieout.contracts.question import Frame, Question
from tieout.contracts.run import Checkpoint
from tieout.contracts.scope import Scope, ScopeEntry
from tieout.corpus.reader import Corpus
from tieout.run import edits, steering
from tieout.run.folder import RunFolder

_SHOWN = 40
_NEAR_MISSES_SHOWN = 10

Change = Callable[[RunFolder, Corpus], None]


def decide(folder: RunFolder, corpus: Corpus, checkpoint: Checkpoint) -> bool:
    """Whether the run goes on."""
    present, change = _CHECKPOINTS[checkpoint]
    is_changed = False
    try:
        present(folder)
        while True:
            prompt, choices = f"Approve the {checkpoint}? [a]pprove, [c]hange, [r]eject", "acr"
            if is_changed and checkpoint == "scope" and any(edits.scope_suggestions(folder)):
                prompt, choices = f"{prompt}, [f]ollow the new ranking", "acrf"
            choice = _choose(prompt, *choices)
            if choice == "r":
                steering.reject(folder, _ask("Why? (optional)"))
                return False
            try:
                if choice == "a":
                    steering.approve(folder, corpus)
                    return True
                (_follow_ranking if choice == "f" else change)(folder, corpus)
                is_changed = True
            except UsageError as error:
                tell(str(error))
    except click.Abort:
        tell("")
        return False


def _ask(prompt: str, default: str = "") -> str:
    return str(click.prompt(plain(prompt), default=plain(default), show_default=bool(default), err=True)).strip()


def _choose(prompt: str, *choices: str) -> str:
    """The first choice is the default. A word counts as its first letter, and yes as approval."""
    while True:
        answer = _ask(prompt, choices[0]).lower()
        answer = answer if answer.isdigit() else {"y": "a", "n": "r"}.get(answer[:1], answer[:1])
        if answer in choices:
            return answer
        tell(f"Answer {', '.join(choices[:-1])} or {choices[-1]}.")


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _reports(prompt: str) -> list[int | str]:
    """A plain number is the one that the list shows."""
    return [int(name) if name.isdecimal() else name for name in _items(_ask(prompt))]


def _show_question(folder: RunFolder) -> None:
    question = folder.read(layout.QUESTION, Question)
    for _ in range(len(question.clarifications)):
        if not question.clarifications:
            break
        asked = question.clarifications[0]
        tell(f"\n{asked.ask}")
        for number, option in enumerate(asked.options, 1):
            tell(f"  {number}. {option.label}")
        chosen = _choose("Choose", *(str(number) for number in range(1, len(asked.options) + 1)))
        question = steering.answer(folder, 0, int(chosen) - 1)
    tell("\nThe question, as understood:")
    _show_frame(question.frame, (name for name, value in question.frame if value))
    for assumption in question.assumptions:
        tell(f"  {assumption}")


def _show_frame(frame: Frame, names: Iterable[str]) -> None:
    for name in names:
        value = getattr(frame, name)
        tell(f"  {name:13}{(', '.join(value) if isinstance(value, list) else value) or '(none)'}")


def _change_question(folder: RunFolder, corpus: Corpus) -> None:
    name = _ask(f"Which field? ({', '.join(Frame.model_fields)})").lower()
    if name not in Frame.model_fields:
        raise UsageError(f"There is no field {name!r}.")
    many = isinstance(Frame.model_fields[name].default, list)
    text = _ask(f"New {name}" + (", with commas between" if many else "") + " (empty for none)")
    value = _items(text) if many else text or Frame.model_fields[name].default
    _show_frame(steering.change_frame(folder, **{name: value}).frame, [name])


def scope_lines(scope: Scope, most: int | None = None) -> list[str]:
    lines = [scope.rule, *scope.limits, *_left_out(scope)]
    lines += [f"In scope ({len(scope.included):,}):", *_entry_lines(scope.included, most)]
    if scope.near_misses:
        shown = most and _NEAR_MISSES_SHOWN
        lines += [f"Near misses ({len(scope.near_misses):,}):", *_entry_lines(scope.near_misses, shown)]
    return lines


def _left_out(scope: Scope) -> list[str]:
    missed = round(scope.probably_missed or 0) if scope.included else 0
    said = scope.caution or (missed and f"Relevant reports probably left out: about {missed:,}.")
    return [said] if said else []


def _entry_lines(entries: list[ScopeEntry], most: int | None, included: Collection[int] | None = None) -> list[str]:
    """With `included`, each says whether it is in or out."""
    lines = []
    for one in entries[:most]:
        side = "" if included is None else "In. " if one.report_id in included else "Out. "
        chance = "" if one.probability is None else f"{min(one.probability, 0.99):.0%}"
        lines.append(f"{one.report_id:>7}  {one.external_id}  {one.title}\n{chance:>7}  {side}{one.reason}")
    return lines + [f"{'':9}and {len(entries) - len(lines):,} more, in scope.json"] * (len(lines) < len(entries))


def _doubtful_lines(scope: Scope) -> list[str]:
    lines = _entry_lines(scope.doubtful, _NEAR_MISSES_SHOWN, scope.report_ids)
    return (
        [f"Doubtful ({len(scope.doubtful):,}). Adding or dropping a few ranks the rest again:", *lines] if lines else []
    )


def _show_scope(folder: RunFolder) -> None:
    scope = folder.read(layout.SCOPE, Scope)
    rule, *rest = scope_lines(scope, _SHOWN)
    tell("\n" + "\n".join([rule, *_doubtful_lines(scope), *rest]))


def _change_scope(folder: RunFolder, corpus: Corpus) -> None:
    before = folder.read(layout.SCOPE, Scope)
    add, drop = (_reports(f"{verb} which reports? (numbers or ids, with commas between)") for verb in ("Add", "Drop"))
    _show_scope_change(folder, before, steering.change_scope(folder, corpus, add=add, drop=drop))


def _follow_ranking(folder: RunFolder, corpus: Corpus) -> None:
    _show_scope_change(folder, folder.read(layout.SCOPE, Scope), steering.follow_ranking(folder, corpus))


def _show_scope_change(folder: RunFolder, before: Scope, after: Scope) -> None:
    for sign, scope, other in (("+", after, before.report_ids), ("-", before, after.report_ids)):
        for entry in scope.included:
            if entry.report_id not in other:
                tell(f"  {sign} {entry.report_id}  {entry.title}")
    tell("\n".join([f"In scope: {len(after.included):,}.", *_doubtful_lines(after)]))
    for side, entries in zip(("in", "out"), edits.scope_suggestions(folder), strict=True):
        if entries:
            tell("\n".join([f"Now ranked {side} ({len(entries):,}):", *_entry_lines(entries, _NEAR_MISSES_SHOWN)]))


def _show_outline(folder: RunFolder) -> None:
    def describe(part: Chapter | Subsection) -> str:
        looks = f" Looks for: {', '.join(part.look_for)}." if part.look_for else ""
        return f"{part.title}. {part.covers}{'.' if part.covers else ''}{looks}"

    outline = folder.read(layout.OUTLINE, Outline)
    tell(f"\n{outline.title}")
    for number, chapter in enumerate(outline.chapters, 1):
        tell(f"{number:>4}. {describe(chapter)}")
        for subsection in chapter.subsections:
            tell(f"        - {describe(subsection)}")


def _change_outline(folder: RunFolder, corpus: Corpus) -> None:
    before = folder.read(layout.OUTLINE, Outline)
    chapters, title = list(before.chapters), before.title
    action = _choose("[a]dd a chapter, add a [s]ubsection, [e]dit a chapter, [d]rop one, or set the [t]itle", *"asedt")
    if action == "t":
        title = _ask("Title", title)
    elif action == "a":
        taken = {chapter.id for chapter in chapters}
        free = next(name for n in range(1, len(taken) + 2) if (name := f"added-{n}") not in taken)
        at = len(chapters) - (chapters[-1].part == "reading")
        chapters.insert(at, Chapter(id=free, **_described().model_dump()))
    else:
        at = int(_choose("Which chapter?", *(str(number) for number in range(1, len(chapters) + 1)))) - 1
        if action == "d":
            del chapters[at]
        elif action == "e":
            chapters[at] = chapters[at].model_copy(update=_described(chapters[at]).model_dump())
        else:
            chapters[at] = chapters[at].model_copy(update={"subsections": [*chapters[at].subsections, _described()]})
    after = before.model_copy(update={"title": title, "chapters": chapters})
    steering.change_outline(folder, after)
    for change in edits.outline_changes(before, after) or ["nothing changed"]:
        tell(f"  {change}")


def _described(old: Chapter | None = None) -> Subsection:
    title = _ask("Title", old.title if old else "")
    if not title:
        raise UsageError("A title is needed.")
    covers = _ask("What does it cover?", old.covers if old else "")
    look_for = _ask("Words to look for, with commas between", ", ".join(old.look_for) if old else "")
    return Subsection(title=title, covers=covers, look_for=_items(look_for))


def _show_evidence(folder: RunFolder) -> None:
    evidence = folder.evidence().values()
    counts, entries = Counter(piece.report_id for piece in evidence), folder.read(layout.SCOPE, Scope).included
    tell(f"\nEvidence: {len(evidence):,} quotations from {len(counts):,} of the {len(entries):,} reports in scope.")
    for entry in entries[:_SHOWN] if evidence else []:
        tell(f"{entry.report_id:>7}  {counts[entry.report_id]:>3} quotations  {entry.title[:90]}")
    tell(f"All of it is in {folder.path / layout.EVIDENCE}.")


def _change_evidence(folder: RunFolder, corpus: Corpus) -> None:
    wanted = _ask("Read the quotations of which report? (its number; empty to skip)")
    for piece in folder.evidence().values():
        if str(piece.report_id) == wanted:
            tell(f"{piece.id:>7}  {' '.join(piece.quote.split())}")
    struck = _items(_ask("Strike out which? (such as e12, with commas between)"))
    steering.drop_evidence(folder, struck)
    tell(f"  struck out: {', '.join(struck) or 'none'}")


_CHECKPOINTS: dict[Checkpoint, tuple[Callable[[RunFolder], None], Change]] = {
    "question": (_show_question, _change_question),
    "scope": (_show_scope, _change_scope),
    "outline": (_show_outline, _change_outline),
    "evidence": (_show_evidence, _change_evidence),
}
