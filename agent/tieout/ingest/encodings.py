"""Bytes as text."""

from tieout.contracts.errors import TieoutError

_USUAL = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "cp1252")
"""With more to choose from, the one "€" of an English table is taken for a letter of another alphabet."""


def encoding_of(data: bytes, *, markup: bool = False) -> str | None:
    """None if it is not text. A web page may name any encoding of the web."""
    import chardet

    return chardet.detect(
        data.removesuffix(b"\x1a"),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        include_encodings=None if markup else _USUAL,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]


def decode(data: bytes, encoding: str | None = None, *, markup: bool = False) -> tuple[str, str]:
    """The text, and the encoding that it was read in. One that the user names must fit every byte."""
    name = encoding or encoding_of(data, markup=markup)
    if name is None:
        raise TieoutError("it is not text, and may be damaged")
    try:
        return data.decode(name, "strict" if encoding else "replace").lstrip("\ufeff"), name
    except UnicodeError as error:
        raise TieoutError(f"it is not valid {name}: {error}") from None


def decode_start(data: bytes, encoding: str | None) -> str:
    """The first bytes of a file, well enough to tell its format. They may end inside a character."""
    return data.decode(encoding or encoding_of(data) or "utf-8", "replace").lstrip("\ufeff")


def doubt(text: str, encoding: str) -> str | None:
    """What to tell the user of text whose encoding was detected, if it may be wrong."""
    if encoding == "cp1252" and not text.isascii():
        odd = next(word for word in text.split(" ") if not word.isascii())
        return f"it is not UTF-8, and was read as Windows-1252 ({' '.join(odd.split())[:30]}). --encoding names another"
    if "\ufffd" in text:
        return f"some of it is not valid {encoding}, and reads as \ufffd. --encoding names another"
    return None
