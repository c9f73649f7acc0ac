"""Makes a query give the same rows in the same order every time, and on every database."""

from datetime import date

from sqlglot import exp

from tieout.contracts.errors import QueryRefused
from tieout.corpus.guard.syntax import CLOCK, CLOCK_FUNCTIONS

_CLOCK_WORDS = ("now", "today", "yesterday", "tomorrow")
_COUNTS_ROWS = (exp.RowNumber, exp.Ntile, exp.Lag, exp.Lead, exp.FirstValue, exp.LastValue, exp.NthValue)


def stop_the_clock(query: exp.Query, today: date) -> None:
    """CURRENT_DATE and its kin become the start of `today`."""
    midnight = exp.cast(exp.Literal.string(f"{today} 00:00:00"), "TIMESTAMP")
    for node in list(query.find_all(exp.Func)):
        if isinstance(node, exp.CurrentDate):
            node.replace(exp.cast(exp.Literal.string(str(today)), "DATE"))
        elif isinstance(node, exp.CurrentTime | exp.Localtime):
            node.replace(exp.cast(exp.Literal.string("00:00:00"), "TIME"))
        elif type(node) in CLOCK or (isinstance(node, exp.Anonymous) and node.name.lower() in CLOCK_FUNCTIONS):
            node.replace(midnight.copy())
        elif isinstance(node, exp.Anonymous) and node.name.lower() == "age" and len(node.expressions) == 1:
            node.set("expressions", [midnight.copy(), *node.expressions])
        elif isinstance(node, exp.Cast | exp.Date) and node.this and node.this.is_string:
            is_text = isinstance(node, exp.Cast) and node.to.is_type(*exp.DataType.TEXT_TYPES)
            if node.name.strip().lower() in _CLOCK_WORDS and not is_text:
                raise QueryRefused(f"'{node.name}' as a date would not repeat. Use CURRENT_DATE.")


def settle_order(query: exp.Query) -> None:
    """Breaks every tie that SQL leaves to the database. What the query's own ORDER BY decides stays as it is."""
    for node in list(query.walk()):
        if isinstance(node, exp.Window):
            _settle_window(node)
        elif isinstance(node, exp.GroupConcat | exp.ArrayAgg):
            _settle_list(node)
        elif isinstance(node, exp.ArgMax | exp.ArgMin):
            _settle_extreme(node)
        elif isinstance(node, exp.Mode):
            _settle_mode(node)
        elif isinstance(node, exp.Select | exp.SetOperation) and (node is query or _picks_rows(node)):
            _settle_rows(node)
    for node in list(query.find_all(exp.AnyValue)):
        call = node.parent if isinstance(node.parent, exp.IgnoreNulls) else node
        if not isinstance(node.this, exp.Order):
            call.replace(exp.Min(this=node.this))


def _picks_rows(query: exp.Query) -> bool:
    distinct = query.args.get("distinct")
    on = isinstance(distinct, exp.Distinct) and distinct.args.get("on")
    return bool(query.args.get("limit") or query.args.get("offset") or on)


def _ascending(key: exp.Expr) -> exp.Ordered:
    return exp.Ordered(this=key, nulls_first=False)


def _settle_rows(query: exp.Query) -> None:
    order = query.args.get("order")
    keys: list[exp.Ordered] = list(order.expressions) if order else []
    positions = range(1, len(query.selects) + 1)
    if keys and isinstance(keys[0].this, exp.Var):  # ORDER BY ALL
        every = keys[0].args
        keys = [exp.Ordered(**{**every, "this": exp.Literal.number(position)}) for position in positions]
    else:
        distinct = query.args.get("distinct")
        if not keys and isinstance(distinct, exp.Distinct) and (on := distinct.args.get("on")):
            keys = [_ascending(key.copy()) for key in on.expressions]
        names = query.named_selects
        named = {key.this.name for key in keys if isinstance(key.this, exp.Column) and not key.this.table}
        settled = {names.index(name) + 1 for name in named if names.count(name) == 1}
        keys += [_ascending(exp.Literal.number(position)) for position in positions if position not in settled]
    query.set("order", exp.Order(expressions=keys))


