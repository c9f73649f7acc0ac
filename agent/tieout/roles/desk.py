"""What a role has at hand for one task."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from tieout.contracts.query import Query, Result
from tieout.corpus.reader import Corpus
from tieout.domain.folder import Domain
from tieout.llm.model import Model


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

    def query(self, sql: str, purpose: str) -> Query:
        """Run a query and put it on the record. Raises QueryRefused."""
        return self.record(self.peek(sql), purpose)

    def peek(self, sql: str) -> Result:
        """Run a query on which nothing in the report will rest, unless it is then recorded."""
        return self.corpus.query(sql, scope=self.scope, today=self.today)

    def record(self, result: Result, purpose: str) -> Query:
        """Call this in a fixed order, never from `Model.each`: a run must number its queries alike every time."""
        query = Query.model_construct(
            **dict(result),
            id=query_id(self.first_query + len(self.queries)),
            task_id=self.task_id,
            purpose=purpose,
            scoped=self.scope is not None,
        )
        self.queries.append(query)
        return query


def query_id(number: int) -> str:
    return f"q{number:03}"
