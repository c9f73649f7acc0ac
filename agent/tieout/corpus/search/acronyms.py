"""Acronyms that the vocabulary lacks, as the corpus itself spells them out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from tieout.corpus.search.index import Index, SearchFilter
from tieout.corpus.search.terms import Thesaurus
from tieout.text.stems import STOP_WORDS, stem, tokens
from tieout.text.words import words_of

_LETTERS = range(3, 7)
_READ = 6
"""Reports in which the long form is looked for."""
_SMALL = "(?:(?:of|for|and|the|in|on|to)[ -])*"


def long_form(word: str, index: Index, known: Thesaurus) -> str | None:
    """The words whose initials it is, in the reports that have it most."""
    letters = word.removesuffix("s").lower()
    if not (len(letters) in _LETTERS and letters.isalpha() and index.reports_with(stem(word))):
        return None
    if not word.isupper() and known.is_known(word):
        return None
    cards = index.cards([[(stem(word),)]], [], SearchFilter(), _READ)
    texts = [" ".join(f"{card.title} | {card.auditee or ''} | {card.gist}".split()) for card in cards]
    if not any(word.upper() in text or letters.upper() in text for text in texts) and not index.is_full_text:
        return None
    initials = f"[ -]{_SMALL}".join(rf"{letter}[a-z]+(?:['’]s?)?" for letter in letters)
    found = Counter(one for text in texts for one in {*map(str.lower, re.findall(rf"(?i)\b{initials}\b", text))})
    phrases = [one for one in sorted(found) if STOP_WORDS.isdisjoint({one.split()[0], one.split()[-1]})]
    defined = [one for one in phrases if any(f"{one} ({letters}" in text.lower() for text in texts)]
    title = cards[0].title.lower()
    return max(
        defined or [one for one in phrases if found[one] > 1 or one in title], key=found.__getitem__, default=None
    )


def acronyms_in(text: str, index: Index, known: Thesaurus) -> Iterator[tuple[str, Sequence[str]]]:
    """Each acronym that the corpus has for some of these words, with their stems."""
    words = [word for word in words_of(text.lower()) if word not in STOP_WORDS]
    said = f" {' '.join(tokens(text))} "
    runs = (words[start : start + length] for length in _LETTERS for start in range(len(words) - length + 1))
    for letters in dict.fromkeys("".join(word[0] for word in run) for run in runs):
        spelt = None if letters in STOP_WORDS else long_form(letters, index, known)
        if spelt and f" {' '.join(tokens(spelt))} " in said:
            yield letters.upper(), tokens(spelt)
