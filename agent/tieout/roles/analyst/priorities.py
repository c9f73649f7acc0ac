"""The order in which themes are worth auditing."""

import math
from collections.abc import Collection, Mapping, Sequence

from tieout.contracts.analysis import Audit, Theme
from tieout.contracts.corpus import Source
from tieout.register.groups import LOSSES

_WEIGHTS = {"recurrence": 4.0, "money": 2.0, "error rate": 1.0, "recency": 1.0, "unfixed": 1.0}
_FADES_IN_YEARS = 10


def priorities(themes: Sequence[Theme], audits: Sequence[Audit], sources: Mapping[int, Source]) -> list[str]:
    """Each measure runs from 0 to 1, against the theme that leads in it."""
    sure = {audit.report_id: audit for audit in audits if not audit.doubtful}
    newest = max((source.year or 0 for source in sources.values()), default=0)
    measures = {theme.id: _measures(theme, sure, sources, newest) for theme in _testable(themes, sure)}
    most = {name: max((one[name] for one in measures.values()), default=0) or 1 for name in _WEIGHTS}
    return sorted(
        measures, key=lambda key: -sum(weight * measures[key][name] / most[name] for name, weight in _WEIGHTS.items())
    )


def _testable(themes: Sequence[Theme], sure: Collection[int]) -> list[Theme]:
    """A cause is tested through what it causes."""
    found = [one for one in themes if one.requirement and any(said.report_id in sure for said in one.excerpts)]
    return [one for one in found if one.nature == "condition"] or [one for one in found if one.excerpts[1:]]


def _measures(theme: Theme, sure: Mapping[int, Audit], sources: Mapping[int, Source], newest: int) -> dict[str, float]:
    """A report that may be off the topic is half a recurrence."""
    found = [sure[one.report_id] for one in theme.excerpts if one.report_id in sure]
    losses = [one.value for audit in found for one in audit.amounts if one.kind in LOSSES and not one.doubt]
    last = max(sources[one.report_id].year or 0 for one in theme.excerpts)
    rates = [one.tested.failed / one.tested.size for one in found if one.tested and one.tested.size]
    return {
        "recurrence": (len(theme.excerpts) + len(found)) / 2,
        "money": math.sqrt(max(losses, default=0)),
        "error rate": max(rates, default=0),
        "recency": max(0, 1 - (newest - last) / _FADES_IN_YEARS),
        "unfixed": sum(one.follow_up_status != "implemented" for one in found) / len(found),
    }
