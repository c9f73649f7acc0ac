"""Words and paragraphs that a line, a column or a page has broken."""

import re
from functools import cached_property

from tieout.ingest.documents.blocks import MARKER, Block, is_closed, is_open
from tieout.ingest.documents.lines import Page
from tieout.text.sentences import split_sentences
from tieout.text.words import words_of


def mend(blocks: list[Block], spelling: "Spelling | None" = None) -> list[Block]:
    """Join paragraphs that a column, a text box or a page has broken."""
    mended: list[Block] = []
    latest: dict[str, Block | None] = {}
    """The last paragraph of the running text, and of each column of a table."""
    for block in blocks:
        last = latest.get(block.column)
        if block.kind == "body" and last and _is_broken(last, block):
            join = (spelling or Spelling([])).join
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
            latest[block.column] = block if block.kind == "body" else None
    return [block for block in mended if block.text]


def _is_broken(last: Block, block: Block) -> bool:
    if len(last.text) > 20_000 or (block.column and (last.page == block.page or not block.text[0].islower())):
        return False
    if marker := MARKER.match(block.text):
        return _counts_on(last.text, marker[0].strip())
    if is_closed(last.text):
        return False
    if last.page != block.page:
        turned = last.page is not None and block.page == last.page + 1
        return turned and len(last.text) > 40 and (block.text[0].islower() or ". " in f"{block.text[:400]} ")
    return block.text[0].islower() or (len(last.text) > 40 and is_open(last.text))


def _counts_on(text: str, mark: str) -> bool:
    """Whether "(2)" goes on from a "(1)" inside the sentence, and so opens its line only by chance."""
    if not (inner := re.fullmatch(r"(\(?)([2-9b-h])\)", mark)) or text.endswith("."):
        return False
    return f" {inner[1]}{chr(ord(inner[2]) - 1)}) " in text[-1500:]


class Spelling:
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
