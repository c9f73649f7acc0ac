"""A corpus, open for reading. Every query goes through the guard."""

import math
import shutil
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property, lru_cache, partial
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, Self

from tieout.contracts.base import Value
from tieout.contracts.errors import QueryRefused
from tieout.contracts.query import Result
from tieout.contracts.settings import Settings
from tieout.corpus.catalog import describe, with_register
from tieout.corpus.connect.database import Database
from tieout.corpus.connect.opening import Connection, connect
from tieout.corpus.guard.rewrite import Guard, Guarded
from tieout.corpus.guard.views import Layout, Wanted, own_layout
from tieout.corpus.local import Memory, RegisterTables, gather
from tieout.corpus.store_layout import index_folder, register_path
from tieout.domain.folder import recorded_domain

if TYPE_CHECKING:
    from tieout.corpus.search.index import Index

_DIGITS = 13
"""Sums of floats differ in their last digits with the order of the rows. Cents are always kept."""
_EVERY_ROW = 2**30
_RECENT = 24
"""Results kept. Each task of a run reads the same few texts again."""
_FEW = 100
"""Reports. A result with no limit on rows is kept only for a scope this small."""


class Corpus:
    """May be shared by threads."""

    def __init__(self, connection: Connection, settings: Settings) -> None:
        self.label = connection.label
        """The path or URL, without any password."""
        self.catalog = connection.layout.catalog
        self.catalog_path = connection.catalog_path
        """The file that maps a connected database. None for Tieout's own store."""
        self.is_sample = connection.meta.get("sample") == "true"
        self.domain = recorded_domain(connection.meta, settings)
        self._connection = connection
        self._layout = connection.layout
        if connection.catalog_path:
            self._layout = replace(connection.layout, local_tags=self._local_tags)
        self._tags: list[tuple[int, str, str, bool]] | None = None
        self._settings = settings
        self._guard = Guard(self.catalog)
        self._fingerprint = connection.meta.get("fingerprint")
        self._index: Index | None = None
        self._memory = Memory()
        self._lock = threading.RLock()
        # Nobody can write to a DuckDB file while we have it open. Any other database may change between two queries.
        self._recent = lru_cache(_RECENT if connection.database.dialect == "duckdb" else 0)(self._run)

    def query(
        self,
        sql: str,
        *,
        scope: Collection[int] | None = None,
        today: date | None = None,
        dialect: str = "duckdb",
        whole: bool = False,
        own: bool = False,
        register: RegisterTables | None = None,
    ) -> Result:
        """Rows of visible reports, and with a scope only of those in it. Raises QueryRefused.

        An `own` query is one that no person or model wrote, and needs no process apart. `whole` is that too, and
        lifts the limit on rows.
        """
        most = _EVERY_ROW if whole else self._settings.max_rows
        asked = sql, None if scope is None else frozenset(scope), today or date.today(), dialect, most, own or whole
        local = self._run_locally(*asked, register) if register and "regist" in sql.lower() else None
        may_be_large = whole and (scope is None or len(scope) > _FEW)
        guarded, found, readings = local or (*(self._run if may_be_large else self._recent)(*asked), None)
        return Result.model_construct(
            sql=sql,
            executed_sql=guarded.sql,
            columns=list(guarded.columns),
            rows=_values(guarded, found[:most]),
            truncated=len(found) > most,
            readings=readings,
        )

    def records(self, sql: str, scope: Collection[int] | None = None) -> list[dict[str, Any]]:
        """Every row of a query of our own."""
        return self.query(sql, scope=scope, whole=True).records()

    def _run_locally(
        self,
        sql: str,
        scope: frozenset[int] | None,
        today: date,
        dialect: str,
        most: int,
        own: bool,
        register: RegisterTables,
    ) -> tuple[Guarded, list[tuple[Any, ...]], str] | None:
        """None if the query names no table of the register."""
        guard, layout = self._with_register
        guarded = guard.rewrite(sql, layout, scope=scope, today=today, limit=most + 1, dialect=dialect)
        if not any(layout.catalog.tables[name].local for name in guarded.reads):
            return None
        run = self._run if scope is None else self._recent

        def fetch(select: str) -> list[list[Value]]:
            return _values(*run(select, scope, today, "duckdb", _EVERY_ROW, True))

        tables, readings = gather(guarded.reads, layout.catalog, fetch, register)
        with self._memory.holding(tables, own=own) as database, _time_limit(self._settings.query_seconds) as seconds:
            return guarded, _rows(database, guarded, seconds, own), readings

    @cached_property
    def _with_register(self) -> tuple[Guard, Layout]:
        catalog = with_register(self.catalog)
        return Guard(catalog), own_layout(catalog, "duckdb")

    def _run(
        self, sql: str, scope: frozenset[int] | None, today: date, dialect: str, most: int, own: bool
    ) -> tuple[Guarded, list[tuple[Any, ...]]]:
        rewrite = partial(
            self._guard.rewrite, sql, self._layout, scope=scope, today=today, limit=most + 1, dialect=dialect
        )
        guarded = rewrite()
        with _time_limit(self._settings.query_seconds) as seconds:
            deadline = monotonic() + seconds
            try:
                return guarded, _rows(self._connection.database, guarded, seconds, own)
            except QueryRefused:
                guarded = rewrite(fenced=True)
                return guarded, _rows(self._connection.database, guarded, max(deadline - monotonic(), seconds / 2), own)

    @property
    def fingerprint(self) -> str:
        """Changes whenever anything that a query can see does."""
        with self._lock:
            if self._fingerprint is None:
                from tieout.corpus.connect.fingerprint import fingerprint

                self._fingerprint = fingerprint(self._connection, self.domain)
            return self._fingerprint

    @property
    def index_folder(self) -> Path:
        return index_folder(self._connection.index_place, self.fingerprint)

    @property
    def cache_folder(self) -> Path:
        """For what can be made again from this corpus."""
        return self.index_folder.parent

    @property
    def register_path(self) -> Path:
        return register_path(self._connection.index_place)

    @property
    def index(self) -> "Index":
        with self._lock:
            if self._index is None:
                from tieout.corpus.search.index import ensure_index

                self._index = ensure_index(self)
                if self.catalog_path:
                    _drop_old_indexes(self.index_folder)
            return self._index

    def _local_tags(self, scope: Collection[int] | None, wanted: Wanted) -> str:
        from tieout.corpus.connect.tags import tags_as_sql
        from tieout.corpus.search.build import stored_tags

        with self._lock:
            if self._tags is None:
                self.index  # noqa: B018  # The tags are derived as the index is built.
                self._tags = stored_tags(self.index_folder)
        return tags_as_sql(self._tags, self._layout.dialect, scope, wanted)

    def describe(self) -> str:
        """The catalog and the example queries, for a prompt."""
        return describe(with_register(self.catalog))

    def close(self) -> None:
        self._recent.cache_clear()
        self._memory.close()
        self._connection.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def open_corpus(settings: Settings) -> Corpus:
    """The corpus at `settings.db`, as it is now. Raises UsageError if there is none that can be read."""
    return Corpus(connect(settings), settings)


