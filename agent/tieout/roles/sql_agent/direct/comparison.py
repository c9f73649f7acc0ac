"""One state, program or auditor beside another."""

from tieout.contracts.query import Query
from tieout.contracts.question import Answered
from tieout.corpus.quoting import among, literal
from tieout.roles.sql_agent.direct.counts import main_results, names_by
from tieout.roles.sql_agent.direct.one_audit import amount_slots
from tieout.roles.sql_agent.direct.rankings import RATES, main_amounts, rate_slots
from tieout.roles.sql_agent.direct.sheet import Sheet, records
from tieout.roles.sql_agent.direct.statements import readings

_MOST_SIDES = 8


def comparison(sheet: Sheet) -> Answered:
    """For each side: its audits, how many found problems, and its largest amount or rate, or that it has none."""
    frame = sheet.frame
    sides = {"state": frame.states, "programme": frame.programmes, "auditor": frame.auditors}.get(frame.by or "", [])
    names = f"SELECT * FROM ({names_by(sheet)}) a WHERE {sheet.within('report_id')}"
    asked = f"SELECT * FROM (VALUES {', '.join(f'({literal(one)})' for one in sides)}) s(name)"
    every = asked if sides[1:] else f"SELECT DISTINCT name FROM ({names}) d"
    sql = (
        "SELECT v.name, count(n.report_id) AS reports, count(CASE WHEN g.outcome = 'adverse' THEN 1 END) AS adverse "
        f"FROM ({every}) v LEFT JOIN ({names}) n ON n.name = v.name "
        "LEFT JOIN register_reports g ON g.report_id = n.report_id "
        f"GROUP BY v.name ORDER BY reports DESC, v.name LIMIT {_MOST_SIDES}"
    )
    counts = sheet.desk.query(sql, "The reports on each side")
    shared = [one for one in sheet.reports if frame.by == "state" and sheet.sources[one].states[1:]]
    shared += [one for one in sheet.reports if len({*sides} & {*sheet.sources[one].programmes}) > 1]
    alone = f"{names} AND NOT ({among('report_id', shared)})"  # a report on several sides has no figure for one
    figures = sheet.desk.query(_figures_sql(sheet, alone), "Their main figures")
    for place, side in enumerate(records(counts)):
        units = {"name": "name", "reports": "reports", "adverse": "reports"}
        slots = {
            name: sheet.metric(counts, name, f"{side['name']}: {name}", unit, place) for name, unit in units.items()
        }
        if not side["reports"]:
            sheet.say("compared_none", "lead", name=slots["name"], reports=slots["reports"])
            continue
        sheet.say("compared", "lead", **slots)
        if not _say_figure(sheet, side["name"], figures):
            sheet.say("compared_no_rate" if sheet.has("rate") else "compared_no_amount", "lead", name=slots["name"])
            own = sheet.peek(f"{alone} AND name = {literal(side['name'])}", sheet.reports)
            first = sorted((row["report_id"] for row in own), key=sheet.reports.index)[:1]
            for quoted in main_results(sheet, first).values() if first else ():
                sheet.say("cited", "bullet", quoted)
    sheet.limits.append(sheet.declared.phrase("comparison_note"))
    filled = sum(bool(side["reports"]) for side in records(counts))
    return "yes" if filled > 1 and filled == len(counts.rows) else "partly" if filled else "no"


def _figures_sql(sheet: Sheet, names: str) -> str:
    """Each side's best first, and a loss before a saving."""
    if sheet.has("rate"):
        results, order = RATES.format(within=sheet.within("report_id")), "m.rate DESC, m.size DESC"
    else:
        results = main_amounts(sheet, kinds="a.kind IN ('confirmed', 'estimated', 'set_aside', 'at_risk', 'savings')")
        order = "m.kind IN ('confirmed', 'estimated') DESC, m.value DESC"
    return (
        f"SELECT n.name, m.* FROM ({results}) m JOIN ({names}) n ON n.report_id = m.report_id "
        f"ORDER BY {order}, m.report_id, n.name"
    )


def _say_figure(sheet: Sheet, side: str, figures: Query) -> bool:
    """False if the side has none."""
    for place, row in enumerate(records(figures)):
        if row["name"] == side:
            (audit,) = readings(sheet, [row["report_id"]])
            quoted = audit.whole(audit.statements[row["statement_id"]], with_siblings=False)
            slots = rate_slots(sheet, figures, place) if sheet.has("rate") else amount_slots(row)
            sheet.say("compared_rate" if sheet.has("rate") else "compared_amount", "lead", quoted, **slots)
            sheet.say("cited", "bullet", quoted)
            sheet.about.append(row["report_id"])
            return True
    return False
