"""Reading the text of a reply."""

import json
import re
from typing import Any

from pydantic import ValidationError

from tieout.contracts.base import explain
from tieout.llm.model import Reply
from tieout.llm.schemas import schema_of, with_blanks

_THINKING_STARTS = re.compile(r"\s*<(think|thinking|reasoning)>", re.IGNORECASE)
_THINKING_ENDS = re.compile(r"</(?:think|thinking|reasoning)>", re.IGNORECASE)
_CODE_FENCE = re.compile(r"^\s*```[a-zA-Z]*\s*(?=\{)", re.MULTILINE)
_PADDING = 4


class WrongShape(ValueError):
    """The reply is not JSON, or not of the shape asked for."""


def read_reply(text: str, reply: type[Reply]) -> Reply:
    """Raises WrongShape, with words that the model can act on."""
    schema = schema_of(reply)
    found = with_blanks(_json_object(text), schema, schema.get("$defs", {}))
    # A model whose fields all have defaults would take any object at all for an empty answer.
    if reply.model_fields and found and not found.keys() & schema.get("properties", {}).keys():
        raise WrongShape(f"it has none of the fields {', '.join(reply.model_fields)}")
    try:
        return reply.model_validate_json(json.dumps(found))
    except ValidationError as error:
        raise WrongShape(explain(error)) from None


def only_padded(text: str) -> bool:
    """Whether a reply that reached the token limit is a whole object, followed by nothing but white space."""
    if len(text) - len(text.rstrip()) < _PADDING or not text.rstrip().endswith(("}", "```")):
        return False
    try:
        _json_object(text)
    except WrongShape:
        return False
    return True


def answer_in(text: str) -> str:
    """What follows any thinking that the server left in the reply. Empty if the thinking never ends."""
    if not text.lstrip().startswith(("{", "```")):
        # Some servers put the opening tag in the prompt, so the reply has only the closing one.
        if end := _THINKING_ENDS.search(text):
            return text[end.end() :].strip()
        if _THINKING_STARTS.match(text):
            return ""
    return text.strip()


def _json_object(text: str) -> dict[str, Any]:
    """Wrapping is taken off, and nothing is repaired: an inner object of a broken reply must not pass for it."""
    if text.strip() and not answer_in(text):
        raise WrongShape("it holds only thinking, and no answer")
    text = answer_in(text)
    if text.startswith("["):
        raise WrongShape("it is a list, where one JSON object is due")
    fence = None if text.startswith("{") else _CODE_FENCE.search(text)
    start = fence.end() if fence else text.find("{")
    if start < 0:
        raise WrongShape("it holds no JSON object" if text else "it is empty")
    try:
        found, stop = json.JSONDecoder(strict=False).raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        raise WrongShape(f"it is not valid JSON ({error})") from None
    if re.search(r'\{\s*"', text[stop:]) or text[stop:].lstrip().startswith((",", "]", "}")):
        raise WrongShape("it goes on after the end of the JSON object")
    return dict(found)
