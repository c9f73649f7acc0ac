"""Questions with a number for an answer: counts, trends and rankings, each figure a cell of a recorded query."""

import re
from collections.abc import Sequence

from tieout.contracts.corpus import Source
from tieout.contracts.errors import BadReply
from tieout.contracts.evidence import Research, Step
from tieout.contracts.outline import Chapter
from tieout.contracts.query import Query
from tieout.contracts.question import Dimension, Frame, Question
from tieout.contracts.report import Cell, Table
from tieout.corpus.quoting import literal
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.numbers_model import measure_by_model
from tieout.roles.sql_agent.numbers_sheet import MOST_ROWS, Sheet

_TOTALS_SQL = "SELECT count(*) AS reports, min(year) AS first_year, max(year) AS last_year FROM reports"
_NOUNS: dict[Dimension, str] = {
    "year": "year",
    "state": "state",
    "auditor": "auditor",
    "programme": "programme",
    "report_type": "type",
}
_TAGGED = ("state", "programme")
_LONGEST_TREND = 100
_ASKS_HOW_MANY = re.compile(r"\b(?:how many|how often|number of|count)\b", re.IGNORECASE)
_ASKS_FEWEST = re.compile(r"\b(?:fewest|(?<!at )least|lowest)\b", re.IGNORECASE)
_ASKS_SHARE = re.compile(r"\bwhat (?:percent(?:age)?|share|proportion|fraction) of\b", re.IGNORECASE)
_ROWS_COUNTED = re.compile(
    r"\b(?:how many|number of)\s+(?:(?!audits|reports|reviews)[\w-]+\s+){0,2}?(findings|recommendations)\b",
    re.IGNORECASE,
)


def measure(question: Question, chapter: Chapter, sources: Sequence[Source], desk: Desk) -> Research:
    """The first metric is the answer. "Reports", "First year" and "Last year" are there with either engine."""
    sheet = Sheet()
    if desk.model:
        try:
            measure_by_model(question, chapter, len(sources), desk, desk.model, sheet)
        except BadReply as error:
            sheet.steps.append(Step(tool="query", detail=str(error)))
            sheet.limits.append(
                "The model wrote no usable query for this question, so Tieout's standard count of reports is given, "
                "which may not be what was asked."
            )
        else:
            _totals(desk, sheet)
            return sheet.research(chapter, "The model's queries answer the question.")
    by = _dimension(question.frame)
    sheet.steps.append(Step(tool="classify", detail=f"A count of reports by {_NOUNS[by]}."))
    rows_counted = _ROWS_COUNTED.search(question.text)
    if rows_counted and (table := rows_counted[1].lower()) in desk.corpus.catalog.tables:
        query = sheet.ran(desk.query(f"SELECT count(*) AS {table} FROM {table}", f"The {table} in scope"))
        sheet.metric(query, 0, table, table.capitalize(), table)
        sheet.limits.append(f"The {table} are counted as the corpus divides them, and some reports have none cut out.")
    if by in _TAGGED and re.search(
        rf"\b(?:how many|number of)\s+(?:different\s+)?{by[:7]}", question.text, re.IGNORECASE
    ):
        sql = f"SELECT count(DISTINCT value) AS {by}s FROM report_tags WHERE kind = '{by}'"
        sheet.metric(sheet.ran(desk.query(sql, f"The {by}s in scope")), 0, f"{by}s", f"{by.capitalize()}s", f"{by}s")
    breakdown = sheet.ran(desk.query(_breakdown_sql(by, question.frame, sources), f"Reports by {_NOUNS[by]}"))
    # "Which states were audited most?" is answered by a name, and "how many in each state?" by the total.
    ranking = by != "year" and question.frame.by is not None and not _ASKS_HOW_MANY.search(question.text)
    fewest = bool(_ASKS_FEWEST.search(question.text))
    if ranking or fewest:
        _extreme(breakdown, by, sheet, fewest=fewest)
    total = _totals(desk, sheet)
    if not (ranking or fewest):
        _extreme(breakdown, by, sheet, fewest=False)
    if _ASKS_SHARE.search(question.text) and (whole := desk.corpus.index.size):
        sheet.limits.append(f"These are {total / whole:.0%} of the {whole:,} visible reports in the corpus.")
    _table(breakdown, by, total, desk, sheet)
    return sheet.research(chapter, "The counts cover every report in scope.")


def _dimension(frame: Frame) -> Dimension:
    if frame.by or frame.shape != "comparison":
        return frame.by or "year"
    if len(frame.states) < 2 and len(frame.programmes) > 1:
        return "programme"
    return "auditor" if len(frame.states) < 2 and len(frame.auditors) > 1 else "state"


