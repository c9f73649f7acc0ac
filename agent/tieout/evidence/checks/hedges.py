"""Hedges, on figures and on what happened."""

import re
from collections.abc import Iterable, Iterator

from tieout.evidence.checks.rounding import same
from tieout.evidence.checks.stated import MEASURES, Stated
from tieout.evidence.grounds import Grounds
from tieout.evidence.wording import Word, senses
from tieout.register.mentions import amount_words
from tieout.text.figures import Figure, figures
from tieout.text.phrases import flat

_OPPOSED = ({"above", "below"}, {"above", "nearly"})


def is_cautious(grounds: Grounds, text: str) -> bool:
    return any(grounds.lexicon.cue(name).search(text) for name in ("doubts", "cautions"))


def unhedged(grounds: Grounds, claimed: Stated, source: Stated) -> Iterator[str]:
    """How the claim drops or turns the source's hedge on a figure."""
    said, given, estimated = claimed.figure, source.figure, amount_words(grounds.domain)["estimated"]
    if said.kind not in MEASURES:
        return
    if {said.bound, given.bound} in _OPPOSED and same(said.value, given.value):
        yield f"The source says “{given.hedge}” of {given.text}, not “{said.hedge}”."
    if estimated.search(grounds.beside) or source.duration:
        return
    kind = _kind_to_keep(claimed, source, estimated)
    if kind == "estimated":
        # "At least" or "about" warns the reader too, unless the source said both and the claim swaps its bound.
        swapped = given.bound == "above" and said.bound != "above"
        if not said.bound or (swapped and not is_cautious(grounds, grounds.beside)):
            yield f"The source gives {given.text} as an estimate. Write “an estimated {said.text}”."
    elif kind == "savings" and is_cautious(grounds, source.sentence):
        if not is_cautious(grounds, grounds.beside) and not re.search(r"\bsavings?\b", grounds.beside, re.I):
            yield f"The source gives {given.text} as a saving that was possible, not one that was made."
    elif _drops_bound(grounds, said, given):
        yield f"The source says “{given.hedge}” of {given.text}. Keep that hedge."


def _kind_to_keep(claimed: Stated, source: Stated, estimated: re.Pattern[str]) -> str | None:
    """The kind of the source's figure, which says what hedge the claim owes."""
    kind = source.sum.kind if source.sum else None
    if all(each.sum and each.sum.refund for each in (claimed, source)) and not estimated.search(source.sentence):
        return None  # An estimate, once it is asked back, is an exact sum.
    return "estimated" if kind in (None, "unclassified") and _called_an_estimate(source, estimated) else kind


def _called_an_estimate(source: Stated, cue: re.Pattern[str]) -> bool:
    lead = source.sentence.partition(source.figure.text)[0]
    return not source.whole and any(len(lead[found.end() :].split()) < 5 for found in cue.finditer(lead))


def _drops_bound(grounds: Grounds, said: Figure, given: Figure) -> bool:
    if not given.bound or said.bound or said.kind != given.kind or said.step > given.step:
        return False
    if said.kind != "money" and given.bound in ("above", "below") and given.hedge != "at least":
        return False  # "More than 60 claims" is as often a threshold as a hedge.
    before = grounds.own[: said.start]
    # An inference that goes on about "the $5 million" points back to where the figure was given.
    recalled = grounds.claim.kind == "inference" and before.lower().endswith("the ")
    # One "about" serves for both in "about $5 for rent and $7 for food".
    shared = before.endswith(" and ") and any(each.bound == "about" for each in figures(before)[-1:])
    if given.bound == "about" and (recalled or shared):
        return False
    return (given.hedge or "") not in (grounds.place.row or "").lower()


def hedges(grounds: Grounds) -> Iterator[str]:
    """ "Not always" told as "never", and "may have" told as "did"."""
    if overstated := _made_absolute(grounds) or _widened(grounds):
        yield f"The claim says “{overstated[0]}” where the source says “{overstated[1]}”. Keep the source's limit."
    if grounds.quotations or is_cautious(grounds, grounds.beside):
        return
    if doubt := _dropped_doubt(grounds):
        yield f"The source says “{doubt}”, and the claim states it as certain. Keep the hedge."
    elif undecided := _undecided(grounds):
        yield f"The source says “{undecided}”, and the claim gives a verdict. Say that it was left open."


