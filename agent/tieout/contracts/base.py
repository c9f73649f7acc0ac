"""What every contract shares."""

import ast
import inspect
import textwrap
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, ConfigDict, GetJsonSchemaHandler, ValidationError
from pydantic_core import CoreSchema

Value = int | float | str | bool | None
"""One cell of a query result, as JSON holds it."""


class Record(BaseModel):
    """Frozen, and strict about unknown fields so that a slip in an edited file is named.

    A field added to a stored record needs a default: older run folders must still open.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler, /) -> dict[str, Any]:
        """A field's docstring is its description. `use_attribute_docstrings` would read them all at every start."""
        schema = handler(core_schema)
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, field in cls.model_fields.items():
            owner = next(each for each in cls.__mro__ if name in inspect.get_annotations(each))
            if (text := _docstrings(owner).get(name)) and (key := field.alias or name) in properties:
                properties[key].setdefault("description", text)
        return schema


@cache
def _docstrings(record: type) -> dict[str, str]:
    try:
        source = textwrap.dedent(inspect.getsource(record))
    except (OSError, TypeError):  # made at run time
        return {}
    found = {}
    for pair in pairwise(ast.iter_child_nodes(ast.parse(source).body[0])):
        match pair:
            case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                found[name] = inspect.cleandoc(text)
    return found


def explain(error: ValidationError) -> str:
    """A validation error on one line, naming each field at fault."""
    problems = []
    for problem in error.errors()[:5]:
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "string_pattern_mismatch" and problem["loc"][-1] in ("since", "until"):
            message = "write a date as 2011, 2011-06 or 2011-06-03"
        problems.append(f"{field}: {message}" if field else message)
    return "; ".join(problems)
