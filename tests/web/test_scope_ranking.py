from tieout.contracts import layout
from tieout.contracts.scope import Scope


def test_unticking_most_of_a_scope_ranks_the_rest_again_and_moves_none_unasked(visitor):
    folder = visitor.ask("What have audits found about managed care?", pause=["scope"]).folder
    before = {entry.report_id: entry.probability for entry in folder.read(layout.SCOPE, Scope).included}
    assert "% likely" in visitor.text
    kept = list(before)[-2:]
    visitor.press("save", {"report": list(map(str, kept))})
    after = folder.read(layout.SCOPE, Scope).included
    assert [entry.report_id for entry in after] == kept
    assert all(entry.probability < before[entry.report_id] for entry in after)
