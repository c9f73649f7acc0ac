"""A later draft. Claims at fault are mended, and a section is written again if what it rested on has changed."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from tieout.contracts import layout
from tieout.contracts.evaluation import Fault, Gap
from tieout.contracts.report import Cell, Claim, Report, Revision, Section, Table
from tieout.domain.folder import Domain
from tieout.roles.report_writer.assemble import completed, numbered, replace_statements
from tieout.roles.report_writer.assignments import assign
from tieout.roles.report_writer.author import Assignment, Author, Faulty
from tieout.roles.report_writer.builtin import BuiltinAuthor
from tieout.roles.report_writer.composer import Composer
from tieout.roles.report_writer.draft import compose
from tieout.roles.report_writer.frames import others
from tieout.roles.report_writer.material import Material


def revise(
    draft: Report,
    faults: Sequence[Fault],
    gaps: Sequence[Gap],
    cycle: int,
    material: Material,
    domain: Domain,
    author: Author,
) -> Report:
    composer = Composer(material, domain)
    found: dict[str | None, list[Fault]] = defaultdict(list)
    for fault in faults:
        found[fault.claim_id].append(fault)
    assignments = assign(composer)
    searched = _assign_gaps(gaps, assignments, draft, material)
    stale = _stale(draft, assignments, material)
    report = draft
    if stale or draft.withdrawn != material.analysis.withdrawn:
        kept = {one.id: one for one in draft.sections if one.id not in stale}
        report = _with_old_ids(compose(assignments, kept, composer, author), draft, cycle)
    report = _mended(report, draft, found, composer, author)
    changed = {
        "revisions": [*draft.revisions, *_revisions(draft, report, found, cycle, composer)],
        "gaps": draft.gaps + [gap.missing for gap in gaps if not searched & _in_prose(report)],
        "unwritten": list(dict.fromkeys([*(one for one in draft.unwritten if not stale), *report.unwritten])),
    }
    return completed(report.model_copy(update=changed), composer)


def _in_prose(report: Report) -> set[str]:
    return {name for section in report.sections for claim in section.claims for name in claim.evidence}


def _assign_gaps(gaps: Sequence[Gap], assignments: Sequence[Assignment], draft: Report, material: Material) -> set[str]:
    """Gives each gap to the chapter that had it, if the search found anything that the draft lacks. Returns that."""
    search = material.research.get(layout.GAP)
    used = _in_prose(draft)
    new = {name for name in search.evidence if name in material.evidence} - used if search and gaps else set()
    chapters = {
        one.section.id: one for one in assignments if one.section.level == 1 and one.job not in ("summary", "reading")
    }
    usual = min(chapters.values(), key=lambda one: one.section.part not in ("findings", "custom"), default=None)
    for gap in gaps:
        if new and (chapter := chapters.get(gap.chapter or "") or usual):
            chapter.gaps.append(gap.missing)
    return new


def _stale(draft: Report, assignments: Sequence[Assignment], material: Material) -> set[str]:
    """The sections with a gap, a changed heading, withdrawn evidence, or a count or ranking that may have changed."""
    withdrawn = set(material.analysis.withdrawn) - set(draft.withdrawn)
    values = {metric.id: metric.value for metric in draft.metrics}
    changed = {
        name for name, value in values.items() if name not in material.metrics or material.metrics[name].value != value
    }
    planned = {one.section.id: one for one in assignments}
    stale = {name for name, one in planned.items() if one.gaps}
    for section in draft.sections:
        now = planned.get(section.id)
        rests = {name for claim in section.claims for name in (*claim.evidence, *claim.metrics)}
        if section.theme and (now is None or now.section.title != section.title):
            withdrawn.add(section.theme)
            stale.add(section.id)
        if rests & (withdrawn | changed):
            stale.add(section.id)
    results = {one.id for one in draft.sections if one.part not in ("recommendations", "procedures", "background")}
    ranked = ("summary", "list", "financial", "questions") if withdrawn else ("summary",)
    if stale & results or any(one.gaps for one in assignments):
        stale |= {name for name, one in planned.items() if one.job in ranked}
    return stale


def _with_old_ids(report: Report, draft: Report, cycle: int) -> Report:
    """A statement that says what it said before keeps its id, and so does a count that was counted again."""
    used = [claim.id for claim in draft.statements()] + [one.claim_id for one in draft.revisions]
    first = max((int(name[1:]) for name in used if name[1:].isdigit()), default=0) + 1
    old_sections, old_tables = {one.id: one for one in draft.sections}, {one.id: one for one in draft.tables}
    sections = [_section_ids(one, old_sections.get(one.id)) for one in report.sections]
    tables = [_table_ids(one, old_tables.get(one.id), cycle) for one in report.tables]
    return report.model_copy(update={"sections": numbered(sections, first), "tables": tables})


def _key(statement: Claim | Cell) -> tuple[object, ...]:
    return (*statement.metrics[:1], "count") if statement.metrics else (statement.text, *statement.evidence)


def _section_ids(section: Section, old: Section | None) -> Section:
    ids = {(claim.label, *_key(claim)): claim.id for claim in old.claims} if old else {}
    claims = [
        one if one.id else one.model_copy(update={"id": ids.pop((one.label, *_key(one)), "")}) for one in section.claims
    ]
    return section.model_copy(update={"claims": claims})


def _table_ids(table: Table, old: Table | None, cycle: int) -> Table:
    ids = {_key(cell): cell.id for row in old.rows for cell in row if cell.id} if old else {}
    rows = [
        [
            cell.model_copy(update={"id": ids.pop(_key(cell), f"{cell.id}.r{cycle}")}) if cell.id else cell
            for cell in row
        ]
        for row in table.rows
    ]
    return table.model_copy(update={"rows": rows})


def _mended(
    report: Report, draft: Report, found: Mapping[str | None, list[Fault]], composer: Composer, author: Author
) -> Report:
    """What is at fault and still stands. Nothing that an earlier revision withdrew comes back."""
    before = {claim.id: claim.text for claim in draft.statements()}
    struck = {one.before for one in draft.revisions if one.after is None and not one.recounted}
    faulty = [
        Faulty(claim, section, found[claim.id])
        for section in report.sections
        for claim in section.claims
        if claim.id in found and claim.text == before[claim.id]
    ]
    changes: dict[str, Claim | None] = {
        claim.id: None
        for section in report.sections
        for claim in section.claims
        if claim.text in struck and claim.id not in before
    }
    # A cell has no other wording.
    changes |= {
        one.id: None
        for table in report.tables
        for row in table.rows
        for one in row
        if one.id in found and one.id and one.text == before[one.id]
    }
    changes |= BuiltinAuthor().mend([one for one in faulty if not one.claim.by_model], composer)
    if by_model := [one for one in faulty if one.claim.by_model]:
        changes |= author.mend(by_model, composer)
    mended = replace_statements(report, changes, composer.material.sources)
    sections = [_relisted(section, found.keys(), composer) for section in mended.sections]
    used = [claim.id for one in (draft, report) for claim in one.statements()] + [
        one.claim_id for one in draft.revisions
    ]
    first = max((int(name[1:]) for name in used if name[1:].isdigit()), default=0) + 1
    return mended.model_copy(update={"sections": numbered(sections, first)})


def _relisted(section: Section, faulted: Collection[str | None], composer: Composer) -> Section:
    """A theme goes on citing every report that it counts, whatever became of its examples."""
    theme = next((one for one in composer.material.analysis.themes if one.id == section.theme), None)
    if theme is None:
        return section
    label = composer.say("also_in")
    old = [claim for claim in section.claims if (claim.label or "").startswith(label)]
    body = [claim for claim in section.claims if claim not in old]
    new = [
        one.model_copy(update={"id": old[0].id}) if old else one
        for one in others(theme.excerpts, body, label, composer)
    ]
    return section.model_copy(update={"claims": body + new})


def _revisions(
    draft: Report, report: Report, found: Mapping[str | None, list[Fault]], cycle: int, composer: Composer
) -> Iterator[Revision]:
    after = {claim.id: claim for claim in report.statements()}
    for claim in draft.statements():
        new = after.get(claim.id)
        if (
            claim.id in found
            or new is None
            or (new.text, new.evidence, new.metrics) != (claim.text, claim.evidence, claim.metrics)
        ):
            yield Revision(
                cycle=cycle,
                claim_id=claim.id,
                before=claim.text,
                after=new.text if new else None,
                problems=[fault.message for fault in found.get(claim.id, [])] or [composer.say("recounted")],
                recounted=claim.id not in found,
            )
