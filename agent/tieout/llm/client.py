"""The one model client: typed replies, asked once and kept."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from tieout.contracts.errors import BadReply, Stopped, UsageError
from tieout.contracts.run import Usage
from tieout.contracts.settings import Settings
from tieout.domain.folder import Domain
from tieout.llm.budget import INTERRUPTED, POLL_SECONDS, Allowance, Budget
from tieout.llm.call_log import Call, CallLog, key_of
from tieout.llm.caller import WAITS, Caller, Request
from tieout.llm.endpoint import endpoint_for
from tieout.llm.model import Item, Out, Reply
from tieout.llm.prompts import fragment, render
from tieout.llm.replies import WrongShape, read_reply
from tieout.llm.request_format import first_format
from tieout.llm.schemas import schema_of
from tieout.llm.tokens import CHARACTERS_PER_TOKEN

TRIES = 3
_INSTRUCTION_TOKENS = 1_500


class TooLarge(BadReply):
    """The prompt did not fit, or the reply did not. Less material might."""


def connect(
    settings: Settings,
    calls: Path | None,
    *,
    domain: Domain | None = None,
    budget: Budget | None = None,
    note: Callable[[str], None] | None = None,
    cancel: threading.Event | None = None,
    offline: bool = False,
    waits: Sequence[float] = WAITS,
) -> "Client":
    """Sends nothing yet. With `offline` it never does: each call ends as it did in `calls`, given up on or not."""
    if not settings.model:
        raise UsageError("No model is named: give --model.")
    note = note or (lambda message: None)
    cancel = cancel or threading.Event()
    budget = budget or Budget(settings)
    endpoint = endpoint_for(settings)
    log = CallLog(calls, settings, budget, note)
    if endpoint.unusable and log.empty and not offline:
        raise UsageError(endpoint.unusable)
    caller = Caller(settings, endpoint, budget, log, note, cancel, waits)
    return Client(settings, caller, log, note, cancel, offline, domain)


class Client:
    """A Model. Safe to share between threads."""

    calls_left = math.inf

    def __init__(
        self,
        settings: Settings,
        caller: Caller,
        log: CallLog,
        note: Callable[[str], None],
        cancel: threading.Event,
        offline: bool,
        domain: Domain | None = None,
    ) -> None:
        self._domain = domain
        self.name = settings.model or ""
        # Sizes follow from the settings alone, so that batches fall the same way on resume and replay.
        prompt_tokens = settings.context_tokens - min(first_format(settings).limit, settings.context_tokens // 3)
        self.room = int((prompt_tokens - min(_INSTRUCTION_TOKENS, prompt_tokens // 2)) * CHARACTERS_PER_TOKEN)
        self._largest = int(prompt_tokens * CHARACTERS_PER_TOKEN)
        self._workers = settings.parallel_calls
        self._caller = caller
        self._log = log
        self._note = note
        self._cancel = cancel
        self._offline = offline

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._caller.close()

    def usage(self) -> dict[str, Usage]:
        """By role, including the calls made before a resume."""
        return self._log.usage()

    def ask(
        self, prompt: str, reply: type[Reply], *, check: Callable[[Reply], None] | None = None, **variables: Any
    ) -> Reply:
        allowance = variables.pop("allowance", Allowance())
        if allowance.left < 1:
            self._note(f"A direct answer has a limit on calls, so it does without {prompt}.")
        return self._answer(self._request(prompt, reply, variables), reply, check, allowance, divisible=False)

    def ask_batches(
        self,
        prompt: str,
        reply: type[Reply],
        items: Sequence[Item],
        *,
        most: int | None = None,
        check: Callable[[Sequence[Item], Reply], None] | None = None,
        **variables: Any,
    ) -> list[tuple[Sequence[Item], Reply | None]]:
        allowance = variables.pop("allowance", Allowance())

        def answer(batch: Sequence[Item]) -> list[tuple[Sequence[Item], Reply | None]]:
            request = self._request(prompt, reply, variables | {"items": batch})
            divisible = len(batch) > 1
            if divisible and request.size > self._largest:
                return divided(batch, math.ceil(request.size / self._largest))
            try:
                checked = partial(check, batch) if check else None
                return [(batch, self._answer(request, reply, checked, allowance, divisible))]
            except BadReply as error:
                if divisible and isinstance(error, TooLarge):
                    self._note(f"{error} Splitting the batch of {len(batch)}.")
                    return divided(batch, 2)
                self._note(str(error))
                return [(batch, None)]

        def divided(batch: Sequence[Item], parts: int) -> list[tuple[Sequence[Item], Reply | None]]:
            parts = min(parts, len(batch))
            edges = [math.ceil(len(batch) * part / parts) for part in range(parts + 1)]
            batches = [batch[edges[part] : edges[part + 1]] for part in range(parts)]
            # Under a limit they go in turn, so that the same ones go without on replay.
            answers = self.each(answer, batches) if allowance.most == math.inf else map(answer, batches)
            return [pair for pairs in answers for pair in pairs]

        return divided(list(items), math.ceil(len(items) / (most or len(items)))) if items else []

    def each(self, work: Callable[[Item], Out], items: Sequence[Item]) -> list[Out]:
        """Every `each` has threads of its own, so one inside another cannot deadlock. The Budget limits the calls."""
        if len(items) <= 1:
            return [work(item) for item in items]
        pending = list(enumerate(items))[::-1]
        results: dict[int, Out] = {}
        errors: dict[int, BaseException] = {}

        def drain() -> None:
            while not errors and not self._cancel.is_set():
                try:
                    index, item = pending.pop()
                except IndexError:
                    return
                try:
                    results[index] = work(item)
                except BaseException as error:
                    errors[index] = error

        threads = [threading.Thread(target=drain, daemon=True) for _ in range(min(len(items), self._workers))]
        try:
            for thread in threads:
                thread.start()
            # After an error, the calls in flight are still paid for: let them finish and be kept.
            for thread in threads:
                while thread.is_alive() and not self._cancel.is_set():
                    thread.join(POLL_SECONDS)
        except KeyboardInterrupt:
            self._cancel.set()
            raise
        if failed := errors.copy():
            # A role may catch BadReply, which must not hide that the run has to stop.
            raise failed[min(failed, key=lambda index: (isinstance(failed[index], BadReply), index))]
        if len(results) < len(items):
            raise Stopped(INTERRUPTED)
        return [results[index] for index in range(len(items))]

    def _request(self, prompt: str, reply: type[BaseModel], variables: dict[str, object]) -> Request:
        system, user = render(prompt, variables, self._domain)
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        schema = schema_of(reply)
        return Request(key_of(self.name, prompt, messages, schema), prompt, reply.__name__, schema, messages)

    def _answer(
        self,
        request: Request,
        reply: type[Reply],
        check: Callable[[Reply], None] | None,
        allowance: Allowance,
        divisible: bool,
    ) -> Reply:
        if allowance.left < 1:
            raise BadReply(f"A direct answer has a limit on calls, and none was left for {request.prompt}.")
        accepted: list[Reply] = []

        def judge(text: str) -> str | None:
            try:
                answer = read_reply(text, reply)
                if check:
                    check(answer)
            except ValueError as error:
                if isinstance(error, WrongShape):
                    self._caller.spell_schema()
                return str(error)
            accepted.append(answer)
            return None

        with self._log.turn(request.key):
            earlier = self._made(request, allowance)
            for call in reversed(earlier):
                if call.outcome == "accepted" and judge(call.reply or "") is None:
                    return accepted[0]
            # A batch that was split stays split: the replies to its halves may already be kept.
            if earlier and (self._offline or allowance.left < 1 or (divisible and _oversized(earlier[-1]))):
                raise _given_up(earlier[-1])
            if self._offline:
                raise Stopped(f"The run cannot be replayed: calls/ holds no reply to this {request.prompt} prompt.")
            messages = request.messages
            for _ in range(TRIES):
                call = self._caller.call(replace(request, messages=messages), judge)
                self._made(request, allowance)
                if call.outcome == "accepted":
                    return accepted[0]
                is_final = call.outcome == "too_large" or call.reply is None or (divisible and _oversized(call))
                if is_final or allowance.left < 1:
                    break
                messages = self._sent_back(request, call)
            raise _given_up(call)

    def _made(self, request: Request, allowance: Allowance) -> list[Call]:
        """The calls for a request that were no fault of the endpoint's, which count against the allowance."""
        calls = [call for call in self._log.earlier(request.key) if call.outcome != "error"]
        allowance.count(request.key, len(calls))
        return calls

    def _sent_back(self, request: Request, call: Call) -> list[dict[str, str]]:
        """Only the last reply goes back, and only as much of it as fits, so that retries do not grow."""
        cut_off = call.outcome == "cut_off"
        shown = 300 if cut_off else max(self._largest - request.size, 300)
        complaint = fragment("_retry", {"cut_off": cut_off, "problem": call.problem})
        return [
            *request.messages,
            {"role": "assistant", "content": (call.reply or "")[:shown] or "…"},
            {"role": "user", "content": complaint},
        ]


def _oversized(call: Call) -> bool:
    return call.outcome in ("too_large", "cut_off")


def _given_up(call: Call) -> BadReply:
    error = TooLarge if _oversized(call) else BadReply
    return error(
        f"The model gave no usable reply to {call.prompt}: {(call.problem or 'it no longer fits').rstrip('.')}."
    )
