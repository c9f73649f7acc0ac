"""The corpus: searching it, reading a report, and hiding one."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from tieout.contracts.errors import TieoutError, UsageError
from tieout.contracts.settings import Settings
from tieout.corpus.lookups import resolve, with_numbers
from tieout.corpus.reader import open_corpus
from tieout.corpus.search.snippets import marked, snippets
from tieout.ingest import manage
from tieout.web.report_page import report_page
from tieout.web.site import PAGE, page_number, site

corpus = Blueprint("corpus", __name__)

_LONGEST_SEARCH = 500
_MOST_HITS = 1_000
_FOUND_SQL = (
    "SELECT id AS report_id, external_id, title, auditor, published, substr(summary, 1, 400) AS summary FROM reports"
)


@corpus.get("/corpus")
def search() -> ResponseReturnValue:
    words, hidden, page = request.args.get("q", "").strip()[:_LONGEST_SEARCH], "hidden" in request.args, page_number()
    settings, offset = site().corpus_settings(), (page - 1) * PAGE
    try:
        summary = manage.summary(settings)
    except TieoutError as error:
        return render_template(
            "corpus.html", summary=None, no_corpus=str(error), keeps_originals=settings.keep_originals
        )
    # One more than a page, to learn whether there is a next.
    if words and not hidden:
        found = _ranked(settings, words, offset, PAGE + 1)
    else:
        listed = manage.listing(settings, words, hidden=hidden, limit=PAGE + 1, offset=offset)
        found = [entry.model_dump() | {"summary": None, "snippet": None} for entry in listed]
    return render_template(
        "corpus.html",
        summary=summary,
        words=words,
        marked=marked,
        keeps_originals=settings.keep_originals,
        hidden=hidden,
        found=found[:PAGE],
        page=page,
        more=len(found) > PAGE,
    )


@corpus.get("/corpus/<int:number>")
def report(number: int) -> ResponseReturnValue:
    settings = site().corpus_settings()
    try:
        shown = manage.show(settings, number)
    except UsageError:
        manage.summary(settings)  # Says so if it is the corpus that is missing.
        abort(404, f"The corpus has no report {number}.")
    with open_corpus(settings) as opened:
        values = report_page(shown, opened)
    return render_template("source.html", shown=shown, report=shown.report, summary=manage.summary(settings), **values)


@corpus.post("/corpus/<int:number>/<any(hide, unhide):change>")
def visibility(number: int, change: str) -> ResponseReturnValue:
    settings = site().corpus_settings()
    if manage.summary(settings).sample:
        raise UsageError("The sample corpus cannot be changed. Add your own reports first.")
    (manage.hide if change == "hide" else manage.unhide)(settings, number)
    return redirect(url_for("corpus.report", number=number), 303)


def _ranked(settings: Settings, words: str, offset: int, limit: int) -> list[dict[str, object]]:
    """A report whose own number was typed comes first."""
    with open_corpus(settings) as opened:
        hits = opened.index.search(words, limit=min(offset + limit, _MOST_HITS))
        numbered = [int(str(row[0])) for rows in with_numbers(opened, [words.strip()]).values() for row in rows]
        named = numbered or resolve(opened, [words]).values()
        ranking = list(dict.fromkeys([*named, *(hit.report_id for hit in hits)]))
        ids = ranking[offset : offset + limit]
        rows = {row["report_id"]: dict[str, object](row) for row in opened.query(_FOUND_SQL, scope=ids).records()}
        found = snippets(opened, words, set(ids) - set(named))
    return [rows[report_id] | {"snippet": found.get(report_id)} for report_id in ids if report_id in rows]
