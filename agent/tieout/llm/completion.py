"""A model's reply, the same from either of OpenAI's APIs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from openai.types.chat import ChatCompletion
    from openai.types.responses import Response

_FILTERS = ("content_filter", "safety", "recitation", "prohibited_content")


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool = False
    refusal: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    """Reasoning included."""


def from_chat(reply: "ChatCompletion") -> Completion | None:
    """The SDK does not validate a reply, so any part that its types promise may be missing."""
    choice, usage = reply.choices[0], reply.usage
    message, finish = choice.message, (choice.finish_reason or "").lower()
    if finish == "error":
        return None
    content: Any = (message and message.content) or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    refusal = message.refusal if message else None
    if finish.startswith(_FILTERS):
        refusal = refusal or f"its content filter stopped the reply ({choice.finish_reason})"
    read, written = _counts(usage.prompt_tokens, usage.completion_tokens, usage.total_tokens) if usage else (None, None)
    cut_off = finish in ("length", "max_tokens", "model_length")
    return Completion(_text(content), cut_off, _text(refusal) if refusal else None, read, written)


def from_responses(reply: "Response") -> Completion | None:
    if reply.error:
        return None
    parts = [part for item in reply.output if item.type == "message" for part in item.content]
    refusal = " ".join(part.refusal for part in parts if part.type == "refusal")
    if reply.incomplete_details and reply.incomplete_details.reason == "content_filter":
        refusal = refusal or "its content filter stopped the reply"
    usage = reply.usage
    read, written = _counts(usage.input_tokens, usage.output_tokens, usage.total_tokens) if usage else (None, None)
    return Completion(_text(reply.output_text), reply.status == "incomplete", _text(refusal) or None, read, written)


def _counts(*counts: object) -> tuple[int | None, int | None]:
    """Tokens read and written. Gemini bills its thinking as output, but counts it only in the total."""
    read, written, total = (count if isinstance(count, int) and count > 0 else 0 for count in counts)
    return read or None, max(written, total - read if read else 0) or None


def _text(value: str) -> str:
    """JSON can carry half of a surrogate pair, which no file can."""
    return value.encode("utf-8", "replace").decode("utf-8")
