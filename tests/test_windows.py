"""What Windows does otherwise, acted out."""

from pathlib import Path

import duckdb
import pytest

from tieout.contracts.cache import cache_folder, config_folder
from tieout.contracts.files import write_atomically
from tieout.corpus.connect.duckdb import is_locked


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch):
    replace, refusals = Path.replace, [PermissionError(13, "Access is denied")] * 3

    def reluctantly(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", reluctantly)
    write_atomically(tmp_path / "run.json", "new")
    assert (tmp_path / "run.json").read_text(encoding="utf-8") == "new"


@pytest.mark.parametrize(
    ("message", "locked"),
    [
        ('Cannot open file "a.duckdb": it is being used by another process.\n\nFile is already open in\nx.exe', True),
        ('Could not set lock on file "a.duckdb": Conflicting lock is held', True),
        ('The file "dam and lock audits.duckdb" is not a valid DuckDB database file', False),
    ],
)
def test_a_locked_corpus_is_known_by_either_systems_words(message, locked):
    assert is_locked(duckdb.IOException(message)) == locked


def test_the_xdg_variables_name_the_users_folders_on_any_system(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "b"))
    assert (cache_folder(), config_folder()) == (tmp_path / "a/tieout", tmp_path / "b/tieout")
