"""outline.json: the report's parts and the sub-questions behind them."""

from typing import Literal

from pydantic import Field

from tieout.contracts.base import Record

Part = Literal[
    "answer",
    "summary",
    "numbers",
    "list",
    "background",
    "findings",
    "subjects",
    "causes",
    "financial",
    "recommendations",
    "procedures",
    "questions",
    "custom",
    "reading",
]


class Subsection(Record):
    title: str = Field(min_length=1)
    covers: str = ""
    look_for: list[str] = []


class Chapter(Record):
    id: str = Field(pattern=r"^[a-z][a-z0-9_-]{0,40}$")
    part: Part = "custom"
    title: str = Field(min_length=1)
    covers: str = ""
    """The sub-question that it answers."""
    look_for: list[str] = []
    """Words and phrases that its evidence is likely to hold."""
    subsections: list[Subsection] = []

    @property
    def answers(self) -> int | None:
        """The place among the question's parts of the one that it serves."""
        number = self.id.removeprefix("part-")
        return int(number) - 1 if number.isdecimal() and int(number) else None


class Outline(Record):
    title: str = Field(min_length=1)
    chapters: list[Chapter] = Field(min_length=1)
    topic: str = ""
    """The topic as headings name it: spelled right, and without the question's other words. May be empty."""
