"""The canonical citation, [Report N]. One inside a quotation is the source's own text, and cites nothing."""

import re
from collections.abc import Iterable

CITATION = re.compile(r"\[Report (0|[1-9][0-9]{0,17})\]")
_QUOTATION_OR_CITATION = re.compile(rf"“[^“”]*”|\s*{CITATION.pattern}")


def cite(report_ids: Iterable[int]) -> str:
    """Each report once, in the order given."""
    return " ".join(f"[Report {report_id}]" for report_id in dict.fromkeys(report_ids))


def cited(text: str) -> list[int]:
    """Each report once, in the order cited."""
    return list(dict.fromkeys(int(number) for number in _QUOTATION_OR_CITATION.findall(text) if number))


def uncited(text: str) -> str:
    """The text without its citations."""
    return _QUOTATION_OR_CITATION.sub(lambda found: "" if found[1] else found[0], text).strip()
