"""The catalog of a connected database: its tables mapped onto ours, with each mistake named."""

import re
from pathlib import Path
from typing import Literal

import sqlglot
from pydantic import Field
from sqlglot import exp
from sqlglot.errors import SqlglotError

from tieout.contracts.base import Record
from tieout.contracts.errors import QueryRefused, UsageError
from tieout.corpus.catalog import Catalog, Column, Table, full_catalog, read_catalog_file, suggestion, validated
from tieout.corpus.connect.database import Database
from tieout.corpus.guard.views import TAGS, Layout, StoredTable

KEYS = ("id", "report_id", "keyword_id", "finding_id")
REQUIRED = {
    "reports": ("id", "title"),
    "keywords": ("id", "text"),
    "report_keywords": ("report_id", "keyword_id"),
    "keyword_variants": ("keyword_id", "text"),
    **dict.fromkeys(("objectives", "findings", "recommendations", "passages"), ("id", "report_id", "text")),
}
_SECONDS = 60


class OwnColumn(Record):
    """A column that Tieout does not know, offered to queries all the same."""

    sql: str
    type: Literal["integer", "real", "text", "boolean"] = "text"
    about: str = ""


class MappedTable(Record):
    source: str = Field(alias="from")
    visible: str | None = None
    columns: dict[str, str | OwnColumn]

    def sql(self) -> dict[str, str]:
        return {name: column if isinstance(column, str) else column.sql for name, column in self.columns.items()}


class Mapped(Record):
    format_version: int
    tables: dict[str, MappedTable]


def is_mapping(path: Path) -> bool:
    content = read_catalog_file(path)
    tables = content.get("tables")
    if "format_version" not in content or not isinstance(tables, dict):
        return False
    return any(isinstance(table, dict) and "from" in table for table in tables.values())


def read_mapping(path: Path) -> Mapped:
    """Checked as far as it can be with no database."""
    content = read_catalog_file(path)
    if "tables" not in content:
        raise UsageError(f"The catalog {path} maps no tables onto Tieout's. Draft one with `tieout connect`.")
    mapped = validated(Mapped, content, path)
    known = full_catalog().tables
    mistakes = [] if "reports" in mapped.tables else ["tables.reports is missing."]
    for name, table in mapped.tables.items():
        if name not in REQUIRED:
            advice = suggestion(name, REQUIRED) or f" Those that can be mapped: {', '.join(REQUIRED)}."
            mistakes.append(f"tables.{name} is not one of Tieout's tables.{advice}")
            continue
        mistakes += [f"tables.{name}.columns.{c} is missing." for c in REQUIRED[name] if c not in table.columns]
        for column, value in table.columns.items():
            if column not in known[name].columns and isinstance(value, str):
                advice = suggestion(column, known[name].columns) or ' Write one of your own as { sql = "..." }.'
                mistakes.append(f"tables.{name}.columns.{column} is not one of Tieout's columns.{advice}")
            elif not re.fullmatch(r"[a-z_][a-z0-9_]*", column):
                mistakes.append(f"tables.{name}.columns.{column}: a name has only small letters, digits and _.")
    _name(mistakes, path)
    return mapped


def _name(mistakes: list[str], path: Path) -> None:
    if mistakes:
        separator = " " if len(mistakes) == 1 else "\n  "
        raise UsageError(separator.join([f"The catalog {path} is wrong:", *mistakes]))


def catalog_of(mapped: Mapped) -> Catalog:
    """What queries are offered: all of our tables, mapped or not, and the user's own columns."""
    full = full_catalog()
    tables = {}
    for name, table in full.tables.items():
        if name in mapped.tables:
            own = {
                column: Column(type=value.type, about=value.about)
                for column, value in mapped.tables[name].columns.items()
                if isinstance(value, OwnColumn) and column not in table.columns
            }
            tables[name] = table.model_copy(update={"columns": table.columns | own})
        elif not table.optional:
            tables[name] = table if name == TAGS else table.model_copy(update={"about": "Empty in this corpus."})
    return full.model_copy(update={"tables": tables})


def read_layout(path: Path, database: Database) -> Layout:
    mapped = read_mapping(path)
    catalog = catalog_of(mapped)
    _name([mistake for name, t in mapped.tables.items() for mistake in _bad_sql(name, t, database.dialect)], path)
    places = {name: _place(name, t, mapped.tables.get(name), database.dialect) for name, t in catalog.tables.items()}
    # SQLite takes a quoted name that it does not know for a string, so there a query that runs proves nothing.
    if database.dialect == "sqlite" or not _all_run(mapped, places, database):
        _name([m for name, t in mapped.tables.items() for m in _unknown(name, t, places[name], database)], path)
    return Layout(database.dialect, catalog, places)


def _fragments(table: MappedTable) -> dict[str, str]:
    return {f"columns.{name}": sql for name, sql in table.sql().items()} | (
        {"visible": table.visible} if table.visible is not None else {}
    )


