"""How well a reader fills the register: `python -m benchmarks.register [--set tuned] [--misses]`.

The default set is the shared register.jsonl, which is scored and never fitted to. The misses of its even rows have been
studied, so its halves are scored apart, and `--misses` shows none of the odd rows.
tuned_register.jsonl has labels of the same kind for other reports.
`score` takes any function from a Document to a Reading.
"""

import argparse
import math
import re
import tempfile
from collections import defaultdict
from pathlib import Path

import tieout
from benchmarks.labels import DATA, SHARED, reports, rows
from tests.support import write_jsonl
from tieout.contracts.register import words
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.domain.folder import load_domain
from tieout.register import builtin
from tieout.register.documents import documents

SETS = {"shared": SHARED / "checks" / "register.jsonl", "tuned": DATA / "tuned_register.jsonl"}
LOSSES = {"confirmed", "estimated", "set_aside", "at_risk"}
"""Savings can be a headline, but are no loss, and the labels list none."""
FAULTS = {"condition", "cause", "effect"}
PDFS = "pdfs"
"""The name, in labels, of the shared PDF files as a corpus."""


def load(corpus, external_ids):
    """These reports of a shared corpus, or all the PDF files, by their ids and ingested as a user would."""
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch) / "corpus.duckdb"
        if corpus == PDFS:
            files = [SHARED / "files" / "pdf", SHARED / "more-pdfs"]
        else:
            files = [write_jsonl(db.with_name("r.jsonl"), [reports(corpus)[each] for each in sorted(external_ids)])]
        tieout.ingest(*files, db=db)
        with open_corpus(Settings(db=str(db))) as opened:
            ids = [row["id"] for row in opened.query("SELECT id FROM reports", whole=True).records()]
            return {each.external_id: each for each in documents(opened, ids)}


def labelled(labels):
    """Each row of labels with its Document."""
    wanted = defaultdict(set)
    for row in labels:
        wanted[row["corpus"]].add(row["external_id"])
    loaded = {corpus: load(corpus, ids) for corpus, ids in wanted.items()}
    return [(row, loaded[row["corpus"]][row["external_id"]]) for row in labels]


def marks(row, document, reading):
    """For each thing that the row labels: the measure, whether the reading has it right, and what was wanted."""
    yield "outcome right", reading.outcome == row["outcome"], f"{row['outcome']}, read as {reading.outcome}"
    if row.get("response"):
        yield "response right", reading.response == row["response"], f"{row['response']}, read as {reading.response}"
    if "losses" in row:
        headlines = [each for each in reading.amounts if each.headline and each.kind in LOSSES]
        for loss in row["losses"]:
            yield "headline losses found", any(_is(each, loss) for each in headlines), loss
        for each in headlines:
            yield "headline rows right", any(_is(each, loss) for loss in row["losses"]), each
    if sample := row.get("sample"):
        found = [(each.size, each.failed) for each in reading.samples if each.main]
        yield "main sample right", (sample["size"], sample["failed"]) in found, f"{sample}, read as {found}"
    faults = [each for each in reading.statements if each.speaker == "auditor" and each.element in FAULTS]
    held = [_bare(words(document, each)) for each in faults]
    for phrase in row.get("deficiencies", ()):
        yield "deficiencies held", any(_bare(phrase) in text for text in held), phrase


def _is(amount, loss):
    return math.isclose(amount.value, loss["value"]) and (amount.kind, amount.basis) == (loss["kind"], loss["basis"])


def _bare(text):
    return re.sub(r"\W+", "", text).lower()


def score(read, pairs, *, misses=False):
    """Prints each measure, over all of `labelled(...)` and for each publisher."""
    tally = defaultdict(lambda: defaultdict(list))
    for row, document in pairs:
        for measure, right, wanted in marks(row, document, read(document)):
            tally[measure]["all"].append(right)
            tally[measure][row["corpus"]].append(right)
            if misses and not right:
                print(f"{row['external_id']}: not {measure}: {wanted}")
    for measure, groups in tally.items():
        shares = (f"{name} {sum(each)}/{len(each)} ({sum(each) / len(each):.0%})" for name, each in groups.items())
        print(f"{measure}: {', '.join(shares)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=SETS, default="shared")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    domain = load_domain()
    pairs = labelled(rows(SETS[options.set]))
    read = {id(document): builtin.read(document, domain) for _, document in pairs}
    halves = {"odd rows": pairs[::2], "even rows": pairs[1::2]} if options.set == "shared" else {}
    for name, part in {"all": pairs, **halves}.items():
        print(name)
        shown = options.misses and (options.set == "tuned" or name == "even rows")
        score(lambda document: read[id(document)], part, misses=shown)


if __name__ == "__main__":
    main()
