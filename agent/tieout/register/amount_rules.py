"""The kind and basis of each dollar figure, by the grammar of its sentence and the cues in amounts.toml."""

import re
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from tieout.contracts.base import Record
from tieout.contracts.report import AmountKind, Basis
from tieout.domain.folder import Domain
from tieout.text.dates import MONTHS
from tieout.text.figures import Figure, figures
from tieout.text.phrases import any_of, flat
from tieout.text.sentences import split_sentences

LOSSES: tuple[AmountKind, ...] = ("confirmed", "estimated")


class AmountWords(Record):
    """amounts.toml."""

    not_a_sum_before: list[str] = []
    not_a_sum_after: list[str] = []
    no_loss: list[str] = []
    harmless: list[str] = []
    set_aside: list[str] = []
    doubtful: list[str] = []
    savings: list[str] = []
    loss: list[str] = []
    repay_before: list[str] = []
    allowable: list[str] = []
    volume_before: list[str] = []
    volume_after: list[str] = []
    volume: list[str] = []
    estimated: list[str] = []
    recoverable: list[str] = []
    federal_share: list[str] = []
    federal_money_before: list[str] = []
    federal_money: list[str] = []
    matched_programme: list[str] = []
    federal_if_matched: list[str] = []
    federal_if_matched_before: list[str] = []
    base_before: list[str] = []
    base_after: list[str] = []
    labelled_known: list[str] = []
    labelled_likely: list[str] = []
    difference_after: list[str] = []
    part_of_last: list[str] = []
    further: list[str] = []
    left_open: list[str] = []


class Sum(NamedTuple):
    """A dollar figure in any text, a claim's as well as a source's."""

    figure: Figure
    kind: AmountKind
    basis: Basis = "total"
    share_of: Figure | None = None
    labelled: bool = False
    """The source names its kind outright: "Questioned costs: $500"."""


_Cues = dict[str, re.Pattern[str]]
_HEDGE = (
    r"(?:(?:an additional|a total of|the remaining) )?"
    r"(?:(?:about|approximately|nearly|almost|roughly|at least|an estimated|over|more than|up to|only) )?"
)
# Commas that end no clause: in numbers, dates and the names of firms, and between adjectives.
_IDLE_COMMAS = re.compile(
    rf"\d,(?=\d{{3}})|(?:{MONTHS}) \d\d?, \d{{4}}"
    rf"(?:,(?= (?:through|to|and (?:{MONTHS})|that|for|w(?:as|ere))\b))?|"
    r", (?:Inc|LLC|L\.L\.C|Ltd|Incorporated)\b\.?(?:,(?= [a-z]))?|,(?= (?:totall?ing|amounting to|valued at)\b)"
)
_CLAUSE_BEFORE = re.compile(
    r";|•|,? \b(?:but|however|whereas|while|of which|although)\b|"
    r", (?:and|which(?! included| we estimate| totall?ed| amounted)|resulting)\b|"
    r"\band (?=we\b)|\(\d\)",
    re.I,
)
_CLAUSE_AFTER = re.compile(
    r";|•|[,:](?! (?:\d{4}|(?:that |which )?(?:was|were|did|may)|which we (?:are setting|set) aside)\b)|\(\d\)|"
    r"\b(?:disclosed|showed|revealed|found) that\b|"
    r"\b(?:but(?! not\b)|however|whereas|while|of which|although|because|including|some of)\b|"
    r"\band (?:we|found|identified|determined)\b|\bby \w+ing\b",
    re.I,
)
_JOINT = re.compile(r",? (?:and|or)\b|,")
_PORTION = "percent|portion|part|fraction|most|some|much|half|thirds?|quarters?|fifths?|tenths?"
_OF_THE = re.compile(rf"(?:^|[,;] |\b(?:that|out|{_PORTION}) )of (?:the |a total of |its )?(?:total )?{_HEDGE}$", re.I)
_PART_OF = re.compile(rf" ?(?:,? or [\d.]+ percent,? )?(?:out )?of (?:the |a |its )?(?:total (?:of )?)?{_HEDGE}$", re.I)
_SAMPLE = re.compile(rf"\bof (?:the )?\d[\d ]*(?: [\w-]+){{1,5}} +(?:totall?ing|valued at|worth) {_HEDGE}$", re.I)
_PREDICATE = re.compile(r"\b(?:was|were|did|had|may|for|during|on behalf|that|which|paid|claimed|made)\b")
_ONE_SUBJECT = re.compile(r" (?:in|of)(?: [\w-]+){1,4} and ")
_ITS_VERB = re.compile(r" (?:in|of)(?: (?!that|which)[\w-]+){1,4} were ")
_ELLIPSIS = re.compile(r"(?:was|were|did) not[ .]*")
_RESTATED = re.compile(rf"^(?: annually| (?:a|per) year)?,? (?:or|to) {_HEDGE}$")
_LISTED = re.compile(
    rf"(?:\band|,|:|\((?:\d|[ivx]+)\)|\bincluding|\bconsist\w+ of)(?: an additional| another)? ?{_HEDGE}$|"
    rf"\b(?:and|,) [\w\s-]{{1,60}} (?:totall?ing|of) {_HEDGE}$|\($"
)


