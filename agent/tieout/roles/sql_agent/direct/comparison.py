"""One state, program or auditor beside another."""

from tieout.contracts.question import Answered
from tieout.corpus.quoting import literal
from tieout.roles.sql_agent.direct.counts import names_by
from tieout.roles.sql_agent.direct.one_audit import amount_slots
from tieout.roles.sql_agent.direct.rankings import main_amounts
from tieout.roles.sql_agent.direct.sheet import Sheet, records
from tieout.roles.sql_agent.direct.statements import readings

_MOST_SIDES = 8


def comparison(sheet: Sheet) -> Answered:
    """For each side: its audits, how many found problems, and its largest amount. A side with no audit is said so."""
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
    results = main_amounts(sheet, kinds="a.kind IN ('confirmed', 'estimated', 'set_aside', 'at_risk', 'savings')")
    sql = f"SELECT n.name, m.* FROM ({results}) m JOIN ({names}) n ON n.report_id = m.report_id"
    amounts = records(sheet.desk.query(f"{sql} ORDER BY m.value DESC, m.report_id, n.name", "Their main amounts"))
    for place, side in enumerate(records(counts)):
        units = {"name": "name", "reports": "reports", "adverse": "reports"}
        slots = {
            name: sheet.metric(counts, name, f"{side['name']}: {name}", unit, place) for name, unit in units.items()
        }
        if not side["reports"]:
            sheet.say("compared_none", "lead", name=slots["name"], reports=slots["reports"])
            continue
        sheet.say("compared", "lead", **slots)
        for row in [row for row in amounts if row["name"] == side["name"]][:1]:
            (audit,) = readings(sheet, [row["report_id"]])
            quoted = audit.whole(audit.statements[row["statement_id"]], with_siblings=False)
            sheet.say("compared_amount", "lead", quoted, **amount_slots(row))
            sheet.say("cited", "bullet", quoted)
            sheet.about.append(row["report_id"])
    sheet.limits.append(sheet.declared.phrase("comparison_note"))
    filled = sum(bool(side["reports"]) for side in records(counts))
    return "yes" if filled > 1 and filled == len(counts.rows) else "partly" if filled else "no"
