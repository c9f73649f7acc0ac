"""Which encoding a text file is in."""

import codecs
import re

from tieout.contracts.errors import TieoutError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_STRAY = re.compile("[\udc80-\udcff]")


def declared(head: bytes) -> str | None:
    """What the first bytes of a file show: a byte-order mark, or the zeros of UTF-16."""
    for mark, name in _MARKS:
        if head.startswith(mark):
            return name
    head = head[:400]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 40:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def from_windows(escaped: str) -> str:
    """Read as Windows-1252 the bytes that were not UTF-8, which "surrogateescape" kept."""
    return _STRAY.sub(lambda byte: bytes([ord(byte[0]) - 0xDC00]).decode("cp1252", "replace"), escaped)


def has_strays(escaped: str) -> bool:
    return _STRAY.search(escaped) is not None


def decode(data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the name of the encoding that it was read in."""
    if name := declared(data) or encoding:
        try:
            return data.decode(name).lstrip("\ufeff"), name
        except UnicodeError as error:
            if name != "utf-8-sig":
                raise TieoutError(f"it is not valid {name}: {error}") from None
    try:
        return data.decode("utf-8"), "utf-8"
    except UnicodeDecodeError:
        escaped = data.decode("utf-8-sig", "surrogateescape")
    if re.search("[^\x00-\x7f\udc80-\udcff]", escaped) and len(_STRAY.findall(escaped)) < len(escaped) / 50:
        return from_windows(escaped), "utf-8 with some windows-1252"
    return data.decode("cp1252", "replace"), "windows-1252"
