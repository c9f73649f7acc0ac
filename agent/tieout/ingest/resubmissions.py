"""A single audit that is filed again gets a new id. Only its latest filing counts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from tieout.ingest.holdings import Holdings
from tieout.ingest.reading import Part, Superseded, Warned

_SAME_AUDIT = ("auditee_uei", "audit_year", "title")


class Resubmissions:
    def __init__(self, holdings: Holdings) -> None:
        self._holdings = holdings
        self._later: dict[str, Superseded] = {}

    def add(self, link: Superseded) -> None:
        if link.later or link.earlier not in self._later:
            self._later[link.earlier] = link

    def settle(self, parts: Sequence[Part], taken: Collection[str]) -> Iterator[Part | Warned]:
        """An earlier filing is left out, or hidden if the corpus has it, once a later one is there to stand for it.

        `taken` are the reports that other files of this ingest have given, which cannot change twice.
        """
        yield from self._link_filings([part for part in parts if part.adds])
        held = self._holdings.held
        present = {part.values["external_id"] for part in parts if part.adds}
        gone = set()
        for name, link in self._later.items():
            if name not in present and (name not in held or held[name].hidden):
                continue
            later = next((one for one in self._successors(name) if one in present or one in held), None)
            if later is None:
                yield Warned(link.where, f"{name} was resubmitted, and stands until its later filing is ingested")
                continue
            gone.add(name)
            if name not in held:
                yield Warned(link.where, f"{name} was resubmitted as {later}, and is left out")
            elif name in taken:
                yield Warned(
                    link.where, f"{name} was resubmitted as {later}. To count it once: `tieout corpus hide {name}`"
                )
            elif self._holdings.retire(name):
                yield Warned(
                    link.where, f"{name} was resubmitted as {later}, so Report {held[name].report_id} is hidden"
                )
        yield from (part for part in parts if part.values["external_id"] not in gone)

    def _successors(self, name: str) -> list[str]:
        found = [name]
        while (link := self._later.get(found[-1])) and link.later and link.later not in found:
            found.append(link.later)
        return found[1:]

    def _link_filings(self, parts: Sequence[Part]) -> Iterator[Warned]:
        """Without the table of resubmissions, two filings for one auditee and year show it by their dates."""
        audits: dict[tuple[Any, ...], dict[str, Mapping[str, Any]]] = defaultdict(dict)
        where = {}
        for part in parts:
            if all(audit := _audit(part.values)):
                where[audit] = part.where
                for report_id in self._holdings.titled(part.values["title"]):
                    stored = self._holdings.entry(report_id).report.model_dump(exclude_defaults=True)
                    if _audit(stored) == audit:
                        audits[audit].setdefault(stored["external_id"], stored)
                audits[audit][part.values["external_id"]] = part.values
        for audit, filings in audits.items():
            *earlier, last = sorted(filings, key=lambda name: str(filings[name].get("published")))
            for name in earlier:
                one, other = filings[name], filings[last]
                if last in self._successors(name) or name in self._successors(last) or _ends_differ(one, other):
                    continue
                if len(one.get("published") or "") == 10 and one["published"] != other.get("published"):
                    self._later[name] = Superseded(where[audit], name, last)
                else:
                    both = f"{name} and {last} are for one auditee and year, and both are kept"
                    yield Warned(where[audit], f"{both}. If one was resubmitted: `tieout corpus hide {name}`")


def _audit(values: Mapping[str, Any]) -> tuple[Any, ...]:
    return tuple(str(values.get(name) or "").lower() for name in _SAME_AUDIT)


def _ends_differ(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """An auditee that moves its fiscal year has two audits in one."""
    return len({filing.get("fy_end_date") for filing in (one, other)} - {None}) > 1
