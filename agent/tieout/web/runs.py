"""Asking, and a run's pages: progress, tasks and events, verification and downloads."""

import io
from contextlib import suppress
from typing import NamedTuple, get_args

from flask import Blueprint, abort, render_template, request, send_file
from flask.typing import ResponseReturnValue

from tieout.contracts import layout
from tieout.contracts.errors import QueryRefused, TieoutError, UsageError
from tieout.contracts.question import Filters, make_filters
from tieout.contracts.run import CHECKPOINTS, Run
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Style
from tieout.ingest import manage
from tieout.ingest.originals import Originals
from tieout.render.formats import FORMATS
from tieout.run.bundle import export
from tieout.run.driver import start
from tieout.run.folder import RunFolder
from tieout.run.verify import verify
from tieout.web.checkpoints import checkpoint_page
from tieout.web.conversation import earlier_turns, next_steps, turn_of
from tieout.web.run_page import run_page, to_answer, to_run
from tieout.web.site import PAGE, listed, page_number, site
from tieout.web.suggestions import first_questions

runs = Blueprint("runs", __name__)

_RECENT = 5


class Entry(NamedTuple):
    key: str
    state: str
    run: Run | None
    problem: str | None = None


@runs.get("/")
def home(problem: str | None = None) -> ResponseReturnValue:
    try:
        summary, no_corpus = manage.summary(site().corpus_settings()), None
    except TieoutError as error:
        summary, no_corpus = None, str(error)
    page = render_template(
        "ask.html",
        summary=summary,
        no_corpus=no_corpus,
        offered=_offered() if summary else [],
        settings=site().settings,
        problem=problem,
        recent=[_entry(key, folder) for key, folder in list(site().folders().items())[:_RECENT]],
    )
    return page, 400 if problem else 200


@runs.post("/")
def ask() -> ResponseReturnValue:
    form = request.form
    style = form.get("style", site().settings.style)
    try:
        if style not in get_args(Style):
            raise UsageError(f"The style is one of: {', '.join(get_args(Style))}.")
        settings = site().corpus_settings().model_copy(update={"style": style})
        pause_at = [checkpoint for checkpoint in CHECKPOINTS if checkpoint in form.getlist("pause")]
        narrow = [] if "at_once" in form else pause_at
        folder = start(form.get("question", ""), settings, _filters(), pause_at=pause_at, pause_narrow_at=narrow)
    except TieoutError as error:
        return home(str(error))
    return to_answer(folder)


@runs.get("/runs")
def listing() -> ResponseReturnValue:
    folders, page = list(site().folders().items()), page_number()
    entries = [_entry(key, folder) for key, folder in folders[(page - 1) * PAGE : page * PAGE]]
    return render_template("runs.html", entries=entries, total=len(folders), page=page, more=page * PAGE < len(folders))


@runs.get("/runs/<key>")
def overview(key: str) -> ResponseReturnValue:
    folder = site().folder(key)
    state, run = site().state(folder)
    if state == "waiting":
        return checkpoint_page(folder)
    if state == "running" or not run.finished:
        job = site().running.get(key)
        return run_page(
            "progress.html",
            folder,
            seen=(state, run),
            earlier=earlier_turns(run),
            tasks=folder.tasks(),
            events=folder.events()[-1:],
            ours=site().running.working(key),
            cancelling=bool(job and job.cancel.is_set()),
            error=job.error if job else None,
        )
    parents = (name for name, other in site().folders().items() if other.name == run.parent)
    turn = turn_of(folder)
    return run_page(
        "finished.html",
        folder,
        turn=turn,
        earlier=earlier_turns(run),
        ways=next_steps(folder, run) if run.answered == "no" or not turn.report else None,
        report=turn.report,
        has_originals=Originals(site().corpus_settings()).folder.is_dir(),
        scope=folder.read(layout.SCOPE, Scope) if folder.has(layout.SCOPE) else None,
        parent=next(parents, None),
        children=_children(folder),
        formats=FORMATS,
    )


@runs.get("/runs/<key>/tasks")
def tasks(key: str) -> ResponseReturnValue:
    folder = site().folder(key)
    return run_page("tasks.html", folder, tasks=folder.tasks(), events=folder.events())


@runs.post("/runs/<key>/cancel")
def cancel(key: str) -> ResponseReturnValue:
    folder = site().folder(key)
    if job := site().running.get(key):
        job.cancel.set()
    return to_run(folder)


@runs.post("/runs/<key>/resume")
def resume(key: str) -> ResponseReturnValue:
    folder = site().folder(key)
    if site().state(folder)[0] in ("stopped", "interrupted"):
        site().carry_on(folder)
    return to_run(folder)


@runs.route("/runs/<key>/verify", methods=["GET", "POST"])
def verification(key: str) -> ResponseReturnValue:
    folder = site().folder(key)
    found = verify(folder, site().settings) if request.method == "POST" else None
    return run_page("verify.html", folder, found=found)


@runs.get("/runs/<key>/download/<to>")
def download(key: str, to: str) -> ResponseReturnValue:
    folder = site().folder(key)
    if to not in FORMATS:
        abort(404, "There is no such format.")
    content = io.BytesIO(export(folder, to, site().corpus_settings() if "pages" in request.args else None))
    return send_file(content, FORMATS[to].media_type, as_attachment=True, download_name=f"{folder.name}.{to}")


def _offered() -> list[str]:
    """A database too slow to suggest questions can still be asked."""
    with suppress(QueryRefused), site().corpus() as corpus:
        return first_questions(corpus)
    return []


def _filters() -> Filters:
    form = request.form
    names = {name: listed(form.get(name, "")) for name in ("auditors", "report_types")}
    names |= {name: listed(form.get(name, ""), commas=name != "states") for name in ("include", "exclude", "states")}
    return make_filters(**names, **{name: form.get(name, "").strip() or None for name in ("since", "until")})


def _children(folder: RunFolder) -> list[Entry]:
    """The revisions and refreshes of a run, which is itself never changed to name them."""
    entries = (_entry(key, other) for key, other in site().folders().items())
    return [entry for entry in entries if entry.run and entry.run.parent == folder.name]


def _entry(key: str, folder: RunFolder) -> Entry:
    """One damaged run must not take the list of runs with it."""
    try:
        return Entry(key, *site().state(folder))
    except (TieoutError, OSError) as error:
        return Entry(key, "unreadable", None, str(error))
