"""Every speed target, as ratios in one run. Each timing is of a whole process, with bytecode compiled.

python -m benchmarks.speed            # about a quarter of an hour, and 15 GB of disk
python -m benchmarks.speed --quick    # without the corpora of 10 and 100 times
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import tieout
from benchmarks.filler import MAIN
from benchmarks.ingest_speed import Cost, Figure, against_bm25s, at_scale, cost
from benchmarks.labels import SHARED, rows
from tests.assistant import assistant
from tests.support import cli
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.run.driver import advance, start
from tieout.run.folder import list_runs

BARE_IMPORT = "import duckdb, sqlalchemy, sqlglot, pydantic, click, jinja2"
CALL_SECONDS = 2


def command(*arguments: object) -> Cost:
    return cost("-m", "tieout", *arguments)


def median(costs: list[Cost]) -> float:
    return statistics.median(one.seconds for one in costs)


def questions() -> list[str]:
    return [row["question"] for row in rows(SHARED / "checks" / "scope_questions.jsonl")]


def asking(db: Path, folder: Path) -> Iterator[Figure]:
    """The three take turns, so that all meet the same load."""
    bare, asked, helped = [], [], []
    for question in questions() * 3:
        bare.append(cost("-c", BARE_IMPORT))
        asked.append(command("ask", question, "--db", db, "--runs", folder / "asked", "--yes"))
        helped.append(command("--help"))
    for name, costs, target in (("built-in ask", asked, 3), ("--help", helped, 0.25)):
        detail = f"{median(costs):.2f} s against {median(bare):.2f} s"
        yield Figure(f"{name} / bare import", median(costs) / median(bare), target, detail)


def asking_broadly(db: Path, folder: Path) -> Iterator[Figure]:
    question, bare, asked = "What have audits found about Medicare?", [], []
    for _ in range(3):
        bare.append(cost("-c", BARE_IMPORT))
        asked.append(command("ask", question, "--db", db, "--runs", folder / "broad", "--yes"))
    detail = f"{median(asked):.2f} s against {median(bare):.2f} s"
    yield Figure("the Medicare question / bare import", median(asked) / median(bare), 8, detail)
    words = len(list_runs(folder / "broad")[0].text("report.md").split())
    yield Figure("its report.md, words", words, 12_000, "with the sources that it cites")


def answering(db: Path, folder: Path) -> Iterator[Figure]:
    """Narrow questions, by CPU time, once the reports have been read. The server's is a run on an open corpus."""
    narrow = [row for row in rows(SHARED / "checks" / "direct_questions.jsonl") if row["corpus"] == "hhs_oig"][::2]
    settings = Settings(db=str(db), runs=folder / "narrow")
    bare, asked, served = [], [], []
    with open_corpus(settings) as corpus:
        for question in (row["question"] for row in narrow):
            advance(start(question, settings, corpus=corpus), settings, corpus=corpus)
        for question in (row["question"] for row in narrow):
            bare.append(cpu_of("-c", BARE_IMPORT))
            asked.append(cpu_of("-m", "tieout", "ask", question, "--db", db, "--runs", settings.runs, "--yes"))
            began = time.process_time()
            advance(start(question, settings, corpus=corpus), settings, corpus=corpus)
            served.append(time.process_time() - began)
    unit = statistics.median(bare)
    for name, times, target in (("direct answer", asked, 2.5), ("direct answer in a server", served, 0.5)):
        seconds = statistics.median(times)
        yield Figure(f"{name} / bare import", seconds / unit, target, f"{seconds:.2f} s against {unit:.2f} s")


