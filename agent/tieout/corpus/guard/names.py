"""Ties every name in a query to a table or column of the catalog, or refuses it."""

import re
from collections.abc import Iterator, Sequence

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify
from sqlglot.optimizer.scope import Scope, traverse_scope
from sqlglot.schema import MappingSchema

from tieout.contracts.errors import QueryRefused
from tieout.corpus.catalog import Catalog, nearest, suggestion

_MAX_NODES = 50_000
"""Aliases that each use the one before twice would otherwise expand without end."""
_TYPES = {"integer": "BIGINT", "real": "DOUBLE", "text": "TEXT", "boolean": "BOOLEAN"}
_DEFAULT_SCHEMAS = ("main", "public")


class Resolver:
    """A catalog's names, ready for many queries. Letter case never matters, as in DuckDB."""

    def __init__(self, catalog: Catalog) -> None:
        self.columns = {
            name.lower(): [column.lower() for column in table.columns] for name, table in catalog.tables.items()
        }
        types: dict[str, object] = {
            name.lower(): {c.lower(): _TYPES.get(column.type, "UNKNOWN") for c, column in table.columns.items()}
            for name, table in catalog.tables.items()
        }
        self.schema = MappingSchema(types, dialect="duckdb", normalize=False)

    def resolve(self, query: exp.Query) -> tuple[exp.Query, list[str]]:
        """The query with stars expanded and every column given its table, and the headings of its result.

        Afterwards a table is either in the catalog or a CTE under a name that no catalog has.
        """
        _name_outputs(query)
        for identifier in query.find_all(exp.Identifier):
            identifier.set("this", identifier.name.lower())
        self._resolve_tables(query)
        try:
            query = qualify(
                query, dialect="duckdb", schema=self.schema, validate_qualify_columns=False, max_nodes=_MAX_NODES
            )
            for scope in traverse_scope(query):
                self._check_columns(scope)
        except SqlglotError as error:
            raise QueryRefused(self._explain(error, query)) from None
        return query, _headings(query)

    def _resolve_tables(self, query: exp.Query) -> None:
        ctes = list(query.find_all(exp.CTE))
        renamed = {id(cte): f"cte{number}_{cte.alias}"[:60] for number, cte in enumerate(ctes, 1)}
        for table in list(query.find_all(exp.Table)):
            visible = [] if table.db else list(_visible_ctes(table))
            cte = next((each for each in visible if each.alias == table.name), None)
            if cte is not None and any(cte is ancestor for ancestor in _ancestors(table)):
                raise QueryRefused(f"A recursive query is not allowed: {cte.alias} reads itself.")
            name = renamed[id(cte)] if cte is not None else self._table(table, [each.alias for each in visible])
            if not table.alias:
                table.set("alias", exp.TableAlias(this=exp.to_identifier(table.name)))
            table.set("this", exp.to_identifier(name, quoted=True))
            table.set("db", None)
            table.set("catalog", None)
        for clause in query.find_all(exp.With):
            names = [cte.alias for cte in clause.expressions]
            if twice := next((name for name in names if names.count(name) > 1), None):
                raise QueryRefused(f"WITH defines {twice} twice.")
            clause.set("recursive", None)
        for cte in ctes:
            cte.args["alias"].set("this", exp.to_identifier(renamed[id(cte)], quoted=True))
        for column in query.find_all(exp.Column):
            column.set("db", None)

    def _table(self, table: exp.Table, ctes: list[str]) -> str:
        name = ".".join(part.name for part in table.parts)
        if name in self.columns:
            return name
        if table.db in _DEFAULT_SCHEMAS and not table.catalog and table.name in self.columns:
            return table.name
        if len(found := [known for known in self.columns if known.endswith(f".{name}")]) == 1:
            return found[0]
        advice = suggestion(name, [*ctes, *self.columns])
        raise QueryRefused(f"There is no table {name} in the catalog.{advice} Tables: {', '.join(self.columns)}.")

    def _sources(self, scope: Scope) -> dict[str, list[str]]:
        """The columns of each table in FROM, by its alias."""
        found = {}
        for alias, (node, source) in scope.selected_sources.items():
            if isinstance(source, exp.Table):
                names = self.columns.get(source.name, [])
            elif isinstance(source.expression, exp.Query):
                names = source.expression.named_selects
            else:
                inner = source.expression.this if isinstance(source.expression, exp.Lateral) else None
                names = source.expression.alias_column_names or (inner.named_selects if inner else [])
            renamed = node.alias_column_names if isinstance(node, exp.Table) else []
            found[alias] = [*renamed, *names[len(renamed) :]]
        return found

    def _reachable(self, scope: Scope | None) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        while scope is not None:
            found = self._sources(scope) | found
            scope = scope.parent if scope.can_be_correlated or scope.is_udtf else None
        return found

    def _check_columns(self, scope: Scope) -> None:
        query = scope.expression
        sources = self._reachable(scope)
        outputs = query.named_selects if isinstance(query, exp.Query) else []
        for node in scope.walk():
            if isinstance(node, exp.Star) and not isinstance(node.parent, exp.Count):
                raise QueryRefused("A * here cannot be expanded. Name the columns, each with a name of its own.")
            if isinstance(node, exp.TableColumn):
                raise QueryRefused(f"{node.name} is a table, not a column. Use {node.name}.* or name its columns.")
            if isinstance(node, exp.Dot):
                raise QueryRefused(f"“{node.sql(identify=False)}” is not a column: no column has fields.")
            if not isinstance(node, exp.Column):
                continue
            if node.table:
                if node.name not in sources.get(node.table, ()):
                    raise QueryRefused(self._unknown(node, sources))
            elif node.name not in outputs or not _may_name_an_output(node, query):
                raise QueryRefused(self._unknown(node, sources, outputs if _may_name_an_output(node, query) else []))

    def _unknown(self, column: exp.Column, sources: dict[str, list[str]], outputs: Sequence[str] = ()) -> str:
        name, table = column.name, column.table
        if table and table not in sources:
            advice = suggestion(table, sources) or (f" In FROM: {', '.join(sources)}." if sources else "")
            return f"{table}.{name} names {table}, which is not in FROM.{advice}"
        holders = [alias for alias, names in sources.items() if name in names]
        if not table and holders:
            return f"The column {name} is ambiguous. Write {' or '.join(f'{alias}.{name}' for alias in holders)}."
        if not table and name in sources:
            return f"{name} is a table, not a column. Use {name}.* or name its columns."
        offered = {table: sources[table]} if table else sources
        advice = (
            f" Did you mean {holders[0]}.{name}?" if holders else self._advice(column, [*offered.values(), outputs])
        )
        listed = "".join(f" Columns of {alias}: {', '.join(names)}." for alias, names in offered.items())
        return f"There is no column {name}{f' in {table}' if table else ''}.{advice}{listed}"

    def _advice(self, column: exp.Column, offered: list[Sequence[str]]) -> str:
        elsewhere = [table for table, names in self.columns.items() if column.name in names]
        where = f" It is in {' and '.join(elsewhere[:3])}." if elsewhere else ""
        if close := nearest(column.name, [name for names in offered for name in names]):
            return f" Did you mean {close}?{where}"
        if not elsewhere and not column.table and (text := column.this.meta_get("was_quoted")):
            return f" Text goes in single quotation marks: '{text}'."
        return where

    def _explain(self, error: SqlglotError, query: exp.Query) -> str:
        """`qualify` stops at some unknown names without saying what it knows."""
        try:
            for scope in traverse_scope(query):
                sources = self._reachable(scope)
                for column in scope.find_all(exp.Column):
                    names = sources.get(column.table)
                    if column.table and (names is None or not (column.is_star or {column.name, "*"} & set(names))):
                        return self._unknown(column, sources)
        except SqlglotError:
            pass
        cause = re.sub(r"\x1b\[\d+m", "", str(error)).splitlines()[0].rstrip(".")
        return f"The query's names cannot be resolved. {cause}."


