"""Questions put together from data/scope_askings.txt, each with the stretch that says what it is about."""

import random
import re
from collections import defaultdict
from functools import cache

from benchmarks.labels import DATA

STATES = ["New York", "California", "Texas", "Pennsylvania", "Illinois", "Florida", "Ohio", "New Jersey"]
_SLOT = re.compile(r"\{(\w+)\}")


@cache
def sections() -> dict[str, list[str]]:
    found = defaultdict(list)
    for block in (DATA / "scope_askings.txt").read_text(encoding="utf-8").split("\n\n== ")[1:]:
        name, *lines = block.rstrip("\n").split("\n")
        found[name] = lines
    return found


def asking(style: str, name: str, question: str, slots: dict, chance: random.Random) -> tuple[str, int, int]:
    """`name` is the subject as a noun phrase, and `question` a whole question on it. `slots` adds to the sections."""
    given = sections() | {"T": [f"[{name}]"], "Q": [f"[{question}]"], "S": STATES, "Y": ["2009", "2015"]} | slots

    def filled(slot: re.Match) -> str:
        line = chance.choice(given[slot[1]])
        if slot[1] == "asked":
            return _lowered(re.sub(r"[?.](\]?)$", r"\1", _SLOT.sub(filled, line)))
        return _SLOT.sub(filled, line)

    text = " ".join(_SLOT.sub(filled, f"{{{style}}}").split())
    if style != "careless":
        text = re.sub(r"(?:^|[.?!] )\[*[a-z]", lambda start: start[0].upper(), text)
    elif chance.random() < 0.7:
        text = text.lower()
    if style == "careless" and chance.random() < 0.3:
        text = re.sub(r"[,?']", "", text)
    start, end = text.index("["), text.rindex("]")
    bare = [re.sub(r"[][]", "", part) for part in (text, text[:start], text[:end])]
    return bare[0], len(bare[1]), len(bare[2])


def _lowered(text: str) -> str:
    return re.sub(r"^\[?[A-Z][a-z]", lambda start: start[0].lower(), text)
