"""What the evidence comes to for each part of a narrow question."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from tieout.contracts.answers import Answers, PartAnswer, Point, Quote, Tally
from tieout.contracts.evidence import Evidence, Research
from tieout.contracts.query import Metric
from tieout.contracts.question import Question
from tieout.evidence.citations import cite
from tieout.evidence.gate import same_words
from tieout.roles.desk import Desk


def weigh(sought: Sequence[Research], evidence: Iterable[Evidence], desk: Desk | None = None) -> Answers:
    """A point stands only on words that the gate passed and the auditor kept. Counting again needs a desk."""
    ids = {same_words(piece.report_id, piece.quote): piece.id for piece in evidence}

    def tied(point: Point) -> Point:
        quotes = [
            one.model_copy(update={"evidence": ids.get(same_words(one.report_id, one.text))}) for one in point.quotes
        ]
        return point.model_copy(update={"quotes": quotes})

    answers = Answers(
        parts=[
            found.model_copy(update={"points": list(map(tied, found.points))})
            for research in sought
            for found in research.answers
        ],
        metrics=[metric for research in sought for metric in research.metrics],
        tables=[table for research in sought for table in research.tables],
        limits=list(dict.fromkeys(limit for research in sought for limit in research.limits if limit)),
    )
    return _without(answers, [None], desk)


def withdraw(answers: Answers, names: Collection[str], desk: Desk) -> Answers:
    """Without this evidence and these totals. A report that leaves a part's table leaves that part."""
    gone = set(names)
    for found in answers.parts:
        rows = (one for point in found.points if point.place == "row" for one in point.quotes)
        reports = {one.report_id for one in rows if one.evidence in names}
        gone |= {one.evidence or "" for point in found.points for one in point.quotes if one.report_id in reports}
    return _without(answers, gone, desk).model_copy(update={"withdrawn": sorted(gone)})


def _without(answers: Answers, gone: Collection[str | None], desk: Desk | None) -> Answers:
    quotes = (one for found in answers.parts for point in found.points for one in point.quotes)
    lost = {same_words(one.report_id, one.text) for one in quotes if one.evidence in gone}
    if not lost:
        return answers.model_copy(update={"parts": [_with(found, found.points) for found in answers.parts]})

    def reports_lost(some: Iterable[Quote]) -> set[int]:
        return {one.report_id for one in some if same_words(one.report_id, one.text) in lost}

    metrics, parts = {metric.id: metric for metric in answers.metrics}, []
    for found in answers.parts:
        unlisted = reports_lost(one for point in found.points if point.place == "row" for one in point.quotes)
        tallies = []
        for tally in found.tallies:
            left_out = {*tally.without, *(reports_lost(tally.quotes) if tally.quotes else unlisted)}
            tallies.append(tally.model_copy(update={"without": sorted(left_out)}))
            if tallies[-1] != tally and (old := metrics.pop(tally.metric, None)) and desk:
                metrics |= _counted_again(old, tallies[-1], desk)
        points = [kept for point in found.points if (kept := _remaining(point, gone, metrics, unlisted))]
        parts.append(_with(found, points).model_copy(update={"tallies": tallies}))
    # A table of figures has no quotations, and goes with any that it shows.
    tables = [
        table
        for table in answers.tables
        if all(metrics.get(name) in answers.metrics for row in table.rows for cell in row for name in cell.metrics)
    ]
    return answers.model_copy(update={"parts": parts, "metrics": list(metrics.values()), "tables": tables})


def _counted_again(metric: Metric, tally: Tally, desk: Desk) -> dict[str, Metric]:
    """Nothing, if none is left, or if it has lost its place in a ranking."""
    query = desk.query_without(tally.sql, f"Counted again, without {cite(tally.without)}", tally.without)
    for place, row in enumerate(query.records()):
        is_its = [cell for cell in row.values() if isinstance(cell, str)] == tally.names
        if is_its and row[metric.column] and (place == metric.row or (tally.names and not tally.is_ranked)):
            changes = {"value": row[metric.column], "query_id": query.id, "row": place}
            return {metric.id: metric.model_copy(update=changes)}
    return {}


def _remaining(
    point: Point, gone: Collection[str | None], metrics: Mapping[str, Metric], unlisted: Collection[int]
) -> Point | None:
    quotes = [one for one in point.quotes if one.evidence not in gone and one.report_id not in unlisted]
    if not metrics.keys() >= set(point.metrics.values()) or (point.quotes and not quotes):
        return None
    return point.model_copy(update={"quotes": quotes}) if point.is_list or quotes == point.quotes else None


def _with(found: PartAnswer, points: list[Point]) -> PartAnswer:
    """A part needs its leads."""
    before, after = (sum(point.place == "lead" for point in some) for some in (found.points, points))
    answered = "no" if not after or found.answered == "no" else "partly" if after < before else found.answered
    return found.model_copy(update={"points": points, "answered": answered})


def with_every_part(answers: Answers, question: Question) -> Answers:
    """A part that nobody looked up, because its task failed or its chapter was dropped, is unanswered."""
    known = {found.chapter for found in answers.parts}
    missing = [
        PartAnswer(chapter=f"part-{number}", kind=part.kind, text=part.text, answered="no")
        for number, part in enumerate(question.parts, 1)
        if f"part-{number}" not in known
    ]
    return answers.model_copy(update={"parts": [*answers.parts, *missing]})
