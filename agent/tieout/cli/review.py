"""Commands that read runs: runs, trace and verify."""

import textwrap
from typing import TYPE_CHECKING, Any

import click

from tieout.cli.shell import corpus_options, json_option, options, runs_option, show, show_json

if TYPE_CHECKING:
    from tieout.contracts.trace import Link

_WIDTH = 110
_LONGEST_VALUE = 160
_LONGEST_SQL = 700


@click.command()
@options(runs_option, json_option)
def runs(as_json: bool, **given: Any) -> None:
    """List runs, newest first."""
    from tieout.contracts.settings import load_settings
    from tieout.run.folder import BadFile, list_runs

    listed = []
    for folder in list_runs(load_settings(**given).runs):
        try:
            run = folder.run()
            row = {
                "status": folder.status(),
                "answered": run.answered,
                "started": run.started,
                "question": run.question,
            }
        except BadFile as error:
            row = {"status": "unreadable", "answered": None, "started": "", "question": str(error)}
        listed.append({"run": str(folder.path), **row})
    if as_json:
        show_json(listed)
        return
    for row in listed:
        answered = f"  (answered: {row['answered']})" if row["answered"] else ""
        show(f"{row['status']:12}{row['run']}\n{'':12}{str(row['question'])[:_WIDTH]}{answered}")
    if not listed:
        show("No runs yet. Start one with `tieout ask`.")


@click.command()
@click.argument("run")
@click.argument("claim")
@options(runs_option, json_option)
def trace(run: str, claim: str, as_json: bool, **given: Any) -> None:
    """Follow CLAIM, an id or words from it, to its quotation, row, SQL and task. Needs no database."""
    from tieout.contracts.settings import load_settings
    from tieout.run.folder import open_run
    from tieout.run.trace import trace as follow

    with open_run(run, load_settings(**given).runs) as folder:
        chain = follow(folder, claim)
    if as_json:
        show_json(chain.model_dump(mode="json"))
        return
    _field("Claim", f"{chain.claim.id} ({chain.claim.kind}), under “{chain.section}”")
    _field("", chain.claim.text)
    _field("Checks", ", ".join(chain.checks) + ("; also judged by a model" if chain.judged else ""))
    for number, link in enumerate(chain.links):
        show()
        _link(link)
        following = chain.links[number + 1 : number + 2]
        if not following or following[0].query_id != link.query_id:
            sql = textwrap.shorten(link.sql, _LONGEST_SQL, placeholder=" ...")
            _field("SQL", f"{sql}  (as executed: queries/{link.query_id}.sql)")
            _field("Task", f"{link.task.task_id}, {link.task.role}: {link.task.title}")


def _link(link: "Link") -> None:
    if piece := link.evidence:
        page = f", page {piece.page}" if piece.page else ""
        source = f" {link.source.title} ({link.source.external_id})" if link.source else ""
        _field("Source", f"[Report {piece.report_id}]{source}{page}")
        _field("Quotation", piece.context.replace(piece.quote, f">>{piece.quote}<<", 1))
        _field("Stored at", f"{piece.table}.{piece.column}, id {piece.row_id}, characters {piece.start}-{piece.end}")
    if metric := link.metric:
        _field("Metric", f"{metric.id}, {metric.label}: {metric.value}")
        for counted in link.counted:
            _field("", f"[Report {counted.report_id}] {counted.quote}")
    values = (
        f"{name}={textwrap.shorten(str(value), _LONGEST_VALUE, placeholder='...')}" for name, value in link.row.items()
    )
    _field("Row", "; ".join(values))


def _field(name: str, text: str) -> None:
    wrapper = textwrap.TextWrapper(_WIDTH, f"{name:11}", " " * 11, break_on_hyphens=False)
    show(wrapper.fill(" ".join(text.split())))


@click.command()
@click.argument("run")
@options(corpus_options, runs_option, json_option)
def verify(run: str, as_json: bool, **given: Any) -> int:
    """Run the queries of RUN again and re-check every claim, with no model. RUN may be a zip."""
    from tieout.contracts.settings import load_settings
    from tieout.run.folder import open_run
    from tieout.run.verify import verify as rederive

    settings = load_settings(**given)
    with open_run(run, settings.runs) as folder:
        found = rederive(folder, settings, db=given["db"])
    if as_json:
        show_json(found.model_dump(mode="json"))
    else:
        for line in (*found.problems, *(f"Not checked: {note}" for note in found.unchecked)):
            show(line)
        whole = "Every check that could be made holds." if found.unchecked else "Every query, quotation and claim ties."
        show(f"ok: {whole}" if found.ok else f"NOT ok. Problems: {len(found.problems)}.")
    return 0 if found.ok else 1
