"""Which sums are a report's results, and which of those are its main ones: its own, that no other result covers.

Fitted trees decide both, from how each sum stands among the others of its finding.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from tieout.contracts.register import Document, Statement, words
from tieout.domain.folder import Domain
from tieout.register.elements import EARLIER, FAULTS
from tieout.register.groups import LOSSES, Group, chance_of_result
from tieout.register.mentions import amount_words

Features = dict[str, float]

_HEADLINE = 0.52
_CANDIDATE = 0.04
"""A sum whose words make it less likely than this to be a result is looked at no further."""
_PLAIN = 0.75
"""One that is this likely is plainly a result, even after a word such as "limit"."""
_RIVALS = 25
_LINKS = ("part", "further", "consequence")


def candidates(groups: list[Group]) -> Iterator[list[Group]]:
    """For each finding, the sums that may be results, in the report's order."""
    found: dict[object, list[Group]] = defaultdict(list)
    for group in groups:
        is_rate = group.has("@rate just before") and chance_of_result(group.odds) < _PLAIN
        if group.figure.value and (group.labelled or (chance_of_result(group.odds) >= _CANDIDATE and not is_rate)):
            findings = (each.statement.finding for each in group.mentions if each.statement.finding is not None)
            found[next(findings, None), group.figure.currency].append(group)
    for rivals in found.values():
        for start in range(0, len(rivals), _RIVALS):
            yield rivals[start : start + _RIVALS]


def choose_headlines(odds: Mapping[Group, float]) -> set[Group]:
    """What a finding labels as its questioned costs is its result. A sum and its parts are never both main."""
    if labelled := {group for group in odds if group.labelled}:
        return {group for group in labelled if group.whole not in labelled}
    chosen = {group for group in odds if odds[group] >= _HEADLINE}
    # Nothing is paid back twice, so sums that separate recommendations ask for are separate results.
    asked = {
        group: {each.place for each in group.mentions if each.asks_back} for group in odds if group.chance > _PLAIN
    }
    for group, places in asked.items():
        shared = any(places & asked[other] for other in asked if other is not group)
        if places and not shared and group.whole is None and any(asked.get(other) for other in chosen):
            chosen.add(group)
    for whole, odd in odds.items():
        if parts := chosen.intersection(whole.parts):
            # Like parts are told as their total. Of a mixed or a gross total, the trees decide.
            alike = whole.chance > 0.5 and all(
                part.chance > 0.5 and part.result == whole.result for part in whole.parts
            )
            if alike or (whole in chosen and odd * len(parts) >= sum(odds[part] for part in parts)):
                chosen = (chosen - parts) | {whole}
            else:
                chosen.discard(whole)
    return chosen


def is_retold(group: Group, document: Document, domain: Domain) -> bool:
    """It is brought in as an earlier audit's, and this one does not ask for it back."""
    if all(each.section == EARLIER for each in group.mentions):
        return True
    earlier = "@earlier_work before" in group.first.mention.features and not group.asked_back
    return earlier or bool(amount_words(domain)["retelling_title"].search(document.title))


def may_lead(group: Group, document: Document, domain: Domain) -> bool:
    """The auditors give it as their own, and not in a finding that says it questions nothing."""

    def is_cleared(source: int) -> bool:
        text = document.texts[source]
        return text.table == "findings" and bool(amount_words(domain)["nothing_questioned"].search(text.text))

    in_summary = document.texts[group.first.statement.source].table != "passages"
    own = [each.statement for each in group.mentions if each.statement.speaker == "auditor" or in_summary]
    stands = any(group.labelled or not is_cleared(each.source) for each in own)
    text, figure = words(document, group.first.statement), group.first.mention.figure
    # "It returned only $5 of the $8"
    is_what_was_done = text.endswith("only ", 0, figure.start) and text.startswith(" of the $", figure.end)
    return stands and not is_what_was_done and not is_retold(group, document, domain)


def describe(rivals: list[Group], document: Document, statements: Sequence[Statement]) -> list[Features]:
    """What each sum shows by itself."""
    return [_alone(group, document, statements) for group in rivals]


