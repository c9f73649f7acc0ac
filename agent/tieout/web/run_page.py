"""The frame that all of a run's pages share."""

from flask import redirect, render_template, url_for
from werkzeug import Response

from tieout.contracts import layout
from tieout.contracts.run import Run
from tieout.run.folder import RunFolder
from tieout.web.site import site


def run_page(template: str, folder: RunFolder, *, seen: tuple[str, Run] | None = None, **values: object) -> str:
    """`seen` is the state by which the caller chose the page. A live run may have moved on since."""
    state, run = seen or site().state(folder)
    has_report = run.finished and folder.has(layout.REPORT)
    return render_template(template, key=site().key(folder), run=run, state=state, has_report=has_report, **values)


def to_run(folder: RunFolder) -> Response:
    return redirect(url_for("runs.overview", key=site().key(folder)), 303)
