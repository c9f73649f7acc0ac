"""The sentences that best match a question that no other kind fits."""

from collections.abc import Sequence
from typing import NamedTuple

from tieout.contracts.question import Answered
from tieout.roles.sql_agent.direct.sheet import Row, Sheet
from tieout.roles.sql_agent.direct.statements import Reading, readings
from tieout.roles.sql_agent.direct.terms import Term, pair_share, prepared, weight_of
from tieout.text.figures import figures
from tieout.text.stems import stems

_SHOWN = 3
_BEARS = 0.45
"""The share of the question's words below which a passage, with its title and neighbor, has no bearing on it."""
_ANSWERS = 0.62
_FIGURES = {
    "money": {"money"},
    "percent": {"percent", "fraction"},
    "count": {"count", "percent", "fraction"},
    "year": {"year", "day"},
}


class Passage(NamedTuple):
    row: Row
    reading: Reading
    covered: float
    """The share of the question's words that it has, counting those of its title and its neighbor for less."""
    has_figure: bool
    """Of the kind that is asked for, if one is."""
    score: float


def ranked_passages(sheet: Sheet, audits: Sequence[Reading]) -> list[Passage]:
    terms, found = sheet.terms, []
    wanted = next((kinds for name, kinds in reversed(_FIGURES.items()) if sheet.has(name)), None)
    wanted = _FIGURES["percent"] if sheet.has("percent") and not sheet.has("count") else wanted
    for place, audit in enumerate(audits if terms else ()):
        source = sheet.sources[audit.report_id]
        head = prepared(" . ".join([source.title, source.auditee or "", *source.programmes]))
        titled = {term.word for term in terms if term.within(head)}
        rows, before = list(audit.statements.values()), set[str]()
        for number, row in enumerate(rows):
            held = _held(terms, row["text"])
            covered = _covered(terms, held, titled, before)
            before = held
            if not held or covered < _BEARS / 2:
                continue
            has_figure = wanted is None or any(one.kind in wanted for one in figures(row["text"]))
            years = sum(str(year) in row["text"] for year in sheet.part.years)
            length = len(row["text"].split())
            form = 0.15 * (row["element"] in ("method", "recommendation")) + 0.2 * (length < 7) + length / 700
            score = covered + 0.15 * pair_share(terms, row["text"]) + 0.35 * has_figure + 0.08 * years - form
            score += 0.08 / (1 + number / 40) + 0.22 / (1 + place)
            found.append(Passage(row, audit, covered, has_figure, round(score, 4)))
    return sorted(found, key=lambda one: (-one.score, one.row["id"]))


def _held(terms: Sequence[Term], text: str) -> set[str]:
    stemmed = prepared(text)
    return {term.word for term in terms if term.within(stemmed)}


def _covered(terms: Sequence[Term], held: set[str], titled: set[str], before: set[str]) -> float:
    def credit(word: str) -> float:
        return 1.0 if word in held else 0.7 if word in titled else 0.35 if word in before else 0.0

    return sum(term.weight * credit(term.word) for term in terms) / weight_of(terms)


def distinct(found: Sequence[Passage], most: int) -> list[Passage]:
    kept: list[Passage] = []
    for one in found:
        words = set(stems(one.row["text"]))
        if not any(len(words & set(stems(other.row["text"]))) > 0.75 * len(words) for other in kept):
            kept.append(one)
        if len(kept) == most:
            break
    return kept


def passages(sheet: Sheet) -> Answered:
    """At best `partly`: matching words do not show that a passage answers the question."""
    found = ranked_passages(sheet, readings(sheet, sheet.reports))
    best = distinct([one for one in found if one.covered >= _BEARS], _SHOWN)
    if not best:
        return "no"
    answers = best[0].has_figure and best[0].covered >= _ANSWERS
    label = sheet.declared.phrase("passage" if answers else "nearest")
    for one in best if answers else best[:1]:
        quoted = one.reading.whole(one.row, with_siblings=False)
        sheet.say("passage", "lead" if one is best[0] else "bullet", quoted, label=label if one is best[0] else None)
    sheet.about = [best[0].row["report_id"]]
    sheet.say("identity", "support", sheet.about)
    sheet.limits.append(sheet.declared.phrase("passages_note"))
    return "partly" if answers else "no"


def nearest(sheet: Sheet, audit: Reading) -> None:
    """Of an audit that lacks what is asked for: the passage that comes closest, or else its main result."""
    close = [one.row for one in ranked_passages(sheet, [audit]) if one.covered >= _ANSWERS]
    for row in close[:1] or audit.best(audit.of(["condition", "clean"]), 1):
        sheet.say("nearest", "support", audit.whole(row, with_siblings=False), label=sheet.declared.phrase("nearest"))
