"""A second opinion on the kind of a dollar figure, from all the words around it.

The rules go by one cue, and so call too much a loss. Here each sign near a figure, the rules' own verdict among them,
adds its weights from amount_weights.toml, which benchmarks/fit_amounts.py fits to labelled figures.
"""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from tieout.contracts.base import Record
from tieout.contracts.report import AmountKind
from tieout.domain.folder import Domain
from tieout.register.amount_rules import LOSSES, Sum, read_sums
from tieout.text.sentences import split_sentences

_KEEP = 0.85
_RAISE = 0.95
"""How likely a loss must be to stand if the rules found it, and if they did not."""
_SURE = 0.6
"""How likely a doubt or a saving must be, if the rules found none."""
_TOKEN = re.compile(r"\$ ?\d(?:[\d,.]*\d)?(?: [mb]illion)?|\d(?:[\d,.]*\d)?|[a-z]+|[,;:()]")
_ASIDE = re.compile(r" ?\([^()]*\$[^()]*\)")
_STEM = 7
_REACH = 300
"""Evidence keeps little more than this much of the text on each side."""


class AmountWeights(Record):
    """amount_weights.toml."""

    kinds: list[AmountKind] = []
    weights: dict[str, list[int]] = {}
    """For each sign, hundredths of a log-odd for each of the kinds."""


def weigh(text: str, found: Sum, domain: Domain) -> AmountKind:
    if found.labelled or not found.figure.value:
        return found.kind
    # Our weights were fitted to our cues, and must not overrule a user's.
    if domain.is_replaced("amounts") and not domain.is_replaced("amount_weights"):
        return found.kind
    known = domain.load("amount_weights", AmountWeights)
    rows = [known.weights[sign] for sign in signs(text, found, domain) if sign in known.weights]
    scores = dict(zip(known.kinds, map(sum, zip(*rows, strict=False)), strict=False))
    if not scores:
        return found.kind
    top = max(scores.values())
    return settle(found.kind, {kind: math.exp((score - top) / 100) for kind, score in scores.items()})


def settle(ruled: AmountKind, odds: Mapping[AmountKind, float]) -> AmountKind:
    loss = sum(odds.get(kind, 0) for kind in LOSSES) / sum(odds.values())
    ranked = sorted(odds, key=lambda kind: -odds[kind])
    if loss < 0.5:
        best = next(kind for kind in ranked if kind not in LOSSES)
        return best if best in (ruled, "volume") or odds[best] >= _SURE * sum(odds.values()) else "unclassified"
    if ruled in ("set_aside", "savings"):
        return ruled
    if loss < (_KEEP if ruled in LOSSES else _RAISE):
        return "unclassified"
    # The source's own "we estimate" is never weighed away.
    return ruled if ruled == "estimated" else next(kind for kind in ranked if kind in LOSSES)


def signs(text: str, found: Sum, domain: Domain) -> set[str]:
    """A Federal share has its total's."""
    sums = read_sums(text, domain)
    total = next(each for each in sums if each.figure == (found.share_of or found.figure))
    figure, sentences = total.figure, split_sentences(text)
    place = next(number for number, (_, end) in enumerate(sentences) if figure.start < end)
    start, end = sentences[place]
    before, after = _ASIDE.sub("", text[start : figure.start]), _ASIDE.sub("", text[figure.end : end])
    about = {"always", f"ruled {total.kind}", f"digits {len(str(int(figure.value)))}", f"bound {figure.bound}"}
    return {*about, *_wording(_tokens(before), _tokens(after)), *_company(total, sums, start, end)}


def _tokens(text: str) -> list[str]:
    return [
        "$" if word[0] == "$" else "#" if word[0].isdigit() else word[:_STEM] for word in _TOKEN.findall(text.lower())
    ]


def _wording(before: list[str], after: list[str]) -> Iterator[str]:
    lead = before[len(before) - before[::-1].index("$") :] if "$" in before else before
    tail = after[: after.index("$")] if "$" in after else after
    for length in (1, 2, 3):
        yield " ".join([*["^", *before][-length:], "_"])
        yield " ".join(["_", *[*after, "."][:length]])
    yield from (f"before {word}" for word in lead[-5:])
    yield from (f"after {word}" for word in tail[:5])
    yield from (f"near {word}" for word in lead[-14:] + tail[:14])
    yield from (f"near {one} {other}" for side in (lead[-10:], tail[:10]) for one, other in pairwise(side))
    yield from (f"sentence {word}" for word in before + after)


def _company(total: Sum, sums: list[Sum], start: int, end: int) -> Iterator[str]:
    """What the rules made of the other sums in and near its sentence."""
    figure = total.figure
    others = [each for each in sums if not each.share_of and each is not total]
    yield from (f"again {each.kind}, ruled {total.kind}" for each in others if each.figure.value == figure.value)
    others = [each for each in others if start - _REACH < each.figure.start < end + _REACH]
    earlier = [each for each in others if each.figure.start < figure.start]
    for side, neighbours in (("last", earlier[-1:]), ("next", others[len(earlier) :][:1])):
        for each in neighbours:
            where = "inside" if start <= each.figure.start < end else "outside"
            yield f"{side} {each.kind}, {where}, {'larger' if each.figure.value > figure.value else 'smaller'}"
    if any(each.share_of == figure for each in sums):
        yield "has a share"
    if not any(each.kind in LOSSES for each in others):
        yield f"no other loss, ruled {total.kind}"
