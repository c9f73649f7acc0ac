"""Dates as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Literal

Order = Literal["mdy", "dmy"]

MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
MONTHS = "|".join(MONTH_NAMES)
"""A pattern for a month's whole name."""
SHORT_MONTHS = "|".join(["Sept", *(name[:3] for name in MONTH_NAMES if len(name) > 3)])
"""A pattern for a month's abbreviation, without its period."""
MONTH = rf"(?:{MONTHS}|{SHORT_MONTHS})\.?"
"""A pattern for a month however it is written."""

_EARLIEST = 1800
_ISO = re.compile(r"\d{4}(-\d\d(-\d\d)?)?", re.ASCII)
_TIME = re.compile(
    r"(?:(?<=\d)t|,?\s+(?:at\s+)?)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\.?)?\s*(?:[a-z]{1,4})?\s*(?:[+-]\d\d:?(?:\d\d)?)?"
    r"(?=\s|$)"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s*")
_NUMERIC = re.compile(r"(\d{1,2})\s*[-/. ]\s*(\d{1,2})\s*[-/. ]\s*(\d{4}|\d\d)\.?")
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 2))


class AmbiguousDate(ValueError):
    """It reads as two dates, and nothing says which."""


@lru_cache(maxsize=1 << 14)
def is_possible(published: str) -> bool:
    """Whether a report could have been published then."""
    if not _ISO.fullmatch(published):
        return False
    try:
        day = date.fromisoformat((published + "-01-01")[:10])
    except ValueError:
        return False
    return _EARLIEST <= day.year <= date.today().year + 1


def month_number(name: str) -> int:
    """3 for "March", "mar" or "Mar."."""
    return [month[:3] for month in MONTH_NAMES].index(name[:3].title()) + 1


def long_date(iso: str) -> str:
    """ "March 3, 2017", or "March 2017" where there is no day. Anything else is left as it is."""
    if not (match := re.fullmatch(r"(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?", iso)):
        return iso
    year, month, day = match.groups()
    return f"{MONTH_NAMES[int(month) - 1]} {f'{int(day)}, ' if day else ''}{year}"


def order_of(texts: Iterable[str]) -> Order | None:
    """What a column shows of itself: 25/03/2021 puts the day first. None if it shows nothing, or both."""
    shown: set[Order] = set()
    for text in texts:
        if match := _NUMERIC.fullmatch(_bare(text)):
            first, second = int(match[1]), int(match[2])
            if 31 >= first > 12 >= second:
                shown.add("dmy")
            elif 31 >= second > 12 >= first:
                shown.add("mdy")
    return shown.pop() if len(shown) == 1 else None


def read_date(text: str, order: Order | None = None) -> str | None:
    """2011, 2011-06 or 2011-06-03, or None if it is no date. Whether it is possible is a separate question."""
    if _ISO.fullmatch(text):
        return text
    bare = _bare(text)
    if match := _NUMERIC.fullmatch(bare):
        first, second = int(match[1]), int(match[2])
        if order is None and first != second and max(first, second) <= 12:
            raise AmbiguousDate(
                f"the date {text} may have the month or the day first, and the file's other dates do not settle it. "
                "Give --dates mdy or --dates dmy"
            )
        day_first = order == "dmy" if order else first > 12
        return _iso(_year(match[3]), *((second, first) if day_first else (first, second)))
    if match := re.fullmatch(r"(\d{4})(\d\d)(\d\d)|(\d{4})\s*[-/. ]\s*(\d\d?)(?:\s*[-/. ]\s*(\d\d?)\.?)?", bare):
        if re.fullmatch(r"\d{4}\.0+", bare):
            return bare[:4]
        return _iso(*(int(part) for part in match.groups() if part))
    if match := re.fullmatch(r"(\d\d?)[-/.](\d{4})", bare):
        return _iso(int(match[2]), int(match[1]))
    if match := re.fullmatch(r"(?:fy|cy)?\s*(\d{4})", bare):
        return match[1]
    if re.fullmatch(r"[2-6]\d{4}(\.\d+)?", bare):  # a spreadsheet's count of days, shown without its format
        return (date(1899, 12, 30) + timedelta(int(float(bare)))).isoformat()
    if re.fullmatch(r"\d{12,13}|1\d{9}", bare):  # milliseconds or seconds since 1970, as programs write to JSON
        return (date(1970, 1, 1) + timedelta(seconds=int(bare) // (1000 if len(bare) > 10 else 1))).isoformat()
    return _with_month_name(bare)


def _with_month_name(bare: str) -> str | None:
    from dateutil import parser

    if not re.search(MONTH, bare, re.IGNORECASE):
        return None
    if short := re.fullmatch(rf"({MONTH})(?:-| ?['’])(\d\d)", bare, re.IGNORECASE):  # Sep-21, as Excel shows a month
        return _iso(_year(short[2]), month_number(short[1]))
    # The parser fills in what the text leaves out, so what differs between two readings was not written.
    try:
        one, other = (parser.parse(re.sub(r"\bthe\b|,|(?<=[a-z])\.", " ", bare), default=day) for day in _DEFAULTS)
    except (ValueError, OverflowError):
        return None
    if (one.year, one.month) != (other.year, other.month):
        return None
    year = one.year if str(one.year) in bare else _year(f"{one.year % 100:02}")
    return _iso(year, one.month, *([one.day] if one.day == other.day else []))


def _bare(text: str) -> str:
    return _WEEKDAY.sub(
        "", _TIME.sub("", " ".join(unicodedata.normalize("NFKC", text).lower().split()).lstrip("'"))
    ).strip()


def _year(digits: str) -> int:
    """A report is not from the future, so a year of two digits is the latest that has come."""
    if len(digits) == 4:
        return int(digits)
    year = 2000 + int(digits)
    return year if year <= date.today().year + 1 else year - 100


def _iso(year: int, *rest: int) -> str:
    return "-".join([f"{year:04d}", *(f"{part:02d}" for part in rest)])
