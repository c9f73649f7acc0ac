"""Figures that are all in the evidence, but have changed places: with each other, their counts or their years."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from tieout.evidence.checks.opposites import contrasts_in
from tieout.evidence.checks.periods import dates_a_report
from tieout.evidence.checks.roles import adds_up
from tieout.evidence.checks.rounding import same
from tieout.evidence.checks.stated import MEASURES, Stated
from tieout.evidence.grounds import Grounds
from tieout.evidence.wording import SOUND, UNSOUND
from tieout.text.figures import figures

Tie = tuple[Stated, Stated, list[Stated]]
"""A figure of the claim, the one figure of the evidence that it can be, and all the figures of that report."""

_WORTH = re.compile(r"(?: [\w-]+){1,5},? (?:totall?ing|worth|valued at|amounting to)(?: [a-z]+){0,2} ")
_ITS_SHARE = re.compile(r",? (?:with|of which|including) (?:a|the) federal share (?:of|was|came to)(?: [a-z]+)? ", re.I)


def exchanged(grounds: Grounds, ties: list[Tie]) -> Iterator[str]:
    if "respectively" in grounds.own or grounds.place.row is not None:
        return
    measures = [tie for tie in ties if tie[0].figure.kind in MEASURES]
    for first, second in combinations(measures, 2):
        if first[2] == second[2] and _crossed(first, second):
            yield f"{first[0].figure.text} and {second[0].figure.text} have changed places: “{first[1].sentence}”"
    for first, second in pairwise(measures):
        between = grounds.own[first[0].figure.end : second[0].figure.start]
        yield from _worth_of_others(first, second, between)
        yield from _share_of_another(first, second, between)
    for claimed, source, others in measures:
        if rival := _of_the_other_side(claimed, source, others):
            yield f"The source says that of {rival.figure.text}, not of {claimed.figure.text}: “{rival.sentence}”"
        yield from _misnamed(grounds, claimed, source)
    yield from _misdated(grounds, measures)


def _crossed(first: Tie, second: Tie) -> bool:
    """Whether the words that tell the two figures apart in the source fit the claim better the other way round."""
    (a, source_a, _), (b, source_b, _) = first, second
    kinds = {(each.figure.kind, each.duration) for each in (a, b, source_a, source_b)}
    if len(kinds) > 1 or a.whole or b.whole or "respectively" in source_a.sentence:
        return False
    if any(each.sum and each.sum.share_of for each in (a, b, source_a, source_b)):
        return False
    counts_a, counts_b = set(source_a.unit) - set(source_b.unit), set(source_b.unit) - set(source_a.unit)
    mine_a, mine_b = set(a.unit[:2]), set(b.unit[:2])
    if mine_a & counts_b and mine_b & counts_a and not (mine_a & counts_a or mine_b & counts_b):
        return True
    only_a, only_b = source_a.near - source_b.near, source_b.near - source_a.near
    straight = len((a.near - b.near) & only_a) + len((b.near - a.near) & only_b)
    one, other = len((a.near - b.near) & only_b), len((b.near - a.near) & only_a)
    return one + other >= straight + (2 if one and other else 3)


def _worth_of_others(first: Tie, second: Tie, between: str) -> Iterator[str]:
    """A count that is given the sum of other items."""
    (a, source_a, others), (b, source_b, _) = first, second
    if a.figure.kind == "count" and b.sum and not (a.whole or a.duration) and _WORTH.fullmatch(between):
        for count, worth in pairwise(others):
            if (
                worth == source_b
                and count.figure.kind == "count"
                and not (count.whole or count.duration or same(count.figure.value, source_a.figure.value))
                and _WORTH.fullmatch(worth.sentence.partition(worth.figure.text)[0].rpartition(count.figure.text)[2])
            ):
                yield f"The source gives {b.figure.text} for {count.figure.text}, not for {a.figure.text}."


def _share_of_another(first: Tie, second: Tie, between: str) -> Iterator[str]:
    """A total that is given the Federal share of another."""
    (a, source_a, others), (b, source_b, _) = first, second
    if a.sum and b.sum and (b.sum.share_of == a.figure or _ITS_SHARE.fullmatch(between)):
        shares = [
            each.figure
            for each in others
            if each.sum and each.sum.share_of and same(each.sum.share_of.value, source_a.figure.value)
        ]
        if shares and not any(same(share.value, source_b.figure.value) for share in shares):
            yield f"The Federal share of {a.figure.text} is {shares[0].text}, not {b.figure.text}."


def _of_the_other_side(claimed: Stated, source: Stated, others: list[Stated]) -> Stated | None:
    """The source sets those that did against those that did not, and the claim gives one the other's figure."""
    if claimed.whole or claimed.duration or source.whole or claimed.figure.kind != source.figure.kind:
        return None
    if claimed.near == source.near or "respectively" in source.sentence:
        return None
    for other in _peers(source, others):
        if claimed.stance and source.stance and claimed.stance == other.stance != source.stance:
            return other
        if _done_by_other(claimed, source, other):
            return other
        # "Did not document $5" and "did not approve $7"
        omission = claimed.denied & other.denied - source.near - {SOUND}
        if omission and source.denied and not claimed.denied & source.denied - {SOUND}:
            return None if adds_up(source, other, others) else other
        if claimed.denied & (other.denied - source.denied) & source.near - {SOUND} and not source.stance:
            return other
    return None


