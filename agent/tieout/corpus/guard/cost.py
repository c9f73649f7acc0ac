"""Tells the queries that a database can be trusted to stop from those that need a process of their own."""

import re

from sqlglot import exp

_CHEAP = frozenset(
    getattr(exp, name)
    for name in """
    And Or Case If Exists Coalesce Nullif Cast TryCast Abs Round Floor Ceil Greatest Least Length Lower Upper Left
    Substring StartsWith Count CountIf Sum Avg Min Max Median LogicalAnd LogicalOr RowNumber Rank DenseRank Year
    """.split()  # noqa: SIM905
)
"""Functions whose time and result are no larger than what they are given."""
_MOST = {exp.Func: 200, exp.Select: 12, exp.Join: 8, exp.Alias: 100}
_LONGEST_TEXT = 2_000
_PLAIN_LIKE = re.compile(r"%?[^%_]{0,100}%?")
_LONG_REPEAT = re.compile(r"\)\{|\{\d*,?\d{3}")


def is_costly(query: exp.Query) -> bool:
    """Whether one batch of rows might take long, or make texts much larger than the stored ones."""
    nodes = list(query.walk())
    is_large = any(sum(isinstance(node, kind) for node in nodes) > most for kind, most in _MOST.items())
    return is_large or not all(map(_is_cheap, nodes))


def _is_cheap(node: exp.Expr) -> bool:
    if isinstance(node, exp.Like | exp.ILike | exp.Contains | exp.StrPosition):
        pattern = node.args.get("substr") or node.expression
        return pattern.is_string and _PLAIN_LIKE.fullmatch(pattern.name) is not None
    if isinstance(node, exp.RegexpLike):
        return node.expression.is_string and not _LONG_REPEAT.search(node.expression.name)
    if isinstance(node, exp.Join):
        return _joins_on_an_id(node)
    if isinstance(node, exp.Literal):
        return len(node.name) <= _LONGEST_TEXT
    if isinstance(node, exp.Func | exp.DPipe | exp.SimilarTo):
        return type(node) in _CHEAP
    return True


def _joins_on_an_id(join: exp.Join) -> bool:
    """Any other join can repeat a long text for every row of a table."""
    on = join.args.get("on")
    terms = [] if on is None else on.flatten() if isinstance(on, exp.And) else [on]
    return any(
        isinstance(term, exp.EQ)
        and all(isinstance(side, exp.Column) and side.name.endswith("id") for side in (term.this, term.expression))
        for term in terms
    )
