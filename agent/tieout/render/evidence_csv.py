"""The evidence of a run, and its sources, as CSV."""

import csv
from collections.abc import Iterable

from tieout.contracts.corpus import Source
from tieout.contracts.dossier import Dossier
from tieout.render.csv_text import csv_text

_FIELDS = ("page", "quote", "context", "table", "row_id", "column", "start", "end", "query_id")


def to_csv(dossier: Dossier) -> bytes:
    entries = {entry.report_id: entry for entry in dossier.scope.included}
    counted = {metric.id: metric.evidence for metric in dossier.report.metrics}
    cited_by: dict[str, list[str]] = {}
    for claim in dossier.report.statements():
        behind = [*claim.evidence, *(item for metric in claim.metrics for item in counted.get(metric, []))]
        for evidence_id in dict.fromkeys(behind):
            cited_by.setdefault(evidence_id, []).append(claim.id)
    rows = []
    for item in dossier.evidence.values():
        entry = entries.get(item.report_id)
        names = [entry.external_id, entry.title] if entry else ["", ""]
        fields = [getattr(item, name) for name in _FIELDS]
        rows.append([item.id, item.report_id, *names, *fields, " ".join(cited_by.get(item.id, []))])
    headings = ["id", "report_id", "external_id", "title", *_FIELDS, "cited_by"]
    return csv_text(headings, rows, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8")


def sources_csv(sources: Iterable[Source]) -> str:
    """Every report studied, whether or not the report cites it."""
    headings = ["report_id", "external_id", "title", "auditor", "auditee", "states", "published", "url"]
    rows = (
        [
            one.report_id,
            one.external_id,
            one.title,
            one.auditor,
            one.auditee,
            "; ".join(one.states),
            one.published,
            one.url,
        ]
        for one in sources
    )
    return csv_text(headings, rows, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
