"""tieout read and tieout register."""

import getpass
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tieout.cli.shell import corpus_options, json_option, model_options, options, show, show_json, show_table, tell
from tieout.contracts.errors import UsageError

if TYPE_CHECKING:
    from tieout.contracts.register import Document, Reading
    from tieout.contracts.settings import Settings
    from tieout.register.store import Register

_PROGRESS_SECONDS = 2


@click.command()
@click.argument("reports", nargs=-1)
@options(corpus_options, model_options, json_option)
def read(reports: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Read every report, or only REPORTS, into the register. What has been read is not read again."""
    from tieout.register.listing import make_listing, path_of
    from tieout.register.workers import in_parallel

    with _opened(given) as (register, settings):
        ids = [_report_id(register, name) for name in reports] or register.visible()
        failed: list[int] = []
        if settings.model:
            from tieout.llm.client import connect
            from tieout.register.by_model import read_with_model, unread_by_model

            due = [document.report_id for document in unread_by_model(register, ids)]
            with connect(settings, None, domain=register.corpus.domain, note=tell) as model:
                failed = read_with_model(register, due, model, _progress(len(due)))
                usage = model.usage().values()
            tokens = sum(one.input_tokens + one.output_tokens for one in usage)
            tell(f"Calls: {sum(one.calls for one in usage):,}. Tokens: {tokens:,}.")
            register.read(ids, in_parallel)
            count = len(due) - len(failed)
        else:
            count = register.read(ids, in_parallel, _progress(len(ids)))
        if not reports and not path_of(register).is_file():
            make_listing(register)
    counts = {"read": count, "unchanged": len(ids) - count - len(failed), "failed": len(failed)}
    if failed:
        tell(f"The model gave no usable reading of these, so the built-in one stands: {', '.join(map(str, failed))}.")
    if as_json:
        show_json(counts)
    else:
        show(", ".join(f"{number:,} {name}" for name, number in counts.items()) + ".")
    return 1 if failed else 0


class _Register(click.Group):
    """`tieout register QUESTION` is short for `tieout register list QUESTION`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = bool(args) and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["list", *args])


@click.group(cls=_Register, subcommand_metavar="[QUESTION] | COMMAND [ARGS]...")
def register() -> None:
    """Print the register, or the part of it on QUESTION, write it to Excel or CSV with --out, or correct it."""


