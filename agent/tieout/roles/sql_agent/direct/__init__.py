"""Finding the answer to one part of a narrow question."""

from collections.abc import Callable, Sequence
from typing import Protocol

from tieout.contracts.corpus import Source
from tieout.contracts.outline import Chapter
from tieout.contracts.question import Answered, Question, QuestionPart
from tieout.contracts.scope import Scope
from tieout.domain.answers import FACT, Lookup, answer_kinds
from tieout.roles.desk import Desk
from tieout.roles.sql_agent.direct import counts, one_audit, rankings
from tieout.roles.sql_agent.direct.comparison import comparison
from tieout.roles.sql_agent.direct.one_audit import each_audit
from tieout.roles.sql_agent.direct.passages import passages
from tieout.roles.sql_agent.direct.sheet import Sheet
from tieout.roles.sql_agent.direct.studies import survey
from tieout.roles.sql_agent.direct.studies.result import result

_LOOKUPS: dict[Lookup, Callable[[Sheet], Answered]] = {
    "statements": each_audit(one_audit.statements),
    "digest": each_audit(one_audit.digest),
    "amount": each_audit(one_audit.amount),
    "sample": each_audit(one_audit.sample),
    "response": each_audit(one_audit.response),
    "whether": one_audit.opinion_or_whether,
    "details": one_audit.details,
    "follow_up": each_audit(one_audit.follow_up),
    "passages": passages,
    "largest": rankings.largest,
    "dated": rankings.dated,
    "total": rankings.total,
    "typical": rankings.typical,
    "count": counts.count,
    "share": counts.share,
    "list": counts.listing,
    "comparison": comparison,
    "query": counts.in_place_of_a_query,
    "result": result,
    "overview": survey.overview,
    "evidence_table": survey.evidence_table,
    "by_outcome": survey.by_outcome,
    "disagreement": survey.disagreement,
    "limitations": survey.limitations,
    "gaps": survey.gaps,
}


class PartAnswerer(Protocol):
    def __call__(self, sheet: Sheet) -> Answered:
        """Fills the sheet, and says how far that answers its part."""


def look_up(sheet: Sheet) -> Answered:
    return _LOOKUPS[sheet.kind.lookup](sheet) if sheet.reports or sheet.whole else "no"


def part_of(chapter: Chapter, question: Question) -> QuestionPart:
    """A chapter that the auditor added asks for a count, or else for the passages on what it covers."""
    if chapter.answers is not None and chapter.answers < len(question.parts):
        return question.parts[chapter.answers]
    words = " ".join([chapter.covers or chapter.title, *chapter.look_for])
    return QuestionPart(kind="count" if chapter.part == "numbers" else FACT, text=chapter.title, wanted=words)


def sheet_for(
    chapter: Chapter, question: Question, scope: Scope, sources: Sequence[Source], before: Sequence[int], desk: Desk
) -> Sheet:
    """`before` are the audits that the answer to the part before names. A report that the auditor added counts."""
    part, number = part_of(chapter, question), str((chapter.answers or 0) + 1)
    if any(chapter.id in names for names in answer_kinds(desk.domain).surveys.values()):
        part = QuestionPart(kind=chapter.id, text=chapter.title)
    studied = {source.report_id: source for source in sources}
    added = [entry.report_id for entry in scope.included if entry.reason.startswith("Added by")]
    own = list(before) if part.follows and before else scope.chosen.get(number, scope.chosen.get("1", list(studied)))
    whole = scope.chosen.get(f"{number}/whole")
    by_auditor = added or any(entry.reason.startswith(("Left out by", "Dropped by")) for entry in scope.near_misses)

    def with_added(reports: Sequence[int]) -> list[int]:
        return [one for one in dict.fromkeys([*reports, *added]) if one in studied]

    return Sheet(
        chapter.id,
        part,
        question.frame_of(part),
        with_added(own),
        studied,
        desk,
        findings={entry.report_id: entry.findings for entry in scope.included if entry.findings},
        fits={} if part.follows else scope.fits.get(number, {}),
        whole=with_added(whole) if whole else (),
        is_steered=bool(by_auditor or question.within or question.filters.exclude),
    )
