"""One chapter's retrieval: the statements taken so far, and the ways to find more."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Span, Step
from tieout.contracts.outline import Chapter
from tieout.contracts.question import Question
from tieout.contracts.scope import OnTopic
from tieout.corpus.quoting import among, literal
from tieout.corpus.search.topic import topic_of
from tieout.domain.report import report_wording
from tieout.register.deficiencies import deficiencies
from tieout.roles.desk import STATEMENT_COLUMNS, Desk
from tieout.roles.sql_agent.research.needs import ADVERSE, BY_PART, NEEDS
from tieout.roles.subjects import by_subject

Row = dict[str, Any]

_COLUMNS = ", ".join([*STATEMENT_COLUMNS, "report_id", "speaker", "element", "lead_in_id"])
_FOUND_IN_A_REPORT = 6
_LEADING = 2
"""In an overview: how many amounts, and kinds of deficiency, stand for a subject."""


@dataclass
class Retrieval:
    question: Question
    chapter: Chapter
    sources: Sequence[Source]
    on_topic: Mapping[int, OnTopic]
    desk: Desk
    instructed: bool = False
    """A person has changed the task's instructions."""
    taken: dict[int, Row] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)

    @property
    def needs(self) -> list[str]:
        return BY_PART.get(self.chapter.part, [])

    @property
    def sought(self) -> list[str]:
        """What the outline asks this chapter to look for."""
        chapter = self.chapter
        if chapter.part == "subjects":
            return []
        words = [*chapter.look_for, *(one for part in chapter.subsections for one in part.look_for or [part.title])]
        return words or ([chapter.title] if chapter.part == "custom" else [])

    def step(self, tool: str, detail: str) -> None:
        self.steps.append(Step.model_validate({"tool": tool, "detail": detail}))

    def take(self, rows: Iterable[Row]) -> None:
        self.taken |= {row["id"]: row for row in rows}

    def reports(self) -> set[int]:
        return {row["report_id"] for row in self.taken.values()}

    def silent(self) -> list[Source]:
        heard = self.reports()
        return [one for one in self.sources if one.report_id not in heard and self.chapter.part == "findings"]

    def rows(self, condition: str, purpose: str | None = None) -> list[Row]:
        """Statements of the findings on the topic. With a purpose, the query goes on the record."""
        sql = f"SELECT {_COLUMNS} FROM register_statements\nWHERE {condition}{self._on_topic()}\nORDER BY id"
        result = self.desk.query(sql, purpose) if purpose else self.desk.peek(sql)
        if result.truncated:
            self.limits.append(report_wording(self.desk.domain)("row_limit", chapter=self.chapter.title))
        return result.records()

    def take_marked(self) -> None:
        """What the register has marked as this kind of chapter's."""
        if self.chapter.part == "subjects":
            self.take(self.rows(among("id", self._leading_by_subject()), "What leads in each subject"))
        elif self.needs:
            self._take_needs()
        self.step("query", f"The register marks {len(self.taken):,} statements for it.")

    def _take_needs(self) -> None:
        say = report_wording(self.desk.domain)
        marks = {f"need_{number}": name for number, name in enumerate(self.needs, 1)}
        columns = "".join(f",\n  {self._condition(name)} AS {mark}" for mark, name in marks.items())
        sql = (
            f"SELECT * FROM (SELECT {_COLUMNS}{columns}\n"
            f"FROM register_statements WHERE TRUE{self._on_topic()}) AS marked\n"
            f"WHERE {' OR '.join(marks)} ORDER BY source_table = 'passages', id"
        )
        # Most of a full text is background, and the little that is taken is on the record with its stored text.
        is_background = self.chapter.part == "background"
        result = (
            self.desk.peek(sql) if is_background else self.desk.query(sql, f"Statements for “{self.chapter.title}”")
        )
        seen: Counter[tuple[object, str]] = Counter()
        for row in (row for row in result.records() if not is_background or self._names_it(row)):
            need = next(name for mark, name in marks.items() if row[mark])
            seen[row["report_id"], need] += 1
            self.take([row] if seen[row["report_id"], need] <= NEEDS[need].most else [])
        if result.truncated:
            self.limits.append(say("row_limit", chapter=self.chapter.title))
        most = NEEDS["deficiencies"].most
        if long := sum(need == "deficiencies" and count > most for (_, need), count in seen.items()):
            self.limits.append(say("long_reports", count=long, most=most))

    def search(self, words: str) -> list[Row]:
        """The statements that speak of these words, in any wording that the domain knows. Results come first."""
        topic = topic_of(words, self.desk.corpus.index, self.desk.domain)
        # A stem begins its word, but for a last letter or so: "polici".
        stems = {max(one.stems, key=len) for term in topic.subject for one in term.phrases}
        likes = [f"LOWER(text) LIKE {literal(f'%{stem[: max(len(stem) - 1, 3)]}%')}" for stem in sorted(stems)]
        rows = self.rows(f"({' OR '.join(likes)})") if likes else []
        rows = [row for row in rows if topic.covers(row["text"])]
        rows.sort(
            key=lambda row: (row["element"] in ("background", "method", "criteria"), row["source_table"] == "passages")
        )
        seen: Counter[int] = Counter()
        found = []
        for row in rows:
            seen[row["report_id"]] += 1
            if seen[row["report_id"]] <= _FOUND_IN_A_REPORT:
                found.append(row)
        self.step("search", f"“{words}”: {len(found):,} statements in {len(seen):,} reports.")
        return found

    def spans(self) -> list[Span]:
        """An item of a list brings the words that introduce it. The most relevant reports come first."""
        if lead_ins := {row["lead_in_id"] for row in self.taken.values()} - {None} - self.taken.keys():
            self.take(self.rows(among("id", lead_ins)))
        order = {source.report_id: place for place, source in enumerate(self.sources)}
        return self.desk.spans(sorted(self.taken.values(), key=lambda row: (order.get(row["report_id"], 0), row["id"])))

    def _names_it(self, row: Row) -> bool:
        frame = self.question.frame
        topic = topic_of(frame.topic or " ".join(frame.programmes), self.desk.corpus.index, self.desk.domain)
        return bool(topic) and topic.covers(row["text"])

    def _condition(self, need: str) -> str:
        if need != "responses" or not self.on_topic:
            return NEEDS[need].condition
        whole = f"{NEEDS[need].condition} AND NOT {among('report_id', self.on_topic)}"
        return f"({whole} OR {among('id', self._responses())})"

    def _responses(self) -> list[int]:
        return [part.response_statement for part in self.on_topic.values() if part.response_statement is not None]

    def _on_topic(self) -> str:
        if not self.on_topic:
            return ""
        parts = [
            f"(report_id = {report} AND {among('finding', part.findings)})"
            for report, part in self.on_topic.items()
            if part.findings
        ]
        statements = [*self._responses(), *(one for part in self.on_topic.values() for one in part.statements)]
        return f" AND (NOT {among('report_id', self.on_topic)} OR {' OR '.join([*parts, among('id', statements)])})"

    def _leading_by_subject(self) -> set[int]:
        """For each subject of an overview: its largest losses, and the statements of its commonest deficiencies."""
        amounts = self.desk.peek(
            "SELECT a.report_id, statement_id FROM register_amounts AS a"
            f" JOIN register_statements ON id = statement_id AND {ADVERSE} WHERE headline AND NOT retold"
            " AND kind IN ('confirmed', 'estimated') ORDER BY value DESC, statement_id"
        ).records()
        stated = self.desk.peek(
            "SELECT d.report_id, kind, MIN(statement_id) AS statement_id FROM register_deficiencies AS d"
            " JOIN register_reports AS r ON r.report_id = d.report_id AND outcome = 'adverse'"
            f" JOIN register_statements ON id = statement_id AND {ADVERSE} GROUP BY d.report_id, kind ORDER BY 3, 2"
        ).records()
        specific = {name for name, kind in deficiencies(self.desk.domain).kinds.items() if not kind.cause}
        stated = [row for row in stated if row["kind"] in specific]
        subjects = by_subject(self.sources, self.desk.domain)
        found: set[int] = set()
        for part in self.chapter.subsections:
            reports = {report for name in part.look_for for report in subjects.get(name, [])}
            found |= _leading(amounts, stated, reports)
        return found


def _leading(amounts: Sequence[Row], stated: Sequence[Row], reports: Collection[int]) -> set[int]:
    kinds = defaultdict(list)
    for row in stated:
        if row["report_id"] in reports:
            kinds[row["kind"]].append(row["statement_id"])
    commonest = sorted(kinds.values(), key=len, reverse=True)[: _LEADING + 1]
    largest = [row["statement_id"] for row in amounts if row["report_id"] in reports][:_LEADING]
    return {*largest, *(statement for statements in commonest for statement in statements)}
