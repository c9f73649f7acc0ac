"""One file in, one audit report out."""

import hashlib
import re
from itertools import groupby, islice
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from tieout.contracts.corpus import AuditReport, Refusal
from tieout.contracts.errors import BadReply, TieoutError
from tieout.domain.folder import Domain
from tieout.ingest.documents import cover, formats, ligatures, parties, titles
from tieout.ingest.documents.blocks import OVERLONG_FIGURE, Document, passages
from tieout.ingest.documents.contents import Contents, cut_out
from tieout.ingest.documents.cues import cues_of
from tieout.ingest.documents.sections import outline
from tieout.text.dates import is_possible

if TYPE_CHECKING:
    from tieout.llm.model import Model

_Read = tuple[str | None, str | None, str | None, parties.Auditor | None, str | None, Contents]
"""A report's number, title, date of issue, auditor, auditee and contents."""


def read_document(
    name: str, data: bytes, domain: Domain, *, model: "Model | None" = None, ocr: bool = True
) -> tuple[AuditReport, list[Refusal]]:
    """The report, and what of it was not understood. Raises TieoutError with the cause if it cannot be read at all."""
    cues, path = cues_of(domain), PurePosixPath(name)
    document = formats.read(path.suffix.lower(), data, cues, ocr)
    warnings = _unread(document)
    if not any(re.search(r"\w", block.text) for block in document.blocks):
        raise TieoutError("; ".join(["it holds no text that could be read", *warnings]))
    read = _by_model(document, model, domain, warnings) if model else _by_structure(document, domain)
    number, title, published, office, audited, contents = read
    if not title:
        warnings.append("no title was found, so the file's name stands for it")
    if not published and document.created and is_possible(document.created):
        published = document.created
        warnings.append(f"no date of issue was found, so the file's own date ({published}) stands for it")
    if not contents.findings:
        warnings.append("no findings were cut out; it is searched and cited by passage")
    report = AuditReport(
        external_id=number or _made_up_id(path.stem, data),
        title=title or path.stem or name,
        organization=office.name.replace("’", "'") if office else None,
        jurisdiction=office.jurisdiction if office else None,
        auditee=audited,
        state=parties.audited_state(title or "", audited, office, domain),
        published=published,
        summary=contents.summary,
        passages=passages(document.blocks),
        objectives=[text for text, _ in contents.objectives],
        findings=contents.findings,
        recommendations=contents.recommendations,
        auditee_response=contents.response,
    )
    if any(page for _, page in contents.objectives):
        report = report.model_copy(update={"objective_pages": [page for _, page in contents.objectives]})
    return report, [Refusal(where=name, reason=reason) for reason in warnings]


def _by_structure(document: Document, domain: Domain) -> _Read:
    cues = cues_of(domain)
    number = cover.report_number(document, cues)
    title, published = titles.title(document, number, cues), cover.published(document, cues)
    office = parties.auditor(document, title or "", number, cues, domain)
    contents = cut_out(outline(document.blocks, title or "", cues), cues)
    audited = parties.auditee(document, title or "", contents, office.name if office else "", cues)
    return number, title, published, office, audited, contents


def _by_model(document: Document, model: "Model", domain: Domain, warnings: list[str]) -> _Read:
    from tieout.ingest.documents.pointing import read_contents, read_cover

    try:
        named = read_cover(document, model)
    except BadReply as error:
        raise TieoutError(f"the model could not read its cover: {error}") from None
    office = parties.placed_by_name(named.auditor, cues_of(domain), domain) if named.auditor else None
    pointed = read_contents(document.blocks, model)
    for batch in pointed.unread:
        pages = page_ranges(sorted({item.page for item in batch if item.page}))
        where = pages or f"paragraphs {batch[0].number} to {batch[-1].number}"
        warnings.append(f"the model gave no usable reply for {where}, so nothing was cut out there")
    return named.report_number, named.title, named.date, office, named.auditee, pointed.contents


def _made_up_id(stem: str, data: bytes) -> str:
    """The same for one file, and different for two of the same name."""
    return f"{'-'.join(stem.split())[:60]}-{hashlib.sha256(data).hexdigest()[:8]}"


def _unread(document: Document) -> list[str]:
    causes: dict[str, list[int]] = {}
    for number, cause in sorted(document.unread.items()):
        causes.setdefault(cause, []).append(number)
    warnings = [f"{page_ranges(numbers)} unread: {cause}" for cause, numbers in causes.items()]
    if document.misspelled:
        warnings.append(
            f"{page_ranges(document.misspelled)} partly unread: a font does not say what some letters are, "
            f"so {ligatures.SHOWN_AS} stands for them"
        )
    odd = ((figure[0], block.page) for block in document.blocks for figure in OVERLONG_FIGURE.finditer(block.text))
    for figure, page in islice(odd, 5):
        warnings.append(
            f"the figure {figure}{f' on page {page}' if page else ''} may have a footnote mark joined to it"
        )
    return warnings


def page_ranges(numbers: list[int]) -> str:
    """ "pages 3, 21-27" """
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return listed and f"page{'s' * (len(numbers) > 1)} {listed}"
