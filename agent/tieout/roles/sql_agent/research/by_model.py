"""A model researches a chapter: it writes SQL over the register, searches, opens passages and keeps what matters."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel, Field

from tieout.contracts.errors import BadReply, QueryRefused
from tieout.corpus.quoting import among
from tieout.domain.report import report_wording
from tieout.llm.model import Model
from tieout.roles.sql_agent.research import search_by_words
from tieout.roles.sql_agent.research.retrieval import Retrieval, Row

MOST_ROUNDS = 4
_MOST_ACTIONS = 3
_ROWS_SHOWN = 25
_AROUND = 4
"""Statements on either side of one that is opened."""
_FEW_REPORTS = 8
_LISTED = 25
_CELL = 400


class Move(BaseModel):
    keep: list[int] = []
    queries: list[str] = Field(default=[], max_length=_MOST_ACTIONS)
    searches: list[str] = Field(default=[], max_length=_MOST_ACTIONS)
    open: list[int] = Field(default=[], max_length=_MOST_ACTIONS)


class Seen(NamedTuple):
    """An action, and what came of it."""

    action: str
    lines: list[str]
    unshown: int = 0


@dataclass(frozen=True)
class ModelResearcher:
    model: Model

    def __call__(self, retrieval: Retrieval) -> str:
        if not (retrieval.chapter.part == "findings" or retrieval.sought or retrieval.instructed):
            return search_by_words(retrieval)
        seen = [self._key_sections(retrieval)] if len(retrieval.sources) <= _FEW_REPORTS else []
        seen += [_statements(f"search: {words}", retrieval.search(words), retrieval) for words in retrieval.sought[:6]]
        for left in reversed(range(MOST_ROUNDS)):
            try:
                move = self._ask(retrieval, seen, left)
            except BadReply as error:
                retrieval.step("extend", str(error))
                retrieval.limits.append(
                    report_wording(retrieval.desk.domain)("no_research", chapter=retrieval.chapter.title)
                )
                return search_by_words(retrieval)
            retrieval.take(retrieval.rows(among("id", move.keep)) if move.keep else [])
            retrieval.step("extend", f"The model kept {len(move.keep):,} statements.")
            if not (move.queries or move.searches or move.open):
                return "The model judged that the reports hold no more."
            seen += _act(move, retrieval) if left else []
        return f"The limit of {MOST_ROUNDS} rounds was reached."

    def _ask(self, retrieval: Retrieval, seen: Sequence[Seen], left: int) -> Move:
        def check(move: Move) -> None:
            named = {*move.keep, *move.open}
            known = {row["id"] for row in retrieval.rows(among("id", named))} if named else set()
            if unknown := sorted(named - known):
                raise ValueError(
                    f"These are not ids of statements on the topic: {unknown[:10]}. Use ids that you were shown."
                )

        taken = Counter(row["report_id"] for row in retrieval.taken.values())
        return self.model.ask(
            "sql_agent/research",
            Move,
            check=check,
            catalog=retrieval.desk.corpus.describe(),
            question=retrieval.question.text,
            chapter=retrieval.chapter,
            needs=retrieval.needs,
            sources=sorted(retrieval.sources, key=lambda source: taken[source.report_id])[:_LISTED],
            studied=len(retrieval.sources),
            taken=taken,
            seen=_fitted(seen, self.model.room * 2 // 3),
            left=left,
        )

    def _key_sections(self, retrieval: Retrieval) -> Seen:
        """Summary, findings, recommendations and response. Of a full text, the parts that hold its findings."""
        rows = retrieval.rows("(source_table <> 'passages' OR finding IS NOT NULL)")
        room = Counter(
            dict.fromkeys((row["report_id"] for row in rows), self.model.room // 2 // len(retrieval.sources))
        )
        shown = []
        for row in sorted(rows, key=lambda row: (row["source_table"] == "passages", row["id"])):
            room[row["report_id"]] -= len(row["text"]) + 40
            shown += [row] if room[row["report_id"]] >= 0 else []
        lines = [_line(row, retrieval) for row in sorted(shown, key=lambda row: row["id"])]
        retrieval.step("query", f"The model read the reports' key sections: {len(shown):,} statements.")
        return Seen("the key sections of each report", lines, len(rows) - len(shown))


def _act(move: Move, retrieval: Retrieval) -> list[Seen]:
    seen = [_query(sql, retrieval) for sql in move.queries]
    seen += [_statements(f"search: {words}", retrieval.search(words), retrieval) for words in move.searches]
    for statement in move.open:
        rows = retrieval.rows(f"id BETWEEN {statement - _AROUND} AND {statement + _AROUND}")
        retrieval.step("extend", f"The model opened the passage around statement {statement}.")
        seen.append(_statements(f"open: {statement}", rows, retrieval))
    return seen


def _query(sql: str, retrieval: Retrieval) -> Seen:
    try:
        query = retrieval.desk.record(retrieval.desk.try_out(sql), f"The model's own, for “{retrieval.chapter.title}”")
    except QueryRefused as refusal:
        retrieval.step("query", f"The model's SQL was refused: {refusal}")
        return Seen(f"query: {sql}", [f"Refused: {refusal}"])
    retrieval.step("query", f"The model's SQL returned {len(query.rows):,} rows: {sql}")
    lines = [
        " | ".join(query.columns),
        *(" | ".join(str(cell)[:_CELL] for cell in row) for row in query.rows[:_ROWS_SHOWN]),
    ]
    return Seen(f"query: {sql}", lines, max(0, len(query.rows) - _ROWS_SHOWN))


def _statements(action: str, rows: Sequence[Row], retrieval: Retrieval) -> Seen:
    return Seen(action, [_line(row, retrieval) for row in rows[:_ROWS_SHOWN]], max(0, len(rows) - _ROWS_SHOWN))


def _line(row: Row, retrieval: Retrieval) -> str:
    mark = "*" if row["id"] in retrieval.taken else ""
    return f"{row['id']}{mark} | report {row['report_id']} | {row['speaker']}, {row['element']} | {row['text']}"


def _fitted(seen: Sequence[Seen], room: int) -> list[Seen]:
    """The latest results keep their rows. Earlier ones lose theirs as room runs out."""
    fitted = []
    for one in reversed(seen):
        kept = [line for line in one.lines if (room := room - len(line)) >= 0]
        fitted.append(Seen(one.action, kept, one.unshown + len(one.lines) - len(kept)))
    return fitted[::-1]
