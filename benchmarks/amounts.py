"""How often the kind and basis of a dollar figure are right: `python -m benchmarks.amounts [--misses]`.

The figures in data/ were drawn at random from report summaries, and model-labelled without sight of the engine. The
rules were tuned on tuned_amounts.jsonl and on the shared amounts.jsonl. None was changed on account of
held_out_amounts.jsonl, so `--misses` leaves it out.
`start` and `end` are offsets into the summary.
"""

import json
import sys
from pathlib import Path

from tieout.contracts.vocabulary import load_vocabulary
from tieout.evidence.amounts import LOSSES, sums_in

HERE = Path(__file__).resolve().parent
SHARED = HERE.parent.parent / "shared" / "data"


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def fresh_figures(path, reports, vocabulary):
    fresh = []
    for row in rows(path):
        sums = sums_in(reports[row["external_id"]]["summary"], vocabulary)
        fresh.append((row, next(each for each in sums if each.figure.start == row["start"])))
    wrong = [(row, found) for row, found in fresh if (found.kind, found.basis) != (row["kind"], row["basis"])]
    no_loss = [found for row, found in fresh if row["kind"] not in LOSSES]
    losses = [found for row, found in fresh if row["kind"] in LOSSES]
    false, caught = (sum(found.kind in LOSSES for found in group) for group in (no_loss, losses))
    print(f"  no loss, called a loss         {false}/{len(no_loss)} = {false / len(no_loss):.0%}   target 2% at most")
    print(f"  a loss, called a loss          {caught}/{len(losses)} = {caught / len(losses):.0%}")
    right = len(fresh) - len(wrong)
    print(f"  kind and basis right           {right}/{len(fresh)} = {right / len(fresh):.0%}")
    return wrong


def main():
    if not SHARED.is_dir():
        sys.exit("This benchmark needs ../shared/data.")
    vocabulary = load_vocabulary()
    reports = {report["external_id"]: report for report in rows(SHARED / "corpora" / "hhs_oig.jsonl")}

    print("held_out_amounts.jsonl (held out)")
    fresh_figures(HERE / "data" / "held_out_amounts.jsonl", reports, vocabulary)

    labelled, misses = rows(SHARED / "checks" / "amounts.jsonl"), []
    for row in labelled:
        text = reports[row["external_id"]]["findings"][row["finding_index"]]["text"]
        found = next(each for each in sums_in(text, vocabulary) if each.figure.text == row["text"])
        if (found.kind, found.share_of and found.share_of.text) != (row["kind"], row["federal_share_of"]):
            misses.append((row, found))
    right = len(labelled) - len(misses)
    print("amounts.jsonl (tuned on)")
    print(f"  kind and basis right           {right}/{len(labelled)} = {right / len(labelled):.0%}   target 85%")

    print("tuned_amounts.jsonl (tuned on)")
    misses += fresh_figures(HERE / "data" / "tuned_amounts.jsonl", reports, vocabulary)
    if "--misses" in sys.argv:
        for row, found in misses:
            print(row["external_id"], found.figure.text, f"is {row['kind']}, read as {found.kind}, {found.basis}")


if __name__ == "__main__":
    main()
