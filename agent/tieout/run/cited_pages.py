"""The pages of the original documents that a run cites, with its quotations marked on them."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from tieout.contracts.dossier import Dossier
from tieout.contracts.errors import TieoutError
from tieout.contracts.evidence import Evidence
from tieout.contracts.scope import Scope
from tieout.contracts.settings import Settings
from tieout.corpus.reader import Corpus, open_corpus
from tieout.ingest.documents.pictures import Box, pages_of
from tieout.ingest.originals import KeptFile, Originals
from tieout.render.csv_text import csv_text
from tieout.render.trail import around

INDEX = "index.csv"
_COLUMNS = ("evidence", "report", "page", "picture", "result", "quotation", "original", "sha256")


def still_in(corpus: Corpus, scope: Scope, report_ids: Collection[int]) -> set[int]:
    """Those that the corpus shows under the same number. A run may have been made on another corpus."""
    studied = {entry.report_id: entry.external_id for entry in (*scope.included, *scope.near_misses)}
    rows = corpus.records("SELECT id, external_id FROM reports", report_ids)
    return {row["id"] for row in rows if studied.get(row["id"]) == (row["external_id"] or str(row["id"]))}


def cited_pages(dossier: Dossier, settings: Settings) -> dict[str, bytes]:
    """A picture of each page, by its file's name, and an index that accounts for every quotation."""
    cited = _by_report(dossier)
    with open_corpus(settings) as corpus:
        visible = still_in(corpus, dossier.scope, cited.keys())
        originals = Originals(settings).of(corpus, visible)
    files: dict[str, bytes] = {}
    index = []
    for report_id, evidence in cited.items():
        original = originals.get(report_id)
        if original and original.is_pdf:
            try:
                rows = list(_drawn(original, evidence, files))
            except TieoutError as error:
                rows = [(piece, piece.page, "", f"no page: {error}") for piece in evidence]
        else:
            why = "no PDF is kept" if report_id in visible else "the report is hidden, or not in this corpus"
            rows = [(piece, piece.page, "", f"no page: {why}") for piece in evidence]
        source = (original.name, original.path.stem) if original else ("", "")
        index += [(piece.id, report_id, *row, piece.quote, *source) for piece, *row in rows]
    return files | {INDEX: csv_text(_COLUMNS, index).encode("utf-8")}


def _by_report(dossier: Dossier) -> dict[int, list[Evidence]]:
    cited = defaultdict(list)
    for name in dict.fromkeys(name for claim in dossier.report.statements() for name in claim.evidence):
        if piece := dossier.evidence.get(name):
            cited[piece.report_id].append(piece)
    return dict(sorted(cited.items()))


def _drawn(
    original: KeptFile, evidence: list[Evidence], files: dict[str, bytes]
) -> Iterator[tuple[Evidence, int | None, str, str]]:
    """Adds the pictures to `files`, and gives the index its rows."""

    def name(page: int) -> str:
        return f"report-{evidence[0].report_id}-page-{page}.png"

    marks: dict[int, list[Box]] = defaultdict(list)
    with pages_of(original.read()) as pages:
        for piece in evidence:
            found = pages.locate(piece.quote, piece.page, around(piece)[0])
            for page, boxes in found.items():
                marks[page] += boxes
                yield piece, page, name(page), "marked"
            if not found and piece.page and piece.page <= pages.count:
                marks.setdefault(piece.page, [])
                yield piece, piece.page, name(piece.page), "the quotation could not be marked"
            elif not found:
                yield piece, None, "", "no page: the quotation was not found in the PDF"
        files |= {name(page): pages.picture(page, boxes).png for page, boxes in sorted(marks.items())}
