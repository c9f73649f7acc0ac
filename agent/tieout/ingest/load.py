"""Files in, corpus out."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.contracts.corpus import Ingested, Refusal
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import SETTINGS_FILE, Settings
from tieout.corpus.store_layout import DEFAULT_DB, index_root, local_file, register_path
from tieout.domain.folder import folder_of, recorded_domain
from tieout.ingest.document_reader import DocumentReader
from tieout.ingest.files import Archives, find_files
from tieout.ingest.holdings import rehearsing
from tieout.ingest.originals import Originals
from tieout.ingest.readers import Reader
from tieout.ingest.reading import Hints, Layout, Read, Rejected, Warned
from tieout.ingest.reconcile import Reconciler
from tieout.ingest.store import Progress, silent
from tieout.ingest.writer import Writer, changing
from tieout.register.kept import Kept

if TYPE_CHECKING:
    from tieout.llm.model import Model

_PROGRESS_SECONDS = 2


def ingest(
    paths: Iterable[Path | str],
    settings: Settings,
    *,
    progress: Progress | None = None,
    model: "Model | None" = None,
    ocr: bool = True,
    again: bool = False,
    hints: Hints | None = None,
    dry_run: Callable[[Read | Layout], None] | None = None,
    sample: bool = False,
) -> Ingested:
    """Add the reports in files, folders and archives. What cannot be read is listed, and the rest loads.

    A document that the corpus has already is read only if it can now be read better, or with `again`.
    With `dry_run`, nothing is written: it is shown each table and report as read, and the counts are what would be.
    """
    db = settings.db or DEFAULT_DB
    if settings.catalog:
        raise UsageError("A database that is read through a catalog is never written to. Ingest without --catalog.")
    progress = progress or silent
    named = folder_of(settings.domain).name if settings.domain else None
    originals = Originals(settings)
    ours = {originals.folder, *_own_paths(db, settings)}
    counts: Counter[str] = Counter()
    refusals, warnings = [], []
    told = time.monotonic()
    with (
        rehearsing(db) if dry_run else changing(db, settings, progress) as holdings,
        closing(Archives()) as archives,
    ):
        domain = recorded_domain(holdings.store.meta, settings)
        if named and named != domain.name:
            raise UsageError(
                f"{holdings.store.label} is a corpus of the domain {domain.name}, and a corpus has one domain."
                f" Give --db another file for {named}."
            )
        documents = DocumentReader(holdings, domain, model, ocr=ocr, again=again)
        reader = Reader(hints or Hints(), domain, documents, progress)
        for item in Reconciler(holdings, domain).settle(reader.read(find_files(map(Path, paths), ours, archives))):
            if isinstance(item, Rejected):
                refusals.append(Refusal(where=item.where, reason=item.reason))
            elif isinstance(item, Warned):
                warnings.append(Refusal(where=item.where, reason=item.reason))
            elif dry_run:
                dry_run(item)
            if isinstance(item, Read):
                counts[holdings.put(item)] += 1
                if not dry_run:
                    _keep_beside(db, item, originals if settings.keep_originals else None)
                if time.monotonic() - told > _PROGRESS_SECONDS:
                    told = time.monotonic()
                    progress(f"Reports read: {counts.total():,}")
        if isinstance(holdings, Writer):
            holdings.follow_vocabulary()
            holdings.commit(**({"sample": "true"} if sample else {}))
    return Ingested(**counts, rejected=len(refusals), refusals=refusals, warnings=warnings)


def _own_paths(db: str, settings: Settings) -> set[Path]:
    """What Tieout wrote itself, which may lie in a folder that is ingested."""
    index = index_root(db)
    return {index, local_file(db) or index, register_path(db), settings.runs.resolve(), Path(SETTINGS_FILE).resolve()}


def _keep_beside(db: str, read: Read, originals: Originals | None) -> None:
    """What is stored beside the corpus: a copy of the document, and the readings that an export carried."""
    if read.original and originals:
        originals.keep(read.file)
    if read.register:
        Kept(register_path(db)).add(read.register.readings, read.register.corrections)
