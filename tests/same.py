"""What must come out alike on every kind of database."""

import json
from datetime import date
from pathlib import Path

from tests.support import ROOT, cli
from tieout.corpus.catalog import examples
from tieout.register.store import Register

QUESTION = "What recurring problems have audits found in Medicaid personal care services?"

_CASES = (ROOT / "tests" / "corpus" / "guard_cases" / "portable.sql").read_text(encoding="utf-8")
PORTABLE = [*_CASES.splitlines()[1:], *(" ".join(example.sql.split()) for example in examples())]


def rows_of(corpus, sql, scope=None):
    """True is told from 1, which Python would take for equal."""
    result = Register(corpus).query(sql, scope=scope, today=date(2020, 2, 3))
    return [result.columns, *([str(cell) if isinstance(cell, bool) else cell for cell in row] for row in result.rows)]


def run_of(db, runs):
    """Ask the question and verify the run, through the real command."""
    asked = cli("ask", QUESTION, "--db", db, "--runs", runs, "--json")
    assert asked.returncode == 0, asked.stderr
    folder = Path(json.loads(asked.stdout)["run"])
    verified = cli("verify", folder, "--db", db)
    assert verified.returncode == 0, verified.stdout + verified.stderr
    report = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    return {
        "scope": json.loads((folder / "scope.json").read_text(encoding="utf-8"))["included"],
        "counts": report["metrics"],
        "claims": [claim for section in report["sections"] for claim in section["claims"]],
        "tables": report["tables"],
        "sources": report["sources"],
    }
