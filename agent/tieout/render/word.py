"""The report as a Word file, with each citation's words and page in a footnote."""

import io
import textwrap
from collections.abc import Sequence
from datetime import datetime

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Inches, Pt
from docx.text.paragraph import Paragraph

from tieout.contracts.dossier import Dossier
from tieout.contracts.evidence import Evidence
from tieout.contracts.review import Review
from tieout.render import assurance as checked
from tieout.render import reviewed
from tieout.render.layout import (
    Citation,
    Division,
    Exhibit,
    Line,
    arrange,
    is_total,
    places,
    source_details,
    without_citations,
)
from tieout.render.text import one_line, web_link
from tieout.render.word_parts import (
    Footnotes,
    bookmark,
    element,
    field,
    link_out,
    link_within,
    no_rule,
    spanning_row,
    styled_run,
)
from tieout.render.word_styles import TEXT_WIDTH, blank_document

_MOST_COLUMNS = 8
_MOST_LISTED = 60
_UNWRAPPED = 28
"""Characters."""
_CONTENTS_FROM = 6
"""Sections. A shorter report needs no list of them."""


def to_word(dossier: Dossier, review: Review | None = None) -> bytes:
    writer = _Writer(dossier)
    divisions = arrange(dossier)
    writer.front(divisions)
    for division in divisions:
        writer.division(division, "Heading1")
    writer.assurance()
    writer.review(review or Review())
    writer.scope()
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
        query_of = {metric.id: metric.query_id for metric in dossier.report.metrics}
        self.queries = {
            claim.id: tuple(sorted({query_of[name] for name in claim.metrics if name in query_of}))
            for section in dossier.report.sections
            for claim in section.claims
        }
        self.noted: dict[tuple[str, ...], int] = {}
        self.bookmarks = 0
        self.after_table = False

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
        self.noted.clear()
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
            self.plain_table(["Criterion", "Score", "Reason"], found.scores)
        if self.dossier.report.removed:
            self.paragraph("Heading2", checked.REMOVED_TITLE)
            self.paragraph("Normal", checked.REMOVED_NOTE)
            for claim in self.dossier.report.removed:
                self.paragraph("ListBullet", without_citations(claim.text)).runs[0].font.strike = True
                self.paragraph("Note", without_citations(" ".join(claim.problems)))

    def review(self, review: Review) -> None:
        self.paragraph("Heading1", "Review")
        self.paragraph("Normal", " ".join(reviewed.standing(self.dossier, review)))
        if withdrawn := reviewed.withdrawn(self.dossier):
            self.paragraph("Heading2", "Withdrawn")
        for text, why in withdrawn:
            self.paragraph("ListBullet", text or "(blank)").runs[0].font.strike = True
            self.paragraph("Note", why)
        if not review.marks:
            return
        sections, left = places(self.dossier), set(reviewed.unchecked(self.dossier, review))
        self.plain_table(["Statement", "Review"], [[without_citations(m.text), reviewed.told(m)] for m in review.marks])
        if left:
            self.paragraph("Heading2", "Unchecked")
            by_section: dict[str, list[str]] = {}
            for claim_id in filter(left.__contains__, sections):
                by_section.setdefault(sections[claim_id], []).append(claim_id)
            self.plain_table(["Section", "Statements"], [[name, ", ".join(ids)] for name, ids in by_section.items()])

    def scope(self) -> None:
        """Lists the uncited reports and the near misses. The cited ones are under Sources."""
        scope = self.dossier.scope
        self.paragraph("Heading1", "Scope")
        self.paragraph("Normal", " ".join([scope.rule, *scope.limits]))
        others = [("Studied, not cited", one) for one in scope.included if one.report_id not in self.cited]
        others += [("Near miss", one) for one in scope.near_misses]
        if others:
            rows = [[f"{one.external_id}: {one.title}", decision] for decision, one in others[:_MOST_LISTED]]
            self.plain_table(["Report", "Decision"], rows)
        if len(others) > _MOST_LISTED:
            self.paragraph("Note", f"The Excel workbook lists the other {len(others) - _MOST_LISTED:,}.")

    def plain_table(self, columns: list[str], rows: Sequence[Sequence[str]]) -> None:
        self.table(columns, [[Line(None, [one_line(text)]) for text in row] for row in rows], [False] * len(columns))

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
        if self.after_table and not style_id.startswith("Heading"):
            paragraph.paragraph_format.space_before = Pt(12)
        self.after_table = False
        if text:
            paragraph.add_run(one_line(text))
        return paragraph

    def bookmark(self, paragraph: Paragraph, name: str) -> None:
        self.bookmarks += 1
        bookmark(paragraph, name, self.bookmarks)

    def line(self, paragraph: Paragraph, line: Line, *, footnoted: bool = True) -> None:
        if line.label:
            styled_run(paragraph, f"{line.label}: ", "Label")
        note = None
        for piece in line.pieces:
            if isinstance(piece, str):
                paragraph.add_run(piece)
                continue
            pages = f" ({piece.pages})" if piece.pages and not footnoted else ""
            words = styled_run(paragraph, f"[Report {piece.report_id}]{pages}", "Citation")
            if piece.report_id in self.cited:
                link_within(paragraph, words, f"report_{piece.report_id}")
            if footnoted and piece.evidence:
                note = self.footnote(paragraph, piece) or note
        if queries := self.queries.get(line.id or ""):
            if note is None and queries in self.noted:
                self.footnotes.refer(paragraph, self.noted[queries])
                return
            if note is None:
                note = self.footnotes.add(paragraph)
                self.noted[queries] = self.footnotes.latest
            note.add_run(f" Computed by {'queries' if queries[1:] else 'query'} {', '.join(queries)}.")

    def footnote(self, paragraph: Paragraph, citation: Citation) -> Paragraph | None:
        """None where the section has already quoted these words, and the mark points back to that note."""
        quoted = tuple(item.id for item in citation.evidence)
        if quoted in self.noted:
            self.footnotes.refer(paragraph, self.noted[quoted])
            return None
        source = self.cited.get(citation.report_id)
        name = f"Report {citation.report_id}" + (f" ({one_line(source.external_id)})" if source else "")
        note = self.footnotes.add(paragraph)
        note.add_run(f" {name}: {_quoted(citation.evidence)}")
        self.noted[quoted] = self.footnotes.latest
        return note

    def table(self, columns: Sequence[str], rows: list[list[Line]], numeric: list[bool]) -> None:
        """A row's quotation stands under it. Footnotes in a long table leave pages half empty."""
        table = self.document.add_table(rows=0, cols=len(columns))
        table.style, table.autofit = "Report Table", False
        head = [Line(None, [one_line(column)]) for column in columns]
        body = [_with_support(row) for row in rows]
        for column, width in zip(table.columns, _widths(head, body), strict=True):
            column.width = Inches(width)
        for lines, support in ((head, None), *body):
            row = table.add_row()
            row._tr.get_or_add_trPr().extend([element("cantSplit"), *([element("tblHeader")] if lines is head else [])])
            for cell, line, right in zip(row.cells, lines, numeric, strict=False):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = "TableHead" if lines is head or is_total(lines) else "TableText"
                if lines is head or support:
                    paragraph.paragraph_format.keep_with_next = True
                if right:
                    paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT
                if support:
                    no_rule(cell, "bottom")
                self.line(paragraph, line, footnoted=False)
            if support:
                under = spanning_row(table).paragraphs[0]
                under._p.style = "TableQuotation"
                self.line(under, support, footnoted=False)
        self.after_table = True


