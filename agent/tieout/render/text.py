"""Keeping text from a corpus, question or model harmless in every format."""

import re
from urllib.parse import quote, urlsplit

from tieout.contracts.base import Value

# What XML forbids, what drives a terminal, and the overrides that make text read in another order than it is stored.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Without control characters. Those that part words, such as a form feed, become line breaks."""
    return _CONTROL.sub(lambda found: "\n" if found[0].isspace() else "", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def reads_as_formula(text: str) -> bool:
    """Whether a spreadsheet could take it for one. Some skip leading white space, or fold full-width signs."""
    return text.lstrip().startswith(tuple("=+-@＝＋－＠")) or text.startswith(("\t", "\n"))


def web_link(url: str | None) -> str | None:
    """The address if it is an ordinary web address, with nothing in it that could end a link early."""
    if not url:
        return None
    url = one_line(url)
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.netloc:
        return None
    return quote(url, safe="%/:?#@!$&+,;=~")


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def sentence_case(name: str) -> str:
    """A field's name as a label: "question_coverage" reads "Question coverage"."""
    words = name.replace("_", " ")
    return words[:1].upper() + words[1:]


def shown_value(value: Value, unit: str) -> str:
    if value is None:
        return "none"
    if isinstance(value, bool | str) or unit == "year":
        return str(value)
    number = f"{value:,.0f}" if float(value).is_integer() else f"{value:,.2f}"
    return {"dollars": f"${number}", "percent": f"{number}%"}.get(unit, number)
