"""Each catalog table as a query sees it: its listed columns, and the rows that are visible and in scope."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from tieout.corpus.catalog import Catalog

TAGS = "report_tags"

TagFilter = Mapping[str, Collection[str]]
"""The values that a query confines `kind` or `value` to."""


@dataclass(frozen=True)
class Place:
    """Where a catalog table is in a database, as SQL in that database's dialect."""

    source: str
    columns: Mapping[str, str]
    where: str | None = None


@dataclass(frozen=True)
class Layout:
    dialect: str
    catalog: Catalog
    places: Mapping[str, Place]
    local_tags: Callable[[Collection[int] | None, TagFilter], str] | None = field(default=None, compare=False)
    """For a database that has no table of tags: a source that carries them in the query itself."""

    def view(self, table: str, columns: Sequence[str], scope: "Confinement", tags: TagFilter | None = None) -> str:
        place = self.places[table]
        source = self.local_tags(scope.ids, tags or {}) if table == TAGS and self.local_tags else place.source
        outputs = ", ".join(self._output(table, name) for name in columns) or "1 AS present"
        conditions = [f"({place.where})"] if place.where else []
        rules = self.catalog.tables[table]
        if rules.scope and scope.ids is not None:
            conditions.append(f"{place.columns[rules.scope]} IN ({scope.sql})" if scope.ids else "1 = 0")
        if link := rules.visible_through:
            conditions.append(f"{place.columns[link.column]} IN ({self.view(link.table, [link.key], scope)})")
        return f"SELECT {outputs} FROM {source}" + (f" WHERE {' AND '.join(conditions)}" if conditions else "")

    def _output(self, table: str, name: str) -> str:
        sql = self.places[table].columns[name]
        if self.dialect == "postgres" and self.catalog.tables[table].columns[name].type == "text":
            sql = f'{sql} COLLATE "C"'  # Sorts by code point, as the other databases do.
        return sql if sql == f'"{name}"' else f'{sql} AS "{name}"'


class Confinement:
    """A scope, written out once."""

    def __init__(self, ids: Collection[int] | None) -> None:
        self.ids = None if ids is None else frozenset(map(int, ids))
        self.sql = ", ".join(map(str, sorted(self.ids or ())))


def own_layout(catalog: Catalog, dialect: str) -> Layout:
    """Tieout's own store has the catalog's tables under their own names."""
    places = {
        name: Place(f'"{name}"', {column: f'"{column}"' for column in table.columns}, table.visible)
        for name, table in catalog.tables.items()
    }
    return Layout(dialect, catalog, places)
