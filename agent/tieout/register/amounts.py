"""Every figure of money in a report: its kind, its basis, and whether it is one of the report's main results.

A report names one sum several times, and each time may tell more of what it is. So each mention is weighed by its own
words first. The mentions of one sum are then gathered, and the sum is weighed in the light of the whole report.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple, cast

from tieout.contracts.register import Document, Statement, Sum, words
from tieout.contracts.report import AmountKind, Basis
from tieout.domain.folder import Domain
from tieout.domain.weights import Classifier
from tieout.register.mentions import Mention, amount_words, mentions_in
from tieout.text.figures import Figure, money_in

LOSSES: tuple[AmountKind, ...] = ("confirmed", "estimated")
RESULTS: tuple[AmountKind, ...] = (*LOSSES, "set_aside", "at_risk", "savings")
"""The kinds of sum that an audit can have as its result."""

Odds = Mapping[str, float]
"""The probability of each kind."""

_FAULTS = ("condition", "cause", "effect")
_FURTHER = frozenset(
    f"{where} {word}" for where in ("opens", "sentence") for word in ("addit", "also", "further", "furthermor", "anoth")
)
_OF_THAT = frozenset(
    f"sentence {word}" for word in ("specif", "includ", "consist", "exampl", "remain", "outstand", "this", "these")
)
_SURE, _EVEN = 0.65, 0.5
"""How likely a result must be, and one that is the likeliest in a statement of fault."""
_PARTS = 6
"""How many of its smaller neighbours are tried as the parts of a sum."""


class Placed(NamedTuple):
    place: int
    """That of its statement in the reading."""
    statement: Statement
    mention: Mention


@dataclass(eq=False)
class Group:
    """The mentions of one sum and of its Federal share, in the report's order."""

    figure: Figure
    mentions: list[Placed] = field(default_factory=list)
    shares: set[float] = field(default_factory=set)
    worded: list[Odds] = field(default_factory=list)
    """What each mention is, by its own words."""
    odds: Odds = field(default_factory=dict)
    leads: bool = False
    """No other sum of its finding is likelier, by its own words, to be a result."""
    whole: "Group | None" = None
    """The sum to which it and others add up."""
    parts: "Sequence[Group]" = ()

    @property
    def kind(self) -> AmountKind:
        if not self.figure.value:
            return "unclassified"
        return self.labelled or likeliest(self.odds, _EVEN if self.leads and self.in_a_fault else _SURE)

    @property
    def in_a_fault(self) -> bool:
        return any(each.statement.element in (*_FAULTS, "recommendation") for each in self.mentions)

    @property
    def labelled(self) -> AmountKind | None:
        return next((each.mention.labelled for each in self.mentions if each.mention.labelled), None)

    def has(self, feature: str) -> bool:
        return any(feature in each.mention.features for each in self.mentions)

    @property
    def asked_back(self) -> bool:
        return any(map(_asks_back, self.mentions))


def _asks_back(placed: Placed) -> bool:
    return placed.statement.element == "recommendation" and placed.mention.is_repaid


def likeliest(odds: Odds, enough: float = _SURE) -> AmountKind:
    """A false loss is the worst error, so a sum is a result only where that is well over even odds."""
    kinds = RESULTS if _result(odds) >= enough else ("unclassified", "volume")
    return max(kinds, key=lambda kind: odds.get(kind, 0))


def read_amounts(document: Document, statements: Sequence[Statement], domain: Domain) -> list[Sum]:
    groups = gather(document, statements, domain)
    sums = judge(groups, document, domain, lambda name: domain.weights(name, Classifier)) if groups else []
    if any(each.refund for each in sums) or not any(each.headline for each in sums):
        return sums
    # "Refund the overpayments" names no figure, and means the finding's main loss.
    pattern = amount_words(domain)["repay_it"]
    asking = {
        one.finding for one in statements if one.element == "recommendation" and pattern.search(words(document, one))
    }
    return [
        each.model_copy(update={"refund": True})
        if each.headline and each.kind in LOSSES and {None, statements[each.statement].finding} & asking
        else each
        for each in sums
    ]


