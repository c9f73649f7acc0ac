"""Statements about the run rather than the audits. They follow from the run's files alone, so `verify` repeats them."""

from collections import Counter
from collections.abc import Iterator

from tieout.contracts.report import Report, Section
from tieout.roles.report_writer.frames import MOST_LISTED
from tieout.roles.report_writer.material import Material
from tieout.roles.report_writer.pen import counted, listed

_NEAR_MISSES = 5
_NAMED = 8
_OLD_YEARS = 5


def notes_of(report: Report, material: Material) -> dict[str, list[str]]:
    """By section. If the outline has no account of the scope, the last section carries it: it is never left out."""
    notes = {section.id: list(_about(section, report, material)) for section in report.sections}
    account = next((section for section in report.sections if section.part == "reading"), report.sections[-1])
    notes[account.id] += dict.fromkeys(_account(report, material))
    return {name: texts for name, texts in notes.items() if texts}


def _about(section: Section, report: Report, material: Material) -> Iterator[str]:
    if section is report.sections[0] and material.scope.caution:
        yield material.scope.caution
    if section.part == "financial" and section.tables:
        yield (
            "Amounts of different kinds are not added together. Confirmed amounts are stated as found, with no word"
            " of a projection; estimates are projected from a sample; amounts set aside are unresolved; savings are"
            " only possible. A Federal share is part of its total."
        )
    elif section.part == "procedures" and section.level == 1:
        yield (
            "These steps are suggestions, prompted by the findings that they cite. No source recommended them, except"
            " where a recommendation is quoted."
        )
    elif section.part == "list" and section.level == 1:
        untold = [source.external_id for key, source in material.sources.items() if not _has_result(key, material)]
        if len(material.sources) - len(untold) > MOST_LISTED:
            yield f"The first {MOST_LISTED} are listed. scope.json lists them all."
        if untold:
            yield f"Also in scope, with no result that could be quoted: {_some(untold)}."
    elif section.part == "custom" and not section.claims:
        chapter = next((chapter for chapter in material.outline.chapters if chapter.id == section.id), None)
        if chapter is None or not chapter.subsections:
            # Only a first draft that was written in full can say that there was nothing to write.
            plain = not report.revisions and section.title not in report.unwritten
            found = material.research.get(section.id.partition(".")[0])
            if plain and (found is None or found.steps):
                yield "Nothing on this was found in the reports studied."
            else:
                yield "No sentence on this could be tied to the reports studied."


def _has_result(report_id: int, material: Material) -> bool:
    return report_id in material.readings and material.readings[report_id].headline is not None


def _some(names: list[str], most: int = _NAMED) -> str:
    return listed(names if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"])


def _account(report: Report, material: Material) -> Iterator[str]:
    scope, sources = material.scope, material.sources
    yield f"Scope: {scope.rule}"
    yield from material.question.assumptions
    yield from _decisions(material)
    if material.style == "brief":
        yield "To list the reports behind a count, select it in report.html."
    else:
        yield from _covered(material)
        if scope.near_misses:
            nearest = _some([entry.external_id for entry in scope.near_misses], _NEAR_MISSES)
            yield f"Came close, and left out: {nearest}. report.html gives each near miss with its reason."
    for overlap in material.analysis.overlaps:
        repeated = _some([sources[key].external_id for key in overlap.repeats if key in sources])
        how = "is a reissue of" if overlap.kind == "reissue" else "sums up"
        yield f"{sources[overlap.report_id].external_id} {how} {repeated}, and is left out of counts and subtotals."
    limits = [*scope.limits, *(limit for found in material.research.values() for limit in found.limits)]
    # A report that only counts has no analysis to qualify.
    limits += material.analysis.limits if material.evidence else []
    newest = max((source.year or 0 for source in sources.values()), default=0)
    if newest and int(report.date[:4]) - newest > _OLD_YEARS and not any(str(newest) in limit for limit in limits):
        yield f"The evidence is old: the newest report is from {newest}, and practice may have changed since."
    yield from limits
    yield from (f"The evidence does not answer this: {missing}" for missing in report.gaps)
    if len(sources) < 3:
        yield f"The evidence is thin: {counted(len(sources), 'report')} cannot show how widespread a problem is."
    if withdrawn := [revision for revision in report.revisions if revision.after is None]:
        yield f"The writer withdrew {counted(len(withdrawn), 'statement')}. report.html shows which, and why."


def _covered(material: Material) -> Iterator[str]:
    sources = material.sources.values()
    auditors = Counter(source.auditor for source in sources if source.auditor)
    if auditors:
        names = [name if len(auditors) == 1 else f"{name} ({count:,})" for name, count in auditors.most_common()]
        yield f"Audited by: {_some(names).rstrip('.')}."
    if states := sorted({state for source in sources for state in source.states}):
        unplaced = sum(1 for source in sources if not source.states)
        rest = f" No state is named for {counted(unplaced, 'report')}." if unplaced else ""
        caution = " Auditors choose where to look, so these are no sample of all states." if len(states) > 1 else ""
        yield f"States audited: {listed(states)}.{rest}{caution}"


def _decisions(material: Material) -> Iterator[str]:
    filters = material.run.filters
    fixed = {
        "included": filters.include,
        "excluded": filters.exclude,
        "limited the states to": filters.states,
        "limited the auditors to": filters.auditors,
        "limited the types of report to": filters.report_types,
        "took reports published since": [filters.since] if filters.since else [],
        "took reports published until": [filters.until] if filters.until else [],
    }
    if chosen := [f"{verb} {listed(values)}" for verb, values in fixed.items() if values]:
        yield f"The auditor {'; '.join(chosen)}."
    approved = [f"the {one.checkpoint}" for one in material.run.decisions if one.action == "approved"]
    for decision in material.run.decisions:
        detail = f": {decision.detail.rstrip('.')}." if decision.detail else "."
        if decision.action == "answered":
            yield f"The auditor was asked, and answered{detail}"
        elif decision.action == "challenged":
            yield f"This is a revision of the run {material.run.parent}, in which a reviewer challenged{detail}"
        elif decision.action != "approved":
            yield f"The auditor {decision.action} the {decision.checkpoint}{detail}"
    if approved:
        yield f"The auditor approved {listed(approved)}."
