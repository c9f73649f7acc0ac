"""Reading on every core."""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Out = TypeVar("Out")

_MOST = 8
_FEW = 4
"""Pieces of work that are done sooner than other processes would start."""


def in_parallel(work: Callable[[Item], Out], items: Iterable[Item]) -> Iterator[Out]:
    """As `map`, for a command of ours: it starts processes. Only a few items are held at a time."""
    remaining = iter(items)
    first = list(islice(remaining, _FEW))
    workers = min(os.cpu_count() or 1, _MOST)
    if len(first) < _FEW or workers == 1:
        yield from map(work, chain(first, remaining))
        return
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker) as pool:
        pending: deque[Future[Out]] = deque()
        for item in chain(first, remaining):
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.set_threshold(100_000)  # at the default, the collector goes over the caches of sentences again and again
