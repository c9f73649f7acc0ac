"""PDF ingest with OCR off, against bare pypdfium2 text extraction, and against itself at ten times the size.

    python -m benchmarks.pdf_ingest

Each measurement is a process of its own. Times are CPU seconds, which a busy machine disturbs least.
"""

import compileall
import statistics
import sys
import tempfile
from pathlib import Path

import pypdfium2

from benchmarks.ingest_speed import Cost, Figure, cost

ROOT = Path(__file__).resolve().parents[1]
PDFS = ROOT.parent / "shared" / "data" / "files" / "pdf"
TIMES = 10

BARE = """
import pathlib, sys, pypdfium2
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    for page in pypdfium2.PdfDocument(path):
        page.get_textpage().get_text_range()
"""


def ingest(pdfs: Path) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        return cost("-m", "tieout", "ingest", pdfs, "--db", Path(folder) / "pdfs.duckdb", "--no-ocr")


def compare(pdfs: Path, repeats: int) -> tuple[Cost, Cost]:
    """Ours and bare extraction take turns, so that both meet the same load."""
    pairs = [(ingest(pdfs), cost("-c", BARE, pdfs)) for _ in range(repeats)]
    ours, bare = (Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*pairs, strict=True))
    return ours, bare


def copies(folder: Path) -> Path:
    """Each has one more blank page after its cover, so that no two are one report."""
    folder.mkdir()
    for path in sorted(PDFS.iterdir()):
        pdf = pypdfium2.PdfDocument(path)
        for copy in range(TIMES):
            pdf.save(folder / f"{copy}-{path.name}")
            pdf.new_page(612, 792, index=1)
    return folder


def bound(folder: Path, times: int) -> Path:
    """One file that holds the pages of all, that many times."""
    folder.mkdir()
    one = pypdfium2.PdfDocument.new()
    for path in sorted(PDFS.iterdir()) * times:
        one.import_pages(pypdfium2.PdfDocument(path))
    one.save(folder / "bound.pdf")
    return folder


def ratio(name: str, ours: Cost, bare: Cost) -> Figure:
    detail = f"CPU {ours.cpu_seconds:.2f} s against {bare.cpu_seconds:.2f} s; "
    detail += f"elapsed {ours.seconds:.2f} s against {bare.seconds:.2f} s"
    return Figure(f"{name} / bare pypdfium2", ours.cpu_seconds / bare.cpu_seconds, 3, detail)


def growth(name: str, small: Cost, large: Cost) -> list[Figure]:
    return [
        Figure(
            f"time, {name}",
            large.cpu_seconds / small.cpu_seconds,
            TIMES,
            f"{small.cpu_seconds:.1f} s to {large.cpu_seconds:.1f} s",
        ),
        Figure(
            f"memory, {name}",
            large.megabytes / small.megabytes,
            TIMES,
            f"{small.megabytes:.0f} MB to {large.megabytes:.0f} MB",
        ),
    ]


def measure(folder: Path) -> list[Figure]:
    compileall.compile_dir(ROOT / "agent", quiet=2)
    ours, bare = compare(PDFS, 5)
    many, bare_many = compare(copies(folder / "copies"), 1)
    short, long = ingest(bound(folder / "short", 1)), ingest(bound(folder / "long", TIMES))
    return [
        ratio("ingest of 13 PDFs", ours, bare),
        ratio("ingest of 130 PDFs", many, bare_many),
        *growth("ten times the files", ours, many),
        *growth("one file ten times as long", short, long),
    ]


if __name__ == "__main__":
    if not PDFS.is_dir():
        sys.exit("This benchmark needs ../shared/data/files/pdf.")
    with tempfile.TemporaryDirectory() as scratch:
        figures = measure(Path(scratch))
    for figure in figures:
        verdict = "ok" if figure.value <= figure.target else "MISSED"
        print(f"{figure.measure:<40} {figure.value:>6.2f}  at most {figure.target:<3} {verdict:<6}  {figure.detail}")
    sys.exit(any(figure.value > figure.target for figure in figures))
