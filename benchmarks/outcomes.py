"""Whether a clean audit is told from an adverse one, in a real run: `python -m benchmarks.outcomes [--set tuned]`.

The reports in data/ were drawn at random from the main corpus, and model-labelled without sight of the engine.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import tieout
from benchmarks.labels import DATA, reports, rows, share
from tests.support import write_jsonl
from tieout.contracts.analysis import Analysis
from tieout.contracts.scope import Sources


def read(external_ids):
    """The analyst's reading of each of these reports, in a run that studies them all."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        file = write_jsonl(folder / "r.jsonl", [reports()[each] for each in external_ids])
        tieout.ingest(file, db=folder / "c.duckdb")
        run = tieout.ask("What have audits found?", db=folder / "c.duckdb", runs=folder).run
        readings = Analysis.model_validate_json((run / "analysis.json").read_bytes()).readings
        sources = Sources.model_validate_json((run / "sources.json").read_bytes()).sources
    ids = {source.report_id: source.external_id for source in sources}
    return {ids[reading.report_id]: reading for reading in readings}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=["held-out", "tuned"], default="held-out")
    name = parser.parse_args().set
    labels = {row["external_id"]: row["outcome"] for row in rows(DATA / f"{name.replace('-', '_')}_outcomes.jsonl")}
    readings = read(labels)
    pairs = Counter((labels[number], reading.outcome) for number, reading in readings.items())
    labelled = Counter(labels.values())
    share("outcome right", sum(times for (label, read), times in pairs.items() if label == read), len(labels))
    share("clean, counted as adverse", pairs["clean", "adverse"], labelled["clean"])
    share("adverse, counted as clean", pairs["adverse", "clean"], labelled["adverse"])
    share("no result, counted as adverse", pairs["unclear", "adverse"], labelled["unclear"])
    for number, reading in readings.items() if name == "tuned" else ():
        if (label := labels[number]) != reading.outcome:
            words = reading.headline.quote if reading.headline else ""
            print(f"{number} is {label}, read as {reading.outcome}: {words}")


if __name__ == "__main__":
    main()
