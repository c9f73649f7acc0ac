"""Writing a draft: the chapters first, and the summary last, from them."""

from collections.abc import Mapping, Sequence

from tieout.contracts.report import Report, Section, Table
from tieout.domain.folder import Domain
from tieout.roles.report_writer.assemble import completed, numbered
from tieout.roles.report_writer.assignments import assign
from tieout.roles.report_writer.author import Assignment, Author
from tieout.roles.report_writer.composer import Composer
from tieout.roles.report_writer.frames import framed
from tieout.roles.report_writer.material import Material
from tieout.roles.report_writer.tables import tables_of


def write(material: Material, domain: Domain, author: Author) -> Report:
    composer = Composer(material, domain)
    report = compose(assign(composer), {}, composer, author)
    return completed(report.model_copy(update={"sections": numbered(report.sections)}), composer)


def compose(
    assignments: Sequence[Assignment], kept: Mapping[str, Section], composer: Composer, author: Author
) -> Report:
    """Writes each section that is not `kept` from an earlier draft. Its new claims have no ids yet."""
    material = composer.material
    sections: dict[str, Section] = {}
    tables: dict[str, list[Table]] = {}
    unwritten = []
    for turn in (
        [one for one in assignments if one.job != "summary"],
        [one for one in assignments if one.job == "summary"],
    ):
        due = [one for one in turn if one.section.id not in kept]
        bodies = author.write(due, list(sections.values()), composer) if due else {}
        for assignment in turn:
            name = assignment.section.id
            tables[name] = tables_of(assignment, composer)
            claims = kept[name].claims if name in kept else framed(assignment, bodies[name] or [], composer)
            sections[name] = assignment.section.model_copy(
                update={"claims": claims, "tables": [one.id for one in tables[name]]}
            )
            unwritten += [assignment.section.title] if bodies.get(name, []) is None else []
    shown = _with_something_to_say([sections[one.section.id] for one in assignments])
    return Report(
        title=material.outline.title,
        question=material.run.question,
        date=material.run.today,
        engine=author.name,
        style=material.style,
        notices=[composer.say("sample_corpus")] if material.run.corpus.sample else [],
        sections=shown,
        tables=[table for section in shown for table in tables[section.id]],
        unwritten=unwritten,
        withdrawn=material.analysis.withdrawn,
    )


def _with_something_to_say(sections: Sequence[Section]) -> list[Section]:
    """An empty part is left out, unless the auditor asked for it or must be told something there."""
    kept: list[Section] = []
    for section in reversed(sections):
        has_subsections = section.level == 1 and bool(kept) and kept[-1].level == 2
        if section.claims or section.tables or has_subsections or section.part in ("custom", "reading"):
            kept.append(section)
    return kept[::-1] or list(sections[:1])