def _made_absolute(grounds: Grounds) -> tuple[str, str] | None:
    """The claim's absolute word, and the source's limit."""
    absolutes, limits = grounds.lexicon.cue("absolutes"), grounds.lexicon.cue("limits")
    absolute = absolutes.search(grounds.brief)
    if not absolute or absolutes.search(grounds.quoted):
        return None
    if absolute[0].lower().startswith("n"):
        # "Never" overstates "not always", but says nothing against "most".
        limit = next((each for each in limits.finditer(grounds.quoted) if " " in each[0]), None)
        limited = absolute[0].lower() == "never" and re.search(r"\d of (?:the )?\d|[$£€]\d", grounds.own)
    else:
        # "Only 16 of 100 fully met it" and "generally complied, but could not check every..." keep a limit.
        limit = limits.search(grounds.quoted)
        limited = re.search(r"\w of (?:the )?\d", grounds.own) or limits.search(grounds.own)
    return (absolute[0].strip(), limit[0]) if limit and not limited else None


def _widened(grounds: Grounds) -> tuple[str, str] | None:
    """ "All clinics" for "some clinics", though the source says "all" of something else."""
    for absolute in grounds.lexicon.cue("universal").finditer(grounds.own):
        what = grounds.own[absolute.end() :].lower().split()[:2]
        said = " ".join([absolute[0].strip(), *what])
        for limit in grounds.lexicon.cue("limits").finditer(grounds.quoted):
            alike = len(what) == 2 and grounds.quoted[limit.end() :].lower().split()[:2] == what
            if alike and said.lower() not in grounds.quoted.lower():
                return said, limit[0]
    return None


def _undecided(grounds: Grounds) -> str | None:
    """The auditors reached no conclusion, and the claim says that something was at fault."""
    cue = grounds.lexicon.cue("undetermined")
    if not _blames(grounds.words) or not (left_open := cue.search(grounds.quoted)) or cue.search(grounds.beside):
        return None
    concluded = any(
        (word.tone == "adverse" or word.negator) and not word.unrealised
        for item in grounds.evidence
        for word in grounds.read(item)
        if not cue.search(flat(item.quote), max(word.start - 12, 0), word.end + 16)
    )
    return None if concluded else left_open[0]


def _dropped_doubt(grounds: Grounds) -> str | None:
    """A doubt over words that the claim uses, and that the evidence uses nowhere without it."""
    doubted, undoubted = _doubts(grounds)
    firm, mine = senses(undoubted), senses(grounds.words)
    blames_alone = _blames(grounds.words) and not _blames(undoubted)
    for doubt, governed in doubted:
        taken = senses(governed) & mine
        if blames_alone and _blames(governed):
            return doubt  # "may not have been allowable", told as "unallowable"
        if len(taken - firm) > 1 or (senses(governed[:1]) & taken - firm and len(taken) >= min(2, len(governed))):
            return doubt
    return None


def _doubts(grounds: Grounds) -> tuple[list[tuple[str, list[Word]]], list[Word]]:
    """Each doubt in the evidence with the words that it governs, and the words that none governs."""
    doubted, undoubted = [], []
    for item in grounds.evidence:
        words, governed = grounds.read(item), set[Word]()
        for doubt in grounds.lexicon.cue("doubts").finditer(flat(item.quote)):
            after = [word for word in words if word.start >= doubt.end()]
            reach = [word for word in after if word.clause == after[0].clause and word.sense][:4]
            doubted.append((doubt[0], reach))
            governed |= set(reach)
        undoubted += [word for word in words if word not in governed]
    return doubted, undoubted


def _blames(words: Iterable[Word]) -> bool:
    return any(word.tone == "adverse" for word in words)
