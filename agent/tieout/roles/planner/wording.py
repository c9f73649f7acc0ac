"""Two fitted readings of a question's words: which kind of part they make, and which of them only ask."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise

from tieout.domain.answers import class_cues
from tieout.domain.folder import Domain
from tieout.domain.names import mentions
from tieout.domain.weights import Classifier
from tieout.text import cues
from tieout.text.stems import STOP_WORDS, stem
from tieout.text.words import word_spans

REPORT_NUMBER = re.compile(
    r"\b(?:[A-Za-z]+\d*(?:[-_][A-Za-z\d]+)*[-_]\d{2,}[A-Za-z\d]*(?<![Cc][Oo][Vv][Ii][Dd]-19)|Report \d+(?![-\d])"
    r"|(?<=[Rr]eport )\d+-\d+|(?<=[Aa]udit )\d+-\d+)\b"
)
_OPENERS = frozenset({"and", "so", "ok", "okay", "also", "but", "hey", "hi", "please", "pls", "then", "well"})
_ASKING = re.compile(r"\b(?:how\s+(?:m(?:any|uch)|long|often|come)|how|why|when|where|who|which|what)\b")
_SHAPES = {"state": "STATE", "place": "PLACE", "programme": "PROGRAM", "sign": "PROGRAM"}
_MAY_ASK = 0.2
"""A word that is less likely than this to ask, taken alone, is of the subject whatever stands around it."""
_SIGNS = str.maketrans({"$": "S", "%": "P"})
_SPELT = {"$": "dollars", "%": "percent"}


def spans_of(text: str) -> list[tuple[int, int]]:
    """Where its words stand. A lone $ or % is one."""
    return word_spans(re.sub(r"(?<!\S)[$%](?!\S)", lambda sign: sign[0].translate(_SIGNS), text))


def shapes(text: str, domain: Domain) -> list[str]:
    """Each word in lower case, or in capitals what it stands for."""
    spans = spans_of(text)
    words = [text[start:end] for start, end in spans]
    found = [_SPELT.get(word, word.lower()) for word in words]
    for place, word in enumerate(words):
        if word.isdecimal():
            found[place] = "YEAR" if re.fullmatch(r"(?:19|20)\d\d", word) else "NUMBER"
    for start, end, kind, _ in mentions([word if word.isupper() else word.title() for word in words], domain):
        if kind in _SHAPES:
            found[start:end] = [_SHAPES[kind]] * (end - start)
    for number in REPORT_NUMBER.finditer(text):
        found = ["ID" if number.start() <= a < number.end() else one for (a, _), one in zip(spans, found, strict=True)]
    return found


def name_places(text: str) -> list[int]:
    """The places of the words whose capital is not that of a sentence or a headline."""
    spans = spans_of(text)
    words = [text[start:end] for start, end in spans]
    if not any(word.islower() for word in words):
        return []
    return [
        place
        for place, word in enumerate(words)
        if word[0].isupper()
        and word.lower() not in STOP_WORDS
        and (word[1:2].isupper() or (place and text[spans[place - 1][1] : spans[place][0]].strip() not in (".", "?")))
    ]


def word_classes(text: str, domain: Domain) -> set[str]:
    return {cue.name for cue in class_cues(domain).find(cues.words_of(text))}


def signs_of(text: str, domain: Domain) -> list[str]:
    """Its word classes and its question word, whatever kind of part it is taken for."""
    asked = _ASKING.search(text.lower())
    return [*sorted(word_classes(text, domain)), *([f"^{' '.join(asked[0].split())}"] if asked else [])]


def _masked(words: list[str], named: list[int]) -> list[str]:
    """With NAME for a name, a run of one word as one, and no "so" or "please" at the start."""
    masked = ["NAME" if place in named and not word.isupper() else word for place, word in enumerate(words)]
    masked = [word for before, word in pairwise(["", *masked]) if word != before]
    while masked[1:] and masked[0] in _OPENERS:
        masked = masked[1:]
    return masked


def kind_features(text: str, domain: Domain) -> Iterator[str]:
    words = shapes(text, domain)
    masked = _masked(words, name_places(text))
    yield from {*words, *masked}
    yield from (f"~{stem(word)[:6]}" for word in words if not word.isupper())
    yield from (f"{one} {other}" for one, other in pairwise(["^", *masked, "$"]))
    yield from (f"{one} {other}" for one, other in pairwise(words))
    opening = " ".join(masked[:2])
    yield from (f"^ {' '.join(masked[:length])}" for length in (2, 3))
    yield from (f"{masked[0]} … {word}" for word in set(masked[1:]) if word.isupper() or word in STOP_WORDS)
    classes = word_classes(text, domain)
    for name in classes:
        yield from (f"@{name}", f"{masked[0]} … @{name}", f"{opening} … @{name}")
    yield from (f"@{one} @{other}" for one, other in combinations(sorted(classes), 2))
    if masked.count("STATE") > 1:
        yield "STATE STATE"
    if not {"STATE", "PLACE", "NAME", "ID"} & set(masked):
        yield from ("nobody named", f"{masked[0]} … nobody named", *(f"@{name} nobody named" for name in classes))
    yield f"length {min(len(masked) // 3, 4)}"


def kinds_of(text: str, domain: Domain) -> dict[str, float]:
    """The probability of each kind."""
    return domain.weights("question_kinds", Classifier).probabilities(kind_features(text, domain))


def word_features(words: list[str], place: int, kind: str, *, is_name: bool) -> list[str]:
    before, word, after = ["^", *words, "$"][place : place + 3]
    root = stem(word)
    found = [word, f"~{root}", f"{kind}: ~{root}", f"{before} _", f"_ {after}", f"{before} {word}", f"{word} {after}"]
    return [*found, *["name"] * is_name]


def asking_places(text: str, kind: str, domain: Domain) -> set[int]:
    """The places of the words that say what is asked, and not what it is asked about."""
    model, words, named = domain.weights("question_words", Classifier), shapes(text, domain), name_places(text)
    return {
        place
        for place, word in enumerate(words)
        if not word.isupper()
        and f"~{stem(word)}" in model.weights  # a word that it has never seen is the user's subject
        and model.probabilities([word, f"~{stem(word)}"])["asking"] > _MAY_ASK
        and model.best(word_features(words, place, kind, is_name=place in named))[0] == "asking"
    }