def _bad_sql(name: str, table: MappedTable, dialect: str) -> list[str]:
    """A fragment must be whole in itself: one that ended in a comment would switch off the scope that follows it."""
    mistakes = []
    for field, sql in {"from": table.source, **_fragments(table)}.items():
        clause = "SELECT 1 FROM" if field == "from" else "SELECT 1 WHERE"
        try:
            tokens = sqlglot.tokenize(f"{clause} {sql}", read=dialect)
            (parsed,) = sqlglot.parse(f"{clause} {sql}", read=dialect)
        except (SqlglotError, ValueError):
            parsed = None
        parts = {"expressions", "from_", "joins"} if field == "from" else {"expressions", "where"}
        if not isinstance(parsed, exp.Select) or {part for part, value in parsed.args.items() if value} - parts:
            what = "a table, or a SELECT in brackets with an alias" if field == "from" else "one SQL expression"
            mistakes.append(f"tables.{name}.{field}: “{sql}” is not {what}.")
        elif any(token.comments or token.token_type == sqlglot.TokenType.SEMICOLON for token in tokens):
            mistakes.append(f"tables.{name}.{field}: SQL here may hold no comment or semicolon.")
        elif parsed.find(exp.DML, exp.Into, exp.Lock):
            mistakes.append(f"tables.{name}.{field}: SQL here may only read.")
    return mistakes


def sql_type(kind: str, dialect: str) -> str:
    if kind == "text":
        return "VARCHAR" if dialect == "trino" else "TEXT"
    return {"integer": "BIGINT", "real": "DOUBLE PRECISION", "boolean": "BOOLEAN"}[kind]


def _place(name: str, table: Table, mapped: MappedTable | None, dialect: str) -> StoredTable:
    def typed(sql: str, column: str) -> str:
        return f"CAST({sql} AS {sql_type(table.columns[column].type, dialect)})"

    if name == TAGS:
        return StoredTable("tags", {column: f'"{column}"' for column in table.columns})
    columns = {column: typed("NULL", column) for column in table.columns}
    if mapped is None:
        return StoredTable("(SELECT 1 AS nothing_mapped) AS nothing_mapped", columns, "1 = 0")
    given = mapped.sql()
    if name == "reports":
        columns |= {"hidden": "FALSE", "external_id": typed(given["id"], "external_id")}
    if "position" in columns:
        columns["position"] = f"row_number() OVER (PARTITION BY {given['report_id']} ORDER BY {given['id']}) - 1"
    for column, sql in given.items():
        # A cast would keep the database from using its indexes on the keys.
        columns[column] = f"({sql})" if column in KEYS else typed(sql, column)
    conditions = [mapped.visible] if mapped.visible else []
    if name == "reports" and "hidden" in given:
        conditions.append(f"NOT COALESCE({columns['hidden']}, FALSE)")
    return StoredTable(mapped.source, columns, ") AND (".join(conditions) or None)


def _all_run(mapped: Mapped, places: dict[str, StoredTable], database: Database) -> bool:
    """In one query, because each costs a second or so on Trino."""
    probes = []
    for name in mapped.tables:
        place = places[name]
        outputs = ", ".join(f'{sql} AS "{column}"' for column, sql in place.columns.items())
        keys = " AND ".join(f'"{key}" + 0 = 0' for key in KEYS if key in place.columns)
        view = f"SELECT {outputs} FROM {place.source} WHERE ({place.where or '1 = 1'}) AND 1 = 0"
        probes.append(f"SELECT 1 FROM ({view}) AS probe WHERE {keys}")
    try:
        database.rows(" UNION ALL ".join(probes), _SECONDS)
    except QueryRefused:
        return False
    return True


def _unknown(name: str, table: MappedTable, place: StoredTable, database: Database) -> list[str]:
    try:
        held = [column.lower() for column in database.columns(table.source)]
    except QueryRefused as error:
        advice = suggestion(table.source, [each for each in database.tables() if each != table.source])
        return [f"tables.{name}.from: {table.source} cannot be read: {_cause(error)}.{advice}"]
    mistakes = []
    for field, sql in _fragments(table).items():
        parsed = sqlglot.parse_one(f"SELECT {sql}", read=database.dialect)
        named = [column.name for column in parsed.find_all(exp.Column) if column.parent_select is parsed]
        if missing := [column for column in named if column.lower() not in (*held, "rowid")]:
            mistakes.append(
                f"tables.{name}.{field}: {table.source} has no column {missing[0]}.{suggestion(missing[0], held)}"
            )
            continue
        column = field.removeprefix("columns.")
        output, where = ("1", sql) if field == "visible" else (place.columns[column], "1 = 1")
        try:
            if column in KEYS:
                probe = f"SELECT {output} FROM {table.source} WHERE {output} IS NOT NULL LIMIT 1"
                if any(not isinstance(key, int) for (key,) in database.rows(probe, _SECONDS)):
                    mistakes.append(f"tables.{name}.{field}: {sql} must be a whole number.")
            else:
                database.rows(f"SELECT {output} FROM {table.source} WHERE ({where}) AND 1 = 0", _SECONDS)
        except QueryRefused as error:
            mistakes.append(f"tables.{name}.{field}: {_cause(error)}.")
    return mistakes


def _cause(error: QueryRefused) -> str:
    return str(error).partition(": ")[2].rstrip(".")
