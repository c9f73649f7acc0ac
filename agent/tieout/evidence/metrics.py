"""A metric's value, as a reader sees it."""

from tieout.contracts.query import Metric


def shown(metric: Metric) -> str:
    value = metric.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return " ".join(str(value).split())
    if metric.unit in ("year", "name"):
        return str(int(value) if value == int(value) else value)
    number = f"{abs(value):,.0f}" if value == int(value) else f"{abs(value):,.2f}"
    if metric.unit != "dollars" and "." in number:
        number = number.removesuffix("0")
    return "-" * (value < 0) + {"dollars": f"${number}", "percent": f"{number}%"}.get(metric.unit, number)
