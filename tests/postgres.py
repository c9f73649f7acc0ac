"""A throw-away PostgreSQL server on loopback, from the system's binaries.

A test module imports the fixture `postgres_url`, which is an empty database of its own.
"""

import atexit
import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from functools import cache
from pathlib import Path

import pytest

PASSWORD = "s3cret-Ledger"


class Server:
    def __init__(self, binaries, prepare=lambda data: None):
        """`prepare` is given the data folder before the server starts."""
        self.folder = Path(tempfile.mkdtemp(prefix="tieout-postgres-"))
        self._binaries = binaries
        # PostgreSQL will not run as root.
        self._user = {"user": "postgres"} if os.geteuid() == 0 else {}
        (self.folder / "password").write_text(PASSWORD, encoding="utf-8")
        if self._user:
            shutil.chown(self.folder, "postgres")
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        # A dictionary's order, as most real servers have, and not the code-point order of DuckDB and SQLite.
        locale = ["--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US", "--encoding=UTF8"]
        self._run("initdb", "-D", "data", "-U", "tieout", "--pwfile=password", "--auth=password", "--no-sync", *locale)
        prepare(self.folder / "data")
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "-w", "start")

    def _run(self, program, *arguments):
        command = [self._binaries / program, *arguments]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True, timeout=120, **self._user)

    def url(self, database):
        return f"postgresql://tieout:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"test_{uuid.uuid4().hex[:12]}"
        execute(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")
        shutil.rmtree(self.folder)


def execute(url, *statements):
    """Run statements with full rights. Gives the rows of the last."""
    from sqlalchemy import NullPool, create_engine

    url = url.replace("postgresql://", "postgresql+pg8000://")
    with create_engine(url, isolation_level="AUTOCOMMIT", poolclass=NullPool).connect() as connection:
        for statement in statements:
            result = connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
        return [tuple(row) for row in result] if result.returns_rows else []


def binaries():
    """Skips the test where PostgreSQL is not installed."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    if not found:
        pytest.skip("PostgreSQL's server is not installed")
    return found[-1].parent


@cache
def shared_server():
    """One for the whole test process, with no TLS."""
    server = Server(binaries())
    atexit.register(server.stop)
    return server


@pytest.fixture
def postgres_url():
    return shared_server().new_database()
