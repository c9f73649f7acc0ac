"""The index of a batch: a page and a CSV."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tieout.contracts import layout
from tieout.contracts.batch import Batch, Entry
from tieout.render.csv_text import csv_text
from tieout.render.text import printable

_PAGES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_COLUMNS: dict[str, Callable[[Entry], object]] = {
    "question": lambda entry: entry.item.question,
    "status": lambda entry: entry.status,
    "scope": lambda entry: entry.scope,
    "checks_passed": lambda entry: entry.checked,
    "checks_failed": lambda entry: entry.removed,
    "tokens": lambda entry: entry.tokens,
    "cost": lambda entry: entry.cost,
    "run": lambda entry: entry.run,
    "reason": lambda entry: entry.reason,
    "probably_left_out": lambda entry: entry.probably_missed or None,
    "answered": lambda entry: entry.answered,
}


def to_index_html(batch: Batch) -> str:
    counts = Counter(entry.status for entry in batch.entries)
    return printable(_PAGES.get_template("batch.html").render(entries=batch.entries, counts=counts, page=layout.HTML))


def to_index_csv(batch: Batch) -> str:
    return csv_text(_COLUMNS, ([value(entry) for value in _COLUMNS.values()] for entry in batch.entries))
