"""Taking out of an analysis what a revision withdraws, so that everything can be counted again without it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from tieout.contracts.analysis import Analysis, Audit, Excerpt
from tieout.contracts.corpus import Source
from tieout.contracts.evaluation import REVIEWER, Fault
from tieout.contracts.evidence import Evidence
from tieout.contracts.report import Report
from tieout.evidence.citations import cited
from tieout.roles.analyst.counts import counted
from tieout.roles.analyst.grouping import Grouper
from tieout.roles.desk import Desk
from tieout.text.figures import money_in


class Challenged(NamedTuple):
    """What lies behind the statements at fault, beyond their wording."""

    ids: set[str]
    """Of evidence and subtotals."""
    themes: dict[str, list[str]]
    """Those whose heading is at fault, with the problems."""

    def __bool__(self) -> bool:
        return bool(self.ids or self.themes)


def challenged(draft: Report, faults: Iterable[Fault]) -> Challenged:
    """A cell, or a sentence that code made of one report, has no other wording: its evidence is at fault."""
    found = Challenged(set(), defaultdict(list))
    statements = {claim.id: claim for claim in draft.statements()}
    themes = {section.id: section.theme for section in draft.sections if section.theme and section.evidence}
    cells = {cell.id for table in draft.tables for row in table.rows for cell in row}
    sums = {metric.id for metric in draft.metrics if metric.unit == "dollars"}
    for fault in faults:
        claim = statements.get(fault.claim_id or "")
        if claim and claim.id in themes:
            found.themes[themes[claim.id]].append(fault.message)
        elif claim and not claim.by_model and (claim.id in cells or fault.check == REVIEWER):
            found.ids.update(sums.intersection(claim.metrics))
            if claim.kind == "fact" and len(cited(claim.text)) <= 1:
                found.ids.update(claim.evidence[: 1 if "“" in claim.text else None])  # not the lead-in of a quotation
    return found


def recount(
    analysis: Analysis,
    faulted: Challenged,
    evidence: Mapping[str, Evidence],
    sources: Mapping[int, Source],
    desk: Desk,
    grouper: Grouper,
) -> Analysis:
    gone = {*analysis.withdrawn, *faulted.ids, *_same_sums(analysis, faulted.ids, evidence)}
    themes = []
    for theme in analysis.themes:
        kept = theme.model_copy(
            update={name: _kept(getattr(theme, name), gone) for name in ("excerpts", "causes", "criteria")}
        )
        amended = (
            grouper.amend(kept, faulted.themes[theme.id], evidence, sources) if theme.id in faulted.themes else kept
        )
        if amended and amended.excerpts:
            themes.append(amended)
        else:
            gone.add(theme.id)
    themed = {one.report_id: one for theme in themes for one in theme.excerpts}
    groups = (group.model_copy(update={"excerpts": _kept(group.excerpts, gone)}) for group in analysis.recommendations)
    remaining = analysis.model_copy(
        update={
            "readings": [_audit(audit, gone, themed.get(audit.report_id)) for audit in analysis.readings],
            "themes": themes,
            "background": _kept(analysis.background, gone),
            "advice": _kept(analysis.advice, gone),
            "follow_ups": _kept(analysis.follow_ups, gone),
            "relevant": {name: _kept(found, gone) for name, found in analysis.relevant.items()},
            "amounts": [amount for amount in analysis.amounts if amount.evidence not in gone],
            "recommendations": [group for group in groups if group.excerpts],
            "withdrawn": sorted(gone),
        }
    )
    return counted(remaining, sources, desk)


def _same_sums(analysis: Analysis, ids: Collection[str], evidence: Mapping[str, Evidence]) -> set[str]:
    """A report says its main amount several times. Withdrawn once, it must not come back in other words."""
    sums = {(one.report_id, one.value) for audit in analysis.readings for one in audit.amounts if one.evidence in ids}
    reports = {report_id for report_id, _ in sums}
    return {
        piece.id
        for piece in evidence.values()
        if piece.report_id in reports
        and any((piece.report_id, figure.value) in sums for figure in money_in(piece.quote))
    }


def _kept(excerpts: Sequence[Excerpt | None], gone: Collection[str]) -> list[Excerpt]:
    return [
        one
        for one in excerpts
        if one and one.evidence not in gone and not (one.lead_in and one.lead_in.evidence in gone)
    ]


def _audit(audit: Audit, gone: Collection[str], themed: Excerpt | None) -> Audit:
    results = _kept([audit.headline, *audit.others], gone) or _kept([themed], gone)
    changes: dict[str, object] = {
        "outcome": audit.outcome if results else "unclear",
        "headline": results[0] if results else None,
        "others": results[1:],
        "priced": _kept(audit.priced, gone),
        "amounts": [amount for amount in audit.amounts if amount.evidence not in gone],
    }
    if not _kept([audit.sample], gone):
        changes |= {"sample": None, "tested": None}
    if not _kept([audit.follow_up], gone):
        changes |= {"follow_up": None, "follow_up_status": None}
    if audit.response_evidence in gone:
        changes |= {"response": None, "response_evidence": None}
    return audit.model_copy(update=changes)
