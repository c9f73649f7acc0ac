"""Scanned pages, read by Tesseract where it is installed."""

import os
import re
import shutil
import subprocess
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Self

_DOTS_PER_POINT = 250 / 72
_LONGEST_SIDE = 4500
_SECONDS = 180
_MISREAD_BULLET = re.compile(r"(?m)^[e¢°«©®] (?=[A-Za-z])")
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


def _image(page: Any) -> bytes:
    """As a portable graymap, which needs no imaging library."""
    bitmap = page.render(scale=min(_DOTS_PER_POINT, _LONGEST_SIDE / max(page.get_size())), grayscale=True)
    pixels, width = bytes(bitmap.buffer), bitmap.width
    rows = (pixels[start : start + width] for start in range(0, len(pixels), bitmap.stride))
    return b"P5 %d %d 255\n" % (width, bitmap.height) + b"".join(rows)


def _recognise(program: str, image: bytes) -> str:
    done = subprocess.run(
        [program, "stdin", "stdout", "--dpi", "250"],
        input=image,
        capture_output=True,
        timeout=_SECONDS,
        check=True,
        env={**os.environ, "OMP_THREAD_LIMIT": "1"},
    )
    return _MISREAD_BULLET.sub("• ", done.stdout.decode("utf-8", "replace"))
