"""The figures of money in a piece of evidence, as the register has them, and those in a claim."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from tieout.contracts.evaluation import Registered
from tieout.contracts.evidence import Evidence
from tieout.contracts.register import Document, Reading, Sum, words
from tieout.contracts.report import Amount, AmountKind, Basis
from tieout.domain.folder import Domain
from tieout.domain.weights import Classifier
from tieout.register.documents import passage
from tieout.register.groups import RESULTS, likeliest
from tieout.register.mentions import Mention, mentions_in
from tieout.text.figures import Figure, money_in
from tieout.text.sentences import split_sentences

_PLAINLY = 0.6
"""How likely a kind must be, for a claim to be held to it."""


class Money(NamedTuple):
    """A figure of money in any text, a claim's as well as a source's."""

    figure: Figure
    kind: AmountKind
    basis: Basis = "total"
    share_of: Figure | None = None
    """Its total, where the same text gives both."""
    refund: bool = False
    """In evidence, the auditors asked for it back. In a claim, the words speak of paying it back."""


def registered(evidence: Iterable[Evidence], readings: Mapping[int, tuple[Document, Reading]]) -> dict[str, Registered]:
    """What the register says of each piece of evidence, by its id."""
    return {item.id: _registered(item, *readings[item.report_id]) for item in evidence if item.report_id in readings}


def _registered(item: Evidence, document: Document, reading: Reading) -> Registered:
    shown = None if reading.response_statement is None else reading.statements[reading.response_statement]
    cell = item.table, item.column, item.row_id
    at = (one for one in reading.statements if one.start == item.start and document.texts[one.source][:3] == cell)
    finding = next((one.finding for one in at), None) if len(reading.findings) > 1 else None
    return Registered(
        sums=list(_sums_at(item.quote, cell, item.start, document, reading)),
        response=reading.response,
        response_words=words(document, shown) if shown else None,
        finding_response="none_recorded" if finding is None else reading.findings[finding].response,
    )


def _sums_at(quote: str, cell: tuple[str, str, int], start: int, document: Document, reading: Reading) -> Iterator[Sum]:
    """Words that a report has twice are read once, so a figure may have its row at another place."""
    for figure in money_in(quote):
        alike = [each for each in reading.amounts if (each.value, each.currency) == (figure.value, figure.currency)]

        def distance(amount: Sum, figure: Figure = figure) -> tuple[bool, bool]:
            statement = reading.statements[amount.statement]
            place = document.texts[statement.source][:3], statement.start + amount.start
            return place != (cell, start + figure.start), words(document, statement) not in quote

        if alike:
            yield min(alike, key=distance).model_copy(update={"start": figure.start, "end": figure.end})


def source_money(item: Evidence, known: Registered | None, domain: Domain) -> tuple[Money, ...]:
    """Evidence that is in no register, such as one given with its claim, is read with the text around it."""
    found = money_in(item.quote)
    if not found:
        return ()
    sums = known.sums if known else []
    if len(sums) < len(found):
        sums = [*_read_alone(item.quote, item.context, domain), *sums]
    read = {each.start: each for each in sums}
    return tuple(
        Money(figure, each.kind, each.basis, last if last and last.value == each.share_of else None, each.refund)
        for last, figure in zip([None, *found], found, strict=False)
        if (each := read.get(figure.start))
    )


@lru_cache(maxsize=4096)
def _read_alone(quote: str, context: str, domain: Domain) -> tuple[Sum, ...]:
    from tieout.register import builtin  # evidence that is in the register never needs the reader

    document = passage(context if quote in context else quote)
    cell = document.texts[0]
    return tuple(_sums_at(quote, cell[:3], cell.text.find(quote), document, builtin.read(document, domain)))


@lru_cache(maxsize=4096)
def claimed_money(claim: str, domain: Domain) -> tuple[Money, ...]:
    """What a claim's own words make of each figure. Where they are not plain, it is unclassified."""
    at = {figure.start: figure for figure in money_in(claim)}
    return tuple(
        Money(
            at[start + mention.figure.start],
            _claimed_kind(mention, domain),
            "federal_share" if mention.share_of or mention.is_federal else "total",
            at.get(start + mention.share_of.start) if mention.share_of else None,
            mention.is_repaid,
        )
        for start, end in (split_sentences(claim) if at else ())
        for mention in mentions_in(claim[start:end], domain)
        if start + mention.figure.start in at
    )


def _claimed_kind(mention: Mention, domain: Domain) -> AmountKind:
    odds = domain.weights("amount_wording", Classifier).probabilities(mention.features)
    kind = mention.labelled or likeliest(odds)
    # The weights were fitted to auditors' wording. A claim that names a loss and nothing else is taken at its word.
    named = {name.split()[0] for name in mention.features if name.endswith(", in its clause")}
    if named == {"@loss"} and kind not in RESULTS and odds["confirmed"] >= 0.2:
        return "confirmed"
    if kind in RESULTS and "@described" not in mention.features:
        return "unclassified"
    likelihood = odds["confirmed"] + odds["estimated"] if kind in ("confirmed", "estimated") else odds[kind]
    return kind if mention.labelled or likelihood >= _PLAINLY else "unclassified"


def as_reported(read: Mapping[str, Registered], amounts: Iterable[Amount]) -> dict[str, Registered]:
    """With the kind and basis that a report gives its amounts: the register's, unless its analyst corrected them."""
    found = dict(read)
    for amount in amounts:
        known = found.get(amount.evidence, Registered())
        blank = Sum(statement=0, start=amount.start, end=amount.start + len(amount.text), value=amount.value)
        old = next((one for one in known.sums if one.start == amount.start), blank)
        new = old.model_copy(update={"kind": amount.kind, "basis": amount.basis})
        sums = sorted([*(one for one in known.sums if one is not old), new], key=lambda one: one.start)
        found[amount.evidence] = known.model_copy(update={"sums": sums})
    return found
