"""The frame that all of a run's pages share."""

import time

from flask import redirect, render_template, url_for
from werkzeug import Response

from tieout.contracts import layout
from tieout.contracts.question import Question
from tieout.contracts.run import Run
from tieout.run.folder import RunFolder
from tieout.web.site import site

_PATIENCE = 5
"""Seconds that a request waits for a direct answer, before it shows progress instead."""


def run_page(template: str, folder: RunFolder, *, seen: tuple[str, Run] | None = None, **values: object) -> str:
    """`seen` is the state by which the caller chose the page. A live run may have moved on since."""
    state, run = seen or site().state(folder)
    has_report = run.finished and folder.has(layout.REPORT)
    return render_template(template, key=site().key(folder), run=run, state=state, has_report=has_report, **values)


def to_answer(folder: RunFolder) -> Response:
    """Set a new run going. A direct answer is waited for, and a full report is not."""
    job, deadline = site().carry_on(folder), time.monotonic() + _PATIENCE
    while not job.done.wait(0.05) and time.monotonic() < deadline:
        if folder.has(layout.QUESTION) and not folder.read(layout.QUESTION, Question).parts:
            break
    return redirect(
        url_for("runs.overview", key=site().key(folder), _anchor="latest" if folder.run().after else None), 303
    )


def to_run(folder: RunFolder) -> Response:
    return redirect(url_for("runs.overview", key=site().key(folder)), 303)
