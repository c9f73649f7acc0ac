"""Files in, corpus out."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.contracts.corpus import AuditReport, Ingested, Refusal
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.contracts.vocabulary import load_vocabulary
from tieout.corpus.store_layout import DEFAULT_DB, index_root, local_file
from tieout.ingest.files import find_files
from tieout.ingest.readers import read_files
from tieout.ingest.reading import Hints, Item, Read, Rejected, Warned
from tieout.ingest.records import doubts
from tieout.ingest.store import Progress, silent
from tieout.ingest.writer import Writer, as_line, changing, entries

if TYPE_CHECKING:
    from tieout.llm.model import Model

_PROGRESS_EVERY = 2000


def ingest(
    paths: Iterable[Path | str],
    settings: Settings,
    *,
    progress: Progress | None = None,
    model: "Model | None" = None,
    ocr: bool = True,
    hints: Hints | None = None,
    sample: bool = False,
) -> Ingested:
    """Add the reports in files, folders and archives. What cannot be read is listed, and the rest loads."""
    db = settings.db or DEFAULT_DB
    if settings.catalog:
        raise UsageError("A database that is read through a catalog is never written to. Ingest without --catalog.")
    progress = progress or silent
    counts: Counter[str] = Counter()
    refusals, warnings = [], []
    with changing(db, load_vocabulary(settings.vocabulary), progress) as writer:
        for item in distinct(read_paths(paths, settings, progress, model, ocr, hints), writer):
            if isinstance(item, Read):
                counts[writer.put(item.report, item.file.base, item.corrections)] += 1
                if counts.total() % _PROGRESS_EVERY == 0:
                    progress(f"{counts.total():,} reports read")
            elif isinstance(item, Rejected):
                refusals.append(Refusal(where=item.where, reason=item.reason))
            elif isinstance(item, Warned):
                warnings.append(Refusal(where=item.where, reason=item.reason))
        writer.follow_vocabulary()
        writer.commit(**({"sample": "true"} if sample else {}))
    return Ingested(**counts, rejected=len(refusals), refusals=refusals, warnings=warnings)


def read_paths(
    paths: Iterable[Path | str],
    settings: Settings,
    progress: Progress = silent,
    model: "Model | None" = None,
    ocr: bool = True,
    hints: Hints | None = None,
) -> Iterator[Item]:
    """What an ingest would read. Writes nothing."""
    db = settings.db or DEFAULT_DB
    ours = {index_root(db), local_file(db) or index_root(db), settings.runs.resolve(), Path("tieout.toml").resolve()}
    with ExitStack() as keep_open:
        found = find_files(map(Path, paths), ours, keep_open)
        for item in read_files(found, hints or Hints(), load_vocabulary(settings.vocabulary), model, ocr, progress):
            yield item
            if isinstance(item, Read):
                yield from (Warned(item.where, doubt) for doubt in doubts(item.report))


def distinct(items: Iterable[Item], writer: Writer | None = None) -> Iterator[Item]:
    """Let each external id through once, and say what became of every other report that has it."""
    seen: dict[str, tuple[int, str]] = {}
    for item in items:
        if not isinstance(item, Read):
            yield item
            continue
        content = hash(as_line(item.report))
        name = item.report.external_id
        if item.guessed_id and (other := _taken(item, content, seen, writer)):
            name = _own_id(item, content, seen, writer)
            yield Warned(
                item.where, f"{other} is also numbered {item.report.external_id}, so this one is kept as {name}"
            )
            item = item._replace(report=item.report.model_copy(update={"external_id": name}))
        if name not in seen:
            seen[name] = content, item.where
            held = writer.held.get(name) if writer else None
            if writer and held and held.source != item.file.base and not _same_title(item.report, writer):
                yield Warned(
                    item.where,
                    f"it replaces Report {held.report_id}, {name}, which had another title and came from {held.source}",
                )
            yield item
        elif seen[name][0] == content:
            yield Warned(item.where, f"it repeats {seen[name][1]}, and is loaded once")
        else:
            yield Rejected(item.where, f"a different report at {seen[name][1]} has the same external_id, {name}")


def _same_title(report: AuditReport, writer: Writer) -> bool:
    stored = next(entries(writer.store, [writer.held[report.external_id].report_id]))
    return report.title in (stored.report.title, stored.corrected.title)


def _taken(item: Read, content: int, seen: dict[str, tuple[int, str]], writer: Writer | None) -> str | None:
    """The other report, if any, that has this one's id."""
    name = item.report.external_id
    if name in seen:
        return seen[name][1] if seen[name][0] != content else None
    held = writer.held.get(name) if writer else None
    if writer and held and held.source != item.file.base and not _same_title(item.report, writer):
        return f"Report {held.report_id}"
    return None


def _own_id(item: Read, content: int, seen: dict[str, tuple[int, str]], writer: Writer | None) -> str:
    name = f"{item.report.external_id} ({item.file.base})"
    if name in seen and seen[name][0] != content:
        name = f"{item.report.external_id} ({hashlib.sha256(as_line(item.report).encode()).hexdigest()[:8]})"
    return name
