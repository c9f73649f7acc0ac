"""Running a run's recorded queries again."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import NamedTuple

from tieout.contracts.errors import QueryRefused
from tieout.contracts.query import Query, Result
from tieout.contracts.run import Run
from tieout.corpus.reader import Corpus
from tieout.register.store import Register


class Difference(NamedTuple):
    message: str
    reread: bool = False
    """The query is of the register, whose readings are no longer those that it saw."""


def differences(
    queries: Iterable[Query], corpus: Corpus, scope: Collection[int], run: Run, *, same_guard: bool = False
) -> dict[str, Difference]:
    """How each query that no longer gives its recorded result differs, by query id.

    The SQL as written goes through the guard again: a run folder is no more trusted than any other input.
    """
    today, register = date.fromisoformat(run.today), Register(corpus)
    found = {}
    for query in queries:
        try:
            seen = set(scope).difference(query.without) if query.without else scope
            result = register.query(query.sql, scope=seen if query.scoped else None, today=today)
        except QueryRefused as refusal:
            found[query.id] = Difference(f"query {query.id} is refused: {refusal}")
            continue
        if message := _unlike(query, result, same_guard):
            reread = None not in (result.readings, query.readings) and result.readings != query.readings
            found[query.id] = Difference(message, reread)
    return found


def _unlike(query: Query, result: Result, same_guard: bool) -> str | None:
    if result.columns != query.columns:
        return f"query {query.id} gives other columns than those recorded"
    if len(result.rows) != len(query.rows) or result.truncated != query.truncated:
        return f"query {query.id} gives {len(result.rows)} rows, and {len(query.rows)} are recorded"
    if result.rows != query.rows:
        row = next(n for n, (now, then) in enumerate(zip(result.rows, query.rows, strict=True), 1) if now != then)
        return f"row {row} of query {query.id} is not what the database gives"
    if same_guard and result.executed_sql != query.executed_sql:
        return f"query {query.id} was not executed as recorded"
    return None
