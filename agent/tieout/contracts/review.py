"""RUN.review.json: what reviewers made of a finished run. It lies beside the run, which never changes."""

from typing import Literal

from pydantic import Field

from tieout.contracts.base import Record

REVIEW_FORMAT = 1
LONGEST_NOTE = 2_000
LONGEST_NAME = 100


class Mark(Record):
    claim_id: str
    """A claim, a table cell or a section's heading."""
    text: str
    """The statement that was reviewed, so that the review can be read by itself."""
    decision: Literal["accepted", "challenged", "cleared"]
    """Only the history has `cleared`."""
    note: str = Field(default="", max_length=LONGEST_NOTE)
    time: str
    """In UTC."""
    reviewer: str = ""
    run: str | None = None
    """The earlier run in which it was made, if it was carried from one."""

    @property
    def by(self) -> str:
        return self.reviewer or "An unnamed reviewer"


class SignOff(Record):
    reviewer: str
    time: str
    note: str = Field(default="", max_length=LONGEST_NOTE)
    unchecked: int
    """How many statements nobody had marked."""


class Review(Record):
    format_version: int = REVIEW_FORMAT
    marks: list[Mark] = []
    """Those that stand: at most one by each reviewer for each statement."""
    history: list[Mark] = []
    """Those that were replaced or cleared, or whose statement is gone."""
    sign_offs: list[SignOff] = []

    @property
    def challenges(self) -> dict[str, str]:
        """The notes on each challenged statement. One reviewer's challenge stands, whoever else accepts."""
        notes: dict[str, list[str]] = {}
        for mark in self.marks:
            if mark.decision == "challenged":
                notes.setdefault(mark.claim_id, []).append(mark.note)
        return {claim_id: " ".join(dict.fromkeys(each)) for claim_id, each in notes.items()}

    @property
    def decisions(self) -> dict[str, str]:
        """Of each statement that has a mark."""
        return {mark.claim_id: "accepted" for mark in self.marks} | dict.fromkeys(self.challenges, "challenged")
