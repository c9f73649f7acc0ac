"""Questions about one audit. The ranker picks the statement, and the register's row on it gives the plain answer."""

from collections.abc import Callable, Sequence

from tieout.contracts.answers import Point
from tieout.contracts.question import Answered
from tieout.corpus.quoting import among
from tieout.domain.answers import sum_cues
from tieout.roles.sql_agent.direct.likelihood import SURE, Likelihood, asks_of_the_outcome
from tieout.roles.sql_agent.direct.passages import passages
from tieout.roles.sql_agent.direct.sheet import Row, Sheet, records
from tieout.roles.sql_agent.direct.statements import Reading, readings
from tieout.text.cues import words_of
from tieout.text.stems import stems
from tieout.text.templates import listed

Teller = Callable[[Sheet, Reading, Row], Answered]
"""Says the answer that the likeliest statement gives."""

_RESULTS = ("confirmed", "estimated", "set_aside", "at_risk", "savings")
_MOST_FINDINGS = 12
_MOST_SAID = 5
_FEW = 3
_LIKELY = 0.5
_RIVAL = 0.25
"""Of the likeliest audit's chance: another with this much is answered for too, or with less if it fits as well."""
_NEXT_BEST = 0.03
"""Of its audit's chance: a statement with this much may be the answer too."""
_CLOSE = 1.5
"""A statement whose score is within this of the best is nearly as good."""
_VERDICTS = {"agreed": "yes", "partly_agreed": "partly", "disagreed": "no"}
_PROGRESS = {"implemented": "yes", "partly_implemented": "partly", "open": "no", "repeated": "no"}
_OPPOSITE = {"yes": "no", "partly": "partly", "no": "yes"}


def each_audit(tell: Teller) -> Callable[[Sheet], Answered]:
    """Answers for each audit that may be meant, the likeliest first."""

    def lookup(sheet: Sheet) -> Answered:
        odds = Likelihood(sheet)
        audits = _meant(sheet, odds)
        if not audits:
            return passages(sheet) if odds.has_row else _silent(sheet, odds.audits)
        if sheet.is_tied or (odds.audits[1:] and sheet.kind.lookup == "response" and not sheet.fits):
            _tally(sheet)
        answers = []
        for audit in audits:
            least = _NEXT_BEST * odds.answering(audit)
            likely = [one.row for place, one in enumerate(odds.of(audit)) if one.chance >= least or not place]
            best = audit.best(likely, _FEW)
            answers.append(tell(sheet, audit, best[0]))
            _add(sheet, audit, best)
        sheet.about = [audit.report_id for audit in audits]
        _identify(sheet)
        if sheet.is_tied and not audits[0].unmentioned:
            return "partly"
        if answers[0] == "yes" and not _is_sure(sheet, odds, audits):
            return _doubted(sheet, audits[0].label("doubt"))
        return answers[0]

    return lookup


def _tally(sheet: Sheet) -> None:
    """How many audits are answered for, and for a response how they divide."""
    counts = ", ".join(f"count_if(response = '{name}') AS {name}" for name in (*_VERDICTS, "none_recorded"))
    sql = f"SELECT count(*) AS reports, {counts} FROM register_reports WHERE {sheet.within('report_id')}"
    query, is_response = sheet.desk.query(sql, "The audits that fit"), sheet.kind.lookup == "response"
    told = [name for name, count in records(query)[0].items() if count and (is_response or name == "reports")]
    slots = {name: sheet.metric(query, name, f"Audits read: {name.replace('_', ' ')}", "") for name in told}
    sheet.say("responses" if is_response else "several", "lead", **slots)


def _identify(sheet: Sheet) -> None:
    """The words of several audits must each say whose they are. Of more than two, only the answers are given."""
    phrase, about = sheet.declared.phrase, sheet.about
    if about[1:]:
        is_brief = sheet.is_tied and bool(about[2:])
        sheet.points = [_attributed(point) for point in sheet.points if point.place == "lead" or not is_brief]
        sheet.limits += [phrase("several_note")] if sheet.fits else []
    others = [sheet.sources[one].external_id for one in sheet.fits if one in sheet.reports and one not in about]
    if others and not sheet.is_tied:
        sheet.limits.append(phrase("others_note", others=listed(others)))
    for number in about:
        sheet.say("identity_among" if about[1:] else "identity", "bullet" if about[1:] else "support", [number])


