"""The research loop: classify, search, query, extract, evaluate, extend, finish."""

import time
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeVar

from tieout.contracts.corpus import Source
from tieout.contracts.errors import BadReply, QueryRefused
from tieout.contracts.evidence import Research, Span, Step
from tieout.contracts.outline import Chapter
from tieout.contracts.question import Question
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.research import coverage, full_text
from tieout.roles.sql_agent.research.advice import MOST_PHRASES, Adviser, Retrieval
from tieout.roles.sql_agent.research.coverage import Coverage, counted, named
from tieout.roles.sql_agent.research.extract import Haul, Sentence
from tieout.roles.sql_agent.research.needs import Sought, classify
from tieout.roles.sql_agent.research.phrases import Phrase, phrase
from tieout.roles.sql_agent.research.texts import PLACES, Kind, Reader, Row, among

MOST_EXTENSIONS = 2
MOST_SECONDS = 120.0
"""Of the loop's own work. Waiting for a model is left to the budget, or a slow endpoint would change the evidence."""
_REPORTS_AT_ONCE = 25
_SHORT_TEXTS: tuple[Kind, ...] = ("findings", "recommendations", "auditee_response", "summary")

Advice = TypeVar("Advice")


def research(
    question: Question, chapter: Chapter, sources: Sequence[Source], desk: Desk
) -> tuple[Research, list[Span]]:
    """Always ends with a result and its reason. Only Stopped passes through."""
    return _Loop(question, chapter, sources, desk).run()


