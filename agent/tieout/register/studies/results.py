"""The results in a sentence, clause by clause. A direction is given only where the clause leaves no doubt."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tieout.contracts.register import Direction, StudyResult
from tieout.domain.folder import Domain
from tieout.domain.studies import study_cues
from tieout.text.abbreviations import spelled_out
from tieout.text.cues import words_of
from tieout.text.statistics import Statistic, excludes_no_difference, interval_of, statistics

_ASIDE = re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^][]*\]")
_TURN = re.compile(
    r";\s|,?\s(?:but|whereas|while|although|however|though)\b|,\s(?:and|with)\s(?=there|no\s|an?\s|the\s)"
    r"|\sand\s(?=there\s|no\s)"
)
_FIRST_COMMA = re.compile(r"(?:Although|While|Whereas|Despite)\b[^,]*(,\s)")
_COVARIATES = 20
"""Words after "adjusted for", unless that opens the clause."""
_PHRASE_END = re.compile(r"[,;:](?!\d)|$")


def read_results(statement: int, text: str, short: dict[str, str], domain: Domain) -> Iterator[StudyResult]:
    """`short` are the study's abbreviations."""
    for start, end in _clauses(text):
        clause = text[start:end]
        cues, found = study_cues(clause, domain), statistics(clause)
        said = {cue.name for cue in cues}
        significant = _significance(said, found)
        outcome = _outcome(clause, domain) or _outcome(spelled_out(clause, short), domain)
        yield measured(clause).model_copy(
            update={
                "statement": statement,
                "start": start,
                "end": end,
                "outcome": outcome,
                "direction": _direction(said, significant, found),
                "significant": significant,
                "versus": _versus(clause, domain),
            }
        )


def _outcome(clause: str, domain: Domain) -> str | None:
    cues = study_cues(clause, domain)
    asides = [range(cue.end, cue.end + 4) for cue in cues if cue.name == "modifier"]
    asides += [range(cue.end, cue.end + _COVARIATES) for cue in cues if cue.name == "adjusts" and cue.start > 2]
    asides += [range(cue.start) for cue in cues if cue.name == "acts_on"]  # what has the effect is not its outcome
    outcomes = study_cues(clause, domain, "outcomes")
    return next((cue.name for cue in outcomes if not any(cue.start in aside for aside in asides)), None)


def measured(clause: str) -> StudyResult:
    """Its estimate, interval and p-value, where it has only one of each."""
    found = statistics(clause)
    estimates, p_values = ([one for one in found if one.kind == kind] for kind in ("estimate", "p-value"))
    figures: dict[str, object] = {}
    if len(estimates) == 1:
        figures |= {"measure": estimates[0].name, "effect": estimates[0].values[0]}
        if interval := interval_of(estimates[0], found):
            figures |= {"low": min(interval.values), "high": max(interval.values)}
    if len(p_values) == 1 and not estimates[1:]:
        figures["p_value"] = clause[p_values[0].start : p_values[0].end]
    return StudyResult.model_validate({"statement": 0, "start": 0, "end": len(clause)} | figures)


def _clauses(text: str) -> list[tuple[int, int]]:
    plain = _ASIDE.sub(lambda aside: "_" * len(aside[0]), text)
    cuts = [turn.span() for turn in _TURN.finditer(plain) if turn.start()]
    if opening := _FIRST_COMMA.match(plain):
        cuts = sorted({*cuts, opening.span(1)})
    spans = [(first, last) for (_, first), (last, _) in pairwise([(0, 0), *cuts, (len(text), 0)])]
    return [(first, last) for first, last in spans if text[first:last].strip(" ,.")]


def _significance(said: set[str], found: list[Statistic]) -> bool | None:
    """None where the clause does not say, or says both."""
    tests = {one.is_significant for one in found if one.kind == "p-value"}
    if not tests:
        pairs = [(one, interval_of(one, found)) for one in found if one.kind == "estimate"]
        tests = {excludes_no_difference(estimate, interval) for estimate, interval in pairs if interval}
    if "no_difference" in said:
        tests.add(False)
    elif "significant" in said and "negated" not in said:
        tests.add(True)
    tests.discard(None)
    return tests.pop() if len(tests) == 1 else None


def _direction(said: set[str], significant: bool | None, found: list[Statistic]) -> Direction | None:
    if significant is False:
        return None if "tentative" in said and "no_difference" not in said else "no_significant_difference"
    is_mixed = "no_difference" in said or any(one.kind == "p-value" and one.is_significant is False for one in found)
    if is_mixed or said & {"negated", "tentative"}:
        return None
    if "fell_further" in said or "rose_further" in said:
        return (
            None if {"fell_further", "rose_further"} <= said else "decreased" if "fell_further" in said else "increased"
        )
    if ("up" in said) == ("down" in said):
        return None
    return "increased" if "up" in said else "decreased"


def _versus(clause: str, domain: Domain) -> str | None:
    """The words for what the result is compared with."""
    sentence = words_of(clause)
    marks = [sentence.ends[cue.end - 1] for cue in study_cues(clause, domain) if cue.name == "versus"]
    if not marks:
        return None
    plain = _ASIDE.sub(lambda aside: "_" * len(aside[0]), clause)
    end = _PHRASE_END.search(plain, min(marks))
    return clause[min(marks) : end.start() if end else None].strip(" .") or None
