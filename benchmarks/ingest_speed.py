"""Ingest against bm25s, and against itself on larger corpora. Each is a whole process.

python -m benchmarks.ingest_speed [TIMES ...]      # 10 by default; 100 needs about 12 GB of disk
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.filler import MAIN, write_corpus

# bm25s is given each report's words once, as our index is: the summary already holds the findings.
BM25S = """
import json, sys, bm25s, Stemmer
with open(sys.argv[1], encoding="utf-8") as file:
    reports = [json.loads(line) for line in file]
texts = [" ".join([report["title"], report["summary"], *report.get("keywords", [])]) for report in reports]
tokens = bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)
bm25s.BM25().index(tokens, show_progress=False)
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


class Figure(NamedTuple):
    measure: str
    value: float
    target: float
    """At most."""
    detail: str


def cost(*arguments: object) -> Cost:
    """Of one Python process."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            raise RuntimeError(output.read().decode("utf-8", "replace")[-2000:])
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def ingest_cost(corpus: Path, db: Path) -> Cost:
    return cost("-m", "tieout", "ingest", corpus, "--db", db)


def against_bm25s(repeats: int = 9) -> tuple[Figure, Cost]:
    """The ratio, and the cost of ingesting the main corpus. The two take turns, so that both meet the same load."""
    compileall.compile_dir(Path(__file__).resolve().parents[1] / "agent", quiet=2)
    pairs = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as folder:
            pairs.append((ingest_cost(MAIN, Path(folder) / "main.duckdb"), cost("-c", BM25S, MAIN)))
    ours, theirs = (Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*pairs, strict=True))
    detail = f"{ours.seconds:.2f} s against {theirs.seconds:.2f} s"
    detail += f"; CPU {ours.cpu_seconds:.2f} s against {theirs.cpu_seconds:.2f} s"
    return Figure("ingest of the main corpus / bm25s", ours.seconds / theirs.seconds, 2, detail), ours


def at_scale(times: int, main: Cost, folder: Path) -> list[Figure]:
    """Leaves the corpus at folder/x<times>.duckdb, for other benchmarks to ask questions of."""
    corpus = write_corpus(folder / f"x{times}.jsonl", times)
    large = ingest_cost(corpus, folder / f"x{times}.duckdb")
    detail = f"{large.seconds:.1f} s for {corpus.stat().st_size >> 20:,} MB; CPU {large.cpu_seconds:.1f} s"
    corpus.unlink()
    return [
        Figure(
            f"ingest at {times} times / {times} x the main corpus", large.seconds / times / main.seconds, 1.3, detail
        ),
        Figure(f"memory at {times} times, MB", large.megabytes, 2048, f"{main.megabytes:.0f} MB for the main corpus"),
    ]


def measure(folder: Path, sizes: Sequence[int] = (10,)) -> list[Figure]:
    figure, main = against_bm25s()
    return [figure, *(figure for times in sizes for figure in at_scale(times, main, folder))]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        figures = measure(Path(scratch), [int(times) for times in sys.argv[1:]] or [10])
    for figure in figures:
        verdict = "ok" if figure.value <= figure.target else "MISSED"
        print(f"{figure.measure:<46} {figure.value:>8.2f}  at most {figure.target:<5} {verdict:<6}  {figure.detail}")
    sys.exit(any(figure.value > figure.target for figure in figures))
