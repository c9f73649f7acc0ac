"""`verify` writes a run's report again under the same producer, so a change of output needs a new one."""

import hashlib

from tests.support import PBM
from tieout.contracts.settings import Settings
from tieout.ingest.locate import with_corpus
from tieout.run.driver import advance, start
from tieout.run.producer import EDITION

WRITTEN = {3: "e3be48e8093ddd93"}
"""For each edition, a digest of the sample's report. If the report changes, raise EDITION and add its digest."""


def test_the_writers_output_is_that_of_its_edition():
    settings = with_corpus(Settings(), sample=True)
    folder = start(PBM, settings)
    folder.update(started="2026-01-02T00:00:00+00:00")
    advance(folder, settings)
    assert hashlib.sha256(folder.text("report.md").encode()).hexdigest()[:16] == WRITTEN[EDITION]
