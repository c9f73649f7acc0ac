import json
import os

import pytest

import tieout
from tests.support import PBM, ROOT, cli, read_jsonl, write_jsonl
from tieout.contracts.settings import Settings
from tieout.ingest.manage import hide
from tieout.run.derive import challenge
from tieout.run.driver import advance
from tieout.run.folder import RunFolder
from tieout.run.stored_settings import settings_of

SAMPLE = {report["external_id"]: report for report in read_jsonl(ROOT / "corpus" / "sample.jsonl")}


def test_refresh_says_what_is_new_gone_and_changed_and_leaves_its_parent_alone(own_db, tmp_path):
    parent = RunFolder(tieout.ask(PBM, db=own_db).run)
    gone, changed, copied = (SAMPLE[entry.external_id] for entry in parent.dossier().scope.included[:3])
    more = {"text": "The pharmacy benefit manager did not keep its ledgers."}
    revised = [changed | {"findings": [*changed["findings"], more]}, copied | {"external_id": "NEW-1"}]
    tieout.ingest(write_jsonl(tmp_path / "more.jsonl", revised), db=own_db)
    hide(Settings(db=str(own_db)), gone["external_id"])
    result = json.loads(cli("refresh", parent.path, "--json").stdout)
    told = [[entry["external_id"] for entry in result[name]] for name in ("new", "gone", "changed")]
    doubtful = {entry.external_id for entry in parent.dossier().scope.doubtful}  # these may fall either way
    told = [[name for name in names if name not in doubtful] for names in told]
    assert told == [["NEW-1"], [gone["external_id"]], [changed["external_id"]]]
    assert RunFolder(tmp_path / result["run"]).run().parent == parent.name
    assert parent.hashes() == parent.run().hashes and tieout.verify(result["run"]).ok


@pytest.mark.parametrize("command", ["refresh", "replay"])
def test_a_repeated_run_keeps_the_auditors_changes(command, tmp_path):
    parent = RunFolder(tmp_path / json.loads(cli("ask", PBM, "--stop-after", "scope", "--json").stdout)["run"])
    scope = json.loads(parent.text("scope.json"))
    del scope["included"][0]
    parent.write("scope.json", json.dumps(scope))
    assert cli("resume", parent.path).returncode == 0
    done = cli(command, parent.path, "--json", env=os.environ | {"TIEOUT_MAX_SECONDS": "0"})
    assert done.returncode == 4
    done = cli("resume", json.loads(done.stdout)["run"], "--json")
    assert done.returncode == 0
    assert RunFolder(tmp_path / json.loads(done.stdout)["run"]).text("report.md") == parent.text("report.md")


def test_a_challenge_revises_in_a_new_run_without_reopening_retrieval(sample_run):
    claim = next(claim for claim in sample_run.dossier().report.statements() if claim.label == "Test")
    settings = settings_of(sample_run.run(), Settings())
    child = challenge(sample_run, {claim.id: "Not practical."}, settings)
    assert advance(child, settings).status == "passed"
    assert [task.kind for task in child.tasks()[len(sample_run.tasks()) :]] == ["report_revision", "evaluation"]
    assert [(one.claim_id, one.problems) for one in child.dossier().report.revisions] == [
        (claim.id, ["Not practical."])
    ]
    assert tieout.verify(child.path) == tieout.verify(sample_run.path) == tieout.Verification(ok=True)
    with pytest.raises(tieout.UsageError, match="c9999"):
        challenge(sample_run, {"c9999": ""}, settings)
