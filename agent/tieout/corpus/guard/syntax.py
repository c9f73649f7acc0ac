"""Parses a query, and refuses every construct and function that is not on a list."""

import logging
import re
from functools import cache

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from tieout.contracts.errors import QueryRefused
from tieout.corpus.catalog import suggestion

MAX_CHARACTERS = 2_000_000

# It warns on the terminal of each statement that it does not understand, and the refusal says so already.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


def verbatim(sql: str) -> exp.Var:
    """SQL that the guard wrote, and that need not be walked or generated again."""
    return exp.Var(this=sql)


def _types(names: str) -> frozenset[type[exp.Expr]]:
    return frozenset(getattr(exp, name) for name in names.split())


CLOCK = _types("CurrentDate CurrentTimestamp CurrentDatetime CurrentTime Localtime Localtimestamp")
CLOCK_FUNCTIONS = frozenset(
    {"now", "get_current_timestamp", "transaction_timestamp", "statement_timestamp", "clock_timestamp"}
    | {"current_localtimestamp"}
)

_SYNTAX = CLOCK | _types(
    """
    Select Union Intersect Except With CTE Subquery From Join Lateral Table TableAlias Values Tuple Where Group Rollup
    Cube GroupingSets Having Qualify Order Ordered Limit Fetch LimitOptions Offset Distinct Alias Column Identifier
    Star Window WindowSpec WithinGroup Filter IgnoreNulls RespectNulls Literal RawString Boolean Null Interval Var
    Array Paren Cast DataType DataTypeParam Case If And Or Not EQ NEQ GT GTE LT LTE NullSafeEQ NullSafeNEQ Is In
    Between Exists Any All Like ILike SimilarTo RegexpILike Escape Add Sub Mul Div IntDiv Mod Neg DPipe
    DateTrunc DateAdd DateSub StrToDate ToChar TsOrDsToDate TsOrDsToTimestamp TimeStrToTime
    """
)
"""The last line is how other dialects spell date functions that the catalog lists."""

_CLAUSES = {"with_", "order", "limit", "offset"}
_PARTS: dict[type[exp.Expr], set[str]] = {
    exp.Select: _CLAUSES
    | {"expressions", "distinct", "from_", "joins", "where", "group", "having", "qualify", "windows"},
    **{kind: _CLAUSES | {"this", "expression", "distinct"} for kind in (exp.Union, exp.Intersect, exp.Except)},
    exp.Subquery: _CLAUSES | {"this", "alias", "joins"},
    exp.With: {"expressions", "recursive"},
    exp.CTE: {"this", "alias", "materialized"},
    exp.Table: {"this", "alias", "db", "catalog", "joins"},
    exp.Join: {"this", "on", "side", "kind", "using", "method"},
    exp.Column: {"this", "table", "db"},
    exp.Star: {"except_"},
    exp.In: {"this", "expressions", "query"},
    exp.Limit: {"expression"},
    exp.LimitOptions: {"rows"},
    exp.Values: {"expressions", "alias"},
}
"""Some clauses are a flag or a word on a node, and no node of their own."""

_TYPE_NAMES = """
    BOOLEAN TINYINT SMALLINT INT BIGINT INT128 FLOAT DOUBLE DECIMAL CHAR VARCHAR NVARCHAR TEXT DATE TIME DATETIME
    TIMESTAMP TIMESTAMPNTZ TIMESTAMPTZ INTERVAL
"""
_DATA_TYPES = frozenset(exp.DType[name] for name in _TYPE_NAMES.split())

_WRITES = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Create, exp.Drop, exp.Alter, exp.Copy, exp.Into, exp.Lock)
_WORD = re.compile(r"[A-Za-z_]+")
_IDS = re.compile(r"[0-9, ]+")
_UNSENDABLE = re.compile("[\x00\ud800-\udfff]")
_ONLY_SELECT = "Only a SELECT query is allowed: the corpus is read-only."


