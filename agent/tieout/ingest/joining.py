"""What several files say of one report, put together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from tieout.domain.folder import Domain
from tieout.ingest.identity import Sketch, differ_in, is_same_report, nearness
from tieout.ingest.reading import COMPOSED, Item, Part, Read, Superseded, Warned
from tieout.ingest.records import to_report
from tieout.text.money import read_amount


class Addition(NamedTuple):
    """What tables say of a report, and the whole report of this ingest that they add to, if there is one."""

    part: Part
    to: Read | None


def sketch_of(record: Read | Part, domain: Domain) -> Sketch:
    values = record.values if isinstance(record, Part) else record.report.model_dump(exclude_defaults=True)
    return Sketch(values, record.paths, domain)


def nearest(new: Sketch, others: Sequence[Sketch]) -> list[int]:
    """The places of those in this ingest that are the same report, and whose files lie closest to its own."""
    near = {
        at: nearness(new.paths, old.paths) for at, old in enumerate(others) if is_same_report(new, old, together=True)
    }
    return [at for at in near if near[at] == max(near.values())]


def paired(items: Iterable[Item | Part | Superseded], domain: Domain) -> Iterator[Item | Superseded | Addition]:
    """Joins what tables say of a report to the whole report. In `items`, the parts must come first."""
    parts: dict[str, list[Part]] = defaultdict(list)
    shared: dict[str, list[Read]] = defaultdict(list)
    for item in items:
        if isinstance(item, Part):
            _add_part(parts[item.values["external_id"]], item)
        elif not isinstance(item, Read):
            yield item
        elif item.shared:
            yield from _add_version(shared[item.report.external_id], item, domain)
        else:
            yield from _pair([item], parts.get(item.report.external_id, []), domain)
    for number, reads in shared.items():
        yield from _pair(reads, parts.get(number, []), domain)
    yield from (Addition(part, None) for left in parts.values() for part in left)


def _add_part(parts: list[Part], part: Part) -> None:
    if parts and part.adds:
        parts[0] = part._replace(values=merged(parts[0].values, part, own=False), also=parts[0].paths)
    else:
        parts.append(part)


def _add_version(reads: list[Read], read: Read, domain: Domain) -> Iterator[Warned]:
    """One report in two files, such as a catalog and a file of full texts, is one report with the fields of both."""
    new = sketch_of(read, domain)
    found = nearest(new, [sketch_of(other, domain) for other in reads])
    if len(found) != 1 or (first := reads[found[0]]).file is read.file:
        reads.append(read)
        return
    old = first.report.model_dump(exclude_defaults=True)
    if differing := [name for name, value in new.values.items() if old.get(name, value) != value]:
        yield Warned(read.where, f"{first.where} is the same report, and gives way in: {', '.join(differing)}")
    reads[found[0]] = read._replace(report=to_report({**old, **new.values}, str, read_amount), also=first.paths)


def _pair(reads: list[Read], parts: list[Part], domain: Domain) -> Iterator[Read | Addition]:
    """Takes out of `parts` those that it uses."""
    taken: dict[int, Part] = {}
    sketches = [sketch_of(read, domain) for read in reads] if parts else []
    for part in sorted(parts, key=lambda part: -nearness(part.paths, reads[0].paths)):
        new = sketch_of(part, domain)
        # A document's title and auditor were only read off its cover, and a catalog is there to put them right.
        by_number = part.adds or (reads[0].original and not differ_in(new, sketches[0], ("state",)))
        found = [0] if by_number else nearest(new, sketches)
        if len(found) == 1 and found[0] not in taken:
            taken[found[0]] = part
            parts.remove(part)
    for at, read in enumerate(reads):
        yield Addition(taken[at], read) if at in taken else read


def merged(base: dict[str, Any], part: Part, *, own: bool) -> dict[str, Any]:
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
