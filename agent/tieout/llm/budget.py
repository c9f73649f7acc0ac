"""Caps on tokens, cost and time, and the pace of calls. The runs of a batch share one Budget."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tieout.contracts.errors import Stopped, UsageError
from tieout.contracts.settings import Settings

POLL_SECONDS = 0.05
INTERRUPTED = "Interrupted."
_SHORTEST_REPLY = 200
_MILLION = 1_000_000


def cost_of(settings: Settings, input_tokens: int, output_tokens: int) -> float | None:
    if settings.input_price is None or settings.output_price is None:
        return None
    return (input_tokens * settings.input_price + output_tokens * settings.output_price) / _MILLION


class Allowance:
    """The calls that one task may make. A reply kept from before a resume counts as it did when it was made."""

    def __init__(self, most: float = math.inf) -> None:
        self.most = most
        self._made: dict[str, int] = {}

    @property
    def spent(self) -> int:
        return sum(self._made.copy().values())

    @property
    def left(self) -> float:
        return self.most - self.spent

    def count(self, request: str, calls: int) -> None:
        """`calls` are all that were made for the request so far."""
        self._made[request] = calls


class Budget:
    """Tokens and cost count from the start of a run, across resumes. Time counts from when the Budget is made."""

    def __init__(self, settings: Settings) -> None:
        if settings.max_cost is not None and cost_of(settings, 0, 0) is None:
            raise UsageError("--max-cost needs --input-price and --output-price: Tieout knows no prices of its own.")
        self._settings = settings
        self._started = time.monotonic()
        self._changed = threading.Condition()
        self._counted: set[str] = set()
        self._spent = (0, 0)
        self._in_flight: list[tuple[int, int]] = []
        self._alone = 0
        """Calls that are in flight alone, or are waiting to be."""
        self._next_call = 0.0
        self._halted: str | None = None

    def count(self, call: str, input_tokens: int, output_tokens: int) -> None:
        """A call counts once, however often its run is opened."""
        with self._changed:
            if call not in self._counted:
                self._counted.add(call)
                self._spent = (self._spent[0] + input_tokens, self._spent[1] + output_tokens)

    def pause(self, seconds: float) -> None:
        """The endpoint asked for a wait, which holds for every call."""
        with self._changed:
            self._next_call = max(self._next_call, time.monotonic() + seconds)

    def halt(self, reason: str) -> None:
        """No further call can succeed, in any run: the quota is spent, or the key is refused."""
        with self._changed:
            self._halted = self._halted or reason

    def check_time(self, after: float = 0) -> None:
        """Raises Stopped if the time is up, or will be after a wait."""
        cap = self._settings.max_seconds
        if cap is not None and time.monotonic() + after - self._started >= cap:
            raise Stopped(f"The time budget of {cap:g} seconds is spent. Resume to carry on.")

    @contextmanager
    def reserve(self, prompt_tokens: int, reply_tokens: int, cancel: threading.Event, alone: bool) -> Iterator[int]:
        """Wait for a turn, and hold the most that the call can use. Gives the length that its reply may have."""
        allowed = None
        try:
            with self._changed:
                self._alone += alone
                while (allowed := self._turn(prompt_tokens, reply_tokens, cancel, alone)) is None:
                    self._changed.wait(POLL_SECONDS)
                self._in_flight.append((prompt_tokens, allowed))
                if self._settings.calls_per_minute:
                    self._next_call = time.monotonic() + 60 / self._settings.calls_per_minute
            yield allowed
        finally:
            with self._changed:
                self._alone -= alone
                if allowed is not None:
                    self._in_flight.remove((prompt_tokens, allowed))
                self._changed.notify_all()

    def exhausted(self, prompt_tokens: int = 0) -> Stopped:
        """The error for a call that the tokens or the money left cannot pay for."""
        settings = self._settings
        by_tokens, by_cost = self._left(prompt_tokens)
        if by_tokens <= by_cost:
            return Stopped(
                f"The budget of {settings.max_tokens:,} tokens does not cover the next call ({sum(self._spent):,} are "
                "spent). Resume with a higher --max-tokens."
            )
        return Stopped(
            f"The cost budget of {settings.max_cost:g} does not cover the next call "
            f"({cost_of(settings, *self._spent):.4g} is spent). Resume with a higher --max-cost."
        )

    def _turn(self, prompt_tokens: int, reply_tokens: int, cancel: threading.Event, alone: bool) -> int | None:
        if cancel.is_set():
            raise Stopped(INTERRUPTED)
        if self._halted:
            raise Stopped(self._halted)
        wait = max(self._next_call - time.monotonic(), 0)
        self.check_time(after=wait)
        allowed = int(min(reply_tokens, *self._left(prompt_tokens)))
        # A call in flight seldom uses all that it holds, so wait for it before stopping or cutting a reply short.
        if allowed < reply_tokens and self._in_flight:
            return None
        if allowed < min(reply_tokens, _SHORTEST_REPLY):
            raise self.exhausted(prompt_tokens)
        most = 1 if alone else 0 if self._alone else self._settings.parallel_calls
        return None if wait or len(self._in_flight) >= most else allowed

    def _left(self, prompt_tokens: int) -> tuple[float, float]:
        """The tokens left for a reply, under the cap on tokens and under the cap on cost."""
        settings = self._settings
        read = self._spent[0] + prompt_tokens + sum(held for held, _ in self._in_flight)
        written = self._spent[1] + sum(held for _, held in self._in_flight)
        by_tokens = by_cost = float("inf")
        if settings.max_tokens is not None:
            by_tokens = settings.max_tokens - read - written
        if settings.max_cost is not None:
            money = settings.max_cost - (cost_of(settings, read, written) or 0)
            if settings.output_price:
                by_cost = money * _MILLION / settings.output_price
            elif money < 0:
                by_cost = 0
        return by_tokens, by_cost
