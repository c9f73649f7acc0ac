"""What the evidence comes to for each part of a narrow question."""

from collections.abc import Iterable, Sequence

from tieout.contracts.answers import Answers, PartAnswer, Point
from tieout.contracts.evidence import Evidence, Research
from tieout.contracts.question import Question
from tieout.evidence.gate import same_words


def weigh(sought: Sequence[Research], evidence: Iterable[Evidence]) -> Answers:
    """A point stands only on words that the gate passed and the auditor kept. A part needs its leads."""
    ids = {same_words(piece.report_id, piece.quote): piece.id for piece in evidence}

    def tied(point: Point) -> Point | None:
        quotes = [
            one.model_copy(update={"evidence": ids.get(same_words(one.report_id, one.text))}) for one in point.quotes
        ]
        return point.model_copy(update={"quotes": quotes}) if all(one.evidence for one in quotes) else None

    def weighed(found: PartAnswer) -> PartAnswer:
        points = [kept for point in found.points if (kept := tied(point))]
        before, after = (sum(point.place == "lead" for point in some) for some in (found.points, points))
        answered = "no" if not after or found.answered == "no" else "partly" if after < before else found.answered
        return found.model_copy(update={"points": points, "answered": answered})

    return Answers(
        parts=[weighed(found) for research in sought for found in research.answers],
        metrics=[metric for research in sought for metric in research.metrics],
        tables=[table for research in sought for table in research.tables],
        limits=list(dict.fromkeys(limit for research in sought for limit in research.limits if limit)),
    )


def with_every_part(answers: Answers, question: Question) -> Answers:
    """A part that nobody looked up, because its task failed or its chapter was dropped, is unanswered."""
    known = {found.chapter for found in answers.parts}
    missing = [
        PartAnswer(chapter=f"part-{number}", kind=part.kind, text=part.text, answered="no")
        for number, part in enumerate(question.parts, 1)
        if f"part-{number}" not in known
    ]
    return answers.model_copy(update={"parts": [*answers.parts, *missing]})
