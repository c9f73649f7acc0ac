"""From a path or URL to an open database, and the places of the catalog's tables in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.corpus.catalog import own_catalog
from tieout.corpus.connect_duckdb import DuckDatabase
from tieout.corpus.guard_views import Layout, own_layout
from tieout.corpus.store_layout import check_format


class Database(Protocol):
    dialect: str

    def rows(self, sql: str, seconds: float) -> list[tuple[Any, ...]]:
        """Raises QueryRefused, or TimeoutError."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Connection:
    label: str
    database: Database
    layout: Layout
    meta: Mapping[str, str] = field(default_factory=dict)


def connect(settings: Settings) -> Connection:
    if not settings.db or not Path(settings.db).is_file():
        raise UsageError(f"There is no corpus at {settings.db}. Make one with `tieout ingest`.")
    database = DuckDatabase(Path(settings.db))
    meta = dict(database.rows("SELECT key, value FROM tieout_meta", 30))
    check_format(meta, settings.db)
    return Connection(settings.db, database, own_layout(own_catalog(), "duckdb"), meta)