@cache
def cues(domain: Domain) -> _Cues:
    compiled = {}
    for name, phrases in domain.load("amounts", AmountWords):
        if name.endswith("_before"):
            compiled[name] = any_of(phrases, after=rf" {_HEDGE}$")
        elif name.startswith("labelled_"):
            compiled[name] = any_of(phrases, after=r"\$$")
        else:
            compiled[name] = any_of(phrases)
    return compiled


@lru_cache(maxsize=2048)
def read_sums(text: str, domain: Domain) -> list[Sum]:
    money = [figure for figure in figures(text) if figure.kind == "money"]
    found: list[Sum] = []
    last: list[Sum] = []
    plain = _IDLE_COMMAS.sub(lambda idle: idle[0].replace(",", "_" if len(idle[0]) == 2 else " "), flat(text))
    matched = bool(cues(domain)["matched_programme"].search(plain))
    for start, end in split_sentences(text):
        here = [figure for figure in money if start <= figure.start < end]
        last = _sentence(plain, start, end, here, last, cues(domain), matched=matched) if here else []
        last = [_as_before(each, found, plain, cues(domain)) for each in last]
        found += last
    found = [_as_later(each, found[place + 1 :]) for place, each in enumerate(found)]
    return [_as_labelled(each, plain, cues(domain)) for each in found]


def _as_labelled(found: Sum, text: str, cue: _Cues) -> Sum:
    total = found.share_of or found.figure
    lead = text[max(total.start - 80, 0) : total.start + 1]
    if not total.value or not re.search(r"question|error", lead, re.I):
        return found
    if cue["labelled_likely"].search(lead):
        return found._replace(kind="estimated", labelled=True)
    if cue["labelled_known"].search(lead) and found.kind not in ("estimated", "set_aside"):
        return found._replace(kind="confirmed", labelled=True)
    return found


def _as_later(first: Sum, later: list[Sum]) -> Sum:
    """An opening sentence gives the sum bare, and a later one says that it is an estimate, or is still to resolve."""
    figure = first.figure
    same = [each for each in later if each.figure.value == figure.value and figure.value >= 10 * figure.step]
    if first.kind in LOSSES and same and all(each.kind == "set_aside" for each in same):
        return first._replace(kind="set_aside")
    again = next((each for each in same if each.kind == "estimated"), None)
    if first.kind != "confirmed" or again is None:
        return first
    return first._replace(kind="estimated", basis="federal_share" if again.basis == "federal_share" else first.basis)


def _as_before(again: Sum, found: list[Sum], text: str, cue: _Cues) -> Sum:
    """A sum that the text has explained once is the same sum when it comes up again: "refund the $5,170"."""
    figure = again.figure
    first = next((each for each in found if each.figure.value == figure.value), None)
    # A round sum can recur by chance, unless it is the one that is asked back.
    asked_back = cue["repay_before"].search(text, max(figure.start - 50, 0), figure.start)
    if not first or (figure.value < 10 * figure.step and not asked_back):
        return again
    kind = first.kind if again.kind == "confirmed" and first.kind in ("estimated", "set_aside") else again.kind
    return again._replace(kind=kind, basis="federal_share" if first.basis == "federal_share" else again.basis)


