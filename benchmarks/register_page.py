"""The register page on the main corpus, once that has been read, against a bare import. Both are in CPU seconds.

python -m benchmarks.register_page [--db INGESTED]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from benchmarks.filler import MAIN
from benchmarks.ingest_speed import cost
from benchmarks.speed import BARE_IMPORT, command
from tieout.contracts.settings import Settings
from tieout.web.app import create_app

QUERIES = (
    "",
    "state=Texas&sort=-amount",
    "program=Medicaid&since=2010&least=1+million&response=disagreed",
    "q=personal+care&sort=deficiency",
    "sort=state&page=100",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", help="the main corpus, if it has been ingested")
    given = parser.parse_args().db
    with tempfile.TemporaryDirectory() as scratch:
        db = given or f"{scratch}/main.duckdb"
        if not given:
            command("ingest", MAIN, "--db", db)
        command("read", "--db", db)
        bare = statistics.median(cost("-c", BARE_IMPORT).cpu_seconds for _ in range(3))
        client = create_app(Settings(db=db, runs=Path(scratch))).test_client()
        for query in QUERIES:
            start = time.process_time()
            status = client.get(f"/register?{query}").status_code
            seconds = time.process_time() - start
            print(f"{seconds / bare:.2f} of a bare import ({seconds:.2f} s against {bare:.2f} s), {status}: ?{query}")


if __name__ == "__main__":
    main()
