"""How well `tieout check` tells supported claims from faulty ones: `python -m benchmarks.claims [--db DB] [--misses]`.

The files in data/ are model-written and model-labelled. The writer of held_out_claims.jsonl never saw the checks. No
check was changed on its account, so `--misses` leaves it out. The checks were tuned on tuned_claims.jsonl and on the
shared audit_claims.jsonl.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.labels import DATA, SHARED, rows
from tieout.contracts.settings import Settings
from tieout.ingest.load import ingest
from tieout.run.check import check_file

EXACT = {"wrong_number", "wrong_magnitude", "wrong_entity", "wrong_period"}


def checked(path, settings):
    """Each row with its result. The checker reads none of a row's labels."""
    return list(zip(rows(path), check_file(path, settings), strict=True))


def accuracy(name, results, target=""):
    right = sum(result.supported == row["supported"] for row, result in results)
    print(f"  {name:52}{right:4}/{len(results):<4}{right / len(results):5.0%}   {target}".rstrip())
    return right / len(results)


def audit_claims(results, misses):
    faulty = [pair for pair in results if not pair[0]["supported"]]
    accuracy("supported claims accepted", [pair for pair in results if pair[0]["supported"]], "target 92%")
    accuracy(
        "wrong number, magnitude, entity or period caught", [p for p in faulty if p[0]["fault"] in EXACT], "target 90%"
    )
    accuracy("all faults caught", faulty, "target 70%")
    missed = Counter(row["fault"] for row, result in faulty if result.supported)
    print("  missed:", ", ".join(f"{count} {fault}" for fault, count in missed.most_common()) or "none")
    for row, result in results if misses else []:
        if result.supported != row["supported"]:
            print(f"    {row['id']} ({row['fault'] or 'supported'}): {row['claim']}", *result.problems, sep="\n      ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--db", help="The main corpus, if it is already ingested.")
    parser.add_argument("--misses", action="store_true", help="Show each claim that was judged wrongly.")
    options = parser.parse_args()
    if not SHARED.is_dir():
        sys.exit("This benchmark needs ../shared/data.")
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(db=options.db or str(Path(folder) / "oig.duckdb"))
        if not options.db:
            ingest([SHARED / "corpora" / "hhs_oig.jsonl"], settings)
        print("held_out_claims.jsonl (held out)")
        audit_claims(checked(DATA / "held_out_claims.jsonl", settings), misses=False)
        for path in (SHARED / "checks" / "audit_claims.jsonl", DATA / "tuned_claims.jsonl"):
            print(path.name, "(tuned on)")
            audit_claims(checked(path, settings), options.misses)
    print("factcheck_claims.jsonl")
    results = checked(SHARED / "checks" / "factcheck_claims.jsonl", Settings())
    accepted = accuracy("supported claims accepted", [pair for pair in results if pair[0]["supported"]])
    caught = accuracy("unsupported claims caught", [pair for pair in results if not pair[0]["supported"]])
    print(f"  balanced accuracy {(accepted + caught) / 2:.2f}")


if __name__ == "__main__":
    main()
