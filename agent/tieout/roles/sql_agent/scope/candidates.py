"""How far a report is about each concept of the topic, by where and how often it has it."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tieout.corpus.search import Card, Index
from tieout.corpus.search_concepts import Concept
from tieout.corpus.search_terms import Stems, stop_stems, tokens

Place = Literal["title", "keywords", "aim", "body", "text", "nowhere"]

TITLE = 1.0
STATED = 0.75
"""In the objective or the publisher's keywords. Mentions in the body come near this, and never reach it."""
_SCATTERED = 0.7
"""What a phrase keeps when its words stand near each other but out of order: "security of the information"."""
_TOUCHED = 0.3
"""An audit of the subject that has the rest of the topic among its findings is still wanted."""
_WANTED = 0.4
"""The part of its weight that a report loses for lacking a concept that is not needed."""
_NEAR = 80
_APART = 0.5
_SUMMARY = 1_200
"""Characters of an ordinary summary. In anything longer, a mention counts for less."""


class Sign(NamedTuple):
    """The best sign that a report is about a concept."""

    strength: float
    place: Place
    phrase: str
    mentions: int


@dataclass
class Candidate:
    card: Card
    stems: dict[str, list[str]]
    """Of its title, keywords, aim and body."""
    signs: list[Sign] = field(default_factory=list)
    """One for each concept."""
    match: float = 0.0
    """How well it covers the concepts, from 0 to 1."""
    likeness: float = 0.0
    """To the reports that cover them best, where 1 is as like as they are to each other."""
    score: float = 0.0
    fits: bool = False
    """It is on the topic, whether or not it meets the filters."""
    barred: str | None = None
    """The filter that it fails, in words for the reader."""

    def needed(self, concepts: Sequence[Concept]) -> list[Sign]:
        return [sign for sign, concept in zip(self.signs, concepts, strict=True) if concept.needed]


def read_cards(cards: Sequence[Card], concepts: Sequence[Concept], index: Index) -> list[Candidate]:
    candidates = [
        Candidate(
            card,
            {
                "title": tokens(f"{card.title} | {card.auditee or ''}"),
                "keywords": tokens(" | ".join(card.keywords)),
                "aim": tokens(card.aim),
                "body": tokens(card.gist),
            },
        )
        for card in cards
    ]
    if concepts:
        _weigh(candidates, concepts, index)
    return candidates


def _weigh(candidates: Sequence[Candidate], concepts: Sequence[Concept], index: Index) -> None:
    long = [one.card.report_id for one in candidates if one.card.body_length > len(one.card.gist)]
    whole = [one.card.report_id for one in candidates if one.card.text_length]
    counts = [(_counts(c, "body", long, index), _counts(c, "text", whole, index)) for c in concepts]
    for one in candidates:
        texts = {place: f" {' '.join(stems)} " for place, stems in one.stems.items()}
        one.signs = [_sign(one, texts, concept, *unread) for concept, unread in zip(concepts, counts, strict=True)]
        one.match = _match(one.signs, concepts) * (1.0 if _together(one, texts, concepts) else _APART)


def _together(one: Candidate, texts: dict[str, str], concepts: Sequence[Concept]) -> bool:
    """Whether the concepts are more than chance neighbours: all but one are stated, or they share a sentence or so."""
    needed = [(sign, concept) for sign, concept in zip(one.signs, concepts, strict=True) if concept.needed]
    loose = [concept for sign, concept in needed if sign.place in ("body", "text")]
    if len(loose) < 2:
        return True
    body = texts["body"]
    places = [[m.start() for padded, _ in c.padded for m in re.finditer(re.escape(padded), body)] for c in loose]
    if not all(places):  # in a long text, only their number can tell
        return all(sign.strength > STATED / 2 for sign, _ in needed)
    return any(all(any(abs(at - other) < _NEAR for other in others) for others in places[1:]) for at in places[0])


def _match(signs: Sequence[Sign], concepts: Sequence[Concept]) -> float:
    """The concept that it is most about, less for each other that it only touches, and nothing if it lacks one."""
    pairs = list(zip(signs, concepts, strict=True))
    needed = sorted(sign.strength for sign, concept in pairs if concept.needed)
    match = needed[-1] * math.prod(strength**_TOUCHED for strength in needed[:-1])
    return match * math.prod(1 - c.weight * _WANTED * (1 - sign.strength) for sign, c in pairs if not c.needed)


def _counts(concept: Concept, where: str, report_ids: list[int], index: Index) -> dict[int, Counter[str]]:
    found: dict[int, Counter[str]] = {}
    if report_ids and concept.needed:
        for wording in _shortest(concept.wordings):
            for report_id, count in index.occurrences(wording, where, report_ids).items():
                found.setdefault(report_id, Counter())[concept.phrases[wording]] = count
    return found


def _shortest(wordings: Sequence[Stems]) -> list[Stems]:
    """Without those that hold another, so that "personal care services" is not counted again as "personal care"."""
    padded = [f" {' '.join(wording)} " for wording in wordings]
    return [w for w, own in zip(wordings, padded, strict=True) if not any(o != own and o in own for o in padded)]


def _sign(
    one: Candidate,
    texts: dict[str, str],
    concept: Concept,
    in_body: dict[int, Counter[str]],
    in_text: dict[int, Counter[str]],
) -> Sign:
    card = one.card
    body = in_body.get(card.report_id) or _found(texts["body"], concept)
    signs = [Sign(0.0, "nowhere", concept.asked, 0)]
    counted: list[tuple[Place, Counter[str], int]] = [
        ("body", body, card.body_length),
        ("text", in_text.get(card.report_id, Counter()), card.text_length),
    ]
    for place, found, length in counted:
        if mentions := found.total():
            rate = mentions / max(1.0, length / _SUMMARY) ** 0.75
            rate *= min(1.0, 0.3 + 2 * concept.titled)
            signs.append(Sign(STATED * rate / (rate + 1), place, found.most_common(1)[0][0], mentions))
    # Publishers file reports under broad headings. One that a whole summary never bears out says little.
    is_borne_out = len(signs) > 1 or card.body_length + card.text_length < _SUMMARY / 3
    filed = STATED if is_borne_out else STATED / 2
    stated: list[tuple[Place, float]] = [("title", TITLE), ("aim", STATED), ("keywords", filed)]
    for place, strength in stated:
        if found := _found(texts[place], concept):
            signs.append(Sign(strength, place, next(iter(found)), body.total()))
        elif place != "keywords" and _scattered(concept.wordings[0], one.stems[place]):
            signs.append(Sign(strength * _SCATTERED, place, concept.asked, body.total()))
    return max(signs, key=lambda sign: sign.strength)


def _found(text: str, concept: Concept) -> Counter[str]:
    found: Counter[str] = Counter()
    for padded, phrase in concept.padded:
        if padded in text:
            found[phrase] += text.count(padded)
            text = text.replace(padded, " | ")
    return found


def _scattered(wording: Stems, stems: list[str]) -> bool:
    wanted = set(wording) - stop_stems()
    if len(wanted) < 2 or not wanted <= set(stems):
        return False
    return any(wanted <= set(stems[start : start + len(wanted) + 3]) for start in range(len(stems)))
