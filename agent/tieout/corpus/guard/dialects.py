"""Rewrites a checked query so that PostgreSQL, Trino or SQLite answers it as DuckDB would.

sqlglot translates the syntax. What is here is each case where that is refused or, worse, silently different.
"""

from sqlglot import exp
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.schema import Schema

from tieout.contracts.errors import QueryRefused
from tieout.corpus.guard.functions import REWRITES


def translate(query: exp.Query, dialect: str, schema: Schema) -> list[int]:
    """In place. Gives the positions of its true-or-false columns, which SQLite gives as numbers."""
    annotate_types(query, schema=schema, dialect="duckdb")
    booleans = [n for n, output in enumerate(query.selects) if _is_boolean(output)]
    for total in list(query.find_all(exp.Sum)):
        if total.this.is_type("boolean"):
            total.set("this", exp.cast(total.this, "int"))
    for select in reversed(list(query.find_all(exp.Select))):
        _order_by_position(select)
        if dialect != "postgres":
            _distinct_on_as_qualify(select)
        if select.args.get("qualify"):
            _qualify_as_subquery(select)
    REWRITES[dialect](query)
    return booleans


def _is_boolean(output: exp.Expr) -> bool:
    value = output.unalias()
    while isinstance(value, exp.Window | exp.Filter | exp.Paren | exp.Coalesce):
        value = value.this
    if isinstance(value, exp.ArgMax | exp.ArgMin | exp.Mode):
        return bool((value.this.this if isinstance(value, exp.Mode) else value.this).is_type("boolean"))
    # sqlglot gives a sum the type of what it adds up, and a sum of conditions is a count.
    return output.is_type("boolean") and not isinstance(value, exp.Sum)


def _order_by_position(select: exp.Select) -> None:
    """Only DuckDB lets an alias stand inside a sort key, or name two outputs."""
    names = select.named_selects
    for clause in filter(None, (select.args.get(name) for name in ("order", "distinct", "having", "qualify"))):
        for column in list(clause.find_all(exp.Column)):
            if not column.table and column.name in names and column.parent_select is select:
                position = names.index(column.name)
                if isinstance(column.parent, exp.Ordered) and column.parent.parent is clause:
                    column.replace(exp.Literal.number(position + 1))
                else:
                    column.replace(exp.paren(select.selects[position].unalias()))


def _key(select: exp.Select, key: exp.Expr) -> exp.Expr:
    return (select.selects[int(key.name) - 1].unalias() if key.is_int else key).copy()


def _distinct_on_as_qualify(select: exp.Select) -> None:
    distinct = select.args.get("distinct")
    if not (distinct and (on := distinct.args.get("on"))):
        return
    if select.args.get("qualify") or any(output.find(exp.Window) for output in select.selects):
        raise QueryRefused("This database cannot run DISTINCT ON beside a window function. Use a subquery.")
    keys = [exp.Ordered(**{**key.args, "this": _key(select, key.this)}) for key in select.args["order"].expressions]
    number = exp.Window(
        this=exp.RowNumber(),
        partition_by=[_key(select, key) for key in on.expressions],
        order=exp.Order(expressions=keys),
    )
    select.set("distinct", None)
    select.set("qualify", exp.Qualify(this=number.eq(1)))


def _qualify_as_subquery(select: exp.Select) -> None:
    """sqlglot's own translation leaves LIMIT and DISTINCT inside, where they act before the filter."""
    distinct = select.args.get("distinct")
    if distinct and distinct.args.get("on"):
        raise QueryRefused("This database cannot run DISTINCT ON beside a window function. Use a subquery.")
    inner = exp.Select()
    for name in ("from_", "joins", "where", "group", "having", "windows"):
        inner.set(name, select.args.get(name))
        select.set(name, None)

    def through_inner(value: exp.Expr) -> exp.Column:
        name = f"c{len(inner.expressions)}"
        inner.append("expressions", exp.alias_(value.copy(), name))
        column = exp.column(name, "qualified")
        column.type = value.type
        return column

    select.set("expressions", [exp.alias_(through_inner(o.unalias()), o.alias_or_name) for o in select.selects])
    for key in order.expressions if (order := select.args.get("order")) else ():
        if not key.this.is_int:
            key.set("this", through_inner(key.this))
    select.set("where", exp.Where(this=through_inner(select.args["qualify"].this)))
    select.set("qualify", None)
    select.set("from_", exp.From(this=inner.subquery("qualified", copy=False)))