def _quoted(evidence: list[Evidence]) -> str:
    return " ".join(
        f"“{one_line(item.quote)}”" + ("" if item.page is None else f" (p. {item.page})") for item in evidence
    )


def _with_support(row: list[Line]) -> tuple[list[Line], Line | None]:
    """A row, and the line under it: the words that it cites, or a subtotal's long list of terms."""
    if is_total(row):
        terms = [line for line in row if any(isinstance(piece, Citation) for piece in line.pieces)]
        return [Line(None, []) if line in terms[:1] else line for line in row], terms[0] if terms else None
    pieces = [piece for line in row for piece in line.pieces]
    cited = {item.id: item for piece in pieces if isinstance(piece, Citation) for item in piece.evidence}
    if not cited or any(isinstance(piece, str) and "“" in piece for piece in pieces):
        return row, None
    return row, Line(None, [_quoted(list(cited.values()))])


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


def _widths(head: list[Line], body: list[tuple[list[Line], Line | None]]) -> list[float]:
    """A column gets room for its longest word, or for every cell if all are short. The others share the rest."""
    least, wanted = [], []
    for lines in zip(head, *(row for row, _ in body), strict=False):
        title, *texts = ["".join(p if isinstance(p, str) else "[Report_0000]" for p in line.pieces) for line in lines]
        word = min(20, max((len(word) for text in (title, *texts) for word in text.split()), default=1))
        longest = max(map(len, texts), default=0)
        least.append(0.17 + 0.06 * max(word, longest if longest <= _UNWRAPPED else 0))
        usual = sum(map(len, texts)) / len(texts) if longest > _UNWRAPPED else 0
        wanted.append(max(1, min(usual, 90), len(title) / 3))
    spare = max(TEXT_WIDTH - sum(least), 0)
    if max(wanted) < 8 and spare > 0.5 * len(least) and not any(support for _, support in body):
        return [floor + 0.5 for floor in least]  # Stretched across the page, a row would be hard to follow.
    widths = [floor + spare * want / sum(wanted) for floor, want in zip(least, wanted, strict=True)]
    return [width * TEXT_WIDTH / sum(widths) for width in widths]
