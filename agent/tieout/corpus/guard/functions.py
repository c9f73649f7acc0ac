"""The functions and operators that mean something else on PostgreSQL, Trino or SQLite than on DuckDB."""

import re
from collections.abc import Callable
from functools import partial

from sqlglot import exp

from tieout.contracts.errors import QueryRefused
from tieout.corpus.guard.repeat import is_windowed
from tieout.corpus.guard.syntax import verbatim

_INTEGERS = tuple(exp.DataType.INTEGER_TYPES)
_TEXTS = tuple(exp.DataType.TEXT_TYPES)
_TIMES = (*exp.DataType.TEMPORAL_TYPES, exp.DType.INTERVAL)

Rule = Callable[[exp.Expr], exp.Expr | None]


def _call(name: str, *arguments: exp.Expr | str | int | None) -> exp.Expr:
    return exp.Anonymous(
        this=name, expressions=[exp.convert(each, copy=True) for each in arguments if each is not None]
    )


def _as(value: exp.Expr, kind: str) -> exp.Expr:
    return exp.Cast(this=value, to=exp.DataType.build(kind))


def _apply(query: exp.Query, *rules: Rule) -> None:
    """From the leaves up, so that no rule meets its own result."""
    for node in reversed(list(query.walk())):
        for rule in rules:
            parent, key, index = node.parent, node.arg_key, node.index
            if parent is not None and key is not None and (new := rule(node)) is not None:
                if new is not node:
                    new.type = new.type or node.type
                    parent.set(key, new, index)
                break


def _everywhere(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.Div | exp.IntDiv | exp.Mod):
        divisor = _call("NULLIF", node.expression, 0)
        if isinstance(node, exp.Mod):
            return exp.Mod(this=node.this, expression=divisor)
        whole = (isinstance(node, exp.IntDiv) or node.args.get("typed")) and all(
            side.is_type(*_INTEGERS) for side in (node.this, node.expression)
        )
        as_it_is = whole or node.this.is_type(exp.DType.INTERVAL)
        return exp.Div(this=node.this if as_it_is else _as(node.this, "DOUBLE"), expression=divisor, typed=True)
    if isinstance(node, exp.Contains):
        return exp.Paren(this=exp.StrPosition(this=node.this, substr=node.expression) > 0)
    if isinstance(node, exp.CountIf):
        counted = exp.Case(ifs=[exp.If(this=node.this, true=exp.Literal.number(1))])
        return exp.Count(this=counted)
    if isinstance(node, exp.Cast) and node.to.is_type(exp.DType.DECIMAL) and not node.to.expressions:
        node.set("to", exp.DataType.build("DECIMAL(18, 3)"))
    return None


def _as_text(node: exp.Expr) -> exp.Expr | None:
    """DuckDB joins a number to a text without being asked to cast it."""
    if isinstance(node, exp.DPipe | exp.Concat | exp.ConcatWs):
        for part in list(node.iter_expressions()):
            if not part.is_type(*_TEXTS):
                part.replace(_as(part.copy(), "TEXT"))
    elif isinstance(node, exp.GroupConcat):
        holder = node.this if isinstance(node.this, exp.Order) else node
        distinct = holder.this if isinstance(holder.this, exp.Distinct) else None
        value = distinct.expressions[0] if distinct else holder.this
        if not value.is_type(*_TEXTS):
            if distinct and holder is not node:
                return _sorted_distinct(node, value)
            value.replace(_as(value.copy(), "TEXT"))
    return None


def _sorted_distinct(call: exp.GroupConcat, value: exp.Expr) -> exp.Expr | None:
    """With DISTINCT the sort key must be the value itself, so the cast to text has to come after."""
    if isinstance(call.parent, exp.Filter | exp.Window):
        return None
    listed = exp.ArrayAgg(this=call.this)
    present = exp.Filter(this=listed, expression=exp.Where(this=value.copy().is_(exp.null()).not_()))
    return exp.ArrayToString(this=present, expression=call.args.get("separator") or exp.Literal.string(","))


