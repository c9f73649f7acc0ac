"""Which trials test the same thing, as far as their titles show."""

from collections.abc import Iterator, Mapping, Sequence

from tieout.corpus.search.terms import thesaurus
from tieout.domain.folder import Domain
from tieout.domain.studies import study_words
from tieout.roles.sql_agent.direct.terms import Term, share
from tieout.text.stems import stem, stop_stems
from tieout.text.words import words_of

_IS_THE_TOPIC = 0.75
_LONGEST = 4
"""Words of a group's name."""


def is_tested(topic: Sequence[Term], title: str, domain: Domain) -> bool:
    return share(topic, _tested(title, domain)) >= _IS_THE_TOPIC


def by_intervention(titles: Mapping[int, str], topic: Sequence[Term], domain: Domain) -> dict[str, list[int]]:
    """Groups of two or more, each named by the words that its titles share. A trial is in one at most."""
    tested = {number: _tested(title, domain) for number, title in titles.items()}
    groups = {}
    idle = {*stop_stems(), *thesaurus(domain).generic, *map(stem, study_words(domain).no_intervention)}
    idle |= {one for term in topic for wording in term.wordings for one in wording}
    phrases = {number: dict(_phrases(words, idle)) for number, words in tested.items()}
    while phrases:
        having: dict[tuple[str, ...], list[int]] = {}
        for number, own in phrases.items():
            for key in own:
                having.setdefault(key, []).append(number)
        best = max(having, key=lambda key: (len(having[key]), len(key)), default=())
        if len(having.get(best, ())) < 2:
            break
        groups[phrases[having[best][0]][best]] = having[best]
        phrases = {number: own for number, own in phrases.items() if number not in having[best]}
    return groups


def _tested(title: str, domain: Domain) -> str:
    found = (pattern.search(title) for pattern in study_words(domain).interventions)
    return next((one["intervention"] for one in found if one), "")


def _phrases(text: str, idle: set[str]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each run of words that opens with a telling one: its stems, and the run as it would stand in a sentence."""
    words = [word if word.isupper() else word.lower() for word in words_of(text)]
    stems = [stem(word) for word in words]
    for start in (place for place, one in enumerate(stems) if one not in idle and len(one) > 2 and one.isalpha()):
        for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
            if stems[end - 1] in stop_stems() and not words[end - 1].isupper():
                break
            yield tuple(stems[start:end]), " ".join(words[start:end])
