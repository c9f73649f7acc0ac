"""Reports as a reader sees them, fetched through the guard."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from tieout.contracts.register import Document, SourceText, Statement
from tieout.corpus.reader import Corpus
from tieout.text.figures import Figure
from tieout.text.money import currency_in

_BATCH = 250
"""Reports that are fetched together."""


def documents(corpus: Corpus, report_ids: Collection[int]) -> Iterator[Document]:
    """In order of id. A hidden or unknown report is left out."""
    ordered = sorted(report_ids)
    for start in range(0, len(ordered), _BATCH):
        yield from _fetch(corpus, ordered[start : start + _BATCH])


def passage(text: str) -> Document:
    """Words that come with no report, as a report of one finding."""
    return Document(0, "", "", None, None, None, [SourceText("findings", "text", 0, text)])


def currency_of(figure: Figure, document: Document, statement: Statement) -> str:
    """A bare $ is the dollar stored with its finding, or else the one that all the report's findings share."""
    usual = document.texts[statement.source].currency
    if usual is None and len(stored := {text.currency for text in document.texts} - {None}) == 1:
        usual = stored.pop()
    return (currency_in(figure.text, usual) if usual and figure.currency == "USD" else figure.currency) or "USD"


def _fetch(corpus: Corpus, scope: list[int]) -> Iterator[Document]:
    texts: dict[tuple[int, str], list[SourceText]] = defaultdict(list)
    refs: dict[int, str | None] = {}
    for table in ("objectives", "findings", "recommendations", "passages"):
        for row in _rows(corpus, table, scope):
            ref = refs.get(row.get("finding_id", -1)) if table == "recommendations" else row.get("ref")
            if table == "findings":
                refs[row["id"]] = ref
            if row["text"]:
                text = SourceText(table, "text", row["id"], row["text"], row.get("page"), ref, row.get("status"))
                currency = row.get("currency") or (None if row.get("amount") is None else "USD")
                texts[row["report_id"], table].append(text._replace(currency=currency))
    for row in _rows(corpus, "reports", scope):
        number = row["id"]
        summary, response = (
            [SourceText("reports", column, number, row[column])] if row.get(column) else []
            for column in ("summary", "auditee_response")
        )
        parts = [text for table in ("objectives", "findings", "recommendations") for text in texts[number, table]]
        yield Document(
            number,
            row.get("external_id") or str(number),
            row.get("title") or "Untitled",
            row.get("auditor"),
            row.get("auditee"),
            row.get("published"),
            [*summary, *parts, *response, *texts[number, "passages"]],
        )


def _rows(corpus: Corpus, table: str, scope: list[int]) -> list[dict[str, Any]]:
    if table not in corpus.catalog.tables:
        return []
    order = "position, id" if "position" in corpus.catalog.tables[table].columns else "id"
    return corpus.records(f"SELECT * FROM {table} ORDER BY {order}", scope)
