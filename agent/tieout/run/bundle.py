"""A run as one file that can be handed on: a document, a workbook, or a zip of the whole record."""

import io
import zipfile
from collections.abc import Mapping
from itertools import chain
from pathlib import Path

from tieout.contracts import layout
from tieout.contracts.errors import UsageError
from tieout.contracts.files import write_atomically
from tieout.contracts.review import Review
from tieout.contracts.settings import Settings
from tieout.corpus.store_layout import refuse_database
from tieout.run.folder import RunFolder
from tieout.run.review import read_review, review_path


def export(folder: RunFolder, to: str, pages_from: Settings | None = None) -> bytes:
    """`to` is one of render.formats.FORMATS. Each format's library is imported only when it is asked for.

    With `pages_from`, a zip also holds the cited pages of that corpus's originals.
    """
    if pages_from and to != "zip":
        raise UsageError("Only a zip can hold the cited pages.")
    match to:
        case "zip":
            return to_zip(folder, _pages(folder, pages_from) if pages_from else {})
        case "docx":
            from tieout.render.word import to_word

            return to_word(folder.dossier(), read_review(folder))
        case "xlsx":
            from tieout.render.workbook import to_workbook

            return to_workbook(folder.dossier(), read_review(folder))
        case "csv":
            from tieout.render.evidence_csv import to_csv

            return to_csv(folder.dossier())
        case "ris":
            from tieout.render.ris import to_ris

            return to_ris(folder.dossier().report.sources)
        case "md":
            from tieout.render.markdown import to_markdown

            return to_markdown(folder.dossier()).encode("utf-8")
        case "html":
            from tieout.render.html import to_html

            return to_html(folder.dossier()).encode("utf-8")
    raise UsageError(f"There is no export to {to}.")


def _pages(folder: RunFolder, settings: Settings) -> dict[str, bytes]:
    from tieout.run.cited_pages import cited_pages

    return cited_pages(folder.dossier(), settings)


def save_export(folder: RunFolder, to: str, out: Path, pages_from: Settings | None = None) -> None:
    if out.is_dir():
        raise UsageError(f"{out} is a folder. Name the file to write.")
    target, run = out.resolve(), folder.path.resolve()
    record = {run / name for name in (layout.RUN, *folder.files())}
    if target in record or target.parent in {path.parent for path in record} - {run} or target == review_path(folder):
        raise UsageError(f"{out} would change the run's own record. Write the export somewhere else.")
    refuse_database(out)
    write_atomically(out, export(folder, to, pages_from))


def to_zip(folder: RunFolder, pages: Mapping[str, bytes] | None = None) -> bytes:
    """The run in one folder and its review beside that, as they lie on disk, and any pages in a folder of their own."""
    run = folder.path.resolve()
    if not folder.run().finished and folder.busy():
        raise UsageError(f"{run.name} is still being worked on. Wait for it, or cancel it.")
    files = {f"{run.name}/{name}": run / name for name in (layout.RUN, *folder.files())}
    for name, path in files.items():
        if not path.resolve().is_relative_to(run):
            raise UsageError(f"{name} is a link to a file outside the run.")
    if read_review(folder) != Review():
        files[review_path(folder).name] = review_path(folder)
    contents = chain(
        ((name, path.read_bytes()) for name, path in files.items()),
        ((f"{run.name}.pages/{name}", content) for name, content in (pages or {}).items()),
    )
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as bundle:
        for name, content in contents:
            member = zipfile.ZipInfo(name)  # with a fixed date, so that the same run gives the same bytes
            member.external_attr = 0o100644 << 16
            bundle.writestr(member, content, zipfile.ZIP_DEFLATED)
    return archive.getvalue()