def judge(groups: list[Group], document: Document, domain: Domain, model: Callable[[str], Classifier]) -> list[Sum]:
    weigh_wording(groups, model("amount_wording"))
    for group, features in zip(groups, kind_features(groups), strict=True):
        group.odds = model("amount_kind").probabilities(features)
    headlines: set[Group] = set()
    for rivals in headline_features(groups, document, domain):
        odds = {group: model("amount_headline").probabilities(features)["headline"] for group, features in rivals}
        headlines |= _headlines(odds)
    retold = _retold(groups, document, domain)
    sums: list[Sum] = []
    for group, wording in zip(groups, basis_features(groups, document, domain), strict=True):
        basis = "total" if group.shares else model("amount_basis").best(wording)[0]
        sums += _sums(group, cast(Basis, basis), headline=group in headlines, retold=group in retold)
    return sorted(sums, key=lambda each: (each.statement, each.start))


def _headlines(odds: Mapping[Group, float]) -> set[Group]:
    """A finding with results nearly always has a main one, and the parts of a headline sum are none."""
    if labelled := {group for group in odds if group.labelled}:
        return {group for group in labelled if group.whole not in labelled}
    enough = min(0.5, max(0.3, *odds.values()))
    chosen = {group for group in odds if odds[group] >= enough}
    # "It also claimed $3 million ... refund the $3 million" comes on top of an estimate, and is no part of it.
    if estimates := [group.mentions[0].place for group in chosen if group.kind == "estimated"]:
        later = (group for group in odds if group.asked_back and group.mentions[0].place > min(estimates))
        chosen |= {group for group in later if group.mentions[0].mention.features & _FURTHER}
    return {group for group in chosen if not (group.whole and group.whole in chosen and group.whole.kind == group.kind)}


def _sums(group: Group, basis: Basis, *, headline: bool, retold: bool) -> Iterator[Sum]:
    kind, asked = group.kind, {each.mention.figure.value for each in group.mentions if _asks_back(each)}
    if asked - group.shares or (group.parts and all(part.asked_back for part in group.parts)):
        asked |= {each.mention.figure.value for each in group.mentions}
    marked = _best_mentions(group) if headline else []
    for placed in group.mentions:
        figure, total = placed.mention.figure, placed.mention.share_of
        is_share = total is not None or _is_share(group, figure)
        yield Sum(
            statement=placed.place,
            start=figure.start,
            end=figure.end,
            value=figure.value,
            currency=figure.currency or "USD",
            kind=kind,
            basis="federal_share" if is_share else basis,
            headline=placed in marked,
            hedge=figure.hedge,
            share_of=(total or group.figure).value if is_share else None,
            refund=figure.value in asked and not retold,
            retold=retold,
            confidence=round(group.odds.get(kind, 0), 2),
        )


def _is_share(group: Group, figure: Figure) -> bool:
    return figure.value in group.shares and figure.value != group.figure.value


def _best_mentions(group: Group) -> list[Placed]:
    """Of the total and of its share: the first in the auditor's findings that says what the sum is."""
    kind = group.kind
    ranked = sorted(
        zip(group.mentions, group.worded, strict=True),
        key=lambda pair: (
            pair[0].statement.speaker != "auditor",
            pair[0].statement.element not in _FAULTS,
            pair[1].get(kind, 0) < 0.5,
        ),
    )
    best: dict[bool, Placed] = {}
    for placed, _ in ranked:
        best.setdefault(bool(placed.mention.share_of) or _is_share(group, placed.mention.figure), placed)
    return list(best.values())


def gather(document: Document, statements: Sequence[Statement], domain: Domain) -> list[Group]:
    """The report's sums, in the order of their first mention."""
    placed = [
        Placed(place, statement, mention)
        for place, statement in enumerate(statements)
        if money_in(text := words(document, statement))
        for mention in mentions_in(text, domain, _opening(document, statements, statement))
    ]
    totals = {_key(each, each.mention.figure): total for each in placed if (total := each.mention.share_of)}
    exact = sorted({each.mention.figure.value for each in placed})
    groups: dict[tuple[object, ...], Group] = {}
    for each in placed:
        figure = each.mention.share_of or totals.get(_key(each, each.mention.figure), each.mention.figure)
        group = groups.setdefault(_key(each, _unrounded(figure, exact)), Group(figure))
        group.mentions.append(each)
        if each.mention.share_of:
            group.shares.add(each.mention.figure.value)
    return list(groups.values())


def _opening(document: Document, statements: Sequence[Statement], statement: Statement) -> str:
    """An item's lead-in, or the label that stands before a statement on its line or on the one above."""
    if statement.lead_in is not None:
        return words(document, statements[statement.lead_in])[-300:] + " (1) "
    before = document.texts[statement.source].text[max(statement.start - 40, 0) : statement.start]
    label = before.rstrip().rpartition("\n")[2].rpartition(". ")[2]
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
    for group in _leaders(groups).values():
        group.leads = True
    for place, group in enumerate(groups):
        if max(map(_result, group.worded)) >= 0.2:
            group.parts = _parts(group, groups[place + 1 : place + 9] + groups[max(place - 4, 0) : place])
            for part in group.parts:
                part.whole = part.whole or group


