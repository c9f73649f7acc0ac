"""How many of a PDF's findings and recommendations ingest cuts out, and how much of what it stores is junk.

    python -m benchmarks.document_parts

A label is a span of a page's text as pypdfium2 gives it: page, start, end. A finding or a recommendation is found when
a stored one holds the words of one of its spans. `results` are other true results, such as a summary's or a clean one.
A stored item that holds no span of its kind, and no result, is junk.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import pypdfium2

from tieout.domain.folder import load_domain
from tieout.ingest.documents import read_document

ROOT = Path(__file__).resolve().parents[1]
PDFS = ROOT.parent / "shared" / "data" / "more-pdfs"
TARGETS = {"findings": 0.9, "recommendations": 0.85}


def letters(text: str) -> str:
    return "".join(filter(str.isalpha, text)).lower()


def score(labels: dict[str, Any]) -> Counter[tuple[str, str]]:
    path = PDFS / labels["file"]
    report, _ = read_document(path.name, path.read_bytes(), load_domain(), ocr=False)
    pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]

    def words(spans: list[list[int]]) -> list[str]:
        return [letters(pages[page - 1][start:end]) for page, start, end in spans]

    counts: Counter[tuple[str, str]] = Counter()
    for kind in TARGETS:
        stored = [letters(item.text) for item in getattr(report, kind)]
        wanted = list(map(words, labels[kind]))
        true = [span for spans in wanted for span in spans] + (words(labels["results"]) if kind == "findings" else [])
        counts[kind, "labelled"] = len(wanted)
        counts[kind, "found"] = sum(any(span in text for span in spans for text in stored) for spans in wanted)
        counts[kind, "stored"] = len(stored)
        counts[kind, "junk"] = sum(not any(span in text for span in true) for text in stored)
    return counts


def main() -> bool:
    met = True
    for split in ("tuned", "held_out"):
        lines = (
            (ROOT / "benchmarks" / "data" / f"{split}_document_parts.jsonl").read_text(encoding="utf-8").splitlines()
        )
        counts = sum((score(json.loads(line)) for line in lines), Counter[tuple[str, str]]())
        for kind, target in TARGETS.items():
            found, labelled, junk, stored = (counts[kind, name] for name in ("found", "labelled", "junk", "stored"))
            print(f"{split:<9} {kind:<16} found {found} of {labelled} (at least {target:.0%}); junk {junk} of {stored}")
            met &= found >= target * labelled
    return met


if __name__ == "__main__":
    if not PDFS.is_dir():
        sys.exit("This benchmark needs ../shared/data/more-pdfs.")
    sys.exit(not main())
