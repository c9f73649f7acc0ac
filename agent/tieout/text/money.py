"""Amounts as people and spreadsheets write them: $1,234, (500), 1.2M, 1.234,50."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal

Mark = Literal["point", "comma"]

_SCALES = {
    **dict.fromkeys(("k", "thousand", "thousands"), 10**3),
    **dict.fromkeys(("m", "mm", "mn", "mil", "mio", "million", "millions"), 10**6),
    **dict.fromkeys(("b", "bn", "billion", "billions"), 10**9),
    **dict.fromkeys(("t", "tn", "trillion"), 10**12),
}
_CURRENCIES = {
    "CAD": r"cad\s?\$?|c(?:an?)?\$|canadian dollars?",
    "AUD": r"aud\s?\$?|au?\$|australian dollars?",
    "NZD": r"nzd\s?\$?|nz\$",
    "USD": r"usd|us\$|\$us|us dollars?",
    "GBP": r"gbp|pounds?(?: sterling)?|sterling",
    "EUR": r"euros?|eur",
}
_SIGNS = {"£": "GBP", "€": "EUR"}
_NAMED = "|".join(f"(?P<{code}>{names})" for code, names in _CURRENCIES.items())
_CURRENCY = re.compile(rf"{_NAMED}|dollars?|[$£€]")
_CURRENCY_WORD = re.compile(rf"(?<![a-z])(?:{_NAMED})(?![a-z])")
_AMOUNT = re.compile(
    r"(?P<sign>[-+]?)(?P<digits>[\d.,]*\d[.,]?)(?P<power>e[-+]?\d\d?)?(?P<scale>[a-z]*)\.?(?P<after>-?)", re.ASCII
)
_FORMS: dict[Mark, re.Pattern[str]] = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}


class AmbiguousAmount(ValueError):
    """It reads as two amounts, and nothing says which."""


def currency_in(text: str, usual: str | None = None) -> str | None:
    """The ISO code of the currency that an amount or a heading shows. A bare $ is `usual`, if that is a dollar."""
    text = unicodedata.normalize("NFKC", text).lower()
    if named := _CURRENCY_WORD.search(text):
        return named.lastgroup
    if code := next((code for sign, code in _SIGNS.items() if sign in text), None):
        return code
    return "USD" if ("$" in text or "dollar" in text) and usual in (None, *_SIGNS.values()) else usual


def read_currency(text: str) -> str | None:
    """From a field that holds nothing else, where any code of three letters serves."""
    return currency_in(text) or (text.upper() if re.fullmatch(r"[A-Za-z]{3}", text) else None)


def scale_in(heading: str) -> int:
    """What a heading such as "Amount ($ millions)" or "Amount ($000)" multiplies its column by."""
    if re.search(r"(?<![\d,])['’$]?000s?\b", heading):
        return 1000
    match = re.search(
        r"\b(thousand|million|billion)s?\b|(?:[$£€(]|usd|gbp|eur)\s*(k|mm?|bn?)\b", heading.lower().replace("_", " ")
    )
    return _SCALES[match[1] or match[2]] if match else 1


def mark_of(texts: Iterable[str]) -> Mark | None:
    """The decimal mark that a column shows: 1.234,5 has a comma. None if it shows nothing, or both."""
    shown = set()
    for text in texts:
        if (match := _match(text)) and len(marks := _marks(match["digits"])) == 1:
            shown.add(marks[0])
    return shown.pop() if len(shown) == 1 else None


def read_amount(text: str, mark: Mark | None = None, *, usual: Mark | None = "point", scale: int = 1) -> float | None:
    """None if it is no amount. With no `mark`, `usual` lets "1,234" pass as it does where commas group thousands."""
    match = _match(text)
    marks = _marks(match["digits"]) if match else []
    if not match or not marks or (match["scale"] and match["scale"] not in _SCALES):
        return None
    digits = match["digits"]
    if mark is None and len(marks) == 2 and _is_ambiguous(text, match, usual):
        raise AmbiguousAmount(
            f"in the amount {text}, “{'.' if '.' in digits else ','}” may mark decimals or thousands, and the "
            "file's other amounts do not settle it. Give --decimal point or --decimal comma"
        )
    mark = mark or marks[0]
    if mark not in marks:
        return None
    digits = digits.replace(",", "") if mark == "point" else digits.replace(".", "").replace(",", ".")
    value = Decimal(digits + (match["power"] or "")) * _SCALES.get(match["scale"], scale)
    return float(-value if "-" in (match["sign"], match["after"]) else value)


def _is_ambiguous(text: str, match: re.Match[str], usual: Mark | None) -> bool:
    """Of digits that can be read with either mark."""
    if match["digits"].rstrip(".,").isdecimal():
        return False
    is_large = "," in match["digits"] or bool(match["scale"])
    plainly_american = is_large and any(sign in text for sign in "$£")
    return not (plainly_american or (usual == "point" and (is_large or match["power"])))


def _match(text: str) -> re.Match[str] | None:
    bare = _CURRENCY.sub("", unicodedata.normalize("NFKC", text).lower()).replace("−", "-").replace("–", "-")
    bare = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))|(?<!\d)[\s']+|\s+(?!\d)", "", bare)
    if bare.startswith("(") and bare.endswith(")"):
        bare = "-" + bare[1:-1]
    return _AMOUNT.fullmatch(bare) if len(bare) < 60 else None


def _marks(digits: str) -> list[Mark]:
    return [mark for mark, form in _FORMS.items() if form.fullmatch(digits)]
