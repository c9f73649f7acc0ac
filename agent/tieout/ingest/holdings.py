"""The reports that a corpus holds, as their files gave them, and whether one that arrives is new."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from typing import Any, Literal, NamedTuple

from tieout.contracts.corpus import AuditReport
from tieout.corpus.numbers import number_of
from tieout.ingest.identity import plain
from tieout.ingest.origins import Origins
from tieout.ingest.reading import Read
from tieout.ingest.store import Store, connect

Outcome = Literal["added", "updated", "unchanged"]

BATCH = 200
"""How many stored reports are read at once."""


class Held(NamedTuple):
    """What is known of a stored report without reading it."""

    report_id: int
    source: str
    hash: str
    hidden: bool


class Entry(NamedTuple):
    """A report as its file gave it, and the fields that a user has set since."""

    report_id: int
    report: AuditReport
    source: str
    corrections: Mapping[str, Any]
    line: str | None = None
    """`as_line(report)`, where that is at hand."""

    @property
    def corrected(self) -> AuditReport:
        if not self.corrections:
            return self.report
        return AuditReport.model_validate(self.report.model_dump(exclude_defaults=True) | dict(self.corrections))


def as_line(report: AuditReport) -> str:
    return report.model_dump_json(exclude_defaults=True)


def content_hash(line: str) -> str:
    return hashlib.sha256(line.encode()).hexdigest()[:32]


def entries(store: Store, report_ids: Collection[int]) -> Iterator[Entry]:
    """In order of id, a few at a time, so that a corpus of any size fits in memory."""
    ordered = sorted(report_ids)
    for start in range(0, len(ordered), BATCH):
        ids = ordered[start : start + BATCH]
        for report_id, record, source, corrections in store.rows(
            "SELECT report_id, record, source, corrections FROM tieout_records "
            f"WHERE report_id BETWEEN {ids[0]} AND {ids[-1]} AND report_id IN ({','.join(map(str, ids))}) ORDER BY 1"
        ):
            yield Entry(report_id, AuditReport.model_validate_json(record), source, json.loads(corrections or "{}"))


class Holdings:
    """What the corpus holds. It works out a change without making it, as a dry run needs. `Writer` makes it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.held: dict[str, Held] = {}
        self._set_apart: dict[str, list[str]] = defaultdict(list)
        self._corrections: dict[int, dict[str, Any]] = {}
        self._read: dict[int, Entry] = {}
        sources: dict[str, str] = {}
        sql = (
            "SELECT s.external_id, report_id, source, hash, hidden, corrections "
            "FROM tieout_records s JOIN reports ON id = report_id"
        )
        for name, report_id, source, stored_hash, hidden, corrections in store.rows(sql) if store.meta else ():
            self.held[name] = Held(report_id, sources.setdefault(source, source), stored_hash, hidden)
            if number_of(name) != name:
                self._set_apart[number_of(name)].append(name)
            if corrections:
                self._corrections[report_id] = json.loads(corrections)

    def entry(self, report_id: int) -> Entry:
        # A file that comes again mostly comes in the order in which it was numbered, so read ahead when it does.
        if report_id not in self._read:
            ahead = range(report_id, report_id + (BATCH if report_id - 1 in self._read else 1))
            self._read = {entry.report_id: entry for entry in entries(self.store, ahead)}
        return self._read[report_id]

    @cached_property
    def origins(self) -> Origins:
        return Origins(self.store)

    def numbered(self, number: str) -> list[str]:
        """The external ids of the reports that have this number."""
        return [number] * (number in self.held) + self._set_apart.get(number, [])

    def titled(self, title: str) -> set[int]:
        return self._titles.get(plain(title), set())

    @cached_property
    def _titles(self) -> Mapping[str, set[int]]:
        titles = defaultdict(set)
        for report_id, title in self.store.rows("SELECT id, title FROM reports") if self.store.meta else ():
            titles[plain(title)].add(report_id)
        return titles

    def read_from(self, sha256: str) -> Held | None:
        """For a document with no number that was stored before hashes were kept: its id ends with the hash's start."""
        return self._by_ending.get(f"-{sha256[:8]}")

    @cached_property
    def _by_ending(self) -> Mapping[str, Held]:
        return {name[-9:]: held for name, held in sorted(self.held.items(), key=lambda pair: -pair[1].report_id)}

    def has(self, report: AuditReport) -> bool:
        held = self.held.get(report.external_id)
        return held is not None and content_hash(as_line(self._over(held, report, "", {}).corrected)) == held.hash

    def put(self, read: Read) -> Outcome:
        """Take a report from a file. Each comes at most once in a change."""
        report, source = read.report, read.file.base
        outcome: Outcome
        if read.held_as is None:
            report_id, outcome = self.add(report, source, read.corrections, read.line), "added"
        else:
            held = self.held[read.held_as]
            report_id, outcome = held.report_id, "unchanged" if self.has(report) else "updated"
            if outcome == "updated":
                self.replace(self._over(held, report, source, read.corrections))
        for path in read.also:
            self.origins.note(report_id, path, None)
        self.origins.note(report_id, read.file.path, read.original, updated=outcome == "updated")
        return outcome

    def retire(self, name: str) -> bool:
        """Hide a report that its publisher has replaced, unless it is hidden or a user has brought it back."""
        entry = self.entry(self.held[name].report_id)
        if self.held[name].hidden or "hidden" in entry.corrections:
            return False
        self.replace(entry._replace(report=entry.report.model_copy(update={"hidden": True})))
        return True

    def add(self, report: AuditReport, source: str, corrections: Mapping[str, Any], line: str | None) -> int:
        """Does nothing in a dry run. `Writer` stores the report and returns its N."""
        return 0

    def replace(self, entry: Entry) -> None:
        """Does nothing in a dry run. `Writer` stores the new entry."""

    def _over(self, held: Held, report: AuditReport, source: str, corrections: Mapping[str, Any]) -> Entry:
        if held.hidden and "hidden" not in report.model_fields_set:
            report = report.model_copy(update={"hidden": True})
        return Entry(held.report_id, report, source, {**corrections, **self._corrections.get(held.report_id, {})})


@contextmanager
def rehearsing(db: str) -> Iterator[Holdings]:
    with closing(connect(db)) as store:
        yield Holdings(store)
