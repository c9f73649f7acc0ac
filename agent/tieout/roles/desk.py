"""What a role has at hand for one task."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any

from tieout.contracts.evidence import Span
from tieout.contracts.query import Query, Result
from tieout.corpus.lookups import texts_sql
from tieout.corpus.quoting import among
from tieout.corpus.reader import Corpus
from tieout.domain.folder import Domain
from tieout.llm.model import Model
from tieout.register.store import Register

STATEMENT_COLUMNS = ("id", "text", "source_table", "source_column", "source_id", "start_at")


@dataclass
class Desk:
    corpus: Corpus
    domain: Domain
    today: date
    model: Model | None = None
    """None: the built-in engine."""
    scope: frozenset[int] | None = None
    """Once there is one, the guard confines every query to it."""
    task_id: str = "task_000"
    first_query: int = 1
    note: Callable[[str], None] = lambda message: None
    """Tells the user, and the run's events, what is happening."""
    queries: list[Query] = field(default_factory=list)

    @cached_property
    def register(self) -> Register:
        return Register(self.corpus)

    def query(self, sql: str, purpose: str) -> Query:
        """Run a query of our own and put it on the record. Raises QueryRefused."""
        return self.record(self.peek(sql), purpose)

    def query_without(self, sql: str, purpose: str, reports: Collection[int]) -> Query:
        """The same, as if these reports were not in scope."""
        scope = (self.scope or frozenset()).difference(reports)
        result = self.register.query(sql, scope=scope, today=self.today, own=self.model is None)
        return self.record(result, purpose, sorted(reports))

    def peek(self, sql: str) -> Result:
        """Run a query on which nothing in the report will rest, unless it is then recorded."""
        return self.register.query(sql, scope=self.scope, today=self.today, own=True)

    def try_out(self, sql: str) -> Result:
        """As `peek`, for SQL that a model wrote. If it may be costly, it runs in a process that can be stopped."""
        return self.register.query(sql, scope=self.scope, today=self.today)

    def record(self, result: Result, purpose: str, without: Sequence[int] = ()) -> Query:
        """Call this in a fixed order, never from `Model.each`: a run must number its queries alike every time."""
        query = Query.model_construct(
            **dict(result),
            id=query_id(self.first_query + len(self.queries)),
            task_id=self.task_id,
            purpose=purpose,
            scoped=self.scope is not None,
            without=list(without),
        )
        self.queries.append(query)
        return query

    def spans(self, statements: Sequence[Mapping[str, Any]]) -> list[Span]:
        """Rows of register_statements, with STATEMENT_COLUMNS, as evidence for the gate.

        The gate trusts only the stored text, so the texts that they stand in are fetched and put on the record.
        """
        wanted: dict[tuple[str, str], set[int]] = defaultdict(set)
        for row in statements:
            wanted[row["source_table"], row["source_column"]].add(row["source_id"])
        queries = {}
        for (table, column), row_ids in sorted(wanted.items()):
            sql = texts_sql(self.corpus, table, column, among("id", row_ids))
            queries[table, column] = self.query(sql, "The texts that the statements stand in").id
        return [
            Span(
                query_id=queries[row["source_table"], row["source_column"]],
                table=row["source_table"],
                column=row["source_column"],
                row_id=row["source_id"],
                start=row["start_at"],
                end=row["start_at"] + len(row["text"]),
                quote=row["text"],
                statement_id=row["id"],
                speaker=row.get("speaker"),
                element=row.get("element"),
            )
            for row in statements
        ]


def query_id(number: int) -> str:
    return f"q{number:03}"
