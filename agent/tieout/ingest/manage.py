"""Looking at a corpus, and the changes that a user makes by hand. A report is named by its number or external id."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from pydantic import JsonValue

from tieout.contracts.base import Record
from tieout.contracts.corpus import AuditReport
from tieout.contracts.errors import UsageError
from tieout.contracts.settings import Settings
from tieout.corpus.numbers import SET_APART, report_numbered
from tieout.corpus.quoting import literal
from tieout.corpus.store_layout import DEFAULT_DB, register_path
from tieout.ingest.change import ForeignDatabase
from tieout.ingest.corrections import correction, field_named
from tieout.ingest.holdings import Entry, as_line, entries
from tieout.ingest.origins import Origins
from tieout.ingest.records import CORRECTED, REGISTER
from tieout.ingest.store import Progress, Store, reading, silent
from tieout.ingest.writer import changing
from tieout.register.kept import Kept

_COMMONEST = 8


class Summary(Record):
    """Every count but `hidden` is of the visible reports."""

    corpus: str
    sample: bool
    fingerprint: str
    reports: int
    hidden: int | None
    """None for a connected database, whose hidden reports are out of reach."""
    objectives: int
    findings: int
    recommendations: int
    passages: int
    first_year: int | None
    last_year: int | None
    undated: int
    auditors: dict[str, int]
    """The commonest, with how many reports each has. So too `states` and `programmes`."""
    states: dict[str, int]
    programmes: dict[str, int]


class Listed(Record):
    report_id: int
    external_id: str
    title: str
    auditor: str | None
    published: str | None
    hidden: bool


class Shown(Record):
    report_id: int
    report: AuditReport
    """With its corrections made and its metadata, and its full text as `passages`."""
    tags: dict[str, list[str]]
    """By kind: state, programme, topic."""
    source: str | None = None
    """The name of the file that it came from."""
    originals: dict[str, JsonValue] = {}
    """For each corrected field, what the file says."""
    warnings: list[str] = []
    """What of its document was not understood, such as unread pages."""


class _View(NamedTuple):
    rows: Callable[[str], Sequence[Sequence[Any]]]
    label: str
    meta: Mapping[str, str]
    store: Store | None
    """None for a connected database."""


@contextmanager
def _view(settings: Settings) -> Iterator[_View]:
    if not settings.catalog:
        try:
            with reading(settings.db or DEFAULT_DB) as store:
                yield _View(store.rows, store.label, store.meta, store)
            return
        except ForeignDatabase:
            pass
    from tieout.corpus.reader import open_corpus

    with open_corpus(settings) as corpus:
        yield _View(lambda sql: corpus.query(sql).rows, corpus.label, {"fingerprint": corpus.fingerprint}, None)


def summary(settings: Settings) -> Summary:
    with _view(settings) as view:

        def count(table: str) -> int:
            return int(
                view.rows(f"SELECT count(*) FROM {table} t JOIN reports r ON r.id = t.report_id WHERE NOT hidden")[0][0]
            )

        def commonest(column: str, source: str) -> dict[str, int]:
            sql = f"SELECT {column}, count(*) FROM {source} AND NOT hidden GROUP BY 1 ORDER BY 2 DESC, 1"
            return {row[0]: row[1] for row in view.rows(f"{sql} LIMIT {_COMMONEST}")}

        tagged = "report_tags t JOIN reports r ON r.id = t.report_id WHERE kind = "
        reports, dated, first, last = view.rows(
            "SELECT count(*), count(year), min(year), max(year) FROM reports WHERE NOT hidden"
        )[0]
        return Summary(
            corpus=view.label,
            sample=view.meta.get("sample") == "true",
            fingerprint=view.meta["fingerprint"],
            reports=reports,
            hidden=view.rows("SELECT count(*) FROM reports WHERE hidden")[0][0] if view.store else None,
            objectives=count("objectives"),
            findings=count("findings"),
            recommendations=count("recommendations"),
            passages=count("passages"),
            first_year=first,
            last_year=last,
            undated=reports - dated,
            auditors=commonest("auditor", "reports WHERE auditor IS NOT NULL"),
            states=commonest("t.value", f"{tagged}'state'"),
            programmes=commonest("t.value", f"{tagged}'programme'"),
        )


def listing(
    settings: Settings, words: str = "", *, hidden: bool | None = False, limit: int | None = None, offset: int = 0
) -> list[Listed]:
    """Reports with all of `words` in their title or external id, by number. `hidden=None` lists both kinds."""
    conditions = ["TRUE" if hidden is None else "hidden" if hidden else "NOT hidden"]
    conditions += [f"strpos(lower(title || ' ' || external_id), lower({literal(word)})) > 0" for word in words.split()]
    where = " AND ".join(conditions)
    sql = f"SELECT id, external_id, title, auditor, published, hidden FROM reports WHERE {where} ORDER BY id"
    sql += (f" LIMIT {limit:d}" if limit is not None else "") + (f" OFFSET {offset:d}" if offset else "")
    with _view(settings) as view:
        return [Listed(**dict(zip(Listed.model_fields, row, strict=True))) for row in view.rows(sql)]


def show(settings: Settings, report: int | str) -> Shown:
    with _view(settings) as view:
        report_id = _number(view.rows, view.label, report)
        tags: dict[str, list[str]] = {}
        for kind, value in view.rows(
            f"SELECT kind, value FROM report_tags WHERE report_id = {report_id} ORDER BY 1, 2"
        ):
            tags.setdefault(kind, []).append(value)

        def children(table: str, *columns: str) -> list[dict[str, Any]]:
            sql = f"SELECT {', '.join(columns)} FROM {table} WHERE report_id = {report_id} AND text IS NOT NULL"
            sql += " ORDER BY position, id"
            return [dict(zip(columns, row, strict=True)) for row in view.rows(sql)]

        values: dict[str, Any] = {"passages": children("passages", "text", "page"), "text": None}
        if view.store:
            entry = next(entries(view.store, [report_id]))
            return Shown(
                report_id=report_id,
                report=AuditReport.model_validate(entry.corrected.model_dump() | values),
                tags=tags,
                source=entry.source,
                warnings=_warnings(view.store, report_id),
                originals=entry.report.model_dump(include=set(entry.corrections) - {"hidden"}),
            )
        columns = ("external_id", "title", "auditor", "auditee", "state", "report_type", "published", "url", "summary")
        row = view.rows(f"SELECT {', '.join(columns)} FROM reports WHERE id = {report_id}")[0]
        values |= {field_named(name, any_field=True): value for name, value in zip(columns, row, strict=True)}
        values["objectives"] = [objective["text"] for objective in children("objectives", "text")]
        values["findings"] = children("findings", "text", "amount", "ref", "page")
        values["recommendations"] = children("recommendations", "text", "status", "page")
        return Shown(report_id=report_id, report=AuditReport.model_validate(values), tags=tags)


def _warnings(store: Store, report_id: int) -> list[str]:
    read = [origin.original for origin in Origins(store).documents_of(report_id) if origin.original]
    return list(dict.fromkeys(warning for original in read for warning in original.warnings))


def hide(settings: Settings, *reports: int | str, progress: Progress = silent) -> list[int]:
    """Take reports out of every search and query, until they are unhidden. Returns their numbers."""
    return _amend(settings, reports, lambda entry: {**entry.corrections, "hidden": True}, progress)


def unhide(settings: Settings, *reports: int | str, progress: Progress = silent) -> list[int]:
    return _amend(settings, reports, lambda entry: {**entry.corrections, "hidden": False}, progress)


def correct(
    settings: Settings, report: int | str, field: str, value: str | None, *, progress: Progress = silent
) -> int:
    """Set a field, whatever its file says now or later. "" empties it, and None goes back to the file's value."""

    def amended(entry: Entry) -> Mapping[str, Any]:
        if value is not None:
            return {**entry.corrections, **correction(entry.corrected, field, value)}
        name = field_named(field.partition(".")[0])
        if name not in entry.corrections:
            raise UsageError(f"Report {entry.report_id} has no correction to {field}.")
        return {key: kept for key, kept in entry.corrections.items() if key != name}

    return _amend(settings, [report], amended, progress)[0]


