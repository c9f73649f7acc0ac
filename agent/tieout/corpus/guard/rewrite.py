"""The SQL guard. What runs is never the text that was given, but SQL written afresh from a checked tree."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from sqlglot import exp
from sqlglot.dialects.dialect import Dialect
from sqlglot.errors import ErrorLevel, SqlglotError

from tieout.contracts.errors import QueryRefused, UsageError
from tieout.corpus.catalog import Catalog, suggestion
from tieout.corpus.guard.cost import is_costly
from tieout.corpus.guard.growth import check_growth
from tieout.corpus.guard.names import Resolver
from tieout.corpus.guard.repeat import settle_order, spell_out_groups, stop_the_clock
from tieout.corpus.guard.syntax import parse, verbatim
from tieout.corpus.guard.views import Confinement, Layout, Wanted

_FENCE = f" LIMIT {2**31 - 1}"
_OTHER_NAMES = {"postgresql": "postgres", "mssql": "tsql", "sqlite3": "sqlite"}

_REMEMBERED = 64
"""Queries whose names are resolved once: that is half the cost of a small query, and a run repeats many."""


class Guarded(NamedTuple):
    sql: str
    columns: list[str]
    booleans: list[int]
    """The columns that are true or false, where the database may give 1 or 0."""
    reads: dict[str, set[str]]
    """The columns that it uses of each table."""
    is_costly: bool


class Guard:
    def __init__(self, catalog: Catalog) -> None:
        self._calls = catalog.calls
        self._names = Resolver(catalog)
        self._resolved = lru_cache(_REMEMBERED)(self._resolve)

    def check(self, sql: str, dialect: str = "duckdb") -> list[str]:
        """The headings that the result would have. Raises QueryRefused."""
        with _depth_refused():
            return self._read(sql, dialect, date.today())[1]

    def rewrite(
        self,
        sql: str,
        layout: Layout,
        *,
        scope: Collection[int] | None,
        today: date,
        limit: int,
        dialect: str = "duckdb",
        fenced: bool = False,
    ) -> Guarded:
        """SQL for the layout's database that sees only visible reports in scope, and yields `limit` rows at most.

        A database may test the query's own conditions on a row before it tests whether the row is visible. `fenced`
        stops that, at some cost in speed, so that a hidden row can neither cause an error nor be quoted in one.
        """
        with _depth_refused():
            query, headings = self._read(sql, dialect, today)
            costly = is_costly(query)
            spell_out_groups(query)
            settle_order(query)
            _limit(query, limit)
            booleans = []
            if layout.dialect != "duckdb":
                from tieout.corpus.guard.dialects import translate

                booleans = translate(query, layout.dialect, self._names.schema)
            reads = _confine(query, layout, Confinement(scope), fenced)
            try:
                written = query.sql(
                    layout.dialect, copy=False, comments=False, identify=True, unsupported_level=ErrorLevel.RAISE
                )
            except SqlglotError as error:
                raise QueryRefused(f"This database cannot run the query: {error}") from None
            return Guarded(written, headings, booleans, reads, costly)

    def _read(self, sql: str, dialect: str, today: date) -> tuple[exp.Query, list[str]]:
        query, headings = self._resolved(sql, dialect, today)
        return query.copy(), list(headings)

    def _resolve(self, sql: str, dialect: str, today: date) -> tuple[exp.Query, list[str]]:
        query, headings = self._names.resolve(_unwrapped(parse(sql, _known_dialect(dialect), self._calls)))
        check_growth(query)
        stop_the_clock(query, today)
        return query, headings


def _known_dialect(name: str) -> str:
    name = _OTHER_NAMES.get(name.lower(), name.lower())
    if not name.isalnum() or Dialect.get(name) is None:
        common = ["duckdb", "postgres", "sqlite", "trino", "mysql"]
        raise UsageError(f"There is no dialect {name}.{suggestion(name, common)} Among them: {', '.join(common)}.")
    return name


@contextmanager
def _depth_refused() -> Iterator[None]:
    try:
        yield
    except RecursionError:
        raise QueryRefused("The query is nested too deeply. Use fewer brackets, or a list after IN.") from None


def _unwrapped(query: exp.Query) -> exp.Query:
    """(SELECT ...) is the query inside it, and (SELECT ...) LIMIT 3 a query over that one."""
    while isinstance(query, exp.Subquery):
        clauses = {name: query.args[name] for name in ("with_", "order", "limit", "offset") if query.args.get(name)}
        if not isinstance(query.this, exp.Query):
            raise QueryRefused("Only a SELECT query is allowed.")
        inner = query.this.pop()
        if clauses:
            source = exp.From(this=inner.subquery("bracketed", copy=False))
            return exp.Select(expressions=[exp.Star()], from_=source, **clauses)
        query = inner
    if isinstance(query, exp.Select) and not query.expressions:
        raise QueryRefused("The query selects nothing. Name a column after SELECT.")
    return query


def _limit(query: exp.Query, limit: int) -> None:
    own = query.args.get("limit")
    if own is not None:
        count = own.args.get("count") or own.args.get("expression")
        limit = min(limit, int(count.name) if count else 1)
    query.set("limit", exp.Limit(expression=exp.Literal.number(limit)))


def _confine(query: exp.Query, layout: Layout, scope: Confinement, fenced: bool) -> dict[str, set[str]]:
    """Puts a view in the place of each table. No stored table is named anywhere else."""
    tables: list[exp.Table] = []
    used: set[tuple[str, str]] = set()
    for node in query.walk():
        if isinstance(node, exp.Table) and node.name in layout.places:
            tables.append(node)
        elif isinstance(node, exp.Column):
            used.add((node.table, node.name))
    reads: dict[str, set[str]] = {}
    for table in tables:
        listed = layout.catalog.tables[table.name].columns
        columns = [name for name in listed if (table.alias, name) in used or table.alias_column_names]
        reads.setdefault(table.name, set()).update(columns)
        view = layout.view(table.name, columns, scope, _wanted(table))
        table.set("this", verbatim(f"({view}{_FENCE if fenced else ''})"))
    return reads


def _wanted(table: exp.Table) -> Wanted:
    """Rows with any other value cannot reach the result, so they need not be read or sent."""
    select, join = table.parent_select, table.parent
    if select is None or table.alias_column_names:
        return {}
    conditions = [where.this] if (where := select.args.get("where")) else []
    if isinstance(join, exp.Join) and join.side in ("", "LEFT") and (on := join.args.get("on")):
        conditions.append(on)
    found: dict[str, Collection[str]] = {}
    for condition in conditions:
        for term in condition.flatten() if isinstance(condition, exp.And) else [condition]:
            if isinstance(term, exp.EQ | exp.In) and isinstance(term.this, exp.Column):
                values = [term.expression] if isinstance(term, exp.EQ) else term.expressions
                if term.this.table != table.alias or not values:
                    continue
                if isinstance(values[0], exp.Var):  # A list of ids, folded into one node.
                    found[term.this.name] = values[0].name.split(", ")
                elif all(isinstance(value, exp.Literal) for value in values):
                    found[term.this.name] = {value.name for value in values}
    return found
