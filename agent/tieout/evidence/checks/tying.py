"""Tying each figure of a claim to a quotation, a metric or the source's own details."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tieout.contracts.corpus import Source
from tieout.contracts.evidence import Evidence
from tieout.evidence.amounts import claimed_money
from tieout.evidence.checks import counts
from tieout.evidence.checks.attachment import Tie, exchanged
from tieout.evidence.checks.hedges import unhedged
from tieout.evidence.checks.names import evidence_about, named_in, swapped_name
from tieout.evidence.checks.periods import dates_a_report, is_length_of_period, is_same_length
from tieout.evidence.checks.roles import misplaced
from tieout.evidence.checks.rounding import rounds, same, says
from tieout.evidence.checks.stated import Stated, stated_in
from tieout.evidence.grounds import Grounds
from tieout.evidence.wording import tones, words_in
from tieout.text.figures import Figure, figures

Problem = tuple[str, str]
"""The name of a check, and its message."""

_IN = re.compile(r" (?:[a-z]+ )?(?:in|out of)(?: every)? ")
_BESIDE = re.compile(r"(?: [a-z-]+){1,5} and ")
_RANGE = re.compile(r" ?(?:to|through|-|–) ?")


def tie_figures(grounds: Grounds) -> Iterator[Problem]:
    claimed = _with_ratios(
        grounds, list(stated_in(grounds.own, grounds.domain, claimed_money(grounds.own, grounds.domain)))
    )
    measured = counts.measured(grounds, claimed)
    for place, each in enumerate(claimed):
        figure, last = each.figure, claimed[place - 1].figure if place else None
        if (
            each.of
            and each.of.kind == figure.kind
            and figure.value > each.of.value
            and figure.kind == "count"
            and not _in_words(grounds, figure, each.of)
        ):
            yield "figures", f"{figure.text} of {each.of.text} makes the part larger than the whole."
        if (
            last
            and last.kind == figure.kind == "year"
            and last.value >= figure.value
            and _RANGE.fullmatch(grounds.own[last.end : figure.start])
        ):
            yield "figures", f"{last.text} to {figure.text} does not run forwards."
        if figure not in measured:
            yield from _tie(grounds, each)
    yield from (("roles", message) for message in exchanged(grounds, _sure_ties(grounds, claimed, measured)))


def _sure_ties(grounds: Grounds, claimed: list[Stated], measured: set[Figure]) -> list[Tie]:
    """The figures that can be only one figure of the evidence."""
    ties = []
    for each in (each for each in claimed if each.figure not in measured):
        found = _matches(grounds, each, evidence_about(grounds, each.figure.start))
        if len(found) == 1:
            ties.append((each, *found[0]))
    return ties


def _in_words(grounds: Grounds, first: Figure, second: Figure) -> bool:
    return grounds.own[first.start : second.end] in grounds.quoted


def _with_ratios(grounds: Grounds, claimed: list[Stated]) -> list[Stated]:
    """ "One in five" is one figure, unless the evidence has those very numbers."""
    merged: list[Stated] = []
    for each in claimed:
        part, whole = merged[-1].figure if merged else None, each.figure
        if (
            part
            and part.kind == whole.kind == "count"
            and part.value < whole.value <= 20
            and _IN.fullmatch(grounds.own[part.end : whole.start])
            and not {part.value, whole.value}
            <= {f.value for f in figures(grounds.quoted)} | {m.value for m in grounds.metrics}
            and not part.text.isdigit()
        ):
            text = grounds.own[part.start : whole.end]
            ratio = part._replace(text=text, end=whole.end, kind="fraction", value=100 * part.value / whole.value)
            merged[-1] = each._replace(figure=ratio, whole=False)
        else:
            merged.append(each)
    return merged


def _tie(grounds: Grounds, claimed: Stated) -> Iterator[Problem]:
    figure = claimed.figure
    evidence = evidence_about(grounds, figure.start)
    if figure.kind == "year" and _is_year_of_report(grounds, figure):
        years = [source.year for source in grounds.sources_of(evidence) if source.year]
        if years and figure.value not in years:
            yield "figures", f"The report is of {years[0]}, not {figure.text}."
        if years:
            return
    if counts.counts_the_corpus(grounds, claimed):
        yield "metrics", counts.unmatched(grounds, claimed)
        return
    readings = [
        [
            *(("roles", message) for message in misplaced(grounds, claimed, source, others)),
            *(("names", message) for message in swapped_name(grounds, claimed, source)),
            *(("hedges", message) for message in unhedged(grounds, claimed, source)),
        ]
        for source, others in _matches(grounds, claimed, evidence)
    ]
    if readings:
        yield from min(readings, key=len)[:1]
    elif not _derived(grounds, claimed, evidence):
        yield from _untied(grounds, claimed, evidence)


def _is_year_of_report(grounds: Grounds, year: Figure) -> bool:
    """As in "New York (2009; ...): “...”", or alone in a column of years."""
    if grounds.place.row is not None and grounds.own.strip() == year.text:
        return bool(re.match(r"(?:year|published|date) ;", grounds.place.row, re.I))
    bracketed = grounds.own[year.start - 1 : year.start] == "(" and grounds.own[year.end : year.end + 1] in (";", ")")
    return bracketed and bool(grounds.quotations) and grounds.claim.kind == "fact"


def _matches(grounds: Grounds, claimed: Stated, evidence: list[Evidence]) -> list[tuple[Stated, list[Stated]]]:
    """Each figure of the evidence that the claimed one can be, with the other figures of its report."""
    figure = claimed.figure
    by_report: dict[int, list[Stated]] = {}
    for item in evidence:
        by_report.setdefault(item.report_id, []).extend(stated_in(item.quote, grounds.domain, grounds.money(item)))
    found = [(each, stated) for stated in by_report.values() for each in stated if _agree(figure, each.figure)]
    if exact := [match for match in found if same(match[0].figure.value, figure.value)]:
        found = exact
    if not found and figure.kind in ("percent", "fraction"):
        found = [(ratio, stated) for stated in by_report.values() for ratio in _ratios(claimed, stated)]
    return found


def _agree(written: Figure, source: Figure) -> bool:
    kinds = {written.kind, source.kind}
    if "code" in kinds or kinds == {"day"}:
        return _label(written) == _label(source) or (
            written.kind == "year" and source.text.startswith(f"{written.text}-")
        )
    if kinds == {"year"} or kinds == {"year", "count"}:
        return written.value == source.value and written.kind == source.kind
    if kinds == {"percent", "fraction"} or kinds == {"fraction"}:
        return says(written, source.value)
    return len(kinds) == 1 and rounds(written, source)


def _label(figure: Figure) -> str:
    if figure.kind == "day":
        return f"{figure.text[:3]}{figure.value}"
    return re.sub(r"[\s-]|s$", "", figure.text.lower())


def _ratios(claimed: Stated, stated: list[Stated]) -> Iterator[Stated]:
    """Each part whose share of a whole is the claimed percentage."""
    sampled = {None, *(each.duration for each in stated if each.whole)}  # days can be what was sampled
    sizes = [e for e in stated if e.figure.kind in ("count", "money") and e.duration in sampled and e.figure.value]
    for part in sizes:
        given, said = part.tone or part.stance, claimed.tone or claimed.stance
        for whole in _wholes(part, sizes, claimed.of):
            share = 100 * part.figure.value / whole.value if whole.value else 0
            if says(claimed.figure, share):
                yield part._replace(sum=None, tone=given)
            elif {given, said} == {"adverse", "clean"} and says(claimed.figure, 100 - share):
                yield part._replace(sum=None, tone=said, stance=claimed.stance)


def _wholes(part: Stated, sizes: list[Stated], named: Figure | None) -> list[Figure]:
    """What a figure may be a share of. `named` is the whole that the claim gives."""
    if not named and part.sum and part.sum.share_of:
        return [part.sum.share_of]
    unit = part.figure.kind, part.figure.currency
    larger = [e for e in sizes if (e.figure.kind, e.figure.currency) == unit and e.figure.value > part.figure.value]
    if named and (agreeing := [each.figure for each in larger if rounds(named, each.figure)]):
        return agreeing
    return [part.of] if part.of else [each.figure for each in larger if each.whole] or [each.figure for each in larger]


def _derived(grounds: Grounds, claimed: Stated, evidence: list[Evidence]) -> bool:
    """Whether the figure is one of the source's own details, or can be counted off the evidence."""
    figure, sources = claimed.figure, grounds.sources_of(evidence)
    if _is_a_detail(grounds, figure, sources):
        return True
    if figure.kind == "code":
        return grounds.claim.kind == "suggestion" and grounds.studied(figure.text)
    if figure.kind == "year":
        return any(source.year == figure.value for source in sources) and dates_a_report(grounds, figure)
    if claimed.duration and (is_length_of_period(grounds, claimed) or is_same_length(grounds, claimed)):
        return True
    return figure.kind == "count" and _can_be_counted(grounds, claimed, evidence)


