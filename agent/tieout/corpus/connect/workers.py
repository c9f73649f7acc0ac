"""Runs a query in a process of its own, which can be ended.

A database looks at its clock only between batches of rows, and does not count the memory of the texts that it is
building. So one LIKE can run for hours, and one replace() can fill the machine.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from tieout.contracts.errors import QueryRefused, TieoutError
from tieout.corpus.connect.database import Database

TOO_MUCH_MEMORY = "The query needs too much memory. Narrow it, or select fewer columns."
_MOST_BYTES = 900_000_000
_MOST_CHARACTERS = 200_000_000
"""In a result, of which this process will hold several copies."""
_GRACE_SECONDS = 0.5
"""For the database to stop the query itself."""
_POLL_SECONDS = 0.01
_ENDED = object()


class Workers:
    """Processes that each open a database for themselves. They start when needed, and are used again."""

    def __init__(self) -> None:
        self._idle: list[_Worker] = []

    def rows(self, open_database: Callable[[], Database], sql: str, seconds: float) -> list[tuple[Any, ...]]:
        try:
            worker = self._idle.pop()
        except IndexError:
            worker = _Worker()
        try:
            worker.open(open_database)
            reply: list[tuple[Any, ...]] | Exception = worker.ask((sql, seconds), seconds + _GRACE_SECONDS)
        except BaseException:  # Ctrl-C too.
            worker.end()
            raise
        self._idle.append(worker)
        if isinstance(reply, Exception):
            raise reply
        return reply

    def close(self) -> None:
        while self._idle:
            self._idle.pop().end()


class _Worker:
    def __init__(self) -> None:
        # It imports from where we do, and not from whatever folder the user is in.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._opened: object = None
        self._memory: Callable[[], Any] | None = None
        threading.Thread(target=_listen, args=(self._process.stdout, self._replies), daemon=True).start()

    def open(self, open_database: Callable[[], Database]) -> None:
        import psutil

        if self._opened is not open_database:
            # Its own word for its id: on Windows, the process that we started may be only a launcher.
            reply = self.ask(open_database, float("inf"))
            if isinstance(reply, Exception):
                raise reply
            self._opened, self._memory = open_database, psutil.Process(reply).memory_info

    def ask(self, request: object, seconds: float) -> Any:
        import psutil

        deadline = time.monotonic() + seconds
        with suppress(OSError):  # It has ended, as its reply will show.
            _send(request, self._process.stdin)
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                if (reply := self._replies.get(timeout=_POLL_SECONDS)) is _ENDED:
                    raise QueryRefused("The process that ran the query ended without an answer.")
                return reply
            with suppress(psutil.NoSuchProcess):
                if self._memory and self._memory().rss > _MOST_BYTES:
                    raise QueryRefused(TOO_MUCH_MEMORY)
        raise TimeoutError("The corpus did not answer in time.")

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        if self._process.stdin:
            with suppress(OSError):
                self._process.stdin.close()


def _send(message: object, pipe: IO[bytes] | None) -> None:
    assert pipe is not None
    pickle.dump(message, pipe)
    pipe.flush()


def _listen(pipe: IO[bytes], messages: "queue.SimpleQueue[Any]") -> None:
    with pipe, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(pipe))
    messages.put(_ENDED)


def _answer(requests: "queue.SimpleQueue[Any]") -> None:
    """A request is a way to open a database, or a query of the last one opened."""
    database: Database | None = None
    while True:
        try:
            if callable(request := requests.get()):
                if database:
                    database.close()
                database = request()
                _send(os.getpid(), sys.stdout.buffer)
            elif database:
                _send(_small_enough(database.rows(*request)), sys.stdout.buffer)
        except (TieoutError, TimeoutError) as error:
            _send(error, sys.stdout.buffer)


def _small_enough(rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    if sum(len(str(cell)) for row in rows for cell in row) > _MOST_CHARACTERS:
        raise QueryRefused(TOO_MUCH_MEMORY)
    return rows


def _serve() -> None:
    """Ends as soon as its parent does, even in the middle of a query."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.excepthook = lambda _: os._exit(1)
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_answer, args=(requests,), daemon=True).start()
    with suppress(EOFError):
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


if __name__ == "__main__":
    _serve()
