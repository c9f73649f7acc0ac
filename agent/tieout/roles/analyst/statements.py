"""The evidence, joined to what the register says of it. Whatever is not in the evidence counts for nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tieout.contracts.analysis import Sample
from tieout.contracts.corpus import Source
from tieout.contracts.errors import TieoutError
from tieout.contracts.evidence import Evidence
from tieout.contracts.register import Element, FollowUpStatus, Outcome, Response
from tieout.contracts.report import Amount
from tieout.contracts.scope import OnTopic
from tieout.corpus.quoting import among
from tieout.roles.desk import Desk

Row = dict[str, Any]

_SHORT = 20
_SURE, _SURE_IN_FULL_TEXT = 0.6, 0.75
"""The reader's confidence below which an amount is added to nothing. A full text also tells of other people's sums."""


@dataclass(eq=False)
class Statement:
    id: int
    evidence: Evidence
    text: str
    """The evidence's words, or in a format 1 run perhaps a part of them."""
    speaker: str
    element: Element
    finding: int | None
    confidence: float
    lead_in: "Statement | None" = None
    is_item: bool = False
    introduces: bool = False
    """It is the lead-in of a list."""
    kinds: dict[str, float] = field(default_factory=dict)
    """The kinds of deficiency that it states, and the chance of each."""
    citations: list[str] = field(default_factory=list)
    amounts: list[Amount] = field(default_factory=list)
    sample: Sample | None = None
    before: "Statement | None" = None
    """The sentence just before it, if that is in the evidence."""
    depth: int = 0
    """How many results of its finding come before it."""
    aside: bool = False
    """It does not name the topic, in a report that may be on another."""

    @property
    def with_lead_in(self) -> str:
        return f"{self.lead_in.text} {self.text}" if self.lead_in else self.text

    @property
    def report_id(self) -> int:
        return self.evidence.report_id

    @property
    def adverse(self) -> bool:
        return self.speaker == "auditor" and self.element in ("condition", "cause", "effect")

    @property
    def is_advice(self) -> bool:
        return self.speaker == "auditor" and self.element == "recommendation" and not self.introduces

    @property
    def in_full_text(self) -> bool:
        return self.evidence.table == "passages"


class FollowUp(NamedTuple):
    statement: Statement
    status: FollowUpStatus
    earlier: int | None


@dataclass
class StudiedReport:
    """A report in scope, as far as it is on the topic."""

    source: Source
    outcome: Outcome = "unclear"
    reader: str | None = None
    corrected: bool = False
    doubtful: bool = False
    digest: list[str] = field(default_factory=list)
    """The sentences of its summary and findings, evidence or not. They show whether it repeats other reports."""
    statements: list[Statement] = field(default_factory=list)
    amounts: list[Amount] = field(default_factory=list)
    """Its own main results."""
    response: tuple[Response, Statement] | None = None
    follow_ups: list[FollowUp] = field(default_factory=list)

    @property
    def id(self) -> int:
        return self.source.report_id

    @property
    def is_short(self) -> bool:
        """It is a summary, in which each sentence is about the audit as a whole."""
        return len(self.digest) <= _SHORT and not any(one.in_full_text or one.evidence.page for one in self.statements)


def read_register(
    evidence: Sequence[Evidence],
    sources: Mapping[int, Source],
    on_topic: Mapping[int, OnTopic],
    desk: Desk,
    *,
    everything: bool,
) -> list[StudiedReport]:
    """Without `everything`, only the reports that are quoted."""
    quoted = {piece.report_id for piece in evidence}
    reports = {key: StudiedReport(source) for key, source in sources.items() if everything or key in quoted}
    if not evidence:
        return list(reports.values())
    rows = _statement_rows(evidence, desk)
    for row in (row for row in rows if row["source_table"] != "passages"):
        reports[row["report_id"]].digest.append(row["text"])
    statements = _statements(rows, evidence)
    results: Counter[tuple[object, ...]] = Counter()
    for statement in statements.values():
        finding = statement.report_id, statement.finding, statement.evidence.table
        statement.depth = results[finding]
        results[finding] += statement.adverse
        reports[statement.report_id].statements.append(statement)
        statement.before = statements.get(statement.id - 1)
    _add_details(statements, reports, desk)
    sql = "SELECT report_id, outcome, response, response_statement_id, reader, corrected FROM register_reports"
    sql += " ORDER BY report_id"
    for row in _rows(sql, "What each report comes to", desk):
        if part := on_topic.get(row["report_id"]):
            row |= {
                "outcome": part.outcome,
                "response": part.response,
                "response_statement_id": part.response_statement,
            }
        if report := reports.get(row["report_id"]):
            report.outcome, report.reader, report.corrected = row["outcome"], row["reader"], bool(row["corrected"])
            if row["response"] != "none_recorded" and (said := statements.get(row["response_statement_id"])):
                report.response = row["response"], said
    return list(reports.values())


