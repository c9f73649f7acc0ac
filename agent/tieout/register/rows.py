"""A reading, as rows of the register's tables."""

from collections.abc import Iterator
from typing import Any

from tieout.contracts.register import Document, Reading, words

Row = dict[str, Any]

_MOST_STATEMENTS = 1_000_000


def statement_id(report_id: int, place: int) -> int:
    """It follows from the report alone, so that the order in which reports were read changes no id."""
    return report_id * _MOST_STATEMENTS + place


def place_of(statement: int) -> tuple[int, int]:
    """The report, and the place in its statements, that an id stands for."""
    return divmod(statement, _MOST_STATEMENTS)


def rows_of(document: Document, reading: Reading) -> dict[str, list[Row]]:
    report = document.report_id

    def at(place: int | None) -> int | None:
        return None if place is None else statement_id(report, place)

    def placed(row: Row) -> Row:
        return row | {"statement_id": at(row.pop("statement"))}

    statements = list(enumerate(reading.statements))
    whole = reading.model_dump(include={"outcome", "response", "reader", "period_start", "period_end", "confidence"})
    whole |= {
        "response_statement_id": at(reading.response_statement),
        "refund_sought": max((amount.value for amount in reading.amounts if amount.refund), default=None),
        "corrected": reading.corrected,
    }
    tables = {
        "register_reports": [whole],
        "register_findings": [{"finding": place, **dict(head)} for place, head in enumerate(reading.findings)],
        "register_statements": list(_statements(document, reading)),
        "register_amounts": [placed(row) for row in _amounts(document, reading)],
        "register_samples": [placed(dict(sample)) for sample in reading.samples],
        "register_follow_ups": [placed(dict(follow_up)) for follow_up in reading.follow_ups],
        "register_studies": [placed(dict(reading.study))] if reading.study else [],
        "register_results": [
            placed(dict(one)) | {"text": words(document, reading.statements[one.statement])[one.start : one.end]}
            for one in reading.results
        ],
        "register_deficiencies": [
            {"statement_id": at(place), "kind": kind, "confidence": one.chances.get(kind, 1.0)}
            for place, one in statements
            for kind in one.deficiencies
        ],
        "register_criteria": [
            {"statement_id": at(place), "citation": cited} for place, one in statements for cited in one.criteria
        ],
    }
    return {name: [{"report_id": report, **row} for row in rows] for name, rows in tables.items()}


def _statements(document: Document, reading: Reading) -> Iterator[Row]:
    for place, one in enumerate(reading.statements):
        source = document.texts[one.source]
        yield {
            "id": statement_id(document.report_id, place),
            "finding": one.finding,
            "speaker": one.speaker,
            "element": one.element,
            "text": words(document, one),
            "page": source.page,
            "lead_in_id": None if one.lead_in is None else statement_id(document.report_id, one.lead_in),
            "confidence": round(one.confidence, 2),
            "source_table": source.table,
            "source_column": source.column,
            "source_id": source.row_id,
            "start_at": one.start,
            "end_at": one.end,
        }


def _amounts(document: Document, reading: Reading) -> Iterator[Row]:
    for amount in reading.amounts:
        text = words(document, reading.statements[amount.statement])[amount.start : amount.end]
        yield dict(amount) | {"text": text, "start_at": amount.start, "confidence": round(amount.confidence, 2)}
