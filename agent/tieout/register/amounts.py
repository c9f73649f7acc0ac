"""Every figure of money in a report: its kind, its basis, and whether it is one of the report's main results.

A report names one sum several times, and each time may tell more of what it is. So each mention is weighed by its own
words first. The mentions of one sum are then gathered, and the sum is weighed in the light of the whole report.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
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
_SURE, _EVEN = 0.65, 0.5
"""How likely a result must be, and one that is the likeliest in a statement of fault."""
_POSSIBLE = 0.12
"""A sum that is this likely to be a result may turn out to be its finding's main one."""
_HEADLINE, _LIKELIEST = 0.5, 0.35
"""How likely a headline must be, and that of a finding which has no other."""
_FEDERAL_REFUND = "matched True, asked back, federal"
"""Where governments share a cost, what goes back to the Federal Government is its share."""
_PARTS = 6
"""How many of its smaller neighbours are tried as the parts of a sum."""


class Placed(NamedTuple):
    place: int
    """That of its statement in the reading."""
    statement: Statement
    mention: Mention
    is_own_work: bool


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
    headline: bool = False

    @property
    def kind(self) -> AmountKind:
        if not self.figure.value:
            return "unclassified"
        enough = 0 if self.headline or self.labelled else _EVEN if self.leads and self.in_a_fault else _SURE
        return self.result if _result(self.odds) >= enough else likeliest(self.odds)

    @property
    def result(self) -> AmountKind:
        """What it is, if it is a result at all. The auditors' own verbs outrank the odds."""
        kind = likeliest(self.odds, 0)
        if kind == "savings" and likeliest(self.worded[0]) in LOSSES:  # "... which could have saved $5"
            kind = likeliest(self.worded[0])
        if kind == "confirmed" and self.first.mention.is_estimate:
            kind = "estimated"
        return self.labelled or ("set_aside" if kind == "confirmed" and self.left_open else kind)

    @property
    def first(self) -> Placed:
        return self.mentions[0]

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

    @property
    def left_open(self) -> bool:
        """A recommendation asks someone to settle whether it was allowable."""
        asked = (each.mention for each in self.mentions if each.statement.element == "recommendation")
        return any(each.is_left_open for each in asked)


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
    for rivals in headline_features(groups, document, domain):
        odds = {group: model("amount_headline").probabilities(features)["headline"] for group, features in rivals}
        for group in _headlines(odds):
            group.headline = True
    retold = _retold(groups, document, domain)
    sums: list[Sum] = []
    for group, wording in zip(groups, basis_features(groups, document, domain), strict=True):
        basis = (
            "total"
            if group.shares
            else "federal_share"
            if _FEDERAL_REFUND in wording
            else model("amount_basis").best(wording)[0]
        )
        sums += _sums(group, cast(Basis, basis), retold=group in retold)
    return sorted(sums, key=lambda each: (each.statement, each.start))


def _headlines(odds: Mapping[Group, float]) -> set[Group]:
    """A finding with results nearly always has a main one, and a sum and its parts are never both main."""
    if labelled := {group for group in odds if group.labelled}:
        return {group for group in labelled if group.whole not in labelled}
    enough = min(_HEADLINE, max(_LIKELIEST, *odds.values()))
    chosen = {group for group in odds if odds[group] >= enough}
    chosen -= {group for group in chosen if (_is_mixed(group) or _is_gross(group)) and chosen & {*group.parts}}
    return {group for group in chosen if group.whole not in chosen}


def _is_mixed(whole: Group) -> bool:
    """Its parts are of different kinds, so that no one kind is true of it."""
    kinds = {part.kind for part in whole.parts}
    return len(kinds & set(RESULTS)) > 1 and not (kinds <= set(LOSSES) and whole.first.statement.element in _FAULTS)


