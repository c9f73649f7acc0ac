"""Choosing, from a whole report, the sentences that a claim most likely rests on."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from tieout.contracts.evidence import Evidence
from tieout.domain.folder import Domain
from tieout.evidence.checks.rounding import rounds
from tieout.evidence.quotations import locate, quotations_in
from tieout.evidence.wording import Lexicon, lexicon
from tieout.text.figures import Figure, figures
from tieout.text.stems import stem
from tieout.text.words import words_of

_MOST = 4
_FIGURE, _QUOTATION = 2.5, 20.0
"""What a shared figure and a verbatim quotation are worth, where the rarest word is worth 1."""


def best_passages(claim: str, sentences: Sequence[Evidence], domain: Domain) -> list[Evidence]:
    """The best first. Each of the others adds something that those before it lack."""
    known = lexicon(domain)
    wanted, numbers = _senses(claim, known), figures(claim)
    quotations = quotations_in(claim, list)
    holds = [
        {
            *(wanted & _senses(item.quote, known)),
            *(f"#{n.start}" for n in numbers if any(n.kind == f.kind and _same(n, f) for f in figures(item.quote))),
            *(f"“{q.start}" for q in quotations if locate(q.text, item.quote)),
        }
        for item in sentences
    ]
    spread = Counter(mark for marks in holds for mark in marks)
    worth = {
        mark: {"#": _FIGURE, "“": _QUOTATION}.get(mark[0], 1) / (1 + math.log(count) / 2)
        for mark, count in spread.items()
    }
    chosen: list[int] = []
    lacking = set(worth)
    while sentences and len(chosen) < _MOST:
        gain, _, place = max(
            (math.fsum(worth[mark] for mark in marks & lacking), len(marks), -place)
            for place, marks in enumerate(holds)
        )
        if chosen and gain < 1:
            break
        chosen.append(-place)
        lacking -= holds[-place]
    return [sentences[place] for place in chosen]


def _same(written: Figure, source: Figure) -> bool:
    if written.kind in ("code", "day", "year"):
        return written.text == source.text
    return rounds(written, source)


@lru_cache(maxsize=32768)
def _senses(text: str, known: Lexicon) -> frozenset[str]:
    roots = {stem(word) for word in words_of(text) if not word.isdigit()} - known.minor
    return frozenset(known.senses.get(root, root) for root in roots)