def _picked(node: exp.Expr, mode: Callable[[exp.Ordered, exp.Expr | None], exp.Expr]) -> exp.Expr | None:
    """max_by, min_by and mode, with any FILTER. They come with the order that `settle_order` gave to their ties."""
    call, where = (node.this, node.expression.this) if isinstance(node, exp.Filter) else (node, None)
    if not isinstance(call, exp.ArgMax | exp.ArgMin | exp.Mode) or isinstance(node.parent, exp.Filter):
        return None
    if is_windowed(call):
        raise QueryRefused("On this database max_by, min_by and mode cannot take OVER. Use first_value or a subquery.")
    if isinstance(call, exp.Mode):
        return mode(call.this.expressions[0], where)
    value, rank = call.this, call.expression.this
    keys = [exp.Ordered(this=rank, desc=isinstance(call, exp.ArgMax)), *call.expression.expressions]
    present = exp.and_(*(exp.paren(each).is_(exp.null()).not_() for each in (value, rank)), where)
    listed = _filtered(exp.ArrayAgg(this=exp.Order(this=value, expressions=keys)), present)
    return exp.Bracket(this=exp.Paren(this=listed), expressions=[verbatim("1")], offset=1)


def _filtered(call: exp.Expr, where: exp.Expr | None) -> exp.Expr:
    return call if where is None else exp.Filter(this=call, expression=exp.Where(this=where))


def _postgres_mode(key: exp.Ordered, where: exp.Expr | None) -> exp.Expr:
    return _filtered(exp.WithinGroup(this=_call("MODE"), expression=exp.Order(expressions=[key])), where)


def _trino_mode(key: exp.Ordered, where: exp.Expr | None) -> exp.Expr:
    commonest = "map_keys(map_filter(h, (k, n) -> n = array_max(map_values(h))))"
    pick = verbatim(f"h -> array_{'max' if key.args.get('desc') else 'min'}({commonest})")
    counts = exp.Array(expressions=[_filtered(_call("HISTOGRAM", key.this), where)])
    return _call("ELEMENT_AT", _call("TRANSFORM", counts, pick), 1)


def _collated(value: exp.Expr, collation: str) -> exp.Expr:
    name = exp.to_identifier(collation, quoted=True)
    return exp.Paren(this=exp.Collate(this=exp.Paren(this=value), expression=name))


def _posix(pattern: exp.Expr) -> exp.Expr:
    """To PostgreSQL \\b is a backspace, and \\y the edge of a word."""
    if not pattern.is_string:
        return pattern
    edges = {r"\b": r"\y", r"\B": r"\Y"}
    return exp.Literal.string(re.sub(r"\\.", lambda found: edges.get(found[0], found[0]), pattern.name))


def _ignores_case(match: exp.Expr) -> bool:
    flags = match.args.get("flag") or match.args.get("options")
    return isinstance(match, exp.RegexpILike) or bool(flags and "i" in flags.name)


def _lowered(like: exp.ILike) -> exp.Expr:
    """sqlglot lowers only the left side."""
    return exp.Like(**{**like.args, "this": exp.Lower(this=like.this), "expression": exp.Lower(this=like.expression)})


def _postgres_text(node: exp.Expr) -> exp.Expr | None:
    # Texts arrive in the C collation, which sorts by code point but knows the case of no letter beyond ASCII.
    if isinstance(node, exp.Lower | exp.Upper):
        return _collated(type(node)(this=_collated(node.this, "default")), "C")
    if isinstance(node, exp.ILike | exp.Like):
        if isinstance(node, exp.ILike):
            node.set("this", _collated(node.this, "default"))
            if node.expression.find(exp.Collate):
                node.set("expression", _collated(node.expression, "default"))
        plain = isinstance(node.parent, exp.Escape) or (node.expression.is_string and "\\" not in node.expression.name)
        return node if plain else exp.Escape(this=node, expression=exp.Literal.string(""))
    if isinstance(node, exp.RegexpLike | exp.RegexpILike | exp.RegexpFullMatch | exp.SimilarTo):
        pattern = _posix(node.expression)
        if isinstance(node, exp.RegexpFullMatch | exp.SimilarTo):
            pattern = _call("REGEXP_REPLACE", pattern, r"^(\(\?\w+\))?(.*)$", r"\1^(?:\2)$")
        kind = exp.RegexpILike if _ignores_case(node) else exp.RegexpLike
        return exp.Paren(this=kind(this=_collated(node.this, "default"), expression=pattern))
    if isinstance(node, exp.RegexpExtract):
        pattern = _call("REGEXP_REPLACE", _posix(node.expression), r"^(\(\?\w+\))?(.*)$", r"\1(\2)")
        group = int(node.args["group"].name) if node.args.get("group") and node.args["group"].is_int else 0
        found = _call("REGEXP_MATCH", node.this, pattern, node.args.get("parameters"))
        part = exp.Bracket(this=exp.Paren(this=found), expressions=[verbatim(str(group + 1))], offset=1)
        return _call("COALESCE", part, _call("LEFT", node.this, 0))
    if isinstance(node, exp.RegexpReplace):
        node.set("expression", _posix(node.expression))
    if isinstance(node, exp.EndsWith):
        return exp.Paren(this=_call("RIGHT", node.this, _call("LENGTH", node.expression)).eq(node.expression))
    return _collated(node, "C") if node.is_string and _is_output(node) else None


