"""A possible theme, before it is chosen and counted, and the themes that the vocabulary knows."""

import re
from dataclasses import dataclass, field

from tieout.contracts.analysis import Excerpt
from tieout.contracts.vocabulary import Vocabulary
from tieout.evidence.cues import Cue
from tieout.roles.analyst.audits import Audit, Statement
from tieout.roles.analyst.excerpts import is_prose
from tieout.roles.analyst.knowledge import SUPPOSED, UNLESS, deficiencies, deficiency_cues

_NOUNS = re.compile(r"\{([^{}]+)\}")
_NEAR = 3


@dataclass(frozen=True, slots=True)
class Mention:
    """Words of one report that state a deficiency."""

    statement: Statement
    cue: Cue | None = None
    chosen: Excerpt | None = None
    """The part that a model pointed at."""

    def shares_words(self, other: "Mention") -> bool:
        return self.statement is other.statement and (not self.cue or not other.cue or self.cue.overlaps(other.cue))


@dataclass(slots=True)
class Candidate:
    heading: str
    requirement: str
    deficiency: str | None = None
    broad: bool = False
    mentions: dict[int, list[Mention]] = field(default_factory=dict)
    """By report."""

    def add(self, mention: Mention) -> None:
        self.mentions.setdefault(mention.statement.evidence.report_id, []).append(mention)

    def repeated_in(self, other: "Candidate") -> int:
        """In how many reports the two rest on the same words."""
        return sum(
            any(mine.shares_words(theirs) for mine in mentions for theirs in other.mentions.get(report, ()))
            for report, mentions in self.mentions.items()
        )


def failures(audit: Audit) -> list[Statement]:
    """The sentences that can put a report under a theme. Full text speaks only where no finding was cut out."""
    adverse = [statement for statement in audit.relevant if statement.adverse and is_prose(statement)]
    stated = [statement for statement in adverse if not statement.in_full_text]
    return stated + [
        statement
        for statement in adverse
        if statement.in_full_text
        and (statement.parsed.has("finding") or any(cue.name == "fault" for cue in statement.parsed.faults))
    ]


def known_kinds(audits: list[Audit], topic: str, vocabulary: Vocabulary) -> list[Candidate]:
    kinds = deficiencies(vocabulary).kinds
    found = {
        name: Candidate(_heading(kind.heading, topic), kind.requirement, name, kind.broad)
        for name, kind in kinds.items()
    }
    for audit in audits:
        for statement in failures(audit):
            for cue in stated_kinds(statement, vocabulary):
                found[cue.name].add(Mention(statement, cue))
    return [candidate for candidate in found.values() if candidate.mentions]


def stated_kinds(statement: Statement, vocabulary: Vocabulary) -> list[Cue]:
    """The deficiencies that a sentence states, and does not merely deny, fear or name in a rule."""
    cues = deficiency_cues(vocabulary).find(statement.parsed.words)
    denied = [cue for cue in statement.parsed.cues if cue.name in ("no_fault", "neutral", "rule")]
    return [
        cue
        for cue in cues
        if not cue.name.startswith((UNLESS, SUPPOSED))
        and not any(other.start <= cue.start < other.end for other in denied)
        and not any(other.name == SUPPOSED and 0 <= cue.start - other.end <= _NEAR for other in cues)
        and not any(
            other.name == UNLESS + cue.name and other.start < cue.end + _NEAR and cue.start - _NEAR < other.end
            for other in cues
        )
    ]


def _heading(template: str, topic: str) -> str:
    """ "{Services} were not..." becomes "Dental services were not..." when the question is about dental services."""
    words = topic.split()
    plain = 2 <= len(words) <= 4 and all(re.fullmatch(r"[A-Za-z-]{4,}|[A-Z]+|day|non", word) for word in words)
    plain = plain and not any(re.match(r"(?:im|un|in)(?:prop|allow|supp|elig|corr)|with|from", word) for word in words)

    def fill(nouns: re.Match[str]) -> str:
        choices = nouns[1].split("|")
        return topic if plain and words[-1].lower() in map(str.lower, choices) else choices[0]

    heading = _NOUNS.sub(fill, template)
    return heading[:1].upper() + heading[1:]
