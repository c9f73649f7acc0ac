"""The figures in a text, each with its value, its precision and its hedge."""

import re
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from tieout.text.dates import MONTHS, SHORT_MONTHS

Kind = Literal["money", "percent", "fraction", "count", "year", "day", "code"]
Bound = Literal["about", "nearly", "above", "below"]


class Figure(NamedTuple):
    text: str
    start: int
    end: int
    kind: Kind
    """`day` is "June 30". `code` is a label that holds digits ("CMS-64", "1923(g)"), compared as text."""
    value: float
    """A fraction's is in percent, and a code's is 0."""
    step: float = 1
    """The precision as written: 100,000 for "$1.2 million", 10,000 for "$230,000", 1 for "$5,170.00"."""
    hedge: str | None = None
    """As written, in lower case: "at least", "approximately", "or more"."""
    bound: Bound | None = None
    """What the hedge says of the true value."""
    currency: str | None = None
    """Of money, its ISO code. A bare $ is USD."""


_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_ONES.split())} | {w: 20 + 10 * n for n, w in enumerate(_TENS.split())}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12, "dozen": 12}
_SHORT_SCALES = {"k": 10**3, "m": 10**6, "mm": 10**6, "mil": 10**6, "b": 10**9, "bn": 10**9}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
_HEDGES: dict[Bound, str] = {
    "about": "about|approximately|approx\\.|roughly|around|some|close to|on the order of|an estimated|estimated|~",
    "nearly": "nearly|almost|just under|just short of|slightly less than",
    "above": "at least|no less than|not less than|no fewer than|(?:just |well |slightly )?(?:over|more than)|"
    "in excess of|greater than|upwards of|a minimum of|exceed(?:ing|ed|s)?|above",
    "below": "at most|no more than|not more than|up to|as (?:much|many|high) as|less than|fewer than|under|below|"
    "a maximum of",
}
_SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€", "CAD": "C$", "AUD": "A$", "NZD": "NZ$"}
_CURRENCIES = {
    **{mark.lower(): code for code, symbol in _SYMBOLS.items() for mark in (code, symbol)},
    **{"us$": "USD", "ca$": "CAD", "can$": "CAD", "au$": "AUD"},
    **{"dollars": "USD", "us dollars": "USD", "u.s. dollars": "USD", "euros": "EUR", "euro": "EUR"},
    **{"canadian dollars": "CAD", "australian dollars": "AUD", "new zealand dollars": "NZD"},
    **{"pounds sterling": "GBP", "pounds": "GBP"},
}

