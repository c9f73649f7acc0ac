"""A survey whose chapters are kinds of part. Their points may stand under headings, or in a table."""

from collections.abc import Iterator
from itertools import groupby

from tieout.contracts.answers import PartAnswer, Point
from tieout.contracts.outline import Chapter
from tieout.contracts.report import Cell, Table
from tieout.roles.report_writer.direct.material import AnswerMaterial
from tieout.roles.report_writer.direct.sentences import sentence


def under_headings(answer: PartAnswer) -> Iterator[PartAnswer]:
    """The chapter's own points, and then those of each heading as an answer of their own."""
    points = [point for point in answer.points if point.place != "cell"]
    yield answer.model_copy(update={"points": [point for point in points if not point.heading]})
    headed = groupby((point for point in points if point.heading), key=lambda point: point.heading)
    for number, (heading, own) in enumerate(headed, 1):
        changes = {"chapter": f"{answer.chapter}.{number}", "text": heading, "points": list(own), "notes": []}
        yield answer.model_copy(update=changes)


def table_of(chapter: Chapter, answer: PartAnswer, material: AnswerMaterial) -> list[Table]:
    """A point's heading is its column. A row whose first or last words were struck out is left out."""
    cells = [point for point in answer.points if point.place == "cell"]
    columns = list(dict.fromkeys(point.heading or "" for point in cells))
    rows: list[dict[str, Point]] = []
    for point in cells:
        if not rows or columns.index(point.heading or "") <= max(map(columns.index, rows[-1])):
            rows.append({})
        rows[-1][point.heading or ""] = point
    name = f"{chapter.id}-table"
    whole = [row for row in rows if columns[0] in row and columns[-1] in row]
    written = [
        [_cell(f"{name}.{n}.{at}", row.get(column), answer, material) for at, column in enumerate(columns, 1)]
        for n, row in enumerate(whole, 1)
    ]
    return [Table(id=name, title=chapter.covers or chapter.title, columns=columns, rows=written)] if written else []


def _cell(name: str, point: Point | None, answer: PartAnswer, material: AnswerMaterial) -> Cell:
    claim = point and sentence(point, material.part(answer), material, row=point.heading or "")
    return Cell(id=name, text=claim.text, evidence=claim.evidence, metrics=claim.metrics) if claim else Cell(text="")
