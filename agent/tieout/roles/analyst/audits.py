"""What each report comes to: the row that it has in the table of audits."""

from collections.abc import Iterable, Sequence
from typing import cast

from tieout.contracts.analysis import Audit, Excerpt, Response
from tieout.contracts.report import Amount
from tieout.domain.folder import Domain
from tieout.roles.analyst.quotations import awkwardness, best, excerpt, foremost, is_field, is_result, says_so
from tieout.roles.analyst.statements import FollowUp, Statement, StudiedReport
from tieout.roles.analyst.wording import signs
from tieout.text.figures import figures

_RANKS = {"confirmed": 0, "estimated": 0, "set_aside": 1, "at_risk": 1, "savings": 1}
_OTHERS, _FEW = 6, 2


def audits_of(reports: Sequence[StudiedReport], domain: Domain) -> list[Audit]:
    by_date = sorted(reports, key=lambda one: one.source.published or "")
    later = {one.earlier: one for report in by_date for one in report.follow_ups if one.earlier != report.id}
    return [_audit(report, later.get(report.id), domain) for report in reports]


def _audit(report: StudiedReport, later: FollowUp | None, domain: Domain) -> Audit:
    amounts = [_as_stated(one, report, domain) for one in main_amounts(report.amounts) if report.outcome != "clean"]
    results = _results(report, amounts, domain)
    sample = _main_sample(amounts, report, domain)
    follow_up = later or next((one for one in report.follow_ups if one.status == "repeated"), None)
    response, said = report.response or (None, None)
    priced = {amount.evidence for amount in amounts}
    return Audit(
        report_id=report.id,
        outcome=report.outcome if results else "unclear",
        several=_has_several(report),
        doubtful=report.doubtful,
        headline=_result(results[0], report, domain) if results else None,
        others=[_result(one, report, domain) for one in _further(results, report, domain)],
        sample=_sample(sample, report, domain) if sample else None,
        tested=sample.sample if sample else None,
        amounts=amounts,
        priced=[_in_context(one, report, domain) for one in report.statements if one.evidence.id in priced],
        response=cast(Response, response.replace("_", " ")) if response else None,
        response_evidence=said.evidence.id if said else None,
        follow_up=excerpt(follow_up.statement, domain) if follow_up else None,
        follow_up_status=follow_up.status if follow_up else None,
    )


def _has_several(report: StudiedReport) -> bool:
    return len({one.finding for one in report.statements if one.adverse} - {None}) > 1 or not report.is_short


def _main_sample(amounts: Sequence[Amount], report: StudiedReport, domain: Domain) -> Statement | None:
    tested = [one for one in _of_same_finding(amounts, report) if _is_tested(one, report, domain)]
    return max(tested, key=lambda one: one.sample.size if one.sample else 0, default=None)


def _as_stated(amount: Amount, report: StudiedReport, domain: Domain) -> Amount:
    """A sum that stands on a line of a form is taken from a sentence that says what it is for, if there is one."""
    stated = next((one for one in report.statements if one.evidence.id == amount.evidence), None)
    if stated is None or not is_field(stated):
        is_mixed = stated and not amount.doubt and _is_mixed(amount, stated)
        return amount.model_copy(update={"doubt": "unsure"}) if is_mixed else amount
    told = (one for one in report.statements if one.adverse and one.finding == stated.finding)
    same = (
        other
        for one in best(told, domain)
        for other in one.amounts
        if (other.value, other.kind) == (amount.value, amount.kind) and not excerpt(one, domain).awkward
    )
    return next(same, amount).model_copy(update={"doubt": amount.doubt})


def _is_mixed(amount: Amount, stated: Statement) -> bool:
    """Its sentence divides it into sums of different kinds."""
    parts = [one for one in stated.amounts if one.value < amount.value and one.basis == amount.basis]
    return len({one.kind for one in parts} & _RANKS.keys()) > 1 and sum(one.value for one in parts) == amount.value


def _result(statement: Statement, report: StudiedReport, domain: Domain) -> Excerpt:
    found = _in_context(statement, report, domain)
    return (
        found.model_copy(update={"awkward": True}) if statement.adverse and not is_result(statement, domain) else found
    )


def _in_context(statement: Statement, report: StudiedReport, domain: Domain) -> Excerpt:
    """A line of a form, such as the questioned costs, is given with its condition, where its finding has few."""
    found = excerpt(statement, domain)
    if not is_field(statement):
        return found
    told = [one for one in report.statements if one.finding == statement.finding and one.element == "condition"]
    told = [one for one in told if not is_field(one)]
    if not 0 < len(told) <= _FEW or (context := _result(told[0], report, domain)).awkward or context.lead_in:
        return found
    return found.model_copy(update={"lead_in": context, "awkward": False})


