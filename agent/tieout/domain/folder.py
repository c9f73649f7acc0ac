"""Knowledge of a domain, as TOML files that a user can replace."""

import hashlib
import tomllib
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar, cast

from pydantic import ValidationError

from tieout.contracts.base import Record, explain
from tieout.contracts.cache import read_toml
from tieout.contracts.errors import UsageError
from tieout.contracts.resources import resource

R = TypeVar("R", bound=Record)


class Name(Record):
    name: str
    aliases: list[str] = []
    """Acronyms, former names and local names. One in capitals matches only in capitals."""
    signs: list[str] = []
    """Parts and offices of a programme, which show that it is meant and are a subject too: Part D, of Medicare."""


class State(Name):
    code: str | None = None
    short: list[str] = []
    """Abbreviations, read in a field or an option and never in running text: Mass., Ill., Wash."""
    places: list[str] = []
    """Cities and the like that imply this state: Kansas City is in Missouri."""


class Names(Record):
    """names.toml."""

    states: list[State] = []
    programmes: list[Name] = []
    auditors: list[Name] = []
    nationwide: list[str] = []
    """What a source gives as the state of a report that is on none."""
    not_states: list[str] = []
    """Phrases that hold a state's name and do not mean it. {state} stands for every state's name."""
    not_programmes: list[str] = []
    """The same for programmes: an agency's name."""
    address_cues: list[str] = []
    """Words after which a state is someone's address, not what was audited."""


class Domain:
    """Reads each file once, from the user's folder if it is there. An empty file means no knowledge."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder is not None and not folder.is_dir():
            raise UsageError(f"The vocabulary folder {folder} does not exist.")
        self.name = "audit"
        self.folder = folder
        self._loaded: dict[tuple[str, type[Record]], Record] = {}

    def is_replaced(self, name: str) -> bool:
        return bool(self.folder and (self.folder / f"{name}.toml").is_file())

    def path(self, name: str) -> Path:
        if self.folder and self.is_replaced(name):
            return self.folder / f"{name}.toml"
        return resource("schema") / "domains" / "audit" / f"{name}.toml"

    def load(self, name: str, model: type[R]) -> R:
        if (name, model) not in self._loaded:
            path = self.path(name)
            try:
                self._loaded[name, model] = model.model_validate(read_toml(path))
            except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
                raise UsageError(f"{path} is not valid TOML: {error}") from None
            except ValidationError as error:
                raise UsageError(f"{path}: {explain(error)}") from None
        return cast(R, self._loaded[name, model])

    def weights_path(self, name: str) -> Path:
        own = self.folder / "weights" / f"{name}.json" if self.folder else None
        return own if own and own.is_file() else resource("schema") / "domains" / "audit" / "weights" / f"{name}.json"

    def weights(self, name: str, model: type[R]) -> R:
        """A fitted model, from the folder `weights`."""
        if (f"weights/{name}", model) not in self._loaded:
            path = self.weights_path(name)
            try:
                self._loaded[f"weights/{name}", model] = model.model_validate_json(path.read_bytes())
            except ValidationError as error:
                raise UsageError(f"{path}: {explain(error)}") from None
        return cast(R, self._loaded[f"weights/{name}", model])

    @cached_property
    def digest(self) -> str:
        """Changes with any of its files."""
        digest = hashlib.sha256()
        for folder in filter(None, (resource("schema") / "domains" / self.name, self.folder)):
            for path in sorted([*folder.glob("*.toml"), *folder.glob("weights/*.json")]):
                digest.update(path.name.encode() + path.read_bytes())
        return digest.hexdigest()[:16]

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process loads its own, once."""
        return load_domain, (self.folder,)

    @property
    def names(self) -> Names:
        return self.load("names", Names)


@cache
def load_domain(folder: Path | None = None) -> Domain:
    """One object for a folder, so that whatever is compiled from it can be cached on its identity."""
    return Domain(folder)
