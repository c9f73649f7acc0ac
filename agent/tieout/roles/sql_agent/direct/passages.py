"""The sentences that best match a question that no other kind fits."""

from tieout.contracts.question import Answered
from tieout.roles.sql_agent.direct.likelihood import Likelihood, Passage
from tieout.roles.sql_agent.direct.sheet import Sheet
from tieout.roles.sql_agent.direct.statements import repeats

_SHOWN = 3
_WORTH_OFFERING = 0.25
_CLEARLY = 1.25
"""No row of the register backs a passage, so it must be clearly likelier to answer than to have no answer."""
_NEXT_BEST = 0.02
"""A passage less likely than this is not worth the reader's time."""


def passages(sheet: Sheet) -> Answered:
    """That is at best an answer in part: matching words prove nothing."""
    odds, phrase = Likelihood(sheet), sheet.declared.phrase
    if not odds.passages:
        return "no"
    first, *rest = _distinct(odds.passages)
    is_silent = odds.verdict == "silent" or odds.outcomes["right"] < max(
        _WORTH_OFFERING, _CLEARLY * odds.outcomes["unanswerable"]
    )
    quoted = first.audit.whole(first.row, with_siblings=False)
    sheet.say("passage", "lead", quoted, label=first.audit.label("nearest" if is_silent else "passage"))
    for one in () if is_silent else rest:
        sentence = "quote" if one.audit is first.audit else "passage"
        sheet.say(sentence, "bullet", one.audit.whole(one.row, with_siblings=False))
    sheet.say("identity", "support", [first.audit.report_id])
    if is_silent:
        return "no"
    sheet.about = [first.audit.report_id]
    sheet.limits.append(phrase("passages_note"))
    return "partly"


def _distinct(found: list[Passage]) -> list[Passage]:
    kept = found[:1]
    for one in found[1:]:
        if len(kept) == _SHOWN or one.chance < _NEXT_BEST:
            break
        if not (one.audit.is_scrap(one.row) or any(repeats(one.row, other.row) for other in kept)):
            kept.append(one)
    return kept
