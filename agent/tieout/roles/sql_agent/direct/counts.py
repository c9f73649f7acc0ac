"""Counts, shares, lists and breakdowns of reports, each figure a cell of a recorded query."""

from collections.abc import Mapping, Sequence

from tieout.contracts.query import Metric, Query
from tieout.contracts.question import Answered, Dimension
from tieout.contracts.report import Cell, Table
from tieout.corpus.quoting import among, literal
from tieout.domain.answers import Qualifier
from tieout.roles.sql_agent.direct.sheet import Place, Row, Sheet, records
from tieout.roles.sql_agent.direct.statements import readings
from tieout.text.dates import long_date

_TAGGED = ("state", "programme")
_MOST_ROWS = 60
_MOST_LISTED = 100
_NAMED = 14
_QUOTED = 5
_RUNNERS_UP = 4
_MOST_TIED = 6
_LONGEST_TREND = 100


def count_reports(sheet: Sheet, condition: str | None = None) -> dict[str, Metric]:
    this_year = sheet.desk.today.year
    sql = (
        f"SELECT count(*) AS reports, min(year) AS first_year, max(CASE WHEN year <= {this_year} THEN year END) AS "
        f"last_year FROM reports WHERE {condition or sheet.within('id')}"
    )
    query = sheet.desk.query(sql, "The reports, and their years")
    slots = {"reports": sheet.metric(query, "reports", "Reports", "reports")}
    if query.rows[0][2] is not None:
        slots["first_year"] = sheet.metric(query, "first_year", "First year", "year")
        slots["last_year"] = sheet.metric(query, "last_year", "Last year", "year")
    return slots


def selected(sheet: Sheet) -> tuple[Qualifier, str] | None:
    """The qualifier that selects reports, if the part has one, and SQL for its rows among the part's reports."""
    having = next((one for one in sheet.qualifiers if one.reports), None)
    within = sheet.within("report_id", "finding")
    return (having, f"SELECT * FROM ({having.reports}) q WHERE {within}") if having else None


def names_by(sheet: Sheet, by: Dimension | None = None) -> str:
    """SQL for each report's states, its year or whatever it is broken down by."""
    by = by or sheet.frame.by or "year"
    if by in _TAGGED:
        return f"SELECT DISTINCT report_id, value AS name FROM report_tags WHERE kind = '{by}'"
    possible = f" AND year <= {sheet.desk.today.year}" if by == "year" else ""
    return f"SELECT id AS report_id, {by} AS name FROM reports WHERE {by} IS NOT NULL{possible}"


def _counted(sheet: Sheet) -> str:
    """A condition on `id` for the reports that are counted."""
    having = selected(sheet)
    return f"id IN (SELECT report_id FROM ({having[1]}) h)" if having else sheet.within("id")


def _say_count(sheet: Sheet, place: Place = "lead") -> int:
    """Returns the count."""
    totals, frame, phrase = count_reports(sheet), sheet.frame, sheet.declared.phrase
    if not (having := selected(sheet)):
        is_narrowed = frame.since or frame.until or frame.exclusions or frame.auditors or frame.report_types
        holder = phrase("covers" if is_narrowed or sheet.is_steered else "holds")
        sheet.say("count", place, (), holder=holder, verdict=phrase("yes") if sheet.has("yes_no") else None, **totals)
        return len(sheet.reports)
    query = sheet.desk.query(f"SELECT count(*) AS reports FROM reports WHERE {_counted(sheet)}", "Those that qualify")
    number = sheet.metric(query, "reports", f"Reports that {having[0].says}", "reports")
    verdict = phrase("yes" if number.value else "no") if sheet.has("yes_no") else None
    sheet.say("count_having", place, having=number, reports=totals["reports"], says=having[0].says, verdict=verdict)
    if number.value and having[0].is_dated:
        sheet.say("as_of", place, **count_reports(sheet, _counted(sheet)))
    return int(str(number.value))


