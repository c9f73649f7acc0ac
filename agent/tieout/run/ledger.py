"""Putting a task's results on the record, so that a run cut off at any instant can be taken up again.

A task's results count only once its own file says `done`, which is written last. Whatever an unfinished task
left behind is swept away before the run goes on.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable

from tieout.contracts import layout
from tieout.contracts.evidence import Evidence, Rejection, Research, Span
from tieout.contracts.files import PARTIAL_SUFFIX
from tieout.contracts.query import Query
from tieout.contracts.task import Task
from tieout.corpus.lookups import Cell, cells
from tieout.corpus.reader import Corpus
from tieout.evidence.gate import CellKey, Pool, Returned
from tieout.roles.desk import Desk, query_id
from tieout.run.folder import RunFolder
from tieout.run.job import Outcome
from tieout.run.kinds import as_task
from tieout.text.templates import ended

SETTLED = ("done", "failed")
"""Not `skipped`: tasks are skipped only as a run ends, and a run that was killed just then must end again."""


class Ledger:
    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        stored = folder.tasks()
        settled = {task.task_id for task in stored if task.status in SETTLED}
        self.tasks = {task.task_id: task for task in stored if task.written_by is None or task.written_by in settled}
        self.queries = {key: query for key, query in folder.queries().items() if query.task_id in settled}
        evidence = [piece for piece in folder.evidence().values() if piece.query_id in self.queries]
        self.pool = Pool(evidence, folder.read_lines(layout.proposed(layout.EVIDENCE), Evidence))
        self._rejected = [one for one in folder.read_lines(layout.REJECTED, Rejection) if one.task_id in settled]
        self._cells: dict[CellKey, Cell] = {}
        self._sweep()

    def _sweep(self) -> None:
        folder = self.folder
        kept = {layout.task(task_id) for task_id in self.tasks}
        kept |= {name(key) for key in self.queries for name in (layout.query, layout.executed_sql)}
        for name in folder.files():
            if name.startswith(("tasks/", "queries/")) and name not in kept:
                (folder.path / name).unlink()
        for partial in folder.path.rglob(f".*{PARTIAL_SUFFIX}"):
            partial.unlink()
        self._write_evidence()
        if folder.has(layout.EVENTS):
            with (folder.path / layout.EVENTS).open("rb+") as events:
                events.truncate(events.read().rfind(b"\n") + 1)

    def mark(self, task: Task, status: str, outcome: str | None = None) -> None:
        marked = task.model_copy(update={"status": status, "outcome": outcome})
        self.folder.write(layout.task(task.task_id), marked)
        self.tasks[task.task_id] = marked

    def commit(self, task: Task, desk: Desk, outcome: Outcome, failure: str | None = None) -> None:
        # Retrievals run side by side, so their queries get their numbers only here, in the order of the tasks.
        first = len(self.queries) + 1
        numbers = {query.id: query_id(first + n) for n, query in enumerate(desk.queries)}
        queries = [query.model_copy(update={"id": numbers[query.id]}) for query in desk.queries]
        for query in queries:
            self.folder.write(layout.executed_sql(query.id), query.executed_sql + "\n")
            self.folder.write(layout.query(query.id), query)
        output = outcome.output
        if outcome.spans is not None and isinstance(output, Research):
            spans = [span.model_copy(update={"query_id": numbers.get(span.query_id, "")}) for span in outcome.spans]
            output = output.model_copy(update={"evidence": self._gate(task, desk, spans, queries)})
        if output is not None:
            self.folder.write(task.outputs[0], output)
        for new in outcome.tasks:
            self.mark(as_task(new), "pending")
        self.queries |= {query.id: query for query in queries}
        self.mark(task, "failed" if failure else "done", failure)

    def _gate(self, task: Task, desk: Desk, spans: list[Span], queries: list[Query]) -> list[str]:
        scope = desk.scope or frozenset()
        unread = [span for span in spans if (span.table, span.column, span.row_id) not in self._cells]
        self._cells |= stored_cells(desk.corpus, unread, scope)
        found, refused = self.pool.admit(spans, self._cells, Returned(queries), scope)
        self._rejected += [Rejection(task_id=task.task_id, span=span, reason=reason) for span, reason in refused]
        self._write_evidence()
        counts = f"Pieces of evidence: {len(found)}. Repeated or refused at the gate: {len(refused)}."
        desk.note(f"{ended(task.title)} {counts}")
        return found

    def _write_evidence(self) -> None:
        self.folder.write_lines(layout.EVIDENCE, self.pool.evidence)
        self.folder.write_lines(layout.REJECTED, self._rejected)


def stored_cells(corpus: Corpus, spans: Iterable[Span], scope: Collection[int]) -> dict[CellKey, Cell]:
    wanted: dict[tuple[str, str], set[int]] = defaultdict(set)
    for span in spans:
        wanted[span.table, span.column].add(span.row_id)
    return {
        (table, column, row_id): cell
        for (table, column), row_ids in wanted.items()
        for row_id, cell in cells(corpus, table, column, sorted(row_ids), scope).items()
    }
