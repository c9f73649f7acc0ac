"""All the tables of one ingest, read together, since a report's rows may be spread over several."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from tieout.contracts.errors import TieoutError, UsageError
from tieout.domain.folder import Domain
from tieout.ingest.encodings import decode_start
from tieout.ingest.limits import TABLE_BYTES, megabytes
from tieout.ingest.lines import objects
from tieout.ingest.reading import File, Hints, Layout, Part, Rejected, Superseded, Warned
from tieout.ingest.tables.clearinghouse import Clearinghouse
from tieout.ingest.tables.columns import Columns, check_map, key, mapped
from tieout.ingest.tables.grids import Grid, best_delimiter, delimited, read_grids
from tieout.ingest.tables.reports import Joiner
from tieout.ingest.tables.table import Table, from_grid, from_objects

Note = Layout | Rejected | Warned


class TableReader:
    def __init__(self, hints: Hints, domain: Domain) -> None:
        self._hints = hints
        self._columns = domain.load("columns", Columns)
        check_map(hints.columns, self._columns)
        self._named = {key(side) for pair in hints.columns.items() for side in pair}
        self._unused = dict(hints.columns)
        self._headings: dict[str, None] = {}
        self._seen: dict[str, str] = {}
        self._joiner = Joiner(hints, domain)
        self._clearinghouse = Clearinghouse(hints, domain)

    def _score(self, cells: list[Any]) -> int:
        """How many of a row's cells are known as headings."""
        names = {cell for cell in cells if isinstance(cell, str) and 0 < len(cell) < 100}
        return sum(
            bool(key(name) in self._named or self._columns.field_of(name) or self._clearinghouse.knows(name))
            for name in names
        )

    def is_delimited(self, file: File) -> bool:
        """Whether a .txt file is a table, as Excel's "Unicode text" is."""
        with file.open() as stream:
            text = decode_start(stream.read(16_384), self._hints.encoding)
        rows = [row.cells for row in islice(delimited(text, best_delimiter(text, self._score)), 6)]
        return any(2 * self._score(cells) >= max(4, len(cells)) for cells in rows)

    def add(self, file: File, *, json: bool) -> list[Note]:
        if file.size > TABLE_BYTES:
            raise TieoutError(f"it is {megabytes(file.size)}, over the limit of {megabytes(TABLE_BYTES)} for a table")
        digest = file.sha256()
        if file.size and (first := self._seen.setdefault(digest, file.name)) != file.name:
            return [Warned(file.name, f"it repeats {first}, and is read once")]
        notes: list[Note] = []
        grids: list[Grid] = []
        tables: list[Table] = []
        if json:
            found = list(objects(file, self._hints))
            notes += [item for item in found if isinstance(item, Rejected | Warned)]
            tables.append(
                from_objects(file, [item for item in found if not isinstance(item, Rejected | Warned)], self._columns)
            )
        else:
            for grid in read_grids(file, self._hints.encoding, self._score):
                grids += [grid] if isinstance(grid, Grid) else []
                for item in from_grid(file, grid, self._columns, self._score) if isinstance(grid, Grid) else [grid]:
                    if isinstance(item, Table):
                        tables.append(item)
                    else:
                        notes.append(item)
        if not tables:
            raise TieoutError("it is empty")
        return self._take(tables, grids, notes)

    def _take(self, tables: list[Table], grids: list[Grid], notes: list[Note]) -> list[Note]:
        """A sheet that is not a table of reports is only a warning, beside one that is."""
        failed: list[tuple[Table, str]] = []
        taken: list[Note] = []
        for table in tables:
            self._headings |= dict.fromkeys(table.headings)
            used = mapped(table.headings, self._hints.columns, self._columns)
            self._unused = {column: field for column, field in self._unused.items() if column not in used}
            try:
                ours = self._clearinghouse.owns(table) and not used
                taken += self._clearinghouse.add(table, grids) if ours else self._joiner.add(table)
            except TieoutError as error:
                failed.append((table, str(error)))
                notes = [note for note in notes if not note.where.startswith(f"{table.where}, ")]
        for table, reason in failed:
            if len(failed) == len(tables) or (self._score(list(table.headings)) > 2 and table.rows):
                taken.append(Rejected(table.where, reason))
            elif not any(map(self._clearinghouse.owns, tables)):
                taken.append(Warned(table.where, f"it is left out, as {reason}"))
        return notes + taken

    def parts(self) -> Iterator[Part | Superseded | Note]:
        for column, field in self._unused.items():
            headings = f" The columns are: {', '.join(list(self._headings)[:40])}." if self._headings else ""
            raise UsageError(f"--map {column}={field}: no table has a column called {column}.{headings}")
        yield from self._joiner.parts()
        yield from self._clearinghouse.parts()