def _ancestors(node: exp.Expr) -> Iterator[exp.Expr]:
    while node.parent is not None:
        node = node.parent
        yield node


def _visible_ctes(table: exp.Table) -> Iterator[exp.CTE]:
    """Nearest first. A CTE sees those before it, and itself only under WITH RECURSIVE."""
    child: exp.Expr = table
    for ancestor in _ancestors(table):
        if isinstance(ancestor, exp.With):
            yield from reversed(ancestor.expressions[: (child.index or 0) + ancestor.recursive])
        elif (clause := ancestor.args.get("with_")) is not None and clause is not child:
            yield from reversed(clause.expressions)
        child = ancestor


def _may_name_an_output(column: exp.Column, query: exp.Expr) -> bool:
    clause = next((node for node in _ancestors(column) if node.parent is query), None)
    return clause is not None and clause.arg_key in ("order", "distinct", "having", "qualify")


def _first_select(query: exp.Expr) -> exp.Expr:
    while isinstance(query, exp.SetOperation | exp.Subquery):
        query = query.this
    return query


def _name_outputs(query: exp.Query) -> None:
    """Notes each heading as it was written, before names lose their case and expressions gain their tables."""
    for identifier in query.find_all(exp.Identifier):
        if identifier.quoted:
            identifier.meta["was_quoted"] = identifier.name
    for output in _first_select(query).expressions:
        if isinstance(output, exp.Alias):
            output.meta["heading"] = output.alias
        elif not isinstance(output, exp.Column | exp.Star):
            output.meta["heading"] = output.sql("duckdb", comments=False, normalize_functions="lower")[:120]


def _headings(query: exp.Query) -> list[str]:
    """Each distinct, because a metric names its column."""
    headings: list[str] = []
    for output in _first_select(query).expressions:
        written = output.meta_get("heading") or output.unalias().meta_get("heading") or output.alias_or_name
        heading, number = written, 1
        while heading in headings:
            number += 1
            heading = f"{written}_{number}"
        headings.append(heading)
    return headings
