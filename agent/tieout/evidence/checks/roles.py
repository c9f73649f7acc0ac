"""Whether a claim gives a figure the role that its source does."""

import re
from collections.abc import Iterator

from tieout.evidence.amounts import Money, claimed_money
from tieout.evidence.checks.rounding import same
from tieout.evidence.checks.stated import MEASURES, Stated
from tieout.evidence.grounds import Grounds
from tieout.evidence.wording import SOUND, UNSOUND, senses, tones, words_in
from tieout.register.groups import LOSSES
from tieout.register.mentions import amount_words

_KINDS = {
    "confirmed": "an amount found improper",
    "estimated": "an estimate of what was improper",
    "set_aside": "an amount set aside as unresolved",
    "at_risk": "an amount at risk, and no loss found",
    "savings": "a possible saving",
    "unclassified": "no loss",
    "volume": "an amount paid, claimed or reviewed, and no loss",
}
_FEDERAL = re.compile(r"\bfederal", re.I)


def misplaced(grounds: Grounds, claimed: Stated, source: Stated, others: list[Stated]) -> Iterator[str]:
    """`others` are all the figures in the evidence from the source's report."""
    text = claimed.figure.text
    if claimed.figure.kind not in MEASURES:
        return
    if claimed.figure.kind == "count" and grounds.lexicon.cue("label_before").search(
        grounds.own[: claimed.figure.start]
    ):
        return
    if claimed.sum and source.sum:
        yield from _basis(grounds, claimed.sum, source.sum, others)
        yield from _kind(grounds, claimed, claimed.sum, source, source.sum, others)
        yield from _refund(grounds, claimed.sum, source, source.sum, others)
        yield from _rate(grounds, claimed)
    elif not claimed.duration:
        yield from _whole(grounds, claimed, source, others)
        if problem := _result(claimed, source) or _examined(grounds, claimed, source, others):
            yield problem
    elif source.duration and claimed.duration != source.duration:
        yield f"The source counts {text} in {source.duration}s, not {claimed.duration}s."
    rivals = [other for other in others if _is_rival(grounds, claimed, source, other)]
    if rival := next((other for other in rivals if not adds_up(source, other, others)), None):
        yield f"The source says that of {rival.figure.text}, not of {text}: “{rival.sentence}”"


def _basis(grounds: Grounds, said: Money, source: Money, others: list[Stated]) -> Iterator[str]:
    text, share = said.figure.text, amount_words(grounds.domain)["federal_share"]
    before, after = grounds.own[: said.figure.start], grounds.own[said.figure.end :].lstrip(" (")
    divided = any(each.share_of == said.figure for each in claimed_money(grounds.own, grounds.domain))
    if source.share_of:
        if divided or not (_FEDERAL.search(grounds.beside) or share.search(grounds.beside)):
            yield f"{text} is only the Federal share of {source.share_of.text}. Say so."
    elif source.basis == "total" and not divided:
        has_share = any(o.sum and o.sum.share_of and same(o.sum.share_of.value, source.figure.value) for o in others)
        loosely = grounds.lexicon.cue("federal_before").search(before) or grounds.lexicon.cue("federal_after").match(
            after
        )
        never_federal = not (_FEDERAL.search(grounds.quoted) or share.search(grounds.quoted))
        if (has_share and loosely) or (said.basis == "federal_share" and (has_share or never_federal)):
            yield f"The source gives {text} as a total, not as the Federal share."
    if source.basis == "federal_share" and grounds.lexicon.cue("state_share").match(after):
        yield f"The source gives {text} as the Federal share, not the State's."


def _kind(
    grounds: Grounds, claimed: Stated, said: Money, stated: Stated, source: Money, others: list[Stated]
) -> Iterator[str]:
    kind = said.kind
    if kind == "unclassified" and grounds.place.row:
        kind = next((loss for loss in LOSSES if f"; {loss} ;" in f"; {grounds.place.row.lower()} ;"), kind)
    if kind == "volume":
        wrong = source.kind in (*LOSSES, "set_aside") and claimed.tone == "clean" and stated.tone != "clean"
    elif kind in ("unclassified", source.kind) or stated.sentence.rstrip(".") in grounds.own:
        wrong = False
    elif source.kind == "volume":
        wrong = _surely_no_loss(grounds, stated, others)
    else:
        wrong = _is_worded_as(kind, source.kind, grounds, stated.sentence)
    if wrong:
        yield f"In the source {said.figure.text} is {_KINDS[source.kind]}. The claim makes it {_KINDS[kind]}."


