"""Dates as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache
from typing import Literal

Order = Literal["mdy", "dmy"]

_EARLIEST = 1800
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_ISO = re.compile(r"\d{4}(-\d\d(-\d\d)?)?", re.ASCII)
_TIME = re.compile(
    r"(?:(?<=\d)t|,?\s+(?:at\s+)?)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[ap]\.?m\.?)?\s*(?:[a-z]{1,4})?\s*(?:[+-]\d\d:?(?:\d\d)?)?"
    r"(?=\s|$)"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s*")
_NUMERIC = re.compile(r"(\d{1,2})\s*[-/. ]\s*(\d{1,2})\s*[-/. ]\s*(\d{4}|\d\d)\.?")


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
    words = [word for word in re.findall(r"[^\W\d]+", bare) if word not in ("st", "nd", "rd", "th", "of", "the")]
    numbers = re.findall(r"\d+", bare, re.ASCII)
    if len(words) != 1 or len(words[0]) < 3 or any(len(number) not in (1, 2, 4) for number in numbers):
        return None
    month = next((number for number, name in enumerate(_MONTHS, 1) if name.startswith(words[0])), None)
    if month is None:
        return None
    if len(numbers) == 1 and (len(numbers[0]) == 4 or re.fullmatch(r"[a-z]+(-| ?['’])\d\d", bare)):
        return _iso(_year(numbers[0]), month)
    if len(numbers) == 2:
        year, day = numbers if len(numbers[0]) == 4 else numbers[::-1]
        return _iso(_year(year), month, int(day))
    return None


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
