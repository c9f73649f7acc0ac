"""Values and names as SQL, for the statements that our own code writes. Every database here spells them alike."""

import math
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from sqlglot import exp

from tieout.contracts.base import Value


def literal(value: Value | date | Path) -> str:
    """Infinity and NaN are NULL. A NUL or half of a surrogate pair, which no database takes, is replaced."""
    if isinstance(value, float) and not math.isfinite(value):
        return "NULL"
    if isinstance(value, str | Path):
        value = str(value).replace("\x00", " ").encode(errors="replace").decode()
    sql = exp.convert(value).sql("duckdb", copy=False)
    # After a minus sign, a second one would begin a comment.
    return f"({sql})" if sql.startswith("-") else sql


def identifier(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("duckdb", copy=False)


def among(column: str, numbers: Iterable[int]) -> str:
    """A condition that holds for no row if there are no numbers."""
    listed = ", ".join(str(int(number)) for number in sorted(numbers))
    return f"{column} IN ({listed})" if listed else "1 = 0"
