import os
import shutil

import pytest

import tieout
from tests.support import PBM, ROOT, SHARED, forget_readings
from tieout.contracts.settings import Settings
from tieout.ingest.load import ingest
from tieout.ingest.locate import with_corpus
from tieout.run.folder import RunFolder


@pytest.fixture(autouse=True)
def _own_world(tmp_path, monkeypatch):
    """No test sees the developer's settings, key or corpus, or leaves files in the checkout."""
    for name in list(os.environ):
        if name.startswith(("TIEOUT_", "OPENAI_", "AZURE_OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    yield
    forget_readings()


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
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
    db = tmp_path_factory.mktemp("oig") / "oig.duckdb"
    ingest([shared_data / "corpora" / "hhs_oig.jsonl"], Settings(db=str(db)))
    return db


@pytest.fixture(scope="session")
def _sample_run(_own_cache, tmp_path_factory):
    db = with_corpus(Settings(), sample=True).db
    return tieout.ask(PBM, db=db, runs=tmp_path_factory.mktemp("runs")).run


@pytest.fixture
def sample_run(_sample_run, tmp_path):
    """A finished run on the sample, in ./runs, that a test may spoil."""
    return RunFolder(shutil.copytree(_sample_run, tmp_path / "runs" / _sample_run.name))


@pytest.fixture(scope="session")
def _own_db(tmp_path_factory):
    db = tmp_path_factory.mktemp("own") / "own.duckdb"
    ingest([ROOT / "corpus" / "sample.jsonl"], Settings(db=str(db)))
    return db


@pytest.fixture
def own_db(_own_db, tmp_path):
    """The sample's reports as a user's own corpus, which a test may change."""
    return shutil.copytree(_own_db.parent, tmp_path / "own") / _own_db.name