def _is_a_detail(grounds: Grounds, figure: Figure, sources: list[Source]) -> bool:
    details = [detail for each in sources for detail in (each.title, each.external_id, each.auditee, each.published)]
    details += [metric.value for metric in grounds.metrics if isinstance(metric.value, str)]
    if grounds.claim.kind == "computed" and figure.kind != "count":
        details += [grounds.place.question, *(metric.label for metric in grounds.metrics)]
    dates = set() if figure.kind == "code" else {source.published for source in sources}
    given = (other for detail in details if detail and detail not in dates for other in figures(detail))
    return any(other.kind == figure.kind and _agree(figure, other) for other in given)


def _can_be_counted(grounds: Grounds, claimed: Stated, evidence: list[Evidence]) -> bool:
    figure = claimed.figure
    if figure.text.lower() == "one" and (not claimed.of or grounds.own[: figure.start].endswith((" but ", "except "))):
        return True
    unit = None if grounds.metrics or claimed.of else counts.unit_of(grounds, claimed)
    if unit == "report":
        return figure.value == len(grounds.sources)
    if unit == "state":
        named = {e.name for e in named_in(grounds.quoted, grounds.domain, grounds.local_states) if e.kind == "state"}
        return figure.value in (len(named), len({state for source in grounds.sources for state in source.states}))
    if any(_is_sum_of_two(figure, item.quote) or _is_the_rest(grounds, claimed, item) for item in evidence):
        return True
    # "three weaknesses", where the source numbers them (1) to (3)
    return not figure.text.isdigit() and figure.value in [len(re.findall(r"\(\d\)", item.quote)) for item in evidence]