def _rows(database: Database, guarded: Guarded, seconds: float, own: bool) -> list[tuple[Any, ...]]:
    return (database.rows_apart if guarded.is_costly and not own else database.rows)(guarded.sql, seconds)


@contextmanager
def _time_limit(seconds: float) -> Iterator[float]:
    try:
        yield seconds
    except TimeoutError:
        raise QueryRefused(
            f"The query was stopped at the time limit of {seconds:g} s. Narrow it, or raise the setting query_seconds."
        ) from None


def _drop_old_indexes(current: Path) -> None:
    """A connected database gets a new index at each change. The last before it stays, for a run that is under way."""
    with suppress(OSError):
        others = [each for each in current.parent.iterdir() if each != current and each.name.isalnum()]
        for old in sorted(others, key=lambda each: each.stat().st_mtime_ns)[:-1]:
            shutil.rmtree(old)


_PLAIN = (str, int, bool, type(None))


def _values(guarded: Guarded, found: list[tuple[Any, ...]]) -> list[list[Value]]:
    rows = [[cell if type(cell) in _PLAIN else _json_safe(cell) for cell in row] for row in found]
    for position in guarded.booleans:
        for row in rows:
            row[position] = None if row[position] is None else bool(row[position])
    return rows


def _json_safe(cell: object) -> Value:
    if isinstance(cell, Decimal) and cell.is_finite() and cell.as_tuple().exponent == 0:
        return int(cell)
    if isinstance(cell, float | Decimal):
        number = float(cell)
        if not math.isfinite(number):
            return None
        return round(number, 2) if abs(number) >= 10 ** (_DIGITS - 2) else float(f"{number:.{_DIGITS}g}") + 0.0
    if isinstance(cell, datetime):
        return cell.isoformat(sep=" ")
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return str(cell).removesuffix(", 0:00:00")
    if isinstance(cell, bytes | memoryview):
        return bytes(cell).decode("utf-8", errors="replace")
    if isinstance(cell, list | tuple):
        return f"[{', '.join('NULL' if item is None else str(_json_safe(item)) for item in cell)}]"
    return str(cell)
