"""The words of a question, each weighed by its rarity, and how much of them a text has."""

import math
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tieout.contracts.base import Record
from tieout.corpus.search.index import Index
from tieout.corpus.search.terms import Stems, thesaurus
from tieout.domain.folder import Domain
from tieout.text.stems import STOP_WORDS, stop_stems, tokens
from tieout.text.words import words_of

_MOST = 30
_LEAST_WEIGHT = 0.03
_IRREGULAR = (
    ("spend", "spent"), ("pay", "paid"), ("buy", "bought"), ("sell", "sold"), ("lose", "lost"), ("die", "death"),
    ("child", "children"), ("give", "gave"), ("take", "took"), ("hold", "held"), ("send", "sent"), ("rise", "rose"),
    ("grow", "grew", "growth"), ("meet", "met"), ("build", "built"), ("keep", "kept"), ("make", "made"),
)  # fmt: skip
"""Stems of one word that the stemmer keeps apart."""
_SMALL = 500
"""In a corpus of fewer reports, a subject may well be in no title."""
_PREFIX = 5
"""Letters from which a stem also matches one that begins alike, as "prescription" does "prescribed"."""
_BEGINS_ALIKE = 0.8
_NEGATED = ("un", "mis", "non", "over", "under")


class NearWords(Record):
    """weights/near_words.json, which benchmarks/fit_near_words.py writes."""

    near: dict[str, str]
    """For a stem: others of like meaning, each followed by its likeness in tenths."""


class Text(NamedTuple):
    stems: str
    """With a space on each side of each."""
    initials: str


class Term(NamedTuple):
    word: str
    wordings: tuple[Stems, ...]
    """Its own stem first."""
    weight: float
    is_name: bool = False
    is_subject: bool = True
    """Some report is about it. Other words may be only the asker's way of putting things."""
    is_known: bool = False
    """It is a word of one of the domain's subjects, whose other names are among its wordings."""
    signs: tuple[tuple[str, float], ...] = ()
    """What shows it among a text's stems, and how surely, the surest first: its wordings, then words like it."""

    def within(self, text: Text) -> bool:
        return self.likeness(text) >= _BEGINS_ALIKE

    def likeness(self, text: Text) -> float:
        """1 if the text has it, and less for a word that is only like it."""
        found = next((sureness for sign, sureness in self.signs if sign in text.stems), 0.0)
        letters = self.word.removesuffix("s")
        is_spelt_out = 2 < len(letters) < 7 and letters.isupper() and letters.lower() in text.initials
        return max(found, _BEGINS_ALIKE * is_spelt_out)


@lru_cache(maxsize=512)
def prepared(text: str) -> Text:
    """Initials stand for an acronym only in a short text: a long one has any three letters."""
    stemmed = tokens(text)
    runs = [[one for one in stemmed if one not in stop_stems()], stemmed] if len(stemmed) < 45 else []
    return Text(f" {' '.join(stemmed)} ", " ".join("".join(one[0] for one in run) for run in runs))


def terms_of(text: str, index: Index, domain: Domain, names: Collection[str] = ()) -> list[Term]:
    words = words_of(text)[:_MOST]
    synonyms, subjects = _synonyms(words, index, domain)
    terms: dict[Stems, Term] = {}
    for word, others in zip(words, synonyms, strict=True):
        is_slight = word.lower() in STOP_WORDS or (len(word) < 2 and word.islower() and not others)
        if is_slight or not (own := tuple(tokens(word))) or own in terms:
            continue
        is_name, wordings = word in names, _wordings(word, own, others)
        weight, is_subject = _weighed(word, own[0], index, domain, is_known=is_name or bool(others))
        signs = _signs(wordings, domain, is_name=is_name)
        terms[own] = Term(word, wordings, weight, is_name, is_subject, word in subjects, signs)
    return list(terms.values())


