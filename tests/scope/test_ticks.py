"""Ticking a few reports in or out at the checkpoint ranks the rest again."""

import pytest

from tests.scope.conftest import REPORTS, report
from tests.support import write_jsonl
from tieout.cli import dialogue
from tieout.contracts import layout
from tieout.contracts.question import Filters
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.ingest.load import ingest
from tieout.run import edits, steering
from tieout.run.driver import advance, start

KITCHENS = [
    report(
        f"K{n}", f"Medicaid Hospice Kitchen Ovens at Site {n}", "2015", "The kitchen's ovens and freezers were dirty."
    )
    for n in range(5)
]
CHAPLAINS = [
    report(f"C{n}", f"Medicaid Chaplain Visits in County {n}", "2015", "Chaplains billed for bereavement visits.")
    for n in range(2, 6)
]


@pytest.fixture
def waiting(tmp_path):
    settings = Settings(db=str(tmp_path / "c.duckdb"), runs=tmp_path / "runs")
    ingest([write_jsonl(tmp_path / "reports.jsonl", [*REPORTS, *KITCHENS, *CHAPLAINS])], settings)
    with open_corpus(settings) as corpus:
        folder = start(
            "What have audits found about Medicaid hospices?", settings, Filters(), corpus=corpus, pause_at=["scope"]
        )
        advance(folder, settings, corpus=corpus)
        yield folder, corpus


def names(entries):
    return {entry.external_id for entry in entries}


def test_reports_like_the_dropped_ones_are_ranked_out_and_leave_only_when_the_auditor_follows(waiting):
    folder, corpus = waiting
    scope = steering.change_scope(folder, corpus, drop=["K0", "K1"])
    assert names(scope.included) == {"H1", "H2", "H3", "K2", "K3", "K4"}
    assert [names(side) for side in edits.scope_suggestions(folder)] == [set(), {"K2", "K3", "K4"}]
    assert names(steering.follow_ranking(folder, corpus).included) == {"H1", "H2", "H3"}


def test_at_a_terminal_reports_like_the_added_ones_are_offered(waiting, monkeypatch, capsys):
    folder, corpus = waiting
    answers = iter(["c", "C2, C3", "", "f", "a"])
    monkeypatch.setattr("click.prompt", lambda *_, **__: next(answers))
    assert dialogue.decide(folder, corpus, "scope")
    assert "Now ranked in (2):" in capsys.readouterr().err
    assert names(folder.read(layout.SCOPE, Scope).included) >= {"C2", "C3", "C4", "C5"}


def test_the_doubtful_reports_come_first_at_a_terminal(waiting, monkeypatch, capsys):
    folder, corpus = waiting
    scope = folder.read(layout.SCOPE, Scope)
    last = scope.included[-1].model_copy(update={"probability": 0.52})
    folder.write(layout.SCOPE, scope.model_copy(update={"included": [*scope.included[:-1], last]}))
    monkeypatch.setattr("click.prompt", lambda *_, **__: "a")
    dialogue.decide(folder, corpus, "scope")
    doubtful, _, rest = capsys.readouterr().err.partition("In scope (")
    assert f"{last.title}\n    52%  In. " in doubtful
    assert scope.included[0].title in rest
    assert scope.included[0].title not in doubtful
