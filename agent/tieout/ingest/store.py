"""The database that holds a corpus, as ingest sees it: read at leisure, and changed all at once."""

import errno
import glob
import os
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

import duckdb

from tieout.contracts.errors import TieoutError, UsageError
from tieout.contracts.files import put_in_place
from tieout.corpus.connect.duckdb import is_locked
from tieout.corpus.connect.url import kind_of
from tieout.corpus.quoting import literal
from tieout.corpus.store_layout import TABLES, check_format, create_statements, index_root, local_file
from tieout.ingest.change import DROP_UNUSED_KEYWORDS, Change, ForeignDatabase

_MEMORY_MB = 400

Progress = Callable[[str], None]


def silent(_: str) -> None:
    """Progress that nobody is watching."""


class Store(Protocol):
    label: str
    meta: Mapping[str, str]
    """`tieout_meta`, which is empty until the first change."""

    def rows(self, sql: str) -> Sequence[Sequence[Any]]: ...

    def apply(self, change: Change, last: Callable[[], None]) -> None:
        """All of it, or none. `last` is called when all that remains is to let readers see it."""

    def close(self) -> None: ...


class FileStore:
    """A DuckDB file. A change is made to a copy that then takes its name, so readers never wait or see half of it."""

    def __init__(self, path: Path, label: str) -> None:
        self.path = path
        self.label = label
        self.meta: Mapping[str, str] = {}
        # Attached, because connect(path) would share the settings and the old contents of any open connection.
        self._connection = duckdb.connect(
            config={"autoinstall_known_extensions": False, "autoload_known_extensions": False, "temp_directory": ""}
        )
        self._connection.execute("SET enable_progress_bar = false")
        if path.is_dir():
            raise UsageError(f"{label} is a folder. --db names a file, such as {Path(label) / 'tieout.duckdb'}.")
        if path.exists() and path.stat().st_size:
            self._attach()

    def _attach(self) -> None:
        with self.path.open("rb") as file:
            head = file.read(16)
        if head.startswith(b"SQLite format"):
            raise ForeignDatabase(self.label, "it is a SQLite database")
        if head[8:12] != b"DUCK":
            raise UsageError(f"{self.label} is not a Tieout corpus: it is not a DuckDB file.")
        try:
            self._connection.execute(f"ATTACH {literal(self.path)} AS corpus (READ_ONLY); USE corpus")
        except duckdb.Error as error:
            if is_locked(error):
                raise TieoutError(f"Another program has {self.label} open for writing. Close it first.") from None
            raise TieoutError(f"{self.label} cannot be opened: {_first_line(error)}") from None
        tables = {name for (name,) in self.rows("SELECT table_name FROM duckdb_tables()")}
        if "tieout_meta" in tables:
            self.meta = {key: value for key, value in self.rows("SELECT key, value FROM tieout_meta")}  # noqa: C416
            check_format(self.meta, self.label)
        elif tables:
            raise ForeignDatabase(self.label)

    def rows(self, sql: str) -> Sequence[Sequence[Any]]:
        try:
            return self._connection.execute(sql).fetchall()
        except duckdb.Error as error:
            raise TieoutError(f"{self.label} cannot be read: {_first_line(error)}") from None

    def apply(self, change: Change, last: Callable[[], None]) -> None:
        copy = change.scratch / "corpus.duckdb"
        self._connection.execute("USE memory; DETACH DATABASE IF EXISTS corpus")
        if self.meta:
            if not os.access(self.path, os.W_OK):
                raise PermissionError(errno.EACCES, "The corpus is read-only", self.label)
            shutil.copy(self.path, copy)
            if _log(self.path).exists():
                shutil.copy(_log(self.path), _log(copy))
        try:
            self._fill(copy, change)
        except duckdb.Error as error:
            raise OSError(_first_line(error)) from None
        last()
        _log(self.path).unlink(missing_ok=True)
        put_in_place(copy, self.path)

    def _fill(self, copy: Path, change: Change) -> None:
        run = self._connection.execute
        megabytes = _MEMORY_MB + (16 * change.longest >> 20)  # a line is held several times over while it is parsed
        run(f"SET memory_limit = '{megabytes}MB'; SET threads = 2")
        run(f"SET temp_directory = {literal(change.scratch / 'spill')}")
        run("SET disabled_compression_methods = 'fsst'")  # a third of the time, for a tenth of the size
        # Small row groups are written as they fill, which bounds memory. A copy that fails is thrown away,
        # so it needs no log.
        options = "ROW_GROUP_SIZE 8192, RECOVERY_MODE 'no_wal_writes', STORAGE_VERSION 'v1.2.0'"
        run(f"ATTACH {literal(copy)} AS corpus ({options}); USE corpus; BEGIN")
        for statement in change.preparations() if self.meta else create_statements():
            # The records are half of all the text, and no query reads them.
            run(statement.replace("record TEXT", "record TEXT USING COMPRESSION zstd"))
        for table, path in change.staged.items():
            columns = ", ".join(f"'{name}': '{kind}'" for name, kind in TABLES[table].items())
            run(
                f"INSERT INTO {table} SELECT * FROM read_json({literal(glob.escape(str(path)))}, "
                f"columns = {{{columns}}}, format = 'newline_delimited', hive_partitioning = false, "
                f"maximum_object_size = {change.longest + 1024})"
            )
        if change.replaced:
            run(DROP_UNUSED_KEYWORDS)
        run("COMMIT; CHECKPOINT corpus; USE memory; DETACH corpus")

    def close(self) -> None:
        self._connection.close()


def _log(path: Path) -> Path:
    """DuckDB's write-ahead log, which is there only if another program wrote to the file and did not close it."""
    return path.with_name(f"{path.name}.wal")


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def connect(db: str, *, write: bool = False, progress: Progress = silent) -> Store:
    if path := local_file(db):
        if kind_of(db) == "sqlite" or (path.suffix in (".sqlite", ".sqlite3") and not path.exists()):
            raise ForeignDatabase(db, "Tieout keeps its own only in DuckDB and PostgreSQL")
        return FileStore(path, db)
    from tieout.ingest.postgres import PostgresStore

    return PostgresStore(db, write=write, progress=progress)


@contextmanager
def reading(db: str) -> Iterator[Store]:
    with closing(connect(db)) as store:
        if not store.meta:
            raise UsageError(f"There is no corpus at {store.label}. Make one with `tieout ingest`.")
        yield store


@contextmanager
def writing(db: str, progress: Progress) -> Iterator[tuple[Store, Path]]:
    """The store and a scratch folder on the same disk, for one writer at a time."""
    from filelock import FileLock, Timeout

    # A database that is not ours is refused before anything is put beside it.
    connect(db).close()
    root = index_root(db)
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / ".ingest.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        progress("Waiting for another change to this corpus to finish")
        lock.acquire()
    scratch = root / ".ingest"
    try:
        shutil.rmtree(scratch, ignore_errors=True)  # what a killed ingest left
        scratch.mkdir()
        with closing(connect(db, write=True, progress=progress)) as store:
            yield store, scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        lock.release()