def _postgres_numbers(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.Round | exp.Trunc):
        return _as(_call(node.key.upper(), _as(node.this, "DECIMAL"), node.args.get("decimals")), _number_type(node))
    if isinstance(node, exp.Avg) and not node.this.is_type(*_TIMES) and not isinstance(node.this, exp.Distinct):
        node.set("this", _as(node.this, "DOUBLE"))
    if isinstance(node, exp.Year | exp.Quarter | exp.Month | exp.Day):
        return _as(exp.Extract(this=exp.var(node.key.upper()), expression=node.this), "BIGINT")
    return _tried(node) if isinstance(node, exp.TryCast) else None


def _is_output(text: exp.Expr) -> bool:
    if isinstance(text.parent, exp.Tuple):
        return isinstance(text.parent.parent, exp.Values)
    return isinstance(text.parent, exp.Alias) or (isinstance(text.parent, exp.If | exp.Case) and text.arg_key != "this")


def _number_type(node: exp.Expr) -> str:
    return "BIGINT" if node.this.is_type(*_INTEGERS) else "DOUBLE"


def _tried(cast: exp.TryCast) -> exp.Expr:
    """PostgreSQL has no TRY_CAST, and sqlglot would write a CAST that fails on the first bad value."""
    if cast.to.is_type(*_TEXTS) or cast.this.is_type(*exp.DataType.NUMERIC_TYPES):
        return exp.Cast(this=cast.this, to=cast.to)
    if cast.to.is_type(*exp.DataType.NUMERIC_TYPES):
        value = _as(_call("SUBSTRING", cast.this, r"^\s*([-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*$"), "DECIMAL")
    elif cast.to.is_type(exp.DType.DATE):
        value = _call("SUBSTRING", cast.this, r"^[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])")
    else:
        raise QueryRefused("On PostgreSQL, try_cast makes only numbers, texts and dates.")
    return exp.Cast(this=value, to=cast.to)


def _trino_aggregates(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.Median | exp.PercentileCont | exp.PercentileDisc):
        return None if isinstance(node.parent, exp.WithinGroup) else _exact_quantile(node, node.this, node.expression)
    if isinstance(node, exp.WithinGroup) and isinstance(node.this, exp.PercentileCont | exp.PercentileDisc):
        key = node.expression.expressions[0]
        share = exp.paren(1 - exp.paren(node.this.this)) if key.args.get("desc") else node.this.this
        return _exact_quantile(node.this, key.this, share)
    if isinstance(node, exp.GroupConcat):
        if isinstance(node.parent, exp.Filter):
            return node
        return _joined(exp.ArrayAgg(this=node.this), node)
    if isinstance(node, exp.Filter) and isinstance(node.this, exp.GroupConcat):
        return _joined(exp.Filter(this=exp.ArrayAgg(this=node.this.this), expression=node.expression), node.this)
    return None


