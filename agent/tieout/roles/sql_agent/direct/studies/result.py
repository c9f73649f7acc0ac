"""The sentences in which a study states the result that is asked for."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from tieout.contracts.question import Answered
from tieout.corpus.search.terms import Stems
from tieout.domain.studies import study_words
from tieout.roles.sql_agent.direct.sheet import Row, Sheet
from tieout.roles.sql_agent.direct.studies.direction import direction_for
from tieout.roles.sql_agent.direct.terms import Term, pair_share, prepared, share, terms_of
from tieout.roles.sql_agent.scope.registry import fresh_since
from tieout.text.abbreviations import abbreviations
from tieout.text.statistics import statistics
from tieout.text.stems import tokens

_MOST_QUOTED = 5
_MOST_OF_ANOTHER = 1
_BEARS, _ANSWERS = 0.5, 0.7
"""Shares of the question's words that a study must have to be quoted, and to be taken for an answer."""
_RIVAL = 0.2
"""Another study that fits within this of the best may answer too."""
_FORM = {"result": 0.45, "conclusion": 0.2}


class Found(NamedTuple):
    row: Row
    states: float
    """The share of the outcome's words that it has."""
    score: float


def result(sheet: Sheet) -> Answered:
    statements: dict[int, list[Row]] = defaultdict(list)
    for row in sheet.statements(sheet.reports):
        statements[row["report_id"]].append(row)
    outcome = _outcome(sheet)
    outcomes = {number: _abbreviated(outcome, sheet.part.text, rows) for number, rows in statements.items()}
    ranked = {number: _ranked(rows, outcomes[number], sheet) for number, rows in statements.items()}
    fits = {number: _fit(number, statements[number], found, sheet) for number, found in ranked.items() if found}
    leading = _leading(fits, sheet)
    if not leading or fits[leading[0]] < _BEARS:
        return "no"
    best, *rivals = leading
    rivals = [one for one in rivals if _is_stated(ranked[one][0], outcome, sheet) or "comparator" in sheet.frame.facets]
    lead, *others = ranked[best]
    answers = fits[best] >= _ANSWERS and _is_stated(lead, outcome, sheet)
    _lead(sheet, lead, outcomes[best], statements[best], answers=answers)
    more = [one for one in others if one.states or not answers or one.score > lead.score - 0.6]
    for one in more[: _MOST_QUOTED - 1 - _MOST_OF_ANOTHER * len(rivals)]:
        sheet.say("quote", "bullet", [one.row])
    for number in rivals:
        sheet.say("other_result", "bullet", [ranked[number][0].row])
    _say_whose(sheet, best, rivals)
    return "yes" if answers else "partly"


def _outcome(sheet: Sheet) -> Sequence[Term]:
    """The words of the outcome, or all the question's where it sets none apart from an intervention."""
    facets = sheet.frame.facets
    return (_terms(facets.get("outcome", ""), sheet) if "intervention" in facets else []) or sheet.terms


def _leading(fits: dict[int, float], sheet: Sheet) -> list[int]:
    """The best study, by its fit and its place in a search, and up to two that come near it."""
    hits = sheet.desk.corpus.index.search(sheet.part.wanted, limit=len(sheet.reports), within=sheet.reports)
    merits = {number: fit + 0.05 / (1 + sheet.reports.index(number)) for number, fit in fits.items()}
    merits |= {
        one.report_id: merits[one.report_id] + 0.4 * one.score / hits[0].score for one in hits if one.report_id in fits
    }
    order = sorted(merits, key=lambda number: -merits[number])
    return [one for one in order[:3] if merits[one] >= merits[order[0]] - _RIVAL]


def _say_whose(sheet: Sheet, best: int, rivals: Sequence[int]) -> None:
    """Names the studies, and warns if the best is old."""
    sheet.about = [best]
    for number in (best, *rivals):
        sheet.say("identity" if number == best else "other_identity", "support", [number])
    sheet.limits.append(sheet.declared.phrase("result_note"))
    year, since = sheet.sources[best].year, fresh_since(sheet.frame.purpose, sheet.desk.today, sheet.desk.domain)
    if year and since and year < since:
        sheet.limits.append(sheet.declared.phrase("stale_result", year=year, since=since))


