from tests.support import ROOT
from tieout.contracts.cache import cache_folder, read_toml
from tieout.contracts.schemas import schemas


def test_the_published_schemas_are_those_of_the_models():
    published = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "contracts").glob("*.json")}
    assert published == schemas(), "run `make contracts`"


def test_a_cached_vocabulary_file_follows_its_source_and_survives_a_spoilt_cache(tmp_path):
    path = tmp_path / "terms.toml"
    for word in ("one", "one", "two"):
        path.write_text(f'generic = ["{word}"]', encoding="utf-8")
        assert read_toml(path) == {"generic": [word]}
    for copy in (cache_folder() / "vocabulary").iterdir():
        copy.write_bytes(copy.read_bytes()[:-3])
    assert read_toml(path) == {"generic": ["two"]}
