"""`tieout batch`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tieout.cli.ask import style_option
from tieout.cli.shell import (
    corpus_options,
    json_option,
    model_options,
    options,
    runs_option,
    show,
    show_json,
    tell,
    yes_option,
)
from tieout.contracts.errors import UsageError

if TYPE_CHECKING:
    from tieout.contracts.batch import Entry, Item


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--from-keywords", type=click.IntRange(min=1), metavar="N", help="Add the corpus's N commonest topics.")
@click.option("--dry-run", is_flag=True, help="List the questions, and run none.")
@click.option("--workers", type=click.IntRange(min=1), default=2, show_default=True, help="How many runs at a time.")
@click.option("--calls-per-minute", type=float, metavar="N", help="The most model calls, for all runs together.")
@options(style_option, corpus_options, runs_option, model_options, yes_option, json_option)
def batch(
    file: Path | None, from_keywords: int | None, dry_run: bool, workers: int, as_json: bool, **given: Any
) -> int:
    """Make a report for each question in FILE: one to a line, or a CSV or Excel sheet with options."""
    if not file and not from_keywords:
        raise UsageError("Give a FILE of questions, or --from-keywords N.")
    from tieout.contracts.settings import load_settings
    from tieout.corpus.reader import open_corpus
    from tieout.ingest.locate import with_corpus
    from tieout.run.batch import batch_folder, run_batch
    from tieout.run.batch_questions import propose_questions, read_questions

    items, warnings = read_questions(file) if file else ([], [])
    for warning in warnings:
        tell(warning)
    settings = with_corpus(load_settings(**given), tell)
    with open_corpus(settings) as corpus:
        items += propose_questions(corpus, from_keywords) if from_keywords else []
    if dry_run:
        return _list(items, as_json)
    if settings.model:
        from tieout.run.driver import require_usable

        require_usable(settings)
    place = batch_folder(file, settings.runs)
    return _sum_up(run_batch(items, place, settings, workers, tell).entries, place, as_json)


def _list(items: "list[Item]", as_json: bool) -> int:
    if as_json:
        show_json([item.model_dump(mode="json", exclude_defaults=True) for item in items])
    else:
        show("\n".join(f"# {item.problem}" if item.problem else item.question for item in items))
    return int(any(item.problem for item in items))


def _sum_up(entries: "list[Entry]", place: Path, as_json: bool) -> int:
    from tieout.contracts.run import EXIT_CODES
    from tieout.run.batch import INDEX, TABLE

    counts = Counter(entry.status for entry in entries)
    if as_json:
        runs = [
            {
                "question": one.item.question,
                "run": str(run) if run.is_dir() else None,
                "status": one.status,
                "answered": one.answered,
                "reason": one.reason,
            }
            for one in entries
            for run in [place / str(one.run)]
        ]
        show_json({"index": str(place / INDEX), "csv": str(place / TABLE), "runs": runs})
    else:
        show(", ".join(f"{count} {status}" for status, count in counts.most_common()))
        if short := sum(entry.answered in ("partly", "no") for entry in entries):
            show(f"Not answered, or only in part: {short}")
        show(f"{place / INDEX}\n{place / TABLE}")
    return EXIT_CODES["stopped" if counts["stopped"] else "failed" if counts["failed"] else "passed"]