def _trino_scalars(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.ILike):
        return _lowered(node)
    if isinstance(node, exp.RegexpLike | exp.RegexpILike | exp.RegexpFullMatch | exp.SimilarTo):
        whole = isinstance(node, exp.RegexpFullMatch | exp.SimilarTo)
        pattern = _call("CONCAT", "(?i)" * _ignores_case(node) + "^(?:" * whole, node.expression, ")$" * whole)
        return _call("REGEXP_LIKE", node.this, pattern)
    if isinstance(node, exp.RegexpExtract):
        found = _call("REGEXP_EXTRACT", node.this, node.expression, node.args.get("group"))
        return _call("COALESCE", found, _call("SUBSTR", node.this, 1, 0))
    if isinstance(node, exp.RegexpReplace):
        flags = node.args["modifiers"].name if node.args.get("modifiers") else ""
        if "g" not in flags or not node.args["replacement"].is_string:
            raise QueryRefused("On Trino, regexp_replace replaces every match with a fixed text. Add the option 'g'.")
        replacement = re.sub(r"\\(\d)", r"$\1", node.args["replacement"].name.replace("$", r"\$"))
        return _call(
            "REGEXP_REPLACE", node.this, _call("CONCAT", "(?i)" * ("i" in flags), node.expression), replacement
        )
    if isinstance(node, exp.SplitPart):
        found = _call("SPLIT_PART", node.this, node.args["delimiter"], node.args["part_index"])
        return _call("COALESCE", found, _call("SUBSTR", node.this, 1, 0))
    if isinstance(node, exp.EndsWith):
        return _call("STARTS_WITH", _call("REVERSE", node.this), _call("REVERSE", node.expression))
    if isinstance(node, exp.Greatest | exp.Least):
        values = exp.Array(expressions=[node.this, *node.expressions])
        return _call("ARRAY_MAX" if isinstance(node, exp.Greatest) else "ARRAY_MIN", _present(values))
    if isinstance(node, exp.Log) and not node.expression:
        return _call("LOG10", node.this)
    if isinstance(node, exp.Trunc) and not node.args.get("decimals"):
        return _call("TRUNCATE", node.this)
    return None


def _present(values: exp.Expr) -> exp.Expr:
    return _call("FILTER", values, verbatim("v -> v IS NOT NULL"))


def _joined(listed: exp.Expr, call: exp.GroupConcat) -> exp.Expr:
    return _call("ARRAY_JOIN", listed, call.args.get("separator") or ",")


def _exact_quantile(call: exp.Expr, value: exp.Expr, share: exp.Expr | None) -> exp.Expr:
    """Trino's own is approximate."""
    if is_windowed(call) or isinstance(call.parent, exp.Filter):
        raise QueryRefused("On Trino, a median or quantile cannot take OVER or FILTER. Use a subquery.")
    part = share.sql("trino") if share else "0.5"
    if isinstance(call, exp.PercentileDisc):
        pick = f"a[greatest(CAST(ceil(cardinality(a) * {part}) AS BIGINT), 1)]"
    else:
        value = _as(value, "DOUBLE")
        at = f"((cardinality(a) - 1) * CAST({part} AS DOUBLE))"
        low, high = (f"a[CAST({way}({at}) AS BIGINT) + 1]" for way in ("floor", "ceil"))
        pick = f"{low} + ({high} - {low}) * ({at} - floor({at}))"
    ordered = exp.Array(expressions=[_call("ARRAY_SORT", _present(exp.ArrayAgg(this=value)))])
    return _call("ELEMENT_AT", _call("TRANSFORM", ordered, verbatim(f"a -> IF(cardinality(a) > 0, {pick})")), 1)


_SQLITE_HAS = frozenset(
    getattr(exp, name)
    for name in """
    And Or Case If Exists Coalesce Nullif Abs Lower Upper Length Replace StrPosition Contains RegexpLike Count CountIf
    Sum Avg Min Max LogicalAnd LogicalOr RowNumber Rank DenseRank PercentRank CumeDist Ntile Lag Lead FirstValue
    LastValue NthValue Grouping Array
    """.split()  # noqa: SIM905
)


