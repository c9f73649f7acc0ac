"""Settings, from options, TIEOUT_* variables and tieout.toml, in that order of precedence."""

import os
import tomllib
from pathlib import Path
from typing import Literal

from pydantic import Field, SecretStr, ValidationError

from tieout.contracts.base import Record, explain
from tieout.contracts.errors import UsageError

Style = Literal["full", "brief", "program", "programme"]
"""`programme` is format 1's name for `program`."""

SETTINGS_FILE = "tieout.toml"


class Settings(Record):
    db: str | None = None
    """A DuckDB file or a database URL. None: the user's own corpus if there is one, else the sample."""
    catalog: Path | None = None
    """The catalog that maps a connected database onto Tieout's tables."""
    domain: str | None = None
    """A name or a folder, for a new corpus or a connected database. A corpus remembers its own."""
    vocabulary: Path | None = None
    """A folder whose files replace those of the same name in the domain."""
    keep_originals: bool = True
    """Whether ingest keeps a copy of each document beside the corpus."""
    runs: Path = Path("runs")
    yes: bool = False
    style: Style = "full"
    max_cycles: int = Field(default=3, ge=1)
    """How many times a draft is evaluated before the claims that still fail are taken out."""
    max_rows: int = Field(default=50_000, ge=1)
    query_seconds: float = Field(default=30, gt=0)

    model: str | None = None
    base_url: str | None = None
    api_key: SecretStr | None = Field(default=None, exclude=True)
    api_version: str | None = None
    """Azure's `api-version`."""
    context_tokens: int = Field(default=32_000, ge=2_000)
    reply_tokens: int | None = Field(default=None, ge=100)
    """The longest reply, reasoning included. None: a limit that is raised if reasoning uses it up."""
    reasoning_effort: str | None = Field(default=None, pattern=r"^\w+$")
    """In the endpoint's own terms, such as low, medium or high."""
    call_seconds: float = Field(default=180, gt=0)
    parallel_calls: int = Field(default=12, ge=1)
    calls_per_minute: float | None = Field(default=None, gt=0)

    fac_url: str = "https://api.fac.gov"
    fac_api_key: SecretStr | None = Field(default=None, exclude=True)
    pubmed_url: str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    pubmed_api_key: SecretStr | None = Field(default=None, exclude=True)
    email: str | None = None
    """Sent to PubMed, which asks for it."""

    max_tokens: int | None = Field(default=None, ge=0)
    max_cost: float | None = Field(default=None, ge=0)
    max_seconds: float | None = Field(default=None, ge=0)
    input_price: float | None = Field(default=None, ge=0)
    """For a million tokens."""
    output_price: float | None = Field(default=None, ge=0)


def load_settings(**given: object) -> Settings:
    """Only the fields that someone set count as set, so that `resume` can tell them from defaults."""
    values = _from_file(Path(SETTINGS_FILE))
    for name in Settings.model_fields:
        if variable := os.environ.get(f"TIEOUT_{name.upper()}"):
            values[name] = variable
    values |= {name: value for name, value in given.items() if value is not None}
    for name in ("db", "domain"):
        if isinstance(values.get(name), Path):
            values[name] = str(values[name])
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise UsageError(f"Wrong setting: {explain(error)}") from None


def _from_file(path: Path) -> dict[str, object]:
    if not path.is_file():
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{path} is not valid TOML: {error}") from None
    return {name.replace("-", "_"): value for name, value in values.items()}
