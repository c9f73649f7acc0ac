"""Getting one reply out of an endpoint: waiting, adapting to what it rejects, and knowing when to stop."""

import json
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from tieout.contracts.errors import Stopped, UsageError
from tieout.contracts.settings import Settings
from tieout.llm import tokens
from tieout.llm.budget import INTERRUPTED, Budget
from tieout.llm.call_log import Call, CallLog, Outcome
from tieout.llm.completion import Completion
from tieout.llm.endpoint import Endpoint
from tieout.llm.failures import Failure, diagnose
from tieout.llm.replies import answer_in, only_padded
from tieout.llm.request_format import Message, RequestFormat, adapt, first_format, make_room, request_body, to_responses
from tieout.llm.transport import Response, Transport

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
        log: CallLog,
        note: Callable[[str], None],
        cancel: threading.Event,
        waits: Sequence[float],
    ) -> None:
        self._model = settings.model or ""
        self._endpoint = endpoint
        self._budget = budget
        self._log = log
        self._note = note
        self._cancel = cancel
        self._waits = waits
        self._transport = Transport(endpoint, settings.call_seconds)
        self._lock = threading.Lock()
        self._form = first_format(settings)
        self._trial = threading.Lock()
        self._tried_limit = self._form.limit
        """The highest limit on a reply that calls may use side by side."""
        self._said: set[str] = set()
        self._outage: str | None = None
        self._not_found: Failure | None = None
        self._last_answer: Call | None = None

    def call(self, request: Request, judge: Callable[[str], str | None]) -> Call:
        """The call as it was kept, whose outcome is never `error`. `judge` gives the fault in a whole reply, if any."""
        if self._endpoint.unusable:
            raise UsageError(self._endpoint.unusable)
        # Before any turn is taken, or calls that were spaced out would queue up behind the import.
        self._transport.open()
        failures: Counter[str] = Counter()
        alone = False
        while True:
            with self._turn():
                form, answered = self._form, self._last_answer
                call, failure = self._attempt(request, form, judge, alone)
                if failure and failure.kind == "reply_limit":
                    self._raise_limit(form)
                    continue
                if call.outcome != "error":
                    self._tried_limit = max(self._tried_limit, form.limit)
            if failure is None or call.outcome != "error":
                self._not_found, self._last_answer = None, call
                return call
            if failure.kind == "context_full":
                alone = True
                continue
            if failure.kind == "silent" and self._last_answer is not answered:
                # A server that answers one call at a time was busy with the others, which is no outage.
                continue
            if failure.kind == "adapted" or (failure.kind in ("rejected", "passing") and self._adapted(form, failure)):
                continue
            failures[failure.kind] += 1
            if failure.kind == "rejected" and self._not_found:
                failure = self._not_found
            self._wait(failure, failures[failure.kind])

    def spell_schema(self) -> None:
        """A reply of the wrong shape shows that the endpoint does not enforce the schema, and may not show it."""
        with self._lock:
            self._form = replace(self._form, spell_schema=True)

    def close(self) -> None:
        self._transport.close()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """One call tries a raised limit before the others do, so that endless reasoning is paid for once."""
        with self._trial:
            if self._outage:
                raise Stopped(self._outage)
            if self._form.limit > self._tried_limit:
                yield
                return
        yield

    def _attempt(
        self, request: Request, form: RequestFormat, judge: Callable[[str], str | None], alone: bool
    ) -> tuple[Call, Failure | None]:
        chat = form.api == "chat"
        url = f"{self._endpoint.url}/chat/completions" if chat else f"{self._endpoint.responses_url}/responses"
        with self._budget.reserve(tokens.at_most(request.size), form.limit, self._cancel, alone) as allowed:
            body = request_body(form, self._model, request.messages, request.name, request.schema, allowed)
            started = time.monotonic()
            response = self._transport.post(form.api, body, self._cancel)
            seconds = round(time.monotonic() - started, 3)
            call = Call(
                key=request.key, prompt=request.prompt, endpoint=url, outcome="error", request=body, seconds=seconds
            )
            failure = None
            if response.completion:
                call = self._answered(call, request, response.completion, judge)
                if call.outcome == "cut_off" and _mostly_reasoning(response.completion):
                    failure = Failure("reply_limit", response.status, "reasoning used up the limit on the reply")
            else:
                failure = self._failure(response, form, request, alone)
                if failure.kind == "reply_limit":  # It reports no usage, though it wrote all that it was allowed.
                    spent = {"input_tokens": tokens.about(request.size), "output_tokens": allowed, "estimated": True}
                    call = call.model_copy(update={"reply": "", **spent})
            at_limit = call.outcome == "cut_off" or (failure is not None and failure.kind == "reply_limit")
            if at_limit and allowed < form.limit:
                self._log.keep(call.model_copy(update={"outcome": "error", "problem": "the budget cut it off"}))
                raise self._budget.exhausted()
            call = self._failed(call, failure) if failure else call
            # Kept while the reservation is held, so that the tokens are never uncounted.
            self._log.keep(call)
            return call, failure

    def _failure(self, response: Response, form: RequestFormat, request: Request, alone: bool) -> Failure:
        failure = diagnose(replace(response, text=self._endpoint.redact(response.text)))
        if failure.kind == "context_full" and alone:
            return replace(failure, kind="too_large")
        if failure.kind == "too_large" and self._make_room(form, failure, request):
            return replace(failure, kind="adapted")
        return failure

    def _raise_limit(self, used: RequestFormat) -> None:
        """A smaller batch would not help: a model thinks about as long over half the material."""
        if used.limit_name and used.limit < used.highest_limit:
            limit = min(used.limit * 4, used.highest_limit)
            self._say(
                f"The model's reasoning used up the reply limit of {used.limit:,} tokens. Raising it to {limit:,}."
            )
            self._learn(used, replace(used, limit=limit))
            return
        self._outage = (
            f"The model's reasoning used up the reply limit of {used.limit:,} tokens. "
            "Resume with a higher --reply-tokens (the setting reply_tokens), or a lower --reasoning-effort."
        )
        self._budget.halt(self._outage)
        raise Stopped(self._outage)

    def _failed(self, call: Call, failure: Failure) -> Call:
        outcome: Outcome = "error"
        problem = failure.message
        if failure.kind == "too_large":
            outcome, problem = "too_large", f"the request was too large; lower --context-tokens ({problem})"
        elif failure.kind == "filtered":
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

    def _adapted(self, used: RequestFormat, failure: Failure) -> bool:
        adapted, change = adapt(used, failure.status, failure.detail) or (None, "")
        if adapted:
            self._say(f"The endpoint does not take the usual request: {change}.")
        elif used.api == "chat" and failure.status in (404, 405):
            # A server that has only the Responses API may not say so. If that fails too, this is the error to show.
            adapted, self._not_found = to_responses(used), failure
        else:
            return False
        self._learn(used, adapted)
        return True

    def _make_room(self, used: RequestFormat, failure: Failure, request: Request) -> bool:
        change = make_room(used, failure.detail, tokens.at_most(request.size))
        if change:
            self._say(f"The endpoint does not take the usual request: {change[1]}.")
            self._learn(used, change[0])
        return change is not None

    def _learn(self, used: RequestFormat, adapted: RequestFormat) -> None:
        with self._lock:
            # Calls side by side meet the same error. The first one adapts, and the others just try again.
            if self._form == used:
                self._form = adapted

    def _wait(self, failure: Failure, failures: int) -> None:
        """Wait before the next try, or raise Stopped if there is to be none."""
        retries = _RETRIES.get(failure.kind, len(self._waits) if failure.kind == "passing" else 0)
        seconds = failure.wait
        if seconds is None:
            seconds = self._waits[min(failures, len(self._waits)) - 1] * (3 if failure.kind == "busy" else 1)
        if failures > retries or seconds > _LONGEST_WAIT:
            reason = self._reason(failure, seconds)
            if failure.kind in ("quota", "key"):
                self._budget.halt(reason)
            self._outage = self._outage or reason
            raise Stopped(reason)
        self._budget.check_time(after=seconds)
        self._note(f"The endpoint failed ({failure.message}). Trying again in {seconds:.3g} s.")
        if failure.kind == "busy":
            self._budget.pause(seconds)
        elif self._cancel.wait(seconds):
            raise Stopped(INTERRUPTED)

    def _reason(self, failure: Failure, seconds: float) -> str:
        key = "Check the key" if self._endpoint.headers else "No key was sent: set TIEOUT_API_KEY"
        what, remedy = {
            "passing": ("is not answering", "Resume when it is back."),
            "silent": ("is not answering", "Resume when it is back, or raise --call-seconds."),
            "busy": (f"is rate-limiting, and wants a wait of {seconds:.0f} s", "Resume later."),
            "quota": ("says that the quota is spent", "Resume when there is more."),
            "key": ("refused access", f"{key}, then resume."),
            "moved": ("redirects, and Tieout follows no redirect", "Give the final address as --base-url."),
            "page": ("sent something other than a model's reply", "Check --base-url, then resume."),
        }.get(failure.kind, ("rejected the request", "Check --model and --base-url, then resume."))
        return f"The endpoint {self._endpoint.url} {what} ({failure.message}). {remedy}"

    def _say(self, message: str) -> None:
        with self._lock:
            new = message not in self._said
            self._said.add(message)
        if new:
            self._note(message)


def _mostly_reasoning(reply: Completion) -> bool:
    """Whether a reply that was cut off had no answer yet, or spent three quarters of its tokens before it began."""
    answer = answer_in(reply.text)
    padding = len(reply.text) - len(reply.text.rstrip())
    return not answer or (reply.output_tokens or 0) > 4 * (tokens.at_most(len(answer)) + padding)
