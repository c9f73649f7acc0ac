"""Each file to the reader for its kind."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from tieout.contracts.corpus import AuditReport
from tieout.contracts.errors import Stopped, TieoutError, UsageError
from tieout.contracts.vocabulary import Vocabulary
from tieout.ingest.files import UNREADABLE, Found, cause
from tieout.ingest.limits import DOCUMENT_BYTES, megabytes
from tieout.ingest.lines import read_lines
from tieout.ingest.reading import File, Hints, Item, Read, Rejected, Warned
from tieout.ingest.records import storable
from tieout.ingest.store import Progress

if TYPE_CHECKING:
    from tieout.llm.model import Model


def read_files(
    found: Iterable[Found], hints: Hints, vocabulary: Vocabulary, model: "Model | None", ocr: bool, progress: Progress
) -> Iterator[Item]:
    for file in found:
        if not isinstance(file, File):
            yield file
            continue
        progress(f"Reading {file.name}")
        try:
            if file.suffix in (".jsonl", ".ndjson"):
                yield from read_lines(file, hints)
            else:
                yield from _document(file, vocabulary, model, ocr)
        except (UsageError, Stopped):
            raise
        except (TieoutError, *UNREADABLE) as error:
            yield Rejected(file.name, cause(error))


def _document(file: File, vocabulary: Vocabulary, model: "Model | None", ocr: bool) -> Iterator[Item]:
    from tieout.ingest.documents import read_document

    if file.size > DOCUMENT_BYTES:
        raise TieoutError(f"it is {megabytes(file.size)}, over the limit of {megabytes(DOCUMENT_BYTES)} for a document")
    report, warnings = read_document(file.base, file.read(), vocabulary, model=model, ocr=ocr)
    for warning in warnings:
        yield Warned(warning.where.replace(file.base, file.name, 1), warning.reason)
    report = AuditReport.model_validate(storable(report.model_dump(exclude_defaults=True)))
    yield Read(report, file, file.name, guessed_id=True)
