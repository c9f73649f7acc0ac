"""What an endpoint accepts, learnt from its errors and never from the name of a model."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from tieout.llm.prompts import fragment

Message = dict[str, str]

_SHORTEST = 600
_LIMIT = re.compile(r"max_(?:completion_|output_|new_)?tokens")
_CEILING = re.compile(r"(?:at most|less than or equal to|<=|maximum (?:value )?(?:of|is)|up to|> ?|\[1, ?)\W*(\d{3,})")
_CONTEXT = re.compile(r"(?:context (?:length|window|size)(?: is| of)?|\blimit|must be <=):? \(?(\d{3,})")
_FORMAT = re.compile(r"json_schema|json_object|response_format|text\.format|structured output|json mode|\bschema\b")
_RESPONSES_ONLY = re.compile(r"v1/responses|responses api|responses endpoint|chatcompletion operation does not work")
_NO_SYSTEM = re.compile(r"system\W+(?:role|message|prompt|instruction)|support\W+system|role\W.*\bsystem|developer ins")


@dataclass(frozen=True)
class Dialect:
    api: Literal["chat", "responses"] = "chat"
    temperature: bool = True
    limit_name: str | None = "max_tokens"
    ceiling: int | None = None
    """The longest reply that the endpoint allows."""
    format: Literal["json_schema", "json_object"] | None = "json_schema"
    spell_schema: bool = False
    """The schema goes in the prompt, as the endpoint does not enforce it."""
    system_role: bool = True


@dataclass(frozen=True)
class Completion:
    text: str
    cut_off: bool = False
    refusal: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None


def request_body(
    dialect: Dialect, model: str, messages: list[Message], name: str, schema: dict[str, Any], limit: int
) -> dict[str, Any]:
    system, first, *rest = messages
    rules = system["content"]
    if dialect.spell_schema or dialect.format != "json_schema":
        rules += "\n" + fragment("_schema", {"schema": json.dumps(schema, ensure_ascii=False, separators=(",", ":"))})
    if dialect.system_role:
        messages = [system | {"content": rules}, first, *rest]
    else:
        messages = [first | {"content": f"{rules}\n\n{first['content']}"}, *rest]
    chat = dialect.api == "chat"
    body: dict[str, Any] = {"model": model, "messages" if chat else "input": messages}
    if not chat:
        body["store"] = False
    if dialect.temperature:
        body["temperature"] = 0
    if dialect.limit_name:
        body[dialect.limit_name] = min(limit, dialect.ceiling or limit)
    if dialect.format:
        named = {"name": name, "schema": schema, "strict": True} if dialect.format == "json_schema" else {}
        if chat:
            body["response_format"] = {"type": dialect.format} | ({"json_schema": named} if named else {})
        else:
            body["text"] = {"format": {"type": dialect.format, **named}}
    return body


def adapt(dialect: Dialect, status: int, error: str, limit: int) -> tuple[Dialect, str] | None:
    """The dialect to try next, and what changed. Each step gives something up, so adapting ends."""
    error = error.lower()
    if dialect.api == "chat" and _RESPONSES_ONLY.search(error):
        return to_responses(dialect), "using the Responses API, with store=false"
    if status == 404:
        return None
    if dialect.temperature and "temperature" in error:
        return replace(dialect, temperature=False), "leaving out temperature"
    if dialect.limit_name and _LIMIT.search(error):
        sent = min(limit, dialect.ceiling or limit)
        if ceilings := [int(number) for number in _CEILING.findall(error) if int(number) < sent]:
            return replace(dialect, ceiling=min(ceilings)), f"asking for at most {min(ceilings)} tokens"
        if dialect.limit_name == "max_tokens":
            return replace(dialect, limit_name="max_completion_tokens"), "sending max_completion_tokens"
        return replace(dialect, limit_name=None), "sending no limit on the length of a reply"
    if dialect.format == "json_schema" and _FORMAT.search(error):
        return replace(dialect, format="json_object"), "giving the JSON schema in the prompt"
    if dialect.format and _FORMAT.search(error):
        return replace(dialect, format=None), "asking for JSON in the prompt alone"
    if dialect.system_role and _NO_SYSTEM.search(error):
        return replace(dialect, system_role=False), "putting the system message in the user's"
    return None


def make_room(dialect: Dialect, error: str, limit: int, prompt_tokens: int) -> tuple[Dialect, str] | None:
    """Some servers count the longest possible reply against their context. Then a small prompt is "too large"."""
    found = _CONTEXT.search(error.lower().replace(",", ""))
    if not found or not dialect.limit_name:
        return None
    ceiling = int(found[1]) // 3
    if ceiling >= min(limit, dialect.ceiling or limit) or prompt_tokens + limit <= int(found[1]) or ceiling < _SHORTEST:
        return None
    return replace(dialect, ceiling=ceiling), f"asking for at most {ceiling} tokens"


def to_responses(dialect: Dialect) -> Dialect:
    return replace(dialect, api="responses", limit_name="max_output_tokens")


def read_completion(text: str) -> Completion | None:
    """The reply of either API, or None if the body is neither."""
    try:
        body = json.loads(text)
        return _from_chat(body) if body.get("choices") else _from_responses(body)
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        return None


def _from_chat(body: dict[str, Any]) -> Completion | None:
    choice, usage = body["choices"][0], body.get("usage") or {}
    message, finish = choice["message"], choice.get("finish_reason")
    if finish == "error":
        return None
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    refusal = message.get("refusal") or ("its content filter stopped the reply" if finish == "content_filter" else None)
    return Completion(
        _text(content),
        cut_off=finish in ("length", "max_tokens", "model_length"),
        refusal=_text(refusal) if refusal else None,
        input_tokens=_count(usage.get("prompt_tokens")),
        output_tokens=_count(usage.get("completion_tokens")),
    )


def _from_responses(body: dict[str, Any]) -> Completion | None:
    if body.get("error"):
        return None
    parts = [part for item in body["output"] if item.get("type") == "message" for part in item["content"]]
    usage = body.get("usage") or {}
    refusal = " ".join(part["refusal"] for part in parts if part.get("type") == "refusal")
    if (body.get("incomplete_details") or {}).get("reason") == "content_filter":
        refusal = refusal or "its content filter stopped the reply"
    return Completion(
        _text("".join(part["text"] for part in parts if part.get("type") == "output_text")),
        cut_off=body.get("status") == "incomplete",
        refusal=_text(refusal) or None,
        input_tokens=_count(usage.get("input_tokens")),
        output_tokens=_count(usage.get("output_tokens")),
    )


def _text(value: str) -> str:
    """JSON can carry half of a surrogate pair, which no file can."""
    return value.encode("utf-8", "replace").decode("utf-8")


def _count(value: object) -> int | None:
    return value if isinstance(value, int) and value > 0 else None
