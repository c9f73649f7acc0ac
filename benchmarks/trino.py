"""The same rows, scope, counts and claims on a real Trino coordinator and worker as on Tieout's own store.

Needs micromamba, with which it installs conda-forge's trino-server (1.4 GB) once, in .trino or the folder given.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import trino

from tests.foreign import foreign_tables, random_store
from tests.same import PORTABLE, rows_of, run_of
from tests.support import ROOT, SHARED
from tieout.contracts.errors import QueryRefused
from tieout.contracts.settings import Settings
from tieout.corpus.connect.setup import set_up
from tieout.corpus.quoting import literal
from tieout.corpus.reader import open_corpus
from tieout.ingest.load import ingest

PACKAGE = "trino-server=434"
START_SECONDS = 600
CHUNK = 400_000
"""Characters of rows in one INSERT. Trino takes queries of up to a million."""

RIGHTS = {
    "catalogs": [
        {"user": "loader", "allow": "all"},
        {"user": "tieout", "catalog": "memory", "allow": "read-only"},
    ]
}


def install(folder: Path) -> Path:
    if not (folder / "opt" / "trino-server" / "lib").is_dir():
        if not shutil.which("micromamba"):
            sys.exit("micromamba is needed to install Trino: https://mamba.readthedocs.io")
        print(f"Installing {PACKAGE} in {folder}", flush=True)
        command = [
            "micromamba",
            "create",
            "-y",
            "-q",
            "-p",
            folder,
            "--override-channels",
            "-c",
            "conda-forge",
            PACKAGE,
        ]
        subprocess.run(command, check=True)
    return folder


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def node(installed: Path, folder: Path, port: int, coordinator_port: int) -> Iterator[subprocess.Popen]:
    server = installed / "opt" / "trino-server"
    (folder / "etc" / "catalog").mkdir(parents=True)
    (folder / "plugin").mkdir()
    (folder / "plugin" / "memory").symlink_to(server / "plugin" / "memory")
    settings = {
        "coordinator": str(port == coordinator_port).lower(),
        "node.environment": "tieout",
        "node.id": folder.name,
        "node.bind-ip": "127.0.0.1",
        "node.internal-address": "127.0.0.1",
        "http-server.http.port": port,
        "discovery.uri": f"http://127.0.0.1:{coordinator_port}",
        "plugin.dir": folder / "plugin",
    }
    files = {"catalog/memory.properties": "connector.name=memory\nmemory.max-data-per-node=256MB\n"}
    if port == coordinator_port:
        settings["node-scheduler.include-coordinator"] = "false"  # So that the worker has to do the work.
        files["rights.json"] = json.dumps(RIGHTS)
        files["access-control.properties"] = "access-control.name=file\nsecurity.config-file=etc/rights.json\n"
    files["config.properties"] = "".join(f"{name}={value}\n" for name, value in settings.items())
    for name, text in files.items():
        (folder / "etc" / name).write_text(text, encoding="utf-8")
    command = [
        installed / "bin" / "java",
        *("-Xmx1500m", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=256m"),
        *("-Djdk.attach.allowAttachSelf=true", "-Dfile.encoding=UTF-8", "-Dconfig=etc/config.properties"),
        *("-cp", f"{server / 'lib'}/*", "io.trino.server.TrinoServer"),
    ]
    with (folder / "log").open("wb") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
        try:
            yield process
        finally:
            process.kill()


def execute(port: int, sql: str) -> list:
    with closing(trino.dbapi.connect("127.0.0.1", port, user="loader", max_attempts=1)) as connection:
        return connection.cursor().execute(sql).fetchall()


@contextmanager
def cluster(installed: Path, folder: Path) -> Iterator[int]:
    port = free_port()
    with ExitStack() as stack:
        ports = {"coordinator": port, "worker": free_port()}
        nodes = {name: stack.enter_context(node(installed, folder / name, own, port)) for name, own in ports.items()}
        deadline = time.monotonic() + START_SECONDS
        while not is_ready(port):
            for name, process in nodes.items():
                if process.poll() is not None or time.monotonic() > deadline:
                    log = (folder / name / "log").read_text(encoding="utf-8", errors="replace")
                    sys.exit(f"Trino's {name} did not start:\n{log[-3000:]}")
            time.sleep(2)
        yield port


def is_ready(port: int) -> bool:
    try:
        return execute(port, "SELECT count(*) FROM system.runtime.nodes WHERE state = 'active'") == [[2]]
    except (trino.exceptions.Error, trino.exceptions.HttpError):
        return False


def load(port: int, store: Path, schema: str) -> str:
    """As JSON, which Trino plans far faster than thousands of VALUES."""
    execute(port, f"CREATE SCHEMA memory.{schema}")
    for name, columns, rows in foreign_tables(store, whole=True):
        execute(port, f"CREATE TABLE memory.{schema}.{name} ({', '.join(columns)})")
        chunks, size = [[]], 0
        for text in map(json.dumps, rows):
            if (size := size + len(text)) > CHUNK:
                chunks, size = [*chunks, []], len(text)
            chunks[-1].append(text)
        for chunk in chunks:
            listed = f"CAST(json_parse({literal('[' + ','.join(chunk) + ']')}) AS ARRAY(ROW({', '.join(columns)})))"
            execute(port, f"INSERT INTO memory.{schema}.{name} SELECT * FROM UNNEST({listed})")
    url = f"trino://tieout@127.0.0.1:{port}/memory/{schema}"
    set_up(url, Settings())
    return url


def same_rows(url: str, store: Path) -> bool:
    different = 0
    with open_corpus(Settings(db=str(store))) as own, open_corpus(Settings(db=url, query_seconds=120)) as other:
        for sql in PORTABLE:
            try:
                fault = "" if rows_of(other, sql) == rows_of(own, sql) else "other rows"
            except QueryRefused as refusal:
                fault = str(refusal)
            if fault:
                different += 1
                print(f"  {sql}\n    {fault}", flush=True)
    print(f"Queries with the same rows: {len(PORTABLE) - different} of {len(PORTABLE)} (target: all)", flush=True)
    return not different


def stops_in_time(url: str) -> bool:
    with open_corpus(Settings(db=url, query_seconds=2)) as corpus:
        try:
            corpus.query("SELECT max(a.id * b.id % c.id) FROM findings a, findings b, findings c")
            stopped = False
        except QueryRefused as refusal:
            stopped = "time limit" in str(refusal)
    print(f"An endless query is stopped at the time limit: {stopped} (target: True)", flush=True)
    return stopped


def same_run(url: str, store: Path, runs: Path) -> bool:
    own = run_of(store, runs)
    start = time.monotonic()
    other = run_of(url, runs)
    print(f"Asked and verified on Trino in {time.monotonic() - start:.0f} s")
    for part in own:
        print(f"Same {part} ({len(own[part])}): {own[part] == other[part]} (target: True)", flush=True)
    return own == other


def main() -> int:
    main_corpus = SHARED / "corpora" / "hhs_oig.jsonl"
    if not main_corpus.is_file():
        sys.exit(f"{main_corpus} is absent.")
    installed = install(Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT / ".trino")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ |= {"XDG_CACHE_HOME": str(folder / "cache"), "XDG_CONFIG_HOME": str(folder / "config")}
        small, large = random_store(folder), folder / "oig.duckdb"
        ingest([main_corpus], Settings(db=str(large)))
        with cluster(installed, folder) as port:
            print("A coordinator and a worker are up.", flush=True)
            rows = same_rows(load(port, small, "small"), small)
            url = load(port, large, "oig")
            return int(not all([rows, same_run(url, large, folder / "runs"), stops_in_time(url)]))


if __name__ == "__main__":
    sys.exit(main())
