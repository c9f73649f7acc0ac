"""Re-deriving a finished report from the database, with no model.

Hashes show careless changes only, since whoever edits a file can recompute them. So each link is checked against
the one before it: page, report, draft, claim, evidence or metric, recorded result, database.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tieout.contracts import layout
from tieout.contracts.corpus import Source
from tieout.contracts.dossier import Dossier
from tieout.contracts.errors import TieoutError, UsageError
from tieout.contracts.evaluation import Fault, Verification
from tieout.contracts.outline import Outline
from tieout.contracts.report import Report
from tieout.contracts.run import Run
from tieout.contracts.scope import Sources
from tieout.contracts.settings import Settings
from tieout.contracts.task import Task
from tieout.corpus.lookups import sources_from
from tieout.corpus.reader import Corpus, open_corpus
from tieout.domain.folder import Domain
from tieout.evidence.checks import check_report
from tieout.evidence.citations import uncited
from tieout.evidence.gate import Returned, as_evidence, refusal
from tieout.render.html import to_html
from tieout.render.markdown import to_markdown
from tieout.roles.desk import query_id
from tieout.roles.report_writer import BuiltinAuthor, notes_of, write
from tieout.roles.report_writer.direct import write_answer
from tieout.roles.report_writer.direct.notes import answer_notes
from tieout.run.direct import material_of
from tieout.run.folder import BadFile, RunFolder
from tieout.run.job import Inputs
from tieout.run.ledger import stored_cells
from tieout.run.producer import producer
from tieout.run.publish import final_report
from tieout.run.requery import Difference, differences
from tieout.run.stored_settings import domain_of, settings_of

ALTERED = "The run was altered: "
CHANGED = "The corpus has changed since the run: "
REREAD = "The reading has changed since the run: "

_MATTERS_OF_READING = (
    "amounts",
    "roles",
    "hedges",
    "outcome",
    "recommendation",
    "reach",
    "support",
    "wording",
    "length",
    "repetition",
    "totals",
)
"""Checks that rest on word lists. A later version may read a sentence more strictly, and that is no alteration."""


@dataclass(frozen=True)
class _Record:
    folder: RunFolder
    run: Run
    dossier: Dossier
    sources: dict[int, Source]
    domain: Domain

    @cached_property
    def same_producer(self) -> bool:
        return self.run.producer == producer(self.domain)


def verify(folder: RunFolder, given: Settings, *, db: str | None = None) -> Verification:
    """`db` names the corpus for this command. Only for a zip is a corpus out of reach no problem in itself."""
    run = _finished(folder)
    settings = settings_of(run, given, db=db)
    altered = list(_hashes(folder, run))
    unchecked: list[str] = []
    if settings.vocabulary and not settings.vocabulary.is_dir():
        unchecked.append(f"The run's vocabulary, {settings.vocabulary}, is not here. The built-in one stood in.")
        settings = settings.model_copy(update={"vocabulary": None})
    try:
        if not folder.has(layout.REPORT):
            raise BadFile(f"{layout.REPORT} is missing.")
        sources = {source.report_id: source for source in folder.read(layout.SOURCES, Sources).sources}
        record = _Record(folder, run, folder.dossier(), sources, domain_of(run, settings))
        untied, left_open = _ties(record)
        altered += [*_results(record), *_metrics(record), *untied, *_drafts(record)]
        altered += _remade(record) if record.same_producer else _pages(record)
    except BadFile as error:
        return Verification(ok=False, problems=[ALTERED + one for one in (*altered, str(error))], altered=True)
    unchecked += left_open
    try:
        reached = open_corpus(settings)
    except TieoutError as error:
        if db:
            raise
        problems = [ALTERED + one for one in dict.fromkeys(altered)]
        (unchecked if folder.bundled else problems).append(
            "The queries were not run again, nor the quotations compared with the stored reports, because the corpus"
            f" is out of reach. {error} Name it with --db."
        )
        return Verification(ok=not problems, problems=problems, altered=bool(altered), unchecked=unchecked)
    with reached as opened:
        return _verdict(record, opened, altered, unchecked)


def _finished(folder: RunFolder) -> Run:
    run = folder.run()
    if not run.finished:
        raise UsageError(f"{folder.name} is {run.status}, and has no report to verify. `tieout resume` carries it on.")
    if not folder.has(layout.REPORT) and not any(
        task.kind == "evaluation" and task.status == "done" for task in folder.tasks()
    ):
        raise UsageError(f"{folder.name} ended as {run.status}, with no report to verify.")
    return run


def _verdict(record: _Record, corpus: Corpus, altered: list[str], unchecked: list[str]) -> Verification:
    """Adds to what the files showed. A difference from the corpus is an alteration, unless something else changed."""
    moved = corpus.fingerprint != record.run.corpus.fingerprint
    same_guard = record.same_producer and not moved and corpus.label == record.run.corpus.label
    found = list(_against(record, corpus, moved, same_guard))
    # A report that has changed is read anew, and that is no change of the reading.
    same_reports = not moved or all(one.reread for one in found)
    changed: list[str] = []
    reread: list[str] = []
    for one in found:
        (reread if one.reread and same_reports else changed if moved else altered).append(f"{one.message}.")
    if moved:
        unchecked.append(
            "The corpus has changed since the run, and the scope may differ now. `tieout refresh` shows how."
        )
    problems = [ALTERED + one for one in dict.fromkeys(altered)] + [CHANGED + one for one in changed]
    # A later reader is expected to differ. A correction or a model's reading is news that the report should follow.
    (problems if record.same_producer else unchecked).extend(REREAD + one for one in reread)
    return Verification(
        ok=not problems,
        problems=problems,
        altered=bool(altered),
        corpus_changed=moved,
        reading_changed=bool(reread),
        unchecked=unchecked,
    )


def _ties(record: _Record) -> tuple[list[str], list[str]]:
    """The claims that do not tie, and what cannot be settled because another version wrote the report."""
    faults = _faults(record)
    doubts = [fault for fault in faults if not record.same_producer and fault.check in _MATTERS_OF_READING]
    untied = [f"{f.claim_id or 'the report'} does not tie: {f.message}" for f in faults if f not in doubts]
    if record.same_producer:
        return untied, []
    return untied, [
        "Another version of Tieout or of its vocabulary wrote this report, so it was not made again for comparison."
        " Its citations, quotations, figures, counts and names were checked, and found in both pages.",
        *(f"Read {f.claim_id}, whose wording this version would send back: {f.message}" for f in doubts),
    ]


def _hashes(folder: RunFolder, run: Run) -> Iterator[str]:
    now = folder.hashes()
    for name in sorted(now.keys() | run.hashes.keys()):
        if name not in now:
            yield f"{name} is missing."
        elif name not in run.hashes:
            yield f"{name} was added."
        elif now[name] != run.hashes[name]:
            yield f"{name} does not match its hash."


def _results(record: _Record) -> Iterator[str]:
    """Evidence and sources against the recorded results."""
    dossier, folder = record.dossier, record.folder
    for name in map(query_id, range(1, len(dossier.queries) + 1)):
        if name not in dossier.queries:
            yield f"{layout.query(name)} is missing."
    for query in dossier.queries.values():
        if folder.text(layout.executed_sql(query.id)).strip() != query.executed_sql.strip():
            yield f"{layout.executed_sql(query.id)} is not the SQL that {layout.query(query.id)} records."
    returned, scope = Returned(dossier.queries.values()), dossier.scope.report_ids
    for piece in dossier.evidence.values():
        texts = returned.beside(piece.query_id, piece.row_id)
        if piece.report_id not in scope:
            yield f"evidence {piece.id} is from Report {piece.report_id}, which is out of scope."
        if not any(text[piece.start : piece.end] == piece.quote and piece.context in text for text in texts):
            yield f"evidence {piece.id} is not in row {piece.row_id} as query {piece.query_id} returned it."
    yield from _source_details(record)


def _source_details(record: _Record) -> Iterator[str]:
    dossier, folder = record.dossier, record.folder
    recorded = [dossier.queries.get(name) for name in folder.read(layout.SOURCES, Sources).queries]
    try:
        reports, tags = (query for query in recorded if query and query.scoped)
        derived = {source.report_id: source for source in sources_from(reports, tags, record.domain)}
    except (ValueError, KeyError, TypeError):
        derived = {}
    if derived != record.sources:
        yield f"{layout.SOURCES} is not what its queries returned."
    if {entry.report_id: (entry.external_id, entry.title) for entry in dossier.scope.included} != {
        source.report_id: (source.external_id, source.title) for source in record.sources.values()
    }:
        yield f"the reports in {layout.SCOPE} are not those that were studied."
    for source in dossier.report.sources:
        if source != record.sources.get(source.report_id):
            yield f"the details of Report {source.report_id} are not those that were retrieved."


def _metrics(record: _Record) -> Iterator[str]:
    for metric in record.dossier.report.metrics:
        query = record.dossier.queries.get(metric.query_id)
        if query is None or metric.column not in query.columns or not 0 <= metric.row < len(query.rows):
            yield f"metric {metric.id} names no cell of a recorded query."
        elif (value := query.rows[metric.row][query.columns.index(metric.column)]) != metric.value:
            yield f"metric {metric.id} is {metric.value}, and query {query.id} gives {value}."


def _faults(record: _Record) -> list[Fault]:
    dossier = record.dossier
    read_as = dossier.evaluations[-1].registered if dossier.evaluations else {}
    faults, _ = check_report(dossier.report, dossier.evidence, record.sources, record.domain, read_as)
    # What a failed report already declares about itself as a whole is no alteration.
    declared = dossier.evaluations[-1].faults if dossier.evaluations and dossier.report.status == "failed" else []
    return [fault for fault in faults if fault.claim_id or fault not in declared]


def _drafts(record: _Record) -> Iterator[str]:
    """The report is the last draft, and a revision changed only what it was sent."""
    report, drafts = record.dossier.report, record.folder.drafts()
    if not drafts or len(drafts) != len(record.dossier.evaluations):
        raise BadFile("drafts/ and evaluations/ do not hold one of each for every cycle.")
    if report.status != record.run.status:
        yield f"{layout.REPORT} says {report.status}, and {layout.RUN} says {record.run.status}."
    if report.answered != record.run.answered:
        yield f"{layout.REPORT} and {layout.RUN} differ on whether the question was answered."
    yield from _unlike(report, drafts[-1], "the last draft", {removed.id for removed in report.removed})
    for task in record.folder.tasks():
        if task.kind == "report_revision" and task.cycle and 1 < task.cycle <= len(drafts):
            before, after = drafts[task.cycle - 2 : task.cycle]
            sent = {fault.claim_id for fault in task.faults}
            sent |= {one.claim_id for one in after.revisions if one.cycle == task.cycle and one.recounted}
            added = {claim.id for claim in after.statements()} - {claim.id for claim in before.statements()}
            yield from _unlike(after, before, f"draft {task.cycle - 1}", sent | added)


def _unlike(report: Report, other: Report, name: str, excused: set[str] | set[str | None]) -> Iterator[str]:
    ours, theirs = (
        {claim.id: (claim.text, claim.evidence, claim.metrics) for claim in one.statements()} for one in (report, other)
    )
    for claim_id in dict.fromkeys([*ours, *theirs]):
        if claim_id not in excused and ours.get(claim_id) != theirs.get(claim_id):
            yield f"{claim_id} is not as {name} has it."


def _remade(record: _Record) -> Iterator[str]:
    """With the code that wrote the report, all that code wrote can be written again."""
    folder, dossier = record.folder, record.dossier
    drafts = folder.drafts()
    if final_report(drafts[-1], dossier.evaluations[-1], record.sources) != dossier.report:
        yield f"{layout.REPORT} is not what the last draft and its evaluation come to."
    writing = [task for task in folder.tasks() if task.role == "report_writer"]
    if not writing:
        raise BadFile("tasks/ holds no task of the report writer.")
    try:
        notes, outline, again = _written_again(record, drafts[-1], writing[0], writing[-1])
        if {section.id: section.notes for section in drafts[-1].sections if section.notes} != notes:
            yield "the report's notes are not what the run's files say."
        if (drafts[-1].title, drafts[-1].question) != (outline.title, record.run.question):
            yield "the report's title or question is not the run's."
        if record.run.settings.get("model") is None and _without_notes(drafts[0]) != _without_notes(again):
            yield from _unlike(drafts[0], again, f"the built-in writer, given {layout.ANALYSIS},", set())
            yield "the first draft is not what the built-in writer makes of the analysis."
        for text in sorted(_uncited(drafts[-1]) - _uncited(again) - {one.title for one in outline.chapters}):
            if re.search(r"[\d$]", text) and text not in record.run.question and not _about_a_gap(text, dossier):
                yield f"“{text}” is not a title or label that the run's files give."
        if (drafts[-1].notices, drafts[-1].date) != (again.notices, again.date):
            yield "the report's notices or date are not the run's."
        pages = {layout.MARKDOWN: to_markdown(dossier), layout.HTML: to_html(dossier)}
    except (KeyError, IndexError) as error:
        raise BadFile(f"the run's files refer to {error}, which none of them holds.") from None
    for name, page in pages.items():
        if folder.text(name) != page:
            yield f"{name} is not what {layout.REPORT} gives."


def _written_again(
    record: _Record, draft: Report, first: Task, last: Task
) -> tuple[dict[str, list[str]], Outline, Report]:
    """The last draft's notes, the outline, and the first draft as the built-in writer makes it."""
    opening, closing = Inputs(record.folder, first), Inputs(record.folder, last)
    if first.direct:
        answer = material_of(closing, record.domain)
        return answer_notes(draft, answer), answer.outline, write_answer(material_of(opening, record.domain))
    material = closing.material()
    again = write(opening.material(), record.domain, BuiltinAuthor())
    return notes_of(draft, material, record.domain), material.outline, again


