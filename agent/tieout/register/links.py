"""Which report in the corpus a follow-up is about."""

from typing import Any

from tieout.corpus.lookups import with_numbers
from tieout.corpus.reader import Corpus


def linked(follow_ups: list[dict[str, Any]], corpus: Corpus) -> list[dict[str, Any]]:
    """A number that two reports share links to neither."""
    found = with_numbers(corpus, {row["earlier"] for row in follow_ups if row["earlier"]})
    ids = {number: rows[0][0] for number, rows in found.items() if len({row[0] for row in rows}) == 1}
    return [row | {"earlier_report_id": ids.get((row["earlier"] or "").lower())} for row in follow_ups]
