"""The findings and recommendations of one report, gathered from rows that may repeat them."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from tieout.ingest.tables.columns import key


def differ(held: Any, value: Any) -> bool:
    """Whether two cells differ by more than case and spacing. False if either is empty."""
    if held is None or value is None or held == value:
        return False
    return str(held).lower().split() != str(value).lower().split()


class Children:
    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._by_row_id: dict[str, int] = {}
        """A finding's id in its own table, which a table of recommendations may point at."""
        self._refs: set[str] = set()
        self._seen: set[tuple[str, str]] = set()

    def add(self, cells: Mapping[str, Any], metadata: Mapping[str, Any]) -> None:
        """One row's cells, by field. Its metadata goes to its recommendations if it has any, else to its findings."""

        def parts(**names: str) -> dict[str, Any]:
            return {ours: cells[field] for ours, field in names.items() if field in cells}

        for field in ("objectives", "keywords"):
            for text in cells.get(field, ()):
                self._append(field, text)
        steps = cells.get("recommendations", [])
        amount = parts(amount="amount", currency="currency")
        places = []
        for item in cells.get("findings", ()):
            places.append(
                self._finding(
                    {**({} if steps else metadata), **parts(ref="finding_ref", page="page"), **amount, **item}
                )
            )
            amount = {}
        link = cells.get("finding_ref")
        place = places[0] if len(places) == 1 else self._by_row_id.get(str(link))
        if steps and place is not None:
            link = self._ref(place)
        for item in steps:
            own = parts(status="status", page="page") | ({"finding_ref": link} if link else {})
            self._append("recommendations", {**metadata, **amount, **own, **item})
        if not steps and not places:
            for name, value in {**metadata, **amount, **parts(status="status")}.items():
                self._values.setdefault(name, value)

    def _append(self, field: str, item: Any) -> None:
        if (field, repr(item)) not in self._seen:
            self._seen.add((field, repr(item)))
            self._values[field].append(item)

    def _finding(self, item: dict[str, Any]) -> int:
        """Its place. A finding is written again beside each of its recommendations, and is still one."""
        findings = self._values["findings"]
        for place in self._by_text[item["text"]]:
            if not any(differ(findings[place].get(name), value) for name, value in item.items()):
                findings[place] |= item
                break
        else:
            place = len(findings)
            findings.append(item)
            self._by_text[item["text"]].append(place)
        self._refs.add(str(item.get("ref")))
        self._by_row_id |= {str(value): place for name, value in item.items() if key(name) == "id"}
        return place

    def _ref(self, place: int) -> Any:
        """Its own, or one made up for a recommendation to point at."""
        number = str(place + 1)
        return self._values["findings"][place].setdefault("ref", f"row {number}" if number in self._refs else number)
