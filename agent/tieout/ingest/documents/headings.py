"""Which paragraphs of a page are headings, and where they belong."""

import re
from dataclasses import dataclass

from tieout.ingest.documents.blocks import CAPTION, MARKER, Block, is_closed, is_named_heading, is_open
from tieout.ingest.documents.cues import Cues

LARGE = 1.12
"""Type above this share of the body's size is a heading's."""
_COUNTED = re.compile(r"\d\d?\. [A-Z][^.]{15,200}\.$")
"""In bold, a numbered sentence heads a finding."""
_MINOR = frozenset(
    ["a", "an", "and", "as", "at", "by", "for", "from", "in", "into", "of", "on", "or", "over", "the", "to", "with"]
)


@dataclass(slots=True)
class Placed:
    block: Block
    top: float
    bottom: float
    left: float
    right: float


def is_heading(text: str, large: bool, bold: bool, cues: Cues) -> bool:
    if text[0] == "•" or not any(map(str.isalpha, text)) or (text[-1] == "." and len(text) > 80 and not bold):
        return False
    if large or is_named_heading(text, cues):
        return True
    if bold and (cues.numbered.match(text) or (_COUNTED.match(text) and not cues.advises.search(text))):
        return True
    return (bold or (text.isupper() and 8 < len(text) < 120)) and text[-1] not in ".,;:"


def tell_tables_from_headings(placed: list[Placed], usual: float, cues: Cues) -> None:
    """The cells of a table are often bold, and a heading is sometimes only underlined or in italics."""
    in_table = False
    for at, item in enumerate(placed):
        block, text = item.block, item.block.text
        named = block.kind == "heading" and cues.label(text)
        if block.kind == "aside":
            in_table = in_table or (CAPTION.match(text) is not None and text[0] in "TFCE")
        elif named or is_closed(text) or block.rank > usual * LARGE + 0.7 or MARKER.match(text):
            in_table = False
        else:
            _mark_by_place(placed, at, usual, in_table=in_table)


def _mark_by_place(placed: list[Placed], at: int, usual: float, *, in_table: bool) -> None:
    """What stands around a paragraph shows whether it is a cell or a heading, where its type does not."""
    block, text = placed[at].block, placed[at].block.text
    if in_table and _titles_a_table(placed, at, usual):
        block.kind = "aside"
    elif block.kind == "body" and len(text) < 160 and _is_title_case(text) and _is_in_margin(placed[at], placed):
        block.kind, block.rank = "heading", usual - 0.1
    elif _is_tabular(placed, at, in_table=in_table) or _is_status(placed, at):
        block.kind = "aside"
    elif block.kind == "body" and _heads_prose(placed, at) and _reads_as_heading(text):
        block.kind, block.rank = "heading", usual - 0.1


def _titles_a_table(placed: list[Placed], at: int, usual: float) -> bool:
    """It follows a bare "Table 3", or heads a column in small type."""
    block = placed[at].block
    return bool(CAPTION.fullmatch(placed[at - 1].block.text)) or (block.kind == "heading" and block.rank < usual)


def _is_tabular(placed: list[Placed], at: int, *, in_table: bool) -> bool:
    text = placed[at].block.text
    if in_table and not _heads_prose(placed, at) and len(text) < 200 and sum(map(str.islower, text.split())) < 15:
        return True
    return _is_figures(text) or (len(text) < 80 and not is_open(text) and _is_cell(placed, at))


def _is_status(placed: list[Placed], at: int) -> bool:
    """A few bold words in the middle of a list stand beside an item, and head nothing."""
    block = placed[at].block
    if block.kind != "heading" or block.text.count(" ") > 2 or at + 1 == len(placed):
        return False
    marker = MARKER.match(placed[at + 1].block.text)
    return marker is not None and (marker["number"] or marker["letter"] or "1").strip("().") not in ("1", "a", "i")


def _heads_prose(placed: list[Placed], at: int) -> bool:
    after = placed[at + 1].block if at + 1 < len(placed) else None
    return after is not None and after.kind == "body" and len(after.text) > 80 and ". " in after.text + " "


def _reads_as_heading(text: str) -> bool:
    return 1 <= text.count(" ") < 20 and not is_open(text) and _is_title_case(text)


def _is_figures(text: str) -> bool:
    words = text[:200].split()
    figures = sum(word.strip("($%),.").replace(",", "").replace(".", "").isdigit() for word in words)
    return figures > 1 and figures >= 0.4 * len(words)


def _is_cell(placed: list[Placed], at: int) -> bool:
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


def _is_in_margin(item: Placed, placed: list[Placed]) -> bool:
    """All the prose of the page stands to its right, and some of it level with it."""
    prose = [other for other in placed[:300] if other.block.kind == "body" and len(other.block.text) > 250]
    level = any(other.bottom < item.top and item.bottom < other.top for other in prose)
    return level and all(other.left > item.right for other in prose)


def _is_title_case(text: str) -> bool:
    return text[0].isupper() and all(not word[0].islower() or word in _MINOR for word in text.split())


def headings_in_place(placed: list[Placed]) -> list[Placed]:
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


def _overlap(one: Placed, other: Placed) -> bool:
    return one.left < other.right and other.left < one.right
