"""One change to a corpus: rows and index are staged as reports come, and put in place together at the end."""

import hashlib
import json
import os
import shutil
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from pydantic_core import to_json

from tieout.contracts.corpus import AuditReport
from tieout.contracts.errors import TieoutError
from tieout.contracts.files import put_in_place
from tieout.contracts.settings import Settings
from tieout.corpus.search.writer import IndexWriter, is_whole
from tieout.corpus.store_layout import FORMAT_VERSION, UPGRADED, index_folder
from tieout.corpus.tags import derive_tags
from tieout.domain.folder import Domain, recorded_domain
from tieout.domain.names import state_name
from tieout.domain.sources import type_of
from tieout.ingest.change import Change
from tieout.ingest.holdings import BATCH, Entry, Holdings, as_line, content_hash, entries
from tieout.ingest.passages import cut
from tieout.ingest.rows import Ids, Rows, rows_of
from tieout.ingest.store import Progress, Store, writing
from tieout.text.dates import is_possible

_BATCH_TEXT = 4_000_000
"""Characters of full text that end a batch early."""


def vocabulary_digest(domain: Domain) -> str:
    """Of the files that tags and types are derived from."""
    paths = [domain.path(name) for name in ("names", "terms", "sources")]
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths if path.is_file())).hexdigest()[:32]


