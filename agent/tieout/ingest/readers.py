"""Each file to the reader for its kind."""

from collections.abc import Generator, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from tieout.contracts.corpus import AuditReport
from tieout.contracts.errors import Stopped, TieoutError, UsageError
from tieout.contracts.vocabulary import Vocabulary
from tieout.ingest.files import UNREADABLE, Found, cause
from tieout.ingest.limits import DOCUMENT_BYTES, megabytes
from tieout.ingest.lines import keys_in, read_lines
from tieout.ingest.reading import File, Hints, Item, Part, Read, Rejected, Warned
from tieout.ingest.records import storable
from tieout.ingest.store import Progress
from tieout.ingest.tables.columns import Columns, mapped

if TYPE_CHECKING:
    from tieout.ingest.tables.reader import TableReader
    from tieout.llm.model import Model

_JSON = (".jsonl", ".ndjson", ".json")
_GRIDS = (".csv", ".tsv", ".tab", ".psv", ".xlsx", ".xlsm", ".xls", ".ods")


class Reader:
    def __init__(
        self, hints: Hints, vocabulary: Vocabulary, model: "Model | None", ocr: bool, progress: Progress
    ) -> None:
        self._hints = hints
        self._vocabulary = vocabulary
        self._model = model
        self._ocr = ocr
        self._progress = progress

    @cached_property
    def _tables(self) -> "TableReader":
        from tieout.ingest.tables.reader import TableReader

        return TableReader(self._hints, self._vocabulary)

    def read(self, found: Iterable[Found]) -> Iterator[Item | Part]:
        """Tables come first, because they may add to the reports of other files."""
        others: list[File] = []
        any_table = bool(self._hints.columns)
        for file in found:
            if not isinstance(file, File):
                yield file
                continue
            try:
                if (yield from self._is_table(file)):
                    any_table = True
                    self._progress(f"Reading {file.name}")
                    yield from self._tables.add(file, json=file.suffix in _JSON)
                else:
                    others.append(file)
            except UsageError:
                raise
            except (TieoutError, *UNREADABLE) as error:
                yield Rejected(file.name, cause(error))
        if any_table:
            yield from self._tables.parts()
        for number, file in enumerate(others, 1):
            self._progress(f"Reading {file.name}" + (f" ({number:,} of {len(others):,})" if len(others) > 1 else ""))
            try:
                yield from read_lines(file, self._hints) if file.suffix in _JSON else self._document(file)
            except (UsageError, Stopped):
                raise
            except (TieoutError, *UNREADABLE) as error:
                yield Rejected(file.name, cause(error))

    def _is_table(self, file: File) -> Generator[Warned, None, bool]:
        """JSON is a table unless it has a whole report in each object, under Tieout's own names."""
        if file.suffix not in _JSON:
            return file.suffix in _GRIDS or (file.suffix == ".txt" and self._tables.is_delimited(file))
        keys = keys_in(file, self._hints)
        columns = self._vocabulary.load("columns", Columns)
        usual = {
            name: found[0]
            for name in keys
            if name not in AuditReport.model_fields and (found := columns.field_of(name))
            if found[0] in AuditReport.model_fields and found[0] not in keys
        }
        if mapped(keys, self._hints.columns, columns):
            return True
        if {"external_id", "title", "findings", "recommendations"} & set(usual.values()):
            return True
        if "external_id" not in keys and "title" not in keys:
            return bool(keys)
        if usual:
            options = " ".join(f'--map "{name}={field}"' for name, field in usual.items())
            yield Warned(file.name, f"{', '.join(usual)}: kept as metadata. To read as Tieout's fields, give {options}")
        return False

    def _document(self, file: File) -> Iterator[Item]:
        from tieout.ingest.documents import read_document

        if file.size > DOCUMENT_BYTES:
            raise TieoutError(f"it is {megabytes(file.size)}, over the limit of {megabytes(DOCUMENT_BYTES)} a document")
        report, warnings = read_document(file.base, file.read(), self._vocabulary, model=self._model, ocr=self._ocr)
        for warning in warnings:
            yield Warned(warning.where.replace(file.base, file.name, 1), warning.reason)
        report = AuditReport.model_validate(storable(report.model_dump(exclude_defaults=True)))
        yield Read(report, file, file.name, guessed_id=True)