def _parts(whole: Group, neighbours: list[Group]) -> Sequence[Group]:
    total = whole.figure
    smaller = [each for each in neighbours if each.figure.currency == total.currency]
    smaller = [each for each in smaller if 0 < each.figure.value < total.value][:_PARTS]
    for count in range(2, len(smaller) + 1):
        for parts in combinations(smaller, count):
            slack = min(1 + (total.step + sum(part.figure.step for part in parts)) / 2, 0.03 * total.value)
            if abs(sum(part.figure.value for part in parts) - total.value) <= slack:
                return parts
    return ()


def _result(odds: Odds) -> float:
    return sum(odds.get(kind, 0) for kind in RESULTS)


def _named(name: str, odds: Odds) -> dict[str, float]:
    return {f"{name} {kind}": probability for kind, probability in odds.items()}


def _logit(probability: float) -> float:
    return math.log((probability + 0.01) / (1.01 - probability)) / 2


def _setting(group: Group) -> dict[str, float]:
    """Who names the sum, in what kind of statement, and with what classes of words."""
    # A sentence that clears one sum often faults the next, so "clean" says nothing of a figure.
    elements = [each.statement.element.replace("clean", "condition") for each in group.mentions]
    names = {f"first in {elements[0]}", *(f"in {element}" for element in elements)}
    names |= {f"by {each.statement.speaker}" for each in group.mentions}
    names |= {
        name
        for each in group.mentions
        for name in each.mention.features
        if name[0] == "@" and not name.startswith(("@both", "@between"))
    }
    flags = {"asked back": group.asked_back, "has a share": group.shares, "part": group.whole, "whole": group.parts}
    return dict.fromkeys([*names, *(name for name, holds in flags.items() if holds)], 1.0)


def _leaders(groups: list[Group]) -> dict[int | None, Group]:
    """In each finding, the sum whose own words make it the likeliest result."""
    ranked = sorted(groups, key=lambda group: max(map(_result, group.worded)))
    return {group.mentions[0].statement.finding: group for group in ranked}


def kind_features(groups: list[Group]) -> Iterator[dict[str, float]]:
    leaders = _leaders(groups)
    for place, group in enumerate(groups):
        first = group.worded[0]
        worded = next(name for name in ("@whole", "@described", "@bare") if group.has(name))
        features = _setting(group) | _named("first", {kind: _logit(first[kind]) for kind in first})
        features |= _named("most", {kind: _logit(max(odds[kind] for odds in group.worded)) for kind in first})
        # A fault that names only one sum names its cost, however plainly: "It paid $9,000 for these claims."
        leader = leaders[group.mentions[0].statement.finding]
        rival = "none" if leader is group else "plain" if max(map(_result, leader.worded)) > 0.8 else "doubtful"
        features[f"rival {rival}, in a fault {group.in_a_fault}, {worded}"] = 2
        features |= _named("its whole", group.whole.worded[0] if group.whole else {})
        features |= _named("its part", group.parts[0].worded[0] if group.parts else {})
        for side, others in (("last", groups[max(place - 1, 0) : place]), ("next", groups[place + 1 : place + 2])):
            for other in others:
                apart = abs(other.mentions[0].place - group.mentions[0].place)
                size = "larger" if other.figure.value > group.figure.value else "smaller"
                if apart < 2:
                    features |= _named(f"{worded}, {side} is {size}, {apart} apart", other.worded[0])
        yield features


def basis_features(groups: list[Group], document: Document, domain: Domain) -> Iterator[set[str]]:
    pattern = amount_words(domain)["matched_programme"]
    matched = any(pattern.search(text[:3000]) for text in (document.title, *(each.text for each in document.texts[:3])))
    setting = f"matched {matched}, shares {any(group.shares for group in groups)}"
    for place, group in enumerate(groups):
        own = {name for each in group.mentions for name in each.mention.features}
        federal = {name for name in own if name.startswith("@federal")}
        kin = {
            "last": groups[place - 1] if place else None,
            "whole": group.whole,
            "part": next(iter(group.parts), None),
        }
        yield {
            setting,
            *(name for name in own if name.startswith(("before", "after", "near"))),
            *federal,
            *(f"{name}, matched {matched}" for name in federal),
            *(f"{name} is {_federal_wording(other)}, matched {matched}" for name, other in kin.items() if other),
        }


