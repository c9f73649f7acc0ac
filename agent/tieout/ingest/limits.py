"""Limits on what is read, set well above real use. Each is checked before the work that it guards."""

MB = 1 << 20

DOCUMENT_BYTES = 500 * MB
TABLE_BYTES = 1024 * MB
"""A table is read whole, to join its rows. JSON Lines in Tieout's own form is streamed, and may be of any size."""
LINE_BYTES = 64 * MB
MOST_PAGE_NUMBER = 1_000_000

ARCHIVE_BYTES = 20 * 1024 * MB
ARCHIVE_FILES = 100_000
ARCHIVE_DEPTH = 3
ARCHIVE_RATIO = 200
"""Text shrinks about five times in an archive. The ratio is not held against one that expands to less than..."""
ARCHIVE_SMALL = 50 * MB


def megabytes(size: int) -> str:
    return f"{size / MB:,.0f} MB"
