"""Where the prompts, the schema and the sample corpus are."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent.parent


def resource(folder: Literal["prompts", "schema", "corpus"]) -> Path:
    """At the top of a checkout, and inside the package once installed from a wheel."""
    checkout = _PACKAGE.parent.parent
    if _PACKAGE.parent.name == "agent" and (checkout / "pyproject.toml").is_file():
        return checkout / folder
    return _PACKAGE / "_data" / folder
