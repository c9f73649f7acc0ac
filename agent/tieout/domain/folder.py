"""A domain: a folder of data that a user can copy, and that need hold only what differs from another."""

import hashlib
import tomllib
from collections.abc import Mapping
from functools import cache, cached_property, reduce
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

from pydantic import ValidationError

from tieout.contracts.base import Record, explain
from tieout.contracts.cache import read_toml
from tieout.contracts.errors import UsageError
from tieout.contracts.resources import resource
from tieout.contracts.settings import Settings
from tieout.text.templates import reworded

R = TypeVar("R", bound=Record)

_FOR_ANSWERING = (
    *("analysis", "answers", "frame", "paraphrases", "procedures", "report", "suggestions", "wording"),
    *("described_", "question_", "scope_"),
)
"""How the names start of the files and weights that no reader opens."""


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


class Manifest(Record):
    """domain.toml. A key that it leaves out is inherited."""

    description: str = ""
    extends: str | None = None
    """The domain that gives the files which this one lacks: a name, or a folder relative to this one."""
    reader: Literal["findings", "studies"] = "findings"
    """Whether its reports state findings against criteria, or results of research."""
    words: dict[str, str] = {}
    """What it says in place of a word of the sentences, prompts and pages that it inherits."""
    without_checks: list[str] = []
    """Checks of claims that make no sense in it."""


class _Shipped(Record):
    default: str


class Domain:
    """Reads each file once: from the user's vocabulary, else the domain's folder, else those that it extends.

    A file replaces the one beneath it whole, unless it says `extend = true`. An empty file means no knowledge.
    """

    def __init__(self, vocabulary: Path | None = None, source: str | None = None) -> None:
        if vocabulary is not None and not vocabulary.is_dir():
            raise UsageError(f"The vocabulary folder {vocabulary} does not exist.")
        own = folder_of(source or default_name())
        self.name = own.name
        self.source = own.name if own.parent == _shipped() else str(own)
        """What `load_domain` is given to find it again, from any folder."""
        self.vocabulary = vocabulary
        self.folders = (*filter(None, [vocabulary]), *_lineage(own))
        """In order of precedence."""
        self._loaded: dict[tuple[str, type[Record]], Record] = {}
        self._present: dict[str, bool] = {}

    @cached_property
    def manifest(self) -> Manifest:
        paths = [path for folder in reversed(self.folders) if (path := folder / "domain.toml").is_file()]
        return _validated(reduce(_merged, map(_read, paths)), Manifest, paths[-1])

    def reworded(self, text: str) -> str:
        """Words of our own, never a source's or a user's, as this domain puts them."""
        return reworded(text, self.manifest.words)

    def path(self, name: str) -> Path:
        return self._first(f"{name}.toml")

    def has(self, name: str) -> bool:
        if name not in self._present:
            self._present[name] = self.path(name).is_file()
        return self._present[name]

    def load(self, name: str, model: type[R]) -> R:
        if (name, model) not in self._loaded:
            self._loaded[name, model] = _validated(self._content(name), model, self.path(name))
        return cast(R, self._loaded[name, model])

    def weights_path(self, name: str, suffix: str = "json") -> Path:
        return self._first(f"weights/{name}.{suffix}")

    def weights(self, name: str, model: type[R]) -> R:
        """A fitted model, from the folder `weights`."""
        if (f"weights/{name}", model) not in self._loaded:
            path = self.weights_path(name)
            try:
                self._loaded[f"weights/{name}", model] = model.model_validate_json(path.read_bytes())
            except ValidationError as error:
                raise UsageError(f"{path}: {explain(error)}") from None
        return cast(R, self._loaded[f"weights/{name}", model])

    @property
    def prompt_folders(self) -> tuple[Path, ...]:
        """A template in one of these replaces the one of the same path in prompts/."""
        return tuple(folder / "prompts" for folder in self.folders if (folder / "prompts").is_dir())

    @cached_property
    def digest(self) -> str:
        """Changes with any of its files."""
        return self._digest(without=())

    @cached_property
    def reading_digest(self) -> str:
        """Changes with any file that may bear on how a report is read."""
        return self._digest(without=_FOR_ANSWERING)

    def __reduce__(self) -> tuple[object, ...]:
        """A worker process loads its own, once."""
        return load_domain, (self.vocabulary, self.source)

    @property
    def names(self) -> Names:
        return self.load("names", Names)

    def _digest(self, without: tuple[str, ...]) -> str:
        digest = hashlib.sha256()
        for folder in reversed(self.folders):
            for path in sorted([*folder.glob("*.toml"), *folder.glob("weights/*")]):
                if not path.name.startswith(without):
                    digest.update(path.name.encode() + path.read_bytes())
        return digest.hexdigest()[:16]

    def _first(self, file: str) -> Path:
        paths = [folder / file for folder in self.folders]
        return next((path for path in paths if path.is_file()), paths[-1])

    def _content(self, name: str) -> dict[str, Any]:
        content: dict[str, Any] = {}
        for path in (folder / f"{name}.toml" for folder in self.folders):
            if path.is_file():
                beneath = _read(path)
                extends = beneath.pop("extend", False)
                content = _merged(beneath, content)
                if not extends:
                    break
        return content


