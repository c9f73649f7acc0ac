"""A small corpus of our own, and the analyst run over it as the pipeline runs it."""

from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

from tests.support import write_jsonl
from tieout.contracts.analysis import Analysis
from tieout.contracts.evidence import Span
from tieout.contracts.outline import Chapter, Outline
from tieout.contracts.question import Frame, Question
from tieout.contracts.settings import Settings
from tieout.corpus import lookups
from tieout.corpus.reader import open_corpus
from tieout.evidence.gate import as_evidence
from tieout.ingest.load import ingest
from tieout.roles.analyst import analyse
from tieout.roles.desk import Desk
from tieout.text.sentences import split_sentences

CELLS = [
    ("findings", "text"),
    ("recommendations", "text"),
    ("reports", "auditee_response"),
    ("reports", "summary"),
    ("passages", "text"),
]


def report(state, *findings, title=None, published="2020", **fields):
    fields["recommendations"] = [{"text": text} for text in fields.get("recommendations", [])]
    return {
        "title": title or f"Home Care Services in {state}",
        "organization": "The Audit Office",
        "state": state,
        "published": published,
        "findings": [{"text": text} for text in findings],
        **fields,
    }


@dataclass
class Analysed:
    analysis: Analysis
    evidence: dict
    desk: Desk

    def value(self, metric):
        return next(one.value for one in self.analysis.metrics if one.id == metric)

    def reading(self, report_id):
        return next(one for one in self.analysis.readings if one.report_id == report_id)

    def table(self, name):
        table = next(table for table in self.analysis.tables if table.id == name)
        return [[cell.text for cell in row] for row in table.rows]

    @property
    def kinds(self):
        return {t.deficiency: sorted(e.report_id for e in t.excerpts) for t in self.analysis.themes}

    @property
    def headings(self):
        return {t.heading: sorted(e.report_id for e in t.excerpts) for t in self.analysis.themes}


@contextmanager
def analysed(folder, reports, *, topic="", states=(), model=None, domain=None):
    """Report ids are 1, 2, ... in the order given."""
    lines = [{"external_id": f"AUD-{number:03}", **one} for number, one in enumerate(reports, 1)]
    settings = Settings(db=str(folder / "corpus.duckdb"))
    ingest([write_jsonl(folder / "reports.jsonl", lines)], settings)
    with open_corpus(settings.model_copy(update={"vocabulary": domain})) as corpus:
        desk = Desk(corpus, corpus.domain, date(2025, 6, 1), model, frozenset(range(1, len(reports) + 1)))
        sources = lookups.sources_from(desk.peek(lookups.SOURCES_SQL), desk.peek(lookups.TAGS_SQL))
        evidence = []
        for table, column in CELLS:
            owner = "id AS owner" if table == "reports" else "report_id"
            for row, report_id, text in desk.peek(f"SELECT id, {owner}, {column} FROM {table} ORDER BY id").rows:
                for start, end in split_sentences(text or ""):
                    place = {"table": table, "row_id": row, "column": column, "start": start, "end": end}
                    span = Span(query_id="q001", quote=text[start:end], **place)
                    evidence.append(as_evidence(span, lookups.Cell(report_id, text), f"e{len(evidence) + 1}"))
        question = Question(text=f"What did audits find about {topic}?", frame=Frame(topic=topic, states=list(states)))
        outline = Outline(title="Findings", chapters=[Chapter(id="findings", part="findings", title="Findings")])
        yield Analysed(analyse(question, outline, sources, evidence, desk), {e.id: e for e in evidence}, desk)


def run(folder, reports, **options):
    with analysed(folder, reports, **options) as result:
        return result
