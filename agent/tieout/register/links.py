"""Which report in the corpus a follow-up is about."""

from typing import Any

from tieout.corpus.quoting import literal
from tieout.corpus.reader import Corpus


def linked(follow_ups: list[dict[str, Any]], corpus: Corpus) -> list[dict[str, Any]]:
    names = sorted({row["earlier"].lower() for row in follow_ups if row["earlier"]})
    among = ", ".join(map(literal, names)) or "NULL"
    found = corpus.records(f"SELECT id, lower(external_id) AS name FROM reports WHERE lower(external_id) IN ({among})")
    ids = {row["name"]: row["id"] for row in found}
    return [row | {"earlier_report_id": ids.get((row["earlier"] or "").lower())} for row in follow_ups]
