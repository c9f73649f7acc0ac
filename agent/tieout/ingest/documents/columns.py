"""Text that stands side by side: the columns of a page, and the cells of a table of findings."""

from bisect import bisect
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from tieout.ingest.documents.blocks import is_closed
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.lines import Line

_NARROWEST = 90
"""No column of prose is narrower, in points."""
_MOST_LINES = 400
"""A page with more is a map or a chart."""


def in_reading_order(lines: list[Line]) -> list[Line]:
    """A file may draw two columns a row at a time. They are read one after the other."""
    pieces = [piece for line in lines for piece in line.pieces]
    if sum(abs(one.y - other.y) < one.size for one, other in pairwise(pieces)) < 2 or len(lines) > _MOST_LINES:
        return lines
    margin = min(piece.left for piece in pieces)
    starts = Counter(round(piece.left) for piece in pieces if _goes_on(piece) and piece.left > margin + _NARROWEST)
    for gutter in sorted(start - 2 for start, _ in starts.most_common(4)):
        if (parted := _part(lines, gutter)) is not None:
            return parted
    return lines


def _goes_on(line: Line) -> bool:
    return line.text[0].islower() and not line.bold


def _part(lines: list[Line], gutter: float) -> list[Line] | None:
    """A line that crosses the gutter, such as a title, ends the columns above it."""
    ordered: list[Line] = []
    changed = False
    for crosses, grouped in groupby(lines, lambda line: any(p.left < gutter < p.right for p in line.pieces)):
        band = list(grouped)
        halves = [] if crosses else [half for line in band for half in _halves(line, gutter)]
        sides = [[half for half in halves if (half.left >= gutter) == right] for right in (False, True)]
        interrupted = Counter(
            half.left >= gutter
            for before, half in pairwise(halves)
            if _goes_on(half) and half.text.count(" ") > 1 and (before.left < gutter) != (half.left < gutter)
        )
        if len(interrupted) == 2 and interrupted.total() > 2:
            band, changed = [*sides[0], *in_reading_order(sides[1])], True
        ordered += band
    return ordered if changed else None


def _halves(line: Line, gutter: float) -> list[Line]:
    return [_joined(list(side)) for _, side in groupby(line.pieces, lambda piece: piece.left < gutter)]


def _joined(pieces: list[Line]) -> Line:
    if len(pieces) == 1:
        return pieces[0]
    return replace(pieces[-1], text=" ".join(piece.text for piece in pieces), left=pieces[0].left, parts=pieces)


@dataclass
class Column:
    name: str
    left: float
    right: float
    lines: list[Line] = field(default_factory=list)


@dataclass
class Table:
    """With the lines of its page that stand above it (its header among them) and below it."""

    columns: list[Column]
    above: list[Line]
    below: list[Line]

    def rows(self) -> list[list[list[Line]]]:
        """A row begins where two columns or more start afresh, and none is in the middle of a sentence."""
        fresh: Counter[int] = Counter()
        for column in self.columns:
            downward = sorted(column.lines, key=lambda line: -line.y)
            for before, line in zip([None, *downward], downward, strict=False):
                apart = before is None or before.y - line.y > 1.6 * line.size
                if apart or (before and is_closed(before.text) and not line.text[0].islower()):
                    fresh[round(line.y)] += 2 if apart else 1
                else:
                    fresh[round(line.y)] -= 2 * len(self.columns)
        tops = sorted(-y - 3 for y in fresh if fresh[y - 1] + fresh[y] + fresh[y + 1] > 2)
        rows: list[list[list[Line]]] = [[[] for _ in self.columns] for _ in range(len(tops) + 1)]
        for at, column in enumerate(self.columns):
            for line in column.lines:
                rows[bisect(tops, -line.y)][at].append(line)
        return [row for row in rows if any(row)]


def find_table(lines: list[Line], unfinished: Table | None, cues: Cues) -> Table | None:
    """One whose header names findings or recommendations, or the rest of the one that the last page ended in."""
    if len(lines) > _MOST_LINES:
        return None
    for line in lines:
        for piece in line.pieces:
            if len(piece.text) < 40 and cues.names_column(piece.text) and (header := _header(piece, lines, cues)):
                columns, foot = header
                if table := _fill(columns, lines, foot, cues):
                    return table
    if unfinished:
        return _fill([replace(column, lines=[]) for column in unfinished.columns], lines, float("inf"), cues)
    return None