class _Loop:
    def __init__(self, question: Question, chapter: Chapter, sources: Sequence[Source], desk: Desk) -> None:
        self.chapter, self.sources, self.desk = chapter, sources, desk
        self.brief = classify(question, chapter, desk.domain)
        self.reader, self.haul = Reader(desk), Haul()
        self.adviser = desk.model and Adviser(
            desk.model, desk, self.reader, question, chapter, self.brief.need, len(sources)
        )
        self.steps: list[Step] = []
        self.limits: list[str] = []
        self.searched: set[Phrase] = set(self.brief.wanted)
        self.deadline = time.monotonic() + MOST_SECONDS

    def run(self) -> tuple[Research, list[Span]]:
        self.step("classify", f"“{self.chapter.title}” needs {self.brief.need.what}.")
        try:
            reason = self._work() if self.sources else "There are no reports in scope."
        except QueryRefused as refusal:
            reason = f"The database refused a query: {refusal}"
            self.limits.append(f"The search for “{self.chapter.title}” was left unfinished. {reason}")
        found = self._coverage()
        self.limits += coverage.limits(found, self.brief, self.haul, self.chapter.title, self.desk.today)
        spans = self._spans(found.silent)
        for kind in self.reader.cut_short:
            self.limits.append(
                f"The limit on rows left some of the {kind} unread. Raise max_rows, or narrow the scope."
            )
        self.step("finish", reason)
        return Research(chapter=self.chapter.id, steps=self.steps, reason=reason, limits=self.limits), spans

    def step(self, tool: str, detail: str) -> None:
        self.steps.append(Step.model_validate({"tool": tool, "detail": detail}))

    def _work(self) -> str:
        self._first_pass()
        for extensions in range(MOST_EXTENSIONS + 1):
            found = self._coverage()
            self.step("evaluate", str(found))
            if found.holds:
                return "The evidence covers the chapter."
            if time.monotonic() > self.deadline:
                return f"The limit of {MOST_SECONDS:g} seconds was reached."
            if extensions < MOST_EXTENSIONS and (ending := self._extend(found)):
                return ending
        return f"The limit of {MOST_EXTENSIONS} further searches was reached."

    def _coverage(self) -> Coverage:
        return coverage.evaluate(self.haul, self.brief, self.sources, self.desk.today)

    def _first_pass(self) -> None:
        need, haul = self.brief.need, self.haul
        words = ", ".join(f"“{one.text}”" for one in self.brief.wanted)
        self.step("search", f"In {counted(len(self.sources), 'report')}{f', for {words}' if words else ''}.")
        if self.adviser and (advice := self._advised(self.adviser.first)):
            self._want(advice.phrases, [thing for thing in self.brief.sought if not thing.hint])
            self._query(advice.queries)
        # However narrow a model's SQL was, every report in scope is read.
        before = len(haul)
        for kind in need.whole:
            haul.take_all(self._read(kind))
        with_findings = {sentence.row.report_id for sentence in haul if sentence.row.kind == "findings"}
        for kind in need.sifted:
            rows = self._read(kind)
            if need.name == "findings":
                haul.take_all(row for row in rows if row.report_id not in with_findings)
            haul.sift(rows, self.brief)
        long = self.reader.with_full_text()
        answered = coverage.answered(haul, self.brief, [source for source in self.sources if source.report_id in long])
        self._read_full_texts(long - answered)
        swept = f", of which the model's SQL had left out {len(haul) - before:,}" if self.adviser else ""
        self.step("extract", f"{counted(len(haul), 'sentence')}{swept}.")

    def _extend(self, found: Coverage) -> str | None:
        """Look further. Gives the reason for ending, if there is nothing left to try."""
        if not self.adviser:
            for thing in found.unfound:
                thing.phrases += [self._widened(one) for one in thing.phrases]
            fresh = [one for thing in found.unfound for one in dict.fromkeys(thing.phrases)]
            return None if self._search(fresh) else "The vocabulary has no other words to try."
        if found.sentences and not found.unfound and not self._could_say_more(found.silent):
            return "The reports that gave nothing have no more text to read."
        adviser, searched = self.adviser, sorted({one.text.casefold() for one in self.searched})
        advice = self._advised(lambda: adviser.next(found, searched))
        if advice is None:
            return self._extend(found)
        self.step("extend", f"The model chose to {advice.tool}.")
        if advice.tool == "finish":
            return "The model judged that the reports hold no more."
        phrases = self._want(advice.phrases, found.unfound)
        if advice.tool == "query":
            self._query(advice.queries)
        else:
            self._search(phrases)
        return None

    def _could_say_more(self, silent: Sequence[Source]) -> bool:
        return not self.reader.with_full_text().isdisjoint(source.report_id for source in silent)

    def _widened(self, narrow: Phrase) -> Phrase:
        return phrase(narrow.text, self.desk.domain, widen=True, loose=narrow.loose, besides=self.brief.besides)

    def _advised(self, ask: Callable[[], Advice]) -> Advice | None:
        started = time.monotonic()
        try:
            return ask()
        except BadReply as error:
            self.step("query", str(error))
            # A model that could not write this query would spend three more calls on the next.
            self.adviser = None
            self.limits.append(
                f"The model wrote no usable query for “{self.chapter.title}”, so Tieout's standard queries were used."
            )
            return None
        finally:
            self.deadline += time.monotonic() - started

    def _want(self, texts: Sequence[str], missing: Sequence[Sought]) -> list[Phrase]:
        phrases = [one for text in texts[:MOST_PHRASES] if (one := phrase(text, self.desk.domain)).ideas]
        self.brief.wanted += [one for one in phrases if one not in self.brief.wanted]
        # With one thing to find, the model's phrases are that thing in other words. With several, code cannot tell.
        if len(missing) == 1 and self.brief.need.name == "custom":
            missing[0].phrases += phrases
        return phrases

    def _query(self, queries: Sequence[Retrieval]) -> None:
        assert self.adviser
        for query in queries:
            result, rows = self.adviser.run(query)
            cut = ", cut short by the limit on rows" if result.truncated else ""
            self.step("query", f"The model's SQL returned {counted(len(rows), 'row')}{cut}: {query.sql}")
            if query.source == "passages" and rows:
                # Read again with their positions, which count toward the choice.
                self._choose(self.reader.read("passages", among("id", {row.row_id for row in rows})), wanted_only=False)
            elif query.source in self.brief.need.whole:
                self.haul.take_all(rows)
            else:
                self.haul.sift(rows, self.brief)

    def _search(self, phrases: Sequence[Phrase]) -> bool:
        """Look through every text for phrases. False if each has been tried."""
        fresh = [one for one in phrases if one not in self.searched]
        if not fresh:
            return False
        self.searched.update(fresh)
        self.brief.wanted += [one for one in fresh if one not in self.brief.wanted]
        self.step("extend", f"Every text, for any wording of {', '.join(dict.fromkeys(f'“{p.text}”' for p in fresh))}.")
        before, wanted = len(self.haul), self.brief.wanted
        self.brief.wanted = fresh
        for kind in _SHORT_TEXTS:
            self.haul.sift(self.reader.read(kind), self.brief, wanted_only=True)
        self._read_full_texts(self.reader.with_full_text(), wanted_only=True)
        self.brief.wanted = wanted
        self.step("extract", f"{counted(len(self.haul) - before, 'more sentence')}.")
        return True

    def _read(self, kind: Kind) -> list[Row]:
        rows = self.reader.read(kind)
        self.step("query", f"{'.'.join(PLACES[kind])}: {counted(len(rows), 'row')}.")
        return rows

    def _read_full_texts(self, report_ids: set[int], *, wanted_only: bool = False) -> None:
        due = [source for source in self.sources if source.report_id in report_ids]
        passages = 0
        for start in range(0, len(due), _REPORTS_AT_ONCE):
            if time.monotonic() > self.deadline:
                self.limits.append(
                    f"Time ran out before the full text of {counted(len(due) - start, 'report')} "
                    f"({named(due[start:])}) was searched for “{self.chapter.title}”."
                )
                break
            batch = [source.report_id for source in due[start : start + _REPORTS_AT_ONCE]]
            rows = self.reader.read("passages", among("report_id", batch))
            passages += len(rows)
            self._choose(rows, wanted_only=wanted_only)
        if due:
            self.step("query", f"passages.text: {counted(passages, 'row')} of {counted(len(due), 'report')}.")

    def _choose(self, passages: Sequence[Row], *, wanted_only: bool) -> None:
        titles = {source.report_id: source.title for source in self.sources}
        for report_id, rows in groupby(sorted(passages, key=lambda row: row.report_id), lambda row: row.report_id):
            titled = self.brief.on_topic(titles.get(report_id, ""))
            full_text.choose(self.haul, list(rows), self.brief, wholly_on_topic=titled, wanted_only=wanted_only)

    def _spans(self, silent: Sequence[Source]) -> list[Span]:
        """Put on the record the queries that the quotations came from, and no more of a full text than is quoted."""
        quoted = {sentence.row.row_id for sentence in self.haul if sentence.row.kind == "passages"}
        passages: dict[int, Row] = {}
        try:
            if silent:
                self.haul.take_all(self.reader.read("title", among("id", [source.report_id for source in silent])))
            if quoted:
                passages = {row.row_id: row for row in self.reader.read("passages", among("id", quoted))}
        except QueryRefused as refusal:
            self.limits.append(f"Some evidence for “{self.chapter.title}” could not be read again: {refusal}")
        recorded: dict[int, str] = {}
        spans = []
        for sentence in self.haul.in_order([source.report_id for source in self.sources]):
            row = passages.get(sentence.row.row_id) if sentence.row.kind == "passages" else sentence.row
            if row is None:
                continue
            if id(row.result) not in recorded:
                purpose = f"{self.chapter.title}: {row.kind.replace('_', ' ')}"
                recorded[id(row.result)] = self.desk.record(row.result, purpose).id
            spans.append(_span(sentence, recorded[id(row.result)]))
        return spans


def _span(sentence: Sentence, query_id: str) -> Span:
    table, column = PLACES[sentence.row.kind]
    return Span(
        query_id=query_id,
        table=table,
        row_id=sentence.row.row_id,
        column=column,
        start=sentence.start,
        end=sentence.end,
        quote=sentence.text,
    )
