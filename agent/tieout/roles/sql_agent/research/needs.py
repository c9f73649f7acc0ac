"""What each kind of chapter needs, and which sentences give it."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from tieout.contracts.analysis import Element
from tieout.contracts.outline import Chapter
from tieout.contracts.question import Question
from tieout.domain.folder import Domain
from tieout.register.wording import element_of
from tieout.roles.sql_agent.research.phrases import Phrase, cue_pattern, phrase, stemmed
from tieout.roles.sql_agent.research.texts import Kind
from tieout.text.stems import tokens

ADVERSE: frozenset[Element] = frozenset({"condition", "cause", "effect"})
RESULTS: frozenset[Element] = ADVERSE | {"clean"}
MONEY = re.compile(r"[$£€]\s?\d")


class Need(NamedTuple):
    name: str
    what: str
    whole: tuple[Kind, ...]
    """Texts of which every sentence is taken."""
    sifted: tuple[Kind, ...]
    """Texts from which only the sentences that meet the need are taken."""
    cap: int
    """The most sentences taken from one report's full text."""


_FINDINGS = Need("findings", "what each audit found", ("findings", "objectives"), ("summary",), 12)
_NEEDS = {
    "findings": _FINDINGS,
    "list": _FINDINGS,
    "background": Need("background", "what the reports say of the programme", (), ("findings", "summary"), 2),
    "causes": Need("causes", "causes, as the auditors stated them", (), ("findings", "summary"), 4),
    "financial": Need("financial", "amounts of money", (), ("findings", "recommendations", "summary"), 4),
    "recommendations": Need(
        "recommendations", "recommendations and responses", ("recommendations", "auditee_response"), ("summary",), 10
    ),
}
_CUSTOM = Need(
    "custom", "what bears on its subject", (), ("findings", "recommendations", "auditee_response", "summary"), 6
)


@dataclass
class Sought:
    """Something that the outline looks for. Any one of its phrases will do."""

    title: str
    phrases: list[Phrase]
    hint: bool = False
    """Only a guess at the wording of a standard chapter, which any evidence for that chapter makes good."""

    def is_in(self, stems: str) -> bool:
        return any(one.is_in(stems) for one in self.phrases)


@dataclass
class Brief:
    """A chapter's need, with the words that say what is on the question."""

    need: Need
    domain: Domain
    topic: Phrase
    programmes: list[Phrase]
    sought: list[Sought]
    besides: frozenset[str]
    """The stems of the topic and programme, which every report in scope shares."""
    wanted: list[Phrase] = field(default_factory=list)
    """A sentence that holds any of these is taken, whatever else it is."""

    def on_topic(self, text: str) -> bool:
        return self.bearing(stemmed(text)) > 0.5

    def bearing(self, stems: str) -> float:
        """How much of the topic a stemmed text names, or of the programme where the question has no topic."""
        if self.topic.ideas:
            return self.topic.share(stems)
        return max((one.share(stems) for one in self.programmes), default=1)

    def is_wanted(self, sentence: str) -> bool:
        if not self.wanted:
            return False
        stems = stemmed(sentence)
        return any(one.is_in(stems) for one in self.wanted)

    def meets_need(self, sentence: str) -> bool:
        name = self.need.name
        if name == "financial":
            return bool(MONEY.search(sentence))
        if name == "findings":
            return element(sentence, self.domain) in RESULTS
        if name == "recommendations":
            return element(sentence, self.domain) in ("recommendation", "response")
        if name == "causes":
            return element(sentence, self.domain) == "cause" or (
                self._cued(sentence) and element(sentence, self.domain) in ADVERSE
            )
        if name == "background":
            return (
                self._cued(sentence)
                and self._names_subject(sentence)
                and element(sentence, self.domain) in ("background", "criteria")
            )
        return False

    def _names_subject(self, sentence: str) -> bool:
        subjects = [one for one in (self.topic, *self.programmes) if one.ideas]
        return not subjects or any(one.share(stemmed(sentence)) > 0.5 for one in subjects)

    def _cued(self, sentence: str) -> bool:
        cues = cue_pattern(self.domain, self.need.name)
        return cues is None or bool(cues.search(sentence.lower()))


def classify(question: Question, chapter: Chapter, domain: Domain) -> Brief:
    need, frame = _NEEDS.get(chapter.part, _CUSTOM), question.frame
    besides = frozenset(tokens(" ".join([frame.topic, *frame.programmes])))

    def phrases(look_for: list[str], sentence: str) -> list[Phrase]:
        named = [phrase(text, domain) for text in look_for] or [phrase(sentence, domain, loose=True, besides=besides)]
        return [one for one in named if one.ideas]

    sought = [Sought(part.title, phrases(part.look_for, part.covers or part.title)) for part in chapter.subsections]
    wanted = [one for thing in sought for one in thing.phrases]
    if need is _CUSTOM:
        sought = [Sought(text, phrases([text], "")) for text in chapter.look_for] + sought
        if not sought:
            sought = [Sought(chapter.title, phrases([], chapter.covers) + phrases([], chapter.title))]
        wanted = [one for thing in sought for one in thing.phrases]
    elif chapter.look_for:
        sought.insert(0, Sought(chapter.title, phrases(chapter.look_for, ""), hint=True))
    return Brief(
        need,
        domain,
        topic=phrase(frame.topic, domain, widen=True, loose=True),
        programmes=[phrase(name, domain, widen=True) for name in frame.programmes],
        sought=[thing for thing in sought if thing.phrases],
        besides=besides,
        wanted=wanted,
    )


@lru_cache(maxsize=50_000)
def element(sentence: str, domain: Domain) -> Element:
    """Cached, because the chapters of a run sift the same sentences."""
    return element_of(sentence, domain)
