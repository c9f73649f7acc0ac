"""The fingerprint of a database that we do not write, and that so cannot tell us when it has changed."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path

from tieout.contracts.errors import Stopped
from tieout.contracts.files import write_atomically
from tieout.corpus.connect.opening import Connection
from tieout.corpus.guard.views import TAGS, Confinement
from tieout.corpus.store_layout import index_root
from tieout.domain.folder import Domain

_SECONDS = 3_600
_SETTLED_SECONDS = 3
"""A file's time is coarse: one that was changed just now could change again and keep it."""

# Each is a sum over rows, so that their order does not matter and only one number leaves the server.
_CHECKSUMS = {
    "duckdb": "sum(md5_number_lower(CAST(ROW({}) AS VARCHAR)))",
    "postgres": "sum(CAST(CAST('x' || substr(md5(CAST(ROW({}) AS TEXT)), 1, 15) AS BIT(60)) AS BIGINT))",
    "trino": "to_hex(checksum(ROW({})))",
    "sqlite": "tieout_checksum({})",
}


def fingerprint(connection: Connection, domain: Domain) -> str:
    """Of all that a query can see: the visible rows of the mapped tables, and what the tags are derived with."""
    layout = connection.layout
    sums = []
    for name, table in layout.catalog.tables.items():
        if name != TAGS:
            checksum = _CHECKSUMS[layout.dialect].format(", ".join(f'"{column}"' for column in table.columns))
            view = layout.view(name, list(table.columns), Confinement(None))
            sums.append(f"SELECT '{name}', count(*), {checksum} FROM ({view}) AS visible")
    digest = hashlib.sha256(_scanned(connection, " UNION ALL ".join(sums)).encode())
    for name in ("names", "terms"):
        path = domain.path(name)
        digest.update(hashlib.sha256(path.read_bytes() if path.is_file() else b"").digest())
    return digest.hexdigest()


def _scanned(connection: Connection, sql: str) -> str:
    """A file that has not been touched since the last scan is not scanned again."""
    note = index_root(connection.index_place) / "scan.json"
    state = _file_state(connection, sql)
    with suppress(OSError, ValueError, KeyError, TypeError):
        last = json.loads(note.read_text(encoding="utf-8"))
        if state is not None and last["state"] == state:
            return str(last["sums"])
    try:
        sums = json.dumps(sorted(connection.database.rows(sql, _SECONDS)), default=str)
    except TimeoutError:
        raise Stopped(f"{connection.label} took more than an hour to work out its fingerprint.") from None
    if state is not None:
        write_atomically(note, json.dumps({"state": state, "sums": sums}))
    return sums


def _file_state(connection: Connection, sql: str) -> str | None:
    if connection.layout.dialect not in ("sqlite", "duckdb"):
        return None
    path = Path(connection.label).resolve()
    files = [each.stat() for end in ("", "-wal", ".wal") if (each := path.with_name(path.name + end)).exists()]
    files = [stat for stat in files if stat.st_size]
    if any(time.time() - max(stat.st_mtime, stat.st_ctime) < _SETTLED_SECONDS for stat in files):
        return None
    stamps = [(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for stat in files]
    return hashlib.sha256(f"{stamps}{sql}".encode()).hexdigest()
