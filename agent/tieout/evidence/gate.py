"""The gate: no words reach a later role unless they are verbatim, on the record, in scope and new."""

from collections.abc import Collection, Iterable, Mapping
from typing import Protocol

from tieout.contracts.evidence import Evidence, Span
from tieout.contracts.query import Query

_CONTEXT = 350

CellKey = tuple[str, str, int]
"""Table, column and row id."""


class StoredCell(Protocol):
    @property
    def report_id(self) -> int: ...
    @property
    def text(self) -> str: ...
    @property
    def page(self) -> int | None: ...
    @property
    def finding_id(self) -> int | None: ...
    @property
    def status(self) -> str | None: ...


class Returned:
    """The texts that recorded queries returned, by the whole numbers that stand in the same row."""

    def __init__(self, queries: Iterable[Query]) -> None:
        self._queries = {query.id: query for query in queries}
        self._texts: dict[str, dict[int, list[str]]] = {}

    def beside(self, query_id: str, row_id: int) -> list[str]:
        if query_id not in self._texts:
            texts: dict[int, list[str]] = {}
            for row in self._queries[query_id].rows if query_id in self._queries else []:
                strings = [value for value in row if isinstance(value, str)]
                for number in {value for value in row if type(value) is int}:
                    texts.setdefault(number, []).extend(strings)
            self._texts[query_id] = texts
        return self._texts[query_id].get(row_id, [])


def refusal(span: Span, cell: StoredCell | None, returned: Returned, scope: Collection[int]) -> str | None:
    """Why a span is no evidence. The stored cell is the judge: a query can return any text under any name."""
    if cell is None or cell.report_id not in scope:
        return f"{span.table} has no visible row {span.row_id} in scope"
    if not span.quote.strip() or span.start < 0 or span.end - span.start != len(span.quote):
        return "the quotation is empty, or is not as long as its offsets say"
    if cell.text[span.start : span.end] != span.quote:
        return f"the quotation is not what {span.table}.{span.column} holds at {span.start}-{span.end}"
    if cell.text not in returned.beside(span.query_id, span.row_id):
        return f"query {span.query_id} did not return that row"
    return None


def as_evidence(span: Span, cell: StoredCell, evidence_id: str) -> Evidence:
    start = cell.text.find(" ", span.start - _CONTEXT, span.start) + 1 if span.start > _CONTEXT else 0
    end = cell.text.rfind(" ", span.end, span.end + _CONTEXT) if len(cell.text) - span.end > _CONTEXT else None
    context = cell.text[max(start, span.start - _CONTEXT) : span.end if end == -1 else end]
    return Evidence(
        **{name: getattr(span, name) for name in Span.model_fields},
        id=evidence_id,
        report_id=cell.report_id,
        page=cell.page,
        context=context,
        finding_id=cell.finding_id,
        status=cell.status,
    )


class Pool:
    """The evidence of a run. The same words in one report are one piece, whichever table they came from."""

    def __init__(self, evidence: Iterable[Evidence], proposed: Collection[Evidence] = ()) -> None:
        """What was `proposed` and is no longer evidence was struck out. Neither its id nor its words come back."""
        self._by_words = {same_words(piece.report_id, piece.quote): piece for piece in evidence}
        self._struck = {same_words(piece.report_id, piece.quote) for piece in proposed} - self._by_words.keys()
        self._next = max([len(proposed) + 1, *(int(piece.id[1:]) + 1 for piece in self._by_words.values())])

    @property
    def evidence(self) -> list[Evidence]:
        return list(self._by_words.values())

    def admit(
        self, spans: Iterable[Span], cells: Mapping[CellKey, StoredCell], returned: Returned, scope: Collection[int]
    ) -> tuple[list[str], list[tuple[Span, str]]]:
        """The ids of the evidence that the spans come to, and the spans refused, each with its reason."""
        found: dict[str, None] = {}
        refused = []
        for span in spans:
            cell = cells.get((span.table, span.column, span.row_id))
            reason = refusal(span, cell, returned, scope)
            if reason or cell is None:
                refused.append((span, reason or ""))
                continue
            key = same_words(cell.report_id, span.quote)
            if key in self._struck:
                refused.append((span, "struck out at the evidence checkpoint"))
                continue
            if key in self._by_words:
                refused.append((span, f"duplicate of {self._by_words[key].id}"))
            else:
                self._by_words[key] = as_evidence(span, cell, f"e{self._next}")
                self._next += 1
            found[self._by_words[key].id] = None
        return list(found), refused


def same_words(report_id: int, quote: str) -> tuple[int, str]:
    return report_id, " ".join(quote.casefold().split()).strip(".;, ")