def _federal_wording(group: Group) -> str:
    if group.shares:
        return "divided"
    near = (f"@federal_{name} {side}, in its clause" for name in ("share", "money") for side in ("before", "after"))
    return "federal" if any(map(group.has, near)) else "plain"


def _retold(groups: list[Group], document: Document, domain: Domain) -> set[Group]:
    """The results that are brought in as an earlier audit's, unless this one asks for them back."""
    retelling = amount_words(domain)["retelling_title"].search(document.title)
    return {
        group
        for group in groups
        if group.kind in RESULTS
        and (retelling or ("@earlier_work before" in group.mentions[0].mention.features and not group.asked_back))
    }


def headline_features(
    groups: list[Group], document: Document, domain: Domain
) -> Iterator[list[tuple[Group, dict[str, float]]]]:
    """For each finding, the sums that could be its headline: results of this audit, in the auditor's words."""
    sources = {each.statement.source for group in groups for each in group.mentions}
    cleared = {n for n in sources if amount_words(domain)["nothing_questioned"].search(document.texts[n].text)}
    cleared = {n for n in cleared if document.texts[n].table == "findings"}
    retold = _retold(groups, document, domain)
    rivals: dict[object, list[Group]] = defaultdict(list)
    for group in groups:
        own = [each.statement for each in group.mentions if _is_own_work(each.statement, document)]
        if group.kind in RESULTS and group not in retold and any(each.source not in cleared for each in own):
            rivals[own[0].finding, group.figure.currency].append(group)
    for results in rivals.values():
        largest = sorted(results, key=lambda group: -group.figure.value)[:12]
        yield [(group, _headline_features(group, largest, results[0], document)) for group in largest]


def _is_own_work(statement: Statement, document: Document) -> bool:
    """A loss in a report's background is someone else's result. In a finding, a bare sentence may give its cost."""
    aside = statement.element in ("background", "criteria", "follow_up")
    return statement.speaker == "auditor" and (not aside or document.texts[statement.source].table == "findings")


def _headline_features(group: Group, rivals: list[Group], first: Group, document: Document) -> dict[str, float]:
    names = [
        *(name for name in _setting(group) if not name.startswith("@")),
        *_standing(group, rivals, first, document),
    ]
    return dict.fromkeys(names, 1.0) | {
        "result": _logit(_result(group.odds)),
        "its own kind": _logit(group.odds.get(group.kind, 0)),
        "of the largest": group.figure.value / rivals[0].figure.value,
    }


def _standing(group: Group, rivals: list[Group], first: Group, document: Document) -> Iterator[str]:
    kind, opening = group.kind, group.mentions[0]
    larger = rivals[: rivals.index(group)]
    alike = [other for other in larger if other.kind == kind]
    rank = f"{min(len(alike), 2)} larger of its kind"
    yield from (kind, rank, f"{rank}, asked back {group.asked_back}")
    yield f"mentions {min(len({each.place for each in group.mentions}), 3)}"
    yield f"first result {group is first}"
    yield from (f"{kind} under {other.kind}" for other in larger)
    if not larger:
        yield f"{kind}, the largest"
    if any(other.asked_back for other in rivals) and not group.asked_back:
        yield f"{kind}, another is asked back"
    if any(other.mentions[0].place == opening.place for other in alike):
        yield "beside a larger of its kind"
    if group.whole in rivals:
        yield f"part of {'its' if group.whole and group.whole.kind == kind else 'another'} kind"
    if group.parts:
        yield f"whole of {'one kind' if all(part.kind == kind for part in group.parts) else 'several kinds'}"
    if all(document.texts[each.statement.source].table == "passages" for each in group.mentions):
        yield "only in the full text"
    further = bool(opening.mention.features & _FURTHER)
    if further:
        yield f"a further sum, {min(len(larger), 1)} larger"
    if opening.mention.features & _OF_THAT:
        yield "part of the last"
    if larger and group.figure.value < larger[0].figure.value / 20:
        yield f"dwarfed, {min(len(alike), 1)} larger of its kind"
    # The errors in a sample come before the estimate that they give rise to, and are within it.
    if kind == "confirmed" and (estimate := next((other for other in larger if other.kind == "estimated"), None)):
        order = "before" if opening.place <= estimate.mentions[0].place else "after"
        yield from (f"{order} an estimate", f"{order} an estimate, further {further}")
        yield f"under an estimate, of the sample {group.has('sentence sampl')}"
        yield f"{order} an estimate, both asked back {group.asked_back and estimate.asked_back}"
