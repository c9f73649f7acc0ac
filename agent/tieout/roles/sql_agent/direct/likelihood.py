"""Which statements of which audits answer a part, and how sure that is."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from tieout.domain.weights import Classifier, softmax
from tieout.roles.sql_agent.direct.matches import Features
from tieout.roles.sql_agent.direct.sheet import Row, Sheet
from tieout.roles.sql_agent.direct.statements import Reading, readings

Verdict = Literal["sure", "doubtful", "silent"]

_SEEN = ("report lacks", "lacks most", "report size", "covered with title", "focus", "figure lacking", "of the kind")
_MARKS = {"headline", "sample", "status", "response"}
_STATUSES = {"status", "counted status"}
_MAY_BE_MEANT = 0.18
_MOST_AUDITS = 6
SURE = 0.8
"""How likely an answer must be to be right, to be offered without a doubt."""


class Passage(NamedTuple):
    row: Row
    audit: Reading
    chance: float


class Likelihood:
    """One probability is shared among the audits' statements and each audit's silence."""

    def __init__(self, sheet: Sheet, audits: Sequence[Reading] | None = None) -> None:
        self.sheet = sheet
        self.audits = audits or readings(sheet, _candidates(sheet)[:_MOST_AUDITS])
        self.options = [(audit, row) for audit in self.audits for row in (None, *audit.matches.promising())]

    @cached_property
    def _chances(self) -> list[tuple[Reading, Row | None, float]]:
        chances = softmax([audit.bearing(row) for audit, row in self.options])
        return [(*option, chance) for option, chance in zip(self.options, chances, strict=True)]

    @cached_property
    def passages(self) -> list[Passage]:
        """The likeliest first."""
        found = [Passage(row, audit, chance) for audit, row, chance in self._chances if row]
        return sorted(found, key=lambda one: (-one.chance, one.row["id"]))

    def of(self, audit: Reading) -> list[Passage]:
        return [one for one in self.passages if one.audit is audit]

    def answering(self, audit: Reading) -> float:
        """How likely the answer is to be in this audit."""
        return sum(one.chance for one in self.of(audit))

    def doubts(self) -> Features:
        """What the model of confidence sees."""
        best, kind = self.passages[0], self.sheet.part.kind
        own, seen, marks = self.of(best.audit), best.audit.features(best.row), best.audit.marks
        odds = {"best": best.chance, "two best": sum(one.chance for one in own[:2])}
        odds |= {"silent": sum(chance for _, row, chance in self._chances if not row), "fit": math.exp(seen["fit"])}
        odds = {"audit": self.answering(best.audit) / (1 - odds["silent"] or 1)} | odds
        found = {name: math.log((one + 0.02) / (1.02 - one)) / 2 for name, one in odds.items()}
        found |= {name: float(seen[name]) for name in _SEEN}
        signs = [name for name in ("of the kind", "hinted", "figure asked") if seen[name]]
        signs += ["follow-up report"] * best.audit.matches.is_follow_up
        signs += sorted({mark.split()[-1] for mark in marks.get(best.row["id"], ())} & _MARKS)
        return found | {kind: 1.0} | {f"{kind}: {sign}": 1.0 for sign in signs or ["no sign"]}

    @cached_property
    def outcomes(self) -> dict[str, float]:
        return self.sheet.desk.domain.weights("answer_confidence", Classifier).probabilities(self.doubts())

    @cached_property
    def verdict(self) -> Verdict:
        if not self.passages or self.is_off_subject:
            return "silent"
        verdict, best = verdict_of(self.outcomes), self.passages[0]
        if verdict == "sure" and best.audit.matches.unmentioned:
            return "doubtful"
        is_meant = self.sheet.fits.get(best.audit.report_id, 1) >= _MAY_BE_MEANT
        return "doubtful" if verdict == "silent" and is_meant and self.has_row else verdict

    @cached_property
    def is_off_subject(self) -> bool:
        """Whether the question turns on a word that other reports have in their titles, and the likeliest nowhere."""
        lacking = self.passages[0].audit.matches.unmentioned if self.passages else []
        index = self.sheet.desk.corpus.index
        return any(term.is_subject and index.frequency(term.wordings[0][0], "title") for term in lacking)

    @property
    def has_row(self) -> bool:
        """Whether the likeliest statement is plainly of the kind asked for. Its audit cannot be said to have none."""
        kind = self.sheet.kind
        if self.is_off_subject:
            return False
        if self.passages and asks_of_the_outcome(self.sheet):
            return self.passages[0].row["element"] in kind.elements
        if not self.passages or kind.lookup not in ("statements", "response", "follow_up"):
            return False
        row, audit, _ = self.passages[0]
        if kind.lookup == "follow_up" and (audit.matches.is_follow_up or _STATUSES & audit.marks.get(row["id"], set())):
            return True
        return row["element"] in kind.elements or (kind.lookup == "statements" and bool(audit.features(row)["hinted"]))


def asks_of_the_outcome(sheet: Sheet) -> bool:
    """Whether it is a yes or no on all being well, or on something being wrong."""
    return sheet.kind.lookup == "whether" and any(map(sheet.has, ("clean", "proper", "adverse")))


def verdict_of(chances: Mapping[str, float]) -> Verdict:
    """From how likely the best statements are to be right, to be wrong, or to stand where there is no answer."""
    if chances["unanswerable"] > chances["right"]:
        return "silent"
    return "sure" if chances["right"] >= SURE else "doubtful"


def _candidates(sheet: Sheet) -> list[int]:
    """What became of an audit may be told by a later one."""
    if sheet.kind.lookup != "follow_up" or len(sheet.sources) > 2 * _MOST_AUDITS:
        return sheet.reports
    since = min(sheet.sources[number].published or "" for number in sheet.reports)
    later = [number for number, source in sheet.sources.items() if (source.published or "") >= since]
    return list(dict.fromkeys([*sheet.reports, *later]))
