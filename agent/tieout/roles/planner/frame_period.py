"""The period of publication that a question asks for."""

import calendar
import re
from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from tieout.text.dates import MONTH, month_number

_YEAR = r"(?:19|20)\d\d"
_KIND = r"(?:the\s+)?(?:(?:(?:federal|state)\s+)?(?:fiscal|calendar)\s+)?(?:years?\s+|f?fys?\s*|cys?\s*)?"
_DATE = (
    rf"{_KIND}(?:{_YEAR}-(?:0[1-9]|1[0-2])(?:-[0-3]\d)?(?!\d)"
    rf"|(?:\d\d?\s+{MONTH}\s+|{MONTH}\s+(?:\d\d?,?\s+)?)?{_YEAR}(?![\ds]))"
)
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNTS = {word: number for number, word in enumerate(_NUMBERS, 1)} | {"fifteen": 15, "twenty": 20, "few": 3}

Bounds = tuple[str | None, str | None]


class Period(NamedTuple):
    since: str | None
    until: str | None
    rest: str
    """The question without the words that gave it."""
    remarks: list[str]


def read_period(text: str, today: date) -> Period:
    remarks: list[str] = []
    if not re.search(r"\d|year|decade|month", text, re.IGNORECASE):
        return Period(None, None, text, remarks)

    def ago(match: re.Match[str]) -> Bounds:
        word = (match[1] or "one").lower()
        months = (_COUNTS.get(word) or int(word)) * {"y": 12, "d": 120, "m": 1}[match[2][0].lower()]
        year, month = divmod(max(today.year * 12 + today.month - 1 - months, 12_000), 12)
        remarks.append(f"“{match[0].strip().capitalize()}” is counted back from {today.isoformat()}.")
        return f"{year}-{month + 1:02}", None

    def named_year(match: re.Match[str]) -> Bounds:
        year = str(today.year - (match[1].lower() == "last"))
        return year, year

    rules: list[tuple[str, Callable[[re.Match[str]], Bounds]]] = [
        (rf"between\s+({_DATE})\s+(?:and|to)\s+({_DATE})", _range),
        (rf"(?:(?:from|in|during|for|over)\s+)?({_DATE})\s*(?:to|through|thru|until|till|[-–—])\s*({_DATE})", _range),
        (rf"(?:(?:in|during|for|from)\s+)?({_YEAR})\s*[-–—/]\s*(\d\d)\b(?!-)", _short_range),
        (
            rf"(?:(?:in|from)\s+)?({_DATE})\s+(?:(?:or|and)\s+(?:later|after|since)(?!\s+{_DATE})|onwards?|forward)",
            _from,
        ),
        (rf"(?:in\s+)?({_DATE})\s+(?:or|and)\s+(?:earlier|before)(?!\s+{_DATE})", _to),
        (rf"(?:since|starting(?:\s+(?:in|from))?|beginning\s+in|(?:in|on)\s+or\s+after)\s+({_DATE})", _from),
        (rf"from\s+({_DATE})\s+(?:on\b|to\s+(?:date|now|today|the\s+present))", _from),
        (rf"(?:until|till|through|up\s+(?:to|until)|by|no\s+later\s+than|(?:in|on)\s+or\s+before)\s+({_DATE})", _to),
        (rf"(?:after|later\s+than|post-?)\s*({_DATE})", lambda m: (_step(_partial(m[1]), 1), None)),
        (rf"(?:before|prior\s+to|earlier\s+than|pre-?)\s*({_DATE})", lambda m: (None, _step(_partial(m[1]), -1))),
        (r"(?:(in|during|from|since)\s+)?the\s+((?:19|20)\d)0'?s\b", _decade),
        (
            rf"(?:(?:in|over|during|within|from|for)\s+)?(?:the\s+)?(?:last|past|previous)\s+"
            rf"(?!(?<!the last )(?<=last )year\b)(?:(\d{{1,3}}|{'|'.join(_COUNTS)})\s+)?(years?|decades?|months?)\b",
            ago,
        ),
        (r"(this|last)\s+year\b(?!['’])", named_year),
        (
            rf"(?<!act\s)(?:in|during|for|from|of)\s+({_DATE})(?:\s*,\s*{_YEAR})*(?:,?\s+(?:and|or)\s+({_DATE}))?",
            _range,
        ),
        (rf"({_DATE})(?=\s+(?:audits?|reports?)\b)", _range),
    ]
    since = until = None
    for pattern, bounds in rules:
        if (since and until) or not (match := re.search(rf"\b{pattern}", text, re.IGNORECASE)):
            continue
        first, last = bounds(match)
        since, until = since or first, until or last
        text = f"{text[: match.start()]} {text[match.end() :]}"
    return Period(since, until, text, remarks)


def _from(match: re.Match[str]) -> Bounds:
    return _partial(match[1]), None


def _to(match: re.Match[str]) -> Bounds:
    return None, _partial(match[1])


def _range(match: re.Match[str]) -> Bounds:
    ends = [_partial(group) for group in match.groups() if group]
    first, last = ends[0], ends[-1]
    return (last, first) if first[: len(last)] > last else (first, last)


def _short_range(match: re.Match[str]) -> Bounds:
    """2011-15, where 2011-06 is a month."""
    if int(match[2]) <= 12 and "-" in match[0]:
        return (_partial(match[0]),) * 2
    last = int(match[1][:2] + match[2])
    return match[1], str(last if last >= int(match[1]) else last + 100)


def _decade(match: re.Match[str]) -> Bounds:
    return f"{match[2]}0", None if (match[1] or "").lower() == "since" else f"{match[2]}9"


def _partial(words: str) -> str:
    """2011, 2011-06 or 2011-06-03. An impossible day is left off."""
    if written := re.search(rf"({_YEAR})-(0[1-9]|1[0-2])(?:-(\d\d))?", words):
        year, month, day = int(written[1]), int(written[2]), int(written[3] or 0)
    else:
        year = int(re.findall(_YEAR, words)[-1])
        named, number = re.search(rf"\b{MONTH}\s", words, re.IGNORECASE), re.search(r"\b\d\d?\b", words)
        month, day = month_number(named[0]) if named else 0, int(number[0]) if number else 0
    if not month:
        return str(year)
    return f"{year}-{month:02}" + (f"-{day:02}" if 1 <= day <= calendar.monthrange(year, month)[1] else "")


def _step(partial: str, by: int) -> str:
    """The next or the previous year, month or day."""
    parts = [int(part) for part in partial.split("-")]
    if len(parts) == 1:
        return str(parts[0] + by)
    if len(parts) == 2:
        year, month = divmod(parts[0] * 12 + parts[1] - 1 + by, 12)
        return f"{year}-{month + 1:02}"
    return date.fromordinal(date(*parts).toordinal() + by).isoformat()
