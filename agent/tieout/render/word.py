"""The report as a Word file, with each citation's words and page in a footnote."""

import io
import textwrap
from collections.abc import Sequence
from datetime import datetime

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches
from docx.text.paragraph import Paragraph

from tieout.contracts.dossier import Dossier
from tieout.render import assurance as checked
from tieout.render.layout import Citation, Division, Exhibit, Line, arrange, source_details, without_citations
from tieout.render.text import one_line, shown_value, web_link
from tieout.render.word_parts import Footnotes, bookmark, element, field, link_out, link_within, styled_run
from tieout.render.word_styles import TEXT_WIDTH, blank_document

_MOST_COLUMNS = 8
_CONTENTS_FROM = 6
"""Sections. A shorter report needs no list of them."""


def to_word(dossier: Dossier) -> bytes:
    writer = _Writer(dossier)
    divisions = arrange(dossier)
    writer.front(divisions)
    for division in divisions:
        writer.division(division, "Heading1")
    writer.assurance()
    writer.sources()
    file = io.BytesIO()
    writer.document.save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, dossier: Dossier) -> None:
        self.dossier = dossier
        self.document = blank_document()
        self.footnotes = Footnotes(self.document)
        self.cited = {source.report_id: source for source in dossier.report.sources}
        self.claims = {claim.id: claim for section in dossier.report.sections for claim in section.claims}
        self.metrics = {metric.id: metric for metric in dossier.report.metrics}
        self.bookmarks = 0

    def front(self, divisions: list[Division]) -> None:
        report, properties = self.dossier.report, self.document.core_properties
        properties.title, properties.author, properties.comments = one_line(report.title)[:255], "Tieout", ""
        properties.created = properties.modified = datetime.fromisoformat(report.date)
        footer = self.document.sections[0].footer.paragraphs[0]
        footer.add_run(textwrap.shorten(one_line(report.title), 100, placeholder="…") + "\t")
        field(footer, "PAGE")

        self.paragraph("Title", report.title)
        for notice in report.notices:
            self.paragraph("Notice", notice)
        self.paragraph("Subtitle", report.question)
        self.paragraph("Note", " · ".join(f"{name}: {value}" for name, value in checked.particulars(self.dossier)))
        if len(divisions) >= _CONTENTS_FROM:
            for division in divisions:
                entry = self.paragraph("Contents")
                words = entry.add_run(f"{division.number}\u2002{one_line(division.section.title)}")
                link_within(entry, words, f"section_{division.number}")

    def division(self, division: Division, style: str) -> None:
        heading = self.paragraph(style)
        heading.add_run(f"{division.number}\u2002")
        self.line(heading, division.heading)
        self.bookmark(heading, f"section_{division.number.replace('.', '_')}")
        for block in division.blocks:
            for lines in block.paragraphs:
                paragraph = self.paragraph("ListBullet" if block.bullets else "Normal")
                for position, line in enumerate(lines):
                    if position:
                        paragraph.add_run(" ")
                    self.line(paragraph, line)
        for exhibit in division.exhibits:
            self.paragraph("Caption", f"Table {exhibit.number}. {exhibit.table.title}")
            self.table(*_fitted(exhibit))
        for note in division.notes:
            self.line(self.paragraph("ListBullet" if division.section.part == "reading" else "Note"), note)
        for child in division.children:
            self.division(child, "Heading2")

    def assurance(self) -> None:
        found = checked.assurance(self.dossier)
        self.paragraph("Heading1", checked.TITLE)
        self.paragraph("Normal", found.summary)
        for fault in found.faults:
            self.paragraph("Notice", f"Unresolved: {fault}")
        meanings = self.paragraph("Normal")
        for word, meaning in checked.MEANINGS.items():
            self.line(meanings, Line(None, [f"{meaning} "], word))
        meanings.add_run(checked.CAVEAT)
        if found.scores:
            rows = [[Line(None, [one_line(text)]) for text in score] for score in found.scores]
            self.table(["Criterion", "Score", "Reason"], rows, [False] * 3)
        if self.dossier.report.removed:
            self.paragraph("Heading2", checked.REMOVED_TITLE)
            self.paragraph("Normal", checked.REMOVED_NOTE)
            for claim in self.dossier.report.removed:
                self.paragraph("ListBullet", without_citations(claim.text)).runs[0].font.strike = True
                self.paragraph("Note", without_citations(" ".join(claim.problems)))

    def sources(self) -> None:
        if self.cited:
            self.paragraph("Heading1", "Sources")
        for source in self.cited.values():
            entry = self.paragraph("Source")
            styled_run(entry, f"[Report {source.report_id}]", "Citation")
            entry.add_run(f"\t{one_line(source.title)}").italic = True
            entry.add_run(f". {', '.join(source_details(source))}.")
            if link := web_link(source.url):
                entry.add_run(" ")
                link_out(entry, link)
            self.bookmark(entry, f"report_{source.report_id}")

    def paragraph(self, style_id: str, text: str = "") -> Paragraph:
        paragraph = self.document.add_paragraph()
        paragraph._p.style = style_id
        if text:
            paragraph.add_run(one_line(text))
        return paragraph

    def bookmark(self, paragraph: Paragraph, name: str) -> None:
        self.bookmarks += 1
        bookmark(paragraph, name, self.bookmarks)

    def line(self, paragraph: Paragraph, line: Line) -> None:
        if line.label:
            styled_run(paragraph, f"{line.label}: ", "Label")
        for piece in line.pieces:
            if isinstance(piece, Citation):
                self.citation(paragraph, piece)
            else:
                paragraph.add_run(piece)
        claim = self.claims.get(line.id or "")
        if claim and (metrics := [self.metrics[name] for name in claim.metrics if name in self.metrics]):
            figures = [f"{m.label}: {shown_value(m.value, m.unit)} (query {m.query_id})" for m in metrics]
            self.footnotes.add(paragraph).add_run(" " + one_line("; ".join(figures)) + ".")

    def citation(self, paragraph: Paragraph, citation: Citation) -> None:
        words = styled_run(paragraph, f"[Report {citation.report_id}]", "Citation")
        source = self.cited.get(citation.report_id)
        if source:
            link_within(paragraph, words, f"report_{source.report_id}")
        if citation.evidence:
            name = f"Report {citation.report_id}" + (f" ({one_line(source.external_id)})" if source else "")
            quotations = [
                f"“{one_line(item.quote)}”" + ("" if item.page is None else f" (p. {item.page})")
                for item in citation.evidence
            ]
            self.footnotes.add(paragraph).add_run(f" {name}: {' '.join(quotations)}")

    def table(self, columns: Sequence[str], rows: list[list[Line]], numeric: list[bool]) -> None:
        table = self.document.add_table(rows=0, cols=len(columns))
        table.style, table.autofit = "Report Table", False
        head = [Line(None, [one_line(column)]) for column in columns]
        for column, width in zip(table.columns, _widths(head, rows), strict=True):
            column.width = Inches(width)
        for lines in (head, *rows):
            row = table.add_row()
            row._tr.get_or_add_trPr().extend([element("cantSplit"), *([element("tblHeader")] if lines is head else [])])
            for cell, line, right in zip(row.cells, lines, numeric, strict=False):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = "TableHead" if lines is head else "TableText"
                if lines is head:
                    paragraph.paragraph_format.keep_with_next = True
                if right:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                self.line(paragraph, line)


