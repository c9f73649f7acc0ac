"""A publisher's web service: called no faster than it allows, and with its failures named."""

from collections import deque
from collections.abc import Callable, Mapping
from time import monotonic, sleep
from typing import Any, NamedTuple, Self

import httpx2

from tieout.contracts.errors import Stopped, UsageError

WAITS = (2.0, 5.0, 15.0, 45.0)
"""Seconds before each further try."""
_LONGEST_WAIT = 300
_TIMEOUT = 120


class Rate(NamedTuple):
    calls: int
    seconds: float


class Service:
    """No message holds the key, or an address that might."""

    def __init__(
        self, name: str, url: str, rate: Rate, key: str | None, key_setting: str, tell: Callable[[str], None]
    ) -> None:
        try:
            self._client = httpx2.Client(base_url=url, timeout=_TIMEOUT, headers={"User-Agent": "tieout"})
        except httpx2.InvalidURL as error:
            raise UsageError(f"The address of {name} is wrong: {error}") from None
        if self._client.base_url.scheme not in ("http", "https"):
            raise UsageError(f"The address of {name} must begin with https://.")
        if key and not (key.isascii() and key.isprintable()):
            raise UsageError(f"{key_setting} holds characters that no key has.")
        self.name, self.key, self._key_setting, self._rate, self._tell = name, key, key_setting, rate, tell
        self._calls: deque[float] = deque(maxlen=rate.calls)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def call(self, path: str, read: Callable[[bytes], Any], method: str = "GET", **request: Mapping[str, Any]) -> Any:
        """What `read` makes of the reply. It raises ValueError for one that is broken, which is asked for again."""
        for wait in (*WAITS, None):
            try:
                reply = self._send(method, path, request)
                self._refuse(reply)
                if reply.is_success:
                    return read(reply.content)
                trouble = "asks us to slow down" if reply.status_code == 429 else f"has failed ({reply.status_code})"
                asked = reply.headers.get("Retry-After", "")
                wait = max(float(asked), 0.1) if asked.isdecimal() and wait is not None else wait
            except httpx2.HTTPError as error:
                trouble = f"cannot be reached ({type(error).__name__})"
            except ValueError as error:
                trouble = f"sent a reply that cannot be read ({self._safe(str(error))})"
            if wait is None or wait > _LONGEST_WAIT:
                break
            self._tell(f"{self.name} {trouble}. Trying again in {wait:g} s")
            sleep(wait)
        raise Stopped(f"{self.name} {trouble}. What was fetched is in the corpus, and the same command goes on later.")

    def _send(self, method: str, path: str, request: Mapping[str, Any]) -> httpx2.Response:
        if len(self._calls) == self._rate.calls:
            pause = self._calls[0] + self._rate.seconds - monotonic()
            if pause > 5:
                self._tell(f"Waiting {pause:.0f} s, to keep to the rate that {self.name} allows")
            sleep(max(pause, 0))
        try:
            return self._client.request(method, path, **request)
        finally:
            self._calls.append(monotonic())

    def _refuse(self, reply: httpx2.Response) -> None:
        """For a failure that another try would not mend."""
        status = reply.status_code
        if status in (401, 403):
            raise UsageError(f"{self.name} refused the request ({status}). Check {self._key_setting}.")
        if reply.is_redirect:  # following it could take the key to another host
            raise UsageError(f"{self.name} has moved ({status}). Give its new address with --url.")
        if reply.is_client_error and status not in (408, 429):
            raise UsageError(f"{self.name} refused the request ({status}): {self._safe(reply.text)}")

    def _safe(self, text: str) -> str:
        return " ".join((text.replace(self.key, "[key]") if self.key else text).split())[:300]
