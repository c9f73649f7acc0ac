"""The catalog: the tables, columns and functions that a query may use, and who may see a row."""

import difflib
import json
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import ValidationError, model_validator

from tieout.contracts.base import Record, explain
from tieout.contracts.errors import UsageError
from tieout.contracts.resources import resource

FORMAT_VERSION = 1

R = TypeVar("R", bound=Record)


class Column(Record):
    type: str
    about: str = ""


class Link(Record):
    """A row is visible if its `column` is the `key` of a visible row of `table`."""

    column: str
    table: str
    key: str


class Table(Record):
    about: str = ""
    columns: dict[str, Column]
    visible: str | None = None
    """The condition that a row must meet to be seen."""
    scope: str | None = None
    """The column that a run's scope confines."""
    visible_through: Link | None = None
    optional: bool = False
    """Offered only by a connected database that has it."""
    local: bool = False
    """Of the register, which is kept on this machine and not in the database."""


class Catalog(Record):
    format_version: int = FORMAT_VERSION
    tables: dict[str, Table]
    joins: list[str] = []
    functions: dict[str, list[str]] = {}

    @model_validator(mode="after")
    def _tables_have_columns(self) -> Self:
        for name, table in self.tables.items():
            if not table.columns:
                raise ValueError(f"the table {name} has no columns")
        return self

    @property
    def calls(self) -> tuple[str, ...]:
        return tuple(call for calls in self.functions.values() for call in calls)


class Example(Record):
    question: str
    sql: str


class _Examples(Record):
    examples: list[Example] = []


@cache
def _shipped() -> Catalog:
    path = resource("schema") / "catalog.toml"
    return validated(Catalog, read_catalog_file(path), path)


@cache
def full_catalog() -> Catalog:
    """What a database can hold, the optional tables too."""
    return _shipped().model_copy(update={"tables": {name: t for name, t in _shipped().tables.items() if not t.local}})


def with_register(catalog: Catalog) -> Catalog:
    """Its tables, and the register's, as they stand in memory."""
    tables = {name: table for name, table in _shipped().tables.items() if table.local or name in catalog.tables}
    return _shipped().model_copy(update={"tables": tables})


@cache
def own_catalog() -> Catalog:
    """What Tieout's own store offers."""
    full = full_catalog()
    return full.model_copy(update={"tables": {name: t for name, t in full.tables.items() if not t.optional}})


@cache
def examples() -> tuple[Example, ...]:
    path = resource("schema") / "examples.toml"
    return tuple(validated(_Examples, read_catalog_file(path), path).examples)


def plain_catalog(content: dict[str, Any], path: Path) -> Catalog:
    """Any schema, from {table: {column: type}} or in the form of our own catalog, for checking queries against."""
    if "format_version" not in content:
        content = _unwrapped(content)
        wrong = [name for name, columns in content.items() if not isinstance(columns, dict)]
        if wrong or not content:
            cause = f"{wrong[0]} has no columns" if wrong else "it lists no table"
            raise UsageError(f'{path} is not a catalog: {cause}. Write it as {{"table": {{"column": "type"}}}}.')
        tables = {
            name: {"columns": {column: {"type": kind} for column, kind in columns.items()}}
            for name, columns in content.items()
        }
        content = {"tables": tables}
    return validated(Catalog, {"functions": full_catalog().functions, **content}, path)


def _unwrapped(content: dict[str, Any]) -> dict[str, Any]:
    """{schema: {table: {column: type}}} is the same as {"schema.table": {column: type}}."""
    tables: dict[str, Any] = {}
    for name, inner in content.items():
        if isinstance(inner, dict) and inner and all(isinstance(value, dict) for value in inner.values()):
            tables |= {f"{name}.{table}": columns for table, columns in inner.items()}
        else:
            tables[name] = inner
    return tables


def read_catalog_file(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UsageError(f"The catalog {path} does not exist.") from None
    except IsADirectoryError:
        raise UsageError(f"The catalog {path} is a folder, not a file.") from None
    except UnicodeDecodeError:
        raise UsageError(f"The catalog {path} is not UTF-8 text.") from None
    is_json = path.suffix.lower() == ".json" or text.lstrip().startswith("{")
    try:
        content = json.loads(text) if is_json else tomllib.loads(text)
    except ValueError as error:
        raise UsageError(f"The catalog {path} is not valid {'JSON' if is_json else 'TOML'}: {error}") from None
    if not isinstance(content, dict):
        raise UsageError(f"{path} is not a catalog: it should hold an object whose keys are tables.")
    version = content.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UsageError(
            f"The catalog {path} is in format {version}, and this Tieout reads format {FORMAT_VERSION}. Upgrade Tieout."
        )
    return content


def validated(model: type[R], content: dict[str, Any], path: Path) -> R:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise UsageError(f"The catalog {path} is wrong: {explain(error)}") from None


def describe(catalog: Catalog) -> str:
    """The catalog and the example queries, in few tokens."""
    lines = ["Tables (DuckDB dialect):"]
    for name, table in catalog.tables.items():
        columns = (
            f"{c} {column.type}" + (f" [{column.about}]" * bool(column.about)) for c, column in table.columns.items()
        )
        lines.append(f"{name}({', '.join(columns)}) -- {table.about}")
    lines.append(f"Joins: {'; '.join(catalog.joins)}")
    lines.append(f"Functions: {' '.join(call.partition('(')[0] for call in catalog.calls)}")
    lines.append("Examples:")
    for example in examples():
        lines += [f"-- {example.question}", " ".join(example.sql.split())]
    return "\n".join(lines)


def nearest(name: str, names: Iterable[str]) -> str | None:
    """The valid name that a wrong one was most likely meant to be."""
    known = list(dict.fromkeys(names))
    name = name.lower()
    if close := difflib.get_close_matches(name, known, n=1, cutoff=0.8):
        return close[0]
    # finding_text for text, publication_year for year: the last word says most about what a name holds.
    words = name.split("_")
    for word in reversed(words):
        if len(words) > 1 and word in known:
            return word
    return next(iter(difflib.get_close_matches(name, known, n=1, cutoff=0.6)), None)


def suggestion(name: str, names: Iterable[str]) -> str:
    """A sentence with a space before it, or nothing."""
    return f" Did you mean {found}?" if (found := nearest(name, names)) else ""
