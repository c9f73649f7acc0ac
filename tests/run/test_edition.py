"""`verify` writes a run's report again under the same producer, so a change of output needs a new one."""

import hashlib

from tieout.run.producer import EDITION

WRITTEN = {2: "PIN"}
"""For each edition, a digest of the sample's report. If the report changes, raise EDITION and add its digest."""


def test_the_writers_output_is_that_of_its_edition(sample_run):
    body = sample_run.text("report.md").partition("\n## ")[2]  # without the date
    assert hashlib.sha256(body.encode()).hexdigest()[:16] == WRITTEN[EDITION]
