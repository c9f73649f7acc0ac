"""Readings and their rows, kept only to be quick. The file may be deleted: all of it can be made again."""

import sqlite3
import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_json

from tieout.register.sqlite_file import transaction

READING = "reading"
"""The part that holds the reading itself. The others are named for the register's tables."""

_SCHEMA = """
CREATE TABLE IF NOT EXISTS seen (
    corpus TEXT, report_id INTEGER, external_id TEXT, content TEXT, whole TEXT, PRIMARY KEY (corpus, report_id)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS parts (name TEXT, key TEXT, json TEXT, UNIQUE (name, key));
"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_UNUSED_SECONDS = 7 * 24 * 3600


class Seen(NamedTuple):
    """What one state of the corpus holds for a report, so that its text need not be fetched to find its reading."""

    report_id: int
    external_id: str
    content: str
    """A digest of its number and its words."""
    whole: str
    """A digest of all that a reader is given, with the ids of its rows."""


class Cache:
    """One file for each version of the reader and state of the domain. A row never changes once it is there."""

    def __init__(self, folder: Path, reader: str) -> None:
        self.path = folder / f"register-{reader}.sqlite"

    def seen(self, corpus: str, report_ids: Collection[int]) -> dict[int, Seen]:
        sql = f"SELECT report_id, external_id, content, whole FROM seen WHERE corpus = ? AND report_id {_AMONG}"
        return {row[0]: Seen(*row) for row in self._select(sql, corpus, report_ids)}

    def held(self, keys: Collection[str]) -> set[str]:
        return {key for (key,) in self._select(f"SELECT key FROM parts WHERE name = ? AND key {_AMONG}", READING, keys)}

    def part(self, name: str, keys: Collection[str]) -> dict[str, str]:
        return dict(self._select(f"SELECT key, json FROM parts WHERE name = ? AND key {_AMONG}", name, keys))

    def add(self, corpus: str, seen: Iterable[Seen], readings: Mapping[str, Mapping[str, str]]) -> None:
        """`readings`: for each key, its parts."""
        if not self.path.exists():
            self._drop_unused()
        parts = sorted((name, key, json) for key, each in readings.items() for name, json in each.items())
        with transaction(self.path, _SCHEMA) as file:
            file.executemany("INSERT OR IGNORE INTO seen VALUES (?, ?, ?, ?, ?)", [(corpus, *one) for one in seen])
            file.executemany("INSERT OR IGNORE INTO parts VALUES (?, ?, ?)", parts)

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)

    def _select(self, sql: str, name: str, among: Collection[object]) -> Sequence[Any]:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        with transaction(self.path) as file:
            return file.execute(sql, [name, to_json(list(among)).decode()]).fetchall()

    def _drop_unused(self) -> None:
        with suppress(OSError):
            for other in self.path.parent.glob("register-*.sqlite"):
                if time.time() - other.stat().st_mtime > _UNUSED_SECONDS:
                    other.unlink()


def is_damage(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
