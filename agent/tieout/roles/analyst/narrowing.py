"""A short summary of an audit that was mostly about something else counts only where it names the topic."""

from collections.abc import Callable
from dataclasses import replace

from tieout.register.groups import LOSSES
from tieout.roles.analyst.statements import Statement, StudiedReport

_SHORT = 20
"""Sentences. The scope narrows a longer report by its findings."""


def narrowed(report: StudiedReport, covers: Callable[[str], bool]) -> StudiedReport | None:
    """None where its title, its first result or most of its results name the topic, or nothing does."""

    def names_it(statement: Statement) -> bool:
        return covers(f"{statement.lead_in.text if statement.lead_in else ''} {statement.text}")

    results = [one for one in report.statements if one.adverse and not one.introduces]
    if not results or covers(f"{report.source.title} | {report.source.auditee or ''}") or names_it(results[0]):
        return None
    is_long = len(report.digest) > _SHORT or any(one.in_full_text for one in results)
    if is_long or not 0 < sum(map(names_it, results)) < len(results) / 2:
        return None
    named = [one for one in report.statements if not (one.adverse or one.is_advice) or names_it(one)]
    kept = [one for one in report.statements if one in named or any(item.lead_in is one for item in named)]
    losses = [amount for one in kept if one.adverse for amount in one.amounts if amount.kind in LOSSES]
    amounts = [one for one in report.amounts if one in losses] or sorted(losses, key=lambda one: -one.value)[:1]
    return replace(report, statements=kept, amounts=amounts)
