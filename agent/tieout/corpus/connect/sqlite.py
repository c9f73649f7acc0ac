"""A read-only SQLite connection that can compute what DuckDB can.

SQLite lacks most functions of the catalog, and some that it has behave otherwise. The guard hands each such
expression to `tieout_value` or `tieout_aggregate`, which put the row's values into it and ask an empty DuckDB.
"""

import hashlib
import re
import sqlite3
from collections.abc import Callable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from tieout.contracts.errors import QueryRefused
from tieout.corpus.connect.duckdb import Calculator
from tieout.corpus.quoting import literal

_READS = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
_PRAGMAS = {"table_info", "table_xinfo", "read_uncommitted", "database_list"}


class _Connection(sqlite3.Connection):
    failure: str | None = None
    """SQLite drops the message of an error in a function of ours."""


def open_read_only(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=10, factory=_Connection)
    connection.text_factory = lambda data: data.decode("utf-8", errors="replace")
    for pragma in ("query_only", "case_sensitive_like"):
        connection.execute(f"PRAGMA {pragma} = ON")
    # The first use of json_each declares a table, which the authoriser would take for a write.
    connection.execute("SELECT * FROM json_each('[]')")
    connection.set_authorizer(_authorise)

    def noting(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            try:
                return function(*arguments)
            except QueryRefused as error:
                connection.failure = str(error).partition(": ")[2]
                raise

        return call

    class Aggregate:
        def __init__(self) -> None:
            self.rows: list[tuple[Any, ...]] = []

        def step(self, *row: Any) -> None:
            self.rows.append(row)

        def finalize(self) -> Any:
            return noting(_computed)(self.rows)

    connection.create_function("tieout_value", -1, noting(_value), deterministic=True)
    connection.create_function("tieout_matches", 2, noting(_matches), deterministic=True)
    # The built-in ones know only ASCII.
    connection.create_function("lower", 1, lambda text: text and str(text).lower(), deterministic=True)
    connection.create_function("upper", 1, lambda text: text and str(text).upper(), deterministic=True)
    connection.create_aggregate("tieout_aggregate", -1, Aggregate)
    connection.create_aggregate("tieout_checksum", -1, _Checksum)  # type: ignore[arg-type]
    return connection


class _Checksum:
    def __init__(self) -> None:
        self.total = 0

    def step(self, *row: object) -> None:
        self.total += int.from_bytes(hashlib.sha256(repr(row).encode()).digest()[:16])

    def finalize(self) -> str:
        return str(self.total)


def _authorise(action: int, first: str | None, *_: str | None) -> int:
    """A read-only file still allows ATTACH and VACUUM INTO, which make other files."""
    allowed = action in _READS or (action == sqlite3.SQLITE_PRAGMA and first in _PRAGMAS)
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


@cache
def _calculator() -> Calculator:
    return Calculator()


def _typed(value: object) -> str:
    """With the type that SQLite has for it, where DuckDB would take a narrower one."""
    if isinstance(value, int | float):
        return f"CAST({literal(repr(value))} AS {'BIGINT' if isinstance(value, int) else 'DOUBLE'})"
    return literal(None if value is None else str(value))


def _storable(value: object) -> object:
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, timedelta):
        return str(value).removesuffix(", 0:00:00")
    if isinstance(value, list):
        return f"[{', '.join('NULL' if item is None else str(item) for item in value)}]"
    return str(value) if isinstance(value, date | datetime | time) else value


@lru_cache(maxsize=4_096, typed=True)
def _value(expression: str, *values: object) -> object:
    return _computed([(expression, *values)])


def _computed(rows: list[tuple[Any, ...]]) -> object:
    """Each row is the expression, over the columns v0, v1 and so on, and then their values."""
    if not rows:
        return None
    names = ", ".join(f"v{number}" for number in range(len(rows[0])))
    values = ", ".join(f"({', '.join(map(_typed, (*row[1:], None)))})" for row in rows)
    return _storable(_calculator().value(f"SELECT {rows[0][0]} FROM (VALUES {values}) AS v({names})"))


def _matches(text: object, pattern: object) -> object:
    if text is None or pattern is None:
        return None
    if quick := _quick_pattern(str(pattern)):
        return quick.search(str(text)) is not None
    return _value("regexp_matches(v0, v1)", str(text), str(pattern))


@lru_cache(maxsize=256)
def _quick_pattern(pattern: str) -> re.Pattern[str] | None:
    """Python's engine is the quicker, but can backtrack for ever and ignores the time limit. It gets the plain ones."""
    repeats = len(re.findall(r"[*+{]", pattern))
    choices = pattern.count("?") + pattern.count("(")
    if repeats > 1 or choices > 8 or not pattern.isascii() or re.search(r"\)[*+{]|\[:|\$|\\\d|\(\?[=!<]", pattern):
        return None
    try:
        return re.compile(pattern, re.ASCII)
    except re.error:
        return None
