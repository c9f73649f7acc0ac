"""SQLite, PostgreSQL and Trino, read through SQLAlchemy."""

import math
import re
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from tieout.contracts.errors import QueryRefused, Stopped, TieoutError, UsageError
from tieout.corpus.connect.url import connect_arguments, engine_url, label_of, without_secrets

_AS_WRITTEN = {"no_parameters": True}
"""Or the driver takes % and :name inside a string for parameters."""
_CONNECT_SECONDS = 15
_DRIVERS = {"postgres": "pg8000", "trino": "trino"}


class Server:
    def __init__(self, db: str, dialect: str, seconds: float) -> None:
        self.dialect = dialect
        self._db = db
        self._label = label_of(db)
        self._seconds = seconds
        self._engine = self._create_engine()
        try:
            self.rows("SELECT 1", seconds)
        except (TieoutError, TimeoutError) as error:
            self.close()
            raise UsageError(str(error)) from None

    def _create_engine(self) -> sqlalchemy.Engine:
        if self.dialect == "sqlite":
            from tieout.corpus.connect.sqlite import open_read_only

            path = Path(self._label).resolve()
            return sqlalchemy.create_engine(
                "sqlite://", creator=lambda: open_read_only(path), poolclass=sqlalchemy.NullPool
            )
        if find_spec(_DRIVERS[self.dialect]) is None:
            raise UsageError(f'{self._label} needs a driver. In the checkout: pip install ".[{self.dialect}]"')
        arguments = connect_arguments(self._db)
        if self.dialect == "trino":
            arguments |= {"source": "tieout", "request_timeout": _CONNECT_SECONDS, "timezone": "UTC"}
            arguments["session_properties"] = {}
            return sqlalchemy.create_engine(engine_url(self._db), connect_args=arguments, max_overflow=-1)
        arguments |= {"timeout": _CONNECT_SECONDS}
        return sqlalchemy.create_engine(
            engine_url(self._db), connect_args=arguments, max_overflow=-1, pool_pre_ping=True
        )

    @contextmanager
    def _reading(self, seconds: float) -> Iterator[sqlalchemy.Connection]:
        """A connection on which nothing is committed, with the time limit set on the server."""
        try:
            connection = self._engine.connect()
        except (SQLAlchemyError, OSError, ValueError) as error:
            raise Stopped(f"Cannot connect to {self._label}: {self._cause(error)}") from None
        with connection:
            driver: Any = connection.connection.driver_connection
            milliseconds = min(math.ceil(seconds * 1000), 2**31 - 1)
            try:
                if self.dialect == "sqlite":
                    deadline = time.monotonic() + seconds
                    driver.set_progress_handler(lambda: time.monotonic() > deadline, 1_000)
                elif self.dialect == "trino":
                    driver._client_session.properties["query_max_run_time"] = f"{milliseconds}ms"
                else:
                    # pg8000 has one timeout for connecting and for waiting, and no public way to change it.
                    driver._usock.settimeout(milliseconds / 1000 + _CONNECT_SECONDS)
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
        elif original.__cause__ is not None and isinstance(original.__cause__, OSError):
            text = original.__cause__.strerror or str(original.__cause__)
        else:
            text = str(getattr(original, "message", None) or original)
        text = without_secrets(" ".join(text.split()), self._db)[:600]
        if "password" in text and "authenticat" in text:
            text += ". Give the password in the URL or in TIEOUT_DB_PASSWORD."
        return text

    def _sealed(self, sql: str) -> str:
        """Only a query can stand in this place: the server itself refuses a statement that writes."""
        if self.dialect == "trino" and not sql.lstrip("( \n").upper().startswith(("SELECT", "WITH")):
            raise QueryRefused("Only one SELECT query is allowed: the corpus is read-only.")
        return sql

    def rows(self, sql: str, seconds: float) -> list[tuple[Any, ...]]:
        return self._run(sql, seconds)[1]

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
        schema = "ANY (current_schemas(false))" if self.dialect == "postgres" else "current_schema"
        sql = (
            "SELECT table_name, column_name, data_type FROM information_schema.columns "
            f"WHERE table_schema = {schema} ORDER BY table_name, ordinal_position"
        )
        for table, column, kind in self.rows(sql, self._seconds):
            found.setdefault(table, {})[column] = kind
        return found

    def close(self) -> None:
        self._engine.dispose()


def _one_statement(connection: sqlalchemy.Connection, sql: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    """By the extended protocol, in which the server refuses `COMMIT; CREATE ...`. A read-only transaction does not."""
    import pg8000

    driver: Any = connection.connection.driver_connection
    try:
        context = driver.execute_unnamed(sql)
    except pg8000.Error as error:
        raise DBAPIError(None, None, error) from None
    return [column["name"] for column in context.columns or ()], [tuple(row) for row in context.rows or ()]
