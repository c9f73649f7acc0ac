"""Pages of a PDF as pictures, with quotations marked on them. A picture can run nothing that the file holds."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import png
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tieout.contracts.errors import TieoutError
from tieout.ingest.documents import ocr
from tieout.ingest.documents.pdf import opened
from tieout.ingest.documents.quotations import find_quotation, letters

_LONGEST_SIDE = 1_600
"""Pixels, which makes 10-point type easy to read."""
_GRID = 10_000
_MARKER = (255, 232, 120)
_MARGIN = 2
_STAMP = 150
"""Letters. A page with fewer may be a scan."""

_letters = cache(letters)


class Box(NamedTuple):
    """In shares of the page's width and height, from its top left corner as it is shown."""

    left: float
    top: float
    right: float
    bottom: float


class Picture(NamedTuple):
    page: int
    png: bytes
    width: int
    height: int
    boxes: list[Box]


class _Text(NamedTuple):
    letters: str
    owners: list[int]
    """For each letter, the character of the page that it comes from, or on a scan the word."""
    words: list[Box] | None = None
    """On a scan."""


class Pages:
    """An open PDF. Pages are counted from 1, as the corpus counts them."""

    def __init__(self, pdf: Any) -> None:
        self._pdf = pdf
        self._texts: dict[int, _Text] = {}
        self.count = len(pdf)

    def locate(self, quotation: str, cited: int | None, before: str = "") -> dict[int, list[Box]]:
        """For each page that the quotation stands on, a box for each of its lines. Nothing if it is not found."""
        find = partial(find_quotation, quotation, lambda page: self._text(page).letters, self.count, cited, before)
        if cited and 0 < cited <= self.count and self._is_unread_scan(cited):
            self._recognize(cited)
        pieces = find()
        if not pieces and cited and 0 < cited < self.count and self._is_unread_scan(cited + 1):
            self._recognize(cited + 1)
            pieces = find()
        found: dict[int, list[Box]] = {}
        for page, start, end in pieces:
            owners = self._text(page).owners
            found.setdefault(page, []).extend(self._boxes(page, owners[start], owners[end - 1]))
        return {page: _lines(boxes) for page, boxes in sorted(found.items())}

    def picture(self, number: int, boxes: Iterable[Box] = ()) -> Picture:
        try:
            page = self._pdf[number - 1]
            bitmap = page.render(scale=_LONGEST_SIDE / max(page.get_size()), rev_byteorder=True)
        except pdfium.PdfiumError:
            raise TieoutError(f"page {number} is damaged") from None
        pixels, boxes = np.array(bitmap.to_numpy()[:, :, :3]), list(boxes)
        height, width = pixels.shape[:2]
        for left, top, right, bottom in boxes:
            marked = pixels[_stretch(top, bottom, height), _stretch(left, right, width)]
            np.minimum(marked, np.array(_MARKER, np.uint8), out=marked)  # as a highlighter leaves the print
        file = io.BytesIO()
        png.Writer(width, height, greyscale=False, compression=3).write_packed(file, map(np.ndarray.tobytes, pixels))
        return Picture(number, file.getvalue(), width, height, boxes)

    def _text(self, number: int) -> _Text:
        if number not in self._texts:
            try:
                text = self._pdf[number - 1].get_textpage()
                codes = [raw.FPDFText_GetUnicode(text.raw, index) for index in range(text.count_chars())]
            except pdfium.PdfiumError:
                codes = []
            self._texts[number] = _spelled([_letters(chr(code)) if code < 0x110000 else "" for code in codes])
        return self._texts[number]

    def _is_unread_scan(self, number: int) -> bool:
        return self._text(number).words is None and len(self._text(number).letters) < _STAMP

    def _recognize(self, number: int) -> None:
        if words := ocr.placed_words(self._pdf[number - 1]):
            text = _spelled([letters(word) for word, _ in words])
            if len(text.letters) > 2 * len(self._text(number).letters):
                self._texts[number] = text._replace(words=[Box(*box) for _, box in words])

    def _boxes(self, number: int, first: int, last: int) -> list[Box]:
        if words := self._text(number).words:
            return words[first : last + 1]
        page = self._pdf[number - 1]
        text, shown = page.get_textpage(), pdfium.PdfPosConv(page, (0, 0, _GRID, _GRID, 0))
        boxes = []
        for index in range(first, last + 1):
            if raw.FPDFText_GetUnicode(text.raw, index) > ord(" "):
                left, bottom, right, top = text.get_charbox(index, loose=True)
                xs, ys = zip(shown.to_bitmap(left, top), shown.to_bitmap(right, bottom), strict=True)
                boxes.append(Box(min(xs) / _GRID, min(ys) / _GRID, max(xs) / _GRID, max(ys) / _GRID))
        return boxes


@contextmanager
def pages_of(data: bytes) -> Iterator[Pages]:
    with opened(data) as pdf:
        yield Pages(pdf)


def _stretch(start: float, end: float, pixels: int) -> slice:
    return slice(max(round(start * pixels) - _MARGIN, 0), max(round(end * pixels) + _MARGIN + 1, 0))


def _spelled(parts: list[str]) -> _Text:
    return _Text("".join(parts), [place for place, part in enumerate(parts) for _ in part])


def _lines(boxes: list[Box]) -> list[Box]:
    """Neighbors on a line become one box."""
    lines = boxes[:1]
    for box in boxes[1:]:
        line, height = lines[-1], box.bottom - box.top
        level = min(line.bottom, box.bottom) - max(line.top, box.top) > height / 2
        if level and max(box.left - line.right, line.left - box.right) < 3 * height:
            lines[-1] = Box(*map(min, line[:2], box[:2]), *map(max, line[2:], box[2:]))
        else:
            lines.append(box)
    return lines
