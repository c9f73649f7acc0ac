"""PostgreSQL as Tieout's own store, for a team."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from tieout.contracts.errors import TieoutError, UsageError
from tieout.corpus.connect.postgres import connect_postgres
from tieout.corpus.connect.url import kind_of, label_of, without_secrets
from tieout.corpus.store_layout import TABLES, check_format, create_statements
from tieout.ingest.change import DROP_UNUSED_KEYWORDS, Change, ForeignDatabase

_LOCK = int.from_bytes(b"tieout")
_OTHER_TABLES = (
    "SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace AND nspname = current_schema() "
    "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') "
    "AND NOT EXISTS (SELECT 1 FROM pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')"
)
"""In the schema that ours would go to, and not an extension's. information_schema lacks those that we may not read."""
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


class PostgresStore:
    """A change is one transaction. Writers on any machine take turns by an advisory lock."""

    def __init__(self, url: str, *, write: bool, progress: Callable[[str], None]) -> None:
        self._url = url
        self.label = label_of(url)
        self.meta: Mapping[str, str] = {}
        if kind_of(url) != "postgres":
            raise ForeignDatabase(self.label, "Tieout keeps its own only in DuckDB and PostgreSQL")
        try:
            import pg8000.native
        except ImportError:
            raise UsageError('PostgreSQL needs its driver. In the checkout: pip install ".[postgres]"') from None
        self._errors = (pg8000.native.Error, OSError)
        with self._explained("reached"):
            self._connection = connect_postgres(url, pg8000.native.Connection, None)
        try:
            self._begin(write, progress)
        except BaseException:
            self.close()
            raise

    def _begin(self, write: bool, progress: Callable[[str], None]) -> None:
        if write and not self.rows(f"SELECT pg_try_advisory_lock({_LOCK})")[0][0]:
            progress("Waiting for another change to this corpus to finish")
            self.rows(f"SELECT pg_advisory_lock({_LOCK})")
        self.rows("BEGIN" if write else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        if self.rows("SELECT to_regclass('tieout_meta') IS NOT NULL")[0][0]:
            self.meta = {row[0]: row[1] for row in self.rows("SELECT key, value FROM tieout_meta")}
            check_format(self.meta, self.label)
        elif self.rows(_OTHER_TABLES):
            raise ForeignDatabase(self.label, "its schema holds tables that Tieout did not make")

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except self._errors as error:
            detail = error.args[0] if error.args else error
            cause = detail.get("M") if isinstance(detail, dict) else error.__cause__ or error
            raise TieoutError(f"{self.label} cannot be {verb}: {without_secrets(str(cause), self._url)}.") from None

    def rows(self, sql: str) -> Sequence[Sequence[Any]]:
        with self._explained("read"):
            return self._connection.run(sql) or []

    def apply(self, change: Change, last: Callable[[], None]) -> None:
        run = self._connection.run
        with self._explained("changed, and is as it was"):
            for statement in change.preparations() if self.meta else create_statements():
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
            last()
            run("COMMIT")

    def close(self) -> None:
        with suppress(*self._errors):
            self._connection.close()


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
