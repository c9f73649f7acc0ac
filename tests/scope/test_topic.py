import pytest

from tieout.corpus.search.spelling import respelt
from tieout.corpus.search.topic import topic_of


@pytest.mark.parametrize(
    ("topic", "text", "is_on_it"),
    [
        ("payments for dead people", "Claims were paid after the member's death.", True),
        ("payments for dead people", "Payments for people in the county were late.", False),
        ("dental and laboratory claims", "The lab billed twice.", True),
        ("capitation", "Capital costs were correct.", False),
        ("", "Anything at all.", True),
    ],
)
def test_a_text_is_on_the_topic_when_it_has_the_words_that_name_it(office, topic, text, is_on_it):
    assert topic_of(topic, office.corpus.index, office.corpus.domain).covers(text) is is_on_it


@pytest.mark.parametrize(
    ("typed", "read", "corrected"),
    [
        ("hopsice claims in Medciaid", "hospice claims in Medicaid", ["hopsice", "Medciaid"]),
        ("care that wasnt given, and what's owed", "care that was not given, and what is owed", []),
        ("open recs on mgmt", "open recommendations on management", []),
        ("the REC for dentals and mentals", "the REC for dentals and mentals", []),
        ("rebates of Meridell Rx", "rebates of Meridell Rx", []),
        ("laborat pymnt", "laboratory payment", ["laborat", "pymnt"]),
        ("nursinghome rates", "nursing home rates", ["nursinghome"]),
        ("hostile claims", "hostile claims", []),
    ],
)
def test_only_what_is_no_word_is_respelt(office, typed, read, corrected):
    text, corrections = respelt(typed, office.corpus.index, office.corpus.domain)
    assert (text, list(corrections)) == (read, corrected)
