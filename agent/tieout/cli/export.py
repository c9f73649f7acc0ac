"""`tieout export`."""

from pathlib import Path

import click

from tieout.cli.shell import json_option, runs_option, show, show_json
from tieout.render.formats import FORMATS


@click.command()
@click.argument("run")
@click.option("--to", required=True, type=click.Choice(list(FORMATS)), help="The format.")
@click.option("--out", type=Path, metavar="FILE", help="The file to write.  [default: named after the run]")
@click.option("--pages", is_flag=True, help="Put the cited pages of the original PDFs in the zip.")
@click.option("--db", metavar="PATH_OR_URL", help="For --pages: the corpus, if it has moved.")
@runs_option
@json_option
def export(run: str, to: str, out: Path | None, pages: bool, db: str | None, runs: str | None, as_json: bool) -> None:
    """Write a run as Word, an Excel tie-out workbook, CSV of evidence, RIS of sources, or a zip."""
    from tieout.contracts.errors import UsageError
    from tieout.contracts.settings import load_settings
    from tieout.run.bundle import save_export
    from tieout.run.folder import open_run
    from tieout.run.stored_settings import settings_of

    settings = load_settings(runs=runs)
    with open_run(run, settings.runs) as folder:
        out = out or Path(f"{folder.path.resolve().name}.{to}")
        if out.is_file() and out.resolve() == Path(run).resolve():
            raise UsageError(f"{out} is the file being read. Write the export somewhere else.")
        save_export(folder, to, out, settings_of(folder.run(), settings, db=db) if pages else None)
    if as_json:
        show_json({"file": str(out)})
    else:
        show(str(out))
