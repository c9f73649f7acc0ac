"""A report's sources as RIS, for a reference manager."""

from collections.abc import Iterable
from typing import Any

import rispy

from tieout.contracts.corpus import Source
from tieout.render.text import one_line


class _Writer(rispy.RisWriter):  # type: ignore[misc]
    def set_header(self, count: int) -> str:
        """Some reference managers refuse the number that rispy puts before each record."""
        return ""


def to_ris(sources: Iterable[Source]) -> bytes:
    return str(rispy.dumps(list(map(_record, sources)), implementation=_Writer)).encode("utf-8")


def _record(source: Source) -> dict[str, Any]:
    doi = source.external_id if source.external_id.startswith("10.") else None
    in_journal = bool(doi) or "pubmed" in (source.url or "")
    fields = {
        "type_of_reference": "JOUR" if in_journal else "RPRT",
        "title": source.title,
        "secondary_title" if in_journal else "publisher": source.auditor,
        "year": source.year,
        "date": (source.published or "").replace("-", "/"),
        "accession_number": source.external_id,
        "doi": doi,
        "type_of_work": source.report_type,
        "label": f"Report {source.report_id}",
    }
    # On one line each, so that no text can pass for another field.
    record: dict[str, Any] = {name: one_line(str(value)) for name, value in fields.items() if value}
    return record | ({"urls": ["".join(source.url.split())]} if source.url else {})
