"""Publishers' report numbers, which two reports may share. The later is then stored as "2021-01 (Texas)"."""

from collections.abc import Iterable, Sequence
from typing import Any

from tieout.contracts.errors import UsageError

SET_APART = "external_id LIKE '% (%)'"
"""A condition for the reports whose external id may be a shared number."""


def set_apart(number: str, mark: str) -> str:
    return f"{number} ({mark})"


def number_of(external_id: str) -> str:
    return external_id.partition(" (")[0] if external_id.endswith(")") else external_id


def report_numbered(name: str, rows: Iterable[Sequence[Any]]) -> int | None:
    """The one report that it names, among rows of id, external id and title. Case counts only to settle a doubt."""
    rows = sorted({(int(row[0]), str(row[1]), str(row[2])) for row in rows})
    exact = [row for row in rows if name in (row[1], number_of(row[1]))]
    found = exact or [row for row in rows if name.lower() in (row[1].lower(), number_of(row[1]).lower())]
    if len(found) > 1:
        listed = "; ".join(f"Report {report_id}, {external_id}, “{title}”" for report_id, external_id, title in found)
        raise SharedNumber(f"{len(found)} reports are numbered {name}: {listed}. Name one, as in Report {found[0][0]}.")
    return found[0][0] if found else None


class SharedNumber(UsageError):
    """It names more than one report."""
