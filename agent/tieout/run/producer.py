"""A digest of what words and lays out a report. `verify` makes it again only under the same digest."""

import hashlib
from functools import cache
from pathlib import Path

from tieout.contracts.resources import resource

_PACKAGE = Path(__file__).resolve().parent.parent


@cache
def producer(vocabulary: Path | None) -> str:
    folders = [_PACKAGE / name for name in ("contracts", "evidence", "render", "roles/report_writer")]
    files = [_PACKAGE / "run" / "publish.py"]
    for folder in (*folders, resource("schema") / "domains" / "audit", *([vocabulary] if vocabulary else [])):
        files += sorted(path for path in folder.rglob("[!.]*") if path.is_file() and path.suffix != ".pyc")
    digest = hashlib.sha256()
    for path in files:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