def _is_foreign(node: exp.Expr) -> bool:
    """Whether SQLite lacks it, or would give another answer."""
    if isinstance(node, exp.Cast):
        exact = node.to.is_type(*_TEXTS) and node.this.is_type(*_TEXTS, *_INTEGERS)
        return not (exact or (node.to.is_type("double") and node.this.is_type(*exp.DataType.NUMERIC_TYPES)))
    if isinstance(node, exp.RegexpLike):
        return bool(node.args.get("flag"))
    if isinstance(node, exp.Substring | exp.Left):
        numbers = [part for part in node.iter_expressions() if part is not node.this]
        return not all(isinstance(number, exp.Literal) and number.is_int and int(number.name) for number in numbers)
    if isinstance(node, exp.Add | exp.Sub):
        return any(side.is_type(*_TIMES) for side in (node.this, node.expression))
    if isinstance(node, exp.Mod):
        return not node.this.is_type(*_INTEGERS)
    if isinstance(node, exp.WithinGroup | exp.SimilarTo | exp.Interval):
        return True
    return isinstance(node, exp.Func) and type(node) not in _SQLITE_HAS


def _hand_over(node: exp.Expr) -> exp.Expr:
    """A call that has DuckDB compute the expression, from values that SQLite supplies. See connect/sqlite.py."""
    aggregate = isinstance(node, exp.AggFunc | exp.WithinGroup)
    if aggregate and is_windowed(node):
        raise QueryRefused(f"On SQLite, {node.sql('duckdb').partition('(')[0].lower()} cannot take OVER.")
    values: list[exp.Expr] = []
    top = node.copy()
    supplied = (exp.Column, exp.Window, exp.Query, exp.Exists, exp.Filter, exp.WithinGroup, exp.AggFunc)

    def hole(part: exp.Expr) -> exp.Expr:
        own = part is top or (part.parent is top and isinstance(top, exp.WithinGroup))
        has_query = isinstance(part, exp.In) and part.args.get("query")
        if own or not (isinstance(part, supplied) or has_query):
            return part
        if part not in values:
            values.append(part)
        name = verbatim(f"v{values.index(part)}")
        return exp.Cast(this=name, to=part.type) if part.type and part.is_type(*_TIMES, "boolean", *_TEXTS) else name

    template = top.transform(hole, copy=False)
    return _call("tieout_aggregate" if aggregate else "tieout_value", template.sql("duckdb", comments=False), *values)


def _sqlite(node: exp.Expr) -> exp.Expr | None:
    if isinstance(node, exp.RegexpLike):
        return _call("tieout_matches", node.this, node.expression)
    if isinstance(node, exp.Left):
        return _call("SUBSTR", node.this, 1, node.expression)
    if isinstance(node, exp.ILike):
        return _lowered(node)
    if isinstance(node, exp.Values) and node.alias_column_names:
        # sqlglot would write a chain of unions, of which SQLite takes 500.
        names = node.args["alias"].columns
        rows = ", ".join(row.sql("sqlite", identify=True, comments=False) for row in node.expressions)
        outputs = [exp.alias_(exp.column(f"column{number}"), name) for number, name in enumerate(names, 1)]
        return exp.Select(expressions=outputs, from_=exp.From(this=verbatim(f"(VALUES {rows})"))).subquery(node.alias)
    if isinstance(node, exp.Subquery) and isinstance(node.parent, exp.SetOperation):
        return exp.Select(expressions=[exp.Star()], from_=exp.From(this=node))
    if isinstance(node, exp.Rollup | exp.Cube | exp.GroupingSets | exp.Lateral | exp.Any | exp.All | exp.Array):
        raise QueryRefused(f"SQLite has no {node.key.upper()}. Write the query with IN, JOIN or UNION ALL.")
    return None


def _for_sqlite(query: exp.Query) -> None:
    pending: list[exp.Expr] = [query]
    while pending:
        node = pending.pop()
        if _is_foreign(node):
            call = _hand_over(node)
            call.type = node.type
            node = node.replace(call)
        pending += node.iter_expressions()
    _apply(query, _everywhere, _sqlite)


_POSTGRES = (partial(_picked, mode=_postgres_mode), _postgres_text, _postgres_numbers)
_TRINO = (partial(_picked, mode=_trino_mode), _trino_aggregates, _trino_scalars)
REWRITES: dict[str, Callable[[exp.Query], None]] = {
    "postgres": lambda query: _apply(query, _everywhere, _as_text, *_POSTGRES),
    "trino": lambda query: _apply(query, _everywhere, _as_text, *_TRINO),
    "sqlite": _for_sqlite,
}
