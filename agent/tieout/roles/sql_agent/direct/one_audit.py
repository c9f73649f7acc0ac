"""Questions about one audit, answered from its rows in the register. Each function says whether it found the answer."""

from collections.abc import Callable

from tieout.contracts.answers import Point
from tieout.contracts.question import Answered
from tieout.roles.sql_agent.direct.passages import nearest, ranked_passages, say_best
from tieout.roles.sql_agent.direct.sheet import Row, Sheet, among, records
from tieout.roles.sql_agent.direct.statements import Reading, readings
from tieout.roles.sql_agent.direct.terms import prepared, share, weight_of
from tieout.text.figures import money_in

Finder = Callable[[Sheet, Reading], Answered]

_RESULTS = ("confirmed", "estimated", "set_aside", "at_risk", "savings")
_MOST_FINDINGS = 12
_MOST_SAID = 5
_SHORTEST = 6
"""Words. A statement of no more is a label or a heading."""
_VERDICTS = {"agreed": "yes", "partly_agreed": "partly", "disagreed": "no"}
_PROGRESS = {"implemented": "yes", "partly_implemented": "partly", "open": "no", "repeated": "no"}
_OPPOSITE = {"yes": "no", "partly": "partly", "no": "yes"}


def each_audit(find: Finder) -> Callable[[Sheet], Answered]:
    """Answers for each audit that fits. One that is silent is said to be so only if it is the likeliest."""

    def lookup(sheet: Sheet) -> Answered:
        audits = readings(sheet, sheet.reports[:_MOST_SAID])
        found = {audit.report_id: find(sheet, audit) for audit in audits}
        sheet.about = [number for number, answered in found.items() if answered != "no"]
        if not sheet.about:
            return _without_rows(sheet, audits)
        if silent := [sheet.sources[number].external_id for number in found if number not in sheet.about]:
            sheet.limits.append(f"Also fitting the description, and silent on this: {', '.join(silent)}.")
        if sheet.about[1:]:  # the words of several audits must each say whose they are
            sheet.points = [_attributed(point) for point in sheet.points]
        for number in sheet.about if find is not details else ():
            sheet.say("identity", "support", [number])
        return found[sheet.about[0]]

    return lookup


def _attributed(point: Point) -> Point:
    return point.model_copy(update={"sentence": "cited", "place": "bullet"}) if point.sentence == "quote" else point


def _without_rows(sheet: Sheet, audits: list[Reading]) -> Answered:
    if (sheet.kind.hints or sheet.kind.figure) and say_best(sheet, ranked_passages(sheet, audits)):
        return "partly"
    sheet.about = [audits[0].report_id]
    if rows := audits[0].best(_with_signs(sheet, audits[0]), 2):
        for place, row in enumerate(rows):
            label = None if place else sheet.declared.phrase("passage")
            sheet.say("passage", "bullet" if place else "lead", audits[0].whole(row), label=label)
        return "partly"
    sheet.say_none(sheet.about[0])
    nearest(sheet, audits[0])
    sheet.say("identity", "support", sheet.about)
    return "no"


def _with_signs(sheet: Sheet, audit: Reading) -> list[Row]:
    """Results that also give a cause or a sum. While there is one, the report cannot be said to have none."""
    return [
        row
        for row in audit.of(["condition", "effect"])
        if (sheet.kind.lookup == "statements" and any(hint in row["text"].lower() for hint in sheet.kind.hints))
        or (sheet.kind.figure == "money" and money_in(row["text"]))
    ]


def details(sheet: Sheet, audit: Reading) -> Answered:
    sheet.say("details", "lead", [audit.report_id])
    return "yes"


def statements(sheet: Sheet, audit: Reading) -> Answered:
    """Those of the kind's elements. In a report with several findings, the question's words choose the finding."""
    found = audit.best(audit.of(sheet.kind.elements), _MOST_SAID)
    if not found:
        return "no"
    if len(found) == _MOST_SAID and weight_of(audit.focus) > 0.3 and not share(audit.focus, found[0]["text"]):
        hinted = [
            one for one in ranked_passages(sheet, [audit])[:1] if one.is_apt and share(audit.focus, one.row["text"])
        ]
        found = [*(one.row for one in hinted if sheet.kind.hints), *found][:_MOST_SAID]
    sheet.say(sheet.part.kind, "lead", audit.whole(found[0]))
    for row in sorted(found[1:], key=lambda row: row["id"]):
        sheet.say("quote", "bullet", audit.whole(row))
    if len(found) == _MOST_SAID and (more := len(audit.of(sheet.kind.elements))) > _MOST_SAID:
        number = sheet.sources[audit.report_id].external_id
        sheet.limits.append(f"{number} has {more} such statements. `tieout show {number}` gives the whole report.")
    return "yes"


