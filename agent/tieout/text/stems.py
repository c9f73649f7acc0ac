"""The stems of words, as the search index holds them."""

import re
from functools import cache, lru_cache

from tantivy import Filter, TextAnalyzer, TextAnalyzerBuilder, Tokenizer

STOP_WORDS = frozenset(
    "a about after against all also am among an and any are as at be been before being between both but by can could "  # noqa: SIM905
    "did do does doing during each for from had has have having he her his how i if in into is it its may me might "
    "more most must my no nor not of on only or other our out over own s same shall she should so some such t than "
    "that the their them then there these they this those through to under until up upon us very was we were what "
    "when where whether which while who whom whose why will with within without would you your".split()
)


_SENTENCE = 600
"""Characters. The analyst asks for the stems of the same titles and sentences many times."""


@cache
def analyser() -> TextAnalyzer:
    """Stop words stay, so that "Part A" and "quality of care" are phrases like any other."""
    builder = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.remove_long(40)).filter(Filter.lowercase())
    return builder.filter(Filter.ascii_fold()).filter(Filter.stemmer("english")).build()


def tokens(text: str) -> list[str]:
    """The stem of every word."""
    return analyser().analyze(text.encode("utf-8", "replace").decode("utf-8") if not text.isascii() else text)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return "".join(tokens(word))


@cache
def stop_stems() -> frozenset[str]:
    return frozenset(tokens(" ".join(STOP_WORDS)))


def stems(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    return list(_short_stems(text) if len(text) <= _SENTENCE else _stems(text))


def _stems(text: str) -> list[str]:
    stop = stop_stems()
    return [token for token in tokens(text) if token not in stop]


_short_stems = lru_cache(maxsize=10_000)(_stems)


@lru_cache(maxsize=5_000)
def inflections(word: str) -> frozenset[str]:
    """Stricter than a stem, which makes one word of capitation and capital, or of housing and house."""
    word = word.lower()
    singular = f"{word[:-3]}y" if word.endswith("ies") else re.sub(r"(?<=ss|ch|sh|.x)es$|(?<!s)s$", "", word)
    root = singular.removesuffix("e")
    plural = f"{singular[:-1]}ies" if singular.endswith("y") else f"{singular}es"
    verbs = {f"{base}{ending}" for base in (root, root + root[-1:]) for ending in ("ed", "ing")}
    return frozenset({word, singular, f"{singular}s", plural, *verbs})