def parse(sql: str, dialect: str, calls: tuple[str, ...]) -> exp.Query:
    """The one query in `sql`, made of listed constructs and of the functions in `calls`."""
    query = _one_statement(sql, dialect)
    if not isinstance(query, exp.Query):
        first = re.search(r"[A-Za-z]+", query.sql(dialect, comments=False))
        raise QueryRefused(f"{first.group().upper() if first else 'This'} is refused. {_ONLY_SELECT}")
    for limit in list(query.find_all(exp.Limit)):
        if limit.expression and limit.expression.name.upper() == "ALL":
            limit.pop()
    functions = _functions(calls)
    for node in query.walk():
        if not (isinstance(node, exp.Var) and _IDS.fullmatch(node.name)):
            _check_listed(node, sql, dialect, functions, calls)
            _check_form(node, sql, dialect)
        _fold_id_list(node)
    return query


def _one_statement(sql: str, dialect: str) -> exp.Expr:
    if len(sql) > MAX_CHARACTERS:
        raise QueryRefused(f"The query is longer than {MAX_CHARACTERS:,} characters.")
    if _UNSENDABLE.search(sql):
        raise QueryRefused("The query holds a NUL, or bytes that are not text.")
    try:
        parsed = sqlglot.parse(sql, read=dialect)
    except ParseError as error:
        raise QueryRefused(_syntax_error(error)) from None
    except SqlglotError:
        raise QueryRefused("The query is not valid SQL: a quotation mark or a comment is left open.") from None
    except (ValueError, TypeError, IndexError, AttributeError, KeyError):
        # The parser's function builders assume the right arguments.
        raise QueryRefused("The query is not valid SQL: a function has the wrong arguments.") from None
    statements = [each for each in parsed if each is not None and not isinstance(each, exp.Semicolon)]
    if not statements:
        raise QueryRefused("The query is empty.")
    if len(statements) > 1 or isinstance(statements[0], exp.Block):
        raise QueryRefused("Only one statement is allowed at a time. Remove what follows the semicolon.")
    return statements[0]


def _syntax_error(error: ParseError) -> str:
    if not error.errors:
        return f"The query is not valid SQL: {error}"
    first = error.errors[0]
    cause = re.sub(
        r"Required keyword: .* missing for <class '[\w.]*?(\w+)'>", r"\1 is incomplete", first["description"]
    )
    cause = re.sub(r" but got <Token .*", "", cause, flags=re.DOTALL)
    near = " ".join(f"{first['start_context'][-30:]}{first['highlight']}".split())
    return f"The query is not valid SQL at line {first['line']}, column {first['col']}, near “{near}”: {cause}."


def _fold_id_list(node: exp.Expr) -> None:
    """Hundreds of ids in an IN list become one node, which every later pass steps over at once."""
    if isinstance(node, exp.In) and len(items := node.expressions) > 8:
        numbers = [item.this for item in items if type(item) is exp.Literal and not item.is_string]
        if len(numbers) == len(items) and all(number.isascii() and number.isdecimal() for number in numbers):
            node.set("expressions", [verbatim(", ".join(numbers))])


@cache
def _functions(calls: tuple[str, ...]) -> frozenset[type[exp.Expr] | str]:
    """What the parser makes of each listed call: a kind of node, or the name of a function that it does not know."""
    if not calls:
        return frozenset()
    try:
        parsed = sqlglot.parse_one(f"SELECT {', '.join(calls)}", read="duckdb")
    except ParseError as error:
        raise QueryRefused(f"The catalog's list of functions is wrong. {_syntax_error(error)}") from None
    return frozenset(_identity(node) for node in parsed.find_all(exp.Func))


def _identity(node: exp.Expr) -> type[exp.Expr] | str:
    return node.name.lower() if isinstance(node, exp.Anonymous) else type(node)


