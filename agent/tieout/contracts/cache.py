"""What Tieout keeps between commands only to be quick. Any of it may be deleted."""

import hashlib
import os
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from tieout.contracts.files import write_atomically


def cache_folder() -> Path:
    if given := os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA"):
        return Path(given) / "tieout"
    return Path.home() / ("Library/Caches" if sys.platform == "darwin" else ".cache") / "tieout"


def read_toml(path: Path) -> Any:
    """For a file of strings, numbers and lists. Its copy as JSON is read fifty times as fast."""
    content = path.read_bytes()
    digest = hashlib.sha256(content).hexdigest().encode("ascii")
    with suppress(OSError, RuntimeError, ValueError):
        if (kept := _copy_of(path).read_bytes()).startswith(digest):
            return from_json(kept[len(digest) :])
    document = tomllib.loads(content.decode("utf-8-sig"))
    with suppress(OSError, RuntimeError):  # RuntimeError: the user has no home
        write_atomically(_copy_of(path), digest + to_json(document))
    return document


def _copy_of(path: Path) -> Path:
    return cache_folder() / "vocabulary" / hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
