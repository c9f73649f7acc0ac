"""Which files each report came from, and for a document its content hash and how it was read."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from tieout.corpus.store_layout import UPGRADED
from tieout.ingest.reading import Method, Original
from tieout.ingest.store import Store


class Origin(NamedTuple):
    report_id: int
    path: str
    original: Original | None = None
    superseded: bool = False
    """A later edition has taken its place."""


class Origins:
    """The files that each report came from. A look-up by hash or path sees only those stored before this change."""

    def __init__(self, store: Store) -> None:
        self.changed = False
        self._by_report: dict[int, dict[str, Origin]] = defaultdict(dict)
        self._by_hash: dict[str, set[int]] = defaultdict(set)
        self._by_path: dict[str, set[int]] = defaultdict(set)
        sql = "SELECT report_id, path, sha256, reading, superseded FROM tieout_files ORDER BY 1, 2"
        for report_id, path, sha256, reading, superseded in store.rows(sql) if UPGRADED in store.meta else ():
            original = None
            if sha256:
                read = json.loads(reading)
                original = Original(sha256, Method(*read["method"]), tuple(read["warnings"]))
                self._by_hash[sha256].add(report_id)
                self._by_path[path].add(report_id)
            self._by_report[report_id][path] = Origin(report_id, path, original, superseded)

    def paths(self, report_id: int) -> list[str]:
        return list(self._by_report.get(report_id, ()))

    def documents_of(self, report_id: int) -> list[Origin]:
        """Without earlier editions."""
        return [one for one in self._by_report.get(report_id, {}).values() if one.original and not one.superseded]

    def documents_at(self, path: str) -> set[int]:
        return self._by_path.get(path, set())

    def with_hash(self, sha256: str) -> Origin | None:
        origins = (one for number in sorted(self._by_hash.get(sha256, ())) for one in self._by_report[number].values())
        found = (one for one in origins if one.original and one.original.sha256 == sha256)
        return min(found, key=lambda origin: origin.superseded, default=None)

    def note(self, report_id: int, path: str, original: Original | None, *, updated: bool = False) -> None:
        """`updated` says that this file has changed the report, so that its other documents are earlier editions."""
        origins = [Origin(report_id, path, original)]
        for other in self._by_report[report_id].values():
            if not original or not other.original or other.path == path:
                continue
            if other.original.sha256 == original.sha256:
                origins.append(Origin(report_id, other.path, original))
            elif updated:
                origins.append(other._replace(superseded=True))
        for origin in origins:
            self.changed |= self._by_report[report_id].get(origin.path) != origin
            self._by_report[report_id][origin.path] = origin

    def rows(self) -> Iterator[dict[str, Any]]:
        for origins in self._by_report.values():
            for report_id, path, original, superseded in origins.values():
                row = {"report_id": report_id, "path": path, "superseded": superseded}
                if original:
                    reading = json.dumps({"method": original.method, "warnings": original.warnings})
                    row |= {"sha256": original.sha256, "reading": reading}
                yield row
