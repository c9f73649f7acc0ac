"""Ranked search over the visible reports of a corpus."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tantivy import DocAddress, FieldType, Occur, Query

from tieout.contracts.question import Frame
from tieout.corpus.search.build import Indexable, rebuild, stored_tags
from tieout.corpus.search.terms import Stems, variants
from tieout.corpus.search.writer import HEADS, TEXT_FIELDS, IndexWriter, days, is_whole, open_index, schema
from tieout.text.stems import stem, stems
from tieout.text.words import words_of

__all__ = [
    "Card",
    "Hit",
    "Index",
    "IndexWriter",
    "SearchFilter",
    "ensure_index",
    "is_whole",
    "stems",
    "stored_tags",
    "variants",
]

_WEIGHTS = {"title": 3.0, "aim": 1.0, "keywords": 1.0, "body": 1.0, "text": 0.5, HEADS: 1.0}
_DAYS = {"days": {"stats": {"field": "first_day"}}}
_K1, _B = 1.2, 0.75
"""The constants of tantivy's BM25."""
_LEADING = 0.25
"""A report must have a term of at least this share of the greatest weight. The others only add to its rank."""


class Hit(NamedTuple):
    report_id: int
    score: float


class Card(NamedTuple):
    """What the index keeps of a report, to judge it by without reading the database."""

    report_id: int
    external_id: str
    title: str
    auditee: str | None
    auditor: str | None
    report_type: str | None
    published: str | None
    aim: str
    gist: str
    """The start of its summary and findings, or of its text."""
    keywords: list[str]
    body_length: int
    text_length: int
    states: list[str]
    programmes: list[str]
    findings: list[list[int]]
    """Where each finding starts and ends in `gist`."""


@dataclass(frozen=True)
class SearchFilter:
    """What a report must be. Each list is met by any one of its values, and an empty one by every report."""

    states: Sequence[str] = ()
    programmes: Sequence[str] = ()
    auditors: Sequence[str] = ()
    report_types: Sequence[str] = ()
    since: str | None = None
    until: str | None = None
    within: Collection[int] | None = None
    or_no_programme: bool = False
    """A report that names no programme meets `programmes` too."""

    @classmethod
    def of(cls, frame: Frame) -> "SearchFilter":
        lists = (frame.states, frame.programmes, frame.auditors, frame.report_types)
        states, programmes, auditors, report_types = map(tuple, lists)
        return cls(states, programmes, auditors, report_types, frame.since, frame.until)


Wordings = Sequence[Stems]
"""Phrases of which any one will do."""


