"""Which way an intervention moved an outcome, against its comparator. Where that is not sure, nothing is said."""

from collections.abc import Sequence

from tieout.contracts.register import Direction
from tieout.domain.folder import Domain
from tieout.domain.studies import signs
from tieout.roles.sql_agent.direct.sheet import Row
from tieout.roles.sql_agent.direct.terms import Term, share

_STATES = 0.5
"""The share of the outcome's words that a clause must have."""
_CLOSE = 0.85
"""Of the best clause's share: another with this much must not say otherwise."""
_LEANS = 0.15
_REVERSED: dict[Direction, Direction] = {"increased": "decreased", "decreased": "increased"}


def direction_for(
    statement: int,
    results: Sequence[Row],
    outcome: Sequence[Term],
    intervention: Sequence[Term],
    comparator: Sequence[Term],
    domain: Domain,
) -> Direction | None:
    """`results` are all of one study's, and `statement` is the one to be quoted."""
    shares = [share(outcome, row["text"]) for row in results]
    own = [place for place, row in enumerate(results) if row["statement_id"] == statement]
    best = max(own, key=shares.__getitem__, default=None)
    if best is None or shares[best] < _STATES:
        return None
    is_a_change = bool(signs(" ".join(term.word for term in outcome), domain) & {"up", "down"})

    def told(row: Row) -> Direction | None:
        direction: Direction | None = row["direction"]
        if direction not in _REVERSED:
            return direction
        side = _side(row, intervention, comparator, domain)
        if not side or is_a_change or "within" in signs(row["versus"] or row["text"], domain):
            return None
        return direction if side > 0 else _REVERSED[direction]

    said = {told(row) for row, held in zip(results, shares, strict=True) if held >= _CLOSE * shares[best]}
    return told(results[best]) if len(said - {None}) == 1 else None


def _side(row: Row, intervention: Sequence[Term], comparator: Sequence[Term], domain: Domain) -> int:
    """1 if the clause speaks of the intervention, -1 if of the comparator, and 0 if that is unclear."""
    shared = {term.wordings[0] for term in intervention} & {term.wordings[0] for term in comparator}
    ours, theirs = ([term for term in arm if term.wordings[0] not in shared] for arm in (intervention, comparator))
    roles = [signs(" ".join(term.word for term in arm), domain) for arm in (intervention, comparator)]
    control = -1 if "control" in roles[0] and "control" not in roles[1] else 1

    def lean(words: str) -> float:
        said = signs(words, domain)
        return share(ours, words) - share(theirs, words) + 0.5 * control * (("treated" in said) - ("control" in said))

    versus = row["versus"] or ""
    words = row["text"].replace(versus, " ") if versus else row["text"]
    if not versus and (share(ours, words) == 0 or share(theirs, words) > 0 or "control" in signs(words, domain)):
        return 0  # with no word of comparison, the clause must speak of the intervention alone
    subject, other = lean(words), lean(versus)
    if subject * other > 0 or abs(subject - other) < _LEANS:
        return 0
    return 1 if subject > other else -1