def _lead(sheet: Sheet, lead: Found, outcome: Sequence[Term], rows: Sequence[Row], *, answers: bool) -> None:
    number = lead.row["report_id"]
    named = (_terms(sheet.frame.facets.get(name, ""), sheet) for name in ("intervention", "comparator"))
    arms = [_abbreviated(terms, sheet.part.text, rows) for terms in named]
    (study,) = sheet.peek("SELECT design FROM register_studies", [number])
    if arms[0] and study["design"] not in study_words(sheet.desk.domain).experiments:
        sheet.limits.append(sheet.declared.phrase("association_note"))
    direction = None
    if answers and arms[0]:
        results = sheet.peek(
            "SELECT statement_id, text, direction, significant, versus FROM register_results", [number]
        )
        direction = direction_for(lead.row["id"], results, outcome, arms[0], arms[1], sheet.desk.domain)
    if not direction:
        sheet.say("result", "lead", [lead.row], label=None if answers else sheet.declared.phrase("passage"))
        return
    if direction == "no_significant_difference":
        sheet.limits.append(sheet.declared.phrase("no_difference_note"))
    facets = {name: sheet.frame.facets.get(name) for name in ("intervention", "comparator", "outcome")}
    sheet.say(direction, "lead", [lead.row], **{f"its_{name}": words for name, words in facets.items()})


def _terms(words: str, sheet: Sheet) -> list[Term]:
    return terms_of(words, sheet.desk.corpus.index, sheet.desk.domain)


def _abbreviated(terms: Sequence[Term], question: str, rows: Sequence[Row]) -> list[Term]:
    """With the letters that the question or the study has for them, and the other way round."""
    letters: dict[str, list[Stems]] = defaultdict(list)
    for pair in abbreviations([question, *(row["text"] for row in rows)]).items():
        short, long = (tuple(tokens(words)) for words in pair)
        letters[short[0]].append(long)
        for stem in long:
            letters[stem].append(short)
    return [term._replace(wordings=(*term.wordings, *letters.get(term.wordings[0][0], ()))) for term in terms]


def _ranked(rows: Sequence[Row], outcome: Sequence[Term], sheet: Sheet) -> list[Found]:
    """A word that most of a study's sentences have does little to pick one of them."""
    stated = [row for row in rows if row["element"] in _FORM]
    held = [prepared(row["text"]) for row in stated]
    telling = [term._replace(weight=term.weight / (1 + 0.25 * sum(map(term.within, held)))) for term in outcome]
    found = []
    for place, row in enumerate(stated):
        text = row["text"]
        score = 1.2 * share(telling, text) + 0.3 * pair_share(outcome, text) + 0.4 * share(sheet.terms, text)
        score += _FORM[row["element"]] + 0.15 * bool(statistics(text) or "signific" in text)
        score += (0.05 if "comparator" in sheet.frame.facets else 0.4) / (1 + place / 2)  # overall results come first
        score += 0.1 * sum(str(year) in text for year in sheet.part.years)
        found.append(Found(row, share(telling, text), round(score, 4)))
    return sorted(found, key=lambda one: (-one.score, one.row["id"]))


def _fit(number: int, rows: Sequence[Row], found: Sequence[Found], sheet: Sheet) -> float:
    """How much of the question the study has, and how much of the outcome its results do."""
    title = sheet.sources[number].title
    whole = " . ".join([title, *(row["text"] for row in rows)])
    arm = _terms(sheet.frame.facets.get("intervention", ""), sheet) or sheet.terms
    return 0.6 * share(sheet.terms, whole) + 0.25 * share(arm, whole) + 0.15 * max(one.states for one in found)


def _is_stated(lead: Found, outcome: Sequence[Term], sheet: Sheet) -> bool:
    if "intervention" in sheet.frame.facets:
        return lead.states >= 0.4
    title = sheet.sources[lead.row["report_id"]].title
    return lead.states >= 0.3 and share(outcome, f"{title} . {lead.row['text']}") >= _ANSWERS
