import random

import pytest

from tieout.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Acme, Inc. (Acme) was paid $1.2 million.", "It kept no records."],
        ["The State paid Acme, Inc.", "The payment was late."],
        ["The U.S. Department of Labor agreed.", "Dr. J. Reyes did not."],
        ["See Pub. L. No. 111-5 and Circular No. A-87.", "Both apply."],
        ["We asked that it (1) refund $5 and (2) train staff.", "It agreed."],
        ["They were paid under Part B.", "Providers kept the money."],
        ["It said “the rule is clear.”", "We disagree."],
        ["Was it paid?", "It was not."],
        ["The rate is set by 42 C.F.R. 440.167, e.g. Section 4.", "Nobody read it."],
    ],
)
def test_a_full_stop_ends_a_sentence_only_where_a_reader_would_stop(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text)] == sentences


def test_wrapped_lines_join_while_headings_labels_and_bullets_stand_apart():
    text = (
        "Results of Audit\nThe agency paid claims sent by the\nBoard of Health without\nreview.\n"
        "Condition: Files were missing\nCause: Nobody was in charge\n\n"
        "• late filings\n• unsigned forms\n1. Refund the money."
    )
    assert [text[start:end] for start, end in split_sentences(text)] == [
        "Results of Audit",
        "The agency paid claims sent by the\nBoard of Health without\nreview.",
        "Condition: Files were missing",
        "Cause: Nobody was in charge",
        "late filings",
        "unsigned forms",
        "Refund the money.",
    ]


def test_spans_are_in_order_and_lose_no_word():
    chance = random.Random(1)
    pieces = [
        "Word",
        "word",
        "Inc.",
        "U.S.",
        "$1.2",
        "(1)",
        ".",
        "?",
        "\n",
        "\n\n",
        "\r\n",
        "•",
        "Cause:",
        "“",
        "”",
        "",
    ]
    for _ in range(500):
        text = " ".join(chance.choices(pieces, k=chance.randrange(25)))
        spans = split_sentences(text)
        offsets = [offset for span in spans for offset in span]
        assert offsets == sorted(offsets)
        assert sum(text[start:end].count("ord") for start, end in spans) == text.count("ord")
