"""Which report of the corpus each record is, or else the external id that it gets. None is lost unsaid."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tieout.contracts.corpus import AuditReport
from tieout.corpus.numbers import number_of, set_apart
from tieout.corpus.store_layout import DEFAULT_DB
from tieout.domain.folder import Domain
from tieout.ingest.holdings import Entry, Holdings, as_line
from tieout.ingest.identity import (
    CONTENT,
    PUBLISHER,
    Nearness,
    Sketch,
    differ_in,
    is_edition,
    is_same_report,
    nearness,
    plain,
    share_kept,
)
from tieout.ingest.joining import Addition, merged, paired, sketch_of
from tieout.ingest.reading import Item, Part, Read, Rejected, Superseded, Warned
from tieout.ingest.records import doubts, to_report
from tieout.ingest.resubmissions import Resubmissions
from tieout.ingest.tables.clearinghouse import without_blanks
from tieout.text.money import read_amount

_NAMING = frozenset({"external_id", "title", *PUBLISHER})
_MADE_UP = re.compile(r".*-[0-9a-f]{8}")
"""The id of a document that has no number. It ends with the start of the file's hash."""


class _Seen(NamedTuple):
    """A record of this ingest. Its words are kept only if it has no number, so that any file can be streamed."""

    content: int
    where: str
    values: dict[str, Any]
    path: str


