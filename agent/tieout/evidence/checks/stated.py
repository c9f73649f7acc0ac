"""A figure with the words that its text puts around it."""

import re
from functools import lru_cache
from typing import NamedTuple

from tieout.domain.folder import Domain
from tieout.evidence.amounts import Money
from tieout.evidence.wording import Lexicon, Tone, Word, lexicon, senses, tones, words_in
from tieout.text.figures import Figure, figures
from tieout.text.phrases import flat
from tieout.text.sentences import split_sentences
from tieout.text.stems import stem

MEASURES = ("money", "count", "percent", "fraction")

_PART_OF = re.compile(
    r" (?:[a-z-]+ ){0,2}?(?:\([\d.]+ percent\) )?(?:out )?of (?:(?:the|its|those|these|a|all|\w+'s) )?"
    r"(?:total (?:of )?)?(?:(?:about|some|nearly|roughly|approximately|almost|more than|over) )?"
)
_TURN = re.compile(r";|,? (?:while|whereas|although|but(?! (?:not|was|were|did)\b))\b")
_JOINT = re.compile(r",|\band\b")


class Stated(NamedTuple):
    figure: Figure
    sentence: str
    lead: tuple[str, ...]
    """The stems of the two telling words before it."""
    unit: tuple[str, ...]
    """The senses of the few words that follow it."""
    near: frozenset[str]
    """The senses on both sides, up to the next figure of its kind."""
    tone: Tone | None
    stance: Tone | None
    """The tone of all its words, before it too: "complied for 115 claims"."""
    denied: frozenset[str]
    whole: bool
    """It is the whole that was examined, as 100 is in "35 of 100"."""
    of: Figure | None
    duration: str | None
    """ "day" in "60 days"."""
    sum: Money | None


@lru_cache(maxsize=8192)
def stated_in(text: str, domain: Domain, money: tuple[Money, ...]) -> tuple[Stated, ...]:
    found = figures(text)
    if not found:
        return ()
    known, plain = lexicon(domain), flat(text)
    words = words_in(text, known)
    sums = {each.figure.start: each for each in money}
    sentences = split_sentences(text) or [(0, len(text))]

    def stated(figure: Figure, first: int, last: int) -> Stated:
        earlier, later = _neighbors(figure, found, range(first, last), sums)
        of = later.pop(0) if later and _is_whole_of(figure, later[0], plain) else None
        before = _lead(plain, words, earlier[-1].end if earlier else first, figure.start, shared=bool(earlier))
        after = _tail(plain, words, (of or figure).end, later[0].start if later else last, shared=bool(later))
        adjoining = [word for word in after[:4] if "," not in plain[(of or figure).end : word.start]]
        return Stated(
            figure,
            sentence=plain[first:last],
            lead=tuple(stem(word.text) for word in before if word.sense)[-2:],
            unit=tuple(word.sense for word in adjoining if word.sense),
            near=frozenset(senses(before + after)),
            tone=_tone(before, after),
            stance=_tone([], after if tones(after) else before),
            denied=frozenset(senses([word for word in before + after if word.denied])),
            whole=not of and _is_whole(figure, plain[max(first, figure.start - 32) : figure.start], known),
            of=of,
            duration=None if of else _duration(figure, adjoining, known),
            sum=sums.get(figure.start),
        )

    return tuple(
        stated(one, *next((span for span in sentences if one.start < span[1]), sentences[-1])) for one in found
    )


def _neighbors(figure: Figure, found: list[Figure], sentence: range, sums: dict[int, Money]) -> list[list[Figure]]:
    """The figures before it and after it, at which its own words end. A Federal share has its total's words."""
    shares = {start for start, each in sums.items() if each.share_of}
    # A sum is described across the counts beside it: "$500 for six inpatient claims".
    kinds = ("money",) if figure.kind == "money" else MEASURES
    peers = [each for each in found if each.kind in kinds and each.start not in shares and each.start in sentence]
    earlier = [each for each in peers if each.start < figure.start]
    return [earlier[:-1] if figure.start in shares else earlier, [each for each in peers if each.start >= figure.end]]


def _is_whole(figure: Figure, opening: str, known: Lexicon) -> bool:
    if figure.kind == "money":
        return bool(re.search(r"\bof (?:the|its|that) $", opening, re.I))  # and not "an overpayment of $5"
    return bool(known.cue("whole_before").search(opening))


def _is_whole_of(part: Figure, whole: Figure, text: str) -> bool:
    alike = part.kind == whole.kind or part.kind in ("percent", "fraction")
    return alike and bool(_PART_OF.fullmatch(text, part.end, whole.start))


def _lead(text: str, words: tuple[Word, ...], start: int, end: int, *, shared: bool) -> list[Word]:
    """`shared`: another figure stands at `start`, and has the words up to the last comma or "and"."""
    if shared:
        start = max((joint.start() for joint in _JOINT.finditer(text, start, end)), default=start)
    lead = [word for word in words if start <= word.start < end]
    return [word for word in lead if word.clause == lead[-1].clause]


def _tail(text: str, words: tuple[Word, ...], start: int, end: int, *, shared: bool) -> list[Word]:
    if _TURN.match(text, start):
        return []
    if shared:
        end = max((joint.start() for joint in _JOINT.finditer(text, start, end)), default=end)
    tail = [word for word in words if start <= word.start < end]
    return [word for word in tail if word.clause == tail[0].clause]


def _tone(before: list[Word], after: list[Word]) -> Tone | None:
    said = tones(after)
    if not said and before and before[-1].tone == "adverse":
        return "adverse"  # "overpaid 74 claims"
    return next(iter(said)) if len(said) == 1 else None


def _duration(figure: Figure, adjoining: list[Word], known: Lexicon) -> str | None:
    """The unit of time that it counts: years in "four State fiscal years", and none in "four claims a year"."""
    for word in adjoining[:3] if figure.kind == "count" else ():
        if (root := stem(word.text)) in known.durations:
            return root
        if word.text.endswith("s") or not word.sense:
            break
    return None
