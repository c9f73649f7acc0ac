"""A report's sums of money, each with all its mentions, its Federal share and its parts."""

import math
import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from tieout.contracts.register import Document, Statement, words
from tieout.contracts.report import AmountKind
from tieout.domain.folder import Domain
from tieout.domain.weights import Classifier
from tieout.register.documents import currency_of
from tieout.register.elements import FAULTS
from tieout.register.mentions import Mention, mentions_in
from tieout.text.figures import Figure, money_in

LOSSES: tuple[AmountKind, ...] = ("confirmed", "estimated")
RESULTS: tuple[AmountKind, ...] = (*LOSSES, "set_aside", "at_risk", "savings")
"""The kinds of sum that an audit can have as its result."""
Odds = Mapping[str, float]
"""The probability of each kind."""
_SURE = 0.7
"""How likely a result must be, unless it is its finding's main one."""
_POSSIBLE = 0.12
"""A sum that is this likely to be a result may have parts."""
_LIST_MARK = re.compile(r"\n\s*(?:[A-Za-z]|\d{1,2})[.)]\s+$")
_PARTS = 6
"""How many of its smaller neighbours are tried as the parts of a sum."""


class Placed(NamedTuple):
    place: int
    """That of its statement in the reading."""
    statement: Statement
    mention: Mention
    section: str
    """As sections.toml names them."""

    @property
    def asks_back(self) -> bool:
        return self.statement.element == "recommendation" and self.mention.is_repaid


@dataclass(eq=False)
class Group:
    """The mentions of one sum and of its Federal share, in the report's order. Ask what it is once it is weighed."""

    figure: Figure
    mentions: list[Placed] = field(default_factory=list)
    shares: set[float] = field(default_factory=set)
    worded: list[Odds] = field(default_factory=list)
    """What each mention is, by its own words."""
    odds: Odds = field(default_factory=dict)
    whole: "Group | None" = None
    """The sum to which it and others add up."""
    parts: "Sequence[Group]" = ()
    chance: float = 0
    """That it is a result of some kind, in the light of the whole report."""
    headline: bool = False

    @property
    def kind(self) -> AmountKind:
        if not self.figure.value:
            return "unclassified"
        return self.result if self.headline or self.labelled or self.chance >= _SURE else likeliest(self.odds, math.inf)

    @property
    def confidence(self) -> float:
        kind = self.kind
        if kind not in RESULTS:
            return self.odds.get(kind, 0)
        return 1.0 if self.labelled else self.chance * self.odds[kind] / chance_of_result(self.odds)

    @cached_property
    def result(self) -> AmountKind:
        """What it is, if it is a result at all. The auditors' own verbs outrank the odds."""
        kind = likeliest(self.odds, 0)
        if kind == "savings" and likeliest(self.worded[0]) in LOSSES:  # "... which could have saved $5"
            kind = likeliest(self.worded[0])
        if kind == "confirmed" and self.first.mention.is_estimate:
            kind = "estimated"
        # Before the finding, "determine the allowability of $5" is only the audit's objective.
        asked = (each for each in self.mentions if each is not self.first or each.statement.element == "recommendation")
        if kind == "confirmed" and any(each.mention.is_undecided for each in asked):
            kind = "set_aside"
        elif kind == "set_aside" and self.asked_back and not self.has("@set_aside"):  # "recover the potential ..."
            kind = "estimated" if self.has("@estimated just before") else "confirmed"
        return self.labelled or kind

    @property
    def first(self) -> Placed:
        return self.mentions[0]

    @property
    def in_a_fault(self) -> bool:
        return any(each.statement.element in (*FAULTS, "recommendation") for each in self.mentions)

    @cached_property
    def labelled(self) -> AmountKind | None:
        return next((each.mention.labelled for each in self.mentions if each.mention.labelled), None)

    def has(self, feature: str) -> bool:
        return any(feature in each.mention.features for each in self.mentions)

    @cached_property
    def asked_back(self) -> bool:
        return any(each.asks_back for each in self.mentions)

    @cached_property
    def left_open(self) -> bool:
        """A recommendation asks someone to settle whether it was allowable."""
        asked = (each.mention for each in self.mentions if each.statement.element == "recommendation")
        return any(each.is_left_open for each in asked)

    @cached_property
    def request(self) -> str:
        """What the recommendations want done with it, which is the best sign of what it is."""
        if self.left_open or self.asked_back:
            return "left open" if self.left_open else "asked back"
        named = any(each.statement.element == "recommendation" for each in self.mentions)
        return "named in a request" if named else "not asked for"


