"""One audit stretched into "states commonly"."""

import re
from collections.abc import Iterator

from tieout.evidence.checks.names import named_in
from tieout.evidence.grounds import Grounds
from tieout.text.templates import fill

_SEVERAL = 3
_CUES = ("widespread", "habitual", "many_states")


def reach(grounds: Grounds) -> Iterator[str]:
    if kind := _all_of_a_kind(grounds):
        yield f"“{kind}” goes beyond the evidence, which is about one of them. Say whose finding it is."
    if swept := _swept(grounds):
        yield f"“{swept}” goes beyond the evidence, which does not say that it holds so widely."
    if not any(grounds.lexicon.cue(name).search(grounds.brief) for name in _CUES):
        return
    sources = grounds.sources_of([*grounds.evidence, *grounds.counted])
    states = {state for source in sources for state in source.states}
    counts = [m.value for m in grounds.metrics if m.unit == "states" and isinstance(m.value, int)]
    # Where the sources name no state, each report stands for one.
    spread = max([len(states) + sum(not source.states for source in sources), *counts])
    if spread >= _SEVERAL or (grounds.metrics and not grounds.counted and not counts):
        return
    if stretched := _stretched(grounds, spread, states):
        basis = " and ".join(sorted(states)) or fill("{count:report/reports}", count=len(sources))
        yield f"“{stretched}” goes beyond the evidence, which covers only {basis}. Say whose finding it is."


def _stretched(grounds: Grounds, spread: int, states: set[str]) -> str | None:
    """The words that claim more than `spread` states, unless the source itself says as much."""
    wide, habit, plural = (grounds.lexicon.cue(name).search(grounds.brief) for name in _CUES)
    is_wide, is_habit, is_plural = (grounds.lexicon.cue(name).search(grounds.about) for name in _CUES)
    if is_wide or (is_plural and not states):
        return None
    if wide and not (spread > 1 and re.match(r"several|multiple|other", wide[0], re.I)):
        return wide[0]
    if habit and (plural or not (is_habit or _of_one_auditee(grounds))):
        return habit[0]
    # A heading speaks of states in general, and the line beneath it says how many.
    return plural[0] if plural and spread <= 1 and not is_plural and grounds.claim.kind == "fact" else None


def _swept(grounds: Grounds) -> str | None:
    if grounds.claim.kind != "fact" or grounds.place.heading or grounds.metrics or len(grounds.sources) > 1:
        return None
    said = grounds.lexicon.cue("sweeping").search(grounds.brief)
    return said[0] if said and not grounds.lexicon.cue("wholly").search(grounds.about) else None


def _all_of_a_kind(grounds: Grounds) -> str | None:
    """ "Hospices get it wrong", where the source has "the hospice"."""
    opening = " ".join(grounds.own.split()[:3])
    kind = grounds.lexicon.cue("auditees").search(opening)
    if grounds.place.heading or grounds.claim.kind != "fact":
        return None
    if not kind or len(grounds.sources) > 1 or kind[0].lower() in grounds.about.lower():
        return None
    is_habit = re.match(r" (?:generally|often|routinely|commonly)\b", grounds.own[kind.end() :])
    return kind[0] if is_habit or re.search(rf"\bthe {re.escape(kind[0][:-3])}", grounds.about, re.I) else None


def _of_one_auditee(grounds: Grounds) -> bool:
    """ "Ohio often paid" and "the agency routinely paid" say how often, not how widely."""
    named = named_in(grounds.own, grounds.domain, grounds.local_states)
    opening = " ".join(grounds.own.split()[:2])
    return (
        any(each.kind in ("state", "place") for each in named) or opening.startswith("The ") or opening in grounds.about
    )
