"""What every kind of database does for us."""

from typing import Any, Protocol


class Database(Protocol):
    dialect: str

    def rows(self, sql: str, seconds: float) -> list[tuple[Any, ...]]:
        """Raises QueryRefused, TimeoutError, or Stopped if the server is lost."""

    def rows_apart(self, sql: str, seconds: float) -> list[tuple[Any, ...]]:
        """As `rows`, in a process that is ended when it passes the limit on time or on memory."""

    def columns(self, source: str) -> list[str]:
        """The names of the columns of whatever may follow FROM."""

    def tables(self) -> dict[str, dict[str, str]]:
        """{table: {column: type}}."""

    def close(self) -> None: ...
