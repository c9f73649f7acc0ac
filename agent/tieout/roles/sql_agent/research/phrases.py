"""Whether a text speaks of something, in any inflection and, when widened, in the vocabulary's other words."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from typing import NamedTuple

from tieout.contracts.base import Record
from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.text.stems import stop_stems, tokens
from tieout.text.words import words_of


class Wording(Record):
    """research.toml."""

    stale_after_years: int = 5
    boilerplate: list[str] = []
    cues: dict[str, list[str]] = {}


class Phrase(NamedTuple):
    text: str
    ideas: tuple[tuple[str, ...], ...]
    """Each idea in it, in each of its wordings, as `stemmed` gives them."""
    loose: bool = False
    """A sentence of the outline, of which half will do. Otherwise every idea must be there."""

    def share(self, stems: str) -> float:
        """How much of it a stemmed text holds."""
        return sum(any(wording in stems for wording in idea) for idea in self.ideas) / max(len(self.ideas), 1)

    def is_in(self, stems: str) -> bool:
        count = len(self.ideas)
        needed = min(max((count + 1) // 2, 2), 3, count) if self.loose else count
        return count > 0 and round(self.share(stems) * count) >= needed


def stemmed(text: str) -> str:
    return f" {' '.join(tokens(text))} "


def phrase(
    text: str, domain: Domain, *, widen: bool = False, loose: bool = False, besides: Collection[str] = ()
) -> Phrase:
    """`besides`: stems that would not tell one sentence in scope from another, such as the question's own topic."""
    known, words = thesaurus(domain), words_of(text)
    ideas: list[tuple[str, ...]] = []
    for start, end, name in reversed(list(known.find(words, asked=True))):
        own = stemmed(" ".join(words[start:end]))
        others = [*known.same(name), *known.narrower(name)] if widen else []
        ideas.append(tuple(dict.fromkeys([own, *map(stemmed, others)])))
        del words[start:end]
    ideas += [(f" {stem} ",) for stem in dict.fromkeys(tokens(" ".join(words))) if stem not in stop_stems()]
    telling = [idea for idea in ideas if not set(idea[0].split()) <= known.generic]
    new = [idea for idea in telling if not set(idea[0].split()) <= set(besides)]
    chosen = (new or telling or ideas) if loose else ideas
    whole = [(stemmed(text),)] if tokens(text) else []
    return Phrase(text, tuple(chosen or whole), loose)


@cache
def cue_pattern(domain: Domain, name: str) -> re.Pattern[str] | None:
    """Matches lower-cased text. None where the vocabulary has no cues."""
    return _any_of(domain.load("research", Wording).cues.get(name, []))


@cache
def boilerplate_pattern(domain: Domain) -> re.Pattern[str] | None:
    return _any_of(domain.load("research", Wording).boilerplate)


def _any_of(phrases: Iterable[str]) -> re.Pattern[str] | None:
    escaped = [r"\s+".join(map(re.escape, text.lower().split())) for text in phrases if text.strip()]
    spelt = "|".join(escaped).replace("'", "['’]").replace(r"\*", r"\w*")
    return re.compile(rf"\b(?:{spelt})(?!\w)") if spelt else None