def _is_the_rest(grounds: Grounds, claimed: Stated, item: Evidence) -> bool:
    """ "Two of 11 were in order", where the source has 9 of 11 at fault."""
    return any(
        part.of.value == claimed.of.value == part.figure.value + claimed.figure.value
        and {claimed.stance, *tones(words_in(part.sentence, grounds.lexicon))} == {"adverse", "clean"}
        and len(tones(words_in(part.sentence, grounds.lexicon))) == 1
        for part in stated_in(item.quote, grounds.domain, grounds.money(item))
        if part.of and claimed.of
    )


def _is_sum_of_two(figure: Figure, quote: str) -> bool:
    """Whether it adds two neighboring counts, as of "24 chemistry claims and 28 urinalysis claims". Never money."""
    counted = [each for each in figures(quote) if each.kind == "count"]
    return any(
        one.value + other.value == figure.value and _BESIDE.fullmatch(quote, one.end, other.start)
        for one, other in pairwise(counted)
    )


def _untied(grounds: Grounds, claimed: Stated, evidence: list[Evidence]) -> Iterator[Problem]:
    figure = claimed.figure
    if not grounds.evidence and grounds.metrics:
        yield "metrics", counts.unmatched(grounds, claimed)
        return
    if other := next(
        (item for item in grounds.evidence if item not in evidence and _matches(grounds, claimed, [item])), None
    ):
        yield "figures", f"{figure.text} is from [Report {other.report_id}], not the report that the claim gives it to."
        return
    if figure.kind == "year" and any(source.year == figure.value for source in grounds.sources):
        yield "figures", f"{figure.text} is when the report was published, not the period that it covers."
        return
    kinds = {"percent", "fraction", "count"} if figure.kind in ("percent", "fraction") else {figure.kind}
    given = dict.fromkeys(other.text for item in evidence for other in figures(item.quote) if other.kind in kinds)
    offer = f"which has {', '.join(list(given)[:8])}" if given else "which has no such figure"
    yield "figures", f"{figure.text} is not in the cited evidence, {offer}. Use the source's figure, or leave it out."