def _sentence(
    text: str, start: int, end: int, money: list[Figure], last: list[Sum], cue: _Cues, *, matched: bool
) -> list[Sum]:
    shares = {
        share: total
        for total, share in pairwise(money)
        if _is_share(text[total.end : share.start], text[share.end : end], cue) and share.value <= total.value
    }
    totals = [figure for figure in money if figure not in shares]
    ends = {figure: _past_brackets(text, figure.end) for figure in totals}
    read: dict[Figure, Sum] = {}
    for place, figure in enumerate(totals):
        earlier = read[totals[place - 1]] if place else None
        later = totals[place + 1] if place + 1 < len(totals) else None
        before = text[min(ends[earlier.figure], figure.start) if earlier else start : figure.start]
        after = text[ends[figure] : later.start if later else end]
        lead, tail = _own_words(before, after, first=earlier is None, final=later is None)
        if later and _PART_OF.fullmatch(after):
            # "$5 of the $9 claimed was unallowable": what follows the whole is said of the part.
            tail = _own_words("", text[ends[later] : end], first=True, final=True)[1]
        whole = bool(_OF_THE.search(before.replace("%", " percent")) or (earlier and _PART_OF.fullmatch(before)))
        whole = whole or bool(cue["base_before"].search(lead) or cue["base_after"].match(tail))
        kind = _kind(lead, tail, cue, whole=whole) if figure.value else "unclassified"
        if kind is None and _SAMPLE.search(before):
            kind, whole = "volume", True
        if _ELLIPSIS.fullmatch(tail) and cue["allowable"].search(text, start, figure.start):
            kind = "confirmed"  # "$7 was allowable, but $2 was not"
        parent = None
        if kind is None or (kind == "volume" and not whole and not _surely_volume(lead, tail, cue)):
            if earlier and _in_a_list(before) and not _has_verb(tail) and not cue["allowable"].search(tail):
                kind, parent = earlier.kind, earlier
            elif not earlier and last and (opening := cue["part_of_last"].match(text, start)):
                alike = len({each.kind for each in last}) == 1
                if alike and not cue["volume"].search(text, opening.end(), figure.start):
                    kind, parent = last[0].kind, last[0]
        if earlier and _RESTATED.search(before):
            kind = earlier.kind
        outer = _bracketed_by(figure, read, text, start)
        if outer and (kind is None or (kind == "confirmed" and outer.kind in ("unclassified", "set_aside"))):
            kind, parent = outer.kind, outer
        if kind == "confirmed" and not earlier and last and cue["part_of_last"].match(text, start):
            kind = "set_aside" if all(each.kind == "set_aside" for each in last) else kind
        if kind == "confirmed" and cue["harmless"].search(text, start, end):
            kind = "unclassified"
        if kind in ("confirmed", "volume", None) and _projected(text[start : figure.start], tail, cue):
            recovery = cue["recoverable"].search(f"{lead} {tail}")
            kind = "estimated" if kind == "confirmed" or recovery else kind
        # A part of a Federal share is Federal money too, unless it has a share of its own.
        parent = parent or (read[totals[0]] if earlier and _OF_THE.search(text[start : totals[0].start]) else None)
        federal = figure not in shares.values() and (
            _is_federal(lead, text[figure.end : end], cue, matched=matched)
            or bool(parent and parent.basis == "federal_share" and figure.value <= parent.figure.value)
        )
        read[figure] = Sum(figure, kind or "unclassified", "federal_share" if federal else "total")
    for one, other in pairwise(totals):  # "$5 in this and $7 in that were unallowable"
        joined = _ONE_SUBJECT.fullmatch(text, ends[one], other.start) and _ITS_VERB.match(text, ends[other])
        if joined and read[one].kind == "volume" and read[other].kind in LOSSES:
            read[one] = read[one]._replace(kind=read[other].kind)
    for share, total in shares.items():
        read[share] = Sum(share, read[total].kind, "federal_share", total)
    return [read[figure] for figure in money]


def _past_brackets(text: str, position: int) -> int:
    brackets = re.match(r" ?\([^()]*(?:\([^()]*\))?[^()]{0,12}\)", text[position : position + 90])
    return position + brackets.end() if brackets and not re.fullmatch(r" ?\(\d\)", brackets[0]) else position


def _bracketed_by(figure: Figure, read: dict[Figure, Sum], text: str, start: int) -> Sum | None:
    """The larger sum that brackets break down: "$9 of costs ($5 for this and $4 for that)"."""
    opened = text.rfind("(", start, figure.start)
    if opened < 0 or re.search(r"\)|\bthan\b", text[opened : figure.start]):
        return None
    outer = next((each for each in reversed(read.values()) if each.figure.end <= opened), None)
    return outer if outer and outer.figure.value > figure.value else None


def _own_words(before: str, after: str, *, first: bool, final: bool) -> tuple[str, str]:
    """The words on each side that speak of this figure, and not of its neighbours."""
    lead = _CLAUSE_BEFORE.split(before)[-1]
    if not first and lead == before and len(pieces := _JOINT.split(lead)) > 1:
        lead = pieces[-1]
    tail = _CLAUSE_AFTER.split(after)[0]
    if not final and tail == after and (joints := list(_JOINT.finditer(tail))):
        tail = tail[: joints[-1].start()]
    return lead, tail.strip()


