"""The evidence of a run, and its sources, as CSV."""

import csv
import io
from collections.abc import Iterable

from tieout.contracts.corpus import Source
from tieout.contracts.dossier import Dossier
from tieout.render.text import printable, reads_as_formula

_FIELDS = ("page", "quote", "context", "table", "row_id", "column", "start", "end", "query_id")


def to_csv(dossier: Dossier) -> bytes:
    """With a byte-order mark, without which Excel misreads curly quotes."""
    entries = {entry.report_id: entry for entry in dossier.scope.included}
    counted = {metric.id: metric.evidence for metric in dossier.report.metrics}
    cited_by: dict[str, list[str]] = {}
    for claim in dossier.report.statements():
        behind = [*claim.evidence, *(item for metric in claim.metrics for item in counted.get(metric, []))]
        for evidence_id in dict.fromkeys(behind):
            cited_by.setdefault(evidence_id, []).append(claim.id)
    text = io.StringIO(newline="")
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["id", "report_id", "external_id", "title", *_FIELDS, "cited_by"])
    for item in dossier.evidence.values():
        entry = entries.get(item.report_id)
        names = [entry.external_id, entry.title] if entry else ["", ""]
        fields = [getattr(item, name) for name in _FIELDS]
        writer.writerow(map(inert, [item.id, item.report_id, *names, *fields, " ".join(cited_by.get(item.id, []))]))
    return text.getvalue().encode("utf-8-sig")


def sources_csv(sources: Iterable[Source]) -> str:
    """Every report studied, whether or not the report cites it."""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(["report_id", "external_id", "title", "auditor", "auditee", "states", "published", "url"])
    for one in sources:
        details = [one.auditor, one.auditee, "; ".join(one.states), one.published, one.url]
        writer.writerow(map(inert, [one.report_id, one.external_id, one.title, *details]))
    return "\ufeff" + text.getvalue()


def inert(value: object) -> object:
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if reads_as_formula(text) else text
