"""The reports that a file of claims cites, read from the corpus and cut into sentences."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tieout.contracts.base import Value
from tieout.contracts.corpus import Source
from tieout.contracts.errors import TieoutError
from tieout.contracts.evidence import Evidence
from tieout.contracts.register import Document, Reading
from tieout.contracts.settings import Settings
from tieout.domain.folder import Domain
from tieout.evidence.citations import cited, cited_numbers
from tieout.run.check_drafts import Written
from tieout.text.sentences import split_sentences

if TYPE_CHECKING:
    from tieout.contracts.query import Result
    from tieout.corpus.reader import Corpus

INLINE = 0
"""The report id of evidence that came with its claim."""

LONGEST = 3_000
"""Characters in a sentence. A longer run, as a rule a flattened table, is cut at a space."""

_CONTEXT = 600
_PIECE = re.compile(rf"\S(?:.{{0,{LONGEST - 1}}}(?!\S)|.{{{LONGEST - 1}}})", re.S)
_REPORTS_AT_ONCE = 20
# Where the same words stand twice, the first table here gives them their meaning.
_TEXTS = {
    "findings": "SELECT id, report_id, text, page FROM findings ORDER BY report_id, position, id",
    "recommendations": "SELECT id, report_id, text, page, status FROM recommendations ORDER BY report_id, position, id",
    "passages": "SELECT id, report_id, text, page FROM passages ORDER BY report_id, position, id",
    "objectives": "SELECT id, report_id, text, page FROM objectives ORDER BY report_id, position, id",
    "reports": "SELECT id, id AS report_id, summary, auditee_response, title FROM reports ORDER BY id",
}


@dataclass
class CitedReports:
    domain: Domain | None = None
    """The corpus's, if one was opened."""
    sources: dict[int, Source] = field(
        default_factory=lambda: {INLINE: Source(report_id=INLINE, external_id="", title="")}
    )
    ids: dict[str, int] = field(default_factory=dict)
    shared: dict[str, str] = field(default_factory=dict)
    """For a number that several reports have, the problem."""
    sentences: dict[int, list[Evidence]] = field(default_factory=dict)
    findings: dict[int, list[list[Evidence]]] = field(default_factory=dict)
    readings: dict[int, tuple[Document, Reading]] = field(default_factory=dict)
    local_states: frozenset[str] = frozenset()

    def named(self, external_id: str, finding: int | None) -> tuple[list[Evidence], list[str]]:
        """The sentences of a report or of one of its findings, or else the problem."""
        if (report_id := self.ids.get(external_id)) is None:
            return [], [self.shared.get(external_id, f"Report {external_id} is not in the corpus, or is hidden.")]
        if finding is None:
            return self.sentences[report_id], []
        findings = self.findings.get(report_id, [])
        if finding >= len(findings) or not findings[finding]:
            return [], [f"Report {external_id} has no finding {finding}: it has {len(findings)}, numbered from 0."]
        return findings[finding], []


def load_cited(claims: list[Written], settings: Settings, tell: Callable[[str], None]) -> CitedReports:
    """Opens no corpus when every claim brings its own evidence."""
    reports, citing = CitedReports(), [claim for claim in claims if claim.evidence is None]
    names = [claim.external_id for claim in citing if claim.external_id is not None]
    names += [number for claim in citing for number in cited_numbers(claim.claim)]
    numbers = {report_id for claim in citing for report_id in cited(claim.claim)}
    if not names and not numbers:
        return reports

    from tieout.corpus.lookups import SOURCES_SQL, TAGS_SQL, resolve, sources_from
    from tieout.corpus.reader import open_corpus
    from tieout.ingest.locate import with_corpus
    from tieout.register.store import Register

    with open_corpus(with_corpus(settings, tell)) as corpus:
        reports.domain = corpus.domain
        reports.ids = resolve(corpus, names, reports.shared)
        wanted = sorted(numbers | set(reports.ids.values()))
        for start in range(0, len(wanted), _REPORTS_AT_ONCE):
            scope = wanted[start : start + _REPORTS_AT_ONCE]
            sources = sources_from(_whole(corpus, SOURCES_SQL, scope), _whole(corpus, TAGS_SQL, scope))
            reports.sources |= {source.report_id: source for source in sources}
            _read(corpus, scope, reports)
        reports.readings = Register(corpus).readings(wanted)
        given = corpus.query("SELECT DISTINCT value FROM report_tags WHERE kind = 'state'").rows
        reports.local_states = frozenset(str(row[0]) for row in given) - {s.name for s in corpus.domain.names.states}
    return reports


def _read(corpus: "Corpus", scope: list[int], reports: CitedReports) -> None:
    seen: set[tuple[int, str]] = set()
    for table, sql in _TEXTS.items():
        for row in _whole(corpus, sql, scope).records():
            report_id = int(str(row["report_id"]))
            for column in ("summary", "auditee_response", "title") if table == "reports" else ("text",):
                details = {"column": column, "page": row.get("page"), "status": row.get("status")}
                sentences = list(sentences_of(str(row[column] or ""), report_id, table, int(str(row["id"])), details))
                if table == "findings":
                    reports.findings.setdefault(report_id, []).append(sentences)
                reports.sentences.setdefault(report_id, []).extend(
                    s for s in sentences if (report_id, s.quote) not in seen
                )
                seen |= {(report_id, sentence.quote) for sentence in sentences}


def _whole(corpus: "Corpus", sql: str, scope: list[int]) -> "Result":
    result = corpus.query(sql, scope=scope)
    if result.truncated:
        raise TieoutError("The cited reports have more rows than one query may return. Raise TIEOUT_MAX_ROWS.")
    return result


def sentences_of(
    text: str, report_id: int, table: str, row_id: int, details: dict[str, Value] | None = None
) -> Iterator[Evidence]:
    details = {"column": "text", **(details or {})}
    name = details["column"] if table == "reports" else table[0] if table in _TEXTS else f"{table}."
    spans = [piece.span() for span in split_sentences(text) for piece in _PIECE.finditer(text, *span)]
    for place, (start, end) in enumerate(spans):
        first, last = spans[max(place - 1, 0)][0], spans[min(place + 1, len(spans) - 1)][1]
        yield Evidence.model_validate(
            {
                "id": f"{name}{row_id}.{place}",
                "query_id": "",
                "table": table,
                "row_id": row_id,
                "report_id": report_id,
                "start": start,
                "end": end,
                "quote": text[start:end],
                "context": text[max(first, start - _CONTEXT) : min(last, end + _CONTEXT)],
                **details,
            }
        )
