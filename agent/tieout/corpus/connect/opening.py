"""From a path or URL to an open database, and the places of the catalog's tables in it."""

import hashlib
import re
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from tieout.contracts.cache import config_folder
from tieout.contracts.errors import QueryRefused, UsageError
from tieout.contracts.settings import Settings
from tieout.corpus.catalog import own_catalog
from tieout.corpus.connect.database import Database
from tieout.corpus.connect.url import file_of, identity_of, kind_of, label_of
from tieout.corpus.guard.views import Layout, own_layout
from tieout.corpus.store_layout import UPGRADED, check_format

LARGE = 20_000
"""Reports, beyond which a query is written to skip the rows that it does not need."""
_HAS_META = {
    "duckdb": "SELECT 1 FROM duckdb_tables() WHERE table_name = 'tieout_meta'",
    "postgres": "SELECT 1 WHERE to_regclass('tieout_meta') IS NOT NULL",
}


@dataclass(frozen=True)
class Connection:
    label: str
    database: Database
    layout: Layout
    index_place: str
    """What store_layout.index_root is to be given."""
    meta: Mapping[str, str] = field(default_factory=dict)
    catalog_path: Path | None = None


def connect(settings: Settings) -> Connection:
    if not settings.db:
        raise UsageError("No corpus is named. Give one with --db.")
    label = label_of(settings.db)
    database = open_database(settings.db, settings.query_seconds)
    with ExitStack() as on_failure:
        on_failure.callback(database.close)
        connection = _own_store(database, label, settings) or _mapped(database, label, settings)
        on_failure.pop_all()
    return connection


def open_database(db: str, seconds: float) -> Database:
    path = file_of(db)
    dialect = _kind_of_file(Path(path)) if path is not None else kind_of(db)
    if path is not None and dialect == "duckdb":
        from tieout.corpus.connect.duckdb import DuckDatabase

        return DuckDatabase(Path(path))
    from tieout.corpus.connect.server import Server

    return Server(db, str(dialect), max(seconds, 30))


def _kind_of_file(path: Path) -> str:
    if path.is_dir():
        raise UsageError(f"{path} is a folder, not a corpus. To load its files: tieout ingest {path}")
    if not path.is_file():
        raise UsageError(f"There is no corpus at {path}. Check the path, or make one: tieout ingest FILES --db {path}")
    try:
        with path.open("rb") as file:
            start = file.read(16)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    if start == b"SQLite format 3\x00":
        return "sqlite"
    if start[8:12] == b"DUCK":
        return "duckdb"
    if not start:
        raise UsageError(f"{path} is an empty file, not a corpus.")
    raise UsageError(f"{path} is not a DuckDB or SQLite database. If it holds reports, load them: tieout ingest {path}")


def store_meta(database: Database) -> dict[str, str] | None:
    """The bookkeeping of a store that Tieout wrote. None for any other database."""
    if database.dialect not in _HAS_META:
        return None
    try:
        if not database.rows(_HAS_META[database.dialect], 30):
            return None
        return dict(database.rows("SELECT key, value FROM tieout_meta", 30))
    except QueryRefused as error:
        raise UsageError(f"The corpus cannot be read. {error}") from None


def _own_store(database: Database, label: str, settings: Settings) -> Connection | None:
    meta = store_meta(database)
    if meta is None:
        return None
    check_format(meta, label)
    if settings.catalog:
        from tieout.corpus.connect.mapping import is_mapping

        if is_mapping(settings.catalog):
            return None
        raise UsageError(
            f"{label} is Tieout's own store, which needs no catalog, and {settings.catalog} maps no table."
        )
    layout = own_layout(own_catalog(), database.dialect, has_currency=UPGRADED in meta)
    if database.dialect == "duckdb":
        try:
            ((reports,),) = database.rows("SELECT count(*) FROM reports", 30)
        except QueryRefused as error:
            raise UsageError(f"{label} is damaged. {error}") from None
        layout = replace(layout, is_large=reports > LARGE)
    return Connection(label, database, layout, label, meta)


def _mapped(database: Database, label: str, settings: Settings) -> Connection:
    from tieout.corpus.connect.mapping import read_layout

    path = settings.catalog or known_catalog(label)
    if not settings.catalog and not path.is_file():
        raise UsageError(
            f"{label} is not a Tieout corpus, and has no catalog yet. To read it in place, run: tieout connect {label}"
        )
    # Under a URL the index goes in the cache folder. Nothing is put beside a file that is not ours.
    return Connection(label, database, read_layout(path, database), _identity(label), catalog_path=path)


def _identity(db: str) -> str:
    path = file_of(db)
    return identity_of(db) if path is None else Path(path).resolve().as_uri()


def default_catalog(db: str) -> Path:
    """In the user's settings folder, so that it is found from any working folder."""
    identity = _identity(db)
    name = re.sub(r"[^A-Za-z0-9]+", "-", identity.rpartition("/")[2])[:40].strip("-")
    return config_folder() / "catalogs" / f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:10]}.toml"


def catalog_pointer(db: str) -> Path:
    """Holds the path of the catalog, when the user keeps it in a place of their own."""
    return default_catalog(db).with_suffix(".path")


def known_catalog(db: str) -> Path:
    pointer = catalog_pointer(db)
    return Path(pointer.read_text(encoding="utf-8")) if pointer.is_file() else default_catalog(db)