def _sums(group: Group, basis: Basis, *, retold: bool) -> Iterator[Sum]:
    kind, asked = group.kind, {each.mention.figure.value for each in group.mentions if _asks_back(each)}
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
    results = (place for place, each in enumerate(statements) if each.element in (*_FAULTS, "clean", "method"))
    begins = next(results, len(statements))
    placed = [
        Placed(place, statement, mention, _is_own_work(statement, document, place > begins))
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


def _is_own_work(statement: Statement, document: Document, begun: bool) -> bool:
    """A loss in the background is someone else's result. A summary's background ends where the audit's work begins."""
    table = document.texts[statement.source].table
    aside = statement.element in ("background", "criteria", "follow_up")
    return statement.speaker == "auditor" and (not aside or table == "findings" or (begun and table != "passages"))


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
        if max(map(_result, group.worded)) >= _POSSIBLE:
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
    flags = {"has a share": group.shares, "part": group.whole, "whole": group.parts}
    return dict.fromkeys([*names, *(name for name, holds in flags.items() if holds)], 1.0) | {_request(group): 2.0}


def _request(group: Group) -> str:
    """What the recommendations want done with the sum, which is the best sign of what it is."""
    if group.left_open:
        return "left open"
    if group.asked_back:
        return "asked back"
    named = any(each.statement.element == "recommendation" for each in group.mentions)
    return "named in a request" if named else "not asked for"


def _leaders(groups: list[Group]) -> dict[int | None, Group]:
    """In each finding, the sum whose own words make it the likeliest result."""
    ranked = sorted(groups, key=lambda group: max(map(_result, group.worded)))
    return {group.first.statement.finding: group for group in ranked}


def kind_features(groups: list[Group]) -> Iterator[dict[str, float]]:
    leaders = _leaders(groups)
    for place, group in enumerate(groups):
        first = group.worded[0]
        worded = next(name for name in ("@whole", "@described", "@bare") if group.has(name))
        features = _setting(group) | _named("first", {kind: _logit(first[kind]) for kind in first})
        features |= _named("most", {kind: _logit(max(odds[kind] for odds in group.worded)) for kind in first})
        features[f"first {likeliest(first, _EVEN)}, {_request(group)}"] = 2
        # A fault that names only one sum names its cost, however plainly: "It paid $9,000 for these claims."
        leader = leaders[group.first.statement.finding]
        rival = "none" if leader is group else "plain" if max(map(_result, leader.worded)) > 0.8 else "doubtful"
        features[f"rival {rival}, in a fault {group.in_a_fault}, {worded}"] = 2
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
            f"matched {matched}, {_request(group)}, {_federal_wording(group)}",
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


def _retold(groups: list[Group], document: Document, domain: Domain) -> set[Group]:
    """The results that are brought in as an earlier audit's, unless this one asks for them back."""
    retelling = amount_words(domain)["retelling_title"].search(document.title)
    return {
        group
        for group in groups
        if group.kind in RESULTS
        and (retelling or ("@earlier_work before" in group.first.mention.features and not group.asked_back))
    }


def headline_features(
    groups: list[Group], document: Document, domain: Domain
) -> Iterator[list[tuple[Group, dict[str, float]]]]:
    """For each finding, the sums that could be its headline: possible results of this audit, in the auditor's words."""
    sources = {each.statement.source for group in groups for each in group.mentions}
    findings = (n for n in sources if document.texts[n].table == "findings")
    cleared = {n for n in findings if amount_words(domain)["nothing_questioned"].search(document.texts[n].text)}
    retold = _retold(groups, document, domain)
    candidates: dict[object, list[Group]] = defaultdict(list)
    for group in groups:
        own = [each.statement for each in group.mentions if each.is_own_work]
        own = own if group.labelled else [each for each in own if each.source not in cleared]
        if own and group.figure.value and group not in retold and (group.labelled or _result(group.odds) >= _POSSIBLE):
            candidates[own[0].finding, group.figure.currency].append(group)
    for found in candidates.values():
        largest = sorted(found, key=lambda group: (group.kind not in RESULTS, -group.figure.value))[:12]
        results = [group for group in found if group in largest and group.kind in RESULTS]
        yield [(group, _headline_features(group, results, document)) for group in largest]


def _headline_features(group: Group, results: list[Group], document: Document) -> dict[str, float]:
    rivals = [other for other in results if other is not group]
    role, request, plain = _role(group, rivals), _request(group), group.kind in RESULTS
    names = [*_standing(group, rivals), f"is {role}", f"is {role}, {request}", f"is {role}, plain {plain}"]
    covered = any(other.asked_back and other.figure.value > group.figure.value for other in rivals)
    names.append(f"uncovered {role == 'its own'}, {request}, a larger is asked back {covered}")
    names += (f"in {each.statement.element}" for each in group.mentions)
    names += (f"first in {group.first.statement.element}", f"{_link(group)} after {min(len(rivals), 1)} rivals")
    if all(document.texts[each.statement.source].table == "passages" for each in group.mentions):
        names += ["only in the full text", f"only in the full text, once {len(group.mentions) == 1}"]
    classes = (name for name in group.first.mention.features if name.endswith("its clause") or " just " in name)
    return (
        dict.fromkeys(names, 1.0)
        | dict.fromkeys(classes, 0.5)
        | {
            "uncovered": 2.0 * (role == "its own"),
            "result": _logit(_result(group.odds)),
            "of the largest": group.figure.value / max(each.figure.value for each in (group, *rivals)),
        }
    )


def _role(group: Group, rivals: list[Group]) -> str:
    """Every result is a main one, unless the report shows that another one covers it."""
    alike = [other for other in rivals if (other.result in LOSSES) == (group.result in LOSSES) and not _is_mixed(other)]
    larger = [other for other in alike if other.figure.value > group.figure.value and not _is_gross(other)]
    later = next((other for other in alike if _position(other) > _position(group)), None)
    link = _link(group)
    earlier = [other for other in larger if _position(other) < _position(group)]
    estimates = {other in earlier for other in larger if other.result == "estimated" and group.result == "confirmed"}
    comes_to_less = later and later.figure.value < group.figure.value and _link(later) in ("net", "consequence")
    roles = {
        "mixed": _is_mixed(group),
        "gross": _is_gross(group),
        "a part": group.whole in larger,
        "a detail": link in ("part", "item") and any(_link(other) != link for other in earlier),
        "an upper bound": group.has("before is and $ between") or group.has("before is to $ from"),
        # The errors in a sample come before the estimate that they give rise to, and are within it.
        "of the sample": estimates and (link != "further" or False in estimates),
        "its own": group.asked_back or link == "further" or any(part in alike for part in group.parts),
        "a step": comes_to_less and link not in ("net", "consequence"),
        "passed over": any(other.asked_back and _link(other) != "part" for other in alike),
    }
    return next((role for role, holds in roles.items() if holds), "its own")


def _is_gross(whole: Group) -> bool:
    """Only one of its parts is a result, as when underpayments are taken off it and a net overpayment is left."""
    results = [part for part in whole.parts if part.kind in RESULTS]
    return len(results) == 1 and not whole.asked_back and (results[0].asked_back or _link(results[0]) != "none")


def _standing(group: Group, rivals: list[Group]) -> Iterator[str]:
    """Its rank among the finding's results, and how the recommendations treat it and them."""
    kind, value, request = group.result, group.figure.value, _request(group)
    larger = [other for other in rivals if other.figure.value > value]
    rank = f"{min(sum(other.result == kind for other in larger), 2)} larger of its kind"
    yield from (kind, rank, f"{rank}, {request}", f"{kind}, {request}")
    yield f"mentions {min(len({each.place for each in group.mentions}), 3)}"
    yield f"first result {all(group.first.place <= other.first.place for other in rivals)}"
    yield f"plain {group.kind in RESULTS}, {min(len(rivals), 1)} rivals, in a fault {group.in_a_fault}"
    yield from (f"{kind} under {other.result}" for other in larger)
    if not larger:
        yield f"{kind}, the largest"
    for other in rivals:
        if other.asked_back and other not in group.parts:
            size = "larger" if other in larger else "smaller"
            yield f"loss {kind in LOSSES}, {request}, a {size} is asked back"
    if any(other.figure.value > 20 * value for other in larger):
        yield f"dwarfed, {request}"


def _position(group: Group) -> tuple[int, int]:
    return group.first.place, group.first.mention.figure.start


def _link(group: Group) -> str:
    """Whether a sum is brought in as one more, as part of the last, or as what the last comes to."""
    features = group.first.mention.features
    if "@net just before" in features:
        return "net"
    if group.first.statement.lead_in is not None and group.first.statement.element != "recommendation":
        return "item"
    links = (name for name in ("part", "further", "consequence") if f"@{name} before" in features)
    return next(links, "none")
