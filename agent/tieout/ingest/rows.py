"""A report as rows of the canonical tables, under ids that last."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from tieout.contracts.corpus import AuditReport, Finding
from tieout.corpus.tags import Tag
from tieout.ingest.limits import MOST_PAGE_NUMBER
from tieout.ingest.store import Store
from tieout.text.money import read_currency

Rows = dict[str, list[dict[str, Any]]]

_KEYS = {
    "objectives": "text",
    "findings": "text",
    "recommendations": "text",
    "passages": "text",
    "report_keywords": "keyword_id",
}
"""What makes a child row the same row as before."""


class Ids:
    """Hands out ids. One that was ever used is not used again, so an old citation cannot point at other words."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._last = {table: int(store.meta.get(f"last_id.{table}", 0)) for table in ("reports", "keywords", *_KEYS)}
        self._held: dict[tuple[str, int, object], list[int]] = {}
        self.keywords: dict[str, int] = {}
        if store.meta:
            self.keywords = {row[0]: row[1] for row in store.rows("SELECT text, id FROM keywords")}

    def new(self, table: str) -> int:
        self._last[table] += 1
        return self._last[table]

    def recall(self, report_ids: Collection[int]) -> None:
        """Learn the ids that these reports' rows have now."""
        held = defaultdict(list)
        ids = ",".join(map(str, report_ids))
        for table, key in _KEYS.items():
            sql = f"SELECT report_id, {key}, id FROM {table} WHERE report_id IN ({ids}) ORDER BY id"
            for report_id, value, row_id in self._store.rows(sql):
                held[table, report_id, value].append(row_id)
        self._held = held

    def child(self, table: str, report_id: int, key: object) -> int:
        held = self._held.get((table, report_id, key)) if self._held else None
        return held.pop(0) if held else self.new(table)

    def counters(self) -> Mapping[str, str]:
        return {f"last_id.{table}": str(last) for table, last in self._last.items()}


def _currency(finding: Finding, report: AuditReport) -> dict[str, str]:
    """Nothing for US dollars."""
    given = (finding.model_extra or {}).get("currency") or (report.model_extra or {}).get("currency")
    code = given and finding.amount is not None and (read_currency(str(given).strip()) or str(given))
    return {"currency": code} if code and code != "USD" else {}


def _report_row(report_id: int, report: AuditReport) -> dict[str, Any]:
    return {
        "id": report_id,
        "external_id": report.external_id,
        "title": report.title,
        "summary": report.summary or None,
        "auditor": report.organization or None,
        "auditee": report.auditee or None,
        "jurisdiction": report.jurisdiction or None,
        "state": report.state or None,
        "report_type": report.report_type or None,
        "published": report.published or None,
        "year": int(report.published[:4]) if report.published else None,
        "url": report.url or None,
        "auditee_response": report.auditee_response or None,
        "hidden": report.hidden,
    }


def _objective_pages(report: AuditReport) -> list[int | None]:
    pages = (report.model_extra or {}).get("objective_pages")
    if not (isinstance(pages, list) and len(pages) == len(report.objectives)):
        return [None] * len(report.objectives)
    return [page if type(page) is int and 0 <= page <= MOST_PAGE_NUMBER else None for page in pages]


def rows_of(report_id: int, report: AuditReport, tags: Iterable[Tag], ids: Ids) -> Rows:
    rows: Rows = defaultdict(list)

    def child(table: str, position: int, text: str, **columns: object) -> int | None:
        if not text or text.isspace():
            return None
        row_id = ids.child(table, report_id, text)
        rows[table].append({"id": row_id, "report_id": report_id, "position": position, "text": text, **columns})
        return row_id

    rows["reports"].append(_report_row(report_id, report))
    for position, (objective, page) in enumerate(zip(report.objectives, _objective_pages(report), strict=True)):
        child("objectives", position, objective, page=page)
    by_ref: dict[str | None, int | None] = {}
    for position, finding in enumerate(report.findings):
        columns = {"amount": finding.amount, "ref": finding.ref, "page": finding.page, **_currency(finding, report)}
        row_id = child("findings", position, finding.text, **columns)
        if finding.ref:
            by_ref.setdefault(finding.ref, row_id)
    for position, item in enumerate(report.recommendations):
        finding_id = by_ref.get(item.finding_ref)
        child("recommendations", position, item.text, finding_id=finding_id, status=item.status or None, page=item.page)
    for position, passage in enumerate(report.passages):
        child("passages", position, passage.text, page=passage.page)
    for keyword in dict.fromkeys(filter(None, map(str.strip, report.keywords))):
        if keyword not in ids.keywords:
            ids.keywords[keyword] = ids.new("keywords")
            rows["keywords"].append({"id": ids.keywords[keyword], "text": keyword})
        keyword_id = ids.keywords[keyword]
        row_id = ids.child("report_keywords", report_id, keyword_id)
        rows["report_keywords"].append({"id": row_id, "report_id": report_id, "keyword_id": keyword_id})
    for tag in tags:
        rows["report_tags"].append(
            {"report_id": report_id, "kind": tag.kind, "value": tag.value, "derived": tag.derived}
        )
    return rows
