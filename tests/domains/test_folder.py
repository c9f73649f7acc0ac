"""A domain is a folder, which a corpus remembers."""

import json
import pickle

import pytest

import tieout
from tieout.contracts.base import Record
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
from tieout.domain.folder import load_domain
from tieout.llm.prompts import fragment


class Colors(Record):
    paint: dict[str, str] = {}


def folder_with(path, **files):
    path.mkdir()
    for name, text in files.items():
        (path / f"{name}.toml").write_text(text, encoding="utf-8")
    return path


@pytest.fixture
def reports(tmp_path):
    path = tmp_path / "reports.jsonl"
    path.write_text(json.dumps({"external_id": "1", "title": "Bridges in Kent"}), encoding="utf-8")
    return path


def test_a_folder_gives_only_what_differs(tmp_path):
    folder_with(tmp_path / "base", colors='[paint]\ndoor = "red"\nwall = "white"')
    child = folder_with(tmp_path / "child", domain='extends = "../base"', colors='extend = true\npaint.door = "blue"')
    overlay = folder_with(tmp_path / "overlay", colors='paint.roof = "gray"')
    domain = load_domain(source=str(child))
    assert domain.load("colors", Colors).paint == {"door": "blue", "wall": "white"}
    assert domain.names == load_domain().names
    assert load_domain(overlay, str(child)).load("colors", Colors).paint == {"roof": "gray"}
    assert pickle.loads(pickle.dumps(domain)) is domain


def test_a_domain_replaces_a_prompt(tmp_path):
    folder = folder_with(tmp_path / "own", domain="")
    (folder / "prompts").mkdir()
    (folder / "prompts" / "_schema.jinja").write_text("Keep to {{ schema }}.", encoding="utf-8")
    assert fragment("_schema", {"schema": "it"}, load_domain(source=str(folder))) == "Keep to it."


def test_domains_that_are_not_there_or_extend_one_another_are_refused(tmp_path):
    with pytest.raises(UsageError, match="no domain helth"):
        load_domain(source="helth")
    with pytest.raises(UsageError, match="in a circle"):
        load_domain(source=str(folder_with(tmp_path / "own", domain='extends = "../own"')))


def test_a_corpus_remembers_its_one_domain(tmp_path, reports):
    roads, db = folder_with(tmp_path / "roads", names='states = [{name = "Kent"}]'), tmp_path / "c.duckdb"
    tieout.ingest(reports, db=db, domain=roads)
    assert tieout.ingest(reports, db=db).unchanged == 1
    with pytest.raises(UsageError, match="domain roads, and a corpus has one domain"):
        tieout.ingest(reports, db=db, domain="audit")
    with open_corpus(Settings(db=str(db))) as corpus:
        assert corpus.domain.name == "roads"
        assert corpus.query("SELECT value FROM report_tags WHERE kind = 'state'").rows == [["Kent"]]


def test_a_folder_that_has_moved_is_named_once(tmp_path, reports):
    roads, db = folder_with(tmp_path / "roads", domain=""), tmp_path / "c.duckdb"
    tieout.ingest(reports, db=db, domain=roads)
    (tmp_path / "new").mkdir()
    moved = roads.rename(tmp_path / "new" / "roads")
    with pytest.raises(UsageError, match="which is gone"):
        open_corpus(Settings(db=str(db)))
    tieout.ingest(reports, db=db, domain=moved)
    with open_corpus(Settings(db=str(db))) as corpus:
        assert corpus.domain.source == str(moved)