def _further(results: Sequence[Statement], report: StudiedReport, domain: Domain) -> list[Statement]:
    """The deeper a sentence lies in its finding, the more it takes as read. So a long report gives each one's first."""
    sure = (one for one in results[1:] if one.element == "condition" and says_so(one, domain))
    found = foremost(one for one in sure if is_result(one, domain))
    if not report.is_short:
        fit = sorted(
            (one for one in (*results[:1], *found) if not excerpt(one, domain).awkward), key=lambda one: -one.id
        )
        firsts = {one.finding: one for one in fit}.values()
        found = [one for one in found if one in firsts or not one.in_full_text]
    return found[:_OTHERS]


def _of_same_finding(amounts: Sequence[Amount], report: StudiedReport) -> Sequence[Statement]:
    """A row shows a sample beside the main amount, so in a long report both must be of one finding."""
    priced = next((one for one in report.statements if amounts and amounts[0].evidence == one.evidence.id), None)
    if priced is None or report.is_short:
        return report.statements
    return [one for one in report.statements if one.finding == priced.finding]


def _is_tested(statement: Statement, report: StudiedReport, domain: Domain) -> bool:
    """Failures count only in an adverse report's own words, which say that something was tested."""
    if statement.sample is None or statement.aside or (statement.sample.failed and report.outcome == "unclear"):
        return False
    if statement.in_full_text and "interviews" in signs(statement.text, domain):
        return False
    if {one.kind for one in report.amounts} == {"savings"} and not says_so(statement, domain):
        return False  # a comparison of prices, in which nothing failed
    told = (statement,) if statement.in_full_text else (statement, _sized(statement, report))
    return (statement.adverse or not statement.in_full_text) and any("tests" in signs(one.text, domain) for one in told)


def _sized(result: Statement, report: StudiedReport) -> Statement:
    """The statement that gives the size of this one's sample."""
    assert result.sample
    size, earlier = result.sample.size, (one for one in reversed(report.statements) if one.id <= result.id)
    return next((one for one in earlier if any(figure.value == size for figure in figures(one.text))), result)


def _sample(result: Statement, report: StudiedReport, domain: Domain) -> Excerpt:
    """Introduced by the words that give its size, if those are not its own. Other counts beside it make it awkward."""
    assert result.sample
    size, sized = result.sample.size, _sized(result, report)
    lead_in = excerpt(sized, domain).model_copy(update={"lead_in": None}) if sized is not result else None
    found = excerpt(result, domain).model_copy(update={"lead_in": lead_in} if lead_in else {})
    counts = {figure.value for figure in figures(result.text) if figure.kind == "count"}
    is_told = lead_in is not None or any(figure.value == size for figure in figures(result.text))
    is_plain = is_told and counts <= {size, result.sample.failed, size - result.sample.failed}
    return found.model_copy(update={"awkward": not is_plain or (found.awkward and not lead_in)})


def main_amounts(amounts: Iterable[Amount]) -> list[Amount]:
    """A Federal share gives way to its total, and a sum is listed once."""
    results = [one for one in amounts if one.kind in _RANKS and one.value > 0]
    totals = {(one.evidence, one.kind) for one in results if one.basis == "total"}
    own = [one for one in results if not (one.federal_share_of and (one.evidence, one.kind) in totals)]
    distinct = {(one.value, one.basis): one for one in reversed(own)}
    return sorted(distinct.values(), key=lambda one: (_RANKS[one.kind], -one.value))


def _results(report: StudiedReport, amounts: Sequence[Amount], domain: Domain) -> list[Statement]:
    """The statement of its main amount leads, and then the plainest of those that it gives first."""
    if report.outcome == "clean":
        return best((one for one in report.statements if one.element == "clean" and one.speaker == "auditor"), domain)
    priced = {amount.evidence for amount in amounts[:1]}
    adverse = [one for one in report.statements if one.adverse]
    cost = {
        one: awkwardness(one, domain)
        + 0.3 * min(place, 6)
        + (one.element != "condition")
        + 2 * (not is_result(one, domain))
        - 0.7 * any(figure.kind in ("count", "percent") for figure in figures(one.text))
        - 2 * (one.evidence.id in priced)
        for place, one in enumerate(adverse)
    }
    return sorted(adverse, key=cost.__getitem__)
