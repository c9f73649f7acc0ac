"""A short summary of an audit that was mostly about something else counts only where it names the topic."""

from collections.abc import Callable
from dataclasses import replace

from tieout.domain.folder import Domain
from tieout.register.groups import LOSSES
from tieout.roles.analyst.statements import Statement, StudiedReport
from tieout.roles.analyst.wording import telling

_SUBJECT_WORDS = 3


def narrowed(report: StudiedReport, covers: Callable[[str], bool], domain: Domain) -> StudiedReport | None:
    """None where its title, its first result or most of its results name the topic, or nothing does."""

    def names_it(statement: Statement) -> bool:
        return covers(statement.with_lead_in)

    results = [one for one in report.statements if one.adverse and not one.introduces]
    if not report.is_short or not results or names_it(results[0]):
        return None
    if _title_speaks_for(results[0], report, covers, domain) or not 0 < sum(map(names_it, results)) <= len(results) / 2:
        return None
    return _only(names_it, report)


def _title_speaks_for(first: Statement, report: StudiedReport, covers: Callable[[str], bool], domain: Domain) -> bool:
    """A title of two subjects, "A and B", does not speak for a first result that repeats the other one."""
    title, words = report.source.title, telling(first.text, domain)
    beside = (half for half in title.split(" and ") if not covers(half))
    is_on_other = any(len(words & telling(half, domain)) >= _SUBJECT_WORDS for half in beside)
    return covers(f"{title} | {report.source.auditee or ''}") and not (covers(title) and is_on_other)


def _only(names_it: Callable[[Statement], bool], report: StudiedReport) -> StudiedReport:
    named = [one for one in report.statements if not (one.adverse or one.is_advice) or names_it(one)]
    kept = [one for one in report.statements if one in named or any(item.lead_in is one for item in named)]
    losses = [amount for one in kept if one.adverse for amount in one.amounts if amount.kind in LOSSES]
    amounts = [one for one in report.amounts if one in losses] or sorted(losses, key=lambda one: -one.value)[:1]
    return replace(report, statements=kept, amounts=amounts)