_SCALE = "|".join(_SCALES)
_SMALL = f"(?:(?:{_TENS.replace(' ', '|')})(?:[- ](?:{'|'.join(_ONES.split()[1:10])})\\b)?|{_ONES.replace(' ', '|')})"
_SPELT = rf"(?:{_SMALL}\b|a(?=\s(?:{_SCALE})\b))(?:[\s-](?:{_SCALE})\b(?:\s(?:and\s)?{_SMALL}\b(?!-))?)*"
_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|\.\d+"
_SPLIT = r"\d{1,3}(?:,\d{3})*,\ \d{3}(?:,\d{3})*(?=[.;)]?(?:$|\s(?-i:[A-Z(]))|\s(?:for|in|to|from|was|were|because)\b)"
"""A slip of typing, "$50, 280 for", where the second part can be no count of anything."""
_SPACED = rf"\d{{1,3}}(?:,\d{{3}})*\ ,\d{{3}}(?:\ ?,\d{{3}})*(?!\d)|\d{{1,3}}\ \.\d\d?(?=\s(?:{_SCALE}))"
"""As a PDF's text may come out: "$17 ,733", "$1 .6 million"."""
_CODES = "|".join(_SYMBOLS)
_MARK = rf"(?-i:(?:US|CA?|C[Aa][Nn]|AU?|NZ)?\$|[£€]|(?:{_CODES})(?:\s?[$£€])?)"
_CURRENCY_WORDS = "|".join(re.escape(word) for word in _CURRENCIES if len(word) > 3 and "$" not in word)
_CONTINENTAL = (
    rf"\d{{1,3}}(?:[.\ \xa0\u202f]\d{{3}}){{1,4}}(?:,\d\d?)?(?![.,]?\d|\s?(?:{_SCALE}|bn\b|m\b))|\d+,\d\d?(?![.,]?\d)"
)
_FIRST_LETTERS = "|".join(sorted({word[:3] for word in (*_WORDS, "half")}))
"""Of the words that can open a figure. Most words have none of them, and are passed at once."""
_FIGURE = re.compile(
    rf"""(?<![\w$£€])(?=[\d$£€.]|(?-i:[A-Z])|[a-z]+\d|a\b|{_FIRST_LETTERS})(?:
      (?P<day>(?-i:{MONTHS}|(?:{SHORT_MONTHS})\.?)
        \s(?P<date>[0-3]?\d)(?:st|nd|rd|th)?\b(?!,\d{{3}}\b))
    | (?:[SF]?FY|CY)s?(?P<fiscal>(?:19|20)\d\d)\b
    | (?P<span>(?:19|20)\d\d)[-–/](?P<until>(?:19|20)\d\d|\d\d)\b(?![-/]\d)
    | (?P<code>(?!{_MARK}\d)(?-i:[A-Z]+-?\d|[a-z]+\d)(?:\w|[-.]\w)*|\d+(?:\.\d+)?(?:\([a-z0-9]{{1,4}}\))+
        |(?!\d+\.\d+-\d+\.\d+(?![-/.]?\d))\d+(?:[-/.]\d+){{2,}}|\d+(?-i:[A-Za-z]+)\b(?:-\d+)?)
    | (?P<half>half\sa\s(?:million|billion))
    | (?P<fraction>(?:(?:a|one|two|three|four|five|seven|nine)[\s-](?:{"|".join(_PARTS)})s?|half)\b)
    | (?:(?:(?P<euro>€|(?-i:EUR))|(?P<mark>{_MARK}))(?P<marked>\s?))?(?:
        (?<![\d.])(?P<digits>(?(euro)(?P<continental>{_CONTINENTAL})|(?!))|(?(marked)(?:{_SPLIT}|{_SPACED})|(?!))|{_DIGITS})
        (?:(?<!,\d{{3}},\d{{3}})(?:\s{{1,3}}|-)?(?P<scale>{_SCALE})\b  # the word in "$1,200,500 million" is a slip
        |(?(marked)\s?(?P<short>mm|mil|bn|[kmb])\b(?!-)|(?!)))?
        |(?P<spelt>{_SPELT}))
      (?P<unit>\s?%|[\s-]per\s?cent\b|\s(?:{_CURRENCY_WORDS}|(?-i:{_CODES})(?!\s?[$£€]?\d))\b|\s?€(?!\s?\d))?
    )""",
    re.I | re.X,
)
_HEDGE_BEFORE = re.compile(
    "(?<!\\w)(?:"
    + "|".join(f"(?P<{bound}>{words})" for bound, words in _HEDGES.items()).replace(" ", r"\s")
    + r")\s*$",
    re.I,
)
_HEDGE_AFTER = re.compile(
    r"\s(?:(?P<above>or (?:more|greater|higher))|(?P<below>or (?:less|fewer))|(?P<about>or so))\b"
)
_ENUMERATOR = re.compile(r"(?<![\w)])\((?:\d|1\d)\)\s")
_NOT_A_COUNT = re.compile(r"(?:\b(?:no|any|each|every|the|this|that|which|another)\s)$", re.I)
_NOT_A_SHARE = re.compile(r"(?:\b(?:first|second|last|latter|other|the|each|per|in|for|within)\s)$", re.I)
_AFTER_A_SHARE = re.compile(r"\s(?:of|the|its|their|were|was|had|did|lacked)\b|[,.;)]|$")
_NO_NUMBER = re.compile(r"-|\s(?:another|or more)")
_WEIGHT = re.compile(r"\s(?:of|per|each)\b")
_MONEY_MARK = re.compile(rf"[$£€]|{_CODES}|[Dd]ollars|[Ee]uro|[Pp]ounds")
_RANGE_END = re.compile(rf"\s?(?:to|and|-|–)\s?[$£€]?(?:{_DIGITS})\s?(?P<unit>{_SCALE}|percent|%)", re.I)


def figures(text: str) -> list[Figure]:
    """In order. The numbers of a list, "(1)", are none, nor is the pronoun in "no one"."""
    return list(_figures(text))


def money_in(text: str) -> list[Figure]:
    """The figures of money, found at once where there are none."""
    return [figure for figure in _figures(text) if figure.kind == "money"] if _MONEY_MARK.search(text) else []


def write_money(value: float, currency: str = "USD", *, rounded: bool = False) -> str:
    """ "$1,234,567.50", or when rounded "$1.2 million". A currency with no symbol has its code: "CHF 500"."""
    mark = "-" * (value < 0) + _SYMBOLS.get(currency, f"{currency} ")
    for scale in ("trillion", "billion", "million") if rounded else ():
        if round(abs(value) / _SCALES[scale], 3) >= 1:
            tenths = (Decimal(repr(abs(value))) / _SCALES[scale]).quantize(Decimal("0.1"), ROUND_HALF_UP)
            return f"{mark}{tenths:,}".removesuffix(".0") + f" {scale}"
    return f"{mark}{abs(value):,.{0 if rounded else 2}f}".removesuffix(".00")


