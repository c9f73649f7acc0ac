"""Starting a run, and taking it as far as it can go."""

import shutil
import threading
import uuid
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from tieout.contracts import layout
from tieout.contracts.dossier import Dossier
from tieout.contracts.errors import Stopped, UsageError
from tieout.contracts.question import Answered, Earlier, Filters
from tieout.contracts.report import Report
from tieout.contracts.run import Checkpoint, CorpusStamp, Run, Status
from tieout.contracts.scope import Scope, Sources
from tieout.contracts.settings import Settings
from tieout.corpus.reader import Corpus, open_corpus
from tieout.llm.budget import INTERRUPTED, Budget
from tieout.render.evidence_csv import sources_csv
from tieout.render.html import to_html
from tieout.render.markdown import to_markdown
from tieout.roles.desk import Desk
from tieout.roles.planner.frame import refine
from tieout.roles.planner.plan import opening_tasks
from tieout.run.carried_review import carry_review
from tieout.run.edits import CHECKPOINT_FILES
from tieout.run.folder import RunFolder
from tieout.run.follow_up import inheritance
from tieout.run.kinds import as_task
from tieout.run.ledger import SETTLED, Ledger
from tieout.run.names import slug
from tieout.run.producer import producer
from tieout.run.publish import final_report
from tieout.run.requery import differences
from tieout.run.scheduler import NoEvidence, Scheduler, TaskFailed
from tieout.run.stored_settings import stored

if TYPE_CHECKING:
    from tieout.llm.client import Client

Tell = Callable[[str], None]


def start(
    question: str,
    settings: Settings,
    filters: Filters | None = None,
    *,
    pause_at: Collection[Checkpoint] = (),
    pause_narrow_at: Collection[Checkpoint] | None = None,
    parent: str | None = None,
    after: RunFolder | Earlier | None = None,
    corpus: Corpus | None = None,
    name: str | None = None,
    offline: bool = False,
) -> RunFolder:
    """A new run folder with its opening tasks. `settings.db` is set. Wrong usage raises, and leaves no folder.

    `after` is the run that the question follows, or what was inherited from it.
    """
    question, filters = clean_question(question), filters or Filters()
    if not offline:
        require_usable(settings)
    with nullcontext(corpus) if corpus else open_corpus(settings) as opened:
        now = datetime.now(UTC)
        if isinstance(after, RunFolder):
            parent, (after, filters) = after.name, inheritance(after, filters, opened)
        # The built-in planner is quick, and refuses an empty question or an unknown filter before there is a folder.
        refine(question, filters, Desk(opened, opened.domain, now.date()), earlier=after)
        run = Run(
            producer=producer(opened.domain),
            question=question,
            filters=filters,
            started=now.isoformat(timespec="seconds"),
            settings=stored(settings, opened.label),
            corpus=_stamp(opened),
            pause_at=list(pause_at),
            pause_narrow_at=None if pause_narrow_at is None else list(pause_narrow_at),
            parent=parent,
            after=after,
        )

    def fill(folder: RunFolder) -> None:
        for task in opening_tasks(question):
            folder.write(layout.task(task.task_id), as_task(task))

    return create(run, settings.runs, fill, name)


def require_usable(settings: Settings) -> None:
    """Raises UsageError for a budget or an endpoint that no run could use. It sends nothing."""
    budget = Budget(settings)
    if settings.model:
        from tieout.llm.client import connect

        connect(settings, None, budget=budget).close()


def clean_question(question: str) -> str:
    # Under a locale that is not UTF-8, arguments arrive with their bytes escaped.
    return " ".join(question.encode("utf-8", "surrogateescape").decode("utf-8", "replace").split())


def create(run: Run, runs: Path, fill: Callable[[RunFolder], None], name: str | None = None) -> RunFolder:
    """The folder appears whole or not at all."""
    if runs.exists() and not runs.is_dir():
        raise UsageError(f"{runs} is a file, and runs need a folder.")
    mark = uuid.uuid4().hex[:6]
    making = RunFolder(runs / f".{mark}")
    try:
        making.write(layout.RUN, run)
        fill(making)
        making.log("run", f"Started: {run.question}")
        return RunFolder(making.path.rename(runs / (name or f"{run.started[:10]}-{slug(run.question)}-{mark}")))
    finally:
        shutil.rmtree(making.path, ignore_errors=True)


def advance(
    folder: RunFolder,
    settings: Settings,
    *,
    tell: Tell = lambda message: None,
    cancel: threading.Event | None = None,
    budget: Budget | None = None,
    corpus: Corpus | None = None,
    offline: bool = False,
) -> Run:
    """Work until the run is finished or stopped. One that waits at a checkpoint goes on after `steering.approve`."""
    if corpus is None:
        with open_corpus(settings) as opened:
            return advance(folder, settings, tell=tell, cancel=cancel, budget=budget, corpus=opened, offline=offline)
    with folder.locked():
        run = folder.run()
        if run.finished or run.waiting_at:
            return run
        ledger = Ledger(folder)
        _require_same_evidence(run, ledger, corpus)
        cancel, budget = cancel or threading.Event(), budget or Budget(settings)
        client = _client(folder, settings, corpus, tell, cancel, budget, offline) if settings.model else None
        desk = Desk(corpus, corpus.domain, date.fromisoformat(run.today), client)
        pause_at = set(run.pause_at) - set(run.cleared)
        narrow = pause_at if run.pause_narrow_at is None else set(run.pause_narrow_at)
        scheduler = Scheduler(ledger, settings, desk, pause_at, narrow, tell, cancel, budget)
        try:
            folder.update(status="running", reason=None, settings=stored(settings, corpus.label))
            ending = _work(scheduler)
            carry_review(folder, settings.runs)
            return _finish(ledger, client, *ending)
        except KeyboardInterrupt:
            cancel.set()
            return _finish(ledger, client, "stopped", INTERRUPTED)
        except OSError as error:
            reason = f"A file could not be read or written: {error.strerror or error}."
            with suppress(OSError):
                return _finish(ledger, client, "stopped", reason)
            return run.model_copy(update={"status": "stopped", "reason": reason})
        except UsageError as error:
            _finish(ledger, client, "stopped", str(error))
            raise
        finally:
            if client:
                client.close()


