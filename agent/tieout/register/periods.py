"""The period that a report audited."""

import re
from datetime import date

from tieout.domain.folder import Domain
from tieout.register.sections import sections_of
from tieout.register.statements import Said
from tieout.text.dates import MONTH, is_possible, read_date

_YEAR = r"(?:19|20)\d\d(?!\d|,\d)"
_DATE = rf"{MONTH}\s+(?:\d{{1,2}},?\s+)?{_YEAR}"
_YEARS = r"(?i:(?:fiscal|calendar|school|plan|contract|award)\s+years?)(?:\s+\(\w+\))?|\b[FS]?[FC]Ys?"
_TO = r",?\s*(?i:through|to|[-–])\s*"
_PERIOD = re.compile(
    rf"(?P<start>{_DATE}|{MONTH}(?:\s+\d{{1,2}})?){_TO}(?P<end>{_DATE})"
    rf"|[Bb]etween\s+(?P<since>{_DATE}|{_YEAR}),?\s+and\s+(?P<until>{_DATE}|{_YEAR})"
    rf"|(?<!-)\b(?i:year\s+(?:that\s+)?end(?:ed|ing))\s+(?P<ended>{_DATE})"
    rf"|(?:{_YEARS}|\b(?:[Ff]rom|[Dd]uring|period))\s*(?P<first>{_YEAR})(?:[-–]\d+(?= t[oh]))?"
    rf"(?:(?:{_TO}|(?:,\s+{_YEAR})*,?\s+and\s+)(?:(?:{_YEARS})\s*)?(?:{_YEAR}[-–])?(?P<last>{_YEAR}))?"
)
_HAS_YEAR = re.compile(_YEAR)
_RESULTS = ("condition", "effect", "clean")


def read_period(said: list[Said], title: str, domain: Domain) -> tuple[str | None, str | None]:
    """What the report calls its period, or else the first in its title or results. Fiscal years are given as years."""
    sections = sections_of(domain)
    dated = [each for each in said if each.statement.speaker == "auditor" and _HAS_YEAR.search(each.text)]
    dated = [
        each for each in dated if not each.wording.has("earlier_work") and not sections.fieldwork.search(each.text)
    ]
    named = [each.text for pattern in sections.period for each in dated if pattern.search(each.text)]
    # A full text names many years, and only those of its method are likely to be the audit's.
    telling = [
        each.text
        for each in dated
        if each.statement.element == "method" or (each.statement.element in _RESULTS and not each.sentence.chapter)
    ]
    for text in (*named, title, *telling):
        for found in _PERIOD.finditer(text):
            start, end = _bounds(found)
            if start and end and start <= end and is_possible(start) and is_possible(end):
                return start, end
    return None, None


def _bounds(found: re.Match[str]) -> tuple[str | None, str | None]:
    if found["first"]:
        return found["first"], found["last"] or found["first"]
    end = read_date(found["end"] or found["until"] or found["ended"])
    if not end or not is_possible(end):
        return None, None
    if found["ended"]:
        return _year_before(end), end
    start = found["start"] or found["since"]
    return read_date(start if _HAS_YEAR.search(start) else f"{start} {end[:4]}"), end


def _year_before(end: str) -> str:
    """The first day of the year that ends then. Such a year ends with a month."""
    year, month = int(end[:4]), int(end[5:7])
    return date(year - (month < 12), month % 12 + 1, 1).isoformat()
