"""A model chooses the audit, points at the sentences that answer, and writes SQL. Code copies whatever it points at."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import sqlglot
from pydantic import BaseModel, Field
from sqlglot import exp

from tieout.contracts.errors import BadReply, QueryRefused
from tieout.contracts.query import Result
from tieout.contracts.question import Answered, Frame, QuestionPart
from tieout.contracts.report import Cell, Table
from tieout.llm.model import Model
from tieout.roles.sql_agent.direct import look_up
from tieout.roles.sql_agent.direct.describe import Candidate
from tieout.roles.sql_agent.direct.likelihood import Likelihood
from tieout.roles.sql_agent.direct.scope import Search, likeliest
from tieout.roles.sql_agent.direct.sheet import Row, Sheet
from tieout.roles.sql_agent.direct.statements import Reading, readings
from tieout.roles.sql_agent.direct.terms import terms_of

_CANDIDATES = 10
_READ = 11_000
"""Characters of statements in one prompt."""
_MOST_POINTED = 14
_MOST_FIGURES = 6
_MOST_ROWS = 60


class Choice(BaseModel):
    reports: list[int]
    search: str = ""


class Pointing(BaseModel):
    answered: Answered
    statements: list[int]
    search: str = ""


class Column(BaseModel):
    name: str
    label: str = Field(min_length=1, max_length=120)
    unit: str = Field(max_length=40)


class Measures(BaseModel):
    sql: str
    columns: list[Column] = Field(min_length=1)


def choose_by_model(
    model: Model, part: QuestionPart, frame: Frame, found: Sequence[Candidate], search: Search, *, is_fact: bool
) -> list[Candidate]:
    """It may search once more, in other words. With no usable reply, the fitted model's choice stands."""
    shown = {one.card.report_id: one for one in found[:_CANDIDATES]}

    def check(reply: Choice) -> None:
        if unknown := [number for number in reply.reports if number not in shown]:
            raise ValueError(f"reports: {unknown[0]} is not on the list.")

    try:
        for may_search in (model.calls_left > 1, False):
            variables = {"part": part, "frame": frame, "is_fact": is_fact, "may_search": may_search}
            reply = model.ask("sql_agent/choose_audit", Choice, check=check, found=list(shown.values()), **variables)
            if reply.reports or not (may_search and reply.search.strip()):
                break
            shown = {one.card.report_id: one for one in search(reply.search)[:_CANDIDATES]}
    except BadReply:
        return likeliest(part, frame, found, search, is_fact=is_fact)
    return [shown[number]._replace(fit=1.0) for number in dict.fromkeys(reply.reports)]


def answer_by_model(model: Model, sheet: Sheet) -> Answered:
    """A count or a ranking is the same SQL with either engine."""
    lookup = sheet.kind.lookup
    if not sheet.reports or lookup == "details" or (sheet.kind.reports == "topic" and lookup != "query"):
        return look_up(sheet)
    failure = (
        "gave no usable reply"
        if model.calls_left >= 1
        else "had used all the calls of a direct answer, and was not asked"
    )
    try:
        return _compute(model, sheet) if lookup == "query" else _read(model, sheet)
    except BadReply:
        sheet.limits.append(f"On “{sheet.part.text}” the model {failure}, so the built-in engine answered it.")
        return look_up(sheet)


def _read(model: Model, sheet: Sheet) -> Answered:
    reports = list(sheet.sources) if sheet.kind.lookup == "follow_up" and len(sheet.sources) < 10 else sheet.reports
    audits = {audit.report_id: audit for audit in readings(sheet, reports)}
    reply, pointed = _point(model, sheet, list(audits.values()), [], is_first=True)
    if reply.answered != "yes" and reply.search.strip() and model.calls_left >= 1:
        sheet.terms = terms_of(reply.search, sheet.desk.corpus.index, sheet.desk.domain)
        audits = {audit.report_id: audit for audit in readings(sheet, reports)}
        with suppress(BadReply):  # then the first reply stands
            reply, pointed = _point(model, sheet, list(audits.values()), pointed, is_first=False)
    _say(sheet, reply.answered, pointed, audits)
    return reply.answered


