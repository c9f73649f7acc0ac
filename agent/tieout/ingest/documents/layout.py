"""From lines on pages to headings and paragraphs."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tieout.contracts.names import words_of
from tieout.evidence.sentences import split_sentences
from tieout.ingest.documents.blocks import CAPTION, MARKER, Block, Document, is_closed, is_open
from tieout.ingest.documents.cues import Cues
from tieout.ingest.documents.lines import PLAIN_SIZE, Line, Page, strip_furniture

_SMALL, _LARGE = 0.87, 1.12
"""Type below or above these shares of the body's size is an aside's or a heading's."""
_COVER_PAGES, _COVER_LINES = 4, 60
_MINOR = frozenset(
    ["a", "an", "and", "as", "at", "by", "for", "from", "in", "into", "of", "on", "or", "over", "the", "to", "with"]
)


@dataclass(slots=True)
class _Placed:
    block: Block
    top: float
    bottom: float
    left: float
    right: float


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
    spelling, leading = _Spelling(pages), _leading(typeset, body)
    blocks: list[Block] = []
    for page in pages:
        usual = _usual_size(page, body)
        runs = _runs(page, 12 / body if page.plain else leading, cues)
        placed = [_place(run, page, usual, spelling, cues) for run in runs]
        if not page.plain:
            _tell_tables_from_headings(placed, usual, cues)
        blocks += [item.block for item in (placed if page.plain else _headings_in_place(placed))]
    return Document(mend(blocks, spelling), cover, furniture)


def _commonest_size(lines: list[Line]) -> float | None:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return sizes.most_common(1)[0][0] if sizes else None


def _usual_size(page: Page, body: float) -> float:
    """A page of highlights, a slide or a reprinted letter has a body size of its own."""
    if sum(len(line.text) for line in page.lines if _SMALL < line.size / body < _LARGE and not line.bold) > 150:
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


def _runs(page: Page, leading: float, cues: Cues) -> list[list[Line]]:
    runs: list[list[Line]] = []
    right = 0.0
    for line in page.lines:
        if runs and _same_paragraph(runs[-1], line, max(right, line.right), leading, page.plain, cues):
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
        wrapped = marker["bracketed"] or marker["number"] or marker["letter"]
        return bool(
            wrapped
            and (last.text.endswith(("(", "pg.", " p.")) or (not is_closed(last.text) and _runs_on(run, line, right)))
        )
    if text[0].islower() or text[0] in ".,;)" or last.text.endswith(("(", "pg.")):
        return True
    if line.bold != last.bold:
        return not is_closed(last.text) and is_open(last.text) and not plain
    if line.bold:
        if cues.label(text) and not is_open(last.text) and (plain or (len(run) == 1 and len(last.text) < 45)):
            return False
        label = cues.label(last.text) if len(run) == 1 else None
        return not label or label.role in ("numbered", "appendix") or is_open(last.text)
    if ":" in text[:62] and cues.run_in(text):
        return False
    # Had the paragraph gone on, its next word would have fitted on the line.
    room = right - last.right - (len(text.partition(" ")[0]) + 2) * size * 0.55
    if not is_closed(last.text):
        return len(run) > 1 or room < 0 or not cues.label(last.text)
    indented = line.left - last.left > size and not MARKER.match(run[0].text)
    return room < size and not indented and line.left > run[0].left - 4 * size and (not plain or len(last.text) < 200)


def _runs_on(run: list[Line], line: Line, right: float) -> bool:
    """Whether "(2)" opens a line only because the sentence wrapped there."""
    last = run[-1]
    if (
        MARKER.match(run[0].text)
        and line.left < run[0].left + 3 * line.size
        and line.left <= last.left - (len(run) > 1) * 2
    ):
        return False
    return right - last.right < 8 * line.size and not last.bold and abs(line.left - last.left) < line.size


