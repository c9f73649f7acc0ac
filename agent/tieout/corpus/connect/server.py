"""SQLite, PostgreSQL and Trino, read through SQLAlchemy."""

import json
import math
import re
import time
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from tieout.contracts.errors import QueryRefused, Stopped, TieoutError, UsageError
from tieout.corpus.connect.postgres import CONNECT_SECONDS, connect_postgres
from tieout.corpus.connect.url import engine_url, label_of, options_of, without_secrets
from tieout.corpus.connect.workers import Workers

_AS_WRITTEN = {"no_parameters": True}
"""Or the driver takes % and :name inside a string for parameters."""
_DRIVERS = {"postgres": "pg8000", "trino": "trino"}
_COLUMNS = {
    # PostgreSQL's information_schema leaves out materialized views.
    "postgres": (
        "SELECT relname, attname, format_type(coalesce(nullif(typbasetype, 0), atttypid), NULL) FROM pg_class c "
        "JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped JOIN pg_type t ON t.oid = atttypid "
        "JOIN pg_namespace n ON n.oid = relnamespace AND nspname = ANY (current_schemas(false)) "
        "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND pg_table_is_visible(c.oid) "
        "AND has_column_privilege(c.oid, attnum, 'SELECT') ORDER BY relname, attnum"
    ),
    "trino": (
        "SELECT table_name, column_name, data_type FROM information_schema.columns "
        "WHERE table_schema = current_schema ORDER BY table_name, ordinal_position"
    ),
}


