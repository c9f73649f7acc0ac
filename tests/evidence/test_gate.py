import pytest

from tieout.contracts.evidence import Span
from tieout.contracts.query import Query
from tieout.corpus.lookups import Cell
from tieout.evidence.gate import Pool, Returned

TEXT = "The agency paid twice. It kept no log."
CELLS = {
    ("findings", "text", 1): Cell(7, TEXT, 3, None, None),
    ("findings", "text", 2): Cell(8, TEXT, None, None, None),
    ("findings", "text", 3): Cell(9, TEXT, None, None, None),
    ("findings", "text", 4): Cell(7, "Another finding.", None, None, None),
    ("reports", "summary", 7): Cell(7, "the  agency paid\ntwice", None, None, None),
}
ROWS = [[1, TEXT], [2, TEXT], [3, TEXT], [4, "The agency stole."], [7, "the  agency paid\ntwice"]]
QUERY = Query(
    id="q001", task_id="t", purpose="", scoped=True, sql="", executed_sql="", columns=["id", "text"], rows=ROWS
)


def span(**changes):
    fields = {"query_id": "q001", "table": "findings", "row_id": 1, "column": "text", "start": 0, "end": 22}
    return Span(**fields | {"quote": "The agency paid twice."} | changes)


def admit(*spans):
    pool = Pool([])
    found, refused = pool.admit(spans, CELLS, Returned([QUERY]), {7, 8})
    return pool.evidence, found, [reason for _, reason in refused]


def test_report_page_and_context_are_copied_from_the_stored_row():
    (piece,), found, refused = admit(span())
    assert (piece.id, piece.report_id, piece.page, piece.context, found, refused) == ("e1", 7, 3, TEXT, ["e1"], [])


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"quote": "The agency paid never."}, "not what findings.text holds"),
        ({"start": 1, "end": 23}, "not what findings.text holds"),
        ({"start": 23, "end": 99, "quote": "It kept no log."}, "offsets"),
        ({"end": 0, "quote": ""}, "empty"),
        ({"row_id": 3}, "in scope"),
        ({"row_id": 99}, "no visible row"),
        ({"query_id": "q002"}, "did not return"),
        ({"row_id": 4, "end": 16, "quote": "Another finding."}, "did not return"),
        ({"row_id": 4, "end": 17, "quote": "The agency stole."}, "not what findings.text holds"),
    ],
)
def test_a_span_that_is_not_verbatim_recorded_and_in_scope_is_refused(changes, reason):
    evidence, _, refused = admit(span(**changes))
    assert not evidence and reason in refused[0]


def test_the_same_words_are_one_piece_within_a_report_and_two_across_reports():
    in_summary = span(table="reports", column="summary", row_id=7, quote="the  agency paid\ntwice")
    evidence, found, refused = admit(span(), in_summary, span(row_id=2))
    assert [piece.report_id for piece in evidence] == [7, 8]
    assert (found, refused) == (["e1", "e2"], ["duplicate of e1"])