def digest(sheet: Sheet, audit: Reading) -> Answered:
    """Its main result, then every finding, and what it says of the money, the sample, the cause and the response."""
    results = audit.of(sheet.kind.elements)
    if not results:
        return "no"
    by_finding: dict[int | None, list[Row]] = {}
    for row in results:
        by_finding.setdefault(row["finding"], []).append(row)
    if len(by_finding) > 2 or len(results) > 4 * _MOST_FINDINGS or (None not in by_finding and len(by_finding) > 1):
        each = max(1, _MOST_SAID // len(by_finding))
        told = [row for rows in by_finding.values() for row in audit.best(_adverse_first(rows), each)]
    else:
        told = audit.best(results, _MOST_FINDINGS)
    first, *rest = sorted(told, key=lambda row: row["id"])
    if audit.focus and share(audit.focus, (best := audit.best(told, 1)[0])["text"]) > 0.75:
        first, rest = best, [row for row in (first, *rest) if row is not best]
    sheet.say("digest", "lead", audit.whole(first))
    for row in rest[:_MOST_FINDINGS]:
        sheet.say("quote", "bullet", audit.whole(row))
    if rest[_MOST_FINDINGS:]:
        sheet.limits.append(f"The report has {len(by_finding)} findings, and the first {_MOST_FINDINGS} are shown.")
    money = [audit.statements[row["statement_id"]] for row in _amounts(sheet, audit) if row["headline"]]
    others = [audit.best(audit.of([one], None), 1) for one in ("cause", "recommendation", "response")]
    for row in (row for rows in (money[:1], *others) for row in rows if not sheet.has_said(row)):
        sheet.say("quote", "bullet", audit.whole(row), label=sheet.declared.phrase(f"label_{row['element']}"))
    return "yes"


def _adverse_first(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["element"] == "condition"] or rows


def _amounts(sheet: Sheet, audit: Reading) -> list[Row]:
    """The one most likely to be meant comes first."""
    asked = " OR ".join(f"({one.amounts})" for one in sheet.qualifiers if one.amounts) or "FALSE"
    sql = f"SELECT a.*, {asked} AS asked FROM register_amounts a ORDER BY statement_id, start_at"

    def likelihood(row: Row) -> tuple[float, float]:
        is_result = row["kind"] in _RESULTS and not row["retold"]
        kind = is_result + 0.6 * row["headline"] + 0.7 * row["asked"] + 0.1 * (row["kind"] in _RESULTS[:2])
        return round(kind + audit.bearing(audit.statements[row["statement_id"]]), 1), row["value"]

    return sorted(sheet.peek(sql, [audit.report_id]), key=likelihood, reverse=True)


def amount_slots(row: Row) -> dict[str, str]:
    figure = " ".join(f"{row['hedge'] or ''} {row['text']}".split())
    return {"figure": figure, "kind": row["kind"], "basis": row["basis"]}


def amount(sheet: Sheet, audit: Reading) -> Answered:
    found = [row for row in _amounts(sheet, audit) if row["kind"] in _RESULTS and not row["retold"]]
    if not found or _asks_of_another_sum(sheet, audit, _stated(found[0], audit)):
        return "no"
    sql = f"SELECT * FROM register_amounts WHERE {among('statement_id', {row['statement_id'] for row in found[:4]})}"
    sheet.desk.query(f"{sql} ORDER BY statement_id, start_at", "The report's amounts, each with its kind")
    first = audit.statements[found[0]["statement_id"]]
    sheet.say("amount", "lead", audit.whole(first, with_siblings=False), **amount_slots(found[0]))
    said = {row["value"] for row in found if row["statement_id"] == first["id"]}
    for row in found[1:4]:
        statement = audit.statements[row["statement_id"]]
        if (row["headline"] or row["asked"]) and row["value"] not in said and not sheet.has_said(statement):
            sheet.say("quote", "bullet", audit.whole(statement, with_siblings=False))
            said.add(row["value"])
    return "yes"


def _asks_of_another_sum(sheet: Sheet, audit: Reading, result: Row) -> bool:
    """Whether the question's own words are those of a sentence with a sum that is no result, such as a cost."""
    if (
        weight_of(audit.focus) < 0.5
        or share(audit.focus, result["text"]) > 0.25
        or any(q.amounts for q in sheet.qualifiers)
    ):
        return False
    return any(one.is_apt and share(audit.focus, one.row["text"]) > 0.6 for one in ranked_passages(sheet, [audit])[:1])


def sample(sheet: Sheet, audit: Reading) -> Answered:
    sql = (
        "SELECT statement_id, size, failed, unit, main, round(100.0 * failed / size, 1) AS rate FROM register_samples "
        f"WHERE report_id = {audit.report_id} AND size > 0 ORDER BY main DESC, statement_id, size, failed"
    )
    query = sheet.desk.query(sql, "The report's samples")
    rows = records(query)
    if not rows:
        return "no"
    place = max(range(len(rows)), key=lambda n: 0.4 * rows[n]["main"] + audit.bearing(_stated(rows[n], audit)))
    row, statement = rows[place], _stated(rows[place], audit)
    before, after = (audit.statements.get(statement["id"] + step) for step in (-1, 1))
    quoted = [statement]
    if f"{row['size']:,}" not in statement["text"] and before and f"{row['size']:,}" in before["text"]:
        quoted.insert(0, before)
    if f"{row['failed']:,}" not in statement["text"] and after and f"{row['failed']:,}" in after["text"]:
        quoted.append(after)
    figures = {name: sheet.metric(query, name, f"Sample: {name}", "", place) for name in ("size", "failed")}
    rate = sheet.metric(query, "rate", "Error rate", "percent", place)
    sheet.say("sample", "lead", quoted, unit=row["unit"], rate=rate, **figures)
    for other in audit.best([_stated(one, audit) for one in rows if one["statement_id"] != statement["id"]], 2):
        if not sheet.has_said(other):
            sheet.say("quote", "bullet", [other])
    return "yes"


def _stated(row: Row, audit: Reading) -> Row:
    return audit.statements[row["statement_id"]]


def response(sheet: Sheet, audit: Reading) -> Answered:
    sql = f"SELECT response, response_statement_id FROM register_reports WHERE report_id = {audit.report_id}"
    row = records(sheet.desk.query(sql, "The response"))[0]
    said = audit.best(audit.of(sheet.kind.elements, None), 2)
    main = audit.statements.get(row["response_statement_id"])
    if not (main or said):
        return "no"
    first = main or min(said, key=lambda one: one["id"])
    verdict = _VERDICTS.get(row["response"]) if sheet.has("yes_no") else None
    if verdict:
        verdict = "" if verdict == "partly" else _OPPOSITE[verdict] if sheet.has("disagreed") else verdict
    words = {"response": row["response"], "verdict": verdict or ""}
    sheet.say(
        "response", "lead", audit.whole(first), **{name: sheet.declared.phrase(one) for name, one in words.items()}
    )
    following = [one for step in (1, 2) if (one := audit.statements.get(first["id"] + step))]
    for other in [*(one for one in following if one["element"] in sheet.kind.elements), *said][:2]:
        if not sheet.has_said(other) and len(other["text"].split()) > _SHORTEST:
            sheet.say("quote", "support", [other])
    return "yes"


def whether(sheet: Sheet, audit: Reading) -> Answered:
    """Yes or no only where the question plainly asks if all was well, or if something was wrong."""
    if selecting := next((one for one in sheet.qualifiers if one.reports and one.is_of_findings), None):
        rows = sheet.desk.query(
            f"SELECT * FROM ({selecting.reports}) t WHERE report_id = {audit.report_id}", "Its findings"
        )
        findings = {row["finding"] for row in records(rows)}
        found = audit.best([row for row in audit.of(["condition"]) if row["finding"] in findings], 2)
        if not found:
            return "no"
        sheet.say("whether_so", "lead", found[:1], says=selecting.says, verdict=sheet.declared.phrase("yes"))
        return "yes"
    sql = f"SELECT outcome FROM register_reports WHERE report_id = {audit.report_id}"
    outcome = sheet.desk.query(sql, "What the report came to").rows[0][0]
    results = audit.of(sheet.kind.elements)
    agreeing = [row for row in results if (row["element"] == "clean") == (outcome == "clean")]
    if not results:
        return "no"
    money = [_stated(row, audit) for row in _amounts(sheet, audit)[:1] if row["headline"]]
    first = audit.best([row for row in money if row in agreeing] or agreeing or results, 1)[0]
    closest = audit.best(results, 1)[0]
    if share(audit.focus, closest["text"]) > share(audit.focus, first["text"]) + 0.4:
        first = closest
    asks_if_sound = sheet.has("clean") or (sheet.has("proper") and not sheet.has("adverse"))
    is_plain = outcome != "unclear" and (asks_if_sound or sheet.has("adverse"))
    verdict = ("yes" if (first["element"] == "clean") == asks_if_sound else "no") if is_plain else ""
    sheet.say("whether", "lead", audit.whole(first), verdict=sheet.declared.phrase(verdict))
    for row in (*audit.best(agreeing, 2), *money):
        if not sheet.has_said(row):
            sheet.say("quote", "support", audit.whole(row, with_siblings=False))
    return "yes" if is_plain else "partly"


def follow_up(sheet: Sheet) -> Answered:
    """What the audit, or a later one on the same auditee and subject, says became of earlier findings."""
    asked = [sheet.sources[number] for number in sheet.reports]
    since = min(source.published or "" for source in asked)
    later = [number for number, source in sheet.sources.items() if (source.published or "") >= since]
    if sheet.part.follows and len(later) > 2 * _MOST_SAID:
        later = sheet.reports
    sql = (
        "SELECT report_id, statement_id, earlier_report_id, status, how_many FROM register_follow_ups "
        f"WHERE {among('report_id', later)} OR {among('earlier_report_id', sheet.reports)} "
        "ORDER BY statement_id, status, how_many"
    )
    rows = records(sheet.desk.query(sql, "What became of the findings and recommendations"))
    if not rows:
        for audit in readings(sheet, later[:_MOST_SAID]):
            is_follow_up = " follow up " in prepared(sheet.sources[audit.report_id].title).stems
            results = audit.of([*sheet.kind.elements, "condition", "clean"])
            hinted = [row for row in results if any(hint in row["text"].lower() for hint in sheet.kind.hints)]
            if told := (hinted or (results if is_follow_up else []))[:3]:
                for row in told:
                    sheet.say("quote" if sheet.points else "follow_up", "support" if sheet.points else "lead", [row])
                sheet.about = [audit.report_id]
                return "partly"
        sheet.about = sheet.reports[:1]
        sheet.say_none(sheet.about[0])
        for audit in readings(sheet, sheet.about):
            for row in audit.best(audit.of(["response"], None), 1):
                sheet.say("nearest", "support", [row], label=sheet.declared.phrase("nearest"))
        return "no"
    linked = {row["report_id"] for row in rows if row["earlier_report_id"] in sheet.reports}
    tellers = {row["report_id"] for row in rows}
    teller = next(number for number in (*linked, *sheet.reports, *sorted(tellers)) if number in tellers)
    (audit,), rows = readings(sheet, [teller]), [row for row in rows if row["report_id"] == teller]
    counted = [_stated(row, audit) for row in rows if row["how_many"]]
    stated = [*(_stated(row, audit) for row in rows), *audit.of(sheet.kind.elements)]
    whole = [row for row in stated if len(row["text"].split()) > _SHORTEST] or stated
    told = audit.best([row for row in counted if row in whole], 1) + audit.best(whole, 3)
    progress = {_PROGRESS[row["status"]] for row in rows}
    verdict = (progress.pop() if len(progress) == 1 else "partly") if sheet.has("yes_no") else ""
    verdict = _OPPOSITE[verdict] if verdict and sheet.has("persists") else verdict
    sheet.say("follow_up", "lead", audit.whole(told[0], with_siblings=False), verdict=sheet.declared.phrase(verdict))
    for row in sorted(told[1:], key=lambda row: row["id"]):
        if not sheet.has_said(row):
            sheet.say("quote", "support", audit.whole(row, with_siblings=False))
    sheet.say("identity", "support", [teller])
    sheet.about = [teller]
    return "yes"
