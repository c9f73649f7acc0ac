"""Writing a direct answer: the answer to each part first, then the source's words, then what qualifies it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Protocol

from tieout.contracts.answers import PartAnswer, Point
from tieout.contracts.evaluation import REVIEWER, Fault
from tieout.contracts.report import Cell, Claim, Coverage, Report, Revision, Section, Table
from tieout.domain.answers import answer_kinds
from tieout.domain.report import report_wording
from tieout.evidence.citations import cite, cited
from tieout.evidence.titles import auditee
from tieout.roles.report_writer.assemble import replace_statements
from tieout.roles.report_writer.direct.chapters import table_of, under_headings
from tieout.roles.report_writer.direct.material import AnswerMaterial
from tieout.roles.report_writer.direct.notes import answer_notes
from tieout.roles.report_writer.direct.sentences import sentence
from tieout.text.templates import quoted


class AnswerOpener(Protocol):
    def __call__(self, material: AnswerMaterial) -> Mapping[str, Claim]:
        """By chapter: a sentence to stand before the templates' own."""


def no_openings(material: AnswerMaterial) -> Mapping[str, Claim]:
    return {}


def write_answer(material: AnswerMaterial, open_with: AnswerOpener = no_openings) -> Report:
    if not material.question.parts:
        return _write_survey(material, open_with)
    openings, numbers = open_with(material), count(1)
    leads: list[Claim] = []
    rest: list[Claim] = []
    parts, tables, named = [], list(material.answers.tables), None
    for answer in material.answers.parts:
        opening = [openings[answer.chapter]] if answer.chapter in openings else []
        own = [*opening, *_claims(answer, material, ("lead",), named)]
        own = [_numbered(claim, next(numbers), is_first=not place) for place, claim in enumerate(own)]
        leads += own
        named = answer.about[0] if len(answer.about) == 1 else None
        more = _claims(answer, material, ("support", "bullet"), None, " ".join(one.text for one in leads))
        more = [claim for claim in more if not any(_repeats(claim, one) for one in rest)]
        is_apart = bool(material.answers.parts[1:]) or not own
        rest += [_numbered(claim, next(numbers), is_first=is_apart and not n) for n, claim in enumerate(more)]
        tables += _tables(answer, material)
        fields = answer.model_dump(include={"chapter", "text", "answered", "about"})
        parts.append(Coverage(**fields, claims=[claim.id for claim in own]))
    rest = [claim for claim in rest if not any(_repeats(claim, one) for one in leads)]
    answer_section = Section(
        id="answer", title="Answer", part="answer", claims=leads + rest, tables=[one.id for one in tables]
    )
    return _report([answer_section], tables, parts, material)


def _write_survey(material: AnswerMaterial, open_with: AnswerOpener) -> Report:
    chapters = {chapter.id: chapter for chapter in material.outline.chapters}
    answers = [one for answer in material.answers.parts for one in under_headings(answer)]
    openings = open_with(replace(material, answers=material.answers.model_copy(update={"parts": answers})))
    tables = {one.chapter: table_of(chapters[one.chapter], one, material) for one in material.answers.parts}
    sections, numbers = [], count(1)
    for answer in answers:
        opening = [openings[answer.chapter]] if answer.chapter in openings else []
        claims = [*opening, *_claims(answer, material, ("lead", "support", "bullet"), None)]
        sections.append(
            Section(
                id=answer.chapter,
                title=answer.text,
                part=chapters[answer.chapter.partition(".")[0]].part,
                level=1 if answer.chapter in chapters else 2,
                claims=[_numbered(claim, next(numbers), is_first=not place) for place, claim in enumerate(claims)],
                tables=[one.id for one in tables.get(answer.chapter, [])],
            )
        )
    headed = {section.id.partition(".")[0] for section in sections if section.claims or section.tables}
    headed |= {answer.chapter for answer in answers if answer.notes}
    shown = [section for section in sections if section.id in headed or section.claims]
    return _report(shown, [table for own in tables.values() for table in own], [], material)


