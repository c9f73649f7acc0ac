"""Hedges, on figures and on what happened."""

import re
from collections.abc import Iterator

from tieout.evidence.checks.rounding import same
from tieout.evidence.checks.stated import MEASURES, Stated
from tieout.evidence.grounds import Grounds
from tieout.evidence.wording import Word, senses
from tieout.register.mentions import amount_words
from tieout.text.figures import figures
from tieout.text.phrases import flat

_OPPOSED = ({"above", "below"}, {"above", "nearly"})


def _cautious(grounds: Grounds, text: str) -> bool:
    return any(grounds.lexicon.cue(name).search(text) for name in ("doubts", "cautions"))


def unhedged(grounds: Grounds, claimed: Stated, source: Stated) -> Iterator[str]:
    """How the claim drops or turns the source's hedge on a figure."""
    said, given, cue = claimed.figure, source.figure, amount_words(grounds.domain)
    if said.kind not in MEASURES:
        return
    if {said.bound, given.bound} in _OPPOSED and same(said.value, given.value):
        yield f"The source says “{given.hedge}” of {given.text}, not “{said.hedge}”."
    if cue["estimated"].search(grounds.beside) or source.duration:
        return
    kind = source.sum.kind if source.sum else None
    asked_back = claimed.sum and claimed.sum.refund and source.sum and source.sum.refund
    if asked_back and not cue["estimated"].search(source.sentence):
        kind = None  # An estimate, once it is asked back, is an exact sum.
    if kind == "estimated" or (
        kind in (None, "unclassified") and not source.whole and _estimated(source, cue["estimated"])
    ):
        # "At least" or "about" warns the reader too, unless the source said both and the claim swaps its bound.
        if not said.bound or (
            given.bound == "above" and said.bound != "above" and not _cautious(grounds, grounds.beside)
        ):
            yield f"The source gives {given.text} as an estimate. Write “an estimated {said.text}”."
    elif kind == "savings" and _cautious(grounds, source.sentence):
        if not _cautious(grounds, grounds.beside) and not re.search(r"\bsavings?\b", grounds.beside, re.I):
            yield f"The source gives {given.text} as a saving that was possible, not one that was made."
    elif given.bound and not said.bound and said.kind == given.kind and said.step <= given.step:
        # "More than 60 claims" is as often a threshold as a hedge.
        threshold = said.kind != "money" and given.bound in ("above", "below") and given.hedge != "at least"
        # An inference that goes on about "the $5 million" points back to where the figure was given.
        recalled = grounds.claim.kind == "inference" and grounds.own[: said.start].lower().endswith("the ")
        # One "about" serves for both in "about $5 for rent and $7 for food".
        recalled = recalled or (
            grounds.own[: said.start].endswith(" and ")
            and any(each.bound == "about" for each in figures(grounds.own[: said.start])[-1:])
        )
        if (
            not (threshold or (recalled and given.bound == "about"))
            and (given.hedge or "") not in (grounds.place.row or "").lower()
        ):
            yield f"The source says “{given.hedge}” of {given.text}. Keep that hedge."


def _estimated(source: Stated, cue: re.Pattern[str]) -> bool:
    lead = source.sentence.partition(source.figure.text)[0]
    return any(len(lead[found.end() :].split()) < 5 for found in cue.finditer(lead))


def hedges(grounds: Grounds) -> Iterator[str]:
    """ "Not always" told as "never", and "may have" told as "did"."""
    absolutes = grounds.lexicon.cue("absolutes")
    absolute = absolutes.search(grounds.brief)
    limit = absolute and grounds.lexicon.cue("limits").search(grounds.quoted)
    if absolute and absolute[0].lower().startswith("n"):
        # "Never" overstates "not always", but says nothing against "most".
        limit = next((each for each in grounds.lexicon.cue("limits").finditer(grounds.quoted) if " " in each[0]), None)
    counted = absolute and absolute[0].lower() == "never" and re.search(r"\d of (?:the )?\d|[$£€]\d", grounds.own)
    if absolute and not absolute[0].lower().startswith("n"):
        # "Only 16 of 100 fully met it" and "generally complied, but could not check every..." keep a limit.
        counted = re.search(r"\w of (?:the )?\d", grounds.own) or grounds.lexicon.cue("limits").search(grounds.own)
    if absolute and limit and not counted and not absolutes.search(grounds.quoted):
        yield f"The claim says “{absolute[0].strip()}” where the source says “{limit[0]}”. Keep the source's limit."
    elif widened := _widened(grounds):
        yield widened
    if not grounds.quotations and not _cautious(grounds, grounds.beside) and (doubt := _dropped_doubt(grounds)):
        yield f"The source says “{doubt}”, and the claim states it as certain. Keep the hedge."
    elif undecided := _undecided(grounds):
        yield f"The source says “{undecided}”, and the claim gives a verdict. Say that it was left open."


def _widened(grounds: Grounds) -> str | None:
    """ "All clinics" for "some clinics", though the source says "all" of something else."""
    for absolute in grounds.lexicon.cue("universal").finditer(grounds.own):
        what = grounds.own[absolute.end() :].lower().split()[:2]
        said = " ".join([absolute[0].strip(), *what])
        for limit in grounds.lexicon.cue("limits").finditer(grounds.quoted):
            alike = len(what) == 2 and grounds.quoted[limit.end() :].lower().split()[:2] == what
            if alike and said.lower() not in grounds.quoted.lower():
                return f"The claim says “{said}” where the source says “{limit[0]}”. Keep the source's limit."
    return None


def _undecided(grounds: Grounds) -> str | None:
    """The auditors reached no conclusion, and the claim says that something was at fault."""
    if not any(word.tone == "adverse" for word in grounds.words) or grounds.quotations:
        return None
    cue = grounds.lexicon.cue("undetermined")
    if (
        not (left_open := cue.search(grounds.quoted))
        or cue.search(grounds.beside)
        or _cautious(grounds, grounds.beside)
    ):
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
    doubted: list[tuple[str, list[Word]]] = []
    firm: set[str] = set()
    firmly_blamed = False
    for item in grounds.evidence:
        words, governed = grounds.read(item), set[Word]()
        for doubt in grounds.lexicon.cue("doubts").finditer(flat(item.quote)):
            after = [word for word in words if word.start >= doubt.end()]
            reach = [word for word in after if word.clause == after[0].clause and word.sense][:4]
            doubted.append((doubt[0], reach))
            governed |= set(reach)
        firmly_blamed |= any(word.tone == "adverse" for word in words if word not in governed)
        firm |= senses([word for word in words if word not in governed])
    mine, blamed = senses(grounds.words), any(word.tone == "adverse" for word in grounds.words)
    for doubt_word, reach in doubted:
        taken = senses(reach) & mine
        if any(word.tone == "adverse" for word in reach) and blamed and not firmly_blamed:
            return doubt_word  # "may not have been allowable", told as "unallowable"
        if len(taken - firm) > 1 or (senses(reach[:1]) & taken - firm and len(taken) >= min(2, len(reach))):
            return doubt_word
    return None
