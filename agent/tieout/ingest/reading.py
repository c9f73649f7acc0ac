"""What every reader of files is given, and what it gives back."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple

from tieout.contracts.corpus import AuditReport
from tieout.contracts.register import Carried
from tieout.ingest.limits import MB
from tieout.text.dates import Order
from tieout.text.money import Mark


@dataclass(frozen=True)
class Hints:
    """What a user says where a file cannot: --map, --dates, --decimal and --encoding."""

    columns: Mapping[str, str] = field(default_factory=dict)
    dates: Order | None = None
    decimal: Mark | None = None
    encoding: str | None = None


class File(NamedTuple):
    """A file on disk or in an archive."""

    name: str
    """As the user knows it: reports/2021.zip/a.pdf."""
    size: int
    open: Callable[[], IO[bytes]]
    path: str = ""
    """Its name from the root, the same from any working folder."""

    @property
    def base(self) -> str:
        return self.name.replace("\\", "/").rpartition("/")[2]

    @property
    def suffix(self) -> str:
        return "." + self.base.rpartition(".")[2].lower() if "." in self.base else ""

    def read(self) -> bytes:
        with self.open() as stream:
            return stream.read()

    def sha256(self) -> str:
        digest = hashlib.sha256()
        with self.open() as stream:
            while chunk := stream.read(MB):
                digest.update(chunk)
        return digest.hexdigest()


class Method(NamedTuple):
    """How a document is read."""

    model: str | None
    ocr: bool
    rules: str
    """Stands for the version of Tieout and the vocabulary."""

    def improves_on(self, earlier: "Method") -> bool:
        """What a model or OCR has read is not given up for a reading without."""
        if self.model and self.model != earlier.model:
            return True
        return self != earlier and self.model == earlier.model and self.ocr >= earlier.ocr


class Original(NamedTuple):
    """The document that a report was read from."""

    sha256: str
    method: Method
    warnings: tuple[str, ...] = ()


class Read(NamedTuple):
    report: AuditReport
    file: File
    where: str
    corrections: Mapping[str, Any] = {}
    original: Original | None = None
    same_file_as: int | None = None
    """The stored report that was read from the very same bytes."""
    shared: bool = False
    """Another file in this ingest has its external id."""
    line: str | None = None
    """The report as it is stored, once that has been worked out."""
    held_as: str | None = None
    """The external id of the stored report that it is, once that has been worked out."""
    also: tuple[str, ...] = ()
    """The paths of other files that gave some of it."""
    register: Carried | None = None
    """What an export carried of its register."""

    @property
    def paths(self) -> tuple[str, ...]:
        return self.file.path, *self.also


class Part(NamedTuple):
    """What tables say of a report. Fields that they have no column for stay as the corpus has them."""

    values: dict[str, Any]
    """None or an empty list where there is a column, and it is empty."""
    defaults: Mapping[str, Any]
    """For a field that neither the tables nor the corpus has."""
    file: File
    where: str
    adds: bool = False
    """Its id is known to be unique, and it adds to findings of the same `ref`."""
    also: tuple[str, ...] = ()
    """The paths of other files that gave some of it."""

    @property
    def paths(self) -> tuple[str, ...]:
        return self.file.path, *self.also


class Superseded(NamedTuple):
    """A publisher says that a report was filed again, under another id."""

    where: str
    earlier: str
    later: str | None


COMPOSED = "text_composed"
"""Metadata of a finding whose text Tieout worded, because its table had none."""


class Rejected(NamedTuple):
    """Not loaded."""

    where: str
    reason: str


class Warned(NamedTuple):
    """Loaded, or rightly passed over, but the user should know."""

    where: str
    reason: str


class Layout(NamedTuple):
    """How a table's columns were read, for --dry-run."""

    where: str
    description: str
    columns: Mapping[str, str]


Item = Read | Rejected | Warned | Layout
