"""The register's page in a domain of studies. Only the studies shown are read."""

from flask import render_template, request

from tieout.corpus.reader import Corpus
from tieout.register.store import Register
from tieout.web.site import PAGE, page_number

_STUDIES = (
    "SELECT r.id, r.title, r.year, s.design, s.population, s.size FROM reports r"
    " JOIN register_studies s ON s.report_id = r.id"
)
_RESULTS = "SELECT report_id, direction, text FROM register_results WHERE direction IS NOT NULL ORDER BY statement_id"


def studies_page(corpus: Corpus) -> str:
    words, page, register = request.args.get("q", "").strip(), page_number(), Register(corpus)
    if words:
        found = [hit.report_id for hit in corpus.index.search(words, limit=page * PAGE + 1)]
    else:
        found = [row["id"] for row in corpus.records("SELECT id FROM reports ORDER BY published DESC NULLS LAST, id")]
    shown = found[(page - 1) * PAGE : page * PAGE]
    rows = {row["id"]: row for row in register.query(_STUDIES, scope=shown).records()}
    studies = [rows[number] for number in shown]
    results = register.query(_RESULTS, scope=shown).records()
    more = len(found) > page * PAGE
    return render_template("studies.html", studies=studies, results=results, words=words, page=page, more=more)