def _kind(lead: str, tail: str, cue: _Cues, *, whole: bool) -> AmountKind | None:
    if cue["not_a_sum_before"].search(lead) or cue["not_a_sum_after"].match(tail):
        return "unclassified"
    if cue["difference_after"].match(tail) and not _names_loss(f"$ {tail}", cue) and not cue["savings"].search(lead):
        return "unclassified"
    if whole and cue["set_aside"].search(" ".join(lead.split()[-9:])):
        return "set_aside"  # "determine what portion of the $9 was allowable"
    if whole:
        # Only what names the sum itself counts: "Of the $9 in overpayments", but not "Of the $9 claimed".
        lead, tail = "", _PREDICATE.split(tail)[0]
    elif _surely_volume(lead, tail, cue) and not (_names_loss(tail, cue) or cue["repay_before"].search(lead)):
        return "volume"
    words = f"{lead.rstrip()} $ {tail}"
    if cue["no_loss"].search(" ".join([*lead.split()[-8:], "$", *tail.split()[:5]])):
        return "unclassified"
    if cue["set_aside"].search(words):
        return "set_aside"
    if cue["savings"].search(words):
        return "savings"
    if re.match(r"(?:that |which )?(?:was|were) ", tail) and cue["allowable"].search(" ".join(tail.split()[:4])):
        return "confirmed" if _names_loss(tail, cue) else "volume"
    if _names_loss(words, cue):
        return "set_aside" if cue["doubtful"].search(words) else "confirmed"
    return "volume" if whole or cue["volume"].search(words) or cue["allowable"].search(words) else None


def _surely_volume(lead: str, tail: str, cue: _Cues) -> bool:
    return bool(cue["volume_before"].search(lead) or cue["volume_after"].match(tail))


def _names_loss(words: str, cue: _Cues) -> bool:
    """ "No overpayments" and "did not identify any unallowable costs" name none."""
    return any(
        not re.search(
            r"\b(?:no|any|not|without|whether|prevent|prevents|avoid|if)(?: [\w-]+)? $", words[: found.start()], re.I
        )
        for found in cue["loss"].finditer(words)
    )


def _in_a_list(between: str) -> bool:
    """Not when whole clauses lie between the two figures."""
    return bool(_LISTED.search(between)) and (";" not in between or len(between) < 150)


def _has_verb(tail: str) -> bool:
    return bool(re.match(r"(?:was|were|is|are|had|has)\b(?! for\b)", tail))


def _projected(sentence_so_far: str, tail: str, cue: _Cues) -> bool:
    return bool(cue["estimated"].search(f"{sentence_so_far.rpartition(';')[2]} {' '.join(tail.split()[:3])}"))


def _is_share(between: str, after: str, cue: _Cues) -> bool:
    """Whether a figure is the Federal share of the one before it."""
    opening = re.search(r"(?:\(|, (?:of which|with|including|or)\b)([^()]{0,50}(?:\(\w+\))?[^()]{0,12})$", between)
    if not opening or len(between) > 140:
        return False
    following = re.split(r"[),;$]", after.removeprefix(",") if "(" in opening[0] else after)[0][:50]
    return bool(
        cue["federal_share"].search(f"{opening[1]} {following}")
        or re.match(r" (?:was |in )?federal\b", following, re.I)
    )


def is_federal_money(lead: str, after: str, cue: _Cues) -> bool:
    """Which makes it the Federal share, in a programme whose cost governments share."""
    return bool(cue["federal_if_matched"].match(after.lstrip()) or cue["federal_if_matched_before"].search(lead))


def _is_federal(lead: str, after: str, cue: _Cues, *, matched: bool) -> bool:
    if cue["base_before"].search(lead):
        return False
    if matched and is_federal_money(lead, after, cue):
        return True
    named = list(cue["federal_share"].finditer(lead))
    if named and len(lead[named[-1].end() :].split()) <= 6 and not re.search(r"\band $", lead[: named[-1].start()]):
        return True
    if named and re.search(rf"\bby {_HEDGE}$", lead):
        return True
    if named and named[0].start() < 6 and re.search(rf"\b(?:was|is|totall?ed|came to) {_HEDGE}$", lead):
        return True
    next_words = re.sub(r"^ ?(?:\(|,|(?:in|of|as|was|for|representing) )? ?(?:the |its )?", "", after)
    unqualified = re.sub(r"^(?:(?:excess|unallowable|improper|additional|Medicaid) )+", "", next_words)
    if (share := cue["federal_share"].match(unqualified)) and "$" not in unqualified[
        share.end() : share.end() + 20
    ].split(")")[0]:
        return True
    return bool(cue["federal_money"].match(after.lstrip()) or cue["federal_money_before"].search(lead))
