"""A report's sentences in the order of reading, each with its place: the section, the finding and the list."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from tieout.contracts.register import Document
from tieout.register.sections import Sections
from tieout.text.sentences import split_sentences
from tieout.text.stems import STOP_WORDS

FIELDS = frozenset({"costs", "repeat", "field"})
"""Labels with one value, which says nothing without them: "Questioned costs: None"."""
OWN_VOICE = ("response", "letter")
"""Sections that the auditee wrote."""
_PARTS = FIELDS | {"criteria", "condition", "cause", "effect", "recommendation", "response", "rebuttal", "comments"}
"""Sections that lie within a finding."""
_INLINE = FIELDS | {"criteria", "condition", "cause", "effect"}
"""Labels that are known by their colon even where the line break before them has been lost."""
_ENDS_LETTER = frozenset({"closing", "rebuttal", "opinion"})
_AT_THE_END = frozenset({"letter", "closing"})
_WITH_FINDINGS = frozenset({"", "summary", "findings", "background"})
_IMPLIED = {"objectives": "method", "recommendations": "recommendation", "auditee_response": "letter"}

_CLOSED = re.compile(r"(?:[.?!:;,]|; (?:and|or))[\"'”’)\]*_]*(?: ?\d{1,3}| \(pgs?\. [\d, -]+\))?$")
_CONTENTS = re.compile(r"\.{5}|(?:\. ){4}|…{2}")
_BULLET = re.compile(r"(?:[•▪◦●■□➢►·»\uf0a7\uf0b7]|(?<!\S)(?:[o*–-]|\d+[.)]))[ \t]*$")
_MARK = re.compile(r"(?:\(?(?:\d{1,2}|[a-z]|[ivx]{2,4})[.)]|[»\uf000-\uf0ff])\s+")
_RUNS_ON = re.compile(r"[,;]|\.$| [a-z]")
_SECTION = re.compile(r"(?<![^\n])(?P<ref>\d{1,2})\. +(?P<title>[A-Z][^\n.:]{2,90}?)\s*\n\s*\Z")
_YEAR = re.compile(r"(?:19|20)\d\d(?=\D)")
_WORD = re.compile(r"[^\W\d_]{2,}")
_FIGURE = re.compile(r"\d[\d,.]*")
_FEWEST_WORDS = 4
_TITLE_WORDS = range(4, 31)
_SHORTEST_PROSE = 40
_HEADING = 120
_GAP = 6
"""Characters before a sentence that may hold its line break and its bullet."""
_LATE = 1 / 3
_RECURS = 3
_LETTER_OPENING = 700
"""Characters in which a letter shows that it is a reply."""


@dataclass(slots=True, eq=False)
class Sentence:
    source: int
    start: int
    end: int
    text: str
    section: str = ""
    chapter: str = ""
    labelled: bool = False
    """It is the first after its section's heading or label."""
    opens_paragraph: bool = False
    heading: bool = False
    finding: "Opening | None" = None
    lead_in: "Sentence | None" = None
    cell: str = ""
    """The kind of cell that the source has cut it out into: findings, recommendations and so on."""

    @property
    def ref(self) -> str | None:
        return self.finding.ref if self.finding else None


@dataclass(slots=True, eq=False)
class Opening:
    """Where a finding begins. One with no `ref` is only a heading, and what follows shows whether it is a finding."""

    ref: str | None
    heading: str = ""
    chapter: str = "findings"


def read_outline(document: Document, sections: Sections) -> list[Sentence]:
    """The full text comes first and then the summary, since the other cells are as a rule cut from them."""
    numbered = sorted(enumerate(document.texts), key=lambda each: each[1].table != "passages")
    told = any(text.table == "passages" or text.column == "summary" for text in document.texts)
    openings: dict[str, Opening] = {}
    sentences: list[Sentence] = []
    for source, run in groupby(numbered, key=lambda each: -1 if each[1].table == "passages" else each[0]):
        texts = list(run)
        cell = texts[0][1]
        walk = _Walk(sections, openings, full_text=source < 0)
        walk.section = _IMPLIED.get(cell.table) or _IMPLIED.get(cell.column, "")
        if cell.ref:
            walk.finding = openings.setdefault(cell.ref, Opening(cell.ref))
        elif cell.table == "findings" and not told:
            walk.finding = Opening(None)
        found: list[Sentence] = []
        for done, (place, text) in enumerate(texts, 1):
            walk.late = done >= _LATE * len(texts)
            found += walk.read(place, text.text)
        sentences += _with_lead_ins(_without_furniture(found, sections) if source < 0 else found, document)
    return sentences