def result_features(rivals: list[Group], described: list[Features]) -> list[Features]:
    chances = {group: chance_of_result(group.odds) for group in rivals}
    return [own | _among(group, chances) for group, own in zip(rivals, described, strict=True)]


def headline_features(rivals: list[Group], described: list[Features]) -> list[Features]:
    """Once the results are known, the same questions have sharper answers."""
    chances = {group: group.chance for group in rivals}
    return [
        own | _among(group, chances) | {"chance": group.chance} for group, own in zip(rivals, described, strict=True)
    ]


def _alone(group: Group, document: Document, statements: Sequence[Statement]) -> Features:
    first, figure = group.first, group.figure
    near = statements[max(first.place - 3, 0) : first.place]
    names = [
        *(name for name in first.mention.features if name[0] == "@" and not name.startswith(("@both", "@between"))),
        *(f"in {each.statement.element}" for each in group.mentions),
        *(f"in section {each.section}" for each in group.mentions),
        *(f"in {document.texts[each.statement.source].table}" for each in group.mentions),
        *(f"after {each.element}" for each in near[-1:]),
        f"first in {first.statement.element}",
        f"first by {first.statement.speaker}",
        f"bound {figure.bound}",
        group.request,
    ]
    return dict.fromkeys(names, 1.0) | {
        **{f"odds {kind}": odds for kind, odds in group.odds.items()},
        "result": chance_of_result(group.odds),
        "first worded": chance_of_result(group.worded[0]),
        "best worded": max(map(chance_of_result, group.worded)),
        "least worded": min(map(chance_of_result, group.worded)),
        "labelled": bool(group.labelled),
        "size": math.log10(abs(figure.value)),
        "digits": math.log10(abs(figure.value) / figure.step),
        "mentions": len({each.place for each in group.mentions}),
        "federal": 2 if group.shares else first.mention.is_federal,
        "item": first.statement.lead_in is not None,
        "length": first.statement.end - first.statement.start,
        "sure of its statement": first.statement.confidence,
        "faults before": sum(each.element in FAULTS for each in near),
        "faults after": sum(each.element in FAULTS for each in statements[first.place + 1 : first.place + 4]),
        "statements": len(statements),
        "place": first.place / len(statements),
    }


def _among(group: Group, chances: Mapping[Group, float]) -> Features:
    """For each way in which another sum can stand to this one, the chance that such a sum is a result."""
    features: Features = defaultdict(float)
    before = True
    for other, chance in chances.items():
        if other is group:
            before = False
            continue
        features["results"] += chance
        for name in _relations(group, other, before=before):
            features[name] = max(features[name], chance)
    likely = [each.figure.value for each, chance in chances.items() if chance > 0.5]
    features["of the largest"] = group.figure.value / max([group.figure.value, *likely])
    features["its whole"] = chances.get(group.whole, 0) if group.whole else -1
    features["its least part"] = min((chances.get(part, 0) for part in group.parts), default=-1)
    for name, whole in (("its parts", group), ("its whole's parts", group.whole)):
        if whole and whole.parts:
            features[f"{name} differ"] = len({part.result in LOSSES for part in whole.parts}) - 1
            features[f"{name} are asked for"] = sum(part.request != "not asked for" for part in whole.parts)
    return features


def _relations(group: Group, other: Group, *, before: bool) -> Iterator[str]:
    size = "larger" if other.figure.value > group.figure.value else "smaller"
    side = "before" if before else "after"
    kind, its_kind = group.result, other.result
    yield from (size, f"{size} {side}", f"{size} {its_kind}", f"{size}, {other.request}")
    if kind == its_kind or (kind in LOSSES and its_kind in LOSSES):
        yield from (f"alike, {size}", f"alike, {size} {side}", f"alike, {size}, {other.request}")
        yield f"{kind}, {size} {its_kind} {side}"
        yield from (
            f"alike, {size} {side}, {link}" for link in _LINKS if f"@{link} before" in other.first.mention.features
        )
        if other.has("@net just before"):
            yield f"net {side}"
        if other.shares or other.first.mention.is_federal:
            yield f"alike, {size}, federal"
    if other.first.place == group.first.place:
        yield f"{size} {side}, in its sentence"
    if other is group.whole:
        yield f"its whole is {side}"
        yield f"its whole is {other.request}"
