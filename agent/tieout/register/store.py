"""The register of a corpus. A report is read when it is first needed, and never again while it stays the same."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import date
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from pydantic_core import from_json

from tieout.contracts.errors import UsageError
from tieout.contracts.query import Result
from tieout.contracts.register import Correction, Document, Reading
from tieout.corpus.local import json_lines
from tieout.corpus.reader import Corpus
from tieout.domain.folder import Domain
from tieout.register import VERSION
from tieout.register.cache import READING, Cache, Seen, is_damage
from tieout.register.documents import documents
from tieout.register.kept import Kept, content_of, digest
from tieout.register.rows import rows_of

T = TypeVar("T")

_CHARACTERS = 300_000
"""Of text, read and stored in one piece."""


class Unread(NamedTuple):
    key: str
    document: Document
    by_model: Reading | None
    corrections: list[Correction]


class Batch(NamedTuple):
    seen: list[Seen]
    unread: list[Unread]


Parts = dict[str, dict[str, str]]
Mapper = Callable[[Callable[[Batch], tuple[list[Seen], Parts]], Iterable[Batch]], Iterable[tuple[list[Seen], Parts]]]


class Register:
    """Cheap to make, and may be shared by threads. Processes may fill the same register side by side."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.kept = Kept(corpus.register_path)

    def query(
        self,
        sql: str,
        *,
        scope: Collection[int] | None = None,
        today: date | None = None,
        dialect: str = "duckdb",
        whole: bool = False,
        own: bool = False,
    ) -> Result:
        """As `Corpus.query`, with the register's tables too. It reads the reports in scope that are still unread."""
        return self.corpus.query(
            sql, scope=scope, today=today, dialect=dialect, whole=whole, own=own, register=self._tables
        )

    def readings(self, report_ids: Collection[int]) -> dict[int, tuple[Document, Reading]]:
        """With their corrections. A hidden or unknown report is left out."""
        found = list(documents(self.corpus, report_ids))
        keys, (stored,) = self._parts([READING], [document.report_id for document in found])
        return {one.report_id: (one, Reading.model_validate_json(stored[keys[one.report_id]])) for one in found}

    def read(
        self, report_ids: Collection[int], mapper: Mapper = map, progress: Callable[[int], None] = lambda count: None
    ) -> int:
        """Read those that are unread, and return how many they were. `progress` is told how many more are done."""
        return self._mending(lambda: self._fill(report_ids, mapper, progress))[1]

    def visible(self) -> list[int]:
        return [row["id"] for row in self.corpus.records("SELECT id FROM reports")]

    def corrections(self, document: Document) -> list[Correction]:
        """The oldest first."""
        return _History(self.kept, self.corpus.domain).corrections(_seen(document))

    @cached_property
    def _cache(self) -> Cache:
        return Cache(self.corpus.cache_folder, digest(VERSION, self.corpus.domain.reading_digest)[:12])

    def _tables(self, names: Collection[str], report_ids: Collection[int]) -> tuple[dict[str, str], str]:
        keys, parts = self._parts(list(names), report_ids)
        tables = {name: "\n".join(part.values()) for name, part in zip(names, parts, strict=True)}
        return tables, digest(self._cache.path.name, sorted(keys.values()))

    def _parts(self, names: list[str], report_ids: Collection[int]) -> tuple[dict[int, str], list[dict[str, str]]]:
        def fetch() -> tuple[dict[int, str], list[dict[str, str]]]:
            keys, _ = self._fill(report_ids, map, lambda count: None)
            return keys, [self._part(name, keys.values()) for name in names]

        return self._mending(fetch)

    def _part(self, name: str, keys: Collection[str]) -> dict[str, str]:
        """A follow-up's link depends on the rest of the corpus, and so is kept for each state of it."""
        rows = self._cache.part(name, keys)
        if name != "register_follow_ups":
            return rows
        with_links = f"{name} {self.corpus.fingerprint}"
        found = self._cache.part(with_links, rows.keys())
        if due := rows.keys() - found.keys():
            from tieout.register.links import linked

            found |= {key: json_lines(linked(list(map(from_json, rows[key].split("\n"))), self.corpus)) for key in due}
            self._cache.add(self.corpus.fingerprint, [], {key: {with_links: found[key]} for key in due})
        return found

    def _mending(self, work: Callable[[], T]) -> T:
        try:
            return work()
        except sqlite3.Error as error:
            if not is_damage(error):
                raise UsageError(f"The register, {self._cache.path}, cannot be written: {error}.") from None
        self._cache.discard()
        return work()

    def _fill(
        self, report_ids: Collection[int], mapper: Mapper, progress: Callable[[int], None]
    ) -> tuple[dict[int, str], int]:
        """The key of each report's reading, and how many had to be made."""
        history, fingerprint = _History(self.kept, self.corpus.domain), self.corpus.fingerprint
        keys = {number: history.key(seen) for number, seen in self._cache.seen(fingerprint, report_ids).items()}
        held = self._cache.held(keys.values())
        wanted = [number for number in report_ids if keys.get(number) not in held]
        progress(len(report_ids) - len(wanted))
        made = 0
        batches = (self._batch(group, history) for group in _grouped(documents(self.corpus, wanted)))
        for seen, parts in mapper(partial(_read, self.corpus.domain), batches):
            self._cache.add(fingerprint, seen, parts)
            keys |= {one.report_id: history.key(one) for one in seen}
            made += len(parts)
            progress(len(seen))
        return keys, made

    def _batch(self, group: list[Document], history: "_History") -> Batch:
        seen = [_seen(document) for document in group]
        held = self._cache.held([history.key(one) for one in seen])
        unread = [
            Unread(key, document, history.reading(one), history.corrections(one))
            for document, one in zip(group, seen, strict=True)
            if (key := history.key(one)) not in held
        ]
        return Batch(seen, unread)


