"""The largest, the latest, the total and the typical, by recorded SQL over the register."""

from collections.abc import Sequence

from tieout.contracts.query import Metric, Query
from tieout.contracts.question import Answered
from tieout.corpus.quoting import among, literal
from tieout.domain.answers import sum_cues
from tieout.domain.names import programmes_in
from tieout.roles.sql_agent.direct.counts import count_reports, main_results, names_by, selected
from tieout.roles.sql_agent.direct.one_audit import amount_slots
from tieout.roles.sql_agent.direct.sheet import Row, Sheet, records
from tieout.roles.sql_agent.direct.statements import readings
from tieout.text.cues import words_of
from tieout.text.templates import listed

_LOSSES = "a.kind IN ('confirmed', 'estimated')"
_SHOWN = 4
_MOST_SHOWN = 25
_MOST_TERMS = 40
RATES = (
    "SELECT report_id, statement_id, size, failed, round(100.0 * failed / size, 1) AS rate FROM register_samples "
    "WHERE main AND size > 0 AND failed <= size AND {within}"
)


def main_amounts(sheet: Sheet, *per: str, kinds: str = _LOSSES) -> str:
    """SQL for each report's largest main amount, or one for each value of the columns `per`."""
    asked = [f"({one.amounts})" for one in sheet.qualifiers if one.amounts]
    conditions = [*asked, *([] if any("a.kind" in one for one in asked) else [kinds])]
    conditions += [] if sheet.has("refund") else ["a.headline"]
    is_cut = any(sheet.findings.get(number) for number in sheet.reports)
    joined = " JOIN register_statements s ON s.id = a.statement_id" if is_cut else ""
    within = sheet.within("a.report_id", "s.finding" if is_cut else None)
    currency = "a.currency = (SELECT mode(currency) FROM register_amounts WHERE headline)"
    return (
        "SELECT * FROM (SELECT a.report_id, a.statement_id, a.value, a.currency, a.text, a.hedge, a.kind, a.basis, "
        f"row_number() OVER (PARTITION BY {', '.join(f'a.{name}' for name in ('report_id', *per))} "
        f"ORDER BY a.value DESC, a.statement_id, a.start_at) AS place FROM register_amounts a{joined} "
        f"WHERE {' AND '.join(conditions)} AND NOT a.retold AND a.value > 0 AND {currency} AND {within}) t "
        "WHERE place = 1"
    )


def largest(sheet: Sheet) -> Answered:
    phrase, is_rate, is_lowest = sheet.declared.phrase, sheet.has("rate"), sheet.has("lowest")
    query = sheet.desk.query(_ranking_sql(sheet), "The reports, ranked")
    if not (rows := records(query)):
        return _none(sheet, "none_rates" if is_rate else "none_amounts")
    _say_ranked(sheet, query, rows)
    is_qualified = any(one.amounts for one in sheet.qualifiers)
    if not (is_rate or is_lowest or is_qualified):
        _say_unresolved(sheet, rows[0]["value"])
    measure = phrase("ranks_rates" if is_rate else "ranks_qualified" if is_qualified else "ranks_amounts")
    ranked = sheet.metric(query, "ranked", "Reports ranked", "reports")
    sheet.say("ranked", "support", measure=measure, ranked=ranked, reports=count_reports(sheet)["reports"])
    sheet.limits.append(phrase("rates_note" if is_rate else "ranking_note"))
    sheet.about = [rows[0]["report_id"]]
    return "yes"


def _ranking_sql(sheet: Sheet) -> str:
    direction = "" if sheet.has("lowest") else " DESC"
    if sheet.has("rate"):
        rows_sql, order = RATES.format(within=sheet.within("report_id")), f"rate{direction}, size DESC"
    else:
        rows_sql, order = main_amounts(sheet), f"value{direction}"
    shown = min(sheet.part.top or _SHOWN, _MOST_SHOWN)
    return f"SELECT *, count(*) OVER () AS ranked FROM ({rows_sql}) r ORDER BY {order}, report_id LIMIT {shown}"


