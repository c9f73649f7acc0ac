"""The web app: a thin shell over the run layer and ingest."""

from contextlib import suppress

from flask import Flask, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException

from tieout.contracts.errors import TieoutError
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.corpus.store_layout import DEFAULT_DB
from tieout.domain.folder import Domain, load_domain
from tieout.domain.rewording import rewording
from tieout.ingest.documents.reading import page_ranges
from tieout.render.layout import source_details
from tieout.render.text import counted, printable, sentence_case, web_link
from tieout.text.dates import long_date
from tieout.text.figures import write_money
from tieout.web.access import access
from tieout.web.checkpoints import checkpoints
from tieout.web.conversation import conversation
from tieout.web.corpus import corpus
from tieout.web.corrections import corrections
from tieout.web.labels import term
from tieout.web.originals import originals
from tieout.web.register import register
from tieout.web.reviews import reviews
from tieout.web.runs import runs
from tieout.web.site import Site
from tieout.web.uploads import LARGEST_UPLOAD, MOST_FILES, uploads


def create_app(settings: Settings, token: str | None = None) -> Flask:
    app = Flask(__name__)
    app.extensions["tieout"] = Site(settings, token)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_UPLOAD, MAX_FORM_PARTS=MOST_FILES + 10, MAX_FORM_MEMORY_SIZE=5_000_000)
    app.jinja_options = {
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
        "finalize": _without_controls,
        "extensions": [rewording(_domain(settings))],
    }
    app.jinja_env.filters |= {"counted": counted, "label": sentence_case, "web_link": web_link, "date": long_date}
    app.jinja_env.filters |= {"term": term, "money": write_money, "details": source_details, "ranges": page_ranges}
    for blueprint in (
        access,
        runs,
        conversation,
        checkpoints,
        reviews,
        corpus,
        uploads,
        originals,
        register,
        corrections,
    ):
        app.register_blueprint(blueprint)
    for kind in (HTTPException, TieoutError, OSError):
        app.register_error_handler(kind, _problem)
    return app


def _domain(settings: Settings) -> Domain:
    """The corpus's domain. If the corpus cannot be opened, the app still starts and each page gives the cause."""
    with suppress(TieoutError), open_corpus(settings.model_copy(update={"db": settings.db or DEFAULT_DB})) as opened:
        return opened.domain
    return load_domain(source=settings.domain)


def _without_controls(value: object) -> object:
    # Markup is a subclass, and is made only of values that have been through here.
    return printable(value) if type(value) is str else value


def _problem(error: Exception) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or error.name
        if status == 413:
            message = (
                f"One upload takes at most {MOST_FILES:,} files and {LARGEST_UPLOAD >> 30} GB. Send fewer at a time."
            )
        elif status == 500:
            message = "A fault in Tieout stopped this page. The server's terminal has the details."
    else:
        status, message = 400 if isinstance(error, TieoutError) else 500, str(error)
    if request.accept_mimetypes.best == "application/json":
        return jsonify(error=message), status
    return render_template("problem.html", message=message, status=status), status