def _report(sections: list[Section], tables: list[Table], parts: list[Coverage], material: AnswerMaterial) -> Report:
    run = material.run
    report = Report(
        title=material.outline.title,
        question=run.question,
        date=run.today,
        engine=str(run.settings.get("model") or "built-in"),
        notices=[report_wording(material.domain)("sample_corpus")] if run.corpus.sample else [],
        parts=parts,
        sections=[*sections, Section(id="reading", title="How to read this", part="reading")],
        tables=tables,
    )
    return _completed(report, material)


def _claims(
    answer: PartAnswer, material: AnswerMaterial, places: Sequence[str], named: int | None, said: str = ""
) -> list[Claim]:
    claims: list[Claim] = []
    for point in (point for point in answer.points if point.place in places):
        if claim := sentence(point, material.part(answer), material, named=named, said=said):
            opens = bool(claim.label) or (bool(claims) and claims[-1].layout == "bullet")
            opens |= point.place == "lead" and bool(claims) and "“" in claims[-1].text
            layout = "bullet" if point.place == "bullet" else "paragraph" if opens else "continue"
            claims.append(claim.model_copy(update={"layout": layout}))
    return claims


def _repeats(claim: Claim, earlier: Claim) -> bool:
    quotation = claim.text.rpartition("”")[0]
    return claim.text == earlier.text or (quotation.startswith("“") and quotation in earlier.text)


def _numbered(claim: Claim, number: int, *, is_first: bool) -> Claim:
    layout = "paragraph" if is_first and claim.layout == "continue" else claim.layout
    return claim.model_copy(update={"id": f"c{number}", "layout": layout})


def _tables(answer: PartAnswer, material: AnswerMaterial) -> list[Table]:
    """A row for each audit that is listed, or that is a term of a total."""
    points = [point for point in answer.points if point.place == "row"]
    if not points:
        return []
    name, phrase = f"{answer.chapter}-reports", answer_kinds(material.domain).phrase
    last = [] if points[0].sentence == "listed_row" else [phrase(f"column_{points[0].sentence}")]
    rows = [_row(f"{name}.{number}", point, answer, material, last) for number, point in enumerate(points, 1)]
    return [Table(id=name, title=phrase("table"), columns=["Report", phrase("column_who"), "Year", *last], rows=rows)]


def _row(name: str, point: Point, answer: PartAnswer, material: AnswerMaterial, last: Sequence[str]) -> list[Cell]:
    source, evidence = material.sources[point.quotes[0].report_id], [one.evidence or "" for one in point.quotes]
    report = Cell(id=f"{name}.1", text=f"{quoted(source.title)} {cite([source.report_id])}", evidence=evidence)
    cells = [report, Cell(text=auditee(source)), Cell(text=str(source.year or ""))]
    beside = " ; ".join([*last, *(cell.text for cell in cells)])
    if last and (claim := sentence(point, material.part(answer), material, row=beside)):
        cells.append(Cell(id=f"{name}.4", text=claim.text, evidence=claim.evidence, metrics=claim.metrics))
    return cells


