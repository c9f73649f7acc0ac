"""The few queries that every role needs: reports as sources, stored cells, and reports by number."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tieout.contracts.base import Value
from tieout.contracts.corpus import Source
from tieout.contracts.errors import QueryRefused
from tieout.contracts.query import Result
from tieout.corpus.numbers import SET_APART, SharedNumber, number_of, report_numbered
from tieout.corpus.quoting import literal
from tieout.corpus.reader import Corpus
from tieout.domain.folder import Domain
from tieout.domain.sources import registry

SOURCES_SQL = (
    "SELECT id, external_id, title, auditor, auditee, report_type, published, year, url FROM reports ORDER BY id"
)
TAGS_SQL = (
    "SELECT report_id, kind, value FROM report_tags WHERE kind IN ('state', 'programme') "
    "ORDER BY report_id, kind, derived, value"
)

_BATCH = 2_000
_FEW = 300
"""Reports. A scope this small is read whole."""
_EXTRAS = ("page", "finding_id", "status")


class Cell(NamedTuple):
    report_id: int
    text: str
    page: int | None = None
    finding_id: int | None = None
    status: str | None = None


def sources_from(reports: Result, tags: Result, domain: Domain | None = None) -> list[Source]:
    """From the results of SOURCES_SQL and TAGS_SQL."""
    values: dict[tuple[Value, Value], dict[Value, None]] = {}
    for report_id, kind, value in tags.rows:
        values.setdefault((report_id, kind), {})[value] = None
    sources = []
    for record in reports.records():
        report_id = record.pop("id")
        # A connected database may leave either empty, and a citation needs both.
        names = {"external_id": record["external_id"] or str(report_id), "title": record["title"] or "Untitled"}
        record["identifier"] = registry(domain).identifier(str(record["url"])) if domain else None
        states, programmes = (list(values.get((report_id, kind), ())) for kind in ("state", "programme"))
        sources.append(
            Source.model_validate(
                {**record, **names, "report_id": report_id, "states": states, "programmes": programmes}
            )
        )
    return sources


def cells(
    corpus: Corpus, table: str, column: str, row_ids: Collection[int], scope: Collection[int] | None = None
) -> dict[int, Cell]:
    """The stored text of some rows. One that is missing, hidden, out of scope or empty is left out."""
    columns = corpus.catalog.tables[table].columns if table in corpus.catalog.tables else {}
    report = "id" if table == "reports" else "report_id"
    if not {"id", report, column} <= columns.keys() or columns[column].type != "text":
        raise QueryRefused(f"{table}.{column} is not a text that belongs to a report.")
    found = {}
    for record in _texts_among(corpus, table, column, set(row_ids), scope):
        row_id, report_id, text = record["id"], record["report_id"], record["text"]
        if isinstance(row_id, int) and isinstance(report_id, int) and isinstance(text, str):
            found[row_id] = Cell(report_id, text, *map(record.get, _EXTRAS))  # type: ignore[arg-type]
    return found


def texts_sql(corpus: Corpus, table: str, column: str, *conditions: str) -> str:
    """A text of each row that has one, with its place in its report."""
    where = " AND ".join([f'"{column}" IS NOT NULL', *filter(None, conditions)])
    return f"{_select_texts(corpus, table, column)[0]} WHERE {where} ORDER BY id"


def _select_texts(corpus: Corpus, table: str, column: str) -> tuple[str, list[str]]:
    """The SELECT, and its headings."""
    extras = [name for name in (*_EXTRAS, "position") if name in corpus.catalog.tables[table].columns]
    owner = "id AS report_id" if table == "reports" else "report_id"
    text = column if column == "text" else f'"{column}" AS text'
    return f"SELECT {', '.join(['id', owner, text, *extras])} FROM {table}", ["id", "report_id", "text", *extras]


def _texts_among(
    corpus: Corpus, table: str, column: str, row_ids: set[int], scope: Collection[int] | None
) -> list[dict[str, Value]]:
    if scope is not None and len(scope) <= _FEW and table != "passages":
        # A run has just read these with the same query, so the corpus has the result at hand.
        result = corpus.query(texts_sql(corpus, table, column), scope=scope)
        if not result.truncated:
            return [record for record in result.records() if record["id"] in row_ids]
    select, headings = _select_texts(corpus, table, column)
    return [dict(zip(headings, row, strict=True)) for row in _rows_among(corpus, select, "id", sorted(row_ids), scope)]


def resolve(corpus: Corpus, names: list[str], shared: dict[str, str] | None = None) -> dict[str, int]:
    """Report ids, by the publisher's number or by the N of [Report N]. An unknown or hidden one is left out.

    Where a name could be either, the publisher's number wins. One that two reports share raises SharedNumber,
    or is left out and explained in `shared` if that is given.
    """
    spelt = {name: name.strip() for name in names if "\x00" not in name}
    rows = with_numbers(corpus, spelt.values())
    numbers = {name: number for name, text in spelt.items() if (number := _report_number(text)) is not None}
    known = {row[0] for row in _rows_among(corpus, "SELECT id FROM reports", "id", sorted(set(numbers.values())))}
    found = {}
    for name, text in spelt.items():
        try:
            report_id = report_numbered(text, rows.get(text.lower(), ()))
        except SharedNumber as error:
            if shared is None:
                raise
            shared[name] = str(error)
            continue
        if report_id is not None:
            found[name] = report_id
        elif name in numbers and numbers[name] in known:
            found[name] = numbers[name]
    return found


def with_numbers(corpus: Corpus, numbers: Collection[str]) -> dict[str, list[list[Value]]]:
    """For each number, in lower case, the id, external id and title of every report that has it."""
    select = "SELECT id, external_id, title FROM reports"
    folded = {number.lower() for number in numbers}
    rows: dict[str, list[list[Value]]] = defaultdict(list)
    apart = corpus.query(f"{select} WHERE {SET_APART}", whole=True).rows if folded else []
    for row in (*_rows_among(corpus, select, "lower(external_id)", sorted(folded)), *apart):
        for key in folded & {str(row[1]).lower(), number_of(str(row[1])).lower()}:
            rows[key].append(row)
    return rows


def _report_number(text: str) -> int | None:
    digits = text.strip("[]").lower().removeprefix("report").strip()
    return int(digits) if digits.isascii() and digits.isdecimal() and len(digits) < 19 else None


def _rows_among(
    corpus: Corpus, select: str, key: str, values: Sequence[Value], scope: Collection[int] | None = None
) -> Iterator[list[Value]]:
    """In batches, halved where the row limit would cut one short."""
    batches = [values[start : start + _BATCH] for start in range(0, len(values), _BATCH)]
    while batches:
        batch = batches.pop()
        result = corpus.query(f"{select} WHERE {key} IN ({', '.join(map(literal, batch))})", scope=scope)
        if result.truncated and len(batch) > 1:
            batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        else:
            yield from result.rows
