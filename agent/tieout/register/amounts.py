"""Every figure of money in a report: its kind, its basis, and whether it is one of the report's main results.

A report names one sum several times, and each time may tell more of what it is. So each mention is weighed by its own
words first. The mentions of one sum are then gathered, and the sum is weighed in the light of the whole report.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tieout.contracts.register import Document, Statement, Sum, words
from tieout.contracts.report import Basis
from tieout.domain.folder import Domain
from tieout.domain.trees import Trees
from tieout.domain.weights import Classifier
from tieout.register.elements import FAULTS
from tieout.register.groups import (
    LOSSES,
    RESULTS,
    Group,
    Odds,
    Placed,
    chance_of_result,
    gather,
    leaders_of,
    likeliest,
    logit,
    weigh_wording,
)
from tieout.register.headlines import (
    candidates,
    choose_headlines,
    describe,
    headline_features,
    is_retold,
    may_lead,
    result_features,
)
from tieout.register.mentions import amount_words
from tieout.text.figures import Figure
from tieout.text.stems import stems

_EVEN = 0.5
_FEDERAL_REFUND = "matched True, asked back, federal"
"""Where governments share a cost, what goes back to the Federal Government is its share."""


class Models(NamedTuple):
    """Each is the file weights/amount_NAME.json."""

    wording: Classifier
    kind: Classifier
    basis: Classifier
    result: Trees
    headline: Trees

    @classmethod
    def of(cls, domain: Domain) -> "Models":
        return cls(*(domain.weights(f"amount_{name}", kind) for name, kind in cls.__annotations__.items()))


def read_amounts(
    document: Document, statements: Sequence[Statement], domain: Domain, sections: Sequence[str] = ()
) -> list[Sum]:
    """`sections` has that of each statement, where the report has any."""
    groups = gather(document, statements, sections, domain)
    sums = judge(groups, document, statements, domain, Models.of(domain)) if groups else []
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


def judge(
    groups: list[Group], document: Document, statements: Sequence[Statement], domain: Domain, models: Models
) -> list[Sum]:
    weigh_wording(groups, models.wording)
    for group, features in zip(groups, kind_features(groups, document, domain), strict=True):
        group.odds = models.kind.probabilities(features)
    for rivals in candidates(groups):
        described = describe(rivals, document, statements)
        for group, chance in zip(rivals, models.result.of_rows(result_features(rivals, described)), strict=True):
            group.chance = chance
        odds = zip(rivals, models.headline.of_rows(headline_features(rivals, described)), strict=True)
        leading = {group: group.chance * odd for group, odd in odds if may_lead(group, document, domain)}
        for group in choose_headlines(leading):
            group.headline = True
    sums: list[Sum] = []
    for group, wording in zip(groups, basis_features(groups, document, domain), strict=True):
        is_share = _FEDERAL_REFUND in wording or models.basis.best(wording)[0] == "federal_share"
        retold = group.kind in RESULTS and is_retold(group, document, domain)
        sums += _sums(group, "federal_share" if is_share and not group.shares else "total", retold=retold)
    return sorted(sums, key=lambda each: (each.statement, each.start))


def _sums(group: Group, basis: Basis, *, retold: bool) -> Iterator[Sum]:
    kind, asked = group.kind, {each.mention.figure.value for each in group.mentions if each.asks_back}
    if asked - group.shares or (group.parts and all(part.asked_back for part in group.parts)):
        asked |= {each.mention.figure.value for each in group.mentions}
    marked = _best_mentions(group) if group.headline else []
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
            confidence=round(group.confidence, 2),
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
            pair[0].statement.element not in FAULTS,
            pair[1].get(kind, 0) < 0.5,
        ),
    )
    best: dict[bool, Placed] = {}
    for placed, _ in ranked:
        best.setdefault(bool(placed.mention.share_of) or _is_share(group, placed.mention.figure), placed)
    return list(best.values())


def _named(name: str, odds: Odds) -> dict[str, float]:
    return {f"{name} {kind}": probability for kind, probability in odds.items()}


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
    flags = {"has a share": group.shares, "part": group.whole, "whole": group.parts}
    return dict.fromkeys([*names, *(name for name, holds in flags.items() if holds)], 1.0) | {group.request: 2.0}


def kind_features(groups: list[Group], document: Document, domain: Domain) -> Iterator[dict[str, float]]:
    leaders = leaders_of(groups)
    # The subject tells much: overstated wages or pension assets are no loss.
    title = {f"title {stem}": 0.7 for stem in stems(document.title)}
    sampled = any(amount_words(domain)["sample"].search(each.text, 0, 6000) for each in document.texts[:3])
    for place, group in enumerate(groups):
        first = group.worded[0]
        worded = next(name for name in ("@whole", "@described", "@bare") if group.has(name))
        features = _setting(group) | _named("first", {kind: logit(first[kind]) for kind in first})
        features |= _named("most", {kind: logit(max(odds[kind] for odds in group.worded)) for kind in first})
        doubted = group.has("@doubtful after, in its clause") or group.has("@doubtful before, in its clause")
        for sign in (group.request, f"doubted {doubted}", f"estimated {group.has('@estimated just before')}"):
            features[f"first {likeliest(first, _EVEN)}, {sign}"] = 2
        # A fault that names only one sum names its cost, however plainly: "It paid $9,000 for these claims."
        leader = leaders[group.first.statement.finding]
        rival = (
            "none" if leader is group else "plain" if max(map(chance_of_result, leader.worded)) > 0.8 else "doubtful"
        )
        features[f"rival {rival}, in a fault {group.in_a_fault}, {worded}"] = 2
        features |= title | {f"sampled {sampled}, {group.figure.hedge}": 1.5, f"section {group.first.section}": 1}
        features |= _named("its whole", group.whole.worded[0] if group.whole else {})
        features |= _named("its part", group.parts[0].worded[0] if group.parts else {})
        for side, others in (("last", groups[max(place - 1, 0) : place]), ("next", groups[place + 1 : place + 2])):
            for other in others:
                apart = abs(other.first.place - group.first.place)
                size = "larger" if other.figure.value > group.figure.value else "smaller"
                if apart < 2:
                    features |= _named(f"{worded}, {side} is {size}, {apart} apart", other.worded[0])
        yield features


def basis_features(groups: list[Group], document: Document, domain: Domain) -> Iterator[set[str]]:
    pattern = amount_words(domain)["matched_programme"]
    matched = any(pattern.search(text[:3000]) for text in (document.title, *(each.text for each in document.texts[:3])))
    setting = f"matched {matched}, shares {any(group.shares for group in groups)}"
    wordings = Counter(map(_federal_wording, groups))
    for place, group in enumerate(groups):
        own = {name for each in group.mentions for name in each.mention.features}
        federal = {name for name in own if name.startswith("@federal")}
        others = wordings["federal"] > (_federal_wording(group) == "federal")
        kin = {
            "last": groups[place - 1] if place else None,
            "whole": group.whole,
            "part": next(iter(group.parts), None),
        }
        yield {
            setting,
            f"matched {matched}, {group.request}, {_federal_wording(group)}",
            f"{setting}, others are federal {others}, {group.kind in RESULTS}",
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
