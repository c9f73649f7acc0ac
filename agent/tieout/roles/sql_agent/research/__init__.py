"""Finding the evidence for one chapter of the outline: statements of the register, offered to the gate."""

from typing import Protocol

from tieout.contracts.evidence import Research, Span
from tieout.domain.report import report_wording
from tieout.roles.sql_agent.research.retrieval import Retrieval
from tieout.text.templates import listed, some


class Researcher(Protocol):
    def __call__(self, retrieval: Retrieval) -> str:
        """Look further than the register's own marks, if there is reason to. Gives the reason for ending."""


def search_by_words(retrieval: Retrieval) -> str:
    """The built-in researcher looks for what the outline names."""
    for words in retrieval.sought:
        retrieval.take(retrieval.search(words))
    return "The register holds no more on this chapter."


def research(retrieval: Retrieval, researcher: Researcher) -> tuple[Research, list[Span]]:
    chapter = retrieval.chapter
    retrieval.step("classify", f"“{chapter.title}” needs {listed(retrieval.needs) or 'what bears on its subject'}.")
    retrieval.take_marked()
    reason = researcher(retrieval)
    spans = retrieval.spans()
    retrieval.step("extract", f"Statements: {len(spans):,}. Reports: {len(retrieval.reports()):,}.")
    silent = [source.external_id for source in retrieval.silent()]
    retrieval.step("evaluate", f"Reports that should have given something, and did not: {len(silent):,}.")
    retrieval.step("finish", reason)
    limits = list(retrieval.limits)
    if silent:
        limits.append(report_wording(retrieval.desk.domain)("silent", count=len(silent), reports=some(silent)))
    return Research(chapter=chapter.id, steps=retrieval.steps, reason=reason, limits=limits), spans