def _breakdown_sql(by: Dimension, frame: Frame, sources: Sequence[Source]) -> str:
    """A year with no reports, or a state that was asked about and has none, is a row with a zero."""
    if by == "year":
        years = [source.year for source in sources if source.year is not None]
        if years and max(years) - min(years) < _LONGEST_TREND:
            every = ", ".join(f"({year})" for year in range(min(years), max(years) + 1))
            return (
                f"SELECT y.year AS year, count(r.id) AS reports FROM (VALUES {every}) y(year) "
                "LEFT JOIN reports r ON r.year = y.year GROUP BY y.year ORDER BY y.year"
            )
        return "SELECT year, count(*) AS reports FROM reports WHERE year IS NOT NULL GROUP BY year ORDER BY year"
    order = f"ORDER BY reports DESC, {by}"
    if by not in _TAGGED:
        return f"SELECT {by}, count(*) AS reports FROM reports WHERE {by} IS NOT NULL GROUP BY {by} {order}"
    compared = frame.states if by == "state" else frame.programmes
    if len(compared) > 1:
        names = ", ".join(f"({literal(name)})" for name in dict.fromkeys(compared))
        return (
            f"SELECT n.name AS {by}, count(DISTINCT t.report_id) AS reports FROM (VALUES {names}) n(name) "
            f"LEFT JOIN report_tags t ON t.kind = '{by}' AND t.value = n.name GROUP BY n.name {order}"
        )
    return (
        f"SELECT value AS {by}, count(DISTINCT report_id) AS reports FROM report_tags WHERE kind = '{by}' "
        f"GROUP BY value {order}"
    )


def _totals(desk: Desk, sheet: Sheet) -> int:
    query = sheet.ran(desk.query(_TOTALS_SQL, "The reports in scope, and their years"))
    sheet.metric(query, 0, "reports", "Reports", "reports")
    if query.rows[0][1] is not None:
        sheet.metric(query, 0, "first_year", "First year", "year")
        sheet.metric(query, 0, "last_year", "Last year", "year")
    return int(query.rows[0][0] or 0)


def _extreme(breakdown: Query, by: Dimension, sheet: Sheet, *, fewest: bool) -> None:
    """Every row that ties for first place, or for last."""
    counts = _counts(breakdown)
    extreme = min(counts, default=0) if fewest else max(counts, default=0)
    rows = [row for row, count in enumerate(counts) if count == extreme and any(counts)]
    for row in rows:
        label = f"{'Bottom' if fewest else 'Top'} {_NOUNS[by]}"
        sheet.metric(breakdown, row, by, label, "year" if by == "year" else "name")
    if rows:
        sheet.metric(breakdown, rows[0], "reports", "Fewest reports" if fewest else "Most reports", "reports")
    if fewest and extreme and by != "year":
        sheet.limits.append(f"Only {_NOUNS[by]}s with at least one report are ranked.")


def _table(breakdown: Query, by: Dimension, total: int, desk: Desk, sheet: Sheet) -> None:
    noun, counts = _NOUNS[by], _counts(breakdown)
    # A ranking that has to be cut is cut between counts, never among equals.
    shown = len(counts) if by == "year" or len(counts) <= MOST_ROWS else sum(n >= counts[MOST_ROWS - 1] for n in counts)
    table_id = f"numbers-by-{noun}"
    rows = []
    for row, (name, _) in enumerate(breakdown.rows[:shown]):
        label = sheet.metric(breakdown, row, by, noun.capitalize(), "year" if by == "year" else "name")
        count = sheet.metric(breakdown, row, "reports", f"Reports: {name}", "reports")
        rows.append([sheet.cell(table_id, row, 0, label), sheet.cell(table_id, row, 1, count)])
    lacking = f"id NOT IN (SELECT report_id FROM report_tags WHERE kind = '{by}')" if by in _TAGGED else f"{by} IS NULL"
    without = desk.peek(f"SELECT count(*) AS reports FROM reports WHERE {lacking}")
    unplaced = int(without.rows[0][0] or 0)
    if unplaced:
        query = sheet.ran(desk.record(without, f"Reports with no {noun}"))
        count = sheet.metric(query, 0, "reports", f"Reports with no {noun}", "reports")
        heading = "Undated" if by == "year" else f"No {noun} named"
        rows.append([Cell(text=heading), sheet.cell(table_id, len(rows), 1, count)])
    if sum(counts) + unplaced > total:
        sheet.limits.append(f"A report that covers more than one {noun} counts for each, so the rows exceed the total.")
    if shown < len(counts) or breakdown.truncated:
        sheet.limits.append(f"The table shows only the first {shown:,} rows; each of the others has fewer reports.")
    if rows:
        title = "Reports by year of publication" if by == "year" else f"Reports by {noun}"
        chart = ("columns" if by == "year" else "bars") if len(rows) > 1 else None
        fields = {"id": table_id, "title": title, "columns": [noun.capitalize(), "Reports"], "rows": rows}
        sheet.tables.append(Table.model_validate(fields | {"chart": chart}))


def _counts(breakdown: Query) -> list[int]:
    return [int(count or 0) for _, count in breakdown.rows]
