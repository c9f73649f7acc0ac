"""What becomes a statement: each sentence or item of a list, once, in the cell that is best to cite."""

import re
from dataclasses import dataclass
from itertools import groupby, pairwise

from tieout.contracts.register import Document, SourceText
from tieout.register.outline import Sentence
from tieout.text.words import words_of

_ITEM = re.compile(r"(?<=[\s:;,])\(?(\d{1,2}|[a-h])\)\s")
_ITEM_END = re.compile(r"[\s,;]*(?:\b(?:and/or|and|or)\b[\s,]*)?$")
_AFTER_SEMICOLON = re.compile(r";\s+(?:(?:and|or),? )?")
_AFTER_COMMA = re.compile(r",\s+(?:and |or )?(?![^(]*\))")
_CITED = ("findings", "recommendations")


@dataclass(slots=True, eq=False)
class Piece:
    sentence: Sentence
    text: str
    source: int
    start: int
    end: int
    item: bool
    """It is an item of a list within its sentence, whose first piece leads in."""


def key(text: str) -> str:
    """The same for the same words, however they are spaced and marked."""
    return "".join(words_of(text)).lower()


def distinct_pieces(sentences: list[Sentence], document: Document, opens_list: re.Pattern[str]) -> list[Piece]:
    """The same words under two numbered findings stay two pieces."""
    kept: list[Piece] = []
    first: dict[str, Piece] = {}
    by_finding: dict[tuple[str, str | None], Piece] = {}
    earlier = ""
    for cell, run in groupby(sentences, key=lambda sentence: _kind(document.texts[sentence.source])):
        told = list(run)
        for piece in (piece for sentence in told for piece in _pieces(sentence, opens_list)):
            words, ref = key(piece.text), piece.sentence.ref
            twin = by_finding.get((words, ref)) or first.get(words)
            if twin and not (ref and twin.sentence.ref not in (None, ref)):
                _merge(twin, piece, cell, document)
            elif twin or words not in earlier:
                piece.sentence.cell = cell
                kept.append(piece)
                by_finding[words, ref] = piece
                first.setdefault(words, piece)
        earlier += "".join(key(sentence.text) for sentence in told)
    return kept


def _kind(cell: SourceText) -> str:
    return cell.column if cell.table == "reports" else cell.table


def _merge(kept: Piece, again: Piece, cell: str, document: Document) -> None:
    held, offered = document.texts[kept.source], document.texts[again.source]
    if kept.sentence.finding is None and not again.sentence.heading:
        kept.sentence.finding = again.sentence.finding
    # What a finding says was not done is often recommended in the same words.
    if cell in ("passages", "summary") or (held.table == "findings" and kept.item):
        return
    kept.sentence.cell = cell
    if cell in _CITED and cell != held.table and (offered.page or not held.page):
        kept.text, kept.source, kept.start, kept.end = again.text, again.source, again.start, again.end


def _pieces(sentence: Sentence, opens_list: re.Pattern[str]) -> list[Piece]:
    text, start = sentence.text, sentence.start
    marks = _numbered_items(text) or _plain_items(text, opens_list)
    pieces = []
    for number, ((_, first), (last, _)) in enumerate(pairwise([(0, 0), *marks, (len(text), 0)])):
        if marks and (tail := _ITEM_END.search(text, max(first, last - 12), last)):
            last = tail.start()
        if first < last:
            pieces.append(Piece(sentence, text[first:last], sentence.source, start + first, start + last, number > 0))
    return pieces


def _numbered_items(text: str) -> list[tuple[int, int]]:
    """The marks of the outermost list: "(1)", "(2)" and so on, in order."""
    marks: list[re.Match[str]] = []
    for mark in _ITEM.finditer(text) if ") " in text else ():
        if mark[1] in ([_following(marks[-1][1])] if marks else ["1", "a"]):
            marks.append(mark)
    return [mark.span() for mark in marks] if len(marks) > 1 else []


def _following(mark: str) -> str:
    return str(int(mark) + 1) if mark.isdecimal() else chr(ord(mark) + 1)


def _plain_items(text: str, opens_list: re.Pattern[str]) -> list[tuple[int, int]]:
    """ "Errors included a, b, and c". A list of single words, such as "late, lost, or void claims", is one item."""
    if not (opening := opens_list.search(text)):
        return []
    marks = list((_AFTER_SEMICOLON if ";" in text[opening.end() :] else _AFTER_COMMA).finditer(text, opening.end()))
    spans = [(opening.end(), opening.end() + 1), *(mark.span() for mark in marks)]
    items = [text[first:last] for (_, first), (last, _) in pairwise([*spans, (len(text), 0)])]
    closed = len(marks) > 1 and (";" in marks[-1][0] or len(marks[-1][0].split()) > 1)
    return spans if closed and all(len(item.split()) > 1 for item in items) else []