def _done_by_other(claimed: Stated, source: Stated, other: Stated) -> bool:
    """The claim has "refunded 604", where the source has "refunded 532" and "had not refunded 604"."""
    deed = claimed.near & ((source.denied - other.denied) & other.near) - {SOUND, UNSOUND}
    if not deed or claimed.denied or other.stance:
        return False
    return not claimed.stance or bool(deed & set(claimed.lead[-1:]))


def _peers(source: Stated, others: list[Stated]) -> Iterator[Stated]:
    """The other figures of its kind, but for wholes, lengths of time and Federal shares."""
    for other in others:
        apart = other.whole or other.duration or (other.sum and other.sum.share_of)
        if other.figure.kind == source.figure.kind and not apart and not same(other.figure.value, source.figure.value):
            yield other


def _misnamed(grounds: Grounds, claimed: Stated, source: Stated) -> Iterator[str]:
    """ "Underpayments of $5", where the sentence that has the $5 speaks only of overpayments."""
    lead = " ".join(grounds.own[: claimed.figure.start].split()[-3:])
    for said, mine, entries in contrasts_in(lead, grounds.lexicon):
        if len(entries) != 2:
            continue
        other = entries[1] if mine is entries[0] else entries[0]
        given = other.search(source.sentence)
        if given and not (mine.search(source.sentence) or other.search(grounds.own)):
            yield f"The source says “{given[0]}” of {source.figure.text}, not “{said}”."


def _misdated(grounds: Grounds, ties: list[Tie]) -> Iterator[str]:
    """The source dates a sum in its own sentence, and the claim gives it a year from another."""
    sums = [source for claimed, source, _ in ties if claimed.figure.kind == "money"]
    dated = [{each.text for each in figures(source.sentence) if each.kind == "year"} for source in sums]
    if not sums or not all(dated) or len(grounds.sources) > 1:
        return
    allowed = {each.text for _, source, _ in ties for each in figures(source.sentence)}
    allowed |= {each.text for each in figures(grounds.about[len(grounds.quoted) :])}
    years = [each for each in figures(grounds.own) if each.kind == "year" and not dates_a_report(grounds, each)]
    if len(years) > 2:
        return
    for year in years:
        if year.text not in allowed and year.text in grounds.quoted:
            yield f"The source gives {sums[0].figure.text} for {' and '.join(sorted(dated[0]))}, not {year.text}."