def _say_ranked(sheet: Sheet, query: Query, rows: Sequence[Row]) -> None:
    is_rate = sheet.has("rate")
    extreme = sheet.declared.phrase(("lowest" if sheet.has("lowest") else "highest") + "_rate" * is_rate)
    audits = {one.report_id: one for one in readings(sheet, [row["report_id"] for row in rows])}
    for place, row in enumerate(rows):
        audit = audits[row["report_id"]]
        quoted = audit.whole(audit.statements[row["statement_id"]], with_siblings=False)
        slots = rate_slots(sheet, query, place) if is_rate else amount_slots(row)
        sentence = ("runner_up" if place else "largest") + "_rate" * is_rate
        sheet.say(sentence, "bullet" if place else "lead", quoted, extreme=extreme, **slots)
        if not place:
            sheet.say("identity", "support", [row["report_id"]])


def _say_unresolved(sheet: Sheet, largest: float) -> None:
    """A sum that was set aside is no loss and is not ranked, but one larger than any loss should not go unsaid."""
    aside = main_amounts(sheet, kinds="a.kind = 'set_aside'")
    sql = f"SELECT * FROM ({aside}) r WHERE value > {largest} ORDER BY value DESC, report_id LIMIT 1"
    for row in records(sheet.desk.query(sql, "Any larger sum that was set aside")):
        quoted = sheet.statements([row["report_id"]], f"id = {row['statement_id']}")
        sheet.say("unresolved", "lead", quoted, **amount_slots(row))


def rate_slots(sheet: Sheet, query: Query, row: int) -> dict[str, Metric]:
    units = {"rate": "percent", "size": "", "failed": ""}
    return {name: sheet.metric(query, name, f"Sample: {name}", unit, row) for name, unit in units.items()}


def _none(sheet: Sheet, missing: str) -> Answered:
    sheet.say("none_across", "lead", missing=sheet.declared.phrase(missing), reports=count_reports(sheet)["reports"])
    sheet.say("names", "support", sheet.reports[:_SHOWN], label=sheet.declared.phrase("nearest_reports"))
    return "no"


def dated(sheet: Sheet) -> Answered:
    """A date later than today's is a misprint."""
    is_first, having = sheet.has("first"), selected(sheet)
    chosen = f" AND id IN (SELECT report_id FROM ({having[1]}) h)" if having else ""
    sql = (
        f"SELECT id, published FROM reports WHERE published <= {literal(sheet.desk.today.isoformat())} AND "
        f"{sheet.within('id')}{chosen} ORDER BY published{'' if is_first else ' DESC'}, id "
        f"LIMIT {min(sheet.part.top or _SHOWN - 1, _MOST_SHOWN)}"
    )
    first, *rest = [row["id"] for row in records(sheet.desk.query(sql, "The reports, by date"))] or [0]
    if not first:
        return _none(sheet, "none_dated")
    sheet.say("dated", "lead", [first], extreme=sheet.declared.phrase("first" if is_first else "latest"))
    for rows in main_results(sheet, [first]).values():
        sheet.say("quote", "support", rows)
    for number in rest:
        sheet.say("listed", "bullet", [number], label=sheet.declared.phrase("next" if is_first else "before"))
    sheet.say("count", "support", holder=sheet.declared.phrase("covers"), **count_reports(sheet))
    sheet.about = [first]
    return "yes"


