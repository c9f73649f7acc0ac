"""One HTTP request to the endpoint, which can be walked away from."""

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tieout.contracts.errors import Stopped, UsageError
from tieout.llm.budget import INTERRUPTED, POLL_SECONDS
from tieout.llm.completion import Completion, from_chat, from_responses
from tieout.llm.endpoint import Endpoint
from tieout.llm.request_format import Api

if TYPE_CHECKING:
    import httpx2
    import openai

_PLAIN_HEADERS = ("host", "content-length", "x-stainless-raw-response")
"""The last is a flag that the SDK sets for itself, and reads back."""


@dataclass(frozen=True)
class Response:
    status: int
    """0: no response came, and `text` says why."""
    text: str
    headers: dict[str, str] = field(default_factory=dict)
    timed_out: bool = False
    completion: Completion | None = None


class Transport:
    def __init__(self, endpoint: Endpoint, seconds: float) -> None:
        self._endpoint = endpoint
        self._seconds = seconds
        self._lock = threading.Lock()
        self._sdk: openai.OpenAI | None = None

    def post(self, api: Api, body: dict[str, Any], cancel: threading.Event) -> Response:
        """The time limit is on the whole reply, so a server that trickles cannot hold the run either."""
        sdk = self.open()
        outcome: queue.SimpleQueue[Response | Exception] = queue.SimpleQueue()

        def send() -> None:
            try:
                outcome.put(self._send(sdk, api, body))
            except Exception as error:
                outcome.put(error)

        # A daemon, so that Ctrl-C ends the process without waiting for the reply.
        threading.Thread(target=send, daemon=True).start()
        deadline = time.monotonic() + self._seconds
        while time.monotonic() < deadline:
            try:
                response = outcome.get(timeout=POLL_SECONDS)
            except queue.Empty:
                if cancel.is_set():
                    raise Stopped(INTERRUPTED) from None
                continue
            if isinstance(response, Exception):
                raise response
            return response
        return self._silence()

    def close(self) -> None:
        with self._lock:
            if self._sdk is not None:
                self._sdk.close()
                self._sdk = None

    def _send(self, sdk: "openai.OpenAI", api: Api, body: dict[str, Any]) -> Response:
        import httpx2
        import openai

        try:
            if api == "chat":
                chat = sdk.chat.completions.with_raw_response.create(**body)
                return _response(chat.http_response, lambda: from_chat(chat.parse()))
            reply = sdk.with_options(base_url=self._endpoint.responses_url).responses.with_raw_response.create(**body)
            return _response(reply.http_response, lambda: from_responses(reply.parse()))
        except openai.APIStatusError as error:
            return _response(error.response, lambda: None)
        except openai.APITimeoutError:
            return self._silence()
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            return Response(0, self._endpoint.redact(str(error.__cause__ or error)))
        except httpx2.InvalidURL as error:
            raise UsageError(f"--base-url is not a valid address: {self._endpoint.redact(str(error))}") from None

    def _silence(self) -> Response:
        return Response(0, f"no reply within {self._seconds:g} seconds", timed_out=True)

    def open(self) -> "openai.OpenAI":
        """The SDK is slow to import, and a replay never needs it."""
        with self._lock:
            if self._sdk is None:
                import openai

                try:
                    http = openai.DefaultHttpxClient(
                        follow_redirects=False,
                        # With trust_env, a proxy variable would send even loopback traffic off the machine.
                        trust_env=not self._endpoint.local,
                        event_hooks={"request": [self._own_headers]},
                    )
                except (ImportError, ValueError, OSError) as error:
                    kind = type(error).__name__
                    raise UsageError(f"The proxy or certificate variables cannot be used ({kind}).") from None
                self._sdk = openai.OpenAI(
                    api_key="unused",
                    base_url=self._endpoint.url,
                    default_query=self._endpoint.query,
                    timeout=self._seconds,
                    max_retries=0,
                    http_client=http,
                )
                self._sdk.chat.completions.with_raw_response  # noqa: B018  # The SDK imports this part at first use.
            return self._sdk

    def _own_headers(self, request: "httpx2.Request") -> None:
        """The SDK adds an organisation, a project and any header at all from the environment. None of it goes out."""
        for name in list(request.headers):
            if name.lower() not in _PLAIN_HEADERS:
                del request.headers[name]
        request.headers.update({"Content-Type": "application/json", "Accept": "application/json"})
        request.headers.update({"User-Agent": "tieout", **self._endpoint.headers})


def _response(http: "httpx2.Response", read: Callable[[], Completion | None]) -> Response:
    try:
        completion = read()
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        completion = None  # A web page, or an error that a gateway sent with status 200.
    return Response(http.status_code, http.text, dict(http.headers), completion=completion)
