"""The words of a report that match a search, and their page."""

from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from tieout.corpus.quoting import literal
from tieout.corpus.reader import Corpus
from tieout.text.stems import stem, stems
from tieout.text.words import word_spans

_TEXTS = (("passages", "text"), ("findings", "text"), ("reports", "summary"), ("recommendations", "text"))
"""Of two that match alike the earlier is shown, since it is likelier to have a page."""
_MOST_WORDS = 12
_CANDIDATES = 4
_WINDOW, _LEAD = 40, 10
"""Words: in all, and before the first that matches."""

Marked = list[tuple[str, bool]]
"""Pieces of a text, each with whether it matches."""


class Snippet(NamedTuple):
    pieces: Marked
    page: int | None


def marked(text: str, search: str) -> Marked:
    wanted, pieces, done = set(stems(search)), list[tuple[str, bool]](), 0
    for start, end in word_spans(text):
        if stem(text[start:end]) in wanted:
            pieces += [(text[done:start], False), (text[start:end], True)]
            done = end
    return [*pieces, (text[done:], False)]


def snippets(corpus: Corpus, search: str, report_ids: Collection[int]) -> dict[int, Snippet]:
    """For each report whose text has any of the words, the stretch that has most of them."""
    wanted = list(dict.fromkeys(stems(search)))[:_MOST_WORDS]
    best: dict[int, tuple[tuple[int, int], str, int | None]] = {}
    for report_id, text, page in _candidates(corpus, wanted, report_ids) if wanted and report_ids else ():
        score, window = _best_window(text, wanted)
        if score > best.get(report_id, ((0, 0),))[0]:
            best[report_id] = score, window, page
    return {report_id: Snippet(marked(window, search), page) for report_id, (_, window, page) in best.items()}


def _candidates(
    corpus: Corpus, wanted: list[str], report_ids: Collection[int]
) -> Iterator[tuple[int, str, int | None]]:
    """The database picks a few texts of each report, by the letters that a word and its stem have in common."""
    roots = [one.removesuffix("i") if len(one) > 3 else one for one in wanted]
    for table, column in _TEXTS:
        if column not in (columns := corpus.catalog.tables[table].columns if table in corpus.catalog.tables else {}):
            continue
        owner, page = "id" if table == "reports" else "report_id", "page" if "page" in columns else "NULL"
        score = " + ".join(f"CASE WHEN lower({column}) LIKE {literal(f'%{one}%')} THEN 1 ELSE 0 END" for one in roots)
        sql = f"""
            WITH scored AS (
                SELECT id, {owner} AS report_id, {column} AS text, {page} AS page, {score} AS score FROM {table}),
            ranked AS (
                SELECT report_id, text, page, row_number() OVER (
                    PARTITION BY report_id ORDER BY score DESC, length(text) < 200, id) AS place
                FROM scored WHERE score > 0)
            SELECT report_id, text, page FROM ranked WHERE place <= {_CANDIDATES} ORDER BY report_id, place"""
        yield from ((row["report_id"], row["text"], row["page"]) for row in corpus.records(sql, report_ids))


def _best_window(text: str, wanted: list[str]) -> tuple[tuple[int, int], str]:
    """Scored by how many of the words it has, and then by how many pairs of them stand as they were typed."""
    spans = word_spans(text)
    found = [stem(text[start:end]) for start, end in spans]
    pairs = set(pairwise(wanted))

    def score(first: int) -> tuple[int, int]:
        window = found[first : first + _WINDOW]
        return len(set(window) & set(wanted)), len(pairs & set(pairwise(window)))

    starts = [max(place - _LEAD, 0) for place, one in enumerate(found) if one in wanted]
    if not starts:
        return (0, 0), ""
    first = max(starts, key=score)
    before, start = ("… ", spans[first][0]) if first else ("", 0)
    after, end = (" …", spans[first + _WINDOW - 1][1]) if first + _WINDOW < len(spans) else ("", len(text))
    return score(first), f"{before}{text[start:end]}{after}"
