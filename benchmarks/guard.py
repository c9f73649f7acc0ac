"""How many good queries the guard accepts, and what it adds to the time of a query."""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support import SHARED
from tieout.contracts.errors import QueryRefused
from tieout.contracts.settings import Settings
from tieout.corpus.catalog import examples, plain_catalog
from tieout.corpus.connect_duckdb import DuckDatabase
from tieout.corpus.guard import Guard
from tieout.corpus.reader import open_corpus
from tieout.ingest.load import ingest


def refused_of(path: Path) -> tuple[dict[str, str], int]:
    """The refusal of each query that was not accepted, and how many were tried."""
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    refused = {}
    for case in cases:
        try:
            Guard(plain_catalog(case["schema"], path)).check(case["sql"], case["dialect"])
        except QueryRefused as refusal:
            refused[case["id"]] = str(refusal)
    return refused, len(cases)


def _median_ms(work, *arguments, **options) -> float:
    times = []
    for _ in range(15):
        start = time.perf_counter()
        work(*arguments, **options)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def main() -> int:
    refused, total = refused_of(SHARED / "checks" / "defog_queries.jsonl")
    share = 1 - len(refused) / total
    print(f"Good queries accepted: {total - len(refused)} of {total}, {share:.1%} (target: at least 97%)")
    for name, refusal in refused.items():
        print(f"  {name}: {refusal[:100]}")
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "oig.duckdb"
        ingest([SHARED / "corpora" / "hhs_oig.jsonl"], Settings(db=str(db)))
        bare = DuckDatabase(db)
        with open_corpus(Settings(db=str(db))) as corpus:
            for size in (40, 1_400):
                scope = range(1, 3 * size, 3)
                whole = alone = 0.0
                for example in examples():
                    whole += _median_ms(corpus.query, example.sql, scope=scope) / len(examples())
                    executed = corpus.query(example.sql, scope=scope).executed_sql
                    alone += _median_ms(bare.rows, executed, 30) / len(examples())
                print(f"Scope of {size:,}: {whole:.1f} ms a query, {whole / alone:.2f} times the database's own time")
        bare.close()
    return int(share < 0.97)


if __name__ == "__main__":
    sys.exit(main())
