"""Word patterns, in which the vocabulary says how auditors word things.

    @not ~3 document*|support*     `|` separates choices, `*` ends a prefix, `~3` skips up to three words,
    ^ as_a_result                  `_` joins the words of a phrase, `@name` is a class of words, `^` is the start,
    # of ~1 #                      `#` is any number and `$` any dollar figure.

They are matched on words and not compiled to regular expressions: a thousand of those take longer to compile than
a whole run may last.
"""

import re
import unicodedata
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

ITEM = "¶"
"""Stands for the mark of a list item: "(2)", or a bullet."""

_TOKEN = re.compile(
    r"(?P<word>[^\W\d_]+)(?P<ending>['’](?:s|t)\b)?"
    r"|(?P<item>\((?:\d{1,2}|[a-h]|i{1,3}|iv)\)(?<![\w)]\(.\))|(?<![\w(.,$-])\d\)|[•▪●»\uf0b7\uf0a7])"
    r"|(?P<aside>\([^()]{1,70}\))"
    r"|(?P<dollars>\$\s?\d[\d,]*(?:\.\d+)?(?<!,)(?:\s+(?:million|billion|trillion|thousand))?)"
    r"|(?P<number>\d[\d,]*(?:\.\d+)?(?<!,))"
    r"|[,;:]"
)
_SIGNS = {"item": ITEM, "dollars": "$", "number": "#"}
_TURNS = frozenset({";", "because", "but", "although", "however", "while", "whereas", ITEM})


class Words(NamedTuple):
    """A sentence in lower case, word by word, without its short asides in brackets."""

    text: str
    words: list[str]
    starts: list[int]
    ends: list[int]

    def follows(self, end: int, start: int, gap: int) -> bool:
        """Whether at most `gap` words of one clause lie between. "Did not (1) a or (2) b" puts b next to "not"."""
        if start < end:
            return False
        between = self.words[end:start]
        if ITEM in between and ITEM not in self.words[:end]:
            between = between[: between.index(ITEM)] + between[len(between) - between[::-1].index(ITEM) :]
            between = [word for word in between if word != ":"]
        return len(between) <= gap and _TURNS.isdisjoint(between)


def words_of(text: str) -> Words:
    words, starts, ends = ["^"], [0], [0]
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup or ""
        if kind == "aside":
            continue
        word = _SIGNS.get(kind) or token[0 if kind != "ending" else "word"].lower()
        if not word.isascii():
            word = unicodedata.normalize("NFKC", word)  # text from a PDF has ligatures
        if kind == "ending" and token["ending"].endswith("t"):
            words.append({"can": "can", "won": "will"}.get(word, word[:-1]))
            starts.append(token.start())
            ends.append(token.end())
            word = "not"
        words.append(word)
        starts.append(token.start())
        ends.append(token.end())
    return Words(text, words, starts, ends)


class Cue(NamedTuple):
    """Where a named pattern matched, as a range of words."""

    name: str
    start: int
    end: int

    def overlaps(self, other: "Cue") -> bool:
        return self.start < other.end and other.start < self.end


class _Slot(NamedTuple):
    gap: int
    choices: frozenset[str]


