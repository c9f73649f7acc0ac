"""The reports that a corpus holds, as their files gave them, and whether one that arrives is new."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any, Literal, NamedTuple

from tieout.contracts.corpus import AuditReport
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
    """By itself it only says what would happen. A Writer also does it."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.held: dict[str, Held] = {}
        self._corrections: dict[int, dict[str, Any]] = {}
        self._read: dict[int, Entry] = {}
        sources: dict[str, str] = {}
        sql = (
            "SELECT s.external_id, report_id, source, hash, hidden, corrections "
            "FROM tieout_records s JOIN reports ON id = report_id"
        )
        for name, report_id, source, stored_hash, hidden, corrections in store.rows(sql) if store.meta else ():
            self.held[name] = Held(report_id, sources.setdefault(source, source), stored_hash, hidden)
            if corrections:
                self._corrections[report_id] = json.loads(corrections)

    def entry(self, report_id: int) -> Entry:
        # A file that comes again mostly comes in the order in which it was numbered, so read ahead when it does.
        if report_id not in self._read:
            ahead = range(report_id, report_id + (BATCH if report_id - 1 in self._read else 1))
            self._read = {entry.report_id: entry for entry in entries(self.store, ahead)}
        return self._read[report_id]

    def is_corrected(self, name: str) -> bool:
        return name in self.held and self.held[name].report_id in self._corrections

    def has(self, report: AuditReport) -> bool:
        held = self.held.get(report.external_id)
        return held is not None and content_hash(as_line(self._over(held, report, "", {}).corrected)) == held.hash

    def put(self, report: AuditReport, source: str, corrections: Mapping[str, Any], line: str | None) -> Outcome:
        """Take a report from a file. Each external id comes at most once in a change."""
        held = self.held.get(report.external_id)
        if held is None:
            self.add(report, source, corrections, line)
            return "added"
        if self.has(report):
            return "unchanged"
        self.replace(self._over(held, report, source, corrections))
        return "updated"

    def add(self, report: AuditReport, source: str, corrections: Mapping[str, Any], line: str | None) -> None:
        """For a Writer to do."""

    def replace(self, entry: Entry) -> None:
        """For a Writer to do."""

    def _over(self, held: Held, report: AuditReport, source: str, corrections: Mapping[str, Any]) -> Entry:
        if held.hidden and "hidden" not in report.model_fields_set:
            report = report.model_copy(update={"hidden": True})
        return Entry(held.report_id, report, source, {**corrections, **self._corrections.get(held.report_id, {})})


@contextmanager
def rehearsing(db: str) -> Iterator[Holdings]:
    with closing(connect(db)) as store:
        yield Holdings(store)
