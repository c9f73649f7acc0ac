"""The model's part in research: it writes the SQL, and picks the next tool when coverage fails."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from tieout.contracts.errors import QueryRefused
from tieout.contracts.outline import Chapter
from tieout.contracts.query import Result
from tieout.contracts.question import Question
from tieout.corpus.lookups import cells
from tieout.llm.model import Model
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.research.coverage import Coverage
from tieout.roles.sql_agent.research.needs import Need
from tieout.roles.sql_agent.research.texts import PLACES, Reader, Row, rows_of

MOST_QUERIES = 4
MOST_PHRASES = 12
_COLUMNS = ("id", "report_id", "text")


class Retrieval(BaseModel):
    source: Literal["findings", "objectives", "recommendations", "auditee_response", "summary", "passages"]
    sql: str


class Retrievals(BaseModel):
    queries: list[Retrieval]
    phrases: list[str] = []


class NextStep(BaseModel):
    tool: Literal["query", "search", "finish"]
    queries: list[Retrieval] = []
    phrases: list[str] = []


@dataclass
class Adviser:
    model: Model
    desk: Desk
    reader: Reader
    question: Question
    chapter: Chapter
    need: Need
    reports: int
    tried: list[tuple[Retrieval, list[Row]]] = field(default_factory=list)

    def first(self) -> Retrievals:
        """Raises BadReply, as does `next`."""

        def check(reply: Retrievals) -> None:
            self._check(reply.queries)

        return self.model.ask("sql_agent/retrieve", Retrievals, check=check, **self._variables())

    def next(self, coverage: Coverage, searched: Sequence[str]) -> NextStep:
        def check(reply: NextStep) -> None:
            if reply.tool == "query":
                self._check(reply.queries)
            if reply.tool == "search" and not {text.casefold() for text in reply.phrases} - set(searched):
                raise ValueError("phrases: a search needs phrases that have not been tried")

        shown = {"coverage": coverage, "tried": self.tried, "searched": searched}
        return self.model.ask("sql_agent/extend", NextStep, check=check, **self._variables(), **shown)

    def run(self, query: Retrieval) -> tuple[Result, list[Row]]:
        result = self.reader.run(query.sql)
        rows = rows_of(query.source, result)
        self.tried.append((query, rows))
        return result, rows

    def _variables(self) -> dict[str, object]:
        return {
            "catalog": self.desk.corpus.describe(),
            "question": self.question.text,
            "chapter": self.chapter,
            "need": self.need.name,
            "reports": self.reports,
            "full_texts": len(self.reader.with_full_text()),
            "most_queries": MOST_QUERIES,
            "most_phrases": MOST_PHRASES,
        }

    def _check(self, queries: Sequence[Retrieval]) -> None:
        if not 1 <= len(queries) <= MOST_QUERIES:
            raise ValueError(f"queries: give from 1 to {MOST_QUERIES}")
        faults = [f"queries[{n}]: {fault}" for n, query in enumerate(queries) if (fault := self._fault(query))]
        if faults:
            raise ValueError("\n".join(faults))

    def _fault(self, query: Retrieval) -> str | None:
        if any(query.sql.split() == earlier.sql.split() for earlier, _ in self.tried):
            return "this query has been run already"
        table, column = PLACES[query.source]
        try:
            result = self.reader.run(query.sql)
            if missing := [name for name in _COLUMNS if name not in result.columns]:
                return f"the result has no column named {' or '.join(missing)}"
            # The gate would refuse an altered row too, but only here can the model still mend its query.
            rows = rows_of(query.source, result)
            stored = cells(self.desk.corpus, table, column, [row.row_id for row in rows], self.desk.scope)
        except QueryRefused as refusal:
            return str(refusal)
        if any(stored.get(row.row_id, ())[:2] != (row.report_id, row.text) for row in rows):
            return f"id must be {table}.id, and text the whole of {table}.{column}, unchanged"
        return None