def _is_worded_as(kind: str, source_kind: str, grounds: Grounds, sentence: str) -> bool:
    """Whether the words bear out that the claim gives a sum another kind than the source's `sentence` does."""
    words, lexicon = amount_words(grounds.domain), grounds.lexicon
    if source_kind == "unclassified":
        return kind in LOSSES and bool(words["no_loss"].search(sentence)) and not words["loss"].search(grounds.quoted)
    doubted = lexicon.cue("doubts").search(grounds.own) or words["at_risk"].search(grounds.own)
    if kind in LOSSES and source_kind in ("set_aside", "at_risk"):
        return not (doubted or words["set_aside"].search(grounds.own))
    if kind in LOSSES:
        return source_kind == "savings" and not lexicon.cue("cautions").search(grounds.own)
    # "Potentially unallowable" for a confirmed amount errs on the side of caution.
    named = words[kind].search(grounds.own) and not words[kind].search(grounds.quoted)
    return source_kind in LOSSES and not doubted and bool(named)


def _surely_no_loss(grounds: Grounds, volume: Stated, others: list[Stated]) -> bool:
    """A sum "paid" may well be the loss, unless it is a whole, was in order, or a smaller loss is given too."""
    smaller = any(
        other.sum and other.sum.kind not in ("volume", "unclassified") and other.figure.value < volume.figure.value
        for other in others
    )
    before, _, after = volume.sentence.partition(volume.figure.text)
    examined = amount_words(grounds.domain)["examined"].search(f"{before[-30:]} {after[:20]}")
    adverse = any("adverse" in tones(grounds.read(item)) for item in grounds.evidence)
    return bool(smaller or examined or not adverse or volume.tone == "clean" or re.search(r"\b[Oo]f the $", before))


def _refund(grounds: Grounds, said: Money, stated: Stated, source: Money, others: list[Stated]) -> Iterator[str]:
    """A sum told as due for repayment, which the auditors did not ask to have repaid."""
    if not said.refund or source.refund or not grounds.lexicon.cue("repayment_due").search(grounds.own):
        return
    if grounds.claim.kind != "fact" or any(word.negator and word.start < said.figure.start for word in grounds.words):
        return
    if not any(item.id in grounds.registered for item in grounds.evidence):
        return  # The rest of its report is unknown.
    if any(
        each.refund and each.figure.value == source.figure.value
        for each in claimed_money(stated.sentence, grounds.domain)
    ):
        return
    asked = dict.fromkeys(other.figure.text for other in others if other.sum and other.sum.refund)
    instead = f", but for {' and '.join(asked)}" if asked else ""
    yield f"The auditors did not ask for {said.figure.text} to be repaid{instead}."


def _rate(grounds: Grounds, claimed: Stated) -> Iterator[str]:
    """A total for the period, told as so much a year."""
    figure = claimed.figure
    for period in ("yearly", "monthly"):
        cue = grounds.lexicon.cue(period)
        rate = cue.search(grounds.own, figure.end, figure.end + 24)
        if rate and not cue.search(grounds.quoted) and len(grounds.own[figure.end : rate.start()].split()) <= 2:
            yield f"The source does not give {figure.text} as “{rate[0]}”. Give its own period."


def _whole(grounds: Grounds, claimed: Stated, source: Stated, others: list[Stated]) -> Iterator[str]:
    part = next((other.figure for other in others if other.of == source.figure), None)
    every = re.search(
        r"\b(?<!not )(?<!nearly )(?<!almost )all (?:of )?(?:the )?$", grounds.own[: claimed.figure.start], re.I
    )
    if every and part and part.value < source.figure.value and not re.search(r"\ball\b", source.sentence, re.I):
        yield f"The source has {part.text} of {source.figure.text}, not all of them."
    said, given = claimed.of, source.of
    if (
        not said
        or not given
        or claimed.figure.kind != source.figure.kind
        or said.bound
        or same(said.value, given.value)
    ):
        return
    if not any(other.whole and same(other.figure.value, said.value) and said.value > given.value for other in others):
        yield f"The source has {source.figure.text} of {given.text}, not of {said.text}."


def _result(claimed: Stated, source: Stated) -> str | None:
    """Those that passed told as those that failed, or the reverse."""
    tone = claimed.tone or (claimed.stance if claimed.figure.kind != source.figure.kind else None)
    if claimed.whole or source.whole or {tone, source.tone} != {"adverse", "clean"}:
        return None
    what = "were in order" if source.tone == "clean" else "were at fault"
    return f"In the source {source.figure.text} counts those that {what}: “{source.sentence}”"