def _settle_list(call: exp.GroupConcat | exp.ArrayAgg) -> None:
    if isinstance(call.parent, exp.Window | exp.WithinGroup):
        return
    if not isinstance(call.this, exp.Order):
        call.set("this", exp.Order(this=call.this, expressions=[]))
    order = call.this
    value = order.this.expressions[0] if isinstance(order.this, exp.Distinct) else order.this
    if value.find(exp.Column) and all(key.this != value for key in order.expressions):
        order.append("expressions", _ascending(value.copy()))


def _settle_extreme(call: exp.ArgMax | exp.ArgMin) -> None:
    """Of the values that tie, DuckDB gives the first that it meets: so, the least."""
    if call.args.get("count") or isinstance(call.this, exp.Distinct):
        raise QueryRefused("max_by and min_by take a value and what to rank it by. For several rows, use ORDER BY.")
    if not isinstance(call.expression, exp.Order):
        call.set("expression", exp.Order(this=call.expression, expressions=[]))
    if call.this.find(exp.Column):
        call.expression.append("expressions", _ascending(call.this.copy()))


def _settle_mode(call: exp.Mode) -> None:
    """Of the values that are equally common, the least, unless WITHIN GROUP orders them otherwise."""
    if isinstance(within := call.parent, exp.WithinGroup):
        key = within.expression.expressions[0]
        within.replace(call)
    elif call.this is None or isinstance(call.this, exp.Distinct | exp.Order):
        raise QueryRefused("mode takes one value, with no DISTINCT or ORDER BY: mode(state).")
    else:
        key = _ascending(call.this)
    call.set("this", exp.Order(this=key.this.copy(), expressions=[key]))


def _settle_window(window: exp.Window) -> None:
    """Rows that agree in every column which the query shows can change places unseen."""
    select = window.parent_select
    call = window.this.this if isinstance(window.this, exp.IgnoreNulls | exp.RespectNulls) else window.this
    spec = window.args.get("spec")
    by_rows = spec is not None and str(spec.args.get("kind")).upper() == "ROWS"
    if select is None or window.arg_key == "windows" or not (by_rows or isinstance(call, _COUNTS_ROWS)):
        return
    if window.args.get("alias") or (spec is not None and not by_rows):
        return  # A named window cannot be given more keys, and a RANGE frame takes only one.
    order = window.args.get("order")
    if order is None and isinstance(call, exp.LastValue | exp.NthValue):
        return  # An order would end the frame at the current row.
    keys: list[exp.Ordered] = list(order.expressions) if order else []
    for key in _row_identity(select):
        if all(key != known.this for known in keys):
            keys.append(_ascending(key.copy()))
    if keys:
        window.set("order", exp.Order(expressions=keys))


def _row_identity(select: exp.Select) -> list[exp.Expr]:
    def own(node: exp.Expr) -> bool:
        return node.parent_select is select

    if group := select.args.get("group"):
        return [
            key
            for key in group.expressions
            if key.find(exp.Column) and not key.find(exp.Rollup, exp.Cube, exp.GroupingSets)
        ]
    if any(own(call) and not is_windowed(call) for call in select.find_all(exp.AggFunc)):
        return []
    return [column for output in select.selects for column in output.find_all(exp.Column) if own(column)]


def is_windowed(call: exp.Expr) -> bool:
    while isinstance(call.parent, exp.Filter | exp.IgnoreNulls | exp.RespectNulls | exp.WithinGroup):
        call = call.parent
    return isinstance(call.parent, exp.Window) and call.arg_key == "this"


def spell_out_groups(query: exp.Query) -> None:
    """GROUP BY ALL is DuckDB's alone."""
    for group in list(query.find_all(exp.Group)):
        select = group.parent
        if group.args.get("all") and isinstance(select, exp.Select):
            keys = [
                output.unalias().copy()
                for output in select.selects
                if output.find(exp.Column) and not output.find(exp.AggFunc, exp.Window)
            ]
            select.set("group", exp.Group(expressions=keys) if keys else None)
