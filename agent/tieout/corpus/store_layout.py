"""The layout of Tieout's own store: its tables, its format version, and where its search index lives."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from platformdirs import user_data_path

from tieout.contracts.cache import cache_folder
from tieout.contracts.errors import UsageError
from tieout.corpus.connect.url import file_of, identity_of

FORMAT_VERSION = 1
DEFAULT_DB = "tieout.duckdb"

_CHILD = {"id": "BIGINT", "report_id": "BIGINT", "position": "INTEGER"}

TABLES: Mapping[str, Mapping[str, str]] = {
    "reports": {
        "id": "BIGINT",
        "external_id": "TEXT",
        "title": "TEXT",
        "summary": "TEXT",
        "auditor": "TEXT",
        "auditee": "TEXT",
        "jurisdiction": "TEXT",
        "state": "TEXT",
        "report_type": "TEXT",
        "published": "TEXT",
        "year": "INTEGER",
        "url": "TEXT",
        "auditee_response": "TEXT",
        "hidden": "BOOLEAN",
    },
    "objectives": {**_CHILD, "text": "TEXT", "page": "INTEGER"},
    "findings": {
        **_CHILD,
        "text": "TEXT",
        "amount": "DOUBLE PRECISION",
        "ref": "TEXT",
        "page": "INTEGER",
        "currency": "TEXT",
    },
    "recommendations": {**_CHILD, "finding_id": "BIGINT", "text": "TEXT", "status": "TEXT", "page": "INTEGER"},
    "passages": {**_CHILD, "text": "TEXT", "page": "INTEGER"},
    "keywords": {"id": "BIGINT", "text": "TEXT"},
    "report_keywords": {"id": "BIGINT", "report_id": "BIGINT", "keyword_id": "BIGINT"},
    "report_tags": {"report_id": "BIGINT", "kind": "TEXT", "value": "TEXT", "derived": "BOOLEAN"},
    # Each report as its file gave it, metadata included, and the user's corrections. The tables above are
    # derived from these, which is what makes an export lossless and lets a correction outlive an ingest.
    "tieout_records": {
        "report_id": "BIGINT",
        "external_id": "TEXT",
        "source": "TEXT",
        "hash": "TEXT",
        "digest": "TEXT",
        "corrections": "TEXT",
        "record": "TEXT",
    },
    # The files that each report came from. A document's row has the SHA-256 of its bytes.
    "tieout_files": {
        "report_id": "BIGINT",
        "path": "TEXT",
        "sha256": "TEXT",
        "reading": "TEXT",
        "superseded": "BOOLEAN",
    },
    "tieout_meta": {"key": "TEXT", "value": "TEXT"},
}
"""Types that DuckDB and PostgreSQL both understand."""


def _definition(table: str) -> str:
    return f"{table} ({', '.join(f'{name} {kind}' for name, kind in TABLES[table].items())})"


def create_statements() -> list[str]:
    return [f"CREATE TABLE {_definition(table)}" for table in TABLES]


UPGRADES = (
    "ALTER TABLE findings ADD COLUMN currency TEXT",
    f"CREATE TABLE {_definition('tieout_files')}",
)
"""What a store lacks if its `tieout_meta` does not have the key UPGRADED. They are made with its next change."""
UPGRADED = "has_files"


def check_format(meta: Mapping[str, str], label: str) -> None:
    """Refuse a store whose `tieout_meta` says that a later Tieout wrote it."""
    version = meta.get("format_version", "")
    if not version.isdecimal():
        raise UsageError(f"{label} is damaged: it has no format version. Ingest its files again into a new corpus.")
    if int(version) > FORMAT_VERSION:
        raise UsageError(
            f"{label} is in format {version}, which a newer Tieout wrote; this one reads format {FORMAT_VERSION}. "
            "Upgrade Tieout."
        )


def refuse_database(out: Path) -> None:
    """Before a file is written over. It goes by what the file holds, since a corpus may have any name."""
    if out.is_file():
        with out.open("rb") as file:
            head = file.read(16)
        if head[8:12] == b"DUCK" or head.startswith(b"SQLite format"):
            raise UsageError(f"{out} is a corpus or another database, and is never written over. Name another file.")


def local_file(db: str) -> Path | None:
    """The file that a path or a file's URL names. None for a server."""
    name = file_of(db)
    return None if name is None else Path(name).expanduser().resolve()


def index_root(db: str) -> Path:
    """Beside a file, and in the user's cache folder for a server or a file:// URL, which is somebody else's file."""
    if not db.startswith("file://"):
        if path := local_file(db):
            return path.with_name(f"{path.name}.index")
        db = identity_of(db)
    return cache_folder() / "indexes" / hashlib.sha256(db.encode()).hexdigest()[:16]


def register_path(db: str) -> Path:
    """The user's part of the register."""
    return _users_own(db, "register", "registers")


def originals_folder(db: str) -> Path:
    """The documents that the reports were read from."""
    return _users_own(db, "originals", "originals")


def _users_own(db: str, suffix: str, folder: str) -> Path:
    """Beside a file of ours, and otherwise in the user's own data folder."""
    if not db.startswith("file://"):
        if path := local_file(db):
            return path.with_name(f"{path.name}.{suffix}")
        db = identity_of(db)
    return user_data_path("tieout", appauthor=False) / folder / hashlib.sha256(db.encode()).hexdigest()[:16]


def index_folder(db: str, fingerprint: str) -> Path:
    """One folder for each state of the corpus, never changed once in place.

    Ingest puts the new index in place before the new rows, so that whichever rows a reader sees, their index exists.
    tantivy takes a lock even to read, so for a corpus in a read-only folder it is in the user's cache folder.
    """
    folder = index_root(db) / fingerprint[:32]
    if not db.startswith("file://") and (path := local_file(db)) and not _is_writable(folder):
        return index_root(path.as_uri()) / folder.name
    return folder


def _is_writable(folder: Path) -> bool:
    """Whether an index can be both opened and replaced there."""
    parent = next(each for each in folder.parents if os.access(each, os.F_OK))
    places = [parent, folder, folder / ".tantivy-meta.lock"]
    return all(os.access(each, os.W_OK) for each in places if os.access(each, os.F_OK))
