"""How many good queries the guard accepts: `python -m benchmarks.guard`."""

import json
import sys
from pathlib import Path

from tests.support import SHARED
from tieout.contracts.errors import QueryRefused
from tieout.corpus.catalog import plain_catalog
from tieout.corpus.guard.rewrite import Guard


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


def main() -> int:
    refused, total = refused_of(SHARED / "checks" / "defog_queries.jsonl")
    share = 1 - len(refused) / total
    print(f"Good queries accepted: {total - len(refused)} of {total}, {share:.1%} (target: at least 97%)")
    for name, refusal in refused.items():
        print(f"  {name}: {refusal[:100]}")
    return int(share < 0.97)


if __name__ == "__main__":
    sys.exit(main())
