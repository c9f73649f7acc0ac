"""Regular expressions whose compiled form is kept between commands. Compiling ours is slow.

`re` has no public way to store a compiled pattern, so this takes the same two steps as `re.compile`, with the cache
between them. Whatever goes wrong, on this Python or a later one, `re.compile` does the work instead.
"""

import hashlib
import importlib
import re
import sys
from contextlib import suppress
from functools import cache
from typing import Any, cast

from pydantic_core import from_json, to_json

from tieout.contracts.cache import cache_folder
from tieout.contracts.files import write_atomically

_TROUBLES = (ImportError, AttributeError, TypeError, ValueError, OverflowError, RuntimeError, OSError)


@cache
def compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`. For patterns of our own and the vocabulary's, not those made from a question or a report."""
    with suppress(*_TROUBLES):
        key = hashlib.sha256(f"{sys.version} {int(flags)} {pattern}".encode()).hexdigest()
        path = cache_folder() / "patterns" / key[:32]
        with suppress(*_TROUBLES):
            return _assemble(pattern, *from_json(path.read_bytes()))
        parts = _translate(pattern, int(flags))
        with suppress(OSError):
            write_atomically(path, to_json(parts))
        return _assemble(pattern, *parts)
    return re.compile(pattern, flags)


def _translate(pattern: str, flags: int) -> list[Any]:
    tree = importlib.import_module("re._parser").parse(pattern, flags)
    code = importlib.import_module("re._compiler")._code(tree, flags)
    return [int(flags | tree.state.flags), list(map(int, code)), tree.state.groups - 1, dict(tree.state.groupdict)]


def _assemble(pattern: str, flags: int, code: list[int], groups: int, names: dict[str, int]) -> re.Pattern[str]:
    """The engine validates the code that it is given."""
    by_number = {number: name for name, number in names.items()}
    labels = tuple(map(by_number.get, range(groups + 1)))
    return cast(re.Pattern[str], importlib.import_module("_sre").compile(pattern, flags, code, groups, names, labels))