@register.command("list")
@click.argument("question", required=False)
@click.option("--out", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write a .xlsx or .csv file.")
@click.option("--findings", "of_findings", is_flag=True, help="A row for each finding, and not for each audit.")
@options(corpus_options, model_options, json_option)
def list_(question: str | None, out: Path | None, of_findings: bool, as_json: bool, **given: Any) -> int:
    """A row for each audit, or for each on QUESTION. This is the default command."""
    from tieout.contracts.question import Filters
    from tieout.contracts.run import EXIT_CODES
    from tieout.register import overview
    from tieout.register.workers import in_parallel
    from tieout.run.scoping import scope_of

    if out and out.suffix.lower() not in (".xlsx", ".csv"):
        raise UsageError(f"{out} must end in .xlsx or .csv.")
    with _opened(given) as (register, settings):
        scope = None
        if question:
            found = scope_of(question, Filters(), settings, register.corpus, tell)
            if not found.included:
                tell(found.unmatched or "No report in the corpus matches the question.")
                return EXIT_CODES["no_evidence"]
            scope = {entry.report_id: entry.findings for entry in found.included}
        ids = list(scope or register.visible())
        register.read(ids, in_parallel, _progress(len(ids)))
        audits, findings = overview.audits(register, scope), overview.findings(register, scope)
    if out:
        _write(out, audits, findings, of_findings)
        tell(f"Wrote {out}. Audits: {len(audits):,}. Findings: {len(findings):,}.")
    if as_json:
        show_json({"audits": audits, "findings": findings})
    elif not out:
        show_table(*(_brief_findings(findings) if of_findings else _brief_audits(audits)))
    return 0


@register.command("show")
@click.argument("report")
@options(corpus_options, json_option)
def show_reading(report: str, as_json: bool, **given: Any) -> None:
    """How REPORT was read, statement by statement, with its corrections."""
    from tieout.register.corrections import holds
    from tieout.register.rows import rows_of

    with _opened(given) as (register, _):
        document, reading = _reading(register, report)
        corrections = [(one, holds(document, reading, one)) for one in register.corrections(document)]
    rows = rows_of(document, reading)
    if as_json:
        show_json(rows | {"corrections": [one.model_dump() | {"applied": held} for one, held in corrections]})
        return
    show(f"[Report {document.report_id}] {document.external_id}: {document.title}")
    whole = f"Outcome: {reading.outcome}. Response: {reading.response}"
    whole = f"Design: {reading.study.design or 'not read'}" if reading.study else whole
    show(f"{whole}. Read by: {reading.reader}.\n")
    for row in rows["register_statements"]:
        show(f"{row['id']}  {row['speaker']}, {row['element']}: {' '.join(row['text'].split())}")
        for mark in _marks(rows, row["id"]):
            show(f"    {mark}")
    for one, held in corrections:
        lapsed = "" if held else " It no longer applies: the report does not have those words."
        show(
            f"\nCorrected by {one.by}, {one.time[:10]}: {one.target} {one.field} = {one.value}. Why: {one.why}{lapsed}"
        )


@register.command()
@click.argument("report")
@click.argument("field")
@click.argument("value")
@click.option("--statement", type=int, metavar="ID", help="The statement, by the id that `register show` gives.")
@click.option("--amount", metavar="FIGURE", help="The figure of money, such as '$20 million'.")
@click.option("--finding", type=int, metavar="N", help="The finding, counted from 0.")
@click.option("--by", metavar="NAME", help="Who corrects it.  [default: your login name]")
@click.option("--why", required=True, metavar="TEXT", help="Why.")
@corpus_options
def correct(
    report: str,
    field: str,
    value: str,
    statement: int | None,
    amount: str | None,
    finding: int | None,
    by: str | None,
    why: str,
    **given: Any,
) -> None:
    """Set FIELD of REPORT's reading to VALUE, for every later run.

    \b
    the report    outcome, response, period_start, period_end
    --finding     subject, program, response, severity, repeat
    --statement   speaker, element, deficiencies; a sample's size, failed, main; a follow-up's status, how_many, earlier
    a study       design, participants; with --statement, a result's direction, significant, measured
    --amount      kind, basis, headline, refund, retold
    """
    from tieout.register.corrections import make_correction
    from tieout.register.rows import place_of

    with _opened(given) as (register, _):
        document, reading = _reading(register, report)
        owner, place = (document.report_id, None) if statement is None else place_of(statement)
        if owner != document.report_id:
            raise UsageError(f"{statement} is no statement of {report}. `tieout register show {report}` lists them.")
        made = make_correction(
            document,
            reading,
            field,
            value,
            by=by or getpass.getuser(),
            why=why,
            statement=place,
            amount=amount,
            finding=finding,
        )
        register.kept.add(corrections=[made])
    show(f"Corrected Report {document.report_id}: {made.field} is {made.value or 'empty'}.")


@contextmanager
def _opened(given: dict[str, Any]) -> Iterator[tuple["Register", "Settings"]]:
    from tieout.contracts.settings import load_settings
    from tieout.corpus.reader import open_corpus
    from tieout.ingest.locate import with_corpus
    from tieout.register.store import Register

    settings = with_corpus(load_settings(**given), tell)
    with open_corpus(settings) as corpus:
        yield Register(corpus), settings


def _report_id(register: "Register", name: str) -> int:
    from tieout.corpus.lookups import resolve

    if (found := resolve(register.corpus, [name]).get(name)) is None:
        raise UsageError(f"The corpus has no report {name}. `tieout corpus list` gives the numbers.")
    return found


def _reading(register: "Register", name: str) -> tuple["Document", "Reading"]:
    number = _report_id(register, name)
    return register.readings([number])[number]


def _progress(total: int) -> Callable[[int], None]:
    done, told = 0, time.monotonic()

    def advance(count: int) -> None:
        nonlocal done, told
        done += count
        if time.monotonic() - told > _PROGRESS_SECONDS or (count and done == total):
            told = time.monotonic()
            tell(f"{done:,} of {total:,} reports are in the register")

    return advance


def _write(out: Path, audits: list[dict[str, Any]], findings: list[dict[str, Any]], of_findings: bool) -> None:
    from tieout.contracts.files import write_atomically
    from tieout.render.register_sheets import to_csv, to_workbook

    if out.suffix.lower() == ".csv":
        write_atomically(out, to_csv(findings if of_findings else audits))
    else:
        write_atomically(out, to_workbook({"Audits": audits, "Findings": findings}))


def _amount(row: dict[str, Any], name: str = "amount") -> str:
    from tieout.text.figures import write_money

    if row[name] is None:
        return ""
    share = ", Federal share" if row["basis"] == "federal_share" else ""
    return f"{write_money(row[name], row['currency'], rounded=True)} {row['kind']}{share}"


def _brief_audits(rows: list[dict[str, Any]]) -> tuple[list[str], list[list[Any]]]:
    def cells(row: dict[str, Any]) -> list[Any]:
        sample = f"{row['sample_failed']} of {row['sample_size']}" if row["sample_size"] else ""
        first = [row[name] for name in ("report_id", "external_id", "year", "outcome")]
        return [*first, sample, _amount(row), row["response"], row["title"]]

    return ["report", "number", "year", "outcome", "failed", "main amount", "response", "title"], list(map(cells, rows))


def _brief_findings(rows: list[dict[str, Any]]) -> tuple[list[str], list[list[Any]]]:
    cells = [[row["report_id"], row["external_id"], row["finding"], _amount(row), row["condition"]] for row in rows]
    return ["report", "number", "finding", "main amount", "condition"], cells


def _marks(rows: dict[str, list[dict[str, Any]]], statement: int) -> Iterator[str]:
    def of(table: str) -> list[dict[str, Any]]:
        return [row for row in rows[table] if row["statement_id"] == statement]

    for row in of("register_amounts"):
        yield ", ".join([_amount(row, "value"), *(flag for flag in ("headline", "refund", "retold") if row[flag])])
    for row in of("register_samples"):
        yield f"sample: {row['failed']} of {row['size']} failed"
    for row in of("register_follow_ups"):
        yield f"follow-up: {row['status']}" + (f", {row['how_many']}" if row["how_many"] else "")
    for row in of("register_studies"):
        yield f"participants: {row['size'] or 'no number'}"
    for row in of("register_results"):
        told = [row["outcome"], row["direction"], row["effect"] and f"{row['measure']} {row['effect']:g}"]
        yield from filter(None, [", ".join(filter(None, told))])
    if kinds := of("register_deficiencies"):
        yield f"deficiencies: {', '.join(row['kind'] for row in kinds)}"
