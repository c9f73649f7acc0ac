"""From a publisher into the corpus. The corpus itself is the record of what has been fetched."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from tieout.contracts.corpus import Ingested
from tieout.contracts.settings import Settings
from tieout.corpus.store_layout import DEFAULT_DB
from tieout.ingest.holdings import rehearsing
from tieout.ingest.load import ingest
from tieout.ingest.store import Progress


class Publisher(Protocol):
    batch: int
    """Reports that are fetched and stored together."""

    def listing(self) -> dict[str, str]:
        """The publisher's id of each matching report, by the external id that the corpus would give it."""

    def files(self, ids: Sequence[str]) -> Mapping[str, bytes]:
        """Those reports, as named files that ingest reads."""


def fetch(
    publisher: Publisher, settings: Settings, progress: Progress, most: int | None = None
) -> tuple[Ingested, int]:
    """What became of the reports, and how many are left for later. Those that the corpus has are `unchanged`."""
    held = _held(settings)
    listed = publisher.listing()
    new = [name for name in listed if name not in held]
    due = new[:most]
    progress(f"Reports that match: {len(listed):,}. New to the corpus: {len(new):,}")
    results = []
    for start in range(0, len(due), publisher.batch):
        names = due[start : start + publisher.batch]
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in (files := publisher.files([listed[name] for name in names])).items():
                (Path(scratch) / name).write_bytes(content)
            if files:
                results.append(ingest([Path(scratch) / name for name in files], settings))
        progress(f"{start + len(names):,} of {len(due):,} fetched")
    whole = Ingested(
        added=sum(one.added for one in results),
        updated=sum(one.updated for one in results),
        unchanged=len(listed) - len(new),
        rejected=len(set(due) - _held(settings)),
        refusals=[one.model_copy(update={"where": Path(one.where).name}) for each in results for one in each.refusals],
        warnings=[one.model_copy(update={"where": Path(one.where).name}) for each in results for one in each.warnings],
    )
    return whole, len(new) - len(due)


def _held(settings: Settings) -> set[str]:
    """Hidden reports too, so that none comes back."""
    with rehearsing(settings.db or DEFAULT_DB) as holdings:
        return set(holdings.held)
