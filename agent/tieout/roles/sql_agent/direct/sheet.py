"""One part as it is worked on: what is asked, and the points, metrics and tables found so far."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from tieout.contracts.answers import PartAnswer, Point, Quote, Tally
from tieout.contracts.base import Value
from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Research, Span, Step
from tieout.contracts.query import Metric, Query
from tieout.contracts.question import Answered, Frame, QuestionPart
from tieout.contracts.report import Cell, Table
from tieout.corpus.quoting import among
from tieout.domain.answers import AnswerKinds, PartKind, Qualifier, answer_kinds
from tieout.evidence.metrics import shown
from tieout.roles.desk import STATEMENT_COLUMNS, Desk
from tieout.roles.sql_agent.direct.terms import Term, terms_of

Row = dict[str, Any]
Place = Literal["lead", "support", "bullet", "row", "cell"]

COLUMNS = ", ".join(
    dict.fromkeys(("report_id", "finding", "speaker", "element", "lead_in_id", "confidence", *STATEMENT_COLUMNS))
)


@dataclass
class Sheet:
    chapter: str
    part: QuestionPart
    frame: Frame
    reports: list[int]
    """Those that the part is about, the likeliest first."""
    sources: Mapping[int, Source]
    """Every report in scope."""
    desk: Desk
    findings: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """For a long report: those of its findings that are on the topic."""
    fits: Mapping[int, float] = field(default_factory=dict)
    """Where the audit was found by its description: how likely each of `reports` is to be the one meant."""
    whole: Sequence[int] = ()
    """For a share."""
    is_steered: bool = False
    """The auditor chose some of the reports, so a count is not what the corpus holds."""
    points: list[Point] = field(default_factory=list)
    metrics: list[Metric] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    limits: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    about: list[int] = field(default_factory=list)
    _tallies: dict[str, Tally] = field(default_factory=dict)
    _statements: dict[int, Row] = field(default_factory=dict)
    _titles: set[int] = field(default_factory=set)

    @cached_property
    def declared(self) -> AnswerKinds:
        return answer_kinds(self.desk.domain)

    @property
    def kind(self) -> PartKind:
        return self.declared.kind(self.part.kind)

    @property
    def qualifiers(self) -> list[Qualifier]:
        """In the domain's order."""
        return [one for name, one in self.declared.qualifiers.items() if name in self.part.qualifiers]

    @cached_property
    def terms(self) -> list[Term]:
        words = self.part.wanted or self.part.subject or self.frame.topic
        return terms_of(words, self.desk.corpus.index, self.desk.domain, self.part.names)

    @property
    def is_tied(self) -> bool:
        """Whether several audits fit the description, and nothing in it picks one."""
        return len(self.fits) > 1 and min(self.fits.values()) == max(self.fits.values()) < 1

    def has(self, qualifier: str) -> bool:
        return qualifier in self.part.qualifiers

    def within(self, report: str, finding: str | None = None, reports: Collection[int] | None = None) -> str:
        """A condition on these columns for the part's reports and findings. The guard already holds it to the scope."""
        reports = self.reports if reports is None else reports
        terms = [] if set(reports) == set(self.sources) else [among(report, reports)]
        if finding and (cut := {number: self.findings[number] for number in reports if self.findings.get(number)}):
            kept = " OR ".join(f"({report} = {number} AND {among(finding, ones)})" for number, ones in cut.items())
            terms.append(f"(NOT {among(report, cut)} OR {finding} IS NULL OR {kept})")
        return " AND ".join(terms) or "TRUE"

    def peek(self, sql: str, reports: Collection[int]) -> list[Row]:
        """Of a few reports, to choose among. The rows that are then used go on the record."""
        return self.desk.register.query(sql, scope=reports, today=self.desk.today, whole=True).records()

    def statements(self, reports: Collection[int], condition: str = "TRUE") -> list[Row]:
        return self.peek(f"SELECT {COLUMNS} FROM register_statements WHERE {condition} ORDER BY id", reports)

    def metric(self, query: Query, column: str, label: str, unit: str, row: int = 0) -> Metric:
        value, name = query.rows[row][query.columns.index(column)], f"{self.chapter}.{len(self.metrics) + 1}"
        if unit == "reports" and (about := ", ".join(filter(None, [self.frame.subject, *self.frame.states]))):
            label = f"{label} ({about})"
        self.metrics.append(
            Metric(id=name, label=label, value=value, unit=unit, query_id=query.id, row=row, column=column)
        )
        if unit in ("reports", "dollars"):
            names: list[Value] = [cell for cell in query.rows[row] if isinstance(cell, str)]
            self._tallies[name] = Tally(metric=name, sql=query.sql, names=names, is_ranked="name" in query.columns)
        return self.metrics[-1]

    def resting_on(self, count: Metric, statements: Sequence[Row]) -> Metric:
        """A report whose statement is struck out will leave this count."""
        quotes = [Quote(report_id=one["report_id"], text=one["text"]) for one in statements]
        self._tallies[count.id] = self._tallies[count.id].model_copy(update={"quotes": quotes})
        return count

    def cell(self, table: str, row: int, column: int, metric: Metric) -> Cell:
        return Cell(id=f"{table}.{row + 1}.{column + 1}", text=shown(metric), metrics=[metric.id])

    def say(
        self, sentence: str, place: Place, quoted: Sequence[Row | int] = (), /, **slots: Metric | str | None
    ) -> None:
        """`quoted` are statements, or the ids of reports whose titles are the evidence."""
        self._titles |= {one for one in quoted if isinstance(one, int)}
        self._statements |= {one["id"]: one for one in quoted if not isinstance(one, int)}
        quotes = [
            Quote(report_id=one, text=self.sources[one].title)
            if isinstance(one, int)
            else Quote(report_id=one["report_id"], text=one["text"])
            for one in quoted
        ]
        metrics = {name: slot.id for name, slot in slots.items() if isinstance(slot, Metric)}
        words = {name: slot for name, slot in slots.items() if isinstance(slot, str) and slot}
        heading = words.pop("heading", None)
        is_list = bool(quoted[1:]) and not metrics and all(isinstance(one, int) for one in quoted)
        said = {"quotes": quotes, "metrics": metrics, "words": words, "is_list": is_list}
        self.points.append(Point.model_validate({"sentence": sentence, "place": place, "heading": heading} | said))

    def name_all(self, sentence: str, place: Place, statements: Sequence[Row], **slots: str | None) -> None:
        self.say(sentence, place, statements, **slots)
        self.points[-1] = self.points[-1].model_copy(update={"is_list": True})

    def say_none(self, report_id: int, missing: str = "") -> None:
        """That the report has nothing on what is asked. The query shows what its reading does have."""
        sql = f"SELECT count(*) AS statements FROM register_statements WHERE report_id = {report_id}"
        read = self.metric(self.desk.query(sql, "How much of the report was read"), "statements", "Statements read", "")
        missing = missing or self.declared.phrase(f"no_{self.part.kind}") or "answer"
        self.say("none", "lead", [report_id], missing=missing, read=read)

    def has_said(self, statement: Row) -> bool:
        words = statement["text"].split()
        return any(one["text"].split() == words for one in self._statements.values())

    def close(self, answered: Answered) -> tuple[Research, list[Span]]:
        """Puts the rows that are quoted on the record, and offers their words to the gate."""
        desk, spans = self.desk, []
        if self._statements:
            sql = f"SELECT {COLUMNS} FROM register_statements WHERE {among('id', self._statements)} ORDER BY id"
            spans += desk.spans(desk.query(sql, "The statements that the answer quotes").records())
        if self._titles:
            sql = f"SELECT id, title FROM reports WHERE {among('id', self._titles)} AND title IS NOT NULL ORDER BY id"
            query = desk.query(sql, "The titles of the reports that the answer names")
            spans += [
                Span(query_id=query.id, table="reports", column="title", row_id=row["id"], start=0,
                     end=len(row["title"]), quote=row["title"])
                for row in records(query)
            ]  # fmt: skip
        has_rows = any(point.place == "row" for point in self.points)
        answer = PartAnswer(
            chapter=self.chapter,
            kind=self.part.kind,
            text=self.part.text,
            answered=answered,
            points=self.points,
            tallies=[one for one in self._tallies.values() if one.quotes or has_rows],
            about=self.about,
            notes=self.notes,
        )
        steps = [Step(tool="classify", detail=f"It asks for {self.kind.about}.")]
        steps += [Step(tool="query", detail=f"{query.purpose}: {query.sql}") for query in desk.queries]
        found = {"limits": self.limits, "metrics": self.metrics, "tables": self.tables, "answers": [answer]}
        return Research.model_validate(
            {"chapter": self.chapter, "steps": steps, "reason": f"Answered: {answered}."} | found
        ), spans


def records(query: Query) -> list[Row]:
    return query.records()
