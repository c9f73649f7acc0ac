"""Many questions, unattended. Running a batch again does only what is unfinished or whose evidence has changed."""

import hashlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from pathlib import Path

from tieout.contracts.batch import BATCH_FORMAT, Batch, Entry, Item
from tieout.contracts.errors import Stopped, TieoutError, UsageError
from tieout.contracts.settings import Settings
from tieout.llm.budget import INTERRUPTED, Budget
from tieout.render.batch import to_index_csv, to_index_html
from tieout.run.folder import RunFolder
from tieout.run.names import slug

MANIFEST, INDEX, TABLE = "batch.json", "index.html", "index.csv"


def batch_folder(source: Path | None, runs: Path) -> Path:
    """The same file always gives the same folder, and two files of one name give two."""
    if source is None:
        return runs / "batch-from-keywords"
    return runs / f"batch-{slug(source.stem)}-{hashlib.sha256(os.fsencode(source.resolve())).hexdigest()[:6]}"


def run_batch(
    items: Sequence[Item], place: Path, settings: Settings, workers: int, tell: Callable[[str], None]
) -> Batch:
    place.mkdir(parents=True, exist_ok=True)
    folder, settings = RunFolder(place), settings.model_copy(update={"runs": place})
    with folder.locked():
        entries = _with_earlier_results(items, folder)

        def save() -> Batch:
            batch = Batch(entries=entries)
            folder.write(MANIFEST, batch)
            folder.write(INDEX, to_index_html(batch))
            folder.write(TABLE, to_index_csv(batch))
            return batch

        save()
        unsettled = set(range(len(entries)))
        with suppress(KeyboardInterrupt):
            for number, entry in _work_through(list(entries), settings, workers):
                again = ", as before" if entry == entries[number] else ""
                entries[number] = entry
                unsettled.remove(number)
                done = len(entries) - len(unsettled)
                answered = f", answered: {entry.answered}" if entry.answered else ""
                tell(f"[{done}/{len(entries)}] {entry.status}{answered}{again}: {entry.item.question[:90]}")
                save()
        for number in unsettled:
            entries[number] = entries[number].model_copy(update={"status": "stopped", "reason": INTERRUPTED})
        return save()


def _with_earlier_results(items: Sequence[Item], folder: RunFolder) -> list[Entry]:
    """Each item with its entry of last time, or with a run that was begun and never entered."""
    earlier = folder.read(MANIFEST, Batch) if folder.has(MANIFEST) else Batch(entries=[])
    if earlier.format_version > BATCH_FORMAT:
        raise UsageError(f"{folder.path} is a batch of format {earlier.format_version}, newer than this Tieout reads.")
    unused, entries = list(earlier.entries), []
    for number, item in enumerate(items):
        entry = next((entry for entry in unused if entry.item == item), None)
        if entry:
            unused.remove(entry)
        # The name is fixed before any work is done, so that a killed batch finds the run again.
        twin = list(items[:number]).count(item)
        mark = hashlib.sha256(f"{twin} {item.model_dump_json()}".encode()).hexdigest()[:8]
        entries.append(entry or Entry(item=item, run=f"{slug(item.question)}-{mark}"))
    return entries


def _work_through(entries: list[Entry], settings: Settings, workers: int) -> Iterator[tuple[int, Entry]]:
    """A model's runs wait on the endpoint, so they are threads under one budget. Built-in runs need the cores."""
    budget, cancel = Budget(settings), threading.Event()
    in_threads = bool(settings.model) or workers == 1 or len(entries) == 1
    pool: Executor
    if in_threads:
        pool = ThreadPoolExecutor(workers)
    else:
        pool = ProcessPoolExecutor(min(workers, len(entries)), multiprocessing.get_context("spawn"), _as_worker)
    waiting = dict(enumerate(entries))
    try:
        shared = (budget, cancel) if in_threads else (None, None)
        futures = {pool.submit(_settle, entry, settings, *shared): number for number, entry in waiting.items()}
        for future in as_completed(futures):
            if future.cancelled() or isinstance(future.exception(), BrokenProcessPool):
                continue
            del waiting[futures[future]]
            yield futures[future], future.result()
            if not in_threads and _out_of_time(budget):
                for other in futures:
                    other.cancel()
    finally:
        cancel.set()
        pool.shutdown(cancel_futures=True)
    # A worker that the system killed takes its pool with it. The rest go on here, or say that the time is up.
    for number, entry in waiting.items():
        yield number, _settle(entry, settings, budget, threading.Event())


def _out_of_time(budget: Budget) -> bool:
    try:
        budget.check_time()
    except Stopped:
        return True
    return False


def _as_worker() -> None:
    """Leaves Ctrl-C to the parent, and does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _settle(entry: Entry, settings: Settings, budget: Budget | None, cancel: threading.Event | None) -> Entry:
    # Imported here, so that only workers pay for the pipeline.
    from tieout.run.batch_entry import bring_up_to_date

    try:
        return bring_up_to_date(entry, settings, budget or Budget(settings), cancel)
    except (Stopped, OSError) as error:
        return entry.model_copy(update={"status": "stopped", "reason": str(error)})
    except TieoutError as error:
        return entry.model_copy(update={"status": "failed", "reason": str(error)})
    except Exception as error:
        # A fault of ours in one run must not cost the office its other reports.
        reason = f"Tieout itself failed ({type(error).__name__}: {error}). `tieout ask` with this question shows where."
        return entry.model_copy(update={"status": "failed", "reason": reason})
