"""How well the built-in reader reads money: `python -m benchmarks.amounts [--set tuned]`.

A row of labels is one report. `kinds` gives the values of each kind, and `federal_share` those that are Federal money.
`main`, where a row has it, lists all the headline sums, each with the ways that the report writes its total and its
Federal share. All are model-labelled. Nothing is fitted to the reports of held_out_amounts.jsonl.
"""

import argparse
from collections import Counter
from typing import NamedTuple

from benchmarks.labels import DATA, rows, share
from benchmarks.register import labelled
from tieout.contracts.register import Document
from tieout.domain.folder import load_domain
from tieout.register import builtin
from tieout.register.groups import LOSSES


class Labelled(NamedTuple):
    row: dict
    document: Document

    @property
    def id(self):
        return self.row["external_id"]

    def headline(self, values):
        """The label of the headline sum that has one of these values."""
        return next(
            (each for each in self.row.get("main", ()) if values & {*each["total"], *each["federal_share"]}), None
        )

    def kind(self, values):
        if headline := self.headline(values):
            return headline["kind"]
        return next((kind for kind, listed in self.row["kinds"].items() if values & set(listed)), None)

    def basis(self, values):
        if headline := self.headline(values):
            return "total" if values & set(headline["total"]) else "federal_share"
        return self.kind(values) and ("federal_share" if values & set(self.row.get("federal_share", ())) else "total")


def labelled_reports(name):
    return [Labelled(*pair) for pair in labelled(rows(DATA / f"{name}_amounts.jsonl"))]


def score(read):
    """`read` has each labelled report with its sums."""
    tally = Counter()
    for report, sums in read:
        for each in sums:
            if kind := report.kind({each.value}):
                tally.update(["figures", f"is a loss {kind in LOSSES}", (kind in LOSSES, each.kind in LOSSES)])
                tally["right"] += (each.kind, each.basis) == (kind, report.basis({each.value}))
        if "main" in report.row:
            marked = [each for each in sums if each.headline]
            right = [each for each in marked if report.headline({each.value}) and is_right(each, report)]
            found = {id(report.headline({each.value})) for each in right}
            tally.update(wanted=len(report.row["main"]), found=len(found), marked=len(marked), sound=len(right))
    share("kind and basis right", tally["right"], tally["figures"])
    share("losses found", tally[True, True], tally["is a loss True"])
    share("false losses, of those no loss", tally[False, True], tally["is a loss False"])
    share("headline sums with a right row", tally["found"], tally["wanted"])
    share("headline rows that are right", tally["sound"], tally["marked"])


def is_right(amount, report):
    return (amount.kind, amount.basis) == (report.kind({amount.value}), report.basis({amount.value}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=["held_out", "tuned"], default="held_out")
    domain = load_domain()
    score((each, builtin.read(each.document, domain).amounts) for each in labelled_reports(parser.parse_args().set))


if __name__ == "__main__":
    main()
