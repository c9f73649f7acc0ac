"""Where the labels and the shared corpora are, and how they are read."""

import json
from functools import cache
from pathlib import Path

DATA = Path(__file__).resolve().parent / "data"
SHARED = DATA.parents[2] / "shared" / "data"


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


@cache
def reports(corpus="hhs_oig"):
    return {report["external_id"]: report for report in rows(SHARED / "corpora" / f"{corpus}.jsonl")}


def share(name, part, whole):
    print(f"  {name:34}{part}/{whole} = {part / whole:.1%}")
