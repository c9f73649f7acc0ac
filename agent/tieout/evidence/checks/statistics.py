"""An estimate, an interval, a p-value or a rate must be the source's own, and a result must stay what it was."""

from collections.abc import Iterator, Set

from tieout.domain.studies import signs, study_cues
from tieout.evidence.grounds import Grounds
from tieout.text.cues import words_of
from tieout.text.statistics import Statistic, interval_of, statistics

_NEAR = 45
"""Characters within which a p-value belongs to the estimate before it."""


def same_statistics(grounds: Grounds) -> Iterator[str]:
    """None may be rounded: that could move a bound or a p-value across the line of significance."""
    claimed = statistics(grounds.own)
    for one in claimed:
        sources = [statistics(item.quote) for item in grounds.evidence_at(one.start)]
        written, belongs = grounds.own[one.start : one.end].strip(), _belonging(one, claimed)
        matches = [_belonging(other, found) for found in sources for other in found if _same(one, other)]
        if not matches and _is_told(one, sources):
            yield f"“{written}” is not as the cited evidence has it. Copy the {one.kind} exactly, or leave it out."
        elif matches and not any(_go_together(belongs, own) for own in matches):
            yield f"The interval or p-value given with “{written}” belongs to another result."


def same_result(grounds: Grounds) -> Iterator[str]:
    own, source = signs(grounds.brief, grounds.domain), signs(grounds.quoted, grounds.domain)
    if "cause" in own and "cause" not in source and ("association" in source or not _is_experiment(grounds)):
        yield f"“{_words('cause', grounds)}” tells a cause, and the cited evidence shows only an association."
    if "no_effect" in own and "no_effect" not in source:
        yield f"“{_words('no_effect', grounds)}” goes beyond the evidence: no significant difference is not no effect."
    yield from _same_significance(grounds, own, source)
    moved, shown = own & {"up", "down"}, source & {"up", "down"}
    if len(moved) == len(shown) == 1 and moved != shown and not (own | source) & {"versus", "negated"}:
        yield "The cited evidence has the result going the other way."


def _same_significance(grounds: Grounds, own: Set[str], source: Set[str]) -> Iterator[str]:
    tests = {one.is_significant for one in statistics(grounds.quoted) if one.kind == "p-value"}
    is_null = "no_difference" in source or False in tests
    says_found = "significant" in own and not own & {"no_difference", "negated"}
    if says_found and is_null and True not in tests and not _also_finds(grounds):
        yield "The cited evidence says that the difference was not significant."
    if "no_difference" in own and not is_null and (True in tests or "significant" in source):
        yield "The cited evidence reports a significant difference."


def _same(one: Statistic, other: Statistic) -> bool:
    is_named_alike = one.name == other.name or (one.kind == "interval" and "" in (one.name, other.name))
    return one.kind == other.kind and one.values == other.values and is_named_alike


def _is_told(one: Statistic, sources: list[list[Statistic]]) -> bool:
    """A difference or a rate may be put in other words, which the check of figures ties."""
    if one.kind == "p-value" or one.name.endswith("ratio"):
        return True
    alike = [other for found in sources for other in found if other.kind == one.kind]
    return any(one.kind != "estimate" or one.name == other.name for other in alike)


def _belonging(one: Statistic, found: list[Statistic]) -> dict[str, Statistic]:
    """An estimate's own interval and p-value."""
    if one.kind != "estimate":
        return {}
    own: dict[str, Statistic] = {}
    end = one.end
    for other in (other for other in found if other.start >= one.end):
        if other.kind in ("estimate", "rate") or other.kind in own or other.start - end > _NEAR:
            break
        own[other.kind], end = other, other.end
    return own | ({"interval": interval} if (interval := interval_of(one, found)) else {})


def _go_together(claimed: dict[str, Statistic], own: dict[str, Statistic]) -> bool:
    return all(_same(one, own[kind]) for kind, one in claimed.items() if kind in own)


def _is_experiment(grounds: Grounds) -> bool:
    """As far as its title and type say. A trial may tell what its intervention did."""
    about = " ; ".join(f"{source.title} ; {source.report_type or ''}" for source in grounds.sources)
    return "experiment" in signs(about, grounds.domain)


def _also_finds(grounds: Grounds) -> bool:
    cues = study_cues(grounds.quoted, grounds.domain)
    nulls = [cue for cue in cues if cue.name == "no_difference"]
    return any(cue.name == "significant" and not any(map(cue.overlaps, nulls)) for cue in cues)


def _words(name: str, grounds: Grounds) -> str:
    sentence = words_of(grounds.brief)
    cue = next(cue for cue in study_cues(grounds.brief, grounds.domain) if cue.name == name)
    return " ".join(sentence.words[cue.start : cue.end])
