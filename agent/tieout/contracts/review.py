"""RUN.review.json: what a reviewer made of a finished run. It lies beside the run, which never changes."""

from typing import Literal

from pydantic import Field

from tieout.contracts.base import Record

REVIEW_FORMAT = 1
LONGEST_NOTE = 2_000


class Mark(Record):
    claim_id: str
    """A claim, a table cell or a section's heading."""
    text: str
    """The statement that was reviewed, so that the review can be read by itself."""
    decision: Literal["accepted", "challenged"]
    note: str = Field(default="", max_length=LONGEST_NOTE)
    time: str
    """In UTC."""


class Review(Record):
    format_version: int = REVIEW_FORMAT
    marks: list[Mark] = []
    """At most one for each statement."""

    @property
    def challenges(self) -> dict[str, str]:
        """The note of each challenged statement."""
        return {mark.claim_id: mark.note for mark in self.marks if mark.decision == "challenged"}