def cpu_of(*arguments: object) -> float:
    before = os.times()
    subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, check=False)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def asking_at_scale(db: Path, large: Path, folder: Path) -> Iterator[Figure]:
    small, big, alike = [], [], []
    for question in questions():
        small.append(command("ask", question, "--db", db, "--runs", folder / "small", "--yes"))
        big.append(command("ask", question, "--db", large, "--runs", folder / "big", "--yes"))
        here, there = ({entry.external_id for entry in tieout.scope(question, db=one).included} for one in (db, large))
        alike.append(len(here & there) / len(here | there))
    detail = f"{median(big):.2f} s against {median(small):.2f} s; the same scope for {alike.count(1)} of {len(alike)}"
    yield Figure(
        "ask at 100 times / ask", median(big) / median(small), 2, f"{detail}, mean overlap {statistics.mean(alike):.2f}"
    )
    yield Figure("memory of ask at 100 times, MB", max(one.megabytes for one in big), 1024, "the most for any question")


def batching(db: Path, folder: Path) -> Iterator[Figure]:
    file = folder / "fifty.txt"
    file.write_text(cli("batch", "--from-keywords", 50, "--dry-run", "--db", db).stdout, encoding="utf-8")
    one, two = (command("batch", file, "--db", db, "--runs", folder / f"w{n}", "--workers", n) for n in (1, 2))
    yield Figure(
        "batch of 50, two workers / one",
        two.seconds / one.seconds,
        0.65,
        f"{two.seconds:.0f} s against {one.seconds:.0f} s",
    )
    # Every process of the batch says on stderr what it imports.
    listing = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = cli("batch", file, "--db", db, "--runs", folder / "counted", "--workers", 2, env=listing).stderr
    start_ups = len(re.findall(r"\| +sqlglot$", imports, re.MULTILINE))
    yield Figure("start-ups in that batch", start_ups, 3, "the command's own, and one for each worker")


def modelling(db: Path, folder: Path) -> Iterator[Figure]:
    """Against the scripted server, whose replies are shorter than a model's: docs/benchmarks.md has the relay's."""
    with assistant("personal care services", ["Medicaid"]) as server:
        server.delay = CALL_SECONDS
        spent = command("ask", questions()[0], "--db", db, "--runs", folder / "model", "--yes", *server.options)
    (run,) = list_runs(folder / "model")
    usage, studied = run.run().usage.values(), len(json.loads(run.text("scope.json"))["included"])
    tokens = sum(one.input_tokens + one.output_tokens for one in usage)
    yield Figure("model run, tokens", tokens, 120_000, f"scripted server, {studied} reports")
    yield Figure("model run, calls", sum(one.calls for one in usage), 30, f"at most {server.most_at_once} at once")
    yield Figure("model run / one call's time", spent.seconds / CALL_SECONDS, 12, f"{spent.seconds:.1f} s")


def measure(folder: Path, *, quick: bool) -> Iterator[Figure]:
    figure, main = against_bm25s()
    yield figure
    db = folder / "main.duckdb"
    ingested, read = command("ingest", MAIN, "--db", db), command("read", "--db", db)
    yield Figure("read / ingest", read.seconds / ingested.seconds, 12, f"{read.seconds:.1f} s, {read.megabytes:.0f} MB")
    yield from asking(db, folder)
    yield from answering(db, folder)
    yield from asking_broadly(db, folder)
    yield from modelling(db, folder)
    yield from batching(db, folder)
    if not quick:
        yield from at_scale(10, main, folder)
        yield from at_scale(100, main, folder)
        yield from asking_at_scale(db, folder / "x100.duckdb", folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--quick", action="store_true")
    quick, missed = parser.parse_args().quick, False
    if not SHARED.is_dir():
        sys.exit("This benchmark needs ../shared/data.")
    with tempfile.TemporaryDirectory() as scratch:
        for figure in measure(Path(scratch), quick=quick):
            missed |= figure.value > figure.target
            verdict = "ok" if figure.value <= figure.target else "MISSED"
            print(
                f"{figure.measure:<46} {figure.value:>9.2f}  at most {figure.target:<6} {verdict:<6}  {figure.detail}",
                flush=True,
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
