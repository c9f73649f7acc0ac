"""Work that outlasts a request. Nothing here need survive a restart: the run folder is the record."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tieout.contracts.errors import TieoutError

T = TypeVar("T")


@dataclass
class Job(Generic[T]):
    cancel: threading.Event = field(default_factory=threading.Event)
    done: threading.Event = field(default_factory=threading.Event)
    progress: str = ""
    share: float = 0
    """Of the work that is done, where that is known."""
    result: T | None = None
    error: str | None = None

    def tell(self, message: str) -> None:
        self.progress = message


class Jobs(Generic[T]):
    def __init__(self) -> None:
        self._jobs: dict[str, Job[T]] = {}
        self._lock = threading.Lock()

    def get(self, key: str) -> Job[T] | None:
        return self._jobs.get(key)

    def working(self, key: str) -> bool:
        job = self.get(key)
        return job is not None and not job.done.is_set()

    def begin(self, key: str, work: Callable[[Job[T]], T]) -> Job[T]:
        """Does nothing while the same key is still being worked on, as after a double click."""
        with self._lock:
            if not self.working(key):
                self._jobs[key] = job = Job[T]()
                threading.Thread(target=_carry_out, args=(job, work), daemon=True).start()
            return self._jobs[key]

    def forget_finished(self) -> None:
        with self._lock:
            self._jobs = {key: job for key, job in self._jobs.items() if not job.done.is_set()}

    def stop(self, seconds: float) -> None:
        """Ask every job to stop, and wait that long in all."""
        with self._lock:
            jobs = list(self._jobs.values())
        deadline = time.monotonic() + seconds
        for job in jobs:
            job.cancel.set()
        for job in jobs:
            job.done.wait(max(0, deadline - time.monotonic()))


def _carry_out(job: Job[T], work: Callable[[Job[T]], T]) -> None:
    try:
        job.result = work(job)
    except (TieoutError, OSError) as error:
        job.error = str(error)
    except Exception as error:
        # The thread would otherwise end unseen, and its page would never say why.
        logging.getLogger(__name__).exception("A background job failed")
        job.error = f"A fault in Tieout ended the work ({type(error).__name__}). The server's terminal has the details."
    finally:
        job.done.set()
