import shutil
import time

import pytest
from lxml import html

from tieout.contracts.resources import resource
from tieout.contracts.settings import Settings
from tieout.ingest.load import ingest
from tieout.run.folder import RunFolder
from tieout.web.app import create_app

QUESTION = "What have audits found about personal care services?"


class Visitor:
    """Uses the app as a browser without scripts would: it follows redirects and sends forms as they stand."""

    def __init__(self, settings, token=None):
        self.settings = settings
        self.client = create_app(settings, token).test_client()

    def get(self, url, **options):
        return self._read(self.client.get(url, follow_redirects=True, **options))

    def post(self, url, data=None, **options):
        return self._read(self.client.post(url, data=data, follow_redirects=True, **options))

    def settled(self):
        deadline = time.monotonic() + 120
        while self.page.xpath("//*[@data-live]"):
            assert time.monotonic() < deadline
            time.sleep(0.05)
            self.get(self.url)
        return self

    def ask(self, question=QUESTION, **fields):
        return self.post("/", {"question": question, **fields}).settled()

    def press(self, action, changes=None):
        [form] = self.page.xpath("//form[.//button[@value='approve']]")
        data = {}
        for name, value in form.form_values():
            data.setdefault(name, []).append(value)
        return self.post(form.action, data | {"action": action} | (changes or {})).settled()

    @property
    def folder(self):
        return RunFolder(self.settings.runs / self.url.split("/")[2])

    def _read(self, response):
        self.url, self.status = response.request.path, response.status_code
        self.page = html.fromstring(response.text)
        self.text = " ".join(self.page.text_content().split())
        return self


@pytest.fixture(scope="module")
def corpus_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    ingest([resource("corpus") / "sample.jsonl"], Settings(db=str(folder / "own.duckdb")))
    return folder


@pytest.fixture
def settings(corpus_folder, tmp_path):
    """A corpus of the user's own, which a test may change."""
    shutil.copytree(corpus_folder, tmp_path / "corpus")
    return Settings(db=str(tmp_path / "corpus" / "own.duckdb"), runs=tmp_path / "runs")


@pytest.fixture
def visit():
    return Visitor


@pytest.fixture
def visitor(settings):
    return Visitor(settings)


@pytest.fixture(scope="module")
def finished_run(corpus_folder, tmp_path_factory):
    settings = Settings(db=str(corpus_folder / "own.duckdb"), runs=tmp_path_factory.mktemp("runs"))
    return Visitor(settings).ask().folder


@pytest.fixture
def reader(finished_run, visitor):
    """At a finished run that another server made."""
    shutil.copytree(finished_run.path, visitor.settings.runs / finished_run.name)
    return visitor.get(f"/runs/{finished_run.name}")
