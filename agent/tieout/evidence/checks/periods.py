"""Years that are in the evidence or the source's details, but not as the claim has them."""

import re
from collections.abc import Iterator

from tieout.evidence.checks.stated import Stated, stated_in
from tieout.evidence.grounds import Grounds
from tieout.text.dates import MONTHS, month_number
from tieout.text.figures import Figure, figures

_YEAR = r"(?:19|20)\d\d"
_MONTH = re.compile(rf"({MONTHS})(?: \d\d?)?,? (?:of )?({_YEAR})")
_RANGE = re.compile(
    rf"({_YEAR}),? ?(?:through|thru|to|and|-|–) ?(?:(?:{MONTHS})(?: \d\d?)?,? |[SF]?FY |CY )?({_YEAR})", re.I
)
_FISCAL = re.compile(rf"(?:\bfiscal(?: year)?|\b[SF]?FY\)?) ?({_YEAR})\b(?!,? ?(?:through|to|and|-|–))", re.I)
_PARTS = r"\b(?:quarters?|half|months?)\b"
_PART_OF_YEAR = re.compile(
    r"\b(?:first|second|third|fourth|last|final) (?:quarter|half|\w+ months) of(?= [\w ]{0,22}\d{4})"
)
_DAYS = {"day": 1, "week": 7, "month": 30, "quarter": 90, "year": 360}
_WITHIN = re.compile(r"\b(?:in|during|for)(?: (?:state |federal )?(?:fiscal|calendar)(?: year)?| [SF]?FY| CY)? $", re.I)


def periods(grounds: Grounds) -> Iterator[str]:
    if figures(grounds.own) and (problem := _month(grounds) or _fiscal_year(grounds) or _one_end(grounds)):
        yield problem


def _month(grounds: Grounds) -> str | None:
    """A month of another year, or a part of a year that the source does not give."""
    given = set(_MONTH.findall(grounds.about))
    published = {(source.published or "")[:7] for source in grounds.sources}
    for month, year in _MONTH.findall(grounds.own):
        others = sorted(other for name, other in given if name == month)
        if others and year not in others and f"{year}-{month_number(month):02}" not in published:
            return f"The source has {month} {others[0]}, not {month} {year}."
    if (part := _PART_OF_YEAR.search(grounds.own)) and not (given or re.search(_PARTS, grounds.about, re.I)):
        return f"The source does not give the period as the {part[0]} a year."
    return None


def _fiscal_year(grounds: Grounds) -> str | None:
    """The fiscal year that begins in October 2009 is 2010."""
    said, fiscal = _FISCAL.findall(grounds.own), _FISCAL.findall(grounds.about)
    begins = len(said) == 1 and len(set(fiscal)) == 1 and int(said[0]) + 1 == int(fiscal[0])
    if begins and grounds.about.count(said[0]) == sum(year == said[0] for _, year in _MONTH.findall(grounds.about)) > 0:
        return f"The source covers fiscal year {fiscal[0]}, not {said[0]}."
    return None


def _one_end(grounds: Grounds) -> str | None:
    """One end of a period of several years, told as the whole of it."""
    years = [figure for figure in figures(grounds.own) if figure.kind == "year"]
    if len(years) != 1 or not _WITHIN.search(grounds.own[: years[0].start]) or dates_a_report(grounds, years[0]):
        return None
    spans = [span for span in _RANGE.finditer(grounds.about) if years[0].text in span.groups()]
    alone = grounds.about.count(years[0].text) > len(spans)
    if spans and not alone and all(int(s[2]) - int(s[1]) > 1 or not _MONTH.search(s[0]) for s in spans):
        return f"The source covers {spans[0][1]} to {spans[0][2]}, not {years[0].text} alone."
    return None


def dates_a_report(grounds: Grounds, year: Figure) -> bool:
    """Whether the claim can be giving the year as when a report came out, and not as when things happened."""
    if all(source.year != year.value for source in grounds.sources):
        return False
    before, after = grounds.own[: year.start], grounds.own[year.end :]
    reporting = grounds.lexicon.cue("reporting")
    if reporting.search(" ".join([*before.split()[-3:], *after.split()[: 0 if after.startswith(",") else 2]])):
        return True
    if grounds.lexicon.cue("period_before").search(before[-24:]):
        return False
    if len(grounds.sources) > 1 or (len(before.split()) <= 2 and reporting.search(after)):
        return True
    dated = any(figure.kind == "year" for figure in figures(grounds.about))
    return not (dated and re.search(rf"\b(?:in|through|to|and|from|between|{MONTHS}) $", before, re.I))


def is_same_length(grounds: Grounds, claimed: Stated) -> bool:
    """ "Two months" for 60 days."""
    days = claimed.figure.value * _DAYS.get(claimed.duration or "", 0)
    stated = (each for item in grounds.evidence for each in stated_in(item.quote, grounds.domain, grounds.money(item)))
    return bool(days) and any(each.figure.value * _DAYS.get(each.duration or "", 0) == days for each in stated)


def is_length_of_period(grounds: Grounds, claimed: Stated) -> bool:
    """ "Three years" for 2010 through 2012, or "18 months" for January 1993 through June 1994."""
    years = {int(figure.value) for figure in figures(grounds.about) if figure.kind == "year"}
    months = {12 * int(year) + month_number(month) for month, year in _MONTH.findall(grounds.about)}
    points = {"year": years, "month": months}.get(claimed.duration or "", set())
    lengths = {last - first + 1 for first in points for last in points if last > first}
    if claimed.duration == "year" and months:
        lengths |= {round((last - first + 1) / 12) for first in months for last in months if last > first}
    return claimed.figure.value in lengths
