"""Whether the table of amounts has each report's headline sums: `python -m benchmarks.main_amounts [--set tuned]`.

The reports in data/ were drawn at random from those of the main corpus that have a dollar figure, and model-labelled
without sight of the engine. A label has a kind, and each way that the report writes that total and its Federal share.
"""

import argparse
from collections import Counter

from benchmarks.amounts import DATA, rows, share
from benchmarks.outcomes import read
from tieout.text.figures import figures


def values(label, basis):
    return {figures(text)[0].value for text in label[basis]}


def verdict(amount, labels):
    same = [one for one in labels if amount.value in values(one, "total") | values(one, "federal_share")]
    alike = [one for one in same if one["kind"] == amount.kind]
    if any(amount.value in values(one, amount.basis) for one in alike):
        return "right"
    return "wrong basis" if alike else "wrong kind" if same else "not a headline sum"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=["held-out", "tuned"], default="held-out")
    name = parser.parse_args().set
    labelled = {row["external_id"]: row["main"] for row in rows(DATA / f"{name.replace('-', '_')}_main_amounts.jsonl")}
    tally, found = Counter(), 0
    for number, reading in read(labelled).items():
        verdicts = [verdict(amount, labelled[number]) for amount in reading.amounts]
        tally.update(verdicts)
        found += verdicts.count("right")
        if name == "tuned" and not len(labelled[number]) == len(verdicts) == verdicts.count("right"):
            given = [(one.text, one.kind, one.basis, said) for one, said in zip(reading.amounts, verdicts, strict=True)]
            print(f"{number} has {labelled[number]}, read as {given}")
    for said in ("right", "wrong basis", "wrong kind", "not a headline sum"):
        share(f"rows: {said}", tally[said], tally.total())
    share("headline sums with a right row", found, sum(map(len, labelled.values())))


if __name__ == "__main__":
    main()
