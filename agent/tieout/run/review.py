"""Reading and writing the review of a run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from tieout.contracts import layout
from tieout.contracts.base import explain
from tieout.contracts.errors import UsageError
from tieout.contracts.files import write_atomically
from tieout.contracts.report import Report
from tieout.contracts.review import LONGEST_NAME, LONGEST_NOTE, REVIEW_FORMAT, Mark, Review, SignOff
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
    lapsed = [mark for mark in review.marks if texts.get(mark.claim_id) != mark.text]
    marks = [mark for mark in review.marks if texts.get(mark.claim_id) == mark.text]
    return review.model_copy(update={"marks": marks, "history": [*review.history, *lapsed]})


@contextmanager
def changing_review(folder: RunFolder) -> Iterator[Review]:
    """One reviewer at a time changes its lists, and it is then stored."""
    path = review_path(folder)
    with FileLock(path.with_name(".reviews.lock")):
        review = read_review(folder)
        yield review
        order = {claim_id: place for place, claim_id in enumerate(_statements(folder))}
        review.marks.sort(key=lambda mark: order[mark.claim_id])
        write_atomically(path, review.model_dump_json(indent=2) + "\n")


def mark_claim(folder: RunFolder, claim_id: str, decision: str, note: str = "", reviewer: str = "") -> Review:
    """Record that a statement is `accepted` or `challenged`. `cleared` takes away this reviewer's own mark."""
    texts, reviewer, note = _reviewable(folder), _name(reviewer), _note(note)
    if claim_id not in texts:
        raise UsageError(f"The report has no claim {claim_id}.")
    if decision not in ("accepted", "challenged", "cleared"):
        raise UsageError("A claim is accepted, challenged or cleared.")
    if decision == "challenged" and not note:
        raise UsageError("A challenge needs a note that says what is wrong.")
    made = {"claim_id": claim_id, "text": texts[claim_id], "decision": decision, "note": note, "reviewer": reviewer}
    mark = Mark.model_validate(made | {"time": _now()})
    with changing_review(folder) as review:
        for own in [one for one in review.marks if (one.claim_id, one.reviewer) == (claim_id, reviewer)]:
            review.marks.remove(own)
            review.history.append(own)
        (review.history if decision == "cleared" else review.marks).append(mark)
    return review


def sign_off(folder: RunFolder, reviewer: str, note: str = "") -> None:
    texts, reviewer, note = _reviewable(folder), _name(reviewer), _note(note)
    if not reviewer:
        raise UsageError("Give your name to sign off.")
    with changing_review(folder) as review:
        if review.challenges:
            raise UsageError("A statement is still challenged. Revise the report, and sign off the revision.")
        unchecked = len(texts.keys() - review.decisions.keys())
        review.sign_offs.append(SignOff(reviewer=reviewer, time=_now(), note=note, unchecked=unchecked))


def _reviewable(folder: RunFolder) -> dict[str, str]:
    if not folder.run().finished or not folder.has(layout.REPORT):
        raise UsageError(f"{folder.name} has no report to review.")
    return _statements(folder)


def _name(reviewer: str) -> str:
    if len(name := " ".join(reviewer.split())) > LONGEST_NAME:
        raise UsageError(f"A name may have {LONGEST_NAME} characters at most.")
    return name


def _note(text: str) -> str:
    if len(note := text.replace("\r\n", "\n").strip()) > LONGEST_NOTE:
        raise UsageError(f"The note has {len(note):,} characters, and the limit is {LONGEST_NOTE:,}.")
    return note


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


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
