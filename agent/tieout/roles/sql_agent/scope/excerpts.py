"""What a model is shown of a report that it screens: what it is about, and the passage for which it was found."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tieout.contracts.errors import QueryRefused
from tieout.corpus.quoting import literal
from tieout.corpus.search.index import Card
from tieout.corpus.search.terms import Stems
from tieout.roles.desk import Desk
from tieout.text.stems import tokens

_OPENING = 170
_PASSAGE = 240
_LEAD_IN = 16
"""Words of a long sentence that are kept before the match."""
_HEADING = re.compile(r"\b[A-Z]{3,}(?: [A-Z]{2,}){2,} (?=[A-Z])")
"""A heading in capitals that has run into its paragraph."""

Cues = Sequence[Sequence[Stems]]
"""The wordings of each thing that was searched for, the weightiest thing first."""


class Item(NamedTuple):
    id: int
    title: str
    about: str
    excerpt: str


def items_of(cards: Sequence[Card], cues: Cues, desk: Desk) -> list[Item]:
    unseen = [
        card.report_id
        for card in cards
        if (card.text_length or card.body_length > len(card.gist)) and not _shown(f"{card.title} {card.gist}", cues[:1])
    ]
    later = _later_text(unseen, cues, desk)
    return [_item(card, later.get(card.report_id, []), cues) for card in cards]


def line(text: str, most: int) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= most else f"{flat[:most].rpartition(' ')[0] or flat[:most]}…"


def _item(card: Card, later: list[str], cues: Cues) -> Item:
    opening = _HEADING.sub("", card.aim or card.gist)
    findings = [sentence for start, end in card.findings for sentence in _sentences(card.gist[start:end])]
    sentences = [*findings, *(sentence for text in (card.gist, *later) for sentence in _sentences(text))]
    seen = _shown(f"{card.title} | {line(opening, _OPENING)}", cues)
    passage = max(sentences, key=lambda one: _worth(_shown(one, cues), seen), default="")
    if not _shown(passage, cues) - seen:  # the title has said why, so what was found tells more
        passage = next((one for one in findings if _shown(one, cues)), findings[0] if findings else "")
    if not passage or (passage[:40] in opening and _shown(passage, cues) <= _shown(line(opening, 330), cues)):
        excerpt = line(opening, 330)
    else:
        label = "finding" if passage in findings else "elsewhere"
        excerpt = f"{line(opening, _OPENING)} [{label}] {_around(passage, cues)}"
    about = "; ".join(filter(None, [(card.published or "")[:4], ", ".join(card.programmes[:2] + card.states[:3])]))
    return Item(card.report_id, line(card.title, 240), about, excerpt)


def _worth(shown: set[int], seen: set[int]) -> tuple[int, int]:
    """Best is the weightiest thing that the title and opening lack, and then the most things."""
    return -min(shown - seen, default=1_000), len(shown)


def _shown(text: str, cues: Cues) -> set[int]:
    stemmed = f" {' '.join(tokens(text))} "
    return {n for n, wordings in enumerate(cues) if any(f" {' '.join(w)} " in stemmed for w in wordings if w)}


def _sentences(text: str) -> list[str]:
    return [one for one in re.split(r"(?<=[a-z)\d][.?])\s+(?=[A-Z])|\n+", _HEADING.sub("", text)) if one.strip()]


def _around(sentence: str, cues: Cues) -> str:
    """A long sentence is cut so that the match stays."""
    first = min(_shown(sentence, cues), default=None)
    if first is None or first in _shown(line(sentence, _PASSAGE), cues):
        return line(sentence, _PASSAGE)
    words = sentence.split()
    end = next((n for n in range(4, len(words), 4) if first in _shown(" ".join(words[:n]), cues)), len(words))
    return f"…{line(' '.join(words[max(0, end - _LEAD_IN) :]), _PASSAGE)}"


def _later_text(report_ids: list[int], cues: Cues, desk: Desk) -> dict[int, list[str]]:
    """A card holds only the start of a long report, so a match beyond that is fetched. A stem's end may be altered."""
    patterns = {f"%{'%'.join(s[:-1] if len(s) > 4 else s for s in w)}%" for wordings in cues[:2] for w in wordings if w}
    if not (report_ids and patterns):
        return {}
    has = " OR ".join(f"lower(text) LIKE {literal(pattern)}" for pattern in sorted(patterns))
    among = ", ".join(map(str, report_ids))
    found: dict[int, list[str]] = {}
    for table in ("findings", "recommendations", "passages"):
        matching = f"FROM {table} WHERE report_id IN ({among}) AND ({has})"
        numbered = f"SELECT report_id, text, row_number() OVER (PARTITION BY report_id ORDER BY id) AS n {matching}"
        try:
            rows = desk.peek(f"SELECT report_id, text FROM ({numbered}) AS matching WHERE n <= 4").rows
        except QueryRefused:  # a connected database need not have the table, and the opening is still shown
            continue
        for report_id, text in rows:
            found.setdefault(int(str(report_id)), []).append(str(text))
    return found
