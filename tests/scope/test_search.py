import shutil

import pytest

from tieout.contracts.corpus import AuditReport
from tieout.corpus.search.index import Index, IndexWriter, SearchFilter, ensure_index, stored_tags


def titles(index, text):
    ids = [hit.report_id for hit in index.search(text, limit=50)]
    return {card.title for card in index.cards([], [], SearchFilter(within=ids), 50)}


def test_a_word_in_the_title_ranks_above_one_in_the_summary(office):
    hits = office.corpus.index.search("hospices", limit=50)
    (last,) = office.corpus.index.cards([], [], SearchFilter(within=[hits[-1].report_id]), 1)
    assert (len(hits), last.external_id) == (7, "N1")


def test_a_hidden_report_is_invisible(office):
    assert office.corpus.index.search("Utah draft", limit=5) == []
    assert "Utah" not in office.corpus.index.labels("state")


def test_a_search_keeps_within_the_reports_given(office):
    index = office.corpus.index
    second = index.search("hospice", limit=2)[1].report_id
    assert [hit.report_id for hit in index.search("hospice", limit=9, within=[second])] == [second]
    assert index.search("hospice", limit=9, within=[]) == []


def test_punctuation_is_only_text(office):
    index = office.corpus.index
    assert index.search('title:(dental* "^~[', limit=5) == index.search("dental", limit=5) != []
    assert index.search("?? the", limit=5) == []


def test_a_report_can_be_replaced_and_removed(tmp_path):
    def write(**changes):
        writer = IndexWriter(tmp_path / "index")
        for number, title in changes.values():
            writer.add(number, AuditReport(external_id="x", title=title), []) if title else writer.remove(number)
        writer.commit()
        return titles(Index(tmp_path / "index"), "fines")

    assert write(a=(1, "Old fines"), b=(2, "Other fines")) == {"Old fines", "Other fines"}
    assert write(a=(1, "New fines"), b=(2, None)) == {"New fines"}


def test_a_removed_report_leaves_no_label_behind(tmp_path):
    writer = IndexWriter(tmp_path / "index")
    for number in range(9):
        writer.add(number, AuditReport(external_id="x", title="Fines", organization="Kept" if number else "Gone"), [])
    writer.commit()
    writer = IndexWriter(tmp_path / "index")
    writer.remove(0)
    writer.commit()
    assert Index(tmp_path / "index").labels("auditor") == {"Kept": 8}


def test_a_lost_index_is_rebuilt_whole_whatever_the_row_limit(open_office):
    corpus = open_office(max_rows=3).corpus
    before = Index(corpus.index_folder).cards([], [], SearchFilter(), 99)
    shutil.rmtree(corpus.index_folder)
    assert ensure_index(corpus).cards([], [], SearchFilter(), 99) == before
    assert ("state", "North Tavish", False) in {row[1:] for row in stored_tags(corpus.index_folder)}


def test_a_damaged_index_is_rebuilt(open_office):
    corpus = open_office().corpus
    (corpus.index_folder / "meta.json").write_text("{", encoding="utf-8")
    assert titles(ensure_index(corpus), "dentists") == {"Medicaid Dental Claims"}


def test_the_mentions_in_a_long_text_are_counted_from_its_score(tmp_path):
    writer = IndexWriter(tmp_path / "index")
    for number, (mentions, pages) in enumerate([(1, 1), (12, 1), (40, 4), (0, 2)]):
        words = ["blocked culvert"] * mentions + ["the road"] * (500 * pages - mentions)
        writer.add(number, AuditReport(external_id="x", title="Roads", text=" ".join(words)), [])
    writer.commit()
    counts = Index(tmp_path / "index").occurrences(("block", "culvert"), "text", {0: 0.5, 1: 0.5, 2: 2, 3: 1})
    assert counts == pytest.approx({0: 1, 1: 12, 2: 40}, rel=0.15)
