"""A DuckDB file, opened so that even SQL which got past the guard changes nothing and reads no other file."""

import json
import threading
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from tieout.contracts.errors import QueryRefused, UsageError
from tieout.corpus.connect.workers import TOO_MUCH_MEMORY, Workers
from tieout.corpus.quoting import identifier, literal

JsonTable = tuple[Mapping[str, str], str]
"""The type of each column, and the rows as JSON Lines."""

_LOCKS = (
    "SET temp_directory = ''",
    "SET memory_limit = '700MB'",
    "SET enable_external_access = false",
    "SET disabled_filesystems = 'LocalFileSystem'",
    "SET lock_configuration = true",
)
"""In this order: each would stop the one before it."""
_FOR_MEMORY = Workers()
"""Tables in memory change from query to query, and a process takes too long to start for each."""
_SMALL = 50_000_000
"""Bytes. On less data than this, sharing a query among threads costs more than it saves."""


def _empty_instance(size: int = 0) -> duckdb.DuckDBPyConnection:
    """For `size` bytes of data."""
    off = ("autoinstall_known_extensions", "autoload_known_extensions", "python_enable_replacements")
    return duckdb.connect(":memory:", config={**dict.fromkeys(off, False), **({"threads": 1} if size < _SMALL else {})})


def size_of(tables: Mapping[str, JsonTable]) -> int:
    return sum(len(rows) for _, rows in tables.values())


class Calculator:
    """Evaluates expressions over values that it is given. It has no table and no file."""

    def __init__(self) -> None:
        self._connection = _empty_instance()
        self._connection.execute(";".join(_LOCKS))
        self._lock = threading.Lock()

    def value(self, sql: str) -> object:
        try:
            with self._lock:
                return self._connection.execute(sql).fetchall()[0][0]
        except duckdb.Error as error:
            raise QueryRefused(f"The database could not run the query: {_cause(error)}") from None


class DuckDatabase:
    dialect = "duckdb"

    def __init__(self, source: Path | Mapping[str, JsonTable]) -> None:
        """A file, or tables to hold in memory."""
        # DuckDB keeps one instance for each path, and would serve a file that an ingest has since replaced. A
        # nameless instance with the file attached holds on to the file that it opened, and to that one alone.
        self._connection = _empty_instance(source.stat().st_size if isinstance(source, Path) else size_of(source))
        self._held: dict[str, JsonTable] = {}
        self._opening = threading.Lock()
        self._source = source.resolve() if isinstance(source, Path) else source
        self._version = _version(self._source)
        self._reopen = partial(DuckDatabase, self._source)
        self._workers = Workers() if isinstance(source, Path) else _FOR_MEMORY
        if isinstance(source, Path):
            self._attach(source)
        else:
            self._connection.execute("ATTACH ':memory:' AS tieout_corpus")
            self.hold(source)
        self._connection.execute(";".join(("USE tieout_corpus", "DETACH memory", *_LOCKS)))

    def hold(self, tables: Mapping[str, JsonTable]) -> None:
        """These take the place of the tables of the same names in memory. One that is there already stays."""
        self._reopen = partial(DuckDatabase, tables)
        for name, (columns, rows) in tables.items():
            if self._held.get(name) == (columns, rows):
                continue
            self._connection.execute(
                f"CREATE OR REPLACE TABLE tieout_corpus.{identifier(name)} AS"
                f" SELECT unnest(from_json(line, {literal(json.dumps(columns))}))"
                " FROM (SELECT unnest(string_split(?, chr(10))) AS line) WHERE line <> ''",
                [rows],
            )
            self._held[name] = columns, rows

    def _attach(self, path: Path) -> None:
        try:
            self._connection.execute(f"ATTACH {literal(path.resolve())} AS tieout_corpus (READ_ONLY, TYPE duckdb)")
        except duckdb.Error as error:
            self._connection.close()
            if is_locked(error) or "already attached" in str(error):
                raise UsageError(f"{path} is open for writing in another program. Close it there first.") from None
            raise UsageError(f"{path} cannot be read as a corpus: {_cause(error)}") from None

    def rows(self, sql: str, seconds: float) -> list[tuple[Any, ...]]:
        try:
            with self._opening:
                cursor = self._connection.cursor()
            with cursor:
                cursor.execute("USE tieout_corpus")
                statements = cursor.extract_statements(sql)
                if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
                    raise QueryRefused("Only one SELECT query is allowed: the corpus is read-only.")
                timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), _interrupt, [cursor])
                timer.daemon = True
                timer.start()
                try:
                    return cursor.execute(statements[0]).fetchall()
                finally:
                    timer.cancel()
        except duckdb.InterruptException:
            raise TimeoutError("The corpus did not answer in time.") from None
        except duckdb.OutOfMemoryException:
            raise QueryRefused(TOO_MUCH_MEMORY) from None
        except duckdb.Error as error:
            if "INTERRUPT" in str(error):
                raise TimeoutError("The corpus did not answer in time.") from None
            raise QueryRefused(f"The database could not run the query: {_cause(error)}") from None
        except RuntimeError as error:
            if isinstance(error.__cause__, KeyboardInterrupt) or "interrupted" in str(error):
                raise KeyboardInterrupt from None  # How DuckDB passes on Ctrl-C.
            raise

    def rows_apart(self, sql: str, seconds: float) -> list[tuple[Any, ...]]:
        if _version(self._source) == self._version:
            rows = self._workers.rows(self._reopen, sql, seconds)
            if _version(self._source) == self._version:
                return rows
        return self.rows(sql, seconds)  # An ingest has replaced the file, and only this process has the old one.

    def columns(self, source: str) -> list[str]:
        return [row[0] for row in self.rows(f"DESCRIBE SELECT * FROM {source}", 30)]

    def tables(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {}
        sql = (
            "SELECT table_name, column_name, data_type FROM duckdb_columns() "
            "WHERE database_name = 'tieout_corpus' AND schema_name = 'main' AND NOT internal "
            "ORDER BY table_name, column_index"
        )
        for table, column, kind in self.rows(sql, 30):
            found.setdefault(table, {})[column] = kind
        return found

    def close(self) -> None:
        if self._workers is not _FOR_MEMORY:
            self._workers.close()
        self._connection.close()


def _version(source: object) -> tuple[int, int] | None:
    if not (isinstance(source, Path) and source.is_file()):
        return None
    status = source.stat()
    return status.st_ino, status.st_mtime_ns


def is_locked(error: Exception) -> bool:
    """Whether DuckDB says that another program has the file open. Windows has its own words for it."""
    return any(words in str(error) for words in ("Could not set lock", "File is already open in"))


def _interrupt(cursor: duckdb.DuckDBPyConnection) -> None:
    try:
        cursor.interrupt()
    except duckdb.ConnectionException:
        return  # The query ended in the same instant.


def _cause(error: duckdb.Error) -> str:
    """Without the echo of the rewritten SQL, which is not what the user wrote."""
    return " ".join(str(error).partition("\nLINE ")[0].split())[:600]
