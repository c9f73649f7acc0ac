import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared" / "data"

PBM = "What have audits found about pharmacy benefit managers?"


def cli(*arguments, **options):
    """Run the real command in a process of its own, with no terminal."""
    options.setdefault("stdin", subprocess.DEVNULL)
    command = [sys.executable, "-m", "tieout", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def forget_readings():
    """The sample is shared, and a model's readings of it or a correction would reach later runs."""
    for kept in Path(os.environ["XDG_CACHE_HOME"]).glob("tieout/**/*.register"):
        kept.unlink()
