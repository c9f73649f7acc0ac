"""A table's cells as the values of fields, each column read by the conventions that it shows."""

import ast
import html
import json
import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from tieout.domain.folder import Domain
from tieout.domain.names import state_name
from tieout.ingest.reading import Hints
from tieout.ingest.records import storable
from tieout.ingest.tables.columns import LIST_FIELDS, METADATA, Columns
from tieout.ingest.tables.grids import Linked, Priced
from tieout.ingest.tables.table import Table
from tieout.text.dates import order_of, read_date
from tieout.text.money import currency_in, mark_of, read_amount, read_currency, scale_in

_BULLET = re.compile(r"(?:^|\n)\s*(?:[•*-]|\(?\d{1,2}[.)])\s+")


class Unreadable(ValueError):
    """The cell is not a value of its field. The row can do without it."""


class Amount(NamedTuple):
    value: float
    currency: str | None
    """None for US dollars."""


def readers(
    table: Table, fields: Mapping[str, str], hints: Hints, domain: Domain, *, entities: bool
) -> dict[str, Callable[[Any], Any]]:
    """For each heading, what reads its cells. A reader raises ValueError if the whole row cannot be trusted."""
    columns = domain.load("columns", Columns)

    def texts(field: str) -> set[str]:
        headings = [heading for heading in fields if fields[heading] == field]
        return {cell for _, cells in table.rows for heading in headings if isinstance(cell := cells.get(heading), str)}

    order = hints.dates or order_of(texts("published"))
    mark = hints.decimal or mark_of(texts("amount"))

    def text(cell: Any) -> str:
        if isinstance(cell, list | dict):
            if isinstance(cell, list) and all(isinstance(item, str) for item in cell):
                return "; ".join(cell)
            raise Unreadable("it is not text")
        return html.unescape(str(cell)) if entities else str(cell)

    def identifier(cell: Any) -> str:
        if re.fullmatch(r"\d[.,]\d+E\+\d+", name := text(cell)):
            raise ValueError(f"a spreadsheet has rounded the number {name}. Export it again with that column as text")
        return name[:-2] if re.fullmatch(r"\d+\.0", name) else name

    def currency(cell: Any) -> str | None:
        if (code := read_currency(text(cell))) is None:
            raise ValueError(f"“{cell}” is not a currency. Write its code, such as USD, GBP or EUR")
        return None if code == "USD" else code

    def amount(heading: str) -> Callable[[Any], Amount]:
        # People put the sign in the heading, or on some of a column's amounts, and mean it for all.
        shown = {currency_in(str(cells.get(heading, ""))[:60]) for _, cells in table.rows} - {None}
        of_column = currency_in(heading) or (shown.pop() if len(shown) == 1 else None)

        def read(cell: Any) -> Amount:
            code = currency_in(str(cell), of_column)
            return Amount(number(cell), None if code == "USD" else code)

        def number(cell: Any) -> float:
            if type(cell) in (int, float, Priced) and abs(cell) < 1e100:
                return float(cell * scale_in(heading))
            # Semicolons part the cells where a comma marks decimals, so "1,234" there is no longer plain.
            usual: Any = None if table.delimiter == ";" else "point"
            if (value := read_amount(text(cell), mark, usual=usual, scale=scale_in(heading))) is None:
                raise Unreadable("it is not an amount")
            return value

        return read

    def page(cell: Any) -> int:
        if not (match := re.fullmatch(r"(?i)(?:pp?\.?|pages?)?\s*(\d{1,6})(?:\s*[-–,]\s*\d+|\.0)*", text(cell))):
            raise Unreadable("it is not a page number")
        return int(match[1])

    def hidden(cell: Any) -> bool:
        if (word := text(cell).lower()) not in columns.yes | columns.no:
            raise ValueError(f"“{cell}” does not say whether the report is hidden. Write yes or no")
        return word in columns.yes

    def jurisdiction(cell: Any) -> str:
        name = state_name(text(cell), domain)
        return next((state.code for state in domain.names.states if state.name == name and state.code), text(cell))

    def items(field: str) -> Callable[[Any], list[Any]]:
        def read(cell: Any) -> list[Any]:
            found = _split(text(cell), field) if (listed := _as_list(cell)) is None else listed
            return [_item(item, field, columns) for item in found if item not in (None, "")]

        return read

    by_field: dict[str, Callable[[Any], Any]] = {
        "external_id": identifier,
        "finding_ref": identifier,
        "title": lambda cell: " ".join(text(cell).split()),
        "published": lambda cell: read_date(text(cell), order) or text(cell),
        "state": lambda cell: state_name(text(cell), domain) or text(cell),
        "url": lambda cell: cell.target if isinstance(cell, Linked) else text(cell),
        "jurisdiction": jurisdiction,
        "page": page,
        "currency": currency,
        "hidden": hidden,
        METADATA: lambda cell: cell if table.form == "JSON" else text(cell),
        **{field: items(field) for field in LIST_FIELDS},
    }
    return {
        heading: amount(heading) if field == "amount" else by_field.get(field, text)
        for heading, field in fields.items()
    }


def _as_list(cell: Any) -> list[Any] | None:
    """A list that a program wrote into one cell, as JSON or as Python prints it."""
    if isinstance(cell, str) and cell.startswith(('["', "['", "[{", "[]")):
        try:
            cell = json.loads(cell)
        except (ValueError, RecursionError):
            try:
                cell = json.loads(json.dumps(ast.literal_eval(cell)))
            except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return None
        cell = storable(cell)
    return cell if isinstance(cell, list) else [cell] if isinstance(cell, dict) else None


def _split(text: str, field: str) -> list[str]:
    """Keywords at their separator. Anything else only where the cell is plainly a list of its own."""
    if field == "keywords":
        return [word.strip() for word in re.split(r"[;|\n]" if re.search(r"[;|\n]", text) else ",", text)]
    parts = _BULLET.split(text)
    return [part.strip() for part in parts[1:]] if len(parts) > 2 and not parts[0] else [text]


def _item(item: Any, field: str, columns: Columns) -> Any:
    if isinstance(item, dict):
        names = {field: "text", "text": "text", "summary": "text", "amount": "amount", "status": "status"}
        renamed: dict[str, Any] = {}
        for name, value in item.items():
            ours = names.get((columns.field_of(name) or ("", 0))[0]) or str(name)
            renamed[name if ours in renamed or ours in item else ours] = value
        if not isinstance(renamed.get("text"), str):
            raise ValueError(f"one of its {field} has no text")
        return renamed if field in ("findings", "recommendations") else renamed["text"]
    return {"text": str(item)} if field in ("findings", "recommendations") else str(item)