class _History:
    """What models and people have said of the reports, as it stands at one moment."""

    def __init__(self, kept: Kept, domain: Domain) -> None:
        self._kept, self._domain = kept, domain.name
        self._digests = kept.digests(domain.name)
        self._corrections: dict[str, list[Correction]] = defaultdict(list)
        for correction in kept.corrections():
            self._corrections[correction.external_id].append(correction)

    def corrections(self, seen: Seen) -> list[Correction]:
        """They follow a report into a new edition by its number, and into a new corpus by its content."""
        alike = self._corrections.get(seen.external_id, [])
        return [one for one in alike if one.report_id == seen.report_id or one.content == seen.content]

    def reading(self, seen: Seen) -> Reading | None:
        return self._kept.reading(seen.content, self._domain) if seen.content in self._digests else None

    def key(self, seen: Seen) -> str:
        by_model, corrections = self._digests.get(seen.content), self.corrections(seen)
        return digest(seen.whole, by_model, corrections) if by_model or corrections else seen.whole


def _seen(document: Document) -> Seen:
    return Seen(document.report_id, document.external_id, content_of(document), digest(document))


def _grouped(found: Iterable[Document]) -> Iterator[list[Document]]:
    group: list[Document] = []
    size = 0
    for document in found:
        group.append(document)
        size += 500 + sum(len(text.text) for text in document.texts)
        if size > _CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _read(domain: Domain, batch: Batch) -> tuple[list[Seen], Parts]:
    """May run in another process."""
    from tieout.register import builtin  # a corpus that has been read never needs it
    from tieout.register.corrections import corrected

    parts: Parts = {}
    for key, document, by_model, corrections in batch.unread:
        reading = corrected(document, by_model or builtin.read(document, domain), corrections)
        tables = {name: json_lines(rows) for name, rows in rows_of(document, reading).items() if rows}
        parts[key] = tables | {READING: reading.model_dump_json(exclude_defaults=True)}
    return batch.seen, parts
