"""Two small prompts to ask, and the replies that they take."""

import json
import re

from pydantic import BaseModel

GOOD = {"count": 3}


class Answer(BaseModel):
    count: int


class Listed(BaseModel):
    names: list[str] = []


def ask(model, text="How many?", **options):
    return model.ask("analyst/one", Answer, text=text, **options).count


def ask_all(model, items, **options):
    return model.ask_batches("evaluator/many", Listed, items, **options)


def items_in(request):
    return re.findall(r"^\[(.*)\]$", request.user, re.MULTILINE)


def echo(request):
    return {"names": items_in(request)}


def names(batches):
    return [name for _, reply in batches if reply for name in reply.names]


def kept(calls):
    return [json.loads(path.read_text(encoding="utf-8")) for path in sorted(calls.glob("*.json"))]