def _place(run: list[Line], page: Page, usual: float, spelling: "_Spelling", cues: Cues) -> _Placed:
    first, text = run[0], run[0].text
    for line in run[1:]:
        text = spelling.join(text, line.text)
    block = Block(text, page=page.number, indent=first.left)
    bold = first.bold and run[-1].bold
    if first.size < usual * _SMALL or CAPTION.match(text):
        block.kind = "aside"
    elif len(text) < 260 and not text[0].islower() and _is_heading(text, first.size > usual * _LARGE, bold, cues):
        block.kind = "heading"
        block.rank = first.size + 0.3 * bold + 0.4 * text.isupper()
    right = max(line.right for line in run)
    return _Placed(block, first.y + first.size, run[-1].y, min(first.left, run[-1].left), right)


def _is_heading(text: str, large: bool, bold: bool, cues: Cues) -> bool:
    if text[0] == "•" or not any(map(str.isalpha, text)) or (text[-1] == "." and len(text) > 80 and not bold):
        return False
    if large or is_named_heading(text, cues):
        return True
    if bold and cues.numbered.match(text):
        return True
    return (bold or (text.isupper() and 8 < len(text) < 120)) and text[-1] not in ".,;:"


def is_named_heading(text: str, cues: Cues) -> bool:
    """Whatever its type, a short line that is a known heading and no more."""
    return len(text) < 70 and text[-1] not in ".," and bool(cues.label(text)) and not cues.run_in(text.rstrip(":"))


def _tell_tables_from_headings(placed: list[_Placed], usual: float, cues: Cues) -> None:
    """The cells of a table are often bold, and a heading is sometimes only underlined or in italics."""
    in_table = False
    for at, item in enumerate(placed):
        block, text = item.block, item.block.text
        after = placed[at + 1].block if at + 1 < len(placed) else None
        large = block.rank > usual * _LARGE + 0.7
        if block.kind == "aside":
            in_table = in_table or (CAPTION.match(text) is not None and text[0] in "TFCE")
            continue
        if is_closed(text) or large or MARKER.match(text):
            in_table = False
            continue
        heads = after is not None and after.kind == "body" and len(after.text) > 80 and ". " in after.text + " "
        if block.kind == "heading" and cues.label(text):
            in_table = False
        elif (
            (in_table and not heads and len(text) < 200)
            or _is_figures(text)
            or (len(text) < 80 and _is_cell(placed, at))
        ):
            block.kind = "aside"
        elif (
            block.kind == "heading"
            and after
            and (marker := MARKER.match(after.text))
            and (marker["number"] or marker["letter"] or "1").strip("().") not in ("1", "a", "i")
            and text.count(" ") < 3
        ):
            block.kind = "aside"  # a status beside an item of a list
        elif (
            block.kind == "body" and heads and 1 <= text.count(" ") < 20 and not is_open(text) and _is_title_case(text)
        ):
            block.kind, block.rank = "heading", usual - 0.1


def _is_figures(text: str) -> bool:
    words = text[:200].split()
    figures = sum(word.strip("($%),.").replace(",", "").replace(".", "").isdigit() for word in words)
    return figures > 1 and figures >= 0.4 * len(words)


def _is_cell(placed: list[_Placed], at: int) -> bool:
    """Another short piece of text stands beside it."""
    item = placed[at]
    return any(
        other is not item
        and other.block.kind != "aside"
        and len(other.block.text) < 80
        and not is_closed(other.block.text)
        and other.bottom < item.top
        and item.bottom < other.top
        and not _overlap(item, other)
        for other in placed[max(at - 2, 0) : at + 3]
    )


def _is_title_case(text: str) -> bool:
    return text[0].isupper() and all(not word[0].islower() or word in _MINOR for word in text.split())


