"""Rows, from one table or several, joined into reports."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from difflib import SequenceMatcher
from pathlib import PurePath
from typing import Any, NamedTuple

from tieout.contracts.corpus import AuditReport, Finding, Recommendation
from tieout.contracts.errors import TieoutError
from tieout.domain.folder import Domain
from tieout.ingest.identity import PUBLISHER, Sketch, differ_in
from tieout.ingest.joining import nearest
from tieout.ingest.reading import Hints, Layout, Part, Rejected, Warned
from tieout.ingest.tables.cells import Amount, Unreadable, readers
from tieout.ingest.tables.children import Children, differ
from tieout.ingest.tables.columns import (
    LIST_FIELDS,
    METADATA,
    REPORT_FIELDS,
    Columns,
    has_all,
    key,
    read_headings,
    slot,
)
from tieout.ingest.tables.table import Cells, Table
from tieout.text.dates import AmbiguousDate, read_date
from tieout.text.money import AmbiguousAmount

_IDENTITY = ("title", "organization", "auditee", "state", "published")
"""What tells reports apart when they have no number."""
_CHILDREN = ("objectives", "findings", "recommendations")
_DATUM = re.compile(r"[\d\W]*\d[\d\W]*|[A-Z]+(-\d+)+|.{80,}")
"""A number, a date, a report's number or a sentence: not a heading."""
_RESERVED = {*AuditReport.model_fields, *Finding.model_fields, *Recommendation.model_fields}


class _Row(NamedTuple):
    where: str
    report: dict[str, Any]
    slots: dict[str, dict[str, Any]]
    """Lists and their parts, by the number in their heading."""
    metadata: dict[str, Any]

    @property
    def has_children(self) -> bool:
        return any(field in found for found in self.slots.values() for field in _CHILDREN)


