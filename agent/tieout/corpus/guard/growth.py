"""Refuses a query that doubles a text over and over. A database's memory limit does not bound one huge value."""

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from tieout.contracts.errors import QueryRefused

_MOST = 5_000
_A_COLUMN = 100
"""What putting a column in the place of each match is taken to multiply a length by."""
_JOINS = (exp.DPipe, exp.Concat, exp.ConcatWs, exp.Array)
_REPLACES = (exp.Replace, exp.RegexpReplace)


def check_growth(query: exp.Query) -> None:
    if not query.find(*_JOINS, *_REPLACES):
        return
    growth: dict[int, float] = {}
    for scope in traverse_scope(query):  # Each after those that it reads.
        inner = [*scope.subquery_scopes, *scope.set_operation_scopes, *scope.sources.values()]
        before = max((growth.get(id(each.expression), 1) for each in inner if isinstance(each, Scope)), default=1)
        growth[id(scope.expression)] = before * max(_growth(scope), 1)
        if growth[id(scope.expression)] > _MOST:
            raise QueryRefused(f"The query could make a text over {_MOST:,} times as long. Nest fewer replace() or ||.")


def _growth(scope: Scope) -> float:
    """At most how many times as long as its input a value made in this scope can be."""
    found: dict[int, float] = {}
    for node in reversed(list(scope.walk())):
        parts = [found.get(id(part), 1) for part in node.iter_expressions()]
        if isinstance(node, _JOINS):
            found[id(node)] = sum(parts)
        elif isinstance(node, _REPLACES) and (new := node.args.get("replacement")):
            old = len(node.expression.name) if isinstance(node, exp.Replace) and node.expression.is_string else 1
            each = len(new.name) / max(old, 1) if new.is_string else _A_COLUMN * found.get(id(new), 1)
            found[id(node)] = found.get(id(node.this), 1) * max(each, 1)
        else:
            found[id(node)] = max(parts, default=1)
    return max(found.values(), default=1)