def _headings_in_place(placed: list[_Placed]) -> list[_Placed]:
    """A file may draw a heading, above all one in the margin, long before or after the text that it heads."""
    if len(placed) > 300:  # a map or a chart
        return placed
    for heading in sorted((item for item in placed if item.block.kind == "heading"), key=lambda item: item.top):
        at = next(position for position, item in enumerate(placed) if item is heading)
        following = placed[at + 1] if at + 1 < len(placed) else None
        if (
            following
            and -5 < heading.bottom - following.top < 30
            and (_overlap(heading, following) or following.block.kind == "heading")
        ):
            continue
        reach = heading.top + heading.block.rank * 0.7
        below = [
            (-item.top, position)
            for position, item in enumerate(placed)
            if item is not heading
            and item.block.kind != "aside"
            and item.right > heading.left
            and item.top < (heading.top if item.block.kind == "heading" else reach)
        ]
        if below:
            target = min(below)[1]
            placed.insert(target - (target > at), placed.pop(at))
    return placed


def _overlap(one: _Placed, other: _Placed) -> bool:
    return one.left < other.right and other.left < one.right


def mend(blocks: list[Block], spelling: "_Spelling | None" = None) -> list[Block]:
    """Join paragraphs that a column, a text box or a page has broken."""
    mended: list[Block] = []
    last: Block | None = None
    for block in blocks:
        if block.kind == "body" and last and _is_broken(last, block):
            join = (spelling or _Spelling([])).join
            if last.page == block.page:
                last.text = join(last.text, block.text)
                continue
            tail = (split_sentences(last.text[-1500:]) or [(0, 0)])[-1][0] + max(len(last.text) - 1500, 0)
            head = (split_sentences(block.text[:1500]) or [(0, len(block.text))])[0][1]
            # The sentence stays whole, on the page that holds most of it.
            if len(last.text) - tail >= head:
                last.text, block.text = join(last.text, block.text[:head]), block.text[head:].lstrip()
                block.continues = True
            else:
                opens = MARKER.fullmatch(last.text[:tail]) or not tail
                tail = 0 if opens else tail
                last.text, block.text = last.text[:tail].rstrip(), join(last.text[tail:], block.text)
                block.continues, block.indent = not opens, last.indent
        mended.append(block)
        if block.kind != "aside" and block.text:
            last = block if block.kind == "body" else None
    return [block for block in mended if block.text]


def _is_broken(last: Block, block: Block) -> bool:
    if is_closed(last.text) or MARKER.match(block.text) or len(last.text) > 20_000:
        return False
    if last.page != block.page:
        turned = last.page is not None and block.page == last.page + 1
        return turned and len(last.text) > 40 and (block.text[0].islower() or ". " in f"{block.text[:400]} ")
    return block.text[0].islower() or (len(last.text) > 40 and is_open(last.text))


class _Spelling:
    """Whether a hyphen at the end of a line belongs to the word is told by how the document spells it elsewhere."""

    def __init__(self, pages: list[Page]) -> None:
        self._pages = pages

    @cached_property
    def _words(self) -> set[str]:
        words: set[str] = set()
        for page in self._pages:
            whole = []
            broken = False
            for line in page.lines:
                text = line.text.partition(" ")[2] if broken else line.text
                broken = line.text[-1] == "-"
                whole.append(text.rpartition(" ")[0] if broken else text)
            words.update(words_of(" ".join(whole).lower().replace("’", "'").encode("ascii", "replace").decode("ascii")))
        return words

    def join(self, before: str, after: str) -> str:
        if before[-1] == "(" or (after[0] in ".,;)" and not after[1:2].isdigit()):
            return before + after
        if before[-1] not in "-—–/" or before[-2:-1] in ("", " "):
            return f"{before} {after}"
        left, right = re.search(r"[A-Za-z]+(?=-$)", before[-30:]), re.match(r"[a-z]+", after)
        if not left or not right:
            return before + after
        if right[0] in ("and", "or"):  # "pre- and post-payment"
            return f"{before} {after}"
        one, other = left[0].lower(), right[0]
        if one + other in self._words:
            return before[:-1] + after
        compound = one in self._words or (other in self._words and len(other) > 3) or left[0].isupper()
        return before + after if compound else before[:-1] + after
