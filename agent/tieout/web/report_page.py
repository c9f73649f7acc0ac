"""What a report's own page shows: its text with the reading marked on it, and the pages that went unread."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from flask import url_for

from tieout.contracts.corpus import AuditReport
from tieout.contracts.errors import TieoutError
from tieout.contracts.register import Reading, SourceText
from tieout.corpus.reader import Corpus
from tieout.ingest.documents.pdf import MOST_PAGES
from tieout.ingest.documents.pictures import pages_of
from tieout.ingest.manage import Shown
from tieout.ingest.originals import KeptFile
from tieout.register.corrections import holds
from tieout.register.marking import Stretch, marked_texts
from tieout.register.store import Register
from tieout.text.figures import write_money
from tieout.web.labels import term
from tieout.web.originals import original_of

_UNMARKED = ("background", "method")


def report_page(shown: Shown, corpus: Corpus) -> dict[str, Any]:
    """The values of source.html. A hidden report has no reading and no original."""
    number, register = shown.report_id, Register(corpus)
    original = original_of(corpus, number)
    pages = _page_count(original)
    values = {"original": original, "pages": pages, "unread": _unread(shown.report, pages)}
    if not (found := register.readings([number]).get(number)):
        return values | {"reading": None, "texts": _plain_texts(shown.report), "history": []}
    document, reading = found
    history = register.corrections(document)
    return values | {
        "reading": reading,
        "texts": marked_texts(document, reading),
        "tags": _tags(reading),
        "openings": {one.finding: place for place, one in reversed(list(enumerate(reading.statements)))},
        "correct": url_for("corrections.edit", number=number),
        "history": history,
        "lapsed": [one for one in history if not holds(document, reading, one)],
    }


def _page_count(original: KeptFile | None) -> int:
    """0 without a readable PDF. Damage is reported when one of its pages is asked for."""
    if original and original.is_pdf:
        with suppress(TieoutError), pages_of(original.read()) as pages:
            return pages.count
    return 0


def _unread(report: AuditReport, pages: int) -> list[int]:
    """The pages with no text. Without the original, only those between the first and last pages that have some."""
    read = {passage.page for passage in report.passages if passage.page is not None}
    first, last = (1, pages) if pages else (min(read, default=1), max(read, default=0))
    return [page for page in range(first, last + 1) if page not in read] if read and last <= MOST_PAGES else []


def _plain_texts(report: AuditReport) -> list[tuple[SourceText, list[Stretch]]]:
    cells = {column: getattr(report, column) for column in ("summary", "auditee_response")}
    texts = [SourceText("reports", column, 0, text) for column, text in cells.items() if text]
    texts += [SourceText("objectives", "text", 0, text) for text in report.objectives]
    for table in ("findings", "recommendations", "passages"):
        texts += [SourceText(table, "text", 0, item.text, item.page) for item in getattr(report, table)]
    return [(text, [Stretch(text.text)]) for text in texts]


def _tags(reading: Reading) -> list[str]:
    """For each statement, what was read in it, so that color is not all that tells them apart."""
    said: dict[int, list[str]] = defaultdict(list)
    for place, one in enumerate(reading.statements):
        if one.element not in _UNMARKED:
            said[place].append(term(one.element) + ("" if one.speaker == "auditor" else f" ({one.speaker})"))
    for amount in reading.amounts:
        if amount.headline:
            money = write_money(amount.value, amount.currency, rounded=True)
            said[amount.statement].append(f"{money} {term(amount.kind).lower()}")
    for sample in reading.samples:
        said[sample.statement].append(f"{sample.failed:,} of {sample.size:,} failed")
    for follow_up in reading.follow_ups:
        said[follow_up.statement].append(term(follow_up.status).lower())
    return [" · ".join(said[place]) for place in range(len(reading.statements))]
