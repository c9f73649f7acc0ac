"""A SQLite file that several processes read and write side by side."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

_PATIENCE = 120
"""Seconds to wait for another writer."""


@contextmanager
def transaction(path: Path, schema: str | None = None) -> Iterator[sqlite3.Connection]:
    """With a schema it may write, and makes the file if there is none."""
    if schema:
        path.parent.mkdir(parents=True, exist_ok=True)
    address = f"{path.resolve().as_uri()}?mode={'rwc' if schema else 'rw'}"
    with closing(sqlite3.connect(address, timeout=_PATIENCE, uri=True)) as connection, connection:
        if schema:
            connection.executescript(f"BEGIN IMMEDIATE; {schema}")
        yield connection
