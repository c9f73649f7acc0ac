"""A document as every format is read: a run of headings and paragraphs, each on one page."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from tieout.contracts.corpus import Passage
from tieout.ingest.documents.cues import Cues
from tieout.text.sentences import split_sentences

Kind = Literal["heading", "body", "aside"]

BULLETS = "•▪◦●■□➢►·‣○◆♦❖✓"
MARKER = re.compile(
    rf"[{BULLETS}] *|(?:--|[-–*o]) +(?=[A-Za-z])|(?P<outline>\d\d?\.\d\d?) +(?=[A-Z])"
    r"|(?P<number>\d\d?(?:\.\d\d?|[A-H])?|[A-H]\.\d\d?|R\d\d?)[.)] +(?=\D)"
    r"|\((?P<bracketed>\d{1,2})\) +|(?P<letter>\(?(?:[a-z]|[ivx]{2,4})[.)]|[A-H]\.(?= [A-Z][a-z]+ [a-z])) +"
)
"""What opens an item of a list."""
CAPTION = re.compile(
    r"(?i)(?:table|figure|chart|exhibit) [\dIVX]+\b(?:[:.]| [-–—]| (?-i:[A-Z])|$)|(?:sources?|notes?):"
)
LEADERS = re.compile(r"(?:[.…_] ?){4,} ?(?:\d{1,4}|[ivx]+)$")
"""What ends a line of a table of contents."""
_OPEN_END = re.compile(r"(?:[,&/–(-]|\b(?:the|an?|of|and|or|to|in|for|by|with|on|at|from|that|as|pg\.|p\.))$")
FINDING_CODE = re.compile(r"((?:19|20)\d\d-\d{3})(?: *[-–—:.] *| +(?=[A-Z])|$)")
"""How a single audit numbers a finding, often without the word."""
OVERLONG_FIGURE = re.compile(r"(?<![\d,.])(\d{1,3}(?:,\d{3}){1,5})(\d{1,2})(?!\d|,\d)")
"""A figure with digits to spare after its last group of three."""
NOTE_MARK = re.compile(r"[\[(]?(?:\d{1,3}(?:[,–-] ?\d{1,3}){0,5}|[a-z])[\])]?")
"""What a footnote mark says, where the format shows that it is raised."""
POWER = re.compile(r"(?:\b(?:[ck]?m|ft)|[x×] ?10)$")
"""After this, a raised number is no footnote mark."""
_RAISED = re.compile(r"(?<=\S)(?<!\bm)(?<!\b[ck]m)(?<!\bft)(?<![x×] 10)(?<![x×]10)(?<![⁰¹²³⁴-⁹])[⁰¹²³⁴-⁹]++(?![/⁄])")
"""A footnote mark in raised digits, and not a unit's or a power's."""
_CLOSED = re.compile(r"[.?!:][\"'”’)\]]*$")
_UNPRINTED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b-\u200f\ufeff\ufffe\uffff\ud800-\uf8ff\ufb00-\ufb04]")
_LIGATURES = dict(zip("\ufb00\ufb01\ufb02\ufb03\ufb04", ("ff", "fi", "fl", "ffi", "ffl"), strict=True))
_PASSAGE = 1200
_LONGEST = 4000


@dataclass(slots=True)
class Block:
    text: str
    kind: Kind = "body"
    """An aside is a footnote, a text box or a table of figures: searchable, and no part of the argument."""
    page: int | None = None
    rank: float = 0
    """How prominent it is. A heading closes the sections of its own rank and below."""
    indent: float = 0
    continues: bool = False
    """It is the rest of a paragraph that began on the page before."""
    column: str = ""
    """In a table of findings, the name of its column."""
    row: str | None = None
    """The number that such a table gives its row."""


@dataclass(slots=True)
class Document:
    blocks: list[Block]
    cover: list[Block] = field(default_factory=list)
    """The opening lines, one to a block, with what `blocks` leaves out. Here `rank` is the size of the type."""
    furniture: list[str] = field(default_factory=list)
    """Running headers and site navigation, once each. They often name the auditor."""
    title: str = ""
    """This, `author` and `created` are the file's own properties, which are often wrong."""
    author: str = ""
    created: str | None = None
    unread: dict[int, str] = field(default_factory=dict)
    """Pages that gave no text, each with the cause."""
    misspelled: list[int] = field(default_factory=list)
    """Pages with letters that their font does not name."""


def clean(text: str) -> str:
    """On one line, without characters that do not print. A symbol font's private characters are bullets."""
    if not text.isprintable():
        text = _UNPRINTED.sub(lambda odd: _printable(odd[0]), text)
    elif not text.isascii() and max(text) >= "\ufb00":
        text = "".join(_LIGATURES.get(character, character) for character in text)
    return " ".join((text if text.isascii() else _RAISED.sub("", unicodedata.normalize("NFC", text))).split())


def _printable(odd: str) -> str:
    if "\ue000" <= odd <= "\uf8ff":
        return "•"
    return " " if odd.isspace() else _LIGATURES.get(odd, "")


