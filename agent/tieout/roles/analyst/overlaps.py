"""What would be counted twice: a reissue, a roll-up beside the audits that it sums, and a sum that two reports give."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations

from tieout.contracts.analysis import Audit, Overlap
from tieout.contracts.corpus import Source
from tieout.contracts.report import Amount
from tieout.domain.folder import Domain
from tieout.roles.analyst.statements import StudiedReport
from tieout.roles.analyst.wording import signs, telling
from tieout.text.figures import money_in

_YEARS_BACK = 7
_SAME = 0.7
"""The share of their results that two issues of one audit have word for word."""
_ALIKE = 0.6
"""The share of a roll-up's title that an audit which it sums has too."""


def find_overlaps(reports: Sequence[StudiedReport], domain: Domain) -> list[Overlap]:
    found = {overlap.report_id: overlap for overlap in _reissues(reports, domain)}
    summing = {one.id for one in reports if any("roll_up" in signs(text, domain) for text in one.digest)}
    singles = [one for one in reports if one.id not in found and one.id not in summing]
    for report in reports:
        if report.id in summing - found.keys() and (summed := _summed(report, singles, domain)):
            found[report.id] = Overlap(report_id=report.id, kind="roll_up", repeats=summed)
    return [found[key] for key in sorted(found)]


def _reissues(reports: Sequence[StudiedReport], domain: Domain) -> Iterator[Overlap]:
    """Of two issues of one audit the later stands, since it may correct the earlier."""
    by_auditee = defaultdict(list)
    for report in sorted(reports, key=lambda one: (one.source.published or "", one.id)):
        source = report.source
        results = {" ".join(one.text.split()) for one in report.statements if one.adverse}
        title = set(re.findall(r"\w+", source.title.lower()))
        by_auditee[source.auditor, source.auditee, *sorted(source.states)].append((report, results, title))
    for group in by_auditee.values():
        for (first, results, title), (later, other_results, other_title) in combinations(group, 2):
            common = results & other_results
            # Serial audits share their wording, but not their figures.
            same = len(common) >= _SAME * max(len(results), len(other_results), 1) and (
                any(map(money_in, common)) or (title == other_title and first.source.year == later.source.year)
            )
            announced = title < other_title and "reissued" in signs(" ".join(other_title - title), domain)
            if announced or (same and {one.value for one in first.amounts} == {one.value for one in later.amounts}):
                yield Overlap(report_id=first.id, kind="reissue", repeats=[later.id])


def _summed(roll_up: StudiedReport, singles: Sequence[StudiedReport], domain: Domain) -> list[int]:
    """The audits that it names, or else earlier ones by the same auditor with much the same title or a like finding."""
    text, title = " ".join(roll_up.digest), telling(roll_up.source.title, domain)
    if named := [one.id for one in singles if len(one.source.external_id) > 5 and one.source.external_id in text]:
        return sorted(named)
    kinds = {kind for statement in roll_up.statements for kind in statement.kinds}

    def is_alike(other: StudiedReport) -> bool:
        shared = len(title & telling(other.source.title, domain))
        finds_the_same = any(kinds.intersection(statement.kinds) for statement in other.statements)
        return shared >= max(0 if finds_the_same else _ALIKE * len(title), 1)

    return sorted(one.id for one in singles if _could_sum(roll_up.source, one.source) and is_alike(one))


def _could_sum(roll_up: Source, other: Source) -> bool:
    earlier = other.year and roll_up.year and 0 <= roll_up.year - other.year <= _YEARS_BACK
    placed = len(other.states) <= 1 and (not roll_up.states or set(other.states) & set(roll_up.states))
    return bool(
        earlier and placed and other.auditor == roll_up.auditor and (other.published or "") <= (roll_up.published or "")
    )


def mark_retold(audits: Sequence[Audit], sources: Mapping[int, Source], repeated: Collection[int]) -> list[Audit]:
    """A sum belongs to the first report that gives it. Equal sums about different places are different sums."""
    seen: set[tuple[object, ...]] = set()

    def marked(amount: Amount) -> Amount:
        source = sources[amount.report_id]
        key = amount.value, amount.currency, source.auditee, *sorted(source.states)
        is_retold = key in seen
        seen.add(key)
        return amount.model_copy(update={"doubt": "retold"}) if is_retold else amount

    own = sorted(
        (one for one in audits if one.report_id not in repeated), key=lambda one: sources[one.report_id].published or ""
    )
    found = {one.report_id: one.model_copy(update={"amounts": list(map(marked, one.amounts))}) for one in own}
    return [found.get(one.report_id, one) for one in audits]
