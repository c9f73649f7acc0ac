"""Commands that make or carry on a run: ask, scope, resume, refresh and replay."""

import sys
from typing import TYPE_CHECKING, Any

import click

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

if TYPE_CHECKING:
    from tieout.contracts.question import Filters
    from tieout.contracts.run import Checkpoint, Run
    from tieout.contracts.scope import Scope
    from tieout.contracts.settings import Settings
    from tieout.corpus.reader import Corpus
    from tieout.run.folder import RunFolder

_SOURCES = 8
_FILTERS = ("include", "exclude", "states", "auditors", "report_types", "since", "until")

filter_options = options(
    click.option("--include", multiple=True, metavar="REPORT", help="Study this report too: its number or its id."),
    click.option("--exclude", multiple=True, metavar="REPORT", help="Leave this report out."),
    click.option("--state", "states", multiple=True, metavar="NAME", help="Only audits of this state."),
    click.option("--auditor", "auditors", multiple=True, metavar="NAME", help="Only reports by this auditor."),
    click.option("--type", "report_types", multiple=True, metavar="TYPE", help="Only reports of this type."),
    click.option("--since", metavar="DATE", help="Only reports published in or after this year, month or day."),
    click.option("--until", metavar="DATE", help="Only reports published up to and including it."),
)
style_option = click.option(
    "--style",
    type=click.Choice(["full", "brief", "program", "programme"]),
    metavar="[full|brief|program]",
    help="A full report, one page, or an audit program.",
)
_stop_option = click.option(
    "--stop-after",
    type=click.Choice(["question", "scope", "outline", "evidence"]),
    help="Stop there, so that the file can be edited before `resume`.",
)


@click.command()
@click.argument("question")
@click.option("--after", metavar="RUN", help="Ask a follow-up, which inherits that run's subject, scope and decisions.")
@click.option("--steer", is_flag=True, help="At a terminal, stop at the checkpoints even for a narrow question.")
@options(
    filter_options, style_option, _stop_option, corpus_options, runs_option, model_options, yes_option, json_option
)
def ask(
    question: str, after: str | None, steer: bool, stop_after: "Checkpoint | None", as_json: bool, **given: Any
) -> int:
    """Answer QUESTION: a narrow one directly, and a broad one in a cited report."""
    from tieout.contracts.settings import load_settings
    from tieout.corpus.reader import open_corpus
    from tieout.ingest.locate import with_corpus
    from tieout.run.driver import start
    from tieout.run.follow_up import answer_text
    from tieout.run.stored_settings import reopened

    filters = _filters(given)
    parent, settings = (
        reopened(after, given, afresh=True) if after else (None, with_corpus(load_settings(**given), tell))
    )
    pauses = _pauses(settings, stop_after)
    narrow = pauses if steer else [one for one in pauses if one == stop_after]
    with open_corpus(settings) as corpus:
        while True:
            folder = start(
                question, settings, filters, pause_at=pauses, pause_narrow_at=narrow, after=parent, corpus=corpus
            )
            code = _report(folder, _carry_on(folder, settings, corpus, stop_after), as_json)
            is_conversation = parent is not None or answer_text(folder) is not None
            if as_json or not (is_conversation and _attended(settings) and folder.run().finished):
                return code
            if not (question := _next_question()):
                return code
            parent, filters = folder, type(filters)()


def _next_question() -> str:
    try:
        return str(click.prompt("\nFollow-up (Enter to finish)", default="", show_default=False, err=True)).strip()
    except click.Abort:
        return ""


