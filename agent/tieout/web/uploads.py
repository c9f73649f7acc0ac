"""Adding files to the corpus, by way of a temporary folder."""

import codecs
import os
import re
import shutil
import tempfile
import uuid
from contextlib import ExitStack
from pathlib import Path

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from tieout.contracts.corpus import Ingested, Refusal
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.ingest.load import ingest
from tieout.ingest.reading import Hints
from tieout.render.text import one_line
from tieout.web.jobs import Job
from tieout.web.site import site

uploads = Blueprint("uploads", __name__)

LARGEST_UPLOAD = 2 << 30
MOST_FILES = 5_000
_LONGEST_NAME = 200
"""Bytes. File systems allow 255."""
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@uploads.post("/corpus/uploads")
def add() -> ResponseReturnValue:
    files = [file for file in request.files.getlist("files") if file.filename]
    if not files:
        raise UsageError("Choose at least one file.")
    hints, settings = _hints(), site().settings
    if "no_originals" in request.form:
        settings = settings.model_copy(update={"keep_originals": False})
    scratch = Path(tempfile.mkdtemp(prefix="tieout-upload-"))
    # A folder for each, since a file's name may become a report's number and two may be alike.
    paths = [scratch / str(number) / safe_name(file.filename or "") for number, file in enumerate(files)]
    try:
        for file, path in zip(files, paths, strict=True):
            path.parent.mkdir()
            file.save(path)
    except OSError:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    key = uuid.uuid4().hex
    site().uploads.begin(key, lambda job: _load(job, scratch, paths, settings, hints))
    return redirect(url_for("uploads.outcome", key=key, question=request.args.get("question")), 303)


@uploads.get("/corpus/uploads/<key>")
def outcome(key: str) -> ResponseReturnValue:
    job = site().uploads.get(key) or abort(
        404, "The server has restarted since that upload. See the corpus for what loaded."
    )
    return render_template("upload.html", working=not job.done.is_set(), job=job)


def safe_name(given: str) -> str:
    """The last part of the name, in any alphabet, with nothing that a file system would act on."""
    name = re.sub(r'[<>:"|?*]', "_", one_line(re.split(r"[/\\]", given)[-1])).strip(". ")
    stem, suffix = Path(name).stem, Path(name).suffix[:12]
    name = (stem.encode("utf-8")[:_LONGEST_NAME].decode("utf-8", "ignore") or "unnamed") + suffix
    return f"_{name}" if _DEVICE.fullmatch(name) else name


def _hints() -> Hints:
    form = request.form
    pairs = [line.rpartition("=") for line in form.get("columns", "").splitlines() if line.strip()]
    if wrong := [field for _, sign, field in pairs if not sign]:
        raise UsageError(f"{wrong[0]} is not COLUMN=FIELD, as in Audit name=title.")
    encoding = form.get("encoding", "").strip() or None
    try:
        "a".encode(encoding or "utf-8")
    except (LookupError, ValueError):
        raise UsageError(f"{encoding} is not an encoding. Examples: utf-8, windows-1250, mac-roman.") from None
    dates, decimal = form.get("dates"), form.get("decimal")
    return Hints(
        columns={column.strip(): field.strip() for column, _, field in pairs},
        dates="mdy" if dates == "mdy" else "dmy" if dates == "dmy" else None,
        decimal="point" if decimal == "point" else "comma" if decimal == "comma" else None,
        encoding=encoding and codecs.lookup(encoding).name,
    )


def _load(job: Job[Ingested], scratch: Path, paths: list[Path], settings: Settings, hints: Hints) -> Ingested:
    folders = re.compile(rf"{re.escape(str(scratch) + os.sep)}\d+{re.escape(os.sep)}")

    def tell(message: str) -> None:
        job.tell(folders.sub("", message))

    def as_uploaded(refusals: list[Refusal]) -> list[Refusal]:
        return [Refusal(where=folders.sub("", one.where), reason=folders.sub("", one.reason)) for one in refusals]

    with ExitStack() as stack:
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        model = None
        if settings.model:
            from tieout.llm.client import connect

            model = stack.enter_context(connect(settings, None, note=tell, cancel=job.cancel))
        done = ingest(paths, settings, progress=tell, model=model, hints=hints)
    return done.model_copy(update={"refusals": as_uploaded(done.refusals), "warnings": as_uploaded(done.warnings)})
