import re

import pytest

from tests.support import ROOT
from tieout.contracts.cache import cache_folder, read_toml
from tieout.contracts.patterns import compiled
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


@pytest.mark.parametrize("flags", [0, re.IGNORECASE | re.VERBOSE])
def test_a_cached_pattern_is_the_one_that_re_compiles_and_survives_a_spoilt_cache(flags, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    source = r"(?P<sum>\$\d+)(\s)?(?P<word>[^\W\d]+|β)"
    expected = re.compile(source, flags)

    def check():
        pattern = compiled.__wrapped__(source, flags)
        assert pattern == expected and pattern is not expected
        assert pattern.search("paid $5 twice").lastgroup == "word"

    check()
    (copy,) = (cache_folder() / "patterns").iterdir()
    for content in (copy.read_bytes(), b"", b"[0, [99, 99], 0, {}]", b'{"a": 1}'):
        copy.write_bytes(content)
        check()


def test_a_wrong_pattern_is_refused_as_re_refuses_it():
    with pytest.raises(re.error, match="missing"):
        compiled("(open")