def total(sheet: Sheet) -> Answered:
    """One total for each kind and basis. A sum that two reports state alike is one audit told twice."""
    each = main_amounts(sheet, "kind", "basis", kinds="a.kind IN ('confirmed', 'estimated', 'set_aside')")
    wide, foreign = _not_to_add(sheet, each)
    if apart := [*wide, *foreign]:
        each += f" AND NOT ({among('statement_id', {row['statement_id'] for row in apart})})"
        numbers = list(dict.fromkeys(sheet.sources[row["report_id"]].external_id for row in apart))
        sheet.limits.append(sheet.declared.phrase("apart_note", reports=listed(numbers)))
    terms = (
        "SELECT * FROM (SELECT m.*, row_number() OVER (PARTITION BY m.kind, m.basis, m.value, r.title "
        f"ORDER BY m.report_id) AS telling FROM ({each}) m JOIN reports r ON r.id = m.report_id) u WHERE telling = 1"
    )
    sql = (
        f"SELECT kind, basis, currency, sum(value) AS total, count(*) AS reports FROM ({terms}) v "
        "GROUP BY kind, basis, currency ORDER BY kind = 'set_aside', reports DESC, total DESC, kind, basis"
    )
    query = sheet.desk.query(sql, "The totals, by kind and basis")
    groups = records(query)
    if wide and all(group["kind"] == "set_aside" for group in groups):
        _say_not_added(sheet, wide)
        return "partly"
    if not groups:
        return _none(sheet, "none_own" if apart else "none_amounts")
    if sheet.frame.by:
        _top_total(sheet, terms, groups[0])
    for place, group in enumerate(groups):
        sheet.say(
            "other_total" if place else "total",
            "bullet" if place else "lead",
            measure=_measure(sheet, group),
            total=sheet.metric(query, "total", f"Total: {group['kind']}, {group['basis']}", "dollars", place),
            reports=sheet.metric(query, "reports", "Reports in the total", "reports", place),
            currency=group["currency"],
        )
    sql = f"SELECT * FROM ({terms}) v ORDER BY value DESC, report_id, kind, basis"
    rows = records(sheet.desk.query(sql, "The terms of the totals"))
    for row in [row for row in rows if (row["kind"], row["basis"]) == (groups[0]["kind"], groups[0]["basis"])][:1]:
        quoted = sheet.statements([row["report_id"]], f"id = {row['statement_id']}")
        sheet.say("largest_term", "bullet", quoted, **amount_slots(row))
    _say_not_added(sheet, wide[:1])
    _terms(sheet, rows[:_MOST_TERMS])
    if rows[_MOST_TERMS:]:
        sheet.limits.append(f"The table has the largest {_MOST_TERMS} of {len(rows):,} terms. The trace has them all.")
    if left := len(set(sheet.reports) - {row["report_id"] for row in (*rows, *apart)}):
        sheet.limits.append(f"{left:,} of the {len(sheet.reports):,} reports state no such amount, and add nothing.")
    sheet.limits.append(sheet.declared.phrase("amounts_note"))
    return "yes"


def _not_to_add(sheet: Sheet, amounts: str) -> tuple[list[Row], list[Row]]:
    """Estimates for a whole program, the largest first. Then sums of the whole government or of another program.

    An estimate is taken to be retold when no state, no sample and no word of its sentence makes it the audit's own.
    """
    sql = (
        "SELECT m.*, s.text AS sentence, m.report_id IN (SELECT report_id FROM register_samples) AS sampled "
        f"FROM ({amounts}) m JOIN register_statements s ON s.id = m.statement_id ORDER BY m.value DESC, m.statement_id"
    )
    domain, asked = sheet.desk.domain, set(sheet.frame.programmes)
    wide, foreign = [], []
    for row in records(sheet.desk.query(sql, "The sentences of the sums, to see which may be added")):
        signs = {cue.name for cue in sum_cues(domain).find(words_of(row["sentence"]))}
        named, is_government = set(programmes_in(row["sentence"], domain)), "government_wide" in signs
        source = sheet.sources[row["report_id"]]
        is_own = row["kind"] != "estimated" or row["sampled"] or source.states or "own" in signs
        is_other = named and not asked & {*named, *source.programmes[:1]}
        if asked and (is_government or is_other):
            foreign.append(row)
        elif is_government or not is_own:
            wide.append(row)
    return wide, foreign