class Joiner:
    """Takes tables in any order. A table of findings needs only the id of a report that another describes."""

    def __init__(self, hints: Hints, domain: Domain) -> None:
        self._hints = hints
        self._domain = domain
        self._columns = domain.load("columns", Columns)
        self._tables: list[tuple[Table, dict[str, str], list[_Row]]] = []
        self._parts: dict[str, list[Part]] = defaultdict(list)
        """By number, which several reports may have."""
        self._children: dict[tuple[str, int], Children] = {}

    def add(self, table: Table) -> list[Layout | Rejected | Warned]:
        """Raises TieoutError if the table as a whole cannot be read."""
        fields = read_headings(table.headings, self._hints.columns, self._columns, table.where.rpartition("/")[2])
        self._check(table, fields)
        export = next((known for known in self._columns.exports if has_all(table.headings, known.columns)), None)
        read = readers(table, fields, self._hints, self._domain, entities=bool(export and export.html_entities))
        given = export.model_dump(include={"organization", "jurisdiction"}, exclude_none=True) if export else {}
        notes: list[Layout | Rejected | Warned] = []
        rows = []
        sparse = 2 * sum(len(cells) == 1 for _, cells in table.rows) > len(table.rows) + 1
        for where, cells in table.rows:
            if self._is_total(cells):
                notes.append(Warned(where, "it is a total, and is left out"))
                continue
            row = _Row(where, {}, defaultdict(dict), {})
            try:
                notes += _fill(row, cells, fields, read)
            except (AmbiguousDate, AmbiguousAmount) as error:
                raise TieoutError(f"at {where.removeprefix(table.where + ', ')}, {error}") from None
            except ValueError as error:
                notes.append(Rejected(where, str(error)))
                continue
            if (month := row.report.pop("month", None)) and len(year := row.report.get("published", "")) == 4:
                row.report["published"] = read_date(f"{month}/{year}") or year
            if sparse or not _is_note(cells, row, table):
                rows.append(row._replace(report=given | row.report))
            else:
                note = str(next(iter(cells.values())))[:60]
                notes.append(Warned(where, f"“{note}” stands alone, like a note, and is left out"))
        self._drop_row_ids(fields, rows)
        self._tables.append((table, fields, rows))
        if "amount" in fields.values() and "findings" not in fields.values():
            notes.append(Warned(table.where, "it has amounts and no column of findings, so they are kept as metadata"))
        description = "; ".join(filter(None, (export.name if export else None, table.form, f"{len(rows):,} rows")))
        return [Layout(table.where, description, fields), *notes]

    def _check(self, table: Table, fields: Mapping[str, str]) -> None:
        present = set(fields.values())
        names = ", ".join(heading[:40] for heading in table.headings[:15]) + (", ..." if len(fields) > 15 else "")
        if any(has_all(table.headings, names) for names in self._columns.dictionaries) and not self._hints.columns:
            raise TieoutError(f"it is a dictionary of the columns of other tables, and holds no reports ({names})")
        known = sum(field != METADATA for field in fields.values())
        if known < 2 and not self._hints.columns and any(map(_DATUM.fullmatch, table.headings)):
            raise TieoutError(f"its first row looks like data: {names}. Add a row of headings, or see --map")
        if "title" not in present and not ("external_id" in present and present & {*LIST_FIELDS, "summary", "text"}):
            raise TieoutError(
                f"no column is recognized as the title of a report. Its headings seem to be: {names}. "
                'Say which it is with --map "COLUMN=title", or add a row of headings if it has none'
            )
        if not table.rows:
            raise TieoutError("it has headings and no rows")

    def _is_total(self, cells: Mapping[str, Any]) -> bool:
        first, *rest = cells.values()
        label = re.sub(r"\s*\(.*\)$|:$", "", str(first).lower())
        worded = [cell for cell in rest if re.search(r"[^\W\d]{4}", str(cell)) and str(cell).lower() != label]
        return label in self._columns.totals and not worded

    def _drop_row_ids(self, fields: dict[str, str], rows: list[_Row]) -> None:
        """A column called "ID" that changes while the report stays the same numbers the rows, not the reports."""
        heading = _heading_of("external_id", fields)
        if heading in self._hints.columns or not has_all(self._columns.row_ids, [heading]):
            return
        named = [row for row in rows if row.has_children and "title" in row.report and "external_id" in row.report]
        if len(named) == len({row.report["external_id"] for row in named}) > len({_identity(row) for row in named}):
            fields[heading] = METADATA
            for row in rows:
                if "external_id" in row.report:
                    row.metadata[heading] = row.report.pop("external_id")

    def parts(self) -> Iterator[Part | Rejected | Warned]:
        # A database's tables point at a report's row, not at the number printed on it.
        by_row_id = {
            (folder, str(value)): row.report["external_id"]
            for table, _, rows in self._tables
            for folder in (None, _folder(table))
            for row in rows
            for heading, value in row.metadata.items()
            if key(heading) in ("id", "reportid")
            and {"external_id", "title"} <= row.report.keys()
            and not row.has_children
        }

        def order(entry: tuple[Table, dict[str, str], list[_Row]]) -> tuple[bool, bool]:
            return "title" not in entry[1].values(), "findings" not in entry[1].values()

        for table, fields, rows in sorted(self._tables, key=order):
            groups: dict[str, list[_Row]] = defaultdict(list)
            for name, row in _named(table, fields, rows):
                if isinstance(row, _Row):
                    known = name in self._parts or "title" in fields.values()
                    number = by_row_id.get((_folder(table), name)) or by_row_id.get((None, name), name)
                    groups[name if known else number].append(row)
                else:
                    yield row
            per_row = _varying(list(groups.values()))
            for name, group in groups.items():
                for its_rows in self._by_publisher(name, group):
                    yield from self._join(name, table, fields, its_rows, per_row)
        yield from (part for parts in self._parts.values() for part in parts)

    def _by_publisher(self, name: str, rows: list[_Row]) -> list[list[_Row]]:
        """One table may hold two offices' reports of one number. One report may cover several states."""
        if len(rows) == 1:
            return [rows]
        reports: list[tuple[Sketch, list[_Row]]] = []
        last: list[_Row] = []
        for row in rows:
            new = Sketch({**row.report, "external_id": name}, (), self._domain)
            if not last or any(field in row.report for field in PUBLISHER):
                last = next((its_rows for old, its_rows in reports if not _is_of_another_office(new, old)), [])
                reports += [] if last else [(new, last)]
            last.append(row)
        return [its_rows for _, its_rows in reports]

    def _places(self, name: str, table: Table, rows: list[_Row]) -> list[int]:
        """Which of the reports with this number the rows could be about."""
        if not self._parts[name]:
            return []
        values = {**rows[0].report, "external_id": name}
        for field in _CHILDREN:
            values[field] = [item for row in rows for found in row.slots.values() for item in found.get(field, ())]
        others = [Sketch(part.values, part.paths, self._domain) for part in self._parts[name]]
        return nearest(Sketch(values, [table.file.path], self._domain), others)

    def _join(
        self, name: str, table: Table, fields: Mapping[str, str], rows: list[_Row], per_row: set[str]
    ) -> Iterator[Rejected | Warned]:
        parts, places = self._parts[name], self._places(name, table, rows)
        if len(places) > 1:
            listed = " and ".join(parts[at].where for at in places)
            reason = f"{listed} are both numbered {name}. Add a column that gives its auditor or its title"
            yield from (Rejected(row.where, reason) for row in rows)
            return
        at = places[0] if places else len(parts)
        if not places:
            defaults = {} if "title" in fields.values() else {"title": name}
            parts.append(Part({"external_id": name}, defaults, table.file, rows[0].where))
        elif table.file.path not in parts[at].paths:
            parts[at] = parts[at]._replace(also=(*parts[at].also, table.file.path))
        values = parts[at].values
        children = self._children.setdefault((name, at), Children(values))
        for field in fields.values():
            if field in LIST_FIELDS or field in REPORT_FIELDS:
                values.setdefault(field, [] if field in LIST_FIELDS else None)
        for row in rows:
            if clash := _clash(values, row):
                column = next((heading for heading in fields if fields[heading] == clash), clash)
                target = METADATA if row.has_children else "findings"
                yield Rejected(
                    row.where,
                    f"{parts[at].where} has the same id, {name}, and a different {clash}. "
                    f'If that column is about each finding, give --map "{column}={target}"',
                )
            else:
                yield from _merge(values, children, row, per_row)


