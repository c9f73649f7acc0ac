"""Which reports may be on a neighboring subject. They are counted, but are quoted only where they name the topic."""

from collections.abc import Sequence

from tieout.contracts.question import Frame
from tieout.contracts.scope import Sources
from tieout.corpus.search.topic import Topic
from tieout.domain.folder import Domain
from tieout.domain.names import programmes_in
from tieout.roles.analyst.statements import StudiedReport

_SURE, _EVEN = 0.85, 0.45
"""Of the best report's chance: enough by itself, and enough where the report opens by naming the topic."""
_OPENING = 2
_NEARLY = 0.8
"""To name the topic is to have this much of the most that any report has of it."""


def mark_doubts(reports: Sequence[StudiedReport], scope: Sources, frame: Frame, topic: Topic, domain: Domain) -> None:
    """Each is judged beside the others, since in a small corpus the ranking is sure of none."""
    ranked = [one for one in reports if one.id in scope.chances]
    best = max(scope.chances.values(), default=1.0)
    shares = {one.id: _share(one, topic) for one in ranked}
    enough = _NEARLY * max(shares.values(), default=0.0)

    def is_doubtful(report: StudiedReport) -> bool:
        chance, part = scope.chances[report.id] / best, scope.on_topic.get(report.id)
        is_in_passing = part is not None and not part.findings and report.outcome == "adverse"
        if chance < _EVEN or is_in_passing or _is_of_another_program(report, frame, domain):
            return True
        return chance < _SURE and part is None and shares[report.id] < enough

    doubtful = list(filter(is_doubtful, ranked))
    if {one.id for one in reports if one.outcome == "adverse"} <= {one.id for one in doubtful}:
        return
    for report in doubtful:
        report.doubtful = True
        report.amounts = [one.model_copy(update={"doubt": "aside"}) for one in report.amounts]
        for statement in (one for one in report.statements if not one.introduces):
            statement.aside = topic.share(statement.with_lead_in) < enough


def _share(report: StudiedReport, topic: Topic) -> float:
    """How much of the topic it has in what says most about it."""
    first = next((one.with_lead_in for one in report.statements if one.adverse and not one.introduces), "")
    return topic.share(" | ".join([report.source.title, report.source.auditee or "", *report.digest[:_OPENING], first]))


def _is_of_another_program(report: StudiedReport, frame: Frame, domain: Domain) -> bool:
    titled = programmes_in(report.source.title, domain) if frame.programmes else []
    return bool(titled) and set(titled).isdisjoint(frame.programmes)
