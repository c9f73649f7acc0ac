"""tieout ingest."""

import codecs
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tieout.cli.shell import json_option, model_options, show, show_json, tell

if TYPE_CHECKING:
    from tieout.contracts.corpus import Refusal
    from tieout.ingest.reading import Layout, Read

_PREVIEWED = 10
"""Reports of each file that a dry run shows."""


def _pairs(_context: click.Context, _option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    if wrong := [pair for pair in given if "=" not in pair]:
        raise click.BadParameter(f'{wrong[0]} is not COLUMN=FIELD, as in --map "Audit name=title".')
    return {column.strip(): field.strip() for column, _, field in (pair.rpartition("=") for pair in given)}


def _encoding(_context: click.Context, _option: click.Parameter, given: str | None) -> str | None:
    try:
        return (given and ("a".encode(given) and codecs.lookup(given).name)) or None
    except (LookupError, UnicodeError):
        raise click.BadParameter(f"{given} is not an encoding. Examples: utf-8, windows-1250, mac-roman.") from None


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, readable=False, path_type=Path))
@click.option("--db", metavar="PATH_OR_URL", help="A DuckDB file or a PostgreSQL URL.  [default: tieout.duckdb]")
@click.option("--domain", metavar="NAME_OR_FOLDER", help="What a new corpus is about. The corpus remembers it.")
@click.option("--vocabulary", metavar="DIR", help="A folder of vocabulary files that replace the built-in ones.")
@click.option("--dry-run", is_flag=True, help="Show how the files would be read, and write nothing.")
@click.option("--map", "columns", multiple=True, metavar="COLUMN=FIELD", callback=_pairs, help="What a column holds.")
@click.option("--dates", type=click.Choice(["mdy", "dmy"]), help="Whether 03/04/2021 has the month or the day first.")
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="The decimal mark in amounts.")
@click.option("--encoding", metavar="NAME", callback=_encoding, help="For tables not in Unicode or Windows-1252.")
@click.option("--no-ocr", is_flag=True, help="Leave scanned pages unread.")
@click.option("--again", is_flag=True, help="Read documents again even if they have not changed.")
@click.option(
    "--originals/--no-originals",
    "keep_originals",
    default=None,
    help="Keep a copy of each document beside the corpus, to show its pages.  [default: keep]",
)
@model_options
@json_option
def ingest(paths: Sequence[Path], dry_run: bool, no_ocr: bool, again: bool, as_json: bool, **given: Any) -> None:
    """Add reports from files, folders and zip archives.

    Reads JSON Lines, PDF, Word, HTML, Markdown, text, CSV, TSV, Excel, JSON, PubMed XML, MEDLINE and RIS.
    """
    from tieout.contracts.settings import load_settings
    from tieout.ingest import load
    from tieout.ingest.reading import Hints

    hints = Hints(**{name: given.pop(name) for name in ("columns", "dates", "decimal", "encoding")})
    settings = load_settings(**given)
    model = None
    if settings.model:
        from tieout.llm.client import connect

        model = connect(settings, None, note=tell)
    preview = _Preview(tell if as_json else show) if dry_run else None
    result = load.ingest(
        paths, settings, progress=tell, model=model, ocr=not no_ocr, again=again, hints=hints, dry_run=preview
    )
    list_problems(result.warnings, result.refusals)
    counts = {name: getattr(result, name) for name in ("added", "updated", "unchanged", "rejected")}
    if as_json:
        show_json(counts)
    else:
        show(", ".join(f"{count:,} {name}" for name, count in counts.items()) + ".")
    if dry_run:
        tell("This was a dry run: nothing was written.")
    if result.rejected:
        raise SystemExit(1)


def list_problems(warnings: "Sequence[Refusal]", refusals: "Sequence[Refusal]") -> None:
    for warning in warnings:
        tell(f"Warning: {warning.where}: {warning.reason.rstrip('.')}.")
    for refusal in refusals:
        tell(f"Rejected: {refusal.where}: {refusal.reason.rstrip('.')}.")


class _Preview:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._shown: Counter[str] = Counter()

    def __call__(self, item: "Read | Layout") -> None:
        from tieout.ingest.reading import Layout

        if isinstance(item, Layout):
            self._say(f"{item.where}: {item.description}")
            width = max(map(len, item.columns), default=0)
            for heading, field in item.columns.items():
                self._say(f"  {heading:<{width}} -> {field}")
            return
        self._shown[item.file.name] += 1
        if self._shown[item.file.name] == _PREVIEWED + 1:
            self._say(f"... and more from {item.file.name}")
        if self._shown[item.file.name] > _PREVIEWED:
            return
        report = item.report
        facts = {name: getattr(report, name) for name in ("organization", "auditee", "state", "published")}
        facts |= {
            name: len(getattr(report, name)) for name in ("objectives", "findings", "recommendations", "passages")
        }
        facts["amounts"] = " ".join(
            f"{item.amount:,.2f} {getattr(item, 'currency', '')}".strip()
            for item in report.findings[:5]
            if item.amount is not None
        )
        self._say(f"{report.external_id}: {report.title}")
        if line := "; ".join(f"{name}: {value}" for name, value in facts.items() if value):
            self._say(f"  {line}")
