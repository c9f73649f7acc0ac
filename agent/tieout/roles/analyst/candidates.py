"""A possible theme, before it is chosen and counted, and the themes that the vocabulary knows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from tieout.contracts.analysis import Excerpt
from tieout.corpus.search.index import stems
from tieout.domain.folder import Domain
from tieout.register.deficiencies import deficiencies, stated_kinds
from tieout.roles.analyst.audits import Audit, Statement
from tieout.roles.analyst.excerpts import is_prose
from tieout.text.cues import Cue

_NOUNS = re.compile(r"\{([^{}]+)\}")
_OPTIONAL = re.compile(r"\[([^][]+)\]")
_JUDGES = re.compile(
    r"\b(?:improper|unallowable|ineligible|incorrect|unsupported|uncollected|excess\w*|duplicate)\b|\d"
)


class Mention(NamedTuple):
    """Words of one report that state a deficiency."""

    statement: Statement
    cue: Cue | None = None
    chosen: Excerpt | None = None
    """The part that a model pointed at."""

    def shares_words(self, other: "Mention", *, to_the_end: bool = False) -> bool:
        """`to_the_end` tells apart what one "did not" governs: "did not report income or interest"."""
        if self.statement is not other.statement or not self.cue or not other.cue:
            return self.statement is other.statement
        return self.cue.overlaps(other.cue) and not (to_the_end and abs(self.cue.end - other.cue.end) > 1)


@dataclass(slots=True)
class Candidate:
    heading: str
    requirement: str
    deficiency: str | None = None
    broad: bool = False
    explains: bool = False
    """A weakness that lies behind other findings."""
    mentions: dict[int, list[Mention]] = field(default_factory=dict)
    """By report."""

    def add(self, mention: Mention) -> None:
        self.mentions.setdefault(mention.statement.evidence.report_id, []).append(mention)

    def repeated_in(self, other: "Candidate", *, to_the_end: bool = False) -> int:
        """In how many reports the two rest on the same words."""
        return sum(
            any(
                mine.shares_words(theirs, to_the_end=to_the_end)
                for mine in mentions
                for theirs in other.mentions.get(report, ())
            )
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


def known_kinds(audits: list[Audit], topic: str, domain: Domain) -> list[Candidate]:
    kinds = deficiencies(domain).kinds
    found = {
        name: Candidate(kind.heading, kind.requirement, name, kind.broad, kind.cause) for name, kind in kinds.items()
    }
    for audit in audits:
        for statement in failures(audit):
            for cue in stated_kinds(statement.parsed, audit.source.title, domain):
                found[cue.name].add(Mention(statement, cue))
    for name, kind in kinds.items():
        for wider in filter(None, map(found.get, kind.instead_of)):
            _share_out(found[name], wider)
    titles = {audit.id: audit.source.title for audit in audits}
    return [replace(kind, heading=_heading(kind, topic, titles)) for kind in found.values() if kind.mentions]


def _share_out(narrow: Candidate, wide: Candidate) -> None:
    """A sentence goes under the narrower kind, unless that would split one report off from its fellows."""
    taken = {mention.statement.evidence.id for mentions in narrow.mentions.values() for mention in mentions}
    left = {
        report: [m for m in found if m.statement.evidence.id not in taken] for report, found in wide.mentions.items()
    }
    left = {report: found for report, found in left.items() if found}
    if len(narrow.mentions) > 1 or not left:
        # What is left may be only the same reports saying it more loosely.
        wide.mentions = left if len(left.keys() - narrow.mentions.keys()) > len(left) / 4 else {}


def _heading(kind: Candidate, topic: str, titles: Mapping[int, str]) -> str:
    """Put the question's own terms in a heading, where every report counted uses them.

    "{Services} were not..." becomes "Dental services were not...", and "Interest[ on {topic}] was not..." keeps the
    part in brackets if the quotations themselves speak of the topic.
    """
    words, wanted = topic.split(), set(stems(topic))
    plain = 2 <= len(words) <= 4 and len(wanted) >= len(words) and not _JUDGES.search(topic.lower())
    quoted = {report: set(stems(" ".join(m.statement.text for m in found))) for report, found in kind.mentions.items()}
    fits = plain and all(len(wanted - said - set(stems(titles[r]))) <= len(wanted) // 3 for r, said in quoted.items())
    spoken = fits and sum(stems(topic)[-1] in said for said in quoted.values()) >= len(quoted) / 2

    spoken = spoken and stems(topic)[-1] not in stems(kind.heading)

    def noun(choices: re.Match[str]) -> str:
        nouns = choices[1].split("|")
        return topic if nouns == ["topic"] or (fits and words[-1].lower() in map(str.lower, nouns)) else nouns[0]

    heading = _NOUNS.sub(noun, _OPTIONAL.sub(lambda part: part[1] if spoken else "", kind.heading))
    return heading[:1].upper() + heading[1:]