def revise_answer(draft: Report, faults: Sequence[Fault], cycle: int, material: AnswerMaterial) -> Report:
    """A claim at fault gives way to its source's bare words. A part that was sought again gains what was found."""
    problems: dict[str | None, list[Fault]] = {}
    for fault in faults:
        problems.setdefault(fault.claim_id, []).append(fault)
    faulty = [claim for claim in draft.statements() if claim.id in problems]
    sound = [claim for claim in draft.sections[0].claims if claim.id not in problems]
    bare = {claim.id: _bare(claim, problems[claim.id], material) for claim in faulty}
    changes = {
        name: None if one and any(_repeats(one, other) for other in sound) else one for name, one in bare.items()
    }
    followed = {claim.id: claim for claim in _outdated(draft, material) if claim.id not in problems}
    changes |= {name: _worded_again(claim, material) for name, claim in followed.items()}
    report = replace_statements(draft, changes, material.sources)
    revisions = [
        Revision(
            cycle=cycle,
            claim_id=claim.id,
            before=claim.text,
            after=new.text if (new := changes[claim.id]) else None,
            problems=[fault.message for fault in problems.get(claim.id, [])]
            or [report_wording(material.domain)("recounted")],
            recounted=claim.id in followed,
        )
        for claim in (*faulty, *followed.values())
    ]
    used = [claim.id for claim in draft.sections[0].claims] + [one.claim_id for one in draft.revisions]
    numbers = count(max((int(name[1:]) for name in used if name[1:].isdigit()), default=0) + 1)
    claims, parts = list(report.sections[0].claims), {part.chapter: part for part in report.parts}
    for answer in (answer for answer in material.answers.parts if answer.is_retry):
        found = _claims(answer, material, ("lead", "bullet"), None)
        if any(claim.text == one.text for claim in found[:1] for one in claims):
            continue  # an earlier revision added it
        added = [_numbered(claim, next(numbers), is_first=not place) for place, claim in enumerate(found)]
        claims += added
        outcome = {"answered": answer.answered, "claims": [claim.id for claim in added]}
        parts[answer.chapter] = parts[answer.chapter].model_copy(update=outcome)
    kept = {claim.id for claim in claims}
    changed = {
        "sections": [report.sections[0].model_copy(update={"claims": claims}), *report.sections[1:]],
        "parts": [one.model_copy(update={"claims": [c for c in one.claims if c in kept]}) for one in parts.values()],
        "revisions": draft.revisions + revisions,
        "withdrawn": material.answers.withdrawn,
    }
    return _completed(report.model_copy(update=changed), material)


def _outdated(draft: Report, material: AnswerMaterial) -> list[Claim]:
    """The statements that rest on what is withdrawn, or on a figure that has changed with it."""
    stale = {
        one.id for one in draft.metrics if one.id not in material.metrics or material.metrics[one.id].value != one.value
    }
    stale.update(material.answers.withdrawn)
    return [claim for claim in draft.statements() if stale.intersection([*claim.evidence, *claim.metrics])]


def _worded_again(claim: Claim, material: AnswerMaterial) -> Claim | None:
    """From what is left of its point, if anything is."""
    left = [name for name in claim.evidence if name not in material.answers.withdrawn]
    if claim.by_model or set(claim.metrics).intersection(material.answers.withdrawn):
        return None
    for answer in material.answers.parts:
        for point in answer.points:
            is_its = set(claim.metrics) <= set(point.metrics.values()) if claim.metrics else point.is_list
            if is_its and [one.evidence for one in point.quotes] == left and point.words.get("label") == claim.label:
                return sentence(point, material.part(answer), material)
    return None


def _bare(claim: Claim, faults: Sequence[Fault], material: AnswerMaterial) -> Claim | None:
    """None withdraws it. A reviewer's doubt is about the words themselves."""
    pieces = [material.evidence[name] for name in claim.evidence if name in material.evidence]
    is_doubted = any(fault.check == REVIEWER for fault in faults)
    if is_doubted or not claim.id[1:].isdigit() or len(cited(claim.text)) != 1 or not pieces:
        return None
    text = f"{' '.join(quoted(piece.quote) for piece in pieces)} {cite(piece.report_id for piece in pieces)}."
    return None if text == claim.text else Claim(id=claim.id, text=text, kind="fact", evidence=claim.evidence)


def _completed(report: Report, material: AnswerMaterial) -> Report:
    statements, notes = list(report.statements()), answer_notes(report, material)
    metrics = {name for claim in statements for name in claim.metrics}
    reports = {number for claim in statements for number in cited(claim.text)}
    return report.model_copy(
        update={
            "sections": [one.model_copy(update={"notes": notes.get(one.id, [])}) for one in report.sections],
            "metrics": [metric for metric in material.metrics.values() if metric.id in metrics],
            "sources": [material.sources[number] for number in sorted(reports & material.sources.keys())],
        }
    )
