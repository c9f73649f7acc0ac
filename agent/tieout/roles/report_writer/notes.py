"""Statements about the run rather than the audits. They follow from the run's files alone, so `verify` repeats them."""

from collections import Counter
from collections.abc import Iterator

from tieout.contracts.report import Report, Section
from tieout.domain.folder import Domain
from tieout.domain.report import ReportWording, report_wording
from tieout.roles.report_writer.decisions import decisions
from tieout.roles.report_writer.material import Material
from tieout.roles.report_writer.tables import MOST_AUDITS
from tieout.text.dates import long_date
from tieout.text.templates import listed, some

_NEAR_MISSES = 5
_OLD_YEARS = 5


def notes_of(report: Report, material: Material, domain: Domain) -> dict[str, list[str]]:
    """By section. If the outline has no account of the scope, the last section carries it: it is never left out."""
    say = report_wording(domain)
    notes = {section.id: list(_about(section, report, material, say)) for section in report.sections}
    account = next((section for section in report.sections if section.part == "reading"), report.sections[-1])
    notes[account.id] += dict.fromkeys([*_scope(material, say), *_limits(report, material, say)])
    return {name: texts for name, texts in notes.items() if texts}


def _about(section: Section, report: Report, material: Material, say: ReportWording) -> Iterator[str]:
    part, is_chapter = section.part, section.level == 1
    if section is report.sections[0]:
        yield from _cautions(material, say)
    if "reports-by-year" in section.tables:
        yield from _partial_year(material, say)
    if part == "financial" and section.tables:
        yield say("note_amounts")
    elif part == "procedures" and is_chapter:
        yield say("note_procedures")
    elif part == "recommendations" and is_chapter:
        followed = material.analysis.follow_ups or any(piece.status for piece in material.evidence.values())
        yield say("note_some_follow_up" if followed else "note_no_follow_up")
    elif part == "list" and section.tables and len(material.audits) > MOST_AUDITS:
        yield say("note_audits_cut", most=MOST_AUDITS)
    elif part == "subjects" and not is_chapter:
        asked = (
            one for chapter in material.outline.chapters for one in chapter.subsections if one.title == section.title
        )
        yield from (say("note_ask_next", question=one.covers) for one in asked if one.covers)
    elif part == "custom" and not section.claims:
        yield from _nothing_found(section, report, material, say)


def _cautions(material: Material, say: ReportWording) -> Iterator[str]:
    if material.scope.caution:
        yield material.scope.caution
    if material.doubtful:
        yield say("note_some_doubtful", count=len(material.doubtful))


def _partial_year(material: Material, say: ReportWording) -> Iterator[str]:
    last = material.run.corpus.newest or ""
    if last[5:7] not in ("", "12") and int(last[:4]) in {source.year for source in material.sources.values()}:
        yield say("note_partial_year", year=last[:4], month=long_date(last[:7]))


def _nothing_found(section: Section, report: Report, material: Material, say: ReportWording) -> Iterator[str]:
    """Only a first draft that was written in full can say that there was nothing to write."""
    if not any(chapter.id == section.id and chapter.subsections for chapter in material.outline.chapters):
        found = material.research.get(section.id.partition(".")[0])
        plain = not report.revisions and section.title not in report.unwritten and (found is None or found.steps)
        yield say("note_nothing_found" if plain else "note_nothing_tied")


def _scope(material: Material, say: ReportWording) -> Iterator[str]:
    scope, sources = material.scope, material.sources
    yield say("note_scope", rule=scope.rule)
    yield from material.question.assumptions
    yield from decisions(material.run, say)
    if doubtful := [material.name(number) for number in material.doubtful]:
        yield say("note_doubtful", reports=some(doubtful))
    if missed := round(scope.probably_missed or 0):
        yield say("note_probably_missed", count=missed)
    if material.style == "brief":
        return
    if auditors := Counter(source.auditor for source in sources.values() if source.auditor):
        names = [name if len(auditors) == 1 else f"{name} ({count:,})" for name, count in auditors.most_common()]
        yield say("note_auditors", auditors=some(names).rstrip("."))
    if states := sorted({state for source in sources.values() for state in source.states}):
        unplaced = sum(not source.states for source in sources.values())
        yield say("note_states", states=listed(states), unplaced=unplaced, caution=len(states) > 1 and say("no_sample"))
    if partly := [material.name(number) for number in material.partly_studied]:
        yield say("note_some_findings", reports=some(partly))
    if scope.near_misses:
        yield say("note_near_misses", reports=some([entry.external_id for entry in scope.near_misses], _NEAR_MISSES))


def _limits(report: Report, material: Material, say: ReportWording) -> Iterator[str]:
    sources, analysis = material.sources, material.analysis
    for overlap in analysis.overlaps:
        repeated = some([sources[key].external_id for key in overlap.repeats if key in sources])
        yield say(f"note_{overlap.kind}", report=sources[overlap.report_id].external_id, others=repeated)
    newest = max(
        (source.year or 0 for source in sources.values() if (source.year or 0) <= int(report.date[:4])), default=0
    )
    if newest and int(report.date[:4]) - newest > _OLD_YEARS:
        yield say("note_old", year=newest)
    yield from material.scope.limits
    yield from (limit for found in material.research.values() for limit in found.limits)
    yield from analysis.limits
    if analysis.themes and material.style != "brief" and len(sources) > 1:
        yield say("note_floors")
    if len(report.sources) < len(sources):
        yield say("note_all_sources")
    yield from (say("note_gap", missing=missing) for missing in report.gaps)
    if material.is_thin:
        yield say("note_thin", count=len(sources))
    if withdrawn := [one for one in report.revisions if one.after is None and not one.recounted]:
        yield say("note_withdrawn", count=len(withdrawn), recounted=analysis.withdrawn and say("counted_again"))
