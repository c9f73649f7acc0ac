"""Each file to the reader for its kind."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from tieout.contracts.corpus import AuditReport
from tieout.contracts.errors import Stopped, TieoutError, UsageError
from tieout.domain.folder import Domain
from tieout.ingest.citations import CitationReader
from tieout.ingest.document_reader import DocumentReader
from tieout.ingest.files import UNREADABLE, Found, cause
from tieout.ingest.lines import keys_in, objects, read_lines
from tieout.ingest.reading import File, Hints, Item, Part, Read, Rejected, Superseded, Warned
from tieout.ingest.store import Progress
from tieout.ingest.tables.columns import Columns, key, mapped

if TYPE_CHECKING:
    from tieout.ingest.tables.reader import TableReader

_JSON = (".jsonl", ".ndjson", ".json")
_GRIDS = (".csv", ".tsv", ".tab", ".psv", ".xlsx", ".xlsm", ".xls", ".ods")


@contextmanager
def _refusing(file: File) -> Iterator[list[Rejected]]:
    """One bad file must not stop the others."""
    refused: list[Rejected] = []
    try:
        yield refused
    except (UsageError, Stopped):
        raise
    except (TieoutError, *UNREADABLE) as error:
        refused.append(Rejected(file.name, cause(error)))
    except Exception as error:  # a parser, ours or a library's, met what it did not expect
        refused.append(Rejected(file.name, f"reading it failed unexpectedly ({type(error).__name__}: {error})"))


class Reader:
    def __init__(self, hints: Hints, domain: Domain, documents: DocumentReader, progress: Progress) -> None:
        self._hints = hints
        self._domain = domain
        self._documents = documents
        self._progress = progress
        self._citations = CitationReader(hints)

    @cached_property
    def _tables(self) -> "TableReader":
        from tieout.ingest.tables.reader import TableReader

        return TableReader(self._hints, self._domain)

    def read(self, found: Iterable[Found]) -> Iterator[Item | Part | Superseded]:
        """Tables come first, because they may add to the reports of other files."""
        others: list[File] = []
        any_table = bool(self._hints.columns)
        for file in found:
            if not isinstance(file, File):
                yield file
                continue
            with _refusing(file) as refused:
                if parser := self._citations.parser_for(file):
                    self._progress(f"Reading {file.name}")
                    yield from self._citations.add(file, parser)
                elif (yield from self._is_table(file)):
                    any_table = True
                    self._progress(f"Reading {file.name}")
                    yield from self._tables.add(file, json=file.suffix in _JSON)
                else:
                    others.append(file)
            yield from refused
        if any_table:
            yield from self._tables.parts()
        yield from self._citations.parts()
        yield from self._read_whole_reports(others)

    def _read_whole_reports(self, files: list[File]) -> Iterator[Item]:
        copies, shared = self._overlaps([file for file in files if file.suffix in _JSON])
        # Documents that the corpus has come first, so that no other is taken for a new edition of their reports.
        files = sorted(files, key=lambda file: file.suffix in _JSON or not self._documents.knows(file))
        for number, file in enumerate(files, 1):
            if file in copies:
                yield Warned(file.name, f"it repeats {copies[file]}, and is read once")
                continue
            self._progress(f"Reading {file.name}" + (f" ({number:,} of {len(files):,})" if len(files) > 1 else ""))
            with _refusing(file) as refused:
                for item in read_lines(file, self._hints) if file.suffix in _JSON else self._documents.read(file):
                    if isinstance(item, Read) and item.report.external_id in shared and not item.original:
                        item = item._replace(shared=True)
                    yield item
            yield from refused

    def _overlaps(self, files: list[File]) -> tuple[dict[File, str], set[str]]:
        """The files that copy another, and the external ids that several files have."""
        copies: dict[File, str] = {}
        digests: dict[str, File] = {}
        seen: set[str] = set()
        shared: set[str] = set()
        for file in files if len(files) > 1 else ():
            with _refusing(file):  # it is reported when it is read
                if (first := digests.setdefault(file.sha256(), file)) is not file:
                    copies[file] = first.name
                    continue
                records = (item[1] for item in objects(file, self._hints))
                names = {str(record.get("external_id")).strip() for record in records if isinstance(record, dict)}
                shared |= seen & names
                seen |= names
        return copies, shared

    def _is_table(self, file: File) -> Generator[Warned, None, bool]:
        """JSON is a table unless it has a whole report in each object, under Tieout's own names."""
        if file.suffix not in _JSON:
            return file.suffix in _GRIDS or (file.suffix == ".txt" and self._tables.is_delimited(file))
        keys = keys_in(file, self._hints)
        columns = self._domain.load("columns", Columns)
        usual = {
            name: found[0]
            for name in keys
            if name not in AuditReport.model_fields and (found := columns.field_of(name))
            if found[0] in AuditReport.model_fields and found[0] not in keys
        }
        if mapped(keys, self._hints.columns, columns):
            return True
        if "external_id" not in keys and (usual or "title" not in keys or file.suffix == ".json"):
            return bool(keys)
        if "title" in usual.values() or any(key(name).startswith(("finding", "recommendation")) for name in usual):
            return True
        if usual:
            options = " ".join(f'--map "{name}={field}"' for name, field in usual.items())
            yield Warned(file.name, f"{', '.join(usual)}: kept as metadata. To read as Tieout's fields, give {options}")
        return False
