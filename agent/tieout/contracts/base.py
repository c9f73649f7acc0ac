"""What every contract shares."""

from pydantic import BaseModel, ConfigDict, ValidationError

Value = int | float | str | bool | None
"""One cell of a query result, as JSON holds it."""


class Record(BaseModel):
    """Frozen, and strict about unknown fields so that a slip in an edited file is named.

    A field added to a stored record needs a default: older run folders must still open.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, use_attribute_docstrings=True)


def explain(error: ValidationError) -> str:
    """A validation error on one line, naming each field at fault."""
    problems = []
    for problem in error.errors()[:5]:
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{field}: {message}" if field else message)
    return "; ".join(problems)