@click.command()
@click.argument("question")
@options(filter_options, corpus_options, runs_option, model_options, yes_option, json_option)
def scope(question: str, as_json: bool, **given: Any) -> int:
    """Show which reports QUESTION would study, and why."""
    from tieout.contracts.run import EXIT_CODES
    from tieout.contracts.settings import load_settings
    from tieout.corpus.reader import open_corpus
    from tieout.ingest.locate import with_corpus
    from tieout.run.scoping import scope_of

    filters = _filters(given)
    settings = with_corpus(load_settings(**given), tell)
    with open_corpus(settings) as corpus:
        found = scope_of(question, filters, settings, corpus, tell)
    if as_json:
        show_json(found.model_dump(mode="json"))
    else:
        from tieout.cli.dialogue import scope_lines

        show("\n".join(scope_lines(found) if found.included else [found.unmatched or "", *_searches(found)]))
    return 0 if found.included else EXIT_CODES["no_evidence"]


@click.command()
@click.argument("run")
@options(_stop_option, corpus_options, runs_option, model_options, yes_option, json_option)
def resume(run: str, stop_after: "Checkpoint | None", as_json: bool, **given: Any) -> int:
    """Carry on a stopped or killed RUN."""
    from tieout.corpus.reader import open_corpus
    from tieout.run import steering
    from tieout.run.derive import follow
    from tieout.run.folder import find_run
    from tieout.run.stored_settings import reopened, require_same_engine

    folder, settings = reopened(run, given)
    if (state := folder.run()).finished:
        tell(f"The run has already ended: {state.status}.")
        return _report(folder, state, as_json)
    require_same_engine(state, given["model"])
    if stop_after:
        steering.require_ahead(folder, stop_after)
    with open_corpus(settings) as corpus:
        if state.repeats:
            parent = find_run(str(state.parent), settings.runs)
            return _report(folder, follow(folder, parent, settings, corpus, tell), as_json)
        with folder.locked():
            folder.update(pause_at=_pauses(settings, stop_after), pause_narrow_at=None)
        if state.waiting_at and not _attended(settings):
            steering.approve(folder, corpus)
        return _report(folder, _carry_on(folder, settings, corpus, stop_after), as_json)


@click.command()
@click.argument("run")
@options(style_option, corpus_options, runs_option, model_options, yes_option, json_option)
def refresh(run: str, as_json: bool, **given: Any) -> int:
    """Repeat RUN on today's corpus, and say what is new, gone and changed."""
    from tieout.corpus.reader import open_corpus
    from tieout.run.derive import compare, follow, repeat, revise_again
    from tieout.run.driver import advance
    from tieout.run.stored_settings import reopened

    parent, settings = reopened(run, given, afresh=True)
    with open_corpus(settings) as corpus:
        folder = repeat(parent, settings, corpus)
        state = follow(folder, parent, settings, corpus, tell)
        if revision := revise_again(folder, parent, settings):
            tell("The refresh brought back statements that a reviewer had challenged. Revising them.")
            folder, state = revision, advance(revision, settings, tell=tell, corpus=corpus)
    if not state.finished:
        return _report(folder, state, as_json)
    changes = compare(parent, folder)
    if not as_json:
        for name in ("new", "gone", "changed"):
            for entry in getattr(changes, name):
                show(f"{name:8}[Report {entry.report_id}] {entry.external_id}  {entry.title}")
        for theme in changes.themes:
            before = f"was in {theme.before}" if theme.before else "was not among the leading themes"
            show(f"theme   {theme.heading}: {before}, now {f'in {theme.after}' if theme.after else 'not among them'}")
        show(f"Reports: {len(changes.new)} new, {len(changes.gone)} gone, {len(changes.changed)} changed.")
    return _report(folder, state, as_json, **changes.model_dump(mode="json"))


@click.command()
@click.argument("run")
@options(corpus_options, runs_option, json_option)
def replay(run: str, as_json: bool, **given: Any) -> int:
    """Make a finished RUN again from its recorded model calls, with no endpoint."""
    from tieout.contracts import layout
    from tieout.corpus.reader import open_corpus
    from tieout.run.derive import follow, repeat
    from tieout.run.stored_settings import reopened

    parent, settings = reopened(run, given)
    with open_corpus(settings) as corpus:
        folder = repeat(parent, settings, corpus, replay=True)
        state = follow(folder, parent, settings, corpus, tell)
    before, after = (one.text(layout.REPORT) if one.has(layout.REPORT) else None for one in (parent, folder))
    same = before == after and state.status == parent.run().status
    tell("The replay gave the same result." if same else "The replay did NOT give the same result.")
    return _report(folder, state, as_json, same=same) or int(not same)