def _say_not_added(sheet: Sheet, rows: Sequence[Row]) -> None:
    for place, row in enumerate(rows[:_SHOWN]):
        quoted = sheet.statements([row["report_id"]], f"id = {row['statement_id']}")
        sheet.say("runner_up" if place else "no_total", "bullet" if place else "lead", quoted, **amount_slots(row))


def _measure(sheet: Sheet, group: Row) -> str:
    return sheet.declared.phrase(f"all_{group['basis']}", amounts=sheet.declared.phrase(f"all_{group['kind']}"))


def _top_total(sheet: Sheet, terms: str, group: Row) -> None:
    sql = (
        f"SELECT n.name, sum(v.value) AS total, count(*) AS reports FROM ({terms}) v JOIN ({names_by(sheet)}) n ON "
        f"n.report_id = v.report_id WHERE v.kind = '{group['kind']}' AND v.basis = '{group['basis']}' "
        f"GROUP BY n.name ORDER BY total DESC, n.name LIMIT {_SHOWN}"
    )
    query = sheet.desk.query(sql, f"The totals by {sheet.frame.by}")
    for place in range(len(query.rows)):
        units = {"name": "name", "total": "dollars", "reports": "reports"}
        slots = {name: sheet.metric(query, name, name.title(), unit, place) for name, unit in units.items()}
        words = {"measure": _measure(sheet, group), "currency": group["currency"]}
        sheet.say("next_total" if place else "top_total", "bullet" if place else "lead", **words, **slots)


def _terms(sheet: Sheet, rows: Sequence[Row]) -> None:
    reports, wanted = {row["report_id"] for row in rows}, among("id", {row["statement_id"] for row in rows})
    statements = {one["id"]: one for one in sheet.statements(reports, wanted)}
    for row in rows:
        sheet.say("term", "row", [statements[row["statement_id"]]], **amount_slots(row))


def typical(sheet: Sheet) -> Answered:
    is_rate = sheet.has("rate")
    rows_sql = RATES.format(within=sheet.within("report_id")) if is_rate else main_amounts(sheet)
    column, unit, currency = ("rate", "percent", "") if is_rate else ("value", "dollars", ", min(currency) AS currency")
    sql = (
        f"SELECT round(median({column}), 1) AS median, round(avg({column}), 1) AS mean, min({column}) AS lowest, "
        f"max({column}) AS highest, count(*) AS ranked{currency} FROM ({rows_sql}) r"
    )
    query = sheet.desk.query(sql, "The median, the mean and the range")
    summary = records(query)[0]
    if not summary["ranked"]:
        return _none(sheet, "none_rates" if is_rate else "none_amounts")
    slots = {name: sheet.metric(query, name, name.title(), unit) for name in ("median", "mean", "lowest", "highest")}
    measure = sheet.declared.phrase("typical_rate" if is_rate else "typical_amount")
    ranked = sheet.metric(query, "ranked", "Reports with a figure", "reports")
    sheet.say("typical", "lead", measure=measure, ranked=ranked, currency=summary.get("currency"), **slots)
    query = sheet.desk.query(f"SELECT * FROM ({rows_sql}) r ORDER BY {column} DESC, report_id", "Each report's figure")
    rows = records(query)[:_MOST_TERMS]
    if is_rate:
        statements = sheet.statements(
            {row["report_id"] for row in rows}, among("id", {r["statement_id"] for r in rows})
        )
        for place, row in enumerate(rows):
            quoted = [one for one in statements if one["id"] == row["statement_id"]]
            sheet.say("term_rate", "row", quoted, **rate_slots(sheet, query, place))
    else:
        _terms(sheet, rows)
    if query.rows[_MOST_TERMS:]:
        sheet.limits.append(f"The table has the highest {_MOST_TERMS} of {len(query.rows):,}. The trace has them all.")
    sheet.limits.append(sheet.declared.phrase("rates_note" if is_rate else "ranking_note"))
    return "yes"
