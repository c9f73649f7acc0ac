"""The findings of a whole corpus as one flat table, to filter, sort and page. It can always be made again."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Literal

from tieout.contracts.base import Record
from tieout.contracts.files import write_atomically
from tieout.register import VERSION, overview
from tieout.register.kept import digest
from tieout.register.rows import Row
from tieout.register.store import Register

Order = Literal["report", "year", "state", "program", "deficiency", "amount", "response", "follow_up"]

NONE = "none"
"""As a facet's value: the findings that have none."""
FACETS = {
    "state": "states",
    "program": "program",
    "deficiency": "deficiencies",
    "kind": "kind",
    "response": "response",
    "follow_up": "follow_up",
}
"""For each, the column that lists its values."""
_ORDERS = FACETS | {"report": "report_id", "year": "published", "amount": "amount"}
_COLUMNS = ", ".join(overview.FINDING_COLUMNS)
_SCHEMA = f"""
CREATE TABLE findings ({_COLUMNS}, words);
CREATE TABLE choices (facet, value, findings);
"""


class Selection(Record):
    """What is not set selects everything."""

    facets: dict[str, str] = {}
    """A value for some of FACETS."""
    since: int | None = None
    until: int | None = None
    least: float | None = None
    most: float | None = None
    words: str = ""
    order: Order = "year"
    descending: bool = True


class Listing:
    def __init__(self, file: sqlite3.Connection) -> None:
        self._file = file
        self.choices: dict[str, dict[str, int]] = {facet: {} for facet in FACETS}
        """For each facet, its values and how many findings have each."""
        for facet, value, count in file.execute("SELECT * FROM choices ORDER BY value"):
            self.choices[facet][value] = count

    def count(self, selection: Selection) -> tuple[int, int]:
        """Findings, and the reports that they are in."""
        [(findings, reports)] = self._select("count(*), count(DISTINCT report_id)", selection)
        return findings, reports

    def rows(self, selection: Selection, limit: int = -1, offset: int = 0) -> list[Row]:
        order = f"{_ORDERS[selection.order]} {'DESC' if selection.descending else 'ASC'} NULLS LAST, report_id, finding"
        found = self._select(_COLUMNS, selection, f"ORDER BY {order} LIMIT {limit:d} OFFSET {offset:d}")
        rows = [dict(zip(overview.FINDING_COLUMNS, row, strict=True)) for row in found]
        return [
            row | {name: bool(row[name]) for name in ("repeat", "corrected") if row[name] is not None} for row in rows
        ]

    def scope(self, selection: Selection) -> dict[int, list[int]]:
        """For each report, its selected findings."""
        scope: dict[int, list[int]] = {}
        for report_id, finding in self._select("report_id, finding", selection, "ORDER BY 1, 2"):
            scope.setdefault(report_id, []).append(finding)
        return scope

    def _select(self, columns: str, selection: Selection, rest: str = "") -> sqlite3.Cursor:
        conditions = list(_conditions(selection))
        where = " AND ".join(["TRUE", *(sql for sql, _ in conditions)])
        values = [value for _, value in conditions]
        return self._file.execute(f"SELECT {columns} FROM findings WHERE {where} {rest}", values)


def _conditions(selection: Selection) -> Iterator[tuple[str, object]]:
    for facet, value in selection.facets.items():
        yield f"instr('; ' || coalesce({FACETS[facet]}, '{NONE}') || '; ', ?)", f"; {value}; "
    bounds = {
        "year >= ?": selection.since,
        "year <= ?": selection.until,
        "amount >= ?": selection.least,
        "amount <= ?": selection.most,
    }
    yield from ((sql, bound) for sql, bound in bounds.items() if bound is not None)
    yield from (("instr(words, ?)", word) for word in selection.words.casefold().split())


def path_of(register: Register) -> Path:
    """Named after all that its rows rest on, so that one which exists is current."""
    corpus, kept = register.corpus, register.kept
    rests_on = VERSION, overview.FINDINGS_SQL, corpus.domain.reading_digest, corpus.fingerprint
    name = digest(rests_on, kept.corrections(), kept.digests(corpus.domain.name))
    return corpus.cache_folder / f"findings-{name}.sqlite"


def make_listing(register: Register) -> None:
    """It reads every report that is unread."""
    path, rows = path_of(register), overview.findings(register)
    choices = Counter(
        (facet, value) for row in rows for facet, name in FACETS.items() for value in (row[name] or NONE).split("; ")
    )
    with closing(sqlite3.connect(":memory:")) as file:
        file.executescript(_SCHEMA)
        slots = ", ".join("?" * (len(overview.FINDING_COLUMNS) + 1))
        file.executemany(f"INSERT INTO findings VALUES ({slots})", [(*row.values(), _words(row)) for row in rows])
        file.executemany("INSERT INTO choices VALUES (?, ?, ?)", [(*key, count) for key, count in choices.items()])
        file.commit()
        write_atomically(path, file.serialize())
    for earlier in set(path.parent.glob("findings-*.sqlite")) - {path, path_of(register)}:
        with suppress(OSError):  # Windows keeps a file that is open
            earlier.unlink()


@contextmanager
def open_listing(path: Path) -> Iterator[Listing | None]:
    """None if it has yet to be made, or is damaged."""
    with closing(sqlite3.connect(":memory:", uri=True)) as file:
        try:
            file.execute("ATTACH ? AS listing", [f"{path.resolve().as_uri()}?mode=ro&immutable=1"])
            listing = Listing(file)
        except sqlite3.DatabaseError:
            listing = None
        yield listing


def _words(row: Row) -> str:
    return " ".join(row[name] or "" for name in ("external_id", "title", "auditee", "subject", "condition")).casefold()