class Reconciler:
    """Lets each report through once, whole, and under an external id that no other has."""

    def __init__(self, holdings: Holdings, domain: Domain) -> None:
        self._holdings = holdings
        self._domain = domain
        self._seen: dict[str, list[_Seen]] = defaultdict(list)
        self._taken: set[str] = set()
        self._untitled: dict[str, list[str]] = {}

    def settle(self, items: Iterable[Item | Part | Superseded]) -> Iterator[Item]:
        resubmissions = Resubmissions(self._holdings)
        loose: list[Part] = []
        for item in paired(items, self._domain):
            if isinstance(item, Read):
                yield from self._admit(item)
            elif isinstance(item, Superseded):
                resubmissions.add(item)
            elif not isinstance(item, Addition):
                yield item
            elif item.to:
                yield from self._add_to_read(item.part, item.to)
            else:
                loose.append(item.part)
        for settled in resubmissions.settle(loose, self._taken):
            yield from self._add_to_corpus(settled) if isinstance(settled, Part) else [settled]
        for file, names in self._untitled.items():
            which = names[0] + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")
            yield Warned(file, f'nothing gives the title of {which}, so the id serves. See --map "COLUMN=title"')

    def _add_to_read(self, part: Part, read: Read) -> Iterator[Item]:
        if not part.adds and plain(part.values.get("title") or read.report.title) != plain(read.report.title):
            yield Warned(read.where, f"it takes its title from {part.where}, which has the same id")
        try:
            read = read._replace(report=self._whole(part, read.report, own=False), also=(*read.also, *part.paths))
        except ValueError as error:
            yield Rejected(part.where, str(error))
        yield from self._admit(read)

    def _add_to_corpus(self, part: Part) -> Iterator[Item]:
        new = sketch_of(part, self._domain)
        rivals = self._numbered(part.values["external_id"])
        same = [
            entry for entry in rivals if part.adds or any(is_same_report(new, old) for old in self._sketches(entry))
        ]
        same = self._nearest(new, same)
        if len(same) > 1 and not new.title:
            listed = " and ".join(map(_called, same))
            yield Rejected(part.where, f"{listed} have its number. Add a column that gives its auditor or its title")
            return
        stored = same[0] if same else None
        own = not stored or stored.source == part.file.base
        if stored and not part.adds and nearness(part.paths, self._paths(stored)) < Nearness.FILE:
            yield from _displaced(part.where, new, stored)
        try:
            read = Read(self._whole(part, stored and stored.report, own=own), part.file, part.where, also=part.also)
        except ValueError as error:
            yield Rejected(part.where, str(error))
            return
        yield from self._let_through(read, stored, [] if stored else self._others(read))

    def _whole(self, part: Part, base: AuditReport | None, *, own: bool) -> AuditReport:
        known = base.model_dump(exclude_defaults=True) if base else {}
        values = merged(without_blanks(known, self._domain) if part.adds else known, part, own=own)
        if not values.get("title") and "title" in part.defaults and not part.adds:
            self._untitled.setdefault(part.file.name, []).append(values["external_id"])
        values |= {name: value for name, value in part.defaults.items() if not values.get(name)}
        return to_report(values, str, read_amount)

    def _admit(self, item: Read) -> Iterator[Item]:
        item = item._replace(line=as_line(item.report))
        for earlier in self._seen.get(_key(item), ()):
            if earlier.content == _content(item):
                yield Warned(item.where, f"it repeats {earlier.where}, and is loaded once")
                return
            if earlier.path == item.file.path and not self._has_other_publisher(item, earlier):
                number = item.report.external_id
                yield Rejected(item.where, f"a different report at {earlier.where} has the same external_id, {number}")
                return
        stored = self._stored_as(item)
        if stored and not item.same_file_as and not self._holdings.has(_named(item.report, stored.report.external_id)):
            yield from self._replacing(item, stored)
        yield from self._let_through(item, stored, [] if stored else self._others(item))

    def _has_other_publisher(self, item: Read, earlier: _Seen) -> bool:
        return differ_in(sketch_of(item, self._domain), Sketch(earlier.values, (), self._domain), PUBLISHER)

    def _stored_as(self, item: Read) -> Entry | None:
        """The report of the corpus that this is, as it stands or in an earlier edition."""
        if item.same_file_as:
            return self._holdings.entry(item.same_file_as)
        rivals = self._rivals(item)
        for entry in rivals:
            if self._holdings.has(_named(item.report, entry.report.external_id)):
                return entry
        if not rivals:
            return None
        new = sketch_of(item, self._domain)
        same = [entry for entry in rivals if any(_succeeds(item, new, old) for old in self._sketches(entry))]
        return next(iter(self._nearest(new, same)), None)

    def _rivals(self, item: Read) -> list[Entry]:
        """The stored reports that it could be. A document may have gained its number, or have none."""
        rivals = self._numbered(item.report.external_id)
        if item.original:
            ids = self._holdings.origins.documents_at(item.file.path) | self._holdings.titled(item.report.title)
            others = (self._holdings.entry(report_id) for report_id in sorted(ids))
            rivals += [
                entry
                for entry in others
                if _MADE_UP.fullmatch(name := entry.report.external_id) and name not in self._taken
                if entry not in rivals
            ]
        return rivals

    def _numbered(self, number: str) -> list[Entry]:
        names = (name for name in self._holdings.numbered(number) if name not in self._taken)
        return [self._holdings.entry(self._holdings.held[name].report_id) for name in names]

    def _paths(self, entry: Entry) -> list[str]:
        return self._holdings.origins.paths(entry.report_id)

    def _sketches(self, entry: Entry) -> list[Sketch]:
        """As its file gave it, and as a user corrected it."""
        reports = [entry.report, entry.corrected] if entry.corrections else [entry.report]
        return [Sketch(one.model_dump(exclude_defaults=True), self._paths(entry), self._domain) for one in reports]

    def _nearest(self, new: Sketch, entries: list[Entry]) -> list[Entry]:
        if len(entries) < 2:
            return entries

        def merit(entry: Entry) -> tuple[bool, Nearness, float, bool]:
            old = self._sketches(entry)[0]
            agrees, near = not differ_in(new, old, PUBLISHER), nearness(new.paths, old.paths)
            return agrees, near, share_kept(new, old) or 0, not entry.corrected.hidden

        merits = list(map(merit, entries))
        return [entry for entry, its in zip(entries, merits, strict=True) if its == max(merits)]

    def _replacing(self, item: Read, stored: Entry) -> Iterator[Warned]:
        new, old = sketch_of(item, self._domain), self._sketches(stored)[0]
        if differ_in(new, old, PUBLISHER):
            yield Warned(item.where, f"it replaces {_called(stored)}, which has another auditor or state")
        elif nearness(new.paths, old.paths) is Nearness.FILE or (not old.paths and stored.source == item.file.base):
            return
        elif lost := [field for field in CONTENT if old.texts(field) and not new.texts(field)]:
            lacks = f"whose {', '.join(lost)} it lacks. Ingest both at once to join them"
            yield Warned(item.where, f"it replaces {_called(stored)}, {lacks}")
        elif item.original or new.title != old.title:
            yield Warned(item.where, f"it replaces {_called(stored)}, as a later edition")
        else:
            yield from _displaced(item.where, new, stored)

    def _others(self, item: Read) -> list[tuple[str, int | None]]:
        """The reports that a new one could be taken for: what each is called, and its N if it has one yet."""
        seen = self._seen.get(_key(item), [])
        if not _is_unnumbered(item):
            stored = self._numbered(item.report.external_id)
        else:
            new = sketch_of(item, self._domain)
            seen = [one for one in seen if _is_like(new, Sketch(one.values, [one.path], self._domain))]
            stored = [entry for entry in self._rivals(item) if _is_like(new, self._sketches(entry)[0])]
        return [*((_called(entry), entry.report_id) for entry in stored), *((one.where, None) for one in seen)]

    def _let_through(self, item: Read, stored: Entry | None, others: list[tuple[str, int | None]]) -> Iterator[Item]:
        number = item.report.external_id
        values = item.report.model_dump(include=None if _is_unnumbered(item) else set(_NAMING), exclude_defaults=True)
        self._seen[_key(item)].append(_Seen(_content(item), item.where, values, item.file.path))
        name = self._name(item, stored)
        self._taken.add(name)
        if others:
            yield Warned(item.where, self._pair_warning(number, name, *others[0]))
        if name != number:
            item = item._replace(report=_named(item.report, name), line=None)
        yield item._replace(held_as=stored and stored.report.external_id)
        for doubt in doubts(item.report):
            yield Warned(item.where, doubt)
        if stored:
            yield from _overruled(item, stored)

    def _name(self, item: Read, stored: Entry | None) -> str:
        """A stored report keeps its id, unless that was made up and the document now shows its number."""
        report = item.report
        if stored:
            name = stored.report.external_id
            gains = item.original and _MADE_UP.fullmatch(name) and not _is_unnumbered(item)
            if not gains or name == report.external_id:
                return name
        if not self._is_used(report.external_id):
            return report.external_id
        digest = hashlib.sha256(f"{item.where} {as_line(report)}".encode()).hexdigest()
        marks = filter(None, (report.state, report.organization, report.auditee, digest[:8], digest))
        names = (set_apart(report.external_id, " ".join(mark.split())[:64]) for mark in marks)
        return next(name for name in names if not self._is_used(name))

    def _is_used(self, name: str) -> bool:
        return name in self._taken or name in self._holdings.held

    def _pair_warning(self, number: str, name: str, other: str, other_id: int | None) -> str:
        db = self._holdings.store.label
        command = f"tieout corpus hide {other_id or _quoted(name)}" + (
            f" --db {_quoted(db)}" if db != DEFAULT_DB else ""
        )
        if name == number:
            return f"it may be an edition of {other}, and both are kept. If they are one report: `{command}`"
        return f"{other} is also numbered {number}, so this is kept as {name}. If they are one report: `{command}`"