def _clash(values: Mapping[str, Any], row: _Row) -> str | None:
    """The field which shows that the row is of another report than the one that has its id."""
    if row.has_children:  # Its report is retyped on every row, with slips.
        return "title" if "title" in row.report and _unlike(values.get("title"), row.report["title"]) else None
    given = row.report | row.metadata
    return next((field for field in given if field != "external_id" and differ(values.get(field), given[field])), None)


def _merge(values: dict[str, Any], children: Children, row: _Row, per_row: set[str]) -> Iterator[Warned]:
    """Adds a row to its report. What the report cannot take stays with the row's findings and recommendations."""
    own = {_spare(heading): value for heading, value in row.metadata.items() if heading in per_row and row.has_children}
    for field, value in (*row.report.items(), *((_spare(heading), value) for heading, value in row.metadata.items())):
        if field in own or field == "external_id":
            continue
        held = values.get(field)
        if not differ(held, value):
            values[field] = value if held is None else held
        elif field in ("auditee", "auditee_response", "summary", "text"):
            glue = "; " if field == "auditee" else "\n\n"
            values[field] += "" if f"{glue}{value}{glue}" in f"{glue}{held}{glue}" else glue + value
        else:
            own[_spare(field)] = value
            if field in row.report:
                name = values["external_id"]
                yield Warned(row.where, f"its {field} is {value}, but {name} keeps the {held} of an earlier row")
    for found in row.slots.values():
        children.add(found, own)


def _folder(table: Table) -> PurePath:
    return PurePath(table.file.path).parent


def _is_of_another_office(new: Sketch, old: Sketch) -> bool:
    retitled = bool(new.title) and _unlike(old.values.get("title"), new.values["title"])
    return differ_in(new, old, PUBLISHER if retitled else ("organization", "jurisdiction"))


