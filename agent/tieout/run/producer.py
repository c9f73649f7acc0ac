"""What words and lays out a report. `verify` makes a report again only if the same producer wrote it."""

from tieout.domain.folder import Domain
from tieout.register import VERSION

EDITION = 3
"""Raised whenever code would write the same analysis differently. A test on the sample's report holds it to that."""


def producer(domain: Domain) -> str:
    return f"{EDITION}.{VERSION}-{domain.digest}"