def _work(scheduler: Scheduler) -> tuple[Status, str | None, Checkpoint | None]:
    folder = scheduler.ledger.folder
    try:
        checkpoint = scheduler.work()
    except NoEvidence as nothing:
        return "no_evidence", str(nothing), None
    except TaskFailed as failure:
        return "failed", str(failure), None
    except Stopped as stop:
        return "stopped", str(stop), None
    if checkpoint:
        name = CHECKPOINT_FILES[checkpoint]
        folder.write(layout.proposed(name), folder.text(name) if folder.has(name) else "")
        return "stopped", f"Waiting for a decision on the {checkpoint}.", checkpoint
    evidence = {piece.id: piece for piece in scheduler.ledger.pool.evidence}
    sources = {source.report_id: source for source in folder.read(layout.SOURCES, Sources).sources}
    evaluations = folder.evaluations()
    report = final_report(folder.drafts()[-1], evaluations[-1], sources)
    dossier = Dossier(report, folder.read(layout.SCOPE, Scope), evidence, scheduler.ledger.queries, evaluations)
    folder.write(layout.REPORT, report)
    if len(report.sources) < len(sources):
        folder.write(layout.ALL_SOURCES, sources_csv(sources.values()))
    folder.write(layout.MARKDOWN, to_markdown(dossier))
    folder.write(layout.HTML, to_html(dossier))
    return ("passed", None, None) if report.status == "passed" else ("failed", report.notices[0], None)


def _finish(
    ledger: Ledger, client: "Client | None", status: Status, reason: str | None, waiting_at: Checkpoint | None = None
) -> Run:
    folder = ledger.folder
    if (run := folder.run()).finished:
        return run  # an interrupt came just after the end
    for task in folder.tasks():
        if task.status == "running" or (task.status not in SETTLED and status != "stopped"):
            ledger.mark(task, *(("pending", None) if status == "stopped" else ("skipped", reason)))
    folder.log(status, reason or "The report passed.")
    return folder.update(
        status=status,
        reason=reason,
        answered=None if status == "stopped" else _answered(folder),
        waiting_at=waiting_at,
        usage=client.usage() if client else {},
        hashes={} if status == "stopped" else folder.hashes(),
    )


def _answered(folder: RunFolder) -> Answered | None:
    return folder.read(layout.REPORT, Report).answered if folder.has(layout.REPORT) else "no"


def _client(
    folder: RunFolder,
    settings: Settings,
    corpus: Corpus,
    tell: Tell,
    cancel: threading.Event,
    budget: Budget,
    offline: bool,
) -> "Client":
    from tieout.llm.client import connect

    def note(message: str) -> None:
        folder.log("model", message)
        tell(f"  {message}")

    calls = folder.path / layout.CALLS
    return connect(settings, calls, domain=corpus.domain, budget=budget, note=note, cancel=cancel, offline=offline)


def has_same_evidence(folder: RunFolder, corpus: Corpus) -> bool:
    """A run may go on over a corpus that has grown, but not over one in which its own rows have changed."""
    run = folder.run()
    if (corpus.fingerprint, corpus.is_sample) == (run.corpus.fingerprint, run.corpus.sample):
        return True
    done = {task.task_id: task.kind for task in folder.tasks() if task.status in SETTLED}
    queries = [query for query in folder.queries().values() if query.task_id in done]
    if "corpus_scope" not in done.values():
        return not queries or corpus.is_sample == run.corpus.sample
    scope = folder.read(layout.SCOPE, Scope)
    there = corpus.query("SELECT id, external_id FROM reports", scope=scope.report_ids).rows
    return (
        corpus.is_sample == run.corpus.sample
        and there == sorted([entry.report_id, entry.external_id] for entry in scope.included)
        and not differences([query for query in queries if query.scoped], corpus, scope.report_ids, run)
    )


def _require_same_evidence(run: Run, ledger: Ledger, corpus: Corpus) -> None:
    folder = ledger.folder
    if not has_same_evidence(folder, corpus):
        raise UsageError(
            f"The reports in this run's scope are not as they were when it began. `tieout refresh {folder.path}`"
            " repeats it on today's corpus."
        )
    if (corpus.fingerprint, corpus.is_sample) == (run.corpus.fingerprint, run.corpus.sample):
        return
    if ledger.queries or folder.has(layout.SCOPE):
        folder.log("note", "The corpus has changed since the run began, but not in what the run has read.")
    else:
        folder.update(corpus=_stamp(corpus))


def _stamp(corpus: Corpus) -> CorpusStamp:
    sql = f"SELECT max(published) FROM reports WHERE published <= '{date.today()}'"  # a later date is a misprint
    newest = corpus.query(sql).rows[0][0]
    fields = {"label": corpus.label, "fingerprint": corpus.fingerprint, "sample": corpus.is_sample, "newest": newest}
    return CorpusStamp.model_validate(fields | {"domain": corpus.domain.source})
