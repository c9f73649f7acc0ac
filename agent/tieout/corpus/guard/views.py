"""Each catalog table as a query sees it: its listed columns, and the rows that are visible and in scope."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tieout.corpus.catalog import Catalog

TAGS = "report_tags"

Wanted = Mapping[str, Collection[str]]
"""The values to which a query's own conditions confine some columns of a table."""

_FEW = 400
"""Up to this many ids, skipping the rows between them saves more than testing each row costs."""


class StoredTable(NamedTuple):
    """Where a catalog table is in a database, as SQL in that database's dialect."""

    source: str
    columns: Mapping[str, str]
    where: str | None = None


@dataclass(frozen=True)
class Layout:
    dialect: str
    catalog: Catalog
    places: Mapping[str, StoredTable]
    local_tags: Callable[[Collection[int] | None, Wanted], str] | None = field(default=None, compare=False)
    """For a database that has no table of tags: a source that carries them in the query itself."""
    is_large: bool = False
    """A DuckDB store so large that reading a whole column of text is what a query would spend its time on."""

    def view(self, table: str, columns: Sequence[str], scope: "Confinement", wanted: Wanted | None = None) -> str:
        place = self.places[table]
        source = self.local_tags(scope.ids, wanted or {}) if table == TAGS and self.local_tags else place.source
        outputs = ", ".join(self._output(table, name) for name in columns) or "1 AS present"
        conditions = [f"({place.where})"] if place.where else []
        rules = self.catalog.tables[table]
        if rules.scope and scope.ids is not None:
            conditions.append(f"{place.columns[rules.scope]} IN ({scope.sql})" if scope.ids else "1 = 0")
        if self.is_large:
            conditions += self._shortcuts(table, scope, wanted or {})
        if link := rules.visible_through:
            conditions.append(f"{place.columns[link.column]} IN ({self.view(link.table, [link.key], scope)})")
        return f"SELECT {outputs} FROM {source}" + (f" WHERE {' AND '.join(conditions)}" if conditions else "")

    def _shortcuts(self, table: str, scope: "Confinement", wanted: Wanted) -> list[str]:
        """Conditions that change no result, and let a scan skip rows."""
        place, rules = self.places[table], self.catalog.tables[table]
        keys = {"id" if rules.scope else "report_id": scope.ids} if scope.ids else {}
        for key in ("id", "report_id"):
            values = wanted.get(key)
            if values and all(value.isascii() and value.isdecimal() for value in values):
                keys.setdefault(key, frozenset(map(int, values)))
        few = {key: sorted(ids) for key, ids in keys.items() if key in place.columns and len(ids) <= _FEW}
        return [_is_among(place.columns[key], ids) for key, ids in few.items()]

    def _output(self, table: str, name: str) -> str:
        sql = self.places[table].columns[name]
        if self.dialect == "postgres" and self.catalog.tables[table].columns[name].type == "text":
            sql = f'{sql} COLLATE "C"'  # Sorts by code point, as the other databases do.
        return sql if sql == f'"{name}"' else f'{sql} AS "{name}"'


def _is_among(column: str, ids: Sequence[int]) -> str:
    """`column IN (ids)` as a binary search. DuckDB tests this as it scans, and IN only after reading every column."""
    if len(ids) <= 12:
        return f"list_contains([{', '.join(map(str, ids))}], {column})"
    half = len(ids) // 2
    lower, upper = _is_among(column, ids[:half]), _is_among(column, ids[half:])
    return f"CASE WHEN {column} < {ids[half]} THEN {lower} ELSE {upper} END"


class Confinement:
    """A scope, written out once."""

    def __init__(self, ids: Collection[int] | None) -> None:
        self.ids = None if ids is None else frozenset(map(int, ids))
        self.sql = ", ".join(map(str, sorted(self.ids or ())))


def own_layout(catalog: Catalog, dialect: str, *, has_currency: bool = True) -> Layout:
    """Tieout's own store has the catalog's tables under their own names."""
    places = {
        name: StoredTable(f'"{name}"', {column: f'"{column}"' for column in table.columns}, table.visible)
        for name, table in catalog.tables.items()
    }
    if not has_currency:
        findings = places["findings"]
        places["findings"] = findings._replace(columns={**findings.columns, "currency": "CAST(NULL AS TEXT)"})
    return Layout(dialect, catalog, places)