def _meant(sheet: Sheet, odds: Likelihood) -> list[Reading]:
    """Audits that were named, that fit alike, or that a person or a model chose, are each answered for."""
    audits = [audit for audit in odds.audits if odds.of(audit)]
    if (sheet.is_tied or not sheet.fits) and sheet.kind.lookup != "follow_up":
        each = [own for audit in audits if (own := Likelihood(sheet, [audit])).verdict != "silent"]
        plain = [own for own in each if sheet.is_tied and (own.has_row or own.verdict == "sure")]
        audits = [own.audits[0] for own in (plain if plain and sheet.kind.lookup != "digest" else each)]
        named = {audit.report_id for audit in audits}
        silent = [sheet.sources[one.report_id].external_id for one in odds.audits if one.report_id not in named]
        sheet.limits += [f"Also asked about, and silent on this: {', '.join(silent)}."] if audits and silent else []
        return audits
    if odds.verdict == "silent":
        return []
    audits.sort(key=odds.answering, reverse=True)
    least, fit = _RIVAL * odds.answering(audits[0]), sheet.fits.get(audits[0].report_id, 1)
    return [
        audit
        for audit in audits[:_FEW]
        if odds.answering(audit) >= least / (4 if sheet.fits.get(audit.report_id, 0) >= 0.4 * fit else 1)
    ]


def _is_sure(sheet: Sheet, odds: Likelihood, audits: Sequence[Reading]) -> bool:
    """Of a digest or an outcome only the audit can be wrong, unless the question wants one thing of it."""
    first = audits[0]
    if (sheet.fits and audits[1:]) or first.unmentioned or sheet.fits.get(first.report_id, 1) < _LIKELY:
        return False
    is_general = sheet.kind.lookup == "digest" or asks_of_the_outcome(sheet)
    if is_general and not any(first.matches.has_focus(one.row) for one in odds.of(first)):
        return sheet.fits.get(first.report_id, 1) >= SURE
    return (odds if sheet.fits else Likelihood(sheet, [first])).verdict == "sure"


def _or_marked(audit: Reading, first: Row, mark: str) -> Row:
    """Where no word of the question picks the statement, the register's own choice stands."""
    marked = audit.marked(mark)
    return audit.best(marked, 1)[0] if marked and not audit.matches.has_focus(first) else first


def _attributed(point: Point) -> Point:
    return point.model_copy(update={"sentence": "cited", "place": "bullet"}) if point.sentence == "quote" else point


def _add(sheet: Sheet, audit: Reading, rows: Sequence[Row]) -> None:
    for row in rows:
        if not (sheet.has_said(row) or audit.is_scrap(row)):
            sheet.say("quote", "bullet", audit.whole(row, with_siblings=False))


def _doubted(sheet: Sheet, label: str) -> Answered:
    lead = sheet.points[0]
    sheet.points[0] = lead.model_copy(update={"words": lead.words | {"label": label}})
    sheet.limits.append(sheet.declared.phrase("doubt_note"))
    return "partly"


def _silent(sheet: Sheet, audits: Sequence[Reading]) -> Answered:
    """Of the likeliest audit, or the likeliest that is on the state asked about and no other."""
    audit = next((one for one in audits if sheet.sources[one.report_id].states == sheet.frame.states != []), audits[0])
    sheet.about = [audit.report_id]
    sheet.say_none(audit.report_id, audit.unmentioned and sheet.declared.phrase("no_word", words=audit.unmentioned))
    for row in audit.best(audit.matches.promising() or audit.of(["response"], None) or audit.of(["condition"]), 1):
        sheet.say("nearest", "support", audit.whole(row, with_siblings=False), label=sheet.declared.phrase("nearest"))
    sheet.say("identity", "support", sheet.about)
    return "no"


def _pointed(sheet: Sheet, audit: Reading, row: Row) -> Answered:
    """The statement's own words, where the register has no plainer answer from them."""
    sheet.say("pointed", "lead", audit.whole(row, with_siblings=False))
    return "yes"


def _with_items(audit: Reading, row: Row) -> list[Row]:
    """The rest of its list, unless that would bury it."""
    whole = audit.whole(row)
    return whole if row in whole[:_FEW] else audit.whole(row, with_siblings=False)


