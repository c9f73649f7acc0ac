"""Running a run's recorded queries again."""

from collections.abc import Collection, Iterable
from datetime import date

from tieout.contracts.errors import QueryRefused
from tieout.contracts.query import Query
from tieout.contracts.run import Run
from tieout.corpus.reader import Corpus
from tieout.register.store import Register


def differences(
    queries: Iterable[Query], corpus: Corpus, scope: Collection[int], run: Run, *, same_guard: bool = False
) -> dict[str, str]:
    """How each query that no longer gives its recorded result differs, by query id.

    The SQL as written goes through the guard again: a run folder is no more trusted than any other input.
    """
    today = date.fromisoformat(run.started[:10])
    found, register = {}, Register(corpus)
    for query in queries:
        try:
            result = register.query(query.sql, scope=scope if query.scoped else None, today=today)
        except QueryRefused as refusal:
            found[query.id] = f"query {query.id} is refused: {refusal}"
            continue
        if result.columns != query.columns:
            found[query.id] = f"query {query.id} gives other columns than those recorded"
        elif len(result.rows) != len(query.rows) or result.truncated != query.truncated:
            found[query.id] = f"query {query.id} gives {len(result.rows)} rows, and {len(query.rows)} are recorded"
        elif result.rows != query.rows:
            row = next(n for n, (now, then) in enumerate(zip(result.rows, query.rows, strict=True), 1) if now != then)
            found[query.id] = f"row {row} of query {query.id} is not what the database gives"
        elif same_guard and result.executed_sql != query.executed_sql:
            found[query.id] = f"query {query.id} was not executed as recorded"
    return found
