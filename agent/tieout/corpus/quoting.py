"""Values and names as SQL, for the statements that our own code writes. Every database here spells them alike."""

import math
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from tieout.contracts.base import Value


def literal(value: Value | date | Path) -> str:
    """Infinity and NaN are NULL. A NUL or half of a surrogate pair, which no database takes, is replaced."""
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "NULL"
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, int | float):
        # After a minus sign, a second one would begin a comment.
        return f"({value})" if str(value).startswith("-") else str(value)
    text = str(value).replace("\x00", " ").encode(errors="replace").decode().replace("'", "''")
    return f"CAST('{text}' AS DATE)" if isinstance(value, date) else f"'{text}'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def among(column: str, numbers: Iterable[int]) -> str:
    """A condition that holds for no row if there are no numbers."""
    listed = ", ".join(str(int(number)) for number in sorted(numbers))
    return f"{column} IN ({listed})" if listed else "1 = 0"
