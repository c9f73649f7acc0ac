"""calls/: every request and what came of it, one file each."""

import hashlib
import json
import threading
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from tieout.contracts.base import Record
from tieout.contracts.files import write_atomically
from tieout.contracts.run import Usage
from tieout.contracts.settings import Settings
from tieout.llm.budget import Budget, cost_of

Outcome = Literal["accepted", "rejected", "cut_off", "too_large", "error"]


class Call(Record):
    key: str
    """A hash of what was asked. Retries and adapted parameters leave it as it is."""
    attempt: int = 0
    prompt: str
    endpoint: str
    outcome: Outcome
    """Only an accepted reply is ever used again. An error is the endpoint's, and says nothing about the prompt."""
    problem: str | None = None
    request: dict[str, Any]
    reply: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    """The endpoint gave no token counts."""
    seconds: float = 0

    @property
    def file_name(self) -> str:
        return f"{self.prompt.replace('/', '-')}-{self.key}-{self.attempt}.json"


def key_of(*logical_request: object) -> str:
    return hashlib.sha256(json.dumps(logical_request, sort_keys=True).encode()).hexdigest()[:16]


class CallLog:
    """Usage is always the sum of the files, so a resumed run neither loses a call nor counts one twice."""

    def __init__(self, folder: Path | None, settings: Settings, budget: Budget, note: Callable[[str], None]) -> None:
        self._folder = folder
        self._settings = settings
        self._budget = budget
        self._name = str(folder.resolve()) if folder else uuid.uuid4().hex
        self._lock = threading.Lock()
        self._calls: dict[str, list[Call]] = {}
        self._turns: dict[str, threading.Lock] = {}
        kept = []
        for path in sorted(folder.glob("*.json")) if folder else []:
            try:
                kept.append(Call.model_validate_json(path.read_bytes()))
            except ValidationError:
                note(f"calls/{path.name} is damaged, so that call will be made again if it is needed.")
        for call in sorted(kept, key=lambda call: call.attempt):
            self._add(call)

    @property
    def empty(self) -> bool:
        return not self._calls

    def turn(self, key: str) -> threading.Lock:
        """Two tasks that ask the same thing at once get one call and the same reply, as they would on replay."""
        with self._lock:
            return self._turns.setdefault(key, threading.Lock())

    def earlier(self, key: str) -> list[Call]:
        """Oldest first. Without a folder, nothing is used again."""
        with self._lock:
            return list(self._calls.get(key, [])) if self._folder else []

    def keep(self, call: Call) -> None:
        with self._lock:
            attempt = max((earlier.attempt for earlier in self._calls.get(call.key, [])), default=0) + 1
            call = call.model_copy(update={"attempt": attempt})
            self._add(call)
        if self._folder:
            write_atomically(self._folder / call.file_name, call.model_dump_json(indent=1) + "\n")

    def usage(self) -> dict[str, Usage]:
        """By role. A request that got no reply is kept, but is not counted as a call."""
        by_role: dict[str, list[Call]] = {}
        with self._lock:
            for call in (call for calls in self._calls.values() for call in calls if call.reply is not None):
                by_role.setdefault(call.prompt.partition("/")[0], []).append(call)
        usage = {}
        for role, calls in sorted(by_role.items()):
            read, written = sum(call.input_tokens for call in calls), sum(call.output_tokens for call in calls)
            cost = cost_of(self._settings, read, written)
            usage[role] = Usage(calls=len(calls), input_tokens=read, output_tokens=written, cost=cost)
        return usage

    def _add(self, call: Call) -> None:
        self._calls.setdefault(call.key, []).append(call)
        self._budget.count(f"{self._name}/{call.file_name}", call.input_tokens, call.output_tokens)
