"""Slips, contractions, abbreviations and British spellings in a question, put as the reports have them."""

import re
from collections.abc import Iterator
from string import ascii_lowercase

from tieout.corpus.search.index import Index
from tieout.corpus.search.terms import Thesaurus, thesaurus
from tieout.domain.folder import Domain
from tieout.text.stems import STOP_WORDS, stem

_WORD = re.compile(r"(?<![\w'’])[A-Za-z]{2,30}(?![\w'’])")
_IRREGULAR = re.compile(r"\b(wo|ca)n['’]?t\b", re.IGNORECASE)
_NEGATED = re.compile(r"\b(is|are|was|were|do|does|did|has|have|had|could|should|would)n['’]?t\b", re.IGNORECASE)
_SHORTENED = re.compile(r"\b(what|how|that|there)['’]?s\b|\b(who)['’]s\b|['’](?:ve|ll|d)\b", re.IGNORECASE)
_SHORTEST = 5
"""Letters. A shorter word is one slip away from too many others."""
_VOWELS = "aeiouy"
_CONSONANTS = re.compile(r"[^aeiou]{4}")
_SKIPPED = "[aeiounr]*"
_STRAY, _COMMONER = 2, 10
"""A slip in the reports is in no more of them than the first, and the right word is in so many times more."""


def respelt(text: str, index: Index, domain: Domain) -> tuple[str, dict[str, str]]:
    """The text, and for each word that was taken for a slip, what it became."""
    known = thesaurus(domain)
    corrections: dict[str, str] = {}

    def mended(match: re.Match[str]) -> str:
        word, lower = match[0], match[0].lower()
        if lower in known.terms.abbreviations and (word.islower() or text.isupper()):
            return known.terms.abbreviations[lower]
        if lower in STOP_WORDS or (word.isupper() and not text.isupper()) or _is_in_use(lower, index, domain):
            return word
        if not (meant := _meant(lower, index, domain)):
            return word
        corrections[word] = meant.title() if word.istitle() else meant
        return corrections[word]

    return _WORD.sub(mended, _uncontracted(text)), corrections


def _uncontracted(text: str) -> str:
    text = _IRREGULAR.sub(lambda match: {"wo": "will", "ca": "can"}[match[1].lower()] + " not", text)
    text = _NEGATED.sub(r"\1 not", text)
    return _SHORTENED.sub(lambda match: f"{match[1] or match[2]} is" if match[1] or match[2] else "", text)


def remarks_on(corrections: dict[str, str]) -> list[str]:
    return [f"“{word}” was read as “{meant}”." for word, meant in corrections.items()]


def _is_in_use(word: str, index: Index, domain: Domain) -> bool:
    """Reports have slips of their own, so a word that is no English and that hardly any has may still be one."""
    reports = index.reports_with(stem(word))
    return reports > _STRAY or (
        reports > 0 and (thesaurus(domain).is_known(word) or index.frequency(stem(word), "title") > 0)
    )


def _meant(word: str, index: Index, domain: Domain) -> str | None:
    known, stray = thesaurus(domain), index.reports_with(stem(word))
    if len(word) < _SHORTEST:
        return None if stray else _in_full(word, index, known)
    for british, american in known.terms.spellings.items():
        if british in word and index.reports_with(stem(word.replace(british, american))) > stray:
            return word.replace(british, american)
    if known.is_known(word):
        return None
    near = {other: index.reports_with(stem(other)) for other in _slips(word)}
    # The index has only stems, and many a string that is no word has one of them.
    commoner = (other for other, reports in near.items() if reports > _COMMONER * stray)
    used = (
        one for one in sorted(commoner, key=lambda one: (-near[one], one)) if one in known.words or index.has_word(one)
    )
    if (meant := next(used, None)) or stray:
        return meant
    meant = next((other for other in near if other in known.words), None)
    return meant or _in_full(word, index, known) or _in_two(word, index)


def _in_two(word: str, index: Index) -> str | None:
    """The phrase of the reports' titles that it runs together: "foodstamps"."""
    halves = [(word[:place], word[place:]) for place in range(3, len(word) - 2)]
    titled = (two for two in halves if index.phrase_frequency((tuple(map(stem, two)),), "title"))
    return next(map(" ".join, titled), None)


def _in_full(word: str, index: Index, known: Thesaurus) -> str | None:
    """The domain's word that it shortens, by stopping early or by leaving letters out: "hosps", "overpymts"."""
    short = word.removesuffix("s")
    if len(word) < _SHORTEST - 1 or known.is_known(word) or any(known.find([word], asked=True)):
        return None
    forms = [f"{short}[a-z]{{3,}}"] * (len(short) > 3) + [f"{_SKIPPED.join(short)}s?"] * bool(_CONSONANTS.search(word))
    fitting = filter(re.compile("|".join(forms)).fullmatch, known.words | {*known.terms.generic})
    meant = max(fitting, key=lambda one: (index.reports_with(stem(one)), -len(one), one), default=None)
    return meant if meant and index.reports_with(stem(meant)) else None


def _slips(word: str) -> Iterator[str]:
    """What a word may have been before one slip of the fingers, which seldom falls on the first letter."""
    for place in range(1, len(word)):
        head, letter, tail = word[:place], word[place], word[place + 1 :]
        yield head + tail[:1] + letter + tail[1:]
        yield from (head + other + letter + tail for other in ascii_lowercase)
        if len(word) > _SHORTEST + 2 or letter == head[-1]:
            yield head + tail
        if len(word) > _SHORTEST + 1 and letter in _VOWELS:
            yield from (head + other + tail for other in _VOWELS)
    if len(word) > _SHORTEST + 1:
        yield from (word + other for other in ascii_lowercase)
