"""The chapters of a survey of studies. Results are quoted and counted, and never pooled."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from tieout.contracts.question import Answered
from tieout.corpus.quoting import among
from tieout.domain.studies import signs, study_words
from tieout.roles.sql_agent.direct.sheet import Row, Sheet
from tieout.roles.sql_agent.direct.studies.rows import Result, Studies
from tieout.roles.sql_agent.direct.terms import share
from tieout.roles.sql_agent.scope.registry import fresh_since
from tieout.text.templates import capitalized, listed

_IN_SUMMARY = 3
_SUMMARY_WORDS = 135
_MOST_ROWS = 60
_MOST_OUTCOMES = 7
_PER_OUTCOME = 8
_MOST_LIMITATIONS = 6
_NULL = "no_significant_difference"


def overview(sheet: Sheet) -> Answered:
    studies = Studies(sheet)
    sql = "SELECT count(*) AS studies, min(year) AS first_year, max(year) AS last_year FROM reports"
    query = sheet.desk.query(sql, "The studies in scope")
    slots = {"studies": sheet.metric(query, "studies", "Studies in scope", "reports")}
    if query.rows[0][1]:
        slots |= {
            name: sheet.metric(query, name, f"The {name.replace('_', ' ')}", "year") for name in query.columns[1:]
        }
    stating = studies.count_of("Studies with a result", list(studies.main.values()))
    sheet.say("overview", "lead", (), stating=stating, **slots)
    for outcome, results in list(studies.by_outcome.items())[:1]:
        if 1 < len(results) < len(studies.main) and len(results) == max(map(len, studies.by_outcome.values())):
            _tally(studies, outcome, results, "outcome_in_summary", None)
        for intervention, sides in list(_splits(studies, outcome).items())[:1]:
            _split(studies, outcome, intervention, sides, None)
            sheet.notes.append(sheet.declared.phrase("disagreement_note"))
    room = _SUMMARY_WORDS
    for number in _balanced(studies):
        row = _conclusion(studies, number)
        if "leans" in signs(row["text"], studies.domain):
            continue
        length = len(f"{row['text']} {sheet.sources[number].title}".split()) + 6
        if length <= room and sum(point.place == "bullet" for point in sheet.points) < _IN_SUMMARY:
            studies.quote("finding", row)
            room -= length
    _staleness(studies, "stale", always=False)
    sheet.limits += [sheet.declared.phrase(name) for name in ("pooling_note", "association_note", "no_difference_note")]
    return "yes" if studies.main else "partly"


def _leading(studies: Studies) -> list[int]:
    """First by title, then by whether the main result is what is asked, then trials, then the newest."""

    def standing(number: int) -> tuple[int, bool, bool, int]:
        titled = round(share(studies.terms, studies.sheet.sources[number].title) * 2)
        is_asked = studies.main[number].clause["outcome"] in studies.asked
        return titled, is_asked, studies.is_experiment(number), studies.year(number)

    return sorted(studies.main, key=standing, reverse=True)


def _balanced(studies: Studies) -> list[int]:
    """The leading studies. Trials that found a difference and trials that found none take turns."""
    turns: Counter[bool | None] = Counter()
    places = {}
    for number in _leading(studies)[: 3 * _IN_SUMMARY]:
        found = studies.main[number].clause["significant"] if studies.is_experiment(number) else None
        places[number] = turns[found] + (found is None and bool(turns.keys() - {None}))
        turns[found] += 1
    return sorted(places, key=places.__getitem__)


def _conclusion(studies: Studies, report_id: int) -> Row:
    return (studies.conclusions.get(report_id) or studies.main[report_id]).statement


def _tally(studies: Studies, outcome: str, results: Sequence[Result], sentence: str, heading: str | None) -> None:
    count = studies.count_of(f"Studies with a result on {outcome}", results)
    studies.sheet.say(sentence, "lead", (), heading=heading, outcome=outcome, count=count)


def evidence_table(sheet: Sheet) -> Answered:
    studies, phrase = Studies(sheet), sheet.declared.phrase
    shown = sorted(list(studies.main)[:_MOST_ROWS], key=lambda number: -studies.year(number))
    sql = (
        "SELECT r.id, r.year, r.report_type, s.design, s.size FROM reports r JOIN register_studies s"
        f" ON s.report_id = r.id WHERE {among('r.id', shown)} ORDER BY r.id"
    )
    query = sheet.desk.query(sql, "Each study's year, type, design and size")
    places = {row["id"]: (place, row) for place, row in enumerate(query.records())}
    for number in shown:
        (place, row), profile, main = places[number], studies.profiles[number], studies.main[number]
        sheet.say("cell_study", "cell", [number], heading=phrase("column_study"))
        for column, unit in (("year", "year"), ("report_type", "name"), ("design", "name"), ("size", "")):
            name = phrase(f"column_{column}")
            is_unsure = not row["design"] and row[column] in study_words(studies.domain).needs_design
            value = sheet.metric(query, column, name, unit, place) if row[column] and not is_unsure else None
            sheet.say("cell_value", "cell", (), heading=name, value=value)
        who = [studies.statements[profile["statement_id"]]] if profile["population"] else []
        sheet.say("cell_words", "cell", who, heading=phrase("column_population"), words=profile["population"])
        sheet.say("quote", "cell", [main.statement], heading=phrase("column_result"))
    if len(studies.main) > _MOST_ROWS:
        sheet.limits.append(phrase("table_cut", most=_MOST_ROWS, count=len(studies.main)))
    return "yes"


def by_outcome(sheet: Sheet) -> Answered:
    studies, phrase = Studies(sheet), sheet.declared.phrase
    outcomes = list(studies.by_outcome.items())
    for outcome, results in outcomes[:_MOST_OUTCOMES]:
        groups = {} if studies.is_on_an_intervention else studies.like_trials(outcome)
        rest = [one for one in results if not any(one in group for group in groups.values())]
        for name, group in groups.items():
            _findings(studies, outcome, group, _heading(outcome, name, sheet))
        if rest:
            _findings(studies, outcome, rest, _heading(outcome, phrase("other_studies") if groups else "", sheet))
    grouped = {one.report_id for _, results in outcomes[:_MOST_OUTCOMES] for one in results}
    for one in [one for number, one in studies.main.items() if number not in grouped][:_PER_OUTCOME]:
        studies.quote("finding", _conclusion(studies, one.report_id), phrase("other_outcomes"))
    if left := [name for name, _ in outcomes[_MOST_OUTCOMES:]]:
        sheet.limits.append(phrase("outcomes_cut", outcomes=listed(left)))
    return "yes"


def _heading(outcome: str, intervention: str, sheet: Sheet) -> str:
    return capitalized(sheet.declared.phrase("heading", outcome=outcome, intervention=intervention))


def _findings(studies: Studies, outcome: str, results: Sequence[Result], heading: str) -> None:
    sheet = studies.sheet
    if results[1:]:
        _tally(studies, outcome, results, "outcome", heading)
    quoted = sorted(results, key=lambda one: -one.merit)[:_PER_OUTCOME]
    for one in (one for one in results if one in quoted):
        label = sheet.declared.phrase("label_null") if _is_null(one, studies) else None
        studies.quote("finding", one.statement, heading, label)
    if rest := [one.statement for one in results if one not in quoted]:
        sheet.name_all("citations", "support", rest, heading=heading, label=sheet.declared.phrase("label_also"))


def _is_null(one: Result, studies: Studies) -> bool:
    """Whether a trial's whole sentence, and not one clause of it, reports no difference."""
    is_whole = len(one.clause["text"]) > 0.9 * len(one.statement["text"])
    is_told = bool(one.clause["p_value"]) or {"no_difference", "between"} <= signs(one.clause["text"], studies.domain)
    return one.clause["direction"] == _NULL and is_whole and is_told and studies.is_experiment(one.report_id)


