"""The JSON schema of a reply, in the form that every vendor's strict mode takes."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import BaseModel

Schema = dict[str, Any]

# The reply is still validated against these keywords.
_NOT_STRICT = ("title", "default", "minLength", "maxLength")
_NOT_ON_AZURE = (
    *("minItems", "maxItems", "uniqueItems", "pattern", "format"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
)


@cache
def schema_of(reply: type[BaseModel]) -> Schema:
    """Every field is required, and no other allowed."""
    return _mapped(reply.model_json_schema(), _strict)


def portable(schema: Schema) -> Schema:
    """Bounds, which Azure refuses, move to the description. A choice of "", which Gemini refuses, becomes null."""
    return _mapped(schema, _portable)


def with_blanks(value: Any, node: Schema, definitions: Schema) -> Any:
    """A reply to `portable(node)`, with "" again wherever null stood for it."""
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    if value is None:
        return "" if "" in node.get("enum", ()) else None
    for choice in node.get("anyOf", ()):
        value = with_blanks(value, choice, definitions)
    if isinstance(value, list):
        return [with_blanks(item, node.get("items", {}), definitions) for item in value] if "items" in node else value
    if isinstance(value, dict) and (fields := node.get("properties")):
        return {name: with_blanks(item, fields.get(name, {}), definitions) for name, item in value.items()}
    return value


def _mapped(node: Schema, change: Callable[[Schema], Schema]) -> Schema:
    if "$ref" in node:
        return {"$ref": node["$ref"]}
    node = dict(node)
    for key in ("properties", "$defs"):
        if key in node:
            node[key] = {name: _mapped(child, change) for name, child in node[key].items()}
    if "anyOf" in node:
        node["anyOf"] = [_mapped(child, change) for child in node["anyOf"]]
    if isinstance(node.get("items"), dict):
        node["items"] = _mapped(node["items"], change)
    return change(node)


def _strict(node: Schema) -> Schema:
    node = {key: value for key, value in node.items() if key not in _NOT_STRICT}
    if "properties" in node:
        node |= {"required": list(node["properties"]), "additionalProperties": False}
    return node


def _portable(node: Schema) -> Schema:
    if bounds := {key: node.pop(key) for key in _NOT_ON_AZURE if key in node}:
        node["description"] = f"{node.get('description', '')} {json.dumps(bounds)}".strip()
    if "" in node.get("enum", ()):
        choices = {"type": node.pop("type", "string"), "enum": [each for each in node.pop("enum") if each != ""]}
        node["anyOf"] = [choices, {"type": "null"}]
    return node
