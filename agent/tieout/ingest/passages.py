"""Full text, cut into passages that can be searched and cited."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from tieout.contracts.corpus import Passage

_TARGET = 1200
"""A passage ends with the first paragraph that ends after this many characters."""
_LONGEST = 4000
_FURNITURE = 160
"""No running header is longer."""

_PAGE = re.compile(r"(?i)\b(?:page|pg\.?|p\.)\s*\|?\s*(\d{1,4})(?:\s+of\s+\d+)?\b")
_DIGITS = re.compile(r"\d+")
_ENDS = re.compile(r"[.?!:][\"'”’)\]*_]*(?: ?\[?\d{1,3}\]?)?$")
_ITEM = re.compile(r"[•●▪◦■\uf0b7\uf0a7|#]|[-*–] |\(?(?:\d{1,2}|[a-z])[.)] ")
_SENTENCE_END = re.compile(r"(?<=[a-z0-9)”\"]{2}[.?!]) (?=[A-Z“\"])")

Page = tuple[int | None, list[str]]


def cut(text: str) -> list[Passage]:
    """Lines broken inside a sentence are joined, and running headers and footers left out. No word is changed."""
    pages = _by_form_feed(text) if "\f" in text.strip() else _by_page_lines(_lines(text))
    lengths = sorted(len(line) for _, lines in pages for line in lines if line)
    if not lengths:
        return []
    width = lengths[len(lengths) * 3 // 4]
    blocks = [(number, list(_paragraphs(lines, width))) for number, lines in pages]
    blocks = [block for block in blocks if block[1]]
    for (_, before), (_, after) in pairwise(blocks):
        _finish_sentence(before, after, width)
    return [Passage(text=piece, page=number) for number, paragraphs in blocks for piece in _pack(paragraphs)]


def _lines(text: str) -> list[str]:
    return [" ".join(line.split()) for line in text.splitlines()]


def _shape(line: str) -> str:
    """The same for a header on every page, whatever its numbers and stray spaces."""
    return _DIGITS.sub("#", line).replace(" ", "").lower()


def _by_form_feed(text: str) -> list[Page]:
    return _without_furniture([(number, _lines(page)) for number, page in enumerate(text.split("\f"), 1)], edge=3)


def _by_page_lines(lines: list[str]) -> list[Page]:
    """Split at lines such as "Report 2022-16 | page 6". The numbers are the printed ones."""
    shapes = defaultdict(list)
    for position, line in enumerate(lines):
        if len(line) <= _FURNITURE and (match := _PAGE.search(line)):
            shapes[_shape(line)].append((position, int(match[1]), match.start() < 4 or match.end() > len(line) - 4))
    marks = sorted(
        (position, number)
        for found in shapes.values()
        if len(found) >= 2 and _count_up([number for _, number, at_edge in found if at_edge], len(found))
        for position, number, _ in found
        if not lines[position].endswith((".", ")", ","))
    )
    if len(marks) < 2:
        return [(None, lines)]
    # Text taken from a PDF has a footer first on its page as often as last. Where nothing shows which, a page number
    # could be off by one, and a citation is better with none.
    before_first, after_last = any(lines[: marks[0][0]]), any(lines[marks[-1][0] + 1 :])
    edges = [(-1, None), *marks, (len(lines), None)]
    pages: list[Page] = []
    for (start, opened), (end, closed) in pairwise(edges):
        number = closed if not after_last else opened if not before_first else None
        if opened is not None and closed is not None and closed != opened + 1:
            number = None
        pages.append((number, lines[start + 1 : end]))
    return _without_furniture(pages, edge=2)


def _count_up(numbers: list[int], found: int) -> bool:
    return len(numbers) == found and 2 * sum(0 < after - before <= 2 for before, after in pairwise(numbers)) >= found


def _without_furniture(pages: list[Page], edge: int) -> list[Page]:
    """Drop the short lines that recur at the top or the foot of many pages."""

    def edges(lines: list[str]) -> set[int]:
        filled = [position for position, line in enumerate(lines) if line]
        depth = min(edge, len(filled) // 2)
        near = filled[:depth] + filled[len(filled) - depth :]
        return {
            at for at in near if len(lines[at]) <= _FURNITURE and not lines[at].endswith(".") and "$" not in lines[at]
        }

    seen = Counter(shape for _, lines in pages for shape in {_shape(lines[at]) for at in edges(lines)})
    least = max(2 if len(pages) < 4 else 3, min(len(pages) // 3, 8))
    kept: list[Page] = []
    for number, lines in pages:
        furniture = {at for at in edges(lines) if seen[_shape(lines[at])] >= least}
        kept.append((number, [line for at, line in enumerate(lines) if at not in furniture]))
    return kept


def _paragraphs(lines: list[str], width: int) -> Iterator[str]:
    parts: list[str] = []
    last = ""
    gap = False
    for line in lines:
        if not line:
            gap = True
            continue
        if parts and not _continues(last, line, width, gap):
            yield "".join(parts)
            parts = []
        parts.append(line if not parts or (last.endswith("-") and last[-2:-1].isalnum()) else f" {line}")
        last, gap = line, False
    if parts:
        yield "".join(parts)


def _continues(last: str, line: str, width: int, gap: bool) -> bool:
    if _ITEM.match(line) or last.startswith(("#", "|")):
        return False
    ended = _ENDS.search(last[-12:]) is not None
    if line[0].islower():
        return not (gap and ended)
    if gap:
        return last.endswith(",")
    # A line that stops short is a heading or the end of a paragraph. One longer than any page is wide is a whole one.
    return width * (0.9 if ended else 0.7) <= len(last) <= _FURNITURE or last.endswith(",") or len(last) == 1


def _finish_sentence(before: list[str], after: list[str], width: int) -> None:
    """A sentence that runs over a page break stays whole, on the page where it starts."""
    if before and (after[0][0].islower() or len(before[-1]) > width) and not _ENDS.search(before[-1][-12:]):
        rest, *others = _SENTENCE_END.split(after[0], maxsplit=1)
        if rest[0].islower() or _ENDS.search(rest[-12:]):
            before[-1] += f" {rest}"
            after[:1] = others


def _pack(paragraphs: list[str]) -> Iterator[str]:
    held: list[str] = []
    size = 0
    for paragraph in paragraphs:
        for piece in _pieces(paragraph):
            if held and size + len(piece) > _LONGEST:
                yield "\n\n".join(held)
                held, size = [], 0
            held.append(piece)
            size += len(piece) + 2
            if size >= _TARGET and piece.endswith((".", "”", '"')):
                yield "\n\n".join(held)
                held, size = [], 0
    if held:
        yield "\n\n".join(held)


def _pieces(paragraph: str) -> Iterator[str]:
    start = 0
    while len(paragraph) - start > _LONGEST:
        match = _SENTENCE_END.search(paragraph, start + _TARGET, start + _LONGEST)
        end = match.start() if match else paragraph.rfind(" ", start + 1, start + _LONGEST)
        end = end if end > 0 else start + _LONGEST
        yield paragraph[start:end]
        start = end + (paragraph[end] == " ")
    yield paragraph[start:]