class Server:
    def __init__(self, db: str, dialect: str, seconds: float) -> None:
        self.dialect = dialect
        self._db = db
        self._label = label_of(db)
        self._seconds = seconds
        self._workers = Workers()
        self._reopen = partial(
            Server, str(Path(self._label).resolve()) if dialect == "sqlite" else db, dialect, seconds
        )
        self._engines: dict[int, sqlalchemy.Engine] = {}
        """One for each time limit, which the drivers take only as they connect."""
        try:
            self.rows("SELECT 1", seconds)
        except (TieoutError, TimeoutError) as error:
            self.close()
            raise UsageError(str(error)) from None

    def _create_engine(self, milliseconds: int) -> sqlalchemy.Engine:
        if self.dialect == "sqlite":
            from tieout.corpus.connect.sqlite import open_read_only

            path = Path(self._label).resolve()
            return sqlalchemy.create_engine(
                "sqlite://", creator=lambda: open_read_only(path), poolclass=sqlalchemy.NullPool
            )
        if find_spec(_DRIVERS[self.dialect]) is None:
            raise UsageError(f'{self._label} needs a driver. In the checkout: pip install ".[{self.dialect}]"')
        if self.dialect == "trino":
            arguments = _trino_arguments(options_of(self._db), milliseconds)
            return sqlalchemy.create_engine(engine_url(self._db), connect_args=arguments, max_overflow=-1)
        import pg8000

        creator = partial(connect_postgres, self._db, pg8000.Connection, milliseconds / 1000 + CONNECT_SECONDS)
        return sqlalchemy.create_engine("postgresql+pg8000://", creator=creator, max_overflow=-1, pool_pre_ping=True)

    @contextmanager
    def _reading(self, seconds: float) -> Iterator[sqlalchemy.Connection]:
        """A connection on which nothing is committed, with the time limit set on the server."""
        milliseconds = min(math.ceil(seconds * 1000), 2**31 - 1)
        try:
            if milliseconds not in self._engines:
                self._engines.setdefault(milliseconds, self._create_engine(milliseconds))
            connection = self._engines[milliseconds].connect()
        except (SQLAlchemyError, OSError, ValueError) as error:
            raise Stopped(f"Cannot connect to {self._label}: {self._cause(error)}") from None
        with connection:
            driver: Any = connection.connection.driver_connection
            try:
                if self.dialect == "sqlite":
                    deadline = time.monotonic() + seconds
                    driver.set_progress_handler(lambda: time.monotonic() > deadline, 1_000)
                elif self.dialect == "postgres":
                    connection.exec_driver_sql(
                        f"SET TRANSACTION READ ONLY; SET LOCAL statement_timeout = {milliseconds}; "
                        "SET LOCAL standard_conforming_strings = on; SET LOCAL TIME ZONE 'UTC'; "
                        "SET LOCAL DateStyle = ISO; SET LOCAL jit = off"
                    )
                yield connection
            except Exception as error:
                if not isinstance(error, SQLAlchemyError | OSError) and not type(error).__module__.startswith("trino"):
                    raise
                raise self._failure(error, connection) from None

    def _failure(self, error: Exception, connection: sqlalchemy.Connection) -> Exception:
        cause = self._cause(error)
        original = error.orig if isinstance(error, DBAPIError) else error
        name = getattr(original, "error_name", None) or getattr(original, "sqlite_errorname", "")
        if name in ("EXCEEDED_TIME_LIMIT", "SQLITE_INTERRUPT") or "'C': '57014'" in str(original):
            return TimeoutError(f"{self._label} did not answer in time.")
        lost = type(original).__name__ in ("TrinoConnectionError", "HttpError", "InterfaceError")
        if lost or isinstance(original, OSError) or name == "SQLITE_BUSY" or "'C': '57P0" in str(original):
            connection.invalidate()
            return Stopped(f"{self._label} does not answer: {cause}")
        if self.dialect == "sqlite" and "user-defined" in cause:
            cause = str(connection.connection.driver_connection.failure or cause)  # type: ignore[union-attr]
        return QueryRefused(f"The database could not run the query: {cause}")

    def _cause(self, error: BaseException) -> str:
        original = (error.orig if isinstance(error, DBAPIError) else None) or error
        detail = original.args[0] if original.args else None
        if isinstance(detail, dict):
            text = re.sub(r"^line \d+:\d+: ", "", str(detail.get("M") or detail.get("message") or detail))
        elif isinstance(cause := original.__cause__ or original, OSError):
            text = cause.strerror or str(cause)
        else:
            text = str(getattr(original, "message", None) or original)
        text = without_secrets(" ".join(text.split()), self._db)[:600]
        if "password" in text and ("authenticat" in text or "empty" in text):
            text += ". Give the password in the URL or in TIEOUT_DB_PASSWORD."
        return text

    def _sealed(self, sql: str) -> str:
        """Only a query can stand in this place: the server itself refuses a statement that writes."""
        if self.dialect == "trino" and not sql.lstrip("( \n").upper().startswith(("SELECT", "WITH")):
            raise QueryRefused("Only one SELECT query is allowed: the corpus is read-only.")
        return sql

    def rows(self, sql: str, seconds: float) -> list[tuple[Any, ...]]:
        return self._run(sql, seconds)[1]

    def rows_apart(self, sql: str, seconds: float) -> list[tuple[Any, ...]]:
        return self._workers.rows(self._reopen, sql, seconds)

    def columns(self, source: str) -> list[str]:
        return self._run(f"SELECT * FROM {source} WHERE 1 = 0", self._seconds)[0]

    def _run(self, sql: str, seconds: float) -> tuple[list[str], list[tuple[Any, ...]]]:
        with self._reading(seconds) as connection:
            if self.dialect == "postgres":
                return _one_statement(connection, sql)
            result = connection.exec_driver_sql(self._sealed(sql), execution_options=_AS_WRITTEN)
            return list(result.keys()), [tuple(row) for row in result]

    def tables(self) -> dict[str, dict[str, str]]:
        """Each table and view of the default schema, with the types of its columns."""
        found: dict[str, dict[str, str]] = {}
        if self.dialect == "sqlite":
            with self._reading(self._seconds) as connection, warnings.catch_warnings(action="ignore"):
                inspector = sqlalchemy.inspect(connection)
                for name in sorted([*inspector.get_table_names(), *inspector.get_view_names()]):
                    try:
                        found[name] = {column["name"]: str(column["type"]) for column in inspector.get_columns(name)}
                    except DBAPIError:
                        continue  # A virtual table or a broken view, which no query could read either.
            return found
        # One query, where reflection would make a slow one for each table.
        for table, column, kind in self.rows(_COLUMNS[self.dialect], self._seconds):
            found.setdefault(table, {})[column] = kind
        return found

    def close(self) -> None:
        self._workers.close()
        for engine in self._engines.values():
            engine.dispose()


def _trino_arguments(options: dict[str, str], milliseconds: int) -> dict[str, Any]:
    """These displace the URL's options of the same name."""
    try:
        properties = {name: str(value) for name, value in json.loads(options.get("session_properties", "{}")).items()}
    except (ValueError, AttributeError):
        raise UsageError('session_properties must be a JSON object, such as {"query_max_memory": "1GB"}.') from None
    return {
        "source": options.get("source", "tieout"),
        "request_timeout": CONNECT_SECONDS,
        "timezone": "UTC",
        "session_properties": properties | {"query_max_run_time": f"{milliseconds}ms"},
    } | {name: options[name] for name in ("http_scheme",) if name in options}


def _one_statement(connection: sqlalchemy.Connection, sql: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """By the extended protocol, in which the server refuses `COMMIT; CREATE ...`. A read-only transaction does not."""
    import pg8000

    driver: Any = connection.connection.driver_connection
    try:
        with closing(driver.prepare(sql)) as statement:
            rows = statement.run()
    except pg8000.Error as error:
        raise DBAPIError(None, None, error) from None
    return [column["name"] for column in statement.row_desc or ()], [tuple(row) for row in rows or ()]
