"""tieout corpus."""

import json
import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tieout.cli.shell import corpus_options, json_option, options, show, show_json, tell

if TYPE_CHECKING:
    from tieout.contracts.settings import Settings
    from tieout.ingest.manage import Shown

_common = options(corpus_options, json_option)


def _settings(given: dict[str, Any]) -> tuple["Settings", bool]:
    """Options may stand before the subcommand or after it. Also says whether to print JSON."""
    from tieout.contracts.settings import load_settings
    from tieout.ingest.locate import with_corpus

    parent = click.get_current_context().parent
    values = (parent.params if parent else {}) | {name: value for name, value in given.items() if value}
    as_json = bool(values.pop("as_json", False))
    return with_corpus(load_settings(**values), tell), as_json


@click.group(invoke_without_command=True)
@_common
@click.pass_context
def corpus(context: click.Context, /, **given: Any) -> None:
    """Summarize the corpus, or list, show, hide, correct and export its reports.

    A REPORT is its number, the N of [Report N], or its external id.
    """
    if context.invoked_subcommand:
        return
    from tieout.ingest import manage

    settings, as_json = _settings(given)
    summary = manage.summary(settings)
    if as_json:
        show_json(summary.model_dump())
        return
    years = f"{summary.first_year} to {summary.last_year}" if summary.first_year else "none"
    lines = {
        "Corpus": summary.corpus + (" (the sample: fiction)" if summary.sample else ""),
        "Reports": f"{summary.reports:,}" + (f", and {summary.hidden:,} hidden" if summary.hidden else ""),
        "Years": years + (f"; {summary.undated:,} undated" if summary.undated else ""),
        **{
            name.title(): f"{getattr(summary, name):,}"
            for name in ("objectives", "findings", "recommendations", "passages")
        },
        **{
            f"Top {name}": "; ".join(f"{value} ({count:,})" for value, count in top.items())
            for name, top in {
                "auditors": summary.auditors,
                "states": summary.states,
                "programs": summary.programmes,
            }.items()
        },
        "Fingerprint": summary.fingerprint,
    }
    for label, text in lines.items():
        if text:
            show(_field(label, text))


@corpus.command("list")
@click.argument("words", nargs=-1)
@click.option("--hidden", is_flag=True, help="List the hidden reports instead.")
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help="List no more than this.")
@_common
def list_reports(words: Sequence[str], hidden: bool, limit: int | None, **given: Any) -> None:
    """List the reports, or those with WORDS in their title or external id."""
    from tieout.ingest import manage

    settings, as_json = _settings(given)
    reports = manage.listing(settings, " ".join(words), hidden=hidden, limit=limit)
    if as_json:
        show_json([report.model_dump() for report in reports])
    elif not reports:
        tell("No reports.")
    else:
        width = min(24, max(len(report.external_id) for report in reports))
        for report in reports:
            title = " ".join(report.title.split())
            show(f"{report.report_id:>6}  {report.external_id:<{width}}  {report.published or '':<10}  {title}")


@corpus.command("show")
@click.argument("report")
@click.option("--text", "with_text", is_flag=True, help="Print the full text too.")
@_common
def show_report(report: str, with_text: bool, **given: Any) -> None:
    """Show what the corpus holds of a report."""
    from tieout.ingest import manage

    settings, as_json = _settings(given)
    shown = manage.show(settings, report)
    if as_json:
        show_json(shown.report.model_dump(exclude={"text"}) | shown.model_dump(exclude={"report"}))
    else:
        show("\n".join(_describe(shown, with_text)))


@corpus.command()
@click.argument("reports", nargs=-1, required=True)
@_common
def hide(reports: Sequence[str], **given: Any) -> None:
    """Keep reports out of every search and query, even after they are ingested again."""
    from tieout.ingest import manage

    settings, as_json = _settings(given)
    _done(manage.hide(settings, *reports, progress=tell), "hidden", as_json)


@corpus.command()
@click.argument("reports", nargs=-1, required=True)
@_common
def unhide(reports: Sequence[str], **given: Any) -> None:
    """Bring hidden reports back."""
    from tieout.ingest import manage

    settings, as_json = _settings(given)
    _done(manage.unhide(settings, *reports, progress=tell), "visible", as_json)


@corpus.command()
@click.argument("report")
@click.argument("field")
@click.argument("value", required=False)
@click.option("--undo", is_flag=True, help="Go back to what the report's file says.")
@_common
def correct(report: str, field: str, value: str | None, undo: bool, **given: Any) -> None:
    """Set a field of a report. The correction outlasts every later ingest.

    \b
    tieout corpus correct 12 auditor "Texas State Auditor's Office"
    tieout corpus correct 12 findings.2.amount 1500
    """
    from tieout.ingest import manage

    if undo == (value is not None):
        raise click.UsageError('Give either a VALUE ("" empties the field) or --undo.')
    settings, as_json = _settings(given)
    _done([manage.correct(settings, report, field, value, progress=tell)], "restored" if undo else "corrected", as_json)


