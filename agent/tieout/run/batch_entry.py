"""One question of a batch: begin it, carry it on, repeat it or leave it."""

import re
import threading

from tieout.contracts import layout
from tieout.contracts.batch import Entry
from tieout.contracts.errors import UsageError
from tieout.contracts.report import Report
from tieout.contracts.run import Run
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Settings
from tieout.corpus.reader import Corpus, open_corpus
from tieout.llm.budget import Budget
from tieout.run.driver import advance, start
from tieout.run.folder import RunFolder
from tieout.run.requery import differences
from tieout.run.scoping import scope_of


def bring_up_to_date(entry: Entry, settings: Settings, budget: Budget, cancel: threading.Event | None) -> Entry:
    item = entry.item
    if item.problem:
        raise UsageError(item.problem)
    settings = settings.model_copy(update={"style": item.style or settings.style})
    folder, parent = _latest(entry, settings), None
    with open_corpus(settings) as corpus:
        if folder.has(layout.RUN) and _outdated(entry, folder, settings, corpus):
            folder, parent = _next(folder), folder.name
        if not folder.has(layout.RUN):
            budget.check_time()
            start(item.question, settings, item.filters, parent=parent, corpus=corpus, name=folder.name)
        run = advance(folder, settings, corpus=corpus, budget=budget, cancel=cancel)
        seen = (entry.run, entry.fingerprint) == (folder.name, corpus.fingerprint)
        if seen and run.finished and entry.status == run.status:
            return entry
        matches = None if not settings.model else entry.matches if seen else _matches(entry, settings, corpus)
        return _summed_up(entry, folder, run).model_copy(update={"fingerprint": corpus.fingerprint, "matches": matches})


def _next(folder: RunFolder) -> RunFolder:
    base, _, again = folder.name.partition("_")
    return RunFolder(folder.path.with_name(f"{base}_{int(again or 1) + 1}"))


def _latest(entry: Entry, settings: Settings) -> RunFolder:
    """A batch that was killed may have begun a repetition and not entered it."""
    if not entry.run or not re.fullmatch(r"[a-z0-9-]+(_[0-9]+)?", entry.run):
        raise UsageError(f"batch.json names the run {entry.run!r}, which is not a folder of the batch.")
    folder = RunFolder(settings.runs / entry.run)
    while _next(folder).has(layout.RUN):
        folder = _next(folder)
    return folder


def _outdated(entry: Entry, folder: RunFolder, settings: Settings, corpus: Corpus) -> bool:
    run = folder.run()
    if (run.settings.get("model"), run.settings.get("style")) != (settings.model, settings.style):
        return True
    if run.status == "failed" and not folder.has(layout.REPORT):
        return True
    if corpus.fingerprint == run.corpus.fingerprint or (entry.run, entry.fingerprint) == (
        folder.name,
        corpus.fingerprint,
    ):
        return False
    if not folder.has(layout.SCOPE):
        return False
    scope = folder.read(layout.SCOPE, Scope).report_ids
    before = sorted(scope) if entry.matches is None else entry.matches
    if _matches(entry, settings, corpus) != before:
        return True
    return bool(differences([query for query in folder.queries().values() if query.scoped], corpus, scope, run))


def _matches(entry: Entry, settings: Settings, corpus: Corpus) -> list[int]:
    built_in = settings.model_copy(update={"model": None})
    return sorted(scope_of(entry.item.question, entry.item.filters, built_in, corpus).report_ids)


def _summed_up(entry: Entry, folder: RunFolder, run: Run) -> Entry:
    report = folder.read(layout.REPORT, Report) if run.finished and folder.has(layout.REPORT) else None
    scope = folder.read(layout.SCOPE, Scope) if folder.has(layout.SCOPE) else None
    costs = [usage.cost for usage in run.usage.values() if usage.cost is not None]
    return Entry(
        item=entry.item,
        run=folder.name,
        status=run.status,
        reason=run.reason,
        answered=run.answered,
        has_report=report is not None,
        scope=len(scope.included) if scope else 0,
        probably_missed=scope.many_missed if scope else 0,
        checked=sum(1 for _ in report.statements()) if report else 0,
        removed=len(report.removed) if report else 0,
        tokens=sum(usage.input_tokens + usage.output_tokens for usage in run.usage.values()),
        cost=sum(costs) if costs else None,
    )
