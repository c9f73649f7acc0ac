"""report.md. It escapes no more than it must, so that the file also reads well as plain text."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tieout.contracts.corpus import Source
from tieout.contracts.dossier import Dossier
from tieout.render import assurance as checked
from tieout.render.layout import Citation, Division, Line, arrange, source_details, without_citations
from tieout.render.text import one_line, web_link

_MARKUP = re.compile(r"[\\`*\[\]]|~(?=\S)|(?<![^\W_])_|_(?![^\W_])|(?<=\])\(")
_ENTITY = re.compile(r"&(?=#?\w+;)")
_BLOCK_MARK = re.compile(r"^(?:(?=[#>+=|-])|\d{1,9}(?=[.)](?: |$)))")


def to_markdown(dossier: Dossier) -> str:
    return "\n\n".join(_document(dossier)) + "\n"


def _document(dossier: Dossier) -> Iterator[str]:
    report = dossier.report
    yield f"# {_text(report.title)}"
    for notice in report.notices:
        yield f"> **Notice:** {_text(notice)}"
    yield f"**Question:** {_text(report.question)}"
    yield " · ".join(f"**{name}:** {_text(value)}" for name, value in checked.particulars(dossier))
    for division in arrange(dossier):
        yield from _division(division, "##")
    yield from _assurance(dossier)
    if report.sources:
        yield "## Sources"
        yield "\n".join(map(_source, report.sources))


def _division(division: Division, marks: str) -> Iterator[str]:
    yield f"{marks} {_line(division.heading)}"
    for block in division.blocks:
        paragraphs = [_inert(" ".join(map(_line, lines))) for lines in block.paragraphs]
        yield "\n".join(f"- {paragraph}" if block.bullets else paragraph for paragraph in paragraphs)
    for exhibit in division.exhibits:
        yield f"**Table {exhibit.number}. {_text(exhibit.table.title)}**"
        yield _table(exhibit.table.columns, ([_line(cell) for cell in row] for row in exhibit.rows), exhibit.numeric)
    if division.notes:
        notes = [_inert(_line(note)) for note in division.notes]
        yield "\n".join(f"- {note}" for note in notes) if division.section.part == "reading" else "\n\n".join(notes)
    for child in division.children:
        yield from _division(child, "###")


def _assurance(dossier: Dossier) -> Iterator[str]:
    found = checked.assurance(dossier)
    yield f"## {checked.TITLE}"
    yield found.summary
    if found.faults:
        yield "\n".join(f"- **Unresolved:** {_text(fault)}" for fault in found.faults)
    yield " ".join([*(f"*{word}:* {meaning}" for word, meaning in checked.MEANINGS.items()), checked.CAVEAT])
    if found.scores:
        yield _table(["Criterion", "Score", "Reason"], ([*map(_text, score)] for score in found.scores), [False] * 3)
    if dossier.report.removed:
        yield f"### {checked.REMOVED_TITLE}"
        yield checked.REMOVED_NOTE
        yield "\n".join(
            f"- **Taken out:** {_text(without_citations(claim.text))}"
            + "".join(f"\n  - {_inert(_text(without_citations(problem)))}" for problem in claim.problems)
            for claim in dossier.report.removed
        )


def _source(source: Source) -> str:
    link = web_link(source.url)
    details = ", ".join(map(_text, source_details(source)))
    entry = f"- [Report {source.report_id}] *{_text(source.title)}*. {details}."
    return f"{entry} <{link}>" if link else entry


def _table(columns: list[str], rows: Iterable[Sequence[str]], numeric: list[bool]) -> str:
    lines = [[*map(_text, columns)], ["---:" if right else "---" for right in numeric], *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |" for cells in lines)


def _line(line: Line) -> str:
    written = f"**{_text(line.label)}:** " if line.label else ""
    for piece in line.pieces:
        if isinstance(piece, Citation):
            written += f"[Report {piece.report_id}]" + (f" ({piece.pages})" if piece.pages else "")
        else:
            # Straight after a citation, a bracket would make a link of it; after an opening one, so would a colon.
            opens_link = piece[0] == "(" or (piece[0] == ":" and written.count("[") == 1 and written[0] == "[")
            written += ("\\" if opens_link and written.endswith("]") else "") + _escaped(piece)
    return written


def _text(text: str) -> str:
    return _escaped(one_line(text))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _ENTITY.sub("&amp;", text)).replace("<", "&lt;")


def _inert(paragraph: str) -> str:
    """A paragraph that begins as a heading, list or quotation does would turn into one."""
    return _BLOCK_MARK.sub(r"\g<0>\\", paragraph)
