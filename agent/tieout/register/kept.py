"""The user's part of the register: a model's readings, which were paid for, and people's corrections."""

import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from tieout.contracts.errors import UsageError
from tieout.contracts.register import Carried, Correction, Document, KeptReading, Reading
from tieout.register.sqlite_file import transaction

FORMAT_VERSION = 1

_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS readings (
    content TEXT, domain TEXT, digest TEXT, reading TEXT, PRIMARY KEY (content, domain)
);
CREATE TABLE IF NOT EXISTS corrections (number INTEGER PRIMARY KEY, correction TEXT UNIQUE);
CREATE TABLE IF NOT EXISTS replies (part TEXT PRIMARY KEY, reply TEXT);
PRAGMA user_version = {FORMAT_VERSION};
"""


def digest(*values: object) -> str:
    return hashlib.sha256(to_json(values)).hexdigest()[:24]


def content_of(document: Document) -> str:
    """What a model's reading rests on. Correcting a title or a date leaves it as it is."""
    return digest(document.external_id, [(text.table, text.column, text.text) for text in document.texts])


class Kept:
    """The file is made when there is first something to keep."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def digests(self, domain: str) -> dict[str, str]:
        """For each content that a model has read, a digest of its reading."""
        return dict(self._select("SELECT content, digest FROM readings WHERE domain = ?", domain))

    def reading(self, content: str, domain: str) -> Reading:
        ((json,),) = self._select("SELECT reading FROM readings WHERE content = ? AND domain = ?", content, domain)
        return KeptReading.model_validate_json(json).reading

    def carried(self) -> dict[str, Carried]:
        """All of it, by the report's number."""
        found: dict[str, Carried] = defaultdict(Carried)
        for (json,) in self._select("SELECT reading FROM readings ORDER BY content, domain"):
            kept = KeptReading.model_validate_json(json)
            found[kept.external_id].readings.append(kept)
        for correction in self.corrections():
            found[correction.external_id].corrections.append(correction)
        return dict(found)

    def corrections(self) -> list[Correction]:
        """The oldest first."""
        rows = self._select("SELECT correction FROM corrections ORDER BY number")
        return [Correction.model_validate_json(json) for (json,) in rows]

    def add(self, readings: Iterable[KeptReading] = (), corrections: Iterable[Correction] = ()) -> None:
        with self._open(_SCHEMA) as file:
            for one in readings:
                json = one.model_dump_json(exclude_defaults=True)
                row = one.content, one.domain, digest(json), json
                file.execute("INSERT OR REPLACE INTO readings VALUES (?, ?, ?, ?)", row)
            for correction in corrections:
                file.execute(
                    "INSERT OR IGNORE INTO corrections (correction) VALUES (?)", [correction.model_dump_json()]
                )

    def reply(self, part: str) -> str | None:
        """What a model said of a part of a report, which is kept so that a long one can be read in several goes."""
        return next((reply for (reply,) in self._select("SELECT reply FROM replies WHERE part = ?", part)), None)

    def add_replies(self, replies: Mapping[str, str]) -> None:
        with self._open(_SCHEMA) as file:
            file.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?)", replies.items())

    def _select(self, sql: str, *values: str) -> list[Any]:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        with self._open() as file:
            if (version := file.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
                raise UsageError(f"{self.path} is in format {version}, which a newer Tieout wrote. Upgrade Tieout.")
            return file.execute(sql, values).fetchall()

    @contextmanager
    def _open(self, schema: str | None = None) -> Iterator[sqlite3.Connection]:
        try:
            with transaction(self.path, schema) as file:
                yield file
        except sqlite3.Error as error:
            raise UsageError(
                f"{self.path}, which holds the register's corrections and model readings, cannot be used: {error}."
            ) from None
