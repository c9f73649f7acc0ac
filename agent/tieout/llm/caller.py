"""Getting one reply out of an endpoint: waiting, adapting to what it rejects, and knowing when to stop."""

import json
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tieout.contracts.errors import Stopped, UsageError
from tieout.contracts.settings import Settings
from tieout.llm import tokens
from tieout.llm.budget import Budget
from tieout.llm.dialect import (
    Completion,
    Dialect,
    Message,
    adapt,
    make_room,
    read_completion,
    request_body,
    to_responses,
)
from tieout.llm.endpoint import Endpoint
from tieout.llm.ledger import Call, Ledger, Outcome
from tieout.llm.replies import only_padded
from tieout.llm.troubles import Trouble, diagnose
from tieout.llm.wire import INTERRUPTED, Wire

WAITS = (0.5, 1.5, 4.0, 8.0)
"""Seconds before each new try after a fault that may pass."""
_RETRIES = {"silent": 1, "page": 1, "busy": 8}
_LONGEST_WAIT = 300


@dataclass(frozen=True)
class Request:
    key: str
    prompt: str
    name: str
    schema: dict[str, Any]
    messages: list[Message]

    @property
    def size(self) -> int:
        return sum(len(message["content"]) for message in self.messages) + len(json.dumps(self.schema))


