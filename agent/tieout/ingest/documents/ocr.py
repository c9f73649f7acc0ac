"""Scanned pages, read by Tesseract where it is installed."""

import csv
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from statistics import fmean
from typing import Any, NamedTuple, Self

_DOTS_PER_POINT = 250 / 72
_LONGEST_SIDE = 4500
_SECONDS = 180
_MISREAD_BULLET = re.compile(r"(?m)^[e¢°«©®] (?=[A-Za-z])")
_SURE, _LEGIBLE = 75, 50
"""Tesseract's mean confidence in the words of a page that is the right way up, and the least that is kept."""
_WORKERS = min(os.cpu_count() or 1, 8)


class Scanner:
    """Pages are drawn in turn, since pdfium is not thread-safe, and recognised side by side."""

    def __init__(self, wanted: bool) -> None:
        self._wanted = wanted
        self._pool = ThreadPoolExecutor(_WORKERS)
        self._jobs: list[tuple[int, str, Future[str]]] = []
        self._unread: dict[int, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def add(self, number: int, page: Any, why: str) -> None:
        if not self._wanted:
            self._unread[number] = f"{why}, and OCR is off"
        elif not (program := shutil.which("tesseract")):
            self._unread[number] = f"{why}, and Tesseract is not installed"
        else:
            if len(self._jobs) > _WORKERS:  # so that only a few images wait in memory
                self._jobs[-_WORKERS - 1][2].exception()
            self._jobs.append((number, why, self._pool.submit(_recognise, program, _image(page))))

    def results(self) -> tuple[dict[int, str], dict[int, str]]:
        """The text of each page that was read, and the cause for each that was not."""
        texts = {}
        for number, why, job in self._jobs:
            try:
                text = job.result()
            except subprocess.TimeoutExpired:
                self._unread[number] = f"{why}, and Tesseract did not finish in {_SECONDS} seconds"
            except subprocess.CalledProcessError as error:
                said = error.stderr.decode("utf-8", "replace").strip().partition("\n")[0]
                self._unread[number] = f"{why}, and Tesseract failed ({said})"
            except OSError as error:
                self._unread[number] = f"{why}, and Tesseract could not be started ({error.strerror})"
            else:
                if text.strip():
                    texts[number] = text
                else:
                    self._unread[number] = f"{why}, and Tesseract could make out no text"
        return texts, self._unread


class _Image(NamedTuple):
    """Grey pixels, row by row."""

    width: int
    pixels: bytes

    def upside_down(self) -> "_Image":
        return _Image(self.width, self.pixels[::-1])

    def sideways(self) -> "_Image":
        columns = (self.pixels[x :: self.width][::-1] for x in range(self.width))
        return _Image(len(self.pixels) // self.width, b"".join(columns))


def _image(page: Any) -> _Image:
    bitmap = page.render(scale=min(_DOTS_PER_POINT, _LONGEST_SIDE / max(page.get_size())), grayscale=True)
    pixels, width = bytes(bitmap.buffer), bitmap.width
    return _Image(width, b"".join(pixels[start : start + width] for start in range(0, len(pixels), bitmap.stride)))


def _each_way_up(image: _Image) -> Iterator[_Image]:
    yield image
    yield image.upside_down()
    yield (turned := image.sideways())
    yield turned.upside_down()


def _recognise(program: str, image: _Image) -> str:
    """A page that went through the scanner sideways is turned until it reads."""
    best = 0.0, ""
    for turned in _each_way_up(image):
        best = max(best, _read(program, turned))
        if best[0] >= _SURE or not best[1]:
            break
    return _MISREAD_BULLET.sub("• ", best[1]) if best[0] >= _LEGIBLE else ""


def placed_words(page: Any) -> list[tuple[str, tuple[float, ...]]]:
    """Each word of an upright scan, with its edges as shares of the page. Nothing where Tesseract cannot say."""
    if not (program := shutil.which("tesseract")):
        return []
    image = _image(page)
    try:
        words = _words(program, image)
    except (subprocess.SubprocessError, OSError):
        return []
    across, down = image.width, len(image.pixels) // image.width
    boxes = ([int(word[name]) for name in ("left", "top", "width", "height")] for word in words)
    edges = ((x / across, y / down, (x + width) / across, (y + height) / down) for x, y, width, height in boxes)
    return list(zip((word["text"] for word in words), edges, strict=True))


@lru_cache(maxsize=2)
def _words(program: str, image: _Image) -> list[dict[str, str]]:
    """Kept for a moment, since a reviewer goes through the quotations of a page one after another."""
    done = subprocess.run(
        [program, "stdin", "stdout", "--dpi", "250", "-c", "tessedit_create_tsv=1"],
        input=b"P5 %d %d 255\n" % (image.width, len(image.pixels) // image.width) + image.pixels,
        capture_output=True,
        timeout=_SECONDS,
        check=True,
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},
    )
    rows = csv.DictReader(done.stdout.decode("utf-8", "replace").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
    return [row for row in rows if (row.get("text") or "").strip()]


def _read(program: str, image: _Image) -> tuple[float, str]:
    """The confidence and the text."""
    words = _words(program, image)
    paragraphs = (
        "\n".join(" ".join(word["text"] for word in line) for _, line in groupby(paragraph, itemgetter("line_num")))
        for _, paragraph in groupby(words, itemgetter("block_num", "par_num"))
    )
    return fmean([float(word["conf"]) for word in words] or [0]), "\n\n".join(paragraphs)
