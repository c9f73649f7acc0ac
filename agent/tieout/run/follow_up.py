"""A follow-up: a new run that inherits the subject, the scope and the auditor's decisions of a finished one."""

from tieout.contracts import layout
from tieout.contracts.errors import UsageError
from tieout.contracts.question import Earlier, Filters, Question
from tieout.contracts.report import Report
from tieout.contracts.scope import Scope
from tieout.corpus.reader import Corpus
from tieout.domain.answers import answer_kinds
from tieout.render.plain import to_plain_text
from tieout.run.edits import DROPPED, by_number
from tieout.run.folder import RunFolder


def inheritance(parent: RunFolder, filters: Filters, corpus: Corpus) -> tuple[Earlier, Filters]:
    """With `filters` and every report that the auditor has left out so far. Raises UsageError."""
    run = parent.run()
    if not (run.finished and parent.has(layout.QUESTION) and parent.has(layout.SCOPE)):
        raise UsageError(f"{parent.name} is {run.status}, and has no answer to follow. `tieout resume` carries it on.")
    question, scope = parent.read(layout.QUESTION, Question), parent.read(layout.SCOPE, Scope)
    _require_same_corpus(parent, scope, corpus)
    parts = parent.read(layout.REPORT, Report).parts if parent.has(layout.REPORT) else []
    about = next((part.about for part in reversed(parts) if part.about), [])
    is_topic = not question.parts or answer_kinds(corpus.domain).kind(question.parts[0].kind).reports == "topic"
    own = scope.chosen.get("1", scope.report_ids) if "1/whole" in scope.chosen else scope.report_ids
    studied = {one.report_id: one.findings or [] for one in scope.included if one.report_id in own}
    earlier = Earlier(
        question=run.question,
        found=run.status != "no_evidence",
        frame=question.frame,
        parts=question.parts,
        scope=(studied or question.within) if is_topic else question.within,
        about=about or (list(studied) if len(studied) == 1 else []),
    )
    dropped = [by_number(one.report_id) for one in scope.near_misses if one.reason == DROPPED]
    left_out = [name for name in (*run.filters.exclude, *dropped) if name not in filters.include]
    return earlier, filters.model_copy(update={"exclude": list(dict.fromkeys([*left_out, *filters.exclude]))})


def _require_same_corpus(parent: RunFolder, scope: Scope, corpus: Corpus) -> None:
    entries = [*scope.included, *scope.near_misses]
    there = corpus.query("SELECT id, external_id FROM reports", scope=[one.report_id for one in entries], whole=True)
    names = {row[0]: row[1] for row in there.rows}
    if any(names.get(one.report_id, one.external_id) != one.external_id for one in entries) or (entries and not names):
        raise UsageError(f"{parent.name} was asked of another corpus, {parent.run().corpus.label}. Name it with --db.")


def answer_text(folder: RunFolder) -> str | None:
    """A direct answer as plain text. None for a survey, and for a run with no report."""
    report = folder.read(layout.REPORT, Report) if folder.has(layout.REPORT) else None
    return to_plain_text(report) if report and report.parts else None