class _Walk:
    """Follows the headings and labels through one cell, or through all the passages."""

    def __init__(self, sections: Sections, openings: dict[str, Opening], *, full_text: bool) -> None:
        self.sections, self.openings, self.full_text = sections, openings, full_text
        self.section = self.chapter = ""
        self.finding: Opening | None = None
        self.title = ""
        """The heading just read, if the last line was one."""
        self.brief = False
        """The section ends with its paragraph."""
        self.late = True
        """Past the pages where a contents list names the appendices."""

    def read(self, source: int, text: str) -> Iterator[Sentence]:
        for label, name, start, end in self._parts(text):
            if label and name in ("criteria", "condition") and self.full_text:
                self._open_section(text, label.start("name"))
            if label:
                self._enter(name, inline="\n" not in label[0].lstrip() and start < end)
            for number, (first, last) in enumerate(split_sentences(text[start:end])):
                first, last, labelled = start + first, start + last, label is not None and not number
                opens = not labelled and (first < _GAP or "\n" in text[first - _GAP : first])
                if opens and self.brief and text[first] != "“":
                    self.section, self.brief = self.chapter, False
                if label and labelled and name in FIELDS:
                    first = label.start("name")
                sentence = Sentence(source, first, last, text[first:last], labelled=labelled, opens_paragraph=opens)
                if self._place(sentence, text):
                    yield sentence

    def _parts(self, text: str) -> Iterator[tuple[re.Match[str] | None, str, int, int]]:
        """Each label, the section that it names, and the span that it governs."""
        label, name, start = None, "", 0
        for found in self.sections.label.finditer(text):
            named = self.sections.named(found["name"])
            runs_on = found["bare"] is not None and (self.full_text or named not in _PARTS)
            runs_on |= found["inline"] is not None and not (named in _INLINE and ":" in found[0])
            if not runs_on and (":" in found[0] or not text[found.end() : found.end() + 1].islower()):
                yield label, name, start, found.start()
                label, name, start = found, named, found.end()
        yield label, name, start, len(text)

    def _enter(self, name: str, *, inline: bool) -> None:
        in_letter = self.section == "letter" and (name not in _ENDS_LETTER or not self.full_text)
        if in_letter or (name in _AT_THE_END and not self.late):
            return
        if name in ("criteria", "condition"):
            self._open_title()
        self.section, self.title = name, ""
        self.brief = name in FIELDS or (inline and self.full_text and name != "letter")
        if self.full_text and name not in _PARTS and not self.brief and not (self._numbered and name == "findings"):
            self.chapter, self.finding = name, None

    @property
    def _numbered(self) -> bool:
        return self.finding is not None and self.finding.ref is not None

    def _place(self, sentence: Sentence, text: str) -> bool:
        """False for a line of a contents page."""
        line = " ".join(sentence.text.replace("*", "").lstrip("# ").split())
        if _CONTENTS.search(line) or (self.section == "contents" and not line.endswith(".")):
            return False
        if self.section == "contents":
            self.section = self.chapter = ""
        closed = _CLOSED.search(line[-24:])
        bulleted = _BULLET.search(text, max(sentence.start - _GAP, 0), sentence.start)
        sentence.heading = sentence.opens_paragraph and not (closed or bulleted)
        if self.section != "letter" or not self.full_text:
            if closed and len(line) > _SHORTEST_PROSE and _is_title(self.title, self.chapter):
                self._open_title()
            if sentence.opens_paragraph or (sentence.labelled and self.section not in FIELDS):
                self._open(sentence, line, text)
            self.title = line if sentence.heading and self.full_text else ""
        sentence.section, sentence.chapter, sentence.finding = self.section, self.chapter, self.finding
        return True

    def _open(self, sentence: Sentence, line: str, text: str) -> None:
        """Notes the letter or the numbered finding that begins here, if one does."""
        sections = self.sections
        if self.full_text and sections.salutation.match(line):
            if self.late and sections.reply.search(text, sentence.start, sentence.start + _LETTER_OPENING):
                self.section, self.chapter, self.finding, self.brief = "letter", "letter", None, False
        elif (number := sections.number(line)) and not _RUNS_ON.match(line, number.end()):
            self._open_numbered(number["ref"])

    def _open_numbered(self, ref: str) -> None:
        """A cell with a number of its own keeps it, whichever other findings it mentions."""
        years = [found[0] for each in self.openings if self.full_text and (found := _YEAR.match(each))]
        if years and _YEAR.match(ref) and ref[:4] < max(years):  # a schedule of earlier years' findings has begun
            self.section, self.chapter, self.finding = "earlier", "earlier", None
        elif self.chapter != "earlier" and (self.full_text or not self._numbered or self.section == "letter"):
            self.finding = self.openings.setdefault(ref, Opening(ref))
            if self.full_text:
                self.section = self.chapter = "findings"

    def _open_section(self, text: str, label: int) -> None:
        """A numbered heading right above a finding's first label: "9. Procurement"."""
        if self.section != "letter" and (found := _SECTION.search(text, max(label - _HEADING, 0), label)):
            self.finding = self.openings.setdefault(found["ref"], Opening(found["ref"], found["title"]))
            self.section = self.chapter = "findings"

    def _open_title(self) -> None:
        if self.title and not self._numbered:
            self.section = self.chapter
            self.finding = Opening(None, self.title, self.chapter) if self.chapter in _WITH_FINDINGS else None