def _synonyms(words: list[str], index: Index, domain: Domain) -> tuple[list[list[Stems]], set[str]]:
    """For each word, the other ways to say the term that it is in. And the words of the domain's subjects."""
    known = thesaurus(domain)
    others: list[list[Stems]] = [[] for _ in words]
    subjects: set[str] = set()
    for start, end, name in known.find(words, asked=True):
        subjects.update(words[start:end] if name in known.terms.subjects else ())
        same = [one for one in (*known.same(name), *known.narrower(name)) if not one.isupper() or len(one) > 2]
        for place in range(start, end):
            others[place] += [tuple(tokens(one)) for one in same]
    for place, pair in enumerate(pairwise(words)):  # "non emergency" and "nonemergency"
        if (joined := tuple(tokens("".join(pair)))) and index.frequency(joined[0]):
            others[place].append(joined)
            others[place + 1].append(joined)
    return others, subjects


def _wordings(word: str, own: Stems, synonyms: list[Stems]) -> tuple[Stems, ...]:
    found = [own, *synonyms, *((other,) for forms in _IRREGULAR if own[0] in forms for other in forms)]
    if word.lower().startswith("non") and len(word) > 6:
        found.append(tuple(tokens(f"non {word[3:]}")))
    return tuple(one for one in dict.fromkeys(found) if one and not set(one) <= stop_stems()) or (own,)


def _weighed(word: str, stem: str, index: Index, domain: Domain, *, is_known: bool) -> tuple[float, bool]:
    """Its weight, and whether some report is about it."""
    titled = max(index.frequency(stem, "title"), index.frequency(stem, "keywords"))
    using = max(titled, index.frequency(stem, "body"))
    rarity = math.log((index.size + 2) / (using + 1)) / math.log(index.size + 2)
    if is_known or word.isupper() or word.isdigit():
        return max(rarity, _LEAST_WEIGHT), True
    is_plain = stem in thesaurus(domain).generic or thesaurus(domain).is_ordinary(word)
    is_subject = not is_plain and (titled > 0 or index.size < _SMALL)
    return max(rarity * (1 if is_subject else 0.5 if is_plain or not using else 0.8), _LEAST_WEIGHT), is_subject


def _signs(wordings: Sequence[Stems], domain: Domain, *, is_name: bool) -> tuple[tuple[str, float], ...]:
    own = " ".join(wordings[0])
    signs = [(f" {' '.join(wording)} ", 1.0) for wording in wordings]
    if len(own) >= _PREFIX:
        signs.append((f" {own[: max(_PREFIX + 1, len(own) - 2)]}", _BEGINS_ALIKE))
    if not is_name:
        signs += [(f" {own[len(one) :]} ", 0.7) for one in _NEGATED if own.startswith(one) and own[len(one) + 2 :]]
        near = domain.weights("near_words", NearWords).near.get(own, "").split()
        pairs = zip(near[::2], near[1::2], strict=True)
        signs += [(f" {other} ", min(0.15 * int(tenths) - 0.35, 0.7)) for other, tenths in pairs]
    return tuple(signs)


def share(terms: Sequence[Term], text: str) -> float:
    """How much of their weight the text has, from 0 to 1."""
    held = prepared(text)
    return weight_of(term for term in terms if term.within(held)) / weight_of(terms) if terms else 0.0


def near_share(terms: Sequence[Term], text: str) -> float:
    """As `share`, with some credit for words of like meaning."""
    held = prepared(text)
    return sum(term.weight * term.likeness(held) for term in terms) / weight_of(terms) if terms else 0.0


def weight_of(terms: Iterable[Term]) -> float:
    return sum(term.weight for term in terms)


def pair_share(terms: Sequence[Term], text: str) -> float:
    """Of the question's neighboring words, how many are neighbors in the text."""
    held = f" {' '.join(one for one in prepared(text).stems.split() if one not in stop_stems())} "
    pairs = [f" {one.wordings[0][0]} {other.wordings[0][0]} " for one, other in pairwise(terms)]
    return sum(pair in held for pair in pairs) / len(pairs) if pairs else 0.0
