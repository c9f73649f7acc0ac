"""How far a report is about each concept of the topic, by where and how often it has it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from tieout.corpus.search.concepts import Concept
from tieout.corpus.search.index import Card, Index
from tieout.corpus.search.terms import in_capitals
from tieout.text.stems import STOP_WORDS, inflections, stop_stems, tokens
from tieout.text.words import words_of

Place = Literal["title", "keywords", "aim", "body", "text", "nowhere"]

TITLE = 1.0
STATED = 0.75
"""In the objective or the publisher's keywords. Mentions in the body come near this, and never reach it."""
DWELT_ON = 0.5
"""A full text that has a concept this strongly gives it pages, whatever its title."""
_NAMED = 0.8
"""In the title, and nowhere in a whole summary."""
_SCATTERED = 0.75
"""What a phrase keeps when its words stand near each other, and the body never has it whole."""
_TOUCHED = 0.3
"""An audit of the subject that has the rest of the topic among its findings is still wanted."""
_LACKING = 0.1
"""Few reports have every word of a long question. Of three concepts or more, one may be lacking, but not the rarest."""
_SETTING = 4
"""A concept in this many times as many reports as the rarest is its setting, which a report may take for granted."""
_WANTED = 0.4
"""The part of its weight that a report loses for lacking a concept that is not needed."""
_NEAR = 80
"""Characters within which two concepts are taken to be in one statement."""
_SUMMARY = 1_200
"""Characters of an ordinary summary. In anything longer, a mention counts for less."""

Counts = dict[int, dict[str, int]]
"""For each report, how often it has each phrase."""


class Sign(NamedTuple):
    """The best sign that a report is about a concept."""

    strength: float
    place: Place
    phrase: str
    mentions: int
    """Counted only in the body and the text."""


class Text:
    """A part of a report, ready to be searched for wordings."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.stems = tokens(text) if text else []
        self.joined = f" {' '.join(self.stems)} "

    @cached_property
    def words(self) -> Counter[str]:
        return Counter(words_of(self._text.lower()))

    def found(self, concept: Concept) -> dict[str, int]:
        """How often it has each of the concept's phrases, longest first."""
        found: dict[str, int] = {}
        rest = self.joined
        for padded, phrase in concept.padded if self.stems else ():
            if padded in rest:
                count = rest.count(padded)
                if forms := concept.forms.get(phrase):
                    count = min(count, sum(self.words[form] for form in forms))
                if count:
                    found[phrase] = count
                    rest = rest.replace(padded, " | ")
        return found

    def places(self, concept: Concept) -> list[int]:
        return [match.start() for padded, _ in concept.padded for match in re.finditer(re.escape(padded), self.joined)]

    def has_scattered(self, concept: Concept, reach: int) -> bool:
        """The question's words in order with others between, or turned about a link: "security of information"."""
        if len(concept.wordings[0]) < 2 or not set(concept.wordings[0]) - stop_stems() <= set(self.stems):
            return False
        if in_capitals(concept.asked) - self.words.keys():
            return False
        wanted = [inflections(word) for word in words_of(concept.asked.lower()) if word not in STOP_WORDS]
        words = words_of(self._text.lower())
        places = [next((at for at, word in enumerate(words) if word in forms), -1) for forms in wanted]
        first, last = min(places, default=-1), max(places, default=-1)
        if len(wanted) < 2 or first < 0 or last - first > reach:
            return False
        return places == sorted(places) or (last - first <= 6 and bool({"of", "over", "for"} & {*words[first:last]}))


@dataclass
class Candidate:
    card: Card
    title: Text
    keywords: Text
    aim: Text
    body: Text
    signs: list[Sign] = field(default_factory=list)
    """One for each concept."""
    together: bool = True
    """The concepts are more than chance neighbours."""
    match: float = 0.0
    """How well it covers the concepts, from 0 to 1."""
    likeness: float = 0.0
    """To the reports that cover them best, where 1 is as like as they are to each other."""
    score: float = 0.0
    fits: bool = False
    """It is on the topic, whether or not it meets the filters."""
    in_series: bool = False
    barred: str | None = None
    """The filter that it fails, in words for the reader."""

    def needed(self, concepts: Sequence[Concept]) -> list[Sign]:
        return [sign for sign, concept in zip(self.signs, concepts, strict=True) if concept.needed]

    def lacks_only_setting(self, concepts: Sequence[Concept]) -> bool:
        """Its title has the rarest concept, and it lacks just one that is far commoner: who did it, or where."""
        pairs = [(sign, concept) for sign, concept in zip(self.signs, concepts, strict=True) if concept.needed]
        sign, rarest = min(pairs, key=lambda pair: pair[1].reports)
        lacking = [concept for sign, concept in pairs if not sign.strength]
        return sign.place == "title" and len(lacking) == 1 and lacking[0].reports >= _SETTING * rarest.reports

    def has_finding_on(self, concepts: Sequence[Concept]) -> bool:
        """Whether its findings, not just its background, have each concept that it does not state as its subject."""
        card = self.card
        findings = Text(" | ".join(card.gist[start:end] for start, end in card.findings))
        return self.together and all(
            sign.place in ("title", "aim")
            or (sign.place == "keywords" and sign.strength >= STATED)
            or (sign.place == "text" and sign.strength >= DWELT_ON)
            or (sign.place == "body" and (findings.found(concept) or not self.body.found(concept)))
            for sign, concept in zip(self.signs, concepts, strict=True)
            if concept.needed
        )