class Writer(Holdings):
    def __init__(self, db: str, store: Store, scratch: Path, domain: Domain, progress: Progress) -> None:
        super().__init__(store)
        self._db = db
        self._scratch = scratch
        self._domain = domain
        self._progress = progress
        self._meta = dict(store.meta) or {"vocabulary": vocabulary_digest(domain)}
        self._meta["domain"] = domain.source
        self._ids = Ids(store)
        self._files: dict[str, BinaryIO] = {}
        self._longest = 0
        self._open = ExitStack()
        self._waiting: list[Entry] = []
        self._waiting_text = 0
        self._replaced: set[int] = set()
        self._index: IndexWriter | None = None
        # The fingerprint is a sum of one digest for each report, so a change costs no scan of the rest.
        self._sum = int(self._meta.get("fingerprint", "0"), 16)
        self._last_index = index_folder(db, self._meta["fingerprint"]) if store.meta else None
        if self._last_index and not is_whole(self._last_index):
            self._last_index = None

    def add(self, report: AuditReport, source: str, corrections: Mapping[str, Any], line: str | None) -> int:
        report_id = self._ids.new("reports")
        self._wait(Entry(report_id, report, source, corrections, line))
        return report_id

    def replace(self, entry: Entry) -> None:
        self._replaced.add(entry.report_id)
        self._wait(entry)

    def _wait(self, entry: Entry) -> None:
        self._waiting.append(entry)
        self._waiting_text += len(entry.report.text or "") + 2000 * len(entry.report.passages)
        if len(self._waiting) == BATCH or self._waiting_text > _BATCH_TEXT:
            self._stage_waiting()

    def follow_vocabulary(self) -> None:
        """Derive every report's tags again if the vocabulary is not the one that they came from."""
        digest = vocabulary_digest(self._domain)
        if self._meta.get("vocabulary") != digest:
            self._progress("The vocabulary has changed: deriving states, programs and topics again")
            self._meta["vocabulary"] = digest
            for entry in entries(self.store, self._untouched()):
                self.replace(entry)

    def commit(self, **meta: str) -> None:
        self._stage_waiting()
        if self.origins.changed:
            self._write("tieout_files", list(map(to_json, self.origins.rows())))
        index_lost = bool(self.store.meta) and self._last_index is None
        moved = self.store.meta.get("domain", self._domain.source) != self._domain.source
        if not self._files and not index_lost and not moved:
            return
        index = self._index_writer()
        if index_lost:
            self._progress("Building the search index")
            for entry in entries(self.store, self._untouched()):
                report = self._usable(entry.corrected)
                index.add(entry.report_id, report, derive_tags(report, self._domain))
        fingerprint = f"{self._sum % (1 << 128):032x}"
        changed = bool(self._files) or moved
        if changed:
            self._progress("Saving the corpus")
            self._meta |= {"format_version": str(FORMAT_VERSION), "fingerprint": fingerprint, UPGRADED: "true", **meta}
            for key, value in sorted((self._meta | dict(self._ids.counters())).items()):
                self._write("tieout_meta", [to_json({"key": key, "value": value})])
        self._open.close()
        folder = index_folder(self._db, fingerprint)
        with ThreadPoolExecutor(1) as beside:
            committed = beside.submit(index.commit)

            def place_index() -> None:
                committed.result()
                if folder != self._last_index:
                    shutil.rmtree(folder, ignore_errors=True)
                    put_in_place(self._scratch / "index", folder)

            if changed:
                staged = {table: self._scratch / f"{table}.json" for table in self._files}
                upgrades = UPGRADED not in self.store.meta
                self.store.apply(Change(self._replaced, staged, self._longest, self._scratch, upgrades), place_index)
            else:
                place_index()
        # The last index stays for a run that began before this change.
        for other in folder.parent.iterdir():
            if other not in (folder, self._last_index) and not other.name.startswith(".") and other.is_dir():
                shutil.rmtree(other, ignore_errors=True)

    def close(self) -> None:
        if self._index is not None:
            self._index.abandon()
        with suppress(OSError):  # the failure that ended the change is the one to report
            self._open.close()

    def _untouched(self) -> list[int]:
        return [held.report_id for held in self.held.values() if held.report_id not in self._replaced]

    def _stage_waiting(self) -> None:
        """Each step is done for a whole batch, which is quicker than all the steps for each report."""
        waiting, self._waiting, self._waiting_text = self._waiting, [], 0
        if replaced := [entry.report_id for entry in waiting if entry.report_id in self._replaced]:
            self._ids.recall(replaced)
            sql = f"SELECT digest FROM tieout_records WHERE report_id IN ({','.join(map(str, replaced))})"
            self._sum -= sum(int(digest, 16) for (digest,) in self.store.rows(sql))
        reports = [self._usable(entry.corrected) for entry in waiting]
        tags = [derive_tags(report, self._domain) for report in reports]
        batch = list(zip(waiting, reports, tags, strict=True))
        try:
            for entry, report, its_tags in batch:
                self._index_writer().add(entry.report_id, report, its_tags)
        except ValueError as error:  # how tantivy reports a failed write
            raise OSError(str(error)) from None
        staged: dict[str, list[bytes]] = defaultdict(list)
        for entry, report, its_tags in batch:
            self._stage(entry, rows_of(entry.report_id, report, its_tags, self._ids), staged)
        for table, lines in staged.items():
            self._write(table, lines)

    def _usable(self, report: AuditReport) -> AuditReport:
        """The report as its rows have it. The record keeps what was given."""
        changes: dict[str, object] = {}
        if report.text:
            changes |= {"text": None, "passages": report.passages or cut(report.text)}
        if report.published and not is_possible(report.published):
            changes["published"] = None
        if not report.auditee_response and (plans := _plans(report)):
            changes["auditee_response"] = plans
        given = report.report_type
        if (
            typed := type_of(given, report.title, report.summary, report.organization, report.url, self._domain)
        ) != given:
            changes["report_type"] = typed
        if report.state:
            changes["state"] = state_name(report.state, self._domain) or report.state
        return report.model_copy(update=changes) if changes else report

    def _stage(self, entry: Entry, rows: Rows, staged: dict[str, list[bytes]]) -> None:
        line = entry.line or as_line(entry.report)
        content = content_hash(as_line(entry.corrected) if entry.corrections else line)
        # The content's hash stands for the words. A checksum is enough for the ids and tags that they were given.
        checksum = 0
        for table, its_rows in rows.items():
            lines = b"\n".join(map(to_json, its_rows))
            staged[table].append(lines)
            if table != "keywords":  # which are shared, and written only once
                checksum = zlib.crc32(lines, checksum)
        digest = content_hash(f"{content} {entry.report_id} {checksum}")
        self._sum += int(digest, 16)
        record = {
            "report_id": entry.report_id,
            "external_id": entry.report.external_id,
            "source": entry.source,
            "hash": content,
            "digest": digest,
            "corrections": json.dumps(entry.corrections) if entry.corrections else None,
            "record": line,
        }
        staged["tieout_records"].append(to_json(record))

    def _write(self, table: str, lines: list[bytes]) -> None:
        if table not in self._files:
            self._files[table] = self._open.enter_context((self._scratch / f"{table}.json").open("wb"))
        self._longest = max(self._longest, *map(len, lines))
        self._files[table].write(b"\n".join([*lines, b""]))

    def _index_writer(self) -> IndexWriter:
        if self._index is None:
            folder = self._scratch / "index"
            if self._last_index:
                shutil.copytree(self._last_index, folder, copy_function=_share, ignore=shutil.ignore_patterns("*.lock"))
            self._index = IndexWriter(folder)
        return self._index


def _plans(report: AuditReport) -> str:
    """A single audit gives the auditee's response as a plan for each finding."""
    plans = ((one.ref, (one.model_extra or {}).get("corrective_action_plan")) for one in report.findings)
    return "\n\n".join(
        f"Finding {ref}\n{plan}" if ref else plan for ref, plan in plans if plan and isinstance(plan, str)
    )


def _share(source: str, target: str) -> None:
    """An index never rewrites a file, so the new one may share the old one's."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy(source, target)


@contextmanager
def changing(db: str, settings: Settings, progress: Progress) -> Iterator[Writer]:
    """Nothing changes unless `commit` is called and returns."""
    with writing(db, progress) as (store, scratch):
        writer = Writer(db, store, scratch, recorded_domain(store.meta, settings), progress)
        try:
            yield writer
        except OSError as error:
            cause = error.strerror or error
            raise TieoutError(f"Could not write to {store.label}: {cause}. The corpus is as it was.") from None
        finally:
            writer.close()
