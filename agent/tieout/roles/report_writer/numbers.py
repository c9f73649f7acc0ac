"""The built-in engine's answer to a question that asks for a number."""

from collections import defaultdict

from tieout.contracts.query import Metric
from tieout.contracts.report import Claim
from tieout.roles.report_writer.pen import Pen, counted, listed

_MOST_TIED = 6


def numeric_answer(pen: Pen) -> list[Claim]:
    """The SQL agent's first metric is the answer, so the sentence that states it comes first."""
    metrics = [metric for found in pen.material.research.values() for metric in found.metrics]
    labelled: dict[str, list[Metric]] = defaultdict(list)
    for metric in metrics:
        labelled[metric.label].append(metric)
    if not labelled["Reports"]:
        return []
    total, span = labelled["Reports"][0], labelled["First year"][:1] + labelled["Last year"][:1]
    years = list(dict.fromkeys(str(metric.value) for metric in span))
    published = f", published {'in' if len(years) == 1 else 'from'} {' to '.join(years)}" if years else ""
    sentences = [(f"The question matches {_count(total, 'report')}{published}.", [total, *span])]
    if metrics[0].unit in ("findings", "recommendations"):
        text = f"There {'is' if metrics[0].value == 1 else 'are'} {_count(metrics[0], metrics[0].unit[:-1])}"
        sentences = [(f"{text} in {_count(total, 'report')}{published}.", [metrics[0], total, *span])]
    top = [metric for metric in metrics if metric.label.startswith("Top ")]
    if top and len(top) <= _MOST_TIED and labelled["Most reports"] and total.value != 1:
        most, names = labelled["Most reports"][0], listed([str(metric.value) for metric in top])
        count = f"{_count(most, 'report')}{' each' if len(top) > 1 else ''}"
        if top[0].unit == "year":
            text = f"The most were published in {names}: {count}."
        else:
            text = f"{names} {'has' if len(top) == 1 else 'have'} the most: {count}."
        sentences.insert(0 if metrics[0] in top else 1, (text[0].upper() + text[1:], [*top, most]))
    for label, found in labelled.items():
        if label.startswith("Reports with no "):
            text = f"No {label.removeprefix('Reports with no ')} is known for {_count(found[0], 'report')}."
            sentences.append((text, found[:1]))
    return [
        pen.claim(text, "computed", metrics=[metric.id for metric in used], layout="continue" if n else "paragraph")
        for n, (text, used) in enumerate(sentences)
    ]


def _count(metric: Metric, noun: str) -> str:
    return counted(int(metric.value or 0), noun)
