"""Writing the search index. Each state of a corpus has its own, in a folder named after its fingerprint."""

import re
import shutil
import zlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import tantivy
from pydantic_core import to_json

from tieout.contracts.corpus import AuditReport
from tieout.contracts.errors import TieoutError
from tieout.contracts.files import write_atomically
from tieout.corpus.tags import Tag
from tieout.text.stems import analyser

FORMAT = 4
"""Raise it when the fields or the analyser change, so that older indexes are rebuilt."""

TEXT_FIELDS = ("title", "aim", "keywords", "body", "text")
"""`aim` is the objectives, or the first sentence; `body` the summary, findings and recommendations,
or where those are wanting, the start of the text."""
SHORT_FIELDS = TEXT_FIELDS[:-1]
HEADS = "heads"
"""The first words of each part of a full text that is numbered by year: "2023-021 Improve controls over payroll"."""
LABEL_FIELDS = ("state", "programme", "topic", "auditor", "report_type")
BREAK = "\n"

_STAMP = "format"
_GIST = 3_000
_HEAD = re.compile(r"(?:\n|\. )(?:[A-Z]\w+ )?(?:19|20)\d\d[-–]\d{3}:?\s+(?=([A-Z].{0,240}))", re.DOTALL)
_SENTENCE_END = re.compile(r"\.(?<=[a-z0-9)]{2}\.)(?=\s+[A-Z]|\s*$)")


@cache
def schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("id", indexed=True, fast=True)
    builder.add_integer_field("first_day", fast=True)
    builder.add_integer_field("last_day", fast=True)
    for name in (*TEXT_FIELDS, HEADS):
        builder.add_text_field(name, tokenizer_name="stems")
    for name in LABEL_FIELDS:
        builder.add_text_field(name, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("card", stored=True)
    return builder.build()


def open_index(folder: Path) -> tantivy.Index:
    index = tantivy.Index(schema(), str(folder))
    index.register_tokenizer("stems", analyser())
    index.config_reader("manual")
    return index


def is_whole(folder: Path) -> bool:
    """Whether the folder holds an index of today's format, every byte as it was committed."""
    try:
        return (folder / _STAMP).read_text(encoding="utf-8") == _stamp(folder)
    except (OSError, ValueError):
        return False


def _stamp(folder: Path) -> str:
    """tantivy trusts its files: given a damaged one it panics, or worse, finds other reports."""
    checksum = 0
    for path in sorted(folder.iterdir()):
        if path.name == ".managed.json" or not (path.name == _STAMP or path.name.startswith(".")):
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    checksum = zlib.crc32(block, checksum)
    return f"{FORMAT} {checksum:08x}"


def days(published: str | None) -> tuple[int, int] | None:
    """The first and the last day that a partial date can mean, as YYYYMMDD."""
    digits = (published or "")[:10].replace("-", "")
    if not (digits.isascii() and digits.isdigit()) or len(digits) not in (4, 6, 8):
        return None
    return int(digits + "0101"[len(digits) - 4 :]), int(digits + "1231"[len(digits) - 4 :])


class IndexWriter:
    """Add early and commit last: tantivy works on a thread of its own meanwhile.

    It changes the index in `folder` if that `is_whole`, and otherwise starts an empty one.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._fresh = not is_whole(folder)
        self._added: set[int] = set()
        try:
            if self._fresh:
                shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True, exist_ok=True)
            # One thread keeps the order of documents, and so of tied hits, the same every time.
            self._writer = open_index(folder).writer(heap_size=128_000_000, num_threads=1)
        except (OSError, ValueError) as error:
            raise TieoutError(f"The search index in {folder} cannot be written: {error}") from None

    def add(self, report_id: int, report: AuditReport, tags: Iterable[Tag]) -> None:
        """Replaces what the index has under this id. A hidden report is only removed."""
        if not self._fresh or report_id in self._added:
            self.remove(report_id)
        if not report.hidden:
            self._added.add(report_id)
            self._writer.add_document(_document(report_id, report, list(tags)))

    def remove(self, report_id: int) -> None:
        self._writer.delete_documents_by_query(tantivy.Query.term_query(schema(), "id", report_id))

    def commit(self) -> None:
        try:
            (self.folder / _STAMP).unlink(missing_ok=True)
            self._writer.commit()
            self._writer.wait_merging_threads()
            write_atomically(self.folder / _STAMP, _stamp(self.folder))
        except (OSError, ValueError) as error:
            raise TieoutError(f"The search index in {self.folder} cannot be written: {error}") from None

    def abandon(self) -> None:
        """Leave the index as it was, and let go of its lock. Harmless after `commit`."""
        try:
            self._writer.rollback()
            self._writer.wait_merging_threads()
        except (RuntimeError, ValueError):
            pass  # already committed, or the disk that failed the commit fails this too


def _document(report_id: int, report: AuditReport, tags: list[Tag]) -> tantivy.Document:
    summary = report.summary or ""
    parts = [finding.text for finding in report.findings] + [step.text for step in report.recommendations]
    body = BREAK.join([summary, *(part for part in parts if part[:200] not in summary)]).strip()
    text = BREAK.join(passage.text for passage in report.passages) or report.text or ""
    if len(body) < 400 and text:
        body = f"{body}{BREAK}{text[:_GIST]}".strip()[:_GIST]
    gist = body[:_GIST]
    first = _SENTENCE_END.search(summary, 40, 420)
    aim = BREAK.join(report.objectives) or summary[: first.end() if first else 300]

    document = tantivy.Document()
    document.add_integer("id", report_id)
    if span := days(report.published):
        document.add_integer("first_day", span[0])
        document.add_integer("last_day", span[1])
    document.add_text("title", report.title)
    document.add_text("aim", aim)
    document.add_text("body", body)
    if text:
        document.add_text("text", text)
    for head in _HEAD.findall(text):
        document.add_text(HEADS, head)
    for keyword in report.keywords:
        document.add_text("keywords", keyword)
    for tag in tags:
        document.add_text(tag.kind, tag.value)
    if report.organization:
        document.add_text("auditor", report.organization)
    if report.report_type:
        document.add_text("report_type", report.report_type)
    starts = [(gist.find(finding.text[:200]), len(finding.text)) for finding in report.findings]
    card = [
        *(report_id, report.external_id, report.title, report.auditee, report.organization, report.report_type),
        *(report.published, aim[:600], gist, report.keywords, len(body), len(text)),
        [tag.value for tag in tags if tag.kind == "state"],
        [tag.value for tag in tags if tag.kind == "programme"],
        [(start, start + length) for start, length in starts if start >= 0],
    ]
    document.add_bytes("card", to_json(card))
    return document
