import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"

PBM = "What have audits found about pharmacy benefit managers?"


_IMPORTED = ["tieout.cli", "tieout.run.driver", "tieout.run.verify", "tieout.ingest.load", "numpy", "openai"]
_SECONDS = 300


def cli(*arguments, **options):
    """Run the real command in a process of its own, with no terminal.

    Imports are most of a short command's time, so where it can, that process is forked from one that has done them.
    Any option of `subprocess.run` gives a fresh interpreter.
    """
    command = [sys.executable, "-m", "tieout", *map(str, arguments)]
    if options or sys.platform != "linux":
        options.setdefault("stdin", subprocess.DEVNULL)
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=_SECONDS, **options)
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(_IMPORTED)
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch) / name for name in ("out", "err")]
        process = forks.Process(target=_as_command, args=(command[3:], dict(os.environ), streams))
        process.start()
        process.join(_SECONDS)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(command, _SECONDS)
        printed = (stream.read_text(encoding="utf-8") for stream in streams)
        return subprocess.CompletedProcess(command, process.exitcode, *printed)


def _as_command(arguments, environment, streams):
    from tieout.cli import main

    os.environ.clear()
    os.environ.update(environment)
    for number, stream in enumerate(streams, 1):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["tieout", *arguments]
    main()


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def forget_readings():
    """The sample is shared, and a model's readings of it or a correction would reach later runs."""
    for kept in Path(os.environ["XDG_CACHE_HOME"]).glob("tieout/**/*.register"):
        kept.unlink()