def _point(
    model: Model, sheet: Sheet, audits: Sequence[Reading], earlier: Sequence[Row], *, is_first: bool
) -> tuple[Pointing, list[Row]]:
    """The reply, with no search that was not offered, and the statements that it points at."""
    shown = _shown(sheet, audits, earlier, min(_READ, model.room // 2))

    def check(reply: Pointing) -> None:
        if unknown := [number for number in reply.statements if not 1 <= number <= len(shown)]:
            raise ValueError(f"statements: there is no sentence {unknown[0]}.")
        if reply.answered != "no" and not reply.statements:
            raise ValueError("statements: give the sentences that answer it, or say that it is not answered.")

    is_cut = len(shown) < sum(len(audit.statements) for audit in audits)
    may_search = is_first and is_cut and model.calls_left > 1
    reply = model.ask("sql_agent/point", Pointing, check=check, sheet=sheet, shown=shown, may_search=may_search)
    pointed = [shown[number - 1] for number in dict.fromkeys(reply.statements)][:_MOST_POINTED]
    return reply if may_search else reply.model_copy(update={"search": ""}), pointed


def _say(sheet: Sheet, answered: Answered, pointed: Sequence[Row], audits: Mapping[int, Reading]) -> None:
    sheet.about = list(dict.fromkeys(row["report_id"] for row in pointed)) or sheet.reports[:1]
    if answered == "no":
        if sheet.kind.reports == "audit":
            sheet.say_none(sheet.reports[0])
        for row in pointed[:1]:
            sheet.say("passage", "support", [row], label=sheet.declared.phrase("nearest"))
        return
    for place, row in enumerate(pointed):
        quoted = audits[row["report_id"]].whole(row, with_siblings=False)
        if not sheet.has_said(row):
            sentence = "pointed" if not place else "quote" if len(sheet.about) == 1 else "cited"
            sheet.say(sentence, "bullet" if place else "lead", quoted)
    for number in sheet.about:
        sheet.say("identity", "support", [number])


def _shown(sheet: Sheet, audits: Sequence[Reading], pointed: Sequence[Row], room: int) -> list[Row]:
    """All that fits, in the reports' order.

    First what was pointed at before a search, and then by turns the likeliest, its elements, and the openings.
    """
    matching = [one.row for one in Likelihood(sheet, audits).passages]
    orders = [matching]
    for audit in audits:
        own = sorted(audit.of(sheet.kind.elements, None), key=lambda row: -audit.bearing(row))
        orders += [own, list(audit.statements.values())[: None if len(audits) < 3 else 4]]
    turns = sorted(
        (turn / (2 if order is matching else 1), n, row)
        for n, order in enumerate(orders)
        for turn, row in enumerate(order)
    )
    kept: dict[int, Row] = {}
    for row in (*pointed, *(row for _, _, row in turns)):
        if row["id"] not in kept and (room := room - len(row["text"]) - 8) > 0:
            kept[row["id"]] = row
    return sorted(kept.values(), key=lambda row: row["id"])


def _compute(model: Model, sheet: Sheet) -> Answered:
    desk, results = sheet.desk, dict[str, Result]()

    def check(reply: Measures) -> None:
        try:
            results[reply.sql] = desk.try_out(reply.sql)
        except QueryRefused as refusal:
            raise ValueError(f"sql: {refusal}") from None
        _check_measures(reply, results[reply.sql], sheet)

    variables = {"sheet": sheet, "catalog": desk.corpus.describe()}
    reply = model.ask("sql_agent/measure", Measures, check=check, **variables)
    query, name = desk.record(results[reply.sql], "The model's query"), f"{sheet.chapter}-figures"
    rows = [
        [sheet.metric(query, one.name, one.label, one.unit, place) for one in reply.columns]
        for place in range(min(len(query.rows), _MOST_ROWS))
    ]
    figures = [one for one in rows[0] if one.value is not None][:_MOST_FIGURES]
    sheet.say("computed", "lead", (), **{f"figure{number}": one for number, one in enumerate(figures)})
    if rows[1:]:
        cells = [
            [Cell(text="") if one.value is None else sheet.cell(name, n, at, one) for at, one in enumerate(row)]
            for n, row in enumerate(rows)
        ]
        columns = [one.label for one in reply.columns]
        sheet.tables.append(Table(id=name, title=columns[-1], columns=columns, rows=cells))
    if query.rows[_MOST_ROWS:] or query.truncated:
        sheet.limits.append(f"The table shows the first {_MOST_ROWS} rows; later rows may tie with the last.")
    return "yes"


def _check_measures(reply: Measures, result: Result, sheet: Sheet) -> None:
    parsed = next(statement for statement in sqlglot.parse(result.sql, read="duckdb") if statement is not None)
    if {table.name.lower() for table in parsed.find_all(exp.Table)}.isdisjoint(sheet.desk.corpus.catalog.tables):
        raise ValueError("sql: it must compute its figures from the tables")
    if any(column.name not in result.columns for column in reply.columns):
        raise ValueError(f"columns: name columns of the result, which has {', '.join(result.columns)}")
    if not result.rows or result.records()[0][reply.columns[0].name] is None:
        raise ValueError("sql: it returned nothing; loosen its conditions, or count so that none gives 0")
    sums = parsed.find_all(exp.Sum, exp.Avg, exp.Median)
    if any(column.name.lower() == "amount" for call in sums for column in call.find_all(exp.Column)):
        raise ValueError("sql: findings.amount mixes kinds of amount; use register_amounts")
    known = set(re.findall(r"\d+", f"{sheet.part.text} {reply.sql}"))
    for words in (f"{column.label} {column.unit}" for column in reply.columns):  # they reach the reader unchecked
        if not known.issuperset(re.findall(r"\d+", words)) or "[" in words:
            raise ValueError(f"“{words}”: a label says what is measured, with no figure or citation")