def _say_doubtful(sheet: Sheet) -> None:
    """How many reports do not say, either way."""
    if (having := selected(sheet)) and having[0].silent:
        sql = (
            f"SELECT count(*) AS reports FROM register_reports WHERE {having[0].silent} AND {sheet.within('report_id')}"
        )
        query = sheet.desk.query(sql, "The reports that do not say")
        if query.rows[0][0]:
            silent = sheet.metric(query, "reports", "Reports that do not say", "reports")
            sheet.say("silent", "support", silent=silent, says=having[0].says_silent)


def count(sheet: Sheet) -> Answered:
    by = sheet.frame.by
    if unit := next((name for name in ("states", "auditees", "findings", "recommendations") if sheet.has(name)), None):
        _count_of(sheet, unit)
    if sheet.has("ranked") and not _breakdown(sheet, by or "state", "lead"):
        by = "auditee" if by == "state" else "state"
        _breakdown(sheet, by, "lead")
    number = _say_count(sheet, "support" if sheet.points else "lead")
    _say_doubtful(sheet)
    if number and selected(sheet) and not by:
        _list_reports(sheet)
    elif number and not sheet.has("ranked"):
        _breakdown(sheet, by or "year", "support")
    if 0 < number <= _NAMED and not selected(sheet):
        sheet.say("names", "support", sheet.reports, some=sheet.declared.phrase("all"))
        sheet.about = sheet.reports
    return _unless_unmarked(sheet, number)


def in_place_of_a_query(sheet: Sheet) -> Answered:
    """Only a model writes SQL of its own."""
    count(sheet)
    sheet.limits.append("This is the standard count of reports, which may not be what was asked.")
    return "no"


def _count_of(sheet: Sheet, unit: str) -> None:
    having, counted = selected(sheet), f"report_id IN (SELECT id FROM reports WHERE {_counted(sheet)})"
    if unit in ("states", "auditees"):
        sql = f"SELECT count(DISTINCT name) AS {unit} FROM ({names_by(sheet)}) n WHERE {counted}"
    elif having and having[0].is_of_findings:
        sql = f"SELECT count(*) AS {unit} FROM ({having[1]}) h"
    else:
        sql = f"SELECT count(*) AS {unit} FROM {unit} WHERE {counted}"
        sheet.limits.append(f"The {unit} are counted as the corpus divides them, and some reports have none cut out.")
    query = sheet.desk.query(sql, f"The {unit}")
    if query.rows[0][0] or unit != "auditees":
        number = sheet.metric(query, unit, unit.title(), unit)
        sheet.say("count_of", "lead", counted=number, noun=unit, says=having[0].says if having else None)


def _breakdown(sheet: Sheet, by: Dimension, place: Place) -> bool:
    """Says which leads, and adds the table. False if no report has a value for `by`."""
    counted, noun = _counted(sheet), sheet.declared.phrase(f"noun_{by}")
    names = f"SELECT * FROM ({names_by(sheet, by)}) a WHERE report_id IN (SELECT id FROM reports WHERE {counted})"
    query = sheet.desk.query(_breakdown_sql(sheet, by, names), f"Reports by {noun}")
    counts = [row["reports"] for row in records(query)]
    if not any(counts):
        return False
    # A ranking that has to be cut is cut between counts, never among equals.
    cut = by != "year" and len(counts) > _MOST_ROWS
    shown = max(sum(one > counts[_MOST_ROWS] for one in counts), 1) if cut else len(counts)
    unit = "year" if by == "year" else "name"
    pairs = {
        row: (sheet.metric(query, "name", noun.capitalize(), unit, row), _reports_of(sheet, query, row))
        for row in range(shown)
    }
    _say_leaders(sheet, pairs, by, place)
    sql = f"SELECT count(*) AS reports FROM reports WHERE {counted} AND id NOT IN (SELECT report_id FROM ({names}) n)"
    _add_table(sheet, by, pairs, sheet.desk.query(sql, f"Reports with no {noun}"))
    if by in _TAGGED and any(len(getattr(sheet.sources[one], f"{by}s")) > 1 for one in sheet.reports):
        sheet.limits.append(f"A report that covers more than one {noun} counts for each.")
    if by == "year":
        _say_if_partial(sheet, max(_years(sheet)))
    if cut:
        sheet.limits.append(f"The table shows only the first {shown:,} rows; each of the others has fewer reports.")
    return True


