"""Documents, known by their bytes whatever they are called. One that has been read is not read again."""

import hashlib
import shutil
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from tieout.contracts.corpus import AuditReport
from tieout.contracts.errors import TieoutError
from tieout.domain.folder import Domain
from tieout.ingest.files import UNREADABLE
from tieout.ingest.holdings import Holdings
from tieout.ingest.limits import DOCUMENT_BYTES, megabytes
from tieout.ingest.reading import File, Item, Method, Original, Read, Warned
from tieout.ingest.records import storable

if TYPE_CHECKING:
    from tieout.llm.model import Model


class DocumentReader:
    def __init__(self, holdings: Holdings, domain: Domain, model: "Model | None", *, ocr: bool, again: bool) -> None:
        self._holdings = holdings
        self._domain = domain
        self._model = model
        self._ocr = ocr
        self._again = again
        self._hashes: dict[str, str] = {}
        self._first: dict[str | int, str] = {}
        """The file of this ingest that gave each hash, and each stored report."""

    @cached_property
    def _method(self) -> Method:
        from importlib.metadata import version

        rules = hashlib.sha256(version("tieout").encode())
        for path in map(self._domain.path, ("documents", "names")):
            rules.update(path.read_bytes() if path.is_file() else b"")
        ocr = self._ocr and shutil.which("tesseract") is not None
        return Method(self._model.name if self._model else None, ocr, rules.hexdigest()[:16])

    def _hash(self, file: File) -> str:
        if file.size > DOCUMENT_BYTES:
            raise TieoutError(f"it is {megabytes(file.size)}, over the limit of {megabytes(DOCUMENT_BYTES)} a document")
        if file.name not in self._hashes:
            self._hashes[file.name] = file.sha256()
        return self._hashes[file.name]

    def knows(self, file: File) -> bool:
        try:
            return self._holdings.origins.with_hash(self._hash(file)) is not None
        except (TieoutError, *UNREADABLE):  # it is reported when it is read
            return False

    def read(self, file: File) -> Iterator[Item]:
        sha256 = self._hash(file)
        origin = self._holdings.origins.with_hash(sha256)
        if origin and origin.superseded and not self._again:
            earlier = f"it is an earlier edition of Report {origin.report_id}, and is left out"
            yield Warned(file.name, f"{earlier}. To go back to it, ingest it alone with --again")
            return
        known = origin or self._holdings.read_from(sha256)
        report_id = known.report_id if known else None
        if first := self._first.get(report_id or sha256):
            yield Warned(file.name, f"it repeats {first}, and is read once")
            return
        if origin and origin.original and not self._again and not self._method.improves_on(origin.original.method):
            report, original = self._holdings.entry(origin.report_id).report, origin.original
        else:
            report, original = self._read(file, sha256)
        self._first[report_id or sha256] = file.name
        yield from (Warned(file.name, reason) for reason in original.warnings)
        yield Read(report, file, file.name, original=original, same_file_as=report_id)

    def _read(self, file: File, sha256: str) -> tuple[AuditReport, Original]:
        from tieout.ingest.documents import read_document

        report, warnings = read_document(file.base, file.read(), self._domain, model=self._model, ocr=self._ocr)
        report = AuditReport.model_validate(storable(report.model_dump(exclude_defaults=True)))
        return report, Original(sha256, self._method, tuple(storable(warning.reason) for warning in warnings))