def _rows(sql: str, purpose: str, desk: Desk) -> list[Row]:
    query = desk.query(sql, purpose)
    if query.truncated:
        raise TieoutError(f"The row limit cut short the query for: {purpose.lower()}. Raise max_rows.")
    return query.records()


def _statement_rows(evidence: Sequence[Evidence], desk: Desk) -> list[Row]:
    passages = among("source_id", {piece.row_id for piece in evidence if piece.table == "passages"})
    return _rows(
        "SELECT id, report_id, finding, speaker, element, lead_in_id, confidence, source_table, text\n"
        f"FROM register_statements WHERE {among('report_id', {piece.report_id for piece in evidence})}"
        f" AND (source_table <> 'passages' OR {passages}) ORDER BY id",
        "How the register reads the evidence",
        desk,
    )


def _statements(rows: Sequence[Row], evidence: Sequence[Evidence]) -> dict[int, Statement]:
    """Evidence with no statement id (format 1), or whose report has been read again since, is matched by its words."""
    found = {
        row["id"]: Statement(
            row["id"], piece, text, row["speaker"], row["element"], row["finding"], row["confidence"] or 1.0
        )
        for row, piece, text in _matched(rows, evidence)
    }
    for row in (row for row in rows if row["id"] in found and row["lead_in_id"] is not None):
        item, lead_in = found[row["id"]], found.get(row["lead_in_id"])
        if lead_in:
            item.is_item, item.lead_in, lead_in.introduces = True, lead_in, True
        else:
            del found[row["id"]]  # the words that were struck out may be what negates it
    return found


def _matched(rows: Iterable[Row], evidence: Sequence[Evidence]) -> Iterator[tuple[Row, Evidence, str]]:
    by_id = {(piece.statement_id, piece.quote): piece for piece in evidence}
    unmatched = defaultdict(list)
    known = {(row["id"], row["text"]) for row in rows}
    for piece in evidence:
        if (piece.statement_id, piece.quote) not in known:
            unmatched[piece.report_id].append(piece)
    for row in rows:
        if exact := by_id.get((row["id"], row["text"])):
            yield row, exact, row["text"]
        elif holder := next((one for one in unmatched[row["report_id"]] if row["text"] in one.quote), None):
            yield row, holder, row["text"]
        elif part := next((one for one in unmatched[row["report_id"]] if one.quote in row["text"]), None):
            yield row, part, part.quote


def _add_details(statements: Mapping[int, Statement], reports: Mapping[int, StudiedReport], desk: Desk) -> None:
    def rows(table: str, columns: str, purpose: str, condition: str = "") -> Iterator[tuple[Statement, Row]]:
        quoted = among("report_id", {one.report_id for one in statements.values()})
        sql = f"SELECT statement_id, {columns} FROM {table} WHERE {quoted}{condition} ORDER BY statement_id, {columns}"
        return (
            (statements[row["statement_id"]], row)
            for row in _rows(sql, purpose, desk)
            if row["statement_id"] in statements
        )

    for statement, row in rows("register_deficiencies", "kind, confidence", "The kinds of deficiency"):
        statement.kinds[row["kind"]] = row["confidence"] or 1.0
    for statement, row in rows("register_criteria", "citation", "The laws and regulations cited"):
        statement.citations += [row["citation"]] if row["citation"] in statement.text else []
    for statement, row in rows("register_samples", "size, failed, unit", "The samples", " AND main"):
        statement.sample = Sample(
            size=row["size"],
            failed=row["failed"],
            unit=re.sub(r"^(?:(?:sampled?|selected|randomly|such|these|those) )+", "", row["unit"] or "") or None,
        )
    for statement, row in rows("register_follow_ups", "status, earlier_report_id", "The follow-ups"):
        reports[statement.report_id].follow_ups.append(FollowUp(statement, row["status"], row["earlier_report_id"]))
    columns = "start_at, text, value, currency, kind, basis, hedge, share_of, headline, retold, confidence"
    for statement, row in rows("register_amounts", columns, "The amounts"):
        if amount := _amount(statement, row):
            statement.amounts.append(amount)
            reports[statement.report_id].amounts += [amount] if row["headline"] and not row["retold"] else []


def _amount(statement: Statement, row: Row) -> Amount | None:
    quote = statement.evidence.quote
    start = quote.find(statement.text) + row["start_at"]
    if not quote.startswith(row["text"], start):
        return None
    total = next((one.text for one in statement.amounts if one.value == row["share_of"]), None)
    return Amount(
        evidence=statement.evidence.id,
        report_id=statement.report_id,
        start=start,
        federal_share_of=total or (str(row["share_of"]) if row["share_of"] else None),
        doubt="unsure"
        if (row["confidence"] or 1.0) < (_SURE_IN_FULL_TEXT if statement.in_full_text else _SURE)
        else None,
        **{name: row[name] for name in ("text", "value", "currency", "kind", "basis", "hedge")},
    )
