"""Where a quotation stands in a document's pages.

Only letters and digits are compared, since ingest mends hyphens, ligatures and spaces. Ingest also drops footnote marks
and running heads, so a quotation may stand on the page in several pieces, or run on to the next.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

_ANCHOR = 20
"""Letters that must stand together before a page is looked at more closely."""
_PIECE = 8
"""Letters that must stand together to count, after a jump."""
_MARK = 6
"""Letters that may come between two pieces without making a jump: a footnote mark, or a bullet."""
_REACH = 4_000
"""The longest jump: over footnotes, a table and a running head."""
_LEAST_FOUND = 0.95
_LETTERS_A_JUMP = 30


class Piece(NamedTuple):
    page: int
    start: int
    """Among the letters of the page, as is `end`."""
    end: int


class _Run(NamedTuple):
    """Letters that a quotation and a text share."""

    in_quotation: int
    in_text: int
    length: int


class _Match(NamedTuple):
    missed: int
    jumps: int
    pieces: list[Piece]


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text).casefold())


def find_quotation(
    quotation: str, letters_of: Callable[[int], str], pages: int, cited: int | None, before: str = ""
) -> list[Piece]:
    """Nothing if it is not there. The page `cited` wins, and the words `before` tell two places on one page apart."""
    wanted, best = letters(quotation), None
    for page in _nearest_first(pages, cited) if wanted else ():
        found = _whole(wanted, letters_of(page), page, letters(before)) or _in_pieces(wanted, letters_of, page, pages)
        if found and (page == cited or not (found.missed or found.jumps)):
            return found.pieces
        if found and (best is None or found[:2] < best[:2]):
            best = found
    return best.pieces if best else []


def _nearest_first(pages: int, cited: int | None) -> list[int]:
    """A finding is cited by the page on which it starts, so later pages are likelier than earlier ones."""
    start = cited or 1
    return sorted(range(1, pages + 1), key=lambda page: page - start if page >= start else 4 * (start - page))


def _whole(wanted: str, text: str, page: int, before: str) -> _Match | None:
    def likeness(start: int) -> int:
        return _shared_start(before[::-1], text[:start][::-1], 0, 1)[1]

    starts = [found.start() for found in re.finditer(re.escape(wanted), text)]
    if not starts:
        return None
    start = max(starts, key=likeness)
    return _Match(0, 0, [Piece(page, start, start + len(wanted))])


def _in_pieces(wanted: str, letters_of: Callable[[int], str], page: int, pages: int) -> _Match | None:
    anchor = _longest_run(wanted, letters_of(page))
    if anchor.length < min(_ANCHOR, len(wanted) / 2):
        return None
    around = {number: letters_of(number) for number in range(max(page - 1, 1), min(page + 1, pages) + 1)}
    anchor = anchor._replace(in_text=anchor.in_text + len(around.get(page - 1, "")))
    runs = _grown(wanted, "".join(around.values()), anchor)
    found = {place for run in runs for place in range(run.in_quotation, run.in_quotation + run.length)}
    missed = [letter for place, letter in enumerate(wanted) if place not in found]
    jumps = sum(not 0 <= b.in_text - a.in_text - a.length <= _MARK for a, b in pairwise(runs))
    # A page with another figure is no source for this one, however alike its words are.
    if len(found) < _LEAST_FOUND * len(wanted) or any(map(str.isdigit, missed)):
        return None
    if jumps > 1 + len(wanted) / _LETTERS_A_JUMP:
        return None
    return _Match(len(missed), jumps, [piece for run in runs for piece in _by_page(run, around)])


def _shared_start(wanted: str, text: str, first: int, reach: int) -> tuple[int, int]:
    """The place and length of the longest start of `wanted` that begins within `reach` letters of `first`."""
    place, low, high = first, 0, len(wanted)
    while low < high:
        length = (low + high + 1) // 2
        if (found := text.find(wanted[:length], first, first + reach - 1 + length)) < 0:
            high = length - 1
        else:
            place, low = found, length
    return place, low


def _longest_run(wanted: str, text: str) -> _Run:
    best, at = _Run(0, 0, 0), 0
    while at < len(wanted) - best.length:
        place, length = _shared_start(wanted[at:], text, 0, len(text))
        if length > best.length:
            best = _Run(at, place, length)
        at += max(length, 1)
    return best


def _grown(wanted: str, text: str, anchor: _Run) -> list[_Run]:
    """The anchor and the runs on both sides of it, in the quotation's order."""
    backward = _onward(wanted[::-1], text[::-1], len(wanted) - anchor.in_quotation, len(text) - anchor.in_text)
    earlier = [_Run(len(wanted) - at - size, len(text) - place - size, size) for at, place, size in backward]
    later = _onward(wanted, text, anchor.in_quotation + anchor.length, anchor.in_text + anchor.length)
    return [*reversed(earlier), anchor, *later]


def _onward(wanted: str, text: str, at: int, cursor: int) -> Iterator[_Run]:
    while at < len(wanted):
        rest = wanted[at:]
        near, far = (_shared_start(rest, text, cursor, reach) for reach in (_MARK + 1, _REACH))
        anywhere = _shared_start(rest, text, 0, len(text))  # a page's text need not be stored in reading order
        if near[1] >= min(_PIECE, len(rest)):
            place, length = near
        elif anywhere[1] >= max(_ANCHOR, 2 * far[1]):
            place, length = anywhere
        elif far[1] >= _PIECE or far[1] == len(rest) > 2:
            place, length = far
        else:
            place, length = near if near[1] > 1 else (cursor, 0)
        if length:
            yield _Run(at, place, length)
        at, cursor = at + max(length, 1), place + length


def _by_page(run: _Run, pages: dict[int, str]) -> Iterator[Piece]:
    start = run.in_text
    for page, text in pages.items():
        if max(start, 0) < min(start + run.length, len(text)):
            yield Piece(page, max(start, 0), min(start + run.length, len(text)))
        start -= len(text)
