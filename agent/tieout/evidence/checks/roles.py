"""What a figure is a figure of, and whether a claim gives it the role that its source does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from tieout.contracts.vocabulary import Vocabulary
from tieout.evidence.amounts import LOSSES, Sum, cues, sums_in
from tieout.evidence.checks.rounding import same
from tieout.evidence.figures import Figure, figures
from tieout.evidence.grounds import Grounds
from tieout.evidence.phrases import flat
from tieout.evidence.sentences import split_sentences
from tieout.evidence.wording import Tone, lexicon, senses, stem, tones, words_in

PART_OF = re.compile(
    r" (?:[a-z-]+ ){0,2}?(?:\([\d.]+ percent\) )?(?:out )?of (?:(?:the|its|those|these|a|all) )?(?:total (?:of )?)?"
)
_MEASURES = ("money", "count", "percent", "fraction")
_KINDS = {
    "confirmed": "an amount found improper",
    "estimated": "an estimate of what was improper",
    "set_aside": "an amount set aside as unresolved",
    "savings": "a possible saving",
    "volume": "an amount paid, claimed or reviewed, and no loss",
}


@dataclass(frozen=True, slots=True)
class Stated:
    """A figure with the words that its text puts around it."""

    figure: Figure
    sentence: str
    unit: tuple[str, ...]
    """The senses of the few words that follow it."""
    near: frozenset[str]
    """The senses on both sides, up to the next figure."""
    tone: Tone | None
    whole: bool
    """It is the whole that was examined, as 100 is in "35 of 100"."""
    of: Figure | None
    duration: str | None
    sum: Sum | None


@lru_cache(maxsize=8192)
def stated_in(text: str, vocabulary: Vocabulary, context: str = "") -> tuple[Stated, ...]:
    found = figures(text)
    if not found:
        return ()
    known, plain = lexicon(vocabulary), flat(text)
    words = words_in(text, known)
    sums = {each.figure.start: each for each in sums_in(text, vocabulary, context)}
    shares = {start for start, each in sums.items() if each.share_of}
    measures = [figure for figure in found if figure.kind in _MEASURES and figure.start not in shares]
    sentences = split_sentences(text) or [(0, len(text))]
    stated = []
    for figure in found:
        first, last = next((span for span in sentences if figure.start < span[1]), sentences[-1])
        later = [other for other in measures if figure.end <= other.start < last]
        earlier = [other for other in measures if first <= other.start < figure.start]
        if figure.start in shares:
            earlier = earlier[:-1]
        of = later[0] if later and PART_OF.fullmatch(plain[figure.end : later[0].start]) else None
        if of:
            later = later[1:]
        stop = later[0].start if later else last
        after = [word for word in words if (of or figure).end <= word.start < stop]
        after = [word for word in after if word.clause == after[0].clause]
        before = [word for word in words if (earlier[-1].end if earlier else first) <= word.start < figure.start]
        before = [word for word in before if word.clause == before[-1].clause]
        if earlier and (joints := list(re.finditer(r",|\band\b", plain[earlier[-1].end : figure.start]))):
            before = [word for word in before if word.start >= earlier[-1].end + joints[-1].start()]
        if later and (joints := list(re.finditer(r",|\band\b", plain[figure.end : stop]))):
            after = [word for word in after if word.start < figure.end + joints[-1].start()]
        said = tones(after)
        adjoining = [word for word in after[:4] if "," not in plain[(of or figure).end : word.start]]
        time = next((stem(w.text) for w in adjoining[:2] if stem(w.text) in known.durations), None)
        stated.append(
            Stated(
                figure,
                sentence=plain[first:last],
                unit=tuple(word.sense for word in adjoining if word.sense),
                near=frozenset(senses(before[-8:] + after[:12])),
                tone=next(iter(said)) if len(said) == 1 else None,
                whole=not of
                and bool(known.cue("whole_before").search(plain, max(first, figure.start - 24), figure.start)),
                of=of,
                duration=time if figure.kind == "count" and not of else None,
                sum=sums.get(figure.start),
            )
        )
    return tuple(stated)


def misplaced(grounds: Grounds, claimed: Stated, source: Stated, others: list[Stated]) -> Iterator[str]:
    """How the claim's use of a figure departs from the source's."""
    text = claimed.figure.text
    if claimed.sum and source.sum:
        yield from _amount(grounds, claimed, claimed.sum, source.sum)
    elif claimed.figure.kind in _MEASURES and not claimed.duration:
        yield from _count(grounds, claimed, source, others)
    if claimed.duration and source.duration and claimed.duration != source.duration:
        yield f"The source counts {text} in {source.duration}s, not {claimed.duration}s."
    if claimed.figure.kind not in _MEASURES:
        return
    for period in ("yearly", "monthly"):
        cue, end = grounds.lexicon.cue(period), claimed.figure.end
        rate = cue.search(grounds.own, max(0, claimed.figure.start - 26), end + 24)
        if rate and claimed.sum and not cue.search(grounds.quoted) and (rate.start() >= end or "nnual" in rate[0]):
            yield f"The source does not give {text} as “{rate[0]}”. Give its own period."
    if rival := _rival(claimed, source, others):
        yield f"The source says that of {rival.figure.text}, not of {text}: “{source.sentence}”"


def _amount(grounds: Grounds, claimed: Stated, said: Sum, source: Sum) -> Iterator[str]:
    text, cue = said.figure.text, cues(grounds.vocabulary)
    federal = re.search(r"\bfederal", grounds.beside, re.I) or cue["federal_share"].search(grounds.beside)
    if source.share_of and (not federal or (said.basis == "total" and _has_share(grounds, said))):
        yield f"{text} is only the Federal share of {source.share_of.text}. Say so."
    elif said.basis == "federal_share" and source.basis == "total":
        split = any(
            each.share_of and same(each.share_of.value, source.figure.value)
            for item in grounds.evidence
            for each in sums_in(item.quote, grounds.vocabulary, item.context)
        )
        if split or (
            not re.search(r"\bfederal", grounds.quoted, re.I) and not cue["federal_share"].search(grounds.quoted)
        ):
            yield f"The source gives {text} as a total, not as the Federal share."
    elif source.basis == "federal_share" and re.match(
        r"[ (]*(?:in )?state(?:'s)? (?:share|funds|money)", grounds.own[said.figure.end :], re.I
    ):
        yield f"The source gives {text} as the Federal share, not the State's."
    kind = said.kind
    if kind == "unclassified" and grounds.place.row:
        kind = "confirmed" if re.search(r"\bconfirmed\b", grounds.place.row, re.I) else kind
    hedged = grounds.lexicon.cue("doubts").search(grounds.own) or cue["set_aside"].search(grounds.own)
    wrong = (
        (source.kind == "volume" and kind in (*LOSSES, "set_aside", "savings") and _volume_beside_loss(grounds, source))
        or (source.kind == "set_aside" and kind in LOSSES and not hedged)
        or (source.kind == "savings" and kind in LOSSES and not grounds.lexicon.cue("cautions").search(grounds.own))
        or (
            source.kind in LOSSES
            and kind in ("set_aside", "savings")
            and not cue[kind].search(grounds.quoted)
            and not hedged_only(grounds)
        )
        or (source.kind in (*LOSSES, "set_aside") and kind == "volume" and claimed.tone == "clean")
    )
    if wrong:
        yield f"In the source {text} is {_KINDS[source.kind]}. The claim makes it {_KINDS[kind]}."


def hedged_only(grounds: Grounds) -> bool:
    """ "Potentially unallowable" for a confirmed amount errs on the side of caution."""
    return bool(grounds.lexicon.cue("doubts").search(grounds.own))


def _has_share(grounds: Grounds, total: Sum) -> bool:
    return any(each.share_of == total.figure for each in sums_in(grounds.own, grounds.vocabulary))


def _volume_beside_loss(grounds: Grounds, volume: Sum) -> bool:
    """A sum "paid" in an adverse sentence may well be the loss, unless the evidence gives another or none is adverse."""
    for item in grounds.evidence:
        stated = stated_in(item.quote, grounds.vocabulary, item.context)
        if mine := next((each for each in stated if each.sum == volume), None):
            others = [each.sum for each in stated if each.sum and each.sum.kind not in ("volume", "unclassified")]
            adverse = "adverse" in tones(words_in(mine.sentence, grounds.lexicon))
            smaller = any(other.figure.value < volume.figure.value for other in others)
            return mine.whole or mine.tone == "clean" or not adverse or smaller
    return True


def _count(grounds: Grounds, claimed: Stated, source: Stated, others: list[Stated]) -> Iterator[str]:
    text = claimed.figure.text
    if (
        claimed.of
        and source.of
        and claimed.figure.kind == source.figure.kind == claimed.of.kind == "count"
        and (
            not same(claimed.of.value, source.of.value)
            and claimed.of.bound is None
            and not any(
                other.whole and same(other.figure.value, claimed.of.value) and other.figure.value > source.of.value
                for other in others
            )
        )
    ):
        yield f"The source has {source.figure.text} of {source.of.text}, not of {claimed.of.text}."
    if claimed.whole or not claimed.tone:
        return
    if source.tone and source.tone != claimed.tone and not source.whole:
        what = "were in order" if source.tone == "clean" else "were at fault"
        yield f"In the source {source.figure.text} counts those that {what}: “{source.sentence}”"
    elif claimed.tone == "adverse" and source.figure.kind == "count" and not source.duration:
        parts = [
            other
            for other in others
            if other.tone == "adverse"
            and not other.whole
            and other.figure.kind == "count"
            and not other.duration
            and other.figure.value < source.figure.value
        ]
        examined = (
            source.whole
            and "(unsound)" not in source.unit
            and not (source.tone == "adverse" and not any(o.of == source.figure for o in others))
        )
        neutral = not tones(words_in(source.sentence, grounds.lexicon)) and any(
            set(o.unit) & set(source.unit) for o in parts
        )
        if (
            parts
            and (examined or neutral)
            and not re.search(r"\ball (?:of )?(?:the )?$", source.sentence.partition(source.figure.text)[0], re.I)
        ):
            yield f"In the source {text} is the number examined, and {parts[0].figure.text} were at fault."


def _rival(claimed: Stated, source: Stated, others: list[Stated]) -> Stated | None:
    """Another figure of which the source says what the claim says of this one."""
    if claimed.figure.kind != source.figure.kind or claimed.whole:
        return None
    for other in others:
        if other.figure.kind != source.figure.kind or same(other.figure.value, source.figure.value):
            continue
        if source.sum and other.sum and (source.sum.basis != other.sum.basis or other.whole):
            continue
        mine, theirs = source.near - other.near, other.near - source.near
        if source.figure.kind == "count" and source.unit and other.unit and claimed.unit and not other.whole:
            nouns = set(claimed.unit) - {"(sound)", "(unsound)"}
            if nouns & set(other.unit) & theirs and not nouns & source.near and not claimed.near & mine:
                return other
        if mine and not claimed.near & mine and len(claimed.near & theirs - {"(sound)", "(unsound)"}) >= 2:
            # A total may be described by one of its parts only when the claim gives that part too.
            if not other.whole and len(claimed.near & theirs) > len(claimed.near & source.near) - 1:
                return other
    return None


def unhedged(grounds: Grounds, claimed: Stated, source: Stated) -> Iterator[str]:
    """How the claim drops or turns the source's hedge on a figure."""
    said, given = claimed.figure, source.figure
    if said.kind not in _MEASURES:
        return
    cue = cues(grounds.vocabulary)
    if {said.bound, given.bound} in ({"above", "below"}, {"above", "nearly"}) and same(said.value, given.value):
        yield f"The source says “{given.hedge}” of {given.text}, not “{said.hedge}”."
    kind = source.sum.kind if source.sum else None
    estimate = cue["estimated"].search(grounds.beside)
    cautious = grounds.lexicon.cue("doubts").search(grounds.beside) or grounds.lexicon.cue("cautions").search(
        grounds.beside
    )
    projected = kind == "estimated" or (
        not source.sum and not source.duration and not source.whole and _estimated(source, cue["estimated"])
    )
    if (
        projected
        and not estimate
        and not (said.bound and (said.bound == given.bound or kind is None))
        and not (cautious and said.bound)
    ):
        yield f"The source gives {given.text} as an estimate. Write “an estimated {said.text}”."
    elif kind == "savings" and not cautious and not cue["savings"].search(grounds.beside.replace("saved", "")):
        yield f"The source gives {given.text} as a saving that was possible, not one that was made."
    elif given.bound and not said.bound and not estimate and said.kind == given.kind and not source.duration:
        in_row = (given.hedge or "") in (grounds.place.row or "").lower()
        if (
            not in_row
            and (said.kind == "money" or given.bound != "above" or given.hedge == "at least")
            and said.step <= given.step
        ):
            yield f"The source says “{given.hedge}” of {given.text}. Keep that hedge."


def _estimated(source: Stated, cue: re.Pattern[str]) -> bool:
    lead = source.sentence.partition(source.figure.text)[0]
    return any(
        found[0].lower().startswith("estimat") and len(lead[found.end() :].split()) < 5 for found in cue.finditer(lead)
    )
