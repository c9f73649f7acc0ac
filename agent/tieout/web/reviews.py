"""Reading a report in the web app, marking its claims, and turning challenges into a new run."""

from flask import Blueprint, jsonify, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from tieout.contracts.errors import UsageError
from tieout.contracts.review import Review
from tieout.contracts.run import Run
from tieout.corpus.reader import open_corpus
from tieout.render.html import Reviewing, to_html
from tieout.render.layout import cell_places, places
from tieout.render.reviewed import standing, told
from tieout.run.derive import challenge, follow, repeat, revise_again
from tieout.run.driver import has_same_evidence
from tieout.run.folder import RunFolder
from tieout.run.review import mark_claim, read_review, sign_off
from tieout.web.access import reviewer
from tieout.web.jobs import Job
from tieout.web.run_page import run_page, to_run
from tieout.web.site import site

reviews = Blueprint("reviews", __name__)


@reviews.get("/runs/<key>/report")
def report(key: str) -> ResponseReturnValue:
    """Rendered afresh: the report.html in a folder that someone sent could hold anything."""
    folder = site().folder(key)
    marks = _marks(read_review(folder))
    reviewing = Reviewing(url_for("runs.overview", key=key), url_for("reviews.overview", key=key), marks, reviewer())
    response = make_response(to_html(folder.dossier(), reviewing))
    # The page carries the rest of its own policy, but a meta element cannot say this.
    response.headers["Content-Security-Policy"] = "frame-ancestors 'none'"
    response.headers["Cache-Control"] = "no-store"  # The back button must not show old marks.
    return response


@reviews.get("/runs/<key>/review")
def overview(key: str, problem: str | None = None) -> ResponseReturnValue:
    folder = site().folder(key)
    review, dossier = read_review(folder), folder.dossier()
    sections, marked = places(dossier), review.decisions
    page = run_page(
        "review.html",
        folder,
        review=review,
        sections=sections,
        cells=cell_places(dossier),
        unmarked=[claim_id for claim_id in sections if claim_id not in marked],
        standing=list(standing(dossier, review)),
        told=told,
        reviewer=reviewer(),
        problem=problem,
    )
    return page, 400 if problem else 200


@reviews.post("/runs/<key>/review")
def mark(key: str) -> ResponseReturnValue:
    claim, decision, note = (request.form.get(name, "") for name in ("claim", "decision", "note"))
    review = mark_claim(site().folder(key), claim, decision, note, reviewer())
    if request.accept_mimetypes.best == "application/json":
        return jsonify(marks=_marks(review))
    return redirect(url_for("reviews.overview", key=key), 303)


@reviews.post("/runs/<key>/sign-off")
def sign(key: str) -> ResponseReturnValue:
    try:
        sign_off(site().folder(key), reviewer(), request.form.get("note", ""))
    except UsageError as error:
        return overview(key, str(error))
    return redirect(url_for("reviews.overview", key=key), 303)


@reviews.post("/runs/<key>/revise")
def revise(key: str) -> ResponseReturnValue:
    folder = site().folder(key)
    settings, notes = site().run_settings(folder), read_review(folder).challenges
    with open_corpus(settings) as corpus:
        if notes and not has_same_evidence(folder, corpus):
            return _refresh(folder, and_revise=True)
    revision = challenge(folder, notes, settings)
    site().carry_on(revision)
    return to_run(revision)


@reviews.post("/runs/<key>/refresh")
def refresh(key: str) -> ResponseReturnValue:
    return _refresh(site().folder(key), and_revise=False)


def _refresh(parent: RunFolder, *, and_revise: bool) -> ResponseReturnValue:
    app, settings = site(), site().run_settings(parent)
    with open_corpus(settings) as corpus:
        folder = repeat(parent, settings, corpus)

    def work(job: Job[Run]) -> Run:
        with open_corpus(settings) as corpus:
            run = follow(folder, parent, settings, corpus, cancel=job.cancel)
        if revision := revise_again(folder, parent, settings, open_ones=and_revise):
            app.carry_on(revision)
        return run

    app.running.begin(app.key(folder), work)
    return to_run(folder)


def _marks(review: Review) -> dict[str, dict[str, object]]:
    """For each statement: where it stands, and each reviewer's mark."""
    by: dict[str, list[dict[str, str]]] = {}
    for one in review.marks:
        shown = one.model_dump(include={"reviewer", "decision", "note"}) | {"told": told(one)}
        by.setdefault(one.claim_id, []).append(shown)
    return {
        claim_id: {
            "decision": decision,
            "note": review.challenges.get(claim_id) or by[claim_id][-1]["note"],
            "by": by[claim_id],
        }
        for claim_id, decision in review.decisions.items()
    }
