"""The settings that run.json keeps, and taking them up again."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from pydantic import ValidationError

from tieout.contracts.base import Value, explain
from tieout.contracts.errors import UsageError
from tieout.contracts.run import Run
from tieout.contracts.settings import Settings, load_settings
from tieout.domain.folder import Domain, default_name, load_domain, recorded_domain
from tieout.ingest.locate import with_corpus
from tieout.run.folder import RunFolder, find_run

_OF_THE_MOMENT = {"runs", "yes", "max_tokens", "max_cost", "max_seconds"}
"""A cap belongs to one command: `resume` would otherwise stop at once where the run stopped."""
_OF_FETCHING = {"fac_url", "pubmed_url", "email"}
_OF_THE_RUN = ("model", "style", "max_rows")


def stored(settings: Settings, label: str) -> dict[str, Value]:
    """With no secret, and with paths that hold from any folder."""
    values: dict[str, Value] = settings.model_dump(mode="json", exclude=_OF_FETCHING)
    values["db"] = label if "://" in label else str(Path(label).resolve())
    for name in ("catalog", "vocabulary"):
        if path := getattr(settings, name):
            values[name] = str(path.resolve())
    if settings.domain:
        values["domain"] = load_domain(source=settings.domain).source
    if settings.base_url:
        from tieout.llm.endpoint import public_url

        values["base_url"] = public_url(settings.base_url)
    return values


def settings_of(run: Run, given: Settings, *, db: str | None = None, afresh: bool = False) -> Settings:
    """The run's own settings, under whatever the user has set now. Only a run made afresh can change engine.

    `db` is a corpus named for this very command. One that is merely the user's default does not displace the run's.
    """
    values: dict[str, object] = {
        name: value
        for name, value in run.settings.items()
        if name in Settings.model_fields and name not in _OF_THE_MOMENT
    }
    kept = () if afresh else _OF_THE_RUN
    values |= {name: getattr(given, name) for name in given.model_fields_set if name not in kept}
    values["db"] = db or _corpus_of(run, given.db)
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        raise UsageError(f"run.json: settings.{explain(error)}") from None
    return settings if settings.db else with_corpus(settings, sample=True)


def domain_of(run: Run, settings: Settings) -> Domain:
    """The domain that a run was made in, without its corpus."""
    return recorded_domain({"domain": run.corpus.domain or default_name()}, settings)


def require_same_engine(run: Run, model: str | None) -> None:
    if model and model != run.settings.get("model"):
        engine = run.settings.get("model") or "the built-in engine"
        raise UsageError(f"The run began with {engine}, and must end with it. `tieout refresh` can change the engine.")


def _corpus_of(run: Run, default: str | None) -> str | None:
    own = str(run.settings.get("db"))
    if run.corpus.sample:
        return None
    if "://" not in own:
        return own if Path(own).is_file() or not default else default
    # Only the user's own setting can hold the password.
    return default if default and _bare(default) == _bare(own) else own


def _bare(address: str) -> str:
    url = urlsplit(address)
    return urlunsplit((url.scheme, url.netloc.rpartition("@")[2], url.path, "", ""))


def reopened(run: str | Path, given: Mapping[str, Any], *, afresh: bool = False) -> tuple[RunFolder, Settings]:
    """A run, and its settings with the options that are `given` now. New runs go beside it, unless told otherwise."""
    now = load_settings(**given)
    folder = find_run(run, now.runs)
    if "runs" not in now.model_fields_set:
        now = now.model_copy(update={"runs": folder.path.resolve().parent})
    return folder, settings_of(folder.run(), now, db=now.db if given.get("db") else None, afresh=afresh)
