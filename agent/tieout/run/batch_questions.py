"""The questions of a batch: from a file, or proposed from the corpus's keywords."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tieout.contracts.batch import Item
from tieout.contracts.errors import TieoutError, UsageError
from tieout.contracts.question import Filters, make_filters
from tieout.corpus.reader import Corpus
from tieout.domain.report import report_wording
from tieout.ingest.encodings import decode
from tieout.ingest.reading import File
from tieout.ingest.tables.grids import Grid, Row, read_grids
from tieout.text.dates import AmbiguousDate, Order, order_of, read_date

_SHEETS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls")
_COLUMNS = {
    "question": "question",
    "include": "include",
    "exclude": "exclude",
    "state": "states",
    "auditor": "auditors",
    "type": "report_types",
    "reporttype": "report_types",
    "since": "since",
    "until": "until",
    "style": "style",
}
_DATES = ("since", "until")
_FEWEST_REPORTS = 3


def read_questions(path: Path) -> tuple[list[Item], list[str]]:
    """The questions, and warnings. A bad row is kept, with its problem, so that the morning's account includes it."""
    if not path.is_file():
        raise UsageError(f"{path} is not a file.")
    file = File(path.name, path.stat().st_size, lambda: path.open("rb"))
    items: list[Item] = []
    warnings: list[str] = []
    try:
        if file.suffix in _SHEETS:
            for grid in read_grids(file, None, _score):
                if isinstance(grid, Grid):
                    items += _from_grid(grid, warnings)
                else:
                    warnings.append(f"{grid.where}: {grid.reason}")
        else:
            text = decode(file.read())[0]
            lines = (line.strip() for line in re.split(r"[\r\n]+", text.rstrip("\x1a")))
            items = [Item(question=line) for line in lines if line and not line.startswith("#")]
    except TieoutError as error:
        raise UsageError(f"{path}: {error}.") from None
    if not items:
        raise UsageError(f"{path} holds no question. Give one to a line, or a sheet with a column headed Question.")
    return items, warnings


def _field(heading: object) -> str | None:
    return _COLUMNS.get(re.sub(r"[^a-z]", "", str(heading).lower()).removesuffix("s"))


def _score(cells: list[Any]) -> int:
    return sum(1 for cell in cells if _field(cell))


def _from_grid(grid: Grid, warnings: list[str]) -> Iterator[Item]:
    top = next((n for n, row in enumerate(grid.rows) if "question" in map(_field, row.cells)), None)
    if top is None:
        warnings.append(f"{grid.where} has no column headed Question, and was not read.")
        return
    headings = grid.rows[top].cells
    if unknown := [str(heading) for heading in headings if heading and str(heading).strip() and not _field(heading)]:
        warnings.append(
            f"{grid.where}: not options, and not read: {', '.join(unknown)}. The options: {', '.join(_COLUMNS)}."
        )
    order = order_of(
        _text(cell)
        for row in grid.rows[top + 1 :]
        for heading, cell in zip(headings, row.cells, strict=False)
        if _field(heading) in _DATES
    )
    for row in grid.rows[top + 1 :]:
        if row.cells != headings and any(_text(cell) for cell in row.cells):
            yield _item(row, headings, f"{grid.where}, {grid.unit} {row.number}", grid.delimiter, order)


def _text(cell: object) -> str:
    return (
        ""
        if cell is None
        else " ".join(str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).split())
    )


def _item(row: Row, headings: list[Any], where: str, delimiter: str | None, order: Order | None) -> Item:
    cells, problem = [_text(cell) for cell in row.cells], row.fault
    if delimiter and any(cells[len(headings) :]):
        if len(headings) == 1:
            cells = [_text(delimiter.join(map(str, row.cells)))]
        else:
            problem = f"it has more cells than there are headings. Put a question that holds {delimiter!r} in quotes"
    given = {field: text for heading, text in zip(headings, cells, strict=False) if text and (field := _field(heading))}
    question, style = given.pop("question", ""), given.pop("style", "").lower() or None
    if not question:
        problem = "it has no question"
    elif style not in (None, "full", "brief", "program", "programme"):
        problem = f"style: choose full, brief or program, not {style!r}"
    if not problem:
        try:
            return Item.model_validate({"question": question, "filters": _filters(given, order), "style": style})
        except UsageError as error:
            problem = str(error).rstrip(".")
    return Item(question=question or where, problem=f"{where}: {problem}.")


def _filters(given: dict[str, str], order: Order | None) -> Filters:
    """Raises UsageError."""
    # An auditor's name can hold a comma.
    parted = {name: ";" if name == "auditors" else "[;,]" for name in given if name not in _DATES}
    lists = {
        name: [part.strip() for part in re.split(mark, given[name]) if part.strip()] for name, mark in parted.items()
    }
    dates = {name: _date(name, given[name], order) for name in _DATES if name in given}
    return make_filters(**(dates | lists))


def _date(name: str, text: str, order: Order | None) -> str:
    try:
        return read_date(text, order) or text
    except AmbiguousDate:
        raise UsageError(f"{name}: {text} may have the month or the day first. Write it as YYYY-MM-DD") from None


def propose_questions(corpus: Corpus, count: int) -> list[Item]:
    """The commonest topics, whether the sources' own keywords or derived ones."""
    topics = corpus.query(
        "SELECT min(value) AS topic, count(DISTINCT report_id) AS reports FROM report_tags WHERE kind = 'topic'"
        " AND lower(value) NOT IN (SELECT lower(value) FROM report_tags WHERE kind <> 'topic')"
        f" GROUP BY lower(value) HAVING count(DISTINCT report_id) >= {_FEWEST_REPORTS}"
        f" ORDER BY reports DESC, topic LIMIT {count}"
    )
    if not topics.rows:
        raise UsageError(
            f"No keyword in the corpus is on {_FEWEST_REPORTS} or more reports, so there is no topic to propose."
        )
    say = report_wording(corpus.domain)
    return [Item(question=say("narrower_question", subject=topic, states="")) for topic, _ in topics.rows]
