"""The model reader on 30 labelled reports: `python -m benchmarks.model_reader --model NAME --base-url URL`.

They are a seeded sample of the shared register.jsonl, without the reports that are over 60,000 characters long.
"""

import argparse
import random
import tempfile
from pathlib import Path

import tieout
from benchmarks.labels import reports, rows
from benchmarks.register import SETS, score
from tests.support import write_jsonl
from tieout.contracts.settings import load_settings
from tieout.corpus.reader import open_corpus
from tieout.llm.client import connect
from tieout.register import builtin
from tieout.register.by_model import read_with_model
from tieout.register.store import Register


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True)
    parser.add_argument("--base-url")
    labels = [(row, reports(row["corpus"])[row["external_id"]]) for row in rows(SETS["shared"])]
    chosen = random.Random(1).sample([pair for pair in labels if len(pair[1].get("text") or "") <= 60_000], 30)
    with tempfile.TemporaryDirectory() as scratch:
        settings = load_settings(**vars(parser.parse_args()), db=f"{scratch}/corpus.duckdb", call_seconds=1800)
        tieout.ingest(write_jsonl(Path(scratch) / "reports.jsonl", [report for _, report in chosen]), db=settings.db)
        with open_corpus(settings) as corpus, connect(settings, None, note=print) as model:
            register = Register(corpus)
            print("Unread:", read_with_model(register, register.visible(), model), model.usage())
            read = {pair[0].external_id: pair for pair in register.readings(register.visible()).values()}
    pairs = [(row, read[row["external_id"]][0]) for row, _ in chosen]
    print("The model:")
    score(lambda document: read[document.external_id][1], pairs)
    print("The built-in reader:")
    score(lambda document: builtin.read(document, corpus.domain), pairs)


if __name__ == "__main__":
    main()