def disagreement(sheet: Sheet) -> Answered:
    studies = Studies(sheet)
    for outcome in list(studies.by_outcome)[:_MOST_OUTCOMES]:
        for intervention, sides in _splits(studies, outcome).items():
            heading = _heading(outcome, intervention, sheet)
            _split(studies, outcome, intervention, sides, heading)
            for name, side in sides.items():
                label = sheet.declared.phrase(f"label_{name}")
                sheet.name_all("titles", "bullet", [one.statement for one in side], heading=heading, label=label)
    sheet.notes.append(sheet.declared.phrase("disagreement_note" if sheet.points else "no_disagreement"))
    return "yes"


def _splits(studies: Studies, outcome: str) -> dict[str, dict[str, list[Result]]]:
    """Only trials of one intervention can disagree: a rise in one place and none in another is no disagreement."""
    groups = studies.like_trials(outcome).items()
    return {name: sides for name, group in groups if (sides := _sides(studies, outcome, group))}


def _sides(studies: Studies, outcome: str, group: Sequence[Result]) -> dict[str, list[Result]]:
    tests: dict[int, list[Result]] = {one.report_id: [] for one in group}
    for one in (one for one in studies.results if one.report_id in tests):
        said = signs(one.clause["text"], studies.domain)
        is_aside = said & {"baseline", "prognostic", "subgroup"} or ("within" in said and one.clause["significant"])
        if one.clause["outcome"] == outcome and one.clause["significant"] is not None and not is_aside:
            tests[one.report_id].append(one)
    sides: dict[str, list[Result]] = {"differed": [], "alike": [], "mixed": []}
    for own in filter(None, tests.values()):
        kinds = {one.clause["significant"]: one for one in reversed(own)}
        sides["mixed" if len(kinds) > 1 else "differed" if True in kinds else "alike"] += kinds.values()
    return (
        {name: side for name, side in sides.items() if side}
        if sides["differed"] and (sides["alike"] or sides["mixed"])
        else {}
    )


