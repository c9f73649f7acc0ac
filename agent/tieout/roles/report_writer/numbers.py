"""The built-in engine's answer to a question that asks for a number, or for a comparison."""

from collections import defaultdict
from collections.abc import Sequence

from tieout.contracts.query import Metric
from tieout.contracts.report import Claim
from tieout.roles.report_writer.pen import Pen, counted, listed

_MOST_TIED = 6
_RUNNERS_UP = 4


def numeric_answer(pen: Pen) -> list[Claim]:
    """The SQL agent's first metric is the answer, so the sentence that states it comes first."""
    metrics = [metric for found in pen.material.research.values() for metric in found.metrics]
    labelled: dict[str, list[Metric]] = defaultdict(list)
    for metric in metrics:
        labelled[metric.label].append(metric)
    if not labelled["Reports"]:
        return []
    total = labelled["Reports"][0]
    claims = [_total(metrics[0], total, labelled["First year"][:1] + labelled["Last year"][:1], pen)]
    top = [metric for metric in metrics if metric.label.startswith("Top ")]
    if top and len(top) <= _MOST_TIED and labelled["Most reports"] and total.value != 1:
        ranking = _ranking(top, labelled["Most reports"][0], pen)
        claims.insert(0 if metrics[0] in top else 1, ranking)
    if bottom := [metric for metric in metrics if metric.label.startswith("Bottom ")]:
        claims.insert(0, _fewest(bottom, labelled["Fewest reports"][0], pen))
    for label, found in labelled.items():
        if label.startswith("Reports with no "):
            text = f"No {label.removeprefix('Reports with no ')} is known for {_count(found[0], 'report')}."
            claims.append(_computed(text, found[:1], pen))
    return [claims[0].model_copy(update={"layout": "paragraph"}), *claims[1:]]


def _total(answer: Metric, total: Metric, span: list[Metric], pen: Pen) -> Claim:
    years = list(dict.fromkeys(str(metric.value) for metric in span))
    published = f", published {'in' if len(years) == 1 else 'from'} {' to '.join(years)}" if years else ""
    whole = _count(total, "report")
    if answer.unit in ("findings", "recommendations"):
        whole = f"{_count(answer, answer.unit[:-1])} in {whole}"
    spread = f", covering {_count(answer, answer.unit[:-1])}" if answer.unit in ("states", "programmes") else ""
    published = spread + published
    frame = pen.material.question.frame
    subject = f" on {frame.subject}" if frame.subject else ""
    subject += f" in {listed(frame.states, 'or')}" if frame.states else ""
    narrowed = frame.since or frame.until or frame.exclusions or frame.auditors or frame.report_types
    wordings = [] if narrowed else [f"The corpus holds {whole}{subject}{published}."]
    wordings += [f"The question covers {whole}{subject}{published}.", f"The question covers {whole}{published}."]
    used = [total, *span] + [answer] * (answer.unit in ("findings", "recommendations", "states", "programmes"))
    return pen.first_that_ties(*(_computed(text, used, pen) for text in wordings))


def _ranking(top: list[Metric], most: Metric, pen: Pen) -> Claim:
    names = listed([str(metric.value) for metric in top])
    count = f"{_count(most, 'report')}{' each' if len(top) > 1 else ''}"
    if top[0].unit == "year":
        return _computed(f"The most were published in {names}: {count}.", [*top, most], pen)
    text = f"{names[0].upper()}{names[1:]} {'has' if len(top) == 1 else 'have'} the most, with {count}"
    alone = _computed(f"{text}.", [*top, most], pen)
    following = _runners_up(len(top), pen)
    if not following:
        return alone
    rest = listed([f"{name.value} ({count.value:,})" for name, count in following])
    used = [*top, most, *(metric for pair in following for metric in pair)]
    return pen.first_that_ties(_computed(f"{text}, followed by {rest}.", used, pen), alone)


def _fewest(bottom: list[Metric], fewest: Metric, pen: Pen) -> Claim:
    names = listed([str(metric.value) for metric in bottom])
    count = f"{_count(fewest, 'report')}{' each' if len(bottom) > 1 else ''}"
    if bottom[0].unit == "year":
        return _computed(f"The fewest were published in {names}: {count}.", [*bottom, fewest], pen)
    text = f"{names[0].upper()}{names[1:]} {'has' if len(bottom) == 1 else 'have'} the fewest, with {count}."
    return _computed(text, [*bottom, fewest], pen)


def _runners_up(leaders: int, pen: Pen) -> list[tuple[Metric, Metric]]:
    """The next few rows of the ranking, never cut among equals."""
    material = pen.material
    rows = [row for found in material.research.values() for table in found.tables[:1] for row in table.rows]
    pairs = [
        (material.metrics[row[0].metrics[0]], material.metrics[row[1].metrics[0]])
        for row in rows[leaders:]
        if row[0].metrics and row[1].metrics
    ]
    cut = pairs[_RUNNERS_UP][1].value if len(pairs) > _RUNNERS_UP else None
    return [(name, count) for name, count in pairs[:_RUNNERS_UP] if count.value != cut]


def compared_states(pen: Pen) -> list[Claim]:
    """For each state that the question compares: the main theme that its audits report most."""
    material = pen.material
    table, states = material.tables.get("themes-by-state"), material.question.frame.states
    if table is None or material.question.frame.shape != "comparison" or len(states) < 2:
        return []
    claims = []
    for state, *cells in (row for row in table.rows if row[0].text in states):
        count, heading = max(
            ((cell, heading) for cell, heading in zip(cells, table.columns[1:], strict=True) if cell.metrics),
            key=lambda pair: material.number(pair[0].metrics[0]),
        )
        theme = next(theme for theme in material.analysis.themes if theme.heading == heading)
        there = [one.evidence for one in theme.excerpts if state.text in material.sources[one.report_id].states]
        reports = counted(material.number(count.metrics[0]), "report")
        text = f"In {state.text}, {pen.lowered(heading)} ({reports})."
        claims.append(pen.claim(text, "computed", there[:2], [*state.metrics, *count.metrics], layout="bullet"))
    return [claim for claim in claims if pen.ties(claim)]


def _computed(text: str, metrics: Sequence[Metric], pen: Pen) -> Claim:
    return pen.claim(text, "computed", metrics=[metric.id for metric in metrics], layout="continue")


def _count(metric: Metric, noun: str) -> str:
    return counted(int(metric.value or 0), noun)
