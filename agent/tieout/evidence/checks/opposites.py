"""One word put for its opposite, or for another of its kind."""

import re
from collections.abc import Iterator
from functools import lru_cache

from tieout.evidence.grounds import Grounds
from tieout.evidence.wording import Lexicon, Word, senses, words_in
from tieout.text.phrases import flat
from tieout.text.stems import stem

_PREFIXED = re.compile(r"\b(?:un|in|im|non-?)([a-z]{5,})\b", re.I)


def reversed_word(grounds: Grounds) -> str | None:
    return _contrast(grounds) or _opposite(grounds) or _substitute(grounds)


def _prefixed(grounds: Grounds) -> Iterator[list[re.Pattern[str]]]:
    """ "Audited" and "unaudited", where one text has the first and the other the second."""
    for one, other in ((grounds.own, grounds.quoted), (grounds.quoted, grounds.own)):
        for found in _prefixed_words(one):
            if found[1].lower() not in other.lower():
                continue
            plain = re.compile(rf"(?<![\w-]){found[1]}\b", re.I)
            prefixed = re.compile(rf"\b{found[0]}\b", re.I)
            # "Not eligible" and "less than effective" say the same as the prefix.
            denied = re.search(
                rf"\b(?:not?|nor|never|without|lack\w*|than)(?: [\w-]+){{0,3}} {found[1]}\b", other, re.I
            )
            if plain.search(other) and not (denied or prefixed.search(other)):
                yield [plain, prefixed]


@lru_cache(maxsize=2048)
def _prefixed_words(text: str) -> list[re.Match[str]]:
    return list(_PREFIXED.finditer(text))


def _substitute(grounds: Grounds) -> str | None:
    """A kind of provider or service that the source never names, between the very words that it has around another."""
    mine = grounds.words
    for before, word, after in zip(mine, mine[1:], mine[2:], strict=False):
        if not word.sense or not after.sense or not (kinds := _kinds_of(word.text, grounds.lexicon)):
            continue
        theirs = words_in(grounds.about, grounds.lexicon)
        # The source may have the same kind under another name, or in an acronym: "GIP stays".
        if word.sense in senses(theirs) or any(kind.search(grounds.about) for kind in kinds):
            continue
        if re.search(rf"\b[A-Z]*{word.text[0].upper()}[A-Z]+ {re.escape(after.text)}", grounds.quoted):
            continue
        for first, given, last in zip(theirs, theirs[1:], theirs[2:], strict=False):
            framed = (stem(first.text), stem(last.text)) == (stem(before.text), stem(after.text))
            if framed and given.sense and given.sense not in senses(mine) and given.text.islower():
                return f"The claim says “{word.text}” where the source says “{given.text}”."
    return None


@lru_cache(maxsize=2048)
def _kinds_of(word: str, lexicon: Lexicon) -> list[re.Pattern[str]]:
    return [entry for entries in lexicon.contrasts for entry in entries if entry.fullmatch(word)]


def _opposite(grounds: Grounds) -> str | None:
    """ "Convictions fell", where the source has convictions rising and something else falling."""
    for entries in (*_opposites_in(grounds.brief, grounds.lexicon), *_prefixed(grounds)):
        for entry in entries:
            for said in entry.finditer(grounds.own) if entry.search(grounds.brief) else ():
                mine, theirs = _beside(grounds.words, said), words_in(grounds.quoted, grounds.lexicon)
                fits = [
                    (len(mine & _beside(theirs, given)), other is entry, given[0])
                    for other in entries
                    for given in other.finditer(grounds.quoted)
                ]
                shared, alike, word = max(fits, default=(0, True, ""))
                if not alike and shared > (2 if any(same for _, same, _ in fits) else 0):
                    return f"The claim says “{said[0]}” where the source says “{word}”."
    return None


@lru_cache(maxsize=2048)
def _opposites_in(text: str, lexicon: Lexicon) -> list[list[re.Pattern[str]]]:
    return [entries for entries in lexicon.opposites if any(entry.search(text) for entry in entries)]


def _beside(words: tuple[Word, ...], found: re.Match[str]) -> set[str]:
    """The senses next to a word in its clause. None if the clause denies, for "not high" is "low"."""
    place = next((word.clause for word in words if word.end > found.start()), None)
    clause = [word for word in words if word.clause == place]
    if any(word.negator and word.start < found.start() for word in clause):
        return set()
    before = [word for word in clause if word.sense and word.end <= found.start()]
    after = [word for word in clause if word.sense and word.start >= found.end()]
    return senses(before[-2:] + after[:2])


def _contrast(grounds: Grounds) -> str | None:
    for said, entry, entries in contrasts_in(grounds.brief, grounds.lexicon):
        if entry.search(grounds.about) or any(entry.search(flat(item.context)) for item in grounds.evidence):
            continue
        for other in entries:
            if (given := other.search(grounds.about)) and not other.search(grounds.brief):
                return f"The claim says “{said}” where the source says “{given[0]}”."
    return None


@lru_cache(maxsize=2048)
def contrasts_in(text: str, lexicon: Lexicon) -> list[tuple[str, re.Pattern[str], list[re.Pattern[str]]]]:
    found = ((entry.search(text), entry, entries) for entries in lexicon.contrasts for entry in entries)
    return [(said[0], entry, entries) for said, entry, entries in found if said]