def _split(
    studies: Studies, outcome: str, intervention: str, sides: dict[str, list[Result]], heading: str | None
) -> None:
    counts = {name: studies.count_of(f"Trials on {outcome}: {name}", side) for name, side in sides.items()}
    sentence = "split" if heading else "split_in_summary"
    studies.sheet.say(sentence, "lead", (), heading=heading, outcome=outcome, intervention=intervention, **counts)


def limitations(sheet: Sheet) -> Answered:
    studies = Studies(sheet)
    stated: dict[int, list[Row]] = defaultdict(list)
    for row in studies.statements.values():
        if row["element"] == "limitation" and "announces" not in signs(row["text"], studies.domain):
            stated[row["report_id"]].append(row)
    for number in [number for number in _leading(studies) if number in stated][:_MOST_LIMITATIONS]:
        studies.quote("finding", stated[number][0])
    sheet.notes.append(sheet.declared.phrase("limitations_note" if sheet.points else "no_limitations"))
    return "yes"


def gaps(sheet: Sheet) -> Answered:
    """What the studies in scope lack. It says nothing of studies outside the corpus."""
    studies, known = Studies(sheet), study_words(sheet.desk.domain)
    _staleness(studies, "stale_gap", always=True)
    silent = [number for number in sheet.reports if number not in studies.main]
    planned = [number for number in silent if studies.design(number) in known.without_results]
    for name, reports in (("planned", planned), ("resultless", [one for one in silent if one not in planned])):
        if reports:
            count = studies.count(f"Studies with no result: {name}", reports, "register_studies")
            sheet.say(name, "bullet", reports, count=count)
    if not any(map(studies.is_experiment, studies.main)):
        sheet.notes.append(sheet.declared.phrase("no_experiment"))
    if thin := [name for name, results in list(studies.by_outcome.items())[:_MOST_OUTCOMES] if len(results) == 1]:
        sheet.notes.append(sheet.declared.phrase("thin", outcomes=listed(thin)))
    if missing := sorted(studies.asked - studies.by_outcome.keys()):
        sheet.notes.append(sheet.declared.phrase("unmeasured", outcomes=listed(missing)))
    sheet.notes.append(sheet.declared.phrase("gaps_note"))
    return "yes"


def _staleness(studies: Studies, sentence: str, *, always: bool) -> None:
    """Says how many studies are out of date. Without `always`, only if most are."""
    sheet = studies.sheet
    since = fresh_since(sheet.frame.purpose, sheet.desk.today, studies.domain)
    stale = [number for number in sheet.reports if since and 0 < studies.year(number) < since]
    if stale and (always or 2 * len(stale) > len(sheet.reports)):
        sql = f"SELECT count(*) FILTER (year < {since}) AS stale, count(*) AS studies, max(year) AS newest FROM reports"
        query = sheet.desk.query(sql, "The studies that are past the freshness limit")
        labels = {"stale": "Studies past the freshness limit", "studies": "Studies in scope", "newest": "The last year"}
        slots = {
            n: sheet.metric(query, n, label, "year" if n == "newest" else "reports") for n, label in labels.items()
        }
        sheet.say(sentence, "bullet" if always else "support", (), **slots)