class Cues:
    """Named lists of patterns, indexed so that a sentence meets only those that could match it."""

    def __init__(self, patterns: Mapping[str, Sequence[str]], classes: Mapping[str, Sequence[str]]) -> None:
        """Raises ValueError for a pattern that cannot be read."""
        known: dict[str, frozenset[str]] = {}
        self._patterns = [(name, _slots(one, classes, known)) for name, listed in patterns.items() for one in listed]
        self._by_choice: dict[str, list[int]] = defaultdict(list)
        self._by_first: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        self._beginning: dict[str, dict[str, list[tuple[str, list[str]]]]] = {}
        for number, (_, slots) in enumerate(self._patterns):
            for choice in max((slot.choices for slot in slots), key=_rarity):
                self._by_choice[choice].append(number)
        for choice in sorted(frozenset().union(*known.values())):
            for phrase in classes[choice[1:]] if choice.startswith("@") else [choice]:
                first, *rest = phrase.lower().replace("_", " ").split() or [""]
                self._by_first[first].append((choice, rest))

    def find(self, sentence: Words) -> list[Cue]:
        """Every match, in the order of the patterns."""
        places = self._places(sentence.words)
        present, by_choice = set(places), self._by_choice
        found: list[Cue] = []
        for number in sorted({number for choice in by_choice.keys() & present for number in by_choice[choice]}):
            name, slots = self._patterns[number]
            for slot in slots:
                if present.isdisjoint(slot.choices):
                    break
            else:
                found += [Cue(name, start, end) for start, end in _chains(slots, places, present, sentence)]
        return found

    def _places(self, words: list[str]) -> dict[str, list[tuple[int, int]]]:
        places: dict[str, list[tuple[int, int]]] = {}
        for start, word in enumerate(words):
            if (phrases := self._beginning.get(word)) is None:
                phrases = self._beginning[word] = self._opened_by(word)
            if not phrases:
                continue
            following = words[start + 1][:1] if start + 1 < len(words) else ""
            for choice, rest in phrases.get(following, phrases[""]):
                end = start + 1 + len(rest)
                if not rest or (end <= len(words) and all(map(_same, rest, words[start + 1 : end]))):
                    places.setdefault(choice, []).append((start, end))
        return places

    def _opened_by(self, word: str) -> dict[str, list[tuple[str, list[str]]]]:
        """The phrases that may begin with a word, by the first letter of the next word. Under "", for any other."""
        keys = [word, *(word[:length] + "*" for length in range(1, len(word) + 1))]
        phrases = [phrase for key in keys for phrase in self._by_first.get(key, ())]
        letters = {"", *(rest[0][0] for _, rest in phrases if rest)} if phrases else set()
        return {
            letter: [each for each in phrases if not each[1] or each[1][0][0] in (letter, "*")] for letter in letters
        }


def _chains(
    slots: list[_Slot], places: dict[str, list[tuple[int, int]]], present: set[str], sentence: Words
) -> list[tuple[int, int]]:
    chains = {place for choice in present & slots[0].choices for place in places[choice]}
    first_item = sentence.words.index(ITEM) if len(slots) > 1 and ITEM in sentence.words else -1
    for gap, choices in slots[1:]:
        following = sorted([place for choice in present & choices for place in places[choice]])
        chains = {
            (start, stop)
            for start, end in chains
            for begin, stop in _within_reach(following, end, gap, first_item)
            if sentence.follows(end, begin, gap)
        }
        if not chains:
            break
    return sorted(chains)


def _within_reach(places: list[tuple[int, int]], end: int, gap: int, first_item: int) -> list[tuple[int, int]]:
    """Trying every pair of places would take minutes on a flattened table. Only a list's lead-in reaches far."""
    leads_in = 0 <= first_item - end <= 2 * gap + 1  # A colon is no word.
    return places[bisect_left(places, (end,)) : None if leads_in else bisect_left(places, (end + gap + 1,))]


def _same(wanted: str, word: str) -> bool:
    return word.startswith(wanted[:-1]) if wanted.endswith("*") else word == wanted


@cache
def _rarity(choices: frozenset[str]) -> int:
    """Long words are rare ones, and a class is full of common ones."""
    return min(3 if choice.startswith("@") else len(choice) for choice in choices)


def _slots(pattern: str, classes: Mapping[str, Sequence[str]], known: dict[str, frozenset[str]]) -> list[_Slot]:
    """`known` holds the parts read so far, most of which come up again."""
    slots, gap = [], 0
    for part in pattern.lower().split():
        if part.startswith("~"):
            if not part[1:].isdecimal():
                raise ValueError(f'in "{pattern}", ~ must be followed by a number of words')
            gap = int(part[1:])
            continue
        if (choices := known.get(part)) is None:
            choices = known[part] = frozenset(part.replace("-", "_").split("|")) - {""}
            for choice in sorted(choices) if "@" in part else ():
                if choice.startswith("@") and choice[1:] not in classes:
                    raise ValueError(f'in "{pattern}", there is no class of words called {choice}')
        if choices:
            slots.append(_Slot(gap, choices))
            gap = 0
    if not slots:
        raise ValueError(f'the pattern "{pattern}" has no words')
    return slots