def _filters(given: dict[str, Any]) -> "Filters":
    from tieout.contracts.question import make_filters

    values = {name: given.pop(name) for name in _FILTERS}
    for name in ("include", "exclude"):
        values[name] = [one.strip() for value in values[name] for one in value.split(",") if one.strip()]
    return make_filters(**values)


def _attended(settings: "Settings") -> bool:
    return not settings.yes and sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def _pauses(settings: "Settings", stop_after: "Checkpoint | None") -> list["Checkpoint"]:
    from tieout.contracts.run import CHECKPOINTS

    return [checkpoint for checkpoint in CHECKPOINTS if checkpoint == stop_after or _attended(settings)]


def _carry_on(
    folder: "RunFolder",
    settings: "Settings",
    corpus: "Corpus",
    stop_after: "Checkpoint | None",
) -> "Run":
    from tieout.run.driver import advance

    while True:
        run = advance(folder, settings, tell=tell, corpus=corpus)
        if run.waiting_at is None or run.waiting_at == stop_after:
            return run
        from tieout.cli.dialogue import decide

        if not decide(folder, corpus, run.waiting_at):
            return folder.run()


def _searches(found: "Scope") -> list[str]:
    return ["Searches tried:", *(f"  {search.text}  ({search.hits:,} found)" for search in found.searches)]


def _answer_lines(folder: "RunFolder", answer: str) -> list[str]:
    """The answer, how the question was read, and the sources."""
    from tieout.contracts import layout
    from tieout.contracts.report import Report
    from tieout.render.text import one_line

    report = folder.read(layout.REPORT, Report)
    sources = [f"[Report {one.report_id}] {one.external_id}  {one.title}" for one in report.sources]
    more = [f"… and {len(sources) - _SOURCES} more, in the report."] if sources[_SOURCES:] else []
    notes = [one_line(line) for line in (*report.sections[-1].notes, *sources[:_SOURCES], *more)]
    return [*map(one_line, report.notices), "", answer, "", *notes, ""]


def _report(folder: "RunFolder", run: "Run", as_json: bool, **more: object) -> int:
    from tieout.contracts import layout
    from tieout.contracts.run import EXIT_CODES
    from tieout.contracts.scope import Scope
    from tieout.run.edits import CHECKPOINT_FILES
    from tieout.run.follow_up import answer_text

    for role, usage in run.usage.items():
        cost = "" if usage.cost is None else f", cost {usage.cost:.4f}"
        tell(f"{role}: {usage.calls} calls, {usage.input_tokens:,} tokens read, {usage.output_tokens:,} written{cost}")
    answer = answer_text(folder) if run.finished else None
    lines = [f"{run.status}: {run.reason}" if run.reason else run.status]
    lines += [f"answered: {run.answered}"] if run.answered else []
    if answer is not None:
        lines[:0] = _answer_lines(folder, answer)
    report = folder.path / layout.MARKDOWN if run.finished and folder.has(layout.MARKDOWN) else None
    if run.status == "no_evidence":
        lines += _searches(folder.read(layout.SCOPE, Scope))
    elif run.waiting_at:
        lines.append(f"Edit {folder.path / CHECKPOINT_FILES[run.waiting_at]} if you wish.")
    if not run.finished:
        lines.append(f"Carry on with: tieout resume {folder.path}")
    lines += [str(report), str(folder.path / layout.HTML)] if report else [f"Run: {folder.path}"] * run.finished
    if as_json:
        tell("\n".join(lines))
        outcome = {"status": run.status, "answered": run.answered, "report": report and str(report)}
        show_json({"run": str(folder.path), **outcome, "answer": answer, "reason": run.reason, **more})
    else:
        show("\n".join(lines))
    return EXIT_CODES[run.status]
