"""Which corpus a command uses when it is given none."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from tieout.contracts.cache import cache_folder
from tieout.contracts.errors import TieoutError
from tieout.contracts.resources import resource
from tieout.contracts.settings import Settings
from tieout.corpus.store_layout import DEFAULT_DB, FORMAT_VERSION
from tieout.domain.folder import load_domain


def with_corpus(settings: Settings, tell: Callable[[str], None] | None = None, *, sample: bool = False) -> Settings:
    """Fill in `db`: the user's own corpus in this folder if there is one, else the sample.

    `sample` takes the sample whatever else there is, for a run that was made on it.
    """
    if settings.db and not sample:
        return settings
    if Path(DEFAULT_DB).is_file() and not sample:
        return settings.model_copy(update={"db": DEFAULT_DB})
    if tell:
        tell("Using the sample corpus, which is fiction. Load your own reports with `tieout ingest`.")
    return settings.model_copy(update={"db": str(_sample(settings))})


def _sample(settings: Settings) -> Path:
    """Named after all that it is built from, so a change builds another, and an old run's sample stays."""
    files = sorted(resource("corpus").glob("*.jsonl"))
    domain = load_domain(settings.vocabulary)
    digest = hashlib.sha256(str(FORMAT_VERSION).encode())
    for path in (*files, domain.path("names"), domain.path("terms")):
        digest.update(hashlib.sha256(path.read_bytes() if path.is_file() else b"").digest())
    db = cache_folder() / "sample" / f"sample-{digest.hexdigest()[:12]}.duckdb"
    if not db.is_file():
        from tieout.ingest.load import ingest

        # A second process waits for the first, and then finds every report unchanged.
        ingest(files, Settings(db=str(db), vocabulary=settings.vocabulary), sample=True)
        if not db.is_file():
            raise TieoutError(f"The sample corpus is missing from {resource('corpus')}. Install Tieout again.")
    return db
