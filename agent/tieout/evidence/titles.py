"""A title cites nothing, so it may state nothing that would need a source."""

import re

_NEEDS_A_SOURCE = re.compile(r"\[Report|\$|\d+|\b(?:percent|[mb]illions?|thousands?)\b|[“\"]", re.IGNORECASE)


def require_no_result(title: str, question: str) -> None:
    """Raises ValueError for a figure, quotation or citation that the question does not itself hold."""
    for found in _NEEDS_A_SOURCE.findall(title):
        if found.lower() not in question.lower():
            raise ValueError(f"“{title}” must only name a subject, with no figure, quotation or citation.")