class Caller:
    def __init__(
        self,
        settings: Settings,
        endpoint: Endpoint,
        budget: Budget,
        ledger: Ledger,
        note: Callable[[str], None],
        cancel: threading.Event,
        waits: Sequence[float],
    ) -> None:
        self.reply_tokens = min(settings.reply_tokens, settings.context_tokens // 3)
        self._model = settings.model or ""
        self._endpoint = endpoint
        self._budget = budget
        self._ledger = ledger
        self._note = note
        self._cancel = cancel
        self._waits = waits
        self._wire = Wire(endpoint, settings.call_seconds)
        self._lock = threading.Lock()
        self._dialect = Dialect()
        self._said: set[str] = set()
        self._outage: str | None = None
        self._not_found: Trouble | None = None
        self._last_answer: Call | None = None

    def call(self, request: Request, judge: Callable[[str], str | None]) -> Call:
        """The call as it was kept, whose outcome is never `error`. `judge` gives the fault in a whole reply, if any."""
        if self._endpoint.unusable:
            raise UsageError(self._endpoint.unusable)
        # Before any turn is taken, or calls that were spaced out would queue up behind the import.
        self._wire.open()
        failures: Counter[str] = Counter()
        while True:
            if self._outage:
                raise Stopped(self._outage)
            dialect, answered = self._dialect, self._last_answer
            call, trouble = self._attempt(request, dialect, judge)
            if trouble is None or call.outcome != "error":
                self._not_found, self._last_answer = None, call
                return call
            if trouble.kind == "silent" and self._last_answer is not answered:
                # A server that answers one call at a time was busy with the others, which is no outage.
                continue
            if trouble.kind == "adapted" or (
                trouble.kind in ("rejected", "passing") and self._adapted(dialect, trouble)
            ):
                continue
            failures[trouble.kind] += 1
            if trouble.kind == "rejected" and self._not_found:
                trouble = self._not_found
            self._wait(trouble, failures[trouble.kind])

    def spell_schema(self) -> None:
        """A reply of the wrong shape shows that the endpoint does not enforce the schema, and may not show it."""
        with self._lock:
            self._dialect = replace(self._dialect, spell_schema=True)

    def close(self) -> None:
        self._wire.close()

    def _attempt(
        self, request: Request, dialect: Dialect, judge: Callable[[str], str | None]
    ) -> tuple[Call, Trouble | None]:
        chat = dialect.api == "chat"
        url = f"{self._endpoint.url}/chat/completions" if chat else f"{self._endpoint.responses_url}/responses"
        with self._budget.reserve(tokens.at_most(request.size), self.reply_tokens, self._cancel) as allowed:
            body = request_body(dialect, self._model, request.messages, request.name, request.schema, allowed)
            started = time.monotonic()
            response = self._wire.post(url, body, self._cancel)
            seconds = round(time.monotonic() - started, 3)
            call = Call(
                key=request.key, prompt=request.prompt, endpoint=url, outcome="error", request=body, seconds=seconds
            )
            completion = read_completion(response.text) if response.status == 200 else None
            if completion is None:
                trouble = diagnose(replace(response, text=self._endpoint.redact(response.text)))
                if trouble.kind == "too_large" and self._make_room(dialect, trouble, request):
                    trouble = replace(trouble, kind="adapted")
                call = self._failed(call, trouble)
                self._ledger.keep(call)
                return call, trouble
            call = self._answered(call, request, completion, judge)
            if call.outcome == "cut_off" and allowed < self.reply_tokens:
                self._ledger.keep(call.model_copy(update={"outcome": "error", "problem": "the budget cut it off"}))
                raise self._budget.exhausted()
            # Kept while the reservation is held, so that the tokens are never uncounted.
            self._ledger.keep(call)
            return call, None

    def _failed(self, call: Call, trouble: Trouble) -> Call:
        outcome: Outcome = "error"
        problem = trouble.message
        if trouble.kind == "too_large":
            outcome, problem = "too_large", f"the request was too large; lower --context-tokens ({problem})"
        elif trouble.kind == "filtered":
            outcome, problem = "rejected", f"the endpoint refused it ({problem})"
        return call.model_copy(update={"outcome": outcome, "problem": problem})

    def _answered(
        self, call: Call, request: Request, completion: Completion, judge: Callable[[str], str | None]
    ) -> Call:
        counted, text = completion.input_tokens, completion.text
        short = counted is not None and tokens.too_few(counted, "".join(m["content"] for m in request.messages))
        if counted is None or (short and counted < tokens.SMALLEST_CONTEXT):
            self._say("The endpoint gives no true token counts, so usage is rough and a cut prompt cannot be seen.")
            short = False
        outcome: Outcome = "rejected"
        problem: str | None
        if short:
            outcome = "too_large"
            problem = f"the endpoint read only {counted:,} tokens of the prompt; give --context-tokens {counted}"
        elif completion.refusal:
            problem = f"the model refused: {self._endpoint.redact(completion.refusal)[:300]}"
        elif completion.cut_off and not only_padded(text):
            outcome, problem = "cut_off", "the reply was cut off at the token limit"
        elif (problem := judge(text)) is None:
            outcome = "accepted"
        update = {
            "outcome": outcome,
            "problem": problem,
            "reply": text.rstrip(),
            "input_tokens": counted or tokens.about(request.size),
            "output_tokens": completion.output_tokens or tokens.about(len(text)),
            "estimated": counted is None or completion.output_tokens is None,
        }
        return call.model_copy(update=update)

    def _adapted(self, used: Dialect, trouble: Trouble) -> bool:
        adapted, change = adapt(used, trouble.status, trouble.detail, self.reply_tokens) or (None, "")
        if adapted:
            self._say(f"The endpoint does not take the usual request: {change}.")
        elif used.api == "chat" and trouble.status in (404, 405):
            # A server that has only the Responses API may not say so. If that fails too, this is the error to show.
            adapted, self._not_found = to_responses(used), trouble
        else:
            return False
        self._learn(used, adapted)
        return True

    def _make_room(self, used: Dialect, trouble: Trouble, request: Request) -> bool:
        change = make_room(used, trouble.detail, self.reply_tokens, tokens.at_most(request.size))
        if change:
            self._say(f"The endpoint does not take the usual request: {change[1]}.")
            self._learn(used, change[0])
        return change is not None

    def _learn(self, used: Dialect, adapted: Dialect) -> None:
        with self._lock:
            # Calls side by side meet the same error. The first one adapts, and the others just try again.
            if self._dialect == used:
                self._dialect = adapted

    def _wait(self, trouble: Trouble, failures: int) -> None:
        """Wait before the next try, or raise Stopped if there is to be none."""
        retries = _RETRIES.get(trouble.kind, len(self._waits) if trouble.kind == "passing" else 0)
        seconds = trouble.wait
        if seconds is None:
            seconds = self._waits[min(failures, len(self._waits)) - 1] * (3 if trouble.kind == "busy" else 1)
        if failures > retries or seconds > _LONGEST_WAIT:
            reason = self._reason(trouble, seconds)
            if trouble.kind in ("quota", "key"):
                self._budget.halt(reason)
            self._outage = self._outage or reason
            raise Stopped(reason)
        self._budget.check_time(after=seconds)
        self._note(f"The endpoint failed ({trouble.message}). Trying again in {seconds:.3g} s.")
        if trouble.kind == "busy":
            self._budget.pause(seconds)
        elif self._cancel.wait(seconds):
            raise Stopped(INTERRUPTED)

    def _reason(self, trouble: Trouble, seconds: float) -> str:
        key = "Check the key" if self._endpoint.headers else "No key was sent: set TIEOUT_API_KEY"
        what, remedy = {
            "passing": ("is not answering", "Resume when it is back."),
            "silent": ("is not answering", "Resume when it is back, or raise --call-seconds."),
            "busy": (f"is rate-limiting, and wants a wait of {seconds:.0f} s", "Resume later."),
            "quota": ("says that the quota is spent", "Resume when there is more."),
            "key": ("refused access", f"{key}, then resume."),
            "moved": ("redirects, and Tieout follows no redirect", "Give the final address as --base-url."),
            "page": ("sent something other than a model's reply", "Check --base-url, then resume."),
        }.get(trouble.kind, ("rejected the request", "Check --model and --base-url, then resume."))
        return f"The endpoint {self._endpoint.url} {what} ({trouble.message}). {remedy}"

    def _say(self, message: str) -> None:
        with self._lock:
            new = message not in self._said
            self._said.add(message)
        if new:
            self._note(message)
