"""One audit stretched into "states commonly"."""

import re
from collections.abc import Iterator

from tieout.evidence.checks.names import named_in
from tieout.evidence.grounds import Grounds

_SEVERAL = 3


def reach(grounds: Grounds) -> Iterator[str]:
    lexicon, own = grounds.lexicon, grounds.brief
    wide, habit, plural = (lexicon.cue(name).search(own) for name in ("widespread", "habitual", "many_states"))
    if kind := _all_of_a_kind(grounds):
        yield f"“{kind}” goes beyond the evidence, which is about one of them. Say whose finding it is."
    if swept := _swept(grounds):
        yield f"“{swept}” goes beyond the evidence, which does not say that it holds so widely."
    if not (wide or habit or plural):
        return
    sources = grounds.sources_of([*grounds.evidence, *grounds.counted])
    states = {state for source in sources for state in source.states}
    counts = [m.value for m in grounds.metrics if m.unit == "states" and isinstance(m.value, int)]
    # Where the sources name no state, each report stands for one.
    spread = max([len(states) + sum(not source.states for source in sources), *counts])
    if spread >= _SEVERAL or (grounds.metrics and not grounds.counted and not counts):
        return
    many = lexicon.cue("many_states").search(grounds.about)
    if lexicon.cue("widespread").search(grounds.about) or (many and not states):
        return
    if wide and spread > 1 and re.match(r"several|multiple|other", wide[0], re.I):
        wide = None
    if habit and (not plural and (lexicon.cue("habitual").search(grounds.about) or _of_one_auditee(grounds))):
        habit = None
    # A heading speaks of states in general, and the line beneath it says how many.
    if plural and (spread > 1 or many or grounds.claim.kind != "fact"):
        plural = None
    if stretched := wide or habit or plural:
        basis = " and ".join(sorted(states)) or f"{len(sources)} report{'' if len(sources) == 1 else 's'}"
        yield f"“{stretched[0]}” goes beyond the evidence, which covers only {basis}. Say whose finding it is."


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