def _is_unnumbered(item: Read) -> bool:
    return item.original is not None and item.report.external_id.endswith(f"-{item.original.sha256[:8]}")


def _key(item: Read) -> str:
    """What a record has in common with those that it could be taken for."""
    if _is_unnumbered(item):
        return f"\0{plain(item.report.title)}"
    return number_of(item.report.external_id) if item.original else item.report.external_id


def _content(item: Read) -> int:
    return hash(as_line(_named(item.report, "")) if _is_unnumbered(item) else item.line or as_line(item.report))


def _succeeds(item: Read, new: Sketch, old: Sketch) -> bool:
    if not item.original:
        return is_same_report(new, old)
    if _MADE_UP.fullmatch(old.values["external_id"]):
        # With no number, one title and most of the words may be only the same form, filled in a month later.
        return item.file.path in old.paths and _is_like(new, old) and not differ_in(new, old, ("published",))
    return is_edition(new, old)


def _is_like(new: Sketch, old: Sketch) -> bool:
    """For documents with no number."""
    kept = share_kept(new, old) or 0
    if nearness(new.paths, old.paths) is Nearness.FILE:
        return kept > 0.5 or (new.title == old.title and not differ_in(new, old, PUBLISHER))
    # An office fills in one form for each auditee, so that most of the words may be the same.
    return not differ_in(new, old, ("auditee",)) and (kept >= 0.5 or not differ_in(new, old, (*PUBLISHER, "published")))


def _named(report: AuditReport, name: str) -> AuditReport:
    return report if report.external_id == name else report.model_copy(update={"external_id": name})


def _called(entry: Entry) -> str:
    return f"Report {entry.report_id} (from {entry.source})"


def _quoted(text: str) -> str:
    """For a command line, on Windows too."""
    return text if re.fullmatch(r"[\w./:@-]+", text) else f'"{text}"'


def _overruled(item: Read, stored: Entry) -> Iterator[Warned]:
    for field in sorted(stored.corrections.keys() - {"hidden"}):
        if getattr(item.report, field) not in (getattr(stored.report, field), getattr(stored.corrected, field)):
            yield Warned(item.where, f"its {field} has changed, but the correction to Report {stored.report_id} stands")


def _displaced(where: str, new: Sketch, stored: Entry) -> Iterator[Warned]:
    for field in ("findings", "recommendations"):
        texts = set(new.texts(field))
        if texts and (gone := sum(item.text not in texts for item in getattr(stored.report, field))):
            yield Warned(where, f"its {field} replace {gone} that Report {stored.report_id} had from {stored.source}")
