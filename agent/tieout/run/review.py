"""Reading and writing the review of a run."""

import json
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from tieout.contracts import layout
from tieout.contracts.base import explain
from tieout.contracts.errors import UsageError
from tieout.contracts.files import write_atomically
from tieout.contracts.report import Report
from tieout.contracts.review import LONGEST_NOTE, REVIEW_FORMAT, Mark, Review
from tieout.run.folder import BadFile, RunFolder


def review_path(folder: RunFolder) -> Path:
    path = folder.path.resolve()
    return path.with_name(f"{path.name}.review.json")


def read_review(folder: RunFolder) -> Review:
    """Empty if nobody has reviewed the run. A mark holds only for the very words that were marked."""
    path = review_path(folder)
    if not path.is_file():
        return Review()
    review = _parse(path)
    if not folder.has(layout.REPORT):
        return review
    texts = _statements(folder)
    return Review(marks=[mark for mark in review.marks if texts.get(mark.claim_id) == mark.text])


def inherit_review(parent: RunFolder, revision: RunFolder) -> None:
    """What the reviewer accepted need not be read again in the revision, unless it is reworded there."""
    if accepted := [mark for mark in read_review(parent).marks if mark.decision == "accepted"]:
        write_atomically(review_path(revision), Review(marks=accepted).model_dump_json(indent=2) + "\n")


def mark_claim(folder: RunFolder, claim_id: str, decision: str, note: str = "") -> Review:
    """Record that a statement is `accepted` or `challenged`. `cleared` takes its mark away."""
    if not folder.run().finished or not folder.has(layout.REPORT):
        raise UsageError(f"{folder.name} has no report to review.")
    texts = _statements(folder)
    note = note.replace("\r\n", "\n").strip()
    if claim_id not in texts:
        raise UsageError(f"The report has no claim {claim_id}.")
    if decision not in ("accepted", "challenged", "cleared"):
        raise UsageError("A claim is accepted, challenged or cleared.")
    if decision == "challenged" and not note:
        raise UsageError("A challenge needs a note that says what is wrong.")
    if len(note) > LONGEST_NOTE:
        raise UsageError(f"The note has {len(note):,} characters, and the limit is {LONGEST_NOTE:,}.")
    path = review_path(folder)
    with FileLock(path.with_name(".reviews.lock")):
        marks = {mark.claim_id: mark for mark in read_review(folder).marks if mark.claim_id != claim_id}
        if decision != "cleared":
            now = datetime.now(UTC).isoformat(timespec="seconds")
            made = {"claim_id": claim_id, "text": texts[claim_id], "decision": decision, "note": note, "time": now}
            marks[claim_id] = Mark.model_validate(made)
        review = Review(marks=[marks[name] for name in texts if name in marks])
        write_atomically(path, review.model_dump_json(indent=2) + "\n")
    return review


def _statements(folder: RunFolder) -> dict[str, str]:
    return {claim.id: claim.text for claim in folder.read(layout.REPORT, Report).statements()}


def _parse(path: Path) -> Review:
    try:
        document = json.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise BadFile(f"{path} is not valid JSON: {error}") from None
    version = document.get("format_version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > REVIEW_FORMAT:
        raise BadFile(f"{path} is a review of format {version}, and this Tieout reads up to {REVIEW_FORMAT}.")
    try:
        return Review.model_validate(document)
    except ValidationError as error:
        raise BadFile(f"{path}: {explain(error)}") from None
