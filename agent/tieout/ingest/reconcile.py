"""What becomes of reports that share an external id, within one ingest or with the corpus. None is lost unsaid."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

from tieout.contracts.corpus import AuditReport
from tieout.ingest.holdings import Entry, Holdings, as_line
from tieout.ingest.reading import COMPOSED, Item, Part, Read, Rejected, Warned
from tieout.ingest.records import doubts, to_report
from tieout.text.money import read_amount

_CONTENT = ("summary", "text", "passages", "objectives", "findings", "recommendations")


class Reconciler:
    """Lets each external id through once, as a whole report."""

    def __init__(self, holdings: Holdings) -> None:
        self._holdings = holdings
        self._seen: dict[str, tuple[int, str]] = {}
        self._untitled: dict[str, list[str]] = {}

    def settle(self, items: Iterable[Item | Part]) -> Iterator[Item]:
        parts: dict[str, Part] = {}
        for item in _versions_joined(items):
            if isinstance(item, Part):
                first = parts.setdefault(item.values["external_id"], item)
                if first is not item:
                    parts[item.values["external_id"]] = item._replace(values=_merged(first.values, item, False))
            elif not isinstance(item, Read):
                yield item
            elif part := parts.pop(item.report.external_id, None):
                if _retitled(part, item.report):
                    yield Warned(item.where, f"it takes its title from {part.where}, which has the same id")
                yield from self._whole(part, item.report, item)
            else:
                yield from self._admit(item)
        for name, part in parts.items():
            stored = self._stored(name)
            if stored and stored.source != part.file.base and _retitled(part, stored.report, stored.corrected):
                own = f"{name} ({part.file.base})"
                yield Warned(part.where, f"Report {stored.report_id} is also numbered {name}, so this is kept as {own}")
                part = part._replace(values=part.values | {"external_id": own})
                stored = self._stored(own)
            if stored and stored.source != part.file.base and not part.adds:
                yield from _displaced(part, stored)
            yield from self._whole(
                part, stored and stored.report, None, own=not stored or stored.source == part.file.base
            )
        for file, names in self._untitled.items():
            which = names[0] + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")
            yield Warned(file, f'nothing gives the title of {which}, so the id serves. See --map "COLUMN=title"')

    def _whole(self, part: Part, base: AuditReport | None, read: Read | None, *, own: bool = False) -> Iterator[Item]:
        values = _merged(base.model_dump(exclude_defaults=True) if base else {}, part, own)
        if not values.get("title") and "title" in part.defaults and not part.adds:
            self._untitled.setdefault(part.file.name, []).append(values["external_id"])
        values |= {name: value for name, value in part.defaults.items() if not values.get(name)}
        try:
            report = to_report(values, str, read_amount)
        except ValueError as error:
            yield Rejected(part.where, str(error))
            yield from self._admit(read) if read else ()
            return
        yield from self._admit(
            read._replace(report=report) if read else Read(report, part.file, part.where), replaces=bool(read)
        )

    def _admit(self, item: Read, *, replaces: bool = True) -> Iterator[Item]:
        name = item.report.external_id
        item = item._replace(line=as_line(item.report))
        content = hash(item.line)
        other = self._other(item, name, content) if replaces else None
        if other and item.guessed_id:
            own = f"{name} ({item.file.base})"
            if self._other(item, own, content):
                own = f"{name} ({hashlib.sha256(as_line(item.report).encode()).hexdigest()[:8]})"
            yield Warned(item.where, f"{other} is also numbered {name}, so this is kept as {own}")
            item, name = item._replace(report=item.report.model_copy(update={"external_id": own}), line=None), own
        elif other and name in self._seen:
            yield Rejected(item.where, f"a different report at {other} has the same external_id, {name}")
            return
        elif other:
            yield Warned(item.where, f"it replaces {other}, which has the same external_id and another title")
        if name in self._seen:
            yield Warned(item.where, f"it repeats {self._seen[name][1]}, and is loaded once")
            return
        self._seen[name] = content, item.where
        if replaces and not other and (stored := self._foreign(item)):
            had = (field for field in _CONTENT if getattr(stored.report, field))
            if lost := [field for field in had if not getattr(item.report, field)]:
                was = f"Report {stored.report_id} (from {stored.source})"
                yield Warned(
                    item.where, f"it replaces {was}, whose {', '.join(lost)} it lacks. Ingest both at once to join them"
                )
        yield item
        for doubt in doubts(item.report):
            yield Warned(item.where, doubt)
        if self._holdings.is_corrected(name) and (stored := self._stored(name)):
            for field in sorted(stored.corrections.keys() - {"hidden"}):
                if getattr(item.report, field) not in (getattr(stored.report, field), getattr(stored.corrected, field)):
                    yield Warned(
                        item.where, f"its {field} has changed, but the correction to Report {stored.report_id} stands"
                    )

    def _other(self, item: Read, name: str, content: int) -> str | None:
        """The different report, if any, that has this id."""
        if name in self._seen:
            return self._seen[name][1] if self._seen[name][0] != content else None
        held = self._holdings.held.get(name)
        if not held or (held.source == item.file.base and not item.guessed_id):
            return None
        report = item.report.model_copy(update={"external_id": name})
        if self._holdings.has(report) or not _is_another(item, stored := self._holdings.entry(held.report_id)):
            return None
        return f"Report {stored.report_id} (from {stored.source})"

    def _foreign(self, item: Read) -> Entry | None:
        """The report that this one will change, if that came from another file."""
        held = self._holdings.held.get(item.report.external_id)
        if not held or held.source == item.file.base or self._holdings.has(item.report):
            return None
        return self._holdings.entry(held.report_id)

    def _stored(self, name: str) -> Entry | None:
        held = self._holdings.held.get(name)
        return self._holdings.entry(held.report_id) if held else None


def _versions_joined(items: Iterable[Item | Part]) -> Iterator[Item | Part]:
    """One report in two files, such as a catalogue and a file of full texts, is one report with the fields of both."""
    held: dict[str, Read] = {}
    others = []
    for item in items:
        if not (isinstance(item, Read) and item.shared):
            yield item
        elif (first := held.setdefault(item.report.external_id, item)) is item:
            continue
        elif first.file is item.file or not _same(first.report.title, item.report.title):
            others.append(item)
        else:
            old, new = (read.report.model_dump(exclude_defaults=True) for read in (first, item))
            if differing := [name for name in new if old.get(name, new[name]) != new[name]]:
                yield Warned(item.where, f"{first.where} is the same report, and gives way in: {', '.join(differing)}")
            held[item.report.external_id] = item._replace(report=to_report(old | new, str, read_amount))
    yield from (*held.values(), *others)


def _is_another(item: Read, stored: Entry) -> bool:
    """Rather than a new version of the same report."""
    new, old = item.report, stored.report
    titled = _same(new.title, old.title) or _same(new.title, stored.corrected.title)
    if not item.guessed_id:
        return not titled
    # Two offices' files can have one name, and two years' reports one title. A new version keeps most of its words.
    before, after = ({passage.text for passage in report.passages} for report in (old, new))
    if before and 2 * len(before & after) >= len(before):
        return False
    return not (titled and (stored.source == item.file.base or new.published == old.published or not before))


def _same(one: str, other: str) -> bool:
    return [c for c in one.lower() if c.isalnum()] == [c for c in other.lower() if c.isalnum()]


def _retitled(part: Part, *reports: AuditReport) -> bool:
    title = part.values.get("title")
    return bool(title) and not part.adds and not any(_same(str(title), report.title) for report in reports)


def _displaced(part: Part, stored: Entry) -> Iterator[Warned]:
    for field in ("findings", "recommendations"):
        new = {item["text"] for item in part.values.get(field) or ()}
        if new and (gone := sum(item.text not in new for item in getattr(stored.report, field))):
            yield Warned(
                part.where, f"its {field} replace {gone} that Report {stored.report_id} had from {stored.source}"
            )


def _merged(base: dict[str, Any], part: Part, own: bool) -> dict[str, Any]:
    """`own` says that `base` came from an earlier state of the same file, so that an emptied cell empties its field."""
    values = base | {name: value for name, value in part.values.items() if own or value not in (None, [])}
    if part.adds or not own:
        values["keywords"] = list(dict.fromkeys([*base.get("keywords", ()), *(part.values.get("keywords") or ())]))
    if part.adds and base.get("findings") and part.values.get("findings"):
        by_ref = {finding.get("ref", finding["text"]): finding for finding in base["findings"]}
        for finding in part.values["findings"]:
            old = by_ref.get(finding["ref"], {})
            new = by_ref[finding["ref"]] = old | finding
            if old.get("text") and finding.get(COMPOSED) and not (old.get(COMPOSED) and finding["text"]):
                new["text"] = old["text"]
            if not (finding.get(COMPOSED) and (old.get(COMPOSED) or not old)):
                new.pop(COMPOSED, None)
        values["findings"] = list(by_ref.values())
    return values
