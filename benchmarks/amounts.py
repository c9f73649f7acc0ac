"""How often the kind and basis of a dollar figure are right: `python -m benchmarks.amounts [--misses]`.

The figures in data/ were drawn at random, and model-labelled without sight of the engine. The rules and weights were
tuned on tuned_amounts.jsonl, and the rules on the shared amounts.jsonl too. held_out_amounts.jsonl is from other
reports. Nothing was changed on its account, so `--misses` leaves it out.

`start` and `end` are offsets into a summary of the main corpus or, where a row names its `corpus`, into a finding or
else the full text.
"""

import json
import sys
from functools import cache
from pathlib import Path

from tieout.domain.folder import load_domain
from tieout.evidence.amounts import sums_in
from tieout.register.amount_rules import LOSSES

DATA = Path(__file__).resolve().parent / "data"
SHARED = DATA.parents[2] / "shared" / "data"
AROUND = 700


def rows(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


@cache
def reports(corpus="hhs_oig"):
    return {report["external_id"]: report for report in rows(SHARED / "corpora" / f"{corpus}.jsonl")}


def passage(row):
    """The text that holds a labelled figure, and where in it the figure starts."""
    report = reports(row.get("corpus", "hhs_oig"))[row["external_id"]]
    if "finding_index" in row:
        return report["findings"][row["finding_index"]]["text"], row["start"]
    if "corpus" not in row:
        return report["summary"], row["start"]
    opening = max(row["start"] - AROUND, 0)
    return report["text"][opening : row["end"] + AROUND], row["start"] - opening


def share(name, part, whole):
    print(f"  {name:34}{part}/{whole} = {part / whole:.1%}")


def score(title, labelled, domain):
    read = []
    for row in labelled:
        text, start = passage(row)
        read.append((row, next(each for each in sums_in(text, domain) if each.figure.start == start)))
    wrong = [(row, found) for row, found in read if (found.kind, found.basis) != (row["kind"], row["basis"])]
    no_loss = [found.kind in LOSSES for row, found in read if row["kind"] not in LOSSES]
    losses = [found.kind in LOSSES for row, found in read if row["kind"] in LOSSES]
    print(title)
    share("kind and basis right", len(read) - len(wrong), len(read))
    share("false losses, of all figures", sum(no_loss), len(read))
    share("false losses, of those no loss", sum(no_loss), len(no_loss))
    share("losses found", sum(losses), len(losses))
    return wrong


def main():
    if not SHARED.is_dir():
        sys.exit("This benchmark needs ../shared/data.")
    domain = load_domain()
    held_out = rows(DATA / "held_out_amounts.jsonl")
    score("held out, main corpus", [row for row in held_out if "corpus" not in row], domain)
    score("held out, other offices", [row for row in held_out if "corpus" in row], domain)

    labelled, misses = rows(SHARED / "checks" / "amounts.jsonl"), []
    for row in labelled:
        text = reports()[row["external_id"]]["findings"][row["finding_index"]]["text"]
        found = next(each for each in sums_in(text, domain) if each.figure.text == row["text"])
        if (found.kind, found.share_of and found.share_of.text) != (row["kind"], row["federal_share_of"]):
            misses.append((row, found))
    print("amounts.jsonl (tuned on)")
    share("kind and basis right", len(labelled) - len(misses), len(labelled))

    misses += score("tuned_amounts.jsonl (tuned on)", rows(DATA / "tuned_amounts.jsonl"), domain)
    if "--misses" in sys.argv:
        for row, found in misses:
            print(row["external_id"], found.figure.text, f"is {row['kind']}, read as {found.kind}, {found.basis}")


if __name__ == "__main__":
    main()
