"""A subject that a question describes and does not name: "hospitals that treat many poor patients"."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from tieout.corpus.search.terms import Thesaurus, thesaurus
from tieout.domain.folder import Domain
from tieout.text.stems import STOP_WORDS, inflections, tokens
from tieout.text.words import words_of

_LINKS = ("in", "at", "for", "by", "to")


class _Reading(NamedTuple):
    subject: str
    parts: int
    used: set[int]


def plainly(topic: str, question: str, domain: Domain) -> str | None:
    """The topic in the reports' own term, with whatever else it names. None if it describes no known subject."""
    known, words = thesaurus(domain), words_of(question)
    stems = ["".join(tokens(word)) for word in words]
    named = list(known.find(words, asked=True))
    said = {name for _, _, name in named}
    readings = [
        _Reading(subject, description.count("+") + 1, used)
        for subject, descriptions in known.paraphrases.described.items()
        for description in descriptions
        if subject not in said and not said & set(known.terms.narrower.get(subject, ()))
        if (used := _described(description, words, stems, named, known))
    ]
    if not readings:
        return None
    best = max(readings, key=lambda reading: (reading.parts, len(reading.used)))
    return " ".join([best.subject, *_rest(topic, {stems[place] for place in best.used}, known)])


def _described(
    description: str, words: list[str], stems: list[str], named: Sequence[tuple[int, int, str]], known: Thesaurus
) -> set[int]:
    """The places of the words that fit, or none. A word of a longer term is no cue: "high" in "high-dollar"."""
    terms = [{*range(start, end)} for start, end, name in named if end - start > 1 and name in known.terms.subjects]
    used: set[int] = set()
    for part in description.split("+"):
        places: set[int] = set()
        for cue in map(str.strip, part.split("|")):
            for start, end, name in named:
                if name == cue or name in known.terms.narrower.get(cue, ()):
                    places.update(range(start, end) if name == cue else [-1])
            wanted = tokens(cue)
            for start in (at for at in range(len(stems)) if stems[at : at + len(wanted)] == wanted):
                found = {*range(start, start + len(wanted))}
                is_form = (
                    len(wanted) > 1 or words[start].lower() in inflections(cue) or cue in inflections(words[start])
                )
                if is_form and not any(found < term for term in terms):
                    places |= found
        if not places - used:
            return set()
        used |= places
    return used - {-1}  # a narrower subject fits the description, and stays in the topic


def _rest(topic: str, used: set[str], known: Thesaurus) -> Iterator[str]:
    """The things that the topic names beyond the description, each with a link."""
    words = words_of(topic)
    kept = {place for place, word in enumerate(words) if not known.is_ordinary(word) and word.lower() not in STOP_WORDS}
    things: set[int] = set()
    for start, end, name in known.find(words, asked=True):
        is_thing = name in known.terms.subjects and name not in known.terms.incidental
        kept = kept | {*range(start, end)} if is_thing else kept - {*range(start, end)}
        things.update(range(start, end) if is_thing else ())
        if is_thing and not set(tokens(" ".join(words[start:end]))) <= used:
            used = used - set(tokens(" ".join(words[start:end])))
    kept = {place for place in kept if "".join(tokens(words[place])) not in used}
    for place in (at for at, word in enumerate(words[:-1], start=1) if "".join(tokens(word)) in used):
        # What goes on from a word of the description is part of it: "office rate", "hospital or surgery center".
        if words[place].lower() in ("and", "or"):
            kept -= set(takewhile(kept.__contains__, range(place + 1, len(words))))
        elif place not in things:
            kept.discard(place)
    for place in sorted(kept):
        if place - 1 not in kept:
            before = words[place - 1].lower() if place else ""
            is_choice = before in ("and", "or") and place - 2 in kept
            yield before if before in _LINKS or is_choice else "involving"
        yield words[place]
