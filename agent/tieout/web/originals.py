"""The original documents: a page with a quotation marked on it, and the whole file."""

import base64
import io
import tempfile
from pathlib import Path
from typing import NamedTuple

from flask import Blueprint, abort, jsonify, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from tieout.contracts import layout
from tieout.contracts.errors import TieoutError, UsageError
from tieout.contracts.evidence import Evidence
from tieout.contracts.scope import Scope
from tieout.corpus.reader import Corpus
from tieout.ingest.attach import Attached, attach
from tieout.ingest.documents.pictures import Picture, pages_of
from tieout.ingest.originals import KeptFile, Originals
from tieout.register.marking import statement_at
from tieout.register.store import Register
from tieout.render.text import one_line
from tieout.render.trail import around
from tieout.run.cited_pages import still_in
from tieout.run.edits import by_number
from tieout.web.site import site
from tieout.web.uploads import safe_name

originals = Blueprint("originals", __name__)

_NO_SCRIPTS = "default-src 'none'; frame-ancestors 'none'"
_VIEWER = "object-src 'self'; style-src 'unsafe-inline'"
"""What a browser needs to show a PDF."""
_NOT_KEPT = "The PDF is not kept with the corpus. It can be attached on the report's page."
_GONE = "Report {} is hidden, or is not in this server's corpus, so its pages are not shown."


class Sighting(NamedTuple):
    """A quotation as the original shows it."""

    pictures: list[Picture]
    note: str | None = None
    """Why it is not marked, or there is no picture."""


def original_of(corpus: Corpus, report_id: int) -> KeptFile | None:
    return Originals(site().corpus_settings()).of(corpus, [report_id]).get(report_id)


def sighting(original: KeptFile | None, quotation: str, page: int | None, before: str) -> Sighting:
    if original is None:
        return Sighting([], _NOT_KEPT if page else None)
    if not original.is_pdf:
        return Sighting([])
    try:
        with pages_of(original.read()) as pages:
            if found := pages.locate(quotation, page, before):
                return Sighting([pages.picture(number, boxes) for number, boxes in found.items()])
            if page and page <= pages.count:
                return Sighting([pages.picture(page)], f"The quotation could not be marked on page {page}.")
    except TieoutError as error:
        return Sighting([], f"The page cannot be shown: {error}.")
    return Sighting([], "The quotation could not be marked: it was not found in the PDF.")


@originals.app_template_filter()
def data_url(picture: Picture) -> str:
    return "data:image/png;base64," + base64.b64encode(picture.png).decode("ascii")


@originals.get("/runs/<key>/evidence/<name>")
def quotation(key: str, name: str) -> ResponseReturnValue:
    """For the source panel, or as a page of its own."""
    with site().corpus() as corpus:
        piece = _evidence(key, name, corpus)
        original = original_of(corpus, piece.report_id)
    seen = sighting(original, piece.quote, piece.page, around(piece)[0])
    links = _links(key, piece, original, seen.pictures[0].page if seen.pictures else None)
    if request.accept_mimetypes.best != "application/json":
        return render_template("quotation.html", key=key, piece=piece, seen=seen, links=links)
    pictures = [{"page": one.page, "image": data_url(one), "marks": one.boxes} for one in seen.pictures]
    return jsonify(pictures=pictures, note=seen.note, links=links)


@originals.get("/runs/<key>/evidence/<name>/<any(text, reading):to>")
def in_corpus(key: str, name: str, to: str) -> ResponseReturnValue:
    """A statement is found by its words, since the report may have been read again since the run."""
    with site().corpus() as corpus:
        piece = _evidence(key, name, corpus)
        place = statement_at(*Register(corpus).readings([piece.report_id])[piece.report_id], piece)
    if to == "reading":
        return redirect(
            url_for("corrections.edit", number=piece.report_id, place=place, run=key, unmatched=place is None or None)
        )
    anchor = f"s{place}" if place is not None else piece.page and f"page-{piece.page}"
    return redirect(url_for("corpus.report", number=piece.report_id, _anchor=anchor or None))


@originals.get("/corpus/<int:number>/pages/<int:page>")
def page(number: int, page: int) -> ResponseReturnValue:
    original = _kept(number)
    if not original.is_pdf:
        abort(404, f"The original of Report {number} is not a PDF, and has no pages.")
    with pages_of(original.read()) as pages:
        if not 0 < page <= pages.count:
            abort(404, f"The original of Report {number} has pages 1 to {pages.count:,}.")
        picture, count = pages.picture(page), pages.count
    return render_template("original_page.html", number=number, name=original.name, picture=picture, count=count)


@originals.get("/corpus/<int:number>/original")
def file(number: int) -> ResponseReturnValue:
    """Only a PDF is shown, by the browser's own viewer. Any other file, such as a web page, is only saved."""
    original = _kept(number)
    response = send_file(
        io.BytesIO(original.read()),
        "application/pdf" if original.is_pdf else "application/octet-stream",
        as_attachment=not original.is_pdf,
        download_name=one_line(original.name),
    )
    response.headers["Content-Security-Policy"] = f"{_NO_SCRIPTS}; {_VIEWER if original.is_pdf else 'sandbox'}"
    response.headers["Cache-Control"] = "no-store"  # The report may be hidden later.
    return response


@originals.post("/corpus/<int:number>/original")
def add(number: int) -> ResponseReturnValue:
    if not (sent := request.files.get("file")):
        raise UsageError("Choose the report's file.")
    with tempfile.TemporaryDirectory(prefix="tieout-upload-") as scratch:
        sent.save(path := Path(scratch) / safe_name(sent.filename or ""))
        [result] = attach([path], site().corpus_settings(), by_number(number))
    if not isinstance(result, Attached):
        raise UsageError(f"{path.name} was not attached: {result.reason}.")
    return redirect(url_for("corpus.report", number=number), 303)


def _kept(number: int) -> KeptFile:
    with site().corpus() as corpus:
        original = original_of(corpus, number)
    return original or abort(404, f"Report {number} is hidden or unknown, or its original is not kept.")


def _evidence(key: str, name: str, corpus: Corpus) -> Evidence:
    folder = site().folder(key)
    piece = folder.evidence().get(name) or abort(404, "The run has no such quotation.")
    if not still_in(corpus, folder.read(layout.SCOPE, Scope), [piece.report_id]):
        abort(404, _GONE.format(piece.report_id))
    return piece


def _links(key: str, piece: Evidence, original: KeptFile | None, page: int | None) -> list[tuple[str, str]]:
    links = [("The report's page", url_for("originals.in_corpus", key=key, name=piece.id, to="text"))]
    if original:
        address = url_for("originals.file", number=piece.report_id, _anchor=f"page={page}" if page else None)
        links.append(("The whole PDF" if original.is_pdf else "Download the original", address))
    return [*links, ("Correct the reading", url_for("originals.in_corpus", key=key, name=piece.id, to="reading"))]
