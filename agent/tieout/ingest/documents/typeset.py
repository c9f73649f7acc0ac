"""A PDF page's lines, with their place and type. Asking about every character would cost ten times the reading."""

import ctypes
import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import pypdfium2.raw as raw

from tieout.ingest.documents.blocks import POWER, clean
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.ligatures import UNKNOWN
from tieout.ingest.documents.lines import Line

_BROKEN = "\ufffe"  # what pdfium puts for a hyphen that ends a line, and for a glyph that has no letter
_LINE = re.compile(r"\S[^\r\n\ufffe]*\ufffe?")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_SPACE = re.compile(r"(?<=\S) +(?=\S)")
_ODD = re.compile(r"[^\w \t\r\n.,;:'’\"“”()/$%–—-]|\r(?!\n)")
_MISNAMED = str.maketrans({"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "ƞ": "tf", "\uf001": "fi", "\uf002": "fl"})
"""What common fonts give for their ligatures."""
_MARK_END = re.compile(r"\d(?![\d/⁄]|,\d{3})|(?<=\d)[a-z]\b")
_MARK = frozenset("0123456789, ")
_BOLD = re.compile(rb"(?i)bold|black|heavy|demi|[-,]bd")
_GUTTER = 0.85
"""A space wider than this many sizes of type may part two columns."""
_get_box = raw.FPDFText_GetLooseCharBox


def read_lines(page: Any, cues: Cues) -> list[Line]:
    text, shown = _Text(page, cues), page.get_rotation()
    if shown and text.turned != shown:  # pdfium orders the words as the page is shown, and this one is shown sideways
        page.set_rotation(text.turned)
        text = _Text(page, cues)
        page.set_rotation(shown)
    return text.lines()


class _Text:
    """The text of one page. A position counts its characters."""

    def __init__(self, page: Any, cues: Cues) -> None:
        self._cues = cues
        self._page = page.get_textpage()
        self._handle = self._page.raw
        self._text: str = self._page.get_text_range(errors="replace")
        if len(self._text) != (count := self._page.count_chars()):  # it has left out glyphs that have no letter
            codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
            self._text = "".join(chr(code) if 3 < code < 0x110000 else _BROKEN for code in codes)
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._font = ctypes.create_string_buffer(128)
        self._text = _ODD.sub(self._named, self._text)
        self.turned = self._direction()
        _, self._bottom, self._width, self._top = page.get_bbox()

    def lines(self) -> list[Line]:
        found = [line for match in _LINE.finditer(self._text) for line in self._level(match[0].rstrip(), match.start())]
        parted = self._has_columns(found)
        lines: list[Line] = []
        for written, start in found:
            self._add(lines, written, start, parted)
        return lines

    def _level(self, written: str, start: int) -> list[tuple[str, int]]:
        """pdfium sometimes runs one line into the next, as after the last cell of a table's row."""
        if abs(self._baseline(start) - self._baseline(start + len(written) - 1)) < 8:
            return [(written, start)]
        breaks = [
            space.end()
            for space in _SPACE.finditer(written)
            if self._baseline(start + space.start() - 1) - self._baseline(start + space.end()) > 3
            and self._edges(start + space.end())[0] < self._edges(start + space.start() - 1)[0]
        ]
        return [(written[low:high].rstrip(), start + low) for low, high in pairwise([0, *breaks, len(written)])]

    def _has_columns(self, found: list[tuple[str, int]]) -> bool:
        """Few pages do, so a few long lines and any that could head a table show whether to measure every space."""
        long = [line for line in found if len(line[0]) > 40]
        headers = (line for line in found if " " in line[0] and (line[0].istitle() or line[0].isupper()))
        return any(self._cuts(*line, skip=12) for line in long[:: max(len(long) // 4, 1)]) or any(
            self._cuts(text, start) for text, start in headers if any(map(self._cues.names_column, text.split()))
        )

    def _named(self, odd: re.Match[str]) -> str:
        """The character as it is, unless it stands in a word for a glyph that the font does not name."""
        character, at = odd[0], odd.start()
        before, after = self._text[max(at - 1, 0) : at], self._text[at + 1 : at + 2]
        if character == UNKNOWN or (character == _BROKEN and raw.FPDFText_IsHyphen(self._handle, at) != 1):
            return "•" if before in "\r\n" and not after.islower() else UNKNOWN
        if character in f"{_BROKEN}\uf001\uf002" or not (before.isalpha() or after.islower()):
            return character
        if "\ue000" <= character <= "\uf8ff":
            return UNKNOWN if before.isalpha() and after.isalpha() else character
        return UNKNOWN if raw.FPDFText_HasUnicodeMapError(self._handle, at) == 1 else character

    def _add(self, lines: list[Line], written: str, start: int, parted: bool) -> None:
        line, opens_larger = self._measure(written, start)
        labelled = line.bold and self._cues.label(written.partition(" ")[0])
        if (opens_larger or labelled) and (cuts := self._cuts(written[:80], start, least=16)):
            # A heading in the margin, or over a column, ends here.
            self._add(lines, written[: cuts[0]].rstrip(), start, parted)
            self._add(lines, written[cuts[0] :], start + cuts[0], parted)
        elif line.text:
            reach = len(written) if parted else 6 if written[0].isdigit() else 0  # a row's number
            if reach and (cuts := self._cuts(written[:reach], start)):
                edges = pairwise([0, *cuts, len(written)])
                parts = (self._measure(written[low:high].rstrip(), start + low)[0] for low, high in edges)
                line.parts = [part for part in parts if part.text]
            _append(lines, line)

    def _measure(self, written: str, start: int) -> tuple[Line, bool]:
        """A line's type is that of its last word, since a label may open it. With whether it opens in larger type."""
        opening = _LETTERS.search(written)
        closing = _LETTERS.search(written[::-1]) if opening else None
        first = start + (opening.start() if opening else 0)
        last = start + len(written) - 1 - closing.start() if closing else first
        size = self._size(last)
        left = self._edges(start)[0]
        _, right, y = self._edges(start + len(written) - 1)
        if not written[-1].isalpha():  # it may be a raised footnote mark
            y = self._edges(last)[2]
        text = self._without_marks(written, start, last, size)
        text = clean((text[:-1] + "-" if text[-1:] == _BROKEN else text).translate(_MISNAMED))
        line = Line(text, left, right, y, size, self._is_bold(last) and self._is_bold(first))
        return line, bool(opening) and self._size(first) > 1.15 * size

    def _without_marks(self, written: str, start: int, letter: int, size: float) -> str:
        """A footnote mark is told by standing above the line, whatever it follows."""
        kept, done, floor = [], 0, None
        for end in _MARK_END.finditer(written):
            floor = self._baseline(letter) + 0.15 * size if floor is None else floor
            if end.start() < done or self._baseline(start + end.start()) < floor:
                continue
            at = end.start()
            while at > max(done, end.start() - 12) and written[at - 1] in _MARK:
                if written[at - 1] != " " and self._baseline(start + at - 1) < floor:
                    break
                at -= 1
            if at == done > 0 or self._is_mark(start + end.start(), start + at - 1 if at else None, size):
                power = POWER.search(written[max(at - 5, 0) : at])
                kept.append(written[done:at] + (f"^{written[at : end.end()]}" if power else ""))
                done = end.end()
        return "".join(kept) + written[done:]

    def _is_mark(self, mark: int, before: int | None, size: float) -> bool:
        """A figure in the next cell of a table, or on a page that was scanned askew, may stand higher too."""
        if self._angle(mark) != self.turned:  # a label up the side of a chart
            return False
        smaller = self._size(mark) < 0.9 * size
        if before is None:
            return smaller
        rise = self._baseline(mark) - self._baseline(before)
        if " " in self._text[before:mark].replace(", ", ""):
            return smaller and rise > 0.15 * size and self._edges(mark)[0] - self._edges(before)[1] < 2 * size
        return mark - before < 12 and rise > (0.15 if smaller else 0.25) * size

    def _cuts(self, written: str, start: int, skip: int = 0, least: float | None = None) -> list[int]:
        """Where words begin after a wide space."""
        least = least or _GUTTER * self._size(start + len(written) // 2 - (written[len(written) // 2] == " "))
        return [
            space.end()
            for space in _SPACE.finditer(written, skip)
            if self._edges(start + space.end())[0] - self._edges(start + space.start() - 1)[1] > max(least, 6)
        ]

    def _direction(self) -> int:
        """The angle at which most of the text runs, in the page's own co-ordinates."""
        letters = (_LETTERS.search(self._text, len(self._text) * quarter // 4) for quarter in (1, 2, 3))
        angles = [self._angle(letter.start() if letter else 0) for letter in letters]
        return max(angles, key=angles.count)

    def _angle(self, position: int) -> int:
        raw.FPDFText_GetMatrix(self._handle, position, self._matrix)
        return 0 if abs(self._matrix.a) >= abs(self._matrix.b) else 90 if self._matrix.b > 0 else 270

    def _edges(self, position: int) -> tuple[float, float, float]:
        """A character's left, right and foot, as the page is read."""
        box = self._box
        _get_box(self._handle, position, box)
        if not self.turned:
            return box.left, box.right, box.bottom
        scale = (self._top - self._bottom) / self._width
        if self.turned == 90:
            return box.bottom, box.top, self._top - box.right * scale
        return -box.top, -box.bottom, box.left * scale

    def _baseline(self, position: int) -> float:
        raw.FPDFText_GetCharOrigin(self._handle, position, self._x, self._y)
        return self._y.value if not self.turned else -self._x.value if self.turned == 90 else self._x.value

    def _size(self, index: int) -> float:
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        return float(round(abs(raw.FPDFText_GetFontSize(self._handle, index) * (matrix.d or matrix.c)) * 2) / 2) or 1.0

    def _is_bold(self, index: int) -> bool:
        self._font[0] = b"\0"
        raw.FPDFText_GetFontInfo(self._handle, index, self._font, 128, None)
        return _BOLD.search(self._font.value) is not None or raw.FPDFText_GetFontWeight(self._handle, index) >= 600


def _append(lines: list[Line], line: Line) -> None:
    """pdfium breaks a line at a raised footnote mark, and often after a bullet."""
    last = lines[-1] if lines else None
    if last and abs(last.y - line.y) < 0.7 * max(last.size, line.size) and line.left > last.left:
        gap = line.left - last.right
        figures = line.text.replace(",", "").replace(" ", "").isdigit()
        if figures and line.size < 0.9 * last.size and gap < last.size and line.y > last.y + 0.1 * last.size:
            last.right = line.right
            return
        if len(last.text) < 4 and gap < 4 * line.size:
            mark = last.text.isdigit() and last.size < 0.85 * line.size
            line.parts = [] if mark else _parts(last, line)
            line.text, line.left = line.text if mark else f"{last.text} {line.text}", last.left
            lines[-1] = line
            return
        if -line.size < gap < (1.5 * line.size if last.size < 1.15 * line.size else 12):
            last.parts = _parts(last, line)
            last.text = _run_on(last.text, line.text)
            last.right, last.bold = line.right, last.bold and line.bold
            return
    lines.append(line)


def _parts(left: Line, right: Line) -> list[Line]:
    """The parts of the line that these two make."""
    (*before, one), (other, *after) = left.pieces, right.pieces
    if other.left - one.right > _GUTTER * other.size:
        return [*before, replace(one), replace(other), *after]
    joined = replace(one, text=_run_on(one.text, other.text), right=other.right)
    return [*before, joined, *after] if before or after else []


def _run_on(before: str, after: str) -> str:
    return before + after if after[0] in ".,;:)" else f"{before} {after}"