def _is_note(cells: Mapping[str, Any], row: _Row, table: Table) -> bool:
    """Words by themselves in the first column, such as a source or the name of a group of rows."""
    if list(cells) != table.headings[:1] or len(table.headings) == 1 or row.has_children or table.form == "JSON":
        return False
    return not re.fullmatch(r"\S*\d\S*", str(row.report.get("external_id", "")))


def _heading_of(field: str, fields: Mapping[str, str]) -> str:
    return next((heading for heading in fields if fields[heading] == field), "")


def _fill(
    row: _Row, cells: Cells, fields: Mapping[str, str], read: Mapping[str, Callable[[Any], Any]]
) -> Iterator[Warned]:
    """Put each cell's value in its place. A cell that cannot be read as its field is kept as metadata."""
    for heading, cell in cells.items():
        try:
            value = read[heading](cell)
            if isinstance(value, Amount) and (named := cells.get(column := _heading_of("currency", fields))):
                value = value._replace(currency=read[column](named))
            _place(row, heading, fields[heading], value)
        except Unreadable as error:
            yield Warned(row.where, f"{heading} has “{str(cell)[:60]}”: {error}, so it is kept as metadata")
            row.metadata[heading] = cell


def _place(row: _Row, heading: str, field: str, value: Any) -> None:
    if field == METADATA:
        row.metadata[heading] = value
    elif field in REPORT_FIELDS or field == "month":
        row.report[field] = value
    elif field in LIST_FIELDS:
        row.slots[slot(heading)].setdefault(field, []).extend(value)
    elif isinstance(value, Amount):
        row.slots[slot(heading)]["amount"] = value.value
        if value.currency:
            row.slots[slot(heading)]["currency"] = value.currency
    elif field != "currency":  # which is read with each amount
        row.slots[slot(heading)][field] = value


def _spare(heading: str) -> str:
    """A name for metadata that is not the name of a field."""
    return f"{heading} (column)" if heading in _RESERVED else heading


def _unlike(held: str | None, title: str) -> bool:
    return differ(held, title) and SequenceMatcher(None, str(held).lower()[:300], title.lower()[:300]).ratio() < 0.6


def _identity(row: _Row) -> str:
    return "\n".join(str(row.report.get(field, "")).lower() for field in _IDENTITY)


def _named(table: Table, fields: Mapping[str, str], rows: list[_Row]) -> Iterator[tuple[str, _Row | Rejected | Warned]]:
    """Each row with its report's id. One that leaves the report unsaid goes on with the report above it."""
    name, last = "", _Row("", {}, {}, {})
    carried = []
    for row in rows:
        title = row.report.get("title")
        if "external_id" in row.report:
            name = row.report["external_id"]
        elif (
            name
            and row.has_children
            and not any(differ(last.report.get(f), row.report.get(f)) for f in _IDENTITY)
            and (not title or title == last.report.get("title"))
            and (title or table.form != "JSON")
        ):
            carried += [] if title else [row.where]
            yield name, row
            continue
        elif title:
            words = "-".join(re.findall(r"\w+", title.lower())[:4])[:40]
            name = f"{words}-{hashlib.sha256(_identity(row).encode()).hexdigest()[:8]}"
            if "external_id" in fields.values():
                yield name, Warned(row.where, f"it has no report number, so it is given the id {name}")
        else:
            yield name, Rejected(row.where, "it has neither a report number nor a title")
            continue
        last = row
        yield name, row
    if carried:
        others = f", as do {len(carried) - 1:,} more rows like it" if len(carried) > 1 else ""
        yield "", Warned(carried[0], f"it names no report, so it goes with the report above it{others}")


def _varying(groups: list[list[_Row]]) -> set[str]:
    """The columns of metadata that belong to a finding or a recommendation, and not to its report."""
    found = set()
    for rows in groups:
        for heading in {heading for row in rows for heading in row.metadata}:
            if (
                len({str(row.metadata[heading]) for row in rows if heading in row.metadata}) > 1
                or key(heading).startswith(("finding", "recommendation"))
                or (key(heading) == "id" and rows[0].has_children)
            ):
                found.add(heading)
    return found
