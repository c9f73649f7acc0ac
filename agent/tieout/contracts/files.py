"""Writing a file so that it is either whole or untouched."""

import time
import uuid
from pathlib import Path

PARTIAL_SUFFIX = ".partial"
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6, 1, 1, 2)
"""Seconds."""


def put_in_place(source: Path, target: Path) -> Path:
    """Rename it. Windows refuses while another program, or the web page, is reading either, so wait for that."""
    for pause in _PAUSES:
        try:
            return source.replace(target)
        except PermissionError:
            time.sleep(pause)
    return source.replace(target)


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{PARTIAL_SUFFIX}")
    try:
        partial.write_bytes(content.encode("utf-8") if isinstance(content, str) else content)
        put_in_place(partial, path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
