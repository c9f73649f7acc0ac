"""Queries that name the register. They run in memory, on its rows and a copy of the other columns that they read.

So they give the same rows on every kind of database, and nothing is written to a connected one.
"""

import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from pydantic_core import to_json

from tieout.corpus.catalog import Catalog
from tieout.corpus.connect.duckdb import DuckDatabase, JsonTable, size_of
from tieout.corpus.quoting import identifier

RegisterTables = Callable[[Collection[str], Collection[int]], tuple[dict[str, str], str]]
"""For some tables and reports: each table as JSON Lines, and a digest of the readings behind them."""

_TYPES = {"integer": "BIGINT", "real": "DOUBLE", "text": "VARCHAR", "boolean": "BOOLEAN"}
_KEPT = 20_000_000
"""Characters. Larger tables get a database of their own, which is closed after the query."""


class Memory:
    """One database that queries of our own use in turn. Most of a run's queries read the same rows."""

    def __init__(self) -> None:
        self._database: DuckDatabase | None = None
        self._turn = threading.Lock()

    @contextmanager
    def holding(self, tables: Mapping[str, JsonTable], *, own: bool) -> Iterator[DuckDatabase]:
        """A query that may be slow, as a person's or a model's may, gets a database to itself."""
        if not own or size_of(tables) > _KEPT:
            with closing(DuckDatabase(tables)) as database:
                yield database
            return
        with self._turn:
            self._database = self._database or DuckDatabase({})
            try:
                self._database.hold(tables)
                yield self._database
            except BaseException:
                self.close()
                raise

    def close(self) -> None:
        database, self._database = self._database, None
        if database:
            database.close()


def gather(
    reads: Mapping[str, Collection[str]],
    catalog: Catalog,
    fetch: Callable[[str], Sequence[Sequence[Any]]],
    register: RegisterTables,
) -> tuple[dict[str, JsonTable], str]:
    """The columns that a query reads, and the digest of the readings. `fetch` keeps to the scope."""
    wanted = _with_links(reads, catalog)
    stored = {
        name: fetch(f"SELECT {', '.join(map(identifier, columns))} FROM {name}")
        for name, columns in wanted.items()
        if not catalog.tables[name].local
    }
    key = wanted["reports"].index("id")
    tables, readings = register(sorted(wanted.keys() - stored.keys()), [row[key] for row in stored["reports"]])
    # Most of the cost of a table is reading its JSON, so all its columns are taken now, for the queries to come.
    wanted |= {name: sorted(catalog.tables[name].columns) for name, rows in tables.items() if len(rows) < _KEPT}
    tables |= {name: json_lines(dict(zip(wanted[name], row, strict=True)) for row in stored[name]) for name in stored}
    types = {name: {c: _TYPES[catalog.tables[name].columns[c].type] for c in wanted[name]} for name in wanted}
    return {name: (types[name], tables[name]) for name in wanted}, readings


def json_lines(rows: Iterable[Mapping[str, Any]]) -> str:
    return b"\n".join(map(to_json, rows)).decode()


def _with_links(reads: Mapping[str, Collection[str]], catalog: Catalog) -> dict[str, list[str]]:
    """With the columns by which the guard tells whether a row is visible."""
    wanted = {name: set(columns) for name, columns in reads.items()}
    for name in reads:
        while link := catalog.tables[name].visible_through:
            wanted[name].add(link.column)
            wanted.setdefault(link.table, set()).add(link.key)
            name = link.table
    wanted["reports"].add("hidden")
    return {name: sorted(columns) for name, columns in wanted.items()}
