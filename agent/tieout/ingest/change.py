"""A change to a corpus, the same for every kind of store."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tieout.contracts.errors import UsageError
from tieout.corpus.store_layout import TABLES, UPGRADES


class Change(NamedTuple):
    replaced: Collection[int]
    """Reports whose present rows go."""
    staged: Mapping[str, Path]
    """For each table, a file of the rows that come, one JSON object a line."""
    longest: int
    """No line of those files has more bytes."""
    scratch: Path
    upgrades: bool
    """The store is of the first layout, and is to gain what has been added since."""

    def preparations(self) -> Iterator[str]:
        yield from UPGRADES if self.upgrades else ()
        yield "DELETE FROM tieout_meta"
        if "tieout_files" in self.staged:
            yield "DELETE FROM tieout_files"
        if self.replaced:
            ids = ",".join(map(str, sorted(self.replaced)))
            yield f"DELETE FROM reports WHERE id IN (SELECT unnest(ARRAY[{ids}]))"
            for table, columns in TABLES.items():
                if "report_id" in columns and table != "tieout_files":
                    yield f"DELETE FROM {table} WHERE report_id IN (SELECT unnest(ARRAY[{ids}]))"


DROP_UNUSED_KEYWORDS = (
    "DELETE FROM keywords WHERE NOT EXISTS (SELECT 1 FROM report_keywords WHERE keyword_id = keywords.id)"
)


class ForeignDatabase(UsageError):
    """A database that Tieout did not make, and so only ever reads."""

    def __init__(self, label: str, why: str = "it holds tables that Tieout did not make") -> None:
        super().__init__(
            f"{label} is not a Tieout corpus: {why}, so nothing is written to it. Read it in place with "
            "`tieout connect`, or give --db a new file or an empty PostgreSQL schema."
        )
