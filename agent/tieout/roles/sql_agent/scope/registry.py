"""Holding a scope to the domain's registry of sources, and saying how fresh it is."""

from collections import Counter
from datetime import date

from tieout.contracts.question import Question
from tieout.contracts.scope import Scope
from tieout.corpus.lookups import resolve
from tieout.domain.folder import Domain
from tieout.domain.frame import frame_file
from tieout.domain.sources import registry
from tieout.roles.desk import Desk
from tieout.text.templates import fill, listed

_NAMED = 12
_OUTSIDE = "Left out, as outside the registry of allowed sources: {reports}."
_STALE = (
    "Freshness: for a question {kind}, evidence from before {since} is out of date."
    " That is {stale} of the {count:report/reports} in scope.[ No date is known for {undated:report/reports}.]"
)


def fresh_since(purpose: str | None, today: date, domain: Domain) -> int | None:
    """The first year of publication that is not out of date."""
    years = frame_file(domain).freshness(purpose)
    return today.year - years if years else None


def vetted(scope: Scope, question: Question, desk: Desk) -> Scope:
    """A report that the user included by name stays, whatever its source."""
    allowed, since = registry(desk.domain), fresh_since(question.frame.purpose, desk.today, desk.domain)
    if not scope.included or not (allowed.allowed or since):
        return scope
    rows = {
        one["id"]: one for one in desk.corpus.records("SELECT id, auditor, url, year FROM reports", scope.report_ids)
    }
    insisted = set(resolve(desk.corpus, question.filters.include).values()) if question.filters.include else set()
    outside = {
        number: row["auditor"] or "an unnamed source"
        for number, row in rows.items()
        if allowed.allowed and number not in insisted and not allowed.source_of(row["auditor"], row["url"])
    }
    scope = _without(scope, outside) if outside else scope
    years = Counter(row["year"] and row["year"] < (since or 0) for number, row in rows.items() if number not in outside)
    if not years[True] or (scope.probably_missed is None and question.parts):  # a direct answer dates its own study
        return scope
    purpose = question.frame.purpose
    kind = f"on {purpose}" if purpose in frame_file(desk.domain).purposes else "of this kind"
    counts = {"stale": years[True], "count": years.total(), "undated": years[None]}
    stale = fill(_STALE, kind=kind, since=since, **counts)
    return scope.model_copy(update={"limits": [*scope.limits, stale]})


def _without(scope: Scope, outside: dict[int, str]) -> Scope:
    dropped = [
        one.model_copy(update={"reason": f"Its source, {source}, is outside the registry.", "barred": True})
        for one in scope.included
        if (source := outside.get(one.report_id))
    ]
    named = [f"{one.external_id} ({outside[one.report_id]})" for one in dropped[:_NAMED]]
    note = fill(_OUTSIDE, reports=listed(named + [f"{len(dropped) - _NAMED} more"] * (len(dropped) > _NAMED)))
    included = [one for one in scope.included if one.report_id not in outside]
    return scope.model_copy(
        update={
            "included": included,
            "near_misses": [*dropped, *scope.near_misses],
            "limits": [*scope.limits, note],
            "unmatched": None if included else f"No allowed source fits. {note} The registry is sources.toml.",
            "chosen": {part: [one for one in own if one not in outside] for part, own in scope.chosen.items()},
        }
    )
