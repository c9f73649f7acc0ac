"""Giving the reports of a corpus their original documents. The corpus itself does not change."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from tieout.contracts.corpus import AuditReport
from tieout.contracts.errors import TieoutError, UsageError
from tieout.contracts.register import Document
from tieout.contracts.settings import Settings
from tieout.corpus.lookups import resolve, with_numbers
from tieout.corpus.reader import Corpus, open_corpus
from tieout.ingest.documents import read_document
from tieout.ingest.documents.pdf import opened
from tieout.ingest.files import UNREADABLE, Archives, cause, find_files
from tieout.ingest.limits import DOCUMENT_BYTES, megabytes
from tieout.ingest.originals import Originals
from tieout.ingest.origins import Origins
from tieout.ingest.reading import File, Rejected, Warned
from tieout.register.documents import documents
from tieout.text.words import words_of

_CANDIDATES = 5
_PHRASE = 6
"""Words."""
_SAME_WORDS = 0.8
"""The share of a report's phrases that a document must have to be its original by its words alone. Audits of one
series share half their words."""
_SAME_WORDS_IF_NUMBERED = 0.1


class Attached(NamedTuple):
    where: str
    report_id: int


def attach(
    paths: Iterable[Path], settings: Settings, report: str | None = None
) -> Iterator[Attached | Rejected | Warned]:
    """A file finds its report by its hash, its number or its words, unless `report` names it."""
    originals = Originals(settings)
    with open_corpus(settings) as corpus, closing(Archives()) as archives:
        if corpus.is_sample:
            raise UsageError("The sample corpus cannot be changed. Add your own reports first.")
        found = list(find_files(paths, {originals.folder}, archives))
        named, origins = _named(corpus, report, len(found)), originals.origins()
        for file in found:
            try:
                yield _attach(file, corpus, originals, origins, named) if isinstance(file, File) else file
            except (TieoutError, *UNREADABLE) as error:
                yield Rejected(file[0], cause(error))


def _named(corpus: Corpus, report: str | None, files: int) -> int | None:
    if report is None:
        return None
    if files != 1:
        raise UsageError(f"A report has one original, and {files:,} files were given.")
    if (found := resolve(corpus, [report]).get(report)) is None:
        raise UsageError(f"The corpus has no report {report}. `tieout corpus list` gives the numbers.")
    return found


def _attach(file: File, corpus: Corpus, originals: Originals, origins: Origins | None, named: int | None) -> Attached:
    if file.size > DOCUMENT_BYTES:
        raise TieoutError(f"it is {megabytes(file.size)}, over the limit of {megabytes(DOCUMENT_BYTES)} a document")
    origin = origins.with_hash(file.sha256()) if origins else None
    if origin and named in (None, origin.report_id):
        if origin.superseded:
            raise TieoutError(f"it is an earlier edition of Report {origin.report_id}")
        originals.keep(file)
        return Attached(file.name, origin.report_id)
    report_id = _report_of(file, corpus) if named is None else named
    if named is not None:
        _require_document(file, corpus)
    if origins and any(one.path.lower().endswith(".pdf") for one in origins.documents_of(report_id)):
        raise TieoutError(f"Report {report_id} was read from another PDF. If this is a new edition, ingest it")
    [row] = corpus.records("SELECT external_id FROM reports", [report_id])
    originals.attach(row["external_id"] or str(report_id), file)
    return Attached(file.name, report_id)


def _require_document(file: File, corpus: Corpus) -> None:
    """A PDF need only open: a scan has no text to read."""
    if file.suffix != ".pdf":
        read_document(file.base, file.read(), corpus.domain, ocr=False)
        return
    with opened(file.read()):
        pass


def _report_of(file: File, corpus: Corpus) -> int:
    read, _ = read_document(file.base, file.read(), corpus.domain, ocr=False)
    rows = with_numbers(corpus, [read.external_id, PurePosixPath(file.base).stem]).values()
    numbered = {int(str(row[0])) for each in rows for row in each}
    hits = corpus.index.search(f"{read.title} {(read.summary or _text(read))[:600]}", limit=_CANDIDATES)
    phrases = _phrases(_text(read))
    fitting = [
        (one.report_id in numbered, share, one.report_id)
        for one in documents(corpus, numbered | {hit.report_id for hit in hits})
        if (share := _share_held(one, phrases)) >= _SAME_WORDS
        or (one.report_id in numbered and (share >= _SAME_WORDS_IF_NUMBERED or _has_title(one, read)))
    ]
    if not fitting:
        raise TieoutError("no report of the corpus has its number and words. Name the report with --report")
    return max(fitting)[2]


def _text(report: AuditReport) -> str:
    return " ".join(passage.text for passage in report.passages)


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = words_of(text.lower())
    return {tuple(words[start : start + _PHRASE]) for start in range(len(words) - _PHRASE + 1)}


def _share_held(report: Document, phrases: set[tuple[str, ...]]) -> float:
    own = set().union(*(_phrases(text.text) for text in report.texts))
    return len(own & phrases) / max(len(own), 1)


def _has_title(report: Document, read: AuditReport) -> bool:
    return " ".join(words_of(report.title.lower())) in " ".join(words_of(f"{read.title} {_text(read)}".lower()))