def export(settings: Settings) -> Iterator[str]:
    """Every report, hidden ones too, as a line of JSON. Ingested anew, the lines give the same reports and numbers."""
    with _view(settings) as view:
        if view.store is None:
            raise UsageError(
                f"{view.label} is a connected database. Only a corpus made by `tieout ingest` is exported."
            )
        carried = Kept(register_path(settings.db or DEFAULT_DB)).carried()
        for entry in entries(view.store, [row[0] for row in view.rows("SELECT report_id FROM tieout_records")]):
            line = as_line(entry.corrected)
            if fields := sorted(set(entry.corrections) - {"hidden"}):
                line = f'{line[:-1]},"{CORRECTED}":{json.dumps(fields)}}}'
            if kept := carried.get(entry.corrected.external_id):
                line = f'{line[:-1]},"{REGISTER}":{kept.model_dump_json(exclude_defaults=True)}}}'
            # Some programs end a line at these.
            yield line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085") + "\n"


def _number(rows: Callable[[str], Sequence[Sequence[Any]]], label: str, report: int | str) -> int:
    name = str(report).strip()
    number = name.strip("[]").lower().removeprefix("report ")
    if number.isdecimal() and len(number) < 18 and rows(f"SELECT id FROM reports WHERE id = {int(number)}"):
        return int(number)
    sql = f"SELECT id, external_id, title FROM reports WHERE lower(external_id) = lower({literal(name)}) OR {SET_APART}"
    if isinstance(report, str) and (found := report_numbered(name, rows(sql))) is not None:
        return found
    raise UsageError(f"{label} has no report {name}. `tieout corpus list` gives the numbers and external ids.")


def _amend(
    settings: Settings, reports: Sequence[int | str], amended: Callable[[Entry], Mapping[str, Any]], progress: Progress
) -> list[int]:
    db = settings.db or DEFAULT_DB
    if settings.catalog:
        raise UsageError("A database that is read through a catalog is never written to. Change the report there.")
    with reading(db) as store:
        numbers = list(dict.fromkeys(_number(store.rows, store.label, report) for report in reports))
    with changing(db, settings, progress) as writer:
        for entry in entries(writer.store, numbers):
            if (corrections := amended(entry)) != entry.corrections:
                writer.replace(entry._replace(corrections=corrections))
        writer.commit()
    return numbers