def _header(name: Line, lines: list[Line], cues: Cues) -> tuple[list[Column], float] | None:
    """The columns that are named beside `name`, and the height of the header's last line."""
    reach = name.size * (2 if name.bold else 0.4)
    near = [piece for line in lines if abs(line.y - name.y) <= reach for piece in line.pieces]
    beside = [piece for piece in near if abs(piece.y - name.y) < 0.4 * name.size]
    if any(len(piece.text) > 45 or piece.text[0].islower() or piece.bold != name.bold for piece in beside):
        return None
    names = [piece for piece in near if piece.bold == name.bold and piece.size == name.size and len(piece.text) <= 45]
    columns = _columns_under(names)
    # The two columns of a page may have headings at one height: "Finding 2" beside "Recommendation".
    titles = {column.name for column in columns}
    if len(titles) < max(len(columns), 2) or any(map(cues.numbered.match, titles)):
        return None
    return (columns, min(piece.y for piece in names) - 0.4 * name.size) if any(map(cues.names_column, titles)) else None


def _columns_under(names: list[Line]) -> list[Column]:
    """Pieces that stand one above another are the name of one column."""
    columns: list[Column] = []
    for piece in sorted(names, key=lambda piece: piece.left):
        if not columns or piece.left > columns[-1].right:
            columns.append(Column("", piece.left, piece.right))
        columns[-1].right = max(columns[-1].right, piece.right)
        columns[-1].lines.append(piece)
    for column in columns:
        column.name = " ".join(piece.text for piece in sorted(column.lines, key=lambda piece: -piece.y))
        column.lines = []
    return columns


def _fill(columns: list[Column], lines: list[Line], top: float, cues: Cues) -> Table | None:
    """The table below `top`, if its lines are in two columns or more, or end a row from the page before."""
    taken = _take_lines(columns, lines, top, cues)
    carried_over = top == float("inf") and not columns[0].lines and taken
    if sum(bool(column.lines) for column in columns) < 2 and not carried_over:
        return None
    rest = [line for at, line in enumerate(lines) if at not in taken]
    return Table(columns, [line for line in rest if line.y >= top], [line for line in rest if line.y < top])


def _take_lines(columns: list[Column], lines: list[Line], top: float, cues: Cues) -> set[int]:
    """Put the lines below `top` in their columns, up to one that crosses them or ends the table. Returns which."""
    drawn: dict[int, int] = {}
    last: Line | None = None
    for order, line in sorted((pair for pair in enumerate(lines) if pair[1].y < top), key=lambda pair: -pair[1].y):
        places = [_column_of(piece, columns, cues) for piece in line.pieces]
        if None in places or _ends_table(line, last, cues):
            break
        for at, placed in groupby(zip(places, line.pieces, strict=True), lambda pair: pair[0] or 0):
            column, cell = columns[at], _joined([piece for _, piece in placed])
            column.lines.append(cell)
            drawn[id(cell)] = order
            if cues.names_column(column.name):
                column.left, column.right = min(column.left, cell.left), max(column.right, cell.right)
        last = line
    for column in columns:  # one name may stand over two columns
        column.lines.sort(key=lambda cell: drawn[id(cell)])
    return set(drawn.values())


def _ends_table(line: Line, last: Line | None, cues: Cues) -> bool:
    """Larger type, a wide space, or a known heading."""
    if last and (line.size > 1.12 * last.size or last.y - line.y > 4.5 * last.size):
        return True
    return line.bold and len(line.pieces) == 1 and bool(cues.label(line.text))


def _column_of(piece: Line, columns: list[Column], cues: Cues) -> int | None:
    under = [at for at, column in enumerate(columns) if piece.left < column.right and column.left < piece.right]
    if len(under) > 1 and any(cues.names_column(columns[at].name) for at in under):
        return None
    if under:
        return under[0]
    return min(range(len(columns)), key=lambda at: max(columns[at].left - piece.right, piece.left - columns[at].right))
