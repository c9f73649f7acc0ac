"""The shape that a reply must have, and how one is read."""

import json
import re
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError

from tieout.contracts.base import explain
from tieout.llm.model import Reply

_THINKING_STARTS = re.compile(r"\s*<(think|thinking|reasoning)>", re.IGNORECASE)
_THINKING_ENDS = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_CODE_FENCE = re.compile(r"^\s*```[a-zA-Z]*\s*(?=\{)", re.MULTILINE)
_PADDING = 4
# Strict mode refuses these keywords. The reply is still validated against them.
_NOT_STRICT = ("title", "default", "minLength", "maxLength")


class Misshapen(ValueError):
    """The reply is not JSON, or not of the shape asked for."""


@cache
def schema_of(reply: type[BaseModel]) -> dict[str, Any]:
    """The JSON schema in its strict form: every field required, and no other allowed."""
    return _strict(reply.model_json_schema())


def _strict(node: dict[str, Any]) -> dict[str, Any]:
    if "$ref" in node:
        return {"$ref": node["$ref"]}
    strict = {key: value for key, value in node.items() if key not in _NOT_STRICT}
    for key in ("properties", "$defs"):
        if key in strict:
            strict[key] = {name: _strict(child) for name, child in strict[key].items()}
    if "anyOf" in strict:
        strict["anyOf"] = [_strict(child) for child in strict["anyOf"]]
    if isinstance(strict.get("items"), dict):
        strict["items"] = _strict(strict["items"])
    if "properties" in strict:
        strict |= {"required": list(strict["properties"]), "additionalProperties": False}
    return strict


def read_reply(text: str, reply: type[Reply]) -> Reply:
    """Raises Misshapen, with words that the model can act on."""
    found = _json_object(text)
    # A model whose fields all have defaults would take any object at all for an empty answer.
    if reply.model_fields and found and not found.keys() & schema_of(reply).get("properties", {}).keys():
        raise Misshapen(f"it has none of the fields {', '.join(reply.model_fields)}")
    try:
        return reply.model_validate_json(json.dumps(found))
    except ValidationError as error:
        raise Misshapen(explain(error)) from None


def only_padded(text: str) -> bool:
    """Whether a reply that reached the token limit is a whole object, followed by nothing but white space."""
    if len(text) - len(text.rstrip()) < _PADDING or not text.rstrip().endswith(("}", "```")):
        return False
    try:
        _json_object(text)
    except Misshapen:
        return False
    return True


def _json_object(text: str) -> dict[str, Any]:
    """Wrapping is taken off, and nothing is repaired: an inner object of a broken reply must not pass for it."""
    if not text.lstrip().startswith(("{", "```")):
        # Some servers put the opening tag in the prompt, so the reply has only the closing one.
        if end := _THINKING_ENDS.search(text):
            text = text[end.end() :]
        elif _THINKING_STARTS.match(text):
            raise Misshapen("it holds only thinking, and no answer")
    text = text.strip()
    if text.startswith("["):
        raise Misshapen("it is a list, where one JSON object is due")
    fence = None if text.startswith("{") else _CODE_FENCE.search(text)
    start = fence.end() if fence else text.find("{")
    if start < 0:
        raise Misshapen("it holds no JSON object" if text else "it is empty")
    try:
        found, stop = json.JSONDecoder(strict=False).raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        raise Misshapen(f"it is not valid JSON ({error})") from None
    if re.search(r'\{\s*"', text[stop:]) or text[stop:].lstrip().startswith((",", "]", "}")):
        raise Misshapen("it goes on after the end of the JSON object")
    return dict(found)