def read_cards(cards: Sequence[Card], concepts: Sequence[Concept], index: Index) -> list[Candidate]:
    long = [card.report_id for card in cards if card.body_length > len(card.gist)]
    whole = [card.report_id for card in cards if card.text_length]
    unread = [(_counts(one, "body", long, index), _counts(one, "text", whole, index)) for one in concepts]
    candidates = []
    for card in cards:
        texts = (f"{card.title} | {card.auditee or ''}", " | ".join(card.keywords), card.aim, card.gist)
        one = Candidate(card, *map(Text, texts))  # type: ignore[arg-type]
        one.signs = [_sign(one, concept, *counts) for concept, counts in zip(concepts, unread, strict=True)]
        one.together = _together(one, concepts)
        one.match = _match(one.signs, concepts) * (1.0 if one.together else 0.5)
        candidates.append(one)
    return candidates


def _match(signs: Sequence[Sign], concepts: Sequence[Concept]) -> float:
    """The concept that it is most about, less if it only touches the others, and as a rule nothing if it lacks one."""
    pairs = list(zip(signs, concepts, strict=True))
    *others, most = sorted(sign.strength for sign, concept in pairs if concept.needed)
    rarest = min((pair for pair in pairs if pair[1].needed), key=lambda pair: pair[1].reports)[0]
    if len(others) > 1 and rarest.strength:
        others[0] = others[0] or _LACKING
    match = most * math.pow(math.prod(others), _TOUCHED / math.sqrt(len(others) or 1))
    return match * math.prod(1 - c.weight * _WANTED * (1 - sign.strength) for sign, c in pairs if not c.needed)


def _together(one: Candidate, concepts: Sequence[Concept]) -> bool:
    """One concept is the report's stated subject, or two of them are in one statement."""
    needed = [(sign, concept) for sign, concept in zip(one.signs, concepts, strict=True) if concept.needed]
    stated = [(sign, concept) for sign, concept in needed if sign.strength >= STATED]
    if len(needed) in (1, len(stated)) or any(concept.is_subject or sign.place == "title" for sign, concept in stated):
        return True
    places = [one.body.places(concept) for _, concept in needed]
    if not all(places):  # beyond what the card holds, only their number can tell
        return all(sign.strength > STATED / 2 or (sign.place == "body" and sign.mentions > 1) for sign, _ in needed)
    return any(all(any(abs(at - other) < _NEAR for other in others) for others in places[1:]) for at in places[0])


def _counts(concept: Concept, where: str, report_ids: list[int], index: Index) -> Counts:
    """From the index, which has only stems. So another name that is cut to a much shorter stem is not counted."""
    found: Counts = {}
    if not (report_ids and concept.needed):
        return found
    own = concept.wordings[0]
    for padded, phrase in concept.padded:
        wording = tuple(padded.split())
        is_blunt = len(wording) == 1 and wording != own and len(phrase.removesuffix("s")) - len(wording[0]) > 2
        is_blunt = is_blunt or (len(wording) > 1 and phrase in concept.forms)
        if not is_blunt and not any(other != padded and other in padded for other, _ in concept.padded):
            for report_id, count in index.occurrences(wording, where, report_ids).items():
                found.setdefault(report_id, {})[phrase] = count
    return found


def _sign(one: Candidate, concept: Concept, in_body: Counts, in_text: Counts) -> Sign:
    card = one.card
    body = max(in_body.get(card.report_id, {}), one.body.found(concept), key=lambda found: sum(found.values()))
    signs = [Sign(0.0, "nowhere", concept.asked, 0)]
    counted: list[tuple[Place, dict[str, int], int]] = [
        ("body", body, card.body_length or len(card.gist)),
        ("text", in_text.get(card.report_id, {}), card.text_length),
    ]
    for place, found, length in counted:
        if mentions := sum(found.values()):
            meaning = min(1.0, 0.3 + 2 * concept.titled) if place == "body" else 0.5
            rate = mentions * meaning / math.sqrt(max(1.0, length / _SUMMARY))
            signs.append(Sign(STATED * rate / (rate + 1), place, max(found, key=found.__getitem__), mentions))
    # A word of the title that a whole summary never bears out may be a name, and a keyword only a broad heading.
    is_borne_out = len(signs) > 1 or card.body_length + card.text_length < _SUMMARY / 2
    stated: list[tuple[Place, Text, float]] = [
        ("title", one.title, TITLE if is_borne_out else _NAMED),
        ("aim", one.aim, STATED),
        ("keywords", one.keywords, STATED if is_borne_out else STATED / 2),
    ]
    for place, text, strength in stated:
        if found := text.found(concept):
            signs.append(Sign(strength, place, next(iter(found)), 0))
        elif place != "keywords" and text.has_scattered(concept, 10 if place == "title" else 4):
            signs.append(Sign(strength * (1.0 if body else _SCATTERED), place, concept.asked, 0))
    best = max(signs, key=lambda sign: sign.strength)
    # "Rebate" stands for "drug rebates" only in a report that speaks of drugs.
    own = concept.wordings[0]
    is_part = len(own) > 1 and any(concept.phrases.get((stem,)) == best.phrase for stem in own)
    if is_part and not {*own} - stop_stems() <= {*one.title.stems, *one.body.stems}:
        return best._replace(strength=best.strength / 2)
    return best
