"""The order in which themes are worth auditing."""

import math
from collections.abc import Mapping, Sequence

from tieout.contracts.analysis import Audit, Theme
from tieout.contracts.corpus import Source
from tieout.register.groups import LOSSES

_WEIGHTS = {"recurrence": 4.0, "money": 2.0, "error rate": 1.0, "recency": 1.0, "unfixed": 1.0}
_FADES_IN_YEARS = 10


def priorities(themes: Sequence[Theme], audits: Sequence[Audit], sources: Mapping[int, Source]) -> list[str]:
    """Each measure runs from 0 to 1, against the theme that leads in it. A cause is tested through what it causes."""
    by_id = {audit.report_id: audit for audit in audits}
    newest = max((source.year or 0 for source in sources.values()), default=0)
    measures = {}
    doubtful = {audit.report_id for audit in audits if audit.doubtful}
    testable = [one for one in themes if one.requirement and not doubtful >= {said.report_id for said in one.excerpts}]
    for theme in [one for one in testable if one.nature == "condition"] or [
        one for one in testable if one.excerpts[1:]
    ]:
        found = [by_id[one.report_id] for one in theme.excerpts if one.report_id in by_id.keys() - doubtful]
        losses = [one.value for audit in found for one in audit.amounts if one.kind in LOSSES and not one.doubt]
        last = max((sources[one.report_id].year or 0 for one in theme.excerpts), default=0)
        measures[theme.id] = {
            "recurrence": (len(theme.excerpts) + len(found)) / 2,
            "money": math.sqrt(max(losses, default=0)),
            "error rate": max(
                (one.tested.failed / one.tested.size for one in found if one.tested and one.tested.size), default=0
            ),
            "recency": max(0, 1 - (newest - last) / _FADES_IN_YEARS),
            "unfixed": sum(one.follow_up_status != "implemented" for one in found) / max(len(found), 1),
        }
    most = {name: max((one[name] for one in measures.values()), default=0) or 1 for name in _WEIGHTS}
    return sorted(
        measures, key=lambda key: -sum(weight * measures[key][name] / most[name] for name, weight in _WEIGHTS.items())
    )
