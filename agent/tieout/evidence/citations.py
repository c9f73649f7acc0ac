"""The canonical citation, [Report N]. One inside a quotation is the source's own text, and cites nothing."""

import re
from collections.abc import Iterable, Mapping

CITATION = re.compile(r"\[Report (0|[1-9][0-9]{0,17})\]")
_NUMBER = r"(?=[\w./-]{0,60}\d)(?=\d{0,60}[A-Za-z./-])\w[\w./-]{2,60}"
_BETWEEN = r"(?:,? and |[,;] ?)"
BY_NUMBER = re.compile(
    rf"\[(?:(?i:reports?(?: no\.)?) )?({_NUMBER}(?:{_BETWEEN}{_NUMBER})*)(?:, (?:pp?\.|pages?) ?[\d–-]+)?\]"
)
"""How people cite: by the publisher's number, as in [A-06-12-00053]."""
_QUOTATION_OR_NUMBER = re.compile(rf'“[^“”]*”|"[^"]*"|{BY_NUMBER.pattern}')
_QUOTATION_OR_CITATION = re.compile(rf"“[^“”]*”|\s*{CITATION.pattern}")


def cite(report_ids: Iterable[int]) -> str:
    """Each report once, in the order given."""
    return " ".join(f"[Report {report_id}]" for report_id in dict.fromkeys(report_ids))


def cited(text: str) -> list[int]:
    """Each report once, in the order cited."""
    return list(dict.fromkeys(int(number) for number in _QUOTATION_OR_CITATION.findall(text) if number))


def cited_numbers(text: str) -> list[str]:
    """The publishers' numbers by which it cites reports."""
    return [number for found in _QUOTATION_OR_NUMBER.findall(text) if found for number in re.split(_BETWEEN, found)]


def canonical(text: str, report_ids: Mapping[str, int]) -> str:
    """With [Report N] for each citation by number. `report_ids` has all of `cited_numbers(text)`."""
    return _QUOTATION_OR_NUMBER.sub(
        lambda found: cite(report_ids[number] for number in re.split(_BETWEEN, found[1])) if found[1] else found[0],
        text,
    )


def uncited(text: str) -> str:
    """The text without its citations."""
    return _QUOTATION_OR_CITATION.sub(lambda found: "" if found[1] else found[0], text).strip()
