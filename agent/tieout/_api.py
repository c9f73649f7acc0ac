"""The public functions. Each imports what it needs when called, so that `import tieout` is quick."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

if TYPE_CHECKING:
    from tieout.contracts.corpus import Ingested
    from tieout.contracts.evaluation import CheckedClaim, Verification
    from tieout.contracts.question import Filters
    from tieout.contracts.scope import Scope
    from tieout.contracts.settings import Settings
    from tieout.contracts.trace import Trace
    from tieout.run.folder import RunFolder


class _Options(TypedDict, total=False):
    """A setting that is not given comes from TIEOUT_* variables or tieout.toml, as on the command line."""

    db: str | Path | None
    catalog: str | Path | None
    domain: str | Path | None
    vocabulary: str | Path | None
    runs: str | Path | None
    model: str | None
    base_url: str | None
    api_key: str | None


class _Question(_Options, total=False):
    include: Sequence[str | int]
    exclude: Sequence[str | int]
    states: Sequence[str]
    auditors: Sequence[str]
    report_types: Sequence[str]
    since: str | int | None
    until: str | int | None


@dataclass(frozen=True)
class Answer:
    run: Path
    """The run folder."""
    status: Literal["passed", "failed", "no_evidence", "stopped"]
    report: Path | None
    """report.md, where one was written. report.html and report.json are beside it."""
    reason: str | None
    """Why the status is not `passed`."""
    answered: Literal["yes", "partly", "no"] | None = None
    """None only for a run that stopped."""
    text: str | None = None
    """A narrow question's answer, as plain text with its citations."""


def ask(
    question: str,
    *,
    style: Literal["full", "brief", "program", "programme"] | None = None,
    after: Answer | str | Path | None = None,
    **options: Unpack[_Question],
) -> Answer:
    """A whole run, with no checkpoints. How it ended is its status: only bad input raises.

    `after` makes it a follow-up to that run, whose corpus and model it uses unless others are given.
    """
    from tieout.contracts import layout
    from tieout.corpus.reader import open_corpus
    from tieout.run.driver import advance, start
    from tieout.run.follow_up import answer_text

    earlier = after.run if isinstance(after, Answer) else after
    filters, settings, parent = _framed({**options, "style": style}, earlier)
    with open_corpus(settings) as corpus:
        folder = start(question, settings, filters, corpus=corpus, after=parent)
        run = advance(folder, settings, corpus=corpus)
    assert run.status != "running"
    report = folder.path / layout.MARKDOWN if run.finished and folder.has(layout.MARKDOWN) else None
    return Answer(folder.path, run.status, report, run.reason, run.answered, answer_text(folder))


def scope(question: str, **options: Unpack[_Question]) -> Scope:
    """The reports that a question would study, and the near misses, each with its reason."""
    from tieout.corpus.reader import open_corpus
    from tieout.run.scoping import scope_of

    filters, settings, _ = _framed({**options})
    with open_corpus(settings) as corpus:
        return scope_of(question, filters, settings, corpus)


def ingest(*paths: str | Path, **options: Unpack[_Options]) -> Ingested:
    """Add the reports in files, folders and archives. What cannot be read is listed, and the rest loads."""
    from contextlib import nullcontext

    from tieout.contracts.settings import load_settings
    from tieout.ingest.load import ingest as load
    from tieout.llm.client import connect

    settings = load_settings(**options)
    with connect(settings, None) if settings.model else nullcontext() as model:
        return load(paths, settings, model=model)


def trace(run: str | Path, claim: str, **options: Unpack[_Options]) -> Trace:
    """From a claim's id, or words from it, to its quotations, rows, SQL and tasks."""
    from tieout.contracts.settings import load_settings
    from tieout.run.folder import open_run
    from tieout.run.trace import trace as follow

    with open_run(run, load_settings(**options).runs) as folder:
        return follow(folder, claim)


def verify(run: str | Path, **options: Unpack[_Options]) -> Verification:
    """Run a finished run's queries again and re-check every claim, with no model."""
    from tieout.contracts.settings import load_settings
    from tieout.run.folder import open_run
    from tieout.run.verify import verify as rederive

    settings = load_settings(**options)
    with open_run(run, settings.runs) as folder:
        return rederive(folder, settings, db=settings.db if options.get("db") else None)


def check(file: str | Path, **options: Unpack[_Options]) -> list[CheckedClaim]:
    """Check the claims in a Markdown, Word or JSON Lines file that someone else wrote."""
    from tieout.contracts.settings import load_settings
    from tieout.run.check import check_file

    return check_file(Path(file), load_settings(**options))


def _framed(options: dict[str, object], after: str | Path | None = None) -> tuple[Filters, Settings, RunFolder | None]:
    from tieout.contracts.question import Filters, make_filters
    from tieout.contracts.settings import load_settings
    from tieout.ingest.locate import with_corpus
    from tieout.run.stored_settings import reopened

    filters = make_filters(**{name: options.pop(name, None) for name in Filters.model_fields})
    if after is None:
        return filters, with_corpus(load_settings(**options)), None
    parent, settings = reopened(after, options, afresh=True)
    return filters, settings, parent
