"""Whether a run that is killed at a random instant resumes to the same report: `python -m benchmarks.kills [KILLS]`.

Half of the runs use the built-in engine, and half a scripted model that has one sentence sent back. Each gets
SIGKILL at a seeded moment between the appearance of its folder and its end. A run that ends first does not count.
"""

import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import tieout
from tests import assistant as replies
from tests.support import PBM, ROOT, cli
from tieout.contracts import layout
from tieout.run.folder import RunFolder, list_runs

COMPARED = (layout.REPORT, layout.MARKDOWN, layout.HTML, layout.EVIDENCE)


def careless(request):
    reply = replies.sections(request)
    for section in reply["sections"]:
        if section["id"] == "theme.t1":
            section["sentences"].append(section["sentences"][0] | {"text": "It cost $987,654."})
    return reply


def run_for(seconds: float | None, runs: Path, options: list[str]) -> tuple[RunFolder, float]:
    """The run's folder, and for how long it was there before the process ended."""
    command = [sys.executable, "-m", "tieout", "ask", PBM, "--runs", str(runs), "--yes", *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not list_runs(runs):
            assert process.poll() is None, "the run did not start"
            time.sleep(0.002)
        began = time.monotonic()
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            process.kill()
    return list_runs(runs)[0], time.monotonic() - began


def kill_and_resume(kills: int, place: Path, options: list[str], requests: list, tally: Counter) -> None:
    chance = random.Random(7)
    whole, seconds = run_for(None, place / "whole", options)
    assert whole.run().status == "passed"
    calls, goal = len(requests), tally["killed"] + kills
    while tally["killed"] < goal:
        tally["tried"] += 1
        folder, _ = run_for(chance.uniform(0, seconds), place / str(tally["tried"]), options)
        if folder.run().finished:
            continue
        time.sleep(0.1)  # for the server to note a request that was sent just before the kill
        completed = len(list(folder.path.glob(f"{layout.CALLS}/[!.]*.json")))
        during = next((task.kind for task in folder.tasks() if task.status == "running"), "no task")
        requests.clear()
        resumed = cli("resume", folder.path).returncode == 0
        same = resumed and all(folder.text(name) == whole.text(name) for name in COMPARED)
        tally.update({f"during {during}": 1}, killed=1, same=same, verified=same and tieout.verify(folder.path).ok)
        tally.update(repeated=completed + len(requests) - calls)


def main() -> int:
    kills, tally = int(sys.argv[1]) if sys.argv[1:] else 100, Counter()
    with tempfile.TemporaryDirectory() as scratch, replies.assistant(WrittenSections=careless) as server:
        place = Path(scratch)
        db = ["--db", str(place / "sample.duckdb")]
        tieout.ingest(ROOT / "corpus" / "sample.jsonl", db=db[1])
        kill_and_resume(kills // 2, place / "built-in", db, [], tally)
        server.delay = 0.05
        kill_and_resume(kills - kills // 2, place / "model", db + server.options, server.requests, tally)
    print(", ".join(f"{count} {name}" for name, count in sorted(tally.items()) if name.startswith("during")))
    print(f"resumed to the same report     {tally['same']}/{tally['killed']}   target all")
    print(f"and verified                   {tally['verified']}/{tally['killed']}")
    print(f"completed model calls repeated {tally['repeated']}   target none")
    return int(tally["verified"] < tally["killed"] or tally["repeated"] != 0)


if __name__ == "__main__":
    sys.exit(main())