def _check_listed(
    node: exp.Expr, sql: str, dialect: str, functions: frozenset[type[exp.Expr] | str], calls: tuple[str, ...]
) -> None:
    """The kind of node, and each of its clauses."""
    kind = _identity(node)
    if kind not in _SYNTAX and kind not in functions and kind not in CLOCK_FUNCTIONS:
        raise QueryRefused(_unlisted(node, sql, dialect, calls))
    allowed = _PARTS.get(type(node))
    for part, value in node.args.items():
        if allowed and value and part not in allowed:
            if isinstance(inner := value[0] if isinstance(value, list) else value, _WRITES):
                raise QueryRefused(_unlisted(inner, sql, dialect, calls))
            what = part.strip("_").replace("_", " ").upper()
            raise QueryRefused(f"{what} is not allowed, in {_shown(node, dialect)}.")


def _unlisted(node: exp.Expr, sql: str, dialect: str, calls: tuple[str, ...]) -> str:
    if isinstance(node, _WRITES):
        what = {"into": "SELECT INTO", "lock": "Locking rows"}.get(node.key, node.key.upper())
        return f"{what} is refused. {_ONLY_SELECT}"
    if isinstance(node, exp.Func) and not isinstance(node, exp.Collate):
        name = _written_name(node, sql, dialect)
        allowed = [call.partition("(")[0] for call in calls]
        advice = suggestion(name, [each for each in allowed if each != name])
        return f"The function {name} is not allowed.{advice or ' Allowed: ' + ', '.join(allowed) + '.'}"
    return f"{_shown(node, dialect)} is not allowed."


def _check_form(node: exp.Expr, sql: str, dialect: str) -> None:
    """Some listed constructs are allowed in certain forms only."""
    if isinstance(node, exp.Table | exp.Lateral) and not isinstance(node.this, exp.Identifier | exp.Subquery):
        what = _written_name(node.this, sql, dialect) if isinstance(node.this, exp.Func) else _shown(node, dialect)
        raise QueryRefused(f"{what} is not allowed in FROM: a query reads only the catalog's tables.")
    if isinstance(node, exp.Join) and (node.method not in ("", "NATURAL") or node.kind in ("SEMI", "ANTI")):
        raise QueryRefused(f"{node.method or node.kind} JOIN is not allowed. Use JOIN, or WHERE [NOT] EXISTS.")
    # A unit such as YEAR may have been written as a string, and is generated without quotation marks.
    if isinstance(node, exp.Var) and not _WORD.fullmatch(node.name):
        raise QueryRefused(f"“{node.name[:60]}” is not a unit of time, such as year or day.")
    if isinstance(node, exp.DataType) and node.this not in _DATA_TYPES:
        raise QueryRefused(
            f"The type {_shown(node, dialect)} is not allowed. Use a number, text, boolean or date type."
        )
    if isinstance(node, exp.DataTypeParam) and not (node.this.is_int and int(node.name) <= 10_000):
        raise QueryRefused(f"{_shown(node, dialect)} is not allowed as the size of a type.")
    if isinstance(node, exp.Limit | exp.Offset | exp.Fetch):
        count = node.args.get("count") or node.args.get("expression")
        if count is not None and not (isinstance(count, exp.Literal) and count.is_int):
            raise QueryRefused(f"{node.key.upper()} takes a whole number, not {_shown(count, dialect)}.")


def _written_name(node: exp.Func, sql: str, dialect: str) -> str:
    start, end = node.meta_get("start"), node.meta_get("end")
    if start is not None and end is not None and re.fullmatch(r"\w+", written := sql[start : end + 1]):
        return written.lower()
    return node.name.lower() if isinstance(node, exp.Anonymous) else node.sql(dialect).partition("(")[0].lower()[:60]


def _shown(node: exp.Expr, dialect: str) -> str:
    text = " ".join(node.sql(dialect, comments=False).split()) or node.key.upper()
    return f"“{text}”" if len(text) <= 80 else f"“{text[:77]}...”"
