"""How the question was read, and the limits of the answer. `verify` writes them again."""

from collections.abc import Iterator

from tieout.contracts.report import Report
from tieout.domain.answers import answer_kinds
from tieout.domain.report import report_wording
from tieout.roles.report_writer.decisions import decisions
from tieout.roles.report_writer.direct.material import AnswerMaterial
from tieout.roles.report_writer.direct.sentences import subject_of
from tieout.text.dates import long_date
from tieout.text.templates import fill, listed

_NEAR_MISSES = 3
_READ_AS = "{asked} was read as asking for {kind}[: {about}][ ({how})]."


def answer_notes(report: Report, material: AnswerMaterial) -> dict[str, list[str]]:
    silent = [f"The corpus has nothing that answers “{part.text}”" for part in report.parts if not part.claims]
    notes = {report.sections[0].id: silent, report.sections[-1].id: list(dict.fromkeys(_account(report, material)))}
    notes |= {answer.chapter: answer.notes for answer in material.answers.parts if answer.notes}
    return {name: texts for name, texts in notes.items() if texts}


def _account(report: Report, material: AnswerMaterial) -> Iterator[str]:
    question, scope, declared = material.question, material.scope, answer_kinds(material.domain)
    for part in question.parts:
        kind, frame = declared.kind(part.kind), question.frame_of(part)
        about = subject_of(frame) if kind.reports == "topic" else ", ".join(filter(None, [part.subject, *frame.states]))
        about = "the report named before" if part.follows else about or ", ".join(part.numbers)
        asked = f"“{part.text}”" if question.parts[1:] else "The question"
        own = [declared.qualifiers[name] for name in part.qualifiers if name not in kind.qualifiers]
        heeded = [one.about for one in own if one.is_told and (kind.reports == "topic" or not one.reports)]
        how = "; ".join(one.partition(";")[0] for one in heeded)
        yield fill(_READ_AS, asked=asked, kind=kind.about, about=about, how=how)
    yield from question.assumptions
    yield from decisions(material.run, report_wording(material.domain))
    if not question.parts or any(declared.kind(part.kind).reports == "topic" for part in question.parts):
        yield f"Scope: {scope.rule}"
        yield from filter(None, [None if question.parts else scope.caution])
    elif scope.near_misses:
        yield f"Came close, and left out: {listed([one.external_id for one in scope.near_misses[:_NEAR_MISSES]])}."
    yield from scope.limits
    yield from material.answers.limits
    if readers := material.answers.readers:
        names = ["Tieout's built-in reader" if name == "builtin" else name for name in readers]
        yield f"The reports that are quoted were read by {listed(names)}."
    if material.run.corpus.newest:
        yield f"The corpus ends with a report of {long_date(material.run.corpus.newest)}, and knows nothing later."
    if withdrawn := sum(revision.after is None for revision in report.revisions):
        yield fill("The writer withdrew {n:statement/statements}. report.html shows which, and why.", n=withdrawn)
