"""How many cited quotations are marked in the right place on the pages of real PDFs.

    python -m benchmarks.highlights FOLDER_OF_PDFS [--db INGESTED] [--ocr]

The quotations are those that reports on each PDF's own title cite, and a sample of the register's statements, which is
what any later report may cite. A mark is right when it is on the cited page (or where a finding that starts there goes
on), and the words under it, read back from the PDF by their position alone, are the quotation's: 90% each way.
On a scan they are read back by OCR of the marked part of the picture.
"""

import argparse
import random
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import pypdfium2
from PIL import Image

from tieout.contracts.question import Filters
from tieout.contracts.register import words
from tieout.contracts.settings import Settings
from tieout.corpus.reader import Corpus, open_corpus
from tieout.ingest.documents.pictures import Box, Pages, pages_of
from tieout.ingest.documents.quotations import letters
from tieout.ingest.load import ingest
from tieout.ingest.originals import Originals
from tieout.register.store import Register
from tieout.render.trail import around
from tieout.run.driver import advance, start

_SAMPLE = 40
"""Statements of each report."""
_SAME = 0.9
_GOES_ON = 12
"""Pages."""


class Quotation(NamedTuple):
    kind: str
    report_id: int
    text: str
    page: int | None
    before: str


def cited(corpus: Corpus, settings: Settings) -> Iterator[Quotation]:
    for row in corpus.records("SELECT id, title FROM reports"):
        question, filters = f"What have audits found about {row['title']}?", Filters(include=[f"Report {row['id']}"])
        folder = start(question, settings, filters, corpus=corpus)
        if advance(folder, settings, corpus=corpus).status == "passed":
            dossier = folder.dossier()
            for piece in (dossier.evidence[name] for claim in dossier.report.statements() for name in claim.evidence):
                yield Quotation("cited", piece.report_id, piece.quote, piece.page, around(piece)[0])


def registered(corpus: Corpus) -> Iterator[Quotation]:
    register = Register(corpus)
    for report_id, (document, reading) in register.readings(register.visible()).items():
        citable = [one for one in reading.statements if one.element not in ("background", "method")]
        for one in random.Random(report_id).sample(citable, min(_SAMPLE, len(citable))):
            source = document.texts[one.source]
            yield Quotation("register", report_id, words(document, one), source.page, source.text[: one.start])


def under(page: pypdfium2.PdfPage, boxes: list[Box]) -> str:
    """The characters whose centers the boxes cover."""
    text, size = page.get_textpage(), 10_000
    shown, found = pypdfium2.PdfPosConv(page, (0, 0, size, size, 0)), defaultdict(str)
    for index in range(text.count_chars()):
        left, bottom, right, top = text.get_charbox(index)
        x, y = (side / size for side in shown.to_bitmap((left + right) / 2, (top + bottom) / 2))
        for place, box in enumerate(boxes):
            if box.left <= x <= box.right and box.top <= y <= box.bottom:
                found[place] += text.get_text_range(index, 1)
                break
    return "".join(found[place] for place in sorted(found))


def seen_under(pages: Pages, number: int, boxes: list[Box]) -> str:
    whole = Image.open(BytesIO(pages.picture(number).png))
    marked, png = Image.new("RGB", whole.size, "white"), BytesIO()
    for box in boxes:
        edges = zip(box, 2 * whole.size, (-2, -2, 2, 2), strict=True)
        corners = tuple(round(edge * side) + margin for edge, side, margin in edges)
        marked.paste(whole.crop(corners), corners)
    marked.save(png, "PNG")
    command = ["tesseract", "stdin", "stdout", "--psm", "6"]
    return subprocess.run(command, input=png.getvalue(), capture_output=True, check=True).stdout.decode()


def judge(quotation: Quotation, pages: Pages, pdf: pypdfium2.PdfDocument) -> str:
    found = pages.locate(quotation.text, quotation.page, quotation.before)
    if not found:
        return "not marked"
    if quotation.page and not any(0 <= page - quotation.page <= _GOES_ON for page in found):
        return "wrong page"
    read = (under(pdf[page - 1], boxes) or seen_under(pages, page, boxes) for page, boxes in found.items())
    marked, wanted = letters("".join(read)), letters(quotation.text)
    same = sum(block.size for block in SequenceMatcher(None, wanted, marked, autojunk=False).get_matching_blocks())
    return "right" if same >= _SAME * max(len(wanted), len(marked)) else "wrong words"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("--db", help="a corpus that has them already")
    parser.add_argument("--ocr", action="store_true", help="read scanned pages too")
    given = parser.parse_args()
    results: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(db=given.db or f"{scratch}/pdfs.duckdb", runs=Path(scratch) / "runs")
        ingest([given.pdfs], settings, ocr=given.ocr)
        with open_corpus(settings) as corpus:
            quotations = list(dict.fromkeys([*cited(corpus, settings), *registered(corpus)]))
            originals = Originals(settings).of(corpus, {one.report_id for one in quotations})

        for report_id, original in originals.items():
            with pages_of(original.read()) as pages, pypdfium2.PdfDocument(original.path) as pdf:
                for one in (one for one in quotations if one.report_id == report_id):
                    results[one.kind][result := judge(one, pages, pdf)] += 1
                    if result != "right":
                        print(f"{result}: {original.name}, page {one.page}: {one.text[:300]!r}")
    for kind, counts in results.items():
        print(f"{kind}: {counts['right'] / counts.total():.1%} of {counts.total():,} right; {dict(counts)}")


if __name__ == "__main__":
    main()
