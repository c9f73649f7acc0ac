"""Flattened tables and contents pages. At this length, work that grew with the square would take many minutes."""

import pytest

from tieout.ingest.passages import cut
from tieout.text.cues import Cues, words_of
from tieout.text.sentences import split_sentences


@pytest.mark.parametrize("unit", ["$1,234 ", "1,", ".", " "])
def test_a_long_run_inside_a_sentence_is_read(unit):
    text = f"The State’s costs were {unit * (200_000 // len(unit))}x and not supported."
    assert split_sentences(text) == [(0, len(text))]
    assert cut(text)[-1].text.endswith("not supported.")
    found = Cues({"pair": ["$ ~1 $"], "fault": ["not ~1 support*"]}, {}).find(words_of(text))
    assert found[-1].name == "fault"