def details(sheet: Sheet) -> Answered:
    best = max(sheet.fits.values(), default=0.0)
    sheet.about = [one for one in sheet.reports[:_MOST_SAID] if sheet.fits.get(one, best) >= _RIVAL * best]
    for number in sheet.about:
        sheet.say("details", "lead", [number])
    return _doubted(sheet, sheet.declared.phrase("doubt")) if 0 < best < _LIKELY else "yes"


def statements(sheet: Sheet, audit: Reading, first: Row) -> Answered:
    """Those of the kind's elements."""
    own = audit.of(sheet.kind.elements)
    if first in own and not audit.matches.has_focus(first):  # nothing picks it from the report's own order
        near = [row for row in audit.best(own, _MOST_SAID) if audit.bearing(row) > audit.bearing(first) - _CLOSE]
        first = min(near, key=lambda row: row["id"], default=first)
    sentence = sheet.part.kind if first in own else "pointed"
    sheet.say(sentence, "lead", _with_items(audit, first))
    for row in audit.best([first, *own], _MOST_SAID):
        if not sheet.has_said(row):
            sheet.say("quote", "bullet", audit.whole(row))
    if own[_MOST_SAID:] and sum(map(sheet.has_said, own)) < len(own):
        number = sheet.sources[audit.report_id].external_id
        sheet.limits.append(f"{number} has {len(own)} such statements. `tieout show {number}` gives the whole report.")
    return "yes"