def load_domain(vocabulary: Path | None = None, source: str | None = None) -> Domain:
    """One object for a domain, so that whatever is compiled from it can be cached on its identity."""
    return _kept(vocabulary, folder_of(source or default_name()))


def recorded_domain(meta: Mapping[str, str], settings: Settings) -> Domain:
    """The domain of a corpus, by its `tieout_meta`. The setting serves a new corpus, or a folder that has moved."""
    recorded = meta.get("domain", default_name()) if meta else None
    if settings.domain and (not recorded or Path(recorded).name == folder_of(settings.domain).name):
        return load_domain(settings.vocabulary, settings.domain)
    if recorded and Path(recorded).is_absolute() and not Path(recorded).is_dir():
        raise UsageError(f"The corpus's domain was the folder {recorded}, which is gone. Name it with --domain.")
    return load_domain(settings.vocabulary, recorded)


def folder_of(source: str, beside: Path = Path()) -> Path:
    """A name of ours comes before a folder of that name, which ./ reaches."""
    names = sorted(path.name for path in _shipped().iterdir() if path.is_dir())
    if source in names:
        return _shipped() / source
    folder = (beside / Path(source).expanduser()).resolve()
    if not folder.is_dir():
        raise UsageError(f"There is no domain {source}. Give {', '.join(names)} or a folder of your own.")
    if not any(folder.glob("*.toml")):
        raise UsageError(f"{source} is not a domain: it holds no .toml file.")
    return folder


@cache
def default_name() -> str:
    return _Shipped.model_validate(read_toml(_shipped() / "domains.toml")).default


@cache
def _kept(vocabulary: Path | None, folder: Path) -> Domain:
    return Domain(vocabulary, str(folder))


def _shipped() -> Path:
    return resource("schema") / "domains"


def _lineage(folder: Path) -> list[Path]:
    """The folder, and each that it extends. All end in the default domain."""
    found = [folder]
    while folder != _shipped() / default_name():
        path = folder / "domain.toml"
        manifest = _validated(_read(path), Manifest, path) if path.is_file() else Manifest()
        folder = folder_of(manifest.extends or default_name(), folder)
        if folder in found:
            raise UsageError(f"{path}: the domains extend one another in a circle.")
        found.append(folder)
    return found


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(read_toml(path))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None


def _validated(content: dict[str, Any], model: type[R], path: Path) -> R:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        raise UsageError(f"{path}: {explain(error)}") from None


def _merged(beneath: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    """Tables are merged key by key. Any other value above replaces the one beneath."""
    return beneath | {
        key: _merged(beneath[key], value) if isinstance(value, dict) and isinstance(beneath.get(key), dict) else value
        for key, value in above.items()
    }