def _without_notes(draft: Report) -> object:
    """A run that revises another has its first draft, and later decisions to disclose."""
    return draft.model_dump(exclude={"sections": {"__all__": {"notes"}}})


def _uncited(report: Report) -> set[str]:
    """The titles and labels, which no check reads."""
    texts = {section.title for section in report.sections if not section.evidence}
    texts |= {claim.label or "" for claim in report.statements()}
    for table in report.tables:
        texts |= {table.title, *table.columns, *(cell.text for row in table.rows for cell in row if cell.id is None)}
    return texts


def _about_a_gap(title: str, dossier: Dossier) -> bool:
    return any(gap.missing == title for gap in dossier.evaluations[0].gaps)


def _pages(record: _Record) -> Iterator[str]:
    """Whatever the layout was, each statement stands in the pages, and they hold no amount or citation of their own."""

    def words(text: str) -> str:
        return " ".join(re.findall(r"[^\W_]+", re.sub(r"\(pp?\. [\d, ]+\)", " ", text)))

    folder = record.folder
    markdown = html.unescape(folder.text(layout.MARKDOWN).replace("\\", ""))
    page = html.unescape(re.sub(r"(?s)<(script|style)\b.*?</\1>|<[^>]*>", " ", folder.text(layout.HTML)))
    known = " ".join(folder.text(name) for name in folder.files() if name.startswith(("report.json", "scope", "eval")))
    for name, text, shown in ((layout.MARKDOWN, markdown, str), (layout.HTML, page, uncited)):
        held = words(text if shown is str else re.sub(r"\[?\s*Report \d+[^]<]{0,20}\]", " ", text))
        for claim in record.dossier.report.statements():
            if words(shown(claim.text)) not in held:
                yield f"{claim.id} is not in {name} as {layout.REPORT} has it."
        for figure in dict.fromkeys(re.findall(r"\$\d[\d,.]*\d|\$\d|\[Report \d+\]", text)):
            if figure not in known:
                yield f"{name} has {figure}, which {layout.REPORT} has not."


def _against(record: _Record, corpus: Corpus, moved: bool, same_guard: bool) -> Iterator[Difference]:
    """The recorded results and the evidence against the database."""
    dossier, scope = record.dossier, record.dossier.scope.report_ids
    # The searches for the scope see the whole corpus, and so differ whenever it has grown.
    queries = [query for query in dossier.queries.values() if query.scoped or not moved]
    yield from differences(queries, corpus, scope, record.run, same_guard=same_guard).values()
    returned, cells = Returned(dossier.queries.values()), stored_cells(corpus, dossier.evidence.values(), scope)
    for piece in dossier.evidence.values():
        cell = cells.get((piece.table, piece.column, piece.row_id))
        if (reason := refusal(piece, cell, returned, scope)) or cell is None:
            yield Difference(f"evidence {piece.id} (Report {piece.report_id}): {reason}")
            continue
        stored = as_evidence(piece, cell, piece.id).model_copy(update={"context": piece.context})
        if stored != piece:
            row = f"{piece.table} row {piece.row_id}"
            yield Difference(f"evidence {piece.id}: its report, page or status is not that of {row}")
