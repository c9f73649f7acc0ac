"""Prompt templates: a system part, a line `=== user ===`, and a user part."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PrefixLoader, StrictUndefined

from tieout.contracts.resources import resource
from tieout.domain.folder import Domain
from tieout.domain.rewording import rewording

# No value can hold this character once printed, so no text from a corpus can move the boundary between the parts.
_BOUNDARY = "\ufdd0"
_BOUNDARY_LINE = re.compile(r"^=== user ===$", re.MULTILINE)
_FENCE_TAG = re.compile(r"<(?=\s*/?\s*data\b)", re.IGNORECASE)


class Prompt(NamedTuple):
    system: str
    user: str


def render(name: str, variables: Mapping[str, object], domain: Domain | None = None) -> Prompt:
    """The prompt, with the rules that every prompt shares at the end of its system part."""
    system, _, user = fragment(name, variables, domain).rpartition(_BOUNDARY)
    rules = fragment(
        "_rules", {"fenced": "<data>" in system + user, "instructions": variables.get("task_instructions")}
    )
    return Prompt(f"{system.strip()}\n\n{rules}".strip(), user.strip())


def fragment(name: str, variables: Mapping[str, object], domain: Domain | None = None) -> str:
    text = _environment(domain).get_template(f"{name}.jinja").render(variables)
    return text.encode("utf-8", "replace").decode("utf-8").strip()


def data(text: object) -> str:
    """Fence text off as data. Nothing in it can close the fence."""
    inside = _FENCE_TAG.sub("‹", str(text).replace(_BOUNDARY, "")).strip()
    # A filter block swallows the line break that follows it, so a block of lines brings its own.
    block = "\n" in inside or str(text).endswith("\n")
    return f"<data>\n{inside}\n</data>\n" if block else f"<data>{inside}</data>"


def line(text: object) -> str:
    """Put text on one line, so that it cannot pass for the next item of a list."""
    return " ".join(str(text).split())


class _Loader(FileSystemLoader):
    def get_source(self, environment: Environment, template: str):  # type: ignore[no-untyped-def]
        source, path, current = super().get_source(environment, template)
        return _BOUNDARY_LINE.sub(_BOUNDARY, source), path, current


def _printed(value: object) -> object:
    return value.replace(_BOUNDARY, "") if isinstance(value, str) else value


@cache
def _environment(domain: Domain | None) -> Environment:
    """A domain's template replaces the shared one, which it can extend as default/NAME."""
    own, shared = _Loader(domain.prompt_folders if domain else ()), _Loader(resource("prompts"))
    environment = Environment(
        loader=ChoiceLoader([own, shared, PrefixLoader({"default": shared})]),
        extensions=[rewording(domain)] if domain else [],
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_printed,
    )
    environment.filters.update(data=data, line=line)
    return environment
