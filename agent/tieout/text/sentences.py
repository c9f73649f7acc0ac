"""Where sentences begin and end, in summaries and in the hard-wrapped text of a PDF."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from tieout.text.dates import SHORT_MONTHS

# These lead into a name or a number, so they never end a sentence.
_TITLES = (
    "mr|mrs|ms|dr|prof|st|ft|mt|gov|sen|rep|hon|v|vs|e\\.g|i\\.e|cf|approx|pub|fed|reg|dept|admin|ann|rev|p\\.l|viz"
)
_BEFORE_NUMBER = f"nos?|sec|secs|ch|art|fig|vol|pp?|pgs?|para|pt|stat|app|ex|{SHORT_MONTHS}"
# These may end one: "... paid to Acme, Inc. The State agreed."
_EITHER = "inc|corp|co|ltd|llc|jr|sr|etc|al|ph\\.d|(?:[a-z]\\.)*[a-z]"

_NEVER = re.compile(rf"(?<![\w.])(?:{_TITLES})$", re.I)
_NUMBERING = re.compile(rf"(?<![\w.])(?:{_BEFORE_NUMBER})$", re.I)
_AMBIGUOUS = re.compile(rf"(?<![\w.’'&/-])(?:{_EITHER})$", re.I)
_LETTERED = re.compile(r"\b(?:Parts?|Appendix|Title|Schedule|Exhibit|Attachment|Phase|Region|and|or) [A-Z]$")
_OPENER = re.compile(
    r"[“\"(]?(?:The|This|These|That|Those|We|Our|It|Its|They|Their|There|In|On|Of|For|As|At|An?|However|Also|Although|"
    r"Because|Specifically|Additionally|Further|Furthermore|During|Based|When|While|If|After|Since|Under|According)\b"
    r"(?![.-])"
)
_STOP = re.compile(
    r"(?<![.?!])[.?!]+[”\"’')\]]*[*†‡§¶]{0,4}(?:\s\(pgs?\. ?[\d, -]+\))?"
    r"(?:\s+(?=[“\"‘'(\[]*[A-Z0-9$•])|(?<=[a-z)]{3}\.)(?=[A-Z][a-z]+ [a-z]))"
)
_MARKER = r"(?:[•▪◦●■□➢►·\uf0a7\uf0b7]\s*|[-–*o]\s+|\d{1,2}[.)]\s+(?=[A-Z])|#{1,6}\s+)"
_BULLET = re.compile(rf"\s*{_MARKER}")
_INLINE_BULLET = re.compile(r"(?<=\S)\s*[•▪◦●■➢►\uf0a7\uf0b7]")
_LABEL = re.compile(r"\s*[A-Z][A-Za-z/-]+(?: (?:[A-Za-z/-]+|&)){0,4}:(?:\s|$)")
_LINE = re.compile(r"[^\n\r\f]*(?:\r\n|[\n\r\f]|$)")
_OPEN_END = re.compile(r"(?:[,(/&-]|\b(?:the|an?|of|and|or|to|in|for|by|with|on|at|from|that|as))$")
_MINOR = frozenset(["a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"])
_SHORT = 20_000
"""Characters. A run splits the same findings many times, and full texts are too large to keep."""


def split_sentences(text: str) -> list[tuple[int, int]]:
    """Offsets of each sentence, heading and list item, without the space or the bullet before it."""
    return list(_split_short(text) if len(text) <= _SHORT else _split(text))


def _split(text: str) -> list[tuple[int, int]]:
    spans = []
    for start, end in _blocks(text):
        if marker := _BULLET.match(text, start, end):
            start = marker.end()
        stops = [stop for stop in _STOP.finditer(text, start, end) if _ends_sentence(text, stop, start)]
        for first, last in pairwise([start, *(stop.end() for stop in stops), end]):
            piece = text[first:last]
            if any(character.isalnum() for character in piece):
                spans.append((first + len(piece) - len(piece.lstrip()), first + len(piece.rstrip())))
    return spans


_split_short = lru_cache(maxsize=8_000)(_split)


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Runs of lines that belong together. A line break alone ends nothing."""
    cuts = {0, len(text)}
    if not text.isascii():
        cuts |= {bullet.start() for bullet in _INLINE_BULLET.finditer(text)}
    lines = [(line.start(), line.group().strip()) for line in _LINE.finditer(text) if line.group()]
    closed, previous, gap = True, "", False
    for start, line in lines:
        if not line:
            gap = True
            continue
        if previous and (breaks := _breaks(previous, line, closed=closed, gap=gap)):
            cuts.add(start)
        closed = not previous or breaks or previous.endswith((".", "?", "!", ":"))
        previous, gap = line, False
    yield from pairwise(sorted(cuts))


def _breaks(previous: str, line: str, *, closed: bool, gap: bool) -> bool:
    """`closed`: the previous line began something, so it can be a heading."""
    if _BULLET.match(line) or previous.startswith(("#", "|")):
        return True
    if line[0].islower() or _OPEN_END.search(previous):
        return gap and not line[0].islower()
    if gap or _LABEL.match(line):
        return True
    return closed and _is_heading(previous)


def _is_heading(line: str) -> bool:
    words = line.split()
    if len(words) > 14 or line.endswith((".", ";")):
        return False
    if _LABEL.fullmatch(line):
        return True
    return all(not word[0].islower() or word in _MINOR for word in words)


def _ends_sentence(text: str, stop: re.Match[str], block: int) -> bool:
    if not stop.group().startswith(".") or stop.group()[1:].strip():
        return True
    before = text[max(block, stop.start() - 24) : stop.start()]
    if _NEVER.search(before):
        return False
    if _NUMBERING.search(before):
        return bool(_OPENER.match(text, stop.end()))
    if _AMBIGUOUS.search(before):
        return bool(_OPENER.match(text, stop.end()) or _LETTERED.search(before))
    # The number of an item in a list: "... as follows: 1. Refund ..."
    return not re.search(r"(?:^|[:;.] )\d{1,2}$", before)