def _years(sheet: Sheet) -> list[int]:
    return [year for one in sheet.reports if (year := sheet.sources[one].year) and year <= sheet.desk.today.year]


def _breakdown_sql(sheet: Sheet, by: Dimension, names: str) -> str:
    """A year, or a state that was asked for, has a row even with no reports."""
    rows: Sequence[str | int] = sheet.frame.states if by == "state" and sheet.frame.states[1:] else []
    if by == "year" and (years := _years(sheet)) and max(years) - min(years) < _LONGEST_TREND:
        rows = range(min(years), max(years) + 1)
    every = f"(VALUES {', '.join(f'({literal(row)})' for row in rows)}) v(name)"
    source = f"{every} LEFT JOIN ({names}) n ON n.name = v.name" if rows else f"({names}) v"
    order = "v.name" if by == "year" else "reports DESC, v.name"
    return f"SELECT v.name AS name, count(report_id) AS reports FROM {source} GROUP BY v.name ORDER BY {order}"


def _add_table(sheet: Sheet, by: Dimension, pairs: Mapping[int, tuple[Metric, Metric]], without: Query) -> None:
    """`without` counts the reports that are in no row."""
    table, noun = f"{sheet.chapter}-by-{by}", sheet.declared.phrase(f"noun_{by}")
    cells = [[sheet.cell(table, row, column, one) for column, one in enumerate(pair)] for row, pair in pairs.items()]
    if without.rows[0][0]:
        unplaced = sheet.metric(without, "reports", f"Reports with no {noun}", "reports")
        sheet.say("unplaced", "support", dimension=noun, unplaced=unplaced)
        cells.append([Cell(text=f"No {noun}"), sheet.cell(table, len(cells), 1, unplaced)])
    title = "Reports by year of publication" if by == "year" else f"Reports by {noun}"
    chart = ("columns" if by == "year" else "bars") if len(cells) > 1 else None
    fields = {"id": table, "title": title, "columns": [noun.capitalize(), "Reports"], "rows": cells, "chart": chart}
    sheet.tables.append(Table.model_validate(fields))


def _say_if_partial(sheet: Sheet, last: int) -> None:
    sql = f"SELECT max(published) FROM reports WHERE published <= {literal(sheet.desk.today.isoformat())}"
    newest = str(sheet.desk.corpus.query(sql).rows[0][0])[:7]
    if newest.startswith(f"{last}-") and not newest.endswith("-12"):
        sheet.limits.append(f"{last} is partial: the corpus ends in {long_date(newest)}.")


def _reports_of(sheet: Sheet, query: Query, row: int) -> Metric:
    return sheet.metric(query, "reports", f"Reports: {query.rows[row][0]}", "reports", row)


def _say_leaders(sheet: Sheet, pairs: Mapping[int, tuple[Metric, Metric]], by: Dimension, place: Place) -> None:
    is_lowest = sheet.has("lowest")
    ranked = sorted(pairs.values(), key=lambda pair: int(str(pair[1].value)), reverse=not is_lowest)
    leaders = [pair for pair in ranked if pair[1].value == ranked[0][1].value]
    if place != "lead" and (len(leaders) > _MOST_TIED or len(leaders) == len(ranked)):
        return
    rest = [] if is_lowest else ranked[len(leaders) :]
    cut = rest[_RUNNERS_UP][1].value if rest[_RUNNERS_UP:] else None
    following = [pair for pair in rest[:_RUNNERS_UP] if pair[1].value != cut]
    slots = {f"names.{number}": name for number, (name, _) in enumerate(leaders[: 3 * _MOST_TIED])}
    for number, (name, reports) in enumerate(following):
        slots |= {f"following.{number}": name, f"following.{number}.count": reports}
    extreme, each = sheet.declared.phrase("fewest" if is_lowest else "most"), " each" if leaders[1:] else None
    have = "have" if leaders[1:] else "has"
    sentence = "leader_year" if by == "year" else "leader"
    sheet.say(sentence, place, extreme=extreme, most=leaders[0][1], each=each, have=have, **slots)
    if is_lowest and by != "year":
        sheet.limits.append("Only those with at least one report are ranked.")