@corpus.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, readable=False, path_type=Path))
@click.option("--report", metavar="REPORT", help="The report that the one file is the original of.")
@_common
def attach(paths: Sequence[Path], report: str | None, **given: Any) -> int:
    """Keep documents as the originals of reports that the corpus has, so that their pages can be shown."""
    from tieout.ingest import attach as attaching
    from tieout.ingest.reading import Rejected

    settings, as_json = _settings(given)
    attached, rejected = {}, 0
    for item in attaching.attach(paths, settings, report):
        if isinstance(item, attaching.Attached):
            attached[item.where] = item.report_id
            tell(f"{item.where} is the original of Report {item.report_id}.")
        else:
            rejected += isinstance(item, Rejected)
            tell(f"{'Rejected' if isinstance(item, Rejected) else 'Warning'}: {item.where}: {item.reason.rstrip('.')}.")
    if as_json:
        show_json({"attached": attached, "rejected": rejected})
    else:
        show(f"{len(attached):,} attached, {rejected:,} rejected.")
    return 1 if rejected else 0


@corpus.command()
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The file.  [default: standard output]")
@corpus_options
def export(out: Path | None, **given: Any) -> None:
    """Write the whole corpus as JSON Lines, hidden reports and corrections included."""
    from tieout.contracts.files import put_in_place
    from tieout.corpus.store_layout import refuse_database
    from tieout.ingest import manage

    settings, _ = _settings(given)
    lines = (line.encode("utf-8") for line in manage.export(settings))
    if out is None or str(out) == "-":
        sys.stdout.buffer.writelines(lines)
        return
    refuse_database(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    partial = out.with_name(f".{out.name}.partial")
    try:
        with partial.open("wb") as file:
            count = sum(bool(file.write(line)) for line in lines)
        put_in_place(partial, out)
    finally:
        partial.unlink(missing_ok=True)
    tell(f"Wrote {count:,} reports to {out}.")


def _done(numbers: Sequence[int], state: str, as_json: bool) -> None:
    if as_json:
        show_json({state: numbers})
    else:
        show("\n".join(f"Report {number} is {state}." for number in numbers))


def _field(label: str, text: str) -> str:
    return _wrap(text, f"{label:<16} ")


def _wrap(text: str, lead: str) -> str:
    return textwrap.fill(
        text,
        110,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _details(shown: "Shown") -> dict[str, object]:
    report = shown.report
    pages = {passage.page for passage in report.passages if passage.page is not None}
    return {
        "External id": report.external_id,
        "Auditor": report.organization,
        "Jurisdiction": report.jurisdiction,
        "Auditee": report.auditee,
        "State": ", ".join(shown.tags.get("state", []))
        + ("" if report.state or "state" not in shown.tags else " (derived)"),
        "Programs": ", ".join(shown.tags.get("programme", [])),
        "Topics": ", ".join(shown.tags.get("topic", [])),
        "Published": report.published,
        "Type": report.report_type,
        "Link": report.url,
        "Keywords": "; ".join(report.keywords),
        "File": shown.source,
        "Warnings": "; ".join(shown.warnings),
        "Full text": report.passages
        and f"{len(report.passages):,} passages" + (f" on {len(pages):,} pages" if pages else ""),
        "Summary": report.summary,
        "Response": report.auditee_response,
    }


def _describe(shown: "Shown", with_text: bool) -> Iterator[str]:
    report = shown.report
    yield f"[Report {shown.report_id}] {report.title}" + (" (hidden)" if report.hidden else "")
    for label, value in (*_details(shown).items(), *(report.model_extra or {}).items()):
        if value or value == 0:
            yield _field(label, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
    for name, original in shown.originals.items():
        was = textwrap.shorten(json.dumps(original, ensure_ascii=False), 200) if original else "none"
        yield _field("Corrected", f"{name}; the file has {was}")
    lists: dict[str, list[dict[str, Any]]] = {
        "Objectives": [{"text": text} for text in report.objectives],
        "Findings": [finding.model_dump(exclude_none=True) for finding in report.findings],
        "Recommendations": [item.model_dump(exclude_none=True) for item in report.recommendations],
        "Passages": [passage.model_dump(exclude_none=True) for passage in report.passages if with_text],
    }
    for heading, items in lists.items():
        if items:
            yield f"\n{heading}"
        for number, item in enumerate(items, 1):
            yield _wrap(item.pop("text"), f"{number:>4}. ")
            if item:
                yield _wrap("; ".join(f"{name}: {value}" for name, value in item.items()), " " * 8)
