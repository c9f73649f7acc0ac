"""The documents that reports were read from, kept beside the corpus and named by their hashes."""

import hashlib
import re
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from pydantic import ValidationError

from tieout.contracts.base import Record
from tieout.contracts.errors import TieoutError
from tieout.contracts.files import write_atomically
from tieout.contracts.settings import Settings
from tieout.corpus.store_layout import DEFAULT_DB, originals_folder
from tieout.ingest.change import ForeignDatabase
from tieout.ingest.origins import Origins
from tieout.ingest.reading import File
from tieout.ingest.store import reading

if TYPE_CHECKING:
    from tieout.corpus.reader import Corpus

_HASH = re.compile(r"[0-9a-f]{64}")


class KeptFile(NamedTuple):
    path: Path
    name: str
    """What the user called it."""

    @property
    def is_pdf(self) -> bool:
        return self.path.suffix == ".pdf"

    def read(self) -> bytes:
        data = self.path.read_bytes()
        if hashlib.sha256(data).hexdigest() != self.path.stem:
            raise TieoutError("the kept copy has changed since it was stored. Attach the file again")
        return data


class _Attachment(Record):
    """A document that was not read into the corpus, but is the original of a report that was."""

    external_id: str
    sha256: str
    name: str


class Originals:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = originals_folder(settings.db or DEFAULT_DB)

    def keep(self, file: File) -> str:
        """Returns its hash. A damaged copy is replaced."""
        data = file.read()
        sha256 = hashlib.sha256(data).hexdigest()
        is_pdf = data.startswith(b"%PDF-") or (file.suffix == ".pdf" and b"%PDF-" in data[:1024])
        path = self.folder / (f"{sha256}.pdf" if is_pdf else sha256)
        if not path.is_file() or path.read_bytes() != data:
            write_atomically(path, data)
        return sha256

    def attach(self, external_id: str, file: File) -> None:
        attachment = _Attachment(external_id=external_id, sha256=self.keep(file), name=file.base)
        write_atomically(self._attachment_path(external_id), attachment.model_dump_json())

    def of(self, corpus: "Corpus", report_ids: Collection[int]) -> dict[int, KeptFile]:
        """For each visible report that has one. A PDF is preferred, and then the file that was read."""
        if not self.folder.is_dir():
            return {}
        origins, found = self.origins(), {}
        for row in corpus.records("SELECT id, external_id FROM reports", report_ids):
            read = origins.documents_of(row["id"]) if origins else []
            named = [(one.original.sha256, one.path) for one in read if one.original]
            files = [self._stored(*one) for one in (*named, *self._attached(row["external_id"] or str(row["id"])))]
            if kept := sorted(filter(None, files), key=lambda file: not file.is_pdf):
                found[row["id"]] = kept[0]
        return found

    def origins(self) -> Origins | None:
        """None for a connected database."""
        if self._settings.catalog:
            return None
        try:
            with reading(self._settings.db or DEFAULT_DB) as store:
                return Origins(store)
        except ForeignDatabase:
            return None

    def _stored(self, sha256: str, name: str) -> KeptFile | None:
        paths = (self.folder / f"{sha256}.pdf", self.folder / sha256) if _HASH.fullmatch(sha256) else ()
        base = PurePosixPath(name.replace("\\", "/")).name
        return next((KeptFile(path, base) for path in paths if path.is_file()), None)

    def _attached(self, external_id: str) -> list[tuple[str, str]]:
        path = self._attachment_path(external_id)
        if not path.is_file():
            return []
        try:
            attachment = _Attachment.model_validate_json(path.read_bytes())
        except ValidationError:
            raise TieoutError(f"{path} is damaged. Attach the file of {external_id} again.") from None
        return [(attachment.sha256, attachment.name)]

    def _attachment_path(self, external_id: str) -> Path:
        return self.folder / ".attached" / f"{hashlib.sha256(external_id.encode()).hexdigest()[:32]}.json"
