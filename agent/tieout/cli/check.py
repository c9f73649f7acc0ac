"""tieout check."""

from pathlib import Path

import click

from tieout.cli.shell import corpus_options, json_option, model_options, show, show_json, tell


@click.command("check")
@click.argument("file", type=click.Path(path_type=Path))
@corpus_options
@model_options
@json_option
def check(file: Path, as_json: bool, **given: object) -> None:
    """Check claims that someone else wrote against the reports that they cite.

    FILE is a Markdown or Word draft with [Report N] citations, or JSON Lines of {"id", "claim"} with either
    "external_id" and "finding_index" or "evidence". Exits with 1 if any claim is unsupported.
    """
    from tieout.contracts.settings import load_settings
    from tieout.run.check import check_file

    results = check_file(file, load_settings(**given), tell)
    failed = sum(not result.supported for result in results)
    if as_json:
        show_json([result.model_dump() for result in results])
    else:
        for result in results:
            verdict = "UNSUPPORTED" if not result.supported else "judged" if result.judged else "tied"
            show(f"{result.id}  {verdict}  {' '.join(result.claim.split())}")
            for problem in result.problems:
                show(f"    Fault: {' '.join(problem.split())}")
            if result.passage:
                where = f" [Report {result.report_id}]" if result.report_id else ""
                label = "Passage" if result.supported else "Nearest"
                page = f", page {result.page}" if result.page else ""
                show(f"    {label}{where}{page}: {' '.join(result.passage.split())}")
            show()
        show(f"{len(results) - failed} of {len(results)} supported.")
    if failed:
        raise click.exceptions.Exit(1)
