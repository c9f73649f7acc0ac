"""Which sums are a report's main results: those of its own that no other result covers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from tieout.contracts.register import Document
from tieout.domain.folder import Domain
from tieout.register.elements import FAULTS
from tieout.register.groups import LOSSES, POSSIBLE, RESULTS, Group, chance_of_result, logit
from tieout.register.mentions import amount_words

_HEADLINE, _LIKELIEST = 0.5, 0.35
"""How likely a headline must be, and that of a finding which has no other."""


def choose_headlines(odds: Mapping[Group, float]) -> set[Group]:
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
    return len(kinds & set(RESULTS)) > 1 and not (kinds <= set(LOSSES) and whole.first.statement.element in FAULTS)


def retold_sums(groups: list[Group], document: Document, domain: Domain) -> set[Group]:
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
    retold = retold_sums(groups, document, domain)
    candidates: dict[object, list[Group]] = defaultdict(list)
    for group in groups:
        own = [each.statement for each in group.mentions if each.is_own_work]
        own = own if group.labelled else [each for each in own if each.source not in cleared]
        possible = chance_of_result(group.odds) >= POSSIBLE and not group.has("@rate just before")
        if own and group.figure.value and group not in retold and (group.kind in RESULTS or possible):
            candidates[own[0].finding, group.figure.currency].append(group)
    for found in candidates.values():
        # A doubtful sum is taken up only where a recommendation names it, or the finding has no plain result.
        likely = [each for each in found if each.kind in RESULTS or each.asked_back or each.left_open] or found
        largest = sorted(likely, key=lambda group: -group.figure.value)[:12]
        results = [group for group in found if group in largest and group.kind in RESULTS]
        yield [(group, _headline_features(group, results, document)) for group in largest]


def _headline_features(group: Group, results: list[Group], document: Document) -> dict[str, float]:
    rivals = [other for other in results if other is not group]
    role, request, plain = _role(group, rivals), group.request, group.kind in RESULTS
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
            "result": logit(chance_of_result(group.odds)),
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
    kind, value, request = group.result, group.figure.value, group.request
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
