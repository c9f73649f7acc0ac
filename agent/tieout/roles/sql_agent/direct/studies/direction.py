"""Which way an intervention moved an outcome, against its comparator. Where that is not sure, nothing is said."""

import re
from collections.abc import Callable, Sequence
from operator import sub

from tieout.contracts.register import Direction
from tieout.domain.folder import Domain
from tieout.domain.studies import signs, study_cues
from tieout.roles.sql_agent.direct.sheet import Row
from tieout.roles.sql_agent.direct.terms import Term, share
from tieout.text.cues import words_of

_STATES = 0.5
"""The share of the outcome's words that a clause must have."""
_CLOSE = 0.85
"""Of the best clause's share: another with this much must not say otherwise."""
_LEANS = 0.15
_REVERSED: dict[Direction, Direction] = {"increased": "decreased", "decreased": "increased"}
_DIRECTIONS: dict[str, Direction] = {"up": "increased", "down": "decreased"}
_UNSURE = frozenset({"negated", "tentative", "no_difference", "fell_further", "rose_further"})
_ASIDE = re.compile(r"\s?(?:\([^()]*\)|\[[^][]*\]|± ?[\d.]+)")
_IN_AN_ARM = re.compile(
    r"(?<![\w./,-])([-−]?\d+(?:\.\d+)?)(?: ?%| [a-zµ/]+)? (?:in|for|with|among|of(?= the)) (?!\d)"
    r"(.+?)(?=,| and | vs\b| versus | (?:as )?compared |$)"
)

Lean = Callable[[str], tuple[float, float]]
"""How far some words name the intervention, and how far the comparator."""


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

    lean = _leaning(intervention, comparator, domain)

    def told(row: Row) -> Direction | None:
        direction: Direction | None = row["direction"] or _nearest(row, outcome, domain)
        if direction and direction not in _REVERSED:
            return direction
        if is_a_change or "within" in signs(row["versus"] or row["text"], domain):
            return None
        if direction and (side := _side(row, lean)):
            return direction if side > 0 else _REVERSED[direction]
        return _by_figures(row["text"], lean) if row["significant"] else None

    said = {told(row) for row, held in zip(results, shares, strict=True) if held >= _CLOSE * shares[best]}
    return told(results[best]) if len(said - {None}) == 1 else None


def _leaning(intervention: Sequence[Term], comparator: Sequence[Term], domain: Domain) -> Lean:
    shared = {term.wordings[0] for term in intervention} & {term.wordings[0] for term in comparator}
    ours, theirs = ([term for term in arm if term.wordings[0] not in shared] for arm in (intervention, comparator))
    roles = [signs(" ".join(term.word for term in arm), domain) for arm in (intervention, comparator)]
    control = -1 if "control" in roles[0] and "control" not in roles[1] else 1

    def lean(words: str) -> tuple[float, float]:
        said = signs(words, domain)
        treated, untreated = 0.5 * ("treated" in said), 0.5 * ("control" in said)
        one, other = (treated, untreated) if control > 0 else (untreated, treated)
        return share(ours, words) + one, share(theirs, words) + other

    return lean


def _side(row: Row, lean: Lean) -> int:
    """1 if the clause speaks of the intervention, -1 if of the comparator, and 0 if that is unclear."""
    versus = row["versus"] or ""
    ours, theirs = lean(row["text"].replace(versus, " ") if versus else row["text"])
    if not versus and (not ours or theirs):
        return 0  # with no word of comparison, the clause must speak of the intervention alone
    subject, other = ours - theirs, sub(*lean(versus))
    if subject * other > 0 or abs(subject - other) < _LEANS:
        return 0
    return 1 if subject > other else -1


def _nearest(row: Row, outcome: Sequence[Term], domain: Domain) -> Direction | None:
    """In "higher A and lower B", each word goes with what follows it."""
    cues, sentence = study_cues(row["text"], domain), words_of(row["text"])
    if row["significant"] is False or {cue.name for cue in cues} & _UNSURE:
        return None
    marks = sorted((sentence.starts[cue.start], cue.name) for cue in cues if cue.name in _DIRECTIONS)
    ends = [start for start, _ in marks[1:]] + [len(row["text"])]
    named = {
        name
        for (start, name), end in zip(marks, ends, strict=False)
        if share(outcome, row["text"][start:end]) >= _STATES
    }
    is_before = bool(marks) and share(outcome, row["text"][: marks[0][0]]) >= _STATES
    return _DIRECTIONS[named.pop()] if len(named) == 1 and not is_before else None


def _by_figures(text: str, lean: Lean) -> Direction | None:
    """ "18% in the controls and 12% in the GIK group (P = 0.01)" has no word for its direction."""
    found = [(float(one[1].replace("−", "-")), sub(*lean(one[2]))) for one in _IN_AN_ARM.finditer(_ASIDE.sub("", text))]
    if len(found) != 2 or found[0][1] * found[1][1] >= 0 or found[0][0] == found[1][0] or min(found)[0] < 0:
        return None
    return "increased" if max(found)[1] > 0 else "decreased"
