"""A count of the corpus must be its metric's value, exactly and in the same unit."""

import re
from collections.abc import Iterator

from tieout.contracts.query import Metric
from tieout.evidence.checks.rounding import same, says
from tieout.evidence.checks.stated import Stated
from tieout.evidence.grounds import Grounds
from tieout.text.figures import Figure
from tieout.text.stems import stem

_UNITS = {"money": "dollars", "percent": "percent", "fraction": "percent"}
_PAST_UNIT = re.compile(r"in|of|and|with|ha[dsv]e?|was|were|are|did|found|made|gave|(?:contain|includ|report|offer)ed")
"""What follows one of these is not what was counted: "28 had adverse findings"."""


def backed(grounds: Grounds) -> Iterator[str]:
    """A count of reports that rests on quotations has one from each report."""
    for metric in grounds.metrics:
        if not metric.evidence:
            continue
        if unknown := [name for name in metric.evidence if name not in grounds.pool]:
            yield f"Metric {metric.id} rests on evidence that does not exist: {', '.join(unknown[:5])}."
        elif _unit(grounds, metric.unit) in ("report", ""):
            reports = {grounds.pool[name].report_id for name in metric.evidence}
            if metric.value != len(reports):
                yield f"Metric {metric.id} is {metric.value}, but its quotations come from {len(reports)} reports."


def measured(grounds: Grounds, claimed: list[Stated]) -> set[Figure]:
    """The figures that are metrics. One metric serves twice only if none of its unit goes unstated."""
    numbers = [metric for metric in grounds.metrics if _number(metric) is not None]
    if not numbers:
        return set()
    unused = list(numbers)
    tied, again = set(), []
    for each in claimed:
        fits = [metric for metric in numbers if _fits(grounds, each, metric)]
        if first := next((metric for metric in fits if metric in unused), None):
            unused.remove(first)
            tied.add(each.figure)
        elif fits:
            again.append((each.figure, fits[0]))
        elif each.figure.kind in ("percent", "fraction") and _is_ratio(each.figure, numbers):
            tied.add(each.figure)
    return tied | {
        figure
        for figure, metric in again
        if all(other.unit != metric.unit or other.value == metric.value for other in unused)
    }


def unit_of(grounds: Grounds, claimed: Stated) -> str | None:
    """What the claim says that a number counts, if that is something a metric can count."""
    known = {*grounds.lexicon.units.values(), *(_unit(grounds, metric.unit) for metric in grounds.metrics)}
    end = (claimed.of or claimed.figure).end
    for word in [word for word in grounds.words if word.start >= end][:3]:
        if any(mark in grounds.own[end : word.start] for mark in ",;:().0123456789") or _PAST_UNIT.fullmatch(word.text):
            break
        # "State" is an adjective in "3 State audits".
        if (unit := _unit(grounds, word.text)) in known and (word.text.endswith("s") or claimed.figure.value == 1):
            return unit
    return None


def counts_the_corpus(grounds: Grounds, claimed: Stated) -> bool:
    """A count in the unit of a cited metric is that metric's to give, whatever the quotations hold."""
    if claimed.figure.kind != "count" or grounds.claim.kind != "computed" or claimed.figure.text.lower() == "one":
        return False
    return unit_of(grounds, claimed) in {_unit(grounds, metric.unit) for metric in grounds.metrics}


def unmatched(grounds: Grounds, claimed: Stated) -> str:
    unit = unit_of(grounds, claimed)
    said = f"{claimed.figure.text} {unit}s" if unit else claimed.figure.text
    values = "; ".join(f"{metric.id} = {metric.value} {metric.unit} ({metric.label})" for metric in grounds.metrics[:8])
    return f"{said} does not agree with the cited metrics: {values}."


def _fits(grounds: Grounds, claimed: Stated, metric: Metric) -> bool:
    figure, value = claimed.figure, _number(metric)
    if value is None or figure.kind in ("code", "day"):
        return False
    if figure.kind in _UNITS:
        # A sum keeps two digits at least: with fewer, a changed digit could pass for rounding.
        precise = figure._replace(step=min(figure.step, 10.0 ** (len(str(int(abs(value)))) - 2)))
        return metric.unit in (_UNITS[figure.kind], "") and says(
            precise if figure.text[-1].isdigit() else figure, abs(value)
        )
    if not same(figure.value, abs(value)) and (
        float(value).is_integer() or abs(figure.value - abs(value)) > min(figure.step, 1) / 2
    ):
        return False
    if (
        figure.bound in ("above", "below", "nearly")
        and same(figure.value, value)
        and figure.hedge not in ("at least", "up to")
    ):
        return False
    unit = unit_of(grounds, claimed)
    if metric.unit == "year":
        return figure.kind == "year" or unit in (None, "year")
    return unit is None or not metric.unit or unit == _unit(grounds, metric.unit)


def _is_ratio(figure: Figure, metrics: list[Metric]) -> bool:
    values = [(metric.unit, _number(metric) or 0) for metric in metrics if metric.unit != "year"]
    return any(
        says(figure, 100 * part / whole)
        for unit, part in values
        for other, whole in values
        if unit == other and 0 <= part <= whole and whole and (part < whole or values.count((unit, part)) > 1)
    )


def _number(metric: Metric) -> float | None:
    return None if isinstance(metric.value, str | bool | None) else metric.value


def _unit(grounds: Grounds, name: str) -> str:
    root = stem(name.rpartition(" ")[2])
    return grounds.lexicon.units.get(root, root)
