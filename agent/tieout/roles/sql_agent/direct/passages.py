"""The sentences that best match a question that no other kind fits."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.contracts.question import Answered
from tieout.roles.sql_agent.direct.sheet import Row, Sheet
from tieout.roles.sql_agent.direct.statements import Reading, readings
from tieout.roles.sql_agent.direct.terms import Term, pair_share, prepared, weight_of
from tieout.text.figures import Figure, figures
from tieout.text.stems import stems

_SHOWN = 3
_BEARS = 0.45
"""The share of the question's words below which a passage, with its title and neighbor, has no bearing on it."""
_ANSWERS = 0.55
_FIGURES = {
    "duration": {"count"},
    "percent": {"percent", "fraction"},
    "count": {"count", "percent", "fraction", "money"},
    "money": {"money"},
    "year": {"year", "day"},
}
_POINTER = re.compile(
    r"\b(?:figure|table|exhibit|appendix|page|pg\.|recommendation|finding|measure) \d+", re.IGNORECASE
)
_TIME = re.compile(r"[ -](?:\w+ )?(?:minute|hour|day|week|month|year|time)s?\b")
_BESIDE = 30
"""Characters after a figure within which stands what it counts."""


class Passage(NamedTuple):
    row: Row
    reading: Reading
    covered: float
    """The share of the question's words that it has, counting those of its title and its neighbor for less."""
    is_apt: bool
    """It has the kind of figure or wording that is asked for, and a word of the question that the title lacks."""
    score: float


def ranked_passages(sheet: Sheet, audits: Sequence[Reading]) -> list[Passage]:
    found = [one for place, audit in enumerate(audits) for one in _scored(sheet, audit, 0.25 / (1 + place))]
    return sorted(found, key=lambda one: (-one.score, one.row["id"]))


def _scored(sheet: Sheet, audit: Reading, prior: float) -> Iterator[Passage]:
    source, whole = sheet.sources[audit.report_id], prepared(" ".join(row["text"] for row in audit.statements.values()))
    terms = [one if one.is_subject or one.within(whole) else one._replace(weight=one.weight / 4) for one in sheet.terms]
    asked = next((name for name in _FIGURES if sheet.has(name)), sheet.kind.figure)
    head = prepared(" . ".join([source.title, source.auditee or "", *source.programmes, *source.states]))
    titled = {term.word for term in terms if term.within(head)}
    beyond = [term for term in terms if term.word in {one.word for one in audit.focus} - titled]
    plain = [term.word for term in terms if not (term.is_name or asked or sheet.kind.hints)]
    before = set[str]()
    for number, row in enumerate(audit.statements.values() if terms else ()):
        text = " ".join(row["text"].split())
        held = _held(terms, text)
        covered, before = _covered(terms, held, titled, before), held
        is_hinted = any(hint in text.lower() for hint in sheet.kind.hints)
        if covered < _BEARS / 2 or not (held or is_hinted or asked):
            continue
        stated = _stated(text, asked)
        counted = " . ".join(text[one.end : one.end + _BESIDE] for one in stated if one.kind == "count")
        is_of_kind = (bool(stated) or not asked) and (is_hinted or not sheet.kind.hints)
        is_telling = weight_of(beyond) < 0.3 or any(term.word in held for term in beyond) or is_hinted
        is_telling &= not plain or any(word in held or word in titled for word in plain)
        words = len(text.split())
        score = covered + prior + 0.35 * is_of_kind + 0.15 * pair_share(terms, text) + 0.1 / (1 + number / 40)
        score += 0.25 * bool(_held(terms[:2], counted)) + 0.08 * any(str(year) in text for year in sheet.part.years)
        score -= 0.12 * (row["element"] in ("method", "recommendation")) + 0.25 * (words < 7) + words / 350
        score -= 0.15 * (sum(map(str.isdigit, text)) > len(text) / 5) + 0.1 * (row["speaker"] != "auditor")
        score -= 0.2 * bool(_POINTER.match(text))
        score -= 0.15 * (asked == "count" and not counted) + 0.15 * (not held)
        yield Passage(row, audit, covered, is_of_kind and is_telling, round(score, 4))


def _stated(text: str, asked: str | None) -> list[Figure]:
    """Its figures of the kind that is asked for."""
    found = figures(_POINTER.sub(lambda pointer: " " * len(pointer[0]), text)) if asked else []
    found = [one for one in found if one.kind in _FIGURES[asked or ""]]
    return [one for one in found if asked != "duration" or _TIME.match(text, one.end)]


def _held(terms: Sequence[Term], text: str) -> set[str]:
    stemmed = prepared(text)
    return {term.word for term in terms if term.within(stemmed)}


def _covered(terms: Sequence[Term], held: set[str], titled: set[str], before: set[str]) -> float:
    def credit(word: str) -> float:
        return 1.0 if word in held else 0.75 if word in titled else 0.35 if word in before else 0.0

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
    found = ranked_passages(sheet, readings(sheet, sheet.reports))
    if say_best(sheet, found):
        return "partly"
    for one in [one for one in found if one.covered >= _BEARS][:1]:
        quoted = one.reading.whole(one.row, with_siblings=False)
        sheet.say("passage", "lead", quoted, label=sheet.declared.phrase("nearest"))
        sheet.say("identity", "support", [one.row["report_id"]])
    return "no"


def say_best(sheet: Sheet, found: Sequence[Passage]) -> bool:
    """Whether any may answer the question. That is at best an answer in part: matching words prove nothing."""
    best = distinct([one for one in found if one.is_apt and one.covered >= _ANSWERS], _SHOWN)
    for one in best:
        quoted, label = one.reading.whole(one.row, with_siblings=False), sheet.declared.phrase("passage")
        sheet.say("passage", "lead" if one is best[0] else "bullet", quoted, label=label if one is best[0] else None)
    if best:
        sheet.about = [best[0].row["report_id"]]
        sheet.say("identity", "support", sheet.about)
        sheet.limits.append(sheet.declared.phrase("passages_note"))
    return bool(best)


def nearest(sheet: Sheet, audit: Reading) -> None:
    """Of an audit that lacks what is asked for: its main result."""
    for row in audit.best(audit.of(["condition", "clean"]), 1):
        sheet.say("nearest", "support", audit.whole(row, with_siblings=False), label=sheet.declared.phrase("nearest"))
