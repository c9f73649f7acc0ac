"""The auditor's four checkpoints, as forms. A form that is sent back keeps what was typed into it."""

import re
from collections.abc import Callable

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from tieout.contracts import layout
from tieout.contracts.errors import UsageError
from tieout.contracts.evidence import Evidence
from tieout.contracts.outline import Outline
from tieout.contracts.question import Question
from tieout.contracts.scope import Scope
from tieout.corpus.reader import Corpus, open_corpus
from tieout.run import edits, steering
from tieout.run.folder import RunFolder
from tieout.web.outline_form import OutlineForm
from tieout.web.run_page import run_page, to_run
from tieout.web.site import listed, site

checkpoints = Blueprint("checkpoints", __name__)

_ADDRESS = "/runs/<key>/<any(question, scope, outline, evidence):checkpoint>"
_IN_A_FILE = re.compile(r"^\w+\.jsonl?: (?:[\w.\[\]]+: )?")
"""The file and field that a message begins with, which mean nothing to someone at a form."""
_FRAME_LISTS = ("programmes", "states", "auditors", "report_types", "exclusions")
_FRAME_OPTIONAL = ("since", "until", "purpose", "by")


@checkpoints.post(_ADDRESS)
def decide(key: str, checkpoint: str) -> ResponseReturnValue:
    folder, action = site().folder(key), request.form.get("action", "save")
    with site().deciding:
        state, run = site().state(folder)
        # An old tab or a double click must not approve the next checkpoint unseen.
        if state != "waiting" or run.waiting_at != checkpoint:
            raise UsageError(f"The run is no longer waiting at the {checkpoint}. Nothing was changed.")
        if action not in ("save", "approve", "follow", "reject"):
            return checkpoint_page(folder)
        try:
            with open_corpus(site().run_settings(folder)) as corpus:
                if action != "reject" or request.form.keys() - {"action", "note"}:
                    _SAVE[checkpoint](folder, corpus)
                if action == "follow":
                    steering.follow_ranking(folder, corpus)
                if action == "approve":
                    steering.approve(folder, corpus)
        except UsageError as error:
            return checkpoint_page(folder, _IN_A_FILE.sub("", str(error))), 400
        if action == "reject":
            steering.reject(folder, request.form.get("note", "").strip())
        if action == "approve":
            site().carry_on(folder)
            return to_run(folder)
    return redirect(url_for("runs.overview", key=key, saved=1), 303)


@checkpoints.get(_ADDRESS)
def reload(key: str, checkpoint: str) -> ResponseReturnValue:
    """A rejected form is shown at the address that it was posted to. Reloading that address goes to the run."""
    return to_run(site().folder(key))


def checkpoint_page(folder: RunFolder, problem: str | None = None) -> str:
    run = folder.run()
    if run.waiting_at is None:
        raise UsageError("The run has just gone on from its checkpoint.")
    values = _SHOW[run.waiting_at](folder)
    return run_page(f"checkpoint_{run.waiting_at}.html", folder, seen=("waiting", run), problem=problem, **values)


def _show_question(folder: RunFolder) -> dict[str, object]:
    question = folder.read(layout.QUESTION, Question)
    fields = {name: "; ".join(value) if isinstance(value, list) else value or "" for name, value in question.frame}
    return {"question": question, "fields": fields}


def _save_question(folder: RunFolder, corpus: Corpus) -> None:
    """An answer changes the frame too, so only the fields that the auditor edited are laid over it."""
    form = request.form
    for number, ask in enumerate(form.getlist("ask")):
        still_open = [one.ask for one in folder.read(layout.QUESTION, Question).clarifications]
        option = form.get(f"answer-{number}", type=int)
        if option is not None and ask in still_open:
            steering.answer(folder, still_open.index(ask), option)
    edited: dict[str, object] = {}
    for name in ("topic", "shape", *_FRAME_LISTS, *_FRAME_OPTIONAL):
        text = form.get(name, "").strip()
        if name in form and text != form.get(f"was-{name}"):
            edited[name] = listed(text) if name in _FRAME_LISTS else text or (None if name in _FRAME_OPTIONAL else "")
    if edited:
        steering.change_frame(folder, **edited)
    steering.settle_question(folder, corpus)


def _show_scope(folder: RunFolder) -> dict[str, object]:
    scope = folder.read(layout.SCOPE, Scope)
    ticked = request.form.getlist("report", type=int) if request.method == "POST" else scope.report_ids
    doubtful = scope.doubtful
    groups = [doubtful, *([one for one in side if one not in doubtful] for side in (scope.included, scope.near_misses))]
    return {"scope": scope, "ticked": set(ticked), "groups": groups, "suggested": edits.scope_suggestions(folder)}


def _save_scope(folder: RunFolder, corpus: Corpus) -> None:
    included = dict.fromkeys(str(entry.report_id) for entry in folder.read(layout.SCOPE, Scope).included)
    ticked = dict.fromkeys(request.form.getlist("report"))
    add: list[int | str] = [int(name) for name in ticked if name not in included and name.isdecimal()]
    add += listed(request.form.get("add", ""), commas=True)
    drop = [int(name) for name in included if name not in ticked]
    if not ticked and not add:
        raise UsageError("Keep at least one report in scope.")
    steering.change_scope(folder, corpus, add=add, drop=drop)


def _show_outline(folder: RunFolder) -> dict[str, object]:
    saved = folder.read(layout.OUTLINE, Outline)
    draft = OutlineForm.sent(request.form) if request.method == "POST" else OutlineForm.of(saved)
    draft.rearrange(request.form.get("action", ""), request.form.get("new-part", "custom"))
    changes = edits.outline_changes(folder.read(layout.proposed(layout.OUTLINE), Outline), saved)
    return {"draft": draft, "changes": changes, "unsaved": request.method == "POST"}


def _save_outline(folder: RunFolder, _corpus: Corpus) -> None:
    steering.change_outline(folder, OutlineForm.sent(request.form).outline())


def _show_evidence(folder: RunFolder) -> dict[str, object]:
    scope, evidence = folder.read(layout.SCOPE, Scope), _proposed_evidence(folder)
    struck = (
        set(request.form.getlist("strike")) if request.method == "POST" else evidence.keys() - folder.evidence().keys()
    )
    by_report: dict[int, list[Evidence]] = {}
    for piece in evidence.values():
        by_report.setdefault(piece.report_id, []).append(piece)
    reports = [(entry, by_report.get(entry.report_id, [])) for entry in scope.included]
    return {"reports": reports, "total": len(evidence), "struck": struck}


def _save_evidence(folder: RunFolder, _corpus: Corpus) -> None:
    struck, proposed = set(request.form.getlist("strike")), _proposed_evidence(folder)
    if struck and struck >= proposed.keys():
        raise UsageError("Keep at least one quotation.")
    steering.restore_evidence(folder)
    steering.drop_evidence(folder, struck)


def _proposed_evidence(folder: RunFolder) -> dict[str, Evidence]:
    return {piece.id: piece for piece in folder.read_lines(layout.proposed(layout.EVIDENCE), Evidence)}


_SHOW: dict[str, Callable[[RunFolder], dict[str, object]]] = {
    "question": _show_question,
    "scope": _show_scope,
    "outline": _show_outline,
    "evidence": _show_evidence,
}
_SAVE: dict[str, Callable[[RunFolder, Corpus], None]] = {
    "question": _save_question,
    "scope": _save_scope,
    "outline": _save_outline,
    "evidence": _save_evidence,
}
