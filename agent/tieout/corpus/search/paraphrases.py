"""A subject that a question describes and does not name: "hospitals that treat many poor patients"."""

from tieout.corpus.search.terms import Thesaurus
from tieout.text.stems import stem
from tieout.text.words import words_of


def described(text: str, known: Thesaurus) -> tuple[str, set[str]] | None:
    """The subject whose description fits most fully, and the stems of the words that describe it."""
    words = words_of(text)
    said = {}
    for start, end, name in reversed(list(known.find(words, asked=True))):
        if end - start > 1 and name in known.terms.subjects:  # a word of it is no cue: "high" in "high-dollar"
            words[start:end] = ["".join(words[start:end])]
            end = start + 1
        said[name] = " ".join(words[start:end])
    stemmed = _stemmed(" ".join(words))
    fitting = [
        (len(used), subject, {one for phrase in used for one in phrase.split()})
        for subject, descriptions in known.paraphrases.described.items()
        if not said.keys() & {subject, *known.terms.narrower.get(subject, ())}
        for description in descriptions
        if (used := _fitted(description, stemmed, said))
    ]
    return max(fitting, key=lambda one: one[0])[1:] if fitting else None


def _fitted(description: str, stemmed: str, said: dict[str, str]) -> list[str]:
    """For each part of the description, the stems of other words that fit it. Empty unless every part has some."""
    used: list[str] = []
    for part in description.split("+"):
        cues = (_stemmed(said.get(cue.strip(), cue)) for cue in part.split("|"))
        if not (found := next((cue for cue in cues if cue in stemmed and cue not in used), None)):
            return []
        used.append(found)
    return used


def _stemmed(text: str) -> str:
    return f" {' '.join(map(stem, words_of(text)))} "