def share(sheet: Sheet) -> Answered:
    whole, having = sheet.whole or sheet.reports, selected(sheet)
    part = f"id IN (SELECT report_id FROM ({having[1]}) h)" if having else among("id", sheet.reports)
    within = sheet.within("id", reports=whole)
    counts = f"SELECT count_if({part}) AS part, count(*) AS reports FROM reports WHERE {within}"
    sql = f"SELECT part, reports, round(100.0 * part / reports, 1) AS percent FROM ({counts}) c"
    query = sheet.desk.query(sql, "The share")
    if not having and set(whole) == set(sheet.reports):
        sheet.limits.append("The question gives no property that some of these reports have and others lack.")
        _say_count(sheet)
        return "no"
    sheet.say(
        "share",
        "lead",
        percent=sheet.metric(query, "percent", "Share", "percent"),
        having=sheet.metric(query, "part", "Reports in the part", "reports"),
        reports=sheet.metric(query, "reports", "Reports in the whole", "reports"),
        says=having[0].says if having else None,
    )
    _say_doubtful(sheet)
    return "yes"


def listing(sheet: Sheet) -> Answered:
    if number := _say_count(sheet):
        _list_reports(sheet)
    _say_doubtful(sheet)
    return _unless_unmarked(sheet, number)


def _unless_unmarked(sheet: Sheet, number: int) -> Answered:
    """A count of no findings is only a partial answer, since the reports may say it in other words."""
    if number or not any(one.is_of_findings or one.is_dated for one in sheet.qualifiers):
        return "yes"
    sheet.limits.append(sheet.declared.phrase("unmarked_note"))
    return "partly"


def _list_reports(sheet: Sheet) -> None:
    """The names, the words of the first few, and a table of them all."""
    having, shown_by = selected(sheet), dict[int, list[Row]]()
    if having:
        sql = f"{having[1]} ORDER BY report_id, finding, statement_id"
        for row in records(sheet.desk.query(sql, "The reports that qualify, and where they say so")):
            shown_by.setdefault(row["report_id"], []).append(row)
    reports = [number for number in sheet.reports if not having or number in shown_by]
    if not reports:
        return
    sheet.say("names", "lead", reports[: 3 * _NAMED] if len(reports) <= 3 * _NAMED else reports[:_NAMED],
              some=sheet.declared.phrase("some" if reports[3 * _NAMED :] else "all"))  # fmt: skip
    for rows in main_results(sheet, reports[:_QUOTED], shown_by).values():
        sheet.say("listed_with_words", "bullet", rows)
    for number in reports[:_MOST_LISTED] if reports[_QUOTED:] else ():
        sheet.say("listed_row", "row", [number])
    if reports[_MOST_LISTED:]:
        sheet.limits.append(f"The table has the first {_MOST_LISTED} of {len(reports):,}. The trace has them all.")
    sheet.about = reports[:_QUOTED]


def main_results(
    sheet: Sheet, reports: Sequence[int], shown_by: Mapping[int, Sequence[Row]] | None = None
) -> dict[int, list[Row]]:
    """For each report that has one: the statement that shows why it is listed, or else its main result."""
    outcomes = sheet.peek("SELECT report_id FROM register_reports WHERE outcome = 'clean'", reports)
    clean, found = {row["report_id"] for row in outcomes}, {}
    for audit in readings(sheet, reports):
        where = (shown_by or {}).get(audit.report_id, [])
        pointed = [audit.statements[row["statement_id"]] for row in where if row["statement_id"] in audit.statements]
        findings = {row["finding"] for row in where} - {None} or set(sheet.findings.get(audit.report_id, ()))
        results = audit.of(["clean"] if audit.report_id in clean else ["condition", "effect"])
        results = [row for row in results if row["finding"] in findings] or results
        headlines = [row for row in results if "headline" in audit.marks.get(row["id"], ())]
        if best := audit.best(pointed or headlines or results[:_MOST_ROWS], 1):
            found[audit.report_id] = audit.whole(best[0], with_siblings=False)
    return found
