"""Queries that name the register. They run in memory, on its rows and a copy of the other columns that they read.

So they give the same rows on every kind of database, and nothing is written to a connected one.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from pydantic_core import to_json

from tieout.corpus.catalog import Catalog
from tieout.corpus.connect.duckdb import DuckDatabase
from tieout.corpus.quoting import identifier

RegisterTables = Callable[[Collection[str], Collection[int]], tuple[dict[str, str], str]]
"""For some tables and reports: each table as JSON Lines, and a digest of the readings behind them."""

_TYPES = {"integer": "BIGINT", "real": "DOUBLE", "text": "VARCHAR", "boolean": "BOOLEAN"}


def load(
    reads: Mapping[str, Collection[str]],
    catalog: Catalog,
    fetch: Callable[[str], list[dict[str, Any]]],
    register: RegisterTables,
) -> tuple[DuckDatabase, str]:
    """A database of the columns that a query reads, and the digest of its readings. `fetch` keeps to the scope."""
    wanted = _with_links(reads, catalog)
    stored = {
        name: fetch(f"SELECT {', '.join(map(identifier, columns))} FROM {name}")
        for name, columns in wanted.items()
        if not catalog.tables[name].local
    }
    tables, readings = register(sorted(wanted.keys() - stored.keys()), [row["id"] for row in stored["reports"]])
    tables |= {name: json_lines(rows) for name, rows in stored.items()}
    types = {name: {c: _TYPES[catalog.tables[name].columns[c].type] for c in wanted[name]} for name in wanted}
    return DuckDatabase({name: (types[name], tables[name]) for name in wanted}), readings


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