def is_closed(text: str) -> bool:
    """Whether it ends as a sentence does."""
    return _CLOSED.search(text[-5:]) is not None


def is_open(text: str) -> bool:
    """Whether it ends where no sentence or heading could."""
    return _OPEN_END.search(text, max(len(text) - 6, 0)) is not None


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in split_sentences(text)]


def is_named_heading(text: str, cues: Cues) -> bool:
    """Whatever its type, a short line that is a known heading and no more."""
    return len(text) < 70 and text[-1] not in ".," and bool(cues.label(text)) and not cues.run_in(text.rstrip(":"))


def name_headings(blocks: list[Block], cues: Cues) -> list[Block]:
    for block in blocks:
        if block.kind == "body" and is_named_heading(block.text, cues):
            block.kind, block.rank = "heading", 2
    return blocks


def flowing(blocks: list[Block]) -> Document:
    """A document that has no pages. One converted from a PDF still has its footers, as paragraphs that recur."""
    shapes = [re.sub(r"\d+", "", block.text) if len(block.text) < 160 else "" for block in blocks]
    counts = Counter(shapes)
    document = Document([], cover=blocks[:40])
    for block, shape in zip(blocks, shapes, strict=True):
        numbered = re.search(r"(?i)\bpage \d+(?: of \d+)?$|^page \d+", block.text) and shape
        if numbered and counts[shape] > 2:
            document.furniture.append(block.text)
        elif not LEADERS.search(block.text[-16:]):
            block.kind = "aside" if CAPTION.match(block.text) else block.kind
            document.blocks.append(block)
    return document


def table(rows: Sequence[Sequence[list[Block]]], cues: Cues) -> Iterator[Block]:
    """A table lays out a page, sets findings beside their recommendations, or holds figures."""
    texts = [[" ".join(block.text for block in cell) for cell in row] for row in rows]
    columns = texts[0] if len(texts) > 1 and _is_header(texts[0], texts[1], cues) else []
    for row, cells in list(zip(rows, texts, strict=True))[bool(columns) :]:
        if len(cells) == len(columns):
            yield from table_row(columns, row, cues)
        elif len(cells) == 2 and cells[1] and (cues.label(cells[0]) or cells[0].endswith(":")):
            first, *rest = row[1]
            yield from (Block(f"{cells[0].rstrip(':')}: {first.text}"), *rest)
        elif len(cells) == 1 or max(map(len, cells), default=0) > (200 if len(cells) == 2 else 1500):
            yield from (block for cell in row for block in cell)
        elif any(cells):
            yield Block(" | ".join(filter(None, cells)), "aside")


def _is_header(names: list[str], below: list[str], cues: Cues) -> bool:
    """Whether a row names columns of findings, and is not the first of several that each give a label and its text."""
    if len(names) < 2 or (len(names) == 2 and cues.label(below[0] if below else "")):
        return False
    short = all(len(name) < 45 and not (" " in name and is_closed(name)) for name in names)
    return short and any(map(cues.names_column, names))


def table_row(names: Sequence[str], cells: Sequence[list[Block]], cues: Cues) -> Iterator[Block]:
    """In a table of findings, a cell is what its column says. The cells of other columns are asides."""
    number = re.fullmatch(r"#?(\d[\d.-]{0,8}?)[.)]?", cells[0][0].text) if cells[0] else None
    for name, cell in zip(names, cells, strict=True):
        for block in cell:
            if cues.label(name) and " " in block.text:
                yield Block(
                    block.text, page=block.page, indent=block.indent, column=name, row=number[1] if number else None
                )
            else:
                yield Block(block.text, "aside", block.page)


def passages(blocks: list[Block]) -> list[Passage]:
    """Paragraphs of one page, packed under their heading. The asides of a page follow its text."""
    packed: list[tuple[list[str], Block]] = []
    size, after_heading = 0, False
    for block in sorted(blocks, key=lambda block: (block.page or 0, bool(block.page) and block.kind == "aside")):
        for piece in pieces(block.text):
            first = packed[-1][1] if packed else None
            apart = not first or first.page != block.page or (first.kind == "aside") != (block.kind == "aside")
            full = size > _PASSAGE and (not MARKER.match(piece) or size + len(piece) > _LONGEST)
            if apart or full or (block.kind == "heading" and not after_heading):
                packed.append(([], block))
                size = 0
            packed[-1][0].append(piece)
            size += len(piece)
            after_heading = block.kind == "heading"
    return [Passage(text="\n\n".join(texts), page=first.page) for texts, first in packed]


def pieces(text: str) -> Iterator[str]:
    """An endless paragraph is cut between sentences, or failing that between words."""
    start = 0
    while len(text) - start > _LONGEST:
        window = text[start : start + _LONGEST]
        end = split_sentences(window)[-1:] or [(0, 0)]
        cut = end[0][0] if end[0][0] > _PASSAGE else window.rfind(" ") + 1 or _LONGEST
        yield window[:cut].rstrip()
        start += cut
    yield text[start:]
