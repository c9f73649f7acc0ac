"""The index of a batch: a page and a CSV."""

import csv
import io
from collections import Counter
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tieout.contracts import layout
from tieout.contracts.batch import Batch
from tieout.render.evidence_csv import inert
from tieout.render.text import printable

_PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def to_index_html(batch: Batch) -> str:
    counts = Counter(entry.status for entry in batch.entries)
    return printable(_PAGES.get_template("batch.html").render(entries=batch.entries, counts=counts, page=layout.HTML))


def to_index_csv(batch: Batch) -> str:
    """With a byte-order mark, without which Excel misreads curly quotes."""
    text = io.StringIO(newline="")
    writer = csv.writer(text)
    writer.writerow(
        [
            "question",
            "status",
            "scope",
            "checks_passed",
            "checks_failed",
            "tokens",
            "cost",
            "run",
            "reason",
            "probably_left_out",
            "answered",
        ]
    )
    for one in batch.entries:
        row = [
            one.item.question,
            one.status,
            one.scope,
            one.checked,
            one.removed,
            one.tokens,
            one.cost,
            one.run,
            one.reason,
            one.probably_missed or None,
            one.answered,
        ]
        writer.writerow(map(inert, row))
    return "\ufeff" + text.getvalue()
