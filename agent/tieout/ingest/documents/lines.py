"""Lines on a page, and which of them are its furniture."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from tieout.ingest.documents.blocks import FINDING_CODE, LEADERS, MARKER, OVERLONG_FIGURE, clean, is_closed, is_open
from tieout.ingest.documents.cues import Cues

PLAIN_SIZE = 10.0

_NOT_SHAPE = re.compile(r"[\d\W_]+|\b[ivx]+\b")
_PAGE_NUMBER = re.compile(r"(?i)[-–— ]*(?:page )?(?:[A-Z]{1,2}-)?(?:\d{1,4}|[ivx]{1,6})(?: of \d+)?[-–— ]*")
_NAMES_PAGE = re.compile(r"(?i)\bpage \d+(?: of \d+)?$|^page \d+\b")
_FOOTNOTE = re.compile(r"(\d{1,2}) [A-Z“][a-z]*\b.* [a-z]{2,} ")
_RULE = re.compile(r"[-_=─—*~. ]{4,}")


@dataclass(slots=True)
class Line:
    text: str
    left: float
    right: float
    y: float
    """Upwards, as in a PDF."""
    size: float
    bold: bool = False
    parts: list["Line"] = field(default_factory=list)
    """Where wide spaces part its words, as between columns."""

    @property
    def pieces(self) -> list["Line"]:
        return self.parts or [self]


@dataclass(slots=True)
class Page:
    number: int | None
    lines: list[Line]
    bottom: float
    top: float
    plain: bool = False
    """The places and sizes of its lines are made up from bare text."""


def plain_lines(text: str, number: int | None, cues: Cues) -> Page:
    """Text as if it were typed on a page. Headings, which only their wording and shape show, are set in bold."""
    lines: list[Line] = []
    y = 0.0
    for written in _without_joined_marks(text).splitlines():
        y -= 12
        if words := clean(written):
            left = 5.0 * (len(written) - len(written.lstrip()))
            lines.append(Line(words, left, left + 5.0 * len(words), y, PLAIN_SIZE))
    spaced = sum(above.y - below.y > 12 for above, below in pairwise(lines))
    if spaced > 0.8 * len(lines) and sum(line.text[0].islower() for line in lines) > 0.3 * len(lines):
        for position, line in enumerate(lines):  # double-spaced: the blank lines mean nothing
            line.y = y = -12.0 * (position + 1)
    _mark_footnotes(lines)
    for position in range(len(lines)):
        _mark_heading(lines, position, cues)
    return Page(number, lines, y - 12, 0, plain=True)


def _without_joined_marks(text: str) -> str:
    """Bare text has no raised type. "$75,0005" is no figure, and is $75,000 where there is a note 5."""
    notes = set(re.findall(r"(?m)^ {0,20}(\d{1,2}) ?(?:[A-Z“]|$)", text))
    return OVERLONG_FIGURE.sub(lambda figure: figure[1] if figure[2] in notes else figure[0], text)


def _mark_footnotes(lines: list[Line]) -> None:
    """A line that opens with the next note's bare number, and those after it to the end of the sentence."""
    starts = [(at, int(found[1])) for at, line in enumerate(lines) if (found := _FOOTNOTE.match(line.text))]
    last = 0
    for at, number in starts:
        if last < number <= last + 3 and sum(0 < abs(other - number) < 3 for _, other in starts[:200]):
            last = number
            for line in lines[at : at + 4]:
                line.size = 0.7 * PLAIN_SIZE
                if is_closed(line.text) or len(line.text) < 70:
                    break


def _mark_heading(lines: list[Line], position: int, cues: Cues) -> None:
    line, after = lines[position], lines[position + 1 : position + 6]
    before = lines[position - 1] if position else None
    if not after or not _may_head(line, before):
        return
    apart = _stands_apart(line, before)
    follows = after[0].text
    if FINDING_CODE.match(line.text) and apart:
        line.bold = True
    elif _RULE.fullmatch(follows) and apart:
        line.bold, line.size = True, PLAIN_SIZE + (4 if follows[0] == "=" else 2)
    elif len(line.text) < 70 and not follows[0].islower() and line.text[-1] != "." and (label := cues.label(line.text)):
        if apart or label.role != "appendix":
            line.bold, line.size = True, PLAIN_SIZE + (2 if label.role not in ("elements", "numbered") else 0)
    elif apart and not MARKER.match(line.text):
        _mark_by_shape(line, before, after)


def _stands_apart(line: Line, before: Line | None) -> bool:
    return not before or before.bold or before.y - line.y > 12 or is_closed(before.text) or len(before.text) < 45


