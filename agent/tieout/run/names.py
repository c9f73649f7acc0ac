"""Folder names that are safe on any system, whatever the question."""

import re
import unicodedata

_LONGEST = 48


def slug(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    words = "-".join(re.findall(r"[a-z0-9]+", plain))
    # What a question is about tends to come last.
    return (words if len(words) <= _LONGEST else words[-_LONGEST - 1 :].partition("-")[2]) or "question"
