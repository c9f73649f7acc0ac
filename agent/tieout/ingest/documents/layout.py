"""From lines on pages to headings and paragraphs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from tieout.ingest.documents.blocks import CAPTION, MARKER, Block, Document, is_closed, is_open, table_row
from tieout.ingest.documents.columns import Table, find_table, in_reading_order
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.headings import (
    LARGE,
    Placed,
    headings_in_place,
    is_heading,
    tell_tables_from_headings,
)
from tieout.ingest.documents.lines import PLAIN_SIZE, Line, Page, strip_furniture
from tieout.ingest.documents.mending import Spelling, mend

_SMALL = 0.87
"""Type below this share of the body's size is an aside's."""
_COVER_PAGES, _COVER_LINES = 4, 60


def lay_out(pages: list[Page], cues: Cues) -> Document:
    typeset = [page for page in pages if not page.plain]
    body = _commonest_size([line for page in typeset for line in page.lines]) or PLAIN_SIZE
    for page in pages:
        for line in page.lines if page.plain else ():
            line.size += body - PLAIN_SIZE
    cover = [
        Block(line.text, "heading" if line.bold else "body", page.number, 0 if page.plain else line.size / body, line.y)
        for page in pages[:_COVER_PAGES]
        for line in page.lines[:_COVER_LINES]
    ]
    furniture = strip_furniture(pages, body, cues)
    spelling, leading = Spelling(pages), _leading(typeset, body)
    blocks: list[Block] = []
    table: Table | None = None
    for page in pages:
        setting = _Setting(page, _usual_size(page, body), 12 / body if page.plain else leading, spelling, cues)
        table = None if page.plain else find_table(page.lines, table if table and not table.below else None, cues)
        if table:
            blocks += [*setting.prose(table.above), *setting.cells(table), *setting.prose(table.below)]
        else:
            blocks += setting.prose(page.lines)
    return Document(mend(blocks, spelling), cover, furniture)


@dataclass(frozen=True)
class _Setting:
    """How one page is set."""

    page: Page
    size: float
    leading: float
    spelling: Spelling
    cues: Cues

    def prose(self, lines: list[Line]) -> list[Block]:
        placed = self._paragraphs(lines if self.page.plain else in_reading_order(lines))
        if not self.page.plain:
            tell_tables_from_headings(placed, self.size, self.cues)
            placed = headings_in_place(placed)
        return [item.block for item in placed]

    def cells(self, table: Table) -> Iterator[Block]:
        names = [column.name for column in table.columns]
        for row in table.rows():
            yield from table_row(names, [[item.block for item in self._paragraphs(cell)] for cell in row], self.cues)

    def _paragraphs(self, lines: list[Line]) -> list[Placed]:
        runs = _runs(lines, self.leading, self.page.plain, self.cues)
        return [_place(run, self.page, self.size, self.spelling, self.cues) for run in runs]


def _commonest_size(lines: list[Line]) -> float | None:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return sizes.most_common(1)[0][0] if sizes else None


def _usual_size(page: Page, body: float) -> float:
    """A page of highlights, a slide or a reprinted letter has a body size of its own."""
    if sum(len(line.text) for line in page.lines if _SMALL < line.size / body < LARGE and not line.bold) > 150:
        return body
    prose = [line for line in page.lines if not line.bold and len(line.text) > 30]
    return (len(prose) > 5 and _commonest_size(prose)) or body


def _leading(pages: list[Page], body: float) -> float:
    """The usual step from line to line, in sizes of type."""
    steps = Counter(
        round(above.y - below.y)
        for page in pages[:60]
        for above, below in pairwise(page.lines)
        if above.size == below.size == body and above.y > below.y and below.text[0].islower()
    )
    return max(steps.most_common(1)[0][0] / body, 1.15) if steps else 1.2


def _runs(lines: list[Line], leading: float, plain: bool, cues: Cues) -> list[list[Line]]:
    runs: list[list[Line]] = []
    right = 0.0
    for line in lines:
        if runs and _same_paragraph(runs[-1], line, max(right, line.right), leading, plain, cues):
            runs[-1].append(line)
            right = max(right, line.right)
        else:
            runs.append([line])
            right = line.right
    return runs


def _same_paragraph(run: list[Line], line: Line, right: float, leading: float, plain: bool, cues: Cues) -> bool:
    last, text = run[-1], line.text
    step, size = last.y - line.y, line.size
    if abs(size - last.size) > 0.7 or not 0 < step < size * max(leading * 1.25, 1.6 * (line.bold and last.bold)):
        return False
    if marker := MARKER.match(text):
        return bool(marker["bracketed"] or marker["number"] or marker["letter"]) and _runs_on(run, line, right)
    if text[0].islower() or text[0] in ".,;)" or last.text.endswith(("(", "pg.")):
        return True
    if line.bold != last.bold:
        return not is_closed(last.text) and is_open(last.text) and not plain
    if line.bold:
        return _same_heading(run, text, plain, cues)
    if ":" in text[:62] and cues.run_in(text):
        return False
    return _is_wrapped(run, line, right, plain, cues)


def _is_wrapped(run: list[Line], line: Line, right: float, plain: bool, cues: Cues) -> bool:
    """Whether a line that opens with a capital goes on from the last, by the margins."""
    last, size = run[-1], line.size
    # Had the paragraph gone on, its next word would have fitted on the line.
    room = right - last.right - (len(line.text.partition(" ")[0]) + 2) * size * 0.55
    if not is_closed(last.text):
        return len(run) > 1 or room < 0 or not cues.label(last.text)
    indented = line.left - last.left > size and not MARKER.match(run[0].text)
    return room < size and not indented and line.left > run[0].left - 4 * size and (not plain or len(last.text) < 200)


def _same_heading(run: list[Line], text: str, plain: bool, cues: Cues) -> bool:
    """A known heading stands by itself, unless it is one that a title follows."""
    last = run[-1].text
    if is_open(last):
        return True
    if cues.label(text) and (plain or (len(run) == 1 and len(last) < 45)):
        return False
    label = cues.label(last) if len(run) == 1 else None
    return not label or label.role in ("numbered", "appendix")


def _runs_on(run: list[Line], line: Line, right: float) -> bool:
    """Whether "(2)" opens a line only because the sentence wrapped there."""
    last = run[-1]
    if last.text.endswith(("(", "pg.", " p.")):
        return True
    if is_closed(last.text) or (
        MARKER.match(run[0].text)
        and line.left < run[0].left + 3 * line.size
        and line.left <= last.left - (len(run) > 1) * 2
    ):
        return False
    return right - last.right < 8 * line.size and not last.bold and abs(line.left - last.left) < line.size


def _place(run: list[Line], page: Page, usual: float, spelling: Spelling, cues: Cues) -> Placed:
    first, text = run[0], run[0].text
    for line in run[1:]:
        text = spelling.join(text, line.text)
    block = Block(text, page=page.number, indent=first.left)
    bold = first.bold and run[-1].bold
    if first.size < usual * _SMALL or CAPTION.match(text):
        block.kind = "aside"
    elif len(text) < 260 and not text[0].islower() and is_heading(text, first.size > usual * LARGE, bold, cues):
        block.kind = "heading"
        block.rank = first.size + 0.3 * bold + 0.4 * text.isupper()
    right = max(line.right for line in run)
    return Placed(block, first.y + first.size, run[-1].y, min(first.left, run[-1].left), right)