def _may_head(line: Line, before: Line | None) -> bool:
    if line.bold or line.size < PLAIN_SIZE or (before and before.y - line.y == 12 and is_open(before.text)):
        return False
    return len(line.text) <= 130 and (line.text[0].isupper() or line.text[0].isdigit())


def _mark_by_shape(line: Line, before: Line | None, after: list[Line]) -> None:
    """A heading of one line or two ends with no stop, and either short of the margin or above a blank line."""
    width = max(len(other.text) for other in after)
    for last, following in pairwise([line, *after[:2]]):
        if last.text[-1] in '.,;:?!”")' or last.text[-1].isdigit():
            return
        gap = last.y - following.y > 12
        if not following.text[0].islower():
            if gap or len(last.text) < 0.7 * width:
                line.bold = last.bold = width > 50 and (gap or not before or before.bold or is_closed(before.text))
            return
        if gap:
            return


def strip_furniture(pages: list[Page], body: float, cues: Cues) -> list[str]:
    """Take out running headers, page numbers, rules and tables of contents. Returns the headers, once each."""
    edges = [_edges(page) for page in pages]
    places: dict[str, Counter[int]] = defaultdict(Counter)
    for edge in edges:
        for shape, height in {(shape, height) for _, shape, height in edge}:
            places[shape][height] += 1
    furniture: dict[str, str] = {}
    for page, edge in zip(pages, edges, strict=True):
        dropped = []
        for line, shape, height in edge:
            seen = places[shape]
            count = seen.total() if line.size < body else seen[height - 1] + seen[height] + seen[height + 1]
            if _PAGE_NUMBER.fullmatch(line.text) or (
                shape and _is_furniture(line, page, count, len(pages), body, cues)
            ):
                dropped.append(line)
        dropped += _footers(page) if page.number is None else []
        for line in dropped:
            furniture.setdefault(_shape(line), line.text)
        _strip(page, dropped)
    return [text for shape, text in furniture.items() if shape]


def _footers(page: Page) -> list[Line]:
    """In text with no page breaks, the lines that name a page and recur."""
    named = [line for line in page.lines if len(line.text) < 160 and _NAMES_PAGE.search(line.text)]
    counts = Counter(map(_shape, named))
    return [line for line in named if counts[_shape(line)] > 1]


def _strip(page: Page, furniture: list[Line]) -> None:
    contents = [line for line in page.lines if line.text[-1] in "0123456789ivx" and LEADERS.search(line.text[-16:])]
    rules = [line for line in page.lines if not line.text[-1].isalnum() and _RULE.fullmatch(line.text)]
    dropped = set(map(id, furniture + contents + rules))
    page.lines = [line for line in page.lines if id(line) not in dropped]
    if page.number and page.lines and _is_contents(page, len(contents)):
        page.lines = []


def _shape(line: Line) -> str:
    return _NOT_SHAPE.sub("", line.text.lower())


def _edges(page: Page) -> list[tuple[Line, str, int]]:
    """The lines near the top and the foot, each with its wording less numbers, and its rough height."""
    if page.plain:
        ends = [(line, 0) for line in page.lines[:3]] + [(line, 9) for line in page.lines[3:][-3:]]
        return [(line, _shape(line), end) for line, end in ends if page.number and len(line.text) < 160]
    margin = 0.13 * (page.top - page.bottom)
    low, high = page.bottom + margin, page.top - margin
    return [
        (line, _shape(line), round((line.y - (page.bottom if line.y < low else page.top)) / 8))
        for line in page.lines
        if not low <= line.y <= high
    ]


def _is_furniture(line: Line, page: Page, count: int, pages: int, body: float, cues: Cues) -> bool:
    if count < 2:
        return len(line.text) < 100 and _NAMES_PAGE.search(line.text) is not None and line.size <= body
    outer = min(line.y - page.bottom, page.top - line.y) < 0.075 * (page.top - page.bottom) and not page.plain
    if (
        line.size >= body
        and not outer
        and (cues.label(line.text) or cues.run_in(line.text) or cues.division.match(line.text))
    ):
        return False  # sections of one name often open their pages
    if outer or count >= max(3, pages / 3):
        return True
    return not is_closed(line.text) and (line.size < body or count >= min(3, pages))


def _is_contents(page: Page, with_leaders: int) -> bool:
    """What is left of a table of contents would read as headings."""
    short = all(len(line.text) < 110 and not is_closed(line.text) for line in page.lines[:40] if len(line.text) > 60)
    if with_leaders >= 4:
        return short and len(page.lines) < 4 * with_leaders
    numbered = sum(line.text.rpartition(" ")[2].isdigit() for line in page.lines)
    return short and numbered >= 4 and any(line.text.lower().endswith("contents") for line in page.lines)
