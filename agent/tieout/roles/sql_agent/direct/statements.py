"""Choosing among one report's statements."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from tieout.roles.sql_agent.direct.sheet import Row, Sheet
from tieout.roles.sql_agent.direct.terms import Term, prepared, share
from tieout.text.stems import stems

_MOST_ITEMS = 8
_SURE = 0.8
_SAMPLED = 120
_ALIKE = 0.7
"""The share of its words from which a statement only repeats another."""


class Reading:
    """What the register has of one report, and how far each statement bears on the question."""

    def __init__(self, sheet: Sheet, report_id: int, statements: Sequence[Row]) -> None:
        self.report_id = report_id
        self.statements = {row["id"]: row for row in statements}
        self._sheet = sheet
        self._first = min(self.statements, default=0)

    @cached_property
    def focus(self) -> list[Term]:
        """The question's words beyond those that picked the report: they pick the statement.

        A name that is all over the report is the auditee's, by its initials or a short form.
        """
        source = self._sheet.sources[self.report_id]
        known = prepared(" . ".join([source.title, source.auditee or "", *source.programmes]))
        terms = [term for term in self._sheet.terms if not term.within(known)]
        some = [prepared(row["text"]) for row in islice(self.statements.values(), _SAMPLED)]
        return [term for term in terms if not term.is_name or sum(map(term.within, some)) <= max(1, len(some) // 8)]

    @cached_property
    def _findings(self) -> dict[int | None, float]:
        """How far each finding is what the question means, where there are several."""
        texts: dict[int | None, list[str]] = defaultdict(list)
        for row in self.statements.values():
            if row["finding"] is not None and row["element"] != "background":
                texts[row["finding"]].append(row["text"])
        if len(texts) < 2:
            return {}
        chosen = self._sheet.findings.get(self.report_id, ())
        return {number: share(self.focus, " ".join(some[:12])) + (number in chosen) for number, some in texts.items()}

    def bearing(self, row: Row) -> float:
        """From 0. A summary comes first in a report, and its sentences stand best alone."""
        early = 1 / (1 + (row["id"] - self._first) / 40)
        length = len(row["text"].split())
        awkward = (
            0.2 * (length < 7 and row["lead_in_id"] is None) + 0.2 * (length > 90) + 0.25 * (row["confidence"] < _SURE)
        )
        matches = share(self.focus, row["text"]) + 0.5 * self._findings.get(row["finding"], 0)
        return float(matches + 0.3 * early - awkward)

    def of(self, elements: Iterable[str], speaker: str | None = "auditor") -> list[Row]:
        wanted = set(elements)
        rows = [row for row in self.statements.values() if row["element"] in wanted]
        return [row for row in rows if speaker in (None, row["speaker"]) or row["speaker"] == "author"]

    def best(self, rows: Iterable[Row], most: int) -> list[Row]:
        """The most telling first, none of them a repeat or an item of another."""
        kept: list[Row] = []
        for row in sorted(rows, key=lambda row: (-round(self.bearing(row), 3), row["id"])):
            if len(kept) == most:
                break
            words = set(stems(row["text"]))
            is_repeat = any(len(words & set(stems(one["text"]))) > _ALIKE * len(words) for one in kept)
            if not is_repeat and not any(row in self.whole(one) or one in self.whole(row) for one in kept):
                kept.append(row)
        return kept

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


def readings(sheet: Sheet, reports: Sequence[int]) -> list[Reading]:
    by_report = defaultdict(list)
    for row in sheet.statements(reports):
        by_report[row["report_id"]].append(row)
    return [Reading(sheet, number, by_report[number]) for number in reports]
