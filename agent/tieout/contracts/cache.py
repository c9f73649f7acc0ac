"""The user's folders, and what Tieout keeps in the cache folder only to be quick. Any of that may be deleted."""

import hashlib
import os
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path, user_config_path
from pydantic_core import from_json, to_json

from tieout.contracts.files import write_atomically


def cache_folder() -> Path:
    return _named_by("XDG_CACHE_HOME") or user_cache_path("tieout", appauthor=False, opinion=False)


def config_folder() -> Path:
    """For what the user has set up, which is not to be deleted."""
    return _named_by("XDG_CONFIG_HOME") or user_config_path("tieout", appauthor=False, roaming=True)


def _named_by(variable: str) -> Path | None:
    """These variables hold on every system, Windows too."""
    return Path(given, "tieout") if (given := os.environ.get(variable)) else None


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
