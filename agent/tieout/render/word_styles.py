"""The look of the Word file. All of it is in styles, so that an office can restyle the whole."""

from typing import Any, NamedTuple

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor

from tieout.render.word_parts import element

TEXT_WIDTH = 6.3
"""Inches."""

_WORDS_OWN = ("Footnote Text", "Hyperlink")
"""Styles that Word knows and the template lacks."""
_SERIF, _SANS = "Times New Roman", "Arial"
_INK, _SOFT, _NAVY, _LINK, _RULE = "1C2530", "56616E", "17375E", "1F5796", "D8DDE3"


class _Look(NamedTuple):
    font: str
    size: float
    colour: str
    before: float
    after: float
    bold: bool = False
    italic: bool = False


_PARAGRAPHS = {
    "Normal": _Look(_SERIF, 11, _INK, 0, 7),
    "Title": _Look(_SANS, 22, _NAVY, 0, 10, bold=True),
    "Subtitle": _Look(_SERIF, 13, _SOFT, 0, 8, italic=True),
    "Heading 1": _Look(_SANS, 14, _NAVY, 20, 7, bold=True),
    "Heading 2": _Look(_SANS, 11, _NAVY, 14, 4, bold=True),
    "List Bullet": _Look(_SERIF, 11, _INK, 0, 5),
    "Caption": _Look(_SANS, 9.5, _INK, 12, 4, bold=True),
    "Footer": _Look(_SANS, 8, _SOFT, 0, 0),
    "Notice": _Look(_SANS, 9.5, _INK, 4, 8),
    "Note": _Look(_SANS, 9, _SOFT, 4, 6),
    "Contents": _Look(_SANS, 9.5, _LINK, 0, 1),
    "Table Text": _Look(_SANS, 8.5, _INK, 2.5, 2.5),
    "Table Head": _Look(_SANS, 8.5, _NAVY, 2.5, 2.5, bold=True),
    "Table Quotation": _Look(_SERIF, 8.5, _SOFT, 0, 3),
    "Source": _Look(_SERIF, 10, _INK, 0, 5),
    "Footnote Text": _Look(_SERIF, 8.5, _INK, 0, 2),
}


def blank_document() -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Inches(8.5), Inches(11)
    page.left_margin = page.right_margin = Inches((8.5 - TEXT_WIDTH) / 2)
    page.top_margin = page.bottom_margin = Inches(1)
    # Without this, Word opens the file in compatibility mode.
    compatibility = document.settings.element.find(qn("w:compat"))
    compatibility.clear()
    compatibility.append(
        element("compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val=15)
    )

    styles: Any = document.styles
    for name, look in _PARAGRAPHS.items():
        _dress(
            styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, name in _WORDS_OWN),
            look,
        )
    styles["Normal"].paragraph_format.line_spacing = 1.1
    styles["Caption"].paragraph_format.keep_with_next = True
    styles["Table Quotation"].paragraph_format.left_indent = Inches(0.15)
    styles["Source"].paragraph_format.left_indent = Inches(1)
    styles["Source"].paragraph_format.first_line_indent = Inches(-1)
    styles["Source"].paragraph_format.keep_together = True
    styles["Footer"].paragraph_format.tab_stops.clear_all()
    styles["Footer"].paragraph_format.tab_stops.add_tab_stop(Inches(TEXT_WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    styles["Notice"].element.pPr.insert(0, element("shd", val="clear", color="auto", fill="FDF3D8"))

    styles.add_style("Footnote Reference", WD_STYLE_TYPE.CHARACTER, builtin=True).font.superscript = True
    for name, size, colour, bold in (
        ("Citation", 8.5, _LINK, False),
        ("Hyperlink", 8, _LINK, False),
        ("Label", 9.5, _NAVY, True),
    ):
        font = styles.add_style(name, WD_STYLE_TYPE.CHARACTER, name in _WORDS_OWN).font
        font.name, font.size, font.bold, font.color.rgb = _SANS, Pt(size), bold, RGBColor.from_string(colour)

    rules = [("top", _NAVY, 8), ("bottom", _NAVY, 4), ("insideH", _RULE, 4)]
    borders = element(
        "tblBorders", *(element(side, val="single", sz=size, color=colour) for side, colour, size in rules)
    )
    margins = element("tblCellMar", element("left", w=80, type="dxa"), element("right", w=80, type="dxa"))
    styles.add_style("Report Table", WD_STYLE_TYPE.TABLE).element.append(element("tblPr", borders, margins))
    return document


def _dress(style: Any, look: _Look) -> None:
    # The template's theme fonts would win over ours, and its bullets would close up.
    for unwanted in style.element.xpath("w:rPr | w:pPr/w:contextualSpacing | w:pPr/w:pBdr"):
        unwanted.getparent().remove(unwanted)
    font, paragraph = style.font, style.paragraph_format
    font.name, font.size, font.color.rgb = look.font, Pt(look.size), RGBColor.from_string(look.colour)
    font.bold, font.italic = look.bold, look.italic
    paragraph.space_before, paragraph.space_after, paragraph.line_spacing = Pt(look.before), Pt(look.after), 1
    if style.name == "List Bullet":
        paragraph.line_spacing = None
