"""Phrases from the vocabulary, as patterns."""

import re
from collections.abc import Iterable

from tieout.contracts.errors import UsageError


def any_of(phrases: Iterable[str], *, before: str = r"(?<!\w)", after: str = r"(?!\w)") -> re.Pattern[str]:
    """Each phrase is a regular expression, matched as whole words in any case. No phrases match nothing."""
    choices = "|".join(f"(?:{phrase})" for phrase in phrases) or "(?!)"
    try:
        return re.compile(f"{before}(?:{choices}){after}", re.I)
    except re.error as error:
        wrong = next((phrase for phrase in phrases if not _compiles(phrase)), choices)
        raise UsageError(f"The vocabulary phrase {wrong!r} is not a regular expression: {error.msg}.") from None


def _compiles(phrase: str) -> bool:
    try:
        re.compile(phrase)
    except re.error:
        return False
    return True


def flat(text: str) -> str:
    """With plain spaces, hyphens and apostrophes, and the same offsets."""
    return text if text.isascii() and text.isprintable() else text.translate(_FLAT)


_FLAT = str.maketrans("\n\r\t\f\v\u00a0\u2009\u202f‐‑’‘", "        --''")
