"""What python-docx lacks: footnotes, links and fields. Text enters the XML only as an element's text."""

from typing import Any

from docx.document import Document
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.table import Table, _Cell
from docx.text.paragraph import Paragraph
from docx.text.run import Run

_FIRST_BOOKMARK = 10_000_000
"""Above those of headings and sources."""


def element(tag: str, *children: Any, **attributes: object) -> Any:
    """In the main namespace, as are its attributes."""
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


class Footnotes:
    def __init__(self, document: Document) -> None:
        self._notes = parse_xml(f"<w:footnotes {nsdecls('w')}/>")
        self._document = document
        self._count = 0
        separators = {-1: "separator", 0: "continuationSeparator"}
        for number, kind in separators.items():
            line = element("p", element("pPr", element("spacing", after=0)), element("r", element(kind)))
            self._notes.append(element("footnote", line, type=kind, id=number))
        name, package = PackURI("/word/footnotes.xml"), document.part.package
        assert package is not None
        document.part.relate_to(
            XmlPart(name, CONTENT_TYPE.WML_FOOTNOTES, self._notes, package), RELATIONSHIP_TYPE.FOOTNOTES
        )
        # The schema fixes the order of the settings.
        declared = element("footnotePr", *(element("footnote", id=number) for number in separators))
        document.settings.element.find(qn("w:compat")).addprevious(declared)

    def add(self, paragraph: Paragraph) -> Paragraph:
        """Put a footnote's mark at the end of a paragraph, and return the note's own paragraph to fill."""
        self._count += 1
        number = _FIRST_BOOKMARK + self._count
        reference = _mark(element("footnoteReference", id=self._count))
        start = element("bookmarkStart", id=number, name=f"_Ref{number}")
        paragraph._p.extend([start, reference, element("bookmarkEnd", id=number)])
        note = element("p", element("pPr", element("pStyle", val="FootnoteText")), _mark(element("footnoteRef")))
        self._notes.append(element("footnote", note, id=self._count))
        return Paragraph(note, self._document)

    @property
    def latest(self) -> int:
        return self._count

    def refer(self, paragraph: Paragraph, number: int) -> None:
        """Repeat the mark of an earlier footnote, as a cross-reference that Word keeps in step."""
        shown = styled_run(paragraph, str(number), "FootnoteReference")._r
        paragraph._p.append(element("fldSimple", shown, instr=f" NOTEREF _Ref{_FIRST_BOOKMARK + number} \\f \\h "))


def _mark(content: Any) -> Any:
    return element("r", element("rPr", element("rStyle", val="FootnoteReference")), content)


def styled_run(paragraph: Paragraph, text: str, style_id: str) -> Run:
    """By the style's id: looking one up by name scans every style, every time."""
    run = paragraph.add_run(text)
    run._r.style = style_id
    return run


def link_out(paragraph: Paragraph, url: str) -> None:
    link = element("hyperlink", styled_run(paragraph, url, "Hyperlink")._r)
    link.set(qn("r:id"), paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
    paragraph._p.append(link)


def link_within(paragraph: Paragraph, run: Run, bookmark_name: str) -> None:
    paragraph._p.append(element("hyperlink", run._r, anchor=bookmark_name))


def bookmark(paragraph: Paragraph, name: str, number: int) -> None:
    paragraph._p.extend([element("bookmarkStart", id=number, name=name), element("bookmarkEnd", id=number)])


def no_rule(cell: _Cell, side: str) -> None:
    cell._tc.get_or_add_tcPr().append(element("tcBorders", element(side, val="nil")))


def spanning_row(table: Table) -> _Cell:
    """A new row of one cell, joined to the row above."""
    span = element("tcPr", element("gridSpan", val=len(table.columns)))
    cell = _Cell(element("tc", span, element("p")), table)
    no_rule(cell, "top")
    table._tbl.append(element("tr", element("trPr", element("cantSplit")), cell._tc))
    return cell


def field(paragraph: Paragraph, instruction: str) -> None:
    paragraph._p.append(element("fldSimple", paragraph.add_run("1")._r, instr=instruction))