def _fitted(exhibit: Exhibit) -> tuple[list[str], list[list[Line]], list[bool]]:
    """A table too wide for the page becomes two columns, the second naming each cell that is filled."""
    columns = exhibit.table.columns
    if len(columns) <= _MOST_COLUMNS:
        return columns, exhibit.rows, exhibit.numeric
    rows = []
    for first, *others in exhibit.rows:
        pieces: list[str | Citation] = []
        for column, cell in zip(columns[1:], others, strict=False):
            if cell.pieces and cell.pieces not in (["–"], ["—"], ["-"]):
                pieces += [f"{'; ' if pieces else ''}{one_line(column)}: ", *cell.pieces]
        rows.append([first, Line(None, pieces)])
    return [columns[0], "Breakdown"], rows, [False, False]


def _widths(head: list[Line], rows: list[list[Line]]) -> list[float]:
    """Each column gets room for its longest word, and shares the rest by how much text it holds."""
    least, wanted = [], []
    for lines in zip(head, *rows, strict=False):
        texts = ["".join(p if isinstance(p, str) else "[Report_0000]000" for p in line.pieces) for line in lines]
        longest_word = max((len(word) for text in texts for word in text.split()), default=1)
        least.append(0.15 + 0.062 * min(longest_word, 20))
        wanted.append(max(1, min(max(map(len, texts)), 90) - longest_word))
    spare = max(TEXT_WIDTH - sum(least), 0)
    widths = [floor + spare * want / sum(wanted) for floor, want in zip(least, wanted, strict=True)]
    return [width * TEXT_WIDTH / sum(widths) for width in widths]
