"""Choosing among one report's statements. A fitted ranker says how likely each is to answer."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from tieout.domain.answers import FACT
from tieout.domain.weights import Ranker
from tieout.register.rows import rows_of
from tieout.roles.sql_agent.direct.matches import Features, Matches
from tieout.roles.sql_agent.direct.sheet import Row, Sheet
from tieout.text.stems import STOP_WORDS, stems
from tieout.text.templates import listed

_MOST_ITEMS = 8
_ALIKE = 0.7
"""The share of its words from which a statement only repeats another."""
_FIELD = re.compile(r"[A-Z][\w ()/]{2,40}:\s+[^.]{1,60}")


class Reading:
    """What the register has of one report, and how far each statement bears on the question."""

    def __init__(self, sheet: Sheet, report_id: int, statements: Sequence[Row], marks: Mapping[int, set[str]]) -> None:
        self.report_id = report_id
        self.statements = {row["id"]: row for row in statements}
        self.marks = {number: marks[number] for number in self.statements.keys() & marks.keys()}
        self._sheet = sheet
        # A question across audits wants each one's main result.
        self._kind = "digest" if sheet.kind.reports == "topic" else sheet.part.kind
        self._ranker = sheet.desk.domain.weights("answer_sentences", Ranker)
        self.scores: dict[int, float] = {}

    @cached_property
    def matches(self) -> Matches:
        return Matches(self._sheet, self.report_id, list(self.statements.values()), self.marks)

    def features(self, row: Row | None) -> Features:
        """Of a statement, or with None of the report's being silent on the question."""
        sheet = self._sheet
        fit = sheet.fits.get(self.report_id, max(sheet.fits.values(), default=1.0))
        is_follow_up = self.matches.is_follow_up
        own = {"fit": math.log(max(fit, 0.001)), f"{self._kind}: follow-up report": is_follow_up and row is not None}
        own["unasked report"] = self.report_id not in sheet.reports
        if row is not None:
            return own | self.matches.features(row, self._kind)
        marks = {mark for some in self.marks.values() for mark in some}
        return own | {"silent fit": own["fit"]} | self.matches.silence(self._kind, marks)

    def bearing(self, row: Row | None) -> float:
        number = row["id"] if row else -1
        if number not in self.scores:
            self.scores[number] = round(self._ranker.score(self.features(row)), 6)
        return self.scores[number]

    def of(self, elements: Iterable[str], speaker: str | None = "auditor") -> list[Row]:
        wanted = set(elements)
        rows = [row for row in self.statements.values() if row["element"] in wanted]
        return [row for row in rows if speaker in (None, row["speaker"]) or row["speaker"] == "author"]

    @property
    def unmentioned(self) -> str:
        """The words of the question that it lacks, as a list in words."""
        return listed([term.word for term in self.matches.unmentioned], "or")

    def label(self, name: str) -> str:
        """The phrase of this name, with any words of the question that the report lacks."""
        phrase, words = self._sheet.declared.phrase, self.unmentioned
        return phrase("unmentioned", label=phrase(name), words=words) if words else phrase(name)

    def marked(self, mark: str) -> list[Row]:
        return [self.statements[number] for number, marks in self.marks.items() if mark in marks]

    def best(self, rows: Iterable[Row], most: int) -> list[Row]:
        """The most telling first, none of them a repeat or an item of another."""
        kept: list[Row] = []
        rows = (row for row in rows if self._kind == FACT or row["id"] in self.marks or not _is_field(row))
        for row in sorted(rows, key=lambda row: (-self.bearing(row), row["id"])):
            if len(kept) == most:
                break
            if not any(repeats(row, one) or row in self.whole(one) or one in self.whole(row) for one in kept):
                kept.append(row)
        return kept

    def is_scrap(self, row: Row) -> bool:
        """Whether it is a bare heading, or a sentence that the page's layout cut short."""
        words = row["text"].split()
        is_bare = len(words) < 3 and row["id"] not in self.marks
        return (is_bare or words[-1] in STOP_WORDS) and not self.whole(row)[1:]

    def whole(self, row: Row, *, with_siblings: bool = True) -> list[Row]:
        """A list's items come with the words that introduce them, and those words with their items."""
        lead_in = self.statements.get(row["lead_in_id"], row)
        items = self._items.get(lead_in["id"], [])
        if lead_in is not row and (not with_siblings or row not in items[:_MOST_ITEMS]):
            return [lead_in, row]
        return [lead_in, *items[:_MOST_ITEMS]]

    @cached_property
    def _items(self) -> dict[int, list[Row]]:
        items = defaultdict(list)
        for row in self.statements.values():
            if row["lead_in_id"] is not None:
                items[row["lead_in_id"]].append(row)
        return items


def _is_field(row: Row) -> bool:
    """A line of a form, which only a question of fact can want: "Completion date: June 30"."""
    return row["element"] in ("background", "response") and _FIELD.fullmatch(row["text"]) is not None


def repeats(row: Row, earlier: Row) -> bool:
    """One with a figure of its own says something new."""
    words, said = set(stems(row["text"])), set(stems(earlier["text"]))
    return len(words & said) > _ALIKE * len(words) and not any(word.isdigit() for word in words - said)


def readings(sheet: Sheet, reports: Sequence[int]) -> list[Reading]:
    """To choose among. The rows that are then used are queried, and go on the record."""
    read = {number: rows_of(*pair) for number, pair in sheet.desk.register.readings(reports).items()}
    return [Reading(sheet, one, read[one]["register_statements"], _marks(read[one])) for one in reports if one in read]


def _marks(tables: Mapping[str, Sequence[Row]]) -> dict[int, set[str]]:
    """What the register's other tables say of each statement."""
    marks: dict[int, set[str]] = defaultdict(set)
    for row in tables["register_amounts"]:
        marks[row["statement_id"]] |= {f"sum {'retold' if row['retold'] else row['kind']}"}
        marks[row["statement_id"]] |= {name for name in ("headline", "refund") if row[name]}
        marks[row["statement_id"]] |= {row["basis"]} & {"federal_share"}
    for row in tables["register_samples"]:
        marks[row["statement_id"]].add("main sample" if row["main"] else "other sample")
    for row in tables["register_follow_ups"]:
        marks[row["statement_id"]].add("counted status" if row["how_many"] else "status")
    for row in tables["register_reports"]:
        marks[row["response_statement_id"]].add("main response")
    return marks
