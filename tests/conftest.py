import os

import pytest

from tests.support import SHARED


@pytest.fixture(autouse=True)
def _own_world(tmp_path, monkeypatch):
    """No test sees the developer's settings, key or corpus, or leaves files in the checkout."""
    for name in list(os.environ):
        if name.startswith(("TIEOUT_", "OPENAI_", "AZURE_OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED.is_dir():
        pytest.skip("../shared/data is absent")
    return SHARED


@pytest.fixture(scope="session")
def oig_db(shared_data, tmp_path_factory):
    """The main corpus, ingested once. Tests only read it."""
    from tieout.contracts.settings import Settings
    from tieout.ingest.load import ingest

    db = tmp_path_factory.mktemp("oig") / "oig.duckdb"
    ingest([shared_data / "corpora" / "hhs_oig.jsonl"], Settings(db=str(db)))
    return db
