"""Estimates of tokens, for any tokeniser."""

import re

CHARACTERS_PER_TOKEN = 3.3
"""On the safe side for audit prose, which runs from 4 to 5."""
SMALLEST_CONTEXT = 200
"""No server cuts a prompt down to less. A lower count is a placeholder, or leaves out what was cached."""

_PIECE = re.compile(r"[^\W\d]+|\d{1,3}|[^\w\s]+")


def at_most(characters: int) -> int:
    return int(characters / CHARACTERS_PER_TOKEN) + 1


def about(characters: int) -> int:
    return characters // 4 + 1


def too_few(counted: int, prompt: str) -> bool:
    """Whether a server that counted this many tokens cannot have read the whole prompt.

    A tokeniser needs about a token for each word, group of digits and run of punctuation, and usually more.
    """
    pieces = len(_PIECE.findall(prompt))
    fills_a_context = counted.bit_count() == 1 or (counted + 1).bit_count() == 1
    if fills_a_context:
        return counted < min(pieces, len(prompt) / 4.2)
    return counted < min(pieces * 0.85, len(prompt) / 5)
