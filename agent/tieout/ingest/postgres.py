"""PostgreSQL as Tieout's own store, for a team."""

import getpass
import io
import os
import ssl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic_core import from_json

from tieout.contracts.errors import TieoutError, UsageError
from tieout.corpus.store_layout import TABLES, check_format, create_statements
from tieout.ingest.store import DROP_UNUSED_KEYWORDS, Change, NotOurs, Progress

_LOCK = int.from_bytes(b"tieout")
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


class PostgresStore:
    """A change is one transaction. Writers on any machine take turns by an advisory lock."""

    def __init__(self, url: str, *, write: bool, progress: Progress) -> None:
        scheme, _, rest = url.partition("://")
        self.label = f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}"
        self.meta: Mapping[str, str] = {}
        if scheme.partition("+")[0] not in ("postgresql", "postgres"):
            raise NotOurs(self.label, "Tieout keeps its own only in DuckDB and PostgreSQL")
        try:
            import pg8000.native
        except ImportError:
            raise UsageError("PostgreSQL needs its driver: pip install 'tieout[postgres]'.") from None
        self._errors = (pg8000.native.Error, OSError)
        try:
            options = _options(url)
        except ValueError:
            raise UsageError(
                f"The URL of {self.label} is not valid. Write / ? # and @ in a password as %2F %3F %23 and %40."
            ) from None
        with self._explained("reached"):
            self._connection = pg8000.native.Connection(**options)
        try:
            self._begin(write, progress)
        except BaseException:
            self.close()
            raise

    def _begin(self, write: bool, progress: Progress) -> None:
        if write and not self.rows(f"SELECT pg_try_advisory_lock({_LOCK})")[0][0]:
            progress("Waiting for another change to this corpus to finish")
            self.rows(f"SELECT pg_advisory_lock({_LOCK})")
        self.rows("BEGIN" if write else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        # From pg_class, because information_schema leaves out the tables that this role may not read.
        tables = self.rows(
            "SELECT relname, pg_table_is_visible(c.oid) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
            "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname <> 'information_schema' AND nspname !~ '^pg_'"
        )
        if ["tieout_meta", True] in tables:
            self.meta = {row[0]: row[1] for row in self.rows("SELECT key, value FROM tieout_meta")}
            check_format(self.meta, self.label)
        elif tables:
            raise NotOurs(self.label)

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except self._errors as error:
            detail = error.args[0] if error.args else error
            cause = detail.get("M") if isinstance(detail, dict) else error.__cause__ or error
            raise TieoutError(f"{self.label} cannot be {verb}: {cause}.") from None

    def rows(self, sql: str) -> Sequence[Sequence[Any]]:
        with self._explained("read"):
            return self._connection.run(sql) or []

    def apply(self, change: Change) -> None:
        run = self._connection.run
        with self._explained("changed, and is as it was"):
            for statement in change.deletions() if self.meta else create_statements():
                run(statement)
            for table, path in change.staged.items():
                run(f"COPY {table} FROM STDIN", stream=_copy_text(path, list(TABLES[table])))
            if not self.meta:
                for table, columns in TABLES.items():
                    if "id" in columns:
                        run(f"ALTER TABLE {table} ADD PRIMARY KEY (id)")
                    if "report_id" in columns:
                        run(f"CREATE INDEX ON {table} (report_id)")
            if change.replaced:
                run(DROP_UNUSED_KEYWORDS)
            run(f"ANALYZE {', '.join(change.staged)}")
            run("COMMIT")

    def close(self) -> None:
        with suppress(*self._errors):
            self._connection.close()


def _options(url: str) -> dict[str, Any]:
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    if "@" in parts.path or "@" in parts.fragment:
        raise ValueError
    host, port = query.get("host") or parts.hostname or "localhost", int(query.get("port") or parts.port or 5432)
    options: dict[str, Any] = {
        "user": unquote(parts.username or "") or query.get("user") or os.environ.get("PGUSER") or getpass.getuser(),
        "password": unquote(parts.password or "") or query.get("password") or os.environ.get("PGPASSWORD") or "",
        "database": unquote(parts.path[1:]) or None,
        "application_name": "tieout",
        "startup_params": {"client_encoding": "UTF8", "standard_conforming_strings": "on"},
    }
    if socket := query.get("unix_sock") or (host.startswith("/") and f"{host}/.s.PGSQL.{port}"):
        return options | {"unix_sock": socket}
    mode = query.get("sslmode", "prefer")
    if mode.startswith("verify"):
        options["ssl_context"] = ssl.create_default_context(cafile=query.get("sslrootcert"))
        options["ssl_context"].check_hostname = mode == "verify-full"
    elif mode in ("require", "disable"):
        options["ssl_context"] = mode == "require"
    return options | {"host": host, "port": port}


def _copy_text(path: Path, columns: list[str]) -> Iterator[bytes]:
    """Staged rows in the text form of COPY, about a megabyte at a time."""
    with path.open("rb") as file:
        while lines := file.readlines(1 << 20):
            text = io.StringIO()
            for row in map(from_json, lines):
                cells = (
                    "\\N" if (cell := row.get(name)) is None else str(cell).translate(_ESCAPES) for name in columns
                )
                text.write("\t".join(cells) + "\n")
            yield text.getvalue().encode("utf-8")
