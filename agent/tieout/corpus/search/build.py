"""Building the index and the tags by reading a corpus: for a database that we do not write, or a lost index."""

import json
import shutil
import uuid
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from tieout.contracts.base import Value
from tieout.contracts.corpus import AuditReport, Finding, Passage, Recommendation
from tieout.contracts.errors import TieoutError
from tieout.contracts.query import Result
from tieout.corpus.catalog import Catalog
from tieout.corpus.search.writer import IndexWriter, is_whole
from tieout.corpus.tags import derive_tags
from tieout.domain.folder import Domain

_TAGS = "tags.json"
_PAGE = 2_000
_REPORTS = (
    "SELECT id, external_id, title, summary, auditor, auditee, jurisdiction, state, report_type, published FROM reports"
)
_KEYWORDS = "(SELECT report_id, k.id, k.text FROM report_keywords r JOIN keywords k ON k.id = r.keyword_id) AS w"
_VARIANTS = (
    "(SELECT report_id, row_number() OVER (PARTITION BY report_id ORDER BY v.text) AS id, v.text "
    "FROM report_keywords r JOIN keyword_variants v ON v.keyword_id = r.keyword_id) AS w"
)


class Indexable(Protocol):
    """What an index is built from: an open corpus."""

    catalog: Catalog
    domain: Domain

    @property
    def index_folder(self) -> Path: ...

    def query(self, sql: str) -> Result: ...


def rebuild(corpus: Indexable) -> None:
    """Built aside and then moved into place, so that no reader meets half an index."""
    folder = corpus.index_folder
    aside = folder.with_name(f".{uuid.uuid4().hex}.partial")
    writer = IndexWriter(aside)
    try:
        rows = []
        for report_id, report in _reports(corpus):
            tags = derive_tags(report, corpus.domain)
            writer.add(report_id, report, tags)
            rows += [(report_id, *tag) for tag in tags]
        (aside / _TAGS).write_text(json.dumps(rows), encoding="utf-8")
        writer.commit()
        if not is_whole(folder):
            shutil.rmtree(folder, ignore_errors=True)
            aside.rename(folder)
    except OSError as error:
        if not is_whole(folder):  # otherwise another process got there first
            raise TieoutError(f"The search index in {folder} cannot be written: {error}") from None
    finally:
        writer.abandon()
        shutil.rmtree(aside, ignore_errors=True)


def stored_tags(folder: Path) -> list[tuple[int, str, str, bool]]:
    """The rows of report_tags, as `rebuild` derived them."""
    return [tuple(row) for row in json.loads((folder / _TAGS).read_text(encoding="utf-8"))]


def _reports(corpus: Indexable) -> Iterator[tuple[int, AuditReport]]:
    after = ""
    while rows := corpus.query(f"{_REPORTS}{after} ORDER BY id LIMIT {_PAGE}").records():
        first, last = int(str(rows[0]["id"])), int(str(rows[-1]["id"]))
        objectives, findings, recommendations, passages, keywords = (
            _texts(corpus, table, first, last)
            for table in ("objectives", "findings", "recommendations", "passages", _KEYWORDS)
        )
        variants = _texts(corpus, _VARIANTS, first, last) if "keyword_variants" in corpus.catalog.tables else {}
        for row in rows:
            number = int(str(row["id"]))
            report = AuditReport(
                external_id=_text(row["external_id"]) or str(number),
                title=_text(row["title"]) or f"Report {number}",
                organization=_text(row["auditor"]),
                jurisdiction=_text(row["jurisdiction"]),
                auditee=_text(row["auditee"]),
                state=_text(row["state"]),
                report_type=_text(row["report_type"]),
                published=_text(row["published"]),
                summary=_text(row["summary"]),
                objectives=objectives[number],
                findings=[Finding(text=text) for text in findings[number]],
                recommendations=[Recommendation(text=text) for text in recommendations[number]],
                passages=[Passage(text=text) for text in passages[number]],
                keywords=[*keywords[number], *variants.get(number, [])],
            )
            yield number, report
        after = f" WHERE id > {last}"


def _texts(corpus: Indexable, table: str, first: int, last: int) -> dict[int, list[str]]:
    """The texts of a range of reports, read on from wherever the row limit cuts them."""
    texts: dict[int, list[str]] = defaultdict(list)
    sql = f"SELECT report_id, id, text FROM {table} WHERE report_id BETWEEN {first} AND {last}"
    after = ""
    while True:
        result = corpus.query(f"{sql}{after} ORDER BY report_id, id")
        for report_id, _, text in result.rows:
            if text:
                texts[int(str(report_id))].append(str(text))
        if not (result.truncated and result.rows):
            return texts
        report_id, row_id = (int(str(cell)) for cell in result.rows[-1][:2])
        after = f" AND (report_id > {report_id} OR (report_id = {report_id} AND id > {row_id}))"


def _text(cell: Value) -> str | None:
    return None if cell is None else str(cell)