@lru_cache(maxsize=8192)
def _figures(text: str) -> tuple[Figure, ...]:
    found: list[Figure] = []
    for match in _FIGURE.finditer(text):
        start, end = match.span()
        if match["day"]:
            found.append(Figure(match[0], start, end, "day", int(match["date"])))
        elif match["fiscal"]:
            found.append(Figure(match["fiscal"], *match.span("fiscal"), "year", int(match["fiscal"])))
        elif match["span"]:
            found += _years(match)
        elif match["code"]:
            found.append(Figure(match[0], start, end, "code", 0))
        elif measured := _measure(text, match):
            kind = measured[0]
            currency = (_currency(match) or "USD") if kind == "money" else None
            end = end if currency or kind == "percent" or not match["unit"] else match.start("unit")
            found.append(Figure(text[start:end], start, end, *measured, *_hedge(text, start, end, kind), currency))
    return tuple(found)


def _currency(match: re.Match[str]) -> str | None:
    mark, unit = (match["euro"] or match["mark"] or "").lower(), (match["unit"] or "").strip().lower()
    if unit == "pounds" and not mark and (not match["scale"] or _WEIGHT.match(match.string, match.end())):
        return None
    # "$5 million CAD" and "CAD $5 million" are Canadian.
    named = (_CURRENCIES.get(name) for name in (mark[:3], mark, unit) if name not in ("$", "dollars"))
    return next(filter(None, named), None) or _CURRENCIES.get(mark or unit)


def _years(match: re.Match[str]) -> list[Figure]:
    first = int(match["span"])
    last = int(match["until"]) if len(match["until"]) == 4 else first // 100 * 100 + int(match["until"])
    if last <= first:
        return [Figure(match[0], *match.span(), "code", 0)]
    return [Figure(match[name], *match.span(name), "year", year) for name, year in (("span", first), ("until", last))]


def _measure(text: str, match: re.Match[str]) -> tuple[Kind, float, float] | None:
    """A figure's kind, value and precision. None where it turns out to be no figure."""
    start, end = match.span()
    words = re.split(r"[\s-]+", match[0].lower())
    before = text[max(0, start - 12) : start]
    if match["half"]:
        scale = _SCALES[words[-1]]
        return "money" if text.startswith(" dollars", end) else "count", scale / 2, scale / 10
    if match["fraction"]:
        # "a third party", "a quarter" of the year and "two quarters" are no shares.
        of_a_year = words[1:] == ["quarters"] and " " in match[0] and words[0] != "three"
        if of_a_year or _NOT_A_SHARE.search(before) or not _AFTER_A_SHARE.match(text[end : end + 8]):
            return None
        return "fraction", 100 * _WORDS.get(words[0], 1) / _PARTS[words[-1].removesuffix("s")], 1
    unit = (match["unit"] or "").lower()
    kind: Kind = "money" if _currency(match) else "percent" if "%" in unit or "cent" in unit else "count"
    if not match["spelt"]:
        return _in_digits(match, kind, before)
    if words == ["one"] and (_NOT_A_COUNT.search(before) or _NO_NUMBER.match(text, end)):
        return None
    value = _spelt(re.split(r"[\s-]+", match["spelt"].lower()))
    return kind, value, _step(str(value))


def _in_digits(match: re.Match[str], kind: Kind, before: str) -> tuple[Kind, float, float] | None:
    text, digits, (start, end) = match.string, match["digits"], match.span()
    scale = _SCALES.get((match["scale"] or "").lower()) or _SHORT_SCALES.get((match["short"] or "").lower(), 1)
    if kind == "count" and scale == 1:
        if start and _ENUMERATOR.match(text, start - 1):
            return None
        if re.fullmatch(r"19\d\d|20\d\d", digits):
            return "year", int(digits), 1
    # A range gives its unit once: "$1 to $2 million", "between 10 and 15 percent".
    shared = scale == 1 and not match["unit"] and "," not in digits and _RANGE_END.match(text, end)
    if shared and ("and" not in shared[0] or "between" in before.lower()):
        if shared["unit"].lower() in _SCALES:
            scale = _SCALES[shared["unit"].lower()]
        elif kind == "count":
            kind = "percent"
    plain = re.sub(r"[.\s]", "", digits).replace(",", ".") if match["continental"] else re.sub("[, ]", "", digits)
    return kind, float(Decimal(plain) * scale), _step(plain) * scale


def _step(digits: str) -> float:
    whole, _, decimals = digits.partition(".")
    if decimals:
        return 10.0 ** -len(decimals)
    return 10.0 ** min(len(whole) - len(whole.rstrip("0")), len(whole) - 1, 15)


def _spelt(words: list[str]) -> int:
    total = part = 0
    for word in words:
        if word in ("hundred", "dozen"):
            part = max(part, 1) * _SCALES[word]
        elif word in _SCALES:
            total, part = total + max(part, 1) * _SCALES[word], 0
        else:
            part += _WORDS.get(word, 0)
    return total + part


def _hedge(text: str, start: int, end: int, kind: Kind) -> tuple[str | None, Bound | None]:
    if kind == "year":
        return None, None
    found = _HEDGE_BEFORE.search(text, max(0, start - 24), start) or _HEDGE_AFTER.match(text, end)
    if not found:
        return None, None
    return " ".join(found[0].lower().split()), next(bound for bound in _HEDGES if bound == found.lastgroup)
