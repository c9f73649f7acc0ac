"""PostgreSQL as Tieout's own store, for a team."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from tieout.contracts.errors import TieoutError, UsageError
from tieout.corpus.connect.url import connect_arguments, engine_url, kind_of, label_of, without_secrets
from tieout.corpus.store_layout import TABLES, check_format, create_statements
from tieout.ingest.change import DROP_UNUSED_KEYWORDS, Change, NotOurs

_LOCK = int.from_bytes(b"tieout")
_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})


class PostgresStore:
    """A change is one transaction. Writers on any machine take turns by an advisory lock."""

    def __init__(self, url: str, *, write: bool, progress: Callable[[str], None]) -> None:
        self._url = url
        self.label = label_of(url)
        self.meta: Mapping[str, str] = {}
        if kind_of(url) != "postgres":
            raise NotOurs(self.label, "Tieout keeps its own only in DuckDB and PostgreSQL")
        try:
            import pg8000.native
        except ImportError:
            raise UsageError('PostgreSQL needs its driver. In the checkout: pip install ".[postgres]"') from None
        self._errors = (pg8000.native.Error, OSError)
        options = engine_url(url).translate_connect_args(username="user") | connect_arguments(url)
        options.setdefault("password", "")
        options["startup_params"] = {"client_encoding": "UTF8", "standard_conforming_strings": "on"}
        with self._explained("reached"):
            self._connection = pg8000.native.Connection(**options)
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
