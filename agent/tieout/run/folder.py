"""The run folder: typed, atomic reading and writing of its files."""

import hashlib
import json
import re
import tempfile
import threading
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from tieout.contracts import layout
from tieout.contracts.base import Record, explain
from tieout.contracts.dossier import Dossier
from tieout.contracts.errors import UsageError
from tieout.contracts.evaluation import Evaluation
from tieout.contracts.evidence import Evidence
from tieout.contracts.files import write_atomically
from tieout.contracts.query import Query
from tieout.contracts.report import Report
from tieout.contracts.run import RUN_FORMAT, Event, Run
from tieout.contracts.scope import Scope
from tieout.contracts.task import Task

R = TypeVar("R", bound=Record)

_LARGEST_BUNDLE = 4 * 1024**3
_OWN_FILE = re.compile(
    r"(tasks|queries|research|drafts|evaluations|proposed|calls)/.*"
    r"|(question|scope|sources|outline|analysis(_\d+)?|answers|report)\.json|(evidence|rejected|events)\.jsonl"
    r"|report\.(md|html)|sources\.csv"
)


class BadFile(UsageError):
    """A file of a run is missing, or is not what its contract says."""


class RunBusy(UsageError):
    """Another process is working on the run."""


class RunFolder:
    def __init__(self, path: Path, *, bundled: bool = False) -> None:
        self.path = path
        self.bundled = bundled
        """It came as a zip, to be read by someone who may not have the database."""
        self._logging = threading.Lock()

    @property
    def name(self) -> str:
        return self.path.name

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def text(self, name: str) -> str:
        try:
            return (self.path / name).read_bytes().decode("utf-8-sig")
        except FileNotFoundError:
            raise BadFile(f"{name} is missing from {self.path}.") from None
        except UnicodeDecodeError:
            raise BadFile(f"{name} is not UTF-8.") from None

    def read(self, name: str, contract: type[R]) -> R:
        return _parse(self.text(name), contract, name)

    def read_lines(self, name: str, contract: type[R]) -> list[R]:
        lines = self.text(name).split("\n") if self.has(name) else []
        return [_parse(line, contract, f"{name}, line {n}") for n, line in enumerate(lines, 1) if line.strip()]

    def write(self, name: str, content: Record | str) -> None:
        text = content if isinstance(content, str) else content.model_dump_json(indent=2) + "\n"
        write_atomically(self.path / name, text)

    def write_lines(self, name: str, records: Iterable[Record]) -> None:
        self.write(name, "".join(record.model_dump_json() + "\n" for record in records))

    def run(self) -> Run:
        text = self.text(layout.RUN)
        try:
            version = json.loads(text)["format_version"]
        except (ValueError, KeyError, TypeError):
            version = None
        if isinstance(version, int) and version > RUN_FORMAT:
            raise BadFile(f"{self.path} is a run of format {version}, and this Tieout reads up to {RUN_FORMAT}.")
        return _parse(text, Run, layout.RUN)

    def update(self, **changes: object) -> Run:
        run = self.run().model_copy(update=changes)
        self.write(layout.RUN, run)
        return run

    def tasks(self) -> list[Task]:
        return self._numbered("tasks", Task)

    def queries(self) -> dict[str, Query]:
        return {query.id: query for query in self._numbered("queries", Query)}

    def evidence(self) -> dict[str, Evidence]:
        return {piece.id: piece for piece in self.read_lines(layout.EVIDENCE, Evidence)}

    def drafts(self) -> list[Report]:
        return self._numbered("drafts", Report)

    def evaluations(self) -> list[Evaluation]:
        return self._numbered("evaluations", Evaluation)

    def dossier(self) -> Dossier:
        if not self.has(layout.REPORT):
            raise UsageError(f"{self.path} has no report: its status is {self.run().status}.")
        report, scope = self.read(layout.REPORT, Report), self.read(layout.SCOPE, Scope)
        return Dossier(report, scope, self.evidence(), self.queries(), self.evaluations())

    def events(self) -> list[Event]:
        """Without a last line that is still being written."""
        data = (self.path / layout.EVENTS).read_bytes() if self.has(layout.EVENTS) else b""
        return [_parse(line.decode("utf-8"), Event, layout.EVENTS) for line in data.split(b"\n")[:-1]]

    def log(self, kind: str, message: str, task_id: str | None = None) -> None:
        now = datetime.now(UTC).isoformat(timespec="milliseconds")
        line = Event(time=now, task_id=task_id, kind=kind, message=message).model_dump_json() + "\n"
        with self._logging, (self.path / layout.EVENTS).open("ab") as events:
            events.write(line.encode("utf-8"))

    def files(self) -> list[str]:
        """The run's own files but run.json: not an export that someone saved here, nor what an editor left."""
        names = (path.relative_to(self.path).as_posix() for path in self.path.rglob("[!.]*") if path.is_file())
        return sorted(name for name in names if _OWN_FILE.fullmatch(name))

    def hashes(self) -> dict[str, str]:
        return {name: hashlib.sha256((self.path / name).read_bytes()).hexdigest() for name in self.files()}

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system drops the lock when the process ends, however it ends."""
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(timeout=0.5)  # long enough to outlast a look by `busy`
        except Timeout:
            raise RunBusy(f"Another process is working on {self.path}.") from None
        try:
            yield
        finally:
            lock.release()

    def busy(self) -> bool:
        """A run that is `running` and not busy was killed, and can be resumed."""
        try:
            with FileLock(self.path / ".lock", timeout=0):
                return False
        except Timeout:
            return True

    def status(self) -> str:
        """As the run records it, but `interrupted` where it was killed."""
        # In this order: a process that ends in between has already written the status that is then read.
        killed = self.run().status == "running" and not self.busy()
        status = self.run().status
        return "interrupted" if killed and status == "running" else status

    def _numbered(self, folder: str, contract: type[R]) -> list[R]:
        names = sorted((path.name for path in (self.path / folder).glob("[!.]*.json")), key=lambda n: (len(n), n))
        return [self.read(f"{folder}/{name}", contract) for name in names]


def _parse(text: str, contract: type[R], where: str) -> R:
    try:
        return contract.model_validate_json(text)
    except ValidationError as error:
        raise BadFile(f"{where}: {explain(error)}") from None


def find_run(run: str | Path, runs: Path) -> RunFolder:
    """By its path, the path of a file in it, or its name under the runs folder."""
    given = Path(run)
    for path in (given, runs / given, given.parent if given.is_file() else given):
        if (path / layout.RUN).is_file():
            return RunFolder(path)
    if in_batch := next((folder for folder in list_runs(runs) if folder.name == str(run)), None):
        return in_batch
    raise UsageError(f"{run} is not a run folder, and there is no run of that name in {runs}. See `tieout runs`.")


def list_runs(runs: Path) -> list[RunFolder]:
    """Newest first, with those of batches."""
    found = [*runs.glob(f"[!.]*/{layout.RUN}"), *runs.glob(f"[!.]*/[!.]*/{layout.RUN}")]
    return [RunFolder(path.parent) for path in sorted(found, key=lambda path: -path.stat().st_mtime_ns)]


@contextmanager
def open_run(run: str | Path, runs: Path) -> Iterator[RunFolder]:
    """As `find_run`, and also a zip of a run, unpacked for the while."""
    if Path(run).suffix.lower() != ".zip" or not Path(run).is_file():
        yield find_run(run, runs)
        return
    with tempfile.TemporaryDirectory() as scratch:
        try:
            with zipfile.ZipFile(run) as bundle:
                if sum(member.file_size for member in bundle.infolist()) > _LARGEST_BUNDLE:
                    raise UsageError(f"{run} unpacks to more than {_LARGEST_BUNDLE // 1024**3} GB.")
                bundle.extractall(scratch)
        except zipfile.BadZipFile as error:
            raise UsageError(f"{run} is not a whole zip archive: {error}") from None
        found = [*Path(scratch).glob(layout.RUN), *Path(scratch).glob(f"*/{layout.RUN}")]
        if not found:
            raise UsageError(f"{run} holds no {layout.RUN}.")
        yield RunFolder(found[0].parent, bundled=True)
