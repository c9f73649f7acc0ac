"""A run as a turn in a conversation: its answer, the turns before it, and the ways on from it."""

import re
from typing import NamedTuple

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from tieout.contracts import layout
from tieout.contracts.errors import TieoutError, UsageError
from tieout.contracts.question import Earlier, Filters, Frame, Question
from tieout.contracts.report import Report
from tieout.contracts.run import Run
from tieout.contracts.scope import Scope, ScopeEntry
from tieout.contracts.settings import Settings
from tieout.render.layout import Division, arrange
from tieout.run.cited_pages import still_in
from tieout.run.driver import start
from tieout.run.edits import by_number
from tieout.run.folder import RunFolder
from tieout.web.run_page import to_answer
from tieout.web.site import site
from tieout.web.suggestions import survey_of, wider_questions

conversation = Blueprint("conversation", __name__)

_MOST_TURNS = 20


class Turn(NamedTuple):
    key: str
    run: Run
    report: Report | None
    divisions: list[Division]
    """Of a direct answer. A full report is read on its own page."""


class NextSteps(NamedTuple):
    """What the page offers after a question that got no answer."""

    wider: list[str]
    near_misses: list[ScopeEntry]
    """Those that the corpus still shows."""
    is_confined: bool
    """By filters, or to the reports of an earlier question."""


@conversation.app_template_filter()
def without_commands(reason: str | None) -> str:
    """The page has buttons for what the last sentence tells a terminal's user to type."""
    return re.sub(r"(?<=\. )[^.`]*`tieout [^`]*`[^.`]*\.$", "", reason or "").strip()


def turn_of(folder: RunFolder) -> Turn:
    run = folder.run()
    report = folder.read(layout.REPORT, Report) if run.finished and folder.has(layout.REPORT) else None
    return Turn(site().key(folder), run, report, arrange(folder.dossier()) if report and report.parts else [])


def earlier_turns(run: Run) -> list[Turn]:
    """The oldest first. A revision or a refresh stands in the place of its parent."""
    by_name = {folder.name: folder for folder in site().folders().values()} if run.after else {}
    turns: list[Turn] = []
    while run.after and (parent := by_name.pop(run.parent or "", None)) and len(turns) < _MOST_TURNS:
        try:
            if parent.run().after != run.after:
                turns.append(turn_of(parent))
            run = parent.run()
        except TieoutError:  # The list of runs names the damage.
            break
    return turns[::-1]


def next_steps(folder: RunFolder, run: Run) -> NextSteps:
    is_confined = bool(run.after) or run.filters != Filters()
    if not (folder.has(layout.SCOPE) and folder.has(layout.QUESTION)):
        return NextSteps([], [], is_confined)
    scope, frame = folder.read(layout.SCOPE, Scope), folder.read(layout.QUESTION, Question).frame
    try:
        with site().corpus() as corpus:
            shown = still_in(corpus, scope, [entry.report_id for entry in scope.near_misses])
            wider = [question for question in wider_questions(frame, corpus) if question != run.question]
    except UsageError:  # A run can be read without its corpus.
        return NextSteps([], [], is_confined)
    return NextSteps(wider, [entry for entry in scope.near_misses if entry.report_id in shown], is_confined)


@conversation.post("/runs/<key>/follow-up")
def follow_up(key: str) -> ResponseReturnValue:
    folder = site().folder(key)
    run, question = folder.run(), request.form.get("question", "")
    return to_answer(start(question, _settings(run), pause_at=run.pause_at, pause_narrow_at=[], after=folder))


@conversation.post("/runs/<key>/again")
def again(key: str) -> ResponseReturnValue:
    """Ask again in this run's place: in other words, with a near miss added, or without its filters."""
    run, form = site().folder(key).run(), request.form
    question, settings = form.get("question", run.question), _settings(run)
    if "unconfined" in form:
        return to_answer(start(question, settings, pause_at=run.pause_at, pause_narrow_at=run.pause_narrow_at))
    added = [by_number(number) for number in form.getlist("add", type=int)]
    left_out = [name for name in run.filters.exclude if name not in added]
    filters = run.filters.model_copy(update={"include": [*run.filters.include, *added], "exclude": left_out})
    folder = start(
        question,
        settings,
        filters,
        pause_at=run.pause_at,
        pause_narrow_at=run.pause_narrow_at,
        parent=run.parent if run.after else None,
        after=run.after,
    )
    return to_answer(folder)


@conversation.post("/runs/<key>/full-report")
def full_report(key: str) -> ResponseReturnValue:
    """A survey of the subject of a direct answer, under the same conditions."""
    folder = site().folder(key)
    run, question = folder.run(), folder.read(layout.QUESTION, Question)
    frame, settings, after = question.frame, _settings(run), None
    conditions = {name: getattr(frame, name) for name in ("states", "auditors", "report_types", "since", "until")}
    if question.within or not frame.topic:
        studied = {entry.report_id: entry.findings or [] for entry in folder.read(layout.SCOPE, Scope).included}
        after = Earlier(question=run.question, frame=Frame(), scope=studied, is_selection=True)
    with site().corpus() as corpus:
        asked = survey_of(frame.subject, corpus.domain)
        filters = run.filters.model_copy(update=conditions)
        survey = start(asked, settings, filters, pause_at=run.pause_at, parent=folder.name, after=after, corpus=corpus)
    return to_answer(survey)


def _settings(run: Run) -> Settings:
    """The server's settings with the run's style. A run folder from elsewhere must not choose the corpus or model."""
    return Settings.model_validate(dict(site().corpus_settings()) | {"style": run.settings.get("style", "full")})
