"""Reading a report in the web app, marking its claims, and turning challenges into a new run."""

from flask import Blueprint, jsonify, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from tieout.contracts.review import Review
from tieout.render.html import Reviewing, to_html
from tieout.render.layout import places
from tieout.run.derive import challenge
from tieout.run.review import inherit_review, mark_claim, read_review
from tieout.web.run_page import run_page, to_run
from tieout.web.site import site

reviews = Blueprint("reviews", __name__)


@reviews.get("/runs/<key>/report")
def report(key: str) -> ResponseReturnValue:
    """Rendered afresh: the report.html in a folder that someone sent could hold anything."""
    folder = site().folder(key)
    marks = _marks(read_review(folder))
    reviewing = Reviewing(url_for("runs.overview", key=key), url_for("reviews.overview", key=key), marks)
    response = make_response(to_html(folder.dossier(), reviewing))
    # The page carries the rest of its own policy, but a meta element cannot say this.
    response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    response.headers["Cache-Control"] = "no-store"  # The back button must not show old marks.
    return response


@reviews.get("/runs/<key>/review")
def overview(key: str) -> ResponseReturnValue:
    folder = site().folder(key)
    review, sections = read_review(folder), places(folder.dossier())
    marked = {mark.claim_id for mark in review.marks}
    unmarked = [claim_id for claim_id in sections if claim_id not in marked]
    return run_page("review.html", folder, review=review, sections=sections, unmarked=unmarked)


@reviews.post("/runs/<key>/review")
def mark(key: str) -> ResponseReturnValue:
    form = request.form
    review = mark_claim(site().folder(key), form.get("claim", ""), form.get("decision", ""), form.get("note", ""))
    if request.accept_mimetypes.best == "application/json":
        return jsonify(marks=_marks(review))
    return redirect(url_for("reviews.overview", key=key), 303)


@reviews.post("/runs/<key>/revise")
def revise(key: str) -> ResponseReturnValue:
    folder = site().folder(key)
    revision = challenge(folder, read_review(folder).challenges, site().run_settings(folder))
    inherit_review(folder, revision)
    site().carry_on(revision)
    return to_run(revision)


def _marks(review: Review) -> dict[str, dict[str, str]]:
    return {mark.claim_id: {"decision": mark.decision, "note": mark.note} for mark in review.marks}
