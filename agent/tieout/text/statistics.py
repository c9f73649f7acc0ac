"""The statistics in a text: estimates such as odds ratios, their intervals, p-values and rates."""

import re
from typing import Literal, NamedTuple

_SIGNIFICANT = 0.05

_NUMBER = r"(?:(?<![\d%])[-−–]\s?)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)?(?:[.·]\d+|(?<=\d))"
_MEASURES = {
    "odds ratio": r"odds[ -]ratios?|(?-i:[aAmp]?ORs?)",
    "hazard ratio": r"hazard[ -]ratios?|(?-i:[aA]?HRs?)",
    "rate ratio": r"rate[ -]ratios?|(?-i:[aA]?IRRs?)",
    "risk ratio": r"risk[ -]ratios?|relative risks?|(?-i:a?RRs?)",
    "prevalence ratio": r"prevalence ratios?|(?-i:[aA]?PRs?)",
    "effectiveness": r"(?:vaccine )?(?:effectiveness|efficacy)|(?-i:VE)",
    "difference": r"differences?|(?-i:[SW]?MD|RD)",
}
_LEVEL = r"(?P<level>\d\d(?:\.\d)?)\s?%"
_INTERVAL_NAME = r"(?:(?:confidence|credible) (?:intervals?|limits)(?:\s?[(\[]CI[)\]]?)?|(?-i:C\.?r?Is?\b\.?))"
_ESTIMATE = re.compile(
    r"\b(?:" + "|".join(f"(?P<m{place}>{names})" for place, names in enumerate(_MEASURES.values())) + ")"
    rf"(?:\s?[(\[][A-Za-z]+[)\]]?)?(?:\s?[(\[]{_LEVEL}\s?CI[)\]])?(?:\s(?:was|of|is))?[\s=:,]*"
    rf"(?P<value>{_NUMBER})(?![\d.]*\s?%\s?(?:CI|conf))(?P<percent>\s?%)?",
    re.IGNORECASE,
)
_BOUNDS = rf"(?P<low>{_NUMBER})\s?%?\s?(?:to|,|;|and|--?|[–—−])\s?(?P<high>{_NUMBER})\s?%?"
_INTERVAL = re.compile(rf"(?:{_LEVEL}\s?)?{_INTERVAL_NAME}(?:\s(?:was|of))?[\s=:,(\[]*{_BOUNDS}[)\]]?", re.IGNORECASE)
_BARE_INTERVAL = re.compile(rf"\s?[(\[]{_BOUNDS}[)\]]")
_P_VALUE = re.compile(
    r"(?<![\w-])p(?:[\s-]?values?)?(?:\s(?:for trend|was|of))?\s?(?P<sign><=|>=|[<>=≤≥]|(?<=\s))\s?"
    r"(?P<value>[01]?[.·]\d+|1\b)",
    re.IGNORECASE,
)
_RATE = re.compile(
    rf"(?P<value>{_NUMBER})(?:\s[a-z-]+){{0,3}}?\s?(?:per|/)\s?(?P<base>10{{2,}}\b|10*(?:[, ]000)+\b|(?:1 )?million)",
    re.IGNORECASE,
)
_NEAR = 25
"""Characters between an estimate and its interval."""


class Statistic(NamedTuple):
    kind: Literal["estimate", "interval", "p-value", "rate"]
    name: str
    """An estimate's measure, an interval's level, a p-value's sign, or a rate's denominator."""
    values: tuple[float, ...]
    start: int
    end: int

    @property
    def is_significant(self) -> bool | None:
        """For a p-value, at the usual level. None where it could be either."""
        value = self.values[0]
        if self.name in ("<", "≤"):
            return True if value <= _SIGNIFICANT else None
        if self.name in (">", "≥"):
            return False if value >= _SIGNIFICANT else None
        return None if value == _SIGNIFICANT else value < _SIGNIFICANT


def statistics(text: str) -> list[Statistic]:
    """In order."""
    found = []
    for match in _ESTIMATE.finditer(text):
        measure = next(name for place, name in enumerate(_MEASURES) if match[f"m{place}"])
        if measure.endswith("ratio") == bool(match["percent"]) and measure != "difference":
            continue  # "HR of 70%" is no hazard ratio, and "efficacy of 2 doses" no estimate
        found.append(Statistic("estimate", measure, (_value(match["value"]),), *match.span()))
        if bare := _BARE_INTERVAL.match(text, match.end()):
            found.append(_interval(bare, match["level"]))
    found += [_interval(match, match["level"]) for match in _INTERVAL.finditer(text)]
    for match in _P_VALUE.finditer(text):
        sign = {"<=": "≤", ">=": "≥", "": "="}.get(match["sign"], match["sign"])
        found.append(Statistic("p-value", sign, (_value(match["value"]),), *match.span()))
    for match in _RATE.finditer(text):
        base = "1000000" if "million" in match["base"] else re.sub(r"\D", "", match["base"])
        found.append(Statistic("rate", base, (_value(match["value"]),), *match.span()))
    return sorted(found, key=lambda one: one.start)


def interval_of(estimate: Statistic, found: list[Statistic]) -> Statistic | None:
    """The interval that follows it at once, and holds it."""
    after = next((one for one in found if one.start >= estimate.end and one.kind != "p-value"), None)
    if after and after.kind == "interval" and after.start - estimate.end <= _NEAR:
        return after if min(after.values) <= estimate.values[0] <= max(after.values) else None
    return None


def excludes_no_difference(estimate: Statistic, interval: Statistic) -> bool | None:
    """None where a bound is the very value of no difference, which rounding can put on either side."""
    none = 1 if estimate.name.endswith("ratio") else 0
    return None if none in interval.values else not min(interval.values) < none < max(interval.values)


def _interval(match: re.Match[str], level: str | None) -> Statistic:
    return Statistic("interval", level or "", (_value(match["low"]), _value(match["high"])), *match.span())


def _value(written: str) -> float:
    return float(re.sub(r"[,\s]", "", written).replace("·", ".").replace("−", "-").replace("–", "-"))