def _examined(grounds: Grounds, claimed: Stated, source: Stated, others: list[Stated]) -> str | None:
    """All that were examined told as those that failed."""
    if claimed.whole or claimed.tone != "adverse" or claimed.figure.kind != "count":
        return None
    lead = source.sentence.partition(source.figure.text)[0]
    if source.duration or UNSOUND in source.unit or re.search(r"\b(?:all|any) (?:of )?(?:the )?$", lead, re.I):
        return None
    # "Of the 36 claims that did not comply, 5 ..." makes a whole of those at fault.
    if any(o.tone == "adverse" and not o.whole and same(o.figure.value, source.figure.value) for o in others):
        return None
    if not (failed := _failed_of(grounds, source, others)):
        return None
    return f"In the source {claimed.figure.text} is the number examined, and {failed[0].figure.text} were at fault."


def _failed_of(grounds: Grounds, whole: Stated, others: list[Stated]) -> list[Stated]:
    smaller = [o for o in others if o.figure.kind == "count" and not o.duration and o.figure.value < whole.figure.value]
    parts = [other for other in smaller if other.of == whole.figure and other.tone != "clean"]
    if parts or whole.tone or (not whole.whole and tones(words_in(whole.sentence, grounds.lexicon))):
        return parts
    return [o for o in smaller if o.tone == "adverse" and (whole.whole or set(o.unit) & set(whole.unit))]


def adds_up(total: Stated, part: Stated, others: list[Stated]) -> bool:
    """A total may be described by its parts."""
    rest = total.figure.value - part.figure.value
    alike = [
        each.figure
        for each in others
        if (each.figure.kind, each.figure.currency) == (total.figure.kind, total.figure.currency)
        and each not in (part, total)
    ]
    return rest > 0 and any(abs(each.value - rest) <= 0.01 * total.figure.value for each in alike)


def _is_rival(grounds: Grounds, claimed: Stated, source: Stated, other: Stated) -> bool:
    """Whether the source says of another figure what the claim says of this one."""
    if not _can_be_confused(claimed, source, other):
        return False
    # The words of the title describe every figure alike.
    said = claimed.near - senses(words_in(grounds.about[len(grounds.quoted) :], grounds.lexicon))
    mine, theirs = source.near - other.near, other.near - source.near - {SOUND, UNSOUND}
    if claimed.stance == other.stance == "adverse" and not source.stance:
        theirs |= other.near & {UNSOUND}
    counted, against = source.figure.kind == "count", len(said & theirs)
    if not counted and _has_the_others_lead(claimed, source, other):
        return bool(source.lead) and not set(claimed.unit) & mine
    if said & mine or other.whole:
        return False
    nouns = set(claimed.unit) & set(other.unit) & theirs
    if counted:
        if other.duration or set(claimed.unit[:1]) & set(source.unit) - set(other.unit):
            return False
        return _is_renamed(grounds, claimed, source, other, nouns) or (against >= 3 and bool(mine))
    # One word is enough when both figures stand in one frame: "$5 for inpatient and $7 for outpatient care".
    framed = source.sentence == other.sentence and not claimed.near & mine
    enough = 1 if framed and len(source.near & other.near) >= 3 else 2
    return bool(mine) and (against >= enough or (framed and bool(nouns)))


def _has_the_others_lead(claimed: Stated, source: Stated, other: Stated) -> bool:
    return len(claimed.lead) == 2 and claimed.lead == other.lead and not {*claimed.lead} & {*source.lead}


def _can_be_confused(claimed: Stated, source: Stated, other: Stated) -> bool:
    if claimed.whole or claimed.near == source.near or same(other.figure.value, source.figure.value):
        return False
    if claimed.sum and claimed.sum.share_of:
        return False  # Its words are its total's, and it is held to that total.
    if source.sum and other.sum and (source.sum.share_of or other.sum.share_of) and source.sum.basis != other.sum.basis:
        return False
    return claimed.figure.kind == other.figure.kind == source.figure.kind


def _is_renamed(grounds: Grounds, claimed: Stated, source: Stated, other: Stated, nouns: set[str]) -> bool:
    """The claim counts `nouns`, which in the source only the other figure counts."""
    if not nouns or not source.unit or claimed.of or claimed.near & source.near - other.near:
        return False
    return source.sentence == other.sentence or not nouns & senses(words_in(source.sentence, grounds.lexicon))
