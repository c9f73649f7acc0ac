import subprocess
import sys

import pytest

import tieout
from tests.support import PBM, ROOT, read_jsonl


def test_the_six_functions_do_the_whole_job(tmp_path):
    sample = ROOT / "corpus" / "sample.jsonl"
    assert tieout.ingest(sample).added == len(read_jsonl(sample))
    scope = tieout.scope(PBM)
    assert isinstance(scope, tieout.Scope)
    answer = tieout.ask(PBM, include=[scope.included[0].report_id])
    assert answer.status == "passed" and "fiction." not in answer.report.read_text(encoding="utf-8")
    assert tieout.verify(answer.run).ok
    piece = tieout.trace(answer.run, "c1").links[0].evidence
    (tmp_path / "memo.md").write_text(f"It lost $987,654 [Report {piece.report_id}].", encoding="utf-8")
    assert [claim.supported for claim in tieout.check("memo.md")] == [False]


def test_an_unknown_option_is_named():
    with pytest.raises(tieout.UsageError, match="modle"):
        tieout.ask(PBM, modle="x")


def test_every_public_name_is_there_and_importing_them_is_deferred():
    assert all(callable(getattr(tieout, name)) for name in tieout.__all__)
    code = "import sys, tieout.cli; print(sorted({'pydantic', 'duckdb', 'sqlglot', 'jinja2'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
