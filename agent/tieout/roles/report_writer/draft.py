"""The first draft."""

from tieout.contracts.report import Report, Section
from tieout.domain.folder import Domain
from tieout.llm.model import Model
from tieout.roles.report_writer.allot import allot
from tieout.roles.report_writer.assemble import completed, numbered
from tieout.roles.report_writer.frames import audit_list, framed
from tieout.roles.report_writer.material import Material
from tieout.roles.report_writer.pen import Pen
from tieout.roles.report_writer.prose import word

SAMPLE_NOTICE = "This report was made from Tieout's sample corpus. Its audits, offices and states are fiction."


def write(material: Material, domain: Domain, model: Model | None) -> Report:
    pen = Pen(material, domain)
    assignments = allot(material, domain)
    if model:
        from tieout.roles.report_writer.narrative import narrate

        bodies = narrate(assignments, pen, model)
    else:
        bodies = [word(assignment, pen) for assignment in assignments]
    tables, sections = dict(material.tables), []
    for assignment, body in zip(assignments, bodies, strict=True):
        section = assignment.section.model_copy(update={"claims": framed(assignment, body or [], pen)})
        if assignment.job == "list" and (audits := audit_list(pen)).rows:
            tables[audits.id] = audits
            section = section.model_copy(update={"tables": [audits.id]})
        sections.append(section)
    sections = _with_something_to_say(sections)
    report = Report(
        title=material.outline.title,
        question=material.run.question,
        date=material.run.started[:10],
        engine=model.name if model else "built-in",
        style=material.style,
        notices=[SAMPLE_NOTICE] if material.run.corpus.sample else [],
        sections=numbered(sections),
        tables=[tables[name] for section in sections for name in section.tables],
        unwritten=[one.section.title for one, body in zip(assignments, bodies, strict=True) if body is None],
    )
    return completed(report, material)


def _with_something_to_say(sections: list[Section]) -> list[Section]:
    """An empty part is left out, unless the auditor asked for it or must be told something there."""
    kept: list[Section] = []
    for section in reversed(sections):
        has_subsections = section.level == 1 and bool(kept) and kept[-1].level == 2
        if section.claims or section.tables or has_subsections or section.part in ("custom", "list", "reading"):
            kept.append(section)
    return kept[::-1] or sections[:1]
