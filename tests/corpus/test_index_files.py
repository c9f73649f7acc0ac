"""The search index is only a copy: whatever befalls its files, a search finds what it did before."""

import os
import subprocess
import sys

import pytest

from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus

DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:-9]),
    "garbled": lambda path: path.write_bytes(
        bytes(byte ^ 0x55 for byte in path.read_bytes()[:40]) + path.read_bytes()[40:]
    ),
    "deleted": lambda path: path.unlink(),
}
SEARCH = """
import sys
from tieout.contracts.settings import Settings
from tieout.corpus.reader import open_corpus
print(open_corpus(Settings(db=sys.argv[1])).index.search("pharmacy rebates", limit=5))
"""


def search(db):
    with open_corpus(Settings(db=str(db))) as corpus:
        return corpus.index.search("pharmacy rebates", limit=5), corpus.index_folder


@pytest.mark.parametrize(
    ("files", "damage"),
    [
        ("*.term", "garbled"),
        ("*.idx", "garbled"),
        ("*.store", "cut short"),
        ("*.pos", "emptied"),
        ("*.fast", "deleted"),
    ],
)
def test_a_damaged_index_is_rebuilt(own_db, files, damage):
    hits, folder = search(own_db)
    path = next(folder.glob(files))
    DAMAGE[damage](path)
    assert len(hits) == 5
    assert search(own_db) == (hits, folder)
    assert not path.exists()


@pytest.mark.parametrize("has_index", [True, False])
def test_a_corpus_in_a_read_only_folder_is_searched(own_db, has_index):
    hits, folder = search(own_db)
    if not has_index:
        folder.parent.rename(own_db.parent.parent / "elsewhere")
    before = sorted(own_db.parent.rglob("*"))
    # Root may write anywhere, unless it gives up that right.
    plain_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    subprocess.run(["chmod", "-R", "a-w", own_db.parent], check=True)
    done = subprocess.run([*plain_user, sys.executable, "-c", SEARCH, own_db], capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", own_db.parent], check=True)
    assert (done.stdout.strip(), done.stderr) == (str(hits), "")
    assert sorted(own_db.parent.rglob("*")) == before