class Index:
    def __init__(self, folder: Path) -> None:
        self._searcher = open_index(folder).searcher()
        self._frequencies: dict[tuple[str, str | tuple[Stems, ...]], int] = {}
        self.size = self._searcher.num_docs
        self.texts = self.frequency("the", "text")
        """About how many reports have a full text."""
        self.is_full_text = self.texts * 2 > self.size
        segments = json.loads((folder / "meta.json").read_text(encoding="utf-8"))["segments"]
        self._written = sum(segment["max_doc"] for segment in segments)
        self._has_removals = any(segment.get("deletes") for segment in segments)

    def search(self, text: str, *, limit: int, within: Collection[int] | None = None) -> list[Hit]:
        """BM25 over any of the words, with the title counted three times. Best first."""
        words = [[(stem,)] for stem in dict.fromkeys(stems(text))]
        return [hit for hit, _ in self._ranked(_query([], words, SearchFilter(within=within)), limit)] if words else []

    def cards(
        self, every: Sequence[Wordings], some: Sequence[Wordings], search_filter: SearchFilter, limit: int
    ) -> list[Card]:
        """The best reports that have each of `every`. `some` adds to the rank, and one is needed if that is all."""
        return [self._card(address) for _, address in self._ranked(_query(every, some, search_filter), limit)]

    def ids(
        self, every: Sequence[Wordings], search_filter: SearchFilter, fields: Sequence[str], limit: int
    ) -> list[int]:
        return [hit.report_id for hit, _ in self._ranked(_query(every, [], search_filter, fields), limit)]

    def count(self, every: Sequence[Wordings], search_filter: SearchFilter, fields: Sequence[str] = TEXT_FIELDS) -> int:
        return int(self._searcher.search(_query(every, [], search_filter, fields), 1).count)  # type: ignore[attr-defined]

    def frequency(self, stem: str, field: str = "body") -> int:
        """About how many reports have the stem there: replaced reports count until the index is merged."""
        if (field, stem) not in self._frequencies:
            self._frequencies[field, stem] = self._searcher.doc_freq(field, stem)
        return self._frequencies[field, stem]

    def phrase_frequency(self, wordings: tuple[Stems, ...], field: str) -> int:
        if (field, wordings) not in self._frequencies:
            self._frequencies[field, wordings] = self.count([wordings], SearchFilter(), [field])
        return self._frequencies[field, wordings]

    def reports_with(self, stem: str) -> int:
        """About how many reports have the stem in the field where it is commonest."""
        return max(self._searcher.doc_freq(field, stem) for field in TEXT_FIELDS)

    def has_word(self, word: str) -> bool:
        """Whether the reports that have its stem most spell it just so. One title may have it as a name."""
        cards = self.cards([[(stem(word),)]], [], SearchFilter(), 8)
        titled = sum(word in words_of(card.title.lower()) for card in cards)
        return titled > 2 or any(word in words_of(card.gist or card.title.lower()) for card in cards)

    def best(self, terms: Sequence[tuple[Wordings, float]], search_filter: SearchFilter, limit: int) -> list[int]:
        """The reports that have most of these weighted terms, best first."""
        least = _LEADING * max((weight for _, weight in terms), default=0.0)
        boosted = [(Query.boost_query(_any_wording(one, TEXT_FIELDS), weight), weight) for one, weight in terms]
        clauses = [(Occur.Must, _any([query for query, weight in boosted if weight >= least]))]
        clauses += [(Occur.Should, query) for query, weight in boosted if weight < least]
        clauses += [(Occur.Must, query) for query in _filters(search_filter)]
        return [hit.report_id for hit, _ in self._ranked(Query.boolean_query(clauses), limit)]

    def cards_of(self, report_ids: Collection[int]) -> list[Card]:
        """In order of id. A hidden or unknown report is left out."""
        return self.cards([], [], SearchFilter(within=report_ids), len(report_ids))

    def occurrences(self, phrase: Stems, field: str, lengths: Mapping[int, float]) -> dict[int, float]:
        """About how often each report has the phrase in a field that is too long to keep on its card.

        tantivy gives no counts, so this solves the BM25 score for them. `lengths` has the length of each report's
        field, as a multiple of the corpus's mean.
        """
        frequencies = [self.frequency(stem, field) for stem in phrase]
        if not (lengths and all(frequencies)):
            return {}
        most = (_K1 + 1) * sum(math.log(1 + (self._written - n + 0.5) / (n + 0.5)) for n in frequencies)
        query = _all([_phrase(phrase, field), *_filters(SearchFilter(within=lengths))])
        hits = self._searcher.search(query, len(lengths), count=False).hits
        ids = [int(one or 0) for one in self._searcher.fast_field_values("id", [address for _, address in hits])]
        return {
            report_id: max(1.0, _K1 * (1 - _B + _B * lengths[report_id]) * score / max(most - score, most / 1e4))
            for report_id, (score, _) in zip(ids, hits, strict=True)
        }

    def labels(
        self,
        field: str,
        search_filter: SearchFilter | None = None,
        every: Sequence[Wordings] = (),
        fields: Sequence[str] = TEXT_FIELDS,
    ) -> dict[str, int]:
        """The states, programmes, topics, auditors or report types that reports have, commonest first."""
        # Without a query tantivy reads its stored counts, which is far quicker, but they include removed reports.
        query = (
            _query(every, [], search_filter or SearchFilter(), fields)
            if every or search_filter or self._has_removals
            else None
        )
        found = self._searcher.terms_with_prefix(field, "", query)
        return dict(sorted(((value, count) for value, count in found if count), key=lambda pair: (-pair[1], pair[0])))

    def years(
        self, every: Sequence[Wordings], search_filter: SearchFilter, fields: Sequence[str] = TEXT_FIELDS
    ) -> tuple[int, int] | None:
        """The first and last years of publication."""
        found = self._searcher.aggregate(_query(every, [], search_filter, fields), _DAYS)["days"]
        return (int(found["min"]) // 10_000, int(found["max"]) // 10_000) if found["count"] else None

    def _ranked(self, query: Query, limit: int) -> list[tuple[Hit, DocAddress]]:
        if min(limit, self.size) < 1:
            return []
        hits = self._searcher.search(query, min(limit, self.size), count=False).hits
        ids = self._searcher.fast_field_values("id", [address for _, address in hits])
        found = [
            (Hit(int(id_ or 0), round(score, 4)), address) for id_, (score, address) in zip(ids, hits, strict=True)
        ]
        return sorted(found, key=lambda pair: (-pair[0].score, pair[0].report_id))

    def _card(self, address: DocAddress) -> Card:
        return Card(*json.loads(self._searcher.doc(address)["card"][0]))


def ensure_index(corpus: Indexable) -> Index:
    """The index of the corpus as it stands, built first if it is missing or damaged."""
    if not is_whole(corpus.index_folder):
        rebuild(corpus)
    return Index(corpus.index_folder)


def _query(
    every: Sequence[Wordings],
    some: Sequence[Wordings],
    search_filter: SearchFilter,
    fields: Sequence[str] = TEXT_FIELDS,
) -> Query:
    needed = [_any_wording(wordings, fields) for wordings in every]
    wanted = [_any_wording(wordings, fields) for wordings in some]
    if wanted and not needed:
        needed, wanted = [_any(wanted)], []
    clauses = [(Occur.Must, query) for query in needed + _filters(search_filter)] + [
        (Occur.Should, query) for query in wanted
    ]
    return Query.boolean_query(clauses) if clauses else Query.all_query()


def _any_wording(wordings: Wordings, fields: Sequence[str]) -> Query:
    return _any(
        [
            Query.boost_query(Query.disjunction_max_query([_phrase(w, field) for w in wordings if w]), _WEIGHTS[field])
            for field in fields
        ]
    )


def _phrase(phrase: Stems, field: str) -> Query:
    if len(phrase) == 1:
        return Query.term_query(schema(), field, phrase[0])
    return Query.phrase_query(schema(), field, list(phrase))


def _filters(search_filter: SearchFilter) -> list[Query]:
    labels = {
        "programme": search_filter.programmes,
        "state": search_filter.states,
        "auditor": search_filter.auditors,
        "report_type": search_filter.report_types,
    }
    queries = [
        _any([Query.term_query(schema(), field, value, "basic") for value in values])
        for field, values in labels.items()
        if values
    ]
    if search_filter.or_no_programme and search_filter.programmes:
        named = Query.regex_query(schema(), "programme", ".+")
        queries[0] = _any([queries[0], Query.boolean_query([(Occur.Must, Query.all_query()), (Occur.MustNot, named)])])
    if search_filter.within is not None:
        queries.append(Query.term_set_query(schema(), "id", list(search_filter.within)))
    if since := days(search_filter.since):
        queries.append(Query.range_query(schema(), "last_day", FieldType.Integer, since[0], None))
    if until := days(search_filter.until):
        queries.append(Query.range_query(schema(), "first_day", FieldType.Integer, None, until[1]))
    return [Query.const_score_query(query, 0.0) for query in queries]


def _any(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def _all(queries: Sequence[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])