def _is_title(line: str, chapter: str) -> bool:
    """Among the findings, a few words with capitals are one too. A line that breaks off at "of" is none."""
    words = _WORD.findall(line)
    capitals = len(words) > 1 and all(word[0].isupper() or word in STOP_WORDS for word in words)
    is_whole = len(words) in _TITLE_WORDS or (chapter == "findings" and capitals and len(words) < _FEWEST_WORDS)
    return (
        is_whole
        and words[-1] not in STOP_WORDS
        and len(_FIGURE.findall(line)) < 3
        and line[0].isupper()
        and ":" not in line[:12]
    )


def _without_furniture(sentences: list[Sentence], sections: Sections) -> list[Sentence]:
    """Running headers and footers, the rows of tables, and scraps of charts and covers say nothing."""
    shapes = [" ".join(_WORD.findall(sentence.text)) for sentence in sentences]
    times = Counter(shapes)

    def says_something(sentence: Sentence, shape: str) -> bool:
        text, words = sentence.text, shape.count(" ") + 1
        if sentence.section in FIELDS or sections.verdict.fullmatch(shape) or sections.number(text):
            return True
        if _CLOSED.search(text[-24:]) and not text[-1].isdigit():
            return words > 1
        return words >= max(_FEWEST_WORDS, 2 * len(_FIGURE.findall(text))) and times[shape] < _RECURS

    return [sentence for sentence, shape in zip(sentences, shapes, strict=True) if says_something(sentence, shape)]


def _with_lead_ins(sentences: list[Sentence], document: Document) -> list[Sentence]:
    """A list runs from a colon for as long as its paragraphs are marked, or are left open as items are."""
    lead_in: Sentence | None = None
    for previous, sentence in zip([None, *sentences], sentences, strict=False):
        before = document.texts[sentence.source].text[max(sentence.start - _GAP, 0) : sentence.start]
        mark = _MARK.match(sentence.text)
        marked = bool(mark or _BULLET.search(before))
        goes_on = previous is not None and previous.text.endswith((":", ";", ",", " and", " or"))
        if lead_in and (lead_in.section != sentence.section or sentence.labelled):
            lead_in = None
        if marked or goes_on:
            sentence.lead_in, sentence.heading = lead_in, False
        elif sentence.opens_paragraph:
            lead_in = None
        if mark:
            sentence.start, sentence.text = sentence.start + mark.end(), sentence.text[mark.end() :]
        if sentence.text.endswith((":", "—")) and sentence.section not in FIELDS:
            lead_in = sentence
    return sentences
