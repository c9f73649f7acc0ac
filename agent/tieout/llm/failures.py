"""What a response that holds no reply means."""

import json
import math
import re
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal

from tieout.llm.transport import Response

Kind = Literal[
    "passing",
    "silent",
    "busy",
    "too_large",
    "context_full",  # This call was too large, or those beside it took the room.
    "reply_limit",  # Reasoning used it up.
    "quota",
    "key",
    "filtered",
    "moved",
    "page",
    "rejected",
    "adapted",
]

_QUOTA = re.compile(
    r"insufficient_quota|exceeded your current quota|billing_hard_limit|billing_not_active|credit balance"
    r"|insufficient (?:credit|balance|funds)|out of credits|budget has been exceeded"
)
_LASTING_QUOTA = re.compile(r"insufficient_quota|perday|per_day|limit: 0\b")
_PASSING_QUOTA = re.compile(r"perminute|per_minute")
_MODERATED = re.compile(r"moderation|was flagged|flagged_input")
_REPLY_LIMIT = re.compile(r"output limit was reached")
_CONTEXT_FULL = re.compile(r"context size has been exceeded")
_TOO_LARGE = re.compile(
    r"request too large|request_too_large|context[_ ](?:length|window|size)|maximum context|too many (?:input )?tokens"
    r"|(?:prompt|input|request|message)s? (?:is |are |was )?too (?:long|large)|reduce (?:the length|your message)"
    r"|input token count|tokens must be reduced"
)
_FILTERED = re.compile(r"content[_ ](?:filter|policy|management policy)|invalid_prompt")
_TRY_AGAIN = re.compile(r"(?:try again in|retry after|retry in|retrydelay\W+?) ?(\d+(?:\.\d+)?) ?(ms|s)")
_SHOWN = 400


@dataclass(frozen=True)
class Failure:
    kind: Kind
    status: int
    message: str
    """For the user."""
    detail: str = ""
    """The message with the error's code and parameter."""
    wait: float | None = None


def diagnose(response: Response) -> Failure:
    if response.status == 0:
        return Failure("silent" if response.timed_out else "passing", 0, response.text)
    status, message, detail = _error_in(response)
    wait = _retry_after(response.headers, detail.lower())
    shown = f"HTTP {response.status}: {message[:_SHOWN]}".rstrip(": ")
    return Failure(_kind(status, detail.lower(), wait), status, shown, detail, wait)


def _kind(status: int, error: str, wait: float | None) -> Kind:
    signs: tuple[tuple[Kind, object], ...] = (
        ("page", status < 300),
        ("moved", status < 400),
        # Early, because the error quotes the prompt, which may hold any of the words below.
        ("filtered", status == 403 and _MODERATED.search(error)),
        ("quota", status == 402 or _is_spent(error, wait)),
        ("key", status in (401, 403, 407)),
        ("reply_limit", _REPLY_LIMIT.search(error)),
        ("context_full", _CONTEXT_FULL.search(error)),
        # "Too many tokens, please wait" with a 429 is a rate limit, unless it says that waiting cannot help.
        ("too_large", status == 413 or (_TOO_LARGE.search(error) and (status != 429 or "too many" not in error))),
        ("busy", status == 429),
        ("filtered", _FILTERED.search(error)),
        ("passing", status >= 500 or status in (408, 409, 425)),
    )
    return next((kind for kind, is_shown in signs if is_shown), "rejected")


def _is_spent(error: str, wait: float | None) -> bool:
    """Gemini words its limit for a minute as OpenAI words a spent quota, and names a wait even for the day's limit."""
    passes = wait is not None or _PASSING_QUOTA.search(error)
    return bool(_QUOTA.search(error) and (_LASTING_QUOTA.search(error) or not passes))


def _error_in(response: Response) -> tuple[int, str, str]:
    try:
        body = json.loads(response.text)
    except (ValueError, RecursionError):
        if response.text.lstrip().startswith("<"):
            title = re.search(r"<title>([^<]{1,100})</title>", response.text, re.IGNORECASE)
            return response.status, "a web page" + (f" titled “{_line(title[1])}”" if title else ""), ""
        return response.status, _line(response.text), response.text
    body = body[0] if isinstance(body, list) and body else body
    error = body.get("error", body) if isinstance(body, dict) else body
    status = response.status
    if status == 200 and error and error is not body:
        # Some gateways send their errors with status 200.
        code = error.get("code") if isinstance(error, dict) else None
        status = code if isinstance(code, int) and code >= 400 else 500
    message = error.get("message") if isinstance(error, dict) else error
    detail = json.dumps(error)
    return status, _line(message if isinstance(message, str) else detail), detail


def _retry_after(headers: dict[str, str], error: str) -> float | None:
    for name, scale in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if name not in headers:
            continue
        try:
            seconds = float(headers[name]) * scale
        except ValueError:
            try:
                seconds = parsedate_to_datetime(headers[name]).timestamp() - time.time()
            except ValueError:
                continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    if said := _TRY_AGAIN.search(error):
        return float(said[1]) * (0.001 if said[2] == "ms" else 1)
    return None


def _line(text: str) -> str:
    return " ".join(text.encode("utf-8", "replace").decode("utf-8").split())
