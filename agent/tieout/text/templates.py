"""Sentences from templates, which a domain keeps as data.

`{name}` is a slot. `{name:report/reports}` gives a number with its noun, and `{name:/is/are}` only the word that
agrees with it. A part in square brackets is left out if a slot in it is empty.
"""

import re
from collections.abc import Mapping, Sequence

_SLOT = re.compile(r"\{(\w+)(?::([^{}]*))?\}")
_OPTIONAL = re.compile(r"\[([^][]*\{[^][]*)\]")
_INNER_QUOTES = str.maketrans({"“": "‘", "”": "’"})


def fill(template: str, /, **values: object) -> str:
    """Raises KeyError, with the slot's name, for one that is not given."""

    def optional(part: re.Match[str]) -> str:
        return part[1] if all(values[name] for name, _ in _SLOT.findall(part[1])) else ""

    return _SLOT.sub(lambda slot: _written(values[slot[1]], slot[2]), _OPTIONAL.sub(optional, template))


def _written(value: object, forms: str | None) -> str:
    if forms is None:
        return str(value)
    *silent, one, many = forms.split("/")
    word = one if value == 1 else many
    return word if silent else f"{value:,} {word}".rstrip()


def quoted(text: str) -> str:
    """In quotation marks, on one line, and without its closing stop."""
    return f"“{' '.join(text.translate(_INNER_QUOTES).split()).rstrip('.;,: ')}”"


def listed(items: Sequence[str], joint: str = "and") -> str:
    if len(items) < 3:
        return f" {joint} ".join(items)
    comma = "; " if any("," in item for item in items) else ", "
    return f"{comma.join(items[:-1])}{comma}{joint} {items[-1]}"


def some(names: Sequence[str], most: int = 8) -> str:
    """The first of a long list, and how many more there are."""
    return listed(names if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"])


def ended(text: str) -> str:
    """With a full stop, unless it has its own closing mark."""
    return text if text.endswith((".", "?", "!")) else f"{text}."


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def reworded(text: str, words: Mapping[str, str]) -> str:
    """With each of these words or phrases replaced, in the same case. Slots, identifiers and attributes stay."""
    if not words:
        return text
    phrases = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))

    def replaced(found: re.Match[str]) -> str:
        article, old = found.groups()
        new = words[old.lower()]
        new = capitalized(new) if old[0].isupper() else new
        return f"{article[0]}{'n' * (new[0].lower() in 'aeiou')} {new}" if article else new

    return re.sub(rf"(?:\b(an?) )?(?<![\w{{.#-])(?<!=\")({phrases})(?![\w(-])", replaced, text, flags=re.IGNORECASE)