def digest(sheet: Sheet, audit: Reading, first: Row) -> Answered:
    """Its main result, then every finding, and what it says of the money, the cause and the response."""
    results = audit.of(sheet.kind.elements)
    by_finding: dict[int | None, list[Row]] = {}
    for row in results:
        by_finding.setdefault(row["finding"], []).append(row)
    if len(by_finding) > 2 or len(results) > 4 * _MOST_FINDINGS or (None not in by_finding and len(by_finding) > 1):
        each = max(1, _MOST_SAID // len(by_finding))
        told = [row for rows in by_finding.values() for row in audit.best(_adverse_first(rows), each)]
    else:
        told = results
    if first not in results and not audit.matches.has_focus(first):
        first = next(iter(audit.best(told, 1)), first)
    sheet.say("digest" if first in results else "pointed", "lead", audit.whole(first))
    rest = [row for row in audit.best([first, *told], _MOST_FINDINGS + 2) if not sheet.has_said(row)]
    rest = [row for row in rest if not audit.is_scrap(row)]
    for row in (*rest[:1], *sorted(rest[1:_MOST_FINDINGS], key=lambda row: row["id"])):
        sheet.say("quote", "bullet", audit.whole(row))
    if rest[_MOST_FINDINGS:]:
        sheet.limits.append(f"The report has {len(by_finding)} findings, and {_MOST_FINDINGS} results are shown.")
    money = audit.marked("headline")
    others = [audit.best(audit.of([one], None), 1) for one in ("cause", "recommendation", "response")]
    for row in (row for rows in (audit.best(money, 1), *others) for row in rows if not sheet.has_said(row)):
        sheet.say("quote", "bullet", audit.whole(row), label=sheet.declared.phrase(f"label_{row['element']}"))
    return "yes"


def _adverse_first(rows: list[Row]) -> list[Row]:
    """No more than are worth ranking."""
    return ([row for row in rows if row["element"] == "condition"] or rows)[:_MOST_FINDINGS]


def amount_slots(row: Row) -> dict[str, str]:
    figure = " ".join(f"{row['hedge'] or ''} {row['text']}".split())
    return {"figure": figure, "kind": row["kind"], "basis": row["basis"]}


def amount(sheet: Sheet, audit: Reading, first: Row) -> Answered:
    if not {f"sum {kind}" for kind in _RESULTS} & audit.marks.get(first["id"], set()):
        first = _or_marked(audit, first, "headline")
    named = _named_sum(sheet, audit)
    stating = {key: at for key in audit.marks if named and (at := _stated_at(sheet, audit.statements.get(key), named))}
    is_shown = not named or first["id"] in stating or named in audit.marks.get(first["id"], ())
    if not is_shown and (others := [*(audit.statements[key] for key in stating), *audit.marked(named)]):
        first, is_shown = next(iter(audit.best(others, 1)), others[0]), True
    if not is_shown and (missing := sheet.declared.phrase(f"no_{named}")):
        sheet.say_none(audit.report_id, missing)
        sheet.say("nearest", "support", audit.whole(first, with_siblings=False), label=sheet.declared.phrase("nearest"))
        return "no"
    asked = " OR ".join(f"({one.amounts})" for one in sheet.qualifiers if one.amounts) or "FALSE"
    sql = f"SELECT a.*, {asked} AS asked FROM register_amounts a WHERE statement_id = {first['id']} ORDER BY start_at"
    stated = records(sheet.desk.query(sql, "The amounts that it states, each with its kind"))

    def likelihood(row: Row) -> float:
        beside = audit.matches.beside(first["text"], row["start_at"], row["start_at"] + len(row["text"]))
        return float(round(beside + 0.5 * row["asked"] + 0.3 * row["headline"] + 0.5 * (row["kind"] in _RESULTS), 1))

    if named != "refund":  # the register marks a refund's own figure
        stated = [row for row in stated if row["start_at"] in stating.get(first["id"], ())] or stated
    meant = max(stated, key=likelihood, default=None)
    if not meant or meant["kind"] not in _RESULTS or meant["retold"]:
        _pointed(sheet, audit, first)
        _add(sheet, audit, audit.best(audit.marked("headline"), 1))
        return "yes" if is_shown else "partly"
    sheet.say("amount", "lead", audit.whole(first, with_siblings=False), **amount_slots(meant))
    asks_of_a_loss = {"loss", "fault"} & set(sheet.part.signs) and not sheet.has("savings")
    return "partly" if not is_shown or (asks_of_a_loss and meant["kind"] == "savings") else "yes"


def _named_sum(sheet: Sheet, audit: Reading) -> str:
    """The kind of sum that is asked for, if any. In an audit of fees, the main amount is of fees whatever its words."""
    titled = stems(sheet.sources[audit.report_id].title)
    named = (name for name, one in sheet.declared.qualifiers.items() if one.stated and sheet.has(name))
    return next((name for name in named if not set(stems(name)) <= set(titled)), "")


def _stated_at(sheet: Sheet, row: Row | None, named: str) -> set[int]:
    """Where the statement's figures of that kind begin."""
    words = words_of(row["text"] if row else "")
    found = [cue for cue in sum_cues(sheet.desk.domain).find(words) if cue.name == named]
    return {words.starts[at] for cue in found for at in (cue.start, cue.end - 1) if words.words[at] == "$"}


def sample(sheet: Sheet, audit: Reading, first: Row) -> Answered:
    """A sample's size may stand in the statement before its result."""
    sql = (
        "SELECT statement_id, size, failed, unit, round(100.0 * failed / size, 1) AS rate FROM register_samples WHERE "
        f"{among('statement_id', [first['id'] + step for step in (-1, 0, 1)])} AND size > 0 "
        f"ORDER BY statement_id = {first['id']} DESC, main DESC, statement_id, size, failed"
    )
    query = sheet.desk.query(sql, "The sample that it tells of")
    for row in records(query)[:1]:
        statement = audit.statements[row["statement_id"]]
        before, after = (audit.statements.get(statement["id"] + step) for step in (-1, 1))
        quoted = [statement]
        if f"{row['size']:,}" not in statement["text"] and before and f"{row['size']:,}" in before["text"]:
            quoted.insert(0, before)
        if f"{row['failed']:,}" not in statement["text"] and after and f"{row['failed']:,}" in after["text"]:
            quoted.append(after)
        if first in quoted:
            figures = {name: sheet.metric(query, name, f"Sample: {name}", "") for name in ("size", "failed")}
            rate = sheet.metric(query, "rate", "Error rate", "percent")
            sheet.say("sample", "lead", quoted, unit=row["unit"], rate=rate, **figures)
            return "yes"
    _pointed(sheet, audit, first)
    return "partly"


def response(sheet: Sheet, audit: Reading, first: Row) -> Answered:
    """The verdict is the whole report's, so it stands only before the statement that it was read from."""
    sql = f"SELECT response, response_statement_id FROM register_reports WHERE report_id = {audit.report_id}"
    row = records(sheet.desk.query(sql, "The response"))[0]
    main = audit.statements.get(row["response_statement_id"])
    if main and main is not first and audit.bearing(main) > audit.bearing(first) - _CLOSE:
        _say_response(sheet, audit, main, row["response"])
        _add(sheet, audit, [first])
    elif main is first:
        _say_response(sheet, audit, first, row["response"])
    else:
        _pointed(sheet, audit, first)
    following = [one for step in (1, 2) if (one := audit.statements.get(first["id"] + step))]
    _add(sheet, audit, [one for one in following if one["element"] in sheet.kind.elements][:1])
    return "yes"


def _say_response(sheet: Sheet, audit: Reading, statement: Row, position: str) -> None:
    is_asked = sheet.has("yes_no") and (sheet.has("agreed") or sheet.has("disagreed"))
    verdict = _VERDICTS.get(position) if is_asked else None
    if verdict:
        verdict = "" if verdict == "partly" else _OPPOSITE[verdict] if sheet.has("disagreed") else verdict
    words = {"response": sheet.declared.phrase(position), "verdict": sheet.declared.phrase(verdict or "")}
    sheet.say("response", "lead", audit.whole(statement), **words)


def whether(sheet: Sheet, audit: Reading, first: Row) -> Answered:
    """Yes or no only where the question plainly asks if all was well, or if something was wrong."""
    if selecting := next((one for one in sheet.qualifiers if one.reports and one.is_of_findings), None):
        sql = f"SELECT * FROM ({selecting.reports}) t WHERE report_id = {audit.report_id}"
        findings = {row["finding"] for row in records(sheet.desk.query(sql, "Its findings"))}
        if found := audit.best([row for row in audit.of(["condition"]) if row["finding"] in findings], 1):
            sheet.say("whether_so", "lead", found, says=selecting.says, verdict=sheet.declared.phrase("yes"))
            _add(sheet, audit, [first])
            return "yes"
    sql = f"SELECT outcome FROM register_reports WHERE report_id = {audit.report_id}"
    is_clean = sheet.desk.query(sql, "What the report came to").rows[0][0] == "clean"
    asks_if_sound = sheet.has("clean") or (sheet.has("proper") and not sheet.has("adverse"))
    first = first if is_clean or not asks_of_the_outcome(sheet) else _or_marked(audit, first, "headline")
    is_result = first in audit.of(["clean"] if is_clean else ["condition", "effect"])
    if selecting or not (is_result and (asks_if_sound or sheet.has("adverse"))):
        _pointed(sheet, audit, first)
        return "partly"
    verdict = sheet.declared.phrase("yes" if is_clean == asks_if_sound else "no")
    sheet.say("whether", "lead", _with_items(audit, first), verdict=verdict)
    return "yes"


def opinion_or_whether(sheet: Sheet) -> Answered:
    """An opinion on financial statements has a fixed wording, and is given in its own words."""
    opens, fit = sheet.declared.phrase("opinion"), sheet.fits.get(sheet.reports[0], 1)
    meant = [one for one in sheet.reports[:_FEW] if sheet.fits.get(one, 1) >= _RIVAL * fit]
    for audit in readings(sheet, meant) if opens and sheet.has("opinion") else ():
        if opinion := next((row for row in audit.statements.values() if row["text"].startswith(opens)), None):
            _pointed(sheet, audit, opinion)
            sheet.about.append(audit.report_id)
    if not sheet.about:
        return each_audit(whether)(sheet)
    _identify(sheet)
    return "yes" if sheet.about == meant == sheet.reports[:1] and fit >= SURE else "partly"


def follow_up(sheet: Sheet, audit: Reading, first: Row) -> Answered:
    """What the audit, or a later one on the same auditee and subject, says became of earlier findings."""
    sql = (
        "SELECT statement_id, earlier_report_id, status, how_many FROM register_follow_ups "
        f"WHERE report_id = {audit.report_id} ORDER BY statement_id, status, how_many"
    )
    rows = records(sheet.desk.query(sql, "What became of the findings and recommendations"))
    if first["id"] not in {row["statement_id"] for row in rows}:
        _pointed(sheet, audit, first)
        return "yes" if rows else "partly"
    first = _or_marked(audit, first, "counted status")
    progress = {_PROGRESS[row["status"]] for row in rows}
    verdict = (progress.pop() if len(progress) == 1 else "partly") if sheet.has("yes_no") else ""
    verdict = _OPPOSITE[verdict] if verdict and sheet.has("persists") else verdict
    sheet.say("follow_up", "lead", audit.whole(first, with_siblings=False), verdict=sheet.declared.phrase(verdict))
    return "yes"
