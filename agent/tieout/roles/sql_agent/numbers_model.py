"""A model writes the SQL for a number. Code runs it, and copies every figure from the result."""

import re
from typing import Literal

import sqlglot
from pydantic import BaseModel, Field
from sqlglot import exp

from tieout.contracts.errors import QueryRefused
from tieout.contracts.outline import Chapter
from tieout.contracts.query import Result
from tieout.contracts.question import Question
from tieout.contracts.report import Cell, Table
from tieout.llm.model import Model
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.numbers_sheet import MOST_ROWS, Sheet

_MOST_ANSWERS = 10
_MOST_YEARS = 100
_TABLE = "numbers"


class Column(BaseModel):
    name: str
    label: str = Field(min_length=1, max_length=120)
    unit: str = Field(max_length=40)


class Measures(BaseModel):
    answer_sql: str
    answer_columns: list[Column] = Field(min_length=1)
    table_sql: str = ""
    table_title: str = Field(default="", max_length=120)
    table_columns: list[Column] = []
    chart: Literal["columns", "bars", "none"] = "none"


def measure_by_model(
    question: Question, chapter: Chapter, reports: int, desk: Desk, model: Model, sheet: Sheet
) -> None:
    """Raises BadReply, with nothing recorded."""
    results: dict[str, Result] = {}

    def check(reply: Measures) -> None:
        asked = {"answer": (reply.answer_sql, reply.answer_columns), "table": (reply.table_sql, reply.table_columns)}
        for name, (sql, columns) in asked.items():
            if name == "table" and not sql.strip():
                continue
            try:
                results[sql] = desk.peek(sql)
            except QueryRefused as refusal:
                raise ValueError(f"{name}_sql: {refusal}") from None
            _check_result(name, results[sql], columns, desk)
        _check_words(reply, question)

    variables = {"question": question.text, "chapter": chapter, "reports": reports, "most_answers": _MOST_ANSWERS}
    reply = model.ask("sql_agent/measure", Measures, check=check, catalog=desk.corpus.describe(), **variables)
    answer = sheet.ran(desk.record(results[reply.answer_sql], "The answer"))
    for row, record in enumerate(answer.records()):
        for column in reply.answer_columns:
            if record[column.name] is not None:
                sheet.metric(answer, row, column.name, column.label, column.unit)
    if reply.table_sql.strip():
        _table(reply, results[reply.table_sql], desk, sheet)
    if any(_adds_amounts(sql) for sql in (reply.answer_sql, reply.table_sql) if sql.strip()):
        sheet.limits.append(
            "These figures combine the amounts stored with findings, which are of mixed kinds (overpaid, estimated, "
            "Federal share, merely paid). They are not a measure of loss."
        )


def _check_result(name: str, result: Result, columns: list[Column], desk: Desk) -> None:
    tables = {table.name.lower() for table in _parsed(result.sql).find_all(exp.Table)}
    if tables.isdisjoint(desk.corpus.catalog.tables):
        raise ValueError(f"{name}_sql: it must compute its figures from the tables")
    if not columns or any(column.name not in result.columns for column in columns):
        raise ValueError(f"{name}_columns: name columns of the result, which has {', '.join(result.columns)}")
    if not result.rows:
        raise ValueError(f"{name}_sql: it returned no rows; loosen its conditions, or count so that none gives 0")
    if name == "answer" and len(result.rows) > _MOST_ANSWERS:
        raise ValueError(
            f"answer_sql: it returned {len(result.rows)} rows, starting {result.rows[:3]}; that is a table"
        )
    if name == "answer" and result.records()[0][columns[0].name] is None:
        raise ValueError(f"answer_sql: {columns[0].name} is NULL; the result is {result.rows[:3]}")


def _check_words(reply: Measures, question: Question) -> None:
    """Labels reach the reader unchecked, so they may carry no result."""
    known = set(re.findall(r"\d+", f"{question.text} {reply.answer_sql} {reply.table_sql}"))
    columns = [*reply.answer_columns, *reply.table_columns]
    for words in (reply.table_title, *(f"{column.label} {column.unit}" for column in columns)):
        if not known.issuperset(re.findall(r"\d+", words)) or "[" in words:
            raise ValueError(f"“{words}”: a label or title says what is measured, with no figure or citation")


def _table(reply: Measures, result: Result, desk: Desk, sheet: Sheet) -> None:
    query = sheet.ran(desk.record(result, "The table"))
    records, columns = query.records(), reply.table_columns
    shown = min(len(records), _MOST_YEARS if columns[0].unit == "year" else MOST_ROWS)
    rows = []
    for row, record in enumerate(records[:shown]):
        cells = []
        for place, column in enumerate(columns):
            if record[column.name] is None or not str(record[column.name]).strip():
                cells.append(Cell(text="Not given" if place == 0 else ""))
                continue
            label = f"{column.label}: {cells[0].text}" if cells else column.label
            cells.append(sheet.cell(_TABLE, row, place, sheet.metric(query, row, column.name, label, column.unit)))
        rows.append(cells)
    if shown < len(records) or query.truncated:
        whole = f"more than {len(records):,}" if query.truncated else f"{len(records):,}"
        sheet.limits.append(f"The table shows the first {shown} rows of {whole}; later rows may tie with the last.")
    elif _parsed(query.sql).args.get("limit"):
        sheet.limits.append(f"The table's query asks for only {shown} rows; rows left out may tie with the last.")
    drawable = len(columns) > 1 and len(rows) > 1 and all(type(r[columns[1].name]) in (int, float) for r in records)
    sheet.tables.append(
        Table(
            id=_TABLE,
            title=reply.table_title.strip() or columns[-1].label,
            columns=[column.label for column in columns],
            rows=rows,
            chart=reply.chart if drawable and reply.chart != "none" else None,
        )
    )


def _adds_amounts(sql: str) -> bool:
    combined = _parsed(sql).find_all(exp.Sum, exp.Avg, exp.Median)
    return any(column.name.lower() == "amount" for call in combined for column in call.find_all(exp.Column))


def _parsed(sql: str) -> exp.Expr:
    """Of SQL that the guard has accepted."""
    return next(statement for statement in sqlglot.parse(sql, read="duckdb") if statement is not None)