def likeliest(odds: Odds, enough: float = 0.65) -> AmountKind:
    """A false loss is the worst error, so a sum is a result only where that is well over even odds."""
    kinds = RESULTS if chance_of_result(odds) >= enough else ("unclassified", "volume")
    return max(kinds, key=lambda kind: odds.get(kind, 0))


def gather(document: Document, statements: Sequence[Statement], sections: Sequence[str], domain: Domain) -> list[Group]:
    """The report's sums, in the order of their first mention."""
    placed = [
        Placed(place, statement, _priced(mention, document, statement), sections[place] if sections else "")
        for place, statement in enumerate(statements)
        if money_in(text := words(document, statement))
        for mention in mentions_in(text, domain, _opening(document, statements, statement))
    ]
    values = sorted({each.mention.figure.value for each in placed})

    def key(each: Placed, figure: Figure) -> tuple[object, ...]:
        return _key(each, _unrounded(figure, values))

    totals = {key(each, each.mention.figure): total for each in placed if (total := each.mention.share_of)}
    groups: dict[tuple[object, ...], Group] = {}
    for each in placed:
        own = each.mention.figure
        figure = each.mention.share_of or totals.get(key(each, own), own)
        group = groups.setdefault(key(each, figure), Group(figure))
        group.mentions.append(each)
        if each.mention.share_of or key(each, figure) != key(each, own):
            group.shares.add(own.value)
    return list(groups.values())


def _priced(mention: Mention, document: Document, statement: Statement) -> Mention:
    figure, total = mention.figure, mention.share_of
    if (currency := currency_of(figure, document, statement)) == figure.currency:
        return mention
    return mention._replace(
        figure=figure._replace(currency=currency), share_of=total and total._replace(currency=currency)
    )


def _opening(document: Document, statements: Sequence[Statement], statement: Statement) -> str:
    """An item's lead-in, or the label that stands before a statement on its line or on the one above."""
    if statement.lead_in is not None:
        return words(document, statements[statement.lead_in])[-300:] + " (1) "
    before = document.texts[statement.source].text[max(statement.start - 40, 0) : statement.start]
    label = _LIST_MARK.sub("", before).rstrip().rpartition("\n")[2].rpartition(". ")[2]
    return f"{label} " if label and label[-1] not in '.?!”")' else ""


def _key(placed: Placed, figure: Figure) -> tuple[object, ...]:
    """A sum as round as $5 million recurs by chance, so it is the same sum only within a finding."""
    is_round = figure.value < 10 * figure.step
    return figure.value, figure.currency, placed.statement.finding if is_round else None


def _unrounded(figure: Figure, values: list[float]) -> Figure:
    """$2.8 million is the report's $2,780,636, if it has only one such figure."""
    if figure.step < 1000 or figure.value < 10 * figure.step:
        return figure
    half = figure.step / 2
    first = bisect_left(values, figure.value - half)
    near = [value for value in values[first : first + 3] if value <= figure.value + half]
    finer = [value for value in near if value != figure.value]
    return figure._replace(value=finer[0], step=1) if len(finer) == 1 and len(values) < 60 else figure


def weigh_wording(groups: list[Group], model: Classifier) -> None:
    for group in groups:
        group.worded = [model.probabilities(each.mention.features) for each in group.mentions]
    for place, group in enumerate(groups):
        if max(map(chance_of_result, group.worded)) >= _POSSIBLE:
            group.parts = _parts(group, groups[place + 1 : place + 9] + groups[max(place - _PARTS, 0) : place][::-1])
            for part in group.parts:
                part.whole = part.whole or group


def _parts(whole: Group, neighbours: list[Group]) -> Sequence[Group]:
    """A refund with no total of its own is often the sum of the Federal shares."""
    total = whole.figure
    for by_share in (False, True) if whole.asked_back and not whole.shares else (False,):
        values = {each: min(each.shares) if by_share and each.shares else each.figure.value for each in neighbours}
        smaller = [each for each in values if each.figure.currency == total.currency and 0 < values[each] < total.value]
        for count in range(2, _PARTS + 1):
            for parts in combinations(smaller[:_PARTS], count):
                gap = abs(sum(map(values.__getitem__, parts)) - total.value)
                if gap <= 0.03 * total.value and gap <= 1 + sum(each.figure.step for each in (whole, *parts)) / 2:
                    return parts
    return ()


def chance_of_result(odds: Odds) -> float:
    return sum(odds.get(kind, 0) for kind in RESULTS)


def logit(probability: float) -> float:
    return math.log((probability + 0.01) / (1.01 - probability)) / 2


def leaders_of(groups: list[Group]) -> dict[int | None, Group]:
    """In each finding, the sum whose own words make it the likeliest result."""
    ranked = sorted(groups, key=lambda group: max(map(chance_of_result, group.worded)))
    return {group.first.statement.finding: group for group in ranked}
