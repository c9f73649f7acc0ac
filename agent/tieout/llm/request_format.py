"""What an endpoint accepts, learnt from its errors and never from the name of a model."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from tieout.contracts.settings import Settings
from tieout.llm.prompts import fragment
from tieout.llm.schemas import portable

Api = Literal["chat", "responses"]
Message = dict[str, str]

_SHORTEST = 600
_USUAL_LIMIT = 8_000
_HIGHEST_LIMIT = 32_000
_LIMIT = re.compile(r"max_(?:completion_|output_|new_)?tokens")
_CEILING = re.compile(r"(?:at most|less than or equal to|<=|maximum (?:value )?(?:of|is)|up to|> ?|\[1, ?)\W*(\d{3,})")
_CONTEXT = re.compile(r"(?:context (?:length|window|size)(?: is| of)?|\blimit|must be <=):? \(?(\d{3,})")
_FORMAT = re.compile(r"json_object|response_format|text\.format|structured output|json mode|(?:\b|_)schema\b")
_EFFORT = re.compile(r"reasoning[_. ]effort|\breasoning\b.{0,30}support|support.{0,30}\b(?:reasoning|thinking)\b")
_RESPONSES_ONLY = re.compile(r"v1/responses|responses api|responses endpoint|chatcompletion operation does not work")
_NO_SYSTEM = re.compile(r"system\W+(?:role|message|prompt|instruction)|support\W+system|role\W.*\bsystem|developer ins")


@dataclass(frozen=True)
class RequestFormat:
    limit: int
    """The longest reply that is asked for."""
    highest_limit: int
    """How far it may be raised: the user's setting, or the most that the endpoint allows."""
    effort: str | None = None
    api: Api = "chat"
    temperature: bool = True
    limit_name: str | None = "max_tokens"
    format: Literal["json_schema", "json_object"] | None = "json_schema"
    spell_schema: bool = False
    """The schema goes in the prompt, as the endpoint does not enforce it."""
    system_role: bool = True

    def at_most(self, ceiling: int) -> "RequestFormat":
        return replace(self, limit=ceiling, highest_limit=ceiling)


def first_format(settings: Settings) -> RequestFormat:
    limit = settings.reply_tokens or min(_USUAL_LIMIT, settings.context_tokens // 3)
    return RequestFormat(limit, settings.reply_tokens or _HIGHEST_LIMIT, settings.reasoning_effort)


def request_body(
    form: RequestFormat, model: str, messages: list[Message], name: str, schema: dict[str, Any], limit: int
) -> dict[str, Any]:
    system, first, *rest = messages
    rules = system["content"]
    if form.spell_schema or form.format != "json_schema":
        rules += "\n" + fragment("_schema", {"schema": json.dumps(schema, ensure_ascii=False, separators=(",", ":"))})
    if form.system_role:
        messages = [system | {"content": rules}, first, *rest]
    else:
        messages = [first | {"content": f"{rules}\n\n{first['content']}"}, *rest]
    chat = form.api == "chat"
    body: dict[str, Any] = {"model": model, "messages" if chat else "input": messages}
    if not chat:
        body["store"] = False
    if form.temperature:
        body["temperature"] = 0
    if form.limit_name:
        body[form.limit_name] = limit
    if form.effort:
        body |= {"reasoning_effort": form.effort} if chat else {"reasoning": {"effort": form.effort}}
    if form.format:
        named = {"name": name, "schema": portable(schema), "strict": True} if form.format == "json_schema" else {}
        if chat:
            body["response_format"] = {"type": form.format} | ({"json_schema": named} if named else {})
        else:
            body["text"] = {"format": {"type": form.format, **named}}
    return body


def adapt(form: RequestFormat, status: int, error: str) -> tuple[RequestFormat, str] | None:
    """The format to try next, and what changed. Each step gives something up, so adapting ends."""
    error = error.lower()
    if form.api == "chat" and _RESPONSES_ONLY.search(error):
        return to_responses(form), "using the Responses API, with store=false"
    if status == 404:
        return None
    if form.temperature and "temperature" in error:
        return replace(form, temperature=False), "leaving out temperature"
    if form.effort and _EFFORT.search(error):
        return replace(form, effort=None), f"leaving out the reasoning effort {form.effort}"
    if form.limit_name and _LIMIT.search(error):
        if ceilings := [int(number) for number in _CEILING.findall(error) if int(number) < form.limit]:
            return form.at_most(min(ceilings)), f"asking for at most {min(ceilings)} tokens"
        if form.limit_name == "max_tokens":
            return replace(form, limit_name="max_completion_tokens"), "sending max_completion_tokens"
        return replace(form, limit_name=None), "sending no limit on the length of a reply"
    if form.format == "json_schema" and _FORMAT.search(error):
        return replace(form, format="json_object"), "giving the JSON schema in the prompt"
    if form.format and _FORMAT.search(error):
        return replace(form, format=None), "asking for JSON in the prompt alone"
    if form.system_role and _NO_SYSTEM.search(error):
        return replace(form, system_role=False), "putting the system message in the user's"
    return None


def make_room(form: RequestFormat, error: str, prompt_tokens: int) -> tuple[RequestFormat, str] | None:
    """Some servers count the longest possible reply against their context. Then a small prompt is "too large"."""
    found = _CONTEXT.search(error.lower().replace(",", ""))
    if not found or not form.limit_name:
        return None
    ceiling = int(found[1]) // 3
    if ceiling >= form.limit or prompt_tokens + form.limit <= int(found[1]) or ceiling < _SHORTEST:
        return None
    return form.at_most(ceiling), f"asking for at most {ceiling} tokens"


def to_responses(form: RequestFormat) -> RequestFormat:
    return replace(form, api="responses", limit_name="max_output_tokens")
